"""Reasons to trust a reading less than the rankers do. Most are signs of a field that was not found."""

from collections.abc import Iterator

from pagemill.pipeline.doctypes.invoice.amount_features import looks_like_money
from pagemill.pipeline.doctypes.invoice.balances import Account, Entry
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.sheet import Cell
from pagemill.pipeline.doctypes.invoice.totals import Totals
from pagemill.pipeline.doctypes.invoice.unpayable import is_headed_otherwise
from pagemill.pipeline.types.record import Field

DOUBTFUL = 0.4  # the most confidence that such a field keeps
LONGEST_LABEL = 5  # words


def doubted(fields: dict[str, Field], found: Candidates, totals: Totals, account: Account) -> dict[str, Field]:
    names = set(_doubtful(fields, found, totals, account))
    return {name: _doubtful_field(field) if name in names else field for name, field in fields.items()}


def _doubtful_field(field: Field) -> Field:
    if field.confidence is None or field.confidence <= DOUBTFUL:
        return field
    return field.model_copy(update={"confidence": DOUBTFUL})


def _doubtful(fields: dict[str, Field], found: Candidates, totals: Totals, account: Account) -> Iterator[str]:
    missing = {name for name, field in fields.items() if field.status == "not_found"}
    if "due_date" in missing and any(_is_unanswered_due_date(found, cell) for cell in found.sheet.cells):
        yield "due_date"
    if "tax" in missing and _has_unexplained_tax(found, totals):
        yield "tax"
    if "subtotal" in missing and _has_labelled_amount(found, totals, "sub"):
        yield "subtotal"
    names = [str(fields[name].value) for name in ("vendor_name", "buyer_name") if fields[name].value]
    if is_headed_otherwise(found.sheet, names):
        yield "document_type"
    if not account.balance_after(totals.total.value):
        if fields["document_type"].value == "invoice" and _speaks_of_credit(found, totals):
            yield "document_type"
        paid = {entry.figure.value for entry in account.entries if entry.is_payment}
        owed = {entry.figure.value for entry in account.entries if not entry.is_payment and _is_owed(found, entry)}
        if owed - paid - {totals.total.value}:  # it may be part of what was taken for the total
            yield "total"
        if any(figure.is_negative for figure in totals.total.figures) and max(paid, default=0) > totals.total.value:
            yield "document_type"  # a refund of payments is no credit note


def _speaks_of_credit(found: Candidates, totals: Totals) -> bool:
    """After the total, on its page. Single words, such as "avoir", have other meanings too."""
    sheet = found.sheet
    for total in totals.total.figures:
        said = sheet.worded("in_favour", range(total.first, len(sheet.prose.words)))
        if any(hit.stop - hit.first > 1 and sheet.cell_at(hit.first).page is total.cell.page for hit in said):
            return True
    return False


def _is_owed(found: Candidates, entry: Entry) -> bool:
    return "balance" in found.sheet.cues(found.label_of(entry.figure))


def _is_unanswered_due_date(found: Candidates, cell: Cell) -> bool:
    """A label that asks for a due date, and has neither terms nor "on receipt" for an answer."""
    sheet = found.sheet
    if not sheet.worded("due_date", cell.words[:LONGEST_LABEL]) or len(cell.words) > 2 * LONGEST_LABEL:
        return False
    beside = [other for other in sheet.rows[cell.row] if other.left > cell.left][:1]
    answers = [other.words for other in (cell, *beside, sheet.below(cell)) if other]
    has_terms = any(any(sheet.prose.lexicon.units.find(sheet.prose.words, own.start, own.stop)) for own in answers)
    return not (has_terms or any(sheet.worded("at_once", words) for words in answers))


def _has_unexplained_tax(found: Candidates, totals: Totals) -> bool:
    sheet = found.sheet
    has_gap = totals.net is not None and not totals.adjustments and totals.net != totals.total.value
    if has_gap:
        return "tax" in sheet.cues(range(len(sheet.prose.words)))
    return _has_labelled_amount(found, totals, "tax")


def _has_labelled_amount(found: Candidates, totals: Totals, cue: str) -> bool:
    """One that none of the totals accounts for."""
    known = {0, totals.subtotal.value, totals.tax.value, totals.total.value}
    for figure in found.amounts:
        is_money = looks_like_money(figure) and (figure.has_cents or figure.has_currency)
        if is_money and figure.value not in known and figure not in found.converted:
            label, passed = found.labels.beside(figure.mention)
            cues = found.sheet.cues(label)
            if cue in cues and not (passed or cues & {"net", "registry", "number"} or found.grid.factors(figure)):
                return True
    return False
