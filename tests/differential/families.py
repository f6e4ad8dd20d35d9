"""The families of drawn theorems, each with the oracle that is exact for it."""

import random
from bisect import bisect_left
from typing import NamedTuple

import draw_explicit
import draw_growth
import draw_powers
import oracle_growth
import oracle_points
import oracle_rays
from reading import NoVerdict, read

FAMILIES = {
    "powers": (draw_powers.powers, oracle_rays),
    "integers": (draw_powers.integers, oracle_rays),
    "logs": (draw_growth.logs, oracle_growth),
    "several_logs": (draw_powers.several_logs, oracle_rays),
    "exponentials": (draw_growth.exponentials, oracle_growth),
    "sums": (draw_growth.sums, oracle_growth),
    "explicit": (draw_explicit.explicit, oracle_points),
    "open_choices": (draw_powers.open_choices, oracle_rays),
}
PATIENCE = 200


class Draw(NamedTuple):
    source: str
    true: bool


def draws(family, seed):
    """Endless pairs of neighbouring rungs: the last false theorem of a ladder, and the first true one."""
    generator, oracle = FAMILIES[family]
    rng = random.Random(f"{family} {seed}")
    barren = 0
    while (barren := barren + 1) < PATIENCE:
        ladder = generator(rng)
        try:
            # Bisection has asked about both neighbours of the place that it returns.
            edge = bisect_left(ladder, True, key=lambda source: oracle.holds(read(source)))
        except NoVerdict:
            continue
        if 0 < edge < len(ladder):
            yield Draw(ladder[edge - 1], False)
            yield Draw(ladder[edge], True)
            barren = 0
    raise RuntimeError(f"{PATIENCE} ladders in a row gave no theorem of the family {family}")
