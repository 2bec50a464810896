"""What the buyer's mail room added to an invoice. Its date, its number and its name are not the invoice's."""

from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet


def added_on_receipt(sheet: Sheet) -> set[Cell]:
    """A stamp that speaks of receipt or scanning, or such a line at the top or the foot of a page."""
    added: set[Cell] = set()
    for hit in sheet.worded("intake", range(len(sheet.prose.words))):
        cell = sheet.cell_at(hit.first)
        rows = [row for row in sheet.rows if row[0].page is cell.page]
        if sheet.is_stamped(cell):
            near = (other for row in rows for other in row if abs(other.top - cell.top) < 5 * cell.size)
            added.update(filter(sheet.is_stamped, near))
        elif cell in rows[0] or cell in rows[-1]:
            added.update(other for other in sheet.rows[cell.row] if other.left >= cell.left)
    return added
