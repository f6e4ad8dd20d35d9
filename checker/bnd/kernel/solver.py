"""z3, for the signs that have no certificate. A theorem that needs it says so."""

from __future__ import annotations

from contextlib import suppress
from threading import get_ident
from typing import Any

from bnd.kernel.polynomials import powers_in
from bnd.kernel.region import NEGATIVE, NIL, POSITIVE, Region
from bnd.kernel.terms import is_integer

EFFORT = 3_000_000  # z3's own count of steps, which unlike time is the same in every run
_asking: dict[int, Any] = {}  # z3's context, by the thread that waits for it


def ask(region: Region, integers: bool) -> tuple[str, dict[int, Any]]:
    """Whether the region has a point: "sat" with the values by symbol, "unsat" or "unknown"."""
    import z3

    context = z3.Context()
    used = sorted({i for powers in region.facts for factor, _ in powers for i in factor.symbols})
    whole = [i for i in used if integers and is_integer(region.field.symbols[i])]
    names = {i: (z3.Int if i in whole else z3.Real)(f"x{i}", context) for i in used}
    # z3's usual preparation solves equations into one another, and then stalls on the higher degree.
    solver = z3.Solver(ctx=context) if whole else z3.Then("simplify", "nlsat", ctx=context).solver()
    solver.set(rlimit=EFFORT, ctrl_c=False)
    for powers, sign in region.facts.items():
        value = z3.Sum(
            [
                z3.Product(
                    [z3.RealVal(str(amount), context), *[names[i] for i, n in powers_in(m) for _ in range(n)]]
                )
                for m, amount in region.field.expanded(powers).items()
            ]
        )
        cases = ((NEGATIVE, value < 0), (NIL, value == 0), (POSITIVE, value > 0))
        solver.add(z3.Or([case for bit, case in cases if sign & bit]))
    try:
        _asking[get_ident()] = context
        answer = str(solver.check())
    finally:
        _asking.pop(get_ident(), None)
    return answer, {i: solver.model().eval(names[i], True) for i in used if answer == "sat"}


def interrupt(thread: int) -> None:
    """Makes z3 answer "unknown" now, if that thread waits for it."""
    if context := _asking.get(thread):
        import z3

        with suppress(z3.Z3Exception):  # it reports the state of the other thread's call
            context.interrupt()


def is_empty(region: Region) -> bool:
    answer, _ = ask(region, integers=False)
    has_integers = any(map(is_integer, region.field.symbols))
    return answer == "unsat" or (has_integers and ask(region, integers=True)[0] == "unsat")
