import pytest

from bnd.derivation.checking import check
from bnd.resources import THEOREMS


@pytest.fixture(scope="session")
def library():
    """The whole library, checked once."""
    return check([str(THEOREMS / "generic_bounds")], seconds=60)


@pytest.fixture(scope="session")
def checked(library):
    return {block.name: result for block, result in library.checked.items()}
