"""Series of unknown terms are bounded through their partial sums."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from bnd.analysis.exchanging import exchanged
from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom, Proof, Settle
from bnd.kernel.region import POSITIVE
from bnd.kernel.rules import at_most
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import ONE, TWO, Term, make, mul, rebuilt, variable
from bnd.kernel.theories.holder import up_to_its_half
from bnd.kernel.theories.tails import up_to
from bnd.search.budget import Undecided, giving_way
from bnd.search.sequences.argument import gap
from bnd.search.sums.argument import Lemma, SumArgument, by_rules, is_exact
from bnd.search.sums.atoms import atoms, atoms_of, is_over_unknowns, needs, opposite

Prove = Callable[[SumArgument], Proof]


def series_in(claims: Sequence[Claim]) -> list[Term]:
    return [atom for atom in atoms_of(claims) if atom.op == "series" and is_over_unknowns(atom)]


def through_partial_sums(argument: SumArgument, finitely: Prove) -> Proof:
    """`finitely` takes the series that are left for plain numbers."""
    claim = argument.goal.claim
    argument.define_facts()
    for whole in series_in([claim]):
        if not argument.try_to_define(whole):
            _converges(argument, whole, finitely)
    argument.define(gap(claim))
    wanted = [
        atom
        for atom, way in argument.wanted()
        if atom in series_in([at_most(atom, atom)]) and way == POSITIVE
    ]
    with giving_way():
        return argument.then(argument.branch().concluded(()))
    if not wanted:
        ends = [
            end
            for atom in atoms_of([claim])
            for end in atom.indices or atom.args[2:3] * (atom.op != "series")
        ]
        for end in [end for end in ends if end.varies][:1]:
            _state_partial_sums(argument, end)
        return finitely(argument)
    if claim.op == "<~":
        for whole in filter(argument.has_no_negative_term, wanted):
            half = up_to_its_half(whole)
            _state(argument, by_rules(at_most(whole, TWO * half), Axiom("half_of_a_series", (whole,))))
            _state_partial_sums(argument, half.args[2], whole)
        return finitely(argument)
    for sharper in [claim, *_through_a_given(argument)]:
        own = [whole for whole in series_in([sharper]) if whole in wanted]
        with giving_way():
            trial = argument.branch()
            if own and is_exact(sharper):
                _in_the_limit(trial, _for_partial_sums(trial, sharper, own, finitely), sharper, own)
                return argument.then(trial.concluded(()))
    raise Undecided("no bound was found on the partial sums")


def _state(argument: SumArgument, lemma: Lemma) -> None:
    argument.claim(Goal(lemma.claim), lemma.prove)


def _state_partial_sums(argument: SumArgument, end: Term, *but: Term) -> None:
    """Each series with an upper bound has one on its partial sums, which a line may need one past the end."""
    claim = argument.goal.claim
    terms = [claim.left - claim.right, *[gap(argument.fact(position)) for position in argument.facts]]
    found = [opposite(need) for term in terms for need in needs(argument.context, term)]
    for whole in dict.fromkeys(atom for atom, way in found if atom.op == "series" and way == POSITIVE):
        if whole not in but and is_over_unknowns(whole) and argument.has_no_negative_term(whole):
            stop = end + ONE if argument.lines else end
            _state(
                argument, by_rules(at_most(up_to(whole, stop), whole), Axiom("partial_below", (whole, stop)))
            )


def _for_partial_sums(argument: SumArgument, claim: Claim, wholes: Sequence[Term], finitely: Prove) -> int:
    end = argument.new_index(variable("N", "index", True), *wholes, claim.right)
    values = {whole: up_to(whole, end) for whole in wholes}
    cut = Claim(exchanged(claim.left, values), claim.op, exchanged(claim.right, values))
    starts = dict.fromkeys([*[whole.args[1] for whole in wholes], ONE])

    def prove(inner: SumArgument) -> Proof:
        _state_partial_sums(inner, end, *wholes)
        return finitely(inner)

    return argument.claim(Goal(cut, (), (end,), tuple(at_most(start, end) for start in starts)), prove)


def _in_the_limit(argument: SumArgument, line: int, claim: Claim, wholes: Sequence[Term]) -> None:
    _state(argument, by_rules(at_most(claim.left, claim.right), Axiom("in_the_limit", (line, *wholes))))


def _converges(argument: SumArgument, whole: Term, finitely: Prove) -> None:
    """By the bound that the goal claims for it, or as a part of a series that a given holds."""
    claim = argument.goal.claim
    for other in filter(argument.try_to_define, series_in([*map(argument.fact, argument.facts)])):
        with giving_way():
            return argument.supplied(partial(argument.prepare, Settle(Axiom("part_of", (whole, other)))))
    index, low, body = whole.args
    at = argument.new_index(index, whole)
    probe = argument.inside(Goal(at_most(ONE, ONE), (), (at,), (at_most(low, at),)))
    is_signed = probe.sign_of(body_at(whole, at)) != POSITIVE
    size = make("series", (index, low, rebuilt("abs", (body,)))) if is_signed else whole
    bound = solved_for(whole, claim.left, claim.right)
    if bound is None or series_in([at_most(bound, bound)])[:1] == [whole]:
        raise Undecided("a series is not seen to converge")
    is_sharp = claim.op == "<=" and claim.left is size
    line = _for_partial_sums(argument, Claim(size, "<=" if is_sharp else "<~", bound), [size], finitely)
    argument.supplied(partial(argument.prepare, Settle(Axiom("bounded_partials", (line, size)))))
    argument.name_constant(line, is_general=True)
    _in_the_limit(argument, line, Claim(size, "<=", argument.line(line).claim.right), [size])
    if is_signed:
        same = Goal(at_most(body_at(size, at), body_at(size, at)), (), (at,), (at_most(low, at),))
        step = Settle(Axiom("dominated", (argument.claim(same, SumArgument.locally), whole, size)))
        argument.supplied(partial(argument.prepare, step))


def solved_for(atom: Term, left: Term, right: Term) -> Term | None:
    """What `left <= right` would say of the atom, if all else on the left were harmless."""
    inner = [arg for arg in left.args if atom in atoms(arg)]
    if left is atom or len(inner) != 1:
        return right if left is atom else None
    others = [arg for arg in left.args if arg is not inner[0]]
    if left.op == "pow" and inner[0] is left.args[0]:
        return solved_for(atom, inner[0], right ** (ONE / left.args[1]))
    if left.op == "mul":
        return solved_for(atom, inner[0], right / mul(*others))
    return solved_for(atom, inner[0], right) if left.op in ("add", "abs") else None


def _through_a_given(argument: SumArgument) -> list[Claim]:
    """What the right side of a given has to meet, where its left is a power of the goal's."""
    goal, found = argument.goal.claim, []
    for given in map(argument.fact, argument.facts):
        base, exponent = given.left.args if given.left.op == "pow" else (given.left, ONE)
        if goal.left in (base, given.left) and series_in([given]):
            found.append(
                at_most(given.right, goal.right if goal.left is given.left else goal.right**exponent)
            )
    return found
