"""The quantifiers of a statement, in words and in their order."""

from __future__ import annotations

from collections.abc import Iterator

from bnd.elaborate.model import Block
from bnd.kernel.quantifiers import CONSTANT, THRESHOLD, TOLERANCE, Prefix
from bnd.kernel.statement import Choice, Goal, Hypothesis, sides
from bnd.kernel.terms import SCALES, Term, variables
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import Part, listed, optional, say
from bnd.render.page.setting import Html


def _unnamed(lines: list[Hypothesis] | list[Goal], *values: Term) -> set[str]:
    """The sorts of variables in these lines that have no name of the author's."""
    names = variables(*sides(*[claim for line in lines for claim in line.claims]), *values)
    present = {
        "constant": CONSTANT in names or any(line.claim.op == "<~" for line in lines),
        "threshold": THRESHOLD in names,
        "tolerance": TOLERANCE in names,
        "degree": any(name.op == "degree" for name in names),
    }
    return {sort for sort, is_present in present.items() if is_present}


def _open(choices: tuple[Choice, ...]) -> list[Term]:
    return [choice.scale for choice in choices if not choice.value]


def _constant(goals: list[Goal], fixed: list[Term], givens_have_one: bool) -> Part:
    """What the goals' constants may depend on."""
    allowed = {
        tuple(fixed) if goal.claim.depends is None else goal.claim.depends
        for goal in goals
        if "constant" in _unnamed([goal])
    }
    if len(allowed) > 1:
        return "a constant, which may depend on no scale, and on no parameter that its sign leaves out"
    seen: list[Part] = [*allowed.pop(), *["the hypotheses' constants"] * givens_have_one]
    return optional("a constant, which may depend only on {}", seen) or "an absolute constant"


def _steps(block: Block) -> Iterator[Part]:
    statement = block.statement
    givens = [
        line
        for lines, origins in ((statement.hypotheses, block.hypotheses), (statement.general, block.general))
        for line, origin in zip(lines, origins, strict=True)
        if origin.role != "proved"
    ]
    goals = [goal for goal, own in zip(statement.goals, block.goals, strict=True) if own.role == "show"]
    choices = (*statement.constants, *statement.choices)
    chosen = {choice.scale for choice in choices}
    ordered = dict.fromkeys((*block.variables, *variables(*statement.terms())))
    stated = {*variables(*statement.terms()), *[n for g in givens for c in g.claims for n in c.free]}
    parameters = [name for name in ordered if name in Prefix(statement).parameters]
    scales = [name for name in ordered if name in stated and name.op in SCALES and name not in chosen]
    theirs, ours = _unnamed(givens), _unnamed(goals, *[choice.value for choice in choices if choice.value])

    yield optional("for all allowed values of {}", [name for name in parameters if name not in chosen])
    hidden = {"constant": "constants", "threshold": "thresholds", "degree": "degrees of poly"}
    yield optional("whatever the {} that the hypotheses hide", [hidden[s] for s in hidden if s in theirs])
    if open_scales := _open(statement.choices):
        yield say("there is a choice of {}{}", listed(open_scales), optional(" in terms of {}", scales))
    yield optional("there is a value of {}", _open(statement.constants))
    yield "there is a degree for each poly in the choices and claims" * ("degree" in ours)
    there_is = "each claim has" if goals[1:] else "there is"
    if "constant" in ours:
        yield say("{} {}", there_is, _constant(goals, parameters, "constant" in theirs))
    if "threshold" in ours:
        yield f"{'for each tolerance ' * ('tolerance' in ours)}{there_is} a threshold"
    exists = bool(ours or _open(choices))
    everything = [optional("all {}", scales), "all quantities" * any(name.has_unknown for name in stated)]
    yield say(
        "{}{}{}{}",
        "such that " * exists,
        "beyond the threshold " * ("threshold" in ours),
        "the claims hold" if goals[1:] else "the claim holds",
        optional(" for {}" + " that meet the hypotheses" * bool(givens), filter(None, everything)),
    )


def quantifiers(block: Block) -> str:
    """Nothing for a block without a `show`."""
    if not any(origin.role == "show" for origin in block.goals):
        return ""
    page = Html(Names(block.statement))
    *most, last = (page.write(step) for step in _steps(block) if step != "")
    steps = "".join(f"<li>{step},</li>" for step in most)
    return f"<ol class=quantifiers>{steps}<li>{last}.</li></ol>"
