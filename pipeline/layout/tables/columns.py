"""A table's columns, from its vertical rules and the white between its words."""

from bisect import bisect
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

from pagemill.pipeline.layout.patterns import is_number, is_value
from pagemill.pipeline.layout.rows import Segment
from pagemill.pipeline.layout.tables.segments import cut, spaces_in

GRAZE = 0.25  # of a segment's greatest overlap with a column: any less does not put it in another
WIDE_SPACE = 0.5  # font sizes
ODD_SPACE = 1.6  # times the narrowest space in the segment
PARTED_SHARE = 0.6  # of the lines between two rules, for white alone to part columns there
RULE_SLACK = 2  # points by which text may overrun a rule


@dataclass(order=True, slots=True)
class Column:
    """As wide as its text. `lines` are those with text in this column alone."""

    left: float
    right: float
    lines: set[int] = field(default_factory=set, compare=False)

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def absorb(self, other: "Column") -> None:
        self.left = min(self.left, other.left)
        self.right = max(self.right, other.right)
        self.lines |= other.lines


def columns_of(lines: list[list[Segment]], dividers: list[float]) -> list[Column]:
    """`dividers` are the places of the vertical rules, from left to right. A rule need not run past every line."""
    dividers = [x for x in dividers if sum(_is_crossed(x, line) for line in lines) * 2 <= len(lines)]
    strips: dict[int, dict[int, list[Segment]]] = defaultdict(lambda: defaultdict(list))
    for number, line in enumerate(lines):
        for segment in line:
            slack = min(RULE_SLACK, (segment.right - segment.left) / 2)
            strip = bisect(dividers, segment.left + slack)
            if strip == bisect(dividers, segment.right - slack):
                strips[strip][number].append(segment)
    if len(strips) < 2:
        return _white_columns(dict(enumerate(lines)))
    return _without_halves(sorted(column for strip in strips.values() for column in _columns_between_rules(strip)))


def columns_under(segment: Segment, columns: list[Column]) -> range:
    """Those that it overlaps, or else the nearest."""
    touched = _touched(segment.left, segment.right, columns)
    if len(touched) == 1:  # as most are
        return range(touched[0], touched[0] + 1)
    overlaps = [min(segment.right, column.right) - max(segment.left, column.left) for column in columns]
    greatest = max(overlaps)
    least = min(greatest, GRAZE * greatest)
    indexes = [index for index, overlap in enumerate(overlaps) if overlap >= least]
    return range(indexes[0], indexes[-1] + 1)


def parted_at_columns(segment: Segment, columns: list[Column]) -> list[Segment]:
    """Wide figures leave no more than a space between two cells. A heading that spans columns stays whole."""
    if len(segment.words) == 1 or len(_touched(segment.left, segment.right, columns)) < 2:
        return [segment]
    texts = segment.text.split(" ")
    spaces = spaces_in(segment)
    wide = max(WIDE_SPACE * segment.size, ODD_SPACE * min(spaces))
    places = [_touched(*edges, columns) for edges in zip(segment.word_lefts, segment.word_rights, strict=True)]
    cuts = []
    for word, (before, after) in enumerate(pairwise(places), 1):
        opens_column = len(after) == 1 and after[0] not in before
        are_figures = all(map(is_number, texts[word:])) and (is_number(texts[word - 1]) or is_value(texts[word]))
        if opens_column and (are_figures or spaces[word - 1] > wide):
            cuts.append(word)
    return cut(segment, cuts)


def _is_crossed(x: float, line: list[Segment]) -> bool:
    return any(segment.left + RULE_SLACK < x < segment.right - RULE_SLACK for segment in line)


def _touched(left: float, right: float, columns: list[Column]) -> list[int]:
    return [index for index, column in enumerate(columns) if left <= column.right and right >= column.left]


def _columns_between_rules(lines: dict[int, list[Segment]]) -> list[Column]:
    """One, unless most lines agree on more: justified text in a narrow cell has wide spaces too."""
    if any(len(line) > 1 for line in lines.values()):
        columns = _white_columns(lines)
        filled = Counter(number for column in columns for number in column.lines)
        parted = sum(count > 1 for count in filled.values())
        is_partly_ruled = len(columns) > 1 and sum(len(column.lines) > 2 for column in columns) > 2
        if parted >= max(2, PARTED_SHARE * len(lines)) or (is_partly_ruled and parted * 3 >= len(lines)):
            return columns
    left = min(line[0].left for line in lines.values())
    right = max(line[-1].right for line in lines.values())
    return [Column(left, right, set(lines))]


def _white_columns(lines: dict[int, list[Segment]]) -> list[Column]:
    """The fullest lines set the columns, the lower first; a segment that spans several changes nothing."""
    columns: list[Column] = []
    for number in sorted(lines, key=lambda number: (len(lines[number]), number), reverse=True):
        for segment in lines[number]:
            touched = _touched(segment.left, segment.right, columns)
            own = Column(segment.left, segment.right, {number})
            if not touched:
                columns.append(own)
            elif len(touched) == 1:
                column = columns[touched[0]]
                may_span = len(lines[number]) * 2 <= len(columns) and not column.left <= segment.centre <= column.right
                column.absorb(Column(column.left, column.right, {number}) if may_span else own)
    return _without_halves(sorted(columns))


def _without_halves(columns: list[Column]) -> list[Column]:
    """Neighbours that no line fills both are one column, as a heading set left above figures set right is."""
    while True:
        gaps = {
            index: right.left - left.right
            for index, (left, right) in enumerate(pairwise(columns))
            if left.lines.isdisjoint(right.lines)
        }
        if not gaps:
            return columns
        index = min(gaps, key=gaps.__getitem__)
        left, right = columns[index : index + 2]
        lesser, greater = sorted((left, right), key=lambda column: len(column.lines))
        is_between_columns = len(lesser.lines) == 1 and _has_no_neighbour(columns, lesser)
        if not is_between_columns:
            greater.absorb(lesser)
        columns[index : index + 2] = [greater]


def _has_no_neighbour(columns: list[Column], column: Column) -> bool:
    """Whether its line is empty in the columns on both sides, as it is under a heading that spans them."""
    index = columns.index(column)
    neighbours = columns[index - 1 : index + 2 : 2] if index else []
    return len(neighbours) == 2 and all(other.lines.isdisjoint(column.lines) for other in neighbours)
