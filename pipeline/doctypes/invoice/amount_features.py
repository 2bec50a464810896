"""Features of an invoice's figures: as totals, and as the amounts of its lines."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from decimal import Decimal
from itertools import combinations

from pagemill.pipeline.doctypes.invoice.features import Labels, described, has_letters
from pagemill.pipeline.doctypes.invoice.figures import Figure, Rounding
from pagemill.pipeline.doctypes.invoice.grid import Grid
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.steps import step

MOST_COMPARED = 60  # of the largest amounts, whose sums are tried
HIGHEST_RATE = Decimal("0.28")


def arithmetic_roles(figures: Sequence[Figure], rounding: Rounding) -> dict[Decimal, set[str]]:
    """What each value could be, by sums alone."""
    rates = {figure.value / 100 for figure in figures if figure.is_percent and 0 < figure.value < 40}
    values = sorted({figure.value for figure in figures if looks_like_money(figure) and figure.value})
    roles, known = defaultdict(set), set(values)
    for small, large in combinations(values[-MOST_COMPARED:], 2):
        is_rated = any(rounding.is_close(small, large * rate) for rate in rates)
        if is_rated:
            roles[small].add("share")
            roles[large].add("base")
        if small + large in known:
            kind = "rated" if is_rated else "plausible" if small <= large * HIGHEST_RATE else "any"
            for value, role in ((small, "small"), (large, "large"), (small + large, "sum")):
                roles[value].add(f"{role} {kind}")
    return roles


def looks_like_money(figure: Figure) -> bool:
    is_alone = len(figure.cell.words) - (figure.stop - figure.first) <= 1
    is_no_code = bool(figure.decimals) or figure.value < 1000 or not figure.cell.text.isdigit()
    is_bare_sum = is_alone and figure.value < 10**8 and is_no_code
    return not figure.is_percent and (figure.has_currency or figure.has_cents or is_bare_sum)


def _looks(figure: Figure, has_cents: bool) -> list[str]:
    return [
        f"decimals {2 if figure.has_cents else min(figure.decimals, 3)} {has_cents}",
        f"currency {figure.has_currency}",
        f"money {looks_like_money(figure)}",
        f"zero {not figure.value}",
        f"negative {figure.is_negative}",
    ]


def total_features(sheet: Sheet, labels: Labels, grid: Grid, amounts: Sequence[Figure]) -> list[list[str]]:
    roles = arithmetic_roles(grid.figures, grid.rounding)
    money = [figure for figure in amounts if looks_like_money(figure)]
    values, counts = sorted({figure.value for figure in money}), Counter(figure.value for figure in money)
    rows = sorted({figure.cell.row for figure in money})
    listed = []
    for figure in amounts:
        row = figure.cell.row
        larger = len(values) - bisect_left(values, figure.value) - 1
        share = float(figure.value / values[-1]) if values and values[-1] else 0
        in_row = [other for other in grid.figures_in(row) if not other.is_percent]
        previous, following = (
            sheet.cues(sheet.row_words(near)) if 0 <= near < len(sheet.rows) else set() for near in (row - 1, row + 1)
        )
        listed.append(
            [
                *labels.features(figure.mention),
                *_looks(figure, grid.has_cents),
                *(f"role {role}" for role in roles.get(figure.value, ["none"])),
                *(f"column sum {own}" for own in [figure.value in grid.column_sums]),
                f"summed {figure in grid.summed} sum {figure in grid.sums} {min(len(in_row), 3)}",
                f"part of a larger {_is_part(figure, roles)}",
                f"larger {step(larger + 1)}",
                f"share {sum(share > bound for bound in (0.03, 0.22, 0.6, 0.99))}",
                f"repeats {step(counts[figure.value])}",
                f"rows after {step(len(rows) - bisect_left(rows, row))}",
                f"in row {min(len(in_row), 4)} last {figure is in_row[-1]}",
                f"percent in row {len(in_row) < len(grid.figures_in(row))}",
                f"product {grid.factors(figure) is not None}",
                *(f"previous {cue}" for cue in previous & _SUMMING),
                *(f"next {cue}" for cue in following & _SUMMING),
            ]
        )
    return listed


def _is_part(figure: Figure, roles: dict[Decimal, set[str]]) -> bool:
    """Whether it and another sum of net and tax come to a printed figure, as two tax rates' own totals do."""
    sums = [value for value, own in roles.items() if own & {"sum rated", "sum plausible"}]
    return figure.value in sums and any(figure.value + other in sums for other in sums if other != figure.value)


_SUMMING = frozenset("total sub net gross tax due balance paid discount shipping withheld carried".split())


def line_features(sheet: Sheet, grid: Grid, figure: Figure, ignored: frozenset[int]) -> list[str]:
    row, cell = figure.cell.row, figure.cell
    in_row = [other for other in grid.figures_in(row) if not other.is_percent]
    money = [other for other in in_row if looks_like_money(other)]
    texts = [other for other in sheet.rows[row] if has_letters(sheet, other.words, ignored)]
    text = max(texts, key=lambda other: len(other.text), default=None)
    heading, header = grid.heading(figure.mention), grid.header_over(row)
    closings = grid.closings_between(header, row)
    after = sum(other.first > figure.first for other in money)
    is_product = grid.factors(figure) is not None
    summing = sorted(sheet.cues(sheet.row_words(row)) & _SUMMING)
    is_counted = len(in_row) > 1 and in_row[0].cell is sheet.rows[row][0] and not in_row[0].decimals
    is_indented = bool(text) and texts[0].left > 0.35 * cell.page.width
    return [
        "bias",
        *_looks(figure, grid.has_cents),
        *described(sheet, "heading", heading),
        *(described(sheet, "text", text.words[:6]) if text else ["no text"]),
        *(f"row {cue} {len(money) > 1}" for cue in summing),
        *(f"row opens {cue}" for cue in (sheet.cues(texts[0].words[:2]) & _SUMMING if texts else ())),
        f"after {min(after, 3)} of {min(len(money), 4)}",
        f"after {min(after, 2)} headed {bool(heading)}",
        f"product {is_product} {min(after, 2)}",
        f"factor {any(figure in (grid.factors(other) or ()) for other in money)}",
        f"header {header is not None} closed {min(closings, 2)}",
        f"closed {min(closings, 2)} {is_product} {bool(summing)}",
        f"indented {is_indented} {bool(summing)}",
        f"cells {min(len(sheet.rows[row]), 6)}",
        f"in text {step(len(cell.words) - (figure.stop - figure.first))}",
        f"summed {figure in grid.summed} {bool(summing)}",
        f"sum of those above {figure in grid.sums}",
        f"right {min(4, int(5 * sheet.edges(figure.mention)[1] / grid.width))}",
        f"bold {cell.bold}",
        f"kin {grid.kinship(figure)} {is_product}",
        f"kin {grid.kinship(figure)} closed {min(closings, 1)} {bool(summing)}",
        f"follows a sum {grid.follows_a_sum(row)} {is_product}",
        f"opens with a count {is_counted}",
        f"before header {header is None and bool(grid.headers)}",
    ]
