"""Normal forms: a term, or its logarithm, as a linear combination of atoms with scalar coefficients.

The form of a term is right wherever `Signs.check` accepts it and `Signs.sealed` leaves it alone, and the form
of its logarithm wherever it is also not zero. The atom `ln(x)` means ln|x|, so that logs add up.
"""

from __future__ import annotations

from collections.abc import Iterable

from flint import fmpq, fmpz

from bnd.kernel.field import (
    LIMITS,
    MINUS_UNIT,
    NOUGHT,
    UNIT,
    Field,
    Ratio,
    Rejected,
    Scalar,
    product,
    raised,
    total,
)
from bnd.kernel.region import NONNEGATIVE, POSITIVE, Limits, Region
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import (
    ONE,
    Term,
    add,
    collected,
    exp,
    is_whole,
    linear,
    ln,
    mul,
    number,
    power,
    rebuilt,
)

Form = dict[Term, Scalar]  # atom -> coefficient, never zero; as a monomial, base -> exponent
MAX_EXPANSION = 64  # a product of sums with more terms than this stays one atom


def combined(parts: Iterable[tuple[Form, Scalar]]) -> Form:
    result: Form = {}
    repeated: dict[Term, list[Scalar]] = {}
    for form, weight in parts:
        if weight is UNIT and not result:
            result.update(form)
            continue
        for atom, amount in form.items() if weight else ():
            if weight is not UNIT:
                amount = weight * amount if type(weight) is Ratio else amount * weight
            if atom not in result:
                result[atom] = amount
            elif atom in repeated:
                repeated[atom].append(amount)
            else:
                repeated[atom] = [result[atom], amount]
    for atom, amounts in repeated.items():
        if summed := total(amounts):
            result[atom] = summed
        else:
            del result[atom]
    return result


def is_scalar(term: Term) -> bool:
    """Whether it is rational in the limit variables, over constants that are fixed before them."""
    if term.varies:
        return False
    if term.plain or term.op in LIMITS:
        return True
    rational = term.op in ("add", "mul") or (term.op == "pow" and is_whole(term.args[1]))
    return rational and all(map(is_scalar, term.args))


def _is_rational(factor: Term) -> bool:
    """Whether it is a number, a name, a sum or a whole power of one, and so cannot merge with a root."""
    is_power = factor.op == "pow" and is_whole(factor.args[1])
    base = factor.args[0] if is_power else factor
    return not base.args or base.op == "add"


def is_negation(term: Term) -> bool:
    return term.op == "mul" and term.args[0].op == "number" and term.args[0].value < 0


def primes(value: fmpq) -> Form:
    found: Form = {}
    for whole, side in ((abs(value.p), UNIT), (value.q, -UNIT)):
        for prime, times in whole.factor() if fmpz(whole).bit_length() < 64 else [(whole, 1)]:
            found[number(int(prime))] = side * times
    return found


class Forms:
    """Normal forms, remembered. They depend on no assumption, so one instance serves every case of
    a proof.
    """

    def __init__(self) -> None:
        self.field = Field()
        self._scalars: dict[Term, Scalar] = {}
        self._values: dict[Term, Form] = {}
        self._logs: dict[Term, Form] = {}
        self._differences: dict[tuple[Term, Term, bool], Form] = {}
        self._regions: dict[tuple[tuple[Term, tuple[int, str]], ...], Region] = {}
        self._order: dict[Term, int] = {}

    def everywhere(self, limits: Limits) -> Region:
        """The region without assumptions. It too remembers only what follows from how it was reached."""
        return self._regions.setdefault(tuple(limits.items()), Region(self.field, limits))

    def scalar(self, term: Term) -> Scalar:
        if term.op == "number":
            return term.value
        if term not in self._scalars:
            if not is_scalar(term):
                raise Rejected("a term that must be a plain constant is not")
            if term.op == "add":
                found = total(map(self.scalar, term.args))
            elif term.op == "ln":
                found = self.constant(self.log(term.args[0]))
            elif term.op == "param":
                found = self.field.symbol(term)
            elif term.op == "mul" and all(map(_is_rational, term.args)):
                found = product(list(map(self.scalar, term.args)))
            elif term.op == "pow" and _is_rational(term):
                found = raised(self.scalar(term.args[0]), int(term.args[1].value.p))
            elif term.op in ("mul", "pow", "exp"):
                found = product([self._scalar_power(*item) for item in self.monomial(term).items()])
            else:
                found = self._opaque(term)
            self._scalars[term] = found
        return self._scalars[term]

    def _opaque(self, term: Term) -> Scalar:
        """A symbol, unless it is a function of numbers in disguise, as ceil(ln(4)/ln(2)) is."""
        if term.op in ("factorial", "Gamma") and term.free:  # k! and Gamma(1 + k) are one symbol
            return self.field.symbol(
                rebuilt("Gamma", (collected(add(*term.args, *[ONE] * (term.op != "Gamma"))),))
            )
        compute = OPERATORS[term.op].rational if term.args and not term.free else None
        args = [self.scalar(arg) for arg in term.args] if compute else []
        value = compute(*args) if compute and not any(type(arg) is Ratio for arg in args) else None
        return self.field.symbol(term) if value is None else value

    def constant(self, form: Form) -> Scalar:
        """A form without scales, as one scalar."""
        if not all(term.plain for term in form):
            raise Rejected("the sum is not a plain constant")
        symbol = self.field.symbol
        return total([amount if atom is ONE else amount * symbol(atom) for atom, amount in form.items()])

    def merged(self, form: Form) -> Form:
        """With its plain constants as one, so that those that cancel are gone."""
        plain = {atom: amount for atom, amount in form.items() if atom.plain}
        return combined(
            [({a: c for a, c in form.items() if not a.plain}, UNIT), ({ONE: UNIT}, self.constant(plain))]
        )

    def _scalar_power(self, base: Term, exponent: Scalar) -> Scalar:
        symbolic = type(exponent) is Ratio
        if symbolic and base.op == "number" and ln(base) in self.field.symbols_in(exponent):
            logs = linear(self.field.term(exponent * self.field.symbol(ln(base))))  # 2^log2(7) is 7
            if all(log.op == "ln" and log.args[0].op == "number" and log.args[0].value > 0 for log in logs):
                return product([self.scalar(power(log.args[0], number(own))) for log, own in logs.items()])
        amount = exponent.coefficient if symbolic else exponent
        whole = 0 if symbolic else int(amount.floor())
        found: Scalar = UNIT
        if whole:
            found = raised(self.field.symbol(base) if base.op == "exp" else self.scalar(base), whole)
        if amount == whole:
            return found
        root = power(base, self.field.term(exponent / amount / fmpq(amount.q)))
        return found * raised(self.field.symbol(root), int((amount - whole).p))

    def monomial(self, term: Term) -> Form:
        """The term as a product of powers."""
        if term.op == "mul":
            return combined((self.monomial(arg), UNIT) for arg in term.args)
        if term.op == "number" and term.value > 0:
            return primes(term.value)
        if term.op == "pow" and is_scalar(term.args[1]):
            base, exponent = term.args
            return combined(
                [({base: UNIT} if is_negation(base) else self.monomial(base), self.scalar(exponent))]
            )
        if term.op in ("pow", "exp"):
            return combined(({self._exponential(a): UNIT}, c) for a, c in self.log(term).items())
        return {term: UNIT}

    @staticmethod
    def _exponential(atom: Term) -> Term:
        base = atom.args[0] if atom.op == "ln" else None
        is_unsigned = base and (
            base.op in ("number", "log", "pi", "Gamma", "factorial") or base.sign in (POSITIVE, NONNEGATIVE)
        )
        return base if base and is_unsigned else exp(atom)

    def value(self, term: Term) -> Form:
        if term not in self._values:
            if term.op == "ln":
                found = self.log(term.args[0])
            elif term.op == "add":
                found = combined((self.value(arg), UNIT) for arg in term.args)
            elif is_scalar(term):
                found = combined([({ONE: self.scalar(term)}, UNIT)])
            elif not term.args:
                self._order.setdefault(term, len(self._order))
                found = {term: UNIT}
            else:
                found = self._expanded(self.monomial(term))
            self._values[term] = found
        return self._values[term]

    def _expanded(self, monomial: Form) -> Form:
        sums: list[Form] = []
        rest: Form = {}
        count = 1
        for base, exponent in monomial.items():
            whole = type(exponent) is not Ratio and exponent.q == 1 and 0 < exponent <= 8
            if whole and base.op in ("add", "ln") and not is_scalar(base):
                sums += [self.value(base)] * int(exponent.p)
                count *= len(self.value(base)) ** int(exponent.p)
            else:
                rest[base] = exponent
        if count > MAX_EXPANSION and len(sums) > 1:
            return self._atom(monomial)
        found = self._atom(rest)
        for form in sums:
            found = self.times(found, form)
        return found

    def times(self, left: Form, right: Form) -> Form:
        return combined(
            (self._atom(combined([(self.monomial(a), UNIT), (self.monomial(b), UNIT)])), c * d)
            for a, c in left.items()
            for b, d in right.items()
        )

    def _atom(self, monomial: Form) -> Form:
        """A monomial as a coefficient times one atom."""
        amount: Scalar = UNIT
        kept: list[tuple[int, Term]] = []
        for base, exponent in monomial.items():
            factor = power(base, self.field.term(exponent))
            if is_scalar(base) and is_scalar(factor):
                amount = amount * self._scalar_power(base, exponent)
            else:
                kept.append((self._order.setdefault(base, len(self._order)), factor))
        return (
            {mul(*[factor for _, factor in sorted(kept, key=lambda item: item[0])]): amount} if amount else {}
        )

    def difference(self, left: Term, right: Term, logs: bool) -> Form:
        if (left, right, logs) not in self._differences:
            normal = self.log if logs else self.value
            self._differences[left, right, logs] = combined(
                [(normal(left), UNIT), (normal(right), MINUS_UNIT)]
            )
        return self._differences[left, right, logs]

    def log(self, term: Term) -> Form:
        if term not in self._logs:
            self._logs[term] = self._log(term)
        return self._logs[term]

    def _log(self, term: Term) -> Form:
        if term.op == "mul":
            return combined([(self.log(arg), UNIT) for arg in term.args])
        if term.op == "exp":
            return self.value(term.args[0])
        if term.op == "pow":
            base, exponent = term.args
            if is_scalar(exponent):
                return combined([(self.log(base), self.scalar(exponent))])
            return self.times(self.log(base), self.value(exponent))
        if term is ONE:
            return {}
        scalar = self.scalar(term) if term.op in ("number", "add", "ln") and is_scalar(term) else NOUGHT
        if not scalar:
            return {ln(term): UNIT}
        amount, powers = (scalar.coefficient, scalar.powers) if type(scalar) is Ratio else (scalar, ())
        parts = [({ln(prime): times for prime, times in primes(amount).items()}, UNIT)]
        for factor, times in powers:
            part = self.field.factor_term(factor)
            parts.append((self.log(part) if part.op in ("pow", "exp") else {ln(part): UNIT}, fmpq(times)))
        return combined(parts)
