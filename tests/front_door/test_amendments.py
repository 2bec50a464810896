import json
from datetime import date

import pytest

from examples import make
from pagemill import Store, ingest
from tests.documents import EXAMPLES, LAW, PREAMBLE, codes, from_text, saved

BASE = EXAMPLES / "contracts" / "supply-agreement.pdf"
FIRST, SECOND = sorted((EXAMPLES / "amendments").iterdir())


def price_on(store, day):
    term = Store(store).terms(BASE.name, date.fromisoformat(day)).terms["contract_value"]
    return term.value and term.value["amount"], term.name


@pytest.fixture(scope="module")
def amended(tmp_path_factory):
    store = tmp_path_factory.mktemp("amended")
    for amendment in (SECOND, FIRST):
        ingest(amendment, store, amends=BASE)
    return store


def test_precedence_follows_effective_dates_and_not_the_order_of_upload(amended):
    assert price_on(amended, "2025-12-31") == ("240000.00", BASE.name)
    assert price_on(amended, "2026-01-01") == ("275000.00", FIRST.name)
    assert price_on(amended, "2027-01-01") == ("310000.00", SECOND.name)


def test_show_gives_the_terms_in_force_and_where_each_comes_from(amended, command):
    shown = json.loads(command("show", BASE.name, "--store", amended, "--as-of", "2028-06-01", "--json").stdout)
    terms = {name: (term["value"], term["name"]) for name, term in shown["terms"].items()}

    assert shown["in_force"] is True
    assert terms["expiration_date"] == ("2029-03-31", SECOND.name)
    assert terms["notice_deadline"][0] == "2028-12-31"
    assert terms["governing_law"] == ("New York", BASE.name)
    assert SECOND.name in command("show", BASE.name, "--store", amended, "--as-of", "2028-06-01").stdout


def test_an_extension_adds_to_the_end_date_and_is_no_new_term(tmp_path, store):
    html = make.amendment(1, "January 1, 2026", "The term of the Agreement is extended by twelve (12) months.")
    ingest(saved(make.typeset(html), tmp_path / "longer.pdf"), store, amends=BASE)
    terms = Store(store).terms(BASE.name, date(2026, 6, 1)).terms

    assert (terms["expiration_date"].value, terms["expiration_date"].name) == ("2029-04-01", "longer.pdf")
    assert (terms["term"].value, terms["renewal_term"].name) == (None, BASE.name)


def same_day(tmp_path, numbered):
    for number, price in ((2, "$300,000.00"), (1, "$280,000.00")):
        html = make.amendment(number, "January 1, 2026", f"The total price is increased to {price}.")
        yield saved(make.typeset(html if numbered else html.replace(f"NO. {number} ", "")), tmp_path / f"{number}.pdf")


def test_on_the_same_day_the_later_number_holds(tmp_path, store):
    ingest(same_day(tmp_path, numbered=True), store, amends=BASE)

    assert price_on(store, "2026-06-01") == ("300000.00", "2.pdf")


def test_unclear_precedence_sends_the_agreement_to_review(tmp_path, store):
    ingest(same_day(tmp_path, numbered=False), store, amends=BASE)
    base = Store(store).record(BASE.name)

    assert price_on(store, "2026-06-01")[0] is None
    assert (base.status, codes(base)) == ("needs_review", ["unclear_precedence"])


def test_an_undeclared_amendment_is_suggested_from_its_text_and_not_applied(store):
    ingest([BASE, FIRST], store)
    terms = Store(store).terms(BASE.name, date(2027, 1, 1))

    assert [(member.name, member.suggested) for member in terms.members] == [(FIRST.name, True)]
    assert price_on(store, "2027-01-01") == ("240000.00", BASE.name)

    ingest(FIRST, store, amends=BASE.name)
    assert price_on(store, "2027-01-01") == ("275000.00", FIRST.name)


def test_an_exhibit_that_arrives_later_completes_its_agreement(tmp_path, store):
    ingest(saved(from_text(PREAMBLE + "1. The price is set out in Exhibit A." + LAW), tmp_path / "main.pdf"), store)
    assert "missing_exhibit" in codes(Store(store).record("main.pdf"))

    ingest(
        saved(from_text("All services together: $48,000.00"), tmp_path / "Exhibit_A.pdf"), store, attached_to="main.pdf"
    )
    record = Store(store).record("main.pdf")
    assert (record.revision, record.fields["contract_value"].value["amount"]) == (2, "48000.00")
    assert "missing_exhibit" not in codes(record)
