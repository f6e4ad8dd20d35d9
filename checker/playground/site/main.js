// Joins the editor, the checker and the panels.
import "generated/articles.css";
import "./style.css";
import { strToU8, zipSync } from "fflate";
import first from "generated/first.json";
import firstView from "generated/firstView.json";
import usualSeconds from "generated/seconds.json";
import { Cards } from "./cards.js";
import { Checker, Refusal } from "./checker.js";
import { current, isCheckable, isManuscript, isPastedProse, remember, save, storeSeconds, storedSeconds, untitled } from "./documents.js";
import { copy, download, element, tell, the } from "./dom.js";
import { Editor, changesOf } from "./editor.js";
import { showExample, showGallery, showOwnWork } from "./gallery.js";
import { documentOf, isLink, linkTo } from "./links.js";
import { Panels } from "./panels.js";
import { currentPhase, during, setPhase, showProgress } from "./status.js";
import { documentFrom } from "./uploads.js";

const PAUSE_MS = 150; // in typing, before the text is checked
const SETTLE_MS = 400; // in which a verdict may still replace "checking", so that the page does not flicker
const LONG_LINK = 8000;
let work, isUnsaved = false, typing, settling, shownFor; // the last is the editor's text that the cards are about

const plainText = html => element("div", { innerHTML: html }).textContent;
const seconds = () => Number(the("seconds").value);

const checker = new Checker({
  progress: showProgress,
  ready: () => currentPhase() === "loading" && setPhase("checking"),
  view(view) {
    if (typing) return;
    setPhase(view.phase);
    if (view.phase === "checking" && shownFor) settling = [view, settling?.[1] ?? setTimeout(() => show(settling[0]), SETTLE_MS)];
    else show(view);
  },
  fault: ({ message }) => fail(plainText(message)),
  failed: ({ message }) => fail(location.protocol === "file:"
    ? "A browser starts the checker only from a web address, not from a file."
    : `The checker could not be loaded: ${message}`),
  gaveUp: () => fail("This text is too large or too deeply nested for a browser."),
});

const editor = new Editor(the("editor"), {
  changed(isTypedOver) {
    if (isTypedOver && !(work.id && Object.keys(work.files).length > 1)) return startAnew();
    work.files[work.file] = editor.text;
    keep();
    outdate();
    clearTimeout(typing);
    typing = setTimeout(check, PAUSE_MS);
  },
  moved: line => cards.follow(work.file, line),
  apply,
  completions: place => (checker.isReady ? ask("completions", place).catch(() => null) : null),
  hover: place => (currentPhase() === "done" ? ask("hover", place, false).catch(() => null) : null),
});
const cards = new Cards((address, name) => during("Writing it out…", ask("part", { address, name })));
const panels = new Panels(ask);

function ask(...question) {
  if (typing || !checker.hasDocument) check();
  return checker.ask(...question);
}

function stopSettling() {
  clearTimeout(settling?.[1]);
  settling = null;
}

function outdate() {
  stopSettling();
  panels.outdate();
  document.body.classList.add("edited");
}

function check() {
  typing = clearTimeout(typing);
  checker.edit(editor.text);
  setPhase(checker.isReady ? "checking" : "loading");
}

function fail(words) {
  stopSettling();
  setPhase("failed", words);
}

function show(view) {
  stopSettling();
  shownFor = editor.view.state.doc;
  const isProse = isPastedProse(work.file, editor.text);
  if (isProse) view = { ...view, summary: "", cards: [], problems: [] };
  document.body.classList.remove("edited");
  the("summary").innerHTML = view.summary;
  the("no-blocks").hidden = view.cards.length > 0;
  the("no-blocks").className = isProse || isManuscript(work.file) ? "in-manuscript" : "";
  editor.show(view, work.file);
  cards.show(view.cards);
  if (view.phase !== "checking") panels.refresh();
}

function keep() {
  const wasUnsaved = isUnsaved;
  isUnsaved = !save(work);
  if (isUnsaved && !wasUnsaved) tell("This browser does not keep your text. Download it before you leave.");
}

function openFile(file) {
  work.file = file;
  typing = clearTimeout(typing);
  shownFor = null;
  remember(work);
  outdate();
  cards.clear();
  panels.clear();
  the("summary").replaceChildren();
  the("no-blocks").hidden = true;
  the("file").value = file;
  editor.open(file, work.files[file]);
  checker.open(work, seconds());
  setPhase(checker.isReady ? "checking" : "loading");
  if (file === first.file && editor.text === first.files[file]) show(firstView);
}

function showNames() {
  const names = Object.keys(work.files).filter(isCheckable);
  the("title").value = work.title;
  the("file").replaceChildren(...names.map(name => new Option(name, name)));
  the("file").value = work.file;
  the("file").disabled = names.length === 1;
}

function restart() {
  typing = clearTimeout(typing);
  outdate();
  checker.open(work, seconds());
  setPhase(checker.isReady ? "checking" : "loading");
}

/** What is typed over a whole text is a document of its own, so the earlier one stays as it was. */
function startAnew() {
  if (work.id && !isUnsaved) tell(`This is a new text. “${work.title}” is still under My work.`);
  const isAlone = Object.keys(work.files).length === 1, file = isAlone ? work.file.replace(/^.*\./, "untitled.") : work.file;
  work = { title: untitled(), file, files: { ...(isAlone ? {} : work.files), [file]: editor.text } };
  showNames();
  keep();
  restart();
}

function open(next, isOwn = false) {
  if (isUnsaved && !confirm("This browser has not kept your text. Open another all the same?")) return;
  work = next;
  isUnsaved = false;
  showNames();
  panels.show("verdicts");
  openFile(work.file);
  if (isOwn) keep();
}

/** Edits hold only for the text that they were found for. */
function apply(edits, foundFor = shownFor) {
  if (!foundFor?.eq(editor.view.state.doc)) return tell("The text has changed since. Wait for the new verdict.");
  const [[[file]]] = edits;
  if (!Object.hasOwn(work.files, file)) return tell("That line is in a library, which cannot be changed from here.");
  if (file !== work.file) openFile(file);
  editor.change(changesOf(editor.view.state.doc, edits));
  check();
}

function append(text) {
  const { length } = editor.view.state.doc;
  editor.change({ from: length, insert: (length ? "\n" : "") + text });
  panels.show("verdicts");
  check();
}

function openLink() {
  if (!isLink(location.hash)) return false;
  const linked = documentOf(location.hash);
  history.replaceState(null, "", location.pathname + location.search); // a reload then shows the edits
  if (linked) open(linked);
  else tell("This link is damaged. It may have been cut short when it was sent.");
  return Boolean(linked);
}

const openUploads = uploads => documentFrom([...uploads]).then(own => open(own, true), error => tell(error.message));
const stem = () => work.file.replace(/^.*\/|\.\w+$/g, "");

function reopenAsLatex() {
  const { [work.file]: text, ...others } = work.files;
  let file = work.file.replace(/\.\w+$/, ".tex");
  while (Object.hasOwn(others, file)) file = file.replace(/\.tex$/, "-pasted.tex");
  isUnsaved = false; // the text stays open
  open({ ...work, file, files: { ...others, [file]: text } }, true);
}

const actions = {
  apply, append, copy, example: file => showExample(file, open),
  download: ({ name, text }) => download(name, text),
  reveal(span) {
    if (!Object.hasOwn(work.files, span[0])) return tell(`That is in the library, in ${span[0].split("/").at(-1)}.`);
    if (span[0] !== work.file) openFile(span[0]);
    editor.reveal(span);
  },
  copyLatex: address => during("Writing it out…", ask("part", { address, name: "latex" })).then(
    latex => latex && copy(latex),
    () => tell("The proof was not written out. Try again."),
  ),
  insertBlock() {
    const { doc, selection } = editor.view.state;
    if (!isManuscript(work.file)) reopenAsLatex();
    const isLatex = /tex$|ltx$/i.test(work.file);
    const rows = ["theorem my_claim {", "  # Paste a bound that you have after given, and your claim after show.", "  given ", "  show ", "}"];
    const block = isLatex ? ["\\begin{bnd}", ...rows, "\\end{bnd}"].map(row => `% ${row}`) : ["```bnd", ...rows, "```"];
    // Until the cursor is moved it stands before the preamble, where no macro is defined yet.
    const end = editor.text.lastIndexOf("\\end{document}"), from = selection.main.head || (end > 0 ? end - 1 : doc.length);
    const line = doc.lineAt(from), blank = block.findIndex(row => row.endsWith("given "));
    editor.change({ from: line.to, insert: `\n${block.join("\n")}` });
    const place = [line.number + 1 + blank, block[blank].length + 1];
    editor.reveal([work.file, ...place, ...place]);
  },
  gallery: () => showGallery(open),
  ownWork: () => showOwnWork(open),
  upload: () => the("upload").click(),
  new() {
    open({ title: untitled(), file: "untitled.bnd", files: { "untitled.bnd": "" } });
    editor.view.focus();
  },
  share() {
    const link = linkTo(work), warning = link.length > LONG_LINK ? " It is long, and some mail programs may cut it." : "";
    copy(link, `Copied a link that holds your text. Nothing was uploaded.${warning}`);
  },
  saveText() {
    const entries = Object.entries(work.files);
    if (entries.length === 1) download(work.file, editor.text);
    else download(`${stem()}.zip`, zipSync(Object.fromEntries(entries.map(([name, text]) => [name, strToU8(text)]))));
  },
  saveReport: () => during("Writing the proofs…", ask("report")).then(
    html => download(`${stem()}-report.html`, html),
    error => tell(error instanceof Refusal ? plainText(error.message) : "The proofs were not finished."),
  ),
  stop() {
    if (typing) check();
    const isOver = currentPhase() === "done";
    if (settling) show(settling[0]);
    checker.stop();
    setPhase(isOver ? "done" : "stopped");
  },
  check,
};

addEventListener("click", event => {
  const control = event.target.closest("[data-action]"), pointer = event.target.closest("[data-to], a[href^='#']");
  if (control) actions[control.dataset.action](...(control.dataset.argument ? [JSON.parse(control.dataset.argument)] : []));
  else if (pointer) {
    const [id, part] = (pointer.dataset.to ?? decodeURIComponent(pointer.hash.slice(1))).split("/");
    event.preventDefault();
    if (the("figure").contains(pointer)) return window.open(`paper.html#${id}`, "_blank", "noopener");
    panels.show(part === "route" || id.startsWith("kind-") ? "map" : "verdicts");
    if (!part) cards.reveal(id);
  } else if (event.target.matches("dialog")) event.target.close();
});

// These come before the editor's own, which would paste the file into the open text.
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, event => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openUploads(event.dataTransfer.files);
  }, true);
}

addEventListener("keydown", event => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  isUnsaved = false;
  keep();
  if (!isUnsaved) tell("Your work is kept in this browser as you type. Download text gives you a file.");
});
addEventListener("hashchange", openLink);
addEventListener("beforeunload", event => isUnsaved && event.preventDefault());
the("upload").onchange = ({ target }) => openUploads(target.files).then(() => (target.value = ""));
the("file").onchange = ({ target }) => openFile(target.value);
the("title").oninput = ({ target }) => {
  work.title = target.value || work.file;
  keep();
};
the("seconds").onchange = () => {
  storeSeconds(seconds());
  restart();
};

const limits = [2, 10, usualSeconds, 120, 600];
the("seconds").replaceChildren(...limits.map(own => new Option(`${own} s`, own)));
the("seconds").value = limits.includes(storedSeconds()) ? storedSeconds() : usualSeconds;
if (!openLink()) open(current() ?? structuredClone(first));
