"""Theorems in several scales. They are well formed by construction: each quantity is bounded by earlier ones
only, each condition bounds a scale by an earlier one, and only the positive parameter `a` divides.
"""

from drafting import block, combination, height, power, scaled, steps, substitute, variation

SCALES = {"eps": "small", "h": "small", "N": "large", "M": "large", "x": "positive"}
NUMBERS = ["1", "1", "2", "3", "1/2", "3/2"]
POSITIVE = ["a", "a", "2*a", "a + 1", "1/a", "a/(a + 1)", "1/(2*a + 1)", "min(a, 1)"]
ANY_SIGN = ["b", "b", "a - b", "1 - a", "a*b", "b/a", "max(a, b)"]
REAL_B = ["b > 0", "b >= 0", "0 <= b <= 1", "b > a", "b <= a", "a*b >= 1", "1 <= b <= 2", "a^2 + b^2 <= 9"]
INTEGER_B = ["b > 0", "b > a", "0 < b < a", "2*b > a", "0 <= b < 3", "b >= 0, b != 1", "2*b = a"]


class Draft:
    def __init__(self, rng, scales, positive, any_sign=()):
        self.rng, self.scales, self.positive, self.exponents = rng, scales, positive, [*positive, *any_sign]
        self.lines = [f"{SCALES[s]} {s}" + (": int" if s == "M" else "") for s in scales]
        self.values = {}  # the choices, and a typical size for each quantity
        self.quantities = []

    def monomial(self, scales=None):
        scales = scales or self.scales
        factors = [
            power(name, self.rng.choice(["{}", "-({})"]).format(self.rng.choice(self.exponents)))
            for name in self.rng.sample(scales, self.rng.randint(1, min(2, len(scales))))
        ]
        return " * ".join(self.rng.choice([[], [], [], ["3"]]) + factors)

    def bound(self, depth=1):
        return combination(self.rng, self.monomial, depth, self.positive, ratios=True)

    def tall(self, name):
        return power(height(name, SCALES[name]), self.rng.choice(self.positive))

    def add_condition(self):
        one_sided = [name for name in self.scales if SCALES[name] != "positive"]
        if len(one_sided) >= 2:
            relation = self.rng.choice(["<~", ">~", "~"])
            self.lines.append(f"assume {self.tall(one_sided[0])} {relation} {self.tall(one_sided[1])}")

    def add_quantity(self, name):
        first, second = self.bound(), self.monomial()
        if self.quantities:
            first = f"{self.rng.choice(self.quantities)} * {self.monomial()} + {first}"
        givens, self.values[name] = self.rng.choice(
            [([f"<~ {first}"], first)] * 3
            + [
                ([f"<~ {first}", f"<~ {second}"], f"min({first}, {second})"),
                ([f"~ {first}"], first),
                ([f">~ {second}", f"<~ {second} + {first}"], f"{second} + {first}"),
                ([f"* {name} <~ {second} * {name} + {first}"], f"{second} + sqrt({first})"),
                ([f"<~ {first}", f"<~ {second} provided {self.monomial()} <~ 1"], f"min({first}, {second})"),
            ]
        )
        self.lines += [f"given {name} {given}" for given in givens]
        self.quantities.append(name)

    def add_choice(self):
        *free, name = self.scales
        sign = "-" if SCALES[name] == "small" else ""
        # Not `^1`, which the language refuses before a `/`.
        in_range = f"({self.tall(self.rng.choice(free))})^({sign}2/2)"
        value = self.rng.choice([in_range, in_range, f"min({in_range}, {self.monomial(free)})"])
        self.lines.append(f"choose {name} = {value}")
        self.values = {name: value} | self.values

    def goal(self):
        """A left side, and a right side of about its size."""
        left = " * ".join(self.quantities[-self.rng.randint(1, 2) :]) or self.bound(2)
        if self.rng.random() < 0.15:
            left = f"1 / ({left})"
        if self.rng.random() < 0.15:
            return left, self.bound()
        return left, variation(self.rng, substitute(left, self.values))

    def all_heights(self):
        return " * ".join(f"({height(s, SCALES[s])})" for s in self.scales if s not in self.values)


def with_powers(rng, declaration, conditions_on_b):
    scales = rng.sample(list(SCALES), rng.choice([1, 2, 2, 3]))
    draft = Draft(rng, scales, NUMBERS * 2 + POSITIVE, ANY_SIGN)
    if rng.random() < 0.3:
        draft.add_condition()
    for name in ["u", "v"][: rng.choice([0, 1, 1, 2])]:
        draft.add_quantity(name)
    if len(scales) > 1 and rng.random() < 0.5:
        draft.add_choice()
    left, right = draft.goal()

    def rung(condition_on_a, bound):
        return block([*head, f"assume {condition_on_a}", *draft.lines, f"show {left} <~ {bound}"])

    head = [declaration, f"assume {rng.choice(conditions_on_b)}"]
    if rng.random() < 0.5:
        rising = [f"a {relation} {c}" for c in steps(0, 3, 2) for relation in (">=", ">")][1:]
        falling = [f"0 < a {relation} {c}" for c in steps(0, 3, 2)[:0:-1] for relation in ("<=", "<")]
        return [rung(condition, right) for condition in rng.choice([rising, falling])]
    condition = rng.choice(["a > 0", "a > 1", "0 < a <= 1", "1 <= a <= 2", "1/2 < a < 3"])
    return [rung(condition, scaled(right, power(draft.all_heights(), c))) for c in steps(-3, 4, 4)]


def powers(rng):
    return with_powers(rng, "param a, b", REAL_B)


def integers(rng):
    return with_powers(rng, rng.choice(["param a, b: int", "param a: int\n  param b"]), INTEGER_B)


def several_logs(rng):
    scales = rng.sample(["eps", "N", "M"], 2)
    draft = Draft(rng, scales, ["1", "1", "2", "1/2"])
    x, y = (height(name, SCALES[name]) for name in scales)
    logs = [f"log({x})", f"log({y})", f"log(({x}) * ({y}))", f"log({x} + {y})"]

    def leaf():
        log = power(rng.choice(logs), rng.choice(["1", "1", "2", "-1", "1/2"]))
        return rng.choice([log, draft.monomial(), f"{draft.monomial()} * {log}"])

    if rng.random() < 0.3:
        draft.add_condition()
    left = bound = combination(rng, leaf, 2)
    if rng.random() < 0.25:
        left = "u"
        draft.lines.append(f"given u <~ poly({x}) * ({bound})")
        bound = f"poly({rng.choice([x, x, y])}) * ({bound})"
    right = variation(rng, bound.replace(rng.choice(logs), rng.choice(logs)))
    spare = rng.choice(["", f" + {leaf()}"])
    factors = [power(rng.choice(logs[2:]) if abs(c) > 2 else logs[0], c) for c in steps(-3, 3, 2)]
    return [block([*draft.lines, f"show {left} <~ {scaled(right, factor)}{spare}"]) for factor in factors]


def open_choices(rng):
    """An error to meet at least cost, or a sum to balance in two free scales."""
    symbolic = rng.random() < 0.3
    head = ["param a", f"assume {rng.choice(['1 <= a <= 2', 'a >= 1', '1/2 < a < 3'])}"] * symbolic
    exponents = NUMBERS + ["a", "a"] * symbolic

    def term(*signed_scales):
        return " * ".join(power(name, sign + rng.choice(exponents)) for sign, name in signed_scales)

    if rng.random() < 0.6:
        coupling = rng.choice([[("-", "N")], [("-", "N"), ("-", "h")]])
        error = f"{term(('', 'h'))} + {term(*coupling)}"
        cost = rng.choice([term(("", "N"), ("-", "h")), f"{term(('', 'N'))} + {term(('-', 'h'))}"])
        condition = rng.choice([[], [], [f"assume {term(('-', 'h'))} {rng.choice(['<~', '>~'])} N"]])
        lines = [
            "small eps, h",
            "large N: int",
            *condition,
            f"given error <~ {error}",
            f"given cost <~ {cost}",
        ]
        lines += ["choose h, N", "show error <~ eps"]
        return [block([*head, *lines, f"show cost <~ {power('eps', -c)}"]) for c in steps(0, 10, 6)[1:]]
    cost = f"{term(('', 'q'), ('', 'B'))} + {term(('', 'n'), ('-', 'B'))}"
    lines = ["large n, q, B", *rng.choice([[], ["assume q <~ n"]]), f"given cost <~ {cost}", "choose B"]
    share, spare = term(("", "q")), rng.choice(["", f" + {term(('', 'q'))}"])
    return [
        block([*head, *lines, f"show cost <~ {power('n', c)} * sqrt({share}){spare}"])
        for c in steps(0, 3, 12)
    ]
