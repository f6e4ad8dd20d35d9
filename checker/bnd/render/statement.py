"""A kernel statement in the style of .bnd source, so that a reader can see what was really checked."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from bnd.kernel.binders import has_range
from bnd.kernel.quantifiers import approach
from bnd.kernel.region import ANY, POSITIVE
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import SCALES, UNKNOWNS, Term, make, subterms, variable, variables
from bnd.notation import text

HOLE = r"#[0-9]+"
BOUND_IN_A_LINE = ("index", "slack")
_DECLARED = ("param", "slack", "small", "large", "positive", "quantity", "real")
_Line = TypeVar("_Line", Hypothesis, Goal)
_Extra = TypeVar("_Extra")
_Write = Callable[[Term | Claim], str]


class Provenance(NamedTuple):
    """On a hypothesis, from whoever knows where it comes from."""

    keyword: str
    source: str


def listed(subjects: Iterable[Term | Claim], write: _Write = text) -> str:
    return ", ".join(map(write, subjects))


def clause(keyword: str, claims: tuple[Claim, ...], write: _Write = text) -> str:
    return f" {keyword} {listed(claims, write)}" if claims else ""


def as_written(line: _Line) -> _Line:
    """With the O terms or the limit that the kernel has taken out of it."""
    if not line.written or line.written.reading != line.claim:
        return line
    claim = line.written.claim
    bound = {part.args[0] for part in subterms(*sides(claim)) if has_range(part)}
    return replace(
        line,
        claim=claim,
        indices=tuple(index for index in line.indices if index not in bound),
        within=tuple(own for own in line.within if own.free.isdisjoint(bound)),
        written=None,
    )


def hypothesis_text(hypothesis: Hypothesis, write: _Write = text) -> str:
    return _as_it_stands(_with_clear_indices(as_written(hypothesis)), write)


def goal_text(goal: Goal, write: _Write = text) -> str:
    return _as_it_stands(_with_clear_indices(as_written(goal)), write)


def choice_text(choice: Choice) -> str:
    value = choice.value and _with_clear_indices(Goal(Claim(choice.scale, "=", choice.value))).claim.right
    return text(choice.scale) + (f" = {text(value)}" if value else "")


def _as_it_stands(line: Hypothesis | Goal, write: _Write = text) -> str:
    provided = line.provided if isinstance(line, Hypothesis) else ()
    limits = tuple(claim for claim in (*line.within, *provided) if approach(claim))
    within, provided = (tuple(c for c in claims if c not in limits) for claims in (line.within, provided))
    scales = {name for claim in (line.claim, *provided) for name in claim.free if name.op in SCALES}
    is_uniform = limits and isinstance(line, Hypothesis) and scales.difference(*[c.free for c in limits])
    ending = _ranges(replace(line, within=within)) + clause("as", limits) + " uniformly" * bool(is_uniform)
    return write(line.claim) + ending + clause("provided", provided, write) + clause("when", line.when)


def _ranges(line: Hypothesis | Goal) -> str:
    """What is no end of a range follows after `with`."""
    indices, left_over, ranges = [i for i in line.indices if i.op == "index"], list(line.within), []
    for position, index in enumerate(indices):
        orders, later = ("<=",) if index.integer else ("<=", "<"), indices[position:]
        ends = [claim for claim in left_over if claim.op in orders]
        low = next((c for c in ends if c.right is index and c.left.free.isdisjoint(later)), None)
        high = next((c for c in ends if c.left is index and c.right.free.isdisjoint(later)), None)
        left_over = [claim for claim in left_over if claim not in (low, high)]
        start, end = text(low.left) if low else "-inf", text(high.right) if high else "inf"
        opening, closing = "(["[bool(low and low.op == "<=")], ")]"[bool(high and high.op == "<=")]
        interval = f"= {start}..{end}" if index.integer else f"in {opening}{start}, {end}{closing}"
        ranges.append(f"{text(index)} {interval}")
    return f" for {', '.join(ranges)}" * bool(ranges) + clause("with", tuple(left_over))


class _Renaming:
    """Of variables, bound ones too, or of whole terms. Unlike a substitution, it folds nothing."""

    def __init__(self, names: Mapping[Term, Term]) -> None:
        self._names, self.term = names, cache(self._term)

    def _term(self, term: Term) -> Term:
        term = self._names.get(term, term)
        if not term.args and not term.function:
            return term
        name = self.term(term.function).name if term.function else term.name
        return make(term.op, self.terms(term.args), name, term.integer, term.sign, self.terms(term.indices))

    def terms(self, terms: Iterable[Term]) -> tuple[Term, ...]:
        return tuple(map(self.term, terms))

    def claims(self, claims: Iterable[Claim]) -> tuple[Claim, ...]:
        return tuple(
            Claim(self.term(c.left), c.op, self.term(c.right), c.depends and self.terms(c.depends))
            for c in claims
        )

    def line(self, line: _Line) -> _Line:
        [claim], when, within = map(self.claims, ([line.claim], line.when, line.within))
        line = replace(line, claim=claim, when=when, within=within, indices=self.terms(line.indices))
        line = replace(line, written=line.written and line.written.mapped(lambda own: self.claims([own])[0]))
        return replace(line, provided=self.claims(line.provided)) if isinstance(line, Hypothesis) else line


def renamed_statement(statement: Statement, names: Mapping[Term, Term]) -> Statement:
    new = _Renaming(names)
    return replace(
        statement,
        assumptions=new.claims(statement.assumptions),
        hypotheses=tuple([new.line(given) for given in statement.hypotheses]),
        choices=tuple(Choice(new.term(c.scale), c.value and new.term(c.value)) for c in statement.choices),
        goals=tuple([new.line(goal) for goal in statement.goals]),
        general=tuple([new.line(given) for given in statement.general]),
        parameters=new.terms(statement.parameters),
        constants=tuple(
            Choice(new.term(c.scale), c.value and new.term(c.value)) for c in statement.constants
        ),
    )


def _terms_of(line: Hypothesis | Goal) -> list[Term]:
    return [*line.indices, *sides(*line.claims), *[n for claim in line.claims for n in claim.depends or ()]]


def stated_terms(statement: Statement) -> list[Term]:
    """Each as often as it is printed."""
    indices = [index for goal in statement.goals for index in goal.indices]
    return [*statement.terms(), *indices, *[term for given in statement.general for term in _terms_of(given)]]


def _suggested(name: str) -> set[str]:
    """The variables that a reader takes a name to hold: `N_k`, `a_ij` and `\\|x_{2k}\\|` vary with k or j."""
    head = re.match(r"[\w.]+?(?=[_(\[])", name)
    rest = name[head.end() :] if head else "" if re.fullmatch(r"[\w.']+", name) else name
    words = re.findall(r"[^\W\d_][^\W_]*'*", rest) + re.findall(r"[^\W\d]\w*'*", rest)
    letters = [letter for word in words if len(word) <= len("ij") for letter in word]
    return {name, *words, *letters}


def _primed(bound: Iterable[Term], others: Iterable[Term]) -> dict[Term, Term]:
    taken = {word for name in others for word in _suggested(name.name)}
    names = {}
    for name in bound:
        own = name.name
        while own in taken:
            own += "'"
        taken.add(own)
        if own != name.name:
            names[name] = variable(own, name.op, name.integer)
    return names


def _with_clear_indices(line: _Line) -> _Line:
    """What the line binds gets a prime, where another of its variables seems to be or to hold that one."""
    names = [part for part in subterms(*_terms_of(line)) if not part.args and part.op != "number"]
    own = line.indices if isinstance(line, Hypothesis) else ()
    bound = [name for name in names if name.op in BOUND_IN_A_LINE or name in own]
    primed = _primed(bound, [name for name in names if name not in bound]) if bound else {}
    return _Renaming(primed).line(line) if primed else line


def _declarations(statement: Statement, inputs: Collection[Term]) -> list[str]:
    general = [n for line in statement.general for n in variables(*_terms_of(line)) if n not in line.indices]
    indices = [index for goal in statement.goals for index in goal.indices]
    groups: dict[tuple[int, bool, bool, bool], list[str]] = {}
    for name in dict.fromkeys([*variables(*statement.terms(), *indices), *general]):
        is_unknown = name.op in UNKNOWNS
        word = ("real" if name.sign == ANY else "quantity") if is_unknown else name.op
        if word in _DECLARED and not name.function:
            key = (_DECLARED.index(word), name in inputs, name.integer, is_unknown and name.sign == POSITIVE)
            groups.setdefault(key, []).append(re.sub(HOLE, "·", name.name))
    return [
        f"{'input ' * is_input}{_DECLARED[word]} {', '.join(group)}{': int' * integer}"
        + "  # positive" * is_positive
        for (word, is_input, integer, is_positive), group in sorted(groups.items())
    ]


def _with_notes(line: str, notes: list[str]) -> str:
    return f"{line}  # {'; '.join(notes)}" if notes else line


def _quantified(line: Hypothesis | Goal) -> list[str]:
    names = variables(*sides(*line.claims))
    parts = [f"each {text(name)} > 0" for name in names if name.op == "slack"]
    return [f"for {', '.join(parts)}"] * bool(parts)


def _hypothesis_line(given: Hypothesis, remark: Provenance | None) -> str:
    keyword, source = remark or ("given" if given.claim.has_unknown else "assume", "")
    given = _with_clear_indices(given)
    notes = _quantified(given)
    for index in (index for index in given.indices if index.op == "param"):
        each = f"integer {text(index)} >= 0" if index.integer else f"{text(index)} > 0"
        notes.append(f"for each {each}" + ", with its own constant" * (given.claim.op == "<~"))
    notes += [source] * bool(source) + [f"known after goal {given.after}"] * bool(given.after)
    return _with_notes(f"{keyword} {_as_it_stands(given)}", notes)


def _choice_line(choice: Choice, tells_clamping: bool) -> str:
    notes = {"small": ["or 1, if that is less"], "large": ["or 1, if that is more"]}.get(choice.scale.op, [])
    notes += ["rounded up"] * choice.scale.integer
    return _with_notes(f"choose {choice_text(choice)}", notes if tells_clamping and choice.value else [])


def once(pairs: Iterable[tuple[_Line, _Extra]]) -> Iterator[tuple[_Line, _Extra]]:
    """Each line as it was written, and just once if the kernel has made several claims of it."""
    seen = set()
    for line, extra in pairs:
        whole = as_written(line)
        if whole is line or whole not in seen:
            seen.add(whole)
            yield whole, extra


def statement_lines(
    statement: Statement,
    inputs: Collection[Term] = (),
    remarks: Sequence[Provenance] = (),
    tells_clamping: bool = False,
) -> list[str]:
    """`remarks` are on the hypotheses, and then on those with indices."""
    # The index of a family in a goal is declared as one more parameter.
    own = dict.fromkeys(index for goal in statement.goals for index in goal.indices if index.op == "param")
    others = [name for name in variables(*stated_terms(statement)) if name not in own] if own else []
    if primed := _primed(own, [name for name in others if name.op != "index"]):
        statement = renamed_statement(statement, primed)
    hypotheses, general = (tuple(map(as_written, own)) for own in (statement.hypotheses, statement.general))
    lines = _declarations(replace(statement, hypotheses=hypotheses, general=general), inputs)
    if statement.assumptions:
        assumed = (goal_text(Goal(claim)) for claim in statement.assumptions)
        lines.append(f"assume {', '.join(assumed)}")
    givens = zip_longest((*statement.hypotheses, *statement.general), remarks)
    lines += (_hypothesis_line(given, remark) for given, remark in once(givens))
    lines += (f"choose {choice_text(choice)}" for choice in statement.constants)
    lines += (_choice_line(choice, tells_clamping) for choice in statement.choices)
    goals = [_with_clear_indices(goal) for goal, _ in once(zip_longest(statement.goals, ()))]
    return lines + [_with_notes(f"show {_as_it_stands(goal)}", _quantified(goal)) for goal in goals]
