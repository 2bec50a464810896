"""Everything on a sheet that could be a value, as far as that can be told without a ranker."""

from functools import cached_property

from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.codes import codes_on
from pagemill.pipeline.doctypes.invoice.conversion import converted_among
from pagemill.pipeline.doctypes.invoice.currency import currency_of
from pagemill.pipeline.doctypes.invoice.dating import yearless_dates
from pagemill.pipeline.doctypes.invoice.exclusions import added_on_receipt
from pagemill.pipeline.doctypes.invoice.figures import Figure, figures_on
from pagemill.pipeline.doctypes.invoice.grid import Grid
from pagemill.pipeline.doctypes.invoice.names import names_on
from pagemill.pipeline.doctypes.invoice.origin import countries_in
from pagemill.pipeline.doctypes.invoice.rate_rows import sums_over_rates
from pagemill.pipeline.doctypes.invoice.rounding import Rounding
from pagemill.pipeline.doctypes.invoice.terms import Terms, payment_terms, periods_in
from pagemill.pipeline.extraction.lessons import Spot
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.prose import Mention

OUTER_PAGES = 4  # at each end of a long invoice, which is where its names, numbers and dates stand
SPOT_LABEL_WORDS = 3


class Contents:
    """Each kind is found when it is first asked for: cutting a stack needs neither names nor amounts."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.countries = countries_in(sheet.prose.text, sheet.prose.words)
        self.currency = currency_of(sheet, self.countries)
        self.rounding = Rounding.of(self.currency.code)
        self.labels = Labels(sheet, self.currency.signs)
        self._dates_in_either_order = self._dates(month_first=None)
        self._mail_room_cells = added_on_receipt(sheet)

    @cached_property
    def codes(self) -> list[Mention]:
        return self._eligible(codes_on(self.sheet))

    @cached_property
    def names(self) -> list[Mention]:
        return self._eligible(names_on(self.sheet))

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.sheet, figures_on(self.sheet, self._dates_in_either_order, self.currency), self.rounding)

    @cached_property
    def amounts(self) -> list[Figure]:
        return [figure for figure in self.grid.figures if not figure.is_percent]

    @cached_property
    def converted(self) -> set[Figure]:
        return converted_among(self.amounts, self.currency, self.labels)

    @cached_property
    def sums_over_rates(self) -> dict[Figure, Figure]:
        return sums_over_rates(self.grid)

    @cached_property
    def yearless(self) -> list[Mention]:
        return yearless_dates(self.sheet, self.labels, self._dates_in_either_order)

    @cached_property
    def periods(self) -> list[Terms]:
        return periods_in(self.sheet.prose)

    @cached_property
    def terms(self) -> list[Terms]:
        return payment_terms(self.sheet, self.labels, self.periods)

    def label_of(self, figure: Figure) -> range:
        """A row's label is that of its last figure, whatever dates and numbers stand between the two."""
        beside = self.labels.beside(figure.mention).words
        if beside and figure is self.grid.figures_in(figure.cell.row)[-1]:
            return beside
        return self.labels.nearest(figure.mention)

    def spot(self, mention: Mention) -> Spot:
        cell = self.sheet.cell_at(mention.first)
        words = [word for word in self.sheet.words_in(self.labels.beside_or_over(mention)) if word.isalpha()]
        edges = self.sheet.edges(mention.first, mention.stop)
        return Spot(
            label=" ".join(words[-SPOT_LABEL_WORDS:]),
            across=(edges.left + edges.right) / 2 / cell.page.width,
            down=cell.top / cell.page.height,
        )

    def _eligible(self, mentions: list[Mention]) -> list[Mention]:
        """Those that the vendor printed, on the outer pages."""
        if len(self.sheet.pages) <= 2 * OUTER_PAGES and not self._mail_room_cells:
            return mentions
        outer = {page.number for page in self.sheet.pages[:OUTER_PAGES] + self.sheet.pages[-OUTER_PAGES:]}
        cells = {cell for cell in self.sheet.cells if cell.page.number in outer} - self._mail_room_cells
        return [mention for mention in mentions if self.sheet.cell_at(mention.first) in cells]

    def _dates(self, month_first: bool | None) -> list[Mention]:
        dates = dates_in(self.sheet.prose, month_first)
        return [mention for mention in dates if self.sheet.is_one_text(mention.first, mention.stop)]
