"""The second pass over a block: its lines become claims and choices, and are judged as they were written."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from bnd.diagnostics import InputError, Span
from bnd.elaborate.declarations import free_indices, is_constant
from bnd.elaborate.draft import Draft, has, named
from bnd.elaborate.expressions import Evaluator, Locals, Mode
from bnd.elaborate.places import Places, Value
from bnd.elaborate.scope import CONSTANT_ROLES
from bnd.kernel.proposition import Chosen, Line
from bnd.kernel.statement import Claim
from bnd.kernel.terms import SCALES, UNKNOWNS, Term, substitute, variable
from bnd.notation import text
from bnd.syntax import tree

VARYING = (*SCALES, *UNKNOWNS, "index")
_FLIPPED = {">": "<", ">=": "<=", ">~": "<~"}
_EXACT = Mode(exact_logs=True, hides_factors=False)


class Lines:
    def __init__(self, draft: Draft) -> None:
        self.draft, self.scope = draft, draft.scope
        self.evaluator = Evaluator(draft)
        self.assumptions: list[tuple[Claim, Places]] = []
        self.bounds: list[tuple[Line, Places]] = []
        self.values: list[Value] = []
        self.lacks_assumption = False
        self.has_exact_goal = any(
            self._is_exact_bound(comparison)
            for line in draft.source.lines
            if isinstance(line, tree.Assert) and line.keyword == "show"
            for comparison in line.comparisons
        )

    def _is_exact_bound(self, comparison: tree.Comparison) -> bool:
        """A goal such as `r > l` is exact too, but no reason to read the logs in choices differently."""
        if "~" in comparison.op or comparison.op in ("<=", ">="):
            return "~" not in comparison.op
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
            if isinstance(line, tree.Let) and line.name.name not in self.evaluator.used_lets:
                index = variable(line.index.name, "param", True) if line.index else None
                with self.draft.attempt():
                    self.evaluator.expand(line, _EXACT, index, line.span)

    def constant(self, node: tree.Expression) -> Term:
        return self._value(node, _EXACT, "constant")

    def rate(self, node: tree.Expression) -> Term:
        return self._value(node, Mode(), "rate")

    def quantity_value(self, node: tree.Expression) -> Term:
        """As in a choice, logs are exact if a goal is."""
        is_exact = self.has_exact_goal
        return self._value(node, Mode(is_exact), "quantity" if is_exact else "rate")

    def chosen_value(self, scale_name: str, role: str, node: tree.Expression) -> Term:
        term = self._value(node, Mode(self.has_exact_goal), role if self.has_exact_goal else "rate")
        for quantity in named(("quantity",), term):
            message = f"`{text(quantity)}` depends on the scales, so `{scale_name}` cannot be chosen from it"
            raise self.values.pop().places.error((quantity,), message, "choose it from the bound instead")
        return term

    def _value(self, node: tree.Expression, mode: Mode, use: str) -> Term:
        places = self._new_places(node.span)
        term = self.evaluator.term(node, mode, {})
        self.values.append(Value(term, use, places))
        return term

    def _new_places(self, span: Span) -> Places:
        evaluator = self.evaluator
        evaluator.spans = {}
        return Places(span, evaluator.spans, evaluator.let_spans, evaluator.poly_arguments)

    def _choice(self, binding: tree.Binding, cite: str) -> None:
        name, span = binding.name.name, binding.name.span
        symbol = self.scope.resolve(binding.name, "declare it with `small`, `large` or `positive`")
        if symbol.role not in SCALES:
            hint = "only a scale can be chosen; for an abbreviation, write `let`"
            raise InputError(span, f"`{name}` is {symbol.noun}, so it cannot be chosen", hint)
        if symbol.is_input:
            message = f"`{name}` is an input of the problem, so it cannot be chosen"
            raise InputError(span, message, "", (symbol.span, "declared here"))
        value = self.chosen_value(name, symbol.role, binding.value) if binding.value else None
        self.choose(Chosen(symbol.term, value, self.draft.origin("choose", binding.span, cite)))

    def choose(self, chosen: Chosen) -> None:
        first = self.draft.choices.setdefault(chosen.scale, chosen)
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
        indices = list(free_indices(self.scope, line).values()) if line.keyword != "assume" else []
        if len(indices) > 1:
            message = (
                f"`{indices[0].name}` and `{indices[1].name}` are both free, and a line has one free index"
            )
            raise InputError(indices[1].span, message, "declare one of them with `param`")
        local = {name.name: variable(name.name, "param", True) for name in indices}
        for comparison in line.comparisons:
            span = line.span if len(line.comparisons) == 1 else comparison.span
            places, in_given = self._new_places(span), line.keyword == "given"
            when = tuple(claim for part in line.when for claim in self._when(part, in_given, local, places))
            provided = tuple(claim for part in line.provided for claim in self._claims(part, True, local))
            when += tuple(filter(_is_on_parameters, provided))
            provided = tuple(claim for claim in provided if not _is_on_parameters(claim))
            cite = line.cite or (self.draft.source.cite if in_given else "")
            origin = self.draft.origin(line.keyword, span, cite)
            for claim in self._claims(comparison, in_given, local):
                bound = Line(claim, provided, when, role=line.keyword, origin=origin)
                self._file(self._indexed(bound, *local.values()) if local else bound, places)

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
                quantity = bound.named("quantity")[0]
                message = f"`{text(quantity)}` is a quantity, and `assume` is for parameters and scales"
                raise places.error((quantity,), message, "write `given`")
            draft.hypotheses.append(bound)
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

    def _when(
        self, comparison: tree.Comparison, in_given: bool, local: Locals, places: Places
    ) -> list[Claim]:
        claims = self._claims(comparison, in_given, local)
        if has(claims[0].free, "slack"):
            message = "a given holds for every positive value of its slack, so `when` cannot restrict that"
            raise InputError(comparison.span, message, "write `min(sigma, 1)` in the bound, or use a `param`")
        hint = "for a condition on scales, write `provided` after a given, or `assume`"
        for name in named(VARYING, claims[0].left, claims[0].right):
            raise places.error((name,), f"`when` is for parameters, and `{name.name}` is not one", hint)
        if "~" in comparison.op:
            raise InputError(comparison.span, "`when` compares exactly, with no hidden constant", hint)
        return claims

    def _claims(self, comparison: tree.Comparison, in_given: bool, local: Locals) -> list[Claim]:
        op = comparison.op
        mode = Mode(exact_logs="~" not in op, in_given=in_given, hides_factors="~" in op)
        left = self.evaluator.term(comparison.left, mode, local)
        right = self.evaluator.term(comparison.right, mode, local)
        depends = None if comparison.depends is None else self._depends(comparison.depends, in_given, local)
        if op in _FLIPPED:
            return [Claim(right, _FLIPPED[op], left, depends)]
        if op == "!=" and (left.varies or right.varies):
            raise InputError(comparison.span, "`!=` is for parameters only", "write `<` or `>`")
        if op == "~" or (op == "=" and (left.varies or right.varies)):
            op = "<~" if op == "~" else "<="
            return [Claim(left, op, right, depends), Claim(right, op, left, depends)]
        return [Claim(left, op, right, depends)]

    def _depends(self, names: Sequence[tree.Name], in_given: bool, local: Locals) -> tuple[Term, ...]:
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
