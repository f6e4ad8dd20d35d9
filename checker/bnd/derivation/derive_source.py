"""Writes a route as a theorem."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from bnd.derivation.routes import Route
from bnd.elaborate.families import is_integer_claim
from bnd.kernel.statement import Claim, Statement
from bnd.kernel.terms import ONE, Term, add, substitute, subterms, variable
from bnd.notation import text
from bnd.search.outcome import Regime
from bnd.search.programme import Programme, rate
from bnd.search.systems import outwards

_LONGEST_INLINE = 12  # characters of an exponent; a longer one gets a name
_LONGEST_LINE = 100


def claim_text(claim: Claim) -> str:
    """Also for the claim that something is an integer, which has no spelling of its own."""
    return text(Claim(claim.left, "<=", claim.right) if claim == is_integer_claim(claim.right) else claim)


def behind(statement: Statement, *terms: Term) -> list[Term]:
    """The terms, and all that the givens bound them by."""
    found, waiting = list(terms), list(statement.hypotheses)
    for term in found:
        for given in [g for g in waiting if any(n.op == "quantity" for n in g.claim.left.free & term.free)]:
            waiting.remove(given)
            found += [side for claim in (given.claim, *given.provided) for side in (claim.right, claim.left)]
    return found


def _lines(keyword: str, items: Iterable[str], ending: str = "") -> list[str]:
    rows: list[str] = []
    for item in items:
        if rows and len(rows[-1] + item) < _LONGEST_LINE:
            rows[-1] += f", {item}"
        else:
            rows.append(f"{keyword} {item}")
    return [row + ending for row in rows]


class Writer:
    def __init__(self, route: Route, field: str, name: str, assumptions: Sequence[Claim]) -> None:
        self._route, self._field, self._name, self._assumptions = route, field, name, assumptions
        self._eps, self._slack = variable(route.eps, "small"), variable(route.slack, "param")

    def _theorem(self, body: list[str], slack: bool = False, tolerance: bool = False) -> str:
        route = self._route
        parameters = sorted(
            (p for p in route.parameters.values() if p not in route.slacks), key=lambda p: not p.integer
        )
        lines = []
        for integer, group in groupby(parameters, lambda name: name.integer):
            lines += _lines("param", map(text, group), ": int" * integer)
        lines += _lines("slack", dict.fromkeys([*map(text, route.slacks), *[route.slack] * slack]))
        lines += _lines("assume", map(claim_text, self._assumptions))
        for (role, integer), group in groupby(route.inputs.values(), lambda name: (name.op, name.integer)):
            lines += _lines(f"input {role}", map(text, group), ": int" * integer)
        lines += [*_lines("small", [route.eps, *[route.tolerance] * tolerance]), f"path {route.path_text()}"]
        return "\n  ".join([f"theorem {self._name} {{", *lines, *body]) + "\n}\n"

    def _goals(self, bound: str) -> list[str]:
        return [f"show error <~ {self._route.eps}", f"show {self._field} <~ {bound}"]

    def question(self) -> str:
        """The theorem that asks for the best rate."""
        goals = [self._goals("")[0], f"minimize {self._field}"]
        return self._theorem([*_lines("choose", self._route.scales), *goals])

    def answers(self, programme: Programme, regime: Regime) -> Iterator[str]:
        """Theorems that state the regime's bound: with its choices written out, and then with them left open."""
        assert regime.bound and regime.exponent
        lets, exponent, bound = [], regime.exponent, regime.bound
        if programme.needs_room:
            if len(text(exponent)) > _LONGEST_INLINE:
                lets, exponent = (
                    [f"let {self._route.rate} = {text(exponent)}"],
                    variable(self._route.rate, "param"),
                )
            bound = rate(self._eps, exponent + self._slack)
        poly = self._poly(programme.spared)
        goals = self._goals(" * ".join(filter(None, [poly, text(bound) * (bound is not ONE or not poly)])))
        if regime.choices:
            tolerance = self._tolerance(programme, exponent)
            instead = {self._eps: variable(self._route.tolerance, "small")} if tolerance else {}
            values = {c.scale.name: text(substitute(c.value, instead)) for c in regime.choices if c.value}
            chosen = [
                f"choose {name} = {value}"
                for name, value in ({self._route.tolerance: tolerance} | values).items()
                if value
            ]
            yield self._theorem([*lets, *chosen, *goals], programme.needs_room, bool(tolerance))
        yield self._theorem([*lets, *_lines("choose", self._route.scales), *goals], programme.needs_room)

    @staticmethod
    def _poly(scales: Sequence[Term]) -> str:
        return f"poly({', '.join(text(outwards(scale)) for scale in scales)})" if scales else ""

    def _tolerance(self, programme: Programme, exponent: Term) -> str:
        """A little less than eps, to pay for the logs, slack and inputs in the error. It costs less than the slack."""
        statement = programme.problem.statement
        parts = list(subterms(*behind(statement, *[goal.claim.left for goal in statement.goals])))
        poly = self._poly([scale for scale in programme.spared if scale in parts])
        tolerance = self._eps
        if programme.needs_room and any(part.op in ("log", "slack") for part in parts):
            tolerance **= ONE + self._slack / add(exponent, ONE)
        return (
            "" if tolerance is self._eps and not poly else " / ".join(filter(None, [text(tolerance), poly]))
        )
