"""The oracles' own reader of .bnd text: one statement to a line, and Python's parser for the formulas."""

import ast
import re
from dataclasses import dataclass, field
from typing import NamedTuple


class NoVerdict(Exception):
    """The theorem has a shape for which this oracle is not exact, or the solver gave up."""


class Claim(NamedTuple):
    """left <~ right, or left <= right if `explicit`."""

    left: ast.expr
    right: ast.expr
    explicit: bool = False
    when: ast.expr | None = None
    provided: tuple["Claim", ...] = ()


@dataclass
class Theorem:
    params: list[str] = field(default_factory=list)
    slack: list[str] = field(default_factory=list)
    scales: dict[str, str] = field(default_factory=dict)  # "small", "large" or "positive"
    integers: list[str] = field(default_factory=list)
    assumptions: list[ast.expr] = field(default_factory=list)
    conditions: list[Claim] = field(default_factory=list)  # those that narrow the range
    givens: list[Claim] = field(default_factory=list)
    values: dict[str, ast.expr] = field(default_factory=dict)  # abbreviations and choices
    open: list[str] = field(default_factory=list)
    goals: list[Claim] = field(default_factory=list)  # with the ranges and conditions that choices must meet

    @property
    def free(self):
        return [name for name in self.scales if name not in self.values and name not in self.open]

    @property
    def quantities(self):
        named = [name for given in self.givens for name in names(given.left, given.right)]
        declared = {*self.params, *self.slack, *self.scales, *self.values}
        return [name for name in dict.fromkeys(named) if name not in declared]

    def is_constant(self, node):
        return all(
            name in self.params + self.slack
            or (name in self.values and name not in self.scales and self.is_constant(self.values[name]))
            for name in names(node)
        )

    def upper_bounds(self):
        """Each quantity's one bound. It is the worst case if every line grows with the quantities in it."""
        bounds = {ast.unparse(given.left): given.right for given in self.givens if not given.provided}
        parts = [part for goal in self.goals for part in ast.walk(goal.left)]
        divisors = [part.right for part in parts if isinstance(getattr(part, "op", None), ast.Div)]
        helpful = names(*divisors, *(goal.right for goal in self.goals))
        if len(bounds) < len(self.givens) or list(bounds) != self.quantities or bounds.keys() & helpful:
            raise NoVerdict("the givens are not one upper bound for each quantity")
        if any(name in names(bound) for name, bound in bounds.items()):
            raise NoVerdict("a quantity bounds itself")
        return bounds


def formula(text):
    text = re.sub(r"sum\((\w+) = (\d+)\.\.", r"sum(\1, \2, ", text)
    try:
        return ast.parse(re.sub(r"(?<![<>!=])=", "==", text).replace("^", "**").strip(), mode="eval").body
    except SyntaxError as error:
        raise NoVerdict(text) from error


def spelling(node):
    text = ast.unparse(node).replace(" ** ", "^")
    return re.sub(r"sum\((\w+), (\d+), ", r"sum(\1 = \2..", text)


def names(*nodes):
    """The names in these formulas, other than functions and summation indices."""
    parts = [part for node in nodes for part in ast.walk(node)]
    calls = [part for part in parts if isinstance(part, ast.Call)]
    hidden = {call.func.id for call in calls} | {call.args[0].id for call in calls if call.func.id == "sum"}
    return [part.id for part in parts if isinstance(part, ast.Name) and part.id not in hidden]


def claims(text):
    text, _, when = text.partition(" when ")
    text, _, provided = text.partition(" provided ")
    left, relation, right = re.split(r"(<~|>~|~|<=)", text)
    left, right = formula(left), formula(right)
    pairs = {">~": [(right, left)], "~": [(left, right), (right, left)]}.get(relation, [(left, right)])
    rest = (relation == "<=", formula(when) if when else None, claims(provided) if provided else ())
    return tuple(Claim(*pair, *rest) for pair in pairs)


def items(text):
    """Split at the commas outside brackets."""
    found = [""]
    for piece in text.split(","):
        found[-1] += piece
        if found[-1].count("(") == found[-1].count(")"):
            found.append("")
        else:
            found[-1] += ","
    return [item.strip() for item in found[:-1]]


def read(source):
    theorem, conditions = Theorem(), []
    for line in source.strip().splitlines()[1:-1]:
        keyword, _, rest = re.sub(r"(#|cite ).*|\binput ", "", line).strip().partition(" ")
        if keyword in ("param", "slack", "small", "large", "positive"):
            declared = items(rest.removesuffix(": int"))
            theorem.integers += declared if rest.endswith(": int") else []
            if keyword in ("param", "slack"):
                (theorem.params if keyword == "param" else theorem.slack).extend(declared)
            else:
                theorem.scales |= dict.fromkeys(declared, keyword)
        elif keyword == "assume":
            conditions += [claim for item in items(rest) if "~" in item for claim in claims(item)]
            theorem.assumptions += [formula(item) for item in items(rest) if "~" not in item]
        elif keyword in ("let", "choose"):
            for name, _, value in (item.partition(" = ") for item in items(rest)):
                if value:
                    theorem.values[name] = formula(value)
                else:
                    theorem.open.append(name)
        elif keyword in ("given", "show"):
            (theorem.givens if keyword == "given" else theorem.goals).extend(claims(rest))
        elif keyword:
            raise NoVerdict(line)
    plain = [g for g in theorem.givens if not set(names(g.left, g.right)) & set(theorem.quantities)]
    theorem.givens = [given for given in theorem.givens if given not in plain]
    for claim in conditions + plain:
        chosen = set(names(claim.left, claim.right)) & (theorem.scales.keys() - theorem.free)
        (theorem.goals if chosen else theorem.conditions).append(claim)
    for name, value in theorem.values.items():
        if theorem.scales.get(name) in ("small", "large"):
            one = formula("1")
            theorem.goals.append(Claim(value, one) if theorem.scales[name] == "small" else Claim(one, value))
    return theorem
