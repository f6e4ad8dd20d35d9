"""Whole files, whose last theorem rests on the blocks before it."""

from typing import NamedTuple

from drafting import block, height, power, scaled, steps, variation
from reading import renamed

KINDS = {"h": "small", "eps": "small", "tau": "small", "N": "large", "n": "large", "M": "large"}
EXPONENTS = ["1", "1", "2", "3", "1/2"]


class Step(NamedTuple):
    """A file that ends in the block `name`, which takes `data` and bounds `loss` by about `size`."""

    file: str
    name: str
    scales: list[str]  # the free ones
    size: str


def tall(rng, scale, sign=""):
    return power(height(scale, KINDS[scale]), sign + rng.choice(EXPONENTS))


def in_range(rng, scale, by):
    return tall(rng, by, "-" if KINDS[scale] == "small" else "")


def first_step(rng):
    keyword, scales = rng.choice(["lemma", "theorem"]), ["h", "N"]
    data, gain = power("h", rng.choice([*EXPONENTS, "p"])), tall(rng, "N", rng.choice(["", "-"]))
    rest = rng.choice([power("h", "p"), tall(rng, "N", "-"), f"h * {tall(rng, 'N', '-')}"])
    lines = ["param p", "assume p >= 1", "small h", "large N", f"given data <~ {data}"]
    lines.append(f"given loss <~ data * {gain} + {rest}")
    size = f"{data} * {gain} + {rest}"
    if rng.random() < 0.3:
        lines.append(f"choose N = {(value := tall(rng, 'h'))}")
        scales, size = ["h"], renamed(size, {"N": value})
    elif rng.random() < 0.6:
        lines += [
            f"assume N {relation} {tall(rng, 'h')}"
            for relation in rng.sample(["<~", ">~"], rng.choice([1, 1, 2]))
        ]
    when = rng.choice(["", "", "", " when p >= 2", " when p <= 3"])
    lines += [f"show loss <~ {size}{when}"] * (keyword == "theorem" or rng.random() < 0.3)
    return Step(block(lines, f"{keyword} first"), "first", scales, size)


def using(rng, step):
    """The lines of a block that uses the step, its name for the loss, its free scales and the loss's size.

    Its own names are often the step's, so that a binding can capture one.
    """
    own = [rng.choice(["h", "h", "eps"]), *rng.choice([[], ["N"], ["N"], ["n"]])]
    lines = ["param p", f"assume p >= {rng.choice('1112')}", *(f"{KINDS[s]} {s}" for s in own)]
    if len(own) == 2 and rng.random() < 0.4:
        lines.append(f"assume {own[1]} {rng.choice(['<~', '>~'])} {tall(rng, own[0])}")
    values = {"p": rng.choice(["p", "p", "2", "p + 1", "2*p", "(p + 1)/2", "p/2"])}
    as_it_is = rng.random() < 0.25  # so that the step's conditions fall on the host's scales
    for scale in step.scales:
        new_name = "tau" if KINDS[scale] == "small" else "M"
        values[scale] = rng.choice(
            [scale, new_name, *(in_range(rng, scale, rng.choice(own)) for _ in range(3))]
        )
    values |= {scale: scale for scale in step.scales if as_it_is}
    size = renamed(step.size, values)
    noise = tall(rng, own[0], "-") + rng.choice(["", " * " + power(height(own[0], "small"), "-3*p")])
    lines.append(f"given data <~ {noise}")
    quantities = {
        "data": rng.choice([None, "data", "data", "fresh", "data^2", noise]),
        "loss": rng.choice([None, "loss", "loss", "loss"]),
    }
    if quantities["loss"] and rng.random() < 0.25:  # the host's own, on which a theorem puts no trust
        lines += rng.choice([["quantity loss"], [f"given loss <~ {noise}"]])
    bindings = {name: value for name, value in values.items() if value != name}
    bindings |= {name: value for name, value in quantities.items() if value}
    listed = ", ".join(f"{name} = {value}" for name, value in bindings.items())
    lines.append(f"use {step.name}" + f"({listed})" * bool(listed))
    free = list(dict.fromkeys([*own, *(values[s] for s in step.scales if values[s] in KINDS)]))
    return lines, quantities["loss"] or f"{step.name}.loss", free, size


def uses(rng):
    """A lemma or a theorem, used directly or through a second theorem."""
    step = first_step(rng)
    lines, loss, scales, size = using(rng, step)
    if loss == "loss" and rng.random() < 0.5:
        step = Step(
            step.file + block([*lines, f"show loss <~ {size}"], "theorem second"), "second", scales, size
        )
        lines, loss, scales, size = using(rng, step)
    if loss == "first.loss":  # a second step, fed by the first
        gain = tall(rng, scales[0], rng.choice(["", "-"]))
        taken = [f"small {scales[0]}", f"given data <~ {tall(rng, scales[0], rng.choice(['', '-']))}"]
        given = f"loss <~ data * {gain}"
        after = [*taken, f"given {given}", f"show {given}"]
        step = step._replace(file=step.file + block(after, f"{rng.choice(['lemma', 'theorem'])} after"))
        lines, loss, size = [*lines, f"use after(data = {loss})"], "after.loss", f"({size}) * {gain}"
    right, heights = variation(rng, size), " * ".join(f"({height(s, KINDS[s])})" for s in scales)
    return [
        step.file + block([*lines, f"show {loss} <~ {scaled(right, power(heights, c))}"])
        for c in steps(-3, 4, 2)
    ]


def paths(rng):
    """An estimate and arrows, with the choices written, left open, or to be the cheapest."""
    file = "kind solution { error, cost }\n"
    estimate = [
        "param p",
        "assume p >= 1",
        "small h",
        "given error <~ h^p",
        f"given cost <~ {tall(rng, 'h')}",
    ]
    file += block(estimate, "estimate scheme: solution")
    for name, scale in [("average", "N"), ("smooth", "tau")]:
        loss = rng.choice(["", "", f" * {tall(rng, scale)}"])
        lines = [f"{KINDS[scale]} {scale}", f"given error <~ source.error{loss} + {tall(rng, scale, '-')}"]
        lines.append(f"given cost <~ source.cost {rng.choice('+**')} {tall(rng, scale)}")
        if rng.random() < 0.4:
            lines += ["small h", f"assume {tall(rng, scale)} {rng.choice(['<~', '>~'])} 1/h"]
        file += block(lines, f"arrow {name}: solution -> solution")
    arrows = rng.sample([("average", "N"), ("average(N = M)", "M"), ("smooth", "tau")], rng.randint(1, 2))
    head, order = rng.choice([([], "(p = 2)"), ([], "(p = 3/2)"), (["param p", "assume 1 <= p <= 2"], "")])
    lines = [*head, "small eps", " -> ".join([f"path scheme{order}", *(arrow for arrow, _ in arrows)])]
    scales = ["h", *(scale for _, scale in arrows)]
    if rng.random() < 0.4:
        lines += [f"choose {scale} = {in_range(rng, scale, 'eps')}" for scale in scales]
        field = rng.choice(["error", "error", "cost", "scheme.cost"])
        return [file + block([*lines, f"show {field} <~ {power('eps', -c)}"]) for c in steps(-4, 12, 4)]
    lines += [f"choose {', '.join(scales)}", "show error <~ eps"]
    if rng.random() < 0.4:
        return [file + block([*lines, "minimize cost"])]
    return [file + block([*lines, f"show cost <~ {power('eps', -c)}"]) for c in steps(0, 12, 4)]


def hidden_choices(rng):
    """A step whose choice is open or has a poly, and a host that binds its error to something large."""
    order = rng.choice(EXPONENTS)
    error, choice = rng.choice(
        [
            (power("N", f"-{order}"), "N"),
            (f"poly(d) * {power('N', f'-{order}')}", f"N = poly(d) * {power('eps', f'-1/({order})')}"),
            (power("N", f"-{order}"), f"N = {power('eps', f'-1/({order})')}"),
        ]
    )
    head = ["small eps", "large d"]
    lines = [*head, "large N", f"given error <~ {error}", f"choose {choice}", "show error <~ eps"]
    keyword = rng.choice(["lemma", "lemma", "estimate", "theorem"])
    file = "kind solution { error, cost }\n" + block(
        lines, f"{keyword} scheme" + ": solution" * (keyword == "estimate")
    )
    step, name = "scheme", "error"
    if rng.random() < 0.5:
        inner = (
            ["path scheme"]
            if keyword == "estimate"
            else [*rng.choice([[], ["quantity err"]]), "use scheme(error = err)"]
        )
        step, name = "wrap", "error" if keyword == "estimate" else "err"
        file += block([*head, *inner, f"show {name} <~ eps"], "theorem wrap")
    value = rng.choice(["u", "u", "1", "1/eps", "d * eps", "sqrt(eps)"])
    lines = [*head, *["quantity u"] * (value == "u" and rng.random() < 0.4), f"use {step}({name} = {value})"]
    return [file + block([*lines, f"show {value} <~ {power('eps', c)}"]) for c in ("2", "1", "3/4")]


def signed_steps(rng):
    """A theorem that needs the sign of a quantity, which its host may not have."""
    k = rng.randint(1, 3)
    given, goal = rng.choice(
        [
            (f"x + {k} * y <= h", "x <= h"),
            (f"x * (1 + y^2) + y <= {k} * h", f"x <= {k} * h"),
            ("x * y <= h * y", "x * y / y <= h"),
        ]
    )
    file = block(["small h", "quantity x, y", f"given {given}", f"show {goal}"], "theorem step")
    y = rng.choice(["v", "v", "v + h", "v - h"])
    lines = [
        "small h",
        "quantity u",
        f"{rng.choice(['quantity', 'real'])} v",
        *rng.choice([[], [], ["given v >= h"]]),
    ]
    lines += [f"given {renamed(given, {'x': 'u', 'y': y})}", f"use step(x = u, y = {y})"]
    return [file + block([*lines, f"show u <= {c} * h"]) for c in steps(0, 4, 2)[1:]]
