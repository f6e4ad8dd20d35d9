"""Goes through a LaTeX file as TeX would, for its blocks, its definitions and the files that it reads."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.syntax.embedded import Excerpt, Macro
from bnd.syntax.manuscripts import definitions, environments
from bnd.syntax.manuscripts.builtins import PACKAGES, for_its_meaning, is_known, is_standard
from bnd.syntax.manuscripts.conditionals import Branch, opens_branch, truth_of
from bnd.syntax.manuscripts.cursor import COMMAND, Cursor, Mark
from bnd.syntax.manuscripts.environments import COMMENT, OURS
from bnd.syntax.manuscripts.expansion import MacroExpansion
from bnd.syntax.manuscripts.model import HEADING, Inclusion, Meanings, Part
from bnd.syntax.spellings import ITEM_KEYWORDS


def _commands(words: str) -> frozenset[str]:
    return frozenset(f"\\{word}" for word in words.split())


_IMPORTS = _commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
_LISTINGS = _commands("lstinputlisting inputminted")
_INPUTS = _commands("input include subfile subfileinclude InputIfFileExists") | _IMPORTS | _LISTINGS
_PACKAGES = dict.fromkeys(_commands("usepackage RequirePackage"), ".sty")
_PACKAGES |= dict.fromkeys(_commands("documentclass LoadClass"), ".cls")
_QUOTES = _commands("verb Verb lstinline mintinline url nolinkurl href detokenize")
_OTHERS = _commands("begin end begingroup endgroup endinput else fi newif string noexpand IfFileExists")
_WANTED = frozenset((*_INPUTS, *_PACKAGES, *_QUOTES, *_OTHERS, *definitions.DEFINERS, *environments.DEFINERS))
_BEGIN_IN_COMMENT = re.compile(r"\\verb\*?(.).*?\1|\\begin\s*\{(?P<name>[^{}]+)\}")
_ITEM = re.compile(rf"\b(?:{'|'.join(ITEM_KEYWORDS)})\b")


class Scan:
    def __init__(self, part: Part, meanings: Meanings, text: str | None = None) -> None:
        """`text` is the part's, with what is not LaTeX blanked."""
        self._part, self._meanings = part, meanings
        self._cursor = Cursor(part.text if text is None else text)
        self._branches: list[Branch] = []
        self._braces: list[bool] = []  # whether each is a group, and not an argument
        self._optional_files: set[str] = set()
        self._is_over = bool(part.inclusion and part.inclusion.is_dormant)

    @property
    def _hidden_by(self) -> str:
        hiding = next((branch for branch in self._branches if branch.hides), None)
        return self._part.hidden_by or (_reason(hiding) if hiding else "")

    @property
    def _is_dormant(self) -> bool:
        return self._is_over or any(branch.truth is False for branch in self._branches)

    def _is_wanted(self, command: str) -> bool:
        return (
            command in _WANTED
            or command in self._meanings.readers
            or command in self._meanings.flags
            or command.startswith("\\if")
            or command.endswith(("true", "false"))
        )

    def run(self) -> Iterator[Inclusion]:
        while mark := self._cursor.next_mark(self._is_wanted):
            if mark.kind == "macro":
                if not self._is_quoted(mark):
                    yield from self._command(mark)
            elif self._hidden_by:
                continue
            elif mark.kind == "comment":
                self._comment(mark)
            else:
                self._brace(mark)
        for branch in self._branches:
            if branch.hides and HEADING.search(self._part.text, branch.start):
                span = self._part.span(branch.start, branch.start + len(branch.opener))
                message = f"this `{branch.opener}` is never closed, and hides the blocks after it"
                self._part.regions.append(Diagnostic(span, message, "add `\\fi`"))

    def definitions_until(self, end: int) -> None:
        """For text in which nothing else is LaTeX."""
        cursor = self._cursor
        while mark := cursor.next_mark(definitions.DEFINERS.__contains__, end):
            if mark.kind == "macro":
                self._definition(mark)
        cursor.position = end

    def _is_quoted(self, mark: Mark) -> bool:
        text, signs = self._cursor.text, self._meanings.short_verbs
        before = re.sub(r"\\.", "", text[text.rfind("\n", 0, mark.start) + 1 : mark.start]) if signs else ""
        return any(before.count(sign) % 2 for sign in signs)

    def _command(self, mark: Mark) -> Iterator[Inclusion]:
        command, cursor, meanings = mark.text, self._cursor, self._meanings
        if command in _INPUTS:
            yield from self._input(command, cursor, mark)
        elif command == "\\newif":
            meanings.flags.setdefault(cursor.token(), False)
        elif command in ("\\else", "\\fi"):
            self._end_branch(mark)
        elif opens_branch(command, cursor, meanings):
            self._branches.append(Branch(command, truth_of(command, cursor, meanings), mark.start))
        elif self._hidden_by:
            return
        elif command in definitions.DEFINERS or command in environments.DEFINERS:
            self._definition(mark)
        elif command == "\\begin":
            yield from self._begin(mark)
        elif command in _PACKAGES:
            yield from self._packages(mark)
        elif command in meanings.readers:
            yield from self._call(mark)
        else:
            self._other(command)

    def _other(self, command: str) -> None:
        cursor, meanings = self._cursor, self._meanings
        if command == "\\end":
            name = cursor.group() or ""
            meanings.end_group(name)
            self._is_over |= name == "document" and not self._branches
        elif command == "\\endinput":
            self._is_over |= all(branch.truth for branch in self._branches)
        elif command in ("\\begingroup", "\\endgroup"):
            (meanings.begin_group if command == "\\begingroup" else meanings.end_group)("\\begingroup")
        elif command in ("\\string", "\\noexpand"):
            cursor.token()
        elif command == "\\IfFileExists":
            self._optional_files.add((cursor.group() or "").removesuffix(".tex"))
        elif command in _QUOTES:
            cursor.match(r"\*?" if command == "\\verb" else r"\*?(?:\[[^\]\n]*\])?")
            cursor.match(r"\{\w+\}" if command == "\\mintinline" else "")
            cursor.match(r"(.).*?\1" if command == "\\verb" else r"\{(?:[^{}\n]|\{.*?\})*+\}|([^\s{]).*?\1")
        elif (
            flag := "\\if" + re.sub("(true|false)$", "", command[1:])
        ) in meanings.flags and not self._is_dormant:
            is_sure = all(branch.truth for branch in self._branches)
            meanings.flags[flag] = command.endswith("true") if is_sure else None

    def _brace(self, mark: Mark) -> None:
        if mark.kind == "brace_open":
            before = self._cursor.text[max(mark.start - 2, 0) : mark.start]
            self._braces.append(not before[-1:].strip() and before != "%\n")
            if self._braces[-1]:
                self._meanings.begin_group("{")
        elif self._braces and self._braces.pop():
            self._meanings.end_group("{")

    def _end_branch(self, mark: Mark) -> None:
        if not self._branches:
            return
        branch, macros = self._branches[-1], self._meanings.macros
        if branch.hides:
            self._part.stretches.append((branch.start, mark.start, _reason(branch)))
        if mark.text == "\\else":
            branch.start, branch.truth = mark.start, None if branch.truth is None else not branch.truth
            return
        self._branches.pop()
        for name, earlier in branch.replaced.items():
            if (macro := macros.get(name)) and macro[:2] != earlier[:2]:
                fault = f"has two definitions, and only TeX can tell by `{branch.opener}` which holds"
                self._meanings.define(name, None if is_known(name) else macro._replace(fault=fault))

    def _definition(self, mark: Mark) -> None:
        cursor, meanings, start = self._cursor, self._meanings, self._cursor.position
        if mark.text in environments.DEFINERS:
            environments.define(mark.text, cursor, meanings)
        else:
            name, macro = definitions.read_definition(mark.text, cursor, meanings.macros)
            if macro and macro.is_final and macro.body in meanings.flags:
                meanings.flags[name] = meanings.flags[macro.body]
            elif name and self._takes_effect(mark.text, name):
                self._define(mark, name, macro)
        if HEADING.search(cursor.text, start, cursor.position):  # a block in a definition is checked too
            cursor.position = start

    def _takes_effect(self, definer: str, name: str) -> bool:
        is_defined = name in self._meanings.macros or is_standard(name)
        return not (is_defined and (self._is_dormant or "provide" in definer.lower()))

    def _define(self, mark: Mark, name: str, macro: Macro | None) -> None:
        meanings = self._meanings
        if macro := macro and for_its_meaning(name, macro):
            macro = macro._replace(span=self._part.span(mark.start, self._cursor.position))
            if mark.text in ("\\edef", "\\xdef") and not macro.parameters:
                macro = macro._replace(body=self._expanded(macro.body))
            called = re.findall(COMMAND, macro.body)
            if not self._part.is_package and any(one in _INPUTS or one in meanings.readers for one in called):
                meanings.readers.add(name)
        undecided = [branch for branch in self._branches if branch.truth is None]
        if undecided and name in meanings.macros:
            undecided[0].replaced.setdefault(name, meanings.macros[name])
        is_global = mark.text in ("\\gdef", "\\xdef") or self._cursor.text.endswith("\\global", 0, mark.start)
        meanings.define(name, macro, is_global)

    def _expanded(self, text: str) -> str:
        with suppress(InputError):
            if "\\" in text:
                return MacroExpansion(Excerpt(1, [text], self._meanings.macros), self._part.file).lines[0]
        return text

    def _comment(self, mark: Mark) -> None:
        cursor, start = self._cursor, mark.start
        while begin := _BEGIN_IN_COMMENT.search(cursor.text, start, end := _line_end(cursor.text, start)):
            name, cursor.position = begin["name"], begin.end()
            if name and environments.nature(name, cursor, self._meanings) == OURS:
                body = environments.body(name, cursor.text, cursor.position, in_comment=True)
                held = "\n".join(body[0]) if body else ""
                # In the middle of a remark, it may only be spoken of.
                is_first = not cursor.text[mark.start : begin.start()].strip("% \t")
                if body and (is_first or (_ITEM.search(held) and begin[0] not in held)):
                    self._take(cursor.position, *body)
                    start = cursor.position
                    continue
                if not body and (is_first or HEADING.match(cursor.text, _after_margin(cursor))):
                    more = ", and start each line up to it with `%`"
                    self._never_ended(self._part.span(*begin.span()), name, more)
            start = begin.end()
        cursor.position = end

    def _begin(self, mark: Mark) -> Iterator[Inclusion]:
        cursor = self._cursor
        name = cursor.group() or ""
        span = self._part.span(mark.start, cursor.position)
        nature = environments.nature(name, cursor, self._meanings)
        start = cursor.position
        self._meanings.in_preamble &= name != "document"
        if not nature:
            self._meanings.begin_group(name)
        elif not (body := environments.body(name, cursor.text, start, in_comment=False)):
            if nature == OURS:
                self._never_ended(span, name, "")
        elif nature == OURS:
            self._take(start, *body)
        else:
            reason = f"inside a `{name}` environment" + " that is not marked as `bnd`" * (nature != COMMENT)
            self._part.stretches.append((start, body[1], reason))
            while nature == COMMENT and (inner := cursor.next_mark(_INPUTS.__contains__, body[1])):
                if inner.kind == "macro":
                    yield from (
                        one._replace(hidden_by=reason) for one in self._input(inner.text, cursor, inner)
                    )
            cursor.position = body[1]

    def _take(self, start: int, lines: list[str], end: int) -> None:
        first_line = self._part.span(start, start).line
        self._part.regions.append(environments.excerpt(first_line, lines, self._meanings))
        self._cursor.position = end

    def _never_ended(self, span: Span, name: str, more: str) -> None:
        message = f"this `\\begin{{{name}}}` is never ended"
        self._part.regions.append(Diagnostic(span, message, f"add `\\end{{{name}}}`{more}"))

    def _packages(self, mark: Mark) -> Iterator[Inclusion]:
        self._meanings.in_preamble |= mark.text == "\\documentclass"
        self._cursor.group("[]")
        for name in map(str.strip, (self._cursor.group() or "").split(",")):
            for command, macro in PACKAGES.get(name, {}).items():
                self._meanings.define(command, macro)
            span = self._part.span(mark.start, self._cursor.position)
            yield Inclusion(span, self._expanded(name), _PACKAGES[mark.text], "", self._is_dormant, "pass")

    def _call(self, mark: Mark) -> Iterator[Inclusion]:
        """Of a macro that reads files."""
        cursor, macro = self._cursor, self._meanings.macros.get(mark.text)
        start, call = cursor.position, mark.text
        for parameter in macro.parameters if macro else ():
            brackets = "[]" if parameter.form == "optional" else "{}"
            if (argument := cursor.group(brackets)) is not None:
                call += brackets[0] + " ".join(argument.split()) + brackets[1]
        inner = Cursor(self._expanded(call))
        while found := inner.next_mark(_INPUTS.__contains__):
            if found.kind == "macro":
                yield from self._input(found.text, inner, mark)
        if HEADING.search(cursor.text, start, cursor.position):
            cursor.position = start

    def _input(self, command: str, cursor: Cursor, mark: Mark) -> Iterator[Inclusion]:
        cursor.takes("*")
        options = cursor.group("[]") or ""
        name = cursor.group() or (
            cursor.match(r'[ \t]*(?:"[^"\n]*"|[^\s%{}\\]+)') if command == "\\input" else ""
        )
        if command == "\\inputminted":
            options, name = f"language={name}", cursor.group() or ""
        elif command in _IMPORTS:
            name = os.path.join(name, cursor.group() or "")
        name = self._expanded(" ".join(name.split())).replace('"', "").strip()
        is_ours = name.endswith(".bnd") and environments.language_in(options, self._meanings) in (OURS, None)
        if not name or "#" in name or (command in _LISTINGS and not is_ours):
            return
        suffix = os.path.splitext(name)[1]
        if_absent = "fail"
        if self._part.is_package or self._is_dormant or "IfFile" in command:
            if_absent = "pass"
        elif (
            self._meanings.in_preamble  # it may come with TeX
            or (
                suffix[1:].replace("_", "").isalpha() and suffix not in (".tex", ".bnd")
            )  # a program makes it
            or "\\" in name
            or name.removesuffix(".tex") in self._optional_files
            or not all(branch.truth for branch in self._branches)
        ):
            if_absent = "note"
        span = self._part.span(mark.start, self._cursor.position)
        yield Inclusion(span, name, ".tex", self._hidden_by, self._is_dormant, if_absent, "sub" in command)


def _reason(branch: Branch) -> str:
    return (
        "inside `\\iffalse`" if branch.opener == "\\iffalse" else f"in the false branch of `{branch.opener}`"
    )


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def _after_margin(cursor: Cursor) -> int:
    cursor.match(r"(?:[\s%]|#.*)*")
    return cursor.position
