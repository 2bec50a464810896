"""The few stretches of a contract that the encoder reads: those around the rankers' likeliest candidates."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pagemill.models.fields.encoder import Passage, Span, Word
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.prose import Mention, Prose

WORDS_BEFORE = 26
WORDS_AFTER = 26  # within the sentence
LEAST_AFTER = 10
MARGIN = 5
LONGEST = 150  # words


class Stretch(NamedTuple):
    words: range
    mentions: list[Mention]


def is_english(source: Source) -> bool:
    """The encoder knows no other language."""
    return source.languages[:1] == ("en",)


def stretches_around(prose: Prose, mentions: Iterable[Mention]) -> list[Stretch]:
    """Mentions that stand close together share one."""
    stretches: list[Stretch] = []
    for mention in sorted(mentions, key=lambda mention: mention.first):
        words = _window(prose, mention)
        last = stretches[-1] if stretches else None
        if last and words.start <= last.words.stop and words.stop - last.words.start <= LONGEST:
            joined = range(last.words.start, max(last.words.stop, words.stop))
            stretches[-1] = Stretch(joined, [*last.mentions, mention])
        else:
            stretches.append(Stretch(words, [mention]))
    return stretches


def _window(prose: Prose, mention: Mention) -> range:
    sentence_end = min(prose.sentence_at(mention.stop - 1).stop, mention.stop + WORDS_AFTER)
    stop = max(sentence_end, mention.stop + LEAST_AFTER)
    return range(max(0, mention.first - WORDS_BEFORE), min(stop, len(prose.words)))


def span_of(mention: Mention, stretches: Sequence[Stretch]) -> Span | None:
    """None if it is in none of them, or has too few words around it there to be judged."""
    for number, (words, retrieved) in enumerate(stretches):
        if mention in retrieved or words.start + MARGIN <= mention.first < mention.stop <= words.stop - MARGIN:
            return Span(number, range(mention.first - words.start, mention.stop - words.start))
    return None


def passage_of(prose: Prose, words: range) -> Passage:
    described = [Word(_spelling(prose, index), _case(prose, index), _opens(prose, index)) for index in words]
    return Passage(described, from_start=step(words.start + 1), from_end=step(len(prose.words) - words.stop + 1))


def _spelling(prose: Prose, index: int) -> str:
    """A rule of dashes or dots is cut short."""
    word = prose.words[index]
    return "" if not word.isalnum() and prose.word(index - 2) == prose.word(index - 1) == word else word


def _case(prose: Prose, index: int) -> int:
    if not prose.is_capitalised(index):
        return 0
    return 2 if prose.printed(index, index + 1)[1:].isupper() else 1


def _opens(prose: Prose, index: int) -> int:
    if prose.gap_before(index) in ("", " "):
        return 0
    return 2 if prose.paragraph_around(index).start == index else 1
