"""Training invoices with what misleads the rankers, drawn at random from the wording in `traps.toml`.

The vendor may be named only in the footer, a heading may stand where a letterhead would, number and date may share
a cell, and payments or an earlier balance may follow the total. Forms list other firms beside the two parties.
"""

import tomllib
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from random import Random
from typing import Any, NamedTuple

from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from stdnum import iban

from pagemill.models.fields.ranker import WEIGHTS
from pagemill.pipeline.text.languages import languages

WORDING = WEIGHTS.with_name("training") / "invoices" / "traps.toml"
LETTERS = 45  # in each language
FORMS = 12
_COUNTRIES = {"en": "GB", "de": "DE", "fr": "FR", "es": "ES"}
_RATES = {"en": 20, "de": 19, "fr": 20, "es": 21}
_ACCOUNT_DIGITS = {"GB": 18, "DE": 18, "FR": 23, "ES": 20}


def _alternatives(wording: str) -> list[str]:
    return [phrase.strip() for phrase in wording.split("|") if phrase.strip()]


class HtmlInvoice(NamedTuple):
    name: str
    labels: dict[str, Any]
    html: str


def trap_invoices() -> Iterator[HtmlInvoice]:
    for language, wording in tomllib.loads(WORDING.read_text(encoding="utf-8")).items():
        for number in range(LETTERS + FORMS):
            name = f"trap-{language}-{number}"
            invoice = _Invoice(language, wording, Random(name))
            html = invoice.letter() if number < LETTERS else invoice.form()
            yield HtmlInvoice(name, {"fields": invoice.fields, "line_totals": invoice.line_totals}, html)


def _table(rows: list[list[str]], style: str = "") -> str:
    body = ""
    for row in rows:
        cells = "".join(f"<td>{cell}</td>" for cell in row)
        body += f"<tr>{cells}</tr>"
    return f'<table style="{style}">{body}</table>'


class _Invoice:
    """`fields` and `line_totals` are filled as its parts are written."""

    def __init__(self, language: str, wording: dict[str, str], random: Random) -> None:
        self._language = language
        self._wording = wording
        self._random = random
        self._locale = self._word("locales")
        self._country = _COUNTRIES[language]
        self._currency = "GBP" if language == "en" else "EUR"
        self.fields: dict[str, Any] = dict.fromkeys(["vendor_tax_id", "due_date", "amount_due", "subtotal", "tax"])
        self.fields.update(document_type="invoice", currency=self._currency)
        self.line_totals: list[str] = []

    def letter(self) -> str:
        random = self._random
        is_in_footer = self._chance(0.7)
        vendor = self._vendor(is_in_footer)
        heading = f"<h3>{self._word('heading')}</h3>{self._word('terms')}"
        letterhead = heading if self._chance(0.35) else ""
        if not is_in_footer:
            letterhead = f"<h3>{vendor[0]}</h3>{'<br>'.join(vendor[1:])}"
        running_head, references = self._references()
        title = f"<h1>{self._word('title')}</h1>"
        buyer = self._buyer()
        head = random.choice(
            [
                _table([[letterhead, title], [buyer, references]], "width:100%"),
                _table([[letterhead, ""], [title + references, buyer]], "width:100%"),
                f"{letterhead}<p style='margin:14mm 0'>{buyer}</p>{title}{references}",
            ]
        )
        closing = heading if self._chance(0.4) else self._word("terms")
        footer = self._footer(vendor) if is_in_footer else ""
        font = f"{random.choice([9, 10, 11])}pt {random.choice(['sans-serif', 'serif'])}"
        style = f"body,table{{font:{font}}}td{{vertical-align:top;padding:2pt 14pt 2pt 0}}h3{{margin:4pt 0}}"
        return f"<style>{style}</style>{running_head}{head}{self._amounts()}<div><br>{closing}</div>{footer}"

    def form(self) -> str:
        """As programs print an electronic invoice: a section for each party, one under the other."""
        self.fields["buyer_name"] = self._name(is_person=False)
        sections = [
            (self._word("seller"), self._vendor(is_in_footer=False)),
            (self._word("buyer"), [self.fields["buyer_name"], self._word("street"), self._word("town")]),
        ]
        for heading in self._random.sample(_alternatives(self._wording["third_party"]), 2):
            sections.append((heading, [self._name(is_person=False), self._word("street"), self._word("town")]))
        is_numbered = self._chance(0.6)
        parties = ""
        for heading, lines in sections:
            numbers = [f"{self._word('party_number')} {self._digits(8)}"] if is_numbered else []
            parties += f"<p><b>{heading}</b><br>{'<br>'.join(numbers + lines)}</p>"
        head = f"<h2>{self._word('title')}</h2>{''.join(self._references())}"
        style = "body,table{font:9pt sans-serif}td{padding-right:14pt}"
        return f"<style>{style}</style>{head}{parties}{self._amounts()}"

    def _word(self, key: str) -> str:
        return self._random.choice(_alternatives(self._wording[key])).format(n=self._random.randint(1, 120))

    def _chance(self, chance: float) -> bool:
        return self._random.random() < chance

    def _digits(self, count: int) -> str:
        return str(self._random.randrange(10 ** (count - 1), 10**count))

    def _name(self, is_person: bool) -> str:
        parts = ["given", "family"] if is_person else ["family", "trade", "form"]
        return " ".join(map(self._word, parts))

    def _vendor(self, is_in_footer: bool) -> list[str]:
        is_person = self._chance(0.55 if is_in_footer else 0.3)
        self.fields["vendor_name"] = self._name(is_person)
        lines = [self.fields["vendor_name"], self._word("street"), self._word("town")]
        if self._chance(0.6):
            self.fields["vendor_tax_id"] = self._country + self._digits(9)
            lines.append(f"{self._word('vat')} {self.fields['vendor_tax_id']}")
        return lines

    def _buyer(self) -> str:
        self.fields["buyer_name"] = self._name(is_person=self._chance(0.15))
        lines = [self.fields["buyer_name"], self._word("street"), self._word("town")]
        if self._chance(0.4):
            lines.insert(0, f"<b>{self._word('buyer')}</b>")
        if self._chance(0.3):
            lines.append(f"{self._word(self._random.choice(['vat', 'buyer_vat']))} {self._country}{self._digits(9)}")
        return "<br>".join(lines)

    def _footer(self, vendor: list[str]) -> str:
        account = self._digits(_ACCOUNT_DIGITS[self._country])
        check_digits = iban.calc_check_digits(f"{self._country}00{account}")
        bank = [f"IBAN {iban.format(self._country + check_digits + account)}"]
        if self._chance(0.35):
            bank.insert(0, f"{self._word('holder')} {vendor[0]}")
        separator = self._random.choice([" · ", " | ", ", ", " – "])
        text = self._random.choice(
            [
                f"{separator.join(vendor)}<br>{separator.join(bank)}",
                "<br>".join(vendor + bank),
                _table([["<br>".join(part) for part in (vendor[:3], vendor[3:], bank)]], "width:100%;font-size:8pt"),
            ]
        )
        place = self._random.choice(["position:fixed;bottom:0;width:100%;font-size:8pt", "margin-top:12mm"])
        return f'<div style="{place}">{text}</div>'

    def _references(self) -> tuple[str, str]:
        """A running head, and a table. The number and the date are in one of them."""
        random = self._random
        day = date(2022, 1, 1) + timedelta(random.randrange(1800))
        number = random.choice(["", "", f"{day.year}-", "R", "F-"]) + self._digits(random.randint(3, 7))
        self.fields.update(invoice_number=number, invoice_date=day.isoformat())
        pattern = random.choice(["dd.MM.y", "y-MM-dd", "d MMMM y"])
        rows = [[self._word("number"), number], [self._word("date"), format_date(day, pattern, self._locale)]]
        others = [[self._word("customer"), self._digits(5)]] if self._chance(0.5) else []
        running_head = ""
        match random.choice(["joined", "joined", "format", "running", "plain", "plain"]):
            case "joined":
                slash = random.choice(["/", " / "])
                earlier = day - timedelta(random.randint(2, 20))
                rows = [[self._word("joined"), f"{number}{slash}{day:%d.%m.%Y}"]]
                others.append([self._word("other_joined"), f"{self._digits(5)}{slash}{earlier:%d.%m.%Y}"])
            case "format":
                stated = self._word("format")
                letters = str.maketrans(languages()[self._language].date_letters.upper(), "yMd")
                rows[1] = [f"{rows[1][0]} ({stated})", format_date(day, stated.translate(letters), self._locale)]
            case "running":
                parts = [*map(" ".join, rows), self._word("page")]
                separator = random.choice([" | ", " · "])
                running_head = f"<p style='font-size:8pt'>{separator.join(parts)}</p>"
                rows = []
            case _:
                due = day + timedelta(random.choice([14, 30]))
                others.append([self._word("due"), format_date(due, pattern, self._locale)])
                self.fields["due_date"] = due.isoformat()
        rows = others + rows if self._chance(0.25) else rows + others
        is_across = len(rows) < 4 and self._chance(0.35)
        return running_head, _table([list(row) for row in zip(*rows, strict=True)] if is_across else rows)

    def _amounts(self) -> str:
        random = self._random
        lines = [self._word("columns").split(",")]
        net = Decimal(0)
        for item in random.sample(_alternatives(self._wording["item"]), random.randint(1, 4)):
            quantity = random.randint(1, 12)
            price = Decimal(random.randrange(500, 40_000, 50)) / 100
            figures = [format_decimal(amount, "#,##0.00", self._locale) for amount in (price, quantity * price)]
            lines.append([item, str(quantity), *figures])
            self.line_totals.append(str(quantity * price))
            net += quantity * price
        totals = [
            [label, format_currency(amount, self._currency, locale=self._locale)] for label, amount in self._totals(net)
        ]
        return _table(lines, "width:100%;margin:8mm 0 4mm") + _table(totals, "margin-left:auto;text-align:right")

    def _totals(self, net: Decimal) -> Iterator[tuple[str, Decimal]]:
        total = net
        rate = _RATES[self._language]
        if self._chance(0.7):
            tax = round(net * rate / 100, 2)
            total += tax
            self.fields.update(subtotal=str(net), tax=str(tax))
            yield self._word("net"), net
            yield f"{self._word('tax')} {rate} %", tax
        self.fields["total"] = str(total)
        yield self._word("total"), total
        if self._chance(0.4):
            entry = round(total * self._random.randint(20, 130) / 100, 0)
            is_payment = self._chance(0.5)
            left = total - entry if is_payment else total + entry
            self.fields["amount_due"] = str(abs(left))
            label = self._word("paid" if is_payment else "earlier")
            has_minus = is_payment and self._chance(0.5)
            yield label, -entry if has_minus else entry
            yield self._word("left"), left
