"""Features of an invoice's dates."""

from collections import Counter
from collections.abc import Sequence

from pagemill.pipeline.doctypes.invoice.features.common import context_features
from pagemill.pipeline.doctypes.invoice.labels import Labels
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.prose import Mention

WORDS_BEFORE = 30
WORDS_AFTER = 12


def date_features(sheet: Sheet, labels: Labels, dates: Sequence[Mention]) -> list[list[str]]:
    counts = Counter(str(mention.value) for mention in dates)
    ranks = {day: rank for rank, day in enumerate(sorted(counts))}
    described = []
    for order, mention in enumerate(dates):
        day = str(mention.value)
        cell = sheet.cell_at(mention.first)
        neighbours = dates[max(0, order - 1) : order + 2]
        start = max(cell.words.start, mention.first - WORDS_BEFORE)
        stop = min(cell.words.stop, mention.stop + WORDS_AFTER)
        features = context_features(sheet, labels, mention)
        features += [
            f"order {step(order)} {step(min(len(dates), 4))}",
            f"latest {step(len(ranks) - 1 - ranks[day])} {min(len(ranks), 3)}",
            f"earliest {step(ranks[day])}",
            f"repeats {step(counts[day])}",
            f"range {any(_make_a_period(sheet, mention, other) for other in neighbours)}",
            f"row {step(len(sheet.rows[cell.row]))}",
        ]
        features += [f"row has {cue}" for cue in sheet.cues(range(start, stop))]
        described.append(features)
    return described


def _make_a_period(sheet: Sheet, one: Mention, other: Mention) -> bool:
    """As in "1 May to 31 May"."""
    words_between = max(other.first - one.stop, one.first - other.stop)
    return 0 < words_between <= 2 and sheet.cell_at(one.first) is sheet.cell_at(other.first)
