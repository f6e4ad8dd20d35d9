"""Files and text to surface syntax."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace

from bnd.diagnostics import Diagnostic, InputError, Span
from bnd.limits import MAX_FILE_BYTES, MAX_STATEMENT_CHARACTERS, MAX_SYNTAX_ERRORS
from bnd.syntax.advice import closest
from bnd.syntax.embedded import Excerpt, Region, is_manuscript
from bnd.syntax.engine import Engine
from bnd.syntax.files import TOO_LARGE, clean, start_of
from bnd.syntax.lexer import tokenize
from bnd.syntax.named_terms import between_bars
from bnd.syntax.names import pattern
from bnd.syntax.spellings import BLOCK_KEYWORDS, ITEM_KEYWORDS, LINE_KEYWORDS
from bnd.syntax.statements import TOO_LONG, TokenLine, split, starts_item
from bnd.syntax.tokens import Token, between, clip
from bnd.syntax.tree import (
    BlockSource,
    Expression,
    FieldSource,
    Import,
    KindSource,
    Line,
    Module,
    Name,
    NamedTerm,
)
from bnd.syntax.walk import move_spans


def parse(
    text: str, file: str, earlier: Module | None = None, regions: Sequence[Region] | None = None
) -> Module:
    """Never raises: errors are in the module. Of a manuscript, the embedded blocks are parsed.

    `regions` say where those are, if the file was read with others. `earlier` is the same file before an
    edit, and only saves time.
    """
    if len(text) > MAX_FILE_BYTES:
        return Module(file, "", (), (Diagnostic(start_of(file), TOO_LARGE),))
    text = clean(text)
    lines = text.split("\n")
    regions = _regions(text, file) if regions is None else regions
    assembler = _Assembler(Engine(lines))
    known = _whole_blocks(earlier) if earlier and not is_manuscript(file) else {}
    unchanged = _sound_regions(earlier) if earlier and is_manuscript(file) else {}
    for region in regions:
        if isinstance(region, Diagnostic):
            assembler.errors.append(region)
        elif (same := unchanged.get(region.first_line)) and same[0] == region:
            assembler.items += map(copy, same[1])  # a stray line after one marks it as broken
        elif is_manuscript(file):
            _take_embedded(region, file, lines, assembler)
        else:
            assembler.take_region(split(_changed_lines(region, file, known, assembler)))
        if len(assembler.errors) > MAX_SYNTAX_ERRORS:
            message = f"more than {MAX_SYNTAX_ERRORS} syntax errors: the rest of this file is not read"
            assembler.errors[MAX_SYNTAX_ERRORS:] = [Diagnostic(assembler.errors[-1].span, message)]
            break
    errors = sorted(assembler.errors, key=lambda error: error.span)
    return Module(file, text, tuple(assembler.items), tuple(errors), tuple(regions))


def _regions(text: str, file: str) -> Sequence[Region]:
    if not is_manuscript(file):
        return [Excerpt(1, text.split("\n"))]
    from bnd.syntax.manuscripts.reading import regions_alone

    return regions_alone(text, file)


def _require_text(region: Excerpt, file: str) -> None:
    """Two names must not become one because neither could be decoded."""
    for number, line in enumerate(region.lines, region.first_line):
        code = pattern(r'"[^"]*"|#.*').sub(lambda text: " " * len(text[0]), line) if "\ufffd" in line else ""
        if column := code.find("\ufffd") + 1:
            span = Span(file, number, column, number, column + 1)
            raise InputError(span, "this character is not UTF-8", "save the file with the encoding UTF-8")


def _take_embedded(region: Excerpt, file: str, quoted: list[str], assembler: _Assembler) -> None:
    """The parser sees the macros written out, and what it makes is then moved to where they were called."""
    from bnd.syntax.manuscripts.expansion import MacroExpansion, has_macros

    items, errors, expansion, fault = len(assembler.items), len(assembler.errors), None, None
    try:
        _require_text(region, file)
        expansion = MacroExpansion(region, file) if has_macros(region) else None
    except InputError as error:
        fault = error.diagnostic
    lines = expansion.lines if expansion else region.lines
    quoted[region.first_line - 1 : region.first_line - 1 + len(lines)] = lines
    assembler.take_region(split(_token_lines(Excerpt(region.first_line, lines), file)))
    if expansion:
        expansion.move(assembler.items[items:])
        assembler.errors[errors:] = map(expansion.explained, assembler.errors[errors:])
    elif fault:
        assembler.errors[errors:] = [fault]
        for item in assembler.items[items:]:
            if not isinstance(item, Import):
                item.broken = True


def parse_expression(text: str, at: Span | None = None, declared: Iterable[str] = ()) -> Expression:
    """One formula, which starts `at` some place in a block that has `declared` names. Raises InputError."""
    at = at or start_of("<formula>")
    lines = (" " * (at.column - 1) + clean(text)).split("\n")
    statements = list(split(_token_lines(Excerpt(at.line, lines), at.file), in_block=True))
    if not statements:
        raise InputError(at, "expected a formula, found nothing")
    engine = Engine([""] * (at.line - 1) + lines)
    engine.builder.declared.update(declared)
    formula: Expression = engine.parse(statements[0], "expression")
    if len(statements) > 1:
        raise InputError(statements[1].tokens[0].span, "expected one formula, found more")
    return formula


def parse_modulus(term: NamedTerm, declared: Iterable[str]) -> Expression | None:
    """x, if this is just `|x|`. Raises InputError if x is no formula."""
    ends = None if term.fault else between_bars(term.text)
    if not ends:
        return None
    at = term.span._replace(column=term.span.column + ends[0])
    if term.span.end_column - term.span.column == len(term.text):
        return parse_expression(term.text[ends[0] : ends[1]], at, declared)
    # Its text is not as it was written, so no part of it has a place of its own.
    try:
        formula = parse_expression(term.text[ends[0] : ends[1]], at, declared)
    except InputError as error:
        raise InputError(term.span, error.diagnostic.message, error.diagnostic.hint) from None
    move_spans([formula], lambda _: term.span)
    return formula


def _token_lines(region: Excerpt, file: str) -> Iterator[list[Token]]:
    for number, line in enumerate(region.lines, region.first_line):
        if len(line) > MAX_STATEMENT_CHARACTERS:
            fault = (TOO_LONG, "name its parts with `let`")
            yield [Token("ERROR", fault, "", Span(file, number, 1, number, 2))]
        elif line:
            yield tokenize(line, file, number)


def _whole_blocks(module: Module) -> dict[int, tuple[BlockSource, list[str]]]:
    """By first line, the sound blocks that have their lines to themselves, with those lines."""
    lines, found = module.text.split("\n"), {}
    for item in module.items:
        span = item.span
        own = lines[span.line - 1 : span.end_line]
        is_alone = not (own[0][: span.column - 1] + own[-1][span.end_column - 1 :]).strip()
        if isinstance(item, BlockSource) and not item.broken and is_alone:
            found[span.line] = item, own
    return found


def _sound_regions(module: Module) -> dict[int, tuple[Excerpt, list[Import | KindSource | BlockSource]]]:
    """By first line, those that have no error and share no line, with their items."""
    excerpts = [region for region in module.regions if isinstance(region, Excerpt)]
    owners = {row: region for region in excerpts for row in region.rows}
    faulty = {error.span.line for error in module.errors}
    faulty |= {item.span.line for item in module.items if not isinstance(item, Import) and item.broken}
    faulty |= {row for region in excerpts for row in region.rows if owners[row] is not region}
    found: dict[int, tuple[Excerpt, list[Import | KindSource | BlockSource]]] = {}
    if len(module.errors) <= MAX_SYNTAX_ERRORS:  # otherwise some were not read
        found = {region.first_line: (region, []) for region in excerpts if faulty.isdisjoint(region.rows)}
    for item in module.items:
        if entry := found.get(owners[item.span.line].first_line):
            entry[1].append(item)
    return found


def _changed_lines(
    region: Excerpt, file: str, known: dict[int, tuple[BlockSource, list[str]]], assembler: _Assembler
) -> Iterator[list[Token]]:
    """Hands a known block straight to the assembler, where it comes right after the end of another."""
    position, end = 0, None  # `end` is that of the last token
    while position < len(region.lines):
        number = region.first_line + position
        block, own = known.get(number, (None, []))
        if (
            block
            and assembler.has_closed_block_at(end)
            and region.lines[position : position + len(own)] == own
        ):
            assembler.items.append(replace(block))  # a copy, since a stray line after it marks it as broken
            position, end = position + len(own), block.span[3:]
            continue
        for tokens in _token_lines(Excerpt(number, [region.lines[position]]), file):
            end = tokens[-1].span[3:] if tokens else end
            yield tokens
        position += 1


class _Assembler:
    """Puts statements together as blocks, and keeps what it can of those with errors."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.items: list[Import | KindSource | BlockSource] = []
        self.errors: list[Diagnostic] = []
        self.block: BlockSource | None = None
        self.lines: list[Line] = []
        self.suspect: Token | None = None
        self.is_lost = False  # after an error outside a block: say no more until the next item

    def take_region(self, statements: Iterator[TokenLine]) -> None:
        self.is_lost = False
        for statement in statements:
            tokens = statement.tokens
            if self.block and tokens[0].type == "RBRACE":
                self._end_block(tokens[0].span)
            elif self.block and not starts_item(tokens):
                self._take_line(self.block, statement)
            else:
                self._end_block(None)
                self._take_item(statement)
            if len(self.errors) > MAX_SYNTAX_ERRORS:
                self.is_lost = True
                break
        self._end_block(None)

    def has_closed_block_at(self, end: tuple[int, int] | None) -> bool:
        last = self.items[-1] if self.items else None
        return isinstance(last, BlockSource) and not (self.block or last.broken) and last.span[3:] == end

    def _take_line(self, block: BlockSource, statement: TokenLine) -> None:
        self.suspect = statement.suspect
        try:
            self.lines.append(self.engine.parse(statement, "line"))
        except InputError as error:
            block.broken = True
            self.errors.append(error.diagnostic)

    def _take_item(self, statement: TokenLine) -> None:
        try:
            item = self.engine.parse(statement, "item")
            self.is_lost = False
        except InputError as error:
            item = _salvage(statement.tokens)
            if item or not self.is_lost or starts_item(statement.tokens):
                self.errors.append(error.diagnostic)
            if not item and not self.is_lost:
                self._doubt_last_block(statement.tokens[0])
            self.is_lost = True
        if item:
            self.items.append(item)
        if isinstance(item, BlockSource):
            self.block, self.lines, self.suspect = item, [], None
            self.engine.builder.declared.clear()
            self.engine.builder.readings.variables.clear()

    def _doubt_last_block(self, stray: Token) -> None:
        """One brace too many ends a block early. What is left of it must not be checked as if it were all."""
        last = self.items[-1] if self.items else None
        if isinstance(last, BlockSource) and (
            stray.text in (*LINE_KEYWORDS, "}") or stray.span.line == last.span.end_line
        ):
            last.broken = True

    def _end_block(self, brace: Span | None) -> None:
        block, self.block = self.block, None
        if not block:
            return
        if brace is None and not self.is_lost:
            self.errors.append(_never_closed(block, self.suspect))
        block.broken |= brace is None
        block.span = between(block.span, brace or (self.lines[-1] if self.lines else block).span)
        block.lines = tuple(self.lines)
        self.is_lost = False


def _never_closed(block: BlockSource, suspect: Token | None) -> Diagnostic:
    brace = block.span._replace(line=block.span.end_line, column=block.span.end_column - 1)
    heading = f"`{block.keyword} {clip(block.name.name)}`"
    if suspect:
        related = ((brace, f"or else the `}}` of {heading} is missing"),)
        return Diagnostic(suspect.span, "this `{` is never closed", "add `}`", related)
    return Diagnostic(brace, f"the `{{` of {heading} is never closed", "add `}` after its last line")


def _salvage(tokens: list[Token]) -> KindSource | BlockSource | None:
    """What a faulty heading seems to declare, so that its users are not told that there is no such thing."""
    first, has_brace = tokens[0], tokens[-1].type == "LBRACE"
    keyword = first.text if first.text in ITEM_KEYWORDS else ""
    if has_brace and not keyword:
        keyword = closest(first.text, ITEM_KEYWORDS)
    span = between(first.span, tokens[-1].span)
    if len(tokens) > 1 and tokens[1].text.isidentifier():
        name = Name(tokens[1].span, tokens[1].text)
    else:  # no user can type this one, and no two blocks share it
        name = Name(first.span, f"(line {first.span.line})")
    if keyword == "kind":
        fields = [
            FieldSource(
                Name(token.span, token.value), Name(after.span, "j") if after.type == "CALL" else None
            )
            for before, token, after in zip(tokens, tokens[1:], [*tokens[2:], first], strict=False)
            if token.type == "NAME" and before.type in ("LBRACE", "COMMA")
        ]
        return KindSource(span, name, "", tuple(fields), broken=True)
    return (
        BlockSource(span, keyword, name, None, None, (), broken=True) if keyword in BLOCK_KEYWORDS else None
    )
