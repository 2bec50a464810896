"""The odds that each of a sheet's names, codes, dates and amounts is a field's value."""

from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from pagemill.models.fields.ranker import Rankers
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice import shortlists
from pagemill.pipeline.doctypes.invoice.codes import code_of
from pagemill.pipeline.doctypes.invoice.contents import Contents
from pagemill.pipeline.doctypes.invoice.dating import month_first_by_country, month_first_by_terms
from pagemill.pipeline.doctypes.invoice.exclusions import (
    ends_a_discount,
    is_a_number,
    is_for_early_payment,
    is_no_invoice_number,
)
from pagemill.pipeline.doctypes.invoice.features.amounts import total_features
from pagemill.pipeline.doctypes.invoice.features.codes import code_features
from pagemill.pipeline.doctypes.invoice.features.dates import date_features
from pagemill.pipeline.doctypes.invoice.features.lines import line_features
from pagemill.pipeline.doctypes.invoice.features.names import NameFeatures
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.parties import Addresses, owners_of
from pagemill.pipeline.doctypes.invoice.web_addresses import with_web_addresses
from pagemill.pipeline.doctypes.invoice.weighing import fit_as_two_parties, likeliest_first, name_of, reweighed
from pagemill.pipeline.extraction.choosing import Weighed, pooled
from pagemill.pipeline.extraction.lessons import Spot
from pagemill.pipeline.text.prose import Mention

RANKER_OF = {
    "vendor_name": "names",
    "buyer_name": "names",
    "invoice_number": "codes",
    "po_number": "codes",
    "payment_reference": "codes",
    "vendor_tax_id": "codes",
    "buyer_tax_id": "codes",
    "invoice_date": "dates",
    "due_date": "dates",
    "subtotal": "amounts",
    "tax": "amounts",
    "total": "amounts",
    "amount_due": "amounts",
    "discount": "amounts",
    "shipping": "amounts",
}
OF_OTHER_PARTY = {
    "vendor_name": "buyer_name",
    "buyer_name": "vendor_name",
    "vendor_tax_id": "buyer_tax_id",
    "buyer_tax_id": "vendor_tax_id",
}
COMPARED = 10  # of the likeliest values of two fields that are chosen together
FAVOURED = 30  # times the odds of all others, for the mention that a reviewer's lesson points at
RULED_OUT = 0.002  # the most odds that such a mention keeps
LIKELY_PARTY = 0.5  # odds
_KEYS = {"names": name_of, "codes": code_of}
_TAX_IDS = {"vendor_tax_id": "vendor", "buyer_tax_id": "buyer"}


class ScoredFigure(NamedTuple):
    odds: float
    figure: Figure


class _Answer(NamedTuple):
    """A ranker's. Each field has odds for the candidates on the shortlist, which are given by their indexes."""

    shortlist: Sequence[int]
    odds: dict[str, np.ndarray]


class Candidates(Contents):
    def __init__(self, sheet: Sheet, rankers: Rankers) -> None:
        super().__init__(sheet)
        self.rankers = rankers
        self._answers: dict[str, _Answer] = {}  # by ranker
        self._odds_by_field: dict[str, list[float]] = {}
        self._ranked: dict[str, list[Weighed]] = {}
        self._ranked_parties: dict[str, list[Weighed]] = {}

    @cached_property
    def dates(self) -> list[Mention]:
        """With day and month in the order that the sheet shows, if it does."""
        if any(len(mention.readings) > 1 for mention in self._dates_in_either_order):
            return self._dates(self._month_first())
        return self._dates_in_either_order

    @property
    def mentions(self) -> dict[str, list[Mention]]:
        """For each ranker."""
        return {ranker: self._mentions_for(ranker) for ranker in ("dates", "codes", "names", "amounts")}

    def features(self, ranker: str, indexes: Sequence[int] | None = None) -> list[list[str]]:
        """Those of a ranker's candidates at `indexes`, or of all."""
        sheet, labels = self.sheet, self.labels
        if indexes is None:
            indexes = range(len(self._mentions_for(ranker)))
        match ranker:
            case "dates":
                described = date_features(sheet, labels, self._days, self.periods)
                return [described[index] for index in indexes]
            case "codes":
                return code_features(sheet, labels, self.codes, self._days, indexes)
            case "names":
                return self._name_features.of(indexes)
        describe = total_features if ranker == "amounts" else line_features
        return describe(sheet, labels, self.grid, [self.amounts[index] for index in indexes])

    def odds(self, name: str) -> Sequence[float]:
        """For each mention of the field's ranker. `line_total` is for each amount."""
        if name not in self._odds_by_field:
            self._odds_by_field[name] = self._tax_id_odds(name) if name in _TAX_IDS else self._odds(name)
        return self._odds_by_field[name]

    def likeliest_amounts(self, name: str) -> list[ScoredFigure]:
        return sorted(map(ScoredFigure, self.odds(name), self.amounts), key=attrgetter("odds"), reverse=True)

    def ranked(self, name: str) -> list[Weighed]:
        """Each value once, the likeliest first."""
        if name not in self._ranked:
            ranker = RANKER_OF[name]
            weighed = zip(self.odds(name), self._mentions_for(ranker), strict=True)
            ranked = pooled(weighed, _KEYS[ranker]) if ranker in _KEYS else pooled(weighed)
            if name == "vendor_name":
                ranked = likeliest_first(with_web_addresses(self.sheet, ranked))
            self._ranked[name] = ranked
        return self._ranked[name]

    def ranked_party(self, name: str) -> list[Weighed]:
        """A name or a tax number that is surely the buyer's is not the vendor's too, and the other way round."""
        if name not in self._ranked_parties:
            others = self.ranked(OF_OTHER_PARTY[name])[:COMPARED]
            self._ranked_parties[name] = reweighed(self.ranked(name)[:COMPARED], others, name_of, fit_as_two_parties)
        return self._ranked_parties[name]

    def favour(self, name: str, spot: Spot, word_count: int) -> None:
        """Give a field to what stands where a reviewer found it on this vendor's last invoice."""
        odds = list(self.odds(name))
        mentions = self._mentions_for(RANKER_OF[name])
        at_spot = [index for index, mention in enumerate(mentions) if spot.matches(self.spot(mention))]
        if not at_spot:
            return
        as_long = [index for index in at_spot if mentions[index].stop - mentions[index].first == word_count]
        best = max(as_long or at_spot, key=lambda index: odds[index])
        odds[best] = FAVOURED * (1 + sum(odds))
        self._odds_by_field[name] = odds
        self._ranked.pop(name, None)
        self._ranked_parties.clear()

    def _mentions_for(self, ranker: str) -> list[Mention]:
        match ranker:
            case "dates":
                return self._days
            case "codes":
                return self.codes
            case "names":
                return self.names
        return [figure.mention for figure in self.amounts]

    def _shortlist(self, ranker: str) -> Sequence[int]:
        match ranker:
            case "dates":
                return range(len(self._days))
            case "codes":
                return shortlists.shortlisted_codes(self.sheet, self.labels, self.codes, self.dates)
            case "names":
                return shortlists.shortlisted_names(self.sheet, self._name_features)
        return shortlists.shortlisted_amounts(self.sheet, self.labels, self.grid, self.amounts)

    def _answer(self, ranker: str) -> _Answer:
        if ranker not in self._answers:
            shortlist = self._shortlist(ranker)
            self._answers[ranker] = _Answer(shortlist, self.rankers[ranker].odds(self.features(ranker, shortlist)))
        return self._answers[ranker]

    def _odds(self, name: str) -> list[float]:
        ranker = "lines" if name == "line_total" else RANKER_OF[name]
        answer = self._answer(ranker)
        odds = [shortlists.PASSED_OVER] * len(self._mentions_for(ranker))
        for index, own in zip(answer.shortlist, answer.odds[name].tolist(), strict=True):
            odds[index] = own
        for index in self._ruled_out(name, ranker):
            odds[index] = min(odds[index], 1) * RULED_OUT
        return odds

    def _tax_id_odds(self, name: str) -> list[float]:
        """The ranker knows best what is a tax number, and the addresses whose it is."""
        party = _TAX_IDS[name]
        answer = self._answer("codes")
        as_own, as_others = answer.odds[name].tolist(), answer.odds[OF_OTHER_PARTY[name]].tolist()
        odds = [shortlists.PASSED_OVER * RULED_OUT] * len(self.codes)
        for index, owners, own, others in zip(answer.shortlist, self._owners, as_own, as_others, strict=True):
            if owners == {party}:
                odds[index] = own + others
            elif party in owners:
                odds[index] = own
            else:
                odds[index] = min(own, 1) * RULED_OUT
        return odds

    @cached_property
    def _days(self) -> list[Mention]:
        """The dates, with those that have no year."""
        return self._eligible(sorted([*self.dates, *self.yearless], key=attrgetter("first")))

    @cached_property
    def _name_features(self) -> NameFeatures:
        return NameFeatures(self.sheet, self.labels, self.names)

    @cached_property
    def _addresses(self) -> Addresses:
        return Addresses.of(self.sheet, self._mentions_of_party("vendor_name"), self._mentions_of_party("buyer_name"))

    @cached_property
    def _owners(self) -> list[set[str]]:
        """For each code on the shortlist."""
        codes = [self.codes[index] for index in self._answer("codes").shortlist]
        return owners_of(self.sheet, self.labels, codes, self._addresses)

    def _mentions_of_party(self, name: str) -> list[Mention]:
        odds, best = next(iter(self.ranked_party(name)), (0, None))
        if best is None or odds < LIKELY_PARTY:
            return []
        key = name_of(best)
        return [mention for mention in self.names if name_of(mention) == key]

    def _month_first(self) -> bool | None:
        by_terms = month_first_by_terms(self.periods, self.labels, self._eligible(self._dates_in_either_order))
        if by_terms is not None:
            return by_terms
        return month_first_by_country(
            self.sheet, self.countries, self.currency.code, lambda: self._addresses.vendor_countries(self.sheet)
        )

    def _ruled_out(self, name: str, ranker: str) -> list[int]:
        """The indexes of the mentions that cannot be this field's value, whatever the ranker says."""
        sheet = self.sheet
        if name == "invoice_number":
            listed = ((index, self.codes[index]) for index in self._answer(ranker).shortlist)
            return [index for index, code in listed if is_no_invoice_number(sheet, self.labels, code, self._days)]
        if name == "invoice_date":
            return [index for index, day in enumerate(self._days) if is_a_number(sheet, day)]
        if name == "due_date":
            return [index for index, day in enumerate(self._days) if ends_a_discount(sheet, day, self._days)]
        if ranker not in ("amounts", "lines"):
            return []
        excluded = set(self.converted)
        if name == "amount_due":
            excluded.update(figure for figure in self.amounts if is_for_early_payment(sheet, figure))
        return [index for index, figure in enumerate(self.amounts) if figure in excluded]
