"""What the author's comments say of the whole, of each file and of each block."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import groupby, takewhile
from os.path import abspath, basename, commonpath, dirname, relpath
from typing import NamedTuple

from bnd.diagnostics import Span
from bnd.elaborate.model import Project
from bnd.notation import latex_name

MENDED, BEYOND, READING = "mended", "beyond the paper", "a reading"
MENDED_PROOF, DOUBTFUL, FALSE, MISPRINT = "mended proof", "a doubtful reading", "false as printed", "misprint"
_TAGS = (MENDED, MENDED_PROOF, BEYOND, READING, DOUBTFUL, FALSE, MISPRINT)
_TAG = re.compile(f"({'|'.join(_TAGS)}):\\s*", re.IGNORECASE)
ADDITION, PRINTED, REPAIR, UNSTATED, OPEN = "added assumption", "printed", "repair", "trusted", "open"
SETTING, _PREFACE, _LETTERS = "setting", "preface", "letters"
_OF_A_BLOCK = (ADDITION, PRINTED, REPAIR, UNSTATED, OPEN, SETTING, _LETTERS)
_OF_A_FILE = (_PREFACE, _LETTERS)
_ENTRY = re.compile(r"(?m)^ *([\w.']+(?:, [\w.']+)*)  +(\S.*(?:\n {4,}\S.*)*)")
_COMMENT = re.compile(r"\s*(?:%\s*)?# ?(.*)")
_TITLE = re.compile(r"(?mi)^# title: *(.+)")
_MANUSCRIPT_TITLE = re.compile(r"(?m)^[^%\n]*\\title\{([^{}\\]+)\}|\A\s*# (.+)")
# A capital before a full stop is an initial, unless it numbers a part.
_SENTENCE_END = re.compile(
    r"(?:(?<!\b[A-Z])|(?<=(?:pendix|ection|heorem) [A-Z])|(?<=Lemma [A-Z]))\.(?:\s+|$)"
)
_LONGEST_HEADING = 110


class Remark(NamedTuple):
    tag: str = ""
    lines: tuple[str, ...] = ()  # an empty one parts two paragraphs


def _capitalized(words: str) -> str:
    """Not if they start with a name, since `c` is not `C` and `delta` is not `Delta`."""
    first = re.match(r"a(?= [A-Za-z]{2})|[a-z]{2,}(?=[\s,:]|$)", words)
    is_word = first and (first[0] == "a" or latex_name(first[0]).startswith(r"\mathrm"))
    return words[:1].upper() + words[1:] if is_word else words


def _remark(lines: Sequence[str]) -> Remark:
    words = "\n".join(lines).strip("\n")
    if found := _TAG.match(words):
        words = _capitalized(words[found.end() :])
    return Remark(found[1].lower() if found else "", tuple(words.split("\n")) * bool(words))


def _parted(lines: Sequence[str], labels: Sequence[str]) -> defaultdict[str, list[str]]:
    """The paragraphs that start with each label. All other lines have the empty one."""
    parts: defaultdict[str, list[str]] = defaultdict(list)
    label = ""
    for line in lines:
        start, colon, rest = line.partition(":")
        if colon and start.lower() in labels:
            label, line = start.lower(), _capitalized(rest.strip())
            parts[label] += [""] * bool(parts[label])
        elif not line:
            label = ""
        parts[label].append(line)
    return parts


def _glossary(lines: Sequence[str]) -> dict[str, str]:
    entries = _ENTRY.findall("\n".join(lines))
    return {name: " ".join(words.split()) for names, words in entries for name in names.split(", ")}


class Remarks:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.lines = cache(lambda file: [line.rstrip() for line in project.texts[file].split("\n")])
        spans = [block.span for block in project.blocks] + [kind.span for kind in project.kinds]
        self._starts = {(span.file, span.line) for span in spans}
        self._comments, self._opening = cache(self._comments_above), cache(self._first_comment)
        self.letters_of_file, self.common_letters = cache(self._letters_of_file), cache(self._common_letters)
        self._root = commonpath([dirname(abspath(file)) for file in project.files])

    def title(self) -> str:
        files = self._project.files
        for file in files:
            source = self._project.texts[file]
            if found := (_TITLE if file.endswith(".bnd") else _MANUSCRIPT_TITLE).search(source):
                return next(filter(None, found.groups())).strip()
        return basename(self._root if files[1:] else files[0])

    def file_name(self, file: str) -> str:
        """It says nothing of the folders above the input."""
        whole = abspath(file)
        is_inside = whole.startswith(self._root)
        return relpath(whole, self._root) if is_inside else f"{basename(dirname(whole))}/{basename(whole)}"

    def _first_comment(self, file: str) -> list[str]:
        """Unless it is that of a block."""
        found = list(takewhile(bool, map(_COMMENT.fullmatch, self.lines(file))))
        is_its_own = file.endswith(".bnd") and (file, len(found) + 1) not in self._starts
        return [own[1] for own in found if own and is_its_own]

    def preface(self) -> Remark:
        """What the opening comments say of the whole."""
        lines = [line for file in self._project.files for line in (*self._opening(file), "")]
        return Remark("", tuple(_parted(lines, _OF_A_FILE)[_PREFACE]))

    def of_file(self, file: str) -> tuple[str, Remark]:
        """Its heading, and the rest."""
        opening = _parted(self._opening(file), _OF_A_FILE)[""]
        tag, lines = _remark([line for line in opening if not _TITLE.match(f"# {line}")])
        first, *rest = _SENTENCE_END.split("\n".join(lines), maxsplit=1)
        if not first or len(first) > _LONGEST_HEADING:
            return self.file_name(file), Remark(tag, lines)
        return " ".join(first.split()), Remark(tag, _remark(rest).lines)

    def above(self, span: Span) -> tuple[Remark, Remark]:
        """The comments that stand loose before a block, and its own but for the labelled paragraphs."""
        loose, own = self._comments(span)
        return _remark(loose), _remark(own[""])

    def labelled(self, span: Span, label: str) -> Remark:
        return Remark("", tuple(self._comments(span)[1][label]))

    def letters(self, span: Span) -> dict[str, str]:
        return _glossary(self.labelled(span, _LETTERS).lines)

    def _letters_of_file(self, file: str) -> dict[str, str]:
        return _glossary(_parted(self._opening(file), _OF_A_FILE)[_LETTERS])

    def _common_letters(self, file: str) -> dict[str, str]:
        """Those of the file in its folder that has the title."""
        folder = dirname(abspath(file))
        for other in self._project.texts:
            if dirname(abspath(other)) == folder and any(
                _TITLE.match(f"# {own}") for own in self._opening(other)
            ):
                return self.letters_of_file(other)
        return {}

    def _comments_above(self, span: Span) -> tuple[list[str], defaultdict[str, list[str]]]:
        before = self.lines(span.file)[len(self._opening(span.file)) : span.line - 1]
        near = list(takewhile(lambda line: not line or _COMMENT.fullmatch(line), reversed(before)))[::-1]
        runs = [[_COMMENT.sub(r"\1", line) for line in run] for _, run in groupby(near, bool)]
        own = runs.pop() if near and near[-1] else []
        loose = [line for run in runs for line in run] if span.file.endswith(".bnd") else []
        return loose, _parted(own, _OF_A_BLOCK)
