"""Induction on an exact claim as it stands, for any recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from bnd.analysis.members import members
from bnd.kernel.binders import has_range
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.entanglement import unknowns
from bnd.kernel.field import Rejected
from bnd.kernel.lemmas import having
from bnd.kernel.monotonicity import trend
from bnd.kernel.quantifiers import PLACEHOLDERS
from bnd.kernel.region import NEGATIVE, NONZERO
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim, Goal, Hypothesis, sides
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    collected,
    is_integer,
    is_whole,
    number,
    subterms,
    variables,
)
from bnd.search.budget import Undecided, giving_way
from bnd.search.recursions.rows import IndexSpan, span_of
from bnd.search.sequences.argument import Argument, gap
from bnd.search.sequences.elimination import bound_on_a_sum, by_substitution, settled
from bnd.search.sequences.linearity import linear_in, unknown_atoms
from bnd.search.sequences.lines import is_recursive
from bnd.search.sequences.small_cases import (
    MOST_CASES,
    at_a_value,
    beyond_small_cases,
    by_rule,
    unfold_short_sums,
)

Instance = tuple[int, tuple[Term, ...]]
Ending = Callable[[Argument, list[int]], Proof]
_DEEPEST = 3  # lines between a member and the hypothesis of the induction


def for_all_indices(argument: Argument, claim: Claim, index: Term) -> Iterator[tuple[Goal, Term]]:
    """The claim on a range that includes the goal's, each time with a measure. `index` is a fresh one."""
    goal = argument.goal
    if goal.indices:
        fresh: dict[Term, Term] = {}
        for own in goal.indices:
            fresh[own] = argument.new_index(own, *fresh.values())
        within = tuple(c.substituted(fresh) for c in goal.within if c.free.isdisjoint(PLACEHOLDERS))
        moved = Goal(claim.substituted(fresh), (), tuple(fresh.values()), within)
        spans = [span for own in fresh.values() if (span := span_of(moved, own))]
        if spans[1:]:
            yield moved, add(*[span.index - span.first for span in spans])
        for span in spans:
            yield moved, span.index - span.first
            yield from [(moved, span.last - span.index)] if span.last and is_integer(span.last) else []
        return
    places = [own for member in members(*sides(claim)) for own in member.indices]
    for name in [name for name in variables(*places) if name.integer][:1]:
        general = claim.substituted({name: index})
        given = [i for p in argument.facts for m in members(*sides(argument.fact(p))) for i in m.indices]
        starts = [own for own in (*given, *[span.first for span in _spans(argument)], ONE) if is_whole(own)]
        starts = sorted({own for own in starts if own.value <= 1}, key=lambda own: own.value)
        for first in dict.fromkeys([*starts[:1], ONE]):
            span = IndexSpan(index, first, name)
            if _is_defined(argument, general.substituted({index: first})):
                yield span.goal(general), index - first


def _spans(argument: Argument) -> list[IndexSpan]:
    lines = [line for line in map(argument.line, argument.lines) if is_recursive(line)]
    return [span for line in lines for index in line.indices if (span := span_of(line, index))]


def _is_defined(argument: Argument, claim: Claim) -> bool:
    with suppress(Rejected, Undecided, ZeroDivisionError):
        argument.branch().define(gap(claim))
        return True
    return False


def by_induction(
    argument: Argument, goals: Sequence[Goal], measure: Term, ending: Ending = settled
) -> list[int]:
    """Returns the positions of their lines. `ending` proves the step from its facts."""
    return argument.induct(goals, measure, partial(_step, measure, ending))


def _step(measure: Term, ending: Ending, argument: Argument, earlier: list[int]) -> Proof:
    base = partial(_from_the_start, earlier)
    spans = [
        span for own in argument.goal.indices if own in measure.free and (span := span_of(argument.goal, own))
    ]
    is_forward = not trend(measure, spans[0].index) & NEGATIVE
    plan = _checked_plan(
        far_inside(argument, spans, measure, is_forward),
        earlier,
        is_sure=ending not in (settled, by_substitution),
    )
    needs = [claim for position, values in plan for claim in _range(argument.line(position), values)]
    for span in spans if is_forward else ():
        own = [need for need in needs if need.free.isdisjoint(s.index for s in spans if s is not span)]
        beyond_small_cases(argument, span.index, own, base)
    if not is_forward:
        index, last = spans[0].index, collected(spans[0].index + measure)
        argument.split(Axiom("gap", (last, index)), 1, partial(at_a_value, index, last, base))
    facts = [argument.state(position, *values) for position, values in plan]
    growing = [atom for atom in subterms(gap(argument.goal.claim)) if atom.op == "sum" and is_forward]
    for whole in [whole for whole in growing if whole.args[2].free.intersection(argument.goal.indices)]:
        beyond_small_cases(argument, spans[0].index, [Claim(whole.args[1], "<=", whole.args[2])], base)
        facts += [by_rule(argument, Axiom("sum_last", (whole, side))) for side in (LOWER, UPPER)]
    for whole, side in _histories(argument, [fact for fact in facts[: len(plan)] if not growing], earlier):
        facts.append(bound_on_a_sum(argument, whole, side, earlier))
    others = [p for p in _with_unknowns(argument) if p not in facts and _bears_on(argument, p, facts)]
    return ending(argument, [*facts, *others])


def far_inside(argument: Argument, spans: Sequence[IndexSpan], measure: Term, is_forward: bool) -> Argument:
    """Beyond all base cases. Its steps are thrown away."""
    far, firsts = argument.branch(), [span.first for span in _spans(argument) if span.first.plain]
    beyond = [(least, span.index) for span in spans for least in (span.first, *firsts)]
    for least, own in beyond if is_forward else [(ZERO, measure)]:
        far.split(Axiom("split", (least + number(MOST_CASES), own)), 0, lambda _: ())
    return far


def _checked_plan(far: Argument, earlier: list[int], is_sure: bool) -> list[Instance]:
    """A claim that is too weak for its own induction mostly shows that at a few points."""
    plan, facts = _plan(far, earlier), []
    for position, values in plan:
        line = far.line(position)
        far.context = having(
            far.context, Goal(line.claim.substituted(dict(zip(line.indices, values, strict=True))))
        )
        facts.append(len(far.context.statement.hypotheses) - 1)
    if not any(position in earlier for position, _ in plan) and not any(_histories(far, facts, earlier)):
        raise Undecided("the recursion does not lead back to the claim")
    others = [p for p in _with_unknowns(far) if not any(map(has_range, subterms(*sides(far.fact(p)))))]
    if not is_sure and not far.seems(far.goal.claim, [*facts, *others]):
        raise Undecided("the claim does not carry itself")
    return plan


def _histories(argument: Argument, facts: Sequence[int], earlier: list[int]) -> Iterator[tuple[Term, str]]:
    """The sums in these facts over members that the claim is about, each with the side to bound it on."""
    for position in facts[:]:
        room = gap(argument.fact(position))
        for whole in [atom for atom in unknown_atoms(room) if atom.op == "sum"]:
            own = linear_in(room, whole)
            if own and not unknowns(whole.free).isdisjoint(argument.line(earlier[0]).claim.free):
                yield whole, UPPER if argument.seems(Claim(ZERO, "<=", own[0])) else LOWER


def _bears_on(argument: Argument, position: int, facts: Sequence[int]) -> bool:
    names = argument.goal.claim.free.union(*[argument.fact(own).free for own in facts])
    return any(name.op == "quantity" and name in names for name in argument.fact(position).free)


def _range(line: Hypothesis, values: Sequence[Term]) -> list[Claim]:
    return [claim.substituted(dict(zip(line.indices, values, strict=True))) for claim in line.within]


def _plan(argument: Argument, earlier: list[int]) -> list[Instance]:
    """The instances that lead from the claim to itself at a lower measure, in the order of their use."""
    found: list[Instance] = []
    waiting = [(gap(argument.goal.claim), 0)]
    for term, depth in waiting:
        for member in members(term):
            way = trend(term, member, argument.likely_sign) & NONZERO
            own = list(argument.instances(member, NONZERO, earlier, is_forward=False))
            if own and way == NONZERO:  # the step may be monotone only within a range that a line gives
                ranges = [line for line in argument.lines if not is_recursive(argument.line(line))]
                own += argument.instances(member, way, ranges, is_forward=False)
            if not own and depth < _DEEPEST:
                own = [
                    i
                    for i in argument.instances(member, way, argument.lines, is_forward=True)
                    if i not in found
                ]
                for position, values in own:
                    line = argument.line(position)
                    waiting.append(
                        (
                            -gap(line.claim.substituted(dict(zip(line.indices, values, strict=True)))),
                            depth + 1,
                        )
                    )
            found += [instance for instance in own if instance not in found]
    return sorted(found, key=lambda instance: instance[0] in earlier)


def _from_the_start(earlier: list[int], argument: Argument) -> Proof:
    """A base case follows from the givens, and from the first few steps."""
    term = gap(argument.goal.claim)
    if all(any(member in argument.fact(p).free for p in argument.facts) for member in members(term)):
        with giving_way():
            trial = argument.branch()
            return argument.then(settled(trial, [*unfold_short_sums(trial, term), *_with_unknowns(argument)]))
    before = len(argument.facts)
    argument.gather(term, [*argument.lines, *earlier], is_forward=True)
    stated = argument.facts[before:]
    for whole in [term, *[gap(argument.fact(position)) for position in stated]]:
        stated += unfold_short_sums(argument, whole)
    return settled(
        argument, [*stated, *[p for p in argument.facts if p not in stated and argument.fact(p).has_unknown]]
    )


def _with_unknowns(argument: Argument) -> list[int]:
    return [position for position in argument.facts if argument.fact(position).has_unknown]
