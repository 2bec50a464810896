"""Whose lines are whose: the addresses of vendor and buyer, and the numbers that stand in them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.cells import Cell
from pagemill.pipeline.doctypes.invoice.cues import covered_by
from pagemill.pipeline.doctypes.invoice.ibans import ibans_on
from pagemill.pipeline.doctypes.invoice.labels import Labels
from pagemill.pipeline.doctypes.invoice.origin import countries_in
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.text.identifiers import compact, is_vat_number
from pagemill.pipeline.text.prose import Mention

LONGEST_ADDRESS = 7  # lines
FEWEST_TAX_ID_DIGITS = 6
_ZIP_CODE = re.compile(r"\d{5}-\d{4}")


class Addresses(NamedTuple):
    vendor: list[Cell]
    buyer: list[Cell]

    @classmethod
    def of(cls, sheet: Sheet, vendor: Sequence[Mention], buyer: Sequence[Mention]) -> "Addresses":
        """From each place where a party is named."""
        vendor_cells = [sheet.cell_at(mention.first) for mention in vendor]
        buyer_cells = [sheet.cell_at(mention.first) for mention in buyer]
        return cls(_lines_under(sheet, vendor_cells, buyer_cells), _lines_under(sheet, buyer_cells, vendor_cells))

    def vendor_countries(self, sheet: Sheet) -> Counter[str]:
        """Those in the vendor's address, or else anywhere but in the buyer's."""
        return _countries_of(self.vendor) or _countries_of([cell for cell in sheet.cells if cell not in self.buyer])


def _countries_of(cells: Sequence[Cell]) -> Counter[str]:
    return countries_in("\n".join(cell.text for cell in cells))


def _lines_under(sheet: Sheet, names: Sequence[Cell], other_names: Sequence[Cell]) -> list[Cell]:
    """An address ends where the other party's name begins."""
    lines = []
    for name in dict.fromkeys(names):
        for cell in sheet.block(name, LONGEST_ADDRESS):
            if cell in other_names:
                break
            lines.append(cell)
    return lines


def not_vendors_tax_ids(sheet: Sheet, labels: Labels, codes: Sequence[Mention], addresses: Addresses) -> Iterator[int]:
    """The indexes of the codes that are no tax number, or are the buyer's."""
    iban_words = covered_by(ibans_on(sheet))
    vendors_countries = _countries_of(addresses.vendor).keys()
    only_the_buyers = _countries_of(addresses.buyer).keys() - vendors_countries if vendors_countries else set()
    for index, code in enumerate(codes):
        if (
            code.first in iban_words
            or _is_no_tax_id(sheet, labels, code)
            or _is_the_buyers(sheet, labels, code, addresses)
            or compact(str(code.value))[:2] in only_the_buyers
        ):
            yield index


def _is_no_tax_id(sheet: Sheet, labels: Labels, code: Mention) -> bool:
    text = str(code.value)
    if _ZIP_CODE.fullmatch(text) or sum(map(str.isdigit, text)) < FEWEST_TAX_ID_DIGITS:
        return True
    cues = sheet.cues(labels.nearest(code)[-3:])
    is_account_or_phone = bool(cues & {"bank", "contact"})
    return is_account_or_phone and not (cues & {"tax", "registry"} or is_vat_number(text))


def _is_the_buyers(sheet: Sheet, labels: Labels, code: Mention, addresses: Addresses) -> bool:
    label = labels.nearest(code)
    if sheet.worded("yours", label[-5:]):
        return True
    cell = sheet.cell_at(code.first)
    return cell in addresses.buyer and cell not in addresses.vendor and label.start in cell.words
