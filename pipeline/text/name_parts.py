"""What a word can be in a name: one of its own words, an initial, or a part of its legal form."""

from collections.abc import Sequence

from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit

LONGEST_ABBREVIATED_FORM = 4  # letters
INNER_MARKS = frozenset("&-'/+!¢_")


class NameParts:
    def __init__(self, prose: Prose, legal_forms: Sequence[Hit]) -> None:
        self._prose = prose
        self._words = prose.words
        self._lexicon = lexicon = prose.lexicon
        # Words that may end one thing and start another, even in capitals.
        self.stop_words = lexicon.name_joiners | lexicon.articles | lexicon.function_words | lexicon.honorifics
        self.form_starts = {form.first for form in legal_forms}
        self.form_stops = {form.stop for form in legal_forms}
        self.short_form_starts = {
            first for first in self.form_starts if len(prose.words[first]) <= LONGEST_ABBREVIATED_FORM
        }
        self.in_form = {index for form in legal_forms for index in range(form.first, form.stop)}

    def is_name_word(self, index: int) -> bool:
        """It has a capital, or is a number."""
        word = self._prose.word(index)
        if not word.isalpha():
            return word[:1].isdigit() and "." not in word
        start = self._prose.starts[index]
        return not self._prose.text[start : start + len(word)].islower()

    def is_main_name_word(self, index: int) -> bool:
        return self.is_name_word(index) and self._words[index] not in self.stop_words

    def is_initial(self, index: int) -> bool:
        """The "D." of "Adam D. Portnoy", at which no name is cut."""
        word = self._prose.word(index)
        if len(word) != 1 or self._prose.word(index + 1) != "." or self._prose.gap_before(index + 2) != " ":
            return False
        is_letter = word.isalpha() and index not in self.in_form and word not in self._lexicon.honorifics
        return is_letter and self._prose.is_capitalised(index) and self.is_main_name_word(index + 2)

    def leads_to_form(self, index: int, reach: int) -> bool:
        return not self.form_starts.isdisjoint(range(index + 1, index + reach + 1))
