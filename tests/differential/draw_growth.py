"""Theorems in one free scale, with logs, slack, poly, exponentials and sums. Each quantity has one upper
bound, and every line grows with the quantities in it.
"""

from fractions import Fraction

from drafting import block, combination, height, power, scaled, substitute, variation

A_RANGES = ["a > 0", "a > 0", "a >= 1", "a > 1", "0 < a <= 1", "0 < a < 1", "1 <= a <= 2"]
B_RANGES = ["b >= 0", "b > 0", "b >= a", "b > a", "0 < b <= a", "0 <= b < a", "b = a", "1 <= b <= 2"]


def opening(rng):
    """The first lines, and the free scale written so that it is large."""
    name, kind = rng.choice([("eps", "small"), ("n", "large")])
    lines = ["param a, b", f"assume {rng.choice(A_RANGES)}, {rng.choice(B_RANGES)}", f"{kind} {name}"]
    return lines, height(name, kind)


def rising_factors(t):
    """From 1 upwards."""
    logs = [power(f"log({t})", c) for c in ("1/2", "1", "3/2", "2", "3", "9")]
    return [f"log(log({t}))", *logs, *(power(t, c) for c in ("1/8", "1/2", "1", "2", "4"))]


def ladder(lines, left, right, factors):
    bounds = [
        *(scaled(right, f"({f})^-1") for f in reversed(factors)),
        right,
        *(scaled(right, f) for f in factors),
    ]
    return [block([*lines, f"show {left} <~ {bound}"]) for bound in bounds]


def confuse_parameters(rng, text):
    return substitute(text, rng.choice([{}, {}, {"b": "a"}, {"a": "2"}, {"b": "2"}]))


def logs(rng):
    lines, t = opening(rng)
    bases, values = [t], {}
    if rng.random() < 0.5:
        values["M"] = power(
            f"{power(f'log({t})', rng.choice(['1', '2', '-1', 'b']))} * ({t})", rng.choice("12a")
        )
        values["M"] = rng.choice([values["M"], f"{power(t, '1/a')} * log({t})"])
        lines += ["large M: int", f"choose M = {values['M']}"]
        bases.append("M")

    def leaf():
        base = rng.choice(bases)
        log = rng.choice([f"log({base})"] * 3 + [f"log(log({base}))", f"log({power(base, 'a')} + 2)"])
        log = power(log, rng.choice(["1", "1", "2", "-1", "1/2", "a", "b", "b - a"]))
        plain = power(base, rng.choice(["1", "-1", "-1/2", "a", "-a", "b", "-b", "a - b"]))
        return rng.choice([log, plain, f"{plain} * {log}", f"{plain} * {log}"])

    left = bound = combination(rng, leaf, rng.randint(1, 2))
    if rng.random() < 0.6:
        loss = rng.choice(["", "", power(rng.choice(bases), "sigma"), f"poly(log({t}))", f"poly({t})"])
        allowed = rng.choice([loss, loss, "", power(t, "sigma/2"), f"poly(log({t}))"])
        lines += ["slack sigma"] * ("sigma" in loss + allowed)
        lines.append(f"given u <~ {scaled(bound, loss) if loss else bound}")
        left = power("u", exponent := rng.choice(["1", "2", "a"]))
        bound = power(bound, exponent) + (f" * {allowed}" if allowed else "")
    right = confuse_parameters(rng, variation(rng, substitute(bound, values)))
    return ladder(lines, left, right, rising_factors(t))


def exponentials(rng):
    lines, t = opening(rng)

    def rate():
        return rng.choice(["a", "a", "b", "2", "1/2", "(a + b)", "3*a"])

    if rng.random() < 0.4:
        root = rng.choice([1, 1, 2, 3])
        depth = power("N", Fraction(1, root))
        decay = rng.choice([f"exp(-{rate()} * {depth})", f"2^(-{rate()} * {depth})", f"3^(-{depth})"])
        enough = f"{rng.choice(['1', '2', 'a', '1/a', '2/a'])} * {rng.choice(['log', 'log2'])}({t})"
        lines.append("large N: int" if root == 1 else "large N")
        lines += [
            f"given u <~ {power('N', rng.choice('012b'))} * {decay}",
            f"choose N = {power(enough, root)}",
        ]
        return ladder(lines, "u", power(t, rng.choice(["-1", "-2", "-a", "-b/a"])), rising_factors(t))

    arguments = [f"({t})", f"({t})", f"sqrt({t})", f"sqrt(log({t}))", f"log({t})^2", f"({t}) * log({t})"]
    arguments = rng.sample(arguments, 2)

    def leaf():
        exponent = f"{rng.choice(['', '-', '-'])}{rate()} * {rng.choice(arguments)}"
        growth = rng.choice([f"exp({exponent})"] * 3 + [f"2^({exponent})", f"4^({exponent})"])
        plain = power(t, rng.choice(["1", "-1", "a", "-b"]))
        log = rng.choice([f"log(exp({rate()} * ({t})) + {t})", f"log(exp({t}))", f"log(2^({t}))"])
        return rng.choice([growth, growth, f"{plain} * {growth}", plain, log])

    left = combination(rng, leaf, rng.randint(1, 2))
    factors = [*rising_factors(t), f"exp(sqrt({t}))", *(f"exp({c} * ({t}))" for c in ("1/2", 1, 2))]
    return ladder(lines, left, confuse_parameters(rng, variation(rng, left)), factors)


def sums(rng):
    lines, t = opening(rng)
    if rng.random() < 0.3:
        exponent = rng.choice(["-a", "-b", "a - 1", "b - a - 1", "-1", "-1/2", "a"])
        lines.append(f"let K = ceil({power(t, rng.choice(['1', '2', 'a']))})")
        left, last_term = f"sum(k = 1..K, {power('k', exponent)})", f"K * {power('K', exponent)}"
    else:
        rate = rng.choice(["a", "-a", "b", "-b", "(a - b)", "(b - a)", "(a - 1)", "(b - a)/2"])
        term = f"2^({rate} * l)" + rng.choice(["", "", " * (l + 1)", " * (l + 1)^2", " / (l + 1)"])
        lines.append(f"let L = ceil(log2({t}){rng.choice(['', ' / a', ' * 2'])})")
        left, last_term = f"sum(l = 0..L, {term})", substitute(term, {"l": "L"})
    right = rng.choice([last_term, last_term, f"1 + {last_term}", "1", power(t, rng.choice(["a", "b", "1"]))])
    if rng.random() < 0.3:
        left, right = right, left
    return ladder(lines, left, right, rising_factors(t))
