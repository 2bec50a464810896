"""What the lines of an address block are, and whose block it is."""

import re
from typing import NamedTuple

from pagemill.pipeline.doctypes.invoice.cells import Cell
from pagemill.pipeline.doctypes.invoice.sheet import Sheet

POSTCODE = re.compile(r"\b\d{4,5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b")
ROLE_CUES = frozenset({"buyer", "seller", "payee", "delivery", "third_party", "to"})
ADDRESS_LINES = ("street", "town")
HIGHEST_HEADING = 6  # lines above
LONGEST_HEADING = 5  # words
LONGEST_HEADING_WITH_COLON = 8
_STREET = re.compile(r"\d+,? \w|\D+ \d+\w?$")
_LINE_CUES = ("contact", "registry", "bank", "date", "invoice", "closing")


class RoleHeading(NamedTuple):
    roles: list[str]
    distance: int  # in lines; 0 if there is no heading


def role_heading_over(sheet: Sheet, cell: Cell) -> RoleHeading:
    """The nearest heading such as "Bill to"."""
    for distance in range(1, HIGHEST_HEADING + 1):
        above = sheet.above(cell)
        if above is None:
            break
        longest = LONGEST_HEADING_WITH_COLON if above.text.endswith(":") else LONGEST_HEADING
        if len(above.words) <= longest:
            roles = sheet.cues(above.words[:LONGEST_HEADING]) & ROLE_CUES
            if roles:
                return RoleHeading(sorted(roles), distance)
        cell = above
    return RoleHeading([], 0)


def is_first_under(sheet: Sheet, cell: Cell, heading: RoleHeading) -> bool:
    """Whether only labelled lines, such as a customer number, stand between a heading and this cell."""
    between = sheet.above(cell)
    for _ in range(heading.distance - 1):
        if between is None or not sheet.cues(between.words) & {"number", "reference"}:
            return False
        between = sheet.above(between)
    return heading.distance > 0


def kind_of_line(sheet: Sheet, cell: Cell | None) -> str:
    if cell is None:
        return "nothing"
    cues = sheet.cues(cell.words)
    if "address" in cues or _STREET.match(cell.text):
        return "street"
    for cue in _LINE_CUES:
        if cue in cues:
            return cue
    return "town" if POSTCODE.search(cell.text) else "text"
