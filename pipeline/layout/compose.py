"""Lay out one page."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pagemill.pipeline.layout.blocks import Body, Draft, draft, paragraphs
from pagemill.pipeline.layout.patterns import PAGE_NUMBER, PAGE_NUMBER_IN_TEXT, SIGNATURE_CUE
from pagemill.pipeline.layout.regions import regions_of
from pagemill.pipeline.layout.rows import Row, Rules, rows_of, segments_of
from pagemill.pipeline.layout.tables import grid_of
from pagemill.pipeline.layout.tokens import Tokens, transformed
from pagemill.pipeline.types.page import Block, BlockKind, Mark, Words

LARGEST_TILT = 12  # degrees from the page's direction at which a word still belongs to the running text
MARGIN = 0.085  # of the page's height


class Layout(NamedTuple):
    text: str = ""
    words: Words = Words()
    blocks: tuple[Block, ...] = ()
    label: str | None = None
    table_misfit: float = 0


def lay_out(tokens: Tokens, rules: np.ndarray, width: float, height: float, angle: float) -> Layout:
    """`rules` are boxes of drawn lines, already in the frame where text at `angle` is level."""
    tilt = (tokens.angles - angle + 45) % 360 - 45
    quarters = np.round(tilt / 90).astype(int)
    slanted = np.abs(tilt - 90 * quarters) > LARGEST_TILT
    watermark = slanted | (tokens.marks & Mark.WATERMARK.value).astype(bool)
    stamp = ~watermark & (tokens.marks & Mark.STAMP.value).astype(bool)
    upright = ~(watermark | stamp)

    drafts: list[Draft] = []
    misfit = 0.0
    if (main := upright & (quarters == 0)).any():
        _, top, _, bottom = level_boxes(np.array([[0, 0, width, height]]), angle)[0].tolist()
        drafts, misfit = _running_text(tokens, main, Rules(rules), angle, top, bottom)
    if not main.all():
        for quarter in (1, 2, 3):
            if (turned := upright & (quarters == quarter)).any():
                rows = _rows(tokens, turned, Rules(rules[:0]), angle + 90 * quarter)
                drafts.append(draft("margin" if len(rows) < 4 else "paragraph", rows))
        drafts += [*_set_apart("stamp", tokens, stamp), *_set_apart("watermark", tokens, watermark)]
    return written(drafts, tokens)._replace(table_misfit=misfit)


def level_boxes(boxes: np.ndarray, angle: float) -> np.ndarray:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return transformed(boxes, (cos, -sin, sin, cos, 0, 0)) if angle else boxes


def _rows(tokens: Tokens, chosen: np.ndarray, rules: Rules, angle: float) -> list[Row]:
    some = tokens.where(chosen)
    segments = segments_of(some, some.level_boxes(angle), rules)
    if some is not tokens:
        indexes = np.flatnonzero(chosen)
        for segment in segments:
            segment.words = indexes[segment.words].tolist()
    return rows_of(segments)


def _running_text(
    tokens: Tokens, chosen: np.ndarray, rules: Rules, angle: float, top: float, bottom: float
) -> tuple[list[Draft], float]:
    rows = _rows(tokens, chosen, rules, angle)
    sizes = np.sort(tokens.sizes[chosen, 1])
    body = Body(float(sizes[len(sizes) // 2]), top, bottom)
    # Running heads come off first, or they would be read as the ends of columns.
    head = _margin_rows(rows, [body.depth(row.bottom) for row in rows[:3]])
    foot = _margin_rows(rows[head:][::-1], [1 - body.depth(row.top) for row in rows[head:][:-4:-1]])
    inner = rows[head : len(rows) - foot]

    drafts, misfit = _margin("header", rows[:head], body), 0.0
    for region in regions_of(inner, rules):
        if not region.is_table:
            drafts += paragraphs(region.rows, body)
        elif len(region.rows) < 12 and sum(bool(SIGNATURE_CUE.match(row.text)) for row in region.rows) * 2 >= len(
            region.rows
        ):
            drafts.append(draft("signature", region.rows))
        else:
            grid = grid_of(region.rows, rules)
            lines = [[[word for segment in cell for word in segment.words] for cell in row] for row in grid.rows]
            drafts.append(Draft("table", lines, header_rows=grid.header_rows))
            misfit = max(misfit, grid.misfit if len(lines) > 3 else 0)
    return drafts + _margin("footer", rows[len(rows) - foot :], body), misfit


def _margin_rows(rows: list[Row], depths: list[float]) -> int:
    """How many rows, counted from the page's edge, lie in its margin with clear space between them and the rest."""
    count = 0
    for index, (depth, row, inner) in enumerate(zip(depths, rows, rows[1:], strict=False), 1):
        if depth < MARGIN and max(inner.top - row.bottom, row.top - inner.bottom) > 1.2 * row.size:
            count = index
    return count


def _margin(kind: BlockKind, rows: list[Row], body: Body) -> list[Draft]:
    """Some pages print their body right up to the edge, so only small print and page numbers count here."""
    if all(
        row.size < (0.92 if len(row.words) < 14 else 0.8) * body.size or (len(row.words) < 12 and _label(row.text))
        for row in rows
    ):
        return [draft(kind, rows)] if rows else []
    return paragraphs(rows, body)


def _set_apart(kind: BlockKind, tokens: Tokens, chosen: np.ndarray) -> Iterator[Draft]:
    lines: dict[int, list[int]] = {}
    for index in np.flatnonzero(chosen).tolist():
        lines.setdefault(int(tokens.runs[index]), []).append(index)
    if lines:
        yield Draft(kind, [[words] for words in lines.values()])


def _label(text: str) -> str | None:
    match = PAGE_NUMBER.fullmatch(text) or PAGE_NUMBER_IN_TEXT.search(text)
    return match["label"] if match else None


def written(drafts: list[Draft], tokens: Tokens) -> Layout:
    """Write the page's text, and note where each word and block lies in it."""
    if not drafts:
        return Layout()
    order: list[int] = []
    cell_starts: list[int] = []
    cell_counts: list[int] = []
    block_texts, extents, firsts = [], [], []
    offset = 0
    for block in drafts:
        start, lines = offset, []
        firsts.append(len(order))
        for line in block.lines:
            cells = [" ".join(map(tokens.texts.__getitem__, cell)) for cell in line]
            for cell, text in zip(line, cells, strict=True):
                order += cell
                cell_starts.append(offset)
                cell_counts.append(len(cell))
                offset += len(text) + 1
            lines.append("\t".join(cells))
        block_texts.append("\n".join(lines))
        extents.append((start, offset - 1))
        offset += 1

    picked = np.array(order)
    lengths = np.fromiter(map(len, tokens.texts), np.int32, len(tokens.texts))[picked]
    before = np.concatenate([[0], np.cumsum(lengths + 1)])
    counts = np.array(cell_counts)
    starts = before[:-1] + np.repeat(np.array(cell_starts) - before[np.cumsum(counts) - counts], counts)
    boxes = tokens.boxes[picked]
    spans = np.column_stack([starts, starts + lengths]).astype(np.int32)
    words = Words(spans, boxes.astype(np.float32), tokens.confidence[picked].astype(np.float32), tokens.marks[picked])
    outlines = np.hstack([np.minimum.reduceat(boxes[:, :2], firsts), np.maximum.reduceat(boxes[:, 2:], firsts)])
    blocks = tuple(
        Block(block.kind, *extent, tuple(outline), block.number, block.header_rows)
        for block, extent, outline in zip(drafts, extents, outlines.round(1).tolist(), strict=True)
    )
    return Layout("\n\n".join(block_texts), words, blocks, _printed_label(drafts, block_texts))


def _printed_label(drafts: list[Draft], texts: list[str]) -> str | None:
    last = len(drafts) - 1
    for index in range(last, -1, -1):
        if drafts[index].kind in ("footer", "header"):
            for line in texts[index].split("\n"):
                if label := _label(line):
                    return label
        elif index >= last - 1 and (match := PAGE_NUMBER.fullmatch(texts[index])):
            return match["label"]
    return None
