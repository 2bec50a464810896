"""Words to segments (words that stand close together), and segments to rows."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise, repeat
from operator import attrgetter

import numpy as np

from pagemill.pipeline.layout.boxes import LEFT, RIGHT, TOP, heights, widths
from pagemill.pipeline.layout.tokens import Tokens
from pagemill.pipeline.types.page import Mark

# In font sizes.
WIDEST_SPACE = 1.15  # a wider gap may part two cells or columns
WIDE_SPACE = 0.5
ORDINARY_SPACE = 0.4
LONGEST_STEP_BACK = 0.5
ALIGNED_WITHIN = 0.3
NEARBY_LINES = 8
LEAST_ROW_OVERLAP = 0.45
STACKED_OFFSET = 0.4

FEWEST_ALIGNED_WORDS = 5
TYPEWRITER_SHARE = 0.4  # of a page's gaps that are wide
BOLD_SHARE = 0.9  # of a segment's words
# These bound the work on a page that is unlike any document.
MOST_WIDE_SPACES = 600
MOST_VERTICAL_RULES = 200


@dataclass(slots=True, eq=False)
class Segment:
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool
    words: list[int]
    word_boxes: np.ndarray  # the whole page's, which `words` index: few segments are ever taken apart
    text: str

    @property
    def word_lefts(self) -> list[float]:
        return self.word_boxes[self.words, LEFT].tolist()

    @property
    def word_rights(self) -> list[float]:
        return self.word_boxes[self.words, RIGHT].tolist()

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def split(self, at: int, gap_left: float, gap_right: float) -> tuple["Segment", "Segment"]:
        """The words before `at` and the others, with a gap between them."""
        texts = self.text.split(" ")

        def part(words: slice, left: float, right: float) -> Segment:
            return replace(self, left=left, right=right, words=self.words[words], text=" ".join(texts[words]))

        return part(slice(at), self.left, gap_left), part(slice(at, None), gap_right, self.right)


class Row:
    """Segments side by side, from left to right. It has the height and the type of its longest one."""

    __slots__ = ("bold", "bottom", "left", "right", "segments", "size", "text", "top", "words")

    def __init__(self, segments: list[Segment]) -> None:
        if len(segments) == 1:
            longest = segments[0]
            self.text = longest.text
            self.words = longest.words
        else:
            longest = max(segments, key=lambda segment: len(segment.text))
            self.text = " ".join([segment.text for segment in segments])
            self.words = []
            for segment in segments:
                self.words += segment.words
        self.segments = segments
        self.left = segments[0].left
        self.right = segments[-1].right
        self.top = longest.top
        self.bottom = longest.bottom
        self.size = longest.size
        self.bold = longest.bold

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


class Rules:
    """A page's drawn lines, as boxes in the level frame."""

    def __init__(self, boxes: np.ndarray) -> None:
        width = widths(boxes)
        height = heights(boxes)
        self.horizontal = boxes[width > height]
        self.vertical = boxes[height > width]


def segments_of(tokens: Tokens, boxes: np.ndarray, rules: Rules) -> list[Segment]:
    """`boxes` are those of `tokens`, in the level frame."""
    left, top, right, bottom = boxes.T
    opens_segment = np.concatenate([[True], _breaks(tokens, boxes, rules), [True]])
    (bounds,) = opens_segment.nonzero()
    starts = bounds[:-1]
    totals = np.add.reduceat(np.array([top, bottom, tokens.font_sizes, tokens.marked(Mark.BOLD)]), starts, axis=1)
    tops, bottoms, sizes, bold_shares = (totals / (bounds[1:] - starts)).tolist()
    lefts = np.minimum.reduceat(left, starts).tolist()
    rights = np.maximum.reduceat(right, starts).tolist()
    are_bold = [share > BOLD_SHARE for share in bold_shares]
    stretches = list(pairwise(bounds.tolist()))
    words = [list(range(start, stop)) for start, stop in stretches]
    texts = [" ".join(tokens.texts[start:stop]) for start, stop in stretches]
    return list(map(Segment, lefts, tops, rights, bottoms, sizes, are_bold, words, repeat(boxes), texts))


def _breaks(tokens: Tokens, boxes: np.ndarray, rules: Rules) -> np.ndarray:
    """For each word but the first, whether it opens a segment."""
    left, top, right, bottom = boxes.T
    gaps = left[1:] - right[:-1]
    sizes = tokens.font_sizes[1:]
    breaks = tokens.runs[1:] != tokens.runs[:-1]
    breaks |= (gaps > WIDEST_SPACE * sizes) | (gaps < -LONGEST_STEP_BACK * sizes)
    breaks |= _at_narrow_gutters(boxes[1:], sizes, gaps, breaks)
    if len(rules.vertical):
        rule_x, rule_top, _, rule_bottom = rules.vertical[:MOST_VERTICAL_RULES].T[:, :, None]
        middle = (top[1:] + bottom[1:]) / 2
        in_gap = (right[:-1] - 1 < rule_x) & (rule_x < left[1:] + 1)
        breaks |= (in_gap & (rule_top < middle) & (middle < rule_bottom)).any(axis=0)
    return breaks


def _at_narrow_gutters(boxes: np.ndarray, sizes: np.ndarray, gaps: np.ndarray, breaks: np.ndarray) -> np.ndarray:
    """Gaps little wider than a space, but at which the words of many nearby lines begin."""
    found = np.zeros(len(gaps), bool)
    wide = ~breaks & (gaps > WIDE_SPACE * sizes)
    # In typewriter faces every space is that wide, and words line up by chance.
    if 0 < np.count_nonzero(wide) < min(TYPEWRITER_SHARE * len(gaps), MOST_WIDE_SPACES):
        after_wide = boxes[wide]
        openers = boxes[wide | breaks]
        size = sizes[wide, None]
        aligned = np.abs(after_wide[:, LEFT, None] - openers[:, LEFT]) < ALIGNED_WITHIN * size
        nearby = np.abs(after_wide[:, TOP, None] - openers[:, TOP]) < NEARBY_LINES * size
        found[wide] = (aligned & nearby).sum(axis=1) >= FEWEST_ALIGNED_WORDS
    return found


def rows_of(segments: Iterable[Segment]) -> list[Row]:
    groups: list[list[Segment]] = []
    for segment in sorted(segments, key=attrgetter("middle")):
        # Nearly every segment is on the next line down.
        if groups and segment.top <= groups[-1][0].bottom and _shares_row(segment, groups[-1]):
            groups[-1].append(segment)
        else:
            groups.append([segment])
    return [Row(group if len(group) == 1 else _left_to_right(group)) for group in groups]


def _shares_row(segment: Segment, row: list[Segment]) -> bool:
    first = row[0]
    size = min(segment.size, first.size)
    if min(segment.bottom, first.bottom) - max(segment.top, first.top) < LEAST_ROW_OVERLAP * size:
        return False
    middle = segment.middle
    for other in row:
        is_lower = middle - other.middle > STACKED_OFFSET * size
        if is_lower and min(segment.right, other.right) - max(segment.left, other.left) > size:
            return False
    return True


def _left_to_right(segments: list[Segment]) -> list[Segment]:
    """Sorted, with segments that a mere space parts made one."""
    first, *others = sorted(segments, key=attrgetter("left"))
    ordered = [first]
    for segment in others:
        last = ordered[-1]
        if segment.left - last.right > ORDINARY_SPACE * min(segment.size, last.size):
            ordered.append(segment)
        else:
            ordered[-1] = merged(last, segment)
    return ordered


def merged(first: Segment, second: Segment) -> Segment:
    """Word by word from the left: a superscript or a filled-in blank is often drawn after the line around it."""
    longer = first if len(first.text) >= len(second.text) else second
    texts = f"{first.text} {second.text}".split(" ")
    words = first.words + second.words
    ordered = sorted(zip(first.word_boxes[words, LEFT].tolist(), words, texts, strict=True))
    _, ordered_words, ordered_texts = zip(*ordered, strict=True)
    return Segment(
        left=first.left,
        top=longer.top,
        right=max(first.right, second.right),
        bottom=longer.bottom,
        size=longer.size,
        bold=longer.bold,
        words=list(ordered_words),
        word_boxes=first.word_boxes,
        text=" ".join(ordered_texts),
    )
