"""Group the rows of running text into headings, clauses and paragraphs."""

from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.layout.patterns import BULLET, PAGE_NUMBER, SIGNATURE_CUE, clause_number
from pagemill.pipeline.layout.rows import Row
from pagemill.pipeline.types.page import BlockKind

SENTENCE_ENDS = tuple('.:;!?"”»')


class Draft(NamedTuple):
    """A block before its text is written: lines of cells of word indexes. Only a table has several cells a line."""

    kind: BlockKind
    lines: list[list[list[int]]]
    number: str | None = None
    header_rows: int = 0


class Body(NamedTuple):
    """What is usual on the page, in the level frame."""

    size: float
    top: float
    bottom: float

    def depth(self, y: float) -> float:
        return (y - self.top) / (self.bottom - self.top)


def draft(kind: BlockKind, rows: list[Row], number: str | None = None) -> Draft:
    return Draft(kind, [[row.words] for row in rows], number)


def paragraphs(rows: list[Row], body: Body) -> list[Draft]:
    gaps = sorted(lower.top - upper.bottom for upper, lower in pairwise(rows))
    leading = min(max(gaps[len(gaps) // 4], 0), (1.4 if len(gaps) > 5 else 0.4) * body.size) if gaps else 0
    left, right = min(row.left for row in rows), max(row.right for row in rows)
    groups = [[rows[0]]]
    for upper, lower in pairwise(rows):
        if lower.top - upper.bottom > leading + 0.4 * lower.size or _starts_anew(upper, lower, left, right):
            groups.append([lower])
        else:
            groups[-1].append(lower)
    return [_classified(group, body) for group in groups]


def _starts_anew(upper: Row, lower: Row, left: float, right: float) -> bool:
    if abs(upper.size - lower.size) > 0.2 * lower.size:
        return True
    ending, opening = upper.segments[-1].text, lower.segments[0].text
    closed = ending.endswith(SENTENCE_ENDS)
    short = right - upper.right > max(0.2 * (right - left), 6 * upper.size)
    if not closed and not short:
        return bool(BULLET.match(opening)) or (ending.endswith(("; and", "; or")) and bool(clause_number(opening)))
    if clause_number(opening) or BULLET.match(opening):
        return True
    if opening[0].islower():
        return False
    if short and len(upper.words) <= 8 and clause_number(upper.text):
        return True
    indented = lower.left - upper.left > lower.size
    return (closed and (short or indented)) or (
        short and (upper.bold != lower.bold or lower.right > upper.right + 9 * lower.size)
    )


def _classified(rows: list[Row], body: Body) -> Draft:
    first = rows[0]
    opening = first.text
    if len(rows) == 1 and len(opening) < 20 and PAGE_NUMBER.fullmatch(opening):
        depth = body.depth(first.top)
        return draft("header" if depth < 0.12 else "footer" if depth > 0.85 else "paragraph", rows)
    if len(rows) < 9 and any(SIGNATURE_CUE.match(row.segments[0].text) and len(row.words) < 9 for row in rows):
        return draft("signature", rows)
    if (
        first.size < 0.88 * body.size
        and body.depth(first.top) > 0.7
        and (opening[0].isdigit() or opening[0] in "*†(¹²³")
    ):
        return draft("footnote", rows)
    number = clause_number(opening)
    if len(rows) <= 3 and sum(len(segment.words) for row in rows for segment in row.segments) <= 16:
        text = " ".join(row.text for row in rows)
        stands_out = all(row.bold for row in rows) or text.isupper() or first.size > 1.2 * body.size
        titled = number and len(rows) == 1 and len(first.words) <= 8 and not text.endswith((".", ";", "; and", "; or"))
        if (stands_out or titled) and not text.endswith(",") and any(map(str.isalpha, text)):
            return draft("heading", rows, number)
    return draft("clause" if number else "paragraph", rows, number)
