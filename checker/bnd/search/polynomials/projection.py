"""Eliminates one variable: what its lower bounds and its upper bounds say of the others."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product
from math import comb, gcd
from typing import NamedTuple

from flint import fmpq, fmpq_poly

from bnd.kernel.region import ANY, NEGATIVE, NIL, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, times
from bnd.search.polynomials.signed import Poly, Signed, coefficients, summed
from bnd.search.polynomials.system import STRICT, Doubt, System, is_variable, positions

_HIGHEST_DEGREE = 40  # of a polynomial in which a bound is substituted


class Coefficients(NamedTuple):
    """A fact that is >= 0, with its coefficients from the lowest power."""

    fact: Signed
    parts: list[Signed]

    @property
    def degree(self) -> int:
        return len(self.parts) - 1

    @property
    def leading(self) -> Signed:
        return self.parts[-1]

    @property
    def is_lower(self) -> bool:
        """Whether it holds for large values."""
        return not self.leading.sign & NEGATIVE

    @property
    def size(self) -> Signed:
        return self.leading if self.is_lower else -self.leading

    @property
    def end(self) -> Signed:
        """For a linear row, the bound times `size`."""
        return -self.parts[0] if self.is_lower else self.parts[0]


def _strict(part: Signed) -> Signed:
    if part.sign not in STRICT:
        raise Doubt(part.poly)
    return part


def _is_a_positive_end(poly: Poly) -> bool:
    return (
        bool(poly.total_degree() == 1 and len(poly) == 2 and poly.coeffs()[1] < 0)
        and len(positions(poly)) == 1
    )


class Projection:
    """Its methods raise `Doubt` where they need a sign."""

    def __init__(self, system: System, position: int) -> None:
        self.system, self._position = system, position
        self.removed = [fact for fact in system.facts.values() if fact.poly.degrees()[position] > 0]
        self.is_exact = True  # whether every solution of the consequences comes from one of the system
        self._found: list[Signed] = []
        self._facts = [fact for fact in self.removed if not is_variable(fact.poly) or fact.sign == NIL]
        variable = system.variable(position)
        ends = [
            fact for fact in self._facts if not variable.sign & NEGATIVE and _is_a_positive_end(fact.poly)
        ]
        steps = [
            part[position] for fact in self._facts if fact not in ends for part in fact.poly.deflation_index()
        ]
        self._stride = gcd(*map(int, steps)) or 1  # the facts have only this power of the variable
        for end in ends if self._stride > 1 else ():  # x <= 1 is x^2 <= 1
            root = system.sign(variable.poly - end.poly / end.poly.leading_coefficient())
            chord = summed(variable**n * root ** (self._stride - 1 - n) for n in range(self._stride))
            self._facts[self._facts.index(end)] = end * chord
        self.value = variable**self._stride
        self._direction = -1 if self.value.sign in (NEGATIVE, NONPOSITIVE) else 1
        self.value *= self._direction
        self.degree = max((int(f.poly.degrees()[position]) for f in self._facts), default=0) // self._stride

    @property
    def is_promising(self) -> bool:
        """Whether, once the signs are known, the step will lose nothing."""
        curved = [fact for fact in self._facts if fact.poly.degrees()[self._position] > self._stride]
        equation = self.equation()
        is_solved = equation is not None and equation not in curved
        return is_solved or not curved or (len(curved) == 1 and self.degree == 2)

    def _parts(self, poly: Poly) -> list[Poly]:
        parts = coefficients(poly, self._position, self._stride)
        return parts if self._direction > 0 else [-p if n % 2 else p for n, p in enumerate(parts)]

    def equation(self) -> Signed | None:
        """That of the lowest degree."""
        equations = [fact for fact in self._facts if fact.sign == NIL]
        return min(
            equations, key=lambda f: (len(p := self._parts(f.poly)), len(p[-1]), len(f.poly)), default=None
        )

    def _reduced(self, fact: Signed, equation: Signed) -> Signed:
        """The remainder of a division."""
        parts = self._parts(equation.poly)
        leading = _strict(self.system.sign(parts[-1]))
        rest, multiple, count = fact.poly, 0 * fact.poly, 0
        while len(own := self._parts(rest)) >= len(parts):
            step = own[-1] * self.value.poly ** (len(own) - len(parts))
            rest, multiple = rest * parts[-1] - step * equation.poly, multiple * parts[-1] - step
            count += 1
        return fact * leading**count + self.system.unsigned(multiple) * equation if count else fact

    def rows(self) -> list[Coefficients]:
        facts = self._facts + [self.value] * (self.value.sign not in (ANY, NIL))
        if equation := self.equation():
            is_solved = len(self._parts(equation.poly)) == 2
            _strict(self.system.sign(self._parts(equation.poly)[-1]))
            facts = [self._reduced(fact, equation) for fact in facts if fact is not equation]
            facts += [equation] * (not is_solved)
        rows = []
        for fact in facts:
            parts = [self.system.sign(part) for part in self._parts(fact.poly)]
            while len(parts) > 1 and parts[-1].sign == NIL:
                fact -= parts.pop() * self.value ** len(parts)
            if len(parts) == 1:
                self._found.append(fact)
                continue
            if not fact.sign & NEGATIVE:
                rows.append(Coefficients(fact, parts))
            if not fact.sign & POSITIVE:
                rows.append(Coefficients(-fact, [-part for part in parts]))
        return rows

    def linear_rows(self) -> list[Coefficients]:
        """Those whose leading coefficient is a number."""
        if self._stride > 1 or self._direction < 0 or self.equation():
            return []
        return [row for row in self.rows() if row.degree == 1 and row.leading.poly.is_constant()]

    def consequences(self) -> list[Signed]:
        rows = self.rows()
        for row in rows:
            if row.leading.sign & NONZERO == NONZERO:
                raise Doubt(row.leading.poly)
        is_signed = bool(self.value.sign & NEGATIVE)
        if (len({row.is_lower for row in rows}) < 2 and all(row.is_lower for row in rows)) or (
            is_signed and all(row.is_lower == (row.degree % 2 == 0) for row in rows)
        ):
            self._need_leading_signs(rows)
        else:
            linear = [row for row in rows if row.degree == 1]
            curved = [(row, self._pivot(row)) for row in rows if row.degree > 1]
            monotone = [row for row, pivot in curved if pivot is not None]
            self._need_leading_signs(linear + monotone)
            for lower, upper in product(linear, linear):
                if lower.is_lower and not upper.is_lower:
                    self._found.append(lower.fact * upper.size + upper.fact * lower.size)
            is_equation = len(curved) == 2 and all(row.fact.sign == NIL for row, _ in curved)
            is_one_way = is_equation or len({row.is_lower for row in monotone}) == 1
            self.is_exact = len(curved) < 2 or (len(monotone) == len(curved) and is_one_way)
            for row, pivot in curved:
                self._bound_curve(row, pivot, linear)
        return self._found

    def _need_leading_signs(self, rows: list[Coefficients]) -> None:
        """A coefficient that may vanish is harmless if it meets only strict ones, and loses no "<"."""
        for row in rows:
            if row.leading.sign not in STRICT:
                others = [other for other in rows if other.is_lower != row.is_lower]
                keeps_strict = row.fact.sign == POSITIVE or all(o.fact.sign != POSITIVE for o in others)
                if not others or not keeps_strict or any(o.leading.sign not in STRICT for o in others):
                    raise Doubt(row.leading.poly)

    def _pivot(self, row: Coefficients) -> int | None:
        """The power by which to divide the row so that it is monotone: its signs change only there."""
        if self.value.sign & NEGATIVE:
            return None
        wrong = NEGATIVE if row.is_lower else POSITIVE
        pivot = max((n for n, part in enumerate(row.parts) if part.sign & wrong), default=0)
        return None if any(part.sign & NONZERO & ~wrong for part in row.parts[:pivot]) else pivot

    def _bound_curve(self, row: Coefficients, pivot: int | None, linear: list[Coefficients]) -> None:
        if row.degree > _HIGHEST_DEGREE:
            self.is_exact = False
        elif pivot is not None:
            for bound in linear:
                if bound.is_lower != row.is_lower:
                    self._substitute(row, pivot, bound)
        elif row.degree == 2 and not row.is_lower:
            self._bound_concave(row, linear)
        elif row.degree > 2 and self.value.sign & NEGATIVE:
            raise Doubt(self.value.poly)
        else:
            lowers, uppers = ([bound for bound in linear if bound.is_lower == side] for side in (True, False))
            for lower, upper in product(lowers, uppers):
                self._bound_between(row, lower, upper)
            if not row.is_lower:
                self._bound_hump(row, lowers)
            elif not uppers or not lowers:
                _strict(row.leading)
            self.is_exact &= row.degree == 2 or len(linear) == 1

    def _substitute(self, row: Coefficients, pivot: int, bound: Coefficients) -> None:
        """A monotone row holds at the bound. With z for the value and b for the bound, both times its size,
        z^pivot * row(b) - b^pivot * row(z) is a multiple of b - z.
        """
        size, own = _strict(bound.size), self.system.variables.multiplied_out
        near = size * self.value
        if not bound.is_lower:
            far = own(bound.fact + near)
        elif (far := bound.end).sign & NONZERO == NONZERO:
            raise Doubt(far.poly)
        elif far.sign in (NEGATIVE, NONPOSITIVE):
            return
        elif near.sign != POSITIVE:
            near = own(bound.fact + far)
        if pivot and near.sign != POSITIVE:
            if far.sign == NIL:
                return
            raise Doubt(self.value.poly)
        slopes = []
        for n, part in enumerate(row.parts):
            if n != pivot and not part.poly.is_zero():
                low, span = min(n, pivot), abs(n - pivot)
                chord = summed(far ** (low + i) * near ** (low + span - 1 - i) for i in range(span))
                slopes.append(part * size ** (row.degree - n) * chord * (1 if n > pivot else -1))
        distance = -bound.fact if bound.is_lower else bound.fact
        whole = row.fact * size**row.degree * far**pivot + distance * summed(slopes)
        found = self.system.variables.quotient(whole, near**pivot, whole.poly / near.poly**pivot)
        self._conclude(found, row, bound)

    def _conclude(self, found: Signed, *rows: Coefficients) -> None:
        """Where a strict row gives only a weak consequence, some variable may vanish that matters."""
        if found.sign != POSITIVE and any(row.fact.sign == POSITIVE for row in rows):
            used = [self.system.variable(position) for row in rows for position in positions(row.fact.poly)]
            for variable in used:
                if variable.sign in (NONNEGATIVE, NONPOSITIVE):
                    raise Doubt(variable.poly)
            self.is_exact = False
        self._found.append(found)

    def _about(self, row: Coefficients, bound: Coefficients) -> list[Poly]:
        """The row times a power of the bound's size, in powers of the distance from the bound."""
        size, end, side = _strict(bound.size).poly, bound.end.poly, 1 if bound.is_lower else -1
        scaled = [part.poly * size ** (row.degree - n) for n, part in enumerate(row.parts)]
        return [
            side**k * sum(comb(n, k) * part * end ** (n - k) for n, part in enumerate(scaled) if n >= k)
            for k in range(len(scaled))
        ]

    def _falls_from(self, row: Coefficients, bound: Coefficients) -> bool:
        """If the row only falls on the way from the bound, it holds at the bound."""
        slopes = [self.system.sign(part) for part in self._about(row, bound)[1:]]
        if any(slope.sign == POSITIVE for slope in slopes):
            return False
        for slope in slopes:
            if slope.sign & POSITIVE:
                raise Doubt(slope.poly)
        fall = summed(slope * bound.fact**n for n, slope in enumerate(slopes, 1))
        self._conclude(row.fact * bound.size**row.degree - fall, row)
        return True

    def _bound_concave(self, row: Coefficients, linear: list[Coefficients]) -> None:
        """It holds at a bound that cuts off its peak, or else at the peak: the square is completed."""
        _, middle, leading = row.parts
        _strict(leading)
        if not [bound for bound in linear if self._falls_from(row, bound)]:
            square = self.system.unsigned(2 * leading.poly * self.value.poly + middle.poly) ** 2
            self._found.append(square - leading * row.fact * 4)

    def _bound_hump(self, row: Coefficients, lowers: list[Coefficients]) -> None:
        present = [n for n, part in enumerate(row.parts) if not part.poly.is_zero()]
        is_trinomial = len(present) == 3 and not present[0]
        if [
            bound
            for bound in lowers
            if (bound.fact is not self.value or not is_trinomial) and self._falls_from(row, bound)
        ]:
            return
        if not is_trinomial:
            self.is_exact = False
            return
        # Young's inequality for b*y^m >= a*y^n + c, which is the mean of p and r with weights m and n - m.
        _, m, n = present
        for part in (row.parts[0], row.parts[m]):
            if part.sign & NONZERO == NONZERO:
                raise Doubt(part.poly)
        value = _strict(self.value)
        p, r = row.size * value**n * fmpq(n, m), row.parts[0] * fmpq(-n, n - m)
        mean = self.system.variables.multiplied_out(p * fmpq(m, n) + r * fmpq(n - m, n))
        middle = self.system.variables.multiplied_out(row.fact + mean)
        excess = (fmpq_poly([n - m, m]) / n) ** n - fmpq_poly([0, 1]) ** m
        weights = (excess // fmpq_poly([-1, 1]) ** 2).coeffs()
        whole = row.fact * summed(middle**i * mean ** (n - 1 - i) for i in range(n))
        whole += self.system.unsigned(p.poly - r.poly) ** 2 * summed(
            p**i * r ** (n - 2 - i) * weight for i, weight in enumerate(weights)
        )
        self._found.append(
            self.system.variables.quotient(whole, value ** (m * n), whole.poly / value.poly ** (m * n))
        )

    def _bound_between(self, row: Coefficients, lower: Coefficients, upper: Coefficients) -> None:
        """If it fails at the lower bound, as do its inner Bernstein coefficients, it holds at the upper."""
        system, degree = self.system, row.degree
        size = _strict(lower.size) * _strict(upper.size)
        above, below = lower.fact * upper.size, upper.fact * lower.size
        low, high = lower.end.poly * upper.size.poly, upper.end.poly * lower.size.poly
        scaled = [part.poly * size.poly ** (degree - n) for n, part in enumerate(row.parts)]
        amounts = [
            sum(
                part * comb(n, i) * comb(degree - n, k - i) * high**i * low ** (n - i)
                for n, part in enumerate(scaled)
                if not part.is_zero()
                for i in range(min(n, k) + 1)
            )
            for k in range(degree + 1)
        ]
        is_convex = degree == 2 and row.is_lower
        fact = row.fact * size**degree
        start, *inner = [system.sign(amount) for amount in amounts[: 1 if is_convex else -1]]
        failing = NONPOSITIVE if fact.sign == POSITIVE else NEGATIVE
        if not start.sign & failing or any(amount.sign == POSITIVE for amount in inner):
            return
        if start.sign & ~failing:
            raise Doubt(start.poly if fact.sign == POSITIVE else -start.poly)
        for amount in inner:
            if amount.sign & POSITIVE:
                raise Doubt(amount.poly)
        rise = fact - start
        apart = system.variables.quotient(rise, system.unsigned(rise.poly / above.poly), above.poly)
        above = system.variables.both(above, apart)
        width = above + below
        if is_convex:
            whole, factor = width * (fact + row.leading * above * below) - below * start, above
        else:
            lost = [a * above**k * below ** (degree - k) for k, a in enumerate([start, *inner])]
            whole, factor = width**degree * fact - summed(lost), above**degree
        self._found.append(system.variables.quotient(whole, factor, amounts[-1]))

    def reductions(self) -> Iterator[tuple[Signed, Signed]]:
        """Facts, each with a consequence of lower degree: another row cancels its first or last term."""
        rows = [row for row in self.rows() if row.degree > 1]
        sources = {str(side * fact.poly): fact for fact in self._facts for side in (1, -1)}
        for high, low in product(rows, rows):
            lift = self.value ** max(high.degree - low.degree, 0)
            source = sources.get(str(high.fact.poly))
            if source is None or high.degree < low.degree or lift.sign & NEGATIVE:
                continue
            if times(high.leading.sign, low.leading.sign) == NEGATIVE:
                yield source, high.fact * low.size + low.fact * high.size * lift
            ours, theirs = high.parts[0], low.parts[0]
            if times(ours.sign, theirs.sign) == NEGATIVE and self.value.sign == POSITIVE:
                whole = high.fact * theirs - low.fact * ours
                yield source, whole
