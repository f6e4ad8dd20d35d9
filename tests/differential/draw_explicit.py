"""Theorems with `<=`. The ladder is the goal's constant, and the sharp one is often on it."""

from drafting import block, power, steps


def mean(rng):
    """Weighted AM-GM, which the coefficients make sharp at x = y unless one is doubled."""
    i, j = rng.randint(1, 2), rng.randint(1, 3)
    kinds = [f"{rng.choice(['positive', 'positive', 'small', 'large'])} {name}" for name in "xy"]
    weight = i * rng.choice([1, 1, 2])
    if rng.random() < 0.5:
        left, right = f"{power('x', i)} * {power('y', j)}", f"{weight} * x^{i + j} + {j} * y^{i + j}"
    else:
        left, right = f"x^({i}/{i + j}) * y^({j}/{i + j})", f"{weight} * x + {j} * y"
    return [block([*kinds, f"show {c} * {left} <= {right}"]) for c in steps(0, 9, 4)[:0:-1]]


def budget(rng):
    """Two sources of error, each given a share of eps."""
    head, constant = rng.choice([([], "1"), ([], "3"), (["param C", "assume C >= 1"], "C")])
    order, root = rng.randint(1, 3), rng.randint(1, 2)
    first, second = (f"{rng.randint(1, 4)} * {constant}" for _ in range(2))
    lines = [*head, "small eps, h", rng.choice(["large N: int", "large N"])]
    lines.append(f"given error <= {constant} * {power('h', order)} + {constant} * {power('N', f'-1/{root}')}")
    lines.append(
        f"choose h = {power(f'eps / ({first})', f'1/{order}')}, N = {power(f'{second} / eps', root)}"
    )
    return [block([*lines, f"show error <= {c} * eps"]) for c in steps(0, 3, 12)[1:]]


def rounding(rng):
    value = power(f"{rng.choice(['1', '2', '3/2', '1/2'])} / eps", rng.randint(1, 2))
    lines = ["small eps", "large N: int", f"choose N = {value}"]
    goal = rng.choice(["N <= {} * " + value, "N <= {} + " + value, "N^2 <= {} * (" + value + ")^2"])
    return [block([*lines, f"show {goal.format(c)}"]) for c in steps(0, 5, 4)[1:]]


def collecting(rng):
    """Terms of different orders, gathered under one constant."""
    name, kind, sign = rng.choice([("h", "small", 1), ("N", "large", -1)])
    orders = sorted(rng.sample(range(1, 5), rng.randint(2, 3)))
    terms = [f"{rng.randint(1, 3)} * {power(name, sign * order)}" for order in orders]
    left = rng.choice([" + ".join(terms), f"max({', '.join(terms)})", f"{terms[0]} - {terms[1]}"])
    return [
        block([f"{kind} {name}", f"show {left} <= {c} * {power(name, sign * orders[0])}"])
        for c in steps(0, 9, 2)[1:]
    ]


def absorbing(rng):
    """An energy estimate, with the quantity on both sides."""
    right = f"{rng.randint(1, 3)} * h * u + {rng.choice([2, 3, 4, 6])} * h^2"
    return [block(["small h", f"given u^2 <= {right}", f"show u <= {c} * h"]) for c in steps(0, 6, 4)[1:]]


def explicit(rng):
    return rng.choice([mean, mean, budget, budget, rounding, collecting, absorbing])(rng)
