"""The report of `bnd check`: a line or a few for each block, then failures and errors in full."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator

from bnd.derivation.results import Checked, Report
from bnd.diagnostics import Diagnostic
from bnd.elaborate.model import Project
from bnd.notation import prose
from bnd.render import advice, messages
from bnd.render.failures import counterexamples, failures
from bnd.render.statement import hypothesis_text, statement_lines
from bnd.render.terminal.excerpts import Excerpts
from bnd.render.terminal.style import Palette, harmless
from bnd.render.trust import Given, trusted_givens
from bnd.search.interface import PROVED, REFUTED, UNKNOWN

_INDENT = " " * len("refuted  ")


def _verdict_line(checked: Checked, style: Palette) -> str:
    block = checked.block
    paint = style.good if checked.ok else style.doubtful if checked.verdict == UNKNOWN else style.bad
    line = paint(checked.verdict) + _INDENT[len(checked.verdict) :] + style.strong(harmless(block.name))
    if block.keyword == "refute":
        line += ", as expected" if checked.ok else ", expected to be refuted"
    return f"{line}: {harmless(messages.path(block))}" if block.path else line


def _details(checked: Checked) -> Iterator[str]:
    block = checked.block
    if checked.ok:
        for index, example in counterexamples(checked):
            first, *rest = messages.counterexample(block, index, example)
            origin = block.goals[index]
            named = origin.role != "show" or example.kind == "point"
            what = f"{messages.goal(block, index)} does not follow: " if named else ""
            yield f"line {origin.span.line}: {what}{first}"
            yield from rest
            yield from advice.repairs(checked, index)
    if checked.outcome:
        yield from messages.findings(block, checked.outcome)
    yield from checked.notes
    yield from advice.spare(checked)


def _trust(givens: list[Given]) -> Iterator[str]:
    yield f"trusts {messages.counted(len(givens), 'given')}" + (":" if givens else "")
    for given in givens:
        yield f"  {hypothesis_text(given.hypothesis, prose)}"
        cite = f'cites "{given.cite}"' if given.cite else "no citation"
        yield f"    in {given.owner}, {given.span.file}:{given.span.line}, {cite}"


def _dependence_by_goal(checked: Checked) -> Iterator[str]:
    block = checked.block
    for index, result in enumerate(checked.outcome.goals if checked.outcome else ()):
        hidden = block.goals[index].role == "show" and block.statement.goals[index].claim.op == "<~"
        if hidden and result.verdict == PROVED:
            yield f"in {messages.goal(block, index)}, {messages.depends_on(result.depends)}"


def _summary(report: Report, theorems: list[Checked], style: Palette) -> str:
    counts = Counter((checked.verdict, checked.ok) for checked in theorems)
    labels = {
        (PROVED, True): "proved",
        (REFUTED, True): "refuted as expected",
        (REFUTED, False): "refuted",
        (PROVED, False): "proved against expectation",
        (UNKNOWN, False): "unknown",
    }
    parts = [f"{counts[key]} {label}" for key, label in labels.items() if counts[key]]
    if report.errors:
        parts.append(f"{messages.counted(len(report.errors), 'error')} in the input")
    if not parts:
        files = messages.counted(len(report.project.files), "file")
        return f"{style.doubtful('nothing to check')}: no goals in {files}"
    return f"{style.good('ok') if report.ok else style.bad('failed')}: {', '.join(parts)}"


def _coverage(project: Project, style: Palette) -> Iterator[str]:
    """Left out for one .bnd file, where nothing can have been overlooked."""
    if project.is_one_source and not project.skipped:
        return
    for span, name, reason in project.skipped:
        what = f"{name}, {reason}" if name else f"a file: {reason}"
        yield style.doubtful("skipped") + harmless(f"  {what} ({span.file}:{span.line})")
    files, blocks = (
        messages.counted(len(project.files), "file"),
        messages.counted(project.blocks_read, "block"),
    )
    line = f"read {files} and {blocks}"
    counts = Counter("block" if skipped.name else "file" for skipped in project.skipped)
    skipped = " and ".join(messages.counted(count, noun) for noun, count in sorted(counts.items()))
    yield f"{line}; skipped {skipped}" if skipped else line


def error_text(project: Project, errors: Iterable[Diagnostic], style: Palette) -> str:
    excerpts = Excerpts(project.texts, style)
    return "\n\n".join("\n".join(excerpts.diagnostic(error)) for error in errors)


class ReportWriter:
    """The report in pieces, each to be printed as it is known: verdicts, then failures, then the ending."""

    def __init__(self, project: Project, style: Palette, trust: bool = False, verbose: bool = False) -> None:
        self._project, self._style, self._verbose = project, style, verbose
        self._trusted = trusted_givens(project) if trust else None
        self._excerpts = Excerpts(project.texts, style)
        self._file, self._is_begun = "", False

    def _paragraph(self, lines: Iterable[str]) -> str:
        gap, self._is_begun = "\n" * self._is_begun, True
        return gap + "".join(f"{line}\n" for line in lines)

    def verdict(self, checked: Checked) -> str:
        block, heading = checked.block, ""
        if block.span.file != self._file:
            self._file = block.span.file
            heading = self._paragraph(
                [self._style.margin(harmless(self._file))] * (len(self._project.files) > 1)
            )
        details = list(_details(checked))
        if self._verbose:
            details += ("| " + line for line in statement_lines(block.statement, block.inputs))
        if self._trusted is not None:
            details += (*_trust(self._trusted[block]), *_dependence_by_goal(checked))
        lines = _verdict_line(checked, self._style), *(_INDENT + harmless(line) for line in details)
        return heading + "".join(f"{line}\n" for line in lines)

    def failures(self, checked: Checked) -> str:
        return "".join(
            self._paragraph(self._excerpts.diagnostic(diagnostic, level, notes))
            for level, diagnostic, notes in failures(checked)
        )

    def ending(self, report: Report, is_whole: bool = True) -> str:
        errors = "".join(self._paragraph(self._excerpts.diagnostic(error)) for error in report.errors)
        theorems, lines = report.theorems, list(_coverage(self._project, self._style) if is_whole else ())
        if cut := sum(checked.is_advice_cut_short for checked in theorems):
            blocks = messages.counted(cut, "block")
            lines.insert(
                0, f"the advice on {blocks} was cut short; with `--repairs`, each has the time limit"
            )
        return errors + self._paragraph([*lines, _summary(report, theorems, self._style)])


def report_text(
    report: Report, style: Palette, *, trust: bool = False, verbose: bool = False, is_whole: bool = True
) -> str:
    writer, theorems = ReportWriter(report.project, style, trust, verbose), report.theorems
    pieces = [
        *map(writer.verdict, theorems),
        *map(writer.failures, theorems),
        writer.ending(report, is_whole),
    ]
    return "".join(pieces).removesuffix("\n")
