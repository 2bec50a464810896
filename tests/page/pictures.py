"""Makes the pictures of the manual, from the examples and made documents: `pytest tests/page/pictures.py`."""

import pytest
from playwright.sync_api import expect

from examples.billing import Invoice
from examples.make import GERMAN, SUPPLY, typeset
from pagemill import ingest
from tests.documents import EXAMPLES
from tests.page.browsing import marks
from tests.page.reviewing import Screen
from tests.serve.conftest import User

DOCS = EXAMPLES.with_name("docs")
WINDOW = {"viewport": {"width": 1200, "height": 780}}
AS_OF = "2027-11-15"


@pytest.fixture
def user(api, tenant):
    return User(api, tenant)


def save(tab, name):
    expect(tab.locator(".loading")).to_have_count(0)
    tab.screenshot(path=DOCS / name)


@pytest.mark.parametrize("tenant", ["accounts"])
def test_a_record_under_review(api, visit, user, monkeypatch):
    monkeypatch.delenv("PAGEMILL_POLICY__MAX_ERROR")  # for the queue that a new user gets
    ingest([EXAMPLES / "contracts", EXAMPLES / "invoices"], api.store, tenant=user.tenant)
    tab = visit(viewport={"width": 1360, "height": 840})
    tab.get_by_role("link", name="valmont-misprinted.pdf").click()
    screen = Screen(tab).look_at("valmont-misprinted.pdf")
    screen.press("Enter", "Enter")
    screen.says("Draft saved")
    save(tab, "review.png")


@pytest.mark.parametrize("tenant", ["finance"])
def test_the_table_of_records(visit, user):
    for seed, language in enumerate(["en", "de", "fr", "es", "en", "de", "fr", "en"], 1):
        invoice = Invoice(seed, language, is_credit=seed == 5)
        user.upload(invoice.pdf(), name=f"{invoice.number}.pdf")
    user.upload(Invoice(9, "fr", misprints={"total": "12480.00"}).pdf(), name="2026-4109.pdf")
    tab = visit("records?kind=invoice&date_from=Q1+2026&sort=-invoice_date", **WINDOW)
    expect(tab.locator(".record-name")).to_have_count(9)
    save(tab, "records.png")


@pytest.mark.parametrize("tenant", ["legal"])
def test_the_timeline_and_an_amended_agreement(visit, user):
    base = user.upload(typeset(SUPPLY), name="supply-agreement.pdf")["document_id"]
    for path in sorted((EXAMPLES / "amendments").iterdir()):
        user.upload(path.read_bytes(), name=path.name, amends=base)
    other = SUPPLY.replace("March 3, 2025", "February 9, 2023")
    freight = other.replace("Alder Packaging", "Birch Freight").replace("ALDER PACKAGING", "BIRCH FREIGHT")
    cleaning = other.replace("Alder Packaging", "Cedar Cleaning").replace("ALDER PACKAGING", "CEDAR CLEANING")
    silent = cleaning.replace(" at least ninety (90)\ndays before the end of the current term", "")
    user.upload(typeset(freight.replace("April 1, 2025", "March 1, 2023")), name="freight.pdf")
    user.upload(typeset(silent), name="cleaning.pdf")
    user.upload(typeset(GERMAN), name="wartungsvertrag.pdf")

    tab = visit(f"deadlines?as_of={AS_OF}", **WINDOW)
    expect(tab.locator(".deadline")).to_have_count(3)
    save(tab, "deadlines.png")
    tab = visit(f"record/{base}?as_of={AS_OF}&field=expiration_date", **WINDOW)
    expect(marks(tab).first).to_be_visible()
    save(tab, "terms.png")
