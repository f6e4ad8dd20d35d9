"""The protocol: files and places as the editor names them, and a handler for each request."""

from __future__ import annotations

import asyncio
import os
from contextlib import suppress
from importlib.metadata import version
from zlib import crc32

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path

from bnd.diagnostics import Span
from bnd.editing import lookup
from bnd.editing.analysis import Analysis
from bnd.editing.problems import fixes_at, problems
from bnd.elaborate.model import Project
from bnd.lsp.worker import Crew
from bnd.render.failures import Failure
from bnd.search.interface import UNKNOWN
from bnd.syntax.embedded import LATEX, SUFFIXES
from bnd.syntax.files import identity

_SECONDS_FOR_REPAIRS = 3
_SEVERITY, _ITEM = types.DiagnosticSeverity, types.CompletionItemKind
_SORTS = {
    "keyword": _ITEM.Keyword,
    "function": _ITEM.Function,
    "variable": _ITEM.Variable,
    "field": _ITEM.Field,
    "block": _ITEM.Method,
    "kind": _ITEM.Class,
    "library": _ITEM.Module,
}


class Server(LanguageServer):
    def __init__(self, seconds: float, repairs: bool) -> None:
        # pygls applies partial changes by lines that also end at form feeds, which editors' lines do not.
        super().__init__("bnd", version("bnd"), types.TextDocumentSyncKind.Full)
        self.workers = Crew()
        self.analysis = Analysis(self.publish, self.workers, seconds, repairs)
        self.uris: dict[str, str] = {}

    def file(self, uri: str) -> str | None:
        return next((file for file, own in self.uris.items() if own == uri), None)

    def _rows(self, project: Project, file: str) -> list[str]:
        text = project.texts.get(file, "")
        return self.analysis.memory.recall(("rows", file), text, lambda: text.split("\n"))

    def place(self, file: str, start: types.Position, end: types.Position) -> Span:
        rows, codec = self._rows(self.analysis.project(file), file), self.workspace.position_codec
        found = codec.range_from_client_units(rows, types.Range(start, end))
        return Span(
            file, found.start.line + 1, found.start.character + 1, found.end.line + 1, found.end.character + 1
        )

    def location(self, project: Project, span: Span) -> types.Location:
        start, end = (types.Position(line - 1, column - 1) for line, column in (span[1:3], span[3:]))
        rows, codec = self._rows(project, span.file), self.workspace.position_codec
        uri = self.uris.get(span.file) or from_fs_path(os.path.abspath(span.file))
        return types.Location(str(uri), codec.range_to_client_units(rows, types.Range(start, end)))

    def publish(self, file: str) -> None:
        if file not in self.uris:
            return
        report, uri = self.analysis.report(file), self.uris[file]
        found = [self._diagnostic(report.project, failure, file) for failure in problems(report, file)]
        document = self.workspace.get_text_document(uri)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, document.version))

    def _diagnostic(self, project: Project, failure: Failure, file: str) -> types.Diagnostic:
        level, diagnostic, notes = failure
        doubtful = _SEVERITY.Information if self.analysis.waiting[file] else _SEVERITY.Warning
        hints = [f"hint: {diagnostic.hint}"] if diagnostic.hint else []
        return types.Diagnostic(
            self.location(project, diagnostic.span).range,
            "\n".join([diagnostic.message, *notes, *hints]),
            doubtful if level == UNKNOWN else _SEVERITY.Error,
            code=level,
            source="bnd",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(project, span), label)
                for span, label in diagnostic.related
            ],
        )


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    document = ls.workspace.get_text_document(params.text_document.uri)
    file = document.path
    if document.language_id != "bnd" and not file.lower().endswith(SUFFIXES):
        return
    others = (identity(own) for own, uri in ls.uris.items() if uri != document.uri)
    if not document.uri.startswith("file:") or identity(file) in others:
        # An old version, say. It stands beside the file under a hidden name, so that nothing reads it.
        if file.lower().endswith(LATEX) and os.path.exists(file):
            return  # no manuscript would give it its macros
        folder, name = os.path.split(file)
        file = os.path.join(folder, f".{crc32(document.uri.encode()):x}.{name}")
    ls.uris[file] = document.uri
    ls.analysis.update(file, document.source)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if file := ls.file(params.text_document.uri):
        ls.analysis.update(file, ls.workspace.get_text_document(params.text_document.uri).source)


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if file := ls.file(params.text_document.uri):
        ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(ls.uris.pop(file), []))
        ls.analysis.update(file, None)


def _cursor(
    ls: Server, params: types.HoverParams | types.DefinitionParams | types.CompletionParams
) -> Span | None:
    file = ls.file(params.text_document.uri)
    return ls.place(file, params.position, params.position) if file else None


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    place = _cursor(ls, params)
    if not place or not (written := ls.analysis.written(place)):
        return None
    parts = []
    for source, notes in lookup.hover(ls.analysis.report(place.file), written, place):
        # In fences, a `*` or a `<` is not read as Markdown.
        parts.append("\n".join(["```bnd", *source, *(f"# {note}" for note in notes), "```"]))
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, "\n".join(parts))) if parts else None


def _definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    if not (place := _cursor(ls, params)):
        return None
    project = ls.analysis.project(place.file)
    target = lookup.definition(project, place)
    return ls.location(project, target) if target else None


def _completion(ls: Server, params: types.CompletionParams) -> list[types.CompletionItem]:
    place = _cursor(ls, params)
    analysis = ls.analysis
    words = lookup.completions(analysis.project(place.file), analysis.written(place), place) if place else {}
    return [types.CompletionItem(word, kind=_SORTS[sort]) for word, sort in words.items()]


async def _quick_fixes(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri = params.text_document.uri
    if ls.file(uri):
        with suppress(TimeoutError):
            await asyncio.wait_for(ls.analysis.repaired(), _SECONDS_FOR_REPAIRS)
    if not (file := ls.file(uri)):
        return []
    report, place = ls.analysis.report(file), ls.place(file, params.range.start, params.range.end)
    return [
        types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            [one for one in params.context.diagnostics if one.source == "bnd"],
            edit=types.WorkspaceEdit(
                {uri: [types.TextEdit(ls.location(report.project, s).range, new) for s, new in fix.edits]}
            ),
        )
        for fix in fixes_at(report, place)
    ]


def serve(seconds: float, repairs: bool) -> None:
    server = Server(seconds, repairs)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(["."]))(_completion)
    fixes = types.CodeActionOptions([types.CodeActionKind.QuickFix])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, fixes)(_quick_fixes)
    try:
        server.start_io()
    finally:
        server.workers.stop()
