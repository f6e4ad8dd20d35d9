"""The second pass over a block: its lines become claims and choices, and are judged as they were written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bnd.diagnostics import InputError, Span
from bnd.elaborate.binders import infinite_side
from bnd.elaborate.declarations import is_constant
from bnd.elaborate.draft import Draft, has, named
from bnd.elaborate.expressions import EXACT, Evaluator, Locals, Mode, let_name, ordered
from bnd.elaborate.introduced import Side
from bnd.elaborate.listed_claims import ranges_of
from bnd.elaborate.loosening import as_sizes
from bnd.elaborate.places import Places, Value
from bnd.elaborate.scope import CONSTANT_ROLES
from bnd.elaborate.thresholds import implied_nearness, stated_nearness
from bnd.kernel.binders import has_range
from bnd.kernel.orders import has_orders
from bnd.kernel.proposition import Chosen, Line
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import (
    ONE,
    SCALES,
    UNKNOWNS,
    ZERO,
    Term,
    add,
    ceil,
    is_integer,
    member,
    rebuilt,
    substitute,
    subterms,
    variable,
)
from bnd.kernel.theories.landau import INFINITY
from bnd.notation import logs, text
from bnd.syntax import tree
from bnd.syntax.walk import mentions

VARYING = (*SCALES, *UNKNOWNS, "index")
_NO_CONDITION = (
    "a condition on scales or parameters cannot have an O term within a formula, or a limit",
    "write its constant out as a `param`; or declare the left side with `quantity`, and write `given`",
)


class Lines:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.scope = draft, draft.scope
        self.evaluator = Evaluator(draft)
        self.assumptions: list[tuple[Claim, Places]] = []
        self.bounds: list[tuple[Line, Places]] = []
        self.values: list[Value] = []
        self.bounded_sides: list[Side] = []
        self.rough: list[tuple[Term, tree.Binding]] = []  # the choices up to a constant
        self._sizes: list[Term] = []
        self.lacks_assumption = False
        self.has_exact_goal = any(
            self._is_exact_bound(comparison)
            for line in draft.source.lines
            if isinstance(line, tree.Assert) and line.keyword == "show"
            for comparison in line.comparisons
        )

    def _is_exact_bound(self, comparison: tree.Comparison) -> bool:
        """A goal such as `r > l` is exact too, but no reason to read the logs in choices differently."""
        if "~" in comparison.op or comparison.op in ("<=", ">=", "->"):
            return comparison.op in ("<=", ">=")
        return not all(is_constant(self.scope, side) for side in (comparison.left, comparison.right))

    def read(self, line: tree.Line) -> None:
        draft = self.draft
        if isinstance(line, tree.Assert):
            before, done = self.lacks_assumption, False
            with draft.attempt():
                self._assertion(line)
                done = True
            self.lacks_assumption = before or (not done and line.keyword == "assume")
        elif isinstance(line, tree.Choose):
            for binding in line.bindings:
                with draft.attempt():
                    self._choice(binding, line.cite)
        elif isinstance(line, tree.Minimize):
            with draft.attempt():
                self._minimize(line)

    def read_unused_lets(self) -> None:
        """A misspelt name is an error even where nothing depends on it."""
        for line in self.draft.source.lines:
            if isinstance(line, tree.Let) and let_name(line) not in self.evaluator.used_lets:
                indices = tuple(variable(index.name, "param", True) for index in line.indices)
                with self.draft.attempt():
                    self.evaluator.expand(line, EXACT, indices, line.span, {})

    def bound_named_terms(self) -> None:
        for symbol in self.scope.names.values():
            for node in symbol.unsigned_members:
                own: dict[str, Term] = {}
                for place, arg in enumerate(node.args):
                    for name in (name.name for name in mentions(arg, heads=False)):
                        other = self.scope.names.get(name)
                        if name not in own and (not other or other.role in SCALES):
                            own[name] = self.evaluator.index(name, place in symbol.integer_places, own)
                claim = Claim(ZERO, "<=", self.evaluator.term(node, EXACT, own))
                origin = self.draft.origin("given", node.span, "it is the mean of a square")
                upwards = tuple(Claim(ZERO, "<=", own[name]) for name in own if name in symbol.upper_ends)
                self.draft.hypotheses.append(
                    Line(claim, indices=tuple(own.values()), within=upwards, role="given", origin=origin)
                )
            if symbol.is_probability:
                local: dict[str, Term] = {}
                for place in range(symbol.arity):
                    is_whole = place in symbol.integer_places
                    local[str(place)] = self.evaluator.index("k" if is_whole else "t", is_whole, local)
                indices = tuple(local.values())
                claim = Claim(member(symbol.term, *indices) if indices else symbol.term, "<=", ONE)
                origin = self.draft.origin("given", symbol.span, "it is a probability")
                self.draft.hypotheses.append(Line(claim, indices=indices, role="given", origin=origin))

    def constant(self, node: tree.Expression) -> Term:
        return self._value(node, EXACT)

    def rate(self, node: tree.Expression) -> Term:
        return self._value(node, Mode())

    def quantity_value(self, node: tree.Expression) -> Term:
        """Its logs are exact if a goal is."""
        return self._value(node, Mode(self.has_exact_goal))

    def chosen_value(self, scale_name: str, node: tree.Expression) -> Term:
        term = self.quantity_value(node)
        for quantity in _quantities(term):
            message = f"`{text(quantity)}` depends on the scales, so `{scale_name}` cannot be chosen from it"
            raise self.values.pop().places.error((quantity,), message, "choose it from the bound instead")
        return self.evaluator.floors.in_choice(scale_name, term)

    def _value(self, node: tree.Expression, mode: Mode) -> Term:
        places = self._new_places(node.span)
        degrees, term = self.draft.degrees, self.evaluator.term(node, mode, {})
        if subtracted := self._recurring([term]):
            self.draft.degrees = degrees
            term = self.evaluator.term(node, mode._replace(subtracted=subtracted), {})
        self.values.append(Value(term, places))
        return term

    def _recurring(self, terms: Sequence[Term]) -> frozenset[Term]:
        """The arguments of the logs that are exact in a difference, if one is floored elsewhere in these."""
        if not self.evaluator.has_subtracted_log:
            return frozenset()
        exact = logs.arguments(terms, "ln")
        return frozenset() if exact.isdisjoint(logs.arguments(terms, "log")) else exact

    def _new_places(self, span: Span) -> Places:
        evaluator = self.evaluator
        evaluator.spans, evaluator.signed, self._sizes = {}, [], []
        return Places(
            span,
            evaluator.spans,
            evaluator.let_spans,
            evaluator.poly_arguments,
            self._sizes,
            evaluator.signed,
        )

    def _choice(self, binding: tree.Binding, cite: str) -> None:
        name, span = binding.name.name, binding.name.span
        symbol = self.scope.resolve(binding.name, "declare it with `small`, `large` or `positive`")
        if symbol.role == "param":
            return self._choose_parameter(symbol.term, binding, cite)
        if symbol.role not in SCALES:
            hint = "only a scale or a parameter can be chosen; for an abbreviation, write `let`"
            raise InputError(span, f"`{name}` is {symbol.noun}, so it cannot be chosen", hint)
        if symbol.is_input:
            message = f"`{name}` is an input of the problem, so it cannot be chosen"
            raise InputError(span, message, "", (symbol.span, "declared here"))
        self.rough += [(symbol.term, binding)] * binding.is_rough
        value = self.chosen_value(name, binding.value) if binding.value else None
        self.choose(Chosen(symbol.term, value, self.draft.origin("choose", binding.span, cite)))
        return None

    def _choose_parameter(self, name: Term, binding: tree.Binding, cite: str) -> None:
        if binding.is_rough:
            raise InputError(
                binding.span, f"`{name.name}` is a parameter, so its choice is exact", "write `=`"
            )
        value = self.constant(binding.value) if binding.value else None
        if value and not value.plain:
            message = f"`{name.name}` is a parameter, so its value is made of numbers and parameters"
            raise InputError(binding.span, message, "to choose it from a scale, declare it as a scale")
        if value and name.integer and not is_integer(value):
            value = ceil(value)
        self.choose(Chosen(name, value, self.draft.origin("choose", binding.span, cite)))

    def choose(self, chosen: Chosen) -> None:
        first = (self.draft.constants if chosen.scale.op == "param" else self.draft.choices).setdefault(
            chosen.scale, chosen
        )
        if first is not chosen:
            message = f"`{chosen.scale.name}` is chosen twice"
            raise InputError(chosen.origin.span, message, "", (first.origin.span, "first chosen here"))

    def _minimize(self, line: tree.Minimize) -> None:
        if self.draft.minimize:
            message = "a block can minimize only one thing"
            raise InputError(line.span, message, "", (self.draft.minimize[1], "the first is here"))
        target = self.rate(line.target)
        if not target.varies or has(target.free, "degree"):
            raise InputError(line.target.span, "this has no rate to minimize", "name a quantity or a scale")
        self.draft.minimize = target, line.span

    def _assertion(self, line: tree.Assert) -> None:
        if line.provided and line.keyword != "given":
            hint = "narrow the range with `assume`, or the parameters with `when`"
            raise InputError(line.provided[0].span, "only a `given` can have `provided`", hint)
        degrees, stated = self.draft.degrees, list(self._stated(line, frozenset()))
        rates = [claim for bound, _, _ in stated for claim in bound.claims if claim.op in ("<~", "->")]
        if subtracted := self._recurring(sides(*rates)):
            self.draft.degrees = degrees
            stated = list(self._stated(line, subtracted))
        for bound, places, bounded in stated:
            self._file(bound, places)
            self.bounded_sides += bounded

    def _stated(
        self, line: tree.Assert, subtracted: frozenset[Term]
    ) -> Iterator[tuple[Line, Places, list[Side]]]:
        in_given = line.keyword == "given"
        local = {name: variable(name, "param", True) for name in line.implicit}
        for each in line.ranges:
            local[each.index.name] = self.evaluator.index(each.index.name, bool(each.integer), local)
        for position, comparison in enumerate(line.comparisons):
            ranges = ranges_of(line, comparison, self.scope)
            indices = tuple(local[each.index.name] for each in ranges)
            seen = tuple(local[each.index.name] for each in ranges if not each.is_bound)
            span = line.span if len(line.comparisons) == 1 else comparison.span
            places, mode = (
                self._new_places(span),
                Mode(in_given=in_given, subtracted=subtracted, indices=seen),
            )
            within = tuple(claim for each in ranges for claim in self._within(each, mode, local))
            when = tuple(claim for part in line.when for claim in self._when(part, mode, local, places))
            mode = mode._replace(when=when, ranges=within)
            provided = tuple(claim for part in line.provided for claim in self._claims(part, mode, local))
            when += tuple(filter(_is_on_parameters, provided))
            provided = tuple(claim for claim in provided if not _is_on_parameters(claim))
            cite = line.cite or (self.draft.source.cite if in_given else "")
            origin = self.draft.origin(line.keyword, span, cite)
            claims = self._claims(comparison, mode, local, is_main=True)
            if line.keyword == "assume" and has_orders(claims[0]):
                raise InputError(comparison.span, *_NO_CONDITION)
            if line.limit:
                within += stated_nearness(line, local, self.scope)
            elif comparison.op == "->" or any(node.op == "o" for node in self.evaluator.orders):
                within += implied_nearness(replace(line, ranges=ranges), comparison.span, self.scope)
            for claim in claims:
                bound = Line(claim, provided, when, within=within, role=line.keyword, origin=origin)
                bound = self._indexed(bound, local[line.implicit[0]]) if line.implicit else bound
                if indices:
                    bound = replace(bound, indices=bound.indices + indices)
                is_exact_given = in_given and claim is claims[0] and claim.op != "<~"
                yield bound, places, _bounded_sides(line, position, bound) if is_exact_given else []

    def _within(self, each: tree.Range, mode: Mode, local: Locals) -> Iterator[Claim]:
        """In `for n = 1..n`, the end is the scale."""
        index, others = local[each.index.name], {n: term for n, term in local.items() if n != each.index.name}
        ends = (
            (each.low, ">" if each.excludes_low else ">="),
            (each.high, "<" if each.excludes_high else "<="),
        )
        for node, op in ends:
            if node and (side := infinite_side(node, self.scope)):
                if (side > 0) != (node is each.high):
                    raise InputError(
                        node.span, "this range is empty", "check its ends: a range runs up from the first"
                    )
            elif node:
                end = self.evaluator.term(node, EXACT._replace(in_given=mode.in_given), others)
                if end.has_unknown or end.has_limit:
                    message = "the end of a range is made of numbers, indices, parameters and scales"
                    raise InputError(node.span, message, "for a condition on quantities, write `provided`")
                yield ordered(index, op, end)

    def _indexed(self, bound: Line, index: Term) -> Line:
        claim = bound.claim
        if not any(index in member.free for member in bound.named("quantity")):
            if any(index in part.free for part in bound.claims):
                raise InputError(
                    bound.origin.span, f"`{index.name}` is not the index of a family in this claim"
                )
            return replace(
                bound,
                claim=replace(
                    claim, depends=claim.depends and tuple(n for n in claim.depends if n is not index)
                ),
            )
        if claim.depends is not None and index not in claim.depends:
            claim = replace(claim, depends=(*claim.depends, index))
        return replace(bound, claim=claim, indices=(index,))

    def _file(self, bound: Line, places: Places) -> None:
        """Decides what a claim is: a goal, a given, a condition on scales, or an assumption on parameters."""
        draft, claim, keyword = self.draft, bound.claim, bound.role
        if keyword == "show":
            draft.shows.append(bound)
        elif claim.has_unknown:
            if keyword == "assume":
                quantity = _quantities(claim.left, claim.right)[0]
                message = f"`{text(quantity)}` is a quantity, and `assume` is for parameters and scales"
                raise places.error((quantity,), message, "write `given`")
            draft.hypotheses.append(bound)
        elif has_orders(claim) or (bound.within and not bound.indices):
            raise InputError(places.line, *_NO_CONDITION)
        elif bound.indices:
            message = "with no quantity in it, this is a condition, and a condition cannot have `for`"
            raise InputError(places.line, message, "state it at the end of the range where it says most")
        elif bound.provided:
            message = "with no quantity in it, this is a condition, and a condition cannot have `provided`"
            raise InputError(places.line, message, "narrow the range with `assume`, or bound a quantity")
        elif claim.op == "<~" or claim.left.varies or claim.right.varies:
            draft.hypotheses.append(replace(bound, role="condition"))
        elif bound.when:
            raise InputError(places.line, "a condition on parameters cannot have `when`")
        else:
            claim = with_one_slack(bound).claim
            draft.assumptions.append(Line(claim, role="assume", origin=bound.origin))
            self.assumptions.append((claim, places))
            return
        self.bounds.append((bound, places))

    def _when(self, comparison: tree.Comparison, mode: Mode, local: Locals, places: Places) -> list[Claim]:
        claims = self._claims(comparison, mode, local)
        if has(claims[0].free, "slack"):
            message = "a given holds for every positive value of its slack, so `when` cannot restrict that"
            raise InputError(comparison.span, message, "write `min(sigma, 1)` in the bound, or use a `param`")
        hint = "for a condition on scales, write `provided` after a given, or `assume`"
        for name in named(VARYING, claims[0].left, claims[0].right):
            raise places.error((name,), f"`when` is for parameters, and `{text(name)}` is not one", hint)
        if "~" in comparison.op:
            raise InputError(comparison.span, "`when` compares exactly, with no hidden constant", hint)
        return claims

    def _limit(self, comparison: tree.Comparison, mode: Mode, local: Locals) -> Claim:
        mode = mode._replace(hides_factors=False)
        if side := infinite_side(comparison.right, self.scope):
            return Claim(
                self.evaluator.term(comparison.left, mode, local), "->", INFINITY if side > 0 else -INFINITY
            )
        right = self.evaluator.term(comparison.right, EXACT._replace(in_given=mode.in_given), local)
        left = self.evaluator.term(comparison.left, mode._replace(has_finite_limit=right is not ZERO), local)
        if not right.plain:
            message = f"a limit is a formula in the parameters, `inf` or `-inf`, and `{text(right)}` is not"
            raise InputError(comparison.right.span, message, "write `A - B -> 0`, or `A/B -> 1`")
        return Claim(left, "->", right)

    def _with_orders(self, comparison: tree.Comparison, claim: Claim, mode: Mode, local: Locals) -> Claim:
        """The O terms of a claim share one constant, and so one list."""
        if comparison.op in ("!=", "~"):
            message = f"`{comparison.op}` cannot have an O term"
            raise InputError(comparison.span, message, "write each of the two bounds that you mean")
        if claim.left.op == "o":
            message = "this has two readings: the other side is not negligible, or its negative part is"
            raise InputError(
                comparison.span, message, "write `A >~ B` for the first, `A >= -o(B)` for the second"
            )
        lists = [node.depends for node in self.evaluator.orders if node.op != "o" or node.depends is not None]
        lists += [comparison.depends] * (claim.op == "<~")
        depends = [None if own is None else self._depends(own, mode.in_given, local) for own in lists]
        if len({own and frozenset(own) for own in depends}) > 1:
            message = "the hidden constants of this claim have different lists of parameters"
            raise InputError(comparison.span, message, "give each the same list")
        return replace(claim, depends=depends[0] if depends else None)

    def _claims(
        self, comparison: tree.Comparison, mode: Mode, local: Locals, is_main: bool = False
    ) -> list[Claim]:
        op, depends, self.evaluator.orders = comparison.op, None, []
        if op == "->":
            if not is_main:
                raise InputError(comparison.span, "a limit cannot be a condition", "state it as a `given`")
            return [self._limit(comparison, mode, local)]
        if "~" not in op:
            mode = mode._replace(
                exact_logs=True, hides_factors=False, subtracted=frozenset(), in_exact_claim=True
            )
        mode = mode.listing(comparison.depends)
        left = self.evaluator.term(comparison.left, mode, local)
        right = self._right_side(comparison, mode._replace(takes_orders=is_main), local)
        if comparison.depends is not None:
            depends = self._depends(comparison.depends, mode.in_given, local)
        if comparison.is_absolute and not self.evaluator.is_above_zero(left, False, mode.when):
            left = rebuilt("abs", (left,))
        if self.evaluator.orders:
            return [self._with_orders(comparison, ordered(left, op, right), mode, local)]
        if op == "!=" and (left.varies or right.varies):
            raise InputError(
                comparison.span,
                "`!=` is for parameters only",
                "if one side is known to be the larger, say that with `<` or `>`",
            )
        is_two_sided = left.varies or right.varies or any(map(has_range, subterms(left, right)))
        if op == "~" or (op == "=" and is_two_sided):
            op = "<~" if op == "~" else "<="
            return [Claim(left, op, right, depends), Claim(right, op, left, depends)]
        return [ordered(left, op, right, depends)]

    def _right_side(self, comparison: tree.Comparison, mode: Mode, local: Locals) -> Term:
        """Each `O` is of the size of what it holds. What an `Omega` or a `Theta` holds has to be >= 0."""
        node, evaluator = comparison.right, self.evaluator
        if not comparison.orders:
            return evaluator.term(node, mode, local)
        parts = node.args if isinstance(node, tree.Operation) and comparison.orders > 1 else (node,)
        bounds = [evaluator.term(part, mode, local) for part in parts]
        if comparison.op == "<~":
            return add(*[evaluator.as_a_size(bound, mode) for bound in bounds])
        self._sizes += [bound for bound in bounds if bound.has_unknown]
        evaluator.signed += [bound for bound in bounds if not bound.has_unknown]
        return add(*bounds)

    def _depends(self, names: Sequence[tree.Name], in_given: bool, local: Locals) -> tuple[Term, ...]:
        for name in names:
            if name.name in local and local[name.name].op == "index":
                message = f"one hidden constant serves all indices, so it cannot depend on `{name.name}`"
                raise InputError(name.span, message, "write that dependence out")
        listed = [local.get(name.name) or self._parameter(name) for name in names]
        slacks = [symbol.term for symbol in self.scope.names.values() if symbol.role == "slack"]
        if in_given:  # its slack is its own, and its constant always may depend on that
            return tuple(dict.fromkeys(name for name in listed if name not in slacks))
        return tuple(dict.fromkeys(listed + slacks))

    def _parameter(self, name: tree.Name) -> Term:
        symbol = self.scope.resolve(name, "declare it with `param`")
        if symbol.role not in CONSTANT_ROLES:
            message = f"a hidden constant can depend on parameters only, and `{name.name}` is {symbol.noun}"
            raise InputError(name.span, message, "write that dependence out, for example with `poly`")
        return symbol.term


def _bounded_sides(line: tree.Assert, position: int, bound: Line) -> list[Side]:
    """The left side of an exact given. In `-h <= x <= h`, the first link speaks of x too."""
    link, (left, right) = line.comparisons[position], map(as_sizes, sides(bound.claim))
    if link.op in (">", ">="):
        left, right = right, left
    is_middle = any(later.left is link.right for later in line.comparisons[position + 1 :])
    return [Side(link.left, left, right, bound)] + [Side(link.right, right, left, bound)] * is_middle


def _quantities(*terms: Term) -> list[Term]:
    """Also the members under a sum, which are not free."""
    return [part for part in subterms(*terms) if part.op == "quantity"]


def with_one_slack(bound: Line) -> Line:
    """Reads a given's slack as the one positive number that it is in the goals."""
    values = {slack: variable(slack.name, "param") for slack in bound.named("slack")}
    claim = bound.claim
    return replace(
        bound,
        claim=replace(claim, left=substitute(claim.left, values), right=substitute(claim.right, values)),
    )


def _is_on_parameters(claim: Claim) -> bool:
    """Such a proviso says the same as a `when`."""
    return claim.op != "<~" and not has(claim.free, *VARYING, "slack", "degree")
