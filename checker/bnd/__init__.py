"""A type-checker for rates. The names of `bnd.api` load on first use, so that commands start fast."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bnd.api import (
        Error,
        Goal,
        Regime,
        Result,
        Route,
        Routes,
        Theorem,
        check,
        check_source,
        derive,
        graph,
    )

__all__ = [
    "Error",
    "Goal",
    "Regime",
    "Result",
    "Route",
    "Routes",
    "Theorem",
    "check",
    "check_source",
    "derive",
    "graph",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'bnd' has no attribute {name!r}")
    from bnd import api

    return getattr(api, name)


def __dir__() -> list[str]:
    return __all__


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext bnd`."""
    from bnd.notebook import Cells

    shell.register_magic_function(Cells().run, "cell", "bnd")
