"""Where a name may end, once it is known where it starts."""

import re
from collections.abc import Iterator

from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.name_parts import INNER_MARKS, LONGEST_ABBREVIATED_FORM, NameParts
from pagemill.pipeline.text.prose import Prose

PREAMBLE_WORDS = 250
LONGEST_NAME = 18
_NUMERAL = re.compile("[ivx]+")
_AFTER_NAMES = frozenset({"called", "represented", "other_side", "trade_name"})  # concepts that are never in a name


def ends_firm(word: str) -> bool:
    """Whether a firm's name may end with it after its legal form, as "Fund, L.P. II" does."""
    return word == "." or bool(_NUMERAL.fullmatch(word))


class NameEnds:
    def __init__(self, prose: Prose, parts: NameParts) -> None:
        self._prose = prose
        self._parts = parts
        self._words = prose.words
        self._lexicon = prose.lexicon
        self._is_title_case = prose.lexicon.main.title_case_names
        self._abbreviations = words_in_any_language("firm_abbreviations") | words_in_any_language("name_abbreviations")
        self._after_names = {hit.first for concept in _AFTER_NAMES for hit in prose.hits_of(concept)}

    def stops(self, first: int) -> Iterator[int]:
        """Each place where a name that starts at `first` may stop."""
        prose = self._prose
        small_words_left = 2 if first < PREAMBLE_WORDS and not self._is_title_case else 0  # "Communauté de communes"
        paragraph = prose.paragraph_around(first)
        for index in range(first, min(first + LONGEST_NAME, paragraph.stop)):
            word = self._words[index]
            if index > first and index in self._after_names:
                return
            is_attached = word.isalnum() and not prose.gap_before(index)  # "Amazon.com"
            is_ordinary = word.isalpha() and word not in self._parts.stop_words
            if index == first or index in self._parts.in_form or is_attached or self._parts.is_main_name_word(index):
                if self._may_end(index) and (index > first or self._may_stand_alone(index)):
                    yield index + 1
            elif is_ordinary and (small_words_left or self._parts.leads_to_form(index, 3)):
                small_words_left = max(0, small_words_left - 1)
                if prose.word(index + 1) in (",", "(") and "body" in prose.concepts(first, first + 1):
                    yield index + 1  # "Comité social et économique"
            elif not self._may_join(first, index):
                return
            if "\t" in prose.gap_before(index + 1) or self._is_complete(first, index + 1):
                return

    def past_own_period(self, stop: int) -> int:
        last = self._words[stop - 1]
        if last in self._abbreviations or len(last) == 1:
            return self._prose.past(stop, (".",))
        return stop

    def _is_complete(self, first: int, stop: int) -> bool:
        """After "Inc." come only further legal forms, as in "GmbH & Co. KG", and numerals, as in "L.P. II"."""
        if stop not in self._parts.form_stops or stop in self._parts.in_form or first in self._parts.in_form:
            return False
        after = self._prose.past(self._prose.past(stop, (".",)), (",",))
        following = self._prose.word(after)
        if following.isalpha() and not self._prose.gap_before(after):
            return False  # "S.A." is the start of "S.A.C.I."
        if after in self._parts.form_starts or following in ("&", "(", ")", "-") or _NUMERAL.fullmatch(following):
            return False
        last = self._words[stop - 1]
        is_abbreviated = len(last) <= LONGEST_ABBREVIATED_FORM and last != "co"
        return is_abbreviated or "also" in self._prose.concepts(after, after + 1)

    def _may_stand_alone(self, index: int) -> bool:
        word = self._words[index]
        shortest = 2 if self._prose.printed(index, index + 1).isupper() else 3
        return word.isalpha() and len(word) >= shortest

    def _may_end(self, index: int) -> bool:
        prose = self._prose
        after = index + 1
        gap = prose.gap_before(after)
        following = prose.word(after)
        if following == "." and self._parts.is_initial(index):
            return False
        if following == "," and self._is_title_case and self._lacks_its_end(after):
            return False
        if not gap:
            joins_word = following in (".", "-") and not prose.gap_before(after + 1) and prose.word(after + 1).isalpha()
            return not (following.isalnum() or joins_word)
        if gap != " " or not self._parts.is_main_name_word(after) or following[0].isdigit():
            return True
        if after in self._parts.form_stops:
            return True
        return after not in self._parts.form_starts and bool(prose.hits(after, after + 1))

    def _lacks_its_end(self, stop: int) -> bool:
        """Whether "Inc." or "Jr." follows the comma at `stop`."""
        following = self._prose.word(stop + 1)
        if stop in self._parts.form_stops:
            return False
        if stop + 1 in self._parts.short_form_starts:
            return not self._parts.is_name_word(stop + 2)
        return following in words_in_any_language("name_suffixes")

    def _describes(self, form: int) -> bool:
        """The legal form in "Marceau, SARL au capital de" is no part of the name."""
        after = form + 1
        is_running_on = self._prose.word(after).isalpha() and not self._parts.is_name_word(after)
        return not self._is_title_case and is_running_on and self._prose.gap_before(after) == " "

    def _may_join(self, first: int, index: int) -> bool:
        """Whether a name may go on past this mark or little word."""
        prose = self._prose
        word = self._words[index]
        if word == ",":
            if index + 1 in self._parts.form_starts or prose.word(index + 1) in words_in_any_language("name_suffixes"):
                return not self._describes(index + 1)
            return index not in self._parts.form_stops and self._goes_on_past_comma(index)
        if word == "." and "\n" in prose.gap_before(index + 1):
            return index + 1 in self._parts.form_starts or len(self._words[index - 1]) == 1
        if word == ".":
            return not prose.gap_before(index + 1) or len(self._words[index - 1]) <= 4
        if word == "(":
            return ")" in self._words[index : index + 6] and '"' not in self._words[index : index + 4]
        if word == ")":
            return "(" in self._words[first:index]
        if word in self._parts.stop_words and prose.is_capitalised(index) and not self._is_title_case:
            return True  # "Association Les Tilleuls"
        if word in self._lexicon.name_joiners and word != "&" and prose.word(index + 1).isdigit():
            return self._parts.leads_to_form(index, 2)  # not "of 90 High Street"
        if word in self._lexicon.articles and any(self._lexicon.places.find(self._words, index + 1, index + 2)):
            return word in self._lexicon.name_joiners  # not "A Texas Corporation"
        is_initial = len(word) == 1 and prose.is_capitalised(index)
        return is_initial or word in INNER_MARKS or word in self._lexicon.name_joiners

    def _goes_on_past_comma(self, comma: int) -> bool:
        """As "Merrill Lynch, Pierce, Fenner & Smith Inc." does. An address, a title or the next in a list does not."""
        following = self._prose.word(comma + 1)
        if not following.isalpha() or following in self._parts.stop_words or not self._prose.is_capitalised(comma + 1):
            return False
        is_acronym = len(following) <= LONGEST_ABBREVIATED_FORM and self._prose.printed(comma + 1, comma + 2).isupper()
        ends_after_it = self._prose.word(comma + 2) in (",", "(")
        return self._parts.leads_to_form(comma, 7) or (is_acronym and ends_after_it) or not self._is_title_case
