"""The cells on a first page that name a kind of document, and how each stands out."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.cues import covered_by, wording_of
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.codes import LONGEST_PREFIX
from pagemill.pipeline.extraction.source import cached_per_source
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit, words_of

OtherKind = Literal["receipt", "reminder", "statement", "quote", "purchase_order", "other"]  # such as a payslip
LONGEST_TITLE = 14  # words
LARGE = 1.15  # times the usual type
HEADLINE = 1.3
SHORTEST_HEADLINE = 5  # letters
INVOICE_CUES = frozenset({"invoice", "credit"})
LABEL_CUES = frozenset({"number", "date", "reference"})
CITED_KINDS = ("quote", "purchase_order", "other")  # whose numbers an invoice often gives
_MONEY = re.compile(r"\d[.,]\d\d\d?\b(?![./-]\d)|[$€£¥] ?\d|\d ?[$€£]")


class Title(NamedTuple):
    """A short cell that names a kind of document: an invoice, if `kind` is None."""

    kind: OtherKind | None
    cell: Cell
    is_label: bool  # of a number, a date or a sum
    says_more: bool
    is_prominent: bool
    names_invoice: bool  # beside another kind: "Invoice / Receipt"

    @property
    def is_plain(self) -> bool:
        return self.is_heading and not self.says_more

    @property
    def is_heading(self) -> bool:
        return self.is_prominent or not (self.says_more or self.is_label)


def in_words(kind: OtherKind) -> str:
    return "a document of another kind" if kind == "other" else f"a {kind.replace('_', ' ')}"


@cached_per_source
def titles_on(sheet: Sheet) -> list[Title]:
    short = (cell for cell in _cells_that_name_a_kind(sheet) if len(cell.words) <= LONGEST_TITLE)
    placed = (cell for cell in short if is_large(sheet, cell) or _is_in_head(sheet, cell))
    return [title for cell in placed if (title := _as_title(sheet, cell))]


def has_unknown_heading(sheet: Sheet, parties: Iterable[str]) -> bool:
    """Whether it has no invoice's heading, but a large one that is no party's name either."""
    if any(title.kind is None and title.is_heading for title in titles_on(sheet)):
        return False
    names = [name_key(party) for party in parties]
    for cell in _first_page_cells(sheet):
        if cell.size > HEADLINE * sheet.usual_size and _is_in_head(sheet, cell):
            key = name_key(cell.text)
            is_a_party = any(key in name or name in key for name in names)
            if len(key) >= SHORTEST_HEADLINE and not key.isdigit() and not is_a_party:
                return True
    return False


def is_large(sheet: Sheet, cell: Cell) -> bool:
    return cell.size > LARGE * sheet.usual_size


def is_alone_in_row(sheet: Sheet, cell: Cell) -> bool:
    return len(sheet.rows[cell.row]) == 1


def row_has_money(sheet: Sheet, row: int) -> bool:
    return any(_MONEY.search(cell.text) for cell in sheet.rows[row])


def has_value(sheet: Sheet, cell: Cell) -> bool:
    """Whether a short figure or code stands next to it, or under it."""
    if is_alone_in_row(sheet, cell):
        return False
    neighbours = (other.text for other in (sheet.right_of(cell), sheet.below(cell)) if other)
    return any(text.count(" ") < 2 and re.search(r"\d", text) for text in neighbours)


def is_a_word(sheet: Sheet, index: int) -> bool:
    """Not a figure, a month, a mark or the letters of a code, nor the "Subject:" that opens a line."""
    prose = sheet.prose
    word = prose.word(index)
    if not word.isalpha() or word in prose.lexicon.months or sheet.worded("subject", range(index, index + 1)):
        return False
    following = prose.word(index + 1)
    is_in_code = not prose.gap_before(index + 1) and (following in ("-", "/") or following[:1].isdigit())
    return not (is_in_code and len(word) <= LONGEST_PREFIX)


def _first_page_cells(sheet: Sheet) -> list[Cell]:
    return [cell for cell in sheet.cells if cell.page is sheet.cells[0].page]


def _cells_that_name_a_kind(sheet: Sheet) -> list[Cell]:
    """One pass over the page's words spares most cells a closer look."""
    cells = _first_page_cells(sheet)
    words = range(cells[-1].words.stop if cells else 0)
    hits = [hit for hit in sheet.hits(words) if hit.meaning in INVOICE_CUES]
    hits += wording_of("other_titles").find(sheet.prose.words, 0, words.stop)
    named = {sheet.cell_at(hit.first) for hit in hits}
    return [cell for cell in cells if cell in named or _letter_spaced_kind(cell)]


def _is_in_head(sheet: Sheet, cell: Cell) -> bool:
    return cell.is_in_upper_half and not row_has_money(sheet, cell.row)


def _as_title(sheet: Sheet, cell: Cell) -> Title | None:
    prose, words = sheet.prose, cell.words
    other_kinds = _other_kinds_named(prose, cell)
    invoices = [hit for hit in sheet.hits(words) if hit.meaning in INVOICE_CUES]
    is_a_firm = sheet.has_legal_form(words[-2:])
    if is_a_firm or not (other_kinds or invoices):
        return None

    first_named = min([*other_kinds, *invoices], key=lambda hit: hit.first)
    labels = [hit for hit in sheet.hits(words) if hit.meaning in LABEL_CUES]
    known = covered_by([*other_kinds, *invoices, *labels, *sheet.worded("title_filler", words)])
    other_words = [index for index in words if index not in known and is_a_word(sheet, index)]
    is_in_sentence = any(index < first_named.first for index in other_words)
    if is_in_sentence and not is_large(sheet, cell):
        return None

    kind = cast(OtherKind, other_kinds[0].meaning) if other_kinds else None
    if kind in CITED_KINDS and first_named in invoices:  # "Invoice for quotation 12"
        kind = None
    is_cited = kind in CITED_KINDS and prose.words[words.stop - 1][0].isdigit()
    is_a_subject = kind == "reminder" and bool(sheet.worded("subject", words[:1]))
    return Title(
        kind,
        cell,
        is_label=is_cited or bool(labels) or cell.text.endswith(":") or has_value(sheet, cell),
        says_more=bool(other_words),
        is_prominent=is_large(sheet, cell) or is_a_subject or (cell.bold and is_alone_in_row(sheet, cell)),
        names_invoice=bool(covered_by(invoices) - covered_by(other_kinds)),
    )


def _other_kinds_named(prose: Prose, cell: Cell) -> list[Hit]:
    hits = wording_of("other_titles").longest(prose.words, cell.words.start, cell.words.stop)
    named = [hit for hit in hits if hit.stop <= cell.words.stop]
    if kind := _letter_spaced_kind(cell):
        named.append(Hit(cell.words.start, cell.words.stop, kind))
    return named


def _letter_spaced_kind(cell: Cell) -> str | None:
    """Such as "M A H N U N G", where word breaks are lost."""
    if len(cell.words) < 5 or len(cell.text) > 2 * len(cell.words):
        return None
    letters = "".join(words_of(cell.text))
    for cut in range(len(letters), 1, -1):
        for hit in wording_of("other_titles").longest([letters[:cut], letters[cut:]]):
            if hit.first == 0:
                return hit.meaning
    return None
