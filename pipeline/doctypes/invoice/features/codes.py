"""Features of an invoice's codes: its number, the order's, the payment reference and the tax number."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.cues import covered_by
from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.codes import code_of
from pagemill.pipeline.doctypes.invoice.features.address_blocks import role_heading_over
from pagemill.pipeline.doctypes.invoice.features.common import (
    context_features,
    has_credit_title,
    on_a_credit_note,
    shape,
)
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.text.identifiers import is_vat_number
from pagemill.pipeline.text.prose import Mention

_TAX_ID = re.compile(r"[A-Z]-?\d{7}[\dA-Z]|\d{8}-?[A-Z]|[A-Z&]{3,4}\d{6}[A-Z\d]{3}")  # of Spain and Mexico
SHORTEST_TAX_ID = 8  # characters
FIRST_DATES = 3  # among which the invoice's own is expected


def code_features(
    sheet: Sheet, labels: Labels, codes: Sequence[Mention], dates: Sequence[Mention], indexes: Iterable[int]
) -> list[list[str]]:
    """For the codes at `indexes`. Each is described among all."""
    counts = Counter(map(code_of, codes))
    date_words = covered_by(dates)
    date_rows = [sheet.cell_at(mention.first).row for mention in dates[:FIRST_DATES]]
    # Candidates overlap: "RE 2024 17" also gives "RE 2024" and "2024 17".
    starting_at = Counter(code.first for code in codes)
    stopping_at = Counter(code.stop for code in codes)
    last_stop = {code.first: code.stop for code in codes}
    first_start = {code.stop: code.first for code in reversed(codes)}

    tax_ids = dict.fromkeys(code for code in codes if _may_be_tax_id(labels, code))
    tax_cells = list(dict.fromkeys(sheet.cell_at(code.first) for code in tax_ids))
    has_vat_number = any(is_vat_number(str(code.value)) for code in tax_ids)
    is_credit = has_credit_title(sheet)

    described = []
    for code in map(codes.__getitem__, indexes):
        text = str(code.value)
        cell = sheet.cell_at(code.first)
        is_cut_before = first_start[code.stop] < code.first
        is_cut_after = last_stop[code.first] > code.stop
        cut = f"cut ({is_cut_before}, {is_cut_after})"
        features = context_features(sheet, labels, code)
        features += [
            f"shape {shape(text)}",
            f"digits {min(sum(map(str.isdigit, text)), 13)}",
            f"pieces {text.count(' ')} {cut}",
            f"{cut} {starting_at[code.first] > 1} {stopping_at[code.stop] > 1}",
            f"dated {code.first in date_words} {code.stop - 1 in date_words}",
            f"whole cell {len(text) >= len(cell.text) - 2}",
            f"ends cell {code.stop >= cell.words.stop - 1}",
            f"repeats {step(counts[code_of(code)])} {len(text) > 3}",
            f"near date {any(abs(row - cell.row) <= 2 for row in date_rows)}",
            f"row {step(len(sheet.rows[cell.row]))}",
            f"w opens {plain(sheet.prose.words[code.first])}",
        ]
        features += [f"holds {cue}" for cue in sheet.cues(range(code.first, code.stop))]
        features += [f"role {role}" for role in role_heading_over(sheet, cell).roles]
        if code in tax_ids:
            features += _as_a_tax_id(sheet, code, tax_cells, has_vat_number)
        if is_credit:
            features += on_a_credit_note(labels, code)
        described.append(features)
    return described


def _may_be_tax_id(labels: Labels, code: Mention) -> bool:
    text = str(code.value)
    if len(text) < SHORTEST_TAX_ID:
        return False
    return bool(is_vat_number(text) or _TAX_ID.fullmatch(text) or "tax_id" in labels.cues(code))


def _as_a_tax_id(sheet: Sheet, code: Mention, tax_cells: list[Cell], has_vat_number: bool) -> list[str]:
    cell = sheet.cell_at(code.first)
    place = f"tax id {min(tax_cells.index(cell), 2)} of {min(len(tax_cells), 3)}"
    return [
        f"vat number {is_vat_number(str(code.value))} {has_vat_number}",  # a VAT number goes before any other
        place,
        f"{place} {role_heading_over(sheet, cell).roles} {cell.is_in_upper_half}",
    ]
