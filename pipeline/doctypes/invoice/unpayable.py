"""Papers that look like an invoice and are not to be paid as one: what kind they are, and what shows it.

A real invoice may name a quotation, a reminder fee or a receipt. So a title counts by how it stands out beside the
invoice's own, and a sentence by how little else says "invoice".
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple, cast

from pagemill.pipeline.doctypes.invoice.cues import wording_of
from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import Hit, words_of

OtherKind = Literal["receipt", "reminder", "statement", "quote", "purchase_order"]
LONGEST_TITLE = 14  # words
PROMINENT, HEADLINE = 1.15, 1.3  # times the usual type
LARGER = 1.08  # times the invoice's title
_INVOICE = frozenset({"invoice", "credit"})
_CITED = ("quote", "purchase_order")  # the kinds whose numbers an invoice often gives
_LABEL_PARTS = frozenset({"number", "date", "reference"})
_MONEY = re.compile(r"\d[.,]\d\d\d?\b(?![./-]\d)|[$€£¥] ?\d|\d ?[$€£]")
_DATE = re.compile(r"\d[./-]\d\d?[./-]\d\d|\b(19|20)\d\d\b")


class Sign(NamedTuple):
    kind: OtherKind
    quotation: str


class _Title(NamedTuple):
    """A short cell that names a kind of document: an invoice, if `kind` is None."""

    kind: OtherKind | None
    cell: Cell
    is_label: bool  # of a number, a date or a sum
    says_more: bool
    is_prominent: bool

    @property
    def is_heading(self) -> bool:
        return self.is_prominent or not (self.says_more or self.is_label)


def other_kind_of(sheet: Sheet) -> Sign | None:
    """None for an invoice or a credit note."""
    if not sheet.cells:
        return None
    titles = sorted(_titles(sheet), key=lambda title: (not title.is_heading, -round(title.cell.size), title.is_label))
    invoice = next((title for title in titles if title.kind is None), None)
    for title in titles:
        if title.kind and _outranks(sheet, title, invoice):
            return Sign(title.kind, title.cell.text)
    return _stamped(sheet) or _by_wording(sheet, invoice) or _list_of_invoices(sheet, invoice)


def is_headed_otherwise(sheet: Sheet, names: Iterable[str]) -> bool:
    """Whether it has no invoice's heading, but a large one of a kind unknown. `names` are those of the parties."""
    if any(title.kind is None and title.is_heading for title in _titles(sheet)):
        return False
    keys = [name_key(name) for name in names]
    for cell in sheet.cells:
        is_in_head = cell.page is sheet.cells[0].page and cell.top < cell.page.height / 2
        if is_in_head and cell.size > HEADLINE * sheet.usual_size and not _has_money(sheet, cell.row):
            key = name_key(cell.text)
            if len(key) > 4 and not key.isdigit() and not any(key in name or name in key for name in keys):
                return True
    return False


def _titles(sheet: Sheet) -> Iterator[_Title]:
    for cell in sheet.cells:
        if cell.page is not sheet.cells[0].page:
            return
        is_prominent = cell.size > PROMINENT * sheet.usual_size
        is_in_head = cell.top < cell.page.height / 2 and not _has_money(sheet, cell.row)
        if len(cell.words) <= LONGEST_TITLE and (is_prominent or is_in_head):
            yield from _as_title(sheet, cell, is_prominent)


def _as_title(sheet: Sheet, cell: Cell, is_prominent: bool) -> Iterator[_Title]:
    prose, words = sheet.prose, cell.words
    others = _within(wording_of("other_titles").longest(prose.words, words.start, words.stop), words)
    others += _spaced_titles(cell)
    invoices = [hit for hit in sheet.hits(words) if hit.meaning in _INVOICE]
    is_a_firm = any(prose.lexicon.legal_forms.find(prose.words, max(words.start, words.stop - 2), words.stop))
    if is_a_firm or not (others or invoices):
        return
    opening = min([*others, *invoices], key=lambda hit: hit.first)
    labels = [hit for hit in sheet.hits(words) if hit.meaning in _LABEL_PARTS]
    fillers = sheet.worded("title_filler", words)
    known = {index for hit in (*others, *invoices, *labels, *fillers) for index in range(hit.first, hit.stop)}
    rest = [index for index in words if index not in known and _is_a_word(sheet, index)]
    if cell.size <= PROMINENT * sheet.usual_size and any(index < opening.first for index in rest):
        return
    kind = cast(OtherKind, others[0].meaning) if others else None
    if kind in _CITED and opening in invoices:  # "Invoice for quotation 12"
        kind = None
    is_cited = kind in _CITED and prose.words[words.stop - 1][0].isdigit()
    is_label = is_cited or bool(labels) or cell.text.endswith(":") or _has_value(sheet, cell)
    yield _Title(kind, cell, is_label, bool(rest), is_prominent or (cell.bold and _stands_alone(sheet, cell)))


def _within(hits: Iterator[Hit], words: range) -> list[Hit]:
    return [hit for hit in hits if hit.stop <= words.stop]


def _spaced_titles(cell: Cell) -> list[Hit]:
    """Such as "M A H N U N G", where word breaks are lost."""
    if len(cell.words) < 5 or len(cell.text) > 2 * len(cell.words):
        return []
    letters = "".join(words_of(cell.text))
    partings = ([letters[:cut], letters[cut:]] for cut in range(len(letters), 1, -1))
    hits = (hit for parts in partings for hit in wording_of("other_titles").longest(parts))
    whole = (hit for hit in hits if hit.first == 0)
    return [Hit(cell.words.start, cell.words.stop, hit.meaning) for hit in islice(whole, 1)]


def _is_a_word(sheet: Sheet, index: int) -> bool:
    """Not a figure, a month, a mark or the letters of a code, nor the "Subject:" that opens a line."""
    prose = sheet.prose
    word, following = prose.word(index), prose.word(index + 1)
    if not word.isalpha() or word in prose.lexicon.months or sheet.worded("subject", range(index, index + 1)):
        return False
    is_in_code = not prose.gap_before(index + 1) and (following in ("-", "/") or following[:1].isdigit())
    return not (is_in_code and len(word) <= 4)


def _has_money(sheet: Sheet, row: int) -> bool:
    return any(_MONEY.search(cell.text) for cell in sheet.rows[row])


def _has_value(sheet: Sheet, cell: Cell) -> bool:
    """Whether a short figure or code stands next to it, or under it."""
    beside = [other for other in sheet.rows[cell.row] if other.left > cell.left][:1]
    under = sheet.below(cell) if len(sheet.rows[cell.row]) > 1 else None
    values = (other.text for other in (*beside, under) if other and other.text.count(" ") < 2)
    return any(re.search(r"\d", text) for text in values)


def _stands_alone(sheet: Sheet, cell: Cell) -> bool:
    return len(sheet.rows[cell.row]) == 1


def _outranks(sheet: Sheet, title: _Title, invoice: _Title | None) -> bool:
    cell = title.cell
    is_reference = bool(sheet.worded("refers", cell.words[:1])) or ":" in cell.text
    if is_reference and title.kind in _CITED and cell.size <= PROMINENT * sheet.usual_size:
        return False
    if invoice is None:
        return title.is_heading or not (title.says_more or title.kind == "purchase_order")
    if not invoice.is_heading:
        return title.is_heading or (title.kind == "reminder" and _stands_alone(sheet, cell) and ":" not in cell.text)
    if cell.size > LARGER * invoice.cell.size:
        return not title.says_more or invoice.is_label or invoice.says_more
    if title.says_more or not title.is_heading:
        return False
    if title.kind == "reminder":  # under the heading of the invoice that it repeats
        return not any(_has_money(sheet, row) for row in range(cell.row))
    is_as_large = LARGER * cell.size > invoice.cell.size
    return is_as_large and cell.row < invoice.cell.row and not title.is_label


def _stamped(sheet: Sheet) -> Sign | None:
    """A watermark is in no cell."""
    page = sheet.cells[0].page
    for text in (page.text[block.start : block.end] for block in page.blocks if block.kind == "watermark"):
        words = words_of(text)
        if any(hit.meaning == "pro_forma" for hit in wording_of("other_wording").find(words)):
            return Sign("quote", text)
        for hit in wording_of("other_titles").longest(words):
            if hit.stop - hit.first == len(words):
                return Sign(cast(OtherKind, hit.meaning), text)
    return None


def _by_wording(sheet: Sheet, invoice: _Title | None) -> Sign | None:
    said = defaultdict(list)
    for hit in wording_of("other_wording").longest(sheet.prose.words):
        # Later pages may hold terms of sale, which speak of all these things.
        if sheet.cell_at(hit.first).page is sheet.cells[0].page or hit.meaning == "denial":
            said[hit.meaning].append(hit)
    pro_formas = [hit for hit in said.pop("pro_forma", ()) if not _is_only_cited(sheet, hit, invoice)]
    denials = said.pop("denial", [])
    if pro_formas:
        return Sign("quote", sheet.cell_at(pro_formas[0].first).text)
    kind = cast(OtherKind, max(said, key=lambda kind: len(said[kind]), default="quote"))
    if denials:
        return Sign(kind if len(said[kind]) > 1 else "quote", sheet.cell_at(denials[0].first).text)
    needed = 1
    if invoice:
        needed = 3 if invoice.is_heading else 2
    if len({sheet.prose.printed(hit.first, hit.stop).lower() for hit in said[kind]}) >= needed:
        return Sign(kind, sheet.cell_at(said[kind][0].first).text)
    return None


def _is_only_cited(sheet: Sheet, hit: Hit, invoice: _Title | None) -> bool:
    """As in "Deposit paid on our pro forma PF-12", by an invoice that has a heading of its own."""
    cell = sheet.cell_at(hit.first)
    if invoice is None or cell.size > PROMINENT * sheet.usual_size:
        return False
    is_in_sentence = hit.first > cell.words.start + 1
    if _has_money(sheet, cell.row) or (is_in_sentence and sheet.worded("refers", range(hit.first - 2, hit.first))):
        return True
    return (_has_other_number(sheet, hit) or _has_value(sheet, cell)) and _has_own_number(sheet, cell)


def _has_other_number(sheet: Sheet, hit: Hit) -> bool:
    """Whether a number follows that the paper gives nowhere else, as it would its own."""
    words = sheet.prose.words
    for index in range(hit.stop, sheet.cell_at(hit.first).words.stop):
        if words[index][0].isdigit():
            return words.count(words[index]) == 1
        if _is_a_word(sheet, index) and not sheet.cues(range(index, index + 1)) & (_INVOICE | _LABEL_PARTS):
            break
    return False


def _has_own_number(sheet: Sheet, cited: Cell) -> bool:
    for cell in sheet.cells:
        cues = sheet.cues(cell.words)
        is_numbered = "number" in cues or any(map(str.isdigit, cell.text))
        if cell is not cited and len(cell.words) <= LONGEST_TITLE and cues & _INVOICE and is_numbered:
            return True
    return False


def _list_of_invoices(sheet: Sheet, invoice: _Title | None) -> Sign | None:
    """A statement under any other name: rows that each give an invoice with its date and its amount."""
    if invoice and invoice.is_heading:
        return None
    listed = []
    for row, cells in enumerate(sheet.rows):
        cues = sheet.cues(sheet.row_words(row))
        if "invoice" in cues and not cues & {"total", "due"} and len(cells) > 1 and _has_money(sheet, row):
            listed.append(" ".join(cell.text for cell in cells))
    dated = [text for text in listed if _DATE.search(text)]
    return Sign("statement", dated[0]) if len(dated) > 1 else None
