"""A theorem with `use` and `path`, written out by the manual's rules as blocks that have neither."""

import re

from drafting import block
from reading import NoVerdict, claims, items, read, renamed, spelling, undotted
from solving import Constants, never

FIELDS = ("error", "cost")  # of the one kind that is drawn


def blocks(source):
    """The keyword and the lines of each block, by its name."""
    found = re.findall(r"^(\w+) (\w+)[^\n{]*\{\n(.*?)^\}", source, re.MULTILINE | re.DOTALL)
    return {name: (keyword, [line.strip() for line in body.splitlines()]) for keyword, name, body in found}


def call(text):
    name, _, bindings = text.removesuffix(")").partition("(")
    return name, dict(item.split(" = ") for item in items(bindings) if item)


def texts(keyword, lines):
    return [undotted(line.removeprefix(f"{keyword} ")) for line in lines if line.startswith(f"{keyword} ")]


def can_apply(line, host):
    when = claims(line)[0].when
    return not when or not never(host, Constants(host)(when))


def mentions(text):
    return set(re.findall(r"[A-Za-z]\w*", text))


class WrittenOut:
    """`lines` and `goals` are the block itself. Each of `premises` is a block to be proved before it."""

    def __init__(self, file, name):
        self.file, (self.keyword, own) = file, file[name]
        self.premises, self.aliases, self.step_choices = [], {}, set()
        self.short_names = {}  # a scale that is given a value keeps its name, if that is free
        self.refusable = False  # whether an error is as right as "refuted"
        self.withheld = False  # whether a step was left out, since the manual refuses its bindings
        self.lines = [line for line in own if not line.startswith(("use ", "path ", "show ", "minimize "))]
        self.trusted = texts("given", own)  # with those of its steps, which its `lines` may not use
        self.own_scales = set(self.read().scales)
        for use in texts("use", own):
            self.bring_in(*call(use), call(use)[0])
        for path in texts("path", own):
            self.follow([call(step) for step in path.split(" -> ")])
        self.goals = [self.in_our_names(line) for line in own if line.startswith(("show ", "minimize "))]

    def read(self):
        return read(block(self.lines))

    def in_our_names(self, text):
        taken = mentions("\n".join(self.lines))
        return undotted(
            renamed(text, {s: n for s, n in self.short_names.items() if s not in taken} | self.aliases)
        )

    def sources(self):
        return [block(lines) for lines in [*self.premises, self.lines + self.goals]]

    def follow(self, steps):
        order = [name for name, _ in steps]
        for place, (name, bindings) in enumerate(steps):
            label = f"{name}_{order[: place + 1].count(name)}" if order.count(name) > 1 else name
            self.bring_in(name, bindings | {f"source_{f}": last for f, last in self.aliases.items()}, label)
            self.aliases = {field: f"{label}_{field}" for field in FIELDS}

    def bring_in(self, name, bindings, label):
        inner = WrittenOut(self.file, name)
        step, host = read(block(inner.lines + inner.goals)), self.read()
        chosen = step.scales.keys() - step.free | inner.step_choices
        quantities = {q for given in inner.trusted for q in mentions(given)} & {*step.quantities} - chosen
        bindings = {inner.in_our_names(old): undotted(value) for old, value in bindings.items()}
        values = {s: bindings.pop(s) for s in step.free if not bindings.get(s, s).isidentifier()}
        new = {old: f"{label}_{old}" for old in [*step.quantities, *chosen, *values]} | bindings
        self.short_names |= {scale: new[scale] for scale in values}
        values |= {scale: renamed(spelling(value), new) for scale, value in step.values.items()}
        self.step_choices |= {new[scale] for scale in chosen}
        self.declare_scales(step, new, values)
        self.meet([renamed(condition, new) for condition in texts("assume", inner.lines)], bindings.values())

        known = {*host.quantities, *host.scales, *host.params}
        bound = {q for q in step.quantities if new[q] in known or not new[q].isidentifier()}
        plain = [q for q in step.quantities if q not in bound and f"{q}(" not in "".join(inner.lines)]
        self.lines += [f"{step.declared.get(q, 'quantity')} {new[q]}" for q in plain]
        ours = {*host.quantities, *(new[q] for q in step.quantities if q not in bound)} - self.step_choices

        is_theorem, premises, trusted = inner.keyword == "theorem", self.signs(step, bound, new), []
        for given in inner.trusted:
            line, limited = renamed(given, new), mentions(given.partition("<")[0])
            is_goal = mentions(given) & quantities <= bound if is_theorem else not mentions(line) & ours
            if mentions(given) & chosen if is_goal else is_theorem and limited & bound:
                self.withheld = self.refusable = True
                return
            (premises if is_goal else trusted).append(line)
        self.trusted += trusted
        if premises:
            self.premises.append(self.lines + [f"show {premise}" for premise in premises])
        conclusions = [renamed(goal, new) for goal in texts("show", inner.goals)]
        conclusions = [line for line in conclusions if can_apply(line, host)]
        passed_on = ([] if is_theorem else trusted) + [c for c in conclusions if mentions(c) & ours]
        self.lines += [f"given {line}" for line in passed_on]

    def declare_scales(self, step, new, values):
        for scale, kind in step.scales.items():
            name = new.get(scale, scale)
            if scale in step.open or "poly" in values.get(scale, ""):  # then it is only some quantity
                self.lines.append(f"quantity {name}")
            elif name not in self.read().scales:
                self.lines.append(f"{kind} {name}" + ": int" * (scale in step.integers))
                self.lines += [f"choose {name} = {values[scale]}"] if scale in values else []

    def meet(self, conditions, named):
        """A step never narrows its host: a condition travels only if it has a free scale of a step."""
        host = self.read()
        brought, chosen = [s for s in host.free if s not in self.own_scales], host.scales.keys() - host.free
        travelling = [c for c in conditions if mentions(c) & {*brought} and not mentions(c) & chosen]
        if mentions(" ".join(travelling)) & self.own_scales & {*named}:
            raise NoVerdict("a binding to a scale of the host may count as giving a value")
        if travelling:
            ranges = [line for line in self.lines if line.startswith(("param", "assume", "small", "large"))]
            self.premises.append(
                [*ranges, f"choose {', '.join(brought)}", *(f"show {c}" for c in travelling)]
            )
            self.refusable = True
        self.lines += [f"{'assume' if c in travelling else 'show'} {c}" for c in conditions]

    def signs(self, step, bound, new):
        """What is bound to a quantity is not negative, nor zero if the step divides by it."""
        reals = {name for name, kind in self.read().declared.items() if kind == "real"}
        doubtful = [
            f"0 {'<' if q in step.positive else '<='} {new[q]}"
            for q in step.quantities
            if q in bound and (q in step.positive or " - " in new[q] or mentions(new[q]) & reals)
        ]
        self.refusable |= bool(doubtful)
        return doubtful


def with_parameters(source):
    """The same exact claim, with a parameter for each scale."""
    ranges = {"small": "0 < {} <= 1", "large": "{} >= 1", "positive": "{} > 0"}

    def declaration(line):
        conditions = ", ".join(ranges[line[1]].format(name) for name in items(line[2]))
        return f"param {line[2]}{line[3] or ''}\n  assume {conditions}"

    return re.sub(r"\b(small|large|positive) ([\w, ]+)(: int)?", declaration, source)
