"""The report as one self-contained HTML page, for a reader who knows no .bnd."""

from __future__ import annotations

import gzip
import json
import sys
from base64 import b64encode
from functools import partial
from importlib.resources import files
from math import inf
from string import Template

from bnd.derivation.pool import Job, cores, in_parallel, may_start_workers
from bnd.derivation.results import Checked, Report
from bnd.elaborate.model import Block, Kind
from bnd.render.graph import selection, size
from bnd.render.graph.kinds import kinds_in, map_picture
from bnd.render.graph.model import LOOKS, Definitions
from bnd.render.page.articles import Articles
from bnd.render.page.mathml import safe, with_punctuation
from bnd.render.page.names import Directory, worded
from bnd.render.page.overview import overview
from bnd.render.page.parts import Opened, Parts, figure
from bnd.render.page.remarks import BEYOND

REPAIR_SECONDS = 3  # for each refuted block on a page
_MOST_DRAWN = 6000  # givens and goals, up to which all derivations are drawn without being asked for
_WORTH_WORKERS = 20  # blocks


def _opened(parts: Parts, report: Report, wanted: list[Checked]) -> dict[Block, Opened]:
    drawn = {checked.block for checked in wanted}
    works = [partial(parts.of, checked, block in drawn) for block, checked in report.checked.items()]
    # Only a forked worker can have these jobs, which do not pickle.
    if len(works) < _WORTH_WORKERS or sys.platform != "linux" or cores() == 1 or not may_start_workers():
        return {block: work() for block, work in zip(report.checked, works, strict=True)}
    jobs = [Job(work, inf, partial(lambda own, _: own(), work)) for work in works]
    return dict(zip(report.checked, in_parallel(jobs), strict=True))


def _by_file(directory: Directory, kinds: list[Kind]) -> dict[str, list[Block | Kind]]:
    """Each file stands after those that it rests on, but for those that go beyond, or were only imported."""
    report, of_file = directory.report, directory.remarks.of_file
    found: dict[str, list[Block | Kind]] = {}
    subjects: list[Block | Kind] = [*kinds, *filter(report.checked.__contains__, report.project.blocks)]
    for subject in subjects:
        found.setdefault(subject.span.file, []).append(subject)
    order = sorted(found, key=lambda file: (file not in report.project.files, of_file(file)[1].tag == BEYOND))
    return {file: sorted(found[file], key=lambda subject: subject.span) for file in order}


def _packed(opened: dict[Block, Opened], directory: Directory) -> str:
    parts = {directory.ids[block]: own.parts for block, own in opened.items()}
    outlines = {name: outline for own in opened.values() for name, outline in own.outlines.items()}
    data = json.dumps({"parts": parts, "outlines": outlines}, ensure_ascii=False)
    return b64encode(gzip.compress(data.encode(), 6, mtime=0)).decode()


def style() -> str:
    """Of the articles, wherever they stand."""
    colours = "".join(f".{status}{{--colour:{look.colour}}}" for status, look in LOOKS.items())
    return (files(__name__) / "articles.css").read_text("utf-8") + colours


def page(report: Report, theorem: str | None = None, view: str | None = None) -> str:
    """It opens on the theorem and the view that were asked for. Raises CannotDraw."""
    shown, chosen = selection(report, theorem, view)
    kinds, wanted = kinds_in(report), list(report.checked.values())
    if sum(map(size, wanted)) > _MOST_DRAWN:
        wanted = [chosen] if chosen else report.theorems if view == "derivation" else []
    directory = Directory(report, kinds)
    articles, parts = Articles(directory), Parts(directory)
    opened = _opened(parts, report, wanted)
    drawn = map_picture(report, arrow_name=worded) if kinds else None
    picture = figure(drawn, directory, Definitions(), is_whole=True) if drawn else ""
    sections, links = list(overview(directory, articles, parts.trust, picture)), []
    for file, subjects in _by_file(directory, kinds).items():
        heading, remark = directory.remarks.of_file(file)
        bodies = (
            articles.kind(own)
            if isinstance(own, Kind)
            else articles.block(report.checked[own], [*opened[own].parts])
            for own in subjects
        )
        sections.append(
            f"<section><h2>{safe(heading)}</h2>{directory.prose(remark)}{''.join(bodies)}</section>"
        )
        links.append(f"<div><h2>{safe(heading)}</h2>{''.join(map(directory.entry, subjects))}</div>")
    start = chosen or (report.theorems[0] if view == "derivation" else None)
    ending = "/derivation" if view == "derivation" else "/route" * (view == shown == "map")
    own = files(__name__)
    return Template((own / "page.html").read_text("utf-8")).substitute(
        title=safe(directory.remarks.title()),
        preface=directory.prose(directory.remarks.preface()),
        style=style() + (own / "page.css").read_text("utf-8"),
        script=(own / "page.js").read_text("utf-8"),
        start=safe(directory.ids[start.block] + ending) if start else "the-map" * (view == "map"),
        links="\n".join(links),
        sections=with_punctuation("\n".join(sections)),
        packed=_packed(opened, directory),
    )
