"""Whether a contract is signed, and a date of signature that cannot be read."""

from pagemill.pipeline.extraction.flow import evidence_at
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.types.record import Field

FORMULA_WORDS = 30
_MARGINAL_BLOCKS = ("watermark", "stamp", "header", "footer")


def signed_of(source: Source) -> Field:
    """False for a marked draft, true for a printed signature mark. A signature in ink is not seen."""
    return _draft_mark(source) or _signature_mark(source) or not_found()


def _draft_mark(source: Source) -> Field | None:
    for page in source.pages:
        for block in page.blocks:
            if page.number != 1 and block.kind not in _MARGINAL_BLOCKS:
                continue
            text = page.text[block.start : block.end]
            if len(text) < 40 and "draft" in Prose(text, source.prose.lexicon).concepts(0, 2):
                evidence = evidence_at(source.document, page, block.start, block.end)
                return Field(status="found", value=False, text=text, evidence=[evidence])
    return None


def _signature_mark(source: Source) -> Field | None:
    prose = source.prose
    for hit in source.hits_of("signed"):
        if len(prose.sentence_at(hit.first)) < 80:
            paragraph = prose.paragraph(prose.paragraph_of(hit.first))
            evidence = source.evidence(range(hit.first, min(hit.stop + 4, paragraph.stop)))
            return Field(status="found", value=True, text=prose.printed(hit.first, hit.stop), evidence=evidence)
    return None


def illegible_date(source: Source) -> Field | None:
    """For a scan whose "Done at ..., on ..." holds no date that could be read, as when it is handwritten."""
    prose = source.prose
    formulas = [hit for hit in source.hits_of("dated_at") if prose.is_capitalised(hit.first)]
    stretches = [range(hit.first, min(hit.first + FORMULA_WORDS, len(prose.words))) for hit in formulas]
    if not stretches or any(source.mentions("dates", words) for words in stretches):
        return None
    evidence = source.evidence(stretches[0])
    if source.page(evidence[0].page).route == "native":
        return None
    return ambiguous([], "The date in the closing formula is blank, or could not be read.", evidence)
