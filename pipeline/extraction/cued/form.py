"""A document read as a form: lines and cells, in which a label has its value beside or below it."""

from collections import Counter
from functools import cache, cached_property
from itertools import chain
from typing import NamedTuple

from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.languages import DEFAULT_LANGUAGE, languages
from pagemill.pipeline.text.lexicon import Lexicon, lexicon_for, mixed_lexicon, words_in_any_language
from pagemill.pipeline.text.prose import Mention, Prose, starts_line
from pagemill.pipeline.text.words import Hit, Phrasebook, words_of

LONGEST_LABEL_TAIL = 14  # words after the cue, as in a question
LONGEST_LABEL_LEAD = 3  # words before it, as in "2. Total weight"
AFTER_LABEL = frozenset({":", "-", ".", "#", *words_in_any_language("label_verbs")})
_LABEL_ENDS = (":", "?")
_FILLERS = frozenset(":?.…=")


class Cued(NamedTuple):
    """A cue with the value that goes with it, if there is one. `is_labelled` is as in "Order number: 4471"."""

    source: Source
    cue: Hit
    mention: Mention | None
    is_labelled: bool = False


class Label(NamedTuple):
    """`beside` and `below` are the cells where its value may stand. Either may be empty."""

    stop: int
    beside: range
    below: range
    is_plain: bool  # it is little more than its cue


class Form(Source):
    """Unlike other prose, its own keeps every line break."""

    @cached_property
    def prose(self) -> Prose:
        text = self.flow.text_with_line_breaks()
        lexicon = lexicon_for(self.languages) if self.languages else _likeliest_lexicon(text)
        return Prose(text, lexicon, [paragraph.start for paragraph in self.flow.paragraphs])

    def line_at(self, index: int) -> range:
        return self._stretch_at(index, "\n")

    def cell_at(self, index: int) -> range:
        return self._stretch_at(index, "\n\t")

    def column_of(self, index: int) -> int:
        offset = self.prose.starts[index]
        return self.prose.text.count("\t", self.prose.text.rfind("\n", 0, offset) + 1, offset)

    def label_at(self, cue: Hit) -> Label | None:
        """None for a cue in a running sentence."""
        stop = self._label_stop(cue)
        if stop is None:
            return None
        prose = self.prose
        lead = prose.words[self.cell_at(cue.first).start : cue.first]
        tail = prose.words[cue.stop : stop]
        tail = tail[: tail.index("(")] if "(" in tail else tail  # a unit
        is_plain = len(lead) <= LONGEST_LABEL_LEAD and not any(map(str.isalpha, lead + tail))
        line = self.line_at(stop - 1)
        while stop < line.stop and (prose.words[stop] in _FILLERS or prose.words[stop].startswith("_")):
            stop += 1
        beside = self._value_from(stop) if stop < line.stop else range(0)
        has_own_value = bool(beside) and not starts_line(prose, stop)
        return Label(stop, beside, range(0) if has_own_value else self._below(cue, line), is_plain)

    def _label_stop(self, cue: Hit) -> int | None:
        """A label ends with a colon or a question mark, or is a cell or a line of its own."""
        prose = self.prose
        cell = self.cell_at(cue.stop - 1)
        reach = range(cue.stop - 1, min(prose.sentence_at(cue.stop - 1).stop, cue.stop + LONGEST_LABEL_TAIL))
        for index in reach:
            if index >= cell.stop and (prose.is_capitalised(index) or "\t" in prose.gap_before(index)):
                break
            if prose.words[index] in _LABEL_ENDS:
                return index + 1
        is_in_table = self.paragraph_at(cue.first).kind == "table" and cell.stop <= reach.stop
        if is_in_table or (cell.start == cue.first and cell.stop == cue.stop):
            return cell.stop
        return None

    def _below(self, cue: Hit, line: range) -> range:
        if line.stop == len(self.prose.words):
            return range(0)
        column = self.column_of(cue.first)
        first = next((index for index in self.line_at(line.stop) if self.column_of(index) == column), None)
        return range(0) if first is None else self._value_from(first)

    def _value_from(self, first: int) -> range:
        """The rest of the cell, unless that opens with another label."""
        words = range(first, self.cell_at(first).stop)
        has_label = ":" in self.prose.words[first : words.stop]
        return range(0) if has_label and starts_line(self.prose, first) else words

    def _stretch_at(self, index: int, breaks: str) -> range:
        prose = self.prose
        first = index
        stop = index + 1
        while set(breaks).isdisjoint(prose.gap_before(first)):
            first -= 1
        while set(breaks).isdisjoint(prose.gap_before(stop)):
            stop += 1
        return range(first, stop)


@cached_per_source
def form_of(source: Source) -> Form:
    return Form(source.read)


def distance(cue: Hit, value: Mention) -> int:
    """A value usually follows its cue, so one before it must be much nearer."""
    return value.first - cue.stop if value.first >= cue.first else 3 * (cue.first - value.stop) + 2


def _likeliest_lexicon(text: str) -> Lexicon:
    """A form may have too few sentences to show its language. Unless its labels do, it may be in any."""
    words = words_of(text)
    votes = Counter({code: len(list(_common_phrases(code).longest(words))) for code in languages()})
    (best, most), (_, next_most) = votes.most_common(2)
    return lexicon_for((best,)) if most > next_most else mixed_lexicon(DEFAULT_LANGUAGE)


@cache
def _common_phrases(code: str) -> Phrasebook:
    language = languages()[code]
    phrases = chain(language.function_words, *language.invoice.values(), *language.field_wording.values())
    return Phrasebook((phrase, code) for phrase in phrases)
