"""What stands at a place in a file: its definition, what is known of it, and what could be typed there."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bnd.derivation.results import Checked, Report
from bnd.diagnostics import Span
from bnd.elaborate.model import Block, Project
from bnd.kernel.terms import Term
from bnd.notation import text
from bnd.render import messages
from bnd.render.advice import what_to_try
from bnd.render.statement import choice_text, goal_text, hypothesis_text, once
from bnd.render.trust import stated_hypotheses
from bnd.resources import THEOREMS
from bnd.search.interface import PROVED
from bnd.syntax import tree
from bnd.syntax.embedded import Excerpt
from bnd.syntax.spellings import CLAUSE_KEYWORDS, FUNCTIONS, ITEM_KEYWORDS, LINE_KEYWORDS, NEW_FUNCTIONS
from bnd.syntax.walk import mentions

Section = tuple[list[str], list[str]]  # lines of source, and sentences on them


def touches(span: Span, place: Span) -> bool:
    return span.file == place.file and span[1:3] <= place[3:] and place[1:3] <= span[3:]


def definition(project: Project, place: Span) -> Span | None:
    """A step's span also stands for the parameters that it shares, so the shortest use is meant."""
    found = [(use, target) for use, target in project.references if touches(use, place)]
    found.sort(key=lambda pair: (pair[0].end_line - pair[0].line, pair[0].end_column - pair[0].column))
    return found[0][1] if found else None


def _block_at(project: Project, place: Span) -> Block | None:
    return next((block for block in project.blocks if touches(block.span, place)), None)


def _goal(checked: Checked, index: int) -> Section:
    assert checked.outcome
    block, result = checked.block, checked.outcome.goals[index]
    goal, notes = block.statement.goals[index], [result.verdict]
    if result.verdict == PROVED and goal.claim.op == "<~":
        notes.append(messages.depends_on(result.depends))
    if result.counterexample:
        notes += messages.counterexample(block, index, result.counterexample)
    notes += [result.reason] if result.reason else []
    return [f"show {goal_text(goal)}"], notes + what_to_try(checked, index)


def _summary(block: Block, checked: Checked | None) -> Section:
    """What it passes on."""
    statement, lines = block.statement, [f"{block.keyword} {block.name}"]
    for given, origin in stated_hypotheses(block):
        if (
            origin.owner == block.name
            and origin.role == "given"
            and block.keyword not in ("theorem", "refute")
        ):
            lines.append(f"given {hypothesis_text(given)}")
    shows = zip(statement.goals, block.goals, strict=True)
    lines += (f"show {goal_text(goal)}" for goal, origin in once(shows) if origin.role == "show")
    if not (checked and checked.outcome):
        return lines, [] if statement.goals else ["taken on trust"]
    return lines, [checked.verdict, *checked.notes, *messages.findings(block, checked.outcome)]


def _variable(block: Block, name: tree.Name) -> Term | None:
    full = f"{name.owner}.{name.name}" if name.owner else name.name
    field = None if name.owner else block.fields.get(name.name)
    return field or next((variable for variable in block.variables if variable.name == full), None)


def _names(block: tree.BlockSource) -> Iterator[tree.Name]:
    for line in block.lines:
        formulas: list[tree.Expression | None] = []
        if isinstance(line, tree.Declare):
            formulas += line.names
        elif isinstance(line, tree.Assert):
            formulas += (side for part in line.comparisons for side in (part.left, part.right))
        elif isinstance(line, tree.Choose):
            formulas += (part for binding in line.bindings for part in (binding.name, binding.value))
        elif isinstance(line, tree.Let):
            formulas += line.name, line.value
        yield from (name for formula in formulas if formula for name in mentions(formula))


def hover(report: Report, written: tree.BlockSource, place: Span) -> list[Section]:
    project = report.project
    block, target = _block_at(project, place), definition(project, place)
    named = target and _block_at(project, target)
    if named and target and named is not block and target.line == named.span.line:
        return [_summary(named, report.checked.get(named))]
    if not block:
        return []
    checked, statement = report.checked[block], block.statement
    if place[1:3] <= written.name.span[3:]:
        return [_summary(block, checked)]
    sections: list[Section] = []
    goals = [
        i for i, origin in enumerate(block.goals) if touches(origin.span, place) and origin.role == "show"
    ]
    name = next((name for name in _names(written) if touches(name.span, place)), None)
    if variable := name and _variable(block, name):
        role = "slack" if variable in block.slacks else variable.op
        lines = [f"{role} {variable.name}{': int' * variable.integer}"]
        lines += (f"choose {choice_text(c)}" for c in statement.choices if c.scale is variable)
        lines += (f"assume {text(c)}" for c in statement.assumptions if variable in c.free)
        if variable.has_unknown:
            givens = (given for given, _ in stated_hypotheses(block) if variable in given.claim.left.free)
            lines += (f"given {hypothesis_text(given)}" for given in givens)
            goals = goals or [i for i, goal in enumerate(statement.goals) if variable in goal.claim.free]
        sections.append((lines, []))
    return sections + [_goal(checked, index) for index in goals]


def completions(project: Project, written: tree.BlockSource | None, place: Span) -> dict[str, str]:
    """Each word with its sort: "keyword", "function", "variable", "field", "block", "kind" or "library"."""
    parts = project.regions.get(place.file, ())
    region = next((part for part in parts if isinstance(part, Excerpt) and place.line in part.rows), None)
    if not region:
        return {}
    before = region.lines[place.line - region.first_line][: place.column - 1]
    if "#" in before or before.count('"') % 2:
        return {}
    before = re.sub(r"\w*$", "", re.split(r";|(?<=\s)\{", before)[-1]).strip()
    keyword = before.split()[0] if before else ""
    if keyword == "import":
        return dict.fromkeys(sorted(path.name for path in THEOREMS.iterdir() if path.is_dir()), "library")
    if keyword in ("estimate", "arrow"):
        return {kind.name: "kind" for kind in project.kinds if before.endswith((":", "->"))}
    if not written:
        return {} if before else dict.fromkeys(ITEM_KEYWORDS, "keyword")
    if not before:
        return dict.fromkeys(LINE_KEYWORDS, "keyword")
    blocks = {b.name: b for b in project.blocks if b.keyword != "refute" and b.name != written.name.name}
    if before == "use":
        return {name: "block" for name, block in blocks.items() if not block.source}
    if before == "path" or before.endswith("->"):
        return {
            name: "block" for name, b in blocks.items() if b.target and bool(b.source) != (before == "path")
        }
    kinds = {kind.name: kind for kind in project.kinds}
    if owner := re.search(r"(\w+)\.$", before):
        step = blocks.get(owner[1])
        kind = step.target if step else kinds.get(written.source.name) if written.source else None
        return dict.fromkeys(kind.fields if kind else (), "field")
    paths = [line for line in written.lines if isinstance(line, tree.Path)]
    steps = [blocks[step.name.name] for path in paths for step in path.steps if step.name.name in blocks]
    target = steps[-1].target if steps else kinds.get(written.target.name) if written.target else None
    names = [name.name for name in _names(written) if not name.owner and not touches(name.span, place)]
    names += (v.name for step in steps for v in step.variables if not v.has_unknown and "." not in v.name)
    return (
        dict.fromkeys(names, "variable")
        | dict.fromkeys(target.fields if target else (), "field")
        | dict.fromkeys((*FUNCTIONS, *NEW_FUNCTIONS, "sum", "prod", "integral"), "function")
        | dict.fromkeys(CLAUSE_KEYWORDS, "keyword")
    )
