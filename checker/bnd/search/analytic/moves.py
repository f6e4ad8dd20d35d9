"""The moves for an aim, in the order in which they are tried."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, pairwise

from bnd.kernel.factored import Factored
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.region import NEGATIVE, NIL, NONZERO, POSITIVE
from bnd.kernel.terms import ZERO, Term, is_integer, number, subterms
from bnd.kernel.theories.extremes import candidates
from bnd.search.analytic import barriers, bounds, exponentials, slopes, stretches
from bnd.search.analytic.aims import Aim, Move, Planner, plus, times
from bnd.search.analytic.cases import by_contradiction, by_equality, by_sign
from bnd.search.analytic.ranges import Bounds, solutions
from bnd.search.analytic.zeros import atoms_of
from bnd.search.sequences.linearity import summands as spread_summands
from bnd.search.special.kinds import has_special
from bnd.search.special.moves import on_special_atoms

_LOW_POWER = 4  # a higher power of a sum is so long that derivatives and cuts are tried first
_MOST_ROUGH = 3  # atoms to try in one aim; the others come up as these go


def moves(planner: Planner, aim: Aim) -> Iterator[Move]:
    within = aim.within
    if not aim.term.free and not any(part.op == "sum" for part in subterms(aim.term)):
        yield from slopes.by_enclosures(planner, aim)
    if aim.term.op == "binom":  # its sign is evident once that of n - k is
        yield Move([aim.at(aim.term.args[0] - aim.term.args[1])])
    normal = within.algebra.normal(aim.term)
    base = next(iter(normal.powers), ZERO)
    base = within.algebra.negated(base) if normal.amount < 0 and normal.powers else base
    if base is not aim.term:
        if any(own.size > aim.term.size for own in normal.powers):  # one denominator has mixed the summands
            yield from bounds.by_shares(aim, spread_summands(aim.term))
        yield from _by_factors(planner, aim, normal)
        if not is_integer(base):  # as 2^k is no longer, once it is exp(k*ln(2))
            yield from bounds.by_whole_steps(aim)
    else:
        yield from _for_a_sum(planner, aim, within.algebra.summands(base))


def _by_factors(planner: Planner, aim: Aim, normal: Factored) -> Iterator[Move]:
    within, amount, needs, factors = aim.within, normal.amount, [], []
    for base, power in normal.factors:
        is_strict = aim.strict or power < 0
        if within.signs(base) & NONZERO == NONZERO and (power % 2 or is_strict):
            yield from by_sign(planner, aim, base)
            return
        if power % 2 or is_strict:
            is_turned = within.signs(base) & NEGATIVE or (
                within.signs(base) == NIL and amount < 0 and power == 1
            )
            base, amount = (
                (within.algebra.negated(base), -amount if power % 2 else amount)
                if is_turned
                else (base, amount)
            )
            needs.append(aim.at(base, is_strict))
        factors.append(base ** number(power))
    if amount > 0 or (not amount and not aim.strict):
        yield Move(
            needs, times(*[number(amount)] * (amount != 1 or not factors), *factors), is_rewriting=True
        )
    else:  # it can only be zero
        yield from _by_pinned_variables(aim)


def _by_pinned_variables(aim: Aim) -> Iterator[Move]:
    for name in aim.within.last_first(aim.term):
        for edge in aim.within.edges[name] if name not in aim.within.chosen else ():
            yield from by_equality(aim, name, edge)


def _for_a_sum(planner: Planner, aim: Aim, summands: list[Factored]) -> Iterator[Move]:
    within, atoms = aim.within, atoms_of(summands)
    names = within.last_first(aim.term)
    yield from bounds.by_facts(aim)
    if any(atom.op == "ln" for atom in atoms) and within.signs(aim.term) == NIL:
        yield from exponentials.by_cancelling_logs(aim, summands)
    yield from _by_summands(aim, summands)
    yield from bounds.by_two_facts(planner, aim)
    if len(atoms) == 1 and atoms[0] in names:  # in one variable, an edge settles most
        yield from bounds.by_bounds(planner, aim, summands, atoms[0], bounds.edges(planner, within, atoms[0]))
    if (
        len(summands) <= 3
        and sum(atom.op in ("ceil", "floor") for atom in atoms) == 1
        and within.signs(aim.term) & NIL
    ):
        yield from bounds.by_whole_steps(aim)
    yield from _by_pinned_variables(aim)
    for part in [part for part in subterms(aim.term) if part.op == "abs"][-1:]:
        yield from bounds.by_facts_on_atoms(planner, aim, summands)
        for edge in bounds.edges(planner, within, part):
            yield from by_equality(aim, part, edge)
        yield from (
            by_sign(planner, aim, part.args[0]) if within.signs(part.args[0]) & NONZERO == NONZERO else ()
        )
    for power in [part for part in subterms(aim.term) if part.op == "pow" and part.args[1].op != "number"]:
        yield from by_sign(planner, aim, power.args[0])  # its base may vanish, or else it would be an exp
    for name in [name for name in names if name.has_unknown][:1]:
        yield from _by_edges(planner, aim, summands, name)
    if wholes := [atom for atom in atoms if atom.op == "sum"]:
        yield from _by_rough_atoms(planner, aim, summands)
        yield from barriers.by_barrier(planner, aim, summands, wholes[-1])
        return
    if any(atom.free and has_special(atom) for atom in atoms):
        yield from on_special_atoms(planner, aim, summands)
    logs = exponentials.by_logs(planner, aim, summands, splits=False)
    if len(summands) == 2:
        yield from logs
        yield from exponentials.by_powers_of_both_sides(planner, aim, summands)
    for name in [name for name in names if name in within.chosen][:1]:
        yield from _for_a_choice(planner, aim, summands, name)
    if len(names) == 1 and stretches.is_mixed(summands, names[0]):
        yield from stretches.by_stretches(planner, aim, summands, names[0])
    yield from logs
    yield from _by_rough_atoms(planner, aim, summands)
    for name in names[:1]:
        yield from exponentials.by_half_of_a_power(planner, aim, summands, name)
    yield from exponentials.by_exponentials(aim, summands)
    yield from exponentials.by_parts_under_logs(planner, aim, summands)
    contradictions = by_contradiction(planner, aim)
    if len(atoms) == 1 or any(not solutions(f.term, n) for n in names[:1] for f in within.implicit(n)):
        yield from contradictions
    if len(atoms) > 1 or atoms[0] not in names or any(part.powers.get(atoms[0], 1) != 1 for part in summands):
        yield from _by_calculus(planner, aim, summands, names)
    yield from contradictions
    yield from bounds.by_whole_steps(aim)


def _for_a_choice(planner: Planner, aim: Aim, summands: list[Factored], name: Term) -> Iterator[Move]:
    """A choice that is rounded or clamped is better used by its bounds, where they do."""
    value = aim.within.chosen[name]
    if bounds.is_rough(value) and not any(bounds.is_rough(p) and name in p.free for p in subterms(aim.term)):
        yield from bounds.by_shares(aim, [part.term for part in summands])
        yield from _by_edges(planner, aim, summands, name)
        yield from exponentials.by_powers_of_both_sides(planner, aim, summands)
        yield from exponentials.by_bounds_on_logs(planner, aim, summands, sharp=False)
    yield from by_equality(aim, name, value)


def _by_edges(planner: Planner, aim: Aim, summands: list[Factored], part: Term) -> Iterator[Move]:
    """A variable or a rough atom goes to an edge, wherever it stands."""
    is_nested = any(
        (base is not part and part in subterms(base)) or (base is part and type(power) is not int)
        for own in summands
        for base, power in own.factors
    )
    if is_nested:
        for quotient in slopes.quotients(aim, summands, part):
            yield from slopes.by_slope(planner, aim, quotient)
    else:
        yield from bounds.by_bounds(planner, aim, summands, part, bounds.edges(planner, aim.within, part))


def _by_rough_atoms(planner: Planner, aim: Aim, summands: list[Factored]) -> Iterator[Move]:
    """The outermost first: by a bound, by the candidate that it always equals, or by cases."""
    within = aim.within
    atoms = [part for part in subterms(aim.term) if bounds.is_rough(part) and part.free <= aim.term.free]
    atoms = sorted(atoms, key=lambda atom: -atom.size)[:_MOST_ROUGH]
    for atom in atoms:
        equal = [edge for edge in bounds.edges(planner, within, atom) if within.signs(atom - edge) == NIL]
        if atom in atoms_of(summands) or not equal:
            yield from _by_edges(planner, aim, summands, atom)
        for edge in equal[:1]:
            yield from by_equality(aim, atom, edge)
    for atom in reversed(atoms):
        for first, second in pairwise(candidates(atom)):
            yield from by_sign(planner, aim, first - second)


def _difficulty(within: Bounds, term: Term) -> int:
    """Each log or exponential that a sum still holds makes all its summands harder."""
    found = 0
    for base in within.algebra.normal(term).powers:
        if shape_sign(base) != POSITIVE:
            summands = within.algebra.summands(base)
            hard = sum(part.op in ("exp", "ln") and bool(part.free) for part in subterms(base))
            found += len(summands) * (1 + (min(hard, 1) if len(summands) <= 2 else 2 * hard))
    return found


def _by_calculus(planner: Planner, aim: Aim, summands: list[Factored], names: list[Term]) -> Iterator[Move]:
    within, atoms = aim.within, atoms_of(summands)
    is_algebraic = not any(atom.op in ("exp", "ln") and atom.free for atom in atoms)
    to_edges = chain.from_iterable(
        bounds.by_bounds(planner, aim, summands, name, bounds.edges(planner, within, name))
        for name in names
        if name in atoms
    )
    if is_algebraic:
        yield from to_edges
        yield from exponentials.by_powers_of_both_sides(planner, aim, summands, _LOW_POWER)
    options = [quotient for name in names for quotient in slopes.quotients(aim, summands, name)]
    tangents = [
        *bounds.by_facts_on_atoms(planner, aim, summands),
        *exponentials.by_bounds_on_logs(planner, aim, summands, sharp=False),
        *exponentials.by_bounds_on_exponentials(planner, aim, summands, sharp=False),
    ]
    ranked = [(_difficulty(within, move.needs[-1].term), iter([move])) for move in tangents]
    for option in options:
        ways = chain(slopes.by_slope(planner, aim, option), slopes.by_turning_point(planner, aim, option))
        ranked.append((_difficulty(within, option.slope), ways))
    ranked.sort(key=lambda pair: pair[0])
    own = _difficulty(within, aim.term)
    yield from (move for difficulty, ways in ranked if difficulty < own for move in ways)
    yield from slopes.by_enclosures(planner, aim)
    if len(names) == 1:
        yield from slopes.by_touching_point(planner, aim, names[0])
    yield from exponentials.by_logs(planner, aim, summands, splits=True)
    yield from (move for _, ways in ranked for move in ways)
    if not is_algebraic:
        yield from exponentials.by_bounds_on_logs(planner, aim, summands, sharp=True)
        yield from exponentials.by_bounds_on_exponentials(planner, aim, summands, sharp=True)
        yield from exponentials.by_powers_of_both_sides(planner, aim, summands)
        yield from to_edges
    if len(names) == 1 and options:
        yield from slopes.by_cuts(planner, aim, options, is_algebraic)
    if is_algebraic:
        yield from exponentials.by_powers_of_both_sides(planner, aim, summands)
    yield from bounds.by_shares(aim, [part.term for part in summands])
    for option in options:
        yield from slopes.by_concavity(planner, aim, option)
    for part in [part.term for part in summands if len(summands) > 2 and within.allows(part.term)]:
        yield from bounds.by_gap(aim, aim.term - part, part, number(1))


def _by_summands(aim: Aim, summands: list[Factored]) -> Iterator[Move]:
    terms = [part.term for part in summands]
    if len(terms) > 1 and all(map(aim.within.allows, terms)):
        leads = [term for term in terms if aim.within.is_clear_of_zero(term)] if aim.strict else [ZERO]
        for lead in sorted(leads, key=lambda term: term.size)[:1]:
            yield Move([aim.at(term, term is lead) for term in terms], plus(*terms))
