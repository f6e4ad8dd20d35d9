"""Writes a route as a theorem."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from bnd.analysis.length import length
from bnd.analysis.order import maximands, outwards, rate
from bnd.analysis.simplification import spread
from bnd.derivation.derive.routes import PathPlan
from bnd.kernel.statement import Claim, integer_claim, sides
from bnd.kernel.terms import ONE, Term, add, mul, substitute, subterms, variable, variables
from bnd.notation import text
from bnd.search.interface import DEGREE, BestRate, DomainSimplifier, Programme, behind

_LONGEST_INLINE = 12  # characters of an exponent; a longer one gets a name
_LONGEST_DIVISOR = 20  # by `length`
_LONGEST_LINE = 100


def claim_text(claim: Claim) -> str:
    """Also for the claim that something is an integer, which has no spelling of its own."""
    return text(Claim(claim.left, "<=", claim.right) if claim == integer_claim(claim.right) else claim)


def _lines(keyword: str, items: Iterable[str], ending: str = "") -> list[str]:
    rows: list[str] = []
    for item in items:
        if rows and len(rows[-1] + item) < _LONGEST_LINE:
            rows[-1] += f", {item}"
        else:
            rows.append(f"{keyword} {item}")
    return [row + ending for row in rows]


def on_parameters(assumptions: Sequence[Claim], claims: Sequence[Claim]) -> str:
    """A theorem that states what a table says."""
    declared = [
        f"param {text(name)}{': int' * name.integer}" for name in variables(*sides(*assumptions, *claims))
    ]
    lines = [*_lines("assume", map(claim_text, assumptions)), *_lines("show", map(claim_text, claims))]
    return "\n".join(["theorem table {", *declared, *lines, "}\n"])


class TheoremWriter:
    def __init__(self, route: PathPlan, field: str, name: str, assumptions: Sequence[Claim]) -> None:
        self._route, self._field, self._name, self._assumptions = route, field, name, assumptions
        self._eps, self._slack = variable(route.eps, "small"), variable(route.slack, "param")
        self._accuracy = f"show error <~ {route.eps}"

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
        mentioned = set(re.findall(r"[\w']+", " ".join(body)))
        inputs = [
            name for name in route.inputs.values() if name.name in mentioned
        ]  # the steps declare the rest
        for (role, integer), group in groupby(inputs, lambda name: (name.op, name.integer)):
            lines += _lines(f"input {role}", map(text, group), ": int" * integer)
        lines += [*_lines("small", [route.eps, *[route.tolerance] * tolerance]), f"path {route.path_text()}"]
        return "\n  ".join([f"theorem {self._name} {{", *lines, *body]) + "\n}\n"

    def _goals(self, programme: Programme, bound: Term) -> list[str]:
        return [self._accuracy, f"show {self._field} <~ {text(_poly(programme.spared) * bound)}"]

    def question(self) -> str:
        """The theorem that asks for the best rate."""
        return self._theorem(
            [*_lines("choose", self._route.scales), self._accuracy, f"minimize {self._field}"]
        )

    def answers(self, programme: Programme, regime: BestRate) -> Iterator[str]:
        """Theorems that state the regime's bound: with its choices written out, and then with them open."""
        assert regime.bound and regime.exponent
        route, simplifier, room = self._route, DomainSimplifier(self._assumptions), programme.needs_room
        parts, whole = maximands(regime.exponent), simplifier.tidy(regime.exponent)
        # A long exponent in a denominator, or a long max in an exponent, would slow the proof.
        is_plain = len(parts) == 1 and not regime.when and length(whole) <= _LONGEST_DIVISOR
        is_short = is_plain if room else len(parts) <= 2
        rates, lets = [whole] if is_short else list(map(simplifier.tidy, parts)), []
        is_named = room or (not is_short and regime.bound is rate(self._eps, regime.exponent))
        if is_named and (len(rates) > 1 or len(text(whole)) > _LONGEST_INLINE):
            names = [route.new_name(f"rate_{n + 1}" if rates[1:] else "rate") for n in range(len(rates))]
            lets = [f"let {name} = {text(value)}" for name, value in zip(names, rates, strict=True)]
            rates = [variable(name, "param") for name in names]
        named = add(*[rate(self._eps, exponent + self._slack if room else exponent) for exponent in rates])
        bound = named if is_named else simplifier.tidy(spread(regime.bound), is_short)
        if regime.choices:
            margin = self._slack / add(*rates, ONE) if is_short else self._slack
            tolerance, value = self._tolerance(programme, margin)
            chosen = [f"choose {route.tolerance} = {value}"] if value else []
            for scale, power in ((choice.scale, choice.value) for choice in regime.choices if choice.value):
                power = substitute(simplifier.tidy(spread(power), is_short), {self._eps: tolerance})
                chosen.append(f"choose {scale.name} = {text(power)}")
            stated = bound
            if room and not is_short:
                stated = rate(self._eps, self._slack) * add(
                    *[rate(tolerance, exponent) for exponent in rates]
                )
            yield self._theorem([*lets, *chosen, *self._goals(programme, stated)], room, bool(value))
        yield self._theorem([*lets, *_lines("choose", route.scales), *self._goals(programme, bound)], room)

    def _tolerance(self, programme: Programme, margin: Term) -> tuple[Term, str]:
        """What the choices aim at: eps, or less to pay for the logs, slack and inputs in the error."""
        statement, tolerance = programme.problem.statement, variable(self._route.tolerance, "small")
        parts = list(subterms(*behind(statement, *[goal.claim.left for goal in statement.goals])))
        poly = _poly([scale for scale in programme.spared if scale in parts])
        divided = "" if poly is ONE else f" / {text(poly)}"
        if programme.needs_room and any(part.op in ("log", "slack") for part in parts):
            return tolerance, f"{self._eps.name}^(1 + {text(margin)}){divided}"
        return (tolerance, self._eps.name + divided) if divided else (self._eps, "")


def _poly(scales: Sequence[Term]) -> Term:
    return mul(*map(outwards, scales)) ** DEGREE if scales else ONE
