"""What an e-invoice's pages show, as tables in reading order. Nothing here is worked out: each figure is the XML's."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from pagemill.pipeline.intake.e_invoice.elements import distinct
from pagemill.pipeline.intake.e_invoice.model import Adjustment, EInvoice, Facts, Line, Party
from pagemill.pipeline.intake.e_invoice.type_codes import title_of
from pagemill.pipeline.intake.e_invoice.wording import Wording
from pagemill.pipeline.types.page import BlockKind

Style = Literal["title", "caption", "plain", "strong", "detail", "total"]


class Column(NamedTuple):
    width: float  # as a share of the page's printed width
    is_right_aligned: bool = False
    is_label: bool = False


class Row(NamedTuple):
    """`key` names the value that it shows, for evidence to point at."""

    cells: Sequence[str]
    style: Style = "plain"
    key: str = ""


class Table(NamedTuple):
    """It stands under the one before it, unless it `is_beside` that. Its `header` is repeated on each page."""

    columns: Sequence[Column]
    rows: Sequence[Row]
    header: Row | None = None
    indent: float = 0
    is_beside: bool = False
    kind: BlockKind = "table"


SECOND_HALF = 0.52  # where a table that stands beside another starts, as a share of the printed width
_WHOLE = [Column(1)]
_HALF = [Column(1 - SECOND_HALF)]
_FACTS = [Column(0.26, is_label=True), Column(0.74)]
_LINES = [Column(0.06), Column(0.44), *(Column(width, is_right_aligned=True) for width in (0.13, 0.14, 0.09, 0.14))]
_TAXES = [Column(0.5), *(Column(width, is_right_aligned=True) for width in (0.13, 0.2, 0.17))]
_TOTALS = [Column(0.3), Column(0.2, is_right_aligned=True)]
_CODED_TERMS = re.compile(r"#(?:SKONTO|VERZUG)#")  # XRechnung's lines for cash discounts and interest


class Content:
    """A row's key is the name of its field. Those of a list's items are numbered: "line 0"."""

    def __init__(self, invoice: EInvoice) -> None:
        self._invoice = invoice
        self._words = Wording(invoice)

    def tables(self) -> list[Table]:
        invoice = self._invoice
        title = Row([self._words.label(title_of(invoice.type_code))], "title", "title")
        tables = [
            Table(_WHOLE, [title], kind="heading"),
            *self._parties(),
            Table(_FACTS, list(self._head())),
            Table(_LINES, list(self._lines()), self._header("line", "item", "quantity", "price", "rate", "amount")),
            Table(_TOTALS, list(self._totals()), indent=0.5),
            Table(_TAXES, list(self._taxes()), self._header("tax_breakdown", "rate", "basis", "tax")),
            Table(_FACTS, list(self._payment())),
            Table(_FACTS, list(self._remarks())),
        ]
        return [table for table in tables if table.rows]

    def footer(self, page: int, page_count: int) -> tuple[str, str]:
        """Its left and its right."""
        return self._words.label("origin"), f"{self._words.label('page')} {page}/{page_count}"

    def _header(self, *labels: str) -> Row:
        return Row([self._words.label(label) for label in labels], "caption")

    def _labelled(self, label: str, texts: Iterable[str], key: str = "", style: Style = "plain") -> Iterator[Row]:
        """A row for each text that is there. The first has the label."""
        for index, text in enumerate(filter(None, texts)):
            yield Row(["" if index else self._words.label(label), text], style, key or label)

    def _facts(self, facts: Facts) -> Iterator[Row]:
        for label, texts in facts.items():
            yield from self._labelled(label, texts)

    def _parties(self) -> Iterator[Table]:
        invoice = self._invoice
        parties = {"vendor": invoice.seller, "buyer": invoice.buyer, **invoice.other_parties}
        described = {role: rows for role, party in parties.items() if (rows := list(self._party(role, party)))}
        for index, (role, rows) in enumerate(described.items()):
            is_second = index % 2 == 1
            indent = SECOND_HALF if is_second else 0
            yield Table(_HALF, [self._header(role), *rows], indent=indent, is_beside=is_second, kind="paragraph")

    def _party(self, role: str, party: Party) -> Iterator[Row]:
        address = party.address
        if party.name:
            yield Row([party.name], "strong", f"{role}_name")
        town = f"{address.postcode} {address.city}".strip()
        for text in distinct([party.trading_name, *address.lines, town, self._words.country(address.country)]):
            if text != party.name:
                yield Row([text])
        if party.vat_id:
            yield Row([f"{self._words.label('vat_id')} {party.vat_id}"], key=f"{role}_vat_id")
        if party.tax_number and party.tax_number != party.vat_id:
            yield Row([f"{self._words.label('tax_number')} {party.tax_number}"], key=f"{role}_tax_number")
        if party.registration:
            yield Row([f"{self._words.label('registration')} {party.registration}"], "detail")
        if party.contact:
            yield Row([" · ".join(party.contact)], "detail")

    def _head(self) -> Iterator[Row]:
        invoice, words = self._invoice, self._words
        yield from self._labelled("invoice_number", [invoice.number], style="strong")
        yield from self._facts(
            {
                "invoice_date": [words.day(invoice.issued)],
                "type_code": [invoice.type_code],
                "currency": [invoice.currency],
                "po_number": [invoice.order_number],
                "preceding_invoice": invoice.preceding_invoices,
                "delivered": [words.day(day) for day in invoice.delivered],
                "period": [" – ".join(map(words.day, invoice.period))],
                **invoice.references,
            }
        )

    def _lines(self) -> Iterator[Row]:
        words = self._words
        for index, line in enumerate(self._invoice.lines):
            figures = [words.quantity(line.quantity, line.unit), self._price(line), words.percent(line.rate)]
            cells = [line.number, line.name, *figures, words.amount(line.total)]
            if any(cells):
                yield Row(cells, key=f"line {index}")
            for detail in self._details(line):
                yield Row(["", detail, "", "", "", ""], "detail")

    def _price(self, line: Line) -> str:
        price = self._words.amount(line.price)
        if not price or line.base_quantity == 1:
            return price
        return f"{price} / {self._words.number(line.base_quantity)}"

    def _details(self, line: Line) -> Iterator[str]:
        yield from (detail for detail in distinct(line.details) if detail != line.name)
        if line.order_number not in ("", self._invoice.order_number):
            yield f"{self._words.label('po_number')} {line.order_number}"
        for adjustment in line.adjustments:
            yield f"{self._reason(adjustment)} {self._words.amount(adjustment.signed)}"

    def _reason(self, adjustment: Adjustment) -> str:
        label = self._words.label("charge" if adjustment.is_charge else "allowance")
        return f"{label}: {adjustment.reason}" if adjustment.reason else label

    def _totals(self) -> Iterator[Row]:
        invoice, totals = self._invoice, self._invoice.totals
        if invoice.adjustments:
            yield from self._sum("line_sum", totals.lines)
        for index, adjustment in enumerate(invoice.adjustments):
            yield Row([self._reason(adjustment), self._money(adjustment.signed)], key=f"adjustment {index}")
        yield from self._sum("subtotal", totals.net)
        yield from self._sum("tax", totals.tax)
        yield from self._sum("total", totals.gross, "total")
        yield from self._sum("prepaid", -totals.prepaid if totals.prepaid else None)
        yield from self._sum("rounding", totals.rounding or None)
        yield from self._sum("collected", totals.collected or None)
        yield from self._sum("amount_due", totals.due, "total")
        if totals.accounting_currency != invoice.currency:
            accounting_tax = self._money(totals.accounting_tax, totals.accounting_currency)
            yield from self._labelled("accounting_tax", [accounting_tax])

    def _sum(self, label: str, amount: Decimal | None, style: Style = "plain") -> Iterator[Row]:
        return self._labelled(label, [self._money(amount)], style=style)

    def _money(self, amount: Decimal | None, currency: str = "") -> str:
        if amount is None:
            return ""
        return f"{self._words.amount(amount, currency)} {currency or self._invoice.currency}".strip()

    def _taxes(self) -> Iterator[Row]:
        words = self._words
        for index, tax in enumerate(self._invoice.taxes):
            cells = [tax.exemption, words.percent(tax.rate), words.amount(tax.basis), words.amount(tax.amount)]
            if any(cells):
                yield Row(cells, key=f"tax {index}")

    def _payment(self) -> Iterator[Row]:
        invoice = self._invoice
        for index, due in enumerate(invoice.due_dates):
            yield from self._labelled("due_date", [self._words.day(due.day)], f"due_date {index}", "strong")
        for row in self._labelled("terms", invoice.terms):
            yield row._replace(key="") if _CODED_TERMS.match(row.cells[-1]) else row
        for index, account in enumerate(invoice.accounts):
            yield from self._labelled("account", [account], f"account {index}")
        yield from self._facts({**invoice.payment, "payment_reference": [invoice.payment_reference]})

    def _remarks(self) -> Iterator[Row]:
        attachments = self._invoice.attachments
        named = [" · ".join(distinct([one.reference, one.description, one.file_name, one.link])) for one in attachments]
        return self._facts({"notes": self._invoice.notes, "attachments": named})
