"""The table of records, its filters, totals and downloads, on both databases."""

import csv
import io
import uuid
from decimal import Decimal

import pytest

from examples import make
from examples.billing import Invoice
from tests.documents import joined
from tests.serve.conftest import User

BILL, OTHER, POUNDS = Invoice(1, "de"), Invoice(12, "fr"), Invoice(3)
CREDIT = Invoice(9, "de", is_credit=True)
HELD = Invoice(5, "es", misprints={"total": "9000.00"})


@pytest.fixture(scope="module")
def controller(api):
    user = User(api, uuid.uuid4().hex)
    user.upload(joined(BILL.pdf(), OTHER.pdf()), name="stack.pdf")
    old = user.upload(Invoice(20).pdf(), name="old.pdf")
    user.upload(POUNDS.pdf(), f"/documents/{old['document_id']}/versions", name="pounds.pdf")
    user.upload(CREDIT.pdf(), name="credit.pdf")
    user.upload(HELD.pdf(), name="held.pdf")
    user.upload(Invoice(1, "de", layout=1).pdf(), name="copy.pdf")
    user.review(user.upload(Invoice(7, "fr").pdf(), name="refused.pdf"), decision="reject")
    user.upload(make.typeset(make.SUPPLY), name="supply.pdf")
    return user


def names(user, **asked):
    return [row["name"] for row in user.get("/records", **{"sort": "name"} | asked)["rows"]]


def test_totals_subtract_credits_and_leave_out_copies_rejections_and_old_versions(controller):
    table = controller.get("/records", limit=2)
    sums = {(total["kind"], total["currency"]): total for total in table["totals"]["sums"]}
    euros = sums["invoice", "EUR"]

    assert (table["count"], len(table["rows"])) == (8, 2)
    assert table["totals"]["left_out"] == {"duplicate": 1, "rejected": 1}
    assert Decimal(euros["accepted"]) == BILL.total + OTHER.total - CREDIT.total
    assert (euros["in_review"], Decimal(euros["amount"]) - Decimal(euros["accepted"])) == ("9000.00", 9000)
    assert sums["invoice", "GBP"]["amount"] == str(POUNDS.total)
    assert [(*key, total["is_payable"]) for key, total in sums.items()][-1] == ("contract", "USD", False)


def test_each_kind_offers_typed_columns_and_a_short_default(controller):
    together, invoices, contracts = controller.get("/records/kinds")
    types = {column["name"]: column["type"] for column in together["columns"]}

    assert [(kind["name"], kind["count"]) for kind in (together, invoices)] == [(None, 8), ("invoice", 7)]
    assert {"vendor_name", "invoice_date", "total"} < set(invoices["default"]) and len(invoices["default"]) < 15
    assert "parties" in contracts["default"]
    assert [types[name] for name in ("total", "due_date", "auto_renews", "term")] == [
        "money",
        "date",
        "yes_no",
        "duration",
    ]


def test_a_credit_note_is_negative_and_says_what_it_is(controller):
    (row,) = controller.get("/records", kind="invoice", max_amount="-0.01")["rows"]

    assert (row["direction"], row["cells"]["total"]) == ("credit", {"amount": f"-{CREDIT.total}", "currency": "EUR"})


@pytest.mark.parametrize("column", ["total", "main_amount", "tax", "due_date", "vendor_name", "invoice_number"])
def test_it_sorts_by_any_value_both_ways_with_empty_cells_last(controller, column):
    def values(sort):
        cells = [row["cells"][column] for row in controller.get("/records", columns=column, sort=sort)["rows"]]
        return [Decimal(cell["amount"]) if isinstance(cell, dict) else cell for cell in cells]

    for sort in (column, f"-{column}"):
        shown = values(sort)
        filled = sorted((value for value in shown if value is not None), reverse=sort != column)
        assert len(set(filled)) > 3
        assert shown[: len(filled)] == filled


def test_pages_hold_each_record_once(controller):
    pages = [controller.get("/records", sort="status", limit=3, offset=at)["rows"] for at in (0, 3, 6, 9)]

    assert len({row["document_id"] for rows in pages for row in rows}) == sum(map(len, pages)) == 8


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({"kind": "Contract", "party": ""}, ["supply.pdf"]),
        ({"kind": "purchase order"}, []),
        ({"status": "Needs review"}, ["copy.pdf", "held.pdf"]),
        ({"party": "LINDNER", "status": "accepted"}, ["credit.pdf", "stack.pdf"]),
        ({"date_from": "16.03.2026", "date_to": "18 March 2026", "kind": "invoice"}, ["held.pdf", "pounds.pdf"]),
        ({"date_field": "Due date", "date_from": "2026-04-24"}, ["stack.pdf"]),
        ({"min_amount": "9.000 €"}, ["held.pdf"]),
        ({"min_amount": "9,000"}, ["held.pdf", "supply.pdf"]),
        ({"currency": "gbp"}, ["pounds.pdf"]),
    ],
)
def test_the_table_its_download_and_search_take_the_same_filters(controller, filters, found):
    download = controller.call(
        "GET", "/records/export", params=dict(filters, format="csv", columns="name", sort="name")
    )

    assert names(controller, **filters) == found
    assert [row["name"] for row in csv.DictReader(io.StringIO(download.content.decode("utf-8-sig")))] == found
    assert sorted(hit["name"] for hit in controller.get("/search", **filters)) == found


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        ({"date_from": "03/04/2026"}, "date_from: '03/04/2026' can be read in several ways"),
        ({"kind": "invoices"}, "there is no 'invoices'"),
        ({"rule": "capped=false"}, "there is no 'capped'"),
        ({"date_field": "total"}, "there is no 'total'"),
        ({"columns": "name,totl"}, "Did you mean total"),
        ({"sort": "line_items"}, "cannot be sorted by"),
    ],
)
def test_what_cannot_be_answered_is_refused_with_the_cause(controller, asked, cause):
    for path in ("/records", "/records/export"):
        answer = controller.call("GET", path, params=asked)
        assert (answer.status_code, cause in answer.json()["message"]) == (422, True), answer.text
