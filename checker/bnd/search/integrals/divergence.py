"""Values at which a series or an integral diverges. The kernel's expansions confirm each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from bnd.kernel.binders import body_at, ends, range_at
from bnd.kernel.context import Assumed
from bnd.kernel.convergence import RUNNING, Nearby, OpenEnd, moving_parts
from bnd.kernel.field import Rejected
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.signs import Signs, Unsettled
from bnd.kernel.statement import Claim, Goal, Statement, sides
from bnd.kernel.terms import ONE, ZERO, Term, substitute, variable, variables
from bnd.kernel.theories.integrals import over, sides_of
from bnd.search.budget import Undecided
from bnd.search.decide import is_proved
from bnd.search.parameters.domain import Domain

_MOST_SPLITS = 4  # one for each end, and one each for a power and its log


def _open_ends(signs: Signs, whole: Term) -> Sequence[OpenEnd]:
    low, high = ends(whole)
    if whole.op == "series":
        return sides_of(whole)[1:]
    if high is None or signs.sign(high - low) == POSITIVE:
        return sides_of(whole)
    if signs.sign(high - low) == NEGATIVE:
        return sides_of(over(whole, high, low))
    if signs.sign(high - low) & (POSITIVE | NEGATIVE):
        raise Unsettled(high - low, POSITIVE)
    return ()


def divergent_end(signs: Signs, whole: Term) -> OpenEnd | None:
    """One near which its body is not absolutely integrable. Raises `Unsettled` for a sign that decides."""
    for side in _open_ends(signs, whole):
        try:
            if not Nearby(signs, side).is_integrable(body_at(whole, RUNNING)):
                return side
        except Unsettled:
            raise
        except Rejected:
            continue  # it has no expansion there
    return None


def divergent_points(whole: Term, claims: Sequence[Claim]) -> Iterator[dict[Term, Term]]:
    """Each meets the claims, which have to be exact, and gives a number to every variable."""
    names = [name for name in variables(whole, *sides(*claims)) if name.op != "function"]
    if any(name.indices or name.has_limit or name.op == "placeholder" for name in names):
        return
    params = {name: variable(f"({name.op} {name.name})", "param", name.integer) for name in names}
    known = [claim.substituted(params) for claim in (*claims, *[c for name in names for c in _range(name)])]
    general, everywhere = substitute(whole, params), [Claim(own, "<=", own) for own in params.values()]

    def within(case: list[Claim], splits: int) -> Iterator[dict[Term, Term]]:
        with suppress(Rejected, Undecided):
            try:
                is_divergent = divergent_end(Assumed(case).context.signs, general)
            except Unsettled as needed:
                for op in ("=", "<", ">") if splits and needed.term.plain else ():
                    claim = Claim(ZERO, "<", needed.term) if op == ">" else Claim(needed.term, op, ZERO)
                    yield from within([*case, claim], splits - 1) if Domain(case).may_meet(claim) else ()
                return
            if is_divergent and (point := Domain(case).find(*everywhere)) is not None:
                values = {name: point[own] for name, own in params.items()}
                if divergent_end(Assumed(()).context.signs, substitute(whole, values)):
                    yield values

    yield from within(known, _MOST_SPLITS)


def where_divergent(whole: Term, claims: Sequence[Claim]) -> dict[Term, Term] | None:
    """None does not say that it converges: a proof still has to show that."""
    return next(divergent_points(whole, claims), None)


def _range(name: Term) -> Iterator[Claim]:
    if not name.sign & NEGATIVE:
        yield Claim(ZERO, "<" if name.sign == POSITIVE else "<=", name)
    if name.op in ("small", "large"):
        yield Claim(name, "<=", ONE) if name.op == "small" else Claim(ONE, "<=", name)


def is_infinite(whole: Term) -> bool:
    """Of one without variables. It diverges, is defined between its ends, and is positive near each."""
    signs, formula = Assumed(()).context.signs, body_at(whole, RUNNING)
    low, high = ends(whole)
    if whole.free or (high and signs.sign(high - low) != POSITIVE) or not divergent_end(signs, whole):
        return False
    list(moving_parts(formula))  # nothing infinite hides between the ends
    index = variable("(index)", "index", whole.args[0].integer)
    body = body_at(whole, index)
    is_defined = is_proved(
        Statement((), (), (), (Goal(Claim(body, "<=", body), (), (index,), range_at(whole, index)),))
    )
    nearby = [Nearby(signs, side) for side in _open_ends(signs, whole)]
    return is_defined and all(
        own.is_integrable(formula) or own.sign(own.germ(formula)) == POSITIVE for own in nearby
    )
