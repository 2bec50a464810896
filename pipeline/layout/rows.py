"""Words to segments (words that stand close together), and segments to rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from operator import attrgetter

import numpy as np

from pagemill.pipeline.layout.tokens import Tokens
from pagemill.pipeline.types.page import Mark

WIDEST_SPACE = 1.15  # in font sizes; a wider gap may part two cells or columns
WIDE_SPACE = 0.5
MOST_WIDE_SPACES = 600


@dataclass(slots=True)
class Segment:
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    words: list[int]
    places: list[float]  # where each word begins
    text: str

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def cut(self, at: int, end: float, start: float) -> tuple["Segment", "Segment"]:
        """The words before `at`, which reach to `end`, and the others, from `start`."""
        texts = self.text.split(" ")
        return (
            replace(self, right=end, words=self.words[:at], places=self.places[:at], text=" ".join(texts[:at])),
            replace(self, left=start, words=self.words[at:], places=self.places[at:], text=" ".join(texts[at:])),
        )


class Row:
    """Segments side by side, from left to right."""

    __slots__ = ("bold", "bottom", "left", "right", "segments", "size", "top")

    def __init__(self, segments: list[Segment]) -> None:
        self.segments = segments
        main = segments[0] if len(segments) == 1 else max(segments, key=lambda segment: len(segment.text))
        self.top, self.bottom, self.size, self.bold = main.top, main.bottom, main.size, main.bold
        self.left, self.right = segments[0].left, segments[-1].right

    @property
    def text(self) -> str:
        return " ".join([segment.text for segment in self.segments])

    @property
    def words(self) -> list[int]:
        if len(self.segments) == 1:
            return self.segments[0].words
        return [word for segment in self.segments for word in segment.words]


class Rules:
    """A page's drawn lines, as boxes in the level frame."""

    def __init__(self, boxes: np.ndarray) -> None:
        width, height = (boxes[:, 2:] - boxes[:, :2]).T
        self.across, self.down = boxes[width > height], boxes[height > width]

    def crossing(self, x: float, top: float, bottom: float) -> int:
        """How many distinct horizontal rules pass `x` between two heights."""
        left, y, right, _ = self.across.T
        return len(set((y[(left <= x) & (right >= x) & (y > top) & (y < bottom)] // 3).tolist()))


def segments_of(tokens: Tokens, boxes: np.ndarray, rules: Rules) -> list[Segment]:
    left, top, right, bottom = boxes.T
    gaps, sizes = left[1:] - right[:-1], tokens.sizes[:, 1]
    breaks = (tokens.runs[1:] != tokens.runs[:-1]) | (gaps > WIDEST_SPACE * sizes[1:]) | (gaps < -0.5 * sizes[1:])
    breaks |= _at_narrow_gutters(boxes, sizes, gaps, breaks)
    middle = (top[1:] + bottom[1:]) / 2
    for x, rule_top, _, rule_bottom in rules.down[:200].tolist():
        breaks |= (right[:-1] - 1 < x) & (x < left[1:] + 1) & (rule_top < middle) & (middle < rule_bottom)
    starts = np.concatenate([[0], np.flatnonzero(breaks) + 1])
    counts = np.append(starts[1:], len(boxes)) - starts
    bold = (tokens.marks & Mark.BOLD.value).astype(bool)
    means = (np.add.reduceat(np.column_stack([top, bottom, sizes, bold]), starts) / counts[:, None]).tolist()
    edges = zip(np.minimum.reduceat(left, starts).tolist(), np.maximum.reduceat(right, starts).tolist(), strict=True)
    places, segments = left.tolist(), []
    for (x0, x1), (y0, y1, size, heavy), at, count in zip(edges, means, starts.tolist(), counts.tolist(), strict=True):
        own = slice(at, at + count)
        words, text = list(range(at, at + count)), " ".join(tokens.texts[own])
        segments.append(Segment(x0, y0, x1, y1, size, heavy > 0.9, words, places[own], text))
    return segments


def _at_narrow_gutters(boxes: np.ndarray, sizes: np.ndarray, gaps: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    """Gaps little wider than a space, but at which the words of many nearby lines begin."""
    found = np.zeros(len(gaps), bool)
    wide = ~breaks & (gaps > WIDE_SPACE * sizes[1:])
    # In typewriter faces every space is that wide, and words line up by chance.
    if 0 < wide.sum() < min(0.4 * len(gaps), MOST_WIDE_SPACES):
        starts, size = boxes[1:, :2][wide | breaks], sizes[1:][wide, None]
        across, down = np.abs(boxes[1:, :2][wide, None] - starts).transpose(2, 0, 1)
        found[wide] = ((across < 0.3 * size) & (down < 8 * size)).sum(axis=1) >= 5
    return found


def rows_of(segments: Iterable[Segment]) -> list[Row]:
    groups: list[list[Segment]] = []
    for segment in sorted(segments, key=attrgetter("middle")):
        if groups and _shares_row(segment, groups[-1]):
            groups[-1].append(segment)
        else:
            groups.append([segment])
    return [Row(group if len(group) == 1 else _left_to_right(group)) for group in groups]


def _shares_row(segment: Segment, row: list[Segment]) -> bool:
    first = row[0]
    size = min(segment.size, first.size)
    if min(segment.bottom, first.bottom) - max(segment.top, first.top) < 0.45 * size:
        return False
    return not any(
        segment.middle - other.middle > 0.4 * size
        and min(segment.right, other.right) - max(segment.left, other.left) > size
        for other in row
    )


def _left_to_right(segments: list[Segment]) -> list[Segment]:
    """Sorted, with segments that a mere space parts made one."""
    ordered: list[Segment] = []
    for segment in sorted(segments, key=attrgetter("left")):
        last = ordered[-1] if ordered else None
        if last is None or segment.left - last.right > 0.4 * min(segment.size, last.size):
            ordered.append(segment)
            continue
        ordered[-1] = _united(last, segment)
    return ordered


def _united(first: Segment, second: Segment) -> Segment:
    """Word by word from the left: a superscript or a filled-in blank is often drawn after the line around it."""
    main = first if len(first.text) >= len(second.text) else second
    texts = f"{first.text} {second.text}".split(" ")
    ordered = sorted(zip(first.places + second.places, first.words + second.words, texts, strict=True))
    places, words, text = (
        [word[0] for word in ordered],
        [word[1] for word in ordered],
        " ".join(word[2] for word in ordered),
    )
    return replace(main, left=first.left, right=max(first.right, second.right), words=words, places=places, text=text)
