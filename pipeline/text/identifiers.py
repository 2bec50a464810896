"""Bank accounts and VAT numbers, whose check digits prove them."""

import re
from functools import cache, lru_cache

from stdnum import iban, numdb, vatin
from stdnum.exceptions import InvalidChecksum, ValidationError

_IBAN_PREFIX_LENGTH = 4  # the country and the check digits
_VAT_NUMBER = re.compile(r"[A-Z]{2}[A-Z0-9]{0,2}\d{6,}[A-Z0-9]{0,4}")


def compact(code: str) -> str:
    return re.sub(r"[\W_]", "", code).upper()


@cache
def iban_length(country: str) -> int | None:
    _, facts = numdb.get("iban").info(country)[0]
    layout = facts.get("bban")  # such as "8!n10!n"
    if not layout:
        return None
    return _IBAN_PREFIX_LENGTH + sum(map(int, re.findall(r"\d+", layout)))


@lru_cache(64)  # reading, checking and the gate each ask of an invoice's account
def is_valid_iban(code: str) -> bool:
    return iban.is_valid(code, check_country=False)


def is_vat_number(code: str) -> bool:
    """By its look: a country's prefix, and enough digits."""
    return bool(_VAT_NUMBER.fullmatch(compact(code)))


def has_wrong_check_digits(tax_id: str) -> bool:
    """Only a VAT number with its country's prefix says which rule applies."""
    try:
        return is_vat_number(tax_id) and not vatin.validate(compact(tax_id))
    except ValidationError as error:
        return isinstance(error, InvalidChecksum)
