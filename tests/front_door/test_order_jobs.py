"""Order matching in jobs: lists of orders, one job with everything in it, posting, and stores that are older."""

import sqlite3

import pytest

from pagemill import Store, reextract
from pagemill.extending import CrossCheck, Issue, Keys, number_key
from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.extraction.source import ambiguous, as_candidate
from tests.documents import LAW, PREAMBLE, codes, from_text, saved
from tests.ordering import PAPER, TONER, VENDOR, invoice, order, order_issues, reminder
from tests.stores import ingest, lenient, review

DEARER = [PAPER, ("Toner cartridge black", 4, "250.00")]


@pytest.fixture
def files(tmp_path):
    return lambda **documents: [saved(document, tmp_path / f"{name}.pdf") for name, document in documents.items()]


@pytest.fixture
def with_list(tmp_path):
    def settings(*rows, column="Net", **others):
        path = tmp_path / "orders.csv"
        path.write_text("\n".join([f"PO,Vendor,{column}", *(f"{number},{VENDOR},{amount}" for number, amount in rows)]))
        return lenient(orders=path, **others)

    return settings


def issues(store, *names, tenant="default"):
    return [order_issues(Store(store, tenant).record(f"{name}.pdf")) for name in names]


@pytest.mark.parametrize("step", [1, -1])
def test_in_one_job_the_later_invoice_is_held_whichever_file_is_read_first(files, store, step):
    paths = files(early=invoice("A-101", [TONER], day=10), late=invoice("A-102", [TONER], day=11), order=order())
    summary = ingest(paths[::step], store)

    assert issues(store, "early", "late") == [{}, {"order_amount_exceeded": True, "order_quantity_exceeded": True}]
    assert summary.statuses == Store(store).status().documents == {"accepted": 2, "needs_review": 1}


def test_a_list_holds_what_it_lacks_and_stays_in_force_until_it_is_taken_away(files, store, with_list):
    paths = files(listed=invoice("A-101"), unlisted=invoice("A-102", po="PO-9000"), plain=invoice("A-103", po=None))
    ingest(paths, store)
    summary = ingest(paths, store, settings=with_list((4711, 1000)))
    assert issues(store, "listed", "unlisted", "plain") == [{}, {"unknown_order": True}, {}]
    assert (summary.known, summary.statuses["needs_review"]) == (3, 1)

    ingest(files(again=invoice("A-104")), store)
    assert issues(store, "again") == [{"order_amount_exceeded": True}]

    reextract(store, settings=lenient(orders="none"))
    assert Store(store).status().documents == {"accepted": 4}


def test_an_order_that_changes_in_the_list_bears_on_stored_invoices(files, store, with_list):
    ingest(files(dear=invoice("A-101", DEARER)), store, settings=with_list((4711, 1000)))
    assert issues(store, "dear") == [{"order_amount_exceeded": True}]

    ingest(files(other=invoice("A-102", po=None)), store, settings=with_list((4711, 1200)))
    assert Store(store).record("dear.pdf").status == "accepted"


def test_a_list_is_one_tenants(files, store, with_list):
    paths = files(billed=invoice("A-101"))
    ingest(paths, store, tenant="acme", settings=with_list((1, 10)))
    ingest(paths, store)

    assert issues(store, "billed", tenant="acme") + issues(store, "billed") == [{"unknown_order": True}, {}]


@pytest.mark.parametrize(
    ("column", "amount", "is_held"),
    [
        ("Gross", 1200, False),
        ("Gross", 1000, True),
        ("Total", 1000, False),
        ("Total", 1200, False),
        ("Total", 1100, True),
    ],
)
def test_gross_is_compared_with_gross_and_a_plain_total_with_what_fits_it(
    files, store, with_list, column, amount, is_held
):
    ingest(files(billed=invoice("A-101")), store, settings=with_list((4711, amount), column=column))

    assert issues(store, "billed") == [{"order_amount_exceeded": True} if is_held else {}]


def test_the_tolerance_is_a_setting(files, store, with_list):
    policy = {"max_error": 1, "order_tolerance": {"amount_percent": "20 %", "amount_limit": 200}}
    ingest(files(dear=invoice("A-101", DEARER)), store, settings=with_list((4711, 1000), policy=policy))

    assert issues(store, "dear") == [{}]


def test_an_unsure_number_counts_only_where_an_order_of_the_vendor_confirms_it(files, store, with_list, monkeypatch):
    def unsure(reader):
        fields = stated(reader)
        return fields | {"po_number": ambiguous([as_candidate(fields["po_number"])], "Unsure.")}

    stated = InvoiceReader.stated
    monkeypatch.setattr(InvoiceReader, "stated", unsure)
    paths = files(dear=invoice("A-101", DEARER), unlisted=invoice("A-102", po="PO-9000"))
    ingest(paths, store, settings=with_list((4711, 1000)))

    assert issues(store, "dear", "unlisted") == [{"order_amount_exceeded": True}, {"order_unclear": True}]


def test_a_posted_invoice_is_told_of_a_mismatch_but_not_held(files, store, receiver):
    ingest(files(dear=invoice("A-101", DEARER)), store)
    Store(store).post(receiver.url)
    ingest(files(order=order()), store)

    assert issues(store, "dear") == [{"order_amount_exceeded": False, "order_price_exceeded": False}]
    assert Store(store).post(receiver.url) == {"booked": 1}


def test_a_reviewed_invoice_that_its_order_holds_keeps_its_corrections(files, store):
    ingest(files(dear=invoice("A-101", DEARER)), store)
    review(store, "dear.pdf", decision="accept", corrections={"buyer_name": {"value": "Harbourline"}})
    ingest(files(order=order()), store)
    held = Store(store).record("dear.pdf")
    reextract(store, settings=lenient(policy={"max_error": 0.99}))

    assert (held.status, Store(store).record("dear.pdf")) == ("needs_review", held)


def test_an_order_that_expires_lets_no_held_invoice_go(files, store):
    ingest(files(order=order(), dear=invoice("A-101", DEARER)), store)
    with sqlite3.connect(store / "catalog.sqlite") as connection:
        connection.execute("UPDATE arrivals SET received_at = '2001-01-01 00:00:00' WHERE uri LIKE '%order.pdf'")

    assert Store(store).expire(30) == 1
    assert (Store(store).record("dear.pdf").status, Store(store).record("dear.pdf").links) == ("needs_review", [])
    assert all("removed" in issue.message for issue in Store(store).record("dear.pdf").issues if issue.blocking)


def test_a_reminder_finds_an_invoice_of_an_old_store_and_show_names_it(files, old_store, command):
    ingest(files(letter=reminder("2026-4101")), old_store)
    shown = command("show", "thornbury.pdf", "--store", old_store).stdout

    assert "invoice_not_stored" not in codes(Store(old_store).record("letter.pdf"))
    assert "named by" in shown and "letter.pdf" in shown


def test_any_type_can_name_records_by_their_keys(files, store, monkeypatch):
    def cross_check(_, own, history, policy):
        orders = [related.record.document_id for related in history.known_as(key)]
        return CrossCheck(orders, [] if orders else [Issue(code="no_order", message="It is not stored.")])

    key = number_key("order", "4711")
    monkeypatch.setattr(Contract, "keys", lambda *_: Keys(named=[key]))
    monkeypatch.setattr(Contract, "cross_check", cross_check)
    monkeypatch.setattr(Contract, "cross_check_codes", ["no_order"])
    ingest(files(terms=from_text(PREAMBLE + LAW)), store)
    assert issues(store, "terms") == [{"no_order": True}]

    ingest(files(order=order()), store)
    record = Store(store).record("terms.pdf")
    assert (record.status, [link.relation for link in record.links]) == ("accepted", ["names"])
