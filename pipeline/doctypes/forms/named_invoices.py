"""The invoices that a reminder, a statement or a receipt names: in a table, under a label, or in a sentence."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.doctypes.forms.account import Entry, follows_invoice_word, has_running_balance
from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.invoice.codes import code_of
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.extraction.document_type import ItemList
from pagemill.pipeline.extraction.source import listed
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Evidence, Field

INVOICE_LIST = ItemList(
    columns=["invoice_number", "invoice_date", "amount", "amount_due", "currency"],
    keys={"invoice_number": "text", "invoice_date": "date", "amount": "money", "amount_due": "money"},
    beside=["vendor_name"],
)
UNCONFIRMED = 0.6  # the confidence of a list that no sum confirms
LONGEST_LABEL = 7  # words
LONGEST_MENTION = 30  # words after an invoice's number in which its date and amount may stand
_OF_ANOTHER_NUMBER = frozenset({"buyer", "order", "date", "total", "amount", "address", "contact", "bank", "tax_id"})


class NamedInvoice(NamedTuple):
    """Amounts are negative for a credit note. `left` is what is still open, where the paper says that too."""

    number: Mention
    date: Mention | None
    amount: Decimal | None
    left: Decimal | None
    evidence: list[Evidence]

    @property
    def open(self) -> Decimal:
        return (self.amount if self.left is None else self.left) or Decimal(0)


def named_invoices(paper: Paper, entries: Sequence[Entry]) -> list[NamedInvoice]:
    """Each once. What a table says of one comes before what the text does."""
    by_number: dict[str, NamedInvoice] = {}
    for invoice in [*invoices_in_table(paper, entries), *_in_text(paper, entries)]:
        first = by_number.setdefault(code_of(invoice.number), invoice)
        if first.date is None and invoice.date:
            first = first._replace(date=invoice.date, evidence=first.evidence + invoice.evidence)
        if first.amount is None and invoice.amount:
            first = first._replace(amount=invoice.amount, evidence=first.evidence + invoice.evidence)
        by_number[code_of(invoice.number)] = first
    return list(by_number.values())


def as_field(paper: Paper, invoices: Iterable[NamedInvoice], confidence: float) -> Field:
    items = []
    for invoice in invoices:
        item: dict[str, JsonValue] = {"invoice_number": invoice.number.value}
        if invoice.date and len(invoice.date.readings) == 1:
            item["invoice_date"] = invoice.date.value
        if invoice.amount is not None:
            item["amount"] = paper.money(invoice.amount)
        if invoice.left is not None:
            item["amount_due"] = paper.money(invoice.left)
        items.append((item, list(dict.fromkeys(invoice.evidence))))
    return listed(items, confidence)


def invoices_in_table(paper: Paper, entries: Sequence[Entry]) -> Iterator[NamedInvoice]:
    is_running = has_running_balance(entries)
    for entry in entries:
        if entry.number and entry.kind in ("invoice", "credit_note"):
            left = None if is_running or entry.balance is None else entry.signed(entry.balance)
            amount = entry.signed(entry.amount) if entry.amount else left
            evidence = paper.sheet.evidence(paper.sheet.row_words(entry.row))
            yield NamedInvoice(entry.number, entry.date, amount, left, evidence)


def _in_text(paper: Paper, entries: Sequence[Entry]) -> Iterator[NamedInvoice]:
    sheet = paper.sheet
    listed_rows = {entry.row for entry in entries}
    numbers: list[Mention] = []
    for code in paper.codes:
        if sheet.cell_at(code.first).row in listed_rows:
            continue
        if _is_called_invoice(paper, code) or (numbers and _goes_on_from(paper, numbers[-1], code)):
            numbers.append(code)
    is_the_only_one = len(set(map(code_of, numbers))) == 1
    for number in numbers:
        words = _said_of(paper, number, numbers)
        dates = [day for day in paper.dates if day.first in words and "due" not in _cues_before(paper, day)]
        amounts = [figure for figure in paper.amounts if figure.first in words and not _is_fee(paper, figure)]
        if is_the_only_one:
            dates += [day for day in paper.dates if _is_labelled(paper, day, "date", listed_rows)]
            amounts += [
                figure for figure in paper.amounts if _is_labelled(paper, figure.mention, "amount", listed_rows)
            ]
        cited = [number, *dates[:1], *(figure.mention for figure in amounts[:1])]
        evidence = [piece for mention in cited for piece in sheet.quoted(mention)]
        amount = amounts[0].signed if amounts else None
        yield NamedInvoice(number, next(iter(dates), None), amount, None, evidence)


def _is_called_invoice(paper: Paper, code: Mention) -> bool:
    if follows_invoice_word(paper, code):
        return True
    cell = paper.sheet.cell_at(code.first)
    label = paper.labels.nearest(code)
    cues = paper.cues(label)
    fills_cell = len(cell.words) - (code.stop - code.first) <= 1
    is_beside = label == paper.labels.beside(code).words  # a title is no label of what stands under it
    is_label = len(label) < LONGEST_LABEL and ("number" in cues or (is_beside and len(paper.sheet.trimmed(label)) == 1))
    return fills_cell and is_label and "invoice" in cues and not cues & _OF_ANOTHER_NUMBER


def _goes_on_from(paper: Paper, previous: Mention, code: Mention) -> bool:
    """As the later ones in "invoices A-12 of 3 May, A-15 and A-19": in the same sentence, and of the same shape."""

    def shape(mention: Mention) -> list[str]:
        return ["0" if character.isdigit() else character for character in str(mention.value)]

    sentence = paper.sheet.prose.sentence_at(previous.first)
    is_near = code.first in sentence and code.first - previous.stop < LONGEST_MENTION
    return is_near and paper.is_in_sentence(code) and shape(code) == shape(previous)


def _said_of(paper: Paper, number: Mention, numbers: Sequence[Mention]) -> range:
    """The words after a number, up to the next one or the end of its sentence."""
    sheet = paper.sheet
    stop = sheet.cell_at(number.first).words.stop
    if paper.is_in_sentence(number):
        stop = sheet.prose.sentence_at(number.first).stop
    later = [other.first for other in numbers if other.first > number.first]
    return range(number.stop, min(stop, number.stop + LONGEST_MENTION, *later))


def _cues_before(paper: Paper, mention: Mention) -> set[str]:
    return paper.cues(paper.lead(mention)[-4:])


def _is_fee(paper: Paper, figure: Figure) -> bool:
    return "fee" in paper.meanings(paper.lead(figure.mention)[-4:])


def _is_labelled(paper: Paper, mention: Mention, cue: str, listed_rows: set[int]) -> bool:
    """As "Invoice date" and "Invoice amount" are."""
    if paper.is_in_sentence(mention) or paper.sheet.cell_at(mention.first).row in listed_rows:
        return False
    cues = paper.labels.cues(mention)
    return "invoice" in cues and "due" not in cues and (cue in cues or (cue == "amount" and "total" in cues))
