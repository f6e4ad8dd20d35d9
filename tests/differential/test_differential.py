"""A short run of the differential test. run.py makes the long one."""

from itertools import islice

import pytest
from comparison import compare, fails
from families import BLOCKS, CALCULUS, FAMILIES, FILES, draws

COUNTS = (
    dict.fromkeys(BLOCKS, 30)
    | dict.fromkeys(FILES, 12)
    | dict.fromkeys(CALCULUS, 5)
    | {"sequences": 2, "recursions": 12}
)
SECONDS = 5  # for each goal: several times what the slowest drawn proof takes
# The checker must not be wrong in these, but the search does not yet decide most of them.
BEYOND_THE_SEARCH = {"sequences"}


@pytest.fixture(scope="module")
def results_by_family():
    """One run of the checker for all families, since it takes about as long to start as to check one."""
    drawn = {family: [*islice(draws(family, seed=0), COUNTS[family])] for family in FAMILIES}
    results = compare([draw for some in drawn.values() for draw in some], SECONDS)
    return {family: [next(results) for _ in some] for family, some in drawn.items()}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.thorough
def test_the_checker_agrees_with_the_oracle(family, results_by_family):
    results = results_by_family[family]
    faults = [source for result, source in results if fails(family, result)]
    assert results
    assert not faults, "\n".join(faults)


@pytest.mark.parametrize("family", [family for family in FAMILIES if family not in BEYOND_THE_SEARCH])
@pytest.mark.thorough
def test_most_draws_are_decided_and_read_back(family, results_by_family):
    results = results_by_family[family]
    unsettled = [source for result, source in results if result in ("unknown", "unread")]
    assert len(unsettled) <= len(results) // 5, "\n".join(unsettled)
