"""Theorems drawn from a seed. Each is true or false by construction, and says which by its keyword."""

import random
from fractions import Fraction

# How fast a scale reduces its term of the error: (rate, integer parameters, real parameters, assumption).
RATES = (
    ("(s{i} - 1)", "s{i}", "", "s{i} >= 2"),
    ("(r{i} - 2)", "r{i}", "", "r{i} >= 3"),
    ("(r{i} - l{i})", "r{i} l{i}", "", "r{i} > l{i} >= 1"),
    ("(r{i}/m{i})", "r{i} m{i}", "", "r{i} >= 1, m{i} >= 1"),
    ("alpha{i}", "", "alpha{i}", "alpha{i} > 0"),
)
SLIPS = ("unpaid", "no_slack", "cheap")


def block(name, true, lines):
    body = "".join(f"  {line}\n" for line in lines if line)
    return f"{'theorem' if true else 'refute'} {name} {{\n{body}}}\n"


def parameters(rng, count):
    """Each scale's rate, the weights (at i, i its cost; at i + 1, i its payment), and their declarations."""
    while True:
        rates = [[part.format(i=i + 1) for part in rng.choice(RATES)] for i in range(count)]
        integers = [name for rate in rates for name in rate[1].split()]
        reals = [name for rate in rates for name in rate[2].split()]
        # Some payments and costs get a parameter, so that there are five to eight in all.
        weights = [(i, j) for j in range(count) for i in range(j, min(j + 2, count))]
        spare = rng.randint(5, 8) - len(integers) - len(reals)
        if 0 <= spare <= len(weights):
            break
    assumptions = [rate[3] for rate in rates]
    weight = {place: str(rng.randint(1, 3)) for place in weights}
    for number, place in enumerate(rng.sample(weights, spare), 1):
        reals.append(f"beta{number}")
        assumptions.append(f"beta{number} >= 0")
        weight[place] = f"({weight[place]} + beta{number})"
    declarations = [
        integers and f"param {', '.join(integers)}: int",
        reals and f"param {', '.join(reals)}",
        f"assume {', '.join(assumptions)}",
    ]
    return [rate[0] for rate in rates], weight, declarations


def balanced(rates, payments, margin, unpaid):
    """The exponents of the choices. With `unpaid`, the last one forgets the scale before it."""
    exponents = []
    for rate in rates:
        debts = [f" + {payment}*{exponent}" for payment, exponent in zip(payments, exponents, strict=False)]
        if unpaid and len(debts) == len(payments):
            debts.pop()
        exponents.append(f"({margin}{''.join(debts)})/{rate}")
    return exponents


def paper_like(rng, name, slip):
    """Like Theorem 4.2: each scale's term of the error is amplified by the scales before it."""
    count = rng.randint(2, 4)
    rates, weight, declarations = parameters(rng, count)
    small = [rng.random() < 0.5 for _ in range(count)]
    scales = [f"{'h' if small[i] else 'N'}{i + 1}" for i in range(count)]

    def grows(i, exponent, up=True):
        return f"{scales[i]}^{'-' if small[i] == up else ''}{exponent}"

    error = grows(count - 1, rates[-1], up=False)
    for i in reversed(range(count - 1)):
        error = f"{grows(i, rates[i], up=False)} + {grows(i, weight[i + 1, i])} * ({error})"
    margin = "1" if slip == "no_slack" else f"1 + sigma/{rng.randint(1, 4)}"
    payments = [weight[i + 1, i] for i in range(count - 1)]
    exponents = balanced(rates, payments, margin, unpaid=slip == "unpaid")
    costs = [f"{weight[i, i]}*{exponent}" for i, exponent in enumerate(exponents)]
    total = " + ".join(costs[:-1]) if slip == "cheap" else " + ".join(costs)
    if not slip:  # as in a paper, the stated rate has all the slack that the choices were given a share of
        total = total.replace(margin, "1 + sigma")
    poly = rng.choice(("", "poly(d) * "))
    logarithm = f"log({'1/' if small[0] else ''}{scales[0]})"
    large = [scale for scale in scales if scale[0] == "N"] + ["d"] * bool(poly)
    return block(
        name,
        not slip,
        [
            *declarations,
            "slack sigma",
            f"small {', '.join(['eps', *(scale for scale in scales if scale[0] == 'h')])}",
            large and f"large {', '.join(large)}: int",
            f"given error <~ {poly}{logarithm} * ({error})",
            f"given cost <~ {poly}{' * '.join(grows(i, weight[i, i]) for i in range(count))}",
            *(f"choose {scales[i]} = eps^{'' if small[i] else '-'}({exponents[i]})" for i in range(count)),
            f"show error <~ {poly}eps",
            f"show cost <~ {poly}eps^-({total})",
        ],
    )


def numeric(rng, name, slip):
    """The same balance with numbers for exponents, and without logs or slack."""
    count = rng.randint(2, 4)
    terms, exponents = [], []
    for i in range(count):
        rate, payments = Fraction(rng.randint(1, 8), 2), [rng.randint(1, 3) for _ in range(i)]
        factors = [f"N{j}^{payment}" for j, payment in enumerate(payments)]
        terms.append(" * ".join([*factors, f"N{i}^(-{rate})"]))
        exponents.append((1 + sum(map(Fraction.__mul__, exponents, payments))) / rate)
    costs = [rng.randint(1, 3) for _ in range(count)]
    total = sum(map(Fraction.__mul__, exponents, costs))
    if slip == "cheap":
        total *= Fraction(9, 10)
    elif slip:
        exponents[-1] *= Fraction(9, 10)
    return block(
        name,
        not slip,
        [
            "small eps",
            f"large {', '.join(f'N{i}' for i in range(count))}: int",
            f"given error <~ {' + '.join(terms)}",
            f"given cost <~ {' * '.join(f'N{i}^{cost}' for i, cost in enumerate(costs))}",
            f"choose {', '.join(f'N{i} = eps^(-{exponent})' for i, exponent in enumerate(exponents))}",
            "show error <~ eps",
            f"show cost <~ eps^(-{total})",
        ],
    )


FAMILIES = {"paper_like": paper_like, "numeric": numeric}


def drawn(family, seed, count, start=0):
    """Every fourth theorem has a slip."""
    blocks = []
    for number in range(start, start + count):
        rng = random.Random(f"{family} {seed} {number}")
        slip = SLIPS[number // 4 % len(SLIPS)] if number % 4 == 3 else ""
        blocks.append(FAMILIES[family](rng, f"{family}_{number}", slip))
    return "\n".join(blocks)
