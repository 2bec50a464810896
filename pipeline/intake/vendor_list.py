"""The user's list of vendors."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from pagemill.pipeline.intake.user_tables import table_rows
from pagemill.pipeline.text.currencies import sharing
from pagemill.pipeline.text.identifiers import compact, is_valid_iban
from pagemill.pipeline.text.languages import DEFAULT_LANGUAGE, in_any_language, languages
from pagemill.pipeline.text.lexicon import Lexicon, lexicon_for
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold, words_of
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.user_files import keyword

FEWEST_DIGITS = 5  # in an account or a tax number


def _column_words(kind: Literal["name", "currency", "tax_id"]) -> list[str]:
    """English first."""
    codes = sorted(languages(), key=lambda code: code != DEFAULT_LANGUAGE)
    return [word for code in codes for word in languages()[code].vendor_columns.get(kind, ())]


def _any_column_word(kind: Literal["name", "currency", "tax_id"]) -> str:
    return "|".join(re.escape(fold(word)) for word in _column_words(kind))


_NAME_COLUMNS = _column_words("name")
_IBAN_COLUMN = re.compile(r"iban|bank_?account|^account$")
_CURRENCY_COLUMN = re.compile(rf"^ccy$|{_any_column_word('currency')}")
_TAX_ID_COLUMN = re.compile(rf"(^|_)({_any_column_word('tax_id')})")
_IBAN_START = re.compile(r"[A-Z]{2}\d\d")
_LOOK_ALIKE = str.maketrans("0i158", "ollsb")  # to OCR


class Name(NamedTuple):
    """A name in two parts, each as a `name_key`. `words` is empty for a placeholder, or for a legal form by itself."""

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


def _lexicon() -> Lexicon:
    """Of all languages, since one list names vendors from anywhere."""
    return lexicon_for(tuple(languages()))


@lru_cache(4096)
def vendor_key(name: str) -> str:
    """Without its legal form, which a letterhead, a rescan or a list may leave out."""
    words = words_of(name)
    for form in _lexicon().legal_forms.longest(words):
        if form.first > 0:
            return name_key(" ".join(words[: form.first]))
    return name_key(" ".join(words))


def split_name(text: str) -> Name:
    words = words_of(text)
    forms = _lexicon().legal_forms.longest(words)
    in_form = {index for form in forms for index in range(form.first, form.stop)}
    own = " ".join(word for index, word in enumerate(words) if index not in in_form)
    legal_form = " ".join(words[index] for index in sorted(in_form))
    return Name("" if is_placeholder(text) else name_key(own), name_key(legal_form))


@lru_cache(100_000)
def as_ocr_sees(words: str) -> str:
    return words.replace("rn", "m").translate(_LOOK_ALIKE)


@cache
def _placeholders() -> frozenset[str]:
    return frozenset(map(name_key, in_any_language("placeholders")))


def is_placeholder(cell: str) -> bool:
    key = name_key(cell)
    return not key.strip("0") or key in _placeholders()


def _is_identifier(code: str) -> bool:
    """Words, a tax rate, or one digit over and over identify nobody."""
    digits = re.findall(r"\d", code)
    return len(digits) >= FEWEST_DIGITS and len(set(digits)) > 1


def _values_in(cells: dict[str, str], heading: re.Pattern[str]) -> set[str]:
    """The values in each column whose heading matches. A cell may list several."""
    values: set[str] = set()
    for column, cell in cells.items():
        if heading.search(fold(column)):
            values.update(part.strip() for part in re.split(r"[,;|\n]", cell))
    return values


def _identifiers_in(cells: dict[str, str], heading: re.Pattern[str]) -> set[str]:
    codes = map(compact, _values_in(cells, heading))
    return set(filter(_is_identifier, codes))


def currencies_in(text: str, only_known: bool = False) -> list[str]:
    """The currencies that a cell may mean. Unless `only_known`, any other word is taken for a code."""
    if name_key(text) in _placeholders():
        return []  # the S of "s/d" is no currency's symbol
    currency = next(_lexicon().currencies.longest(words_of(text)), None)
    if currency is None:
        return [] if only_known or is_placeholder(text) else [text.upper()]
    if currency.meaning == "$":
        return ["USD"]
    return sharing(currency.meaning) or [currency.meaning]


def _accounts(cells: dict[str, str], where: str) -> set[str]:
    accounts = _identifiers_in(cells, _IBAN_COLUMN)
    for account in accounts:
        if _IBAN_START.match(account) and not is_valid_iban(account):
            raise UsageError("bad_file", f"{where}: the check digits of {account} are wrong.")
    under_any_heading = filter(is_valid_iban, map(compact, cells.values()))
    return accounts.union(under_any_heading)


def _vendor_name(cells: dict[str, str], where: str) -> str:
    columns = [column for column in _NAME_COLUMNS if column in cells]
    if not columns:
        raise UsageError("bad_file", f"{where}: it names no vendor.")
    # A column of names beats one of numbers that is merely headed "Vendor".
    preferred = [column for column in columns if "name" in column] or columns
    return cells[preferred[0]]


def read_vendors(path: Path) -> Vendors:
    vendors: dict[Name, Vendor] = {}
    for number, row in table_rows(path, _NAME_COLUMNS):
        cells = {keyword(column): unicodedata.normalize("NFKC", cell) for column, cell in row.items()}
        if all(map(is_placeholder, cells.values())):
            continue  # a ruled line
        where = f"{path}, row {number}"
        name = _vendor_name(cells, where)
        key = split_name(name)
        # Rows with no usable name are different vendors, known only by their tax numbers.
        identity = key if key.words else Name(words="", legal_form=str(number))
        vendor = vendors.setdefault(identity, Vendor(name, key, ibans=set(), currencies=set(), tax_ids=set()))
        vendor.tax_ids.update(_identifiers_in(cells, _TAX_ID_COLUMN))
        vendor.currencies.update(*map(currencies_in, _values_in(cells, _CURRENCY_COLUMN)))
        vendor.ibans.update(_accounts(cells, where))
    if not vendors:
        raise UsageError("bad_file", f"{path} lists no vendors.")
    return list(vendors.values())
