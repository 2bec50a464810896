"""Features of an invoice's dates."""

from collections import Counter
from collections.abc import Container, Sequence
from datetime import date, timedelta

from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.common import (
    context_features,
    has_credit_title,
    on_a_credit_note,
    step_from_zero,
)
from pagemill.pipeline.doctypes.invoice.terms import Terms
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.prose import Mention

WORDS_BEFORE = 30
WORDS_AFTER = 12
MOST_COMPARED = 12
LONGEST_DATELINE = 6  # words before the date
USUAL_TERMS = [timedelta(days) for days in (7, 10, 14, 15, 21, 30, 45, 60, 90)]


def date_features(sheet: Sheet, labels: Labels, dates: Sequence[Mention], periods: Sequence[Terms]) -> list[list[str]]:
    counts = Counter(str(mention.value) for mention in dates)
    ranks = {day: rank for rank, day in enumerate(sorted(counts))}
    counted = list(counts)[:MOST_COMPARED]
    by_terms = {(day, terms.due_after(day)) for day in counted for terms in periods[:MOST_COMPARED]}
    by_custom = {(day, str(date.fromisoformat(day) + period)) for day in counted for period in USUAL_TERMS}
    title_rows = [cell.row for cell in sheet.cells_opening_with({"invoice", "credit"}, within=3)]
    is_credit = has_credit_title(sheet)
    described = []
    for order, mention in enumerate(dates):
        day = str(mention.value)
        cell = sheet.cell_at(mention.first)
        neighbours = dates[max(0, order - 1) : order + 2]
        start = max(cell.words.start, mention.first - WORDS_BEFORE)
        stop = min(cell.words.stop, mention.stop + WORDS_AFTER)
        features = context_features(sheet, labels, mention)
        features += [
            f"order {step_from_zero(order)} {step(min(len(dates), 4))}",
            f"latest {step(len(ranks) - ranks[day])} {min(len(ranks), 3)}",
            f"earliest {step_from_zero(ranks[day])}",
            f"repeats {step(counts[day])}",
            f"range {any(_make_a_period(sheet, mention, other) for other in neighbours)}",
            f"row {step(len(sheet.rows[cell.row]))}",
            f"terms {_part_in(by_terms, day, counts)}",
            f"usual terms {_part_in(by_custom, day, counts)}",
            f"title {step_from_zero(min((abs(row - cell.row) for row in title_rows), default=99))}",
            f"dateline {_is_dateline(sheet, mention)}",
        ]
        features += on_a_credit_note(labels, mention) if is_credit else []
        features += [f"row has {cue}" for cue in sheet.cues(range(start, stop))]
        described.append(features)
    return described


def _part_in(pairs: set[tuple[str, str]], day: str, printed: Container[str]) -> str:
    """Whether the day is the start or the end of a period whose other end is printed too."""
    starts = any(start == day and end in printed for start, end in pairs)
    ends = any(end == day for _, end in pairs)
    return f"{starts} {ends}"


def _is_dateline(sheet: Sheet, mention: Mention) -> bool:
    """As in "Lyon, le 3 mai 2026"."""
    before = sheet.row_words(sheet.cell_at(mention.first).row)
    label = range(max(before.start, mention.first - LONGEST_DATELINE), mention.first)
    return "," in sheet.words_in(label[-2:]) and mention.stop >= sheet.cell_at(mention.first).words.stop - 1


def _make_a_period(sheet: Sheet, one: Mention, other: Mention) -> bool:
    """As in "1 May to 31 May"."""
    words_between = max(other.first - one.stop, one.first - other.stop)
    return 0 < words_between <= 2 and sheet.cell_at(one.first) is sheet.cell_at(other.first)
