"""Exact givens: the theorem as it stands, in real algebra, with a new variable for each root.

That a choice lies in its range up to a constant is left to the generator.
"""

import ast
from dataclasses import replace
from fractions import Fraction

import oracle_numbers
import z3
from reading import Claim, NeedsValues, NoVerdict
from solving import Constants, either, exists, extreme, integer_power, never

HIDDEN_CONSTANT = 10**6  # as good as infinite, where the coefficients and parameters are small fractions
FAR_OUT = 2**120  # a point of a curve at which even t^(1/4) is beyond that constant
TERMS = 3  # A drawn claim on sums that is false fails with this many terms.


class Values(Constants):
    def __init__(self, theorem):
        super().__init__(theorem, **{"t": z3.RealVal(FAR_OUT)} | {s: z3.Real(s) for s in theorem.scales})
        self.quantities, self.positive = theorem.quantities, theorem.positive
        self.unknowns, self.signs, self.facts = {}, [], []

    def __call__(self, node):
        match node:
            case ast.Name(name) if name in self.quantities:
                return self.unknown(name, name)
            case ast.Subscript(ast.Name(name), index):
                return self.unknown(name, f"{name}[{self(index)}]")
            case ast.Call(ast.Name("abs"), [argument]):
                return extreme("max", [self(argument), -self(argument)])
            case ast.Call(ast.Name("sum"), [ast.Name(index), ast.Constant(1), last, term]):
                total = 0
                for place in range(1, TERMS + 1):
                    self.known[index] = Fraction(place)
                    total += either(place <= self(last), self(term), 0)
                self.facts.append(self(last) <= TERMS)
                return total
        return super().__call__(node)

    def unknown(self, quantity, member):
        value = self.unknowns[member] = z3.Real(member)
        if self.theorem.declared.get(quantity) != "real":
            self.signs.append(value > 0 if quantity in self.positive else value >= 0)
        return value

    def power(self, base, exponent):
        if not isinstance(exponent, Fraction) or exponent.denominator == 1:
            return integer_power(base, exponent)
        root = z3.Real(f"root {len(self.facts)}")
        self.facts += [root >= 0, integer_power(root, exponent.denominator) == base]
        return integer_power(root, exponent.numerator)

    def givens(self):
        if self.theorem.conditions or not all(given.explicit for given in self.theorem.givens):
            raise NoVerdict("a hidden constant")
        return z3.And(True, *map(self.meets, self.theorem.givens))

    def goal(self, claim):
        if not claim.explicit and self.theorem.params:
            raise NeedsValues("the constant may depend on the parameters")
        factor = ast.Constant(1 if claim.explicit else HIDDEN_CONSTANT)
        return self.meets(claim._replace(right=ast.BinOp(factor, ast.Mult(), claim.right)))

    def placed(self, name, clamped=True):
        """The scale is in its range; a chosen one is rounded up, and either clamped or as written."""
        scale, kind = z3.Real(name), self.theorem.scales[name]
        value = self(self.theorem.values.get(name, ast.Name(name)))
        if kind != "positive" and (clamped or name not in self.theorem.values):
            value = extreme("min" if kind == "small" else "max", [value, 1])
        rounded = (
            z3.And(value <= scale, scale < value + 1) if name in self.theorem.integers else scale == value
        )
        return z3.And(scale > 0, rounded)


def holds(theorem):
    values = Values(theorem)
    failure = z3.And(values.givens(), z3.Not(z3.And([*map(values.goal, theorem.goals)])), *values.signs)
    settled = [name for name in theorem.scales if name not in theorem.open]
    where = z3.Or([z3.And([values.placed(name, clamped) for name in settled]) for clamped in (True, False)])
    integers = [z3.Real(name) for name in theorem.scales if name in theorem.integers]
    if not theorem.open:
        return never(theorem, z3.And(where, *values.facts, failure), integers)
    if values.facts or integers:
        raise NoVerdict("an open choice, with roots or rounding")
    works = z3.And(*map(values.placed, theorem.open), z3.Not(exists(values.unknowns.values(), failure)))
    return never(
        theorem, z3.And(where, z3.Not(exists([*map(z3.Real, theorem.open)], works))), tactic="nlqsat"
    )


def can_hold(theorem):
    values = Values(theorem)
    met = z3.And(values.givens(), *values.signs)
    at_zero = z3.substitute(met, *((value, z3.RealVal(0)) for value in values.unknowns.values()))
    where = z3.And(*map(values.placed, theorem.scales), *values.facts)
    if never(theorem, z3.And(where, z3.Not(at_zero))):  # which spares the quantifier
        return True
    return never(theorem, z3.And(where, z3.Not(exists(values.unknowns.values(), met))), tactic="nlqsat")


def confirms(theorem, witness):
    """Whether the quantities that the witness leaves out can be filled in so that a goal fails."""
    values = theorem.values | {"t": ast.Constant(FAR_OUT)}
    for name in (name for name in theorem.scales if name in theorem.integers):
        # z3 gets each integer as a number: the one that the choice is rounded to, or that the witness names.
        point = {side.id: value for side, value in witness if isinstance(side, ast.Name)}
        values[name] = ast.Constant(
            int(oracle_numbers.value(replace(theorem, values=point | values), ast.Name(name), {}))
        )
    pins = [Claim(*pair, explicit=True) for sides in witness for pair in (sides, sides[::-1])]
    return not holds(replace(theorem, values=values, integers=[], givens=theorem.givens + pins, open=[]))
