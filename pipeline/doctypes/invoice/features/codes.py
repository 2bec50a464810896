"""Features of an invoice's codes: its number, the order's, the payment reference and the tax number."""

from collections import Counter
from collections.abc import Sequence

from pagemill.pipeline.doctypes.invoice.cues import covered_by
from pagemill.pipeline.doctypes.invoice.features.address_blocks import role_heading_over
from pagemill.pipeline.doctypes.invoice.features.common import context_features, shape
from pagemill.pipeline.doctypes.invoice.labels import Labels
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.text.identifiers import compact
from pagemill.pipeline.text.prose import Mention

FIRST_DATES = 3  # among which the invoice's own is expected


def code_features(sheet: Sheet, labels: Labels, codes: Sequence[Mention], dates: Sequence[Mention]) -> list[list[str]]:
    counts = Counter(compact(str(code.value)) for code in codes)
    date_words = covered_by(dates)
    date_rows = [sheet.cell_at(mention.first).row for mention in dates[:FIRST_DATES]]
    # Candidates overlap: "RE 2024 17" also gives "RE 2024" and "2024 17".
    starting_at = Counter(code.first for code in codes)
    stopping_at = Counter(code.stop for code in codes)
    last_stop = {code.first: code.stop for code in codes}
    first_start = {code.stop: code.first for code in reversed(codes)}

    described = []
    for code in codes:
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
            f"repeats {step(counts[compact(text)])} {len(text) > 3}",
            f"near date {any(abs(row - cell.row) <= 2 for row in date_rows)}",
            f"row {step(len(sheet.rows[cell.row]))}",
            f"w opens {plain(sheet.prose.words[code.first])}",
        ]
        features += [f"holds {cue}" for cue in sheet.cues(range(code.first, code.stop))]
        features += [f"role {role}" for role in role_heading_over(sheet, cell).roles]
        described.append(features)
    return described
