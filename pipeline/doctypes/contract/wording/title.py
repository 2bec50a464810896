"""A contract's title: a line at its head, with the name in "This Supply Agreement is made" as a second witness."""

import re

from pagemill.pipeline.doctypes.contract.wording.head_lines import KINDS
from pagemill.pipeline.doctypes.contract.wording.title_lines import LONGEST_TITLE, TitleFinder, spelling
from pagemill.pipeline.extraction.choosing import true_signs
from pagemill.pipeline.extraction.source import Source, cached_per_source, not_found
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.types.record import Field

CHANCE = 0.8  # for calibration to start from
PREAMBLE_REACH = 4000  # words: a cover and a table of contents may come first
RIVAL_REACH = 80  # words from the first line that could be the title
RUNNING_TEXT = 45  # words in a paragraph
_FILE_NAME = re.compile(r"\w\.(?:html?|txt|pdf|docx?)\b", re.IGNORECASE)


def title_of(source: Source) -> Field:
    words = title_words(source)
    if not words:
        return not_found()
    title = source.prose.printed(words.start, words.stop)
    return Field(status="found", value=title, text=title, evidence=source.evidence(words), confidence=CHANCE)


@cached_per_source
def title_words(source: Source) -> range:
    """Empty if it has no title."""
    lines = _title_lines(source)
    if lines:
        rivals = [words for words in lines if words.start - lines[0].stop <= RIVAL_REACH]
        return min(rivals, key=lambda words: _doubts(source, words))
    name = _own_name(source)
    is_letter = "salutation" in source.prose.concepts(0, name.start)
    is_late = _paragraphs_of_text_before(source, name.start) > 1
    is_bare = len(name) == 1 and "amendment" not in source.prose.concepts(name.start, name.stop)  # "This Agreement"
    return range(0) if is_letter or is_late or is_bare else name


@cached_per_source
def _title_lines(source: Source) -> list[range]:
    prose = source.prose
    name = _own_name(source)
    lines = TitleFinder(source, _body_start(source)).titles(_spelling(prose, name) if len(name) > 1 else [])
    return [words for words in dict.fromkeys(lines) if not _is_filing_line(prose, words)]


def _body_start(source: Source) -> int:
    """A letter's subject may follow its salutation. Legends may come before a title, but no numbered clause does."""
    prose = source.prose
    starts = [len(prose.words)]
    for hit in source.hits_of("salutation")[:1]:
        subject = prose.paragraph(min(prose.paragraph_of(hit.first) + 1, len(prose.paragraph_starts) - 1))
        starts.append(subject.stop if len(subject) <= LONGEST_TITLE else hit.first)
    for number, paragraph in enumerate(source.flow.paragraphs):
        if paragraph.number and len(prose.paragraph(number)) > RUNNING_TEXT:
            starts.append(prose.paragraph(number).stop)
            break
    return min(starts)


def _is_filing_line(prose: Prose, words: range) -> bool:
    """What a filing system prints above a document is the filer's description of it."""
    paragraph = prose.paragraph_around(words.start)
    return len(paragraph) < 2 * LONGEST_TITLE and _follows_file_name(prose, words, reach=LONGEST_TITLE)


def _follows_file_name(prose: Prose, words: range, reach: int) -> bool:
    first = max(prose.paragraph_around(words.start).start, words.start - reach)
    return first < words.start and bool(_FILE_NAME.search(prose.printed(first, words.start)))


def _doubts(source: Source, words: range) -> tuple[int, ...]:
    """The least are the title's. Among equals it is the first."""
    prose = source.prose
    name = _own_name(source)
    is_confirmed = len(name) > 1 and _spelling(prose, words) == _spelling(prose, name)
    is_reference = prose.word(words.stop) in words_in_any_language("number_signs")
    is_bare = len(words) == 1 and prose.lexicon.main.title_case_names  # elsewhere one word may be a compound
    return (
        bool(name) and words.start > name.start,
        _follows_file_name(prose, words, reach=3),
        not is_confirmed,
        _paragraphs_of_text_before(source, words.start),
        is_reference or is_bare,
        not prose.concepts(words.start, words.stop) & KINDS,
    )


def _paragraphs_of_text_before(source: Source, index: int) -> int:
    prose = source.prose
    return sum(len(prose.paragraph(number)) > RUNNING_TEXT for number in range(prose.paragraph_of(index)))


@cached_per_source
def _own_name(source: Source) -> range:
    """As in "This Supply Agreement is made". Empty if it gives itself none."""
    prose = source.prose
    for hit in source.hits_of("this"):
        if hit.first > PREAMBLE_REACH:
            break
        if prose.is_capitalised(hit.first) and (name := _name_from(prose, hit.stop)):
            return name
    return range(0)


def _name_from(prose: Prose, first: int) -> range:
    stop = first
    limit = min(first + LONGEST_TITLE, len(prose.words))
    wording = list(prose.lexicon.title_wording.longest(prose.words, first, limit))
    verbs = {hit.first for hit in wording if hit.meaning in ("sentence", "sequel")}
    verbs |= {hit.first for hit in prose.hits(first, limit) if hit.meaning in ("made", "between")}
    while stop < limit and stop not in verbs and _belongs_in_name(prose, stop):
        stop += 1
    kinds = [hit.stop for hit in [*prose.hits(first, stop), *wording] if hit.meaning in KINDS and hit.stop <= stop]
    is_legend = not _opens_sentence(prose, first - 1)
    return range(first, max(kinds)) if kinds and not is_legend else range(0)


def _opens_sentence(prose: Prose, index: int) -> bool:
    return prose.word(index - 1) not in prose.lexicon.function_words and prose.word(index - 1) != "in"


def _belongs_in_name(prose: Prose, index: int) -> bool:
    word = prose.words[index]
    is_little = word in prose.lexicon.name_joiners or word in ",-/.'#®" or word in prose.lexicon.main.title_joiners
    return prose.is_capitalised(index) or is_little or word.isdigit() or not prose.gap_before(index)


def _spelling(prose: Prose, words: range) -> list[str]:
    return spelling(prose.words[words.start : words.stop])


def title_signs(source: Source) -> list[str]:
    """What tells a true title from a line that merely names an agreement."""
    prose = source.prose
    words = title_words(source)
    if not words:
        return []
    title = prose.printed(words.start, words.stop)
    own = _spelling(prose, words)
    name = _spelling(prose, _own_name(source))
    lines = _title_lines(source)
    signs = {
        "only in a sentence": not lines,
        "confirmed": lines and own == name,
        "named otherwise": len(name) > 1 and own != name,
        "other lines": any(_spelling(prose, line) != own for line in lines),
        "whole paragraph": words == prose.paragraph_around(words.start),
        "capitals": title.isupper(),
        "has marks": any(mark in title for mark in '(:"'),
        "ends in its kind": bool(prose.concepts(words.stop - 1, words.stop) & KINDS),
        "one word": len(words) == 1,
        "after running text": _paragraphs_of_text_before(source, words.start),
    }
    return true_signs(signs)
