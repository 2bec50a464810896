"""A document's running text as one string, which knows where on its pages each character stands.

Running heads, stamps and struck-out words are left out, and words broken at a line's end are made whole.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pagemill.pipeline.layout.blocks import SENTENCE_ENDS
from pagemill.pipeline.layout.linking import body_blocks
from pagemill.pipeline.layout.patterns import PAGE_NUMBER
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.page import Block, Mark, Page, enclosing
from pagemill.pipeline.types.record import Evidence

SHORT_LINE = 42  # characters
_BROKEN_WORD = re.compile(r"-\n(?<=[^\W\d_]-\n)(?=\w)")


class Paragraph(NamedTuple):
    """A block, or several where a sentence runs on. Its offsets are into the flow."""

    start: int
    end: int
    kind: str
    number: str | None
    page: int


class _Piece(NamedTuple):
    start: int
    page: Page
    page_start: int
    length: int


class _Span(NamedTuple):
    """Its offsets are into the page's text."""

    page: Page
    start: int
    end: int


def evidence_at(document: Document, page: Page, start: int, end: int) -> Evidence:
    return Evidence(
        document_id=document.document_id,
        version=document.version,
        page=page.number,
        span_id=f"{page.number}:{start}-{end}",
        quotation=page.text[start:end],
        bbox=enclosing(page.words.boxes[page.words.touching(start, end)]),
    )


class Flow:
    def __init__(self, read: ReadDocument) -> None:
        self.document = read.document
        self.pages = read.pages
        self.paragraphs: list[Paragraph] = []
        self._pieces: list[_Piece] = []
        self._parts: list[str] = []
        self._length = 0
        self._pages_with_strikes = {page.number for page in self.pages if (page.words.marks & Mark.STRUCK.value).any()}
        for page in self.pages:
            for block in body_blocks(page):
                self._add(page, block)
        for page in self.pages:  # last, so that they break no sentence
            for block in page.blocks:
                if block.kind == "footnote":
                    self._add(page, block)
        self.text = "".join(self._parts)
        self._starts = [piece.start for piece in self._pieces]
        self._pieces_by_page: dict[int, list[_Piece]] = defaultdict(list)
        for piece in self._pieces:
            self._pieces_by_page[piece.page.number].append(piece)

    def evidence(self, start: int, end: int) -> list[Evidence]:
        """One quotation for each unbroken span of a page."""
        first_piece = max(0, bisect_right(self._starts, start) - 1)
        stop_piece = bisect_right(self._starts, end - 1)
        spans: list[_Span] = []
        for piece in self._pieces[first_piece:stop_piece]:
            page = piece.page
            shift = piece.page_start - piece.start
            first = max(start, piece.start) + shift
            last = min(end, piece.start + piece.length) + shift
            if spans and spans[-1].page is page and not page.text[spans[-1].end : first].strip("-\n\t "):
                first = min(first, spans.pop().start)
            if page.text[first:last].strip():
                spans.append(_Span(page, first, last))
        return [evidence_at(self.document, span.page, span.start, span.end) for span in spans]

    def text_with_line_breaks(self) -> str:
        """The same characters at the same offsets, but with a line break wherever a page has one."""
        characters = list(self.text)
        for piece in self._pieces:
            printed = piece.page.text[piece.page_start : piece.page_start + piece.length]
            characters[piece.start : piece.start + piece.length] = printed
        return "".join(characters)

    def offset_of(self, page: int, page_offset: int) -> int | None:
        """Where a character of a page stands in the flow. None for one that is left out of it."""
        for piece in self._pieces_by_page.get(page, ()):
            if 0 <= page_offset - piece.page_start < piece.length:
                return piece.start + page_offset - piece.page_start
        return None

    def _add(self, page: Page, block: Block) -> None:
        spans = list(_kept_spans(page, block, page.number in self._pages_with_strikes))
        if not spans or _is_page_number(page, block):
            return
        opening = page.text[spans[0].start]
        runs_on = bool(self.paragraphs) and self._runs_on(self.paragraphs[-1], page, block, opening)
        if self._parts:
            self._write(" " if runs_on else "\n")
        start = self._length
        keeps_line_breaks = block.kind in ("table", "signature") or _is_list(page, block)
        for span in spans:
            self._pieces.append(_Piece(self._length, page, span.start, span.end - span.start))
            text = page.text[span.start : span.end]
            self._write(text if keeps_line_breaks else text.replace("\n", " "))
        if runs_on:
            self.paragraphs[-1] = self.paragraphs[-1]._replace(end=self._length)
        else:
            self.paragraphs.append(Paragraph(start, self._length, block.kind, block.number, page.number))

    def _runs_on(self, before: Paragraph, page: Page, block: Block, opening: str) -> bool:
        if block.kind != "paragraph" or before.kind not in ("paragraph", "clause") or before.end - before.start < 70:
            return False
        return not self._parts[-1].endswith(SENTENCE_ENDS) and (opening.islower() or page is not self._pieces[-1].page)

    def _write(self, text: str) -> None:
        if text:
            self._parts.append(text)
            self._length += len(text)


def _is_page_number(page: Page, block: Block) -> bool:
    if block.kind != "paragraph" or block.end - block.start >= 12:
        return False
    return bool(PAGE_NUMBER.fullmatch(page.text, block.start, block.end))


def _is_list(page: Page, block: Block) -> bool:
    """Short lines, as in an address, end where their author ended them, so the breaks mean something."""
    lines = page.text.count("\n", block.start, block.end) + 1
    return block.kind != "heading" and block.end - block.start < SHORT_LINE * lines


def _kept_spans(page: Page, block: Block, has_strikes: bool) -> Iterator[_Span]:
    """A block without its struck-out words, and without the breaks inside words."""
    cuts = []
    for match in _BROKEN_WORD.finditer(page.text, block.start, block.end):
        keeps_hyphen = not page.text[match.end()].islower()  # as in "Rolls-Royce"
        cuts.append((match.start() + 1 if keeps_hyphen else match.start(), match.end()))
    if has_strikes:
        words = page.words.touching(block.start, block.end)
        struck = page.words.spans[words][(page.words.marks[words] & Mark.STRUCK.value) > 0]
        cuts += [(start, end + 1) for start, end in struck.tolist()]
    position = block.start
    for start, end in [*sorted(cuts), (block.end, block.end)]:
        if start > position:
            yield _Span(page, position, start)
        position = max(position, end)
