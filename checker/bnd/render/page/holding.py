"""What holds: the main results with their bounds, and then the others by name."""

from __future__ import annotations

from collections import Counter

from bnd.derivation.results import Checked
from bnd.elaborate.model import Block
from bnd.kernel.statement import Claim
from bnd.render import messages
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import Paragraph, Part, endings, joined, optional, respelled
from bnd.render.explanation.spelling import Spelling
from bnd.render.page.letters import Glossary, listing
from bnd.render.page.names import Directory
from bnd.render.page.remarks import BEYOND, SETTING
from bnd.render.page.setting import Html, items
from bnd.render.page.steps import bindings
from bnd.render.statement import once
from bnd.search.interface import PROVED

_MOST_WITH_BOUNDS = 12


def _fixed_on_the_path(block: Block) -> list[Claim]:
    """The parameters of its arrows that it gives one value, and has no name for."""
    arrows = (values for step, values in bindings(block) if step.keyword == "arrow")
    fixed = dict.fromkeys(claim for values in arrows for claim in values if claim.left.op == "param")
    names = Counter(name.name for name in (*block.variables, *[claim.left for claim in fixed]))
    return [claim for claim in fixed if names[claim.left.name] == 1]


def _bounds(checked: Checked) -> list[Paragraph]:
    """The range of its parameters, its claims, and what their constants depend on."""
    block, statement = checked.block, checked.block.statement
    shown = [pair for pair in zip(statement.goals, block.goals, strict=True) if pair[1].role == "show"]
    lines = [optional("For {}:", [*statement.assumptions, *_fixed_on_the_path(block)])] * bool(shown)
    lines += (joined([goal.claim, *endings(goal)]) for goal, _ in once(shown))
    if checked.outcome and (params := messages.dependence(block, checked.outcome)) is not None:
        hides = any(given.claim.op == "<~" for given in (*statement.hypotheses, *statement.general))
        seen: list[Part] = [*params, *["the constants of the hypotheses"] * hides]
        lines.append(optional("The constants depend at most on {}.", seen))
    paragraphs = [Paragraph(joined([line])) for line in lines if line]
    return list(respelled(paragraphs, Spelling(checked, is_verbatim=True)))


def _with_bounds(directory: Directory, blocks: list[Block]) -> str:
    """A name that has one meaning in all of them is explained once, at the end."""
    bounds = {block: _bounds(directory.report.checked[block]) for block in blocks}
    letters = {block: Glossary(directory).of_statement(block, own) for block, own in bounds.items()}
    entries = dict.fromkeys(entry for own in letters.values() for entry in own)
    meanings = Counter(name for name, _ in entries)
    rows = [
        f"<div class=rate><div>{directory.tagged_link(block)}{directory.assumes(block)}</div>"
        f"<div>{directory.prose(directory.remarks.labelled(block.span, SETTING))}"
        f"{Html(Names(block.statement)).body(bounds[block])}"
        f"{listing(entry for entry in letters[block] if meanings[entry[0]] > 1)}</div></div>"
        for block in blocks
    ]
    opening = "<p>Each name leads to the whole statement, with its hypotheses and its choices.</p>"
    return opening * bool(rows) + "".join(rows) + listing(own for own in entries if meanings[own[0]] == 1)


def holding(directory: Directory) -> str:
    """The main results are those that the preface names, or else the first few that are no steps."""
    steps = {step for block in directory.report.checked for step in (*block.path, *block.uses)}
    groups: dict[str, list[Block]] = {"Other results": [], "Steps that they use": [], "Beyond the source": []}
    results, used, beyond = groups.values()
    proved = [own.block for own in directory.report.theorems if directory.status(own.block) == PROVED]
    for block in proved:
        is_cited_theorem = block.cite.startswith("Theorem") and directory.heading(block) == block.cite
        is_step = block in steps and not is_cited_theorem
        (beyond if directory.tag(block) == BEYOND else used if is_step else results).append(block)
    named = [block for block in directory.mentioned(directory.remarks.preface()) if block in proved]
    main = [block for block in named or results if directory.look(block) == PROVED][:_MOST_WITH_BOUNDS]
    others = {heading: [own for own in group if own not in main] for heading, group in groups.items()}
    return _with_bounds(directory, main) + "".join(
        f"<details><summary>{heading} ({len(group)})</summary>"
        f"{items(map(directory.tagged_link, group))}</details>"
        for heading, group in others.items()
        if group
    )
