"""A block's statement, worded as a theorem."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import count

from bnd.derivation.results import Checked
from bnd.elaborate.model import Block
from bnd.kernel.context import Assumed
from bnd.kernel.quantifiers import approach
from bnd.kernel.region import ANY, NONNEGATIVE, POSITIVE
from bnd.kernel.statement import Claim, Goal, Hypothesis, Statement, sides
from bnd.kernel.terms import ONE, SCALES, ZERO, Term, floored_log, ln, maximum, subterms, variable, variables
from bnd.render import messages
from bnd.render.explanation.citing import Labels
from bnd.render.explanation.prose import (
    Paragraph,
    Part,
    endings,
    joined,
    listed,
    mentions,
    optional,
    respelled,
    say,
)
from bnd.render.explanation.spelling import Spelling, used_hypotheses
from bnd.render.statement import as_written, once
from bnd.render.trust import slack_of, with_its_slack
from bnd.search.interface import PROVED, may_leave_their_ranges

_DECLARED = ("param", *SCALES)
_SIGNS = {POSITIVE: "positive", ANY: "real"}  # of the quantities that are not merely nonnegative


def stated_labels(checked: Checked) -> dict[tuple[str, object], str]:
    """Names the goals that the author wrote, and the hypotheses but for the givens that no proof uses."""
    block = checked.block
    shown = {position for position, origin in enumerate(block.hypotheses) if origin not in block.general}
    shown = {p for p in shown if not _is_a_tie(block, p)}
    general = list(range(len(block.general)))
    if (used := used_hypotheses(checked)) is not None:
        shown = {p for p in used - Spelling(checked).renamings if not _is_a_tie(block, p)}
        # Of a family, only the instances that the proof uses are stated.
        general = [
            p for p in general if any(index.op == "index" for index in block.statement.general[p].indices)
        ]
    goals = [position for position, origin in enumerate(block.goals) if origin.role == "show"]
    goals = goals or list(range(len(block.goals)))
    stated = [block.general[p] for p in general]
    keys = [("general", p) for p in general]
    keys += [("hypothesis", p) for p in sorted(shown) if block.hypotheses[p] not in stated]
    lines = {"general": block.statement.general, "hypothesis": block.statement.hypotheses}
    labels = _numbered("H", {(kind, p): lines[kind][p] for kind, p in keys})
    for position, origin in enumerate(block.hypotheses):
        if (
            origin in stated
        ):  # an instance, which is cited by its line: both halves, if that is a `~` or an `=`
            labels["hypothesis", position] = " with ".join(
                dict.fromkeys(labels["general", p] for p in general if block.general[p] == origin)
            )
    return labels | _numbered("G", {("proved", p): block.statement.goals[p] for p in goals})


def _is_a_tie(block: Block, position: int) -> bool:
    """Whether the hypothesis only says that two members are equal where their indices are."""
    return (block.hypotheses[position].role, block.hypotheses[position].owner) == ("proved", block.name)


def _numbered(
    letter: str, lines: Mapping[tuple[str, int], Hypothesis | Goal]
) -> dict[tuple[str, object], str]:
    """The claims that the kernel has made of one line with O terms share its label."""
    numbers: dict[object, int] = {}
    return {
        key: f"({letter}{numbers.setdefault(as_written(line) if line.written else key, len(numbers) + 1)})"  # type: ignore[type-var]
        for key, line in lines.items()
    }


def _declared(names: list[Term], is_quantified: bool = False) -> Iterator[Part]:
    """To follow "Let", or else "for"."""
    for role, integer in dict.fromkeys((name.op, name.integer) for name in names if name.op in _DECLARED):
        group = [name for name in names if (name.op, name.integer) == (role, integer)]
        *most, last = group
        bound = {"small": Claim(last, "<=", ONE), "large": Claim(ONE, "<=", last)}.get(role, last)
        noun = "positive " * (role in ("small", "positive")) + ("integer" if integer else "real number")
        kind = f"{noun}s" if most else f"{'an' if noun == 'integer' else 'a'} {noun}"
        own = joined([*most, bound], ", ")
        if is_quantified:
            yield say("{} {}", f"all {noun}s" if most else f"every {noun}", own)
        else:
            yield say("{} be {}", own, kind)


def clamped_scales(statement: Statement) -> list[Term]:
    """Those whose chosen value may be outside their range."""
    return list(may_leave_their_ranges(statement, Assumed(statement.assumptions)))


def given_in_words(given: Hypothesis) -> list[Part]:
    return [
        with_its_slack(given),
        optional("for every {}", [Claim(ZERO, "<", name) for name in slack_of(given)]),
        optional("provided that {}", [claim for claim in given.provided if not approach(claim)]),
        *endings(given),
    ]


def statement_of(checked: Checked, labels: Labels, spelling: Spelling | None = None) -> list[Paragraph]:
    block, statement = checked.block, checked.block.statement
    lines = {
        "general": (statement.general, block.general),
        "hypothesis": (statement.hypotheses, block.hypotheses),
    }
    stated = [origin for p, origin in enumerate(block.general) if ("general", p) in labels]
    givens = [
        (given, origins[p], labels[key, p])
        for key, (hypotheses, origins) in lines.items()
        for p, given in enumerate(hypotheses)
        if (key, p) in labels and (key == "general" or origins[p] not in stated)
    ]
    givens = [(given, *rest) for given, rest in once((own[0], own[1:]) for own in givens)]
    terms = sides(*statement.assumptions, *[c for g, _, _ in givens for c in g.claims])
    terms += sides(*[claim for goal in statement.goals for claim in goal.claims])
    terms += [term for choice in statement.choices for term in (choice.scale, choice.value) if term]
    bound = {i for given, _, _ in givens for i in given.indices} - {
        i for g in statement.goals for i in g.indices
    }
    present = [name for name in variables(*terms) if name not in bound]
    chosen = [choice.scale for choice in statement.constants]
    names = [
        name for name in dict.fromkeys((*block.variables, *present)) if name in present and name not in chosen
    ]
    constants = list(_declared([name for name in names if not name.varies]))
    # The hypotheses hold for each value of a scale that is chosen afterwards.
    later = [choice.scale for choice in statement.choices if choice.value or givens]
    opening = [
        say("Let {}{}.", listed(constants), optional(" with {}", statement.assumptions)) if constants else "",
        optional("Let {}.", _declared([name for name in names if name.varies and name not in later])),
    ]
    if any(part.op == "log" for part in subterms(*terms)):
        x = variable("x", "positive")
        opening.append(say("Write {} for {}.", floored_log(x), maximum(ONE, ln(x))))
    spelling = spelling or Spelling(checked)
    unknowns = list({spelling(name): name for name in names if name.op == "quantity"}.values())
    signs = {name.sign for name in unknowns}
    for sign, adjective in _SIGNS.items():
        opening.append(
            optional(f"Let {{}} be {adjective}.", [name for name in unknowns if name.sign == sign])
        )
    supposing: Part = ""
    if givens:
        wording = (
            "nonnegative quantities satisfy"
            if len(signs) == 1
            else "all other quantities are nonnegative, and"
        )
        ranging = optional(", for {},", _declared([name for name in names if name in later], True))
        supposing = say("Suppose that{}{}", ranging, f" {wording}" * (NONNEGATIVE in signs))
    rows = []
    for given, origin, label in givens:
        source = [origin.owner] * (origin.owner != block.name) + [origin.cite] * bool(origin.cite)
        words = [
            *given_in_words(given),
            say("[{}{}]", "proved in " * (origin.role == "proved"), joined(source, ", ")) if source else "",
        ]
        rows.append(Paragraph(joined(words), label=label))
    before, after = respelled([Paragraph(joined(opening))], spelling), list(_conclusion(checked, labels))
    stated_rows, conclusion = respelled(rows, spelling), respelled(after, spelling)
    definitions = optional("Put {}.", spelling.defined(mentions([*stated_rows, *conclusion])))
    preamble = Paragraph(
        joined([before[0].words, definitions, supposing] if any(opening) else [definitions, supposing]),
        stated_rows,
    )
    return [preamble, *conclusion] if preamble.words.parts else list(conclusion)


def _conclusion(checked: Checked, labels: Labels) -> Iterator[Paragraph]:
    block, outcome, choices = checked.block, checked.outcome, checked.block.statement.choices
    written = [Claim(choice.scale, "=", choice.value) for choice in choices if choice.value]
    rounded = optional(", with {} rounded up", [c.scale for c in choices if c.value and c.scale.integer])
    clamped = clamped_scales(block.statement)
    in_range = joined(
        [
            optional(f" A value of {{}} {side} 1 is replaced by 1.", [s for s in clamped if s.op == role])
            for role, side in (("small", "above"), ("large", "below"))
        ],
        "",
    )
    choosing = say("Choose {}{}.{}", listed(written), rounded, in_range) if written else ""
    open_scales = optional(", for a suitable choice of {},", [c.scale for c in choices if not c.value])
    rows = [
        Paragraph(joined([goal.claim, *endings(goal)]), label=labels["proved", position])
        for goal, position in once(zip(block.statement.goals, count()))
        if ("proved", position) in labels
    ]
    if constants := block.statement.constants:
        names = [choice.scale for choice in constants]
        demands = [
            g.claim
            for g in block.statement.goals
            if g.claim.plain and not g.claim.free.isdisjoint(names) and g.claim.op != "<~"
        ]
        values = [Claim(c.scale, "=", c.value) if c.value else c.scale for c in constants]
        wording = "There {} {}{} for which the following holds."
        yield Paragraph(
            say(
                wording,
                "are constants" if names[1:] else "is a constant",
                listed(values),
                optional(" with {}", demands),
            )
        )
    if choosing or rows:
        yield Paragraph(joined([choosing, say("Then{}", open_scales) if rows else ""]), tuple(rows))
    for position, result in enumerate(outcome.goals if outcome and outcome.verdict == PROVED else ()):
        for factor in result.logs if ("proved", position) in labels else ():
            yield Paragraph(
                say("In {} the hidden logarithms can be taken to be {}.", labels["proved", position], factor)
            )
        if result.constant and (label := labels.get(("proved", position))):
            yield Paragraph(say("In {} the constant can be taken to be {}.", label, result.constant))
    if outcome and outcome.verdict == PROVED and (params := messages.dependence(block, outcome)) is not None:
        yield Paragraph(
            say("The implied constants {}.", optional("depend at most on {}", params) or "are absolute")
        )
