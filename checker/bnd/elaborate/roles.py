"""Guesses what an undeclared name is, from its letter and its use. A guess is only ever proposed."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import pairwise, permutations

from bnd.elaborate.scripted import typed_text
from bnd.elaborate.subscripts import IMPLICIT_INDICES, LAST_INDICES, Letters, is_wordlike
from bnd.kernel.theories.landau import ORDERS
from bnd.syntax import tree
from bnd.syntax.named_terms import Atom, after_group, atoms, identity, with_plain_scripts
from bnd.syntax.names import pattern
from bnd.syntax.spellings import LETTER_COMMANDS
from bnd.syntax.tree import Apply, Binder, Expression, Indexed, Name, NamedTerm, Number, Operation
from bnd.syntax.walk import descendants, formulas, mentions

_SMALL = ("h", "eps", "delta", "tau", "dt", "dx", "Delta")
_COUNTS = ("n", "N", "m", "d")
_COEFFICIENTS = (*_SMALL, *_COUNTS, *"CcLKMT", *LETTER_COMMANDS)
_RATIOS = (*"qrcCL", "alpha", "beta", "gamma", "theta", "kappa", "lambda", "rho")
_SPACES = ("H", "W", "C", "L", "P")
_INDEX_LETTERS = sorted(IMPLICIT_INDICES.union("t"))
# In the order of their lines.
ROLES = ("param", "param int", "small", "large", "large int", "positive", "quantity", "real")


class Uses:
    """Where the names of a block stand."""

    def __init__(self, block: tree.BlockSource) -> None:
        self.claims = [line for line in block.lines if isinstance(line, tree.Assert)]
        self.nodes = [n for line in block.lines for root, _ in formulas(line) for n in descendants(root)]
        self.names = [n for line in block.lines for root, _ in formulas(line) for n in mentions(root)]
        self.chosen = [b.name.name for x in block.lines if isinstance(x, tree.Choose) for b in x.bindings]
        self.limits = {b.name.name: b.value for x in self.claims if x.limit for b in x.limit.approaches}
        self.assumed = _names(*[n for x in self.claims if x.keyword == "assume" for n, _ in formulas(x)])
        links = [link for line in self.claims if line.keyword == "assume" for link in line.comparisons]
        pairs = [pair for link in links for pair in permutations((link.left, link.right))]
        self.bounded = {x.name for x, y in pairs if isinstance(x, Name) and not _names(y)}  # by a number
        self._constant = _names(*[side for x in self.claims for c in x.when for side in (c.left, c.right)])
        self._constant |= {n.name for x in self.claims for c in x.comparisons for n in c.depends or ()}
        ranges = [each for x in self.claims for each in x.ranges]
        ranges += [node.over for node in self.nodes if isinstance(node, Binder)]
        ends = [end for r in ranges if r.integer is not False for end in (r.low, r.high) if end]
        self._counting = _names(*ends, *[a for n in self.nodes if isinstance(n, Indexed) for a in n.args])
        goals = [parts for line in self.claims if line.keyword == "show" for parts in _spelt(line, ())]
        self._counting |= {
            atom.name for parts in goals for _, script in _scripts(parts) for atom in script
        } & {*_INDEX_LETTERS, *LAST_INDICES}
        exponents = [n.args[1] for n in self.nodes if isinstance(n, Operation) and n.op == "^"]
        raised = {id(name) for exponent in exponents for name in mentions(exponent)}
        self._unraised = {name.name for name in self.names if id(name) not in raised}

    def typed(self, name: str) -> str:
        """As the block spells it."""
        if own := next((n.typed for n in self.names if n.name == name), ""):
            return own
        stems = (n.typed.partition("_")[0] for n in self.names if n.typed)
        return next((stem for stem in stems if [atom.name for atom in atoms(stem)] == [name]), name)

    def role(self, name: str) -> str:
        stem, _, label = name.partition("_")
        counts = name in self._counting
        if name in self.limits:
            return "small" if isinstance(self.limits[name], Number) else "large" + " int" * counts
        is_exponent = name not in self._unraised and not counts and name not in self.chosen
        if name in self._constant or (is_exponent and stem not in ("n", "N", *_SMALL)):
            return "param" + " int" * (name in ("d", *IMPLICIT_INDICES))
        if counts or stem in _COUNTS:
            return "large int"
        if stem in _SMALL and name != "Delta":
            return "small"
        if name in self.chosen:
            return "large" if stem in ("K", "M", "T") else "positive"
        if name not in self.assumed and ((label == "star" and stem in ("f", "F")) or self._is_word(stem)):
            return "real" if label == "star" else "quantity"
        return "param"

    def sizes(self, params: Collection[str], has_scale: bool, hides: bool) -> list[str]:
        """Those of `params` that a goal is about, though its constant would swallow them.

        `hides` if generic constants are to become `<~`.
        """
        found: list[str] = []
        for line in (x for x in self.claims if x.keyword == "show" and not x.ranges and not x.limit):
            for link in (link for link in line.comparisons if link.depends is None):
                names = _names(link.left, link.right)
                nodes = (*descendants(link.left), *descendants(link.right))
                is_loose = link.op in ("<~", ">~", "~") or (hides and any(map(is_generic, names)))
                is_loose |= any(isinstance(n, Operation) and n.op in ORDERS and n.op != "o" for n in nodes)
                is_constant = names <= {*params} and not any(isinstance(n, NamedTerm) for n in nodes)
                if is_loose and (is_constant or not has_scale):
                    own = [x for x in params if x in names - self._constant and not is_generic(x)]
                    found += [x for x in own if x in self._unraised] or own
        return found

    def _is_word(self, stem: str) -> bool:
        return len(stem) > 1 and stem not in LETTER_COMMANDS

    def exponents(self, name: str) -> list[str]:
        """The ends of ranges to which it is raised."""
        powers = (node.args for node in self.nodes if isinstance(node, Operation) and node.op == "^")
        own = (exponent for base, exponent in powers if isinstance(base, Name) and base.name == name)
        return [n.name for exponent in own for n in mentions(exponent) if n.name in LAST_INDICES]

    def arity(self, name: str) -> int:
        """Not 0, if it only ever stands as in `w(t)`."""
        calls = [node for node in self.nodes if isinstance(node, Apply) and node.head.name == name]
        is_simple = all(len(list(mentions(arg))) <= 1 for call in calls for arg in call.args)
        is_only_called = len(calls) == sum(own.name == name for own in self.names)
        return len(calls[0].args) if calls and is_simple and is_only_called and not is_generic(name) else 0

    def is_coefficient(self, name: str) -> bool:
        """Of a name on the left of a given: whether it is not what the given bounds."""
        lefts = (link.left for line in self.claims if line.keyword != "assume" for link in line.comparisons)
        bases = (left.args[0] if isinstance(left, Operation) and left.op == "^" else left for left in lefts)
        if any(isinstance(base, Name) and base.name == name for base in bases):
            return False
        is_customary = all(factor.partition("_")[0] in _COEFFICIENTS for factor in self.factors(name))
        return is_customary or name in (*self.assumed, *self.chosen) or self.is_increment(name)

    def factors(self, name: str) -> list[str]:
        """`Ch` and `C_1h` are products, once their factors are declared."""
        if product := pattern("([A-Za-z]+_[0-9]+)([A-Za-z]+)").fullmatch(name):
            return [product[1], *product[2]]
        is_short = pattern("[A-Za-z]{2,3}").fullmatch(name) and name not in (*LETTER_COMMANDS, *_SMALL)
        is_abbreviation = is_wordlike(name) or (name.isupper() and len(name) > len("CM"))
        is_run = is_short and not is_abbreviation and self.typed(name) == name and name not in self.chosen
        return (
            list(name)
            if is_run
            and any(
                letter in (*_COEFFICIENTS, *[n.name for n in self.names]) for letter in name if letter != "d"
            )
            else [name]
        )

    def increments(self) -> list[str]:
        r"""The t of each `\Delta t`."""
        products = (node.args for node in self.nodes if isinstance(node, Operation) and node.op == "*")
        pairs = [(x, next(mentions(y), None)) for args in products for x, y in pairwise(args)]
        found = (y.name for x, y in pairs if isinstance(x, Name) and x.name == "Delta" and x.typed and y)
        return list(dict.fromkeys(letter for letter in found if letter in ("t", "x", "y", "z")))

    def is_increment(self, name: str) -> bool:
        return bool(self.increments()) and name in ("Delta", *self.increments())

    def stepping_letters(self) -> list[str]:
        """k, if a given has both `x_{k+1}` and `x_k`."""
        found = []
        for line in (line for line in self.claims if line.keyword == "given"):
            scripts = {
                (base, identity([a.text for a in script]))
                for parts in _spelt(line, ())
                for base, script in _scripts(parts)
            }
            for k in _INDEX_LETTERS:
                steps = (base for base, text in scripts if pattern(f"{k}[-+][0-9]+ ").fullmatch(text))
                found += [k] * any((base, k) in scripts for base in steps)
        return list(dict.fromkeys(found))

    def first_index(self, line: tree.Assert, k: str) -> int | None:
        """Where k starts, if it stands unbound in a script of this line."""
        is_bound = any(each.index.name == k for each in line.ranges) or any(
            isinstance(node, Binder) and node.index.name == k
            for root, _ in formulas(line)
            for node in descendants(root)
        )
        scripts = [
            identity([a.text for a in script])
            for parts in _spelt(line, (k,))
            for _, script in _scripts(parts)
            if any(a.name == k for a in script)
        ]
        if is_bound or not scripts or any("=" in script for script in scripts):
            return None
        return max(
            int(shift)
            for script in scripts
            for shift in ("0", *pattern(f"{k}-([0-9]{{1,9}})").findall(script))
        )


def is_generic(name: str) -> bool:
    """Whether it is what papers call a constant that they do not follow."""
    return bool(pattern("[Cc](_?[0-9]+|(_prime)*)").fullmatch(name))


def ratio_of(sequence: str) -> str:
    r"""rho, for `\rho^{n}`: with such a letter it is more likely a power."""
    first, *rest = atoms(sequence)
    return first.name if first.name in _RATIOS and [a.text for a in rest] == ["^{", "n", "}"] else ""


def _names(*nodes: Expression) -> set[str]:
    return {name.name for node in nodes for name in mentions(node)}


def _spelt(line: tree.Assert, indices: tuple[str, ...]) -> Iterator[list[Atom]]:
    """The parts of a line that may have scripts."""
    for node in (node for root, _ in formulas(line) for node in descendants(root)):
        if isinstance(node, Name | NamedTerm | Apply | Indexed) or (
            isinstance(node, Operation) and node.op == "^"
        ):
            yield Letters(indices, lambda _: False).spelt(atoms(with_plain_scripts(typed_text(node))))


def _scripts(parts: list[Atom]) -> Iterator[tuple[str, list[Atom]]]:
    """Each script or square bracket on a name, with that name. Those of a norm or a bracket do not count."""
    base = ""
    position = 0
    while position < len(parts):
        atom = parts[position]
        if base and atom.text in ("_{", "^{", "["):
            end = after_group(parts, position)
            inner = parts[position + 1 : end - 1]
            if atom.text != "^{" or base not in (*_SPACES, *_SMALL, *_COUNTS):
                yield base, [own for own in inner if own.text not in ("(", ")")]
            yield from _scripts(inner)
            position = end
        else:
            base, position = atom.name, position + 1
