"""The direct encoding in logarithms, for any number of scales.

Up to constants a product is a linear form and a sum is a maximum, so a false goal fails on a ray.
"""

import ast
from fractions import Fraction
from itertools import permutations

import z3
from reading import NoVerdict
from solving import Constants, extreme, never, real

# Where all exponents are small fractions, each of these is as good as infinite beside the one before.
GIVEN_DEGREE, GOAL_DEGREE, POWER_OVER_LOG = 10**4, 10**8, 10**16


def log_of_log(name):
    return z3.Real(f"log {name}")


class Logarithms:
    def __init__(self, theorem):
        self.theorem, self.constant, self.logged = theorem, Constants(theorem), []

    def size(self, node, degree):
        if self.theorem.is_constant(node):
            return Fraction(0)
        match node:
            case ast.Name(name) if name in self.theorem.values:
                return self.size(self.theorem.values[name], None)
            case ast.Name(name):
                return z3.Real(name)
            case ast.BinOp(left, ast.Add(), right):
                return extreme("max", [self.size(left, degree), self.size(right, degree)])
            case ast.BinOp(left, ast.Mult(), right):
                return self.size(left, degree) + self.size(right, degree)
            case ast.BinOp(left, ast.Div(), right):
                return self.size(left, degree) - self.size(right, None)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self.constant(exponent) * self.size(base, degree)
            case ast.Call(ast.Name("sqrt"), [base]):
                return self.size(base, degree) / 2
            case ast.Call(ast.Name("min" | "max" as function), arguments):
                return extreme(function, [self.size(argument, degree) for argument in arguments])
            case ast.Call(ast.Name("poly"), [base]) if degree and not self.theorem.params:
                return degree * self.size(base, None)
            case ast.Call(ast.Name("log"), [argument]) if not self.theorem.params:
                return self.size_of_log(argument)
        raise NoVerdict(ast.unparse(node))

    def size_of_log(self, node):
        """For sums and products of free scales, each written so that it is at least 1."""
        match node:
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return extreme("max", [self.size_of_log(left), self.size_of_log(right)])
            case ast.Name(name) if name in self.theorem.free and self.theorem.scales[name] == "large":
                self.logged.append(name)
                return log_of_log(name)
            case ast.BinOp(ast.Constant(1), ast.Div(), ast.Name(name)) if name in self.theorem.free:
                self.logged.append(name)
                return log_of_log(name)
        raise NoVerdict(ast.unparse(node))

    def holds(self, claim, degree=None):
        if claim.explicit:
            raise NoVerdict("an explicit constant")
        premises = [self.constant.applies(claim), *map(self.holds, claim.provided)]
        return z3.Implies(
            z3.And(premises), real(self.size(claim.left, None)) <= self.size(claim.right, degree)
        )

    def height(self, name):
        return -z3.Real(name) if self.theorem.scales[name] == "small" else z3.Real(name)

    def in_range(self, scales):
        return [self.height(name) >= 0 for name in scales if self.theorem.scales[name] != "positive"]

    def facts_about_logs(self):
        """A log is below every power, and a much larger log needs a scale above every power of the other."""
        logged = list(dict.fromkeys(self.logged))
        for name in logged:
            yield z3.And(log_of_log(name) >= 0, POWER_OVER_LOG * log_of_log(name) <= self.height(name))
        for x, y in permutations(logged, 2):
            yield z3.Or(log_of_log(x) <= log_of_log(y), self.height(x) >= POWER_OVER_LOG * self.height(y))


def holds(theorem):
    if theorem.slack:
        raise NoVerdict("slack")
    logs = Logarithms(theorem)
    givens = [logs.holds(given, GIVEN_DEGREE) for given in theorem.givens]
    failure = z3.And(*givens, z3.Not(z3.And([logs.holds(goal, GOAL_DEGREE) for goal in theorem.goals])))
    where = [*logs.in_range(theorem.free), *map(logs.holds, theorem.conditions), *logs.facts_about_logs()]
    if not theorem.open:
        return never(theorem, z3.And(*where, failure))
    if theorem.quantities:
        failure = z3.Exists([z3.Real(name) for name in theorem.quantities], failure)
    choices = [z3.Real(name) for name in theorem.open]
    every_choice_fails = z3.ForAll(choices, z3.Implies(z3.And(logs.in_range(theorem.open)), failure))
    return never(theorem, z3.And(*where, every_choice_fails), tactic="nlqsat" if theorem.params else "qsat")
