"""The ways in which an amount is printed as negative: a minus at either end, brackets, or a mark such as "CR"."""

from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.lexicon import words_in_any_language

MINUS = ("-", "−")
LONGEST_LABEL = 4  # words
_BRACKETS = (("(", ")"), ("<", ">"))
_TOTAL_CUES = frozenset({"total", "sub", "due", "balance"})


class MinusSigns:
    """A currency may stand between a figure and its sign."""

    def __init__(self, sheet: Sheet, currency_words: frozenset[int]) -> None:
        self._sheet = sheet
        self._prose = sheet.prose
        self._currency_words = currency_words

    def is_negative(self, words: range, has_cents: bool, has_currency: bool) -> bool:
        if self._has_minus_before(words) or self._has_minus_after(words, has_cents):
            return True
        return (has_cents or has_currency) and (self._is_in_parentheses(words) or self._is_marked_as_credit(words))

    def _is_currency(self, index: int) -> bool:
        """Or the full stop after one."""
        return index in self._currency_words or (self._prose.word(index) == "." and index - 1 in self._currency_words)

    def _before(self, index: int) -> int:
        """The word before, past any currency."""
        index -= 1
        while self._is_currency(index):
            index -= 1
        return index

    def _past_currency(self, index: int) -> int:
        while self._is_currency(index):
            index += 1
        return index

    def _has_minus_before(self, words: range) -> bool:
        prose = self._prose
        cell = self._sheet.cell_at(words.start).words
        minus = self._before(words.start)
        if prose.word(minus) not in MINUS or minus not in cell:
            return False
        is_hyphen = not prose.gap_before(minus) and prose.word(minus - 1).isalnum()
        if is_hyphen and minus - 1 not in self._currency_words:
            return False
        opens_cell = self._before(minus) < cell.start
        return opens_cell or not prose.gap_before(minus + 1)

    def _has_minus_after(self, words: range, has_cents: bool) -> bool:
        prose = self._prose
        cell = self._sheet.cell_at(words.start).words
        minus = self._past_currency(words.stop)
        if prose.word(minus) not in MINUS or minus not in cell:
            return False
        if prose.gap_before(minus):
            closes_cell = self._past_currency(minus + 1) >= cell.stop
            return has_cents and closes_cell
        return bool(prose.gap_before(minus + 1)) or minus + 1 in self._currency_words

    def _is_in_parentheses(self, words: range) -> bool:
        """Those that follow other words, as in "ten dollars ($10.00)", only explain them."""
        prose = self._prose
        opening = self._before(words.start)
        closing = self._past_currency(words.stop)
        if (prose.word(opening), prose.word(closing)) not in _BRACKETS:
            return False
        cell = self._sheet.cell_at(words.start).words
        leading = range(cell.start, self._before(opening) + 1)
        if not leading or prose.word(leading[-1]) == ":":
            return True
        return len(leading) <= LONGEST_LABEL and bool(self._sheet.cues(leading) & _TOTAL_CUES)

    def _is_marked_as_credit(self, words: range) -> bool:
        """By "CR" or "Haben"."""
        prose = self._prose
        cell = self._sheet.cell_at(words.start)
        row = self._sheet.row_words(cell.row)
        mark = prose.past(self._past_currency(words.stop), ("(",))
        if mark in row and self._sheet.worded("credit_mark", range(mark, mark + 1)):
            following = self._past_currency(prose.past(mark + 1, (".", ")")))
            closes_row = following >= row.stop
            if prose.word(mark) in words_in_any_language("hour_signs"):
                return closes_row and not self._means_hours(mark)
            return closes_row or following == cell.words.stop
        before = self._before(words.start)
        return before == cell.words.start and prose.word(before) in words_in_any_language("leading_credit_marks")

    def _means_hours(self, index: int) -> bool:
        """A capital "H" is short for "Haben", unless the invoice's own language has it for hours."""
        language = languages().get(self._sheet.languages[0])
        is_own_sign = language is not None and self._prose.word(index) in language.hour_signs
        return is_own_sign or not self._prose.is_capitalised(index)
