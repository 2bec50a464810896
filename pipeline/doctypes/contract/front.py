"""What a contract says about itself: whether it is signed, and what it amends or belongs to."""

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.title import title_words
from pagemill.pipeline.extraction.flow import evidence_at
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.text.numbers import number_at
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit
from pagemill.pipeline.types.record import Field

FORMULA_WORDS = 30


def signed_of(source: Source) -> Field:
    """False for a marked draft, true for a printed signature mark. A signature in ink is not seen."""
    prose = source.prose
    for page in source.pages:
        for block in page.blocks:
            marks = page.number == 1 or block.kind in ("watermark", "stamp", "header", "footer")
            text = page.text[block.start : block.end]
            if (
                marks
                and len(text) < 40
                and any(hit.meaning == "draft" and hit.first < 2 for hit in Prose(text, prose.lexicon).hits(0, 2))
            ):
                return Field(
                    status="found",
                    value=False,
                    text=text,
                    evidence=[evidence_at(source.document, page, block.start, block.end)],
                )
    for hit in prose.hits(0, len(prose.words)):
        if hit.meaning == "signed" and len(prose.sentence_at(hit.first)) < 80:
            words = range(hit.first, min(hit.stop + 4, prose.paragraph(prose.paragraph_of(hit.first)).stop))
            return Field(
                status="found", value=True, text=prose.printed(hit.first, hit.stop), evidence=source.evidence(words)
            )
    return not_found()


def _amendment_cue(source: Source) -> tuple[range, Hit] | None:
    title = title_words(source) or range(0)
    return next(
        ((title, hit) for hit in source.prose.hits(title.start, title.stop) if hit.meaning == "amendment"), None
    )


def is_amendment(source: Source) -> bool:
    return _amendment_cue(source) is not None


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
        opening, word = cue
        places = [index for index in (word.first - 1, *range(word.stop, word.stop + 4)) if index in opening]
        numbers = [found.values[0] for index in places if (found := number_at(prose, index, 1))]
        relation, number = "amends", next((number for number in numbers if number < 100), None)
    elif len(sections) > 1 and sections[1].target.kind == "exhibit" and sections[1].words.start < 5:
        relation, number, opening = "attached_to", None, prose.paragraph(prose.paragraph_of(sections[1].words.start))
    else:
        return not_found()
    dates = dates_of_the_amended(source) + [
        mention
        for mention in source.mentions("dates", range(600))
        if mention.value not in own_dates and "agreement" in prose.concepts(mention.first - 25, mention.stop + 6)
    ]
    value: JsonValue = {"relation": relation, "number": number, "agreement_date": dates[0].value if dates else None}
    evidence = source.evidence(opening) + (source.quoted(dates[0]) if dates else [])
    return Field(status="found", value=value, evidence=evidence)


def illegible_date(source: Source) -> Field | None:
    """For a scan whose "Done at ..., on ..." holds no date that could be read, as when it is handwritten."""
    prose = source.prose
    formulas = [
        hit for hit in prose.hits(0, len(prose.words)) if hit.meaning == "dated_at" and prose.is_capitalised(hit.first)
    ]
    stretches = [range(hit.first, min(hit.first + FORMULA_WORDS, len(prose.words))) for hit in formulas]
    if not stretches or any(source.mentions("dates", words) for words in stretches):
        return None
    evidence = source.evidence(stretches[0])
    if source.page(evidence[0].page).route == "native":
        return None
    return ambiguous([], "The date in the closing formula is blank, or could not be read.", evidence)
