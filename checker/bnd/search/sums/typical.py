"""Where constants do not count, one typical index stands for a whole sum, and the lines there do the rest."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.kernel.binders import body_at
from bnd.kernel.certificate import Axiom
from bnd.kernel.rules import at_most
from bnd.kernel.terms import ONE, number
from bnd.kernel.theories.holder import typical_index
from bnd.kernel.theories.summing import term_at
from bnd.search.sums.argument import by_rules
from bnd.search.sums.products import handles
from bnd.search.sums.setting import SumMove, SumSetting, Target

_MOST_SUMS = 4
_TYPICAL = -2  # stands among the lines that are used up, so that only one index is picked


def at_a_typical_index(setting: SumSetting, target: Target) -> Iterator[SumMove]:
    argument, whole = setting.argument, target.whole
    if _TYPICAL in target.used:
        return
    terms = handles(setting, target._replace(used=frozenset(setting.lines)))[:_MOST_SUMS]
    others = [setting.summed_term(target.low, target.high, term)[1] for term in (*terms, ONE)]
    if target.sign is not ONE or not setting.is_inhabited(target.low, target.high):
        return
    if all(map(argument.branch().has_no_negative_term, (whole, *others))):
        index, lemmas = typical_index(whole, *others), []
        for place, other in enumerate(others):
            share = number(len(others)) * body_at(whole, index) * other
            claim = at_most(term_at(other, index, target.low) * whole, share)
            lemmas.append(by_rules(claim, Axiom("sum_typical", (place, whole, *others))))
        yield SumMove(tuple(lemmas), _TYPICAL, absorbs=True)
