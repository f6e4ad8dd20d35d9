"""The number with which a false exact goal holds: another coefficient, or a threshold for a scale."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from math import ceil, floor

from bnd.derivation.repairs.trials import Trials
from bnd.derivation.results import Advice
from bnd.diagnostics import Span
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.statement import Claim, Hypothesis
from bnd.kernel.terms import ONE, Term, add, mul, number
from bnd.notation import text
from bnd.search.interface import highest
from bnd.syntax import tree
from bnd.syntax.walk import children

_MAX_TERMS = 3  # each costs a climb
_UNBOUNDED = 1e12  # a climb that gets this high has found no top
_ROUNDING = 1e-9  # by which a float may overshoot a top that is a fraction
_NEARLY = (
    0.01  # a simple fraction may be this far above the top, and one of ten parts or more reads no better
)
_LONGEST = 12  # characters of a decimal
_DENOMINATORS = (1, 2, 3, 4, 6, 8)


def _above(top: float | None) -> list[Fraction]:
    """Short numbers that are at least the top, the nearest first."""
    if top is None or not abs(top) < _UNBOUNDED:
        return []
    low = top - _ROUNDING * max(abs(top), _ROUNDING)
    simple = (Fraction(ceil(low * parts), parts) for parts in _DENOMINATORS)
    found = [own for own in simple if own <= top + _NEARLY * abs(top) + _ROUNDING and abs(own) < 1 / _NEARLY][
        :1
    ]
    for digits, room in ((2, 0), (1, _NEARLY)):
        found.append(Fraction(Context(digits, ROUND_CEILING).create_decimal(low + room * abs(low))))
    return list(dict.fromkeys(found))


def _is_plain(trials: Trials, goal: int) -> bool:
    asked = trials.block.statement.goals[goal]
    is_exact = asked.claim.op in ("<", "<=") and asked.claim.varies and not asked.written
    return is_exact and trials.has_values and all(PLACEHOLDERS.isdisjoint(c.free) for c in asked.claims)


def _split(term: Term) -> tuple[Term, Term]:
    """Its coefficient, and the rest."""
    first, *others = term.args if term.op == "mul" else (term,)
    return (first, mul(*others)) if first.op == "number" else (ONE, term)


def coefficients(trials: Trials, goal: int) -> Iterator[Advice]:
    """In the bound: of one term, first of those that have one, and else of the whole."""
    shown, statement = trials.shown(goal), trials.block.statement
    if not shown or shown[1].op == "=" or not _is_plain(trials, goal):
        return
    asked, comparison = statement.goals[goal], shown[1]
    claim, is_flipped = asked.claim, comparison.op.startswith(">")
    holds = claim.left.has_unknown, claim.right.has_unknown
    is_upper = holds[0] if holds[0] != holds[1] else not is_flipped
    subject, bound = (claim.left, claim.right) if is_upper else (claim.right, claim.left)
    parts = list(bound.args) if bound.op == "add" else []
    places = sorted(range(len(parts)), key=lambda place: (_split(parts[place])[0] is ONE, -place))
    side = ONE if is_upper else -ONE
    for terms, place in (*[(parts, place) for place in places[:_MAX_TERMS]], ([bound], 0)):
        unit, others = _split(terms[place])[1], terms[:place] + terms[place + 1 :]
        for value in _above(highest(statement, goal, side * (subject - add(*others)) / unit, trials.budget)):
            changed = [side * number(value) * unit] if value else []
            new_bound = add(*terms[:place], *changed, *terms[place + 1 :])
            new = replace(claim, right=new_bound) if is_upper else replace(claim, left=new_bound)
            if (changed or others) and trials.is_likely(goal, replace(asked, claim=new)):
                written = comparison.right if is_upper != is_flipped else comparison.left
                factor = side * number(value) / _split(terms[place])[0]
                span, formula = _in_place(trials, written, terms, place, factor) or (
                    written.span,
                    text(new_bound, exact_logs=True),
                )
                edit, source = (
                    trials.rewritten(span, formula),
                    trials.reworded(comparison.span, span, formula),
                )
                yield Advice("rate", trials.block.goals[goal].span, source, (edit,), goal, (new,))


def _summands(node: tree.Expression) -> list[tree.Expression]:
    is_sum = isinstance(node, tree.Operation) and node.op in ("+", "-")
    return [part for arg in children(node) for part in _summands(arg)] if is_sum else [node]


def _in_place(
    trials: Trials, node: tree.Expression, terms: list[Term], place: int, factor: Term
) -> tuple[Span, str] | None:
    """Multiplies one term of a sum where it was written, so that the rest stays as it is."""
    written = sorted(_summands(node), key=lambda part: isinstance(part, tree.Number))  # as in a term
    if len(written) != len(terms) or factor.op != "number" or factor.value <= 0:
        return None
    part = first = written[place]
    while isinstance(first, tree.Operation) and first.op in ("*", "/", "neg"):
        first = first.args[0]
    if isinstance(first, tree.Number):
        return first.span, _numeral(factor * number(first.value))
    return part.span, f"{_numeral(factor)}*{trials.source(part.span)}"


def _numeral(value: Term) -> str:
    """A simple fraction as such, and another as a decimal if it is a short one."""
    decimal = format(Decimal(int(value.value.p)) / int(value.value.q), "f")
    return decimal if value.value.q not in _DENOMINATORS and len(decimal) < _LONGEST else text(value)


def in_range(trials: Trials, goal: int) -> Iterator[Advice]:
    """Narrows the free scales to where a choice is in its range."""
    origin, claim = trials.block.goals[goal], trials.block.statement.goals[goal].claim
    chosen = {choice.scale for choice in trials.block.statement.choices}
    if origin.role == "range" and claim.op == "<~" and chosen.isdisjoint(claim.free):
        exact = Claim(claim.left, "<=", claim.right)
        edit = trials.new_line(f"assume {text(exact)}")
        yield Advice("condition", origin.span, text(exact), (edit,), goal, (exact,))


def thresholds(trials: Trials, goal: int) -> Iterator[Advice]:
    """`n >= 59`, or `h <= 1/2`."""
    shown, statement = trials.shown(goal), trials.block.statement
    if not shown or not _is_plain(trials, goal):
        return
    for scale, is_rising in trials.limits(goal):
        if scale.op == "index":
            continue
        top = highest(statement, goal, scale if is_rising else -scale, trials.budget, failing=True)
        if top is None or not 1 / _UNBOUNDED <= abs(top) < _UNBOUNDED:
            continue
        values = _above(top + _ROUNDING * abs(top) * 2 * (top == floor(top)))
        if scale.integer and values:
            values = [Fraction(n) for n in dict.fromkeys((floor(top) + 1, *map(ceil, values)))]
        for value in values:
            end = number(value if is_rising else -value)
            claim = Claim(end, "<=", scale) if is_rising else Claim(scale, "<=", end)
            if trials.is_likely(goal, statement.goals[goal], Hypothesis(claim)):
                source = f"{text(scale)} {'>=' if is_rising else '<='} {_numeral(end)}"
                edit = trials.line_before(shown[0].span, f"assume {source}")
                yield Advice("condition", trials.block.goals[goal].span, source, (edit,), goal, (claim,))
