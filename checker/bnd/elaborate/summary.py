"""The names that a block shows to those that have it as a step."""

from __future__ import annotations

from dataclasses import dataclass

from bnd.elaborate.draft import Draft
from bnd.elaborate.model import Block
from bnd.elaborate.scope import CONSTANT_ROLES, QUANTITY_ROLES, Symbol
from bnd.kernel.composition import compose
from bnd.kernel.region import POSITIVE
from bnd.kernel.terms import SCALES, Term


@dataclass(frozen=True, slots=True)
class Summary:
    block: Block
    public: dict[str, Symbol]  # its parameters, slacks and free scales
    quantities: dict[str, Symbol]  # those that a `use` may bind
    private: dict[str, Symbol]  # what the host may mention as `step.name`, each with its role there
    private_names: dict[Term, str]  # of their variables here
    sources: dict[str, Symbol]
    chosen_names: frozenset[str]
    mentioned: frozenset[Term]  # the variables of all that a host may come to see

    @property
    def is_theorem(self) -> bool:
        return self.block.keyword == "theorem"


def summarise(draft: Draft, block: Block) -> Summary:
    names, composition = draft.scope.names, compose(block.proposition)
    public = {
        name: symbol
        for name, symbol in names.items()
        if symbol.role in (*CONSTANT_ROLES, *SCALES)
        and symbol.term not in (*composition.choices, *composition.constants)
    }
    passed = frozenset().union(*(claim.free for line in composition.passed_on for claim in line.claims))
    choices = {chosen.scale: chosen.value for chosen in composition.passed_choices if chosen.value}
    lines = [
        *[line for line in composition.assumptions if line.origin.role != "slack"],
        *composition.hypotheses,
    ]
    mentioned = passed.union(
        *(claim.free for line in lines for claim in line.claims), *(value.free for value in choices.values())
    )
    quantities = {name: symbol for name, symbol in names.items() if symbol.role in QUANTITY_ROLES}
    chosen = {name: s for name, s in names.items() if s.role in SCALES and s.term in composition.choices}
    private = quantities | {
        name: symbol if symbol.term in choices else Symbol(name, "quantity", symbol.span, sign=POSITIVE)
        for name, symbol in chosen.items()
        if symbol.term in passed or symbol.term in choices
    }
    return Summary(
        block,
        public,
        quantities,
        private,
        {names[name].term: name for name in private},
        draft.scope.owners["source"] if draft.start else {},
        frozenset((*chosen, *[name.name for name in composition.constants])),
        mentioned,
    )
