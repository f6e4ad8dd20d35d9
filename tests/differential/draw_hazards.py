"""Lines that are easy to misread: members, signs, clamping, logs near 1, and givens that cannot all hold."""

from drafting import block, power, steps
from draw_powers import open_choices
from reading import renamed


def members(rng):
    """A family with bounds on every member, on one, and from one to the next."""
    slope, start, relation = rng.choice([0, 1, 1, 2]), rng.randint(0, 2), rng.choice(["<~", ">~"])
    factor, shift = rng.choice(["", "", " * N", " / N"]), rng.choice([1, 1, 2])
    every = f"given f(j) {relation} N^({slope}*j + {start})"
    one = f"given f({rng.choice(['0', '1', '3', 'max(r, 1)', 'min(r, 2) + 1'])}) {relation} N^{start + 2}"
    recursion = f"given f(j + {shift}) {rng.choice(['<~', '>~'])} f(j){factor}"
    givens = rng.choice(
        [[every], [every, recursion], [every, recursion], [one], [one, recursion], [every, one]]
    )
    head, argument = rng.choice(
        [([], rng.choice(["0", "1", "2", "log2(4)", "max(1, 2)", "ceil(3/2)"]))] * 4
        + [(["slack sigma"], "ceil(1/sigma)"), (["param r: int", "assume 0 <= r <= 2"], "r + 1")]
    )
    if "sigma" in argument:
        givens = [f"given f(j) {relation} N^{start + 1}"]
    file, r = "", {} if "r" in argument.split() else {"r": str(rng.randint(0, 3))}
    if rng.random() < 0.3:
        file = block(
            ["param r: int", "assume r >= 0", "large N", *(g.replace("f(", "g(") for g in givens)],
            "lemma bounds",
        )
        givens = [f"use bounds(r = {r.get('r', 'r')}, g = f)"]
    else:
        givens = [renamed(given, r) for given in givens]
    exponents = range(-3, 6) if relation == "<~" else range(5, -4, -1)
    return [
        file + block([*head, "large N", *givens, f"show f({argument}) {relation} {power('N', c)}"])
        for c in exponents
    ]


def sequences(rng):
    """One sum of powers of a sequence against another."""
    p, q = rng.choice([(1, 1), (1, 2), (1, 3), (2, 1), (2, 2), (2, 4)])
    weight = rng.choice(["", "", " / i", " * i"]) if q >= p else ""  # otherwise a log could decide
    member, relation = rng.choice(["x_i", "x[i]"]), rng.choice(["<~", "<~", "<="])
    lines = ["large K: int", "large T", *["quantity x[i]"] * (relation == "<=" or member == "x[i]")]
    first, second = (member if k == 1 else f"{member}^{k}" for k in (p, q))
    lines.append(f"given sum(i = 1..K, {first}) {relation} {power('T', p)}")
    goal = f"show sum(i = 1..K, {second}{weight}) {relation} {power('T', q)}"
    return [block([*lines, f"{goal} * {power('K', c)}"]) for c in range(-3, 3)]


def named_terms(rng):
    """Means and probabilities that differ only in their argument."""
    term = rng.choice([r"\mathbb{{E}}[{}]", r"\mathbb{{P}}({})", "P({})"]).format
    givens = [f"given {term(name)} <~ {power('n', -rng.randint(1, 3))}" for name in "AB"]
    goal = rng.choice([term("A"), term("B"), f"{term('A')} + {term('B')}"])
    return [block(["large n", *givens, f"show {goal} <~ {power('n', c)}"]) for c in range(-4, 0)]


def zeros(rng):
    """A factor that cancels only if it is not zero."""
    lines = [
        "small h",
        "quantity q, r",
        f"given q * r <~ {rng.choice(['q', 'q', 'q^2'])} * {power('h', rng.randint(1, 3))}",
    ]
    lines += rng.sample(
        ["given q >~ h^2", "given q <~ 1", "given q <~ h * r", "given r <~ h", "given q ~ r"],
        rng.randint(0, 2),
    )
    goal = rng.choice(["r <~ {}", "r <~ {}", "q * r <~ {}", "r <~ q * {}", "q * r / q <~ {}"])
    return [block([*lines, f"show {goal.format(power('h', c))}"]) for c in range(6, -4, -1)]


def signs(rng):
    """Exact givens, in which the sign of a quantity or of a coefficient decides."""
    assumption, coefficient = rng.choice(
        [
            ("a^2 < 1", "1 - a^2"),
            ("0 <= a < 1", "1 - a"),
            ("-1 <= a <= 1/2", "a - 1"),
            ("1 <= a <= 2", "1 - a"),
            ("-1 <= a <= 1", "a"),
        ]
    )
    k = rng.randint(1, 3)
    givens = rng.choice(
        [
            [f"q <= {k} * h + ({coefficient}) * r"],
            [f"q <= {k} * h + ({coefficient}) * r", "r <= h"],
            [f"q * ({coefficient}) <= {k} * h"],
            [f"q * ({coefficient}) <= {k} * h"],
            [f"r + q^2 <= {k} * h * q"],
            [f"q * r <= {k} * h * r", *rng.choice([[], ["r >= h"]])],
            [f"r = {rng.choice(['0', 'h', '-h'])}", f"q <= {k} * r + h"],
        ]
    )
    lines = ["param a", f"assume {assumption}"] * ("a" in "".join(givens)) + ["small h"]
    lines += [f"{rng.choice(['quantity', 'quantity', 'real'])} {name}" for name in "qr"]
    lines += [f"given {given}" for given in givens]
    if rng.random() < 0.5:
        return [block([*lines, f"show q <~ {power('h', c)}"]) for c in (2, 1, 0)]
    return [block([*lines, f"show q <= {c} * h"]) for c in steps(0, 6, 2)[1:]]


def clamping(rng):
    """A choice that leaves its range by a constant factor; or an open one, under exact goals."""
    k, order = rng.choice(["1/2", "2", "3", "4"]), rng.randint(1, 2)
    scale, value, size = rng.choice([("small h", f"{k} * eps", "h"), ("large h", f"1/({k} * eps)", "(1/h)")])
    given, file = f"given error <= {rng.randint(1, 3)} * {power(size, order)}", ""
    lines = ["small eps", scale, given, f"choose h = {value}"]
    goal = rng.choice(["error <= {}", "error <= {} * eps", f"{size} <= {{}}", f"eps <= {{}} * {size}"])
    if rng.random() < 0.3:
        lines[-1:] = ["choose h", f"show error <= {power('eps', order)}"]
        goal = f"eps <= {{}} * {size}"
    elif "error" in goal and rng.random() < 0.5:
        file = block(
            [scale, given, given.replace("given", "show")], f"{rng.choice(['lemma', 'theorem'])} bound"
        )
        lines = ["small eps", f"use bound(h = {value}, error = error)"]
    constants = ["1/8", "1/4", "1/2", 1, "3/2", 2, 3, 4, 6, 8, 9, 12, 16, 18, 27, 32, 48]
    return [file + block([*lines, f"show {goal.format(c)}"]) for c in constants]


def logs_near_one(rng):
    """Logs that are exact, beside those that are floored."""
    scales, small = rng.choice(
        [(["small h"], "h"), (["large T, d"], "T/d"), (["small h", "large T"], "h*T"), (["positive x"], "x")]
    )
    logs = [f"log(1 + {small})"] * 3 + [
        f"log(1 + ({small})^2)",
        f"log({small})^2",
        f"abs(log({small}))",
        f"log(2 + {small})",
    ]
    plain = ["1", small, f"min(1, {small})", f"1 + {small}"]
    left, right = rng.sample([rng.choice(logs), rng.choice(logs + plain * 2)], 2)
    if rng.random() < 0.3:
        scales, left = [*scales, f"given R <~ {left}"], "R"
    factor = "1/h" if small == "h" else f"max({small}, 1/({small}))"
    return [block([*scales, f"show {left} <~ ({right}) * {power(factor, c)}"]) for c in steps(-2, 3, 2)]


def tangents(rng):
    """Exact bounds on log and exp, most of which touch."""
    k = rng.randint(2, 3)
    claim = rng.choice(
        [
            "log(x) <= x - 1",
            f"log(x) <= {k} * (x^(1/{k}) - 1)",
            f"log(1 + {k} * x) <= {k} * x",
            "1 + x <= exp(x)",
            "1 - 1/x <= log(x)",
        ]
    )
    kind = rng.choice(["positive", "small", "large"])
    return [block([f"{kind} x", f"show {claim}{margin}"]) for margin in (" - 1", " - 1/4", "")]


def contradictions(rng):
    """From givens that cannot all hold to givens that just can. The goal is one of them."""
    k = rng.randint(1, 3)
    bound, goal = f"given q <~ {power('N', -k)}", f"show q <~ {power('N', -k)}"
    lines = rng.choice(
        [
            [bound, "given q >~ {}", goal],
            [bound, "given r <~ q * N", "given r >~ {}", goal],
            [bound, f"given 1/({{}}) >~ q * {rng.choice([4, 8])}^log2(1/q)", goal],
            [bound, "given q * {} <~ q", "given r >~ N * q", goal],
            [
                "quantity r",
                f"{bound} provided {rng.choice(['r >= 1', 'r >~ 1', 'r <= 1'])}",
                *rng.choice([[], ["given r ~ 1"], ["given r >~ N"]]),
                "given q >~ {}",
                "show q >~ {}",
            ],
            [
                f"given f(j) <~ {power('N', -k)}",
                f"given f({rng.choice(['j + 1', '2*j', '3'])}) >~ {{}}",
                "show f(0) <~ 1",
            ],
            ["use upper(q = q)", "given q >~ {}", goal],
        ]
    )
    file = block(["large N", bound], "lemma upper") * ("use" in lines[0])
    return [
        file + block(["large N", *(line.format(power("N", c)) for line in lines)]) for c in range(2, -8, -1)
    ]


def collapsing(rng):
    """Conditions that hold the scales between constants if a parameter is small enough."""
    least, slack = rng.choice(["1", "1/2", "1/1000"]), rng.choice(["", " + s"])
    lines = [
        *["slack s"] * bool(slack),
        "large N, M",
        f"given N <~ M^(a{slack})",
        f"assume {power('M', least)} <~ N",
    ]
    lines.append(f"show M <~ M^((a{slack})/({least}))")
    return [block(["param a", f"assume {a}", *lines]) for a in ("a > 0", f"a >= {least}")]


def best_rates(rng):
    """The cheapest choice, among powers, exponentials or members of a family."""
    if rng.random() < 0.4:
        return [open_choices(rng)[0].rpartition("show")[0] + "minimize cost\n}\n"]
    if rng.random() < 0.5:
        head, base = rng.choice(
            [
                (["param a", "assume 0 < a < 1"], rng.choice(["a", "(1 - a)", "(1/(1 + a))"])),
                (["param a, b", "assume a > 0, b >= 1, a*b < 1"], rng.choice(["a", "(1 - a)", "(a*b)"])),
                (["param a", "assume a^2 < 1"], "((1 - a^2)/2)"),
            ]
        )
        lines = [
            *head,
            "small eps",
            "large n",
            f"given error <~ {base}^n",
            f"given cost <~ {rng.randint(2, 4)}^n",
        ]
        return [block([*lines, "choose n", "show error <~ eps", "minimize cost"])]
    member = rng.choice(["2", "max(1, 2)", "log2(4)", "1 + 1"])
    first, second = (power("h", -rng.randint(1, 5)) for _ in range(2))
    lines = [
        "small eps, h",
        f"given f(2) <~ {first}",
        f"given cost <~ f({member})",
        f"given cost <~ {second}",
    ]
    return [block([*lines, "choose h", f"show {power('h', rng.randint(1, 2))} <~ eps", "minimize cost"])]
