"""One block, from its syntax to the statement that the kernel is asked to prove."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import networkx as nx

from bnd.diagnostics import InputError
from bnd.elaborate.consistency import check_consistency
from bnd.elaborate.declarations import Application, declare
from bnd.elaborate.draft import Bound, Draft, has, named
from bnd.elaborate.entangled import entangled
from bnd.elaborate.families import Instances, index_assumptions, instantiate
from bnd.elaborate.lines import Lines, with_one_slack
from bnd.elaborate.model import Block
from bnd.elaborate.scope import CONSTANT_ROLES, Abandoned
from bnd.elaborate.signs import Signs
from bnd.elaborate.steps import Step
from bnd.kernel.statement import Choice, Claim, Goal, Hypothesis, Statement
from bnd.kernel.terms import ONE, SCALES, ZERO, Term
from bnd.syntax import tree


def elaborate(draft: Draft, applications: Sequence[Application]) -> Block:
    """Raises Abandoned once `draft.errors` says why there is no block."""
    with draft.attempt():
        declare(draft, applications)
    draft.stop_at_errors()
    lines = Lines(draft)
    for line in draft.source.lines:
        lines.read(line)
    signs = lines.judge_assumptions()
    if signs is None:
        raise Abandoned
    written, draft.hypotheses = draft.hypotheses, []
    for application in applications:
        with draft.attempt():
            Step(lines, application, signs).bring_in()
    draft.hypotheses += written
    lines.read_unused_lets()
    lines.judge(signs)
    for check in (_order_choices, _require_goal):
        with draft.attempt():
            check(draft)
    draft.stop_at_errors()
    with draft.attempt():
        _check_searched_choices(draft)
    block = _assemble(draft, applications, signs)
    draft.stop_at_errors()
    return block


def _order_choices(draft: Draft) -> None:
    """Puts each choice after those that it mentions."""
    waiting = set(draft.choices)
    for scale, (value, _) in draft.choices.items():
        if value and not waiting.isdisjoint(value.free):
            break
        waiting.remove(scale)
    else:
        return
    graph = nx.DiGraph()
    graph.add_nodes_from(draft.choices)
    for scale, (value, _) in draft.choices.items():
        graph.add_edges_from((name, scale) for name in named(SCALES, value or ONE) if name in draft.choices)
    position = {scale: count for count, scale in enumerate(draft.choices)}
    try:
        order = list(nx.lexicographical_topological_sort(graph, key=position.get))
    except nx.NetworkXUnfeasible:
        cycle = sorted((scale for scale, _ in nx.find_cycle(graph)), key=position.__getitem__)
        *others, last = cycle
        through = f", through {', '.join(f'`{scale.name}`' for scale in others)}" if others else ""
        message = f"`{last.name}` is chosen in terms of itself{through}"
        hint = "solve for it, or write `choose` without a value to have one found"
        raise InputError(draft.choices[last].origin.span, message, hint) from None
    draft.choices = {scale: draft.choices[scale] for scale in order}


def _require_goal(draft: Draft) -> None:
    block = draft.source
    minimizes = block.keyword == "theorem" and any(isinstance(line, tree.Minimize) for line in block.lines)
    shows = any(isinstance(line, tree.Assert) and line.keyword == "show" for line in block.lines)
    if block.keyword in ("theorem", "refute") and not shows and not minimizes:
        hint = "add a `show` line, or make it a `lemma` to take its givens on trust"
        raise InputError(block.name.span, f"`{draft.name}` shows nothing", hint)


def _check_searched_choices(draft: Draft) -> None:
    """The search sees every parameter and degree, so what it picks could lean on one that it must not."""
    searched = [scale for scale, chosen in draft.choices.items() if not chosen.is_explicit]
    for bound in (*draft.premises, *draft.shows):
        if searched and bound.index:
            message = f"the choice of `{searched[0].name}` could differ for each `{bound.index.name}`"
            hint = "write the choice out with no `poly`, or declare the index with `param`"
            raise InputError(bound.origin.span, message, hint)
    for bound in filter(draft.is_goal, draft.hypotheses):
        leans = (
            bound.step and has(bound.free, "degree") and set(searched) & set(draft.choices_behind(bound.free))
        )
        if leans or (bound.step and has(bound.free, "slack")):
            what = "a `poly`" if leans else "slack"
            message = f"a choice has to meet this condition, and cannot be checked against one with {what}"
            related = (bound.origin.written, "the condition")
            raise InputError(bound.origin.span, message, "restate the condition without it", related)


def _range_goals(draft: Draft) -> list[Bound]:
    return [
        Bound(
            Claim(value, "<~", ONE) if scale.op == "small" else Claim(ONE, "<~", value),
            replace(origin, role="range"),
        )
        for scale, (value, origin) in draft.choices.items()
        if value and scale.op != "positive"
    ]


def _assemble(draft: Draft, applications: Sequence[Application], signs: Signs) -> Block:
    own_general = [bound for bound in draft.hypotheses if bound.index and not bound.step]
    if draft.shows or draft.premises or draft.minimize:
        indices = index_assumptions(draft.premises + draft.shows)
        signs = signs.narrowed([bound.claim for bound in indices])
        instances = instantiate(draft, signs)
        judged = instances.hypotheses + own_general
    else:  # no goal asks for a member, so each bound on a family is stated as it is
        indices = index_assumptions(draft.hypotheses)
        instances = Instances(draft.hypotheses, [], "")
        judged = draft.hypotheses
    with draft.attempt():
        check_consistency(draft, judged, signs)

    hypotheses = [bound for bound in instances.hypotheses if not draft.is_goal(bound)]
    conditions = [with_one_slack(bound) for bound in instances.hypotheses if draft.is_goal(bound)]
    sides = _distinct(draft.sides + instances.sides)
    # A premise may need bounds that hold only once the conditions are met.
    early, late = ([], draft.premises) if conditions else (draft.premises, [])
    goals = [*sides, *early, *_range_goals(draft), *conditions, *late, *draft.shows]
    stated = _hypotheses(hypotheses, goals, signs)
    statement = Statement(
        (),
        stated,
        tuple(Choice(scale, chosen.value) for scale, chosen in draft.choices.items()),
        tuple(Goal(bound.claim, bound.when) for bound in goals),
    )
    slacks = _slack_assumptions(draft, statement)
    assumptions = [*draft.assumptions, *slacks, *indices]
    statement = replace(statement, assumptions=tuple(bound.claim for bound in assumptions))
    statement = _with_unmentioned_parameters(draft, statement)
    source, symbols = draft.source, draft.scope.names.values()
    return Block(
        source.keyword,
        draft.name,
        source.span,
        source.title,
        source.cite,
        draft.start,
        draft.target,
        statement,
        tuple(bound.origin for bound in assumptions),
        tuple(bound.origin for bound in hypotheses),
        tuple(chosen.origin for chosen in draft.choices.values()),
        tuple(bound.origin for bound in goals),
        _variables(draft, statement, bool(applications or draft.members or draft.start)),
        tuple(symbol.term for symbol in symbols if symbol.is_input),
        tuple(bound.claim.right for bound in slacks),
        {name: symbol.term for name, symbol in draft.fields.items() if symbol.role == "quantity"},
        draft.minimize,
        tuple(application.summary.block for application in applications if application.on_path),
        tuple(application.summary.block for application in applications if not application.on_path),
        draft.doubt,
        instances.omission,
    )


def _distinct(bounds: Sequence[Bound]) -> list[Bound]:
    first: dict[tuple[Claim, ...], Bound] = {}
    for bound in bounds:
        first.setdefault(bound.claims, bound)
    return list(first.values())


def _hypotheses(bounds: Sequence[Bound], goals: Sequence[Bound], signs: Signs) -> tuple[Hypothesis, ...]:
    """A bound that holds only once some goals are met must not help to prove those goals."""
    by_step: dict[str, int] = {}
    sides = sum(goal.origin.role == "side" for goal in goals)
    preliminaries = 0
    for count, goal in enumerate(goals, 1):
        if goal.origin.role in ("premise", "condition") and goal.step:
            by_step[goal.step] = count
        if goal.origin.role in ("side", "condition"):
            preliminaries = count
    suspects = set(map(id, entangled(bounds, signs))) if preliminaries else set()
    lists_parameters = any(goal.claim.depends is not None for goal in goals)
    stated = []
    for bound in bounds:
        claim, after = bound.claim, sides
        if bound.origin.role != "condition":
            after = max(by_step.get(bound.step, 0), preliminaries if id(bound) in suspects else 0)
        elif lists_parameters and claim.op == "<~" and claim.depends is None:
            claim = replace(claim, depends=())  # the theorem is stated for every K, and K is no parameter
        stated.append(Hypothesis(claim, bound.provided, bound.when, after))
    return tuple(stated)


def _with_unmentioned_parameters(draft: Draft, statement: Statement) -> Statement:
    """To the kernel, "all parameters" are those in the statement. A given may also depend on the others."""
    declared = [symbol.term for symbol in draft.scope.names.values() if symbol.role == "param"]
    terms = statement.terms()
    if frozenset().union(*(term.free for term in terms)).issuperset(declared):
        return statement
    depends = tuple(dict.fromkeys([*declared, *named(("param",), *terms)]))
    hypotheses = tuple(
        replace(given, claim=replace(given.claim, depends=depends))
        if given.claim.op == "<~" and given.claim.depends is None
        else given
        for given in statement.hypotheses
    )
    return replace(statement, hypotheses=hypotheses)


def _slack_assumptions(draft: Draft, statement: Statement) -> list[Bound]:
    slacks = [symbol for symbol in draft.scope.names.values() if symbol.role == "slack"]
    if not slacks:
        return []
    used: frozenset[Term] = frozenset().union(
        *(term.free for term in statement.terms()),
        *(bound.claim.free for bound in draft.assumptions),
        draft.minimize[0].free if draft.minimize else (),
    )
    return [Bound(Claim(ZERO, "<", s.term), draft.origin("slack", s.span)) for s in slacks if s.term in used]


def _variables(draft: Draft, statement: Statement, has_unnamed: bool) -> tuple[Term, ...]:
    roles = (*CONSTANT_ROLES, *SCALES, "quantity")
    found = [symbol.term for symbol in draft.scope.names.values() if symbol.role in roles]
    if has_unnamed:
        found += named(("param", *SCALES, "quantity"), *statement.terms())
    return tuple(dict.fromkeys(found))
