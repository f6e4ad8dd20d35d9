"""Orders of growth in one free scale t, compared lexicographically.

The order of E is log E without its bounded part: a sum of terms c * t^p * log(t)^q * ..., kept as a dict from
((p, q, ...), tier) to c. The tier makes c infinite (the degree of a poly) or infinitesimal (slack).
"""

import ast
from dataclasses import replace
from fractions import Fraction

import z3
from reading import NoVerdict, names
from solving import Constants, either, integer_power, ln, never

DEPTH = 6
ONE = (0,) * DEPTH
SLACK, FINITE, GIVEN_DEGREE, GOAL_DEGREE = -1, 0, 1, 2


def iterated_log(times, power=1):
    return tuple(power if place == times else 0 for place in range(DEPTH))


def add(*orders):
    total = {}
    for order in orders:
        for key, coefficient in order.items():
            total[key] = total[key] + coefficient if key in total else coefficient
    return total


def times(factor, order, tier=None):
    return {(term, own if tier is None else tier): factor * c for (term, own), c in order.items()}


def select(condition, then, otherwise):
    return {key: either(condition, then.get(key, 0), otherwise.get(key, 0)) for key in then | otherwise}


def at_most(left, right):
    answer = True
    for _, gap in sorted(add(right, times(-1, left)).items()):
        if z3.is_expr(gap):
            answer = z3.Or(gap > 0, z3.And(gap == 0, answer))
        elif gap:
            answer = gap > 0
    return answer


def floored_log(order):
    answer = {}
    for (term, _), c in sorted(order.items()):
        of_term = {(iterated_log(place + 1), FINITE): power for place, power in enumerate(term) if power}
        answer = select(c > 0, of_term, select(c < 0, {}, answer))
    return answer


class Growth:
    """Orders of the formulas in a goal or, with `in_given`, in a given. `scale` is the one that moves."""

    def __init__(self, theorem, scale, in_given=False):
        self.theorem, self.scale, self.in_given = theorem, scale, in_given
        self.constant = Constants(theorem)
        self.direction = -1 if theorem.scales.get(scale) == "small" else 1

    def order(self, node):
        if self.theorem.is_constant(node):
            return {}
        match node:
            case ast.Name(self.scale):
                return {(iterated_log(1), FINITE): self.direction}
            case ast.Name(name) if name in self.theorem.values:
                return Growth(self.theorem, self.scale).order(self.theorem.values[name])
            case ast.Name(name) if name in self.theorem.quantities:
                return Growth(self.theorem, self.scale, True).order(self.theorem.upper_bounds()[name])
            case ast.BinOp(left, ast.Add(), right):
                return self.extreme("max", [left, right])
            case ast.BinOp(left, ast.Mult(), right):
                return add(self.order(left), self.order(right))
            case ast.BinOp(left, ast.Div(), right):
                return add(self.order(left), times(-1, self.order(right)))
            case ast.BinOp(base, ast.Pow(), exponent) if self.theorem.is_constant(exponent):
                return self.power(self.order(base), exponent)
            case ast.BinOp(ast.Constant(base), ast.Pow(), exponent):
                return times(ln(base), self.unbounded_part(exponent))
            case ast.Call(ast.Name("exp"), [exponent]):
                return self.unbounded_part(exponent)
            case ast.Call(ast.Name("sqrt"), [base]):
                return times(Fraction(1, 2), self.order(base))
            case ast.Call(ast.Name("min" | "max" as function), arguments):
                return self.extreme(function, arguments)
            case ast.Call(ast.Name("ceil"), [argument]):
                return self.extreme("max", [argument, ast.Constant(1)])
            case ast.Call(ast.Name("log" | "log2"), [argument]) if self.theorem.grows(argument):
                return floored_log(self.order(argument))
            case ast.Call(ast.Name("poly"), [base]):
                return times(1, self.order(base), GIVEN_DEGREE if self.in_given else GOAL_DEGREE)
            case ast.Call(ast.Name("sum"), [ast.Name(index), _, last, term]):
                return self.series(Growth(self.theorem, index).order(term), last)
        raise NoVerdict(ast.unparse(node))

    def extreme(self, function, arguments):
        best, *others = map(self.order, arguments)
        for other in others:
            best = select(at_most(other, best) if function == "max" else at_most(best, other), best, other)
        return best

    def power(self, order, exponent):
        """A given's exponents are linear in the slack."""
        if not (self.in_given and set(names(exponent)) & set(self.theorem.slack)):
            return times(self.constant(exponent), order)
        at = [Constants(self.theorem, **dict.fromkeys(self.theorem.slack, Fraction(s))) for s in (0, 1)]
        return add(times(at[0](exponent), order), times(at[1](exponent) - at[0](exponent), order, SLACK))

    def series(self, term, last):
        """The sum up to `last` of exp(rate * l) * l^power."""
        rate, power = (term.pop((iterated_log(place), FINITE), 0) for place in (0, 1))
        if term:
            raise NoVerdict("neither a geometric nor a power sum")
        count = self.order(last)
        of_powers = select(power > -1, times(power + 1, count), select(power == -1, floored_log(count), {}))
        if not z3.is_expr(rate) and rate == 0:
            return of_powers
        last_term = add(times(rate, self.unbounded_part(last)), times(power, count))
        return select(rate > 0, last_term, select(rate == 0, of_powers, {}))

    def unbounded_part(self, node):
        return {(term, FINITE): c for term, c in self.exactly(node, Fraction(1)).items() if term > ONE}

    def exactly(self, node, power):
        """node^power with its coefficients, for large t. Rounding is dropped: it adds at most a constant."""
        match node:
            case ast.BinOp(base, ast.Pow(), exponent) if not names(exponent):
                return self.exactly(base, power * self.constant(exponent))
            case ast.Call(ast.Name("sqrt"), [base]):
                return self.exactly(base, power / 2)
            case _ if self.theorem.is_constant(node):
                return {ONE: integer_power(self.constant(node), power)}
            case ast.Name(self.scale):
                return {iterated_log(0, self.direction * power): 1}
            case ast.Name(name) if name in self.theorem.values and names(self.theorem.values[name]):
                if name in self.theorem.integers and power > 1:
                    raise NoVerdict("rounding under a power")
                return self.exactly(self.theorem.values[name], power)
            case ast.UnaryOp(ast.USub(), operand) if power == 1:
                return {term: -c for term, c in self.exactly(operand, power).items()}
            case ast.BinOp(left, ast.Add(), right) if power == 1:
                return add(self.exactly(left, power), self.exactly(right, power))
            case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
                second = self.exactly(right, power if isinstance(op, ast.Mult) else -power).items()
                first = self.exactly(left, power).items()
                return add(
                    *({tuple(map(sum, zip(s, t, strict=True))): c * d} for s, c in first for t, d in second)
                )
            case ast.Call(ast.Name("ceil"), [argument]) if power == 1:
                return self.exactly(argument, power)
            case ast.Call(ast.Name("log" | "log2" as function), [argument]):
                if self.exactly(argument, Fraction(1)) == {iterated_log(0): 1}:
                    return {iterated_log(1, power): integer_power(ln(2), -power) if function == "log2" else 1}
        raise NoVerdict(ast.unparse(node))


def holds(theorem):
    one_direction = len(theorem.free) == 1 and theorem.scales[theorem.free[0]] != "positive"
    if not one_direction or theorem.conditions or theorem.open or any(g.explicit for g in theorem.goals):
        raise NoVerdict("not a comparison of orders in one scale")
    theorem.upper_bounds()
    growth = Growth(theorem, theorem.free[0])
    met = [
        z3.Implies(growth.constant.applies(goal), at_most(growth.order(goal.left), growth.order(goal.right)))
        for goal in theorem.goals + theorem.ranges
    ]
    return never(theorem, z3.Not(z3.And(met)))


def confirms(theorem, witness):
    """Whether the curve stays in range, meets every given and condition, and breaks a goal."""
    values = theorem.values | {ast.unparse(name): value for name, value in witness}
    curve = replace(theorem, scales=theorem.scales | {"t": "large"}, values=values, open=[])

    def met(claims, in_given=False):
        order = Growth(curve, "t", in_given).order
        return all(at_most(order(claim.left), order(claim.right)) for claim in claims)

    in_range = replace(curve, values={name: values[name] for name in theorem.free}).ranges
    premises = theorem.givens + theorem.conditions + in_range
    return met(premises, in_given=True) and not met(theorem.goals + theorem.ranges)
