"""Follows a proof that is written step by step: the earlier goals bound the latest member or partial sum."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import NamedTuple

from bnd.kernel.binders import body_at, with_numbered_indices
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.context import Context
from bnd.kernel.region import NEGATIVE, NONZERO
from bnd.kernel.rules import UPPER
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, collected, is_whole, substitute, subterms, summation, variable
from bnd.search.budget import Budget, Undecided, giving_way
from bnd.search.recursions.direct import far_inside, for_all_indices
from bnd.search.recursions.rows import span_of
from bnd.search.sequences.argument import DENIAL, Argument, adding, gap, hypothesis, product
from bnd.search.sequences.linearity import holds_part, linear_in, times, unknown_atoms
from bnd.search.sequences.lines import matches
from bnd.search.sequences.small_cases import beyond_small_cases, by_rule

_MOST_PLANS = 40  # enough for three substitutions with three lines to choose from
_LONGEST_PLAN = 6  # two steps of a recursion, each with its sum opened, a line and the hypothesis


class AtomBound(NamedTuple):
    """`room` is not negative, and bounds the atom. It comes from a line at these values, a fact or a rule."""

    atom: Term
    room: Term
    source: int | Axiom
    values: tuple[Term, ...] = ()
    needs: tuple[Claim, ...] = ()


def prove(context: Context, budget: Budget) -> Proof | None:
    argument = Argument(context, budget)
    argument.recall_goals()
    if not argument.goal.indices:
        return _followed(argument, _plan(argument, []))
    index = argument.new_index(variable("k", "index", True), *context.statement.terms())
    for goal, measure in islice(for_all_indices(argument, argument.goal.claim, index), 1):
        with giving_way():
            [line] = argument.induct([goal], measure, partial(_step, measure))
            fact = argument.state(line, *argument.goal.indices)
            argument.define(gap(argument.goal.claim))
            return argument.then(adding(DENIAL, hypothesis(fact)))
    return None


def _step(measure: Term, argument: Argument, earlier: list[int]) -> Proof:
    spans = [span for own in argument.goal.indices if (span := span_of(argument.goal, own))]
    plan = _plan(far_inside(argument, spans, measure, is_forward=True), earlier)
    needs = [need for step in plan for need in step.needs]
    for span in spans[:1]:
        own = [need for need in needs if span.index in need.free]
        beyond_small_cases(argument, span.index, own, lambda base: _followed(base, _plan(base, [])))
    return _followed(argument, plan)


def _place(atom: Term) -> Term:
    return atom.args[2] if atom.op == "sum" else atom.indices[0]


def _lateness(atom: Term) -> Fraction:
    """A sum comes after its last member. Sums with no member come first, and plain quantities last."""
    if not any(part.function for part in subterms(atom)):
        return Fraction(-_MOST_PLANS if atom.op == "sum" else _MOST_PLANS)
    offset = collected(substitute(_place(atom), dict.fromkeys(_place(atom).free, ZERO)))
    return (int(offset.value) if is_whole(offset) else 0) + Fraction(atom.op == "sum", 2)


def _coefficients(argument: Argument, term: Term) -> Iterator[tuple[Term, Term]]:
    """Each atom with its coefficient, and last 1 with the rest."""
    for atom in unknown_atoms(term):
        if own := linear_in(term, atom):
            yield atom, argument.algebra().normal(own[0]).term
            term = own[1]
    yield ONE, argument.algebra().normal(term).term


def _plan(argument: Argument, earlier: list[int]) -> list[AtomBound]:
    """The shortest one that leaves no coefficient negative."""
    waiting: list[tuple[Term, list[AtomBound]]] = [(gap(argument.goal.claim), [])]
    lines = [*earlier, *reversed(argument.lines)]
    for term, plan in islice(waiting, _MOST_PLANS):
        owed = [atom for atom, own in _coefficients(argument, term) if argument.likely_sign(own) & NEGATIVE]
        if not owed:
            return plan
        open_to_lines = [a for a in owed if len(plan) < _LONGEST_PLAN and a.op in ("quantity", "sum")]
        for atom in sorted(open_to_lines, key=_lateness)[-1:]:
            for step in _renamings(term, atom) or _substitutions(argument, atom, lines, earlier):
                waiting.append((_substituted(argument, term, step)[0], [*plan, step]))
    raise Undecided("no few lines give the claim")


def _substituted(argument: Argument, term: Term, step: AtomBound) -> tuple[Term, Term]:
    """What is left of the term, and how many times the room was taken from it."""
    wanted, own = linear_in(term, step.atom), linear_in(step.room, step.atom)
    if not wanted or not own:
        raise Undecided("a member is multiplied by itself")
    weight = argument.algebra().normal(wanted[0] / own[0]).term
    return times(weight, -own[1]) + wanted[1], weight


def _renamings(term: Term, atom: Term) -> list[AtomBound]:
    """To the same sum with another letter for its index, as a lemma may have."""
    same = [own for own in unknown_atoms(term) if with_numbered_indices(own) is with_numbered_indices(atom)]
    same.remove(atom)
    return [AtomBound(atom, own - atom, Axiom("index_renamed", (atom, own))) for own in same]


def _substitutions(argument: Argument, atom: Term, lines: list[int], earlier: list[int]) -> list[AtomBound]:
    options = [AtomBound(atom, gap(argument.fact(position)), position) for position in argument.facts]
    for position in lines:
        line = argument.line(position)
        for values in dict.fromkeys(_instances(argument, position, atom) if line.claim.op == "<=" else ()):
            given = dict(zip(line.indices, values, strict=True))
            needs = tuple(claim.substituted(given) for claim in line.within)
            options.append(AtomBound(atom, gap(line.claim.substituted(given)), position, values, needs))
    options = [step for step in options if _is_apt(argument, step)]
    if atom.op == "sum" and all(step.source in earlier and step.values for step in options):
        bound, low, high, body = atom.args
        if argument.seems(has_terms := Claim(low, "<=", high)):
            room = summation(bound, low, high - ONE, body) + body_at(atom, high) - atom
            options.append(AtomBound(atom, room, Axiom("sum_last", (atom, UPPER)), (), (has_terms,)))
        else:
            options.append(AtomBound(atom, -atom, Axiom("sum_empty", (atom, UPPER))))
    return options


def _instances(argument: Argument, position: int, atom: Term) -> Iterator[tuple[Term, ...]]:
    """In a sum, the first index moves the end, and the others are the goal's."""
    line = argument.line(position)
    if atom.op != "sum":
        yield from (values for _, values in matches(line, atom))
        return
    moving, *others = line.indices
    kept = [name for name in sorted(atom.free - _place(atom).free, key=repr) if name.op == "index"]
    for whole in unknown_atoms(line.claim.left):
        if whole.op == "sum" and len(kept) == len(others):
            yield collected(moving + _place(atom) - _place(whole)), *kept


def _is_apt(argument: Argument, step: AtomBound) -> bool:
    """It bounds the atom from above, by none that comes later."""
    own = linear_in(step.room, step.atom)
    if not own or own[0] is ZERO or holds_part(own[1], step.atom):
        return False
    others = [atom for atom in unknown_atoms(own[1]) if atom.function or atom.op == "sum"]
    is_latest = all(_lateness(atom) <= _lateness(step.atom) for atom in others)
    is_from_above = argument.likely_sign(own[0]) & NONZERO == NEGATIVE
    return is_latest and is_from_above and all(map(argument.seems, step.needs))


def _followed(argument: Argument, plan: list[AtomBound]) -> Proof:
    term, parts = gap(argument.goal.claim), []
    for step in plan:
        if isinstance(step.source, Axiom):
            fact = by_rule(argument, step.source)
        else:
            fact = argument.state(step.source, *step.values) if step.values else step.source
        term, weight = _substituted(argument, term, step)
        parts.append((weight, argument.make_evident(hypothesis(fact))))
    parts += [(weight, atom) for atom, weight in _coefficients(argument, term) if atom is not ONE]
    for factor in [factor for part in parts for factor in part]:
        argument.show(Claim(ZERO, "<=", factor))
    return argument.closed_as(*[product(weight - ZERO, part) for weight, part in parts])
