"""A goal on the largest member, or on a sum of several terms, comes down to goals on single members."""

from __future__ import annotations

from dataclasses import replace

from bnd.kernel.binders import body_at, range_at
from bnd.kernel.certificate import Axiom, Fact, Proof
from bnd.kernel.rules import LOWER, UPPER
from bnd.kernel.statement import Claim, Goal, sides
from bnd.kernel.terms import Term, mul, replaced, subterms
from bnd.kernel.theories.ranged_extremes import attained_at
from bnd.search.sequences.argument import Argument
from bnd.search.sequences.elimination import settled
from bnd.search.sequences.linearity import summands
from bnd.search.sequences.small_cases import by_rule

_STEPS = 12_000  # for one part, which is a goal on a recursion in its own right


def has_parts(claim: Claim) -> bool:
    parts = summands(claim.left)
    if claim.op != "<~":
        return claim.left.op == "greatest"
    return any(map(_largest, parts)) or (len(parts) > 1 and any(p.op == "sum" for p in subterms(claim.left)))


def _largest(part: Term) -> Term | None:
    """Its one factor with an unknown, if that is a maximum over a range or a power of one."""
    factors = [factor for factor in (part.args if part.op == "mul" else [part]) if factor.has_unknown]
    whole = factors[0].args[0] if len(factors) == 1 and factors[0].op == "pow" else mul(*factors)
    return whole if whole.op == "greatest" else None


def part_by_part(argument: Argument) -> Proof:
    claim, facts = replace(argument.goal.claim, depends=None), list[int]()
    for part in summands(claim.left):
        own, whole = replace(claim, left=part), _largest(part)
        if whole is None:
            facts.append(argument.claim(Goal(own), _by_all_means))
            argument.name_constant(facts[-1], is_general=False)
            continue
        facts += through_each(argument, own, whole)
    return argument.finished([*facts, *argument.conditions]) if claim.op == "<~" else settled(argument, facts)


def through_each(argument: Argument, claim: Claim, whole: Term) -> list[int]:
    """Proves the claim for each value in place of the extreme. The facts say that one of them attains it."""
    index = argument.new_index(whole.args[0], whole)
    left, right = (replaced(side, {whole: body_at(whole, index)}) for side in sides(claim))
    each = Goal(replace(claim, left=left, right=right), (), (index,), range_at(whole, index))
    line = argument.claim(each, _by_all_means)
    argument.name_constant(line, is_general=True)
    place = attained_at(whole)
    for side in (LOWER, UPPER):
        argument.make_evident(Fact(Axiom("index_range", (place, side))))
    attained = Axiom("range_attains", (whole, UPPER if whole.op == "greatest" else LOWER))
    return [by_rule(argument, attained), argument.state(line, place)]


def _by_all_means(argument: Argument) -> Proof:
    return argument.finished(argument.facts, argument.lines, _STEPS)
