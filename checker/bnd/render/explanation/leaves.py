"""One weighted sum of facts, told as a chain of inequalities where it is one, and else as a contradiction."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from bnd.analysis.order import difference, varying
from bnd.kernel.certificate import Combination, Fact
from bnd.kernel.context import Context
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Scalar
from bnd.kernel.forms import Form, combined
from bnd.kernel.quantifiers import level
from bnd.kernel.region import NIL, POSITIVE
from bnd.kernel.rules import RULES
from bnd.kernel.statement import Claim
from bnd.kernel.terms import ONE, ZERO, Term, exp, mul
from bnd.render.explanation.citing import Case, Reasons, neat
from bnd.render.explanation.prose import Chain, Part, Phrase, joined, listed, optional, say
from bnd.render.explanation.sizes import ABSORBED, Exponents, Sizes, clamps, put_in, writer
from bnd.search.interface import ROUNDING_RULES

_LONGEST_RATIO = 40  # in nodes; a longer one would not fit in its sentence
_LONGEST_WEIGHT = 12  # beside a chain, from which a reader can work it out
_MONOMIAL = ("mul", "pow", "exp", "ln", "log")
_PLAIN = ("largest_summand", "summand_below", "extreme_attained", "extreme_bounds")
_CLASSICAL = (
    *("stirling", "factorial_quotient", "factorial_nearby", "factorial_step", "in_factorials", "small_power"),
    *("binomial_bound", "binomial_term", "multinomial_bound", "known_series"),
    *("prod_empty", "prod_first", "prod_last", "prod_by_sum", "prod_telescoped", "prod_closed"),
)
_CITED = ("weighted_mean", "sum_peak", "sum_share", "eventually", *_CLASSICAL)  # the other rules need no name


class Premise(NamedTuple):
    fact: Fact
    claim: Claim
    form: Form  # at most zero
    weight: Scalar

    @property
    def case(self) -> Case:
        return self.fact.axiom, self.fact.case


def without_constant(term: Term) -> Term:
    parts = term.args if term.op == "mul" else (term,)
    return mul(*[p for p in parts if not (p.op == "exp" and p.args[0].op in ("hidden", "tier"))])


def loosened(claim: Claim) -> Claim:
    """A claim whose constant the kernel has written out, with "<~" again."""
    left, right = without_constant(claim.left), without_constant(claim.right)
    return claim if (left, right) == (claim.left, claim.right) else Claim(left, "<~", right)


class Leaf:
    def __init__(
        self, context: Context, step: Combination, sizes: Sizes, cited: Mapping[Case, Reasons]
    ) -> None:
        """`cited` has the rows that have a name. A renaming has an empty one, and goes without saying."""
        self.context, self.sizes, self.cited = context, sizes, cited
        self.writer = writer(context)
        merged: dict[Fact, Scalar] = {}
        for fact, weight in step.parts:
            merged[fact] = context.forms.field.read(weight) + merged.get(fact, NOUGHT)
        self.rows = [
            Premise(fact, claim := context.claim(fact), context.form(claim, fact.logs, fact.times), weight)
            for fact, weight in merged.items()
            if context.region.sign(weight) != NIL
        ]
        total = combined((row.form, row.weight) for row in self.rows)
        self.rest = {atom: amount for atom, amount in total.items() if context.region.sign(amount) != NIL}
        self.bound = max((atom for atom in self.rest if level(atom)), key=level, default=None)

    def told(self, target: Case) -> tuple[Phrase, set[Case]]:
        """The words, and the cases that they rely on. A chain that refutes `target` does not rely on it."""
        if len(self.rows) == 2 and self.rows[1].case == target and not self.rest:
            row = self.rows[0]
            if row.fact.axiom.rule in _CLASSICAL:
                return say("This is by {}.", RULES[row.fact.axiom.rule].words), {row.case}
        anchors = [row for row in self.rows if (self.bound in row.form if self.bound else row.case == target)]
        if len(anchors) == 1 and self._can_lead(anchor := anchors[0]):
            rows = [row._replace(weight=row.weight / anchor.weight) for row in self.rows if row is not anchor]
            words, used = _Chained(self, anchor, rows).told()
            if anchor.case == target:
                return words, {row.case for row in used}
            ruled_out = say(
                "{} For large {} this contradicts {}.", words, exp(self.bound or ZERO), anchor.claim
            )
            return ruled_out, {row.case for row in (*used, anchor)}
        return self._contradiction(), {row.case for row in self.rows}

    def _can_lead(self, row: Premise) -> bool:
        if row.fact.times is not ONE or self.context.region.sign(row.weight) != POSITIVE:
            return False
        if self.bound is None:
            return row.claim.op == "<"
        return (
            row.fact.logs and self.bound not in without_constant(row.claim.left).free | row.claim.right.free
        )

    def label(self, row: Premise) -> Part:
        failed_proviso = row.claim.op == "<" and any(name.op == "tier" for name in row.claim.left.free)
        return "" if failed_proviso else optional("{}", self.cited.get(row.case, ()))

    def choice_behind(self, row: Premise) -> Term | None:
        """The scale, if the row only says what it is set to, or undoes its clamping or rounding."""
        rule, args = row.fact.axiom
        if (
            rule in ("chosen", "unclamped", "extreme_bounds", "in_range", *ROUNDING_RULES)
            and row.case not in self.context.assumed
        ):
            for scale, value in self.context.values.items():
                if args[0] is scale or args[0] in clamps(scale, value):
                    return scale
        return None

    def written(self, form: Form, in_logs: bool) -> Term:
        return self.writer.monomial(form) if in_logs else self.writer.linear(form)

    def named(self, row: Premise, claim: Claim) -> Part:
        rule, claim = row.fact.axiom.rule, neat(self.context, claim)
        return say("{} ({})", claim, RULES[rule].words) if rule in _CITED else claim

    def weighted(self, row: Premise, words: Part, in_logs: bool, is_brief: bool = False) -> Part:
        """How a row enters a sum of logarithms, or a sum of values."""
        weight = self.writer.term(row.weight) * row.fact.times
        weight = ONE if is_brief and weight.size > _LONGEST_WEIGHT else weight
        if row.fact.logs and in_logs and row.fact.times is ONE:
            return words if weight is ONE else say("{} (to the power {})", words, weight)
        words = say("the logarithm of {}", words) if row.fact.logs else words
        return words if weight is ONE else say("{} (times {})", words, weight)

    def _contradiction(self) -> Phrase:
        in_logs = all(row.fact.logs and row.fact.times is ONE for row in self.rows)
        parts = []
        for row in self.rows:
            label = self.label(row)
            words = say("{} from {}", row.claim, label) if label else self.named(row, row.claim)
            scale = self.choice_behind(row)
            parts.append(say("the choice of {}", scale) if scale else self.weighted(row, words, in_logs))
        op = "<" if any(row.claim.op == "<" for row in self.rows) else "<="
        rest = self.written(self.rest, in_logs)
        return say(
            "{} {} gives {}, which is false{}.",
            "Multiplying" if in_logs else "Adding",
            listed(parts),
            Chain(rest, ((op, ONE if in_logs else ZERO),)),
            say(" for large {}", exp(self.bound)) if self.bound else "",
        )


class _Chained:
    """Works inwards from both ends of the claim that `anchor` denies. Any order of the rows is valid."""

    def __init__(self, leaf: Leaf, anchor: Premise, rows: list[Premise]) -> None:
        self.leaf, self.context, self.in_logs = leaf, leaf.context, anchor.fact.logs
        self.loose = leaf.bound is not None
        self.op = "<~" if self.loose else "<="
        goal = self.context.goal
        self.tracked = not self.loose or (goal is not None and goal.claim.depends is not None)
        self.waiting = [row._replace(form=self._kept(row.form)) for row in rows]
        ends = (anchor.claim.right, without_constant(anchor.claim.left) if self.loose else anchor.claim.left)
        normal = self.context.forms.log if self.in_logs else self.context.forms.value
        self.forms = [self._kept(normal(end)) for end in ends]
        self.terms: list[list[tuple[Term, str]]] = [
            [(end, "")] for end in ends
        ]  # each with the sign before it
        self.used: list[Premise] = []
        self.sources: list[Part] = []  # cited before the chain
        self.aids: list[Part] = []  # and after it

    def _kept(self, form: Form) -> Form:
        return varying(form) if self.loose else form

    def _move(self, side: int, form: Form, op: str) -> None:
        # An exponent that is zero in this case alone stays, so that the cases of a parameter read alike.
        form = {a: c for a, c in form.items() if not _is_compound(a) or self.context.region.sign(c) != NIL}
        if form != self.forms[side]:
            self.forms[side] = form
            self.terms[side].append((self.leaf.written(form, self.in_logs), op))

    def _open_up(self, side: int) -> None:
        """Applies the rows that bound the quantities, sums and extremes on one side."""
        form, applied = self.forms[side], []
        while True:
            atoms = {a for a in difference(form, self.forms[1 - side]) if a in form and _is_compound(a)}
            rows = [row for row in self.waiting if not atoms.isdisjoint(row.form)]
            if not rows:
                break
            self.waiting = [row for row in self.waiting if atoms.isdisjoint(row.form)]
            form = combined(
                [(form, UNIT), *((row.form, row.weight if side else -row.weight) for row in rows)]
            )
            applied += rows
        self._move(side, form, self.op)
        self.used += applied
        self.sources += self._cited([row for row in applied if self.leaf.label(row)])
        self.aids += self._cited([row for row in applied if not self.leaf.label(row)], shown=True)

    def _choose(self) -> None:
        sizes, before = self.leaf.sizes, list(self.forms)
        for side, form in enumerate(before):
            self._move(side, put_in(form, sizes.known), "~")
        rows = [row._replace(form=put_in(row.form, sizes.known)) for row in self.waiting]
        self.waiting = [new for new, old in zip(rows, self.waiting, strict=True) if new.form or not old.form]
        self.sources += ["the choices"] * (before != self.forms)

    def _cited(self, rows: list[Premise], shown: bool = False) -> list[Part]:
        """Terms of one sum are cited together, as their weighted geometric mean.

        With `shown`, the rows have their own step in the chain, which is enough for the plain ones.
        """
        groups: dict[object, list[Premise]] = {}
        for row in (row for row in rows if self.leaf.cited.get(row.case) != () or not _is_bare(row.claim)):
            mean = row.fact.axiom.rule == "summand_below" and row.fact.logs and row.fact.times is ONE
            groups.setdefault(row.claim.right if mean else row.fact, []).append(row)
        cited: list[Part] = []
        for row, *others in groups.values():
            rule = row.fact.axiom.rule
            is_void = (own := neat(self.context, row.claim)).left is own.right
            if (is_void or (shown and rule in _PLAIN)) and not others:
                continue
            if scale := self.leaf.choice_behind(row):
                cited.append(say("the choice of {}", scale))
                continue
            claim = (
                loosened(row.claim) if self.loose and row.fact.logs and row.fact.times is ONE else row.claim
            )
            if others:
                whole = sum((other.weight for other in others), row.weight)
                mean_of = [r.claim.left ** self.leaf.writer.term(r.weight / whole) for r in (row, *others)]
                claim, row = Claim(mul(*mean_of), "<=", claim.right), row._replace(weight=whole)
            words: Part = self.leaf.label(row) if row.fact.logs or not self.loose else ""
            words = words or self.leaf.named(row, claim)
            leftover = rule in ("in_range", "evident", "index_range") or (
                rule == "extreme_bounds" and claim.left is ONE
            )
            cited.append(words if leftover else self.leaf.weighted(row, words, self.in_logs, True))
        return cited

    def _assumed(self) -> list[Claim]:
        """No row holds a sign that the assumptions give, so in a bare comparison it would go unsaid."""
        ends = [side[0][0] for side in self.terms]
        if any(end.has_unknown for end in ends):
            return []
        names = ends[0].free | ends[1].free
        return [own for own in self.context.statement.assumptions if own.free <= names]

    def _last_step(self) -> Part:
        gap = difference(*self.forms)
        constants = [row for row in self.waiting if self.tracked and not varying(row.form)]
        signs = self.leaf.sizes.bounded(Exponents(self.context), gap) if self.loose else None
        if signs is None:
            rows = [row for row in self.waiting if row.form or self.tracked]
            self.used += rows
            several = sum(map(len, self.terms)) > 2
            cited = self._cited(rows)
            if cited and not several and not self.loose:
                cited += self._assumed()
            return optional("; the last step uses {}" if several else ", by {}", cited)
        self.used += constants
        signs = Exponents(self.context).worded(signs)
        why = optional(", since {}", signs)
        symbolic = any(type(amount) is Ratio for amount in gap.values())
        if len(gap) == len(signs) == 1 and symbolic and isinstance(signs[0], Claim):
            why = say(", since the exponents differ by {}", listed(signs))
        elif signs and self.forms[1] and (symbolic or ABSORBED in signs):
            ratio = self.leaf.writer.monomial(gap)
            shown = ratio if ratio.size <= _LONGEST_RATIO else "of the last two"
            why = say(", as the ratio {} is bounded: {}", shown, listed(signs))
        return joined([why, optional("; for the constant, use {}", [row.claim for row in constants])], "")

    def told(self) -> tuple[Phrase, list[Premise]]:
        self._open_up(0)
        self._open_up(1)
        if self.loose:
            self._choose()
            self._open_up(0)
            self._open_up(1)
        why = self._last_step()
        left, right = self.terms
        links = [(op, term) for term, op in left[1:]]
        if self.forms[0] != self.forms[1] or len(left) == len(right) == 1:
            links.append((self.op, right[-1][0]))
        elif links:  # the two ends have met, and the right one may have the author's spelling
            links[-1] = (links[-1][0], right[-1][0])
        links += [(op, term) for (_, op), (term, _) in pairwise(reversed(right))]
        links = [link for link, after in pairwise(links) if after[1] is not link[1]] + links[-1:]
        chain = Chain(left[0][0], tuple(links))
        opening = optional("By {},", self.sources) or "We have"
        return say("{} {}{}{}.", opening, chain, optional(", using {}", self.aids), why), self.used


def _is_bare(claim: Claim) -> bool:
    return without_constant(claim.left).op == without_constant(claim.right).op == "quantity"


def _is_compound(atom: Term) -> bool:
    """Whether a chain has to bound it, since it is no product of powers, logs and exponentials of scales."""
    base = atom.args[0] if atom.op == "ln" else atom
    return (
        base.varies and (base.op not in _MONOMIAL if base.args else base.has_unknown) and base.op != "index"
    )
