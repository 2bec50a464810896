"""The user's list of vendors."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from pagemill.pipeline.intake.user_tables import table_rows
from pagemill.pipeline.text.currencies import sharing
from pagemill.pipeline.text.identifiers import compact, is_valid_iban
from pagemill.pipeline.text.languages import common, languages, phrases
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold, words_of
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.user_files import keyword

FEWEST_DIGITS = 5  # in an account or a tax number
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


def split_name(text: str) -> Name:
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
        key = split_name(name)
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
