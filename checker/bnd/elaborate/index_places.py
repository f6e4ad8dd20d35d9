"""Where a letter stands as the index of something, in members and in named terms alike."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bnd.elaborate.subscripts import Letters, is_symbol
from bnd.elaborate.unknowns import Unknowns
from bnd.syntax.named_terms import (
    CLOSING,
    MEAN,
    OPENING,
    PROBABILITY,
    RANDOM,
    Atom,
    atoms,
    with_plain_scripts,
)
from bnd.syntax.names import pattern
from bnd.syntax.spellings import NEW_FUNCTIONS, ORDER_NAMES
from bnd.syntax.tree import Apply, Expression, Indexed, Name, NamedTerm, Number, Operation
from bnd.syntax.walk import descendants, mentions

# `w(t)` or `x^t`; `a_t`; `a[t]` or `x^{(t)}`; `a_{t+1}`; `\partial_t`
ARGUMENT, SUBSCRIPT, COUNTED, STEP, SLOPE = "argument", "subscript", "counted", "step", "slope"
COUNTERS = frozenset(("ell", "d", "J", "K", "N"))  # by custom, besides i to n
TIMES = frozenset("stT")  # by custom, they count rounds or run through an interval
_RANGED = ("sup", "inf", "max", "min", "sum")


class IndexPlace(NamedTuple):
    stem: tuple[str, int]  # what has the index, and which of its indices this is
    form: str
    in_a_term: bool = False


@dataclass(slots=True)
class _Level:
    """One pair of brackets in a named term."""

    opener: str
    owner: Atom | None  # what the brackets belong to
    piece: list[Atom]  # since the last comma
    commas: int = 0
    base: Atom | None = None  # the last atom that is no script
    is_scripted: bool = False


def index_places(index: str, nodes: Iterable[Expression], unknowns: Unknowns) -> Iterator[IndexPlace]:
    for node in nodes:
        if isinstance(node, Name) and "_" in node.name:
            split = next((own for own in unknowns.readings(node, (index,)) if own.holds((index,))), None)
            if split:
                yield from _of_a_member(index, split.stem, split.args, [SUBSCRIPT] * len(split.args))
        elif isinstance(node, Indexed):
            yield from _of_a_member(index, node.head.name, node.args, _forms(node, unknowns))
        elif isinstance(node, Apply):
            symbol = unknowns.scope.names.get(node.head.name)
            if not symbol.arity if symbol else node.head.name in (*NEW_FUNCTIONS, *ORDER_NAMES):
                continue
            yield from _of_a_member(index, node.head.name, node.args, [ARGUMENT] * len(node.args))
        if isinstance(node, NamedTerm | Apply):
            letters = Letters((index,), unknowns.may_index)
            yield from _of_a_term(index, letters.spelt(atoms(with_plain_scripts(node.text))))


def _forms(node: Indexed, unknowns: Unknowns) -> list[str]:
    template = unknowns.template(node.head.name)
    if not template:
        return [SUBSCRIPT if node.text.endswith("}") else COUNTED] * len(node.args)
    last = ARGUMENT if template.endswith(")") else COUNTED
    lower = pattern(r"_\{#[^}]*|$").search(template)
    count = lower[0].count("#") if lower else 0
    return [SUBSCRIPT if place < count else last for place in range(len(node.args))]


def _of_a_member(index: str, stem: str, args: Sequence[Expression], forms: list[str]) -> Iterator[IndexPlace]:
    for place, (arg, form) in enumerate(zip(args, forms, strict=True)):
        operations = [part for part in descendants(arg) if not isinstance(part, Name | Number)]
        is_whole = all(isinstance(o, Operation) and o.op in (*"+-*^", "group", "neg") for o in operations)
        if is_whole and any(name.name == index for name in mentions(arg)):
            is_step = form != ARGUMENT and not isinstance(arg, Name) and is_shifted_name(arg)
            yield IndexPlace((stem, place), STEP if is_step else form)


def is_shifted_name(node: Expression) -> bool:
    """Whether it is like `k` or `k + 1`."""
    if isinstance(node, Operation) and node.op in ("+", "-") and isinstance(node.args[-1], Number):
        return isinstance(node.args[0], Name)
    return isinstance(node, Name)


def _of_a_term(index: str, parts: Sequence[Atom]) -> Iterator[IndexPlace]:
    levels = [_Level("", None, [])]
    for atom in parts:
        level = levels[-1]
        if atom.text in OPENING:
            levels.append(_Level(atom.text, level.base, []))
        elif (atom.text in CLOSING or atom.text == ",") and levels[1:]:
            # The scripts of a norm or of an integral say which one it is.
            is_a_label = any(own.opener == "_{" and not _has_members(own.owner) for own in levels[:-1])
            if not is_a_label and any(own.name == index for own in level.piece):
                yield from _of_a_piece(index, levels)
            level.piece, level.commas = [], level.commas + 1
            if atom.text != ",":
                levels.pop()
                levels[-1].is_scripted = level.opener in ("_{", "^{")
                levels[-1].base = levels[-1].base if levels[-1].is_scripted else atom
        elif atom.text != "'":
            level.piece.append(atom)
            level.base, level.is_scripted = atom, False


def _has_members(base: Atom | None) -> bool:
    return bool(base and (base.text in (MEAN, PROBABILITY, *CLOSING) or base.name not in ("", *_RANGED)))


def _of_a_piece(index: str, levels: list[_Level]) -> Iterator[IndexPlace]:
    outer, level = levels[-2:]
    opener, owner = level.opener, level.owner
    is_raised = opener == "(" and outer.opener == "^{" and not outer.piece
    owner = outer.owner if is_raised else owner
    if not owner or not all(is_symbol(atom) or atom.text in "+-*" for atom in level.piece):
        return
    shape = "".join("k" if atom.name == index else atom.text for atom in level.piece)
    is_step = bool(pattern("k[-+][0-9]+").fullmatch(shape))
    if owner.text == r"\partial" and opener == "_{":
        yield IndexPlace((owner.text, 0), SLOPE, True)
    elif not _has_members(owner) or (opener != "_{" and owner.name in ("", *RANDOM)):
        return
    elif is_raised or opener == "^{":
        is_step &= is_raised or index in COUNTERS | TIMES  # `X^{p+1}` is a moment
        form = STEP if is_step else COUNTED if is_raised and shape == "k" else ARGUMENT
        yield IndexPlace((f"{owner.name}^", level.commas), form, True)
    elif opener in ("_{", "["):
        form = STEP if is_step else COUNTED if opener == "[" else SUBSCRIPT
        yield IndexPlace((owner.name or owner.text, level.commas), form, True)
    elif opener == "(":
        yield IndexPlace((f"{owner.name}{'_' * outer.is_scripted}()", level.commas), ARGUMENT, True)
