"""A `<~` claim as a person shows it: put in the hypotheses, multiply out, and bound each term.

The certificate says which hypotheses matter. The chain is worked out afresh, from steps that always hold.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

from bnd.analysis.length import factors, is_negative
from bnd.analysis.order import difference, outwards
from bnd.analysis.simplification import spread
from bnd.analysis.tidying import summands
from bnd.analysis.undecided import Undecided
from bnd.kernel.certificate import Axiom
from bnd.kernel.field import UNIT, Rejected
from bnd.kernel.forms import Form, combined
from bnd.kernel.quantifiers import PLACEHOLDERS, TOLERANCE, approach
from bnd.kernel.region import NIL
from bnd.kernel.rules import require
from bnd.kernel.statement import Claim, Goal
from bnd.kernel.terms import (
    ONE,
    ZERO,
    Term,
    add,
    floored_log,
    minimum,
    mul,
    replaced,
    subterms,
    variable,
    variables,
)
from bnd.render.explanation.means import named, weights_for
from bnd.render.explanation.names import POLY
from bnd.render.explanation.products import ProductSteps, Remark
from bnd.render.explanation.prose import (
    CASE,
    Chain,
    Paragraph,
    Part,
    joined,
    listed,
    opened,
    optional,
    preceded,
    say,
    substituted,
)
from bnd.render.explanation.sizes import (
    ABSORBED,
    Exponents,
    Sizes,
    has_degree,
    is_nonnegative,
    put_in,
    writer,
)
from bnd.render.explanation.substitution import CitedFact, PuttingIn

_MOST_TERMS = 24  # of a bound that is still written out
_LARGEST, _MOST_EXPANDED = 1500, 200  # its size, and its terms before those that do not lead are dropped
_MOST_MEANS = 6  # terms on the right, among which pairs and triples are tried
_MOST_SIGNS = 2  # that are left open by the assumptions; each makes three cases
Step = Callable[[Term], Term]


class Ending(NamedTuple):
    """Why one product is within the right side."""

    signs: tuple[Part, ...]
    by: tuple[Part, ...] = ()
    through: Term | None = None


def bounded(
    exponents: Exponents, sizes: Sizes, facts: Sequence[CitedFact], goal: Goal
) -> tuple[Paragraph, ...]:
    """Nothing, if the goal does not yield to this. A limit does where it has a rate."""
    if told := _bounded(exponents, sizes, facts, goal):
        return told
    # An index from 1 on is as good as a large scale.
    limits = [end[0] for end in map(approach, goal.within) if end and end[1]]
    scales = {
        index: variable(index.name, "large", index.integer)
        for index in goal.indices
        if index.op == "index" and (index in limits or exponents.context.holds(Claim(ONE, "<=", index)))
    }
    if not scales:
        return ()
    facts = [f._replace(claim=f.claim.substituted(scales)) for f in facts if not f.line and not f.provided]
    goal = Goal(goal.claim.substituted(scales), within=tuple(own.substituted(scales) for own in goal.within))
    back = {scale: index for index, scale in scales.items()}
    return substituted(_bounded(exponents, sizes, facts, goal), back)


def _bounded(
    exponents: Exponents, sizes: Sizes, facts: Sequence[CitedFact], goal: Goal
) -> tuple[Paragraph, ...]:
    claim, ends = goal.claim, list(filter(None, map(approach, goal.within)))
    if claim.op == "<~" or not ends:
        return Bounding(exponents, sizes, facts, claim).told()
    is_outwards = all(scale.op == ("large" if is_rising else "small") for scale, is_rising in ends)
    if claim.op != "<=" or TOLERANCE not in factors(claim.right) or not is_outwards:
        return ()
    size = mul(*[factor for factor in factors(claim.right) if factor is not TOLERANCE])
    slower = Claim(claim.left, "<~", add(*[size / floored_log(outwards(scale)) for scale, _ in ends]))
    return Bounding(exponents, sizes, facts, slower, size).told()


class Bounding:
    def __init__(
        self,
        exponents: Exponents,
        sizes: Sizes,
        facts: Sequence[CitedFact],
        claim: Claim,
        limit: Term | None = None,
    ) -> None:
        """With a `limit`, all that is told is that the left side over it tends to 0."""
        self._limit = limit
        self._exponents, self._sizes, self._facts, self._claim = exponents, sizes, facts, claim
        self._context, self._products = exponents.context, ProductSteps(exponents, sizes)
        self._targets: list[list[Term]] = []  # the right side is at least the least product of any list
        self._endings: dict[Term, Ending | None] = {}
        self._of_the_right: dict[tuple[Term, bool], Remark] = {}  # the remarks on its sums

    def told(self) -> tuple[Paragraph, ...]:
        """Nothing, if the claim does not yield to this."""
        if self._claim.op != "<~" or not self._claim.free.isdisjoint(PLACEHOLDERS):
            return ()
        has_conditions = any(not fact.claim.has_unknown and not fact.line for fact in self._facts)
        for with_scales in (False, True)[: 1 + has_conditions]:
            with suppress(Rejected, Undecided, RecursionError):  # a long path is told from the certificate
                if told := self._told(with_scales):
                    return told
        return self._by_cases(self._products.open_signs[0]) if self._products.open_signs else self._by_each()

    def _by_each(self) -> tuple[Paragraph, ...]:
        """A minimum on the right is one of its arguments, and each may take another hypothesis."""
        right, body = self._claim.right, list[Paragraph]()
        least = [part for part in subterms(right) if part.op == "min" and part.varies]
        if len(least) != 1 or self._limit or not least[0].free <= right.free:
            return ()
        for arg in least[0].args:
            claim = replace(self._claim, right=replaced(right, {least[0]: arg}))
            if not (told := Bounding(self._exponents, self._sizes, self._facts, claim).told()):
                return ()
            body += told
        return preceded(say("It is enough to take each argument of {} in turn.", least[0]), body)

    def _by_cases(self, rate: Term) -> tuple[Paragraph, ...]:
        """On the sign that decides the order of a sum."""
        cases = []
        for claim in (Claim(rate, "<", ZERO), Claim(rate, "=", ZERO), Claim(ZERO, "<", rate)):
            if not self._exponents.rules_out(claim):
                inner = Exponents(self._context.in_case(Axiom("split", (rate, ZERO)), 0, claim))
                is_new = (
                    claim not in self._context.assumed.values()
                    and len(self._products.open_signs) <= _MOST_SIGNS
                )
                if not is_new or not (
                    told := Bounding(inner, self._sizes, self._facts, self._claim, self._limit).told()
                ):
                    return ()
                cases.append(
                    opened(say("Suppose that {}.", writer(self._context).condition(claim)), told, CASE)
                )
        return tuple(cases)

    def _told(self, with_scales: bool) -> tuple[Paragraph, ...]:
        left, right, products = self._claim.left, self._claim.right, self._products
        above = PuttingIn(self._context, self._facts, right, with_scales)
        upper = above.bound(self._multiplied_out(left), True)
        below = PuttingIn(self._context, self._facts, upper, with_scales)
        lower = below.bound(right, False)
        used = [*above.used, *below.used]
        require(upper.size + lower.size <= _LARGEST, "the bound is too long to write out")
        self._context.signs.check(upper)
        if not is_nonnegative(self._context, lower):
            return ()
        rows = next(filter(None, self._attempts(upper, lower)), None)
        if not rows or not self._keeps_its_constant(upper, lower, rows):
            return ()
        provisos = [self._proviso(fact, claim) for fact in used for claim in fact.provided]

        def has(kind: Callable[[Term], bool]) -> bool:
            return any(map(kind, subterms(upper, lower)))

        is_chosen = has(self._context.values.__contains__)
        sources = [*[part for fact in used for part in fact.cited], *["the choices"] * is_chosen]
        ends = list(dict.fromkeys((lower, right)))
        links = [*self._links(rows, ends[0]), *map(products.as_stated, ends)]
        if self._limit and (lower is not right or len(links) < 2):
            return ()
        links = links[:-1] if self._limit else links
        links = [term for term, _ in groupby((left, *links))][1:] or links[-1:]
        chain = Chain(left, tuple(("<~", term) for term in links))
        rounding = ["that rounding up adds between 0 and 1"] * has(lambda part: part.op == "ceil")
        stated = [
            own.claim
            for own in (*products.remarks.values(), *self._of_the_right.values())
            for one, other in pairwise((left, *links))
            if POLY not in one.free | other.free
            if self._are_alike([own.claim.left], [one]) and self._are_alike([own.claim.right], [other])
        ]
        above_them, left_over = (
            set(subterms(upper, *[own for row in rows for own in row])),
            set(subterms(*rows[-1])),
        )
        orders = [why for (part, _), why in products.remarks.items() if part in above_them]
        orders += [why for (part, _), why in self._of_the_right.items() if part not in left_over]
        aids = [say("{}{}", claim, why and say(" ({})", why)) for claim, why in orders if claim not in stated]
        remarks = joined(
            [
                optional(", {}", [why for claim, why in orders if claim in stated and why]),
                optional(", using {}", [*aids, *rounding]),
            ],
            "",
        )
        opening = optional("By {},", sources) or "We have"
        reasons = self._reasons(rows[-1], ends[0], len(links) > 1)
        if self._limit:
            over = optional(" over {}", [self._limit] * (self._limit is not ONE))
            reasons = say(". The last of these{} tends to 0{}", over, reasons)
        words = say("{} {}{}{}.", opening, chain, remarks, reasons)
        return (*[p for own in provisos for p in own], Paragraph(words))

    def _multiplied_out(self, side: Term) -> Term:
        """A difference of formulas, in which the leading terms may cancel."""
        if side.op != "add" or side.has_unknown or not any(map(is_negative, side.args)):
            return side
        return writer(self._context).linear(self._context.signs.value(side))

    def _attempts(self, upper: Term, lower: Term) -> Iterator[list[list[Term]] | None]:
        """What both sides have in common stays whole at first, and one `poly` is tried for all terms."""
        products = self._products
        shared = {part for part in subterms(upper) if part.op in ("add", "min", "max")} & set(subterms(lower))
        for products.whole in [shared, set()][not any(part.varies for part in shared) :]:
            self._targets, self._endings = self._from_below(lower), {}
            for bound in dict.fromkeys((upper, spread(upper))):
                for is_shared in (True, False)[: 1 + has_degree(upper)]:
                    yield self._rows(bound, is_shared)

    def _links(self, rows: list[list[Term]], end: Term) -> list[Term]:
        """A row that only spells its neighbour differently is left out."""
        kept = [list(summands(self._claim.left))]
        for row in rows:
            kept += [row] * (not self._are_alike(row, kept[-1]))
        if len(kept) > 1 and self._are_alike(kept[-1], summands(end)):
            kept.pop()
        return [self._products.shown(row) for row in kept[1:]]

    def _are_alike(self, one: Sequence[Term], other: Sequence[Term]) -> bool:
        with suppress(Rejected, Undecided):
            orders = [{frozenset(self._products.order(part).items()) for part in own} for own in (one, other)]
            return orders[0] == orders[1]
        return False

    def _proviso(self, fact: CitedFact, claim: Claim) -> tuple[Paragraph, ...]:
        if claim.op != "<~" and self._context.holds(claim):
            return ()
        others = [other for other in self._facts if other != fact]
        if not (told := Bounding(self._exponents, self._sizes, others, claim).told()):
            raise Undecided("a proviso needs another argument")
        applies = optional("So {} applies.", fact.cited)
        return (*told[:-1], Paragraph(joined([told[-1].words, applies])))

    def _keeps_its_constant(self, upper: Term, lower: Term, rows: list[list[Term]]) -> bool:
        """Where the claim lists what its constant depends on, no step may bring in another parameter."""
        if (allowed := self._claim.depends) is None:
            return True
        terms = [self._claim.left, upper, lower]
        for term in terms:
            terms += [self._context.values[n] for n in variables(term) if n in self._context.values]
        if all(name in allowed for name in variables(*terms) if name.op == "param"):
            return True
        log = self._context.forms.log
        return not any(atom.free for atom in difference(log(upper), log(lower)))

    def _from_below(self, lower: Term) -> list[list[Term]]:
        products, targets = self._products, []
        products.remarks.clear()
        for option in products.expanded(products.with_known_sums(lower), False):
            own = [products.chosen(products.closed(product, False), False) for product in option]
            targets += [option, *products.expanded(minimum(*own), False)]
        self._of_the_right = dict(products.remarks)
        return [list(option) for option in dict.fromkeys(map(tuple, targets))]

    def _rows(self, upper: Term, is_shared: bool) -> list[list[Term]] | None:
        """Sums of products, each of which bounds the one before."""
        products = self._products
        products.with_known_sums(upper)
        for option in (own for own in products.expanded(upper) if len(own) <= _MOST_EXPANDED):
            first = products.leading(products.with_one_degree(option, is_shared))
            for logs in (
                [products.with_chosen_logs],
                [],
                [products.with_floored_logs, products.with_plain_logs],
            ):
                products.remarks.clear()
                steps: list[Step] = [products.termwise, products.closed, products.chosen, *logs]
                if len(first) <= _MOST_TERMS and (rows := self._each(first, steps)):
                    rows = [products.leading(row) for row in (first, *rows)]
                    return [*rows[:3], rows[-1]]
        return None

    def _each(self, row: list[Term], steps: list[Step]) -> list[list[Term]] | None:
        """The rows after this one, if all its products can be brought within the right side."""
        if not steps:
            return [] if all(map(self._ending, row)) else None
        rows: list[list[Term]] = [[] for _ in steps]
        for product in row:
            for option in self._products.expanded(steps[0](product)):
                if (rest := self._each(option, steps[1:])) is not None:
                    for own, more in zip(rows, (option, *rest), strict=True):
                        own += more
                    break
            else:
                return None
        return rows

    def _ending(self, product: Term) -> Ending | None:
        if product not in self._endings:
            self._endings[product] = next(self._ways(product), None)
        return self._endings[product]

    def _size(self, product: Term) -> Form:
        return put_in(self._products.order(product), self._sizes.known)

    def _within(self, size: Form, *targets: Form) -> tuple[Part, ...] | None:
        signs: list[Part] = []
        for target in targets:
            if (own := self._sizes.bounded(self._exponents, difference(size, target))) is None:
                return None
            signs += own
        return tuple(dict.fromkeys(signs))

    def _ways(self, product: Term) -> Iterator[Ending]:
        """By its exponents, by a condition on the scales, or by Young's inequality."""
        size, term = self._size(product), writer(self._context).term
        found = [(self._within(size, *map(self._size, option)), option) for option in self._targets]
        for signs, option in sorted(found, key=lambda pair: len(pair[0] or ())):
            if signs is not None:
                yield Ending(signs, (), option[0] if len(option) == 1 else None)
        singles = [option[0] for option in self._targets if len(option) == 1]
        weaker = self._weakened(singles)
        for target, (cited, original) in weaker.items():
            if (signs := self._within(size, self._size(target))) is not None:
                yield Ending(signs, cited, original)
        for fact in self._facts:
            if not fact.claim.has_unknown and not (fact.provided or fact.line) and fact.cited:
                yield from self._by_a_condition(size, fact, singles)
        candidates = [own for own in (*singles, *weaker) if _unknowns(own) <= _unknowns(product)]
        for terms in (own for count in (2, 3) for own in combinations(candidates[:_MOST_MEANS], count)):
            sizes = [self._size(own) for own in terms]
            for weights in weights_for(self._exponents, size, sizes):
                if (signs := self._within(size, combined(zip(sizes, weights, strict=True)))) is not None:
                    shares = [term(weight) for weight in weights]
                    mean = mul(*[own**share for own, share in zip(terms, shares, strict=True)])
                    yield Ending(
                        signs,
                        (
                            *[c for own in terms for c in weaker.get(own, ((), own))[0]],
                            named(
                                shares,
                                [self._products.as_stated(self._products.tidied(own)) for own in terms],
                            ),
                        ),
                        mean,
                    )

    def _weakened(self, targets: list[Term]) -> dict[Term, tuple[tuple[Part, ...], Term]]:
        """Terms of the right side with a lower bound in place of a quantity, with its source and the term."""
        found: dict[Term, tuple[tuple[Part, ...], Term]] = {}
        for fact in self._facts:
            if fact.claim.right.has_unknown and not (fact.claim.left.has_unknown or fact.provided):
                below = PuttingIn(self._context, [fact], ONE)
                for target in (own for own in targets if below.bound(own, False) is not own):
                    options = self._products.expanded(below.bound(target, False), False)
                    found |= {option[0]: (fact.cited, target) for option in options if len(option) == 1}
        return found

    def _by_a_condition(self, size: Form, fact: CitedFact, targets: list[Term]) -> Iterator[Ending]:
        sides = fact.claim.left, fact.claim.right
        if not all(is_nonnegative(self._context, side, True) for side in sides):
            return
        ratio = difference(*map(self._size, sides))
        for target in targets:
            gap = difference(size, self._size(target))
            for atom in (
                atom for atom in ratio if atom in gap and not self._context.region.sign(ratio[atom]) & NIL
            ):
                power = gap[atom] / ratio[atom]
                if (
                    self._exponents.has_sign(power)
                    and (signs := self._within(gap, combined([(ratio, power)]))) is not None
                ):
                    raised = (
                        say(" to the power {}", writer(self._context).term(power)) if power != UNIT else ""
                    )
                    yield Ending(signs, (say("{}{}", listed(fact.cited), raised),), target)

    def _reasons(self, row: list[Term], right: Term, has_others: bool) -> Part:
        """For the last link. A term that takes more than its exponents gets an inequality of its own."""
        endings = {product: ending for product in row if (ending := self._ending(product))}
        signs = self._exponents.worded(sign for own in endings.values() for sign in own.signs)
        if self._limit and not any(part.op == "log" for part in subterms(*row, self._limit)):
            signs = [sign for sign in signs if sign != ABSORBED]
        own: list[Part] = []
        for product, (_, by, through) in endings.items():
            is_same = through is None or self._are_alike([product], [through])
            if (
                by
                and (len(row) == 1 or self._limit)
                and (is_same or self._are_alike([through or right], [right]))
            ):
                own += by
            elif by:
                end = self._products.as_stated(right if is_same else self._products.tidied(through or right))
                own.append(say("{} (by {})", Claim(self._products.shown([product]), "<~", end), listed(by)))
        return joined(
            [_since(signs), optional("; the last step uses {}" if has_others or signs else ", by {}", own)],
            "",
        )


def _unknowns(term: Term) -> set[Term]:
    return {name for name in term.free if name.has_unknown}


def _since(signs: Sequence[Part]) -> Part:
    is_plain = all(isinstance(sign, Claim) and sign.varies for sign in signs)
    return optional(", since {}" if is_plain else ", comparing exponents: {}", signs)
