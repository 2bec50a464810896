"""Everything on a sheet that could be a value, with the features that its ranker goes by."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property, lru_cache

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.invoice import amount_features, head_features
from pagemill.pipeline.doctypes.invoice.conversion import converted_among
from pagemill.pipeline.doctypes.invoice.currency import currency_of
from pagemill.pipeline.doctypes.invoice.dating import month_first_by_country, month_first_by_terms, yearless_dates
from pagemill.pipeline.doctypes.invoice.features import Labels
from pagemill.pipeline.doctypes.invoice.figures import Figure, Rounding, figures_on
from pagemill.pipeline.doctypes.invoice.grid import Grid
from pagemill.pipeline.doctypes.invoice.intake import added_on_receipt
from pagemill.pipeline.doctypes.invoice.origin import countries_in
from pagemill.pipeline.doctypes.invoice.parties import Addresses, not_vendors_tax_ids
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.spans import codes_on, names_on
from pagemill.pipeline.extraction.choosing import Weighed, pooled
from pagemill.pipeline.extraction.lessons import Spot
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.identifiers import compact, is_vat_number
from pagemill.pipeline.text.names import name_key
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
_name_key = lru_cache(4096)(name_key)  # each name is pooled several times
SAME: dict[str, Callable[[Mention], Hashable]] = {
    "names": lambda mention: _name_key(str(mention.value)),
    "codes": lambda mention: compact(str(mention.value)),
    "dates": lambda mention: str(mention.readings),
    "amounts": lambda mention: str(mention.readings),
}
FAVOURED = 30
RULED_OUT = 0.002  # the most odds that such a mention keeps
OUTER_PAGES = 4  # at each end of a long invoice, which is where its names, numbers and dates stand


class Candidates:
    def __init__(self, sheet: Sheet, rankers: Rankers) -> None:
        self.sheet, self.rankers = sheet, rankers
        self.countries = countries_in(sheet.prose.text)
        self.currency = currency_of(sheet, self.countries)
        self.rounding = Rounding.of(self.currency.code)
        self.labels = Labels(sheet, self.currency.signs)
        self._all_dates = self._dates(month_first=None)
        self._added = added_on_receipt(sheet)
        self._odds: dict[str, dict[str, Sequence[float]]] = {}
        self._screened: dict[str, list[float]] = {}

    @cached_property
    def grid(self) -> Grid:
        return Grid(self.sheet, figures_on(self.sheet, self._all_dates, self.currency), self.rounding)

    @cached_property
    def amounts(self) -> list[Figure]:
        return [figure for figure in self.grid.figures if not figure.is_percent]

    @cached_property
    def converted(self) -> set[Figure]:
        return converted_among(self.amounts, self.currency, self.labels)

    @cached_property
    def yearless(self) -> list[Mention]:
        return yearless_dates(self.sheet, self.labels, self._all_dates)

    @cached_property
    def mentions(self) -> dict[str, list[Mention]]:
        dates = self._all_dates
        if any(len(date.readings) > 1 for date in dates):
            dates = self._dates(self._month_first())
        return {
            "dates": self._own(sorted([*dates, *self.yearless], key=lambda date: date.first)),
            "codes": self._own(codes_on(self.sheet)),
            "names": self._names,
            "amounts": [figure.mention for figure in self.amounts],
        }

    def features(self, kind: str) -> list[list[str]]:
        sheet, labels = self.sheet, self.labels
        match kind:
            case "dates":
                return head_features.date_features(sheet, labels, self.mentions[kind])
            case "codes":
                return head_features.code_features(sheet, labels, self.mentions[kind], self.mentions["dates"])
            case "names":
                return head_features.name_features(sheet, labels, self._names)
            case "amounts":
                return amount_features.total_features(sheet, labels, self.grid, self.amounts)
        return [amount_features.line_features(sheet, self.grid, figure, self.currency.signs) for figure in self.amounts]

    def odds(self, name: str) -> Sequence[float]:
        """For each mention of the field's kind. `line_total` is for each amount."""
        kind = KINDS.get(name, "lines")
        if kind not in self._odds:
            self._odds[kind] = {key: own.tolist() for key, own in self.rankers[kind].odds(self.features(kind)).items()}
        if name not in self._screened:
            odds = list(self._odds[kind][name])
            for place in self._ruled_out(name):
                odds[place] = min(odds[place], 1) * RULED_OUT
            self._screened[name] = odds
        return self._screened[name]

    def ranked(self, name: str) -> list[Weighed]:
        kind = KINDS[name]
        mentions = self._names if kind == "names" else self.mentions[kind]
        return pooled(zip(self.odds(name), mentions, strict=True), SAME[kind])

    def ranked_party(self, name: str) -> list[Weighed]:
        """A name that is surely the buyer's is not the vendor's too, and the other way round."""
        others = self.ranked("buyer_name" if name == "vendor_name" else "vendor_name")
        whole = 1 + sum(odds for odds, _ in others)
        taken = {SAME["names"](mention): odds / whole for odds, mention in others}
        damped = ((odds * (1.01 - taken[SAME["names"](mention)]), mention) for odds, mention in self.ranked(name))
        return sorted(damped, key=lambda pair: -pair[0])

    def label_of(self, figure: Figure) -> range:
        """A row's label is that of its last figure, whatever dates and numbers stand between the two."""
        if figure is self.grid.figures_in(figure.cell.row)[-1] and (beside := self.labels.beside(figure.mention)[0]):
            return beside
        return self.labels.own(figure.mention)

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
            self._screened[name] = odds

    @cached_property
    def _names(self) -> list[Mention]:
        return self._own(names_on(self.sheet))

    @cached_property
    def _addresses(self) -> Addresses:
        places = []
        for name in ("vendor_name", "buyer_name"):
            best = {SAME["names"](mention) for _, mention in self.ranked_party(name)[:1]}
            places.append([mention for mention in self._names if SAME["names"](mention) in best])
        return Addresses.of(self.sheet, *places)

    def _own(self, mentions: list[Mention]) -> list[Mention]:
        """Those that the vendor printed, on the outer pages."""
        outer = {page.number for page in self.sheet.pages[:OUTER_PAGES] + self.sheet.pages[-OUTER_PAGES:]}
        cells = ((mention, self.sheet.cell_at(mention.first)) for mention in mentions)
        return [mention for mention, cell in cells if cell.page.number in outer and cell not in self._added]

    def _dates(self, month_first: bool | None) -> list[Mention]:
        dates = dates_in(self.sheet.prose, month_first)
        return [date for date in dates if self.sheet.is_one_cell(date.first, date.stop)]

    def _is_no_invoice_number(self, code: Mention) -> bool:
        """A VAT number, a date, or a number together with the date that stands beside it."""
        text = str(code.value)
        if is_vat_number(text) and self.labels.cues(code) & {"tax", "invoice"} == {"tax"}:
            return True
        may_be_a_date = " " not in text and text[:4].isdecimal()  # some do number their invoices 2026-05-19
        starts = (date.first for date in self.mentions["dates"] if code.first <= date.first < code.stop)
        return not may_be_a_date and any(map(self.sheet.prose.gap_before, starts))

    def _follows(self, wording: str, figure: Figure) -> bool:
        return bool(self.sheet.worded(wording, range(self.sheet.row_words(figure.cell.row).start, figure.first)))

    def _month_first(self) -> bool | None:
        by_terms = month_first_by_terms(self.sheet, self.labels, self._own(self._all_dates))
        if by_terms is not None:
            return by_terms
        return month_first_by_country(
            self.sheet, self.countries, self.currency.code, lambda: self._addresses.vendor_countries(self.sheet)
        )

    def _ruled_out(self, name: str) -> Iterable[int]:
        """The places of the mentions that cannot be this field's value, whatever the ranker says."""
        if name == "vendor_tax_id":
            return not_vendors_tax_ids(self.sheet, self.labels, self.mentions["codes"], self._addresses)
        if name == "invoice_number":
            return (place for place, code in enumerate(self.mentions["codes"]) if self._is_no_invoice_number(code))
        if name == "invoice_date":
            dates = enumerate(self.mentions["dates"])
            return (place for place, date in dates if self.sheet.prose.word(date.first - 1) == "#")
        if KINDS.get(name, "amounts") != "amounts":
            return ()
        others = self.converted
        if name == "amount_due":  # not what would be left after a discount for paying early
            others = others | {one for one in self.amounts if self._follows("early_payment", one)}
        return (place for place, figure in enumerate(self.amounts) if figure in others)
