from datetime import date
from decimal import Decimal

import pytest

from pagemill import UsageError
from pagemill.pipeline.store.filters import Filters
from pagemill.pipeline.store.table_keys import sort_key

MARCH = date(2026, 3, 1), date(2026, 3, 31)
THIRD = date(2026, 4, 3), date(2026, 4, 3)


@pytest.mark.parametrize(
    ("typed", "period"),
    [
        *((day, THIRD) for day in ("2026-04-03", "3.4.2026", "03. 04. 2026", "20260403", "April 3, 2026")),
        *((day, THIRD) for day in ("3. April 2026", "3 avril 2026", "3 de abril de 2026", date(2026, 4, 3))),
        *((month, MARCH) for month in ("2026-03", "03/2026", "March 2026", "März 2026", "marzo de 2026")),
        *((quarter, (date(2026, 1, 1), MARCH[1])) for quarter in ("Q1 2026", "2026-q1", "T1 2026")),
        (2026, (date(2026, 1, 1), date(2026, 12, 31))),
    ],
)
def test_a_day_or_a_whole_period_is_taken_as_it_is_typed(typed, period):
    filters = Filters(date_from=typed, date_to=typed)

    assert (filters.date_from, filters.date_to) == period


@pytest.mark.parametrize(
    ("typed", "amount", "currency"),
    [
        *((typed, "1000", None) for typed in ("1000", "1,000", "1.000", "1 000", "1'000", 1000, 1000.0)),
        *((typed, "1000.5", "EUR") for typed in ("1.000,50 €", "EUR 1,000.50", "1 000,5 eur")),
        ("−£25", "-25", "GBP"),
        ("0", "0", None),
    ],
)
def test_an_amount_is_taken_as_it_is_typed(typed, amount, currency):
    assert Filters(min_amount=typed).least == (Decimal(amount), currency)


@pytest.mark.parametrize(
    ("filters", "cause"),
    [
        ({"date_to": "31.02.2026"}, "date_to: '31.02.2026' is no date"),
        ({"date_to": "2026-13"}, "is no date"),
        ({"date_from": "2027", "date_to": "2026"}, "run backwards"),
        ({"min_amount": "lots"}, "min_amount: 'lots' is no money"),
        ({"min_amount": "5", "max_amount": "1"}, "is above the most"),
        ({"min_amount": "5 EUR", "currency": "USD"}, "EUR and USD"),
        ({"rule": "capped"}, "NAME=true"),
        ({"party": "%"}, "no letter"),
        ({"status": "paid"}, "needs_review"),
        ({"vendor": "Acme"}, "vendor"),
    ],
)
def test_a_filter_that_cannot_be_read_or_met_is_refused_with_the_cause(filters, cause):
    with pytest.raises(UsageError, match=cause):
        Filters(**filters)


@pytest.mark.parametrize(
    "values",
    [
        ["-10", "-9.5", "0", "9", "10", "1000000"],
        ["P14D", "P1M", "P60D", "P1Y"],
        [{"amount": amount, "currency": "EUR"} for amount in ("-100.00", "9.99", "100.00")],
        ["acme", "Acme Ltd", "Émile", "Zeta"],
    ],
)
def test_keys_sort_as_their_values_should(values):
    keys = list(map(sort_key, values))

    assert keys == sorted(set(keys))
