"""Constants as fractions or z3 terms, and questions to z3 about them."""

import ast
import math
import operator
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import product

import sympy
import z3
from reading import NeedsValues, NoVerdict, Undefined, formula

OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
WORK = 200_000  # z3's count of steps, which unlike time is the same on every machine
LISTED_INTEGERS = range(-2, 10)
SAMPLES = ["-1", "-1/2", "0", "1/4", "1/2", "3/4", "1", "3/2", "2", "3"]


def number(value):
    if z3.is_expr(value) and not z3.is_rational_value(value := z3.simplify(value)):
        raise NeedsValues(value)
    return value.as_fraction() if z3.is_expr(value) else Fraction(value)


def ln(value):
    """No drawn coefficient tells this from the true logarithm, and ln(x*y) = ln(x) + ln(y) exactly."""
    if (value := number(value)) <= 0:
        raise Undefined(f"ln({value})")
    primes = sympy.factorrat(sympy.Rational(value)).items()
    return sum((int(count) * Fraction(f"{math.log(prime):.9f}") for prime, count in primes), Fraction(0))


def real(value):
    return value if z3.is_expr(value) else z3.RealVal(value)


def either(condition, then, otherwise):
    if isinstance(condition, bool):
        return then if condition else otherwise
    return z3.If(condition, real(then), real(otherwise))


def extreme(function, values):
    keeps_first = operator.ge if function == "max" else operator.le
    return reduce(lambda x, y: either(keeps_first(x, y), x, y), values)


def integer_power(base, exponent):
    if not isinstance(exponent, Fraction | int) or exponent.denominator != 1:
        raise NoVerdict("a power that is no polynomial")
    power = math.prod([base] * abs(int(exponent)), start=Fraction(1))
    return power if exponent >= 0 else 1 / power


class Constants:
    """Evaluates formulas in the parameters. `known` gives some names their values."""

    def __init__(self, theorem, **known):
        self.theorem, self.known = theorem, known

    def __call__(self, node):
        match node:
            case ast.Constant(digits):
                return Fraction(str(digits))
            case ast.Name(name) if name in self.known:
                return self.known[name]
            case ast.Name(name) if name in self.theorem.params + self.theorem.slack:
                return z3.Real(name)
            case ast.Name(name) if name in self.theorem.values and name not in self.theorem.scales:
                return self(self.theorem.values[name])
            case ast.UnaryOp(ast.USub(), operand):
                return -self(operand)
            case ast.BinOp(base, ast.Pow(), exponent):
                return self.power(self(base), self(exponent))
            case ast.Call(ast.Name("sqrt"), [base]):
                return self.power(self(base), Fraction(1, 2))
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](self(left), self(right))
            case ast.Call(ast.Name("min" | "max" as function), arguments):
                return extreme(function, map(self, arguments))
            case ast.Call(ast.Name("log" | "ln" | "log2" as function), [argument]):
                return ln(self(argument)) / (ln(2) if function == "log2" else 1)
            case ast.Call(ast.Name("ceil"), [argument]):
                return Fraction(math.ceil(number(self(argument))))
            case ast.Compare(first, ops, rest):
                sides = [real(self(side)) for side in (first, *rest)]
                return z3.And([OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)])
        raise NoVerdict(ast.unparse(node))

    def power(self, base, exponent):
        return integer_power(base, exponent)

    def applies(self, goal):
        return self(goal.when) if goal.when else True

    def meets(self, claim):
        """For an exact claim."""
        compare = operator.lt if claim.strict else operator.le
        return z3.Implies(self.applies(claim), compare(real(self(claim.left)), real(self(claim.right))))


def fixed(theorem, params):
    """The theorem at these values of all its parameters and its slack."""
    values = {name: formula(str(value)) for name, value in params.items()}
    return replace(theorem, params=[], slack=[], values=theorem.values | values)


def true_at(sample, conditions):
    return z3.is_true(z3.simplify(z3.And(True, *map(Constants(sample), conditions))))


def allows(theorem, params):
    sample = fixed(theorem, params)
    whole = [f"{name} = ceil({name})" for name in theorem.params if name in theorem.integers]
    positive = [f"{name} > 0" for name in theorem.slack]
    return true_at(sample, [*map(formula, whole + positive), *theorem.assumptions])


def samples(theorem):
    """Values of the parameters that meet the assumptions."""
    params = theorem.params + theorem.slack
    points = (dict(zip(params, point, strict=True)) for point in product(SAMPLES, repeat=len(params)))
    return [point for point in points if allows(theorem, point)]


def exists(variables, body):
    return z3.Exists(list(variables), body) if variables else body


def quantifying(theorem):
    """The tactic for a question with quantifiers, which is linear unless a parameter is left."""
    return "nlqsat" if theorem.params + theorem.slack else "qsat"


def satisfiable(formulas, tactic):
    preparation = ["blast-term-ite", "simplify"] if tactic == "nlqsat" else []  # it takes no if-then-else
    solver = z3.Then("simplify", *preparation, tactic).solver()
    solver.set(rlimit=WORK, timeout=5000)
    solver.add(formulas)
    answer = solver.check()
    if answer == z3.unknown:
        raise NoVerdict("z3 gave up")
    return answer == z3.sat


def never(theorem, failure, integers=(), tactic="qfnra-nlsat"):
    """Whether no parameter value that meets the assumptions makes `failure` true.

    z3 stays in the reals, where it is complete: a failure counts at listed integers, and its absence counts
    if there is none beyond the list either.
    """
    domain = [*map(Constants(theorem), theorem.assumptions), *(z3.Real(name) > 0 for name in theorem.slack)]
    integers = [*integers, *(z3.Real(name) for name in theorem.params if name in theorem.integers)]
    listed = [z3.Or([k == value for value in LISTED_INTEGERS]) for k in integers]
    if satisfiable([*domain, *listed, failure], tactic):
        return False
    if not satisfiable([*domain, *listed], "qfnra-nlsat"):
        raise NoVerdict("nothing meets the assumptions")
    start, stop = LISTED_INTEGERS.start, LISTED_INTEGERS.stop
    wider = [z3.Or(among, k <= start - 1, k >= stop) for k, among in zip(integers, listed, strict=True)]
    if integers and satisfiable([*domain, *wider, failure], tactic):
        raise NoVerdict("it fails only beyond the listed integers")
    return True
