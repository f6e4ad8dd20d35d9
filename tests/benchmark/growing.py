"""Theorems that grow with a size n. Each shape gives a whole file, in a true and a false form."""

from drawn import block

CHAIN = """\
kind method { error, cost }

estimate start: method {
  small h
  given error <~ h^2
  given cost <~ 1/h
}
"""


def each(pattern, n, joint):
    return joint.join(pattern.format(i=i) for i in range(1, n + 1))


def hypotheses(role):
    """The x_i are quantities under `given`, and scales under `assume`."""

    def shape(n, true):
        scales = "y{i}" if role == "given" else "x{i}, y{i}"
        return [
            f"large z, {each(scales, n, ', ')}",
            *(f"{role} x{i} <~ y{i} + z" for i in range(1, n + 1)),
            *(f"assume y{i} <~ z" for i in range(1, n + 1)),
            f"show {each('x{i}', n, ' * ')} <~ z^{n if true else n - 1}",
        ]

    return shape


def quantities(n, true):
    return [
        "large z",
        *(f"given y{i} <~ z; given x{i} <~ y{i} + z" for i in range(1, n + 1)),
        f"show {each('x{i}', n, ' * ')} <~ z^{n if true else n - 1}",
    ]


def sums(n):
    return each("(x{i} + y{i})", n, " * ")


def factors_max(n, true):
    last = f"{'max' if true else 'min'}(x{n}, y{n})"
    return [
        f"positive {each('x{i}, y{i}', n, ', ')}",
        f"show {sums(n)} <~ {each('max(x{i}, y{i})', n - 1, ' * ')} * {last}",
    ]


def factors_power(n, true):
    return [
        f"large z, {each('x{i}, y{i}', n, ', ')}",
        *(f"assume x{i} <~ z, y{i} <~ z" for i in range(1, n + 1)),
        f"show {sums(n)} <~ z^{n if true else n - 1}",
    ]


def factors_product(n, true):
    return [
        f"large {each('x{i}, y{i}', n, ', ')}",
        f"show {sums(n)} <~ {each('x{i} * y{i}', n - 1, ' * ')} * x{n}" + (f" * y{n}" if true else ""),
    ]


def exact_chain(n, true):
    return [
        "small h",
        r"given \|u_{0}\| <= h",
        *(rf"given \|u_{{{i}}}\| <= \|u_{{{i - 1}}}\| + h" for i in range(1, n + 1)),
        rf"show \|u_{{{n}}}\| <= {n + 1 if true else n}*h",
    ]


def remainders(n, true):
    return [
        f"small h; real {each('x{i}', n, ', ')}",
        *(f"given x{i} = h + O(h^2)" for i in range(1, n + 1)),
        f"show {each('x{i}', n, ' + ')} = {n}*h + O(h^{2 if true else 3})",
    ]


def sources(n, true):
    return [
        f"small h; large m: int; quantity e[k], {each('b{i}[k]', n, ', ')}",
        *(f"given b{i}[k] <= h for k >= 0" for i in range(1, n + 1)),
        f"given e[0] <= h; given e[k + 1] <= e[k]/2 + {each('b{i}[k]', n, ' + ')} for k >= 0",
        f"show e[m] <~ h^{1 if true else 2}",
    ]


def flat(shape):
    return lambda name, n, true: block(name, true, shape(n, true))


def chain(declarations, rate, steps):
    """Each arrow adds a term to the error and multiplies the cost. `steps` gives the arrows and the path."""

    def shape(name, n, true):
        def arrow(label, scale):
            lines = [
                *declarations,
                f"large {scale}: int",
                f"given error <~ source.error + {scale}^-{rate}",
                f"given cost <~ {scale} * source.cost",
            ]
            return f"arrow {label}: method -> method {{\n" + "".join(f"  {line}\n" for line in lines) + "}\n"

        arrows, path = steps(arrow, n)
        lines = [
            *declarations,
            "small eps",
            f"path start -> {path}",
            "choose h = sqrt(eps)",
            *(f"choose M{i} = eps^(-1/{rate})" for i in range(1, n + 1)),
            "show error <~ eps",
            f"show cost <~ eps^-(1/2 + {n if true else n - 1}/{rate})",
        ]
        return "\n".join([CHAIN, *arrows, block(name, true, lines)])

    return shape


def distinct(arrow, n):
    return [arrow(f"step{i}", f"M{i}") for i in range(1, n + 1)], each("step{i}", n, " -> ")


def repeated(arrow, n):
    return [arrow("step", "M")], each("step(M = M{i})", n, " -> ")


SYMBOLIC = ("param s", "assume s > 0")
SHAPES = {
    "hypotheses": {
        "hypotheses_given": flat(hypotheses("given")),
        "hypotheses_assumed": flat(hypotheses("assume")),
        "hypotheses_on_quantities": flat(quantities),
    },
    "factors": {
        "factors_against_max": flat(factors_max),
        "factors_against_power": flat(factors_power),
        "factors_against_product": flat(factors_product),
    },
    "lines": {
        "exact_chain_of_norms": flat(exact_chain),
        "sum_of_remainders": flat(remainders),
        "sources_of_a_recursion": flat(sources),
    },
    "arrows": {
        "arrows_numeric": chain((), "2", distinct),
        "arrows_symbolic": chain(SYMBOLIC, "s", distinct),
        "arrows_repeated": chain(SYMBOLIC, "s", repeated),
    },
}


def variants(group):
    """Each variant's name, and the function from a size to its source."""
    for name, shape in SHAPES[group].items():
        for true in (True, False):
            label = f"{name}_{'true' if true else 'false'}"
            yield label, lambda n, shape=shape, label=label, true=true: shape(label, n, true)
