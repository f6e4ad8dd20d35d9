"""A statement as an expert would hand it to z3: in logarithms of the scales.

Products become sums, sums become maxima, and constants vanish. The usual short cuts are all taken, though
some of them ask less than bnd does:

- A size is a pair (a, b), for t^a * log(t)^b, and pairs compare in dictionary order. Without logs, b is 0.
- Choices are substituted, without clamping or rounding.
- A given's slack is 0, and a power with slack may have any b.
- A scale under a `poly` whose degree may be picked is 1. Otherwise a given's degree is one more unknown.
- Integer parameters are real, with k < n read as k + 1 <= n, unless `integers` is set.
- What a constant depends on is not checked, nor whether the givens can hold at all.

With `presolved`, part of the work is done before z3 is asked: a lone free scale is t or 1/t, and a quantity
that only does harm by being large is replaced by its upper bounds.
"""

import math
import operator
from fractions import Fraction
from functools import reduce
from itertools import product

import z3

from bnd.kernel.terms import SCALES, subterms, variables

EXPANDED = 16  # the most terms that a product is multiplied out to
RELATIONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne}
UNIT = (0, 0)


class NotEncodable(Exception):
    pass


# These fold what is known in Python, so that z3 sees no more than a person would type.


def is_known(value):
    return not z3.is_expr(value)


def real(value):
    return z3.RealVal(value) if is_known(value) else value


def apply(operation, x, y):
    return operation(x, y) if is_known(x) and is_known(y) else operation(real(x), real(y))


def plus(x, y):
    return y if is_known(x) and x == 0 else x if is_known(y) and y == 0 else apply(operator.add, x, y)


def times(x, y):
    for one, other in ((x, y), (y, x)):
        if is_known(one) and one in (0, 1):
            return other if one else 0
    return apply(operator.mul, x, y)


def connected(connective, neutral, parts):
    parts = [part for part in parts if part is not neutral]
    if any(map(is_known, parts)):
        return not neutral
    return connective(parts) if len(parts) > 1 else parts[0] if parts else neutral


def every(parts):
    return connected(z3.And, True, parts)


def some(parts):
    return connected(z3.Or, False, parts)


def negated(formula):
    return not formula if is_known(formula) else z3.Not(formula)


def either(condition, x, y):
    if is_known(condition):
        return x if condition else y
    return x if is_known(x) and is_known(y) and x == y else z3.If(condition, real(x), real(y))


def at_most(x, y):
    logs = apply(operator.le, x[1], y[1])
    if is_known(logs):
        return apply(operator.le if logs else operator.lt, x[0], y[0])
    return some([apply(operator.lt, x[0], y[0]), every([apply(operator.le, x[0], y[0]), logs])])


def extreme(op, sizes):
    def pick(x, y):
        first = at_most(x, y) if op == "min" else at_most(y, x)
        return either(first, x[0], y[0]), either(first, x[1], y[1])

    return reduce(pick, sizes)


def is_integral(term):
    if term.op in ("add", "mul", "min", "max"):
        return all(map(is_integral, term.args))
    return term.value.q == 1 if term.op == "number" else term.integer


def rises(term, quantity):
    """Whether `term` plainly does not fall as `quantity` grows."""
    if quantity not in term.free or term is quantity:
        return True
    if term.op == "pow":
        return term.args[1].op == "number" and term.args[1].value > 0 and rises(term.args[0], quantity)
    return term.op in ("add", "mul", "min", "max", "log") and all(rises(arg, quantity) for arg in term.args)


def has(role, *terms):
    return any(name.op == role for term in terms for name in term.free)


def upper_bounds(statement):
    """For each quantity that may be replaced by them, its upper bounds."""
    bounds, kept = {}, set()
    for given in statement.hypotheses:
        claim = given.claim
        plain = not (given.provided or given.when or given.after)
        if plain and claim.left.op == "quantity":
            bounds.setdefault(claim.left, []).append(claim.right)
            kept |= {name for name in claim.right.free if name.op == "quantity" and name not in bounds}
            kept |= claim.left.free & claim.right.free
        else:
            kept.update(claim.left.free, *(condition.free for condition in given.provided))
        kept |= {name for name in claim.right.free if not rises(claim.right, name)}
    for goal in statement.goals:
        kept |= goal.claim.right.free | {q for q in goal.claim.left.free if not rises(goal.claim.left, q)}
    return {quantity: terms for quantity, terms in bounds.items() if quantity not in kept}


class Encoding:
    """`fixed` are the scales that are set to 1."""

    def __init__(self, statement, fixed, integers, presolved):
        self.statement, self.integers = statement, integers
        self.chosen = {choice.scale: choice.value for choice in statement.choices}
        self.bounds = upper_bounds(statement) if presolved else {}
        parts = list(subterms(*statement.terms()))
        self.logs = any(part.op == "slack" or (part.op in ("log", "ln") and part.varies) for part in parts)
        self.sizes = {scale: [UNIT] for scale in fixed if scale not in self.chosen}
        self.constants, self.ranges, self.unknowns, self.margins = {}, {}, {}, []
        free = [p for p in parts if p.op in SCALES and p not in self.chosen and p not in self.sizes]
        conditions = [h for h in statement.hypotheses if not has("quantity", h.claim.left, h.claim.right)]
        if presolved and len(free) == 1 and free[0].op != "positive" and not conditions:
            self.sizes[free[0]] = [(1 if free[0].op == "large" else -1, 0)]

    def constant(self, term):
        if term not in self.constants:
            self.constants[term] = self._constant(term)
        return self.constants[term]

    def _constant(self, term):
        match term.op:
            case "number":
                return Fraction(term.name)
            case "slack":
                return 0
            case "param":
                return z3.ToReal(z3.Int(term.name)) if term.integer and self.integers else z3.Real(term.name)
            case "degree":
                degree = z3.FreshReal()
                self.ranges[term] = degree >= 0
                return degree
            case "add":
                return reduce(plus, map(self.constant, term.args))
            case "mul":
                below = [arg for arg in term.args if arg.op == "pow" and arg.args[1].name == "-1"]
                above = reduce(times, (self.constant(arg) for arg in term.args if arg not in below), 1)
                return reduce(
                    lambda x, arg: apply(operator.truediv, x, self.constant(arg.args[0])), below, above
                )
            case "min" | "max":
                return extreme(term.op, [(self.constant(arg), 0) for arg in term.args])[0]
            case "pow" if term.args[1].op == "number" and is_integral(term.args[1]):
                exponent = int(term.args[1].name)
                whole = reduce(times, [self.constant(term.args[0])] * abs(exponent), Fraction(1))
                return whole if exponent >= 0 else apply(operator.truediv, Fraction(1), whole)
            case "ceil" if is_integral(term.args[0]):
                return self.constant(term.args[0])
        if term.varies:
            raise NotEncodable("an exponential")
        raise NotEncodable("a constant that is no rational function")

    def size(self, term):
        """The sizes whose maximum is that of `term`."""
        if term not in self.sizes:
            self.sizes[term] = self._size(term) if term.varies else [UNIT]
        return self.sizes[term]

    def single(self, term):
        return extreme("max", self.size(term))

    def _size(self, term):
        match term.op:
            case "add" | "max":
                if any(arg.op == "mul" and arg.args[0].name.startswith("-") for arg in term.args):
                    raise NotEncodable("a difference of scales")
                return [size for arg in term.args for size in self.size(arg)]
            case "mul":
                factors = [self.size(arg) for arg in term.args]
                if math.prod(map(len, factors)) > EXPANDED:
                    factors = [[self.single(arg)] for arg in term.args]
                return [tuple(reduce(plus, tier) for tier in zip(*p, strict=True)) for p in product(*factors)]
            case "min":
                return [extreme("min", map(self.single, term.args))]
            case "pow":
                base, exponent = term.args
                size = self.single(base)
                power, logs = (times(self.constant(exponent), tier) for tier in size)
                if has("slack", exponent):
                    self.margins.append(z3.FreshReal())
                    logs = either(apply(operator.eq, size[0], 0), logs, self.margins[-1])
                return [(power, logs)]
            case "log" | "ln":
                return [(0, either(apply(operator.gt, self.single(term.args[0])[0], 0), 1, 0))]
            case "ceil":
                return [UNIT, *self.size(term.args[0])]
            case "exp":
                raise NotEncodable("an exponential")
            case "sum":
                raise NotEncodable("a sum over levels")
        if self.chosen.get(term):
            return self.size(self.chosen[term])
        if term in self.bounds:
            bounds = self.bounds[term]
            return self.size(bounds[0]) if len(bounds) == 1 else [extreme("min", map(self.single, bounds))]
        size = z3.FreshReal(), z3.FreshReal() if self.logs else 0
        self.unknowns[term] = [tier for tier in size if not is_known(tier)]
        if term.op in ("small", "large"):
            self.ranges[term] = at_most(size, UNIT) if term.op == "small" else at_most(UNIT, size)
        return [size]

    def holds(self, claim):
        left, right = claim.left, claim.right
        if left.varies or right.varies or claim.op == "<~":
            return every([some([at_most(x, y) for y in self.size(right)]) for x in self.size(left)])
        if left.op == "ceil" and left.args[0] is right and claim.op == "=":
            return is_integral(right) or z3.IsInt(real(self.constant(right)))
        if claim.op == "<" and is_integral(left) and is_integral(right):
            return apply(operator.le, plus(self.constant(left), 1), self.constant(right))
        return apply(RELATIONS[claim.op], self.constant(left), self.constant(right))

    def given(self, hypothesis):
        guards = [negated(self.holds(claim)) for claim in (*hypothesis.when, *hypothesis.provided)]
        return some([*guards, self.holds(hypothesis.claim)])

    def fails(self, position):
        goal = self.statement.goals[position]
        if goal.claim.op != "<~" and (goal.claim.left.varies or goal.claim.right.varies):
            raise NotEncodable("a goal with an explicit constant")
        lemmas = [self.given(h) for h in self.statement.hypotheses if 0 < h.after <= position]
        return every([*lemmas, *map(self.holds, goal.when), negated(self.holds(goal.claim))])

    def counterexample(self, positions):
        """Satisfiable if one of these goals fails."""
        failure = some([self.fails(position) for position in positions])
        if failure is False:
            return False
        setting = [self.holds(claim) for claim in self.statement.assumptions]
        inner = [failure]
        for hypothesis in self.statement.hypotheses:
            claim = hypothesis.claim
            if not hypothesis.after and claim.left not in self.bounds:
                (inner if has("quantity", claim.left, claim.right) else setting).append(
                    self.given(hypothesis)
                )
        opened = [name for name in self.unknowns if name in self.chosen]
        setting += [limits for name, limits in self.ranges.items() if name not in opened]
        failure = every(inner)
        if opened and not is_known(failure):
            quantities = [x for name, tiers in self.unknowns.items() if name.op == "quantity" for x in tiers]
            quantities += self.margins
            failure = z3.Exists(quantities, failure) if quantities else failure
            allowed = every([self.ranges.get(name, True) for name in opened])
            failure = z3.ForAll(
                [x for name in opened for x in self.unknowns[name]], z3.Implies(allowed, failure)
            )
        return every([*setting, failure])


def under_poly(*terms):
    powers = [part for part in subterms(*terms) if part.op == "pow" and has("degree", part.args[1])]
    return tuple(name for name in variables(*(power.args[0] for power in powers)) if name.op in SCALES)


def queries(statement, *, per_goal, presolved, integers):
    """The statement is true if none of these is satisfiable."""
    picked = under_poly(*(choice.value for choice in statement.choices if choice.value))
    fixed = [picked + under_poly(goal.claim.right) for goal in statement.goals]
    encodings = {scales: Encoding(statement, scales, integers, presolved) for scales in fixed}
    if any(choice.value is None for choice in statement.choices):
        # One choice has to meet all the goals.
        formulas = [encodings[max(fixed, key=len)].counterexample(range(len(fixed)))]
    elif per_goal:
        formulas = [encodings[scales].counterexample([i]) for i, scales in enumerate(fixed)]
    else:
        formulas = [
            some(
                encoding.counterexample([i for i, other in enumerate(fixed) if other == scales])
                for scales, encoding in encodings.items()
            )
        ]
    # Where Python's arithmetic has settled everything, z3 is still asked once.
    return [formula for formula in formulas if formula is not False] or [False]
