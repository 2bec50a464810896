"""A receipt's sheet, with what all its fields need: its rows' texts, its country, its currency and its labels."""

import re
from functools import cached_property

from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.currency import IN_PASSING, NONE_SHOWN, Currency, currency_of
from pagemill.pipeline.doctypes.invoice.origin import countries, countries_in, home_currencies, home_currency
from pagemill.pipeline.doctypes.receipt.wording import meanings_in
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

TIME_OF_DAY = re.compile(r"(?<![\d:])([01]?\d|2[0-3]) ?[:h] ?([0-5]\d)(?!\d)")
WIDEST_ROLL = 42  # font sizes; a till prints up to 56 characters in a row, and a letter has twice as many
APART = 0.95  # the confidence of a currency that stands beside no amount
_PRICE = re.compile(r"\d[.,] ?\d\d(?!\d)")


class Slip:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.rows = [sheet.row_text(row) for row in range(len(sheet.rows))]
        self.is_scanned = any(page.route != "native" for page in sheet.pages)
        self.countries = countries_in(sheet.prose.text)
        self.home_currencies = home_currencies(self.countries)
        self.currency = self._currency()
        self.labels = Labels(sheet, self.currency.signs)

    @cached_property
    def is_roll(self) -> bool:
        """Whether a till printed it, and it is no letter."""
        width = max(cell.right for cell in self.sheet.cells) - min(cell.left for cell in self.sheet.cells)
        return width < WIDEST_ROLL * self.sheet.usual_size

    def row_of(self, word: int) -> int:
        return self.sheet.cell_at(word).row

    def text(self, words: range) -> str:
        return self.sheet.prose.printed(words.start, words.stop) if words else ""

    def meanings(self, words: range) -> frozenset[str]:
        return meanings_in(self.text(words))

    def row_meanings(self, row: int) -> frozenset[str]:
        return meanings_in(self.rows[row]) if 0 <= row < len(self.rows) else frozenset()

    def has_price(self, row: int) -> bool:
        return bool(_PRICE.search(self.rows[row]))

    def _currency(self) -> Currency:
        currency = currency_of(self.sheet, self.countries)
        if currency.field.status == "ambiguous" or (currency.code and self._is_borne_out(currency)):
            return currency
        return currency._replace(field=self._local_abbreviation() or not_found(NONE_SHOWN))

    def _is_borne_out(self, currency: Currency) -> bool:
        """Worn print makes a "$" of an "S", and a "€" of a "0". So one sign alone must fit the country."""
        if currency.code in self.home_currencies:
            return True
        if (currency.field.confidence or 0) <= IN_PASSING:
            return False
        rows = {self.row_of(word) for word in currency.signs - currency.foreign}
        is_on_a_sum = any(self.row_meanings(row) & {"total", "due", "paid"} for row in rows)
        return not self.is_scanned or sum(map(self.has_price, rows)) > 1 or (is_on_a_sum and not self.countries)

    def _local_abbreviation(self) -> Field | None:
        """A till may print it far from any figure, over the column of amounts."""
        words = self.sheet.prose.words
        for country, _ in self.countries.most_common():
            for abbreviation in countries()[country].get("abbreviations", ()):
                if abbreviation in words:
                    index = words.index(abbreviation)
                    return self.sheet.field(Mention(index, index + 1, (home_currency(country),)), APART)
        return None
