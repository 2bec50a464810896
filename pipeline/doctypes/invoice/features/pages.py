"""Features of a page as a whole, for what kind of page it is."""

import re
from collections.abc import Sequence

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.address_blocks import ADDRESS_LINES, kind_of_line
from pagemill.pipeline.doctypes.invoice.features.common import depth_feature, label_features, size_step
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.layout.patterns import PAGE_NUMBER_IN_TEXT
from pagemill.pipeline.text.languages import any_of

TITLE_CUES = frozenset({"invoice", "credit", "other_kind"})
LONGEST_SHORT_CELL = 13  # words; a longer one is prose
HEAD_CELLS = 40
_AMOUNT = re.compile(r"\d[.,]\d\d\b(?![./-]\d)|[$€£] ?\d")
_NEGATIVE_TOTAL = re.compile(rf"(?i)(?:{any_of('total_words')})[^\n]{{0,40}}[\t ]-[$€£ ]?\d")
_DATE = re.compile(r"\b(19|20)\d\d\b|\d[./-]\d\d?[./-]\d\d")


def page_features(sheet: Sheet) -> list[str]:
    """The sheet has one page."""
    text = sheet.prose.text
    short_cells = [cell for cell in sheet.cells if len(cell.words) <= LONGEST_SHORT_CELL]
    titles = [cell for cell in sheet.cells_opening_with(TITLE_CUES, within=4) if len(cell.words) <= LONGEST_SHORT_CELL]
    cues = set[str]().union(*(sheet.cues(cell.words) for cell in short_cells))
    amount_count = len(_AMOUNT.findall(text))
    head = sheet.cells[:HEAD_CELLS]
    is_dated = bool(_DATE.search(" ".join(cell.text for cell in head)))
    address_lines = sum(kind_of_line(sheet, cell) in ADDRESS_LINES for cell in head)
    page_number = PAGE_NUMBER_IN_TEXT.search(text)
    is_page_one = page_number["label"] == "1" if page_number else None

    features = [
        "bias",
        f"amounts {step(amount_count) // 2}",
        f"prose {round(4 * len(short_cells) / max(1, len(sheet.cells)))}",
        f"page {is_page_one}",
        f"addresses {min(3, address_lines)}",
        f"negative total {bool(_NEGATIVE_TOTAL.search(text))}",
        f"dated {is_dated} {bool(titles)}",
        f"priced {min(amount_count, 3)} {bool(titles)} {'total' in cues}",
    ]
    features += [f"has {cue}" for cue in cues]
    features += _labels_that_name_a_kind(sheet, short_cells)
    features += _title_features(sheet, "first", min(titles, key=lambda cell: cell.row, default=None))
    features += _title_features(sheet, "largest", max(titles, key=lambda cell: cell.size, default=None))
    return features


def _labels_that_name_a_kind(sheet: Sheet, cells: Sequence[Cell]) -> set[str]:
    """Such as "Invoice date" or "Credit note number"."""
    features: set[str] = set()
    for cell in cells:
        cues = sheet.cues(cell.words)
        for kind in cues & TITLE_CUES:
            features.update(f"label {kind} {labelled}" for labelled in cues & {"number", "date", "total", "former"})
    return features


def _title_features(sheet: Sheet, which: str, title: Cell | None) -> list[str]:
    if title is None:
        return [f"{which} title []"]
    kinds = sorted(sheet.cues(title.words) & TITLE_CUES)
    features = [f"{which} title {kinds}"]
    features += [f"{which} title has {kind}" for kind in kinds]
    features.append(f"{which} title {kinds} {size_step(sheet, title) > 1}")
    features += label_features(sheet, "title", title.words[:3])
    features.append(depth_feature(sheet, title))
    return features
