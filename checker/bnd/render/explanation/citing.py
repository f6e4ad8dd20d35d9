"""What each fact of a certificate is cited as, and which facts go without saying."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress

from bnd.analysis.tidying import balanced, compacted, summands, with_parts
from bnd.kernel.certificate import Axiom, Cases, Combination, Instantiate, Pointwise
from bnd.kernel.check import Visit
from bnd.kernel.context import Context
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.rules import RULES
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import ONE, ZERO, Term, collected, is_integer, linear, subterms
from bnd.render.explanation.prose import Part, say
from bnd.search.interface import ROUNDING_RULES

Case = tuple[Axiom, int]
Reasons = tuple[Part, ...]
Labels = Mapping[tuple[str, object], str]  # by "hypothesis", "general" or "proved", and a position
Notes = Mapping[tuple[object, object], Reasons]  # by those, or by a case

DENIAL: Case = (Axiom("denial", ()), 0)
TACIT = (
    *("denial", "assumption", "goal_case", "goal_range", "evident", "in_range", "index_range", "root"),
    *("split", "gap", "nonzero", "congruent", "rewritten", "multiplied_out", "size_of_a_product"),
    *("summand_below", "largest_summand", "extreme_bounds", "extreme_attained", "mean_value", "enclosed"),
    *("sum_empty", "index_renamed", "trough_place", "term_place", "stretch_place"),
)
_IN_WORDS = {
    "eventually": "the asymptotic expansions of both sides",
    "monotone": "the monotonicity of ln",
    "moved": "monotonicity",
    "log_below_power": "the bound on a logarithm by any power",
    **dict.fromkeys(ROUNDING_RULES, "the bounds on rounding"),
}
_SHORT, _LONGEST = 16, 90  # sizes of a tangent bound, and of another rule's claim, that are written out


def reasons_for(context: Context, notes: Notes, case: Case, claim: Claim) -> Reasons:
    (rule, args), _ = case
    if case in notes:
        return notes[case]
    if rule in ("hypothesis", "proved"):
        return notes.get((rule, args[0]), ())
    if rule == "evident":
        return by_signs(notes, [arg for arg in args if isinstance(arg, Term)])
    if rule in ("chosen", "unclamped"):
        assert isinstance(args[0], Term)
        return (say("the choice of {}", args[0]),)
    if rule in TACIT or rule in _IN_WORDS:
        return (_IN_WORDS[rule],) if rule in _IN_WORDS else ()
    words, shown = RULES[rule].words, neat(context, claim)
    if rule == "tangent":
        if not claim.plain and shown.left.size + shown.right.size <= _SHORT:
            return (shown,)
        is_for_exp = any(side.op == "exp" for side in summands(shown.right))
        return ("the tangent bound on exp" if is_for_exp else rule_words(rule),)
    is_picked = any(part.op == "index" and part.args for part in subterms(*sides(claim)))
    return (
        words if is_picked or shown.left.size + shown.right.size > _LONGEST else say("{} ({})", shown, words),
    )


def rule_words(rule: str) -> str:
    return "the tangent bound on ln" if rule == "tangent" else _IN_WORDS.get(rule) or RULES[rule].words


def by_signs(notes: Notes, terms: list[Term]) -> Reasons:
    """For the signs that earlier steps have found for parts of these terms."""
    return tuple(dict.fromkeys(own for part in subterms(*terms) for own in notes.get(("sign", part), ())))


def neat_term(context: Context, term: Term) -> Term:
    def sign(part: Term) -> int:
        with suppress(Rejected):
            context.signs.check(part)
            return context.signs.sign(part)
        return shape_sign(part)

    def counted(part: Term) -> Term:
        return as_a_product(context, with_parts(part, counted))

    return compacted(counted(term) if any(part.op == "sum" for part in subterms(term)) else term, sign)


def as_a_product(context: Context, term: Term) -> Term:
    """A sum of equal terms. Any other term stays."""
    if term.op != "sum" or term.args[0] in term.args[-1].free or not all(map(is_integer, term.args[1:3])):
        return term
    count = collected(term.args[2] - term.args[1] + ONE)
    return count * term.args[-1] if context.holds(Claim(ZERO, "<=", count)) else term


def neat(context: Context, claim: Claim) -> Claim:
    """A claim that the search made up, as a person would write it."""
    return balanced(Claim(neat_term(context, claim.left), claim.op, neat_term(context, claim.right)))


def is_routine(claim: Claim) -> bool:
    """Whether it only compares places: it is linear in indices, scales, parameters and their roundings."""
    return not claim.has_unknown and claim.op != "<~" and is_linear(claim.right - claim.left)


def is_linear(term: Term) -> bool:
    return not term.has_unknown and all(
        atom is ONE
        or not atom.args
        or atom.op == "index"
        or (atom.op in ("ceil", "floor") and is_linear(atom.args[0]))
        for atom in linear(term)
    )


def all_within(visits: list[Visit]) -> Iterator[Visit]:
    for visit in visits:
        yield visit
        for branch in visit.branches:
            yield from all_within(branch or [])


def axioms_of(visit: Visit) -> list[Axiom]:
    match visit.step:
        case Cases(axiom, _):
            return [axiom]
        case Combination(parts):
            return [fact.axiom for fact, _ in parts]
        case Pointwise(facts, _, _):
            return [fact.axiom for fact in facts]
    return []


def lines_used(visits: list[Visit], notes: Notes) -> list[Part]:
    """The citations for what a proof takes from outside itself."""
    keys: list[tuple[str, object]] = []
    instances: dict[object, tuple[str, object]] = {}  # by their positions: not each one is used
    for visit in all_within(visits):
        position = len(visit.context.statement.hypotheses)
        if isinstance(visit.step, Instantiate):
            instances[position] = "general", visit.step.position
        for rule, args in axioms_of(visit):
            if rule in ("hypothesis", "proved"):
                keys.append(instances.get(args[0] if rule == "hypothesis" else None, (rule, args[0])))
    return list(dict.fromkeys(own for key in keys for own in notes.get(key, ())))
