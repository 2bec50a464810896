"""The user's list of vendors, and what an invoice must have in common with its entry."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.extraction.invoice.identifiers import compact, is_valid_iban
from pagemill.pipeline.languages import languages
from pagemill.pipeline.record import Field, Issue
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold, words_of
from pagemill.pipeline.user_files import keyword
from pagemill.pipeline.user_tables import table_rows

SAME_NAME = 90  # of 100, which allows for a letter or two that OCR got wrong
_NAMES = (
    "name vendor vendor_name supplier supplier_name company company_name creditor lieferant lieferantenname firma"
    " kreditor fournisseur nom raison_sociale proveedor nombre razón_social razon_social"
).split()
_COLUMNS = {
    "ibans": re.compile(r"iban|bank_?account|^account$"),
    "currencies": re.compile(r"currency|^ccy$|wahrung|waehrung|devise|monnaie|moneda|divisa"),
    "tax_ids": re.compile(r"(^|_)(vat|tax|ust|uid|tva|nif|cif)"),
}


class Vendor(NamedTuple):
    """A vendor may have several rows, one for each account."""

    name: str
    ibans: set[str]
    currencies: set[str]
    tax_ids: set[str]


Vendors = dict[str, Vendor]  # by `vendor_key`


@lru_cache(4096)
def vendor_key(name: str) -> str:
    """Without its legal form, which a letterhead, a rescan or a list may leave out."""
    words = words_of(name)
    forms = [form for form in lexicon_for(tuple(languages())).legal_forms.longest(words) if form.first]
    return name_key(" ".join(words[: forms[0].first] if forms else words))


def read_vendors(path: Path) -> Vendors:
    vendors: Vendors = {}
    for number, row in table_rows(path, _NAMES):
        cells = {keyword(column): cell for column, cell in row.items()}
        # A column of names beats one of numbers that is merely headed "Vendor".
        names = sorted((key for key in _NAMES if key in cells), key=lambda key: "name" not in key)
        listed = defaultdict[str, set[str]](set)
        for column, cell in cells.items():
            for kind in (kind for kind, pattern in _COLUMNS.items() if pattern.search(fold(column))):
                listed[kind] |= {part.strip() for part in re.split(r"[,;|\n]", cell) if re.search(r"[^\s-]", part)}
        listed["ibans"] |= {cell for cell in cells.values() if is_valid_iban(compact(cell))}  # whatever its heading
        if not any(map(name_key, cells.values())):
            continue  # a ruled line
        if not names:
            raise UsageError("bad_file", f"{path}, row {number}: it names no vendor.")
        vendor = vendors.setdefault(vendor_key(cells[names[0]]), Vendor(cells[names[0]], set(), set(), set()))
        vendor.tax_ids.update(map(compact, listed["tax_ids"]))
        for iban in map(compact, listed["ibans"]):
            if re.match(r"[A-Z]{2}\d\d", iban) and not is_valid_iban(iban):
                raise UsageError("bad_file", f"{path}, row {number}: the check digits of {iban} are wrong.")
            vendor.ibans.add(iban)
        for currency in listed["currencies"]:
            named = lexicon_for(tuple(languages())).currencies.longest(words_of(currency))
            vendor.currencies.add(next((hit.meaning.replace("$", "USD") for hit in named), currency.upper()))
    if not vendors:
        raise UsageError("bad_file", f"{path} lists no vendors.")
    return vendors


def vendor_of(fields: dict[str, Field], vendors: Vendors) -> Vendor | None:
    key, tax_id = vendor_key(str(fields["vendor_name"].value or "")), compact(str(fields["vendor_tax_id"].value or ""))
    if key in vendors:
        return vendors[key]
    if by_number := next((vendor for vendor in vendors.values() if tax_id in vendor.tax_ids), None):
        return by_number
    match = process.extractOne(key, list(vendors), scorer=fuzz.ratio, score_cutoff=SAME_NAME)
    return vendors[match[0]] if match else None


def vendor_issues(fields: dict[str, Field], vendors: Vendors) -> Iterator[Issue]:
    name, iban, currency = (fields[key].value for key in ("vendor_name", "iban", "currency"))
    if (vendor := vendor_of(fields, vendors)) is None:
        yield Issue(code="unknown_vendor", field="vendor_name", message=f"{name or 'Its vendor'} is not in the list.")
        return
    if iban and vendor.ibans and iban not in vendor.ibans:
        message = f"{iban} is not the account that the list has for {vendor.name}."
        yield Issue(code="iban_changed", field="iban", message=message)
    if currency and vendor.currencies and currency not in vendor.currencies:
        message = f"{vendor.name} bills in {' or '.join(sorted(vendor.currencies))}, not in {currency}."
        yield Issue(code="unusual_currency", field="currency", message=message)
