"""Which gutters part texts that are read one after the other: columns of prose, addresses, signature blocks."""

from pagemill.pipeline.layout.gutters import (
    ESTABLISHED_ROWS,
    Gap,
    Gutter,
    are_close,
    is_prose,
    trace,
    widest_opening,
)
from pagemill.pipeline.layout.patterns import has_postal_code, is_figure, is_marker
from pagemill.pipeline.layout.rows import Row, Segment
from pagemill.pipeline.layout.ruling import Parallels

# In font sizes.
WIDE_GUTTER = 1.7
BLOCK_GAP = 1.2
SHORTEST_COLUMN = 14

FEWEST_TABLE_RULES = 2
FEWEST_PROSE_LINES = 3  # beside a wide gutter
FEWEST_ROWS_BY_NARROW_GUTTER = 6  # justified type lines its spaces up by chance for a few rows
MOST_TWIN_SEGMENTS = 4
MOST_ADDRESS_LINES = 8
FULL_LINE = 0.8  # of the longest line's width
WRAPPED_SHARE = 0.3  # of a column's lines, which open with a small letter


def column_gutter(rows: list[Row], gutters: list[Gutter], first: int, horizontals: Parallels) -> Gutter | None:
    """`gutters` run through one row, the longest first. None reaches above row `first`."""
    for gutter in [*gutters, *_outer_gutter(rows, gutters[0], first)]:
        spanned = rows[gutter.start : gutter.stop]
        middle = gutter.gap.middle
        is_wide = gutter.gap.width > WIDE_GUTTER * rows[gutter.parted[0]].size
        if len(horizontals.crossing(middle, spanned[0].bottom, spanned[-1].top)) < FEWEST_TABLE_RULES:
            whole = _past_breaks(rows, gutter, horizontals)
            fewest_lines = FEWEST_PROSE_LINES if is_wide else FEWEST_ROWS_BY_NARROW_GUTTER
            if _parts_prose(rows[whole.start : whole.stop], middle, fewest_lines):
                return whole
            if _parts_prose_from_table(spanned, middle):
                return gutter
            if is_wide and _are_twin_blocks([rows[index] for index in gutter.parted], middle):
                return gutter
        if beside_address := _beside_address(rows, gutter, horizontals):
            return beside_address
    return None


def _outer_gutter(rows: list[Row], gutter: Gutter, first: int) -> list[Gutter]:
    """The one to any text that begins lower down, to the left or right of the gutter's first row."""
    index = gutter.parted[0]
    top = rows[index]
    for row in rows[index + 1 : gutter.stop]:
        if row.segments[0].right < top.left:
            return [trace(rows, index, Gap(row.segments[0].right, top.left), first)]
        if row.segments[-1].left > top.right:
            return [trace(rows, index, Gap(top.right, row.segments[-1].left), first)]
    return []


def _past_breaks(rows: list[Row], gutter: Gutter, horizontals: Parallels) -> Gutter:
    """Columns of prose go on below a space that both happen to leave, as they may between their sections."""
    middle = gutter.gap.middle
    upper = gutter
    while upper.stop < len(rows):
        last, following = rows[upper.stop - 1 : upper.stop + 1]
        opening = widest_opening(following, gutter.gap)
        if opening.width < gutter.gap.width / 2 or horizontals.crossing(middle, last.middle, following.middle):
            break
        if not _parts_prose(rows[upper.start : upper.stop], middle, fewest_lines=1):
            break
        upper = trace(rows, upper.stop, opening, first=upper.stop)
        if _parts_prose(rows[upper.start : upper.stop], middle, fewest_lines=1):
            gutter = Gutter(upper.gap, gutter.start, upper.stop, gutter.parted + upper.parted)
    return gutter


def _parts_prose(rows: list[Row], x: float, fewest_lines: int) -> bool:
    return len(rows) >= fewest_lines and all(is_prose(side, fewest_lines) for side in _neighbours(rows, x))


def _parts_prose_from_table(rows: list[Row], x: float) -> bool:
    """A table's wordy column begins anew in each row, but prose beside a table runs on past its rows."""
    if len(rows) < ESTABLISHED_ROWS:
        return False
    sides = [_sides(row, x) for row in rows]
    return _runs_on_past_records(sides) or _runs_on_past_records([(right, left) for left, right in sides])


def _runs_on_past_records(sides: list[tuple[list[Segment], list[Segment]]]) -> bool:
    """Each pair has a row's segments on the side that may be prose, and those on the other."""
    lines = [(words[0], cells) for words, cells in sides if len(words) == 1]
    if len(lines) < ESTABLISHED_ROWS or sum(line.text[0].islower() for line, _ in lines) < WRAPPED_SHARE * len(lines):
        return False
    longest = max(line.right - line.left for line, _ in lines)
    is_full = [line.right - line.left > max(FULL_LINE * longest, SHORTEST_COLUMN * line.size) for line, _ in lines]
    records = [index for index, (_, cells) in enumerate(lines) if len(cells) > 1 and not cells[0].text[0].islower()]
    passed = sum(all(is_full[index - 2 : index + 1]) for index in records if index > 1)
    return passed >= max(FEWEST_PROSE_LINES, len(records) / 2)


def _beside_address(rows: list[Row], gutter: Gutter, horizontals: Parallels) -> Gutter | None:
    """The part of the gutter that has an address on one side and labelled references on the other."""
    middle = gutter.gap.middle
    candidates = range(gutter.parted[0], min(gutter.stop, gutter.parted[0] + MOST_ADDRESS_LINES))
    town = next((index for index in candidates if has_postal_code(rows[index].text)), None)
    if town is None:
        return None
    stop = town + 1
    while stop < gutter.stop and _is_same_block(rows[stop - 1], rows[stop], middle, horizontals):
        stop += 1
    if horizontals.crossing(middle, rows[gutter.parted[0]].middle, rows[town].middle):
        return None
    sides = [_sides(row, middle) for row in rows[max(gutter.start, gutter.parted[0] - 1) : stop]]
    left = [segments for segments, _ in sides if segments]
    right = [segments for _, segments in sides if segments]
    if (_is_address(left) and _are_references(right)) or (_is_address(right) and _are_references(left)):
        return gutter._replace(stop=stop)
    return None


def _is_same_block(upper: Row, lower: Row, x: float, horizontals: Parallels) -> bool:
    return are_close(upper, lower, BLOCK_GAP) and not horizontals.crossing(x, upper.middle, lower.middle)


def _is_address(lines: list[list[Segment]]) -> bool:
    if any(len(line) > 1 for line in lines):
        return False
    towns = [index for index, (line,) in enumerate(lines) if has_postal_code(line.text)]
    # The sender's own address may stand in one line above it.
    return bool(towns) and len(towns) <= 2 and 0 < towns[-1] < MOST_ADDRESS_LINES


def _are_references(lines: list[list[Segment]]) -> bool:
    return len(lines) > 1 and sum(map(_is_reference, lines)) * 2 >= len(lines)


def _is_reference(line: list[Segment]) -> bool:
    """A label, and its value after a colon or a gap."""
    label = line[0].text
    if len(line) > 2 or not label[0].isalpha():
        return False
    return len(line) == 2 or ": " in label or is_figure(label.rpartition(" ")[2])


def _sides(row: Row, x: float) -> tuple[list[Segment], list[Segment]]:
    count = sum(segment.left < x for segment in row.segments)
    return row.segments[:count], row.segments[count:]


def _neighbours(rows: list[Row], x: float) -> tuple[list[Segment], list[Segment]]:
    """In each row, the nearest segment to the left of `x` and the nearest to its right."""
    before: list[Segment] = []
    after: list[Segment] = []
    for row in rows:
        before += [segment for segment in row.segments if segment.left < x][-1:]
        for segment in row.segments:
            if segment.left >= x and not is_marker(segment.text):
                after.append(segment)
                break
    return before, after


def _are_twin_blocks(rows: list[Row], x: float) -> bool:
    """Two signature blocks or two addresses side by side."""
    if len(rows) < 2 or any(len(row.segments) > MOST_TWIN_SEGMENTS for row in rows):
        return False
    left = [" ".join(segment.text for segment in row.segments if segment.left < x) for row in rows]
    right = [" ".join(segment.text for segment in row.segments if segment.left >= x) for row in rows]
    if any(map(is_figure, right)) and count_ending_in_figure(rows) * 2 > len(rows):
        return False
    if any(map(_have_same_label, left, right)):
        return True
    if left[0].endswith(":") and right[0].endswith(":"):
        return True
    are_addresses = any(map(has_postal_code, left)) and any(map(has_postal_code, right))
    return are_addresses and all(len(row.segments) == 2 for row in rows)


def _have_same_label(left: str, right: str) -> bool:
    return ":" in left and left.partition(":")[0] == right.partition(":")[0]


def count_ending_in_figure(rows: list[Row]) -> int:
    return sum(is_figure(row.segments[-1].text) for row in rows)
