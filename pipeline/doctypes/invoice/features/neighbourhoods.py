"""Features of a name by the block of lines that it stands in, and by the other blocks that have an address."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial
from itertools import takewhile
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.address_blocks import (
    ADDRESS_LINES,
    POSTCODE,
    is_first_under_heading,
    is_sender_line,
    kind_of_line,
    role_heading_over,
)

HIGHEST_NAME = 3  # lines over its street
SIDE_BY_SIDE = 3  # font sizes between the tops of two blocks
_DETAILS = ("contact", "tax_id", "registry", "bank")
_TAX_NUMBER = re.compile(r"[A-Z]{1,2} ?\d{8,11}\b")
_ENDS_IN_AMOUNT = re.compile(r"(?<![\d.,])\d[\d,.']*[.,]\d\d(?<!\.\d\d\.\d\d) ?(?:[$€£]|[A-Z]{3})?$")
LONGEST_AMOUNT_CELL = 7  # words


class Surroundings(NamedTuple):
    features: list[str]
    cues: set[str]  # in its block and, below the head of the page, in the columns beside that
    is_before_amounts: bool
    is_after_amounts: bool


class Neighbourhoods:
    """An address opens with its name, which is one of the lines of plain text over its street or town."""

    def __init__(self, sheet: Sheet, firm_cells: Iterable[Cell]) -> None:
        self._sheet = sheet
        self._firm_cells = set(firm_cells)
        self.amount_rows = {cell.row for cell in sheet.cells if _is_an_amount(cell)}
        self._first_amount_row = min(self.amount_rows, default=0)
        self._last_amount_row = max(self.amount_rows, default=0)
        self.kind = cache(partial(kind_of_line, sheet))
        self._features: dict[Cell, list[str]] = {}
        self._surroundings: dict[Cell, Surroundings] = {}

        self._cells_by_postcode: dict[str, list[Cell]] = defaultdict(list)
        self._openings: list[Cell] = []
        for cell in sheet.cells:
            if postcodes := POSTCODE.findall(cell.text):
                self._cells_by_postcode[postcodes[-1]].append(cell)
            if cell.page is sheet.cells[0].page and cell.is_in_upper_half and self._opens_an_address(cell):
                self._openings.append(cell)

    def features(self, cell: Cell) -> list[str]:
        if cell not in self._features:
            self._features[cell] = [*self._in_its_block(cell), *self._among_the_addresses(cell)]
        return self._features[cell]

    def around(self, cell: Cell) -> Surroundings:
        if cell not in self._surroundings:
            self._surroundings[cell] = self._around(cell)
        return self._surroundings[cell]

    def _around(self, cell: Cell) -> Surroundings:
        sheet = self._sheet
        block = list(sheet.block(cell))
        own_cues = set[str]().union(*[sheet.cues(line.words) for line in block])
        is_in_head = cell.top < cell.page.height / 3
        cues = own_cues if is_in_head else set[str]().union(*[sheet.row_cues(line.row) for line in block])
        is_before_amounts = cell.row < self._first_amount_row
        is_after_amounts = cell.row > self._last_amount_row
        heading = role_heading_over(sheet, cell)
        roles = str(heading.roles)
        features = [
            f"under {self.kind(sheet.above(cell))}",
            f"role {roles} {min(heading.distance, 3)}",
            f"role first {roles} {is_first_under_heading(sheet, cell)}",
            f"tax number near {any(_TAX_NUMBER.search(line.text) for line in block)} {roles}",
            f"contact near {'contact' in own_cues} {roles}",
            f"account near {'bank' in cues} {roles}",
            f"registry near {'registry' in cues} {roles}",
            f"among sums {not (is_before_amounts or is_after_amounts)} {cell.row in self.amount_rows}",
        ]
        return Surroundings(features, cues, is_before_amounts, is_after_amounts)

    def _is_name_line(self, cell: Cell) -> bool:
        return self.kind(cell) in ("text", "attention") or (cell in self._firm_cells and self.kind(cell) != "street")

    def lines_to_address(self, cell: Cell) -> int | None:
        for count, line in enumerate(self._sheet.block(cell, HIGHEST_NAME + 1)):
            if count and self.kind(line) in ADDRESS_LINES:
                return count
        return None

    def _names_over(self, cell: Cell) -> list[Cell]:
        return list(takewhile(self._is_name_line, self._sheet.block_over(cell, HIGHEST_NAME)))

    def _opens_an_address(self, cell: Cell) -> bool:
        return self._is_name_line(cell) and bool(self.lines_to_address(cell)) and not self._names_over(cell)

    def _in_its_block(self, cell: Cell) -> list[str]:
        sheet = self._sheet
        _, *under = sheet.block(cell, 8)
        over = self._names_over(cell)
        to_address = self.lines_to_address(cell)
        names_under = list(takewhile(self._is_name_line, under[:HIGHEST_NAME]))
        has_firm_over = not self._firm_cells.isdisjoint(over)
        has_firm_under = not self._firm_cells.isdisjoint(names_under)
        kinds = {self.kind(line) for line in under}
        top = over[-1] if over else cell
        return [
            f"is a line of {self.kind(cell)}",
            f"line {len(over)} to address {to_address}",
            f"firm over {has_firm_over} under {has_firm_under} {to_address is not None}",
            f"attention over {any(self.kind(line) == 'attention' for line in over)} {len(over)}",
            f"details {[kind for kind in _DETAILS if kind in kinds]} {to_address is not None}",
            f"sender line {is_sender_line(sheet, cell)}",
            f"in the window {is_sender_line(sheet, sheet.above(top))} {len(over)}",
            *self._echoes([cell, *under[: HIGHEST_NAME + 1]]),
        ]

    def _echoes(self, lines: list[Cell]) -> list[str]:
        """The vendor's address comes again in the footer, or over the buyer's."""
        postcode = next((found[-1] for line in lines if (found := POSTCODE.findall(line.text))), "")
        others = [cell for cell in self._cells_by_postcode.get(postcode, ()) if cell not in lines]
        others = [cell for cell in others if self.kind(cell) not in ("date", "invoice", "number")]
        return [
            f"address in the foot {any(cell.row > self._last_amount_row for cell in others)}",
            f"address in a sender line {any(is_sender_line(self._sheet, cell) for cell in others)}",
        ]

    def _among_the_addresses(self, cell: Cell) -> list[str]:
        top = [cell, *self._names_over(cell)][-1]
        if top not in self._openings:
            return [f"no address of {min(len(self._openings), 3)}"]
        place = f"address {min(self._openings.index(top), 3)} of {min(len(self._openings), 4)}"
        features = [place, f"{place} {top is cell}"]
        for other in self._openings:
            if other is top:
                continue
            roles = role_heading_over(self._sheet, other).roles
            kinds = {self.kind(line) for line in self._sheet.block(other, 8)}
            features.append(f"other address {_bearing(top, other)} {roles}")
            features += [f"other address has {kind}" for kind in _DETAILS if kind in kinds]
        return features


def _is_an_amount(cell: Cell) -> bool:
    return len(cell.words) <= LONGEST_AMOUNT_CELL and bool(_ENDS_IN_AMOUNT.search(cell.text))


def _bearing(cell: Cell, other: Cell) -> str:
    if abs(other.top - cell.top) < SIDE_BY_SIDE * cell.size:
        return "left" if other.left < cell.left else "right"
    return "above" if other.top < cell.top else "below"
