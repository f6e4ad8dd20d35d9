"""The direct encoding in logarithms, for any number of scales.

Up to constants a product is a linear form and a sum is a maximum, so a false goal fails on a ray. Zero has no
logarithm, so whether a quantity vanishes is an unknown of its own.
"""

import ast
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import permutations

import oracle_growth
import z3
from reading import Claim, NoVerdict, Undefined, names
from solving import Constants, either, exists, extreme, ln, never, number, quantifying, real

# Where all exponents are small fractions, each of these is as good as infinite beside the one before.
GIVEN_DEGREE, CHOICE_DEGREE, GOAL_DEGREE, POWER_OVER_LOG = 10**4, 10**8, 10**12, 10**20


def log_of_log(name):
    return z3.Real(f"log {name}")


def every(conditions):
    return all(conditions) if all(isinstance(c, bool) for c in conditions) else z3.And(conditions)


def some(conditions):
    return any(conditions) if all(isinstance(c, bool) for c in conditions) else z3.Or(conditions)


class Logarithms:
    def __init__(self, theorem):
        self.theorem, self.constant, self.logged = theorem, Constants(theorem), []
        self.quantities, self.positive = theorem.quantities, theorem.positive
        self.unknowns, self.facts = {}, []  # what the quantities may be
        if "real" in theorem.declared.values() or any(
            set(names(given.right)) & set(theorem.slack) for given in theorem.givens
        ):
            raise NoVerdict("a quantity of any sign, or slack in a given")

    def unknown(self, name, sort=z3.Real):
        return self.unknowns.setdefault(name, sort(name))

    def quantity(self, node):
        """The name of the quantity or member that `node` is, if it is one."""
        match node:
            case ast.Name(name) | ast.Subscript(ast.Name(name), ast.Name("i")) if name in self.quantities:
                return name
            case ast.Call(ast.Name(name), [argument]) if name in self.quantities:
                return f"{name}({number(self.constant(argument))})"

    def vanishes(self, node):
        if name := self.quantity(node):
            return name.partition("(")[0] not in self.positive and self.unknown(f"{name} = 0", z3.Bool)
        match node:
            case ast.Constant(0):
                return True
            case ast.BinOp(x, ast.Add() | ast.Mult() as op, y):
                return (every if isinstance(op, ast.Add) else some)([self.vanishes(x), self.vanishes(y)])
            case ast.Call(ast.Name("max" | "min" as function), arguments):
                return (every if function == "max" else some)([*map(self.vanishes, arguments)])
            case ast.BinOp(x, ast.Div() | ast.Pow()) | ast.Call(ast.Name("sqrt" | "sum"), [*_, x]):
                return self.vanishes(x)
        return False

    def size(self, node, degree=None):
        """The logarithm of a formula that does not vanish. `degree` is that of its polys."""
        if self.theorem.is_constant(node):
            return Fraction(0)
        if name := self.quantity(node):
            return self.unknown(name)
        match node:
            case ast.Name(name) if name in self.theorem.values:
                return self.size(self.theorem.values[name], CHOICE_DEGREE)
            case ast.Name(name):
                return z3.Real(name)
            case ast.BinOp(left, ast.Add(), right):
                return self.largest([left, right], degree)
            case ast.BinOp(left, ast.Mult(), right):
                return self.size(left, degree) + self.size(right, degree)
            case ast.BinOp(left, ast.Div(), right):
                return self.size(left, degree) - self.size(right)
            case ast.BinOp(base, ast.Pow(), exponent) if self.theorem.is_constant(exponent):
                return self.constant(exponent) * self.size(base, degree)
            case ast.BinOp(base, ast.Pow(), exponent):
                return ln(self.constant(base)) * self.exponent(exponent)
            case ast.UnaryOp(ast.USub(), operand) if "log" in ast.unparse(operand):
                return self.size(operand)  # as in -log(1/eps)/ln(1 - a); `exponent` sees to its sign
            case ast.Call(ast.Name("sqrt"), [base]):
                return self.size(base, degree) / 2
            case ast.Call(ast.Name("max"), arguments):
                return self.largest(arguments, degree)
            case ast.Call(ast.Name("min"), arguments):
                return extreme("min", [self.size(argument, degree) for argument in arguments])
            case ast.Call(ast.Name("ceil"), [argument]):
                return extreme("max", [self.size(argument, degree), 0])
            case ast.Call(ast.Name("poly"), [base]) if degree and not self.theorem.params:
                return degree * self.size(base)
            case ast.Call(ast.Name("log" | "log2"), [argument]) if not self.theorem.params:
                return self.size_of_log(argument)
            case ast.Call(ast.Name("sum"), [ast.Name("i"), ast.Constant(1), last, term]):
                # The worst sequence for one sum of powers against another is level on a run of indices near
                # some i, and 0 elsewhere.
                run, place = self.unknown("length of the run"), self.unknown("i")
                self.facts += [run >= 0, run <= place, place <= self.size(last)]
                return run + self.size(term)
        raise NoVerdict(ast.unparse(node))

    def largest(self, terms, degree):
        def larger(x, y):
            size = either(x[0], y[1], either(y[0], x[1], extreme("max", [x[1], y[1]])))
            return every([x[0], y[0]]), size

        return reduce(larger, [(self.vanishes(term), self.size(term, degree)) for term in terms])[1]

    def exponent(self, node):
        """Its value, up to a bounded amount. An open choice here must stand in exponents only."""
        match node:
            case ast.Name(name) if name in self.theorem.values and name in self.theorem.scales:
                return extreme("max", [self.exponent(self.theorem.values[name]), 0])
            case ast.Name(name) if name in self.theorem.open and self.theorem.scales[name] == "large":
                return z3.Real(name)
            case ast.UnaryOp(ast.USub(), operand):
                return -self.exponent(operand)
            case ast.BinOp(x, ast.Mult(), c) if self.theorem.is_constant(c):
                return self.exponent(x) * self.constant(c)
            case ast.BinOp(c, ast.Mult(), x) if self.theorem.is_constant(c):
                return self.constant(c) * self.exponent(x)
            case ast.BinOp(x, ast.Div(), c) if self.theorem.is_constant(c):
                if number(self.constant(c)) == 0:
                    raise Undefined(ast.unparse(node))
                return self.exponent(x) / self.constant(c)
            case ast.Call(ast.Name("log" | "log2" as function), [argument]):
                return self.size(argument) / (ln(2) if function == "log2" else 1)
        raise NoVerdict(ast.unparse(node))

    def size_of_log(self, node):
        """For sums and products of free scales, each written so that it is at least 1."""
        match node:
            case ast.BinOp(left, ast.Add() | ast.Mult(), right):
                return extreme("max", [self.size_of_log(left), self.size_of_log(right)])
            case ast.Name(name) | ast.BinOp(ast.Constant(1), ast.Div(), ast.Name(name)):
                if name in self.theorem.free and self.theorem.grows(node):
                    self.logged.append(name)
                    return log_of_log(name)
            case ast.BinOp(left, ast.Div(), right) if not self.theorem.is_constant(left):
                return self.size_of_log(
                    ast.BinOp(left, ast.Mult(), ast.BinOp(ast.Constant(1), ast.Div(), right))
                )
        raise NoVerdict(ast.unparse(node))

    def applies(self, provided):
        """Where the sides of an exact `provided` are of one order, a quantity can just miss it."""
        return (
            z3.Not(self.holds(Claim(provided.right, provided.left)))
            if provided.explicit
            else self.holds(provided)
        )

    def holds(self, claim, degree=None):
        left, right = claim.left, claim.right
        if claim.explicit and self.theorem.is_constant(left) and self.theorem.is_constant(right):
            return self.constant.meets(claim)
        if claim.explicit:
            raise NoVerdict("an explicit constant")
        below = z3.And(z3.Not(self.vanishes(right)), real(self.size(left)) <= self.size(right, degree))
        premises = [self.constant.applies(claim), *map(self.applies, claim.provided)]
        return z3.Implies(z3.And(premises), z3.Or(self.vanishes(left), below))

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

    def region(self):
        conditions = [*map(self.holds, self.theorem.conditions)]
        return z3.And(True, *self.in_range(self.theorem.free), *conditions, *self.facts_about_logs())

    def givens(self):
        return z3.And(True, *(self.holds(given, GIVEN_DEGREE) for given in self.theorem.givens))

    def failure(self, *more_goals):
        goals = [self.holds(goal, GOAL_DEGREE) for goal in self.theorem.goals + self.theorem.ranges]
        return z3.And(self.givens(), z3.Not(z3.And(True, *goals, *more_goals)), *self.facts)

    def some_choice_avoids(self, failure):
        avoided = z3.Not(exists(self.unknowns.values(), failure))
        return exists([*map(z3.Real, self.theorem.open)], z3.And(*self.in_range(self.theorem.open), avoided))


def holds(theorem):
    logs = Logarithms(theorem)
    failure = logs.failure()
    if not theorem.open:
        return never(theorem, z3.And(logs.region(), failure))
    stuck = z3.Not(logs.some_choice_avoids(failure))
    return never(theorem, z3.And(logs.region(), stuck), tactic=quantifying(theorem))


def can_be_beaten(theorem, bound):
    """Whether on some ray a choice meets the goals, with what is minimized of lower order than `bound`."""
    logs = Logarithms(theorem)
    failure = logs.failure(z3.Not(logs.holds(Claim(bound, theorem.minimized))))
    return not never(theorem, z3.And(logs.region(), logs.some_choice_avoids(failure)), tactic="qsat")


def can_hold(theorem):
    """Whether quantities meet the givens on every ray, and the conditions let every scale run."""
    logs = Logarithms(theorem)
    givens, region = logs.givens(), logs.region()
    faults = [z3.And(region, *logs.in_range(theorem.open), z3.Not(exists(logs.unknowns.values(), givens)))]
    for name in theorem.free * bool(theorem.conditions):
        faults.append(z3.Not(exists([*map(z3.Real, theorem.free)], z3.And(region, z3.Real(name) != 0))))
    return all(never(theorem, fault, tactic=quantifying(theorem)) for fault in faults)


def confirms(theorem, witness):
    """Whether the quantities that the witness leaves out can be filled in so that a goal fails."""
    pins = [Claim(*pair) for sides in witness for pair in (sides, sides[::-1])]
    scales = theorem.scales | {"t": "large"}
    try:
        return not holds(replace(theorem, scales=scales, givens=theorem.givens + pins, open=[]))
    except NoVerdict:  # a curve such as exp(t) is no ray
        return oracle_growth.confirms(theorem, witness)
