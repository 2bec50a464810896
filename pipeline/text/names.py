"""Stretches of words that could be the name of a party. Most are not; a ranker picks among them."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, fold

PREAMBLE_WORDS = 250
OPENING_WORDS = 650
CLOSING_WORDS = 350
WORDS_BEFORE_LEGAL_FORM = 9
LONGEST_NAME = 18
MOST_LEGAL_FORMS = 40
_INNER_MARKS = frozenset("&-'/+!¢")
_OPENING_MARKS = frozenset("\"'([:_/")
_AFTER_NAMES = frozenset({"called", "represented", "other_side", "trade_name"})  # concepts that are never in a name


class _Cue(NamedTuple):
    """Names are looked for in the `reach` words from each of a concept's first `most` uses."""

    concept: str
    reach: int
    most: int
    must_be_capitalised: bool = False


_CUES = (
    _Cue("between", reach=120, most=5),
    _Cue("closing", reach=130, most=3, must_be_capitalised=True),
    _Cue("signed", reach=20, most=8),
)


def name_key(name: str) -> str:
    """Equal for two spellings of one name: "ACME Corp." and "Acme Corporation"."""
    equivalents = _equivalents()
    return "".join(equivalents.get(word, word) for word in re.findall(r"[^\W_]+", fold(name)))


@cache
def _equivalents() -> dict[str, str]:
    tables = [language.name_equivalents for language in languages().values()]
    return {fold(word): fold(equivalent) for table in tables for word, equivalent in table.items()}


def names_in(prose: Prose) -> list[Mention]:
    return list(_NameFinder(prose).names())


class _NameFinder:
    def __init__(self, prose: Prose) -> None:
        lexicon = prose.lexicon
        self._prose = prose
        self._words = prose.words
        self._lexicon = lexicon
        self._is_title_case = lexicon.main.title_case_names
        self._abbreviations = words_in_any_language("firm_abbreviations") | words_in_any_language("name_abbreviations")
        # Words that may end one thing and start another, even in capitals.
        self._stop_words = lexicon.name_joiners | lexicon.articles | lexicon.function_words | lexicon.honorifics

        forms = [hit for hit in lexicon.legal_forms.find(prose.words) if self._may_be_legal_form(hit)]
        self._form_starts = {form.first for form in forms}
        self._form_stops = {form.stop for form in forms}
        self._in_form = {index for form in forms for index in range(form.first, form.stop)}

        self._concepts = prose.hits(0, len(prose.words))
        self._after_names = {hit.first for hit in self._concepts if hit.meaning in _AFTER_NAMES}
        trade_name_cues = [hit for hit in self._concepts if hit.meaning == "trade_name"]
        self._in_trade_name = {index for cue in trade_name_cues for index in self._trade_name_after(cue)}

    def names(self) -> Iterator[Mention]:
        for first in filter(self._may_start, sorted(self._searched())):
            for stop in self._stops(first):
                end = self._past_own_period(stop)
                if any(map(str.isalpha, self._words[first:end])):
                    yield Mention(first, end, (self._prose.printed(first, end),))

    def _past_own_period(self, stop: int) -> int:
        last = self._words[stop - 1]
        if last in self._abbreviations or len(last) == 1:
            return self._prose.past(stop, (".",))
        return stop

    def _may_be_legal_form(self, hit: Hit) -> bool:
        """In small letters, "sa" and "se" are ordinary words."""
        return self._prose.is_capitalised(hit.first) or hit.stop - hit.first > 1 or len(self._words[hit.first]) > 2

    def _trade_name_after(self, cue: Hit) -> range:
        """The words of "d/b/a Sparkle Brothers", which names no further party."""
        stop = cue.stop
        while self._prose.word(stop) in ('"', ".", ":"):
            stop += 1
        while self._is_main_name_word(stop):
            stop += 1
            if "\n" in self._prose.gap_before(stop):
                break
        is_firm = stop in self._form_stops or stop + 1 in self._form_starts
        return range(0) if is_firm else range(cue.first, stop)

    def _searched(self) -> set[int]:
        """Parties stand at the start, after a "between", at the signatures and before legal forms."""
        count = len(self._words)
        stretches = [range(OPENING_WORDS), range(count - CLOSING_WORDS, count)]
        for form in sorted(self._form_starts)[:MOST_LEGAL_FORMS]:
            stretches.append(range(form - WORDS_BEFORE_LEGAL_FORM, form + 1))
        for cue in _CUES:
            starts = [hit.first for hit in self._concepts if hit.meaning == cue.concept]
            if cue.must_be_capitalised:
                starts = list(filter(self._prose.is_capitalised, starts))
            stretches += [range(start, start + cue.reach) for start in starts[: cue.most]]
        return {index for stretch in stretches for index in stretch if 0 <= index < count}

    def _is_name_word(self, index: int) -> bool:
        """It has a capital, or is a number."""
        word = self._prose.word(index)
        if not word.isalpha():
            return word[:1].isdigit() and "." not in word
        start = self._prose.starts[index]
        return not self._prose.text[start : start + len(word)].islower()

    def _is_main_name_word(self, index: int) -> bool:
        return self._is_name_word(index) and self._words[index] not in self._stop_words

    def _leads_to_form(self, index: int, reach: int) -> bool:
        return not self._form_starts.isdisjoint(range(index + 1, index + reach + 1))

    def _may_start(self, index: int) -> bool:
        prose = self._prose
        word = self._words[index]
        gap = prose.gap_before(index)
        if index in self._in_trade_name:
            return False
        if not gap and prose.word(index - 1)[0] not in _OPENING_MARKS:
            return False
        if not self._is_name_word(index):
            return self._may_start_in_small_letters(index)
        if word[0].isdigit():
            is_item_number = len(word) == 1 and prose.word(index + 1) in (".", ")")
            return not is_item_number and (self._is_name_word(index + 1) or self._leads_to_form(index, 4))
        is_minor = index in self._in_form or (word in self._stop_words and len(word) > 1)
        if is_minor and not self._starts_like_a_firm(index):  # but "AB Volvo"
            return len(word) <= 2 and index in self._form_starts and not self._is_name_word(index - 1)
        if gap != " " or not self._is_name_word(index - 1) or index in self._form_stops:
            return True
        before = self._words[index - 1]
        if before in self._stop_words or before[0].isdigit():
            return True
        return any(hit.stop == index for hit in prose.hits(index - 4, index))

    def _may_start_in_small_letters(self, index: int) -> bool:
        """As "salesforce.com, inc." and "idealo internet GmbH" do."""
        word = self._words[index]
        if not word.isalpha() or word in self._stop_words or not self._leads_to_form(index, 4):
            return False
        following = self._prose.word(index + 1)
        is_long_enough = len(word) > 2 or following == "-" or following.isdigit()
        is_cue = any(hit.stop > index for hit in self._prose.hits(index - 3, index + 1))
        return is_long_enough and not is_cue and not self._is_name_word(index - 1)

    def _starts_like_a_firm(self, index: int) -> bool:
        """With a legal form, an article or a word for a firm: "SCI des Remparts", "LA REDOUTE", "Empresa Nacional"."""
        if self._is_title_case:
            return False
        word = self._words[index]
        is_short_form = index in self._form_starts and len(word) < 5
        if not (is_short_form or word in self._lexicon.articles or "firm" in self._prose.concepts(index, index + 1)):
            return False
        past_joiner = self._prose.past(index + 1, self._lexicon.name_joiners)
        return self._is_name_word(index + 1) or self._is_name_word(past_joiner)

    def _stops(self, first: int) -> Iterator[int]:
        """Each place where a name that starts at `first` may stop."""
        prose = self._prose
        small_words_left = 2 if first < PREAMBLE_WORDS and not self._is_title_case else 0  # "Communauté de communes"
        paragraph = prose.paragraph(prose.paragraph_of(first))
        for index in range(first, min(first + LONGEST_NAME, paragraph.stop)):
            word = self._words[index]
            if index > first and index in self._after_names:
                return
            is_attached = word.isalnum() and not prose.gap_before(index)  # "Amazon.com"
            is_ordinary = word.isalpha() and word not in self._stop_words
            if index == first or index in self._in_form or is_attached or self._is_main_name_word(index):
                if self._may_end(index) and (index > first or self._may_stand_alone(index)):
                    yield index + 1
            elif is_ordinary and (small_words_left or self._leads_to_form(index, 3)):
                small_words_left = max(0, small_words_left - 1)
            elif not self._may_join(first, index):
                return
            if "\t" in prose.gap_before(index + 1):
                return

    def _may_stand_alone(self, index: int) -> bool:
        word = self._words[index]
        shortest = 2 if self._prose.printed(index, index + 1).isupper() else 3
        return word.isalpha() and len(word) >= shortest

    def _may_end(self, index: int) -> bool:
        prose = self._prose
        after = index + 1
        gap = prose.gap_before(after)
        following = prose.word(after)
        if not gap:
            joins_word = following in (".", "-") and not prose.gap_before(after + 1) and prose.word(after + 1).isalpha()
            return not (following.isalnum() or joins_word)
        if gap != " " or not self._is_main_name_word(after) or following[0].isdigit():
            return True
        if after in self._form_stops:
            return True
        return after not in self._form_starts and bool(prose.hits(after, after + 1))

    def _may_join(self, first: int, index: int) -> bool:
        """Whether a name may go on past this mark or little word."""
        prose = self._prose
        word = self._words[index]
        if word == ",":
            if index + 1 in self._form_starts or prose.word(index + 1) in words_in_any_language("name_suffixes"):
                return True
            return index not in self._form_stops and (self._leads_to_form(index, 5) or not self._is_title_case)
        if word == ".":
            return not prose.gap_before(index + 1) or len(self._words[index - 1]) <= 4
        if word == "(":
            return ")" in self._words[index : index + 6] and '"' not in self._words[index : index + 4]
        if word == ")":
            return "(" in self._words[first:index]
        if word in self._stop_words and prose.is_capitalised(index) and not self._is_title_case:
            return True  # "Association Les Tilleuls"
        is_initial = len(word) == 1 and prose.is_capitalised(index)
        return is_initial or word in _INNER_MARKS or word in self._lexicon.name_joiners
