"""A map of one document: its sections, its exhibits, its defined terms, and the references among them."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.extraction.flow import Paragraph
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Phrasebook

PREAMBLE = "preamble"
_SECTION_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})*")
_ROMAN = re.compile(r"(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3})")
_ROMAN_VALUES = {"i": 1, "v": 5, "x": 10}
_FILING_NUMBER = re.compile(r"\d+\.\d+|\d\d+")  # "Exhibit 10.2" at the top numbers the document itself
LONGEST_TERM = 6


class Target(NamedTuple):
    """`kind` is section, exhibit or term. `name` is as printed, and `key` is what it is looked up by."""

    kind: str
    key: str
    name: str

    @property
    def identity(self) -> tuple[str, str]:
        """The same however the target is printed."""
        return self.kind, self.key


class Section(NamedTuple):
    target: Target
    words: range
    page: int


class Reference(NamedTuple):
    target: Target
    first: int
    stop: int


def _key(word: str) -> str:
    """II and 2 are one number."""
    if not _ROMAN.fullmatch(word):
        return word
    values = [_ROMAN_VALUES[letter] for letter in word]
    return str(sum(-value if value < following else value for value, following in pairwise([*values, 0])))


class Outline:
    def __init__(self, prose: Prose, paragraphs: list[Paragraph]) -> None:
        self._prose = prose
        self.sections = list(self._sections(paragraphs))
        self._firsts = [section.words.start for section in self.sections]
        self._numbers_by_identity: dict[tuple[str, str], list[int]] = defaultdict(list)
        for number, section in enumerate(self.sections):
            self._numbers_by_identity[section.target.identity].append(number)
        self._cues = prose.positions_of(prose.lexicon.section_words | prose.lexicon.exhibit_words)
        self.definitions = dict(self._definitions())
        self._terms = Phrasebook((term, term) for term in self.definitions)

    def section_at(self, index: int) -> Section:
        return self.sections[bisect_right(self._firsts, index) - 1]

    def resolve(self, target: Target) -> range | None:
        """The words of a definition, or of a section or exhibit with all that is inside it."""
        if target.kind == "term":
            return self.definitions.get(target.key)
        spans: list[range] = []
        for number in self._numbers_by_identity.get(target.identity, ()):
            start = self._firsts[number]
            if not spans or start >= spans[-1].stop:  # or else it lies inside the last
                spans.append(range(start, self._stop_of(number)))
        # A table of contents names each section too, with nothing under it.
        return max(spans, key=len, default=None)

    def references(self, words: range, with_terms: bool = False) -> Iterator[Reference]:
        prose = self._prose
        for index in self._cues[bisect_left(self._cues, words.start) : bisect_left(self._cues, words.stop)]:
            if self.section_at(index).words.start != index:
                reference = self._named_at(index)
                if reference and not self._is_external(reference.stop):
                    yield reference
        if not with_terms:
            return
        for hit in self._terms.longest(prose.words, words.start, words.stop):
            if prose.is_capitalised(hit.first) and hit.first not in self.definitions[hit.meaning]:
                yield Reference(Target("term", hit.meaning, prose.printed(hit.first, hit.stop)), hit.first, hit.stop)

    def _sections(self, paragraphs: list[Paragraph]) -> Iterator[Section]:
        """Each runs up to the next, whether or not that is inside it."""
        count = len(self._prose.words)
        section = Section(Target("section", PREAMBLE, PREAMBLE), range(count), page=1)
        for paragraph, first in zip(paragraphs, self._prose.paragraph_starts, strict=False):
            if target := self._opened_by(paragraph, first):
                yield section._replace(words=range(section.words.start, first))
                section = Section(target, range(first, count), paragraph.page)
        yield section

    def _stop_of(self, number: int) -> int:
        """Where the next section starts that is not inside this one."""
        outer = self.sections[number].target
        for later in range(number + 1, len(self.sections)):
            if not _is_inside(self.sections[later].target, outer):
                return self._firsts[later]
        return len(self._prose.words)

    def _opened_by(self, paragraph: Paragraph, first: int) -> Target | None:
        named = self._named_at(first)
        if named and named.target.kind == "exhibit":
            is_filing_number = first < 60 and _FILING_NUMBER.fullmatch(named.target.key)
            return named.target if self._is_heading(paragraph, named) and not is_filing_number else None
        printed = paragraph.number or ""
        number = _key(printed.lower())
        if _SECTION_NUMBER.fullmatch(number) and not printed.islower():
            return Target("section", number.removesuffix(".0"), printed)
        return None

    def _is_heading(self, paragraph: Paragraph, exhibit: Reference) -> bool:
        follows = self._prose.word(exhibit.stop)
        if paragraph.kind == "heading" or follows in ("-", ":"):
            return True
        stands_alone = paragraph.end - paragraph.start < 90 or "\n" in self._prose.gap_before(exhibit.stop)
        return stands_alone and follows not in (",", ")")

    def _named_at(self, index: int) -> Reference | None:
        """Such as "Section 4.2", "§ 3", "Exhibit A", "annexe n° 2"."""
        prose = self._prose
        if prose.word(index) in prose.lexicon.exhibit_words:
            kind = "exhibit"
        elif prose.word(index) in prose.lexicon.section_words:
            kind = "section"
        else:
            return None
        position = index + 1
        before_number = {".", '"', *words_in_any_language("number_signs")}
        while position - index < 4 and prose.word(position) in before_number:
            position += 1
        word = prose.word(position)
        lettered = (
            word.isalpha()
            and prose.is_capitalised(position)
            and (_ROMAN.fullmatch(word) or (kind == "exhibit" and len(word) == 1))
        )
        if not (lettered or _SECTION_NUMBER.fullmatch(word)):
            return None
        name = prose.printed(index, position + 1).replace('"', "")
        return Reference(Target(kind, _key(word).removesuffix(".0"), name), index, position + 1)

    def _is_external(self, stop: int) -> bool:
        """Section 13(d) of the Exchange Act is no part of this document."""
        prose = self._prose
        hits = prose.hits(stop, min(stop + 14, prose.sentence_at(stop - 1).stop))
        owner = next((hit for hit in hits if hit.meaning in ("statute", "this_agreement", "agreement")), None)
        if owner is None:
            return False
        own = any(hit.meaning == "this_agreement" and hit.first <= owner.first for hit in hits)
        return owner.meaning == "statute" or not (own or prose.word(owner.first - 1) in prose.lexicon.articles)

    def _definitions(self) -> Iterator[tuple[str, range]]:
        """`"Fee" means ...`, and `... (the "Fee")`. Of several, the first holds."""
        prose = self._prose
        quotes = prose.positions_of(['"'])
        for opening, closing in reversed(list(pairwise(quotes))):
            if closing - opening > LONGEST_TERM + 1:
                continue
            term = prose.words[opening + 1 : closing]
            opens = prose.is_capitalised(opening + 1) and not prose.gap_before(opening + 1)
            defines = prose.word(closing + 1) == ")" or "means" in prose.concepts(closing + 1, closing + 3)
            if opens and defines and "*" not in term:
                yield " ".join(term), prose.sentence_at(opening)


def _is_inside(inner: Target, outer: Target) -> bool:
    if outer.kind == "exhibit":
        return inner.kind == "section" or inner.key == outer.key
    return inner.kind == "section" and inner.key.startswith(outer.key + ".")
