"""The rows in which a reminder or a statement lists invoices, credit notes and payments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Literal, NamedTuple

from pagemill.pipeline.doctypes.forms.cues import cues_in
from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.forms.sheet import LONGEST_QUOTED_CELL
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.text.prose import Mention

EntryKind = Literal["invoice", "credit_note", "payment", "fee", "opening"]
SHORTEST_NUMBER = 3  # characters, unless it is called an invoice's
HEADING_REACH = 3  # font sizes between a value and the heading of its column
LONGEST_SINGLE_HEADING = 3  # words; a longer cell may hold the headings of several columns
_COLUMN_CUES = frozenset("invoice document number reference date due amount balance total item gross".split())
_NO_AMOUNT_CUES = frozenset({"tax", "net", "discount", "price", "quantity"})


class Entry(NamedTuple):
    """One row. `balance` is what is left of it, or else the account's running balance."""

    row: int
    kind: EntryKind
    number: Mention | None
    date: Mention | None
    amount: Figure | None
    balance: Figure | None
    fees: Sequence[Figure] = ()  # in columns of their own

    def signed(self, figure: Figure | None) -> Decimal:
        if figure is None:
            return Decimal(0)
        return -figure.value if self.kind in ("credit_note", "payment") else figure.signed


def entries_on(paper: Paper) -> list[Entry]:
    return list(_Table(paper).entries())


def has_running_balance(entries: Sequence[Entry]) -> bool:
    """Whether the last column adds the rows up, and does not say what is left of each."""
    balances = [(entry, entry.balance.signed) for entry in entries if entry.balance]
    steps = [after - before == entry.signed(entry.amount) for (_, before), (entry, after) in pairwise(balances)]
    return 2 * sum(steps) > len(steps)


class _Table:
    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._sheet = paper.sheet
        self._dates = self._by_row(paper.dates)
        self._codes = self._by_row(paper.codes)
        self._amounts = defaultdict(list)
        for figure in paper.amounts:
            self._amounts[figure.cell.row].append(figure)
        self._header: list[int] = []  # the rows that head the table in hand

    def entries(self) -> Iterator[Entry]:
        for row, cells in enumerate(self._sheet.rows):
            if self._is_header(row):
                self._header = self._header_rows(row)
            elif len(cells) > 1 and self._amounts[row] and (entry := self._entry(row)):
                yield entry

    def _by_row(self, mentions: Sequence[Mention]) -> dict[int, list[Mention]]:
        by_row = defaultdict(list)
        for mention in mentions:
            by_row[self._sheet.cell_at(mention.first).row].append(mention)
        return by_row

    def _has_only_headings(self, row: int) -> bool:
        cells = self._sheet.rows[row]
        is_short = all(len(cell.words) <= LONGEST_QUOTED_CELL for cell in cells)
        has_code = any(len(str(code.value)) >= SHORTEST_NUMBER for code in self._codes[row])
        return len(cells) > 1 and is_short and not (self._dates[row] or self._amounts[row] or has_code)

    def _is_header(self, row: int) -> bool:
        return self._has_only_headings(row) and len(self._sheet.row_cues(row) & _COLUMN_CUES) > 1

    def _header_rows(self, row: int) -> list[int]:
        """Headings may be set on two lines."""
        rows = self._sheet.rows
        near = [other for other in (row - 1, row + 1) if 0 <= other < len(rows) and self._has_only_headings(other)]
        close = [other for other in near if abs(rows[other][0].top - rows[row][0].top) < 1.5 * rows[row][0].size]
        return sorted([row, *close])

    def _heading(self, mention: Mention) -> set[str]:
        """The cues and the meanings of the words over a value's column."""
        words = [index for row in self._header for index in self._words_over(mention, row)]
        cues = {hit.meaning for hit in cues_in([self._sheet.prose.words[index] for index in words])}
        return cues | self._paper.meanings(words)

    def _words_over(self, mention: Mention, row: int) -> Sequence[int]:
        sheet = self._sheet
        edges = sheet.edges(mention.first, mention.stop)

        def overlap(words: range) -> float:
            return edges.overlap(sheet.edges(words.start, words.stop))

        cell = max(sheet.rows[row], key=lambda cell: overlap(cell.words))
        reach = HEADING_REACH * cell.size if len(self._header) == 1 else cell.size
        if overlap(cell.words) < -reach:
            return ()
        if len(cell.words) <= LONGEST_SINGLE_HEADING:
            return cell.words
        return sheet.words_near(cell, edges, cell.size) or cell.words

    def _entry(self, row: int) -> Entry | None:
        number = self._number(row)
        amount, balance, fees = self._figures(row)
        kind = self._kind(row, number, amount)
        if kind is None or not (amount or balance):
            return None
        return Entry(row, kind, number, self._date(row), amount, balance, fees)

    def _kind(self, row: int, number: Mention | None, amount: Figure | None) -> EntryKind | None:
        """By the first word of the row that says so: "Payment of invoice 12", but "Invoice 13, licence fee"."""
        sheet = self._sheet
        is_listed = bool(number or self._dates[row])
        for index in sheet.row_words(row):
            word = range(index, index + 1)
            if number and "invoice" in self._paper.cues(word) and not self._is_credited(amount):
                break
            said = self._paper.meanings_at(index)
            if "opening" in said:
                return "opening"
            if "credit_note" in said and is_listed:
                return "credit_note"
            if said & {"owed", "sum"} and not number:
                return None
            is_described = number is not None and index > number.first and "invoice" in self._heading(number)
            if "payment" in said and is_listed and (not is_described or self._is_credited(amount)):
                return "payment"
            if "fee" in said and not is_described:
                return "fee"
        if not (is_listed and self._is_credited(amount)):
            return "invoice" if number else None
        # Where no word says which, a credit note stands among the invoices: with a minus, and a due date like them.
        is_like_an_invoice = number and (len(self._dates[row]) > 1 or "invoice" in self._heading(number))
        return "credit_note" if is_like_an_invoice and amount and amount.is_negative else "payment"

    def _is_credited(self, amount: Figure | None) -> bool:
        return amount is not None and (amount.is_negative or "credit_column" in self._heading(amount.mention))

    def _number(self, row: int) -> Mention | None:
        ranks = {code: self._rank_as_number(code, row) for code in self._codes[row]}
        best = max(ranks, key=ranks.__getitem__, default=None)
        return best if best and ranks[best] else None

    def _rank_as_number(self, code: Mention, row: int) -> int:
        """0 for a code that is no invoice's number."""
        cell = self._sheet.cell_at(code.first)
        is_a_credit = "credit_note" in self._paper.meanings(range(cell.words.start, code.first))
        if is_a_credit or follows_invoice_word(self._paper, code):
            return 5
        heading = self._heading(code)
        if "other_column" in heading or len(str(code.value)) < SHORTEST_NUMBER:
            return 0
        if "invoice" in heading and not heading & {"amount", "total"} and code.first == cell.words.start:
            return 4
        sells_goods = any(self._sheet.row_cues(header) & {"quantity", "price"} for header in self._header)
        if not self._dates[row] or sells_goods or heading & {"amount", "balance", "total"}:
            return 0
        if heading & {"document", "number"}:
            return 3
        if "reference" in heading:
            return 2
        return 1 if self._header and code.first == cell.words.start else 0

    def _date(self, row: int) -> Mention | None:
        """The invoice's own, and not the day on which it is due."""
        issued = []
        for day in self._dates[row]:
            inline = self._paper.cues(self._paper.lead(day)[-3:]) if self._paper.labels.is_inline(day) else set()
            if "due" not in inline | self._heading(day):
                issued.append(day)
        named = [day for day in issued if self._heading(day) & {"invoice", "document", "issue"}]
        return next(iter(named or issued), None)

    def _figures(self, row: int) -> tuple[Figure | None, Figure | None, list[Figure]]:
        """Its amount, its balance, and any fees."""
        totals, amounts, credits, balances, fees = [], [], [], [], []
        figures = self._amounts[row]
        in_columns = [figure for figure in figures if not self._paper.labels.is_inline(figure.mention)]
        for figure in in_columns or figures:
            heading = self._heading(figure.mention)
            if "fee" in heading:
                fees.append(figure)
            elif "credit_column" in heading:
                credits.append(figure)
            elif "open_column" in heading and "date" not in heading:
                balances.append(figure)
            elif not (self._paper.is_plainly_money(figure) or heading & {"amount", "total", "gross"}):
                continue
            elif "gross" in heading or ("total" in heading and not (fees or heading & _NO_AMOUNT_CUES)):
                totals.append(figure)
            elif not heading & _NO_AMOUNT_CUES:
                amounts.append(figure)
        charged = [figure for figure in [*totals, *amounts, *credits] if figure.value]
        return next(iter(charged), None), next(iter(balances), None), fees


def follows_invoice_word(paper: Paper, code: Mention) -> bool:
    """As in "invoice no. 12" and "Rechnung 12", with nothing between but words for a number."""
    sheet = paper.sheet
    for index in range(code.first - 1, max(code.first - 7, -1), -1):
        word = sheet.prose.words[index]
        cues = paper.cues(range(index, index + 1)) or paper.cues(range(index - 1, index + 1)) & {"credit"}
        if not sheet.is_one_text(index, code.first + 1) or word in ",;" or word[0].isdigit():
            return False
        if cues & {"invoice", "credit"}:
            return not cues & {"date", "amount", "total"}
        if word.isalpha() and len(word) > 1 and not cues & {"number", "reference"}:
            return False
    return False
