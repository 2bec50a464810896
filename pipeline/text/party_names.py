"""Stretches of words that could be the name of a party. Most are not; a ranker picks among them."""

import re
from collections.abc import Iterator

from pagemill.pipeline.text.lexicon import words_in_any_language
from pagemill.pipeline.text.name_settings import NameSettings
from pagemill.pipeline.text.prose import Mention, Prose, starts_line

PREAMBLE_WORDS = 250
LONGEST_NAME = 18
SMALL_NAME = 9  # the most words before the legal form of a name that starts in small letters
LONGEST_ABBREVIATED_FORM = 4  # letters
_NUMERAL = re.compile("[ivx]+")
_INNER_MARKS = frozenset("&-'/+!¢_")
_OPENING_MARKS = frozenset("\"'([:_/")
_BEFORE_NAMES = ("between", "other_side", "also", "called")  # concepts with which no name starts
_AFTER_NAMES = frozenset({"called", "represented", "other_side", "trade_name"})  # concepts that are never in a name


def ends_firm(word: str) -> bool:
    """Whether a firm's name may end with it after its legal form, as "Fund, L.P. II" does."""
    return word == "." or bool(_NUMERAL.fullmatch(word))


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

        self._settings = NameSettings(prose)
        forms = self._settings.legal_forms
        self._form_starts = {form.first for form in forms}
        self._form_stops = {form.stop for form in forms}
        self._short_form_starts = {
            form.first for form in forms if len(prose.words[form.first]) <= LONGEST_ABBREVIATED_FORM
        }
        self._in_form = {index for form in forms for index in range(form.first, form.stop)}

        self._after_names = {hit.first for concept in _AFTER_NAMES for hit in prose.hits_of(concept)}
        trade_name_cues = prose.hits_of("trade_name")
        self._no_starts = {index for cue in trade_name_cues for index in self._trade_name_after(cue.first, cue.stop)}
        cues = [hit for concept in _BEFORE_NAMES for hit in prose.hits_of(concept)]
        self._no_starts.update(index for cue in cues for index in range(cue.first, cue.stop))

    def names(self) -> Iterator[Mention]:
        for first in filter(self._may_start, self._likely_starts()):
            for stop in self._stops(first):
                end = self._past_own_period(stop)
                last_stop = stop - 1 if ends_firm(self._words[stop - 1]) else stop
                is_firm = stop in self._form_stops or last_stop in self._form_stops
                if self._is_well_formed(first, stop) and self._settings.stands_out(first, end, is_firm):
                    yield Mention(first, end, (self._prose.printed(first, end),))

    def _likely_starts(self) -> list[int]:
        """A quick sieve: most words are marks or in small letters, and most of the rest are defined terms."""
        text, starts, words = self._prose.text, self._prose.starts, self._words
        searched = self._settings.searched()
        not_small = [
            index for index in searched if not text[starts[index] : starts[index] + len(words[index])].islower()
        ]
        likely = {index for index in not_small if words[index][0].isalnum() and not self._is_defined_term(index)}
        before_forms = {index for form in self._short_form_starts for index in range(form - SMALL_NAME, form)}
        return sorted(likely | before_forms.intersection(searched))

    def _is_defined_term(self, index: int) -> bool:
        """An ordinary word, capitalised, that stands alone in a running sentence."""
        if not self._is_title_case or index + 2 >= len(self._words):
            return False
        following = self._prose.past(index + 1, (",", '"'))
        word = self._words[following]
        if word.isalpha():
            stands_alone = not self._prose.is_capitalised(following) and word not in self._lexicon.name_joiners
        else:
            stands_alone = word in (")", ";")
        return stands_alone and word not in self._lexicon.articles and self._prose.is_ordinary(self._words[index])

    def _is_well_formed(self, first: int, stop: int) -> bool:
        """It is more than a legal form, and leaves no bracket open."""
        words = self._words[first:stop]
        if words.count("(") != words.count(")"):
            return False
        return first not in self._in_form or any(
            word.isalnum() and index not in self._in_form for index, word in enumerate(words, first)
        )

    def _is_initial(self, index: int) -> bool:
        """The "D." of "Adam D. Portnoy", at which no name is cut."""
        word = self._prose.word(index)
        if len(word) != 1 or self._prose.word(index + 1) != "." or self._prose.gap_before(index + 2) != " ":
            return False
        is_letter = word.isalpha() and index not in self._in_form and word not in self._lexicon.honorifics
        return is_letter and self._prose.is_capitalised(index) and self._is_main_name_word(index + 2)

    def _past_own_period(self, stop: int) -> int:
        last = self._words[stop - 1]
        if last in self._abbreviations or len(last) == 1:
            return self._prose.past(stop, (".",))
        return stop

    def _trade_name_after(self, first: int, stop: int) -> range:
        """The words of "d/b/a Sparkle Brothers", which names no further party. Its cue runs from `first` to `stop`."""
        while self._prose.word(stop) in ('"', ".", ":"):
            stop += 1
        while self._is_main_name_word(stop):
            stop += 1
            if "\n" in self._prose.gap_before(stop):
                break
        is_firm = stop in self._form_stops or stop + 1 in self._form_starts
        return range(0) if is_firm else range(first, stop)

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
        if not self._is_name_word(index):
            return self._may_start_in_small_letters(index) and self._starts_a_word(index)
        if not self._starts_a_word(index) or (self._is_initial(index - 2) and not starts_line(prose, index - 2)):
            return False
        if word[0].isdigit():
            is_item_number = len(word) == 1 and prose.word(index + 1) in (".", ")")
            if not self._lexicon.months.keys().isdisjoint(self._words[max(0, index - 3) : index]):
                return False
            following = prose.past(index + 1, _INNER_MARKS)  # "7-Eleven"
            return not is_item_number and (self._is_name_word(following) or self._leads_to_form(index, 4))
        is_minor = index in self._in_form or (word in self._stop_words and len(word) > 1)
        if is_minor and not self._starts_like_a_firm(index):  # but "AB Volvo"
            return len(word) <= 2 and index in self._form_starts and not self._is_name_word(index - 1)
        if prose.gap_before(index) != " " or not self._is_name_word(index - 1) or index in self._form_stops:
            return True
        before = self._words[index - 1]
        if before in self._stop_words or before[0].isdigit():
            return True
        return any(hit.stop == index for hit in prose.hits(index - 4, index))

    def _starts_a_word(self, index: int) -> bool:
        is_parted = bool(self._prose.gap_before(index)) or self._prose.word(index - 1)[0] in _OPENING_MARKS
        is_initial = len(self._words[index]) == 1 and self._prose.word(index + 1) in (".", "-")
        follows_apostrophe = self._prose.word(index - 1) == "'" and not self._prose.gap_before(index - 1)
        if len(self._words[index]) == 1 and follows_apostrophe:
            return False  # the end of "EMPLOYEE'S"
        return is_parted and (is_initial or index not in self._no_starts)

    def _may_start_in_small_letters(self, index: int) -> bool:
        """As "salesforce.com, inc." and "idealo internet GmbH" do."""
        word = self._words[index]
        following = self._prose.word(index + 1)
        reach = SMALL_NAME if len(word) == 1 else 4  # "i3 Creative Solutions, LLC"
        if self._short_form_starts.isdisjoint(range(index + 1, index + reach + 1)):
            return False
        if not word.isalpha() or word in self._stop_words:
            return False
        if following == "," and index + 2 not in self._form_starts:
            return False
        if self._prose.gap_before(index + 1) and self._is_main_name_word(index + 1) and index + 1 not in self._in_form:
            return False  # "including Acme Inc."
        is_long_enough = len(word) > 2 or following in ("-", ".") or following.isdigit()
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
        paragraph = prose.paragraph_around(first)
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
                if prose.word(index + 1) in (",", "(") and "body" in prose.concepts(first, first + 1):
                    yield index + 1  # "Comité social et économique"
            elif not self._may_join(first, index):
                return
            if "\t" in prose.gap_before(index + 1) or self._is_complete(first, index + 1):
                return

    def _is_complete(self, first: int, stop: int) -> bool:
        """After "Inc." come only further legal forms, as in "GmbH & Co. KG", and numerals, as in "L.P. II"."""
        if stop not in self._form_stops or stop in self._in_form or first in self._in_form:
            return False
        after = self._prose.past(self._prose.past(stop, (".",)), (",",))
        following = self._prose.word(after)
        if following.isalpha() and not self._prose.gap_before(after):
            return False  # "S.A." is the start of "S.A.C.I."
        if after in self._form_starts or following in ("&", "(", ")", "-") or _NUMERAL.fullmatch(following):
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
        if following == "." and self._is_initial(index):
            return False
        if following == "," and self._is_title_case and self._lacks_its_end(after):
            return False
        if not gap:
            joins_word = following in (".", "-") and not prose.gap_before(after + 1) and prose.word(after + 1).isalpha()
            return not (following.isalnum() or joins_word)
        if gap != " " or not self._is_main_name_word(after) or following[0].isdigit():
            return True
        if after in self._form_stops:
            return True
        return after not in self._form_starts and bool(prose.hits(after, after + 1))

    def _lacks_its_end(self, stop: int) -> bool:
        """Whether "Inc." or "Jr." follows the comma at `stop`."""
        following = self._prose.word(stop + 1)
        if stop in self._form_stops:
            return False
        if stop + 1 in self._short_form_starts:
            return not self._is_name_word(stop + 2)
        return following in words_in_any_language("name_suffixes")

    def _describes(self, form: int) -> bool:
        """The legal form in "Marceau, SARL au capital de" is no part of the name."""
        after = form + 1
        is_running_on = self._prose.word(after).isalpha() and not self._is_name_word(after)
        return not self._is_title_case and is_running_on and self._prose.gap_before(after) == " "

    def _may_join(self, first: int, index: int) -> bool:
        """Whether a name may go on past this mark or little word."""
        prose = self._prose
        word = self._words[index]
        if word == ",":
            if index + 1 in self._form_starts or prose.word(index + 1) in words_in_any_language("name_suffixes"):
                return not self._describes(index + 1)
            return index not in self._form_stops and self._goes_on_past_comma(index)
        if word == "." and "\n" in prose.gap_before(index + 1):
            return index + 1 in self._form_starts or len(self._words[index - 1]) == 1
        if word == ".":
            return not prose.gap_before(index + 1) or len(self._words[index - 1]) <= 4
        if word == "(":
            return ")" in self._words[index : index + 6] and '"' not in self._words[index : index + 4]
        if word == ")":
            return "(" in self._words[first:index]
        if word in self._stop_words and prose.is_capitalised(index) and not self._is_title_case:
            return True  # "Association Les Tilleuls"
        if word in self._lexicon.name_joiners and word != "&" and prose.word(index + 1).isdigit():
            return self._leads_to_form(index, 2)  # not "of 90 High Street"
        if word in self._lexicon.articles and any(self._lexicon.places.find(self._words, index + 1, index + 2)):
            return word in self._lexicon.name_joiners  # not "A Texas Corporation"
        is_initial = len(word) == 1 and prose.is_capitalised(index)
        return is_initial or word in _INNER_MARKS or word in self._lexicon.name_joiners

    def _goes_on_past_comma(self, comma: int) -> bool:
        """As "Merrill Lynch, Pierce, Fenner & Smith Inc." does. An address, a title or the next in a list does not."""
        following = self._prose.word(comma + 1)
        if not following.isalpha() or following in self._stop_words or not self._prose.is_capitalised(comma + 1):
            return False
        is_acronym = len(following) <= LONGEST_ABBREVIATED_FORM and self._prose.printed(comma + 1, comma + 2).isupper()
        ends_after_it = self._prose.word(comma + 2) in (",", "(")
        return self._leads_to_form(comma, 7) or (is_acronym and ends_after_it) or not self._is_title_case
