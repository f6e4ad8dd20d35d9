"""Hölder's inequality, and its end point: one factor at its largest."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from bnd.kernel.binders import body_at, has_range
from bnd.kernel.certificate import Axiom, Proof
from bnd.kernel.field import NOUGHT, UNIT, Ratio, Scalar, total
from bnd.kernel.forms import Form, combined
from bnd.kernel.region import NIL, NONNEGATIVE, POSITIVE
from bnd.kernel.rules import UPPER, at_most
from bnd.kernel.statement import Goal
from bnd.kernel.terms import ONE, ZERO, Term, exp, make, mul, rebuilt, subterms, summation
from bnd.kernel.theories.holder import holder_step
from bnd.kernel.theories.ranged_extremes import attained_at
from bnd.search.sequences.argument import hypothesis, product
from bnd.search.sums.argument import Lemma, SumArgument, by_rules, over
from bnd.search.sums.atoms import sign_if_defined
from bnd.search.sums.setting import SumMove, SumSetting, Target, flattened
from bnd.search.sums.summands import Summands
from bnd.search.sums.telescoping import bounded_terms

_MOST_FACTORS = 3
_MOST_TERMS = 8  # from which the factors are picked


def handles(setting: SumSetting, target: Target) -> list[Term]:
    """Summands >= 0 whose sums may have a bound, each shifted to share a member with the target."""
    summands = setting.summands
    bodies = [body_at(whole, setting.index) for whole in target.held if whole.op == "sum"]
    found: dict[object, Term] = {}
    for body in (*bodies, *[term for term, _ in bounded_terms(setting, target.used)]):
        for steps in summands.alignments(body, target.body) or [0]:
            part = summands.split(summands.shifted(body, steps))._replace(constant=ONE)
            found.setdefault(frozenset(summands.factors(summands.term(part)).items()), summands.term(part))
    found.pop(frozenset(summands.factors(summands.term(target.part._replace(constant=ONE))).items()), None)
    probe = setting.probe(target.low, target.high)
    return [term for term in found.values() if summands.is_moving(term) and probe.sign_of(term) == POSITIVE]


def sizes(summands: Summands, term: Term) -> Form:
    """The factors with the index of its absolute value, without their bars."""
    return combined(
        (sizes(summands, base.args[0]) if base.op == "abs" else {base: UNIT}, times)
        for base, times in summands.factors(term).items()
        if summands.index in base.free
    )


def sized(setting: SumSetting, probe: SumArgument, powers: Form) -> Term:
    def is_even(times: Scalar) -> bool:
        return type(times) is not Ratio and times.q == 1 and times.p % 2 == 0

    return setting.summands.product(
        {
            base if is_even(times) or probe.sign_of(base) == POSITIVE else rebuilt("abs", (base,)): times
            for base, times in powers.items()
        }
    )


def holder_lemma(
    setting: SumSetting, whole: Term, factor: Term, shares: Sequence[tuple[Term, Term]]
) -> Lemma:
    """The shares are weights, with summands."""
    _, low, high, _ = whole.args
    sums = []
    for weight, term in shares:
        constant, own = setting.summed_term(low, high, term)
        sums.append((weight, own))
        factor = factor if constant is ONE else factor * constant**weight
    step = holder_step(whole, factor, sums, setting.index, low)

    def prove(argument: SumArgument) -> Proof:
        line = argument.claim(over(step, setting.index, low, high), SumArgument.locally)
        return argument.by_adding(argument.apply(Axiom("holder", (line, whole, factor, *flattened(sums)))))

    return Lemma(at_most(whole, mul(factor, *[own**weight for weight, own in sums])), prove)


def holder_move(setting: SumSetting, target: Target, terms: Sequence[Term], shares: list[Scalar]) -> SumMove:
    """What the terms leave of the summand goes into one more sum."""
    summands, whole, ties = setting.summands, target.whole, []
    pairs = [(sizes(summands, term), -share) for term, share in zip(terms, shares, strict=True)]
    rest, left = combined([(sizes(summands, target.body), UNIT), *pairs]), UNIT - total(shares)
    weighted = [(summands.scalar(share), term) for term, share in zip(terms, shares, strict=True)]
    if left:
        last = sized(setting, setting.probe(target.low, target.high), combined([(rest, UNIT / left)]))
        weighted.append((summands.scalar(left), last))
    if target.sign is not ONE:
        whole = summation(setting.index, target.low, target.high, -target.body)
        ties.append(setting.linear([(ONE, target.whole), (ONE, whole)]))
    return SumMove((holder_lemma(setting, whole, ONE, weighted), *ties))


def _has_room(setting: SumSetting, target: Target) -> bool:
    """Whether a bound on the size of the sum could help."""
    sign = sign_if_defined(setting.argument.context, target.sign * target.whole)
    return target.part.constant is ONE and bool(sign & POSITIVE)


def by_holder(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """The members of the summand are a product of powers of those of other sums."""
    if not _has_room(setting, target):
        return
    summands, sign = setting.summands, setting.argument.context.region.sign
    wanted = sizes(summands, target.body)
    columns = {term: sizes(summands, term) for term in handles(setting, target)}
    terms = [term for term, own in columns.items() if not wanted or own.keys() & wanted.keys()][:_MOST_TERMS]
    for count in range(1, _MOST_FACTORS + 1):
        for picked in combinations(terms, count):
            own = [columns[term] for term in picked]
            bases = list(dict.fromkeys(base for form in (wanted, *own) for base in form))
            rows = {b: [form.get(b, NOUGHT) for form in (*own, wanted)] for b in bases}
            whole = [[UNIT] * (count + 1)]
            exact = _solved([*rows.values(), *whole])
            shares = exact or _solved([row for base, row in rows.items() if base.has_unknown])
            if shares and all(sign(share) == POSITIVE for share in shares):
                left, is_plain = sign(UNIT - total(shares)), all(base.has_unknown for base in bases)
                if exact or left == POSITIVE or (left == NONNEGATIVE and is_plain):
                    yield holder_move(setting, target, picked, shares)


def on_the_count(setting: SumSetting, held: Sequence[Term]) -> Iterator[SumMove]:
    """Sums that are bounded cannot have many terms if their summands multiply to 1."""
    for low, high in dict.fromkeys(whole.args[1:3] for whole in held if whole.op == "sum"):
        _, ones = setting.summed_term(low, high, ONE)
        yield from by_holder(setting, setting.target((ones, POSITIVE), held, frozenset(setting.lines)))


def by_holder_with_a_rest(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    summands, sign = setting.summands, setting.argument.context.region.sign
    wanted = sizes(summands, target.body)
    for term in handles(setting, target) if _has_room(setting, target) else ():
        own = {base: times for base, times in sizes(summands, term).items() if base.has_unknown}
        for share in dict.fromkeys(wanted[base] / own[base] for base in own if base in wanted):
            rest = combined([(wanted, UNIT), (own, -share)])
            if sign(share) == sign(UNIT - share) == POSITIVE and any(base.has_unknown for base in rest):
                yield holder_move(setting, target, [term], [share])


def _solved(rows: list[list[Scalar]]) -> list[Scalar] | None:
    """The only solution of the equations, whose last column is their right side."""
    done: list[list[Scalar]] = []
    for column in range(len(rows[0]) - 1 if rows else 0):
        pivot = next((row for row in rows if row[column]), None)
        if pivot is None:
            return None
        rows, pivot = [row for row in rows if row is not pivot], [entry / pivot[column] for entry in pivot]
        rows, done = (
            [[entry - row[column] * own for entry, own in zip(row, pivot, strict=True)] for row in group]
            for group in (rows, done)
        )
        done.append(pivot)
    return None if any(row[-1] for row in rows) else [row[-1] for row in done]


def by_the_largest_factor(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """The summand is a factor, times a term whose sum has a bound."""
    if not _has_room(setting, target):
        return
    summands, sign = setting.summands, setting.argument.context.region.sign
    wanted = sizes(summands, target.body)
    terms = handles(setting, target)
    powers = summands.factors(target.body)
    for base in [base for base in powers if has_range(base)]:
        rest = summands.product({other: times for other, times in powers.items() if other is not base})
        if any(has_range(own) and own.has_unknown for own in subterms(rest)) or not base.has_unknown:
            terms += [rest] * summands.is_moving(rest)
    for term in dict.fromkeys(terms):
        own = sizes(summands, term)
        moving = [base for base in own if base.has_unknown]
        if all(base in wanted and not sign(wanted[base] - own[base]) & ~(POSITIVE | NIL) for base in moving):
            rest = summands.tidy(target.sign * target.body / term)
            if not summands.split(rest).powers.keys() <= target.part.powers.keys():  # the bars differ
                probe = setting.probe(target.low, target.high)
                rest = sized(setting, probe, combined([(wanted, UNIT), (own, -UNIT)]))
            yield from _at_its_largest(setting, target, rest, term)


def _peaks(summands: Summands, term: Term) -> list[Term]:
    """Bounds on a power of x times a factor that damps it, whatever x is."""
    part = summands.split(term)
    for damping in part.powers if len(part.powers) == 2 and part.explicit is ONE else ():
        [(base, times)] = [item for item in part.powers.items() if item[0] is not damping]
        exponent, outer = summands.scalar(times), summands.scalar(part.powers[damping])
        if damping.op in ("exp", "pow") and base in subterms(damping):
            # x^a*exp(-t*x) is largest at a/t, and x^a*(1 - x)^t is no larger.
            decay = -damping.args[0] if damping.op == "exp" else (ONE - damping.args[0]) * damping.args[1]
            if summands.index not in (rate := summands.normal(outer * decay / base)).free:
                return [part.constant * (exponent / (exp(ONE) * rate)) ** exponent]
        for own, fixed in permutations(damping.args) if damping.op == "add" and not damping.args[2:] else ():
            # x^a/(c*x^b + s)^d is largest about where c*x^b = s.
            inner = summands.split(own)
            if list(inner.powers) == [base] and summands.index not in (fixed * inner.explicit).free:
                crossing = summands.raised(fixed / inner.constant, times / inner.powers[base])
                return [summands.tidy(part.constant * crossing * fixed**outer)]
    return []


def _at_its_largest(setting: SumSetting, target: Target, rest: Term, term: Term) -> Iterator[SumMove]:
    summands, index = setting.summands, setting.index
    probe = setting.probe(target.low, target.high)
    greatest = make("greatest", (index, target.low, target.high, rest))
    bounds = [rest] if index not in rest.free else _peaks(summands, rest)
    if not rest.has_unknown and not any(map(has_range, subterms(rest))):
        bounds += [summands.at(rest, end) for end in (target.low, target.high)]
    claims = [claim for bound in bounds if probe.seems(claim := at_most(rest, bound))][:1]
    yield from (with_factor(setting, target, Lemma(claim, SumArgument.locally), term) for claim in claims)
    if (not claims or summands.is_moving(rest)) and setting.is_inhabited(target.low, target.high):
        rules = Axiom("range_member", (greatest, index)), Axiom("range_attains", (greatest, UPPER))
        below = by_rules(at_most(rest, body_at(greatest, attained_at(greatest))), *rules)
        yield with_factor(setting, target, below, term)


def with_factor(setting: SumSetting, target: Target, below: Lemma, term: Term) -> SumMove:
    def prove(argument: SumArgument) -> Proof:
        room = argument.make_evident(hypothesis(argument.claim(Goal(below.claim), below.prove)))
        argument.show(at_most(ZERO, term))
        return argument.closed_as(product(room, term))

    constant, whole = setting.summed_term(target.low, target.high, term)
    sums = [(below.claim.right * constant, whole), (-target.sign, target.whole)]
    return SumMove((setting.summed(target.low, target.high, sums, (), prove),))
