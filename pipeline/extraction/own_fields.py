"""A user's own field, found without a language model: the value of its type that stands nearest its cue."""

from collections.abc import Iterator

from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.record import Field
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.typed import FINDERS
from pagemill.pipeline.text.words import Hit, Phrasebook

REACH = 40  # words
MOST_CANDIDATES = 6


def own_field(dossier: Dossier, spec: FieldSpec) -> Field:
    cues = Phrasebook((phrase, phrase) for phrase in spec.near)
    found = [
        (source, mention) for source in (dossier.main, *dossier.attachments) for mention in _cued(source, cues, spec)
    ]
    distinct = list({str(mention.readings): (source, mention) for source, mention in reversed(found)}.values())[::-1]
    if len(distinct) > 1:
        readings = [reading for source, mention in distinct[:MOST_CANDIDATES] for reading in source.candidates(mention)]
        return ambiguous(readings, "Several values stand near its cues.")
    return distinct[0][0].field(distinct[0][1]) if distinct else not_found()


def _cued(source: Source, cues: Phrasebook, spec: FieldSpec) -> Iterator[Mention]:
    prose = source.prose
    hits = list(cues.longest(prose.words))
    mentions = FINDERS[spec.type](prose) if hits and spec.type in FINDERS else []
    for hit in hits:
        sentence = prose.sentence_at(hit.first)
        if spec.type not in FINDERS:
            yield from _text_after(prose, hit, sentence)
        elif near := [m for m in mentions if m.first in sentence and abs(m.first - hit.first) < REACH]:
            # A value usually follows its cue, so one before it must be much nearer.
            yield min(near, key=lambda m: m.first - hit.stop if m.first >= hit.first else 3 * (hit.first - m.stop) + 2)


def _text_after(prose: Prose, cue: Hit, sentence: range) -> Iterator[Mention]:
    """The rest of the line, cell or sentence."""
    first = cue.stop
    while first < sentence.stop and prose.words[first] in (":", "-", ".", "#", "is"):
        first += 1
    stop = next(
        (index for index in range(first + 1, sentence.stop) if prose.gap_before(index).strip(" ")), sentence.stop
    )
    stop -= prose.word(stop - 1) in (".", ";", ",")
    if stop > first:
        yield Mention(first, stop, (prose.printed(first, stop),))
