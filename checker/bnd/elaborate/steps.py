"""Brings a step of a path, or a block that is used, into its host."""

from __future__ import annotations

from dataclasses import replace

from bnd.diagnostics import InputError
from bnd.elaborate.declarations import Application
from bnd.elaborate.draft import Bound, Chosen, has, named
from bnd.elaborate.entangled import entangled
from bnd.elaborate.families import is_integer_claim
from bnd.elaborate.linear import canonical
from bnd.elaborate.lines import Lines
from bnd.elaborate.model import Origin
from bnd.elaborate.scope import CONSTANT_ROLES, Symbol
from bnd.elaborate.signs import Signs, is_whole
from bnd.elaborate.sizes import check_operands
from bnd.kernel.statement import Claim, clamped
from bnd.kernel.terms import ONE, SCALES, VARYING, ZERO, Term, ceil, substitute, variable, variables
from bnd.syntax.tree import Expression, Name


class Step:
    def __init__(self, lines: Lines, application: Application, signs: Signs) -> None:
        self.lines, self.draft, self.signs = lines, lines.draft, signs
        self.application, self.summary = application, application.summary
        self.name, self.span = application.summary.block.name, application.step.span
        self.values: dict[Term, Term] = {}  # of the step's variables, in the host
        self.imposed: set[Term] = set()  # its scales that were given a value
        self.bound: set[Term] = set()  # its quantities and families that the host already has

    def bring_in(self) -> None:
        application, summary, draft = self.application, self.summary, self.draft
        self._check_declared()
        for symbol in summary.public.values():
            if symbol.role in SCALES:
                self.values[symbol.term] = self._scale(symbol)
            else:
                self._parameter(symbol)
        for name, symbol in summary.sources.items():
            self.values[symbol.term] = application.sources[name].term
        for term, name in summary.private_names.items():
            node = application.values.get(name)
            self.values[term] = self._quantity(name, node) if node else application.own[name].term
        for assumption in summary.assumptions:
            self._side(self._moved(assumption).claim, assumption.origin)
        for scale, (value, origin) in summary.choices.items():
            self._name_privately([scale, *variables(value or ONE)])
            chosen = Chosen(value and substitute(value, self.values), self._origin(origin, "binding"))
            self.lines.choose(self.values[scale], chosen)
        if self.bound:
            self._ask_for_premises()
        for bound in summary.bounds:
            moved = self._moved(bound)
            if bound.origin.role == "condition":
                draft.hypotheses.append(replace(moved, imposed=not self.imposed.isdisjoint(bound.free)))
            elif bound.origin.role == "given" and not has(moved.claim.free, "quantity"):
                self._premise(bound)
            else:
                is_derived = bound.derived or (summary.is_theorem and not self._private_quantities(bound))
                draft.hypotheses.append(replace(moved, derived=is_derived))

    def _check_declared(self) -> None:
        left = [
            symbol
            for name, symbol in self.summary.public.items()
            if symbol.role == "param"
            or (symbol.role == "slack" and symbol.term in self.summary.needed_slacks)
            if name not in self.application.values and name not in self.draft.scope.names
        ]
        if left:
            names = ", ".join(f"`{symbol.name}`" for symbol in left)
            lines = "; ".join(f"{s.role} {s.name}{': int' if s.integer else ''}" for s in left)
            hint = f"add `{lines}`, or bind it: `{self.name}({left[0].name} = ...)`"
            raise InputError(
                self.span, f"`{self.name}` has parameters that this block does not declare: {names}", hint
            )

    def _parameter(self, symbol: Symbol) -> None:
        name, node = symbol.name, self.application.values.get(symbol.name)
        if not node and symbol.role == "slack" and symbol.term not in self.summary.needed_slacks:
            self.values[symbol.term] = ONE  # nothing that is passed on mentions it, so any value will do
            return
        value = self.lines.constant(node or Name(self.span, name))
        for culprit in named(VARYING, value):
            noun = "a quantity" if culprit.op == "quantity" else "a scale"
            via = "which" if culprit.name == name else f"and `{culprit.name}`"
            message = f"the constant of `{self.name}` depends on `{name}`, {via} is {noun} here"
            hint = f"make `{culprit.name}` a `param`, or state `{self.name}` with `{name}` as a scale"
            self.lines.values.pop()
            raise InputError(
                node.span if node else self.span, message, hint, (symbol.span, "a parameter here")
            )
        self.values[symbol.term] = value
        origin = Origin("side", self.span, symbol.span, self.name)
        if symbol.integer and not is_whole(value):
            self._side(is_integer_claim(value), origin)
        if symbol.role == "slack":
            self._side(Claim(ZERO, "<", value), origin)

    def _scale(self, symbol: Symbol) -> Term:
        application, name = self.application, symbol.name
        host = application.links.get(name)
        if name in application.imposed or (host and host.role in CONSTANT_ROLES):
            self.imposed.add(symbol.term)
        if host:
            return host.term if host.role in SCALES else self._constant_scale(symbol, host.term)
        node = application.values[name]
        value = self.lines.chosen_value(name, symbol.role, node)
        if name not in application.own:
            return self._constant_scale(symbol, value)
        inputs = {host.term for host in self.draft.scope.names.values() if host.is_input}
        if symbol.is_input and not inputs.issuperset(named(SCALES, value)):
            message = f"`{name}` is an input of `{self.name}`, so it cannot be chosen"
            raise InputError(node.span, message, "bind it to a new name, to inputs or to parameters")
        scale = application.own[name].term
        self.lines.choose(scale, Chosen(value, self.draft.origin("binding", node.span)))
        return scale

    def _constant_scale(self, symbol: Symbol, value: Term) -> Term:
        """Its range holds up to a constant as soon as the value is positive."""
        if not self.signs.positive(value):
            self._side(Claim(ZERO, "<", value), Origin("side", self.span, symbol.span, self.name))
        ends = {"small": (value, ONE), "large": (ONE, value)}.get(symbol.role)
        if ends and not self.signs.at_most(*ends):
            return clamped(symbol.term, value)
        return ceil(value) if symbol.integer and not is_whole(value) else value

    def _quantity(self, name: str, node: Expression) -> Term:
        symbol = self.summary.quantities[name]
        if name not in self.application.introduced:
            self.bound.add(symbol.term)
        if symbol.role == "family":
            host = self.draft.scope.find(node) if isinstance(node, Name) else None
            if not host or host.role != "family":
                raise InputError(node.span, "a family can only be bound to a family", "write its name alone")
            return host.term
        value = self.lines.quantity_value(node)
        if has(value.free, "degree"):
            raise InputError(node.span, "a quantity cannot be bound to a `poly`, whose degree is not fixed")
        return value

    def _name_privately(self, names: list[Term]) -> None:
        """Gives a value to each of the step's variables that has none yet."""
        alias, values = self.application.alias, self.values
        for name in names:
            if name in values:
                continue
            own = f"{alias}.{name.name}"
            if name in self.summary.members:
                family, argument = self.summary.members[name]
                self._name_privately([family, *variables(argument)])
                values[name] = self.draft.member(values[family], canonical(substitute(argument, values)))
            elif name.op == "degree":
                values[name] = self.draft.new_degree()
            elif name.op == "slack":
                host = self.draft.scope.names.get(name.name)
                is_taken = host and (
                    host.role != "slack" or any(host.term in v.free for v in values.values())
                )
                values[name] = variable(own, "slack") if is_taken else name
            elif name in self.summary.chosen and name not in self.summary.choices:
                values[name] = variable(own, "quantity")
            else:
                values[name] = variable(own, name.op, name.integer)

    def _moved(self, bound: Bound) -> Bound:
        sides = [side for claim in bound.claims for side in (claim.left, claim.right)]
        self._name_privately(variables(*sides, *filter(None, [bound.index])))
        moved = bound.substituted(self.values)
        check_operands((moved.claim.left, moved.claim.right), self.span)
        return replace(moved, origin=self._origin(bound.origin), step=self.application.alias)

    def _origin(self, origin: Origin, role: str = "") -> Origin:
        return Origin(role or origin.role, self.span, origin.written, origin.owner, origin.cite)

    def _side(self, claim: Claim, origin: Origin) -> None:
        self.draft.sides.append(Bound(claim, self._origin(origin, "side")))

    def _is_bound(self, quantity: Term) -> bool:
        member = self.summary.members.get(quantity)
        return (member.family if member else quantity) in self.bound

    def _private_quantities(self, bound: Bound) -> bool:
        """Whether it is about something that only the step knows: a quantity, or a scale passed on as one."""
        hidden = self.summary.chosen.difference(self.summary.choices)
        return not hidden.isdisjoint(bound.free) or not all(map(self._is_bound, bound.named("quantity")))

    def _ask_for_premises(self) -> None:
        """A theorem's givens on the host's quantities are the host's to prove."""
        # What is said of `norm(j)` is also said of `norm(2)`, so here a family counts as one quantity.
        families = {name: member.family for name, member in self.summary.members.items()}
        trusted = []
        for given in self.summary.givens:
            if given.derived or not has(given.free, "quantity"):
                continue
            if all(map(self._is_bound, given.named("quantity"))):
                self._premise(given)
            else:
                trusted.append(given.substituted(families))
        signs = Signs(self.summary.block.statement.assumptions)
        for given in entangled(trusted, signs, self._is_bound):
            for quantity in filter(self._is_bound, given.named("quantity")):
                message = f"a given of `{self.name}` ties `{quantity.name}` to quantities that are not bound"
                hint = "bind those too, so that the given becomes a goal"
                raise InputError(self.span, message, hint, (given.origin.written, "this given"))

    def _premise(self, given: Bound) -> None:
        obstacles = (
            (has(given.free, "slack"), "has slack"),
            (has(given.free, "degree"), "has a `poly`"),
            (given.provided, "has a `provided`"),
            (not self.summary.chosen.isdisjoint(given.free), "mentions a scale that is chosen there"),
        )
        for applies, obstacle in obstacles:
            if applies:
                message = f"a given of `{self.name}` would become a goal here, but it {obstacle}"
                hint = "leave its quantities unbound, or restate it with parameters and free scales"
                raise InputError(self.span, message, hint, (given.origin.written, "this given"))
        moved = self._moved(given)
        # The kernel adds what a premise's constant depends on to all that rests on the premise.
        claim = replace(moved.claim, depends=None)
        self.draft.premises.append(replace(moved, claim=claim, origin=self._origin(given.origin, "premise")))
