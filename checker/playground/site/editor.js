// The editor. Python counts lines and columns from 1, in characters; CodeMirror counts UTF-16 units.
import {
  acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, moveCompletionSelection, snippetCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, indentOnInput, indentService } from "@codemirror/language";
import { forEachDiagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, drawSelection, hoverTooltip, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { isManuscript } from "./documents.js";
import { all, element, withCode } from "./dom.js";
import { highlighting, setSource } from "./highlighting.js";

const TYPES = { field: "property", block: "method", kind: "class", library: "namespace" };
const FEW_CHARACTERS = 20; // which are not yet a text
const THEOREM = "theorem ${name} {\n\tsmall ${h}\n\tgiven ${error} <~ ${h}^2\n\tshow ${error} <~ ${h}\n}";

function offset(doc, line, column) {
  const { from, text } = doc.line(Math.min(line, doc.lines));
  return from + [...text].slice(0, column - 1).join("").length;
}

const range = (doc, [, line, column, endLine, endColumn]) => ({ from: offset(doc, line, column), to: offset(doc, endLine, endColumn) });

function placeOf(doc, position) {
  const { from, number, text } = doc.lineAt(position);
  return { line: number, column: [...text.slice(0, position - from)].length + 1 };
}

export const changesOf = (doc, edits) => edits.map(([span, insert]) => ({ ...range(doc, span), insert }));

const indentation = indentService.of((context, position) => {
  let before = context.lineAt(position, -1);
  if (before.from === context.lineAt(position, 1).from && before.from) before = context.lineAt(before.from - 1);
  const steps = /\{\s*$/.test(before.text) - /^\s*\}/.test(context.textAfterPos(position));
  return Math.max(0, before.text.search(/\S|$/) + steps * context.unit);
});

// The help panel says what each keyword means.
const meaning = word => all("[data-words]").find(row => row.dataset.words.split(" ").includes(word))?.nextElementSibling.textContent;

function completion([label, sort]) {
  const own = { label, type: TYPES[sort] ?? sort, info: sort === "keyword" ? meaning(label) : undefined };
  return label === "theorem" ? snippetCompletion(THEOREM, own) : own;
}

/** Whether the user has typed over all of a text, pasted over it, or deleted it. */
function isTypedOver({ changes, startState, transactions }) {
  let kept = "";
  changes.iterGaps((from, _, length) => (kept += startState.sliceDoc(from, from + length)));
  const isByHand = transactions.some(own => own.isUserEvent("input") || own.isUserEvent("delete"));
  return isByHand && !kept.trim() && startState.doc.toString().trim().length > FEW_CHARACTERS;
}

export class Editor {
  #listener;

  /** `listener` has `changed`, `moved`, `apply`, `completions` and `hover`. */
  constructor(parent, listener) {
    this.#listener = listener;
    this.view = new EditorView({ parent });
  }

  get text() {
    return this.view.state.doc.toString();
  }

  open(file, text) {
    const { changed, moved } = this.#listener;
    const language = {
      commentTokens: { line: isManuscript(file) ? "%" : "#" },
      closeBrackets: { brackets: ["(", "{"] },
      indentOnInput: /^\s*\}$/,
    };
    const extensions = [
      lineNumbers(), lintGutter(), history(), bracketMatching(), closeBrackets(), indentOnInput(), indentation,
      highlighting(isManuscript(file)),
      placeholder("Type theorem, and press Tab."),
      EditorView.lineWrapping,
      EditorState.allowMultipleSelections.of(true), drawSelection(), // a name in a template is typed once for all its places
      EditorView.contentAttributes.of({ "aria-label": `The text of ${file}` }),
      EditorState.languageData.of(() => [language]),
      // With nothing selected at first, Enter still ends a line.
      autocompletion({ override: [context => this.#complete(context)], selectOnOpen: false, icons: false, interactionDelay: 0 }),
      hoverTooltip((_, position) => this.#hover(position), { hideOnChange: true, hoverTime: 500 }),
      keymap.of([
        { key: "Tab", run: view => acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view)) },
        ...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap,
      ]),
      EditorView.updateListener.of(update => {
        const { docChanged, selectionSet, state } = update;
        if (docChanged) changed(isTypedOver(update));
        if (selectionSet) moved(state.doc.lineAt(state.selection.main.head).number);
      }),
    ];
    this.view.setState(EditorState.create({ doc: text, extensions }));
    this.view.scrollDOM.scrollTop = 0;
  }

  async #complete(context) {
    const word = context.matchBefore(/[\p{L}\p{N}_]*/u);
    const opensAName = context.matchBefore(/(\b(use|path|import) |-> ?|\p{L}\.)$/u);
    if (context.matchBefore(/\\\w*/) || !(context.explicit || /^\p{L}/u.test(word.text) || opensAName)) return null;
    const words = await this.#listener.completions(placeOf(context.state.doc, context.pos));
    return words && { from: word.from, options: Object.entries(words).map(completion), validFor: /^[\p{L}\p{N}_]*$/u };
  }

  async #hover(position) {
    let isUnderlined = false; // then that message says the same
    forEachDiagnostic(this.view.state, (_, from, to) => (isUnderlined ||= from <= position && position <= to));
    if (isUnderlined) return null;
    const sections = await this.#listener.hover(placeOf(this.view.state.doc, position));
    if (!sections?.length) return null;
    const parts = sections.flatMap(([lines, notes]) => [
      element("pre", {}, lines.join("\n")),
      ...notes.map(note => element("p", {}, ...withCode(note))),
    ]);
    return { pos: position, create: () => ({ dom: element("div", { className: "about-word" }, ...parts) }) };
  }

  show({ problems, rows }, file) {
    const { state } = this.view, { doc } = state;
    const diagnostics = problems.map(({ level, span, html, message, fixes }) => ({
      ...range(doc, span),
      severity: level === "unknown" ? "warning" : "error",
      message,
      renderMessage: () => element("div", { innerHTML: html }),
      actions: fixes.map(({ title, edits }) => ({ name: title.replaceAll("`", ""), apply: () => this.#listener.apply(edits, doc) })),
    }));
    const source = rows.map(([first, beyond]) => [offset(doc, first, 1), offset(doc, Math.max(first, beyond - 1), 1)]);
    this.view.dispatch(setDiagnostics(state, diagnostics), { effects: setSource.of(isManuscript(file) ? source : null) });
  }

  /** One step to undo. The first change is left selected. */
  change(changes) {
    const set = this.view.state.changes(changes);
    let selection;
    set.iterChangedRanges((_from, _to, anchor, head) => (selection ??= { anchor: head, head: anchor }));
    this.view.dispatch({ changes: set, selection, scrollIntoView: true, annotations: isolateHistory.of("full") });
    this.view.focus();
  }

  reveal(span) {
    const { from } = range(this.view.state.doc, span);
    this.view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: "center" }) });
    this.view.focus();
  }
}
