"""Stretches of words that could be the name of a party. Most are not; a ranker picks among them."""

from collections.abc import Iterator

from pagemill.pipeline.text.name_ends import NameEnds, ends_firm
from pagemill.pipeline.text.name_parts import INNER_MARKS, NameParts
from pagemill.pipeline.text.name_settings import NameSettings
from pagemill.pipeline.text.prose import Mention, Prose, starts_line

SMALL_NAME = 9  # the most words before the legal form of a name that starts in small letters
_OPENING_MARKS = frozenset("\"'([:_/")
_BEFORE_NAMES = ("between", "other_side", "also", "called")  # concepts with which no name starts


def names_in(prose: Prose) -> list[Mention]:
    return list(_NameFinder(prose).names())


class _NameFinder:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._words = prose.words
        self._lexicon = prose.lexicon
        self._is_title_case = prose.lexicon.main.title_case_names
        self._settings = NameSettings(prose)
        self._parts = NameParts(prose, self._settings.legal_forms)
        self._ends = NameEnds(prose, self._parts)

        trade_name_cues = prose.hits_of("trade_name")
        self._no_starts = {index for cue in trade_name_cues for index in self._trade_name_after(cue.first, cue.stop)}
        cues = [hit for concept in _BEFORE_NAMES for hit in prose.hits_of(concept)]
        self._no_starts.update(index for cue in cues for index in range(cue.first, cue.stop))

    def names(self) -> Iterator[Mention]:
        for first in filter(self._may_start, self._likely_starts()):
            for stop in self._ends.stops(first):
                end = self._ends.past_own_period(stop)
                last_stop = stop - 1 if ends_firm(self._words[stop - 1]) else stop
                is_firm = stop in self._parts.form_stops or last_stop in self._parts.form_stops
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
        before_forms = {index for form in self._parts.short_form_starts for index in range(form - SMALL_NAME, form)}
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
        in_form = self._parts.in_form
        own_words = (word for index, word in enumerate(words, first) if index not in in_form)
        return first not in in_form or any(map(str.isalnum, own_words))

    def _trade_name_after(self, first: int, stop: int) -> range:
        """The words of "d/b/a Sparkle Brothers", which names no further party. Its cue runs from `first` to `stop`."""
        while self._prose.word(stop) in ('"', ".", ":"):
            stop += 1
        while self._parts.is_main_name_word(stop):
            stop += 1
            if "\n" in self._prose.gap_before(stop):
                break
        is_firm = stop in self._parts.form_stops or stop + 1 in self._parts.form_starts
        return range(0) if is_firm else range(first, stop)

    def _may_start(self, index: int) -> bool:
        prose = self._prose
        word = self._words[index]
        if not self._parts.is_name_word(index):
            return self._may_start_in_small_letters(index) and self._starts_a_word(index)
        if not self._starts_a_word(index) or (self._parts.is_initial(index - 2) and not starts_line(prose, index - 2)):
            return False
        if word[0].isdigit():
            is_item_number = len(word) == 1 and prose.word(index + 1) in (".", ")")
            if not self._lexicon.months.keys().isdisjoint(self._words[max(0, index - 3) : index]):
                return False
            following = prose.past(index + 1, INNER_MARKS)  # "7-Eleven"
            return not is_item_number and (self._parts.is_name_word(following) or self._parts.leads_to_form(index, 4))
        is_minor = index in self._parts.in_form or (word in self._parts.stop_words and len(word) > 1)
        if is_minor and not self._starts_like_a_firm(index):  # but "AB Volvo"
            return len(word) <= 2 and index in self._parts.form_starts and not self._parts.is_name_word(index - 1)
        if prose.gap_before(index) != " " or not self._parts.is_name_word(index - 1) or index in self._parts.form_stops:
            return True
        before = self._words[index - 1]
        if before in self._parts.stop_words or before[0].isdigit():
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
        if self._parts.short_form_starts.isdisjoint(range(index + 1, index + reach + 1)):
            return False
        if not word.isalpha() or word in self._parts.stop_words:
            return False
        if following == "," and index + 2 not in self._parts.form_starts:
            return False
        precedes_name = self._parts.is_main_name_word(index + 1) and index + 1 not in self._parts.in_form
        if precedes_name and self._prose.gap_before(index + 1):
            return False  # "including Acme Inc."
        is_long_enough = len(word) > 2 or following in ("-", ".") or following.isdigit()
        is_cue = any(hit.stop > index for hit in self._prose.hits(index - 3, index + 1))
        return is_long_enough and not is_cue and not self._parts.is_name_word(index - 1)

    def _starts_like_a_firm(self, index: int) -> bool:
        """With a legal form, an article or a word for a firm: "SCI des Remparts", "LA REDOUTE", "Empresa Nacional"."""
        if self._is_title_case:
            return False
        word = self._words[index]
        is_short_form = index in self._parts.form_starts and len(word) < 5
        if not (is_short_form or word in self._lexicon.articles or "firm" in self._prose.concepts(index, index + 1)):
            return False
        past_joiner = self._prose.past(index + 1, self._lexicon.name_joiners)
        return self._parts.is_name_word(index + 1) or self._parts.is_name_word(past_joiner)
