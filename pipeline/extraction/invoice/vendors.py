"""The user's list of vendors, and what an invoice must have in common with its entry."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.extraction.invoice.identifiers import compact, is_valid_iban
from pagemill.pipeline.languages import common, languages, phrases
from pagemill.pipeline.record import Field, Issue
from pagemill.pipeline.text.currencies import sharing
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold, words_of
from pagemill.pipeline.user_files import keyword
from pagemill.pipeline.user_tables import table_rows

NEAR_NAME = 90  # of 100
FEWEST_DIGITS = 5  # in an account or a tax number
_LOOK_ALIKE = str.maketrans("0i158", "ollsb")  # to OCR
_NAMES = (
    "name vendor vendor_name supplier supplier_name company company_name creditor lieferant lieferantenname firma"
    " kreditor fournisseur nom raison_sociale proveedor nombre razón_social razon_social"
).split()
_COLUMNS = {
    "ibans": re.compile(r"iban|bank_?account|^account$"),
    "currencies": re.compile(r"currency|^ccy$|wahrung|waehrung|devise|monnaie|moneda|divisa"),
    "tax_ids": re.compile(r"(^|_)(vat|tax|ust|uid|tva|nif|cif)"),
}


class Name(NamedTuple):
    """As keys. `words` is empty for a placeholder, or for a legal form by itself."""

    words: str
    legal_form: str


class Vendor(NamedTuple):
    """A vendor may have several rows, one for each account."""

    name: str
    key: Name
    ibans: set[str]
    currencies: set[str]
    tax_ids: set[str]


Vendors = list[Vendor]


@lru_cache(4096)
def vendor_key(name: str) -> str:
    """Without its legal form, which a letterhead, a rescan or a list may leave out."""
    words = words_of(name)
    forms = [form for form in lexicon_for(tuple(languages())).legal_forms.longest(words) if form.first]
    return name_key(" ".join(words[: forms[0].first] if forms else words))


def _name_of(text: str) -> Name:
    words = words_of(text)
    forms = lexicon_for(tuple(languages())).legal_forms.longest(words)
    in_form = {index for form in forms for index in range(form.first, form.stop)}
    own = " ".join(word for index, word in enumerate(words) if index not in in_form)
    legal_form = " ".join(words[index] for index in sorted(in_form))
    return Name("" if _is_placeholder(text) else name_key(own), name_key(legal_form))


@cache
def _placeholders() -> frozenset[str]:
    return frozenset(name_key(phrase) for listed in common("placeholders").values() for phrase in phrases(listed))


def _is_placeholder(cell: str) -> bool:
    key = name_key(cell)
    return not key.strip("0") or key in _placeholders()


def _is_identifier(code: str) -> bool:
    """Words, a tax rate, or one digit over and over identify nobody."""
    digits = re.findall(r"\d", code)
    return len(digits) >= FEWEST_DIGITS and len(set(digits)) > 1


def _listed(cells: dict[str, str], kind: str) -> set[str]:
    own = (cell for column, cell in cells.items() if _COLUMNS[kind].search(fold(column)))
    return {part.strip() for cell in own for part in re.split(r"[,;|\n]", cell)}


def _currencies(cells: dict[str, str]) -> Iterator[str]:
    for text in _listed(cells, "currencies"):
        if name_key(text) in _placeholders():
            continue  # the S of "s/d" is no currency's symbol
        if named := next(lexicon_for(tuple(languages())).currencies.longest(words_of(text)), None):
            yield from ["USD"] if named.meaning == "$" else sharing(named.meaning) or [named.meaning]
        elif not _is_placeholder(text):
            yield text.upper()


def read_vendors(path: Path) -> Vendors:
    vendors: dict[Name, Vendor] = {}
    for number, row in table_rows(path, _NAMES):
        cells = {keyword(column): unicodedata.normalize("NFKC", cell) for column, cell in row.items()}
        if all(map(_is_placeholder, cells.values())):
            continue  # a ruled line
        # A column of names beats one of numbers that is merely headed "Vendor".
        columns = sorted((column for column in _NAMES if column in cells), key=lambda column: "name" not in column)
        if not columns:
            raise UsageError("bad_file", f"{path}, row {number}: it names no vendor.")
        name = cells[columns[0]]
        key = _name_of(name)
        # Rows with no usable name are different vendors, known only by their tax numbers.
        vendor = vendors.setdefault(key if key.words else Name("", str(number)), Vendor(name, key, set(), set(), set()))
        vendor.tax_ids.update(filter(_is_identifier, map(compact, _listed(cells, "tax_ids"))))
        vendor.currencies.update(_currencies(cells))
        vendor.ibans.update(filter(is_valid_iban, map(compact, cells.values())))  # whatever its heading
        for iban in filter(_is_identifier, map(compact, _listed(cells, "ibans"))):
            if re.match(r"[A-Z]{2}\d\d", iban) and not is_valid_iban(iban):
                raise UsageError("bad_file", f"{path}, row {number}: the check digits of {iban} are wrong.")
            vendor.ibans.add(iban)
    if not vendors:
        raise UsageError("bad_file", f"{path} lists no vendors.")
    return list(vendors.values())


def _has_tax_id(vendor: Vendor, tax_id: str) -> bool:
    """Either side may leave out the country's prefix."""
    return any(tax_id in (listed, _unprefixed(listed)) or _unprefixed(tax_id) == listed for listed in vendor.tax_ids)


def _unprefixed(tax_id: str) -> str:
    return tax_id[2:] if tax_id[:2].isalpha() else tax_id


@lru_cache(100_000)
def _as_ocr_sees(words: str) -> str:
    return words.replace("rn", "m").translate(_LOOK_ALIKE)


def _has_name(vendor: Vendor, name: Name, iban: str) -> bool:
    """Meier is not Maier, and an AG is not the GmbH, unless the account is the listed one."""
    listed = vendor.key
    if not (name.words and listed.words):
        return False
    if iban in vendor.ibans:
        return fuzz.ratio(_as_ocr_sees(name.words), _as_ocr_sees(listed.words)) >= NEAR_NAME
    is_other_form = name.legal_form and listed.legal_form and name.legal_form != listed.legal_form
    return not is_other_form and _as_ocr_sees(name.words) == _as_ocr_sees(listed.words)


def vendor_issues(fields: dict[str, Field], vendors: Vendors) -> Iterator[Issue]:
    name, iban, currency = (str(fields[key].value or "") for key in ("vendor_name", "iban", "currency"))
    tax_id, key = compact(str(fields["vendor_tax_id"].value or "")), _name_of(name)
    by_number = [vendor for vendor in vendors if _has_tax_id(vendor, tax_id)]
    matches = by_number or [vendor for vendor in vendors if _has_name(vendor, key, iban)]
    if not matches:
        yield Issue(code="unknown_vendor", field="vendor_name", message=f"{name or 'Its vendor'} is not in the list.")
        return
    vendor = max(matches, key=lambda one: (one.key == key, iban in one.ibans))
    if tax_id and vendor.tax_ids and not by_number:
        message = f"{tax_id} is not the tax number that the list has for {vendor.name}."
        yield Issue(code="unknown_vendor", field="vendor_tax_id", message=message)
    if iban and vendor.ibans and iban not in vendor.ibans:
        message = f"{iban} is not the account that the list has for {vendor.name}."
        yield Issue(code="iban_changed", field="iban", message=message)
    if currency and vendor.currencies and currency not in vendor.currencies:
        message = f"{vendor.name} bills in {' or '.join(sorted(vendor.currencies))}, not in {currency}."
        yield Issue(code="unusual_currency", field="currency", message=message)
