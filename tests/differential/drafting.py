"""What the generators share. Each returns a ladder: sources, each weaker than the one before."""

import ast
import re
from fractions import Fraction

from reading import formula, spelling


def block(lines, heading="theorem drawn"):
    return heading + " {\n" + "".join(f"  {line}\n" for line in lines) + "}\n"


def steps(first, last, per_unit):
    return [Fraction(n, per_unit) for n in range(first * per_unit, last * per_unit + 1)]


def power(base, exponent):
    base, exponent = (text if text.isalnum() else f"({text})" for text in (base, str(exponent)))
    return base if exponent == "1" else f"{base}^{exponent}"


def height(name, kind):
    """A formula in the scale that is at least 1."""
    return {"large": name, "small": f"1/{name}", "positive": f"{name} + 1/{name}"}[kind]


def scaled(bound, factor):
    return spelling(formula(f"({bound}) * {factor}"))


def substitute(text, values):
    """The latest name first, since its value may mention the earlier ones."""
    for name, value in reversed(values.items()):
        text = re.sub(rf"\b{name}\b", f"({value})", text)
    return text


def combination(rng, leaf, depth, exponents=("2", "1/2"), ratios=False):
    """Sums, products, powers, minima and maxima of what `leaf` draws."""
    if depth == 0 or rng.random() < 0.2:
        return leaf()
    x, y = (combination(rng, leaf, depth - 1, exponents, ratios) for _ in range(2))
    shapes = [f"{x} + {y}"] * 3 + [f"min({x}, {y})"] * 2 + [f"max({x}, {y})", f"({x}) * ({y})"]
    shapes += [power(f"{x} + {y}", rng.choice(exponents))] + [f"({x}) / ({y} + {leaf()})"] * ratios
    return spelling(formula(rng.choice(shapes)))


class Variation(ast.NodeTransformer):
    """Rewrites a bound as an author might, soundly or not. Exponents and logs stay as they are."""

    def __init__(self, rng):
        self.rng = rng

    def visit(self, node):
        match node:
            case ast.BinOp(base, ast.Pow(), exponent):
                return ast.BinOp(self.visit(base), ast.Pow(), exponent)
            case ast.BinOp(x, ast.Add(), y) | ast.Call(ast.Name("max"), [x, y]):
                shapes = [
                    "{x} + {y}",
                    "max({y}, {x})",
                    "{x}",
                    "{y}",
                    "sqrt({x}^2 + {y}^2)",
                    "sqrt({x} * {y})",
                ]
            case ast.Call(ast.Name("min"), [x, y]):
                shapes = ["min({y}, {x})", "{x}", "{x}^(1/3) * {y}^(2/3)", "1 / (1/{x} + 1/{y})"]
            case ast.Call():
                return node
            case _:
                return self.generic_visit(node)
        x, y = (f"({spelling(self.visit(side))})" for side in (x, y))
        if "poly" in x + y:  # which may not stand in a denominator
            shapes = [shape for shape in shapes if "1/{" not in shape]
        return formula(self.rng.choice(shapes).format(x=x, y=y))


def variation(rng, text):
    return spelling(Variation(rng).visit(formula(text)))
