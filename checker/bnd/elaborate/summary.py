"""What a block passes on to those that have it as a step."""

from __future__ import annotations

from dataclasses import dataclass, replace

from bnd.elaborate.draft import Bound, Chosen, Draft, Member
from bnd.elaborate.model import Block
from bnd.elaborate.scope import CONSTANT_ROLES, QUANTITY_ROLES, Symbol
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
    needed_slacks: frozenset[Term]  # those that are a parameter of what is passed on
    assumptions: list[Bound]
    bounds: list[Bound]
    givens: list[Bound]  # of a theorem: not passed on, but a `use` may have to prove some
    choices: dict[Term, Chosen]  # the explicit ones that the bounds mention
    chosen: frozenset[Term]
    members: dict[Term, Member]

    @property
    def is_theorem(self) -> bool:
        return self.block.keyword == "theorem"


def summarise(draft: Draft, block: Block) -> Summary:
    names, is_theorem = draft.scope.names, block.keyword == "theorem"
    public = {
        name: symbol
        for name, symbol in names.items()
        if symbol.role in CONSTANT_ROLES or (symbol.role in SCALES and symbol.term not in draft.choices)
    }
    parameters = tuple(symbol.term for symbol in public.values() if symbol.role in CONSTANT_ROLES)
    hypotheses = [bound for bound in draft.hypotheses if not draft.is_goal(bound)]
    givens = [bound for bound in hypotheses if is_theorem and bound.origin.role != "condition"]
    kept = [bound for bound in hypotheses if not is_theorem or bound.origin.role == "condition"]
    proved = [
        replace(b, origin=replace(b.origin, role="proved"), derived=not is_theorem) for b in draft.shows
    ]
    bounds = [_with_depends(bound, parameters) for bound in kept + proved]
    passed = frozenset().union(*(bound.free for bound in bounds))
    choices = _explicit_choices(draft, passed)
    mentioned = passed.union(
        *(bound.free for bound in (*draft.assumptions, *givens)),
        *(member.argument.free for member in draft.members.values()),
        *(chosen.value.free for chosen in choices.values() if chosen.value),
    )
    quantities = {name: symbol for name, symbol in names.items() if symbol.role in QUANTITY_ROLES}
    chosen = {name: s for name, s in names.items() if s.role in SCALES and s.term in draft.choices}
    private = quantities | {
        name: symbol if symbol.term in choices else Symbol(name, "quantity", symbol.span)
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
        frozenset(chosen),
        mentioned.intersection(symbol.term for symbol in public.values() if symbol.role == "slack"),
        draft.assumptions,
        bounds,
        givens,
        choices,
        frozenset(draft.choices),
        draft.members,
    )


def _with_depends(bound: Bound, parameters: tuple[Term, ...]) -> Bound:
    """In another block, "all parameters" has to mean this block's."""
    claim = bound.claim
    if claim.op != "<~" or claim.depends is not None or bound.origin.role == "condition":
        return bound
    return replace(bound, claim=replace(claim, depends=parameters + ((bound.index,) if bound.index else ())))


def _explicit_choices(draft: Draft, mentioned: frozenset[Term]) -> dict[Term, Chosen]:
    """A choice that the search had a hand in, or that rests on one, is passed on only as some quantity."""
    explicit: dict[Term, Chosen] = {}
    for scale, chosen in draft.choices.items():  # each comes after those in its value
        inner = [name for name in chosen.value.free if name in draft.choices] if chosen.value else []
        if chosen.is_explicit and all(name in explicit for name in inner):
            explicit[scale] = chosen
    return {scale: explicit[scale] for scale in draft.choices_behind(mentioned.intersection(explicit))}
