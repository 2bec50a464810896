"""Group the rows of running text into headings, clauses and paragraphs."""

from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.layout.patterns import BULLET, PAGE_NUMBER, SIGNATURE_CUE, clause_number
from pagemill.pipeline.layout.rows import Row
from pagemill.pipeline.text.languages import in_any_language
from pagemill.pipeline.types.page import BlockKind, Span

SENTENCE_ENDS = tuple('.:;!?"”»')
LIST_ITEM_ENDS = tuple(f"; {word}" for word in in_any_language("list_joiners"))
FOOTNOTE_SIGNS = "*†(¹²³"

# In font sizes.
WIDEST_LEADING = 1.4
WIDEST_UNPROVEN_LEADING = 0.4  # where there are too few rows to show that the text is double-spaced
PARAGRAPH_GAP = 0.4  # beyond the leading
SIZE_CHANGE = 0.2
SHORT_ROW_SPACE = 6
MUCH_LONGER_ROW = 9
FOOTNOTE_SIZE = 0.88
HEADING_SIZE = 1.2

# Shares of the page's height, from its top.
HEADER_DEPTH = 0.12
FOOTNOTE_DEPTH = 0.7
FOOTER_DEPTH = 0.85

SHORT_ROW_SHARE = 0.2  # of the text's width, left empty
FEWEST_GAPS_FOR_LEADING = 6
LONGEST_PAGE_NUMBER = 19  # characters
MOST_TITLE_WORDS = 8
MOST_HEADING_ROWS = 3
MOST_HEADING_WORDS = 16
MOST_SIGNATURE_ROWS = 8
MOST_SIGNATURE_ROW_WORDS = 8


class Draft(NamedTuple):
    """A block before it has its place in the page's text. `words` are indexes, in the order of its text."""

    kind: BlockKind
    text: str
    words: list[int]
    number: str | None = None
    header_rows: int = 0
    spans: tuple[Span, ...] = ()
    empty_cells: tuple[int, ...] = ()  # for each, how many of the words come before it


class Body(NamedTuple):
    """The page's usual font size, and its top and bottom in the level frame."""

    size: float
    top: float
    bottom: float

    def depth(self, y: float) -> float:
        return (y - self.top) / (self.bottom - self.top)


def draft(kind: BlockKind, rows: list[Row], number: str | None = None) -> Draft:
    words: list[int] = []
    for row in rows:
        words += row.words
    return Draft(kind, "\n".join([row.text for row in rows]), words, number)


def draft_of_cells(kind: BlockKind, lines: list[list[list[int]]], texts: list[str]) -> Draft:
    """Each line is a list of cells, and each cell a list of indexes into `texts`."""
    words: list[int] = []
    empty_cells = []
    line_texts = []
    for line in lines:
        for cell in line:
            words += cell
            if not cell:
                empty_cells.append(len(words))
        line_texts.append("\t".join([" ".join([texts[word] for word in cell]) for cell in line]))
    return Draft(kind, "\n".join(line_texts), words, empty_cells=tuple(empty_cells))


def paragraphs(rows: list[Row], body: Body) -> list[Draft]:
    leading = _leading(rows, body)
    left = min([row.left for row in rows])
    right = max([row.right for row in rows])
    groups = [[rows[0]]]
    for upper, lower in pairwise(rows):
        is_set_apart = lower.top - upper.bottom > leading + PARAGRAPH_GAP * lower.size
        if is_set_apart or _starts_paragraph(upper, lower, left, right):
            groups.append([lower])
        else:
            groups[-1].append(lower)
    return [_classified(group, body) for group in groups]


def _leading(rows: list[Row], body: Body) -> float:
    """The usual space between two rows of one paragraph."""
    gaps = sorted([lower.top - upper.bottom for upper, lower in pairwise(rows)])
    if not gaps:
        return 0
    lower_quartile = gaps[len(gaps) // 4]
    widest = WIDEST_LEADING if len(gaps) >= FEWEST_GAPS_FOR_LEADING else WIDEST_UNPROVEN_LEADING
    return min(max(lower_quartile, 0), widest * body.size)


def _starts_paragraph(upper: Row, lower: Row, left: float, right: float) -> bool:
    if abs(upper.size - lower.size) > SIZE_CHANGE * lower.size:
        return True
    ending = upper.segments[-1].text
    opening = lower.segments[0].text
    if BULLET.match(opening):
        return True
    ends_sentence = ending.endswith(SENTENCE_ENDS)
    space_left = right - upper.right
    is_short = space_left > SHORT_ROW_SPACE * upper.size and space_left > SHORT_ROW_SHARE * (right - left)
    if not ends_sentence and not is_short:
        return ending.endswith(LIST_ITEM_ENDS) and bool(clause_number(opening))
    if clause_number(opening):
        return True
    if opening[0].islower():
        return False
    if not is_short:
        return lower.left - upper.left > lower.size  # indented
    is_title = len(upper.words) <= MOST_TITLE_WORDS and bool(clause_number(upper.text))
    is_much_longer = lower.right > upper.right + MUCH_LONGER_ROW * lower.size
    return ends_sentence or is_title or is_much_longer or upper.bold != lower.bold


def _classified(rows: list[Row], body: Body) -> Draft:
    first = rows[0]
    if len(rows) == 1 and len(first.text) <= LONGEST_PAGE_NUMBER and PAGE_NUMBER.fullmatch(first.text):
        return draft(_page_number_kind(body.depth(first.top)), rows)
    if _is_signature(rows):
        return draft("signature", rows)
    if _is_footnote(first, body):
        return draft("footnote", rows)
    number = clause_number(first.text)
    if _is_heading(rows, body, is_numbered=bool(number)):
        return draft("heading", rows, number)
    return draft("clause" if number else "paragraph", rows, number)


def _page_number_kind(depth: float) -> BlockKind:
    if depth < HEADER_DEPTH:
        return "header"
    return "footer" if depth > FOOTER_DEPTH else "paragraph"


def _is_signature(rows: list[Row]) -> bool:
    if len(rows) <= MOST_SIGNATURE_ROWS:
        for row in rows:
            if len(row.words) <= MOST_SIGNATURE_ROW_WORDS and SIGNATURE_CUE.match(row.segments[0].text):
                return True
    return False


def _is_footnote(first: Row, body: Body) -> bool:
    is_small = first.size < FOOTNOTE_SIZE * body.size
    sign = first.text[:1]
    return is_small and body.depth(first.top) > FOOTNOTE_DEPTH and (sign.isdigit() or sign in FOOTNOTE_SIGNS)


def _is_heading(rows: list[Row], body: Body, is_numbered: bool) -> bool:
    if len(rows) > MOST_HEADING_ROWS or sum([len(row.words) for row in rows]) > MOST_HEADING_WORDS:
        return False
    text = " ".join([row.text for row in rows])
    if text.endswith(",") or not any(map(str.isalpha, text)):
        return False
    first = rows[0]
    if text.isupper() or first.size > HEADING_SIZE * body.size or all(row.bold for row in rows):
        return True
    is_brief = len(rows) == 1 and len(first.words) <= MOST_TITLE_WORDS
    return is_numbered and is_brief and not text.endswith((".", ";", *LIST_ITEM_ENDS))
