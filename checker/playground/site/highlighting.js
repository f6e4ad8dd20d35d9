// Colours from the grammar that other editors use.
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, ViewPlugin } from "@codemirror/view";
import grammar from "../../../grammar/bnd.tmLanguage.json";

const LONGEST_LINE = 5000;
const mark = scope => Decoration.mark({ class: `syntax-${scope.split(".").slice(0, 2).join("-")}` });
const prose = Decoration.line({ class: "syntax-prose" });
const patterns = grammar.patterns.map(({ match, name, captures }) => ({
  expression: new RegExp(match, "dy"),
  marks: name ? [[0, mark(name)]] : Object.entries(captures).map(([group, own]) => [group, mark(own.name)]),
}));

/** The ranges of a manuscript that hold blocks. With null, the whole text is source. */
export const setSource = StateEffect.define();
const source = StateField.define({
  create: () => null,
  update(ranges, { changes, effects }) {
    const effect = effects.findLast(own => own.is(setSource));
    return effect ? effect.value : ranges && ranges.map(([from, to]) => [changes.mapPos(from, -1), changes.mapPos(to, 1)]);
  },
});

function* marksOf(text, start) {
  for (let at = 0; at < text.length;) {
    let next = at + 1;
    for (const { expression, marks } of patterns) {
      expression.lastIndex = at;
      const found = expression.exec(text);
      if (!found?.[0]) continue;
      for (const [group, decoration] of marks) {
        const [from, to] = found.indices[group];
        if (from < to) yield decoration.range(start + from, start + to);
      }
      next = expression.lastIndex;
      break;
    }
    at = next;
  }
}

function decorations({ state, viewport }) {
  const ranges = state.field(source), found = [];
  for (let at = viewport.from; at <= viewport.to;) {
    const { from, to, text } = state.doc.lineAt(at);
    if (ranges && !ranges.some(([start, end]) => start <= from && from <= end)) found.push(prose.range(from));
    else if (text.length < LONGEST_LINE) found.push(...marksOf(text.replace(/^\s*%+/, own => " ".repeat(own.length)), from));
    at = to + 1;
  }
  return Decoration.set(found, true);
}

const painter = ViewPlugin.define(
  view => ({
    marks: decorations(view),
    update(update) {
      const isNew = update.startState.field(source) !== update.state.field(source);
      if (isNew || update.docChanged || update.viewportChanged) this.marks = decorations(update.view);
    },
  }),
  { decorations: plugin => plugin.marks },
);

export const highlighting = isManuscript => [source.init(() => (isManuscript ? [] : null)), painter];
