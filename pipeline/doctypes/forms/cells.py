"""From a page's words to rows of cells, and which cells are neighbours."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from pagemill.pipeline.doctypes.forms.cues import cues_in
from pagemill.pipeline.layout.rows import Rules, rows_of, segments_of
from pagemill.pipeline.layout.tokens import Tokens, level_sizes
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.page import Mark, Page

_DATE = r"(?:\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)|\d{4}-\d\d-\d\d|\d\d?-[^\W\d]{3}-\d{2,4})"
_CODE_AND_DATE = re.compile(rf"(?P<code>\S*\d)[/|-](?P<date>{_DATE})")
_DATE_AND_CODE = re.compile(rf"(?P<date>{_DATE})[/|-](?P<code>\S+)")
_TWO_DATES = re.compile(rf"(?P<start>{_DATE})-(?P<end>{_DATE})")
_JOINED_FIGURES = re.compile(r"\d[/|-]")  # as in each of those three
_JOINT_LABEL = re.compile(r"([^/|\t\n]{1,16})[/|-] ?([^\W\d][^/|\t\n]{1,16})")
LONGEST_DATE = 10  # characters
FARTHEST_ABOVE = 4  # font sizes between a cell and the one that it stands under
LEAST_OVERLAP = 0.3  # font sizes of height that cells of two rows share if they stand side by side


@dataclass(slots=True, eq=False)
class Cell:
    """Words that stand together on one line. `words` are indexes into the sheet's prose."""

    page: Page
    row: int
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    text: str
    words: range = range(0)
    results: dict[Callable[..., Any], Any] = field(default_factory=dict, repr=False)  # see `cached_per_cell`

    @property
    def is_in_upper_half(self) -> bool:
        return self.top < self.page.height / 2


class PrintedWord(NamedTuple):
    page: Page
    position: int  # among the page's words
    left: float
    right: float
    text: str


class PageCells(NamedTuple):
    rows: list[list[Cell]]
    words: list[PrintedWord]  # in the order of the cells


def cells_on(page: Page, first_row: int) -> PageCells:
    is_content = _content_mask(page)
    if not is_content.any():
        return PageCells([], [])
    tokens, boxes = _levelled(page, is_content)
    positions = np.flatnonzero(is_content).tolist()
    lefts, _, rights, _ = boxes.T.tolist()
    no_rules = Rules(np.empty((0, 4)))
    rows, words = [], []
    for number, row in enumerate(rows_of(segments_of(tokens, boxes, no_rules)), first_row):
        cells = []
        for segment in row.segments:
            texts = segment.text.split(" ")
            if _JOINED_FIGURES.search(segment.text):
                texts = [_date_set_apart(text, page) for text in texts]
            box = segment.left, segment.top, segment.right, segment.bottom
            cells.append(Cell(page, number, *box, segment.size, segment.bold, " ".join(texts)))
            for index, text in zip(segment.words, texts, strict=False):
                words.append(PrintedWord(page, positions[index], lefts[index], rights[index], text))
        rows.append(cells)
    return PageCells(rows, words)


def next_in_column(rows: list[list[Cell]], step: int, cell: Cell) -> Cell | None:
    """The one above it for a `step` of -1, and the one below for 1."""
    left, right = cell.left - cell.size / 2, cell.right + cell.size / 2
    for number in range(cell.row + step, len(rows) if step > 0 else -1, step):
        leftmost = rows[number][0]
        gap = max(cell.top - leftmost.bottom, leftmost.top - cell.bottom)
        if leftmost.page is not cell.page or gap > FARTHEST_ABOVE * max(cell.size, leftmost.size):
            return None
        near = [other for other in rows[number] if other.right > left and other.left < right]
        if len(near) == 1:
            return near[0]
        if near:
            return max(near, key=lambda other: min(other.right, cell.right) - max(other.left, cell.left))
    return None


def is_left_of(other: Cell, cell: Cell) -> bool:
    if other.page is not cell.page or other.right >= cell.left + 1:
        return False
    if other.row == cell.row:
        return True
    return min(other.bottom, cell.bottom) - max(other.top, cell.top) > LEAST_OVERLAP * cell.size


def _content_mask(page: Page) -> np.ndarray:
    """The words that are not struck out, in a margin or part of a watermark."""
    is_content = ~(page.words.marks & Mark.STRUCK.value).astype(bool)
    for block in page.blocks:
        if block.kind in ("margin", "watermark"):
            is_content[page.words.touching(block.start, block.end)] = False
    return is_content


def _levelled(page: Page, is_content: np.ndarray) -> tuple[Tokens, np.ndarray]:
    """The content's tokens, and their boxes as on a level page, measured from the content's top left corner."""
    words = page.words
    texts = [page.text[start:end] for start, end in words.spans.tolist()]
    boxes = words.boxes.astype(float)
    sizes = level_sizes(boxes, page.angle).clip(0.5)
    tokens = Tokens(texts, boxes, sizes, np.zeros(len(texts)), np.zeros(len(texts)), words.confidence, words.marks)
    level = tokens.level_boxes(page.angle)

    ends_line = np.array([page.text[end] != " " for end in words.spans[:-1, 1].tolist()], bool)
    changes_height = np.abs(np.diff(level[:, 1] + level[:, 3])) > sizes[1:, 1]
    runs = np.concatenate([[0], np.cumsum(ends_line | changes_height)])
    corner = level[is_content, :2].min(axis=0)
    return tokens._replace(runs=runs).where(is_content), level[is_content] - np.concatenate([corner, corner])


def _date_set_apart(word: str, page: Page) -> str:
    """A date that is joined to a number, or to another date: "66481 / 22.04.2026", "05/05/20 - 05/08/20"."""
    if len(word) <= LONGEST_DATE:
        return word
    if period := _TWO_DATES.fullmatch(word):
        return f"{period['start']} - {period['end']}"
    match = _CODE_AND_DATE.fullmatch(word) or _DATE_AND_CODE.fullmatch(word)
    if match and _has_joint_label(page):
        return f"{match['code']} / {match['date']}"
    return word


def _has_joint_label(page: Page) -> bool:
    """Whether a label such as "Invoice no./date" says that one word may hold both."""
    for match in _JOINT_LABEL.finditer(page.text):
        sides = [{hit.meaning for hit in cues_in(words_of(side))} for side in match.groups()]
        if any("date" in one and other & {"number", "invoice"} for one, other in permutations(sides)):
            return True
    return False
