"""A receipt's rows that have an amount, and the part that each plays in its sums."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import StrEnum, auto
from itertools import groupby, pairwise
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cues import covered_by
from pagemill.pipeline.doctypes.invoice.figures import Figure, figures_on
from pagemill.pipeline.doctypes.receipt.slip import Slip
from pagemill.pipeline.text.currencies import USUAL_DECIMALS
from pagemill.pipeline.text.prose import Mention

LAST_ROWS = 120  # with a figure; the sums of a long receipt stand at its end
FEWEST_WITH_CENTS = 2  # figures, on a receipt whose amounts have cents
# "79. 35", ".65" and "105,.00"; and "21 20" at the end of a cell.
_BROKEN = re.compile(
    r"(?<![\d.,:/])(?P<whole>\d{1,5})?(?: ?[.,]{1,2} ?|(?<=\d) (?=\d\d\D{0,4}$))(?P<cents>\d\d)(?![.,:/-]?\d)"
)


class Role(StrEnum):
    ITEM = auto()
    SUBTOTAL = auto()
    DISCOUNT = auto()
    CHARGE = auto()
    TAX = auto()
    ROUNDING = auto()
    TOTAL = auto()
    PAYMENT = auto()
    CHANGE = auto()
    TAX_TABLE = auto()
    ASIDE = auto()


class Entry(NamedTuple):
    row: int
    role: Role
    meanings: frozenset[str]
    figures: list[Figure]
    rates: list[Decimal]

    @property
    def amount(self) -> Figure:
        return self.figures[-1]


def entries_on(slip: Slip, dates: Sequence[Mention]) -> list[Entry]:
    figures = _figures(slip, dates)
    has_cents = sum(figure.has_cents for figure in figures) >= FEWEST_WITH_CENTS
    entries: list[Entry] = []
    rows = [list(group) for _, group in groupby(figures, lambda figure: figure.cell.row)]
    for in_row in rows[-LAST_ROWS:]:
        row = in_row[0].cell.row
        amounts = [figure for figure in in_row if _is_an_amount(figure, has_cents)]
        if not amounts:
            continue
        meanings = _label_meanings(slip, amounts[-1])
        is_tabled = len(amounts) > 1 and _is_in_tax_table(slip, row, entries)
        role = Role.TAX_TABLE if is_tabled else _role(meanings, entries, len(in_row))
        rates = [figure.value for figure in in_row if figure.is_percent or (is_tabled and figure is not in_row[-1])]
        entries.append(Entry(row, role, meanings, amounts, rates))
    return entries


def prices_in(text: str) -> list[Decimal]:
    """The prices in a few words that OCR has read again."""
    ungrouped = re.sub(r"(?<=\d)[.,'](?=\d{3}[.,])", "", text)
    return [_value_of(match) for match in _BROKEN.finditer(ungrouped)]


def _is_an_amount(figure: Figure, receipt_has_cents: bool) -> bool:
    return not figure.is_percent and (figure.decimals >= USUAL_DECIMALS or figure.has_currency or not receipt_has_cents)


def _figures(slip: Slip, dates: Sequence[Mention]) -> list[Figure]:
    whole = figures_on(slip.sheet, dates, slip.currency)
    sound = covered_by([*dates, *(figure.mention for figure in whole if figure.decimals)])
    mended = [figure for figure in _broken_figures(slip) if sound.isdisjoint(range(figure.first, figure.stop))]
    taken = covered_by(figure.mention for figure in mended)
    kept = [figure for figure in whole if figure.first not in taken]
    return sorted([*mended, *kept], key=lambda figure: figure.first)


def _broken_figures(slip: Slip) -> Iterator[Figure]:
    """Amounts without a leading zero, and those whose decimal mark was read as a gap or has one beside it."""
    prose = slip.sheet.prose
    for cell in slip.sheet.cells:
        if not cell.words:
            continue
        start, end = prose.offsets(cell.words.start, cell.words.stop)
        for match in _BROKEN.finditer(prose.text, start, end):
            has_mark = not match[0].replace(" ", "").isdecimal()
            is_after_abbreviation = not match["whole"] and match[0][1] == " "  # "No. 12"
            if is_after_abbreviation or not (has_mark or cell.page.route != "native"):
                continue
            first = prose.index_at(match.end() - len(match[0].lstrip()))
            stop = prose.index_at(match.end() - 1) + 1
            yield Figure(
                first=first,
                stop=stop,
                cell=cell,
                value=_value_of(match),
                decimals=USUAL_DECIMALS,
                has_cents=True,
                is_negative=prose.word(first - 1) == "-",
                is_percent=prose.word(stop) == "%",
                currency_word=None,
            )


def _value_of(match: re.Match[str]) -> Decimal:
    return Decimal(f"{match['whole'] or 0}.{match['cents']}")


def _label_meanings(slip: Slip, figure: Figure) -> frozenset[str]:
    """What its row's words mean, less a count that shares it: "Qty 4   Total 52.80".

    A label that stands alone in its row serves the next.
    """
    row = figure.cell.row
    cells = [cell for cell in slip.sheet.rows[row] if cell.words.start < figure.first]
    for before, cell in reversed(list(pairwise(cells))):
        meanings = slip.meanings(range(cell.words.start, figure.first))
        if meanings & {"total", "due", "subtotal", "rounding", "discount"} and any(map(str.isdigit, before.text)):
            return meanings
    meanings = slip.row_meanings(row)
    is_bare = not slip.labels.beside(figure.mention).words
    if is_bare and not meanings and row > 0 and not slip.has_price(row - 1):
        return slip.row_meanings(row - 1)
    return meanings


def _is_in_tax_table(slip: Slip, row: int, before: Sequence[Entry]) -> bool:
    """A row of several amounts, after the items, that names a tax or stands under a heading which does."""
    if all(entry.role in (Role.ITEM, Role.DISCOUNT, Role.ASIDE) for entry in before):
        return False
    headings = [slip.row_meanings(above) for above in range(before[-1].row + 1, row + 1)]
    return before[-1].role is Role.TAX_TABLE or any(meanings & {"tax", "tax_table"} for meanings in headings)


def _role(meanings: frozenset[str], before: Sequence[Entry], figure_count: int) -> Role:
    is_a_sum = bool(meanings & {"total", "due", "subtotal"})
    is_paid = any(entry.role is Role.PAYMENT for entry in before)
    if "change" in meanings or ("balance" in meanings and is_paid and "voucher" not in meanings):
        return Role.CHANGE
    if "aside" in meanings:
        return Role.ASIDE
    if "count" in meanings:  # "Total 3 items 12.00", or only "Total quantity 3.00"
        return Role.SUBTOTAL if is_a_sum and figure_count > 1 else Role.ASIDE
    if "rounding" in meanings and not is_a_sum:
        return Role.ROUNDING
    if "discount" in meanings and "due" not in meanings:
        return Role.DISCOUNT
    names_a_tax = "tax" in meanings and "gross" not in meanings
    if meanings & {"service", "tip"} and not (is_a_sum or names_a_tax):
        return Role.CHARGE
    if meanings & {"subtotal", "net"}:
        return Role.SUBTOTAL
    if "tax" in meanings and not (is_a_sum and meanings & {"gross", "due"}):
        return Role.TAX
    if meanings & {"cash", "card", "voucher", "paid"} and "due" not in meanings:
        return Role.PAYMENT
    return Role.TOTAL if is_a_sum or "balance" in meanings else Role.ITEM
