"""The arithmetic of a certificate as an SMT-LIB script, in which every `check-sat` has to answer `unsat`.

The kernel supplies the instances of its rules and their normal forms. The sums and signs are the solver's.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import assert_never

from bnd.kernel.certificate import (
    AskSolver,
    Axiom,
    Cases,
    Combination,
    Compact,
    Explicit,
    Goals,
    Have,
    Induction,
    Instantiate,
    Pointwise,
    Products,
    Recall,
    Settle,
)
from bnd.kernel.check import Theorem, Visit
from bnd.kernel.context import Context
from bnd.kernel.field import Scalar, product, total
from bnd.kernel.forms import is_scalar
from bnd.kernel.induction import naming
from bnd.kernel.monotonicity import sign_by_parts
from bnd.kernel.quantifiers import level
from bnd.kernel.region import NIL
from bnd.kernel.statement import Claim
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import ONE, ZERO, Term, subterms
from bnd.render.smtlib.formulas import FALSE, Formulas, every, obligation, some
from bnd.render.smtlib.hints import hints

_GAP = {"<": ">", "<=": ">=", "=": "=", "!=": "!="}  # of right - left
OPENING = "; The arithmetic of a bnd certificate. It is right if every answer is unsat."


def smtlib(theorem: Theorem) -> str:
    return "\n".join([OPENING, "(set-logic QF_NIRA)", *_script(theorem.trace, ""), ""])


def _script(visits: list[Visit], prefix: str) -> list[str]:
    context = visits[0].context
    formulas = Formulas(context.forms, context.region.limits, prefix)
    lines = list(_Script(formulas).proof(visits))
    return [*formulas.header, *lines]


def _is_beyond_arithmetic(claim: Claim) -> bool:
    return not claim.plain or any(
        part.op in OPERATORS and OPERATORS[part.op].binds for part in subterms(claim.left, claim.right)
    )


class _Script:
    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas

    def _holds(self, context: Context, claim: Claim) -> str:
        return self.formulas.sign(context.gap(claim), _GAP[claim.op])

    def _suppose(self, context: Context, claim: Claim) -> Iterator[str]:
        if claim.plain:
            yield from obligation("no denominator vanishes", self.formulas.defined(context.gap(claim)))
            yield f"(assert {self._holds(context, claim)})"

    def _case(self, context: Context, claims: tuple[Claim, ...], visits: list[Visit]) -> Iterator[str]:
        yield "(push 1)"
        for claim in claims:
            yield from self._suppose(context, claim)
        yield from self.proof(visits)
        yield "(pop 1)"

    def proof(self, visits: list[Visit]) -> Iterator[str]:
        for context, step, claims, branches in visits:
            match step:
                case Cases():
                    yield from self._premises(context, step.axiom)
                    for claim, branch in zip(claims, branches, strict=True):
                        yield from self._case(context, (claim,), branch) if branch else ()
                    if None in branches:
                        yield from self._suppose(context, claims[branches.index(None)])
                case Goals():
                    for position, (goal, branch) in enumerate(
                        zip(context.statement.goals, branches, strict=True)
                    ):
                        yield f"; goal {position + 1}" + " has no proof" * (branch is None)
                        yield from self._case(context, (*goal.when, *goal.within), branch) if branch else ()
                case Combination():
                    yield from self._hinted(context, self._combination(context, step))
                case Products():
                    yield from self._hinted(context, self._products(context, step))
                case Have():
                    yield "; a claim on the way"
                    yield from self._case(context, (*step.goal.when, *step.goal.within), branches[0] or [])
                case Induction():
                    for goal, branch in zip(step.goals, branches, strict=True):
                        yield "; the step of an induction"
                        so_far = [Claim(ZERO, "<", step.finite[1])] if step.finite else []
                        yield from self._case(context, (*goal.within, *so_far), branch or [])
                case Explicit():
                    named = naming(context, step)
                    for name in step.names:
                        is_large = named.holds(Claim(ONE, "<=", name))
                        yield from self._suppose(
                            named, Claim(ONE, "<=", name) if is_large else Claim(ZERO, "<", name)
                        )
                case Instantiate() | Recall() | Settle():
                    pass  # what the instance needs is asked where it is used
                case Pointwise():
                    for fact in (
                        fact for fact in step.facts if (fact.axiom, fact.case) not in context.assumed
                    ):
                        yield from self._premises(context, fact.axiom)
                    yield from self._inner_theorem(branches[0], "the facts contradict, with new variables")
                case Compact():
                    yield from self._inner_theorem(
                        branches[0], "the larger side is positive on a compact set"
                    )
                case None if any(map(_is_beyond_arithmetic, list(context.assumed.values())[-1:])):
                    yield "; this case ends by the signs of scales or sums, which only the kernel checks"
                case None | AskSolver():
                    yield from obligation("no parameters are left", FALSE)
                case _:
                    assert_never(step)

    def _inner_theorem(self, trace: list[Visit] | None, what: str) -> list[str]:
        return [f"(push 1) ; {what}", *_script(trace or [], f"{self.formulas.prefix}p"), "(pop 1)"]

    def _hinted(self, context: Context, lines: Iterator[str]) -> list[str]:
        self.formulas.nonlinear.clear()
        written = list(lines)
        return [*hints(self.formulas, context.region, list(self.formulas.nonlinear.values())), *written]

    def _premises(self, context: Context, axiom: Axiom) -> Iterator[str]:
        """The conditions on parameters that the kernel found evident, when it let a fact in."""
        for term, sign in dict.fromkeys(context.instance(axiom).premises):
            if is_scalar(term):
                yield from self._signed(context, term, sign)

    def _signed(self, context: Context, term: Term, sign: int) -> Iterator[str]:
        """Where the kernel read a sign off the parts, one polynomial for them all is too hard."""
        scalar, of_part = context.forms.scalar(term), context.signs.sign
        is_hidden = term.op in ("add", "mul") and context.region.sign(scalar) & ~sign
        if is_hidden and not sign_by_parts(term, of_part) & ~sign:
            for part in (part for part in term.args if part.op != "number"):
                yield from self._signed(context, part, of_part(part))
        else:
            yield from obligation("a premise holds", self.formulas.has_sign(scalar, sign))

    def _nonnegative(self, scalars: list[Scalar]) -> Iterator[str]:
        for formula in dict.fromkeys(self.formulas.sign(scalar, ">=") for scalar in scalars):
            yield from obligation("a weight is not negative", formula)

    def _sum(self, products: list[list[Scalar]], sums: list[str]) -> Scalar:
        """Proposes a factored total, and notes the identity that makes it right."""
        found = total(map(product, products))
        sums.append(
            every(
                [
                    *(self.formulas.defined(s) for row in products for s in row),
                    self.formulas.identity(products, found),
                ]
            )
        )
        return found

    def _false(self, excess: Scalar, strict: list[str]) -> str:
        """That a sum which should be at most zero, or less if one of `strict` holds, is not."""
        return some(
            [self.formulas.sign(excess, ">"), every([self.formulas.sign(excess, ">="), some(strict)])]
        )

    def _combination(self, context: Context, step: Combination) -> Iterator[str]:
        sign, field = self.formulas.sign, context.forms.field
        weights = [field.read(weight) for _, weight in step.parts]
        columns: dict[Term, list[list[Scalar]]] = {}
        strict, sums = [], list[str]()
        for (fact, _), weight in zip(step.parts, weights, strict=True):
            claim = context.claim(fact)
            if (fact.axiom, fact.case) not in context.assumed:
                yield from self._premises(context, fact.axiom)
            strict += [sign(weight, ">")] * (claim.op == "<")
            for atom, amount in context.form(claim, fact.logs, fact.times).items():
                columns.setdefault(atom, []).append([weight, amount])
        yield from self._nonnegative(weights)
        totals = {atom: self._sum(column, sums) for atom, column in columns.items()}
        # The kernel's signs only suggest which bound ends the case; the solver has to agree.
        tiers = [atom for atom in totals if atom.op == "tier" and context.region.sign(totals[atom]) != NIL]
        bound = max(tiers, key=level, default=None)
        kept = [a for a in totals if not a.varies and (level(a) < level(bound) if bound else a.plain)]
        if bound:
            ending = "the bound is on the right side", sign(totals[bound], ">")
        else:
            constant = self._sum([[totals[a], *[field.symbol(a)] * (a is not ONE)] for a in kept], sums)
            ending = "the constant makes the sum false", self._false(constant, strict)
        cancelled = [sign(amount, "=") for atom, amount in totals.items() if atom not in (*kept, bound)]
        yield from obligation("the coefficients add up", every(sums))
        yield from obligation("the atoms cancel", every(cancelled))
        yield from obligation(*ending)

    def _products(self, context: Context, step: Products) -> Iterator[str]:
        parts = [[context.forms.field.read(term) for term in part] for part in step.parts]
        yield from self._nonnegative([scalar for part in parts for scalar in part])
        sums: list[str] = []
        excess = -self._sum(parts, sums)
        strict = [every(self.formulas.sign(scalar, ">") for scalar in part) for part in parts]
        yield from obligation("the products add up", every(sums))
        yield from obligation("their sum is too small", self._false(excess, strict))
