"""The opening of the page: what the verdicts mean, what holds, what fails and what is trusted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from bnd.derivation.results import Checked
from bnd.elaborate.model import Block
from bnd.render.graph.model import TRUSTED, UNEXPECTED
from bnd.render.messages import counted
from bnd.render.page.articles import Articles
from bnd.render.page.holding import holding
from bnd.render.page.mathml import mathml, name_of, safe
from bnd.render.page.names import DOUBT, DOUBTED, PARTLY_OPEN, WORDS, Directory, badge, tag_markup
from bnd.render.page.remarks import (
    ADDITION,
    BEYOND,
    DOUBTFUL,
    FALSE,
    MENDED,
    MENDED_PROOF,
    MISPRINT,
    OPEN,
    PRINTED,
    READING,
    REPAIR,
)
from bnd.render.page.setting import items
from bnd.render.page.trusted import Trust
from bnd.render.trust import how_many
from bnd.search.interface import PROVED, REFUTED, UNKNOWN

_MEANINGS = {
    PROVED: "The claim, as it is stated here, follows from its hypotheses. A program checked that proof, "
    "and not the hypotheses.",
    DOUBTED: "The claim follows, but from a reading of the source that this report does not believe.",
    REFUTED: "Some values meet all the hypotheses and break the claim. That alone does not make it false.",
    DOUBT: "The claim does not follow, but only if the source is read in one of several ways.",
    UNKNOWN: "Neither a proof nor a counterexample was found.",
    UNEXPECTED: "The claim was stated as one that fails, and it follows.",
    TRUSTED: "Its own inequalities are assumed here, and not checked.",
}
_TAGS = {
    FALSE: "The printed statement itself has a counterexample.",
    MISPRINT: "The source has the right formula nearby.",
    MENDED: "The statement differs from the printed one, so that it follows.",
    MENDED_PROOF: "A step of the proof, here or in a result that it uses, differs from the printed one.",
    READING: "The source can be read in several ways, and this rests on one of them.",
    DOUBTFUL: "It rests on a reading that this report does not believe.",
    PARTLY_OPEN: 'A part of the printed claim is <a href="#the-open">left open</a>.',
    BEYOND: "The source does not state it.",
    ADDITION: 'It rests on <a href="#the-added">an assumption that the source does not make</a>.',
}
_FALSE = "false"
_HEADINGS = {
    _FALSE: "False as printed",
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


def _key(directory: Directory, trust: Trust, slips: int) -> str:
    counts = Counter(map(directory.look, directory.report.checked))
    tags = {tag for block in directory.report.checked for tag in directory.all_tags(block)}
    meanings, (whole, partly) = dict(_MEANINGS), trust.in_all()
    if any(_listed_as(directory, own.block) == _FALSE for own in directory.report.theorems):
        meanings[REFUTED] += ' Those that are shown to be false are <a href="#the-false">listed apart</a>.'
    if slips:
        meanings[REFUTED] += f' These are not all the defects: see <a href="#the-changed">{slips} more</a>.'
    rows = [(badge(own, f"{WORDS[own]} ({counts[own]})"), meanings[own]) for own in meanings if counts[own]]
    if partly:
        steps = counted(len({(given.owner, given.span.file) for given in partly}), "proved step")
        words = (
            f'Beside a tick: the unchecked hypotheses behind it. In all, <a href="#the-trusted">the report '
            f"assumes {how_many(len(whole) + len(partly))}</a>, {len(partly)} of them within {steps}. "
            "One may be a definition and another a whole lemma, so a proof from smaller steps can count more "
            "and trust less."
        )
        rows.append((badge(TRUSTED, "assumes …"), words))
    rows += [(tag_markup(tag), words) for tag, words in _TAGS.items() if tag in tags]
    some, none = (mathml(rf"A \lesssim_{{{names}}} B", "") for names in ("r, s", r"\emptyset"))
    rows.append(
        (
            mathml(r"A \lesssim B", ""),
            f"A is at most a constant times B. The constant may depend on the <i>parameters</i>, which are "
            f"fixed: in {some} only on r and s, and in {none} on none. That of a result may also depend on "
            "the constants of its hypotheses. It never depends on a <i>scale</i>, which varies, as an "
            "accuracy or a number of samples does. poly(x) is a power of x that the parameters fix.",
        )
    )
    if any(block.path or block.uses for block in directory.report.checked):
        words = "The quantity x of an earlier step. The derivations write it as step.x."
        rows.append((name_of("step.x"), words))
    return "<dl>" + "".join(f"<dt>{term}</dt><dd>{words}</dd>" for term, words in rows) + "</dl>"


def _failure(checked: Checked, directory: Directory, articles: Articles) -> str:
    block = checked.block
    if checked.verdict != REFUTED:
        return f"<h3>{directory.tagged_link(block)}</h3>{articles.comment(block)}"
    why = f'<a href="#{safe(directory.ids[block])}">counterexample</a>'
    finding = f"<p>The hypotheses do not give {articles.failing_claims(checked)} ({why}).</p>"
    if directory.remarks.labelled(block.span, PRINTED).lines:  # which has the claim in the source's letters
        finding = f"<p class=rests>See the checked statement and its {why}.</p>"
    reason = articles.comment(block, finding)
    if not directory.remarks.labelled(block.span, REPAIR).lines:
        reason += items(articles.mended_in(block) or articles.repairs(checked))
    return f"<h3>{directory.tagged_link(block)}</h3>{reason}"


def _listed_as(directory: Directory, block: Block) -> str:
    status = directory.status(block)
    return _FALSE if (status, directory.tag(block)) == (REFUTED, FALSE) else status


def _section(name: str, heading: str, entries: list[str]) -> str:
    body = "".join(entries)
    return f"<section id=the-{name} class=failures><h2>{heading}</h2>{body}</section>" * bool(entries)


def _slips(directory: Directory, articles: Articles) -> tuple[list[Block], list[Block]]:
    """What is mended with no failing step listed for it. Then those that only carry another's change on."""
    checked = directory.report.checked
    failing = [block for block in checked if checked[block].verdict == REFUTED]
    told = {*failing, *[own for block in failing for own in articles.mended(block)]}
    mended = [block for block in checked if directory.tag(block) in (MENDED, MENDED_PROOF)]
    first: list[Block] = []
    carried: list[Block] = []
    for block in (own for own in mended if own not in told):
        named = directory.mentioned(directory.remarks.above(block.span)[1])
        (carried if any(own in mended and own not in carried for own in named) else first).append(block)
    return first, carried


def _departures(directory: Directory, articles: Articles) -> Iterator[str]:
    """Where the statements leave the source, other than to mend a step that is listed as failing."""
    checked, (slips, carried) = directory.report.checked, _slips(directory, articles)

    def entry(block: Block, words: str) -> str:
        """A tick here would be taken for the printed claim."""
        return f"<h3>{directory.link(block, is_signed=False)}{directory.tags(block)}</h3>{words}"

    links = "; ".join(directory.link(block, is_signed=False) for block in carried)
    entries = [entry(block, articles.comment(block)) for block in slips]
    entries += [f"<h3>What rests on a mended step</h3><p>{links}.</p>"] * bool(links)
    yield _section("changed", "Further defects, mended without a counterexample", entries)
    unsettled = {block: directory.prose(directory.remarks.labelled(block.span, OPEN)) for block in checked}
    yield _section("open", "Left open", [entry(block, words) for block, words in unsettled.items() if words])
    read = [own for own in checked if directory.tag(own) == READING and checked[own].verdict != REFUTED]
    yield _section(
        "read", "Where the source is read one way", [entry(own, articles.comment(own)) for own in read]
    )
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


def overview(directory: Directory, articles: Articles, trust: Trust, picture: str) -> Iterator[str]:
    theorems, key = directory.report.theorems, _key(directory, trust, len(_slips(directory, articles)[0]))
    yield f"<section id=the-verdicts><h2>What the verdicts mean</h2>{key}</section>"
    if results := holding(directory):
        yield f"<section id=the-proved class=columns><h2>What holds</h2>{results}</section>"
    for name, heading in _HEADINGS.items():
        own = [_failure(c, directory, articles) for c in theorems if _listed_as(directory, c.block) == name]
        yield _section(name, heading, own)
    yield from _departures(directory, articles)
    if picture:
        words = (
            "Each box and each arrow leads to its statement. On a narrow screen, the map scrolls sideways."
        )
        yield f"<section id=the-map><h2>The map</h2><p>{words}</p>{picture}</section>"
    yield f"<section id=the-trusted><h2>What is trusted</h2>{items(_TRUST)}{trust.of_all()}</section>"
