"""What the page says of a block at first sight, and of a kind."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from bnd.derivation.results import Advice, Checked
from bnd.elaborate.model import Block, Kind
from bnd.kernel.statement import Claim
from bnd.kernel.terms import variable
from bnd.render import advice, messages
from bnd.render.coverage import gaps
from bnd.render.explanation.claims import stated_labels, statement_of
from bnd.render.explanation.findings import best_rate, obstacles, refutations
from bnd.render.explanation.names import Names
from bnd.render.explanation.prose import Paragraph, Part, listed, mapped, optional, respelled, say
from bnd.render.explanation.spelling import Spelling
from bnd.render.failures import causes, counterexamples
from bnd.render.graph.kinds import reached, route
from bnd.render.page.additions import added_givens
from bnd.render.page.letters import Glossary, listing
from bnd.render.page.mathml import mathml, safe
from bnd.render.page.names import WORDS, Directory, badge
from bnd.render.page.plots import ratio_plot
from bnd.render.page.remarks import ADDITION, OPEN, PRINTED, REPAIR, SETTING, UNSTATED, Remark
from bnd.render.page.setting import Html, full_sentence, items, sentence
from bnd.render.page.steps import bindings, passed_on
from bnd.render.page.trusted import stated
from bnd.search.interface import PROVED, REFUTED, UNKNOWN, Piece

_LABELS = {
    "proof": "Full statement and proof",
    "statement": "Full statement",
    "quantifiers": "The quantifiers, in order",
    "rates": "The rate against its parameters",
    "derivation": "Derivation",
    "trust": "What this takes on trust",
    "source": "Source",
}


def _own_labels(checked: Checked) -> dict[tuple[str, object], str]:
    """Only the lines that the block itself states. Nothing here cites a hypothesis, so those get no label."""
    block = checked.block
    labels: dict[tuple[str, object], str] = {
        (kind, position): label
        for (kind, position), label in stated_labels(checked).items()
        if kind == "proved" and isinstance(position, int) and block.goals[position].role == "show"
    }
    own: dict[tuple[str, object], str] = {
        (kind, position): ""
        for kind, origins in (("general", block.general), ("hypothesis", block.hypotheses))
        for position, origin in enumerate(origins)
        if origin.owner == block.name and origin.role != "proved"
    }
    return own | labels


def _choices(piece: Piece) -> Part:
    values = [Claim(choice.scale, "=", choice.value) for choice in piece.choices if choice.value]
    return say("{}{}", listed(values), optional(" when {}", piece.when)) if values else ""


def _repair(found: Advice, page: Html, spelling: Spelling) -> str:
    """A weaker claim repairs nothing, so it is not called a repair."""
    if found.claims and found.kind in ("rate", "condition"):
        claims = page.write(mapped(listed(found.claims), spelling))
        if found.kind == "rate":
            return f"<b>What does follow:</b> {claims}."
        return f"<b>Repair.</b> The claim holds if {claims}."
    if found.pieces:
        return f"<b>Repair.</b> All claims hold with {page.write(listed(map(_choices, found.pieces)))}."
    return f"<b>Repair.</b> {full_sentence(advice.sentence(found))}"


def _numbers(block: Block) -> list[Paragraph]:
    """The statement has the numbers in place of these names."""
    named = {name: value for name, at, value in block.abbreviations if not at and value.op == "number"}
    values = [Claim(variable(name, "param"), "=", value) for name, value in named.items()]
    return [Paragraph(say("This is the case {}.", listed(values)))] if values else []


def folded(parts: Iterable[str]) -> str:
    return "".join(
        f"<details data-part={part}><summary>{_LABELS[part]}</summary></details>" for part in parts
    )


class Articles:
    """`control` gives what stands after a repair, where that can be applied."""

    def __init__(self, directory: Directory, control: Callable[[Advice], str] = lambda _: "") -> None:
        self._directory, self._report, self._control = directory, directory.report, control
        self._letters = Glossary(directory)

    def mended(self, block: Block) -> list[Block]:
        """The proved blocks that its repair or comment names, or else the one whose name starts its own."""
        directory = self._directory
        repair = directory.remarks.labelled(block.span, REPAIR)
        named = directory.mentioned(repair if repair.lines else directory.remarks.above(block.span)[1])
        named = [own for own in named if directory.status(own) == PROVED and own not in block.uses]
        stems = [
            own
            for own in self._report.checked
            if block.name.startswith(f"{own.name}_") and directory.status(own) == PROVED
        ]
        return named or sorted(stems, key=lambda own: len(own.name))[-1:]

    def mended_in(self, block: Block) -> list[str]:
        links = ", ".join(map(self._directory.link, self.mended(block)))
        return [f"<b>Mended in</b> {links}"] * bool(links)

    def repairs(self, checked: Checked) -> list[str]:
        page, spelling = Html(Names(checked.block.statement)), Spelling(checked, is_verbatim=True)
        goals = checked.block.statement.goals
        found = [own for own in checked.advice if own.edits and not own.obstacle]
        # Where one case of a printed claim is refuted, a larger number there mends nothing.
        found = [own for own in found if not checked.ok or goals[own.goal or 0].claim.right.free]
        if checked.ok and self._directory.remarks.labelled(checked.block.span, REPAIR).lines:
            found = [own for own in found if not own.pieces]  # its author has said which choice to make
        worded = {_repair(own, page, spelling): own for own in found}
        return [words + self._control(own) for words, own in worded.items()]

    def failing_claims(self, checked: Checked) -> str:
        page, goals = Html(Names(checked.block.statement)), checked.block.statement.goals
        claims = listed(goals[index].claim for index, _ in counterexamples(checked))
        return page.write(mapped(claims, Spelling(checked, is_verbatim=True)))

    def _hints(self, checked: Checked) -> str:
        found = []
        for goal in range(len(checked.block.goals)):
            if (hint := checked.hint(goal)) and (lines := advice.what_to_try(checked, goal)):
                words = " ".join(map(full_sentence, lines))
                found.append(words + (self._control(hint) if hint.edits else ""))
        return items(found)

    def _findings(self, checked: Checked, page: Html, labels: dict[tuple[str, object], str]) -> Iterator[str]:
        block, outcome = checked.block, checked.outcome
        if not outcome:
            return
        if outcome.verdict == REFUTED:
            why = respelled(refutations(checked, labels, is_brief=True), Spelling(checked, is_verbatim=True))
            yield page.section("remark", "Why it does not follow", why)
            found = (cause for own in counterexamples(checked) for cause in causes(block, *own))
            yield "".join(f"<p>{full_sentence(cause)}</p>" for cause in dict.fromkeys(found))
            yield items([*self.mended_in(block), *self.repairs(checked)])
            yield from (ratio_plot(example) for _, example in counterexamples(checked))
        elif outcome.verdict == UNKNOWN:
            yield page.section("remark", "Why it is not decided", obstacles(outcome))
            yield self._hints(checked)
        elif choices := list(filter(None, map(_choices, outcome.pieces))):
            yield page.body(Paragraph(say("A choice that works is {}.", own)) for own in choices)
        if outcome.regimes and block.minimize:
            rates = [best_rate(block.minimize[0], regime) for regime in outcome.regimes]
            yield page.section("remark", "Best rate", rates)
        notes = [*checked.notes, *messages.constants_found(block, outcome), *outcome.withheld]
        notes += [messages.ON_SOLVERS_WORD] * outcome.solver_trusted
        yield items(f"<b>Note:</b> {sentence(note)}" for note in notes)
        for gap in gaps(block) if outcome.verdict == PROVED else ():
            words = say("The claims that have a condition say nothing where {}.", listed(gap.claims))
            yield page.body([Paragraph(words)])

    def _foundations(self, block: Block, page: Html) -> str:
        link, parts = self._directory.link, []
        on_path: list[str] = []
        used: list[str] = []
        for step, values in bindings(block):
            is_on_path = step in block.path[len(on_path) : len(on_path) + 1]
            (on_path if is_on_path else used).append(link(step) + page.write(optional(" (with {})", values)))
        if block.source and block.target:
            parts.append(f"From {link(block.source)} to {link(block.target)}.")
        elif block.target:
            steps = " → ".join(on_path)
            address = safe(self._directory.ids[block])
            on_map = f' (<a href="#{address}/route">on the map</a>)' * bool(block.path and route(block))
            opening = "About" if reached(block) else "Goes on from the bounds for"
            parts.append(f"{opening} {link(block.target)}{f', by {steps}' * bool(steps)}{on_map}.")
        if block.uses:
            parts.append(f"Uses {', '.join(dict.fromkeys(used))}.")
        return f"<p class=rests>{' '.join(parts)}</p>" * bool(parts)

    def account(self, checked: Checked) -> tuple[str, str]:
        """Its statement, and what was found."""
        block = checked.block
        page, labels = Html(Names(block.statement)), _own_labels(checked)
        claims = [*_numbers(block), *statement_of(checked, labels, Spelling(checked, is_verbatim=True))]
        if block.keyword in ("arrow", "estimate"):
            headings = {own.name: self._directory.heading(own) for own in self._report.checked}
            bounds = [stated(line, headings.get(origin.owner, "")) for line, origin in passed_on(block)]
            claims += [Paragraph(say("With the steps that it uses, this gives"), tuple(bounds))] * bool(
                bounds
            )
        statement = (
            self._foundations(block, page)
            + page.body(claims)
            + listing(self._letters.of_statement(block, claims))
        )
        return statement, "".join(self._findings(checked, page, labels))

    def addition(self, block: Block) -> str:
        """What it adds: in its author's words, or else by the citations of its givens."""
        cites = [own.cite for own in added_givens(block)]
        words = self._directory.remarks.labelled(block.span, ADDITION).lines or tuple(dict.fromkeys(cites))
        return self._directory.prose(Remark("", words))

    def _additions(self, block: Block) -> str:
        owners = self._directory.added_behind(block)
        links = [self._directory.link(owner, is_signed=False) for owner in owners if owner is not block]
        words = f"<p>This rests on what is assumed, beyond the source, in: {'; '.join(links)}.</p>" * bool(
            links
        )
        if block in self._directory.additions.owners():
            words += f"<h4>Assumed here, beyond the source</h4>{self.addition(block)}"
        return f"<div class=addition>{words}</div>" * bool(words)

    def comment(self, block: Block, finding: str = "") -> str:
        """What the source prints stands beside what is said of it here. `finding` ends that."""
        directory, remarks = self._directory, self._directory.remarks
        printed, repair = (directory.prose(remarks.labelled(block.span, own)) for own in (PRINTED, REPAIR))
        here = directory.prose(remarks.above(block.span)[1]) + finding
        here += f"<h4>Repair</h4>{repair}" * bool(repair)
        if not printed:
            return here
        ours = f"<div><h4>What is found here</h4>{here}</div>" * bool(here)
        theirs = f"<div class=printed><h4>What the source says, restated</h4>{printed}</div>"
        return f"<div class=beside>{theirs}{ours}</div>"

    def _left_open(self, block: Block) -> str:
        words = self._directory.prose(self._directory.remarks.labelled(block.span, OPEN))
        return f"<h4>Left open</h4>{words}" * bool(words)

    def _unstated(self, block: Block) -> str:
        words = self._directory.prose(self._directory.remarks.labelled(block.span, UNSTATED))
        return f"<div class=addition><h4>Trusted here, outside any inequality</h4>{words}</div>" * bool(words)

    def block(self, checked: Checked, parts: list[str]) -> str:
        """`parts` names those that open on demand."""
        directory, block = self._directory, checked.block
        loose = directory.remarks.above(block.span)[0]
        status, heading = directory.look(block), directory.heading(block)
        address, steps = safe(directory.ids[block]), " ".join(directory.ids[step] for step in route(block))
        cite = f"{safe(block.cite)} · " * (block.cite not in heading)
        return (
            f"{directory.prose(loose)}"
            f'<article id="{address}" class="{status}" data-route="{safe(steps)}" tabindex=-1>'
            f'<h3><a href="#{address}">{safe(heading)}</a> {badge(status, WORDS[status])}'
            f"{directory.tags(block)}{directory.assumes(block)}</h3>"
            f"<p class=place>{cite}<code>{safe(block.name)}</code></p>"
            f"{directory.prose(directory.remarks.labelled(block.span, SETTING))}"
            f"{self.comment(block)}{self._left_open(block)}{self._additions(block)}{self._unstated(block)}"
            f"{''.join(self.account(checked))}{folded(parts)}</article>"
        )

    def kind(self, kind: Kind) -> str:
        directory = self._directory
        loose, own = directory.remarks.above(kind.span)
        address, fields = safe(directory.ids[kind]), ", ".join(kind.fields).replace("_", " ")
        ending = ", ".join(directory.link(block) for block in self._report.checked if reached(block) is kind)
        return (
            f'{directory.prose(loose)}<article id="{address}" tabindex=-1>'
            f'<h3><a href="#{address}">{safe(directory.heading(kind))}</a></h3>{directory.prose(own)}'
            + f"<p>Its error is {mathml(kind.loss, kind.loss)}.</p>" * bool(kind.loss)
            + f"<p>Bounds are kept on: {safe(fields)}.</p>{self._letters.of_kind(kind)}"
            + f"<p class=rests>Reached by {ending}.</p>" * bool(ending)
            + "</article>"
        )
