"""A document's pages as Markdown."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from pagemill.pipeline.layout.patterns import is_value
from pagemill.pipeline.types.page import FURNITURE, Block, Mark, Page

ASIDES = FURNITURE | {"footnote"}  # kinds of block that are quoted beside the running text, if shown at all
_MARKUP = re.compile(r"[\\`*_\[\]<>|~#&]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LIST_OPENING = re.compile(r"^(\d+)([.)])|^([-+=])", re.MULTILINE)
_CELL = re.compile(r"[^\t]+")


def escaped(text: str) -> str:
    """The document's own characters stay text, whatever they mean in Markdown, in HTML or to a terminal."""
    return _MARKUP.sub(lambda match: "\\" + match[0] if match[0].isprintable() else "\ufffd", text)


def markdown(pages: Sequence[Page]) -> str:
    parts: list[str] = []
    last_table = None
    for page in pages:
        parts.append(f"<!-- page {page.number} -->")
        if warning := notice(page):
            parts.append(warning)
        for block in shown_blocks(page):
            if block.kind != "table":
                parts.append(prose(page, block))
                continue
            if last_table is None or not block.continues:
                last_table = len(parts)
                parts.append(table_head(page, block))
            parts[last_table] += "".join(f"\n{line}" for line in table_body(page, block))
    return "\n\n".join(parts) + "\n" if parts else ""


def notice(page: Page) -> str | None:
    """For a page that was not read well, which must not pass for one with less on it."""
    if page.status != "failed" and page.quality != "poor":
        return None
    state = "could not be read" if page.status == "failed" else "was read poorly"
    return f"> **Page {page.number} {state}:** {escaped(page.detail or page.reason)}"


def shown_blocks(page: Page) -> list[Block]:
    return [block for block in page.blocks if block.kind not in ("header", "footer")]


def prose(page: Page, block: Block) -> str:
    """Of any block but a table, or of a part of one."""
    joined = _marked(page, block).replace("\n", "  \n" if block.kind == "signature" else " ")
    if block.kind == "heading":
        is_subsection = block.number and "." in block.number
        return f"### {joined}" if is_subsection else f"## {joined}"
    if block.kind in ASIDES:
        return f"> *{block.kind.capitalize()}:* {joined}"
    return _LIST_OPENING.sub(lambda match: f"{match[1] or ''}\\{match[2] or match[3]}", joined)


def rows_of(page: Page, table: Block) -> list[Block]:
    """Each as the table, cut down to that row's text."""
    rows = []
    start = table.start
    for line in page.text[table.start : table.end].split("\n"):
        rows.append(table._replace(start=start, end=start + len(line)))
        start += len(line) + 1
    return rows


def table_head(page: Page, table: Block) -> str:
    """Markdown has one header row, so each column is named by all the headings above it, if it has any."""
    rows = _cells(page, table)
    columns = range(len(rows[0]))
    headings = [": ".join(row[column] for row in rows[: table.header_rows] if row[column]) for column in columns]
    return _line(headings) + "\n" + _line("---" for _ in columns)


def table_body(page: Page, table: Block) -> list[str]:
    return [_line(row) for row in _cells(page, table)[table.header_rows :]]


def _cells(page: Page, table: Block) -> list[list[str]]:
    """Markdown has no spans, so a heading is repeated over its columns and a label down its rows.

    A figure is not, since it would then be counted twice.
    """
    rows = [line.split("\t") for line in _marked(page, table).split("\n")]
    for row, column, row_count, column_count in table.spans:
        cell = rows[row][column]
        if row < table.header_rows:
            rows[row][column : column + column_count] = [cell] * column_count
        elif not is_value(cell):
            for lower in rows[row + 1 : row + row_count]:
                lower[column] = cell
    return rows


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cells) + " |"


def _marked(page: Page, block: Block) -> str:
    """Its text, with any words that are struck out between tildes."""
    if not (page.words.marks & Mark.STRUCK.value).any():
        return escaped(page.text[block.start : block.end])
    words = page.words.touching(block.start, block.end)
    struck = (page.words.marks[words] & Mark.STRUCK.value).tolist()
    word_spans = page.words.spans[words].clip(block.start, block.end).tolist()
    pieces = []
    position = block.start
    for is_struck, group in groupby(zip(word_spans, struck, strict=True), lambda word: word[1]):
        if is_struck:
            spans = [span for span, _ in group]
            start, _ = spans[0]
            _, end = spans[-1]
            # Markup that opened in one cell would not close in the next.
            pieces += [escaped(page.text[position:start]), _CELL.sub(r"~~\g<0>~~", escaped(page.text[start:end]))]
            position = end
    return "".join(pieces) + escaped(page.text[position : block.end])
