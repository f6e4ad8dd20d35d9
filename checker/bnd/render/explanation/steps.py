"""The steps that carry a sign forwards and are worth a sentence: squares, derivatives and comparisons."""

from __future__ import annotations

from bnd.analysis.length import factors, is_negative
from bnd.analysis.tidying import summands
from bnd.kernel.calculus import derivative
from bnd.kernel.certificate import Cases, Pointwise
from bnd.kernel.check import Visit
from bnd.kernel.context import Context
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import ZERO, Term, collected, is_whole, substitute, subterms, variables
from bnd.kernel.theories.analysis import at
from bnd.kernel.theories.derivatives import LEVEL, NOW, Race
from bnd.render.explanation.citing import (
    Reasons,
    all_within,
    axioms_of,
    is_linear,
    neat,
    neat_term,
    rule_words,
)
from bnd.render.explanation.prose import Chain, Part, joined, listed, mapped, optional, say
from bnd.search.interface import ROUNDING_RULES

_OBVIOUS, _LONGEST = 8, 120  # sizes: of a term whose sign needs no words, and of one that is still written
_LONGEST_SIDE = 60  # of a product of inequalities; a longer one is left to the reader
_REVERSED = {"<": ">", "<=": ">="}


def _terms(visit: Visit) -> list[Term]:
    assert isinstance(visit.step, Cases)
    return [arg for arg in visit.step.axiom.args if isinstance(arg, Term)]


def _is_a_fact(visit: Visit, term: Term) -> bool:
    """Whether it is a sum whose sign an earlier step has shown."""
    return term.op == "add" and term in visit.context.signs.known and not is_linear(term)


def squares(visit: Visit) -> Reasons:
    """Those that an identity rests on."""
    whole = _terms(visit)[-1]
    found = [
        neat_term(visit.context, factor)
        for part in summands(whole)
        for factor in factors(part)
        if factor.op == "pow" and factor.args[0].op == "add" and is_whole(factor.args[1])
        if factor.args[1].value.p % 2 == 0 and factor.args[1].value > 0 and len(factor.args[0].args) > 1
    ]
    return tuple(Claim(ZERO, "<=", square) for square in found if square.op == "pow")


def tools(visits: list[Visit]) -> Reasons:
    """What a stretch of arithmetic takes beyond adding and multiplying."""
    rules = [(axiom.rule, visit) for visit in all_within(visits) for axiom in axioms_of(visit)]
    has_squares = any(
        rule == "multiplied_out" and isinstance(v.step, Cases) and squares(v) for rule, v in rules
    )
    named = [rule_words(rule) for rule, _ in rules if rule in ("tangent", "log_below_power", *ROUNDING_RULES)]
    return (*dict.fromkeys(named), *["that squares are not negative"] * has_squares)


def pointwise(visit: Visit) -> Reasons:
    """What an inequality between numbers comes down to. Its own proof is left to the certificate."""
    assert isinstance(visit.step, Pointwise)
    inner = [own for own in all_within(visit.branches[0] or []) if isinstance(own.step, Cases)]
    back = {name: term for term, name in visit.step.renaming}
    found = [square for own in inner if axioms_of(own)[0].rule == "multiplied_out" for square in squares(own)]
    names = list(back.values()) or variables(*sides(*visit.claims))
    elementary = say("an elementary inequality{}", optional(" in {}", names))
    return tuple(mapped(square, lambda term: substitute(term, back)) for square in found) or (elementary,)


def multiplied(visit: Visit) -> Part:
    """Nothing for a step that only adds up earlier inequalities, each times a positive term."""
    context, (term, factor, whole) = visit.context, _terms(visit)
    products = [[own for own in factors(part) if _is_a_fact(visit, own)] for part in summands(whole)]
    paired = [own for part in products if len(part) > 1 for own in part]
    is_divided = any(_is_a_fact(visit, own) for own in factors(factor))
    if not paired and not is_divided:
        return ""
    facts = dict.fromkeys(
        own for part in (*products, factors(factor)) for own in part if _is_a_fact(visit, own)
    )
    signed = [claim for own in facts if (claim := _signed(visit, own)).free and claim.op != "!="]
    result = neat(context, visit.claims[0])
    if len(signed) < 1 + bool(paired) or max(side.size for side in sides(result, *signed)) > _LONGEST_SIDE:
        return ""
    if term is ZERO:
        return say("multiplying {}", listed(signed))
    verb = "multiplying them" if paired else say("dividing by {}", neat_term(context, factor))
    return say("we have {}; {} gives {}", listed(signed), verb, result)


def _signed(visit: Visit, term: Term) -> Claim:
    options = [claim for op in ("<", "<=") for claim in (Claim(ZERO, op, term), Claim(term, op, ZERO))]
    return neat(visit.context, next(filter(visit.context.holds, options), Claim(ZERO, "!=", term)))


def factored(visit: Visit) -> Part:
    """An identity that shows a sign. Nothing if it only rearranges what was shown before."""
    context, (first, second), claim = visit.context, _terms(visit), visit.claims[0]
    before, after = neat_term(context, first), neat_term(context, second)
    is_derived = any(_is_a_fact(visit, part) for part in subterms(second))
    if is_derived or first.has_unknown or before.op != "add" or before.size <= _OBVIOUS or is_linear(before):
        return ""
    if after is ZERO or collected(before) is collected(after) or claim.op not in _REVERSED:
        return ""
    if before.size + after.size > _LONGEST or after.op == "add":
        return "" if claim.plain else neat(context, claim)
    return say("the factorisation {}", Claim(before, "=", after))


def slope(visits: list[Visit]) -> Term | None:
    """The form in which the proof of a claim on a derivative has found its sign."""
    goal = visits[0].context.goal
    for visit in visits:
        if goal and isinstance(visit.step, Cases) and visit.step.axiom.rule == "rewritten":
            first, second = _terms(visit)
            if first is goal.claim.right and second.size <= _LONGEST:
                return neat_term(visit.context, second)
    return None


def monotone(visits: list[Visit], context: Context, formula: Term) -> Part:
    """The claim that the derivative of the formula has a sign on an interval."""
    goal = context.goal
    assert goal
    [time], (low, high, *_) = goal.indices, goal.within
    function, rate = (
        neat_term(context, at(formula, time)),
        slope(visits) or neat_term(context, goal.claim.right),
    )
    ends = [Claim(time, "=", neat_term(context, end)) for end in (low.left, high.right)]
    if is_negative(function):
        return say(
            "{} falls from {} to {}, as its derivative is {}",
            -function,
            *ends,
            Claim(-rate, goal.claim.op, ZERO),
        )
    return say(
        "{} rises from {} to {}, as its derivative is {}", function, *ends, Claim(ZERO, goal.claim.op, rate)
    )


def enclosed(visit: Visit) -> Part:
    ends = _terms(visit)[1:]
    triples = zip(ends[::3], ends[1::3], ends[2::3], strict=True)
    box = [Chain(low, (("<=", name), ("<=", high))) for name, low, high in triples]
    return say(
        "{}{} (by interval arithmetic)", neat(visit.context, visit.claims[-1]), optional(" for {}", box)
    )


def comparison(visit: Visit, position: int, reasons: Reasons) -> Part:
    race, line = Race(*_terms(visit)), visit.context.statement.general[position]
    [time], (start, stop, *_) = line.indices, line.within
    below, above, field = (neat_term(visit.context, substitute(term, {NOW: time})) for term in race[:3])
    rate = collected(derivative(field, LEVEL))
    if rate is ZERO:
        growth = say("does not grow")
    elif LEVEL in rate.free:
        gap = substitute(field, {LEVEL: below}) - substitute(field, {LEVEL: above})
        growth = say("has a derivative of at most {}", gap)
    else:
        growth = say("has a derivative of at most {} times itself", neat_term(visit.context, rate))
    small = optional(" and less than {}", [race.margin] * (race.margin is not ZERO))
    span = Chain(start.left, (("<=", time), ("<=", stop.right)))
    return joined(
        [
            say("For {}, consider the excess of {} over {}.", span, below, above),
            say("It is not positive at {}.", Claim(time, "=", start.left)),
            say("While it is positive{}, it {}{}.", small, growth, optional(", by {}", reasons)),
            say("So {} (comparison).", neat(visit.context, visit.claims[-1])),
        ]
    )
