"""How terms move: with the scales, and with one slack or degree. Shapes are tried before the search."""

from __future__ import annotations

from collections.abc import Iterable

from bnd.elaborate.signs import Signs, is_coefficient
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, mul, substitute, variable

# Which way something goes: up (1), down (-1), neither (0), or None if its shape does not tell.
Trend = int | None


def is_at_least_a_constant(term: Term, signs: Signs) -> bool:
    return _side_of_one(term, signs) in (0, 1) or signs.follows(Claim(ONE, "<~", term))


def is_bounded(term: Term, signs: Signs) -> bool:
    """Whether a positive term is proved to be at most a constant, for all parameters."""
    scales = [name for name in term.free if name.op in SCALES]
    if any(name.op in ("index", "quantity") for name in term.free):
        return False
    # Conditions that hold one scale between constants are reported as such.
    is_alone = len(scales) == 1 and scales[0].op != "positive"
    if (is_alone or not signs.conditions) and any(_grows_with(term, scale) for scale in scales):
        return False
    return _side_of_one(term, signs) in (0, -1) or signs.follows(Claim(term, "<~", ONE))


def _grows_with(term: Term, scale: Term, inverted: bool = False) -> bool:
    """Whether the term, or its inverse, is plainly unbounded as this one scale goes to its limit."""
    if term is scale:
        return scale.op != ("large" if inverted else "small")
    moving = [arg for arg in term.args if scale in arg.free]
    if term.op == "pow":
        base, exponent = term.args
        if exponent.op != "number":
            return False
        return exponent is not ZERO and _grows_with(base, scale, inverted != (exponent.value < 0))
    if term.op == "mul":
        return all(_grows_with(arg, scale, inverted) for arg in moving)
    return (
        term.op in ("add", "max", "log") and not inverted and any(_grows_with(arg, scale) for arg in moving)
    )


def _side_of_one(term: Term, signs: Signs) -> Trend:
    """1 if a positive term is at least a constant, -1 if it is at most one, 0 if both."""
    if not term.varies:
        return 0
    if term.op == "pow" and not term.args[1].varies:
        return _times(_side_of_one(term.args[0], signs), _sign(term.args[1], signs))
    if term.op in ("mul", "add", "min", "max"):
        return _together(_side_of_one(arg, signs) for arg in term.args) if signs.positive(term) else None
    return {"large": 1, "log": 1, "small": -1}.get(term.op)


def loosening(claim: Claim, name: Term, signs: Signs) -> Trend:
    """1 if the claim gets weaker as a slack or a degree grows, 0 if it stays the same up to a constant."""
    trend = _claim_trend(claim, name, signs, up_to_constants=True)
    if trend == 0 and claim.op != "<~":
        return _claim_trend(claim, name, signs, up_to_constants=False)
    if trend is not None:
        return trend
    low, high = variable("low value", "param"), variable("high value", "param")
    ordered = signs.narrowed([Claim(ZERO, "<", low), Claim(low, "<", high)])
    for trend, (tight, loose) in ((1, (low, high)), (-1, (high, low))):
        smaller = substitute(claim.left, {name: loose}) * substitute(claim.right, {name: tight})
        larger = substitute(claim.left, {name: tight}) * substitute(claim.right, {name: loose})
        if ordered.follows(Claim(smaller, "<~", larger)):
            return trend
    return None


def _claim_trend(claim: Claim, name: Term, signs: Signs, up_to_constants: bool) -> Trend:
    left, right = (_trend(side, name, signs, up_to_constants) for side in (claim.left, claim.right))
    return _together((_times(left, -1), right))


def _trend(term: Term, name: Term, signs: Signs, up_to_constants: bool) -> Trend:
    if name not in term.free or (up_to_constants and not term.varies):
        return 0
    if term is name:
        return 1
    op, args = term.op, term.args
    moving = [arg for arg in args if name in arg.free]
    if op == "pow":
        base, exponent = args
        if moving == [base]:
            # A constant counts under an exponent that moves, as in (1 + sigma)^N.
            inner = _trend(base, name, signs, up_to_constants and not exponent.varies)
            trend = _times(inner, _sign(exponent, signs))
            return trend if signs.above_zero(base, False) else None
        if moving == [exponent]:
            return _times(_trend(exponent, name, signs, False), _side_of_base(term, signs, up_to_constants))
        return None
    if op == "sum":
        inside = _trend(args[3], name, signs.within(term), up_to_constants)
        return _together(
            (_times(_trend(args[1], name, signs, False), -1), _trend(args[2], name, signs, False), inside)
        )
    trend = _together(_trend(arg, name, signs, up_to_constants and op != "exp") for arg in moving)
    if op != "mul":
        return trend
    if len(moving) > 1 and not all(signs.above_zero(arg, False) for arg in moving):
        return None
    return _times(trend, _sign(mul(*(arg for arg in args if name not in arg.free)), signs))


def _side_of_base(whole: Term, signs: Signs, up_to_constants: bool) -> Trend:
    base, exponent = whole.args
    if exponent.op == "degree":  # the arguments of a `poly` are judged on their own
        return 1
    if is_coefficient(base):
        return _sign(base - ONE, signs)
    return _side_of_one(base, signs) if up_to_constants or not base.args else None


def _sign(term: Term, signs: Signs) -> Trend:
    return 1 if signs.above_zero(term, False) else -1 if signs.above_zero(-term, False) else None


def _times(one: Trend, other: Trend) -> Trend:
    return 0 if one == 0 else None if one is None or other is None else one * other


def _together(trends: Iterable[Trend]) -> Trend:
    found = set(trends) - {0}
    return None if len(found) > 1 else next(iter(found), 0)
