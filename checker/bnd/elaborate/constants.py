"""A chosen parameter is fixed after the givens' constants, so nothing that they depend on may mention it."""

from __future__ import annotations

from collections.abc import Sequence

from bnd.diagnostics import InputError, Span
from bnd.elaborate.draft import Draft
from bnd.kernel.proposition import Line, Use
from bnd.kernel.terms import Term


def check_chosen_parameters(draft: Draft, bounds: Sequence[Line]) -> None:
    for name, chosen in draft.constants.items():
        c, here = name.name, (chosen.origin.span, "chosen here")
        for line in (*draft.assumptions, *bounds):
            names = {own for claim in line.claims for own in (*claim.free, *(claim.depends or ()))}
            with draft.attempt():
                if line.origin.role == "given" and name in names:
                    message = f"`{c}` is chosen after the givens' constants, so a given cannot mention it"
                    hint = f"state the given for a scale, and choose that, as in `h = {c}*eps`"
                    raise InputError(line.origin.span, message, hint, here)
                if any(name in claim.free for claim in line.when):
                    message = f"`{c}` is chosen, so a `when` on it could be chosen to fail"
                    raise InputError(line.origin.span, message, f"ask it of `{c}` with `assume`", here)
        with draft.attempt():
            if chosen.value and not chosen.value.free.isdisjoint(draft.constants):
                message = f"the value of `{c}` mentions a chosen parameter"
                raise InputError(chosen.origin.span, message, "for an abbreviation, write `let`")


def check_bindings(draft: Draft, use: Use, span: Span) -> None:
    for own, value in use.values:
        for name in (name for name in draft.constants if name in value.free):
            raise InputError(
                span, *_bound_to_a_choice(own, name, use), (draft.constants[name].origin.span, "chosen here")
            )


def _bound_to_a_choice(own: Term, name: Term, use: Use) -> tuple[str, str]:
    step = use.proposition.name
    message = (
        f"`{name.name}` is chosen after the constants of `{step}`, so its `{own.name}` cannot be bound to it"
    )
    return message, f"state `{step}` with `{own.name}` as a scale, and choose that with `{name.name}`"
