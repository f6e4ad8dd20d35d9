"""Confirms that values of the unknowns meet all the givens, and that they break the goals.

Every witness and every model passes through `meets_givens`. The rest of this package only proposes.
Values are given for quantities, for members, and in `hole`s for the other members of a function.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, combinations
from typing import TypeVar

from bnd.analysis.members import values_matching
from bnd.kernel.context import Assumed
from bnd.kernel.entanglement import entangled, unknowns
from bnd.kernel.field import Rejected
from bnd.kernel.grounding import instance
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.proposition import Line
from bnd.kernel.quantifiers import CONSTANT, PLACEHOLDERS, TOLERANCE, approach
from bnd.kernel.region import ANY, NEGATIVE, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim, Hypothesis, Statement, sides
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    ONE,
    UNKNOWNS,
    ZERO,
    Term,
    floored_log,
    number,
    quantity,
    substitute,
    subterms,
    variables,
)
from bnd.search.budget import giving_way
from bnd.search.continuous.closed_forms import calculated, is_in_time, regular_in, regularity
from bnd.search.refutation.curves import LOG
from bnd.search.refutation.extremes import in_order, inlined
from bnd.search.refutation.folding import Folding
from bnd.search.refutation.growth import ALONG
from bnd.search.refutation.instances import Values
from bnd.search.refutation.recursion import without_recursions
from bnd.search.refutation.sites import EVENTUAL, FAR_ALONG, Site, has_room, is_open
from bnd.search.refutation.stretches import placed_members

_Given = TypeVar("_Given", bound=Hypothesis)
_SHALLOW = ONE / number(10**5)  # below the exponent of any excess that is likely to be written
UNBOUNDED = (floored_log(floored_log(LOG)), LOG**_SHALLOW, ALONG**_SHALLOW)  # from the slowest


def meets_givens(site: Site, quantities: Values) -> bool:
    """Whether the site is within the assumptions, and the values extend to ones that meet each given."""
    with giving_way():
        lines = obligations(site, [*site.givens, *regularity(site, quantities)], quantities)
        lines += site.stated(*(() if site.is_general else site.statement.assumptions)) + site.ranges()
        return not any(map(is_open, lines)) and are_met(site, lines, is_one_point(site, quantities))
    return False


def equations(lines: Sequence[_Given]) -> list[tuple[_Given, _Given]]:
    """The pairs of lines, without endings, that bound two terms both ways."""
    plain = [line for line in lines if len(line.claims) == 1 and line.claim.op == "<=" and not line.indices]
    return [pair for pair in combinations(plain, 2) if sides(pair[0].claim) == sides(pair[1].claim)[::-1]]


def by_intermediate_values(statement: Statement) -> Statement:
    """Its givens have a model if these do. An equation in a quantity that nothing else mentions has a root
    if each side can be the larger, and both are continuous over all its values.
    """
    assumed, hypotheses = Assumed(statement.assumptions), list(statement.hypotheses)
    for one, other in equations(hypotheses):
        rest = [
            given for given in (*hypotheses, *statement.general) if given is not one and given is not other
        ]
        elsewhere = {name for given in rest for claim in given.claims for name in claim.free}
        parts = list(subterms(*sides(one.claim)))
        for name in (p for p in parts if p.op == "quantity" and not p.function and p not in elsewhere):
            moving = [part for part in parts if name in part.free and part is not name]
            is_continuous = all(part.args and OPERATORS[part.op].is_continuous for part in moving)
            with suppress(Rejected):
                require(is_continuous and not any(part.has_limit for part in parts), "it may jump")
                require(PLACEHOLDERS.isdisjoint(one.claim.free), "it has to hold for each tolerance")
                assumed.context.signs.check(one.claim.right - one.claim.left)
                twin = quantity(f"another {name.name}", name.sign)
                hypotheses[hypotheses.index(other)] = replace(
                    other, claim=other.claim.substituted({name: twin})
                )
                break
    return replace(statement, hypotheses=tuple(hypotheses))


def has_a_root(equation: Claim, name: Term, low: Term, high: Term) -> bool:
    """Whether it holds for some value of the parameter between the two numbers."""
    gap = equation.right - equation.left
    with suppress(Rejected):
        require(all(OPERATORS[part.op].is_continuous for part in subterms(gap) if part.args), "it may jump")
        require(low.value < high.value, "not an interval")
        Assumed((Claim(low, "<=", name), Claim(name, "<=", high))).context.signs.check(gap)
        return {Assumed(()).sign(substitute(gap, {name: end})) for end in (low, high)} == {NEGATIVE, POSITIVE}
    return False


def refutes(site: Site, quantities: Values, excess: Term = UNBOUNDED[0]) -> bool:
    """Whether the site's goal fails. Along a curve, the ratio of the sides of a "<~" outgrows `excess`."""
    return breaks_the_goal(site, quantities, excess) and meets_givens(site, quantities)


def breaks_the_goal(site: Site, quantities: Values, excess: Term) -> bool:
    assert site.position is not None and not site.is_general
    goal = site.statement.goals[site.position]
    claim = goal.claim.substituted({CONSTANT: site.any_constant})
    if site.drifting and (claim.depends is None or not site.drifting.isdisjoint(claim.depends)):
        return False
    if site.drifting and any(map(approach, goal.within)):  # its threshold may follow the parameters
        return False
    if claim.op != "<~":
        denial = [claim.negated()]
    elif is_one_point(site, quantities):
        denial = vanishing(claim)
    else:
        denial = _outgrown(claim, excess)
    with giving_way():
        require(excess in UNBOUNDED, "not known to be unbounded")
        require(all(site.at(index) is not index for index in goal.indices), "an index has no value")
        ranges = [Claim(UNBOUNDED[0], "<~", own.right) if approach(own) else own for own in goal.within]
        lines = site.stated(*goal.when, *ranges)
        for line in site.stated(*denial):
            # How far along the curve it starts to hold may depend on what the theorem picks.
            is_picked = line.claim.op != "<~" and (site.constants or CONSTANT in goal.claim.free)
            is_eventual = TOLERANCE in line.free or (is_picked and not is_one_point(site, quantities))
            lines.append(replace(line, within=(FAR_ALONG,), role=EVENTUAL) if is_eventual else line)
        return site.proves(valued(site, lines, quantities))
    return False


def forcing_goals(site: Site, quantities: Values, claim: Claim | None = None) -> list[int] | None:
    """Goals that imply the claim whatever is chosen or, without one, that no choice meets together.

    The values still have to meet the givens: `Site.position` says which, and no later goal is used.
    """
    goals = site.statement.goals[: None if site.position is None else site.position + 1]
    lines = [
        replace(line, when=tuple(own.claim for own in site.stated(*goal.when)), origin=position)
        for position, goal in enumerate(goals)
        if not goal.within and all(name.op != "index" for name in goal.claim.free)
        for line in site.stated(goal.claim)
    ]
    with giving_way():
        [wanted] = site.stated(claim or absurdity(not is_one_point(site, quantities)))
        [wanted, *own] = valued(site, [replace(wanted, role="wanted"), *lines], quantities)
        if site.proves(line for line in own if line.role == "sign"):
            used = site.forces([line for line in own if line.role == "show"], wanted.claim)
            return None if used is None else [line.origin for line in used]
    return None


def absurdity(along_a_curve: bool) -> Claim:
    return Claim(ALONG, "<~" if along_a_curve else "<", ONE)


def is_one_point(site: Site, quantities: Values) -> bool:
    return not (site.is_general or site.moves or any(ALONG in value.free for value in quantities.values()))


def vanishing(claim: Claim) -> list[Claim]:
    """How a "<~" fails at one point."""
    return [Claim(ZERO, "<", claim.left), Claim(claim.right, "<=", ZERO)]


def _outgrown(claim: Claim, excess: Term) -> list[Claim]:
    """Either side may be the one that is shown not to vanish."""
    positive = claim.right if shape_sign(claim.right) == POSITIVE else claim.left
    return [Claim(ZERO, "<", positive), Claim(claim.right * excess, "<~", claim.left)]


def obligations(site: Site, lines: Iterable[Line], quantities: Values) -> list[Line]:
    """The lines at these values, but for those that the other unknowns can meet, whatever else is true."""
    before = list(lines)
    after = [
        line for line in valued(site, before, quantities) if not (is_open(line) and _is_idle(site, line))
    ]
    # A given that divides by something says that it is not zero.
    unchanged = {line.claim for line in before}
    risky = [
        line for line in after if is_open(line) and line.claim not in unchanged and not site.is_defined(line)
    ]
    fixed = {name for line in risky for name in unknowns(line.free)}
    fixed.update(regular_in(site.statement) if any(map(is_open, after)) else ())
    left_over = entangled(after, site.assumed.sign, fixed)
    if any(line.indices and is_open(line) for line in left_over):
        return entangled(without_recursions(site, left_over), site.assumed.sign, fixed)
    return left_over


def _is_idle(site: Site, line: Line) -> bool:
    """Whether it holds for all values of its unknowns. Only lines of which that is likely are asked."""
    claim = line.claim
    return (
        PLACEHOLDERS.isdisjoint(line.free)
        and (line.role == "sign" or claim.left in (claim.right, ZERO) or len(line.claims) > 1)
        and site.is_evident(line)
    )


def are_met(site: Site, lines: list[Line], at_one_point: bool = False) -> bool:
    """Of lines without unknowns."""
    ways = [list(_ways(site, line, at_one_point)) for line in lines]
    return site.proves(line for own in ways if len(own) == 1 for line in own[0]) and all(
        any(map(site.proves, own)) for own in ways if len(own) > 1
    )


def _ways(site: Site, line: Line, at_one_point: bool) -> Iterator[list[Line]]:
    """Sets of lines, any of which shows that this one is met."""
    claim, listed = line.claim, line.claim.depends
    if any(map(approach, line.provided)):
        yield from _beyond_a_threshold(site, line)
        return
    bare = replace(line, provided=())
    is_single = claim.op == "<~" and all(  # whether no infinitely many instances share a constant
        index.op == "param" and (listed is None or index in listed) for index in line.indices
    )
    is_single = is_single and (not site.constants or site.is_fixed_early(line))
    if is_single and (at_one_point or line.role == "adaptable"):
        yield [replace(line, claim=has_room(claim))]
    yield [line]
    for proviso in line.provided:
        if proviso.op != "<~":
            yield [replace(bare, claim=proviso.negated())]
        elif is_single and not site.is_general:
            # Of a sequence of points on the curve, each K then leaves finitely many.
            for excess in UNBOUNDED:
                yield [replace(bare, claim=own) for own in (has_room(claim), *_outgrown(proviso, excess))]


def _beyond_a_threshold(site: Site, line: Line) -> Iterator[list[Line]]:
    """The threshold can be put beyond any finitely many points of a curve."""
    require(site.is_fixed_early(line), "a threshold would depend on what the theorem picks")
    limits = [claim for claim in line.provided if approach(claim)]
    rest = replace(line, provided=tuple(c for c in line.provided if c not in limits), role=EVENTUAL)
    sizes = [site.written_out(claim.right) for claim in limits]
    if not site.is_general and any(not size.free for size in sizes):
        yield []
    elif site.is_general or any(size.free - {ALONG} for size in sizes):  # an index, or an open choice
        yield [replace(rest, within=(*rest.within, *limits))]
    else:
        yield [replace(rest, within=(*rest.within, FAR_ALONG))]
        yield from ([Line(Claim(size, "<~", ONE), role="show")] for size in sizes)


def valued(site: Site, lines: Iterable[Line], quantities: Values) -> list[Line]:
    """With further lines, of the role "sign", that each value has the sign of its unknown.

    A function with a table stands from here on for its other members.
    """
    values = inlined(in_order({site.at(name): site.at(value) for name, value in quantities.items()}))
    tables: dict[Term | None, list[Term]] = {}
    for name, value in values.items():
        seen = value.free | name.free
        require(name.op in UNKNOWNS and not value.has_limit, "a value sees a slack or a degree")
        require(seen.isdisjoint({*site.indices, *PLACEHOLDERS}), "a value sees what a given binds")
        require(name.op == "function" or all(n.op != "index" for n in seen), "a value sees an index")
        require(not any(index.has_unknown or index.has_limit for index in name.indices), "not a member")
        tables.setdefault(name.function, []).append(name)
    tables.pop(None, None)
    outside = {name: value for name, value in values.items() if not name.function}
    touched = {*outside, *tables}
    found: dict[Line, None] = {}
    waiting = list(lines)
    for line in waiting:
        if all(claim.free.isdisjoint(touched) for claim in line.claims):
            found[line] = None
            continue
        own = {name: outside[name] for name in variables(*sides(*line.claims)) if name in outside}
        parts = list(subterms(*sides(*line.claims)))
        bound = {part.args[0] for part in parts if part.args and OPERATORS[part.op].binds}
        for member in (part for part in parts if part.function in tables):
            require(member.free.isdisjoint(bound), "a sum runs over a table")
            if not member.free.isdisjoint(line.indices):
                touching = [_touching(site, line, member, entry) for entry in tables[member.function]]
                waiting += [other for other in touching if other not in waiting]
            elif entry := next((e for e in tables[member.function] if _coincide(site, member, e)), None):
                own[member] = values[entry]
        here = [other.substituted(own) for other in (line, *_signs(line, own))]
        has_formulas = any(name.op == "function" for name in own)
        if has_formulas and is_in_time(line):
            here = [other for each in here for other in calculated(site, each)]
        found |= dict.fromkeys(chain(*map(Folding(site).lines, here)) if has_formulas else here)
    return list(found)


def _signs(line: Line, values: Values) -> Iterator[Line]:
    """That each unknown with a value has its sign, wherever the line reads it."""
    within = tuple(claim for claim in line.within if not approach(claim))
    read = [own for side in sides(*line.claims) for own in placed_members(side, line.indices, within)]
    plain = [Line(Claim(ZERO, "<=", name), role="sign") for name in values if name.op == "quantity"]
    for own in (*plain, *[replace(own, when=line.when) for own in read if own.claim.right not in values]):
        name = own.claim.right
        if name.sign != ANY and (name in values or name.function in values):
            yield replace(own, claim=replace(own.claim, op="<" if name.sign == POSITIVE else "<="))


def _touching(site: Site, line: Line, pattern: Term, entry: Term) -> Line:
    """The line at the only indices at which this member of it can be the entry."""
    indices = tuple(index for index in line.indices if index in pattern.free)
    values = values_matching(indices, pattern, entry)
    require(values, "the indices at which a line meets a table are not known")
    assert values
    others = tuple(index for index in line.indices if index not in indices)
    return replace(instance(replace(line, indices=indices), values, site.assumed, "a table"), indices=others)


def _coincide(site: Site, one: Term, other: Term) -> bool:
    """Raises unless they always do, or never."""
    pairs = [(a, b) for a, b in zip(one.indices, other.indices, strict=True) if a is not b]
    if all(site.assumed.holds(Claim(a, "=", b)) for a, b in pairs):
        return True
    is_apart = any(site.assumed.holds(Claim(a, "!=", b)) for a, b in pairs) or any(
        site.proves([Line(Claim(x, "<", y), role="show")]) for a, b in pairs for x, y in ((a, b), (b, a))
    )
    require(is_apart, "two members may be one")
    return False
