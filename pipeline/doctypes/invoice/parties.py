"""Whose lines are whose: the addresses of vendor and buyer, and the numbers that stand in them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.features import Labels
from pagemill.pipeline.doctypes.invoice.identifiers import ibans_on
from pagemill.pipeline.doctypes.invoice.origin import countries_in
from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet
from pagemill.pipeline.text.identifiers import compact, is_vat_number
from pagemill.pipeline.text.prose import Mention

LONGEST_ADDRESS = 7  # lines
_ZIP_CODE = re.compile(r"\d{5}-\d{4}")


class Addresses(NamedTuple):
    vendor: list[Cell]
    buyer: list[Cell]

    @classmethod
    def of(cls, sheet: Sheet, vendor: Sequence[Mention], buyer: Sequence[Mention]) -> "Addresses":
        """From each place where a party is named. An address ends where the other party's name begins."""
        heads = [[sheet.cell_at(mention.first) for mention in names] for names in (vendor, buyer)]
        blocks: list[list[Cell]] = [[], []]
        for cells, own, others in zip(blocks, heads, reversed(heads), strict=True):
            for head in dict.fromkeys(own):
                for cell in sheet.block(head, LONGEST_ADDRESS):
                    if cell in others:
                        break
                    cells.append(cell)
        return cls(*blocks)

    def vendor_countries(self, sheet: Sheet) -> Counter[str]:
        """Those in the vendor's address, or else anywhere but in the buyer's."""
        return _countries_of(self.vendor) or _countries_of([cell for cell in sheet.cells if cell not in self.buyer])


def _countries_of(cells: Sequence[Cell]) -> Counter[str]:
    return countries_in("\n".join(cell.text for cell in cells))


def not_vendors_tax_ids(sheet: Sheet, labels: Labels, codes: Sequence[Mention], addresses: Addresses) -> Iterator[int]:
    """The places in `codes` of those that are no tax number, or are the buyer's."""
    in_iban = {index for iban in ibans_on(sheet) for index in range(iban.first, iban.stop)}
    buyers_countries = _countries_of(addresses.buyer).keys()
    vendors_countries = _countries_of(addresses.vendor).keys()
    abroad = buyers_countries - vendors_countries if vendors_countries else set()
    for place, code in enumerate(codes):
        text, cell = str(code.value), sheet.cell_at(code.first)
        if code.first in in_iban or _ZIP_CODE.fullmatch(text) or sum(map(str.isdigit, text)) < 6:
            yield place
            continue
        label = labels.own(code)
        cues = sheet.cues(label[-3:])
        is_named_otherwise = bool(cues & {"bank", "contact"}) and not (
            cues & {"tax", "registry"} or is_vat_number(text)
        )
        is_called_yours = bool(sheet.worded("yours", label[-5:]))
        is_in_buyers_lines = cell in addresses.buyer and cell not in addresses.vendor and label.start in cell.words
        if is_named_otherwise or is_called_yours or is_in_buyers_lines or compact(text)[:2] in abroad:
            yield place
