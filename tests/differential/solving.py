"""Constants as fractions or z3 terms, and questions to z3 about them."""

import ast
import math
import operator
from fractions import Fraction
from functools import reduce

import z3
from reading import NoVerdict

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
# No drawn coefficient tells these from the true logarithms, and the relations between them are exact.
LN = {2: Fraction(f"{math.log(2):.9f}"), 3: Fraction(f"{math.log(3):.9f}")}
LN[4] = 2 * LN[2]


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
    product = math.prod([base] * abs(int(exponent)), start=Fraction(1))
    return product if exponent >= 0 else 1 / product


class Constants:
    """Evaluates formulas in the parameters. `known` gives some names their values."""

    def __init__(self, theorem, **known):
        self.theorem, self.known = theorem, known

    def __call__(self, node):
        match node:
            case ast.Constant(number):
                return Fraction(str(number))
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
            case ast.Call(ast.Name("log" | "ln"), [ast.Constant(number)]) if number in LN:
                return LN[number]
            case ast.Compare(first, ops, rest):
                sides = [real(self(side)) for side in (first, *rest)]
                return z3.And([OPERATORS[type(op)](*sides[i : i + 2]) for i, op in enumerate(ops)])
        raise NoVerdict(ast.unparse(node))

    def power(self, base, exponent):
        return integer_power(base, exponent)

    def applies(self, goal):
        return self(goal.when) if goal.when else True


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
