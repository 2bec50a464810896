"""What the lines of an address block are, and whose block it is."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.cues import LETTER_SPACED
from pagemill.pipeline.doctypes.forms.sheet import Sheet, cached_per_cell

POSTCODE = re.compile(r"\b\d{4,5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
ROLE_CUES = frozenset({"buyer", "seller", "payee", "delivery", "third_party", "to"})
ADDRESS_LINES = ("street", "town")
HIGHEST_HEADING = 7  # lines above
LONGEST_HEADING = 5  # words
LONGEST_HEADING_WITH_COLON = 8
_STREET = re.compile(r"\d{1,3}\w?,? \w|\d{4,5} \D+ \D|\D+ \d{1,4}\w?$")
_LINE_CUES = ("tax_id", "contact", "registry", "bank", "date", "invoice", "number", "closing", "attention")
_OF_A_VALUE = frozenset({"number", "date", "reference", "order", "period"})  # as in "Customer no."
_OF_A_PARTY = ROLE_CUES | {"name", "tax_id"}


class RoleHeading(NamedTuple):
    roles: list[str]
    distance: int  # in lines; 0 if there is no heading


_NO_HEADING = RoleHeading([], 0)


def roles_named(sheet: Sheet, label: range) -> set[str]:
    """Whom a heading such as "Bill to" announces."""
    cues = sheet.cues(label)
    if "third_party" in cues:  # "The seller's tax representative"
        return {"third_party"}
    if cues & _OF_A_VALUE or (cues.isdisjoint(ROLE_CUES) and not sheet.worded("sender", label)):
        return set()
    roles = cues & ROLE_CUES
    if len(sheet.trimmed(label)) > 1 and not LETTER_SPACED.match(sheet.cell_at(label.start).text):
        return roles - {"to"}
    return {"seller"} if sheet.worded("sender", label) else roles  # alone, "To" and "De" mean a party


@cached_per_cell
def label_left_of(sheet: Sheet, cell: Cell) -> Cell | None:
    """A cell such as "Name:" or "To", where labels and values stand in two columns."""
    row = sheet.rows[cell.row]
    if cell is row[0]:
        return None
    label = row[row.index(cell) - 1]
    cues = sheet.cues(label.words)
    if not (label.text.endswith(":") or cell.text.startswith(":") or cues & _OF_A_PARTY):
        return None
    has_its_value = ":" in label.text[:-1] or any(map(str.isdigit, label.text))
    is_long = sum(map(str.isalpha, sheet.words_in(label.words))) > LONGEST_HEADING
    if has_its_value or is_long or sheet.has_legal_form(label.words):
        return None
    under = sheet.below(label)
    heads_its_own_block = under is not None and under.row == cell.row + 1 and not _is_a_label_too(sheet, under)
    return None if heads_its_own_block and cues & ROLE_CUES else label


def _is_a_label_too(sheet: Sheet, cell: Cell) -> bool:
    return cell.text.endswith(":") or (len(cell.words) <= LONGEST_HEADING and bool(sheet.cues(cell.words[:1])))


@cached_per_cell
def role_heading_over(sheet: Sheet, cell: Cell) -> RoleHeading:
    """The nearest heading such as "Bill to", over the cell or over its label."""
    label = label_left_of(sheet, cell)
    if label and roles_named(sheet, label.words):
        return _NO_HEADING  # it has one of its own
    for start in (label, cell) if label else (cell,):
        for distance, above in enumerate(_lines_over(sheet, start), 1):
            if roles := _heading_on_line(sheet, above):
                return RoleHeading(sorted(roles), distance)
    return _NO_HEADING


def _lines_over(sheet: Sheet, cell: Cell) -> Iterator[Cell]:
    for _ in range(HIGHEST_HEADING):
        above = _line_over(sheet, cell)
        if above is None:
            return
        yield above
        cell = above


@cached_per_cell
def _line_over(sheet: Sheet, cell: Cell) -> Cell | None:
    above = sheet.above(cell)
    label = label_left_of(sheet, above) if above else None
    is_flush_with_label = label is not None and abs(label.left - cell.left) < cell.size
    return label if is_flush_with_label else above


@cached_per_cell
def _heading_on_line(sheet: Sheet, cell: Cell) -> set[str]:
    label = label_left_of(sheet, cell)
    return _heading_in(sheet, cell) or (_heading_in(sheet, label) if label else set())


def _heading_in(sheet: Sheet, cell: Cell) -> set[str]:
    """The roles that a cell announces, alone or before a colon."""
    if sheet.cues(cell.words).isdisjoint(ROLE_CUES) and not sheet.worded("sender", cell.words):
        return set()
    opening = sheet.words_in(cell.words[:LONGEST_HEADING_WITH_COLON])
    if ":" in opening:
        return roles_named(sheet, cell.words[: opening.index(":")])
    is_short = len(cell.words) <= LONGEST_HEADING or LETTER_SPACED.fullmatch(cell.text)
    return roles_named(sheet, cell.words) if is_short and not sheet.has_legal_form(cell.words[1:]) else set()


@cached_per_cell
def is_first_under_heading(sheet: Sheet, cell: Cell) -> bool:
    """Whether only labelled lines, such as a customer number, stand between a role's heading and this cell."""
    distance = role_heading_over(sheet, cell).distance
    if not distance:
        return False
    between = islice(_lines_over(sheet, label_left_of(sheet, cell) or cell), distance - 1)
    return all(sheet.cues(line.words) & {"number", "reference", "tax_id"} for line in between)


def kind_of_line(sheet: Sheet, cell: Cell | None) -> str:
    return _kind_of(sheet, cell) if cell else "nothing"


@cached_per_cell
def _kind_of(sheet: Sheet, cell: Cell) -> str:
    label = label_left_of(sheet, cell)
    cues = sheet.cues(cell.words) | (sheet.cues(label.words) if label else set())
    if "address" in cues:
        return "street"
    for cue in _LINE_CUES:
        if cue in cues:
            return cue
    if "@" in cell.text:
        return "contact"
    if _STREET.match(cell.text):
        return "street"
    if POSTCODE.search(cell.text):
        return "town"
    return "heading" if cues & ROLE_CUES and len(cell.words) <= LONGEST_HEADING else "text"


def is_sender_line(sheet: Sheet, cell: Cell | None) -> bool:
    """The sender's name and address in one line of small type, as it stands in an envelope's window."""
    if cell is None or not cell.is_in_upper_half or not POSTCODE.search(cell.text):
        return False
    below = sheet.below(cell)
    return below is not None and len(cell.words) > LONGEST_HEADING and cell.size < 0.9 * below.size
