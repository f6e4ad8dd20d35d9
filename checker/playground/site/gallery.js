// The examples by field, and the user's own documents.
import url from "generated/gallery.json";
import { asDocument, forget, ownDocuments } from "./documents.js";
import { element, tell, the, withCode } from "./dom.js";

let fields;

async function examples() {
  try {
    return (fields ??= await (await fetch(url)).json());
  } catch {
    tell("The examples could not be fetched. Check your connection.");
    return {};
  }
}

export async function showExample(file, open) {
  const found = Object.values(await examples()).flat().find(own => own.file === file);
  if (found) open(asDocument(found));
}

function entry(document, about, open) {
  const onclick = ({ target }) => {
    target.closest("dialog").close();
    open(structuredClone(document));
  };
  return element("button", { className: "entry", onclick }, element("b", {}, document.title), element("span", {}, ...withCode(about)));
}

function ownEntry(document, open) {
  const when = new Date(document.saved).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const remove = element("button", { className: "remove", ariaLabel: `Delete ${document.title}` }, "Delete");
  const row = element("div", { className: "own" }, entry(document, when, open), remove);
  remove.onclick = () => {
    if (!remove.classList.toggle("sure")) {
      forget(document);
      row.remove();
    }
    remove.textContent = "Really delete?";
  };
  return row;
}

const section = (heading, entries) => element("section", {}, element("h3", {}, heading), ...entries);

export function showOwnWork(open) {
  const own = ownDocuments().map(document => ownEntry(document, open));
  const nothing = element("p", {}, "Nothing yet. A text is kept here as soon as you change it.");
  the("own-documents").replaceChildren(own.length ? element("section", {}, ...own) : nothing);
  the("own-work").showModal();
}

export async function showGallery(open) {
  const shown = await examples();
  the("fields").replaceChildren();
  for (const [field, documents] of Object.entries(shown)) {
    the("fields").append(section(field, documents.map(({ about, ...document }) => entry(document, about, open))));
  }
  the("gallery").showModal();
}
