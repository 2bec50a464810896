"""Which sentences a language model is shown, and where its quotation stands in them."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.typed import FINDERS, ValueType
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Evidence

STEM_LENGTH = 5
CITED_BONUS = 100  # puts a sentence that a built-in reader cited before all others


class Excerpt(NamedTuple):
    source: Source
    words: range

    @property
    def text(self) -> str:
        return self.source.prose.printed(self.words.start, self.words.stop)


def relevant_excerpts(
    dossier: Dossier, topic: str, max_characters: int, kind: ValueType = "text", cited: Sequence[Evidence] = ()
) -> list[Excerpt]:
    """The sentences that bear on the topic most, as many as fit, in the document's order."""
    stems = {word[:STEM_LENGTH] for word in words_of(topic) if len(word) > 3}
    quotations = [set(words_of(piece.quotation)) for piece in cited]
    scores: dict[Excerpt, float] = {}
    for source in dossier.sources:
        scores.update(_scored_sentences(source, stems, kind, quotations))
    # A topic in one language shares no word with a document in another, so then any sentence may serve.
    relevant = [excerpt for excerpt, score in scores.items() if score] or list(scores)

    room = max_characters
    chosen = set()
    for excerpt in sorted(relevant, key=scores.__getitem__, reverse=True):
        length = len(excerpt.text)
        if length <= room:
            room -= length
            chosen.add(excerpt)
    return [excerpt for excerpt in relevant if excerpt in chosen]


def _scored_sentences(
    source: Source, stems: set[str], kind: ValueType, quotations: list[set[str]]
) -> Iterator[tuple[Excerpt, float]]:
    """Those that could hold a value of the kind. Each stem that one shares scores its inverse frequency."""
    prose = source.prose
    eligible = set(prose.sentences)
    if kind in FINDERS:
        eligible = {prose.sentence_at(mention.first) for mention in FINDERS[kind](prose)}
    words = {sentence: set(prose.words[sentence.start : sentence.stop]) for sentence in prose.sentences}
    shared = {sentence: stems.intersection(word[:STEM_LENGTH] for word in own) for sentence, own in words.items()}
    counts = Counter(stem for found in shared.values() for stem in found)
    for sentence in prose.sentences:
        if sentence in eligible:
            score = math.fsum(math.log(1 + len(shared) / counts[stem]) for stem in shared[sentence])
            if any(quotation <= words[sentence] for quotation in quotations):
                score += CITED_BONUS
            yield Excerpt(source, sentence), score


def locate(quotation: str, excerpts: Sequence[Excerpt]) -> Excerpt | None:
    """The same words, in the same order, in what the model was shown. Case and spacing may differ."""
    wanted = words_of(_trimmed(quotation))
    if not wanted:
        return None
    for source, words in excerpts:
        for first in range(words.start, words.stop - len(wanted) + 1):
            stop = first + len(wanted)
            if source.prose.words[first:stop] == wanted:
                return Excerpt(source, range(first, stop))
    return None


def _trimmed(quotation: str) -> str:
    """Without the marks around it, but with a currency sign."""
    if quotation.startswith(("$", "€", "£")):
        return quotation.rstrip(" .,;")
    return re.sub(r"^\W+|[\s.,;]+$", "", quotation)
