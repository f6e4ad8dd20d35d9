"""Moves that put another term in place of each summand."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from bnd.analysis.exchanging import exchanged
from bnd.analysis.members import members
from bnd.kernel.binders import body_at
from bnd.kernel.field import UNIT
from bnd.kernel.region import NEGATIVE, POSITIVE
from bnd.kernel.rules import at_most
from bnd.kernel.terms import HALF, ONE, TWO, ZERO, Term, add, mul, number, rebuilt, subterms
from bnd.search.sums.argument import SumArgument
from bnd.search.sums.atoms import atoms, needs, recursive_functions
from bnd.search.sums.products import handles, holder_lemma
from bnd.search.sums.setting import Pointwise, SumMove, SumSetting, Target
from bnd.search.sums.summands import Summands
from bnd.search.sums.telescoping import Telescoped, added_up, starts_well, telescoped

MULTIPLES = (ONE, TWO, number(4))  # the constants in the comparisons that papers make


def replacing(
    setting: SumSetting, target: Target, body: Term, pointwise: Pointwise = SumArgument.locally
) -> SumMove:
    summands = setting.summands
    found = telescoped(summands, target.sign * body)
    if not starts_well(setting, found, target.low):
        found = Telescoped(summands.parts(target.sign * body), [], False)
    return SumMove(
        (added_up(setting, target.low, target.high, found, pointwise, [(-target.sign, target.whole)]),)
    )


def _seems_a_bound(setting: SumSetting, target: Target, body: Term) -> bool:
    return setting.probe(target.low, target.high).seems(
        at_most(target.sign * target.body, target.sign * body)
    )


def by_substituting(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    for body, position in substituted(setting, target, with_whole_terms=False):  # `by_a_line` has those
        is_recursive = bool(recursive_functions(setting.argument.line(position)))
        yield replacing(setting, target, body)._replace(line=position, absorbs=is_recursive)


def substituted(setting: SumSetting, target: Target, with_whole_terms: bool) -> Iterator[tuple[Term, int]]:
    """Other summands, each with the line that bounds a power of a member or gives its value."""
    summands, probe = setting.summands, setting.probe(target.low, target.high)
    wanted = needs(probe.context, target.sign * target.body)
    for instance in setting.instances(target.body, target.used):
        parts = summands.parts(instance.gap)
        recursive = recursive_functions(setting.argument.line(instance.position))
        for part in [part for part in parts if len(part.powers) == 1]:
            [(base, times)], others = part.powers.items(), [own for own in parts if own is not part]
            coefficient, inner = part.constant * part.explicit, base.args[0] if base.op == "abs" else base
            way = {NEGATIVE: POSITIVE, POSITIVE: NEGATIVE}.get(probe.sign_of(coefficient))
            if (inner, way) not in wanted or any(inner in atoms(summands.term(own)) for own in others):
                continue
            if target.part.powers.get(base) == times and not with_whole_terms:
                continue
            if inner.function in recursive and not _is_the_latest(summands, inner, instance.gap):
                continue
            value = add(*[summands.tidy(summands.term(own) / -coefficient) for own in others])
            root = summands.raised(value, UNIT / times)
            body = summands.tidy(exchanged(target.body, {base: root, inner: root}))
            if all(map(probe.seems, instance.within)) and _seems_a_bound(setting, target, body):
                yield body, instance.position


def _is_the_latest(summands: Summands, member: Term, term: Term) -> bool:
    """Whether a recursion is solved for it, and does more than say that the sequence is monotone."""
    offsets = summands.offsets(term)
    own = [steps for name, steps in offsets if name is member.function]
    return bool(own) and summands.offset(member) == max(own) and len(own) < len(offsets)


def by_opening(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """Puts something simpler for one factor of the summand."""
    summands = setting.summands
    is_bonus = target.sign is not ONE and setting.argument.context.holds(at_most(ZERO, target.whole))
    for base, times in target.part.powers.items() if not is_bonus or _has_one_function_each(target) else ():
        exponent = summands.scalar(times)
        rest = summands.tidy(target.body / base**exponent)
        bounds = (rest * own for own in _simpler(setting, target, base, exponent))
        found = list(islice(filter(partial(_seems_a_bound, setting, target), bounds), 1 + (base.op == "min")))
        if base.op == "add" and exponent is TWO:
            square = rest * add(*[one * other for one, other in product(base.args, repeat=2)])
            is_rough = setting.argument.goal.claim.op == "<~" and not _may_be_absorbed(target)
            found.insert(len(found) * is_rough, square)
        yield from (replacing(setting, target, body) for body in found)


def _may_be_absorbed(target: Target) -> bool:
    return any(_functions(whole) < _functions(target.body) for whole in target.held[-1:])


def _simpler(setting: SumSetting, target: Target, base: Term, exponent: Term) -> list[Term]:
    """What may bound the power, from one side or the other."""
    inner, size = base.args[0] if base.args else base, partial(_size, setting, target)
    if base.op == "abs":
        own = rebuilt(inner.op, tuple(map(size, inner.args))) if inner.op in ("add", "mul") else size(inner)
        return [own**exponent] * (own is not base)
    if base.op == "max" or (base.op == "add" and exponent is not ONE):
        each = add(*[size(arg) ** exponent for arg in base.args])
        return [each, number(len(base.args)) ** (exponent - ONE) * each]
    if base.op == "min":
        return [arg**exponent for arg in base.args]
    tangents = {"ln": [inner - ONE, ONE - ONE / inner], "exp": [ONE + inner]}
    return tangents.get(base.op, []) * (exponent is ONE)


def _has_one_function_each(target: Target) -> bool:
    """Not so a squared difference of neighbours, which is best left whole."""
    names = [own.function for own in members(target.body)]
    return len(set(names)) == len(names)


def _size(setting: SumSetting, target: Target, term: Term) -> Term:
    sign = setting.probe(target.low, target.high).sign_of(term)
    if not sign and term.op == "mul":
        return mul(*[_size(setting, target, factor) for factor in term.args])
    return term if sign == POSITIVE else -term if sign else rebuilt("abs", (term,))


def _functions(term: Term) -> set[Term]:
    return {name for name in term.free if name.op == "function"}


def _is_curved(term: Term) -> bool:
    """Whether it is more than a product of powers of members."""
    return any(part.args and part.has_unknown and part.op not in ("mul", "pow") for part in subterms(term))


def by_comparing(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    """With another function of the same members, or with its root."""
    summands, probe = setting.summands, setting.probe(target.low, target.high)
    bodies = [body_at(whole, setting.index) for whole in target.held if whole.op == "sum"]
    for term in dict.fromkeys([*handles(setting, target), *bodies]) if target.sign is ONE else ():
        if _functions(term) != _functions(target.body) or not _is_curved(term * target.body):
            continue
        if summands.factors(term) == summands.factors(target.body):
            continue
        is_positive = probe.sign_of(term) == POSITIVE
        for exponent in (ONE, HALF)[: 1 + is_positive]:
            guesses = {own: at_most(target.body, (own * term) ** exponent) for own in MULTIPLES}
            if is_positive and not probe.survives(guesses[MULTIPLES[-1]]):  # as with most terms
                continue
            if multiple := next((own for own, guess in guesses.items() if probe.survives(guess)), None):
                if exponent is ONE:
                    yield replacing(setting, target, multiple * term)
                else:
                    shares = [(HALF, multiple * term), (HALF, ONE)]
                    yield SumMove((holder_lemma(setting, target.whole, ONE, shares),))
                break
