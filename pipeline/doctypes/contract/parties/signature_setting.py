"""The names near marks of signing, such as "By:" and "/s/", and how each is set on its line."""

import math
from bisect import bisect_left
from collections.abc import Iterator

from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.doctypes.contract.parties.preamble import preamble_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.name_cues import AROUND_SIGNATURE, concepts_leading_to, is_described, marks_of_signing
from pagemill.pipeline.text.prose import Mention, starts_line

# In words:
BLOCK = 45
NEAR = 12
BESIDE = 6

OF_SIGNERS = frozenset({"signed", "signs_for", "signer"})
TITLES = frozenset({"office", "capacity"})
_NO_NAMES = TITLES | OF_SIGNERS | {"closing", "witness", "individual", "made", "agreement", "seat", "represented"}
_BEFORE_HEADS = frozenset(':.*)"')


class SignatureSetting:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._prose = source.prose
        self._names = names_of(source)
        self._marks = [mark.first for mark in marks_of_signing(source.prose)]

    def distance(self, first: int, stop: int) -> int:
        """Each dash of a typed rule is a word, and does not count."""
        return stop - first - self._prose.words[first : min(stop, first + 10 * BLOCK)].count("-")

    def to_next_mark(self, index: int) -> float:
        number = bisect_left(self._marks, index)
        return self.distance(index, self._marks[number]) if number < len(self._marks) else math.inf

    def from_last_mark(self, index: int) -> float:
        number = bisect_left(self._marks, index)
        return self.distance(self._marks[number - 1], index) if number else math.inf

    def whole_names(self) -> Iterator[Mention]:
        reached = 0
        for first in self._names.cuts:
            if first >= reached and min(self.to_next_mark(first), self.from_last_mark(first)) <= AROUND_SIGNATURE:
                name = self._name_at(first)
                if self._may_be_name(name):
                    reached = name.stop
                    yield name

    def acts_for_another(self, name: Mention) -> bool:
        """As in "Acme Securities LLC, on behalf of Brezo Inc."."""
        for hit in self._prose.hits(name.stop, name.stop + 4):
            if hit.meaning == "on_behalf" and hit.stop in self._names.cuts and self._prose.word(name.stop) == ",":
                return self._names.kinds[self._names.whole(hit.stop)] == "firm"
        return False

    def is_label(self, name: Mention) -> bool:
        """A defined term over a line to sign on."""
        is_set_apart = str(name.value).isupper() or self._prose.word(name.stop) == ":"
        return is_set_apart and self._is_defined(name) and self.to_next_mark(name.stop) < BESIDE

    def stands_for_firm(self, label: Mention) -> bool:
        """Whether the preamble gives it as a firm's short name."""
        words = self._prose.words
        for item in preamble_of(self._source):
            description = words[item.words.start : item.words.stop]
            end = description.index(")") if ")" in description else len(description)
            if self._names.kinds[item.name] != "person" and words[label.first] in description[:end]:
                return True
        return False

    def stands_apart(self, name: Mention, follows_name: bool) -> bool:
        """It is no part of a sentence, nor the caption of a blank."""
        prose = self._prose
        first = prose.past(name.first - 1, prose.lexicon.articles, step=-1) + 1
        follows_label = bool(concepts_leading_to(prose, first) & {"individual", "firm"})
        if not (starts_line(prose, first) or follows_name or follows_label or prose.word(first - 1) in _BEFORE_HEADS):
            return False
        after = name.stop
        if prose.word(after) == ":":
            return starts_line(prose, after + 1) or self.to_next_mark(after + 1) == 0
        if starts_line(prose, after) or not prose.word(after).isalpha() or prose.is_capitalised(after):
            return True
        return prose.word(after) in prose.lexicon.articles or self.to_next_mark(after) < NEAR

    def stands_over_line(self, name: Mention) -> bool:
        """A name without a legal form is a head if it opens a line, and a description or "By:" comes next."""
        prose = self._prose
        after = prose.past(name.stop, (",", ":"))
        if not starts_line(prose, name.first) or self._is_defined(name) or self.to_next_mark(after) >= NEAR:
            return False
        if is_described(prose, name.stop):
            return "personally" not in prose.concepts(after, after + 3)
        return starts_line(prose, after) and "signs_for" in prose.concepts(after, after + 1)

    def _name_at(self, first: int) -> Mention:
        """Only a firm's name runs over lines."""
        name = self._names.whole(first)
        if self._names.kinds[name] == "firm" and "signed" not in concepts_leading_to(self._prose, first):
            return name
        breaks = (index for index in range(first + 1, name.stop) if starts_line(self._prose, index))
        return self._names.whole(first, next(breaks, name.stop))

    def _may_be_name(self, name: Mention) -> bool:
        if self._names.takes_in_more(name):
            return False
        if self._names.kinds[name] == "firm":
            return True
        word = self._prose.words[name.first]
        if word[0].isdigit() or word in self._prose.lexicon.exhibit_words:
            return False
        return self._prose.concepts(name.first, name.first + 1).isdisjoint(_NO_NAMES)

    def _is_defined(self, name: Mention) -> bool:
        return " ".join(self._prose.words[name.first : name.stop]) in self._source.outline.definitions
