"""One block, from its syntax to the proposition that the kernel composes with its steps."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf

from bnd.diagnostics import InputError
from bnd.elaborate import narrowing
from bnd.elaborate.assumptions import check_assumptions
from bnd.elaborate.consistency import check_consistency
from bnd.elaborate.constants import check_bindings, check_chosen_parameters
from bnd.elaborate.declarations import Application, declare
from bnd.elaborate.divisors import (
    make_positive,
    note_positive_quantities,
    require_positive_quantities,
    results_of_theorems,
    state_nonzero_divisors,
)
from bnd.elaborate.draft import Draft, has, named
from bnd.elaborate.hidden_scales import check_hidden_scales
from bnd.elaborate.instances import grounding
from bnd.elaborate.introduced import check_introduced
from bnd.elaborate.lines import Lines, with_one_slack
from bnd.elaborate.model import Block, Origin
from bnd.elaborate.rough import check_rough_choices
from bnd.elaborate.scope import CONSTANT_ROLES, Abandoned
from bnd.elaborate.steps import Step, Steps, declared_scales
from bnd.elaborate.thresholds import check_endings
from bnd.elaborate.wellformedness import check_lines
from bnd.kernel.composition import Composition
from bnd.kernel.field import Rejected
from bnd.kernel.grounding import Grounded, ground
from bnd.kernel.proposition import Line, Proposition, Use
from bnd.kernel.statement import Claim, sides
from bnd.kernel.terms import ONE, SCALES, UNKNOWNS, ZERO, Term
from bnd.syntax import tree


def elaborate(draft: Draft, applications: Sequence[Application]) -> Block:
    """Raises Abandoned once `draft.errors` says why there is no block."""
    with draft.attempt():
        declare(draft, applications)
    draft.stop_at_errors()
    make_positive(draft)
    lines = Lines(draft)
    for application in applications:
        names = {name: host.name for name, host in application.links.items()}
        lines.evaluator.floors.add_step(application.summary.block.statement.terms(), names)
    for line in draft.source.lines:
        lines.read(line)
    lines.bound_named_terms()
    with draft.attempt():
        check_hidden_scales([line for line, _ in lines.bounds], draft.scope)
    errors = len(draft.errors)
    check_chosen_parameters(draft, [line for line, _ in lines.bounds])
    if len(draft.errors) > errors:
        raise Abandoned
    signs = check_assumptions(lines)
    if signs is None:
        raise Abandoned
    uses = []
    for application in applications:
        with draft.attempt():
            use = Step(lines, application, signs).use()
            check_bindings(draft, use, application.step.span)
            uses.append(use)
    lines.read_unused_lets()
    results = results_of_theorems(draft, applications)
    require_positive_quantities(lines, signs, results)
    state_nonzero_divisors(draft, signs, results)
    steps, composition = Steps(draft, applications), None
    if len(uses) == len(applications):
        proposition = _proposition(draft, applications, uses)
        with draft.attempt(), suppress(Rejected):  # the lines are judged next, with a better message
            composition = steps.composed(proposition)
    draft.check(lambda: check_lines(lines, signs, composition))
    check_introduced(draft, lines.bounded_sides, signs)
    with draft.attempt():
        _require_goal(draft)
    draft.stop_at_errors()
    composition = composition or steps.composed(proposition)
    draft.notes += narrowing.notes(composition, steps)
    proposition = narrowing.with_room(proposition, composition, declared_scales(draft), steps)
    composition = steps.composed(proposition)
    with draft.attempt():
        _check_searched_choices(composition, steps)
    draft.check(lambda: check_endings([line for line, _ in lines.bounds], composition, signs.assumptions))
    with draft.attempt():
        _require_own_target(draft, composition)
    note_positive_quantities(draft, applications)
    block = _assemble(draft, proposition, composition, steps)
    draft.check(lambda: check_consistency(composition, steps.origin))
    if lines.rough and not draft.errors:
        draft.check(lambda: check_rough_choices(lines, proposition))
    draft.stop_at_errors()
    block.doubt, block.seconds = draft.doubt, inf if draft.is_late else 0
    return block


def probe(draft: Draft, applications: Sequence[Application]) -> None:
    """Finds only the faults in a block's names. May raise Abandoned."""
    with draft.attempt():
        declare(draft, applications)
    draft.stop_at_errors()
    lines = Lines(draft)
    for line in draft.source.lines:
        lines.read(line)
    lines.read_unused_lets()
    if not draft.errors and (signs := check_assumptions(lines)):
        check_introduced(draft, lines.bounded_sides, signs)


def _require_own_target(draft: Draft, composition: Composition) -> None:
    """The values of O terms get names that no line has, and a target stands in no line."""
    if draft.minimize:
        target, span = draft.minimize
        written, read = (
            {name.name for line in lines for name in line.free}
            for lines in (composition.written_hypotheses, composition.hypotheses)
        )
        for name in named(UNKNOWNS, target):
            if name.name in read - written:
                raise InputError(span, f"nothing is known of `{name.name}`", "state its bound with `given`")


def _proposition(draft: Draft, applications: Sequence[Application], uses: Sequence[Use]) -> Proposition:
    chosen = {
        *draft.choices,
        *draft.constants,
        *[s.term for a in applications for name, s in a.own.items() if s.role in SCALES],
    }
    is_goal = {
        line: line.role == "condition" and not line.free.isdisjoint(chosen) for line in draft.hypotheses
    }
    constants = [symbol for symbol in draft.scope.names.values() if symbol.role in CONSTANT_ROLES]
    slacks = [
        Line(Claim(ZERO, "<", symbol.term), role="assume", origin=draft.origin("slack", symbol.span))
        for symbol in constants
        if symbol.role == "slack"
    ]
    conditions = [with_one_slack(line) for line in draft.hypotheses if is_goal[line]]
    hypotheses = [line for line in draft.hypotheses if not is_goal[line]]
    # A slack that only givens mention is theirs, and no parameter of the block.
    written = [*draft.assumptions, *hypotheses, *conditions, *draft.shows]
    terms = sides(*[claim for line in written for claim in line.claims])
    terms += [name for line in draft.shows for name in line.claim.depends or ()]
    terms += [value for use in uses for _, value in use.values]
    terms += [chosen.value or ONE for chosen in (*draft.choices.values(), *draft.constants.values())]
    used = frozenset().union(*[term.free for term in terms], draft.minimize[0].free if draft.minimize else ())
    return Proposition(
        draft.name,
        draft.source.keyword in ("theorem", "refute"),
        tuple(symbol.term for symbol in constants if symbol.role == "param" or symbol.term in used),
        (*draft.assumptions, *[line for line in slacks if line.claim.right in used]),
        tuple(uses),
        tuple(hypotheses),
        tuple(draft.choices.values()),
        (*conditions, *draft.shows),
        tuple(draft.constants.values()),
    )


def _require_goal(draft: Draft) -> None:
    block = draft.source
    minimizes = block.keyword == "theorem" and any(isinstance(line, tree.Minimize) for line in block.lines)
    shows = any(isinstance(line, tree.Assert) and line.keyword == "show" for line in block.lines)
    if block.keyword in ("theorem", "refute") and not shows and not minimizes:
        hint = "add a `show` line, or make it a `lemma` to take its givens on trust"
        raise InputError(block.name.span, f"`{draft.name}` shows nothing", hint)


def _check_searched_choices(composition: Composition, steps: Steps) -> None:
    """The search sees every parameter, so what it picks could lean on the index of a family."""
    searched = [scale for scale, chosen in composition.choices.items() if not chosen.is_written]
    searched += [name for name, chosen in composition.constants.items() if not chosen.value]
    for goal in (*composition.premises, *composition.conditions, *composition.shows) if searched else ():
        for index in named(("param",), *goal.indices):
            message = f"the choice of `{searched[0].name}` could differ for each `{index.name}`"
            hint = (
                "write the choice out with no `poly`" + ", or declare the index with `param`" * index.integer
            )
            raise InputError(steps.origin(goal).span, message, hint)


def _assemble(draft: Draft, proposition: Proposition, composition: Composition, steps: Steps) -> Block:
    target = None
    if draft.minimize:
        origin = draft.origin("show", draft.minimize[1])
        target = Line(Claim(draft.minimize[0], "<~", ONE), role="show", origin=origin)
    instances = grounding(composition, target)
    grounded = ground(composition, instances)
    source, symbols, applications = draft.source, draft.scope.names.values(), steps.applications
    return Block(
        source.keyword,
        draft.name,
        source.span,
        source.title,
        source.cite,
        draft.start,
        draft.target,
        proposition,
        instances,
        grounded.statement,
        tuple(_assumption_origin(line, steps) for line in grounded.assumptions),
        tuple(map(steps.origin, grounded.hypotheses)),
        tuple(map(steps.choice_origin, composition.choices.values())),
        tuple(map(steps.origin, grounded.goals)),
        tuple(steps.origin(line) for line in composition.hypotheses if line.indices),
        _variables(draft, grounded, bool(applications or draft.start)),
        tuple(symbol.term for symbol in symbols if symbol.is_input),
        tuple(line.claim.right for line in proposition.assumptions if line.origin.role == "slack"),
        {name: symbol.term for name, symbol in draft.fields.items() if symbol.role == "quantity"},
        draft.minimize,
        tuple(application.summary.block for application in applications if application.on_path),
        tuple(application.summary.block for application in applications if not application.on_path),
        tuple(draft.notes),
        tuple(dict.fromkeys(draft.hidden_logs)),
        tuple(symbol.lost_link for symbol in symbols if symbol.lost_link),
        tuple((symbol.term, symbol.doubtful_sign) for symbol in symbols if symbol.doubtful_sign),
        tuple(draft.abbreviations),
    )


def _assumption_origin(line: Line, steps: Steps) -> Origin:
    return replace(steps.origin(line), role="slack") if line.origin.role == "slack" else steps.origin(line)


def _variables(draft: Draft, grounded: Grounded, has_steps: bool) -> tuple[Term, ...]:
    roles = (*CONSTANT_ROLES, *SCALES, "quantity")
    found = [symbol.term for symbol in draft.scope.names.values() if symbol.role in roles]
    if has_steps or any(has(line.free, "function") for line in (*grounded.hypotheses, *grounded.goals)):
        found += named(("param", *SCALES, "quantity"), *grounded.statement.terms())
    return tuple(dict.fromkeys(found))
