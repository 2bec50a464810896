"""Everything on a sheet that could be a value, with the features that its ranker goes by."""

from collections.abc import Sequence
from functools import cached_property

from pagemill.models.ranker import Shelf
from pagemill.pipeline.extraction.invoice import amount_features, head_features
from pagemill.pipeline.extraction.invoice.features import Labels
from pagemill.pipeline.extraction.invoice.figures import Figure, figures_on
from pagemill.pipeline.extraction.invoice.grid import Grid
from pagemill.pipeline.extraction.invoice.origin import origin_of
from pagemill.pipeline.extraction.invoice.sheet import Sheet
from pagemill.pipeline.extraction.invoice.spans import codes_on, names_on
from pagemill.pipeline.extraction.lessons import Spot
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.prose import Mention

KINDS = {
    "vendor_name": "names",
    "buyer_name": "names",
    "invoice_number": "codes",
    "po_number": "codes",
    "payment_reference": "codes",
    "vendor_tax_id": "codes",
    "invoice_date": "dates",
    "due_date": "dates",
    "subtotal": "amounts",
    "tax": "amounts",
    "total": "amounts",
    "amount_due": "amounts",
    "discount": "amounts",
    "shipping": "amounts",
}
FAVOURED = 30
OUTER_PAGES = 4  # at each end of a long invoice, which is where its names, numbers and dates stand


class Candidates:
    def __init__(self, sheet: Sheet, rankers: Shelf) -> None:
        self.sheet, self.rankers, self.origin = sheet, rankers, origin_of(sheet)
        self._all_dates = [date for date in dates_in(sheet.prose, self.origin.month_first) if self._is_whole(date)]
        self.labels = Labels(sheet, self.origin.signs)
        self._odds: dict[str, dict[str, Sequence[float]]] = {}

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.sheet, figures_on(self.sheet, self._all_dates, self.origin.signs))

    @cached_property
    def amounts(self) -> list[Figure]:
        return [figure for figure in self.grid.figures if not figure.is_percent]

    @cached_property
    def mentions(self) -> dict[str, list[Mention]]:
        outer = {page.number for page in self.sheet.pages[:OUTER_PAGES] + self.sheet.pages[-OUTER_PAGES:]}
        heads = {"dates": self._all_dates, "codes": codes_on(self.sheet), "names": names_on(self.sheet)}
        return {
            kind: [mention for mention in own if self.sheet.cell_at(mention.first).page.number in outer]
            for kind, own in heads.items()
        } | {"amounts": [figure.mention for figure in self.amounts]}

    def features(self, kind: str) -> list[list[str]]:
        sheet, labels = self.sheet, self.labels
        match kind:
            case "dates":
                return head_features.date_features(sheet, labels, self.mentions[kind])
            case "codes":
                return head_features.code_features(sheet, labels, self.mentions[kind], self.mentions["dates"])
            case "names":
                return head_features.name_features(sheet, labels, self.mentions[kind])
            case "amounts":
                return amount_features.total_features(sheet, labels, self.grid, self.amounts)
        return [amount_features.line_features(sheet, self.grid, figure, self.origin.signs) for figure in self.amounts]

    def odds(self, name: str) -> Sequence[float]:
        """For each mention of the field's kind. `line_total` is for each amount."""
        kind = KINDS.get(name, "lines")
        if kind not in self._odds:
            self._odds[kind] = {key: own.tolist() for key, own in self.rankers[kind].odds(self.features(kind)).items()}
        return self._odds[kind][name]

    def spot(self, mention: Mention) -> Spot:
        sheet, cell = self.sheet, self.sheet.cell_at(mention.first)
        label = self.labels.beside(mention)[0] or self.labels.over(mention)[0]
        words = [word for word in sheet.prose.words[label.start : label.stop] if word.isalpha()]
        return Spot(" ".join(words[-3:]), sum(sheet.edges(mention)) / 2 / cell.page.width, cell.top / cell.page.height)

    def favour(self, name: str, spot: Spot, length: int) -> None:
        """Give a field to what stands where a reviewer found it on this vendor's last invoice."""
        odds, mentions = list(self.odds(name)), self.mentions[KINDS[name]]
        there = [index for index, mention in enumerate(mentions) if spot.matches(self.spot(mention))]
        if there:
            best = max(there, key=lambda index: (mentions[index].stop - mentions[index].first == length, odds[index]))
            odds[best] = FAVOURED * (1 + sum(odds))
            self._odds[KINDS[name]][name] = odds

    def _is_whole(self, date: Mention) -> bool:
        return self.sheet.is_one_cell(date.first, date.stop)
