"""Instantiates the propositions that a proposition uses. Their premises become its goals.

A `derived` line is true if the used propositions are proved, and their own trusted givens can hold.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import count
from weakref import WeakKeyDictionary

from bnd.kernel.context import Assumed
from bnd.kernel.entanglement import entangled, unknowns
from bnd.kernel.field import Rejected
from bnd.kernel.monotonicity import shape_sign
from bnd.kernel.orders import as_goals, as_hypotheses, has_orders
from bnd.kernel.proposition import Chosen, Line, Proposition, Use
from bnd.kernel.quantifiers import PLACEHOLDERS, approach
from bnd.kernel.region import ANY, NEGATIVE, NONNEGATIVE, POSITIVE
from bnd.kernel.regularity import unsaid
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
    rebuilt,
    substitute,
    subterms,
    variable,
    variables,
)
from bnd.kernel.theories.landau import INFINITY, UNNAMED
from bnd.kernel.theories.tails import MAY_DIVERGE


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


class Irregular(Rejected):
    """A line of a theorem takes a bound function to be more regular than the host says."""

    def __init__(self, step: int, line: Line, function: Term, quality: str) -> None:
        super().__init__(f"a bound function is not said to be {quality}")
        self.step, self.line, self.function, self.quality = step, line, function, quality


class SelfFed(Rejected):
    """A theorem's own quantities can be fitted to the bound ones only if those do not depend on them."""

    def __init__(self, step: int) -> None:
        super().__init__("a theorem is applied to its own result")
        self.step = step


class Circular(Rejected):
    def __init__(self, cycle: list[Chosen]) -> None:
        super().__init__("the choices form a cycle")
        self.cycle = cycle


_NOT_RENAMED = ("param", "index", "slack", "placeholder", "unnamed")
_compositions: WeakKeyDictionary[Proposition, Composition] = WeakKeyDictionary()


def compose(proposition: Proposition) -> Composition:
    if proposition not in _compositions:
        _compositions[proposition] = Composition(proposition)
    return _compositions[proposition]


class Composition:
    def __init__(self, proposition: Proposition) -> None:
        self.is_theorem, self.parameters = proposition.is_theorem, proposition.parameters
        self.constants = {chosen.scale: chosen for chosen in proposition.constants}
        self.assumptions = [line for line in proposition.assumptions if line.free.isdisjoint(self.constants)]
        self.demands = [line for line in proposition.assumptions if line not in self.assumptions]
        self.assumed = Assumed([line.claim for line in self.assumptions])
        _check_own_lines(proposition)
        self._taken = {name for line in (*proposition.hypotheses, *proposition.goals) for name in line.free}
        self._taken.update(*[chosen.value.free for chosen in proposition.choices if chosen.value])
        self._serials = count(1)
        steps = [_Step(self, position, use) for position, use in enumerate(proposition.uses)]
        _require_no_feedback(steps)
        self.choices = _in_order([*proposition.choices, *[c for step in steps for c in step.choices]])
        self.sides = [replace(line, role="side") for line in self.demands]
        self.sides += {line.claims: line for step in steps for line in step.sides}.values()
        self.premises = self._asked(line for step in steps for line in step.premises)
        self.conditions: list[Line] = []  # those that are goals
        self.written_hypotheses: list[Line] = []  # with their O terms
        for step in steps:
            for line, travels in step.lines:
                if line.role == "condition" and not (travels and line.free.isdisjoint(self.choices)):
                    self.conditions.append(self._as_a_goal(line))
                else:
                    self.written_hypotheses.append(line)
        self.written_hypotheses += proposition.hypotheses
        for step in steps:
            step.require_regularity(steps, proposition.goals)
        self.conditions += [line for line in proposition.goals if line.role == "condition"]
        self.room = [line for line in proposition.goals if line.role == "room"]
        self._written_shows = [line for line in proposition.goals if line.role == "show"]
        self.shows = self._asked(self._written_shows)
        names = _new_names(
            self, [*self.written_hypotheses, *self.conditions, *self.premises, *proposition.goals]
        )
        self.readings = [as_hypotheses(line, self.assumed.sign, names) for line in self.written_hypotheses]
        self.hypotheses = [line for reading in self.readings for line in reading]
        for line in self.hypotheses:
            is_early = all(claim.free.isdisjoint(self.constants) for claim in line.claims)
            require(is_early, "a hypothesis mentions a chosen parameter")
            is_limit = line.role == "condition"
            require(not is_limit or line.free.isdisjoint(self.choices), "a condition on a choice is assumed")

    def _asked(self, lines: Iterable[Line]) -> list[Line]:
        return [goal for line in lines for goal in as_goals(line, self.assumed.sign)]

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
            inner = [
                name for name in (chosen.value or ONE).free if name in self.choices or name in self.constants
            ]
            if chosen.is_written and all(name in written for name in inner):
                written[scale] = chosen
        return written

    @cached_property
    def passed_on(self) -> list[Line]:
        """A goal follows from a lemma's givens alone, unless the proof had a hand in a choice."""
        follows = not (self.is_theorem or self.constants) and len(self.written_choices) == len(self.choices)
        kept = [line for line in self.written_hypotheses if not self.is_theorem or line.role == "condition"]
        shown = (*self._of_chosen_parameters(), *self._written_shows)
        proved = [replace(line, role="proved", derived=follows) for line in shown]
        waiting = {line.step for line in (*self.premises, *self.conditions)} - {None}
        return [self._with_its_parameters(line, line.step in waiting) for line in (*kept, *proved)]

    def _of_chosen_parameters(self) -> Iterator[Line]:
        """Elsewhere each is a quantity, of which one knows its assumptions and that it is a constant."""
        mentioned = {name for line in self._written_shows for claim in line.claims for name in claim.free}
        for name, (_, value, origin, _) in self.constants.items() if mentioned & set(self.constants) else ():
            size = rebuilt("abs", (name,)) if self.sign_of_choice(name) == ANY else name
            claims = [
                Claim(size, "<~", ONE),
                *[Claim(ONE, "<~", name)] * (self.sign_of_choice(name) == POSITIVE),
            ]
            claims += [Claim(name, "<=", value), Claim(value, "<=", name)] if value else []
            claims += [
                line.claim for line in self.demands if name in line.free and line.claim.op in ("<", "<=")
            ]
            yield from (Line(claim, role="show", origin=origin) for claim in claims)

    def sign_of_choice(self, name: Term) -> int:
        sign = Assumed([line.claim for line in (*self.assumptions, *self.demands)]).sign(name)
        return sign if sign in (POSITIVE, NONNEGATIVE) else ANY

    def _with_its_parameters(self, line: Line, has_waited: bool) -> Line:
        """Elsewhere "all parameters" are other ones. A premise's constant may depend on any of them."""
        claim = line.claim
        is_kept = claim.depends is not None and not has_waited and not self.constants
        if (claim.op != "<~" and not has_orders(claim)) or line.role == "condition" or is_kept:
            return line
        parameters = [name for name in self.parameters if name not in self.constants]
        return replace(line, claim=replace(claim, depends=(*parameters, *_of_families(line))))

    @cached_property
    def passed_choices(self) -> list[Chosen]:
        mentioned = {name for line in self.passed_on for claim in line.claims for name in claim.free}
        return self.behind(mentioned.intersection(self.written_choices))


def _new_names(host: Composition, lines: Sequence[Line]) -> Iterator[str]:
    """For the values of O terms."""
    terms = [*host.parameters, *host.choices, *[chosen.value or ONE for chosen in host.choices.values()]]
    terms += sides(*[claim for line in lines for claim in line.claims])
    taken = {part.name.partition("[")[0] for part in subterms(*terms)}
    yield from (name for serial in count(1) if (name := f"r_{serial}") not in taken)


def _of_families(line: Line) -> list[Term]:
    return [index for index in line.indices if index.op == "param"]


def _check_own_lines(proposition: Proposition) -> None:
    parameters = set(proposition.parameters)
    require(all(name.op == "param" for name in parameters), "a parameter is of another sort")
    constants = {chosen.scale for chosen in proposition.constants}
    require(
        constants <= parameters and len(constants) == len(proposition.constants), "not a chosen parameter"
    )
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
            _check_limits(line)
            is_steady = all(claim.free.isdisjoint(constants) for claim in line.when)
            require(is_steady, "a `when` mentions a chosen parameter")
    for line in proposition.assumptions:
        require(not (line.when or line.indices or line.within), "an assumption has an ending")
    for value in [chosen.value for chosen in proposition.choices if chosen.value]:
        require(
            all(n in parameters or n.op in (*SCALES, "degree") for n in value.free), "a choice sees too much"
        )
        degrees += [name for name in value.free if name.op == "degree"]
    require(all(name.name.removeprefix("degree ").isdigit() for name in degrees), "a degree has no number")


def _check_limits(line: Line) -> None:
    """Only a given or a `show` has O terms or a threshold, and only the kernel sets the rest."""
    nearness = [c for c in line.within if approach(c) and c.right.varies]
    rest = [term for claim in line.claims for term in sides(claim)[claim in nearness :]]
    is_free = all(PLACEHOLDERS.isdisjoint(term.free) for term in rest) and not line.written
    is_plain = not nearness and not has_orders(line.claim)
    is_in_place = (is_plain or line.role in ("given", "show")) and not any(map(has_orders, line.claims[1:]))
    require(is_free and is_in_place, "a limit is out of place")


def _require_no_feedback(steps: Sequence[_Step]) -> None:
    for position, step in enumerate(steps):
        reached = set(step.inputs) if step.is_theorem else set()
        while more := [s.inputs for s in steps if not s.inputs <= reached and reached & s.outputs]:
            reached.update(*more)
        if reached & step.outputs:
            raise SelfFed(position)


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
        wanted = {*used.parameters, *self._bound}.difference(used.constants)
        require(self._values.keys() >= wanted, "a parameter of a step has no value")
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
        self.is_theorem = used.is_theorem
        self.inputs = {own for name in self._bound for own in unknowns(self._values[name].free)}
        private = [v for name, v in self._values.items() if name.op in UNKNOWNS and name not in self._bound]
        self.outputs = {own for value in private for own in unknowns(value.free)}

    def _side(self, claim: Claim, origin: object) -> None:
        if claim.left is not ZERO or claim.op != "<" or shape_sign(claim.right) != POSITIVE:
            line = Line(claim, role="side" if claim.plain else "premise", origin=origin, step=self._position)
            (self.sides if claim.plain else self.premises).append(line)

    def _check_value(self, name: Term, value: Term) -> None:
        """What the sort of a variable promises has to be true of its value."""
        require(not name.args and not name.function and name.op != "number", "only a variable has a value")
        require(name not in self._used.constants, "a step's chosen parameter has a value")
        is_fixed = value.free.isdisjoint({*self._host.constants, *PLACEHOLDERS, UNNAMED, INFINITY})
        require(is_fixed, "a value is not fixed before the step's constants")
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
            if name in self._used.constants:
                self._values[name] = quantity(own, self._used.sign_of_choice(name))
            if name in self._values or name.function or name.op in _NOT_RENAMED:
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
        searched |= {name for claim in line.claims for name in claim.free if name in used.constants}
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
        for given, reading in zip(self._used.written_hypotheses, self._used.readings, strict=True):
            if given.role == "condition" or given.derived:
                continue
            if unknowns(given.free) <= self._bound:
                self._premise(given)
            else:
                trusted += reading
        for given in trusted:  # no value of another quantity makes a series converge
            wholes = [part for part in subterms(*sides(*given.claims)) if part.op in MAY_DIVERGE]
            for name in given.named(*UNKNOWNS):
                if name in self._bound and any(name in whole.free for whole in wholes):
                    raise Tied(self._position, given, name)
        for given in entangled(trusted, self._used.assumed.sign, self._bound, self._used._written_shows):
            for name in given.named(*UNKNOWNS):
                if name in self._bound:
                    raise Tied(self._position, given, name)

    def require_regularity(self, steps: Sequence[_Step], goals: Sequence[Line]) -> None:
        """What a theorem takes for granted of a function, the host has to say of the one that it binds."""
        used = self._used
        for name, value in self._use.values if self.is_theorem else ():
            if name.op == "function" and name in self._bound:
                relying = [n for n, step in enumerate(steps) if step.is_theorem and value in step.inputs]
                said = [line for line in (*self._host.written_hypotheses, *goals) if line.step not in relying]
                for line in (*used.written_hypotheses, *used._written_shows):
                    is_about_it = any(name in claim.free for claim in line.claims)
                    if is_about_it and (what := unsaid(self._moved(line), said, value, self._host.assumed)):
                        raise Irregular(self._position, line, value, what)

    def _premise(self, given: Line) -> None:
        obstacles = (
            (given.named("slack"), "has slack"),
            (given.named("degree"), "has a `poly` or an `Otilde`"),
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
