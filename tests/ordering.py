"""Invented orders, the invoices on them, and papers that name those invoices."""

from datetime import date
from decimal import Decimal

import pymupdf
from babel.dates import format_date

from examples.billing import BUYER, COUNTRIES, LABELS, ROW_HEIGHT, TABLE_TOP, VENDORS, Pen, money

PAPER = ("Copier paper", 10, "20.00")
TONER = ("Toner cartridge black", 4, "200.00")
VENDOR = VENDORS["en"].name
VENDOR_ADDRESS = VENDORS["en"].street, VENDORS["en"].town
ORDER_WORDS = {
    "en": ("Purchase Order", "PO number", "Order date", "Vendor:", "Ship to:"),
    "de": ("Bestellung", "Bestellnummer", "Bestelldatum", "Lieferant:", "Lieferanschrift:"),
    "fr": ("Bon de commande", "N° de commande", "Date de commande", "Fournisseur :", "Adresse de livraison :"),
    "es": ("Orden de compra", "Nº de pedido", "Fecha de pedido", "Proveedor:", "Dirección de entrega:"),
}


class Form(Pen):
    def __init__(self, language, currency=None):
        super().__init__(pymupdf.open().new_page())
        self.labels = LABELS[language]
        self.country = COUNTRIES[language]
        self.currency = currency or self.country.currency

    def head(self, title, references):
        self.put(350, 70, title, 18, bold=True)
        self.pairs(350, 90, references)

    def day(self, day):
        return format_date(date(2026, 3, day), "long", self.country.locale)

    def money(self, amount):
        return money(amount, self.currency, self.country.locale)

    def prices(self, lines, has_tax=True):
        """Finishes the page, and returns its document."""
        labels, rate = self.labels, self.country.tax_rate
        priced = [(what, count, Decimal(price)) for what, count, price in lines]
        rows = [(what, str(count), self.money(price), self.money(count * price)) for what, count, price in priced]
        self.table([labels.columns, *rows])
        net = sum(count * price for _, count, price in priced)
        tax = round(net * rate / 100, 2)
        sums = {labels.subtotal: net, f"{labels.tax} {rate}%": tax, labels.total: net + tax}
        if not has_tax:
            sums = {"Total": net}
        for row, (label, amount) in enumerate(sums.items(), len(lines) + 2):
            self.sum(TABLE_TOP + ROW_HEIGHT * row, label, self.money(amount))
        self.finish()
        return self.page.parent


def order(number="PO-004711", lines=(PAPER, TONER), language="en", layout="labelled", day=2, has_tax=True):
    """A `letter` has no label over its addressee, and a `delivered` one has only one over the place of delivery."""
    title, number_label, date_label, vendor_label, delivery_label = ORDER_WORDS[language]
    form = Form(language)
    form.block(60, 70, BUYER, size=13)
    form.head(title, {number_label: number, date_label: form.day(day)})
    address = VENDORS[language][:3]  # without its IBAN
    form.block(60, 170, (vendor_label, *address) if layout == "labelled" else address)
    if layout != "letter":
        form.block(350, 170, (delivery_label, "Quayside Cold Store Ltd", "7 Dock Lane", "Cork T12 AB34"))
    return form.prices(lines, has_tax)


def invoice(number, lines=(PAPER, TONER), po="PO-004711", vendor=VENDOR, day=10, is_credit=False, currency=None):
    form = Form("en", currency)
    title = "Credit Note" if is_credit else "Invoice"
    form.block(60, 70, (vendor, *VENDOR_ADDRESS), size=13)
    references = {f"{title} No.": number, "Date": form.day(day)}
    if po:
        references["PO number"] = po
    form.head(title, references)
    form.block(60, 170, ("Bill to:", *BUYER))
    return form.prices(lines)


def reminder(*numbers, vendor=VENDOR):
    form = Form("en")
    form.block(60, 70, (vendor, *VENDOR_ADDRESS), size=13)
    form.head("Payment Reminder", {"Date": form.day(30)})
    form.block(60, 170, BUYER)
    form.put(60, 270, "Our records show that the following invoices are overdue.")
    rows = [(number, form.day(10), form.day(20), form.money(1200)) for number in numbers]
    form.table([("Invoice No.", "Invoice date", "Due date", "Amount"), *rows])
    form.sum(340 + ROW_HEIGHT * len(rows), "Total due", form.money(1200 * len(rows)))
    form.finish()
    return form.page.parent


def order_issues(record):
    """Each as its code, and whether it holds the record."""
    issues = record["issues"] if isinstance(record, dict) else [dict(issue) for issue in record.issues]
    return {issue["code"]: issue["blocking"] for issue in issues if "order" in issue["code"]}
