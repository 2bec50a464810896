"""A field that is found by cue phrases alone: the value of its type that stands nearest its cue."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.typed import FINDERS
from pagemill.pipeline.text.words import Hit, Phrasebook
from pagemill.pipeline.types.record import Field, Fields

NO_MODEL = "It needs a language model, and none is configured."
REACH = 40  # words
MOST_CANDIDATES = 6
# How often each way of answering was right: `python -m benchmarks.own_fields`.
CONFIDENCE = {"labelled": 0.95, "nearby": 0.83, "no cue": 0.75}
_AFTER_LABEL = frozenset({":", "-", ".", "#", *words_in_any_language("label_verbs")})


class Cued(NamedTuple):
    """A cue with the value that goes with it, if there is one."""

    source: Source
    cue: Hit
    mention: Mention | None

    @property
    def is_labelled(self) -> bool:
        """As in "Order number: 4471": the cue opens a line or a cell, and the value follows at once."""
        if self.mention is None or self.mention.first < self.cue.stop:
            return False
        prose = self.source.prose
        between = prose.words[self.cue.stop : self.mention.first]
        return set(between) <= _AFTER_LABEL and _opens_line_or_cell(prose, self.cue.first)


def read_cued_fields(dossier: Dossier, specs: Mapping[str, FieldSpec]) -> Fields:
    unread = Field(status="processing_failed", reason=NO_MODEL)
    return {name: cued_field(dossier, spec) if spec.near else unread for name, spec in specs.items()}


def cued_field(dossier: Dossier, spec: FieldSpec) -> Field:
    cues = Phrasebook((phrase, phrase) for phrase in spec.near)
    cued = [one for source in dossier.sources for one in _cued(source, cues, spec)]
    if not cued:
        return not_found(CONFIDENCE["no cue"])
    by_value: dict[str, tuple[Source, Mention]] = {}
    for one in cued:
        if one.mention:
            by_value.setdefault(str(one.mention.readings), (one.source, one.mention))
    values = list(by_value.values())
    if not values:
        first = cued[0]
        evidence = first.source.quoted(Mention(first.cue.first, first.cue.stop, ()))
        return ambiguous([], "Its cue is there, but no value.", evidence)
    if len(values) > 1:
        readings = [reading for source, mention in values[:MOST_CANDIDATES] for reading in source.candidates(mention)]
        return ambiguous(readings, "Several values stand near its cues.")
    source, mention = values[0]
    return source.field(mention, CONFIDENCE["labelled" if any(one.is_labelled for one in cued) else "nearby"])


def _cued(source: Source, cues: Phrasebook, spec: FieldSpec) -> Iterator[Cued]:
    prose = source.prose
    hits = list(cues.longest(prose.words))
    mentions = FINDERS[spec.type](prose) if hits and spec.type in FINDERS else []
    for hit in hits:
        sentence = prose.sentence_at(hit.first)
        if spec.type in FINDERS:
            near = [value for value in mentions if value.first in sentence and abs(value.first - hit.first) < REACH]
            yield Cued(source, hit, min(near, key=partial(_distance, hit), default=None))
        else:
            yield Cued(source, hit, _text_after(prose, hit, sentence))


def _distance(cue: Hit, value: Mention) -> int:
    """A value usually follows its cue, so one before it must be much nearer."""
    return value.first - cue.stop if value.first >= cue.first else 3 * (cue.first - value.stop) + 2


def _text_after(prose: Prose, cue: Hit, sentence: range) -> Mention | None:
    """The rest of the line, cell or sentence."""
    first = cue.stop
    while first < sentence.stop and prose.words[first] in _AFTER_LABEL:
        first += 1
    breaks = (index for index in range(first + 1, sentence.stop) if _opens_line_or_cell(prose, index))
    stop = next(breaks, sentence.stop)
    if prose.word(stop - 1) in (".", ";", ","):
        stop -= 1
    return Mention(first, stop, (prose.printed(first, stop),)) if stop > first else None


def _opens_line_or_cell(prose: Prose, index: int) -> bool:
    return prose.gap_before(index).strip(" ") != ""
