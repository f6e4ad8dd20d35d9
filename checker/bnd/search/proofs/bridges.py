"""Ties the values of terms to their logarithms, which the simplex takes for unrelated unknowns.

A bridge is a split `u <= c*v or c*v < u`, whose cases each speak of both. It is added when the model breaks
it.
"""

from __future__ import annotations

from contextlib import suppress
from itertools import chain, permutations

from flint import arb, ctx, fmpq

from bnd.kernel.certificate import Axiom
from bnd.kernel.field import NOUGHT, UNIT, Rejected
from bnd.kernel.forms import combined
from bnd.kernel.quantifiers import tier
from bnd.kernel.terms import ONE, Term, exp, is_integer, mul, number, variable
from bnd.search.parameters.samples import TooLarge, as_rational
from bnd.search.proofs.lifting import lifted
from bnd.search.proofs.pool import BOUNDED_TIER, Pool
from bnd.search.proofs.tableau import Tableau

_MAX_CLAUSES = 300
_UNIT = variable("1", "positive")
_REFINEMENTS = 8
_SMALL_INTEGERS = 6


def add_bridge(tableau: Tableau) -> bool:
    pool = tableau.pool
    if len(pool.branching) > _MAX_CLAUSES:
        return False
    forms = pool.context.forms
    values, logs = {}, {}
    for term in (ONE, *pool.amounts):
        with suppress(TooLarge):
            values[term], logs[term] = tableau.value(forms.value(term)), tableau.value(forms.log(term))
    found = (tableau.exact and _sharp_bridge(tableau, values, logs)) or (
        _coarse_bridge(tableau, values, logs) if pool.asymptotic else _integer_gap(pool, values)
    )
    pool.close()
    return found


def _integer_gap(pool: Pool, values: dict[Term, fmpq]) -> bool:
    """Rounding costs the most, in proportion, at the first few integers."""
    for term, value in values.items():
        if is_integer(term) and value.q > 1 and value < _SMALL_INTEGERS:
            axiom = Axiom("gap", (term, number(int(value.floor()))))
            if axiom not in pool.clauses:
                return bool(pool.include(axiom, logs=False) and pool.include(axiom, logs=True))
    return False


def _coarse_bridge(tableau: Tableau, values: dict[Term, fmpq], logs: dict[Term, fmpq]) -> bool:
    """Either u is a tiny part of v, or v is at most a constant times u. Either u is bounded, or its log is
    not.
    """
    pool, rate = tableau.pool, tableau.pool.style.rate
    tiny, margin = tableau.sample.of_term(rate), tableau.sample.vast if tableau.exact else NOUGHT
    for u, v in permutations([term for term in values if tableau.exact or term is not ONE], 2):
        if (
            values[u] > tiny * values[v]
            and logs[u] < logs[v] - margin
            and add_split(pool, u, rate * v, False)
        ):
            return True
    bound = tier(BOUNDED_TIER)
    for u in list(values)[1:]:
        broken = values[u] > tableau.magnitude(exp(bound)) and logs[u] < tableau.magnitude(bound)
        if broken and add_split(pool, u, exp(bound), False):
            return True
    return False


def add_split(pool: Pool, left: Term, right: Term, sharp: bool) -> bool:
    literals = pool.open_clause(Axiom("split", (left, right)))
    for literal in literals:
        pool.add_row(literal, logs=False)
        if sharp or literal.case:
            pool.add_row(literal, logs=True)
    return bool(literals)


def _sharp_bridge(tableau: Tableau, values: dict[Term, fmpq], logs: dict[Term, fmpq]) -> bool:
    """Carries the best bound on u/v from logarithms to values, or back, where the model breaks it."""
    pairs = [(u, v) for u, v in permutations(values, 2) if values[u] > 0 and values[v] > 0]
    # What the statement itself speaks of comes first.
    rows = [row for row in tableau.pool.rows if row.fact.axiom.rule in ("denial", "hypothesis")]
    stated = {atom for row in rows for atom in row.form if atom.varies}.union(tableau.pool.exponents)
    weight = {term: 2 if term in stated else int(term.op in ("log", "ln")) for term in values}
    pairs.sort(key=lambda pair: (-weight[pair[0]] - weight[pair[1]], pair[0].size + pair[1].size))
    if tableau.pool.asymptotic:
        pairs = [(u, v) for u, v in pairs if weight[u] + weight[v] > 1 or "add" in (u.op, v.op)]
    sizes = {term: _ln(tableau, values[term]) for term in dict.fromkeys(chain(*pairs))}
    excess = {term: size - logs[term] for term, size in sizes.items()}
    beyond = {term: own + tableau.margin for term, own in excess.items()}
    # A tangent gives bounds that are true but of no use.
    of_logs = (
        tableau
        if tableau.pool.asymptotic
        else tableau.restricted(lambda row: row.fact.axiom.rule != "tangent")
    )
    for u, v in pairs:
        factor = excess[u] > beyond[v] and _from_logs(of_logs, u, v, sizes[u] - sizes[v])
        if factor and _at_most(tableau.pool, u, factor * v):
            return True
    of_values = tableau.restricted(lambda row: not row.fact.logs and row.fact.axiom.rule != "tangent")
    for u, v in pairs:
        factor = beyond[u] < excess[v] and _from_values(of_values, u, v)
        broken = factor and _ln(tableau, tableau.sample.of_term(factor)) < logs[u] - logs[v]
        if factor and broken and _at_most(tableau.pool, u, factor * v):
            return True
    return False


def _at_most(pool: Pool, left: Term, right: Term) -> bool:
    # The second split carries a strict inequality across.
    return add_split(pool, left, right, True) | add_split(pool, right, left, True)


def _ln(tableau: Tableau, value: fmpq) -> fmpq:
    with ctx.workprec(tableau.sample.bits):
        return as_rational(arb(value).log())


def _from_logs(tableau: Tableau, u: Term, v: Term, start: fmpq) -> Term | None:
    """The least constant c for which the rows give ln u - ln v <= ln c, if ln c is below `start`."""
    forms = tableau.pool.context.forms
    opposite = combined([(forms.log(v), UNIT), (forms.log(u), -UNIT)])
    coefficients, offset = tableau.numeric(opposite)
    found, threshold = None, start - tableau.margin
    for _ in range(_REFINEMENTS):
        if (better := tableau.probe(coefficients, offset - threshold)) is None:
            break
        found = better
        threshold = tableau.bound_of(found[1]) / found[0] + offset - tableau.margin
    if found is None:
        return None
    parts = [opposite, *[row.form for row in found[1]]]
    weights, _ = lifted(parts, [found[0], *found[1].values()], tableau.sample)
    best = {atom: -c for atom, c in combined(zip(parts, weights, strict=True)).items() if not atom.varies}
    if not all(term.plain for term in best):
        return None
    term = forms.field.term
    factor = mul(*[(a.args[0] ** term(c) if a.op == "ln" else exp(term(c) * a)) for a, c in best.items()])
    return _usable(tableau, factor)


def _from_values(tableau: Tableau, u: Term, v: Term) -> Term | None:
    """The least constant c for which the rows give u <= c*v."""
    forms = tableau.pool.context.forms
    if list(forms.value(v)) != [v]:
        return None
    opposite = combined([(forms.value(u), -UNIT)])
    best, threshold = None, fmpq(10**9)
    positivity = [Axiom("evident", (term, "<")) for term in (u, v)]
    for _ in range(_REFINEMENTS):
        coefficients, offset = tableau.numeric(combined([(opposite, UNIT), ({v: threshold}, UNIT)]))
        found = tableau.probe(coefficients, offset)
        if found is None:
            break
        rows = {row: weight for row, weight in found[1].items() if row.fact.axiom not in positivity}
        parts = [opposite, *[row.form for row in rows]]
        # Here the constant 1 has to cancel like any other atom.
        atoms = [
            {_UNIT if atom is ONE else atom: c for atom, c in part.items() if atom is not v} for part in parts
        ]
        weights, _ = lifted(atoms, [found[0], *rows.values()], tableau.sample, exactly=True)
        factor = -combined(zip(parts, weights, strict=True)).get(v, NOUGHT)
        if not 0 < tableau.sample(factor) < threshold:
            break
        best, threshold = forms.field.term(factor), tableau.sample(factor) * (1 - fmpq(1, 10**6))
    return best and _usable(tableau, best)


def _usable(tableau: Tableau, factor: Term) -> Term | None:
    if not factor.plain:
        return None
    try:
        tableau.pool.context.signs.check(factor)
        tableau.pool.context.forms.scalar(factor)
    except Rejected:
        return None
    return factor
