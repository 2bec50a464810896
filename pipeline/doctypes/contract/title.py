"""A contract's title."""

import re

from pagemill.pipeline.extraction.choosing import true_signs
from pagemill.pipeline.extraction.source import EVEN, Source, cached_per_source, not_found
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.types.record import Field

OPENING_PARAGRAPHS = 20
LONGEST_TITLE = 32  # words
_FILE_NAME = re.compile(r"\w\.(?:htm|txt|pdf|docx?)\b|^EX-\d", re.IGNORECASE)
_EXHIBIT_NUMBER = re.compile(r"(?:\s*(?:\(\w{1,3}\)|\d[\d.]*[A-Z]?\b|[A-Z]\b))+[\s:.-]*")  # "10.4" or "(d)(2)"
_KINDS = {"agreement", "amendment"}


def title_of(source: Source) -> Field:
    words = title_words(source)
    if not words:
        return not_found()
    title = source.prose.printed(words.start, words.stop)
    return Field(status="found", value=title, text=title, evidence=source.evidence(words), confidence=EVEN)


@cached_per_source
def title_words(source: Source) -> range:
    """Empty if it has no title."""
    prose = source.prose
    for number, paragraph in enumerate(source.flow.paragraphs[:OPENING_PARAGRAPHS]):
        whole = prose.paragraph(number)
        words = _without_label(prose, whole)
        kinds = [hit for hit in prose.hits(words.start, words[:LONGEST_TITLE].stop) if hit.meaning in _KINDS]
        if not kinds or _FILE_NAME.search(prose.printed(whole.start, kinds[0].stop)):
            continue
        if len(words) <= LONGEST_TITLE and (paragraph.kind == "heading" or prose.words[words.stop - 1] not in ".,:"):
            return _with_wrapped_lines(prose, _without_sequel(prose, words, kinds[0].stop))
        # This Supply Agreement is made ...
        first = words.start
        if prose.words[first] in prose.lexicon.articles:
            first += 1
        stops = [hit.stop for hit in kinds if all(_belongs_in_title(prose, index) for index in range(first, hit.stop))]
        if stops and stops[-1] > first:
            return range(first, stops[-1])
    return range(0)


def _without_label(prose: Prose, words: range) -> range:
    """Past "Exhibit 10.4", "Re:" or "Execution copy"."""
    first = words.start
    if prose.word(first) in prose.lexicon.exhibit_words:
        _, word_end = prose.offsets(first, first + 1)
        number = _EXHIBIT_NUMBER.match(prose.text, word_end)
        after = prose.index_at(number.end() - 1) + 1 if number else first
        if (
            after < words.stop
            and prose.is_capitalised(after)
            and prose.words[after] not in prose.lexicon.function_words
        ):
            first = after
    labels = [hit.stop for hit in prose.hits(first, first + 1) if hit.meaning == "before_title"]
    return range(min(max(labels, default=first), words.stop), words.stop)


def _without_sequel(prose: Prose, words: range, kind_stop: int) -> range:
    """Up to "between", "by and between" or "dated"."""
    sequels = [hit.first for hit in prose.hits(kind_stop, words.stop) if hit.meaning in ("between", "made")]
    stop = min(sequels, default=words.stop)
    while stop > kind_stop and (prose.words[stop - 1] in prose.lexicon.function_words or prose.words[stop - 1] == ","):
        stop -= 1
    return range(words.start, stop)


def _with_wrapped_lines(prose: Prose, words: range) -> range:
    """Layout may take the two lines of one title for two paragraphs. A joining word at the break shows it."""
    joiners = (prose.lexicon.name_joiners - prose.lexicon.articles) | {","}
    number = prose.paragraph_of(words.start)
    if number == 0 or words.start != prose.paragraph(number).start:
        return words
    above = _without_label(prose, prose.paragraph(number - 1))
    is_joined = prose.word(above.stop - 1) in joiners or prose.word(words.start) in joiners
    if is_joined and 0 < len(above) < LONGEST_TITLE and all(_belongs_in_title(prose, index) for index in above):
        return range(above.start, words.stop)
    return words


def _belongs_in_title(prose: Prose, index: int) -> bool:
    word = prose.words[index]
    is_little = word in prose.lexicon.name_joiners or word in ",-/." or word in words_in_any_language("title_joiners")
    return prose.is_capitalised(index) or is_little or word.isdigit()


def title_signs(source: Source) -> list[str]:
    """What tells a true title from a line that merely names an agreement."""
    prose = source.prose
    words = title_words(source)
    if not words:
        return []
    title = prose.printed(words.start, words.stop)
    own = prose.words[words.start : words.stop]
    later = prose.words[words.stop : words.stop + 400]
    number = prose.paragraph_of(words.start)
    above = prose.paragraph(number - 1) if number else range(0)
    signs = {
        "whole paragraph": words == prose.paragraph(number),
        "capitals": title.isupper(),
        "repeated": any(later[index : index + len(own)] == own for index in range(len(later))),
        "has figures": any(map(str.isdigit, title)),
        "has marks": any(mark in title for mark in '(:"'),
        "has a firm": any(prose.lexicon.legal_forms.find(prose.words, words.start, words.stop)),
        "ends in its kind": bool(prose.concepts(words.stop - 1, words.stop) & _KINDS),
        "one word": len(words) == 1,
        "wordy": len(words) > 8,
        "late": words.start > 60,
        "under a short line": 0 < len(above) < 8 and not any(prose.words[index][0].isdigit() for index in above),
    }
    return true_signs(signs)
