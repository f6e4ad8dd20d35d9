"""A short run of the differential test. run.py makes the long one."""

from itertools import islice

import pytest
from comparison import compare, fails
from families import FAMILIES, draws

COUNT = 30


@pytest.mark.parametrize("family", FAMILIES)
def test_the_checker_agrees_with_the_oracle(family):
    results = [compare(draw) for draw in islice(draws(family, seed=0), COUNT)]
    faults = [source for result, source in results if fails(family, result)]
    assert not faults, "\n".join(faults)
    unknown = [source for result, source in results if result == "unknown"]
    assert len(unknown) <= COUNT // 5, "\n".join(unknown)
