"""Instances of the weighted mean inequality, for goals in which constants count."""

from __future__ import annotations

from collections.abc import Iterator
from math import lcm

from flint import fmpq

from bnd.kernel.certificate import Axiom
from bnd.kernel.field import NOUGHT, UNIT, Scalar
from bnd.kernel.forms import Form, combined
from bnd.kernel.region import POSITIVE
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, Term, mul, number, variable
from bnd.search.budget import Budget
from bnd.search.parameters.samples import Sample
from bnd.search.proofs.bridges import add_split
from bnd.search.proofs.lifting import lifted
from bnd.search.proofs.pool import Pool
from bnd.search.simplex import Simplex

_TOTAL = variable("total weight", "positive")
_MAX_TERMS = 12


def add_means(pool: Pool, sample: Sample, budget: Budget) -> None:
    """A stated sum that must be small bounds each geometric mean of its terms."""
    forms = pool.context.forms
    sums = [row.form for row in pool.rows if row.fact.axiom.rule in ("denial", "hypothesis")]
    known = len(pool.rows)
    for claim in _denials(pool):
        _clear_roots_and_denominators(pool, claim)
    sums += [row.form for row in pool.rows[known:] if row.fact.case and not row.fact.logs]
    pool.close()
    sums += [forms.value(term) for term in pool.amounts if term.op == "add"]
    targets = [ONE, *[term for term in pool.amounts if term.op != "add"]][: 2 * _MAX_TERMS]
    for form in sums:
        terms = {atom: c for atom, c in form.items() if atom in targets and sample(c) > 0}
        if 2 <= len(terms) <= _MAX_TERMS:
            for target in targets:
                for axiom in _means(pool, terms, target, sample, budget):
                    pool.include(axiom, logs=False)
        for atom, amount in form.items():
            # ln x <= c*x - 1 - ln c, with the c that the goal has.
            slopes = [forms.log(atom).get(log, NOUGHT) / c for log, c in form.items() if log.op == "ln"]
            for slope in slopes if atom in pool.amounts else ():
                if sample(slope * amount) < 0:
                    pool.include(Axiom("tangent", (forms.field.term(-slope * amount) * atom,)), logs=False)
    pool.close()


def _denials(pool: Pool) -> Iterator[Claim]:
    """What is denied, and the same of each stated bound on its larger side."""
    assert pool.root
    denied = pool.root.claim
    yield denied
    for given in pool.context.statement.hypotheses:
        if given.claim.left is denied.right and given.claim.op != "<~" and not given.when:
            yield Claim(denied.left, "<", given.claim.right)


def _clear_roots_and_denominators(pool: Pool, claim: Claim) -> None:
    """Restates what is denied with its sums multiplied out, where they stand under a root or in a
    denominator.
    """
    forms = pool.context.forms
    powers = [
        (base, exponent)
        for side in (claim.left, claim.right)
        for part in (side.args if side.op == "add" else (side,))
        for base, exponent in forms.monomial(part).items()
        if base.op == "add" and base.varies and isinstance(exponent, fmpq)
    ]
    order = lcm(*[int(exponent.q) for _, exponent in powers])
    factor = mul(*[base ** number(-exponent) for base, exponent in dict(powers).items() if exponent < 0])
    if not pool.asymptotic and order <= 4 and (order > 1 or factor is not ONE):
        sides = [mul(*[factor * side] * order) for side in (claim.right, claim.left)]
        add_split(pool, sides[0], sides[1], sharp=True)


def _means(pool: Pool, terms: Form, target: Term, sample: Sample, budget: Budget) -> Iterator[Axiom]:
    forms, term = pool.context.forms, pool.context.forms.field.term
    others = [atom for atom in terms if atom is not target]
    logs = [combined([(forms.log(atom), UNIT), ({_TOTAL: UNIT}, UNIT)]) for atom in (target, *others)]
    parts = [combined([(logs[0], -UNIT)]), *logs[1:]]
    simplex = Simplex(budget)
    for position, part in enumerate(parts):
        row = simplex.add({atom: sample(c) for atom, c in part.items() if atom.varies and sample(c)})
        simplex.switch_on(row, NOUGHT if position else fmpq(-1))
    found = simplex.conflict()
    if not found or len(found) < 3:
        return
    support = sorted(found)
    weights: list[Scalar] = lifted([parts[i] for i in support], [found[i] for i in support], sample)[0][1:]
    atoms = [others[i - 1] for i in support[1:]]
    yield Axiom("weighted_mean", (*map(term, weights), *atoms))
    if all(pool.context.region.sign(weight) == POSITIVE for weight in weights):
        scaled = [term(terms[atom] / weight) * atom for atom, weight in zip(atoms, weights, strict=True)]
        yield Axiom("weighted_mean", (*map(term, weights), *scaled))
