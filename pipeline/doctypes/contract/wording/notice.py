"""The days for which alone notice may be given: "drei Monate zum Quartalsende"."""

from pagemill.pipeline.extraction.references import word_at
from pagemill.pipeline.extraction.source import Source, not_found
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Candidate, Field, Fields

REACH = 16  # words on each side of the period of notice


def anchor_of(source: Source, fields: Fields) -> Field:
    """Beside the notice that stops a renewal, or else beside the one that ends it without cause."""
    notice = fields["renewal_notice"] if fields["renewal_notice"].readings else fields["convenience_notice"]
    period = _mention_of(source, notice)
    if period is None:
        return not_found()
    prose = source.prose
    sentence = prose.sentence_at(period.first)
    first = max(sentence.start, period.first - REACH)
    stop = min(sentence.stop, period.stop + REACH)
    hits = list(prose.lexicon.notice_anchors.longest(prose.words, first, stop))
    if not hits:
        return not_found()
    nearest = min(hits, key=lambda hit: max(hit.first - period.stop, period.first - hit.stop))
    words = range(min(nearest.first, period.first), max(nearest.stop, period.stop))
    text = prose.printed(nearest.first, nearest.stop)
    return Field(status="found", value=nearest.meaning, text=text, evidence=source.evidence(words))


def _mention_of(source: Source, notice: Field) -> Mention | None:
    """The first duration with its value in its quotation."""
    readings: list[Field | Candidate] = [notice, *notice.candidates]
    quoted = [piece for reading in readings if reading.value for piece in reading.evidence]
    first = word_at(source, quoted[0]) if quoted else None
    if first is None:
        return None
    mentions = source.mentions("durations", range(first, source.prose.sentence_at(first).stop))
    return next((mention for mention in mentions if mention.value in notice.readings), None)
