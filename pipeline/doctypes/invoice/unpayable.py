"""Papers that look like an invoice and are not to be paid as one: what kind they are, and what shows it.

A real invoice may name a quotation, a reminder fee or a receipt. So a title counts by how it stands out beside the
invoice's own, and a sentence by how little else says "invoice".
"""

import re
import weakref
from collections import defaultdict
from functools import cached_property
from typing import Literal, NamedTuple, cast

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.cues import wording_of
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.till_roll import TillSigns, till_signs
from pagemill.pipeline.doctypes.invoice.titles import (
    CITED_KINDS,
    INVOICE_CUES,
    LABEL_CUES,
    LONGEST_TITLE,
    OtherKind,
    Title,
    has_value,
    is_a_word,
    is_alone_in_row,
    is_large,
    row_has_money,
    titles_on,
)
from pagemill.pipeline.extraction.source import cached_per_source
from pagemill.pipeline.text.words import Hit, words_of

# "paid" is a stamp or a line that may as well stand on an invoice. A "tax_denial" is "This is not a VAT invoice".
Sign = Literal["title", "watermark", "paid", "till", "pro_forma", "denial", "tax_denial", "wording", "list"]
MOST_CELLS_IN_HEAD = 3  # of the row that a heading stands in
LARGER = 1.08  # times the invoice's title
# How many different phrases of another kind it takes, by what the paper says of being an invoice.
PHRASES_AGAINST_NOTHING = 1
PHRASES_AGAINST_A_MENTION = 2
PHRASES_AGAINST_A_HEADING = 3
_DENIALS: tuple[Sign, ...] = ("denial", "tax_denial")
_WORDED_KINDS: tuple[OtherKind, ...] = ("reminder", "statement", "quote", "purchase_order", "receipt")
_DATE = re.compile(r"\d[./-]\d\d?[./-]\d\d|\b(19|20)\d\d\b")


class Unpayable(NamedTuple):
    kind: OtherKind
    quotation: str
    shown_by: Sign
    cell: Cell | None = None
    title: Title | None = None


def other_kind_of(sheet: Sheet) -> Unpayable | None:
    """None for an invoice or a credit note."""
    return signs_on(sheet).other_kind


class Signs:
    """What a sheet's first page shows of its kind. `invoice` is the most prominent title that names an invoice."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.titles = sorted(titles_on(sheet), key=_most_prominent_first)
        self.invoice = next((title for title in self.titles if title.kind is None), None)
        self.heading = self.invoice if self.invoice and _heads_the_page(sheet, self.invoice) else None
        self._said: dict[str, list[Hit]] = defaultdict(list)
        for hit in wording_of("other_wording").longest(sheet.prose.words):
            # Later pages may hold terms of sale, which speak of all these things.
            counts = sheet.cell_at(hit.first).page is sheet.cells[0].page or hit.meaning in _DENIALS
            if counts and (hit.meaning not in _WORDED_KINDS or sheet.is_one_text(hit.first, hit.stop)):
                self._said[hit.meaning].append(hit)

    @cached_property
    def other_kind(self) -> Unpayable | None:
        if not self.sheet.cells:
            return None
        titled = self._by_title() or self._by_watermark()
        if titled and titled.kind != "receipt":
            return titled
        return self._by_till() or titled or self._by_wording() or self._by_list() or self._by_cash()

    @cached_property
    def till(self) -> TillSigns:
        return till_signs(self.sheet)

    @property
    def is_denied(self) -> bool:
        """Whether it says "This is not an invoice", or the like."""
        return any(self._said[meaning] for meaning in _DENIALS)

    def phrases(self, kind: str) -> set[str]:
        """The different ones that it has, of those that are typical of a kind."""
        return {self.sheet.prose.printed(hit.first, hit.stop).lower() for hit in self._said[kind]}

    def says(self, meaning: str, cell: Cell) -> bool:
        return any(hit.first in cell.words for hit in self._said[meaning])

    @cached_property
    def listed_invoice(self) -> str | None:
        """The first of several rows that each give an invoice with its date and its amount."""
        sheet = self.sheet
        entries = []
        for row, cells in enumerate(sheet.rows):
            cues = sheet.row_cues(row)
            if "invoice" in cues and not cues & {"total", "due"} and len(cells) > 1 and row_has_money(sheet, row):
                entries.append(sheet.row_text(row))
        dated = list(filter(_DATE.search, entries))
        return dated[0] if len(dated) > 1 else None

    def _by_title(self) -> Unpayable | None:
        """A remittance slip may be headed as large as the statement that it is part of."""
        for title in sorted(self.titles, key=lambda title: title.kind == "other" and not self._is_first(title)):
            is_named_by_label = title.kind == "quote" and self.invoice is None and self.phrases("quote")
            if title.kind and (is_named_by_label or _outranks(self.sheet, title, self.invoice)):
                shown_by: Sign = "paid" if title.kind == "receipt" and self.says("stamp", title.cell) else "title"
                return Unpayable(title.kind, title.cell.text, shown_by, title.cell, title)
        return None

    def _is_first(self, title: Title) -> bool:
        return all(title.cell.row < other.cell.row for other in self.titles if other is not title and other.is_plain)

    def _by_watermark(self) -> Unpayable | None:
        """A watermark is in no cell."""
        page = self.sheet.cells[0].page
        watermarks = [page.text[block.start : block.end] for block in page.blocks if block.kind == "watermark"]
        for text in watermarks:
            words = words_of(text)
            said = {hit.meaning for hit in wording_of("other_wording").find(words)}
            if "pro_forma" in said:
                return Unpayable("quote", text, "pro_forma")
            for hit in wording_of("other_titles").longest(words):
                if hit.stop - hit.first == len(words):
                    return Unpayable(cast(OtherKind, hit.meaning), text, "paid" if "stamp" in said else "watermark")
        return None

    def _by_till(self) -> Unpayable | None:
        """What a till charges to an account is an invoice."""
        till = self.till
        if not till.may_be_from_a_till or (till.on_account and not till.payment):
            return None
        is_sure = till.is_from_a_till and (till.gives_change or not till.on_account)
        shown_by: Sign = "till" if is_sure else "paid"
        return Unpayable("receipt", till.payment or self.sheet.row_text(0), shown_by)

    def _by_wording(self) -> Unpayable | None:
        def shown(kind: OtherKind, sign: Sign, hit: Hit) -> Unpayable:
            cell = self.sheet.cell_at(hit.first)
            return Unpayable(kind, cell.text, sign, cell)

        for hit in sorted(self._said["pro_forma"], key=lambda hit: -self.sheet.cell_at(hit.first).size):
            if not _is_only_cited(self.sheet, hit, self.invoice):
                return shown("quote", "pro_forma", hit)
        kind = max(_WORDED_KINDS, key=lambda kind: len(self.phrases(kind)))
        phrases = len(self.phrases(kind))
        for sign in _DENIALS:
            if self._said[sign]:
                return shown(kind if phrases else "other", sign, self._said[sign][0])
        return shown(kind, "wording", self._said[kind][0]) if phrases >= _phrases_needed(self.invoice) else None

    def _by_list(self) -> Unpayable | None:
        """A statement under any other name."""
        if self.heading or not self.listed_invoice:
            return None
        return Unpayable("statement", self.listed_invoice, "list")

    def _by_cash(self) -> Unpayable | None:
        row = self.till.paid_in_cash
        return Unpayable("receipt", row, "paid") if row and not self.till.on_account else None


@cached_per_source
def signs_on(sheet: Sheet) -> Signs:
    return Signs(weakref.proxy(sheet))  # the sheet keeps them, and a cycle would leave it to the garbage collector


def _most_prominent_first(title: Title) -> tuple[bool, int, bool]:
    return not title.is_heading, -round(title.cell.size), title.is_label


def _heads_the_page(sheet: Sheet, title: Title) -> bool:
    """And not just a column."""
    return title.is_heading and (is_large(sheet, title.cell) or len(sheet.rows[title.cell.row]) <= MOST_CELLS_IN_HEAD)


def _outranks(sheet: Sheet, title: Title, invoice: Title | None) -> bool:
    cell = title.cell
    is_reference = bool(sheet.worded("refers", cell.words[:1])) or ":" in cell.text
    if is_reference and title.kind in CITED_KINDS and not is_large(sheet, cell):
        return False
    if title.kind == "other" and invoice and not is_large(sheet, cell):  # it may list its lines by delivery note
        return False
    if invoice is None:
        return title.is_heading or not (title.says_more or title.kind in ("purchase_order", "other"))
    if not invoice.is_heading:
        return title.is_heading or (title.kind == "reminder" and is_alone_in_row(sheet, cell) and ":" not in cell.text)
    if cell.size > LARGER * invoice.cell.size:
        return not title.says_more or invoice.is_label or invoice.says_more
    if title.says_more or not title.is_heading:
        return False
    if title.kind == "reminder":  # under the heading of the invoice that it repeats
        return not any(row_has_money(sheet, row) for row in range(cell.row))
    is_as_large = LARGER * cell.size > invoice.cell.size
    return is_as_large and cell.row < invoice.cell.row and not title.is_label


def _phrases_needed(invoice: Title | None) -> int:
    if invoice is None:
        return PHRASES_AGAINST_NOTHING
    return PHRASES_AGAINST_A_HEADING if invoice.is_heading else PHRASES_AGAINST_A_MENTION


def _is_only_cited(sheet: Sheet, hit: Hit, invoice: Title | None) -> bool:
    """As in "Deposit paid on our pro forma PF-12", by an invoice that has a heading of its own."""
    cell = sheet.cell_at(hit.first)
    if invoice is None or is_large(sheet, cell):
        return False
    is_in_sentence = hit.first > cell.words.start + 1
    if row_has_money(sheet, cell.row) or (is_in_sentence and sheet.worded("refers", range(hit.first - 2, hit.first))):
        return True
    return (_has_other_number(sheet, hit) or has_value(sheet, cell)) and _has_own_number(sheet, cell)


def _has_other_number(sheet: Sheet, hit: Hit) -> bool:
    """Whether a number follows that the paper gives nowhere else, as it would its own."""
    words = sheet.prose.words
    for index in range(hit.stop, sheet.cell_at(hit.first).words.stop):
        if words[index][0].isdigit():
            return words.count(words[index]) == 1
        if is_a_word(sheet, index) and not sheet.cues(range(index, index + 1)) & (INVOICE_CUES | LABEL_CUES):
            break
    return False


def _has_own_number(sheet: Sheet, cited: Cell) -> bool:
    for cell in sheet.cells:
        cues = sheet.cues(cell.words)
        is_numbered = "number" in cues or any(map(str.isdigit, cell.text))
        if cell is not cited and len(cell.words) <= LONGEST_TITLE and cues & INVOICE_CUES and is_numbered:
            return True
    return False
