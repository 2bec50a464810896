"""The opening of a contract, as lines without their labels.

In `[title_wording]`, a `kind` of document is what a title must name, and a `last_word` is a kind that ends one. A
`label` stands beside a title, a `sequel` follows it, a `joiner` links its parts, and a `sentence` word is never in one.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.words import Hit

OPENING_PARAGRAPHS = 30
OPENING_WORDS = 700
LONGEST_COVER_BLOCK = 60  # words. In a longer paragraph, a line ends only because it is full.
KINDS = frozenset({"agreement", "amendment", "kind"})
_FILING_LABEL = re.compile(r"\S+\.(?:html?|txt|pdf|docx?)\b|\bEX-\d\S*", re.IGNORECASE)
_RULE = re.compile(r"[-_=*]{3,}|\|")
_EXHIBIT_NUMBER = re.compile(r"(?: *(?:\(\w{1,3}\)|\d[\d.]*[A-Z]?\b|[A-Z]\b(?!-\w)))+[ :.-]*")  # "10.4" or "(d)(2)"


class Head:
    def __init__(self, source: Source, body_start: int) -> None:
        self._source = source
        self._prose = prose = source.prose
        starts = prose.paragraph_starts
        self._stop = min(body_start, OPENING_WORDS, *starts[OPENING_PARAGRAPHS:][:1])
        self.hits = self._wording()
        self._kind_hits = [hit for hit in self.hits if hit.meaning in KINDS]
        self.meanings: dict[int, set[str]] = defaultdict(set)
        for hit in self.hits:
            for index in range(hit.first, hit.stop):
                self.meanings[index].add(hit.meaning)
        self.lines = list(self._split()) if self._stop else []

    def kinds(self, words: range) -> list[Hit]:
        return [hit for hit in self._kind_hits if hit.first in words]

    def is_joiner(self, index: int) -> bool:
        word = self._prose.word(index)
        joiners = self._prose.lexicon.name_joiners
        return word in joiners or word in words_in_any_language("title_joiners") or "joiner" in self.meanings[index]

    def number_signs(self, words: range) -> list[int]:
        signs = words_in_any_language("number_signs") | {"#", "numero", "number", "nro"}
        return [index for index in words if self._prose.words[index] in signs]

    def _wording(self) -> list[Hit]:
        prose = self._prose
        hits = [*prose.hits(0, self._stop), *prose.lexicon.title_wording.find(prose.words, 0, self._stop)]
        plain = {index for hit in hits if hit.meaning == "plain" for index in range(hit.first, hit.stop)}
        return sorted(hit for hit in hits if hit.first not in plain or hit.meaning in {"plain", *KINDS})

    def _split(self) -> Iterator[range]:
        labels = set(self._labels())
        for first, stop in pairwise(sorted({0, self._stop, *self._line_starts()})):
            for is_label, run in groupby(range(first, stop), key=labels.__contains__):
                indexes = list(run)
                if not is_label:
                    yield range(indexes[0], indexes[-1] + 1)

    def _line_starts(self) -> Iterator[int]:
        prose = self._prose
        for number in range(prose.paragraph_of(self._stop - 1) + 1):
            words = prose.paragraph(number)
            yield min(words.start, self._stop)
            opening = range(words.start, min(words.stop, self._stop))
            yield from (index for index in opening if prose.gap_before(index).strip(" "))
            if len(words) <= LONGEST_COVER_BLOCK and self.kinds(opening):
                yield from self._printed_line_starts(opening)
        # Where a page has lost its line breaks, one title may run into the next.
        for hit in self.hits:
            if hit.meaning == "last_word" and hit.stop < self._stop and self._starts_anew(hit.stop):
                yield hit.stop

    def _printed_line_starts(self, words: range) -> Iterator[int]:
        """The flow joins the lines of a paragraph, and the page still has their ends."""
        start, end = self._prose.offsets(words.start, words.stop)
        page = self._source.page(self._source.paragraph_at(words.start).page)
        quoted = self._source.flow.evidence(start, end)[0].quotation
        shift = page.text.find(quoted)
        for line_end in re.finditer(r"(?<!\w-)\n", quoted):
            offset = self._source.flow.offset_of(page.number, shift + line_end.end())
            if offset is not None and start <= offset < end:
                yield self._prose.index_at(offset)

    def _starts_anew(self, index: int) -> bool:
        word = self._prose.words[index]
        is_word = self._prose.is_capitalised(index) or word.isdigit() or (word == "-" and self._is_spaced(index))
        goes_on = self.is_joiner(index) or self.meanings[index] & {"amendment", "kind"}
        return is_word and not goes_on and not self.number_signs(range(index, index + 1))

    def _is_spaced(self, index: int) -> bool:
        return self._prose.gap_before(index) == " " == self._prose.gap_before(index + 1)

    def _labels(self) -> Iterator[int]:
        """The words of "Exhibit 10.4", "Re:", "Execution copy", a file's name or a rule."""
        prose = self._prose
        _, end = prose.offsets(0, self._stop)
        spans = [match.span() for pattern in (_FILING_LABEL, _RULE) for match in pattern.finditer(prose.text, 0, end)]
        for index in range(self._stop):
            if prose.words[index] in prose.lexicon.exhibit_words or "label" in self.meanings[index]:
                start, word_end = prose.offsets(index, index + 1)
                number = _EXHIBIT_NUMBER.match(prose.text, word_end)
                if number and not self.is_joiner(prose.index_at(number.end())):
                    spans.append((start, number.end()))
        for start, stop in spans:
            yield from range(prose.index_at(start), prose.index_at(stop - 1) + 1)
        for hit in self.hits:
            if hit.meaning == "before_title" or (hit.meaning == "label" and not self._is_in_a_name(hit)):
                yield from range(hit.first, hit.stop)

    def _is_in_a_name(self, label: Hit) -> bool:
        """As in "Draft Beer Supply Agreement"."""
        prose = self._prose
        return prose.gap_before(label.stop) == " " and prose.printed(label.first, label.stop + 1).istitle()
