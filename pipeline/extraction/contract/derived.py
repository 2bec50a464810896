"""Values that are worked out from others. Each says so, and cites all of them."""

from math import prod

from pagemill.pipeline.extraction.choosing import Choice
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.record import Field
from pagemill.pipeline.text.durations import counts_working_days, shifted

Fields = dict[str, Field]


def start_name(fields: Fields) -> str:
    return "agreement_date" if fields["effective_date"].status == "not_found" else "effective_date"


def shifted_field(fields: Fields, day: str, duration: str, sign: int = 1) -> Field:
    parts = [fields[day], fields[duration]]
    if any(part.status == "not_found" for part in parts):
        return not_found()
    if unclear := [name for name in (day, duration) if fields[name].status != "found"]:
        return ambiguous([], f"It follows from {' and '.join(unclear)}, which is not settled.")
    return Field(
        status="found",
        value=shifted(str(parts[0].value), str(parts[1].value), sign),
        evidence=parts[0].evidence + parts[1].evidence,
        confidence=round(prod(part.confidence or 1 for part in parts), 3),
        derived_from=[*(parts[0].derived_from or [day]), duration],
    )


def counts_from_start(source: Source, term: Choice) -> bool:
    """False for "two years after the first delivery", and for working days, which need a calendar."""
    if term.mention is None:
        return True
    prose, stop = source.prose, term.mention.stop
    end = min(stop + 14, prose.sentence_at(stop - 1).stop)
    anchored = "after" in prose.concepts(stop, min(stop + 3, end))
    at_start = prose.concepts(stop, end) & {"start", "this_agreement"} or source.mentions("dates", range(stop, end))
    return not counts_working_days(prose, term.mention) and (not anchored or bool(at_start))
