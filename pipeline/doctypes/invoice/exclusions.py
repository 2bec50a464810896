"""What cannot be a field's value, whatever its ranker says."""

from collections.abc import Sequence

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.terms import clause_around
from pagemill.pipeline.text.identifiers import is_vat_number
from pagemill.pipeline.text.prose import Mention

STAMP_REACH = 5  # font sizes above and below the word that gives a stamp away


def added_on_receipt(sheet: Sheet) -> set[Cell]:
    """What the buyer's mail room added: a stamp that speaks of receipt, or such a line at a page's top or foot."""
    added: set[Cell] = set()
    for hit in sheet.worded("intake", sheet.all_words):
        cell = sheet.cell_at(hit.first)
        on_page = [other for other in sheet.cells if other.page is cell.page]
        if sheet.is_stamped(cell):
            near = (other for other in on_page if abs(other.top - cell.top) < STAMP_REACH * cell.size)
            added.update(filter(sheet.is_stamped, near))
        elif cell.row in (on_page[0].row, on_page[-1].row):
            added.update(other for other in sheet.rows[cell.row] if other.left >= cell.left)
    return added


def is_no_invoice_number(sheet: Sheet, labels: Labels, code: Mention, dates: Sequence[Mention]) -> bool:
    """A VAT number, a date, or a number together with the date that stands beside it."""
    text = str(code.value)
    if is_vat_number(text):
        cues = labels.cues(code)
        if "tax" in cues and "invoice" not in cues:
            return True
    if " " not in text and text[:4].isdecimal():  # some do number their invoices 2026-05-19
        return False
    return any(sheet.prose.gap_before(day.first) for day in dates if code.first <= day.first < code.stop)


def is_a_number(sheet: Sheet, day: Mention) -> bool:
    """As in "Invoice # 2026-05-19"."""
    return sheet.prose.word(day.first - 1) == "#"


def ends_a_discount(sheet: Sheet, day: Mention, dates: Sequence[Mention]) -> bool:
    """As in "2% off if paid by 3 May", and not "ohne Skonto bis 3. Mai"."""
    cell = sheet.cell_at(day.first).words
    if not sheet.worded("early_payment", cell):
        return False
    before, after = clause_around(sheet, range(day.first, day.stop))
    is_the_last = all(str(other.value) <= str(day.value) for other in dates)
    clause = [*before, day.first] if is_the_last else [*before, day.first, *after]
    words = range(max(min(clause), cell.start), min(max(clause) + 1, cell.stop))
    return bool(sheet.worded("early_payment", words)) and not sheet.worded("in_full", words)


def is_for_early_payment(sheet: Sheet, figure: Figure) -> bool:
    """What would be left after a discount for paying early."""
    before = range(sheet.row_words(figure.cell.row).start, figure.first)
    return bool(sheet.worded("early_payment", before))
