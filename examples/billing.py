"""Invented invoices in four languages and three layouts, for the examples and the tests. No model learnt from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

import pymupdf
from babel.dates import format_date
from babel.numbers import format_currency


class Country(NamedTuple):
    locale: str
    currency: str
    tax_rate: int


class Labels(NamedTuple):
    invoice: str
    credit_note: str
    number: str
    date: str
    due_date: str
    po_number: str
    buyer: str
    columns: Sequence[str]
    subtotal: str
    tax: str
    total: str
    page: str


class Vendor(NamedTuple):
    name: str
    street: str
    town: str
    iban: str


class Line(NamedTuple):
    description: str
    quantity: int
    price: Decimal


class Layout(NamedTuple):
    """Where each block starts, in points."""

    vendor: tuple[int, int]
    title: tuple[int, int]
    references: tuple[int, int]
    buyer: tuple[int, int]
    has_serifs: bool = False


COUNTRIES = {
    "en": Country("en_GB", "GBP", 20),
    "de": Country("de_DE", "EUR", 19),
    "fr": Country("fr_FR", "EUR", 20),
    "es": Country("es_ES", "EUR", 21),
}
LABELS = {
    "en": Labels(
        "Invoice", "Credit Note", "No.", "Date", "Due date", "PO number", "Bill to",
        ["Description", "Qty", "Unit price", "Amount"], "Subtotal", "VAT", "Total", "Page",
    ),
    "de": Labels(
        "Rechnung", "Gutschrift", "Nr.", "Datum", "Fällig am", "Bestellnummer", "Kunde",
        ["Bezeichnung", "Menge", "Einzelpreis", "Betrag"], "Nettobetrag", "MwSt.", "Gesamtbetrag", "Seite",
    ),
    "fr": Labels(
        "Facture", "Avoir", "N°", "Date", "Échéance", "N° de commande", "Client",
        ["Désignation", "Qté", "Prix unitaire", "Montant"], "Total HT", "TVA", "Total TTC", "Page",
    ),
    "es": Labels(
        "Factura", "Factura rectificativa", "Nº", "Fecha", "Vencimiento", "Nº de pedido", "Cliente",
        ["Concepto", "Cantidad", "Precio", "Importe"], "Base imponible", "IVA", "Total", "Página",
    ),
}  # fmt: skip
VENDORS = {
    "en": Vendor("Thornbury Office Supplies Ltd", "14 Mill Street", "Bristol BS1 4DJ", "GB82 WEST 1234 5698 7654 32"),
    "de": Vendor("Lindner Werkzeuge GmbH", "Hafenstraße 12", "28217 Bremen", "DE89 3704 0044 0532 0130 00"),
    "fr": Vendor("Papeterie Valmont SARL", "8 rue des Tanneurs", "69002 Lyon", "FR14 2004 1010 0505 0001 3M02 606"),
    "es": Vendor("Suministros Arganda S.L.", "Calle del Prado 21", "28014 Madrid", "ES91 2100 0418 4502 0005 1332"),
}
GOODS = {
    "en": ["Copier paper", "Toner cartridge", "Archive box", "Desk lamp"],
    "de": ["Bohrersatz", "Schleifpapier", "Arbeitshandschuhe", "Wasserwaage"],
    "fr": ["Ramette de papier", "Classeur à levier", "Enveloppes kraft", "Agrafeuse"],
    "es": ["Cinta de embalar", "Caja de cartón", "Guantes de nitrilo", "Etiquetas"],
}
BUYER = ("Harbourline Foods, Inc.", "200 Quay Road", "Dublin D02 X285")
LAYOUTS = [
    Layout(vendor=(60, 70), title=(360, 70), references=(360, 88), buyer=(60, 170)),
    Layout(vendor=(340, 60), title=(60, 215), references=(60, 233), buyer=(60, 130), has_serifs=True),
    Layout(vendor=(60, 130), title=(60, 60), references=(260, 78), buyer=(340, 130)),
]
LINES_A_PAGE = 22
LEFT = 60
RIGHT = 535
TABLE_TOP = 310
ROW_HEIGHT = 17


class Pen:
    """Writes on one page. Nothing shows until `finish`."""

    def __init__(self, page: pymupdf.Page, has_serifs: bool = False) -> None:
        self.page = page
        self._writer = pymupdf.TextWriter(page.rect)
        self._regular = pymupdf.Font("tiro" if has_serifs else "helv")
        self._bold = pymupdf.Font("tibo" if has_serifs else "hebo")

    def put(self, x: float, y: float, text: str, size: float = 10, bold: bool = False, right: bool = False) -> None:
        """With `right`, the text ends at `x`."""
        font = self._bold if bold else self._regular
        self._writer.append((x - font.text_length(text, size) if right else x, y), text, font, size)

    def block(self, x: float, y: float, lines: Sequence[str], size: float = 10, pitch: float = 15) -> None:
        """The first line is bold, and has the `size`."""
        for row, text in enumerate(lines):
            self.put(x, y + pitch * row, text, 10 if row else size, bold=not row)

    def pairs(self, x: float, y: float, values: dict[str, str]) -> None:
        for row, (label, value) in enumerate(values.items()):
            self.put(x, y + 14 * row, f"{label}: {value}")

    def table(self, rows: Sequence[Sequence[str]]) -> None:
        """Of four columns. The first row is its header."""
        for row, cells in enumerate(rows):
            for x, cell in zip((LEFT, 340, 440, RIGHT), cells, strict=True):
                self.put(x, TABLE_TOP + ROW_HEIGHT * row, cell, bold=not row, right=x > LEFT)

    def sum(self, y: float, label: str, amount: str, bold: bool = False) -> None:
        self.put(350, y, label, bold=bold)
        self.put(RIGHT, y, amount, bold=bold, right=True)

    def finish(self) -> None:
        self._writer.write_text(self.page)


def money(amount: Decimal | str, currency: str, locale: str) -> str:
    """With plain spaces, which every font has."""
    return " ".join(format_currency(Decimal(amount), currency, locale=locale).split())


@dataclass
class Invoice:
    """`misprints` replaces printed values, by field, or `line` for the first line's amount."""

    seed: int
    language: str = "en"
    layout: int = 0
    line_count: int = 3
    is_credit: bool = False
    misprints: dict[str, str] = field(default_factory=dict)
    po_number: str | None = None

    def __post_init__(self) -> None:
        self.locale, self.currency, self.rate = COUNTRIES[self.language]
        self.number = f"2026-{4100 + self.seed}"
        self.day = date(2026, 3, 13) + timedelta(self.seed % 15)
        self.vendor = VENDORS[self.language].name
        random = Random(self.seed)
        self.lines = [
            Line(description, quantity=random.randint(2, 12), price=Decimal(random.randint(250, 9000)) / 100)
            for description in islice(cycle(GOODS[self.language]), self.line_count)
        ]
        self.subtotal = sum((line.quantity * line.price for line in self.lines), Decimal("0.00"))
        self.tax = round(self.subtotal * self.rate / 100, 2)
        self.total = self.subtotal + self.tax

    def pdf(self) -> pymupdf.Document:
        labels = LABELS[self.language]
        vendor = VENDORS[self.language]
        name = self.misprints.get("vendor_name", vendor.name)
        layout = LAYOUTS[self.layout]
        rows = self._rows()
        pages = [rows[start : start + LINES_A_PAGE] for start in range(0, len(rows), LINES_A_PAGE)]

        document = pymupdf.open()
        for number, on_page in enumerate(pages, 1):
            pen = Pen(document.new_page(), layout.has_serifs)
            pen.block(*layout.vendor, [name, vendor.street, vendor.town], size=13)
            self._write_head(pen, layout, is_first_page=number == 1)
            pen.table([labels.columns, *on_page])
            pen.page.draw_line((LEFT, TABLE_TOP + 5), (RIGHT, TABLE_TOP + 5), width=0.6)
            if number == len(pages):
                self._write_sums(pen, top=TABLE_TOP + ROW_HEIGHT * len(on_page) + 32)
            pen.put(LEFT, 790, f"{name} · IBAN {self.misprints.get('iban', vendor.iban)}", size=9)
            pen.put(RIGHT, 790, f"{labels.page} {number}/{len(pages)}", size=9, right=True)
            pen.finish()
        return document

    def _write_head(self, pen: Pen, layout: Layout, is_first_page: bool) -> None:
        labels = LABELS[self.language]
        title = labels.credit_note if self.is_credit else labels.invoice
        pen.put(*layout.title, title, size=18, bold=True)
        references = {f"{title} {labels.number}": self.number}
        if not is_first_page:
            pen.pairs(*layout.references, references)
            return
        due = self.day + timedelta(30)
        if "due_date" in self.misprints:
            due = date.fromisoformat(self.misprints["due_date"])
        references[labels.date] = format_date(self.day, "long", self.locale)
        references[labels.due_date] = format_date(due, "long", self.locale)
        if self.po_number:
            references[labels.po_number] = self.po_number
        pen.pairs(*layout.references, references)
        pen.block(*layout.buyer, [f"{labels.buyer}:", *BUYER], pitch=14)

    def _rows(self) -> list[list[str]]:
        rows = [
            [description, str(quantity), self._money(price), self._money(quantity * price)]
            for description, quantity, price in self.lines
        ]
        if "line" in self.misprints:
            rows[0][-1] = self._money(self.misprints["line"])
        return rows

    def _write_sums(self, pen: Pen, top: float) -> None:
        labels = LABELS[self.language]
        pen.sum(top, labels.subtotal, self._money(self.subtotal))
        pen.sum(top + 16, f"{labels.tax} {self.rate}%", self._money(self.tax))
        pen.sum(top + 32, labels.total, self._money(self.misprints.get("total", self.total)), bold=True)

    def _money(self, amount: Decimal | str) -> str:
        return money(amount, self.currency, self.locale)
