"""Instantiates the propositions that a proposition uses. Their premises become its goals.

A `derived` line is true if the used propositions are proved, and their own trusted givens can hold.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import count
from weakref import WeakKeyDictionary

from bnd.kernel.context import Assumed
from bnd.kernel.entanglement import entangled, unknowns
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.proposition import Chosen, Line, Proposition, Use
from bnd.kernel.region import ANY, NEGATIVE, POSITIVE
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim, integer_claim, sides
from bnd.kernel.terms import (
    ONE,
    SCALES,
    UNKNOWNS,
    ZERO,
    Term,
    is_integer,
    ln,
    make,
    quantity,
    substitute,
    variable,
    variables,
)


class NoPremise(Rejected):
    """A step's given would have to become a goal, and cannot."""

    def __init__(self, step: int, given: Line, obstacle: str) -> None:
        super().__init__(f"a given would become a goal, but it {obstacle}")
        self.step, self.given, self.obstacle = step, given, obstacle


class Tied(Rejected):
    """A given that would stay on a theorem's trust says something about a quantity of the host."""

    def __init__(self, step: int, given: Line, unknown: Term) -> None:
        super().__init__("a given ties a bound quantity to quantities that are not bound")
        self.step, self.given, self.unknown = step, given, unknown


class Circular(Rejected):
    def __init__(self, cycle: list[Chosen]) -> None:
        super().__init__("the choices form a cycle")
        self.cycle = cycle


_compositions: WeakKeyDictionary[Proposition, Composition] = WeakKeyDictionary()


def compose(proposition: Proposition) -> Composition:
    if proposition not in _compositions:
        _compositions[proposition] = Composition(proposition)
    return _compositions[proposition]


class Composition:
    def __init__(self, proposition: Proposition) -> None:
        self.is_theorem, self.parameters = proposition.is_theorem, proposition.parameters
        self.assumptions = proposition.assumptions
        self.assumed = Assumed([line.claim for line in self.assumptions])
        _check_own_lines(proposition)
        self._taken = {name for line in (*proposition.hypotheses, *proposition.goals) for name in line.free}
        self._taken.update(*[chosen.value.free for chosen in proposition.choices if chosen.value])
        self._serials = count(1)
        steps = [_Step(self, position, use) for position, use in enumerate(proposition.uses)]
        self.choices = _in_order([*proposition.choices, *[c for step in steps for c in step.choices]])
        self.sides = list({line.claims: line for step in steps for line in step.sides}.values())
        self.premises = [line for step in steps for line in step.premises]
        self.conditions: list[Line] = []  # those that are goals
        self.hypotheses: list[Line] = []
        for step in steps:
            for line, travels in step.lines:
                if line.role == "condition" and not (travels and line.free.isdisjoint(self.choices)):
                    self.conditions.append(self._as_a_goal(line))
                else:
                    self.hypotheses.append(line)
        self.hypotheses += proposition.hypotheses
        self.conditions += [line for line in proposition.goals if line.role == "condition"]
        self.room = [line for line in proposition.goals if line.role == "room"]
        self.shows = [line for line in proposition.goals if line.role == "show"]
        for line in self.hypotheses:
            is_limit = line.role == "condition"
            require(not is_limit or line.free.isdisjoint(self.choices), "a condition on a choice is assumed")

    def new_degree(self) -> Term:
        names = (variable(f"degree {serial}", "degree") for serial in self._serials)
        return next(name for name in names if name not in self._taken)

    def new_index(self, name: str, integer: bool) -> Term:
        """Of a family."""
        names = (variable(name + "'" * primes, "param", integer) for primes in count())
        return next(index for index in names if all(index.name != own.name for own in self.parameters))

    def behind(self, names: Iterable[Term]) -> list[Chosen]:
        """The choices of these scales and, in turn, of those in their values."""
        reached = set(names)
        for scale, chosen in reversed(self.choices.items()):
            reached.update(chosen.value.free if chosen.value and scale in reached else ())
        return [chosen for scale, chosen in self.choices.items() if scale in reached]

    def _as_a_goal(self, condition: Line) -> Line:
        """The step's constants and degrees depend on the condition's, so no search may depend on theirs."""
        assert condition.step is not None
        if condition.named("degree") and not all(c.is_written for c in self.behind(condition.free)):
            raise NoPremise(condition.step, condition, "has a `poly`, and a choice is left to the checker")
        slacks = {slack: self.new_index(slack.name, False) for slack in condition.named("slack")}
        goal = condition.substituted(slacks)
        return replace(goal, indices=(*goal.indices, *slacks.values()))

    @cached_property
    def written_choices(self) -> dict[Term, Chosen]:
        """Any other choice is passed on only as some positive quantity."""
        written: dict[Term, Chosen] = {}
        for scale, chosen in self.choices.items():
            inner = [name for name in (chosen.value or ONE).free if name in self.choices]
            if chosen.is_written and all(name in written for name in inner):
                written[scale] = chosen
        return written

    @cached_property
    def passed_on(self) -> list[Line]:
        """A goal follows from a lemma's givens alone, unless the proof had a hand in a choice."""
        follows = not self.is_theorem and len(self.written_choices) == len(self.choices)
        kept = [line for line in self.hypotheses if not self.is_theorem or line.role == "condition"]
        proved = [replace(line, role="proved", derived=follows) for line in self.shows]
        waiting = {line.step for line in (*self.premises, *self.conditions)} - {None}
        return [self._with_its_parameters(line, line.step in waiting) for line in (*kept, *proved)]

    def _with_its_parameters(self, line: Line, has_waited: bool) -> Line:
        """Elsewhere "all parameters" are other ones. A premise's constant may depend on any of them."""
        claim = line.claim
        if claim.op != "<~" or line.role == "condition" or (claim.depends is not None and not has_waited):
            return line
        return replace(line, claim=replace(claim, depends=(*self.parameters, *_of_families(line))))

    @cached_property
    def passed_choices(self) -> list[Chosen]:
        mentioned = {name for line in self.passed_on for claim in line.claims for name in claim.free}
        return self.behind(mentioned.intersection(self.written_choices))


def _of_families(line: Line) -> list[Term]:
    return [index for index in line.indices if index.op == "param"]


def _check_own_lines(proposition: Proposition) -> None:
    parameters = set(proposition.parameters)
    require(all(name.op == "param" for name in parameters), "a parameter is of another sort")
    roles = (("assume",), ("given", "condition"), ("show", "condition", "room"))
    degrees: list[Term] = []
    for lines, allowed in zip(
        (proposition.assumptions, proposition.hypotheses, proposition.goals), roles, strict=True
    ):
        for line in lines:
            is_own = line.role in allowed and line.step is None and not (line.derived or line.after)
            require(is_own and not (line.provided and line.role != "given"), "a line is out of place")
            require(line.claim.has_unknown == (line.role == "given") or line.role == "show", "not a given")
            require(all(i.op in ("param", "index") and not i.args for i in line.indices), "not an index")
            require(parameters.isdisjoint(line.indices), "an index is a parameter too")
            names = {name for claim in line.claims for name in (*claim.free, *(claim.depends or ()))}
            loose = {name for name in names if name.op in ("param", "index")} - parameters
            require(loose <= set(line.indices), "a name is not declared")
            degrees += [name for name in names if name.op == "degree"]
    for line in proposition.assumptions:
        require(not (line.when or line.indices or line.within), "an assumption has an ending")
    for value in [chosen.value for chosen in proposition.choices if chosen.value]:
        require(
            all(n in parameters or n.op in (*SCALES, "degree") for n in value.free), "a choice sees too much"
        )
        degrees += [name for name in value.free if name.op == "degree"]
    require(all(name.name.removeprefix("degree ").isdigit() for name in degrees), "a degree has no number")


def _in_order(choices: list[Chosen]) -> dict[Term, Chosen]:
    """Each after those that it mentions."""
    by_scale = {chosen.scale: chosen for chosen in choices}
    require(len(by_scale) == len(choices), "a scale is chosen twice")
    inner = {c.scale: [name for name in variables(c.value or ONE) if name in by_scale] for c in choices}
    position = {scale: serial for serial, scale in enumerate(by_scale)}
    if all(position[name] < position[scale] for scale in inner for name in inner[scale]):
        return by_scale
    try:
        return {scale: by_scale[scale] for scale in TopologicalSorter(inner).static_order()}
    except CycleError as fault:
        raise Circular([chosen for chosen in choices if chosen.scale in fault.args[1]]) from None


class _Step:
    """One use, in the host's terms. Each of its `lines` says whether, as a condition, it may travel."""

    def __init__(self, host: Composition, position: int, use: Use) -> None:
        self._host, self._position, self._use = host, position, use
        self._used = used = compose(use.proposition)
        self._values, self._bound = dict(use.values), set(use.bound)
        require(self._values.keys() >= {*used.parameters, *self._bound}, "a parameter of a step has no value")
        self.sides: list[Line] = []
        self.premises: list[Line] = []
        self.lines: list[tuple[Line, bool]] = []
        for name, value in use.values:
            self._check_value(name, value)
        for assumption in used.assumptions:
            self._side(assumption.claim.substituted(self._values), assumption.origin)
        self.choices = [self._choice(chosen) for chosen in used.passed_choices]
        if used.is_theorem and self._bound:
            self._ask_for_premises()
        for line in used.passed_on:
            self._bring_in(line)

    def _side(self, claim: Claim, origin: object) -> None:
        if claim.left is not ZERO or claim.op != "<" or shape_sign(claim.right) != POSITIVE:
            line = Line(claim, role="side" if claim.plain else "premise", origin=origin, step=self._position)
            (self.sides if claim.plain else self.premises).append(line)

    def _check_value(self, name: Term, value: Term) -> None:
        """What the sort of a variable promises has to be true of its value."""
        require(not name.args and not name.function and name.op != "number", "only a variable has a value")
        if name.op == "slack":
            return require(value.op == "slack", "a given's slack can only be renamed")
        scope = [n for n in value.free if n.op in ("param", "index") and n not in self._host.parameters]
        require(not value.has_limit and not scope, "a value is not the host's")
        require((name.op == "function") == (value.op == "function"), "a function's value is a function")
        if name in self._used.choices:
            is_written = name in self._used.written_choices
            is_alike = (value.op, value.integer) == (
                (name.op, name.integer) if is_written else ("quantity", False)
            )
            return require(is_alike and not value.indices, "a step's choice can only be renamed")
        if name.op in SCALES and value.op in SCALES:
            fits = name.op in (value.op, "positive") and value.integer >= name.integer
            return require(fits, "a scale has another range")
        require(name.op in UNKNOWNS or (name.op in ("param", *SCALES) and value.plain), "not a constant")
        is_renamed = value.op == name.op and not value.indices
        require(
            name.op not in UNKNOWNS or name in self._bound or is_renamed, "a private quantity has a value"
        )
        if name.op == "function":
            return require(not value.sign & ~name.sign, "a function may not have the sign that a step needs")
        needs = [integer_claim(value)] * (name.integer and not is_integer(value))
        if name.sign != ANY and self._host.assumed.sign(value) & ~name.sign:
            needs.append(Claim(ZERO, "<" if name.sign == POSITIVE else "<=", value))
        if name.op in ("small", "large"):
            within = Claim(value, "<=", ONE) if name.op == "small" else Claim(ONE, "<=", value)
            outside = POSITIVE if name.op == "small" else NEGATIVE
            needs += [within] * bool(self._host.assumed.sign(ln(value)) & outside)
        for claim in needs:
            self._side(claim, name)
        return None

    def _name_privately(self, names: Iterable[Term]) -> None:
        for name in names:
            own = f"{self._use.alias}.{name.name}"
            if name in self._values or name.function or name.op in ("param", "index", "slack"):
                continue
            if name.op == "degree":
                self._values[name] = self._host.new_degree()
            elif name in self._used.choices and name not in self._used.written_choices:
                self._values[name] = quantity(own, POSITIVE)
            else:
                self._values[name] = make(name.op, (), own, name.integer, name.sign)

    def _choice(self, chosen: Chosen) -> Chosen:
        assert chosen.value
        self._name_privately([chosen.scale, *variables(chosen.value)])
        value = substitute(chosen.value, self._values)
        return Chosen(self._values[chosen.scale], value, chosen.origin, self._position)

    def _moved(self, line: Line) -> Line:
        self._name_privately(variables(*sides(*line.claims)))
        indices = {index: self._host.new_index(index.name, index.integer) for index in _of_families(line)}
        require(len(set(indices.values())) == len(indices), "two indices get one name")
        return replace(line.substituted(self._values | indices), step=self._position)

    def _bring_in(self, line: Line) -> None:
        moved, used = self._moved(line), self._used
        own = unknowns(line.claim.free)
        searched = line.free.intersection(used.choices).difference(used.written_choices)
        if line.role == "condition":
            travels = line.free.isdisjoint(self._use.valued_scales) and not line.free.isdisjoint(
                self._use.free_scales
            )
            self.lines.append((moved, travels))
        elif used.is_theorem or line.derived or (not own and not searched):
            is_about_the_host = own <= self._bound and not searched
            self.lines.append((replace(moved, derived=line.derived or is_about_the_host), False))
        elif own and not any(self._values[name].has_unknown for name in own):
            self._premise(line)
        else:
            self.lines.append((moved, False))

    def _ask_for_premises(self) -> None:
        """A theorem's givens on the host's quantities are the host's to prove."""
        trusted = []
        for given in self._used.hypotheses:
            if given.role == "condition" or given.derived:
                continue
            if unknowns(given.free) <= self._bound:
                self._premise(given)
            else:
                trusted.append(given)
        for given in entangled(trusted, self._used.assumed.sign, self._bound):
            for name in given.named(*UNKNOWNS):
                if name in self._bound:
                    raise Tied(self._position, given, name)

    def _premise(self, given: Line) -> None:
        obstacles = (
            (given.named("slack"), "has slack"),
            (given.named("degree"), "has a `poly`"),
            (given.provided, "has a `provided`"),
            (
                any(not c.free.isdisjoint(self._used.choices) for c in given.claims),
                "mentions a scale that is chosen there",
            ),
        )
        for applies, obstacle in obstacles:
            if applies:
                raise NoPremise(self._position, given, obstacle)
        moved = self._moved(given)
        # What a premise's constant depends on is added to all that waits for the premise.
        self.premises.append(replace(moved, claim=replace(moved.claim, depends=None), role="premise"))
