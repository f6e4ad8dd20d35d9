"""What `derive` can start from, and what it found, typeset."""

from __future__ import annotations

from bnd.derivation.derive.results import Derivation, Derived
from bnd.derivation.derive.routes import visible_blocks
from bnd.elaborate.model import Project
from bnd.kernel.statement import Claim
from bnd.kernel.terms import variable
from bnd.playground.markup import button
from bnd.playground.turns import Message
from bnd.render.derived import closure, optimality
from bnd.render.page.mathml import formula, safe, with_punctuation
from bnd.render.page.setting import full_sentence, items

_EXPONENT = variable("E", "param")


def ends(project: Project) -> Message:
    """The user's own come first, and estimates before theorems."""
    blocks = [block for block in visible_blocks(project).values() if block.target and not block.source]
    blocks.sort(key=lambda block: (block.span.file not in project.files, block.keyword != "estimate"))
    return {
        "starts": [{"name": block.name, "title": block.title} for block in blocks],
        "targets": [{"name": kind.name, "title": kind.title} for kind in project.kinds],
        "fields": sorted({name for kind in project.kinds for name in kind.fields} - {"error"}),
    }


def _route(route: Derived, may_be_added: bool) -> str:
    where = f" when {', '.join(map(formula, route.when))}" * bool(route.when)
    lines = [f"{formula(Claim(_EXPONENT, '=', route.exponent))}{where}."]
    for rival in route.rivals:
        where = f"when {', '.join(map(formula, rival.when))}" if rival.when else "everywhere"
        lines.append(f"<code>{safe(rival.name)}</code> is at least as cheap {where}.")
    buttons = [button("Add this theorem to the text", "append", route.theorem, "apply")] * may_be_added
    buttons.append(button("Copy", "copy", route.theorem))
    return (
        f'<article class="{"skipped" if route.is_beaten else "proved"}">'
        f"<h3>{safe(route.target.title or route.target.name)}: least <code>{safe(route.field)}</code></h3>"
        f"<p class=rests>{safe(' → '.join(step.name for step in route.path))}</p>"
        + "".join(f"<p>{line}</p>" for line in lines)
        + f"<p class=rests>{optimality(route)}</p>"
        f"<details><summary>The theorem <code>{safe(route.name)}</code>, which was proved</summary>"
        f"<pre>{safe(route.theorem)}</pre></details><p class=buttons>{' '.join(buttons)}</p></article>"
    )


def found(derivation: Derivation, may_be_added: bool) -> str:
    routes = sorted(derivation.routes, key=lambda route: route.is_beaten)
    closed = items(full_sentence(f"no theorem for {closure(own)}") for own in derivation.closed)
    return with_punctuation("".join(_route(route, may_be_added) for route in routes)) + closed
