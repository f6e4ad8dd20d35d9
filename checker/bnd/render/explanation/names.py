"""Letters for what the kernel makes, and for the degrees and slack that a statement leaves unnamed."""

from __future__ import annotations

from collections import Counter
from itertools import count

from bnd.kernel.quantifiers import GOAL_TIER, tier
from bnd.kernel.statement import Statement
from bnd.kernel.symbols import OPERATORS
from bnd.kernel.terms import Term, is_integer, make, member, subterms, variable
from bnd.kernel.theories.extremes import candidates
from bnd.notation.logs import LITERAL

POLY = variable("any degree", "degree")  # a power of this degree is written `poly` in a proof too
_LETTERS = {"hidden": "C", "tier": "K", "degree": "k", "tiny": "eta"}
_SHORT = 8
_WORTH_A_LETTER = 60  # the size of a term, times how often it is written again


def _abbreviation(term: Term) -> str:
    """The letter for a sum, a rounding or an extreme. Other terms get none."""
    if not term.args or term.op in ("add", "mul", "pow", "log", "index", "derivative"):
        return ""
    return "S" if OPERATORS[term.op].binds else "m" if candidates(term) else "n" * is_integer(term)


class Names:
    def __init__(self, statement: Statement) -> None:
        self._taken = {part.name for part in subterms(*statement.terms()) if part.op != "slack"}
        self._written: Counter[Term] = Counter()
        self.given: dict[Term, Term] = {}  # in the order in which they were first needed
        self.spell_degrees = False  # a statement says poly(d), and its proof d^k

    def readable(self, term: Term) -> Term:
        if term.op == "exp" and term.args[0].op in ("hidden", "tier"):
            return self._letter(term.args[0])
        if term.op in ("hidden", "tier"):
            return make("ln", (self._letter(term),), LITERAL)
        unnamed = term.op in ("tiny", "slack") or (
            term.op == "degree" and self.spell_degrees and term is not POLY
        )
        if unnamed or term in self.given or (term.op == "index" and term.args):
            return self._letter(term)
        self._written[term] += 1
        return self.spelled(term)

    def spelled(self, term: Term) -> Term:
        if term.function:
            return member(term.function, *map(self.readable, term.indices))
        if not term.args:
            return term
        return make(term.op, tuple(map(self.readable, term.args)), LITERAL * (term.op in ("ln", "log")))

    def abbreviate(self) -> list[Term]:
        """Gives letters to the long sums, roundings and extremes that have been written often."""
        found = []
        for term, times in sorted(self._written.items(), key=lambda item: item[0].size):
            closed = all(name.op != "index" for name in term.free)
            if _abbreviation(term) and term.varies and closed:
                size = self.spelled(term).size
                if size > _SHORT and size * (times - 1) >= _WORTH_A_LETTER:
                    self._letter(term)
                    found.append(term)
        return found

    def _letter(self, term: Term) -> Term:
        if term not in self.given:
            if term.op == "slack":
                names = (term.name + "'" * primes for primes in count())
            else:
                letter = _LETTERS.get(term.op) or _abbreviation(term) or term.args[0].args[0].name.rstrip("'")
                bare = term.op == "tiny" or term is tier(GOAL_TIER)
                names = (f"{letter}_{n}" if n else letter for n in count(0 if bare else 1))
            name = next(name for name in names if name not in self._taken)
            self._taken.add(name)
            self.given[term] = variable(name, "positive" if term.varies else "param")
        return self.given[term]
