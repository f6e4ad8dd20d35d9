"""Explicit constants: the theorem as it stands, in real algebra, with a new variable for each root.

That a choice lies in its range up to a constant is left to the generator.
"""

import ast
from fractions import Fraction

import z3
from reading import NoVerdict
from solving import Constants, extreme, integer_power, never


class Values(Constants):
    def __init__(self, theorem):
        super().__init__(theorem, **{name: z3.Real(name) for name in [*theorem.scales, *theorem.quantities]})
        self.facts = [z3.Real(name) > 0 for name in self.known]

    def power(self, base, exponent):
        if not isinstance(exponent, Fraction) or exponent.denominator == 1:
            return integer_power(base, exponent)
        root = z3.Real(f"root {len(self.facts)}")
        self.facts += [root > 0, integer_power(root, exponent.denominator) == base]
        return integer_power(root, exponent.numerator)

    def holds(self, claim):
        if not claim.explicit:
            raise NoVerdict("a hidden constant")
        return z3.Implies(self.applies(claim), self(claim.left) <= self(claim.right))

    def placed(self, name):
        """The scale is in its range; a chosen one is clamped and rounded up."""
        scale, kind = z3.Real(name), self.theorem.scales[name]
        value = self(self.theorem.values.get(name, ast.Name(name)))
        if kind != "positive":
            value = extreme("min" if kind == "small" else "max", [value, 1])
        return z3.And(value <= scale, scale < value + 1) if name in self.theorem.integers else scale == value


def holds(theorem):
    if theorem.open or theorem.conditions or not theorem.goals[0].explicit:
        raise NoVerdict("not a theorem with explicit constants")
    values = Values(theorem)
    premises = [*map(values.placed, theorem.scales), *map(values.holds, theorem.givens)]
    met = z3.And([values.holds(goal) for goal in theorem.goals if goal.explicit])
    integers = [z3.Real(name) for name in theorem.scales if name in theorem.integers]
    return never(theorem, z3.And(*premises, *values.facts, z3.Not(met)), integers)
