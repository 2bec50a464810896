"""The head of a till receipt: what each row is, and which of its words could be the shop's name."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from pagemill.pipeline.doctypes.forms.cues import covered_by, wording_of
from pagemill.pipeline.doctypes.invoice.features.address_blocks import POSTCODE
from pagemill.pipeline.doctypes.invoice.names import LONGEST_NAME
from pagemill.pipeline.doctypes.receipt.slip import Slip
from pagemill.pipeline.doctypes.receipt.spelling import mended
from pagemill.pipeline.text.lexicon import Lexicon
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import words_of

RowKind = Literal["firm", "words", "phrase", "address", "contact", "serial", "priced", "scrap"]
NAME_ROWS = ("firm", "words")
HEAD_ROWS = 12
FEWEST_LETTERS = 3
LONGEST_LEAD = 7  # words
SERIAL = re.compile(r"\d{5}")
_LEADS = frozenset({"owner", "greeting"})


class Head:
    def __init__(self, slip: Slip) -> None:
        self._slip = slip
        self._sheet = slip.sheet
        self.kinds = [self._kind_of(row) for row in range(len(slip.rows))]

    def has_name_above(self, name: Mention) -> bool:
        """The row above may hold a brand, or the first part of the name."""
        return self.kind_at(self._slip.row_of(name.first) - 1) in NAME_ROWS

    def is_firm(self, text: str) -> bool:
        return words_after_form(text, self._sheet.prose.lexicon) is not None

    def is_whole(self, name: Mention) -> bool:
        """False for a bare legal form, a name cut off before its legal form, and one with the "Co." of "Co. No."."""
        prose = self._sheet.prose
        words = words_of(mended(str(name.value)))
        in_forms = covered_by(prose.lexicon.legal_forms.find(words))
        if all(index in in_forms or not word.isalpha() for index, word in enumerate(words)):
            return False
        row = self._sheet.row_words(self._slip.row_of(name.stop - 1))
        following = self._sheet.trimmed(range(name.stop, row.stop))[:3]
        if not following or "registration" in self._slip.meanings(following):
            return True
        ends_in_a_label = "registration" in self._slip.meanings(range(max(name.first, name.stop - 2), following.stop))
        return not (ends_in_a_label or any(prose.lexicon.legal_forms.find(prose.words, following[0], following[0] + 1)))

    def names(self) -> Iterator[Mention]:
        """The candidates for the name. They may span cells, since wide type sets each word in a cell of its own."""
        rows = range(min(HEAD_ROWS, len(self.kinds)))
        for row in rows:
            stops = self._stops(row)
            if row + 1 in rows and self.kinds[row] in NAME_ROWS and self.kinds[row + 1] in NAME_ROWS:
                stops |= self._stops(row + 1)
            for start in sorted(self._starts(row)):
                for stop in sorted(stop for stop in stops if stop > start):
                    words = self._sheet.trimmed(range(start, stop), kept_at_end=".)")
                    text = self._slip.text(words)
                    if text.count(")") > text.count("("):
                        words = self._sheet.trimmed(words)
                        text = self._slip.text(words)
                    if len(words) <= LONGEST_NAME and sum(map(str.isalpha, text)) >= FEWEST_LETTERS:
                        yield Mention(words.start, words.stop, (text,))

    def _starts(self, row: int) -> set[int]:
        """Where a name may start: at a cell, or after a colon or a phrase such as "Welcome to"."""
        words = self._sheet.row_words(row)
        starts = {cell.words.start for cell in self._sheet.rows[row]}
        for index in words[1:LONGEST_LEAD]:
            if self._sheet.prose.word(index - 1) == ":" or self.lead_of(index) & _LEADS:
                starts.add(index)
        return starts

    def lead_of(self, index: int) -> frozenset[str]:
        """What the two words before it in its row mean."""
        words = range(self._sheet.row_words(self._slip.row_of(index)).start, index)
        return self._slip.meanings(self._sheet.trimmed(words)[-2:])

    def _stops(self, row: int) -> set[int]:
        """Where a name may end: with a cell or a legal form, or before a bracket or a registration number."""
        prose = self._sheet.prose
        words = self._sheet.row_words(row)
        stops = {cell.words.stop for cell in self._sheet.rows[row]}
        for index in words[1:]:
            is_serial = SERIAL.search(prose.word(index)) or SERIAL.search(prose.word(index + 1))
            opens_an_aside = prose.word(index) in ("(", "<") or (is_serial and prose.gap_before(index))
            if opens_an_aside or (self.kinds[row] == "firm" and self._follows_a_form(words.start, index)):
                stops.add(index)
        return stops

    def _follows_a_form(self, start: int, index: int) -> bool:
        prose = self._sheet.prose
        return prose.word(index) != "." and words_after_form(self._slip.text(range(start, index)), prose.lexicon) == 0

    def _kind_of(self, row: int) -> RowKind:
        text = self._slip.rows[row]
        cues = self._sheet.row_cues(row)
        letters, digits = sum(map(str.isalpha, text)), sum(map(str.isdigit, text))
        if self._slip.has_price(row) and len(self._sheet.rows[row]) > 1:
            return "priced"
        is_serial = bool(SERIAL.search(text))
        is_registration = "registration" in self._slip.meanings(self._sheet.trimmed(self._sheet.row_words(row))[:4])
        if self.is_firm(text) and not is_registration:
            return "firm"
        if "contact" in cues:
            return "contact"
        if is_serial and (digits >= letters or cues & {"registry", "tax_id", "tax"}):
            return "serial"
        if "address" in cues and (digits or "," in text):
            return "address"
        if max(map(len, words_of(text)), default=0) < FEWEST_LETTERS or letters < FEWEST_LETTERS:
            return "scrap"
        if POSTCODE.search(text) or (digits and ("," in text or "/" in text or text[-1].isdigit())):
            return "address"
        return "phrase" if self._slip.row_meanings(row) & {"title", "greeting", "other_firm"} else "words"

    def kind_at(self, row: int) -> RowKind | None:
        return self.kinds[row] if 0 <= row < len(self.kinds) else None


@lru_cache(4096)
def words_after_form(text: str, lexicon: Lexicon) -> int | None:
    """How many words follow its last legal form. None if it has none."""
    words = words_of(mended(text))
    forms = list(lexicon.legal_forms.longest(words))
    forms += [hit for hit in wording_of("receipt_wording").find(words) if hit.meaning == "firm"]
    if not forms or text.islower():  # OCR reads a dashed rule as little words, such as "as" and "se"
        return None
    return sum(word[0].isalnum() for word in words[max(form.stop for form in forms) :])
