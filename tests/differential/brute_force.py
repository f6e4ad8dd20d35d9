"""Formulas as numbers, with the floors, clamping and rounding of the language. It tests the oracles."""

import ast

import mpmath
from solving import OPERATORS

FUNCTIONS = {"min": min, "max": max, "sqrt": mpmath.sqrt, "exp": mpmath.exp, "ceil": mpmath.ceil}


def value(theorem, node, point):
    """Each quantity is as large as its given allows."""

    def of(part):
        return value(theorem, part, point)

    match node:
        case ast.Constant(number):
            return mpmath.mpf(number)
        case ast.Name(name) if name in point:
            return mpmath.mpf(point[name])
        case ast.Name(name) if name in theorem.values:
            clamp = {"small": min, "large": max}.get(theorem.scales.get(name))
            chosen = clamp(of(theorem.values[name]), mpmath.mpf(1)) if clamp else of(theorem.values[name])
            return mpmath.ceil(chosen) if name in theorem.integers else chosen
        case ast.Name(name):
            return of(theorem.upper_bounds()[name])
        case ast.UnaryOp(ast.USub(), operand):
            return -of(operand)
        case ast.BinOp(base, ast.Pow(), exponent):
            return of(base) ** of(exponent)
        case ast.BinOp(left, op, right):
            return OPERATORS[type(op)](of(left), of(right))
        case ast.Call(ast.Name("log" | "log2" as function), [argument]):
            return max(mpmath.mpf(1), mpmath.log(of(argument))) / (mpmath.log(2) if function == "log2" else 1)
        case ast.Call(ast.Name("sum"), [ast.Name(index), first, last, term]):
            levels = range(int(of(first)), int(of(last)) + 1)
            return mpmath.fsum(value(theorem, term, point | {index: level}) for level in levels)
        case ast.Call(ast.Name(function), arguments):
            return FUNCTIONS[function](*map(of, arguments))


def ratio(theorem, point):
    """Left over right, in the first goal."""
    goal = theorem.goals[0]
    return value(theorem, goal.left, point) / value(theorem, goal.right, point)
