"""Do what Word does to keep text legible, and dxpdf does not."""

import re
from collections.abc import Iterator

from lxml import etree

from pagemill.pipeline.intake.word.markup import W, remove, select, text_element, value_of
from pagemill.pipeline.intake.word.package import Element
from pagemill.pipeline.types.colours import shade_of

# In twentieths of a point.
TEXT_WIDTH = 9000
LETTER_WIDTH = 105
CELL_MARGINS = 220
NARROWEST_COLUMN = 200
WIDEST_WORD = 2500

MOST_COLUMNS = 63  # as in Word
DARK_SHADE = 70
MID_GREY = "808080"
_COLOUR = re.compile("[0-9A-Fa-f]{6}")
_SYMBOLS = {"F0FE": "☒", "F0FD": "☒", "F078": "☒", "F0A8": "☐", "F06F": "☐", "F0FC": "✓", "F02D": "-", "F0B4": "×"}


def make_legible(root: Element) -> None:
    for table in root.iter(W + "tbl"):
        _fit_columns(table)
    for height in root.iter(W + "trHeight"):
        height.set(W + "hRule", "atLeast")  # in another font, text may need a line more
    for symbol in list(root.iter(W + "sym")):  # hosts seldom have Wingdings
        code = symbol.get(W + "char", "").upper()
        symbol.addprevious(text_element(_SYMBOLS.get(code, "•")))
        remove(symbol)
    _fix_colours(root)


def _fit_columns(table: Element) -> None:
    """Word widens a column to its longest word, so programs that write Word files often give no true widths."""
    longest = _longest_words(table)
    if not longest:
        return
    column_count = max(longest) + 1
    stated = [_number(column.get(W + "w")) for column in select(table, "w:tblGrid/w:gridCol")]
    if len(stated) < column_count or max(stated) < NARROWEST_COLUMN:
        depth = 1 + len(select(table, "ancestor::w:tbl"))
        stated = [TEXT_WIDTH // depth // column_count] * column_count
    elif select(table, "w:tblPr/w:tblLayout[@w:type='fixed']"):
        return
    grid = etree.Element(W + "tblGrid")
    for column, width in enumerate(stated):
        letters = longest.get(column, 0)
        needed = min(WIDEST_WORD, letters * LETTER_WIDTH + CELL_MARGINS) if letters else 0
        etree.SubElement(grid, W + "gridCol", {W + "w": str(max(width, needed))})
    for old in table.findall(W + "tblGrid"):
        remove(old)
    table.find(W + "tr").addprevious(grid)


def _longest_words(table: Element) -> dict[int, int]:
    """The length of each column's longest word. Cells that span columns do not count."""
    longest: dict[int, int] = {}
    for columns, cell in _cells(table):
        letters = _longest_word(cell) if len(columns) == 1 else 0
        for column in columns:
            longest[column] = max(longest.get(column, 0), letters)
    return longest


def _longest_word(cell: Element) -> int:
    paragraphs = ["".join(select(paragraph, "w:r/w:t/text()")) for paragraph in cell.findall(W + "p")]
    return max(map(len, " ".join(paragraphs).split()), default=0)


def _cells(table: Element) -> Iterator[tuple[range, Element]]:
    for row in table.findall(W + "tr"):
        start = _number(value_of(row, "w:trPr/w:gridBefore"))
        for cell in row.findall(W + "tc"):
            end = start + max(1, _number(value_of(cell, "w:tcPr/w:gridSpan")))
            yield range(start, min(end, MOST_COLUMNS)), cell
            start = end


def _number(text: str | None) -> int:
    digits = re.match(r"\d{1,6}", text or "")
    return int(digits[0]) if digits else 0


def _fix_colours(root: Element) -> None:
    """Word forgives a colour that is not six digits, and turns black text white on a dark ground."""
    for attribute in select(root, ".//w:color/@w:val | .//@w:color | .//w:shd/@w:fill"):
        colour = attribute.removeprefix("#")
        if not _COLOUR.fullmatch(colour):
            colour = "auto"
        elif attribute.attrname == W + "fill" and shade_of(int(colour, 16), alpha=255) < DARK_SHADE:
            colour = MID_GREY  # on which both black and white text show
        attribute.getparent().set(attribute.attrname, colour)
