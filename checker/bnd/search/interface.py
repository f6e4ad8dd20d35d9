"""The one door to the search: the layers above import it from here alone.

What only some runs need is imported when it is first asked for, so that a plain check starts quickly.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bnd.search.budget import Budget, Undecided
from bnd.search.decide import decide, follows, is_proved
from bnd.search.hints import ROUNDING_RULES
from bnd.search.outcome import (
    PROVED,
    REFUTED,
    RULES,
    UNKNOWN,
    BestRate,
    Counterexample,
    GoalOutcome,
    Members,
    Outcome,
    Piece,
    Vacuity,
)
from bnd.search.parameters.domain import Domain
from bnd.search.solving.kinds import recurring
from bnd.search.unclamped import may_leave_their_ranges
from bnd.search.written import time_for

if TYPE_CHECKING:
    from bnd.search.choices.merging import readable
    from bnd.search.choices.systems import DEGREE
    from bnd.search.choices.worst_case import WorstCase
    from bnd.search.integrals.divergence import where_divergent
    from bnd.search.obstacles import Obstacle, is_soon_proved, obstacle, with_goal
    from bnd.search.parameters.simplifying import DomainSimplifier, tidy
    from bnd.search.ranges import collapsed_range
    from bnd.search.rates.levels import behind
    from bnd.search.rates.optimality import Optimality
    from bnd.search.rates.optimum import Regimes
    from bnd.search.rates.programme import Problem, Programme
    from bnd.search.refutation.extremes import Unbounded, in_order, inlined
    from bnd.search.refutation.instances import is_true
    from bnd.search.refutation.roots import roots
    from bnd.search.sampling import Evidence, evidence, highest, limit_on, order_on
    from bnd.search.solving.minimizing import proposed_rates
    from bnd.search.vacuity import vacuity
else:

    def __getattr__(name: str) -> Any:
        for module, names in _ON_DEMAND.items():
            if name in names:
                return getattr(import_module(f"bnd.search.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


_ON_DEMAND = {
    "choices.merging": ["readable"],
    "choices.systems": ["DEGREE"],
    "choices.worst_case": ["WorstCase"],
    "integrals.divergence": ["where_divergent"],
    "obstacles": ["Obstacle", "is_soon_proved", "obstacle", "with_goal"],
    "parameters.simplifying": ["DomainSimplifier", "tidy"],
    "ranges": ["collapsed_range"],
    "rates.levels": ["behind"],
    "rates.optimality": ["Optimality"],
    "rates.optimum": ["Regimes"],
    "rates.programme": ["Problem", "Programme"],
    "refutation.extremes": ["Unbounded", "in_order", "inlined"],
    "refutation.instances": ["is_true"],
    "refutation.roots": ["roots"],
    "sampling": ["Evidence", "evidence", "highest", "limit_on", "order_on"],
    "solving.minimizing": ["proposed_rates"],
    "vacuity": ["vacuity"],
}
__all__ = [
    "DEGREE",
    "PROVED",
    "REFUTED",
    "ROUNDING_RULES",
    "RULES",
    "UNKNOWN",
    "BestRate",
    "Budget",
    "Counterexample",
    "Domain",
    "DomainSimplifier",
    "Evidence",
    "GoalOutcome",
    "Members",
    "Obstacle",
    "Optimality",
    "Outcome",
    "Piece",
    "Problem",
    "Programme",
    "Regimes",
    "Unbounded",
    "Undecided",
    "Vacuity",
    "WorstCase",
    "behind",
    "collapsed_range",
    "decide",
    "evidence",
    "follows",
    "highest",
    "in_order",
    "inlined",
    "is_proved",
    "is_soon_proved",
    "is_true",
    "limit_on",
    "may_leave_their_ranges",
    "obstacle",
    "order_on",
    "proposed_rates",
    "readable",
    "recurring",
    "roots",
    "tidy",
    "time_for",
    "vacuity",
    "where_divergent",
    "with_goal",
]
