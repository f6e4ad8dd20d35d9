"""The opening of the page: what the verdicts mean, what fails, what holds and what is trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from bnd.derivation.results import Checked
from bnd.render.graph.model import TRUSTED, UNEXPECTED
from bnd.render.page.articles import Articles
from bnd.render.page.mathml import mathml, safe
from bnd.render.page.names import ADDED, DOUBT, WORDS, Directory, badge
from bnd.render.page.remarks import BEYOND, MENDED, MENDED_PROOF, PRINTED, READING, REPAIR
from bnd.render.page.setting import items
from bnd.search.interface import PROVED, REFUTED, UNKNOWN

_MEANINGS = {
    PROVED: "The claim follows from the hypotheses, for all parameters. A program checked the proof.",
    REFUTED: "Some values meet all the hypotheses and break the claim. It may be true for other reasons.",
    DOUBT: "The same, but only if the source is read in one of several ways.",
    UNKNOWN: "Neither a proof nor a counterexample was found.",
    UNEXPECTED: "The claim was stated as one that fails, and it follows.",
    TRUSTED: "These bounds are the analysis behind the results. They are assumed here, and not checked.",
}
_TAGS = {
    MENDED: "The statement differs from the printed one, so that it follows.",
    MENDED_PROOF: "The statement is the printed one, and a step of its proof differs.",
    READING: "The source can be read in several ways, and this takes one of them.",
    BEYOND: "The source does not state it.",
}
_HEADINGS = {
    REFUTED: "Steps that do not follow",
    DOUBT: "Doubts that rest on a reading",
    UNKNOWN: "Not decided",
    UNEXPECTED: "Proved, but expected to fail",
}
_TRUST = (
    "<b>The transcription.</b> No program has compared these statements with their source.",
    "<b>The checker.</b> A tick means that the kernel of bnd accepted a proof. That kernel is a program, and "
    "is not itself verified.",
    "<b>The hypotheses, or givens.</b> Each result holds if the inequalities behind it do. They are listed "
    "with it, under “What this takes on trust”.",
)


def _key(directory: Directory) -> str:
    counts = Counter(map(directory.status, directory.report.checked))
    tags = set(map(directory.tag, directory.report.checked))
    rows = [(badge(own, f"{WORDS[own]} ({counts[own]})"), _MEANINGS[own]) for own in _MEANINGS if counts[own]]
    rows += [(f"<span class=tag>{tag}</span>", words) for tag, words in _TAGS.items() if tag in tags]
    if directory.additions.owners():
        words = 'It rests on <a href="#the-added">an assumption that the source does not make</a>.'
        rows.append((ADDED, words))
    some, none = (mathml(rf"A \lesssim_{{{names}}} B", "") for names in ("r, s", r"\emptyset"))
    rows.append(
        (
            mathml(r"A \lesssim B", ""),
            f"A is at most a constant times B. The constant may depend on the <i>parameters</i>, which are "
            f"fixed: in {some} only on r and s, and in {none} on none. It never depends on a <i>scale</i>, "
            "which varies, as an accuracy or a number of samples does. poly(x) is some fixed power of x.",
        )
    )
    if any(block.path or block.uses for block in directory.report.checked):
        words = "The quantity x of an earlier step. A name without a dot belongs to the statement at hand."
        rows.append((mathml(r"\mathrm{step}.x", ""), words))
    return "<dl>" + "".join(f"<dt>{term}</dt><dd>{words}</dd>" for term, words in rows) + "</dl>"


def _failure(checked: Checked, directory: Directory, articles: Articles) -> str:
    block = checked.block
    if checked.verdict != REFUTED:
        return f"<h3>{directory.link(block)}</h3>{articles.comment(block)}"
    why = f'<a href="#{safe(directory.ids[block])}">counterexample</a>'
    finding = f"<p>The hypotheses do not give {articles.failing_claims(checked)} ({why}).</p>"
    if directory.remarks.labelled(block.span, PRINTED).lines:  # which has the claim in the source's letters
        finding = f"<p class=rests>See the checked statement and its {why}.</p>"
    reason = articles.comment(block, finding)
    if not directory.remarks.labelled(block.span, REPAIR).lines:
        reason += items(articles.mended_in(block) or articles.repairs(checked))
    return f"<h3>{directory.link(block)}</h3>{reason}"


def _section(name: str, heading: str, entries: list[str]) -> str:
    body = "".join(entries)
    return f"<section id=the-{name} class=failures><h2>{heading}</h2>{body}</section>" * bool(entries)


def _departures(directory: Directory, articles: Articles) -> Iterator[str]:
    """Where the statements leave the source, other than to mend a step that is listed as failing."""
    checked = directory.report.checked
    failing = [block for block in checked if checked[block].verdict == REFUTED]
    told = {*failing, *[own for block in failing for own in articles.mended(block)]}
    for name, heading, tags in (
        ("changed", "Other changes to the source", (MENDED, MENDED_PROOF)),
        ("read", "Where the source is read one way", (READING,)),
    ):
        entries = [
            f"<h3>{directory.tagged_link(block)}</h3>{articles.comment(block)}"
            for block in checked
            if directory.tag(block) in tags and block not in told
        ]
        yield _section(name, heading, entries)
    theorems, entries = [own.block for own in directory.report.theorems], []
    for owner in directory.additions.owners():
        resting = [own for own in theorems if own is not owner and owner in directory.added_behind(own)]
        links = "; ".join(directory.link(own, is_signed=False) for own in resting)
        needed = (
            f"<p class=rests>{f'On it rest: {links}.' if links else 'No other result here rests on it.'}</p>"
        )
        entries.append(
            f"<h3>In {directory.link(owner, is_signed=False)}</h3>{articles.addition(owner)}{needed}"
        )
    yield _section("added", "Assumptions added to the source", entries)


def _proved(directory: Directory) -> str:
    """The results come before the steps that lead to them."""
    checked = directory.report.checked
    steps = {step for block in checked for step in (*block.path, *block.uses)}
    groups: dict[str, list[str]] = {
        "Results": [],
        "Steps that other results use": [],
        "Beyond the source": [],
    }
    results, used, beyond = groups.values()
    for block in (own.block for own in directory.report.theorems if directory.status(own.block) == PROVED):
        is_cited_theorem = block.cite.startswith("Theorem") and directory.heading(block) == block.cite
        is_step = block in steps and not is_cited_theorem
        group = beyond if directory.tag(block) == BEYOND else used if is_step else results
        group.append(directory.tagged_link(block))
    lists = {heading: items(links) for heading, links in groups.items() if links}
    return "".join(f"<h3>{heading}</h3>" * (len(lists) > 1) + links for heading, links in lists.items())


def overview(directory: Directory, articles: Articles, trusted: str, picture: str) -> Iterator[str]:
    theorems = directory.report.theorems
    yield f"<section id=the-verdicts><h2>What the verdicts mean</h2>{_key(directory)}</section>"
    for status, heading in _HEADINGS.items():
        own = [_failure(c, directory, articles) for c in theorems if directory.status(c.block) == status]
        yield _section(status, heading, own)
    yield from _departures(directory, articles)
    if picture:
        words = (
            "Each box and each arrow leads to its statement. On a narrow screen, the map scrolls sideways."
        )
        yield f"<section id=the-map><h2>The map</h2><p>{words}</p>{picture}</section>"
    if links := _proved(directory):
        yield f"<section id=the-proved class=columns><h2>What holds</h2>{links}</section>"
    yield f"<section id=the-trusted><h2>What is trusted</h2>{items(_TRUST)}{trusted}</section>"
