"""What a contract says about itself: what it amends or belongs to."""

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.wording.title import title_words
from pagemill.pipeline.extraction.source import Source, cached_per_source, not_found
from pagemill.pipeline.text.numbers import number_at
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit
from pagemill.pipeline.types.record import Field


def _amendment_cue(source: Source) -> Hit | None:
    title = title_words(source)
    return next((hit for hit in source.hits_of("amendment") if hit.first in title), None)


def _amendment_number(prose: Prose, cue: Hit, title: range) -> int | None:
    """As in "Second Amendment" or "Amendment No. 2"."""
    for index in (cue.first - 1, *range(cue.stop, cue.stop + 4)):
        number = number_at(prose, index, 1) if index in title else None
        if number and number.values[0] < 100:
            return number.values[0]
    return None


def is_amendment(source: Source) -> bool:
    return _amendment_cue(source) is not None


@cached_per_source
def dates_of_the_amended(source: Source) -> list[Mention]:
    """In an amendment, "the Supply Agreement dated ..." is no date of its own."""
    dates = source.mentions("dates") if is_amendment(source) else []
    return [mention for mention in dates if _dates_another(source.prose, mention)]


def _dates_another(prose: Prose, date: Mention) -> bool:
    start = prose.sentence_at(date.first).start
    named = [hit.first for hit in prose.hits(max(start, date.first - 7), date.first) if hit.meaning == "agreement"]
    if not named or prose.concepts(max(start, named[-1] - 6), named[-1]) & {"this", "amendment"}:
        return False
    between = prose.concepts(named[-1], date.first)
    return bool(between & {"made", "as_of", "earlier"}) and not between & {"amendment", "change", "end", "until"}


def belongs_to(source: Source, own_dates: set[JsonValue]) -> Field:
    """For an amendment or an exhibit: which it is, its number, and the date of the agreement that it names."""
    prose, sections = source.prose, source.outline.sections
    if cue := _amendment_cue(source):
        relation = "amends"
        opening = title_words(source)
        number = _amendment_number(prose, cue, opening)
    elif len(sections) > 1 and sections[1].target.kind == "exhibit" and sections[1].words.start < 5:
        relation = "attached_to"
        opening = prose.paragraph_around(sections[1].words.start)
        number = None
    else:
        return not_found()
    dates = dates_of_the_amended(source) + [
        mention
        for mention in source.mentions("dates", range(600))
        if mention.value not in own_dates and "agreement" in prose.concepts(mention.first - 25, mention.stop + 6)
    ]
    value: JsonValue = {"relation": relation, "number": number, "agreement_date": dates[0].value if dates else None}
    evidence = source.evidence(opening)
    if dates:
        evidence += source.quoted(dates[0])
    return Field(status="found", value=value, evidence=evidence)
