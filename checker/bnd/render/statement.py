"""A kernel statement in the style of .bnd source, so that a reader can see what was really checked."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import Term, variables
from bnd.notation import text

_DECLARED_ROLES = ("param", "slack", "small", "large", "positive", "quantity")


def listed(subjects: Iterable[Term | Claim]) -> str:
    return ", ".join(map(text, subjects))


def clause(keyword: str, claims: tuple[Claim, ...]) -> str:
    return f" {keyword} {listed(claims)}" if claims else ""


def hypothesis_text(hypothesis: Hypothesis) -> str:
    return text(hypothesis.claim) + clause("provided", hypothesis.provided) + clause("when", hypothesis.when)


def goal_text(goal: Goal) -> str:
    return text(goal.claim) + clause("when", goal.when)


def choice_text(choice: Choice) -> str:
    return text(choice.scale) + (f" = {text(choice.value)}" if choice.value else "")


def _declarations(statement: Statement, inputs: Collection[Term]) -> list[str]:
    groups: dict[tuple[int, bool, bool], list[Term]] = {}
    for variable in variables(*statement.terms()):
        if variable.op in _DECLARED_ROLES:
            key = (_DECLARED_ROLES.index(variable.op), variable in inputs, variable.integer)
            groups.setdefault(key, []).append(variable)
    return [
        f"{'input ' * is_input}{_DECLARED_ROLES[role]} {listed(group)}{': int' * integer}"
        for (role, is_input, integer), group in sorted(groups.items())
    ]


def statement_lines(statement: Statement, inputs: Collection[Term] = ()) -> list[str]:
    lines = _declarations(statement, inputs)
    if statement.assumptions:
        lines.append(f"assume {listed(statement.assumptions)}")
    for hypothesis in statement.hypotheses:
        keyword = "given" if any(name.op == "quantity" for name in hypothesis.claim.free) else "assume"
        wait = f"  # known after goal {hypothesis.after}" if hypothesis.after else ""
        lines.append(f"{keyword} {hypothesis_text(hypothesis)}{wait}")
    lines += (f"choose {choice_text(choice)}" for choice in statement.choices)
    return lines + [f"show {goal_text(goal)}" for goal in statement.goals]
