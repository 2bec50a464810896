"""Each debt is booked once, and a credit never looks like a bill."""

import csv
import io
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from openpyxl import load_workbook

from examples.billing import Invoice
from pagemill import Store
from pagemill.pipeline.doctypes.invoice.direction import direction_of, signed_values
from pagemill.pipeline.doctypes.invoice.document_type import Invoice as InvoiceType
from pagemill.pipeline.types.record import Issue
from tests.documents import codes, saved
from tests.stores import ingest, lenient, review

BILL, CREDIT = Invoice(1), Invoice(2, "de", is_credit=True)


@pytest.fixture
def add(store, tmp_path, monkeypatch):
    """Ingest one invoice. The reader is told which are receipts, since how it knows is tested elsewhere."""
    read = InvoiceType.read

    def knowing_receipts(self, dossier, context):
        reading = read(self, dossier, context)
        if dossier.main.document.name == "receipt.pdf":
            reading.issues.append(Issue(code="not_payable", field="document_type", message="It is a receipt."))
        return reading

    monkeypatch.setattr(InvoiceType, "read", knowing_receipts)

    def run(name, invoice, note=None, **options):
        document = invoice.pdf()
        if note:
            document[0].insert_text((60, 700), note, fontsize=9)
        ingest(saved(document, tmp_path / name), store, schema="invoice", **options)
        return Store(store).record(name)

    return run


def like(invoice, **changes):
    other = Invoice(invoice.seed, invoice.language)
    vars(other).update(changes)
    return other


def next_month(invoice, number):
    return like(invoice, number=number, day=invoice.day.replace(month=4))


def first_of(record):
    return [link.document_id for link in record.links if link.relation == "duplicate_of"]


def test_an_accepted_invoice_with_no_number_is_posted_once(add, store, receiver):
    for name, invoice in (("a.pdf", BILL), ("b.pdf", next_month(BILL, "2026-5000"))):
        add(name, invoice)
        edits = {"corrections": {"invoice_number": None}, "waived": {"invoice_number": "It has none."}}
        assert review(store, name, **edits).status == "accepted"

    assert [Store(store).post(receiver.url) for _ in range(2)] == [{"booked": 2}] * 2
    assert len(receiver.booked) == 2


def test_an_accepted_invoice_that_cannot_be_posted_is_counted_with_the_reason(add, store, receiver, command):
    add("a.pdf", BILL)
    review(store, "a.pdf", corrections={"document_type": None})
    assert review(store, "a.pdf").status == "accepted"
    done = command("post", "--store", store, "--webhook", receiver.url)

    assert (done.returncode, "1 no_document_type" in done.stderr, receiver.booked) == (1, True, [])


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    "receipt, note",
    [
        (like(BILL), "Thank you."),
        (next_month(BILL, "R-77310"), "With thanks for settling 2026 / 4101."),
        (like(BILL, number=""), "Thank you."),
    ],
    ids=["same number", "quoted number", "no number"],
)
def test_the_second_of_an_invoice_and_its_receipt_is_held_and_linked(add, order, receipt, note):
    arrivals = [("invoice.pdf", BILL, None), ("receipt.pdf", receipt, note)][::order]
    first, second = (add(*arrival) for arrival in arrivals)

    assert (second.status, first_of(second), first_of(first)) == ("needs_review", [first.document_id], [])
    assert "duplicate" in codes(second)


def test_a_credit_note_and_next_months_invoice_are_no_duplicates(add):
    add("march.pdf", BILL)
    others = [
        add("credit.pdf", like(BILL, is_credit=True)),
        add("april.pdf", next_month(BILL, "2026-5000"), "Thank you for settling 2026-4101."),
        add("same-day.pdf", like(BILL, number="2026-6000")),
    ]

    assert [first_of(record) for record in others] == [[], [], []]


def test_an_accepted_receipt_is_payable_only_once_a_reviewer_has_settled_its_type(add, store, receiver):
    add("receipt.pdf", BILL)
    assert review(store, "receipt.pdf").status == "accepted"
    assert (Store(store).post(receiver.url), receiver.booked) == ({"not_payable": 1}, [])

    review(store, "receipt.pdf", corrections={"document_type": "invoice"})
    assert Store(store).post(receiver.url) == {"booked": 1}


def test_a_receipt_that_is_made_payable_is_not_booked_after_its_invoice(add, store, receiver):
    add("receipt.pdf", next_month(BILL, "R-77310"), "With thanks for settling 2026-4101.")
    add("invoice.pdf", BILL)
    review(store, "invoice.pdf")
    Store(store).post(receiver.url)
    review(store, "receipt.pdf", corrections={"document_type": "invoice"})

    assert Store(store).post(receiver.url) == {"booked": 1, "already_booked": 1}


def exported(store, what, format):
    Store(store).export(what, file := io.BytesIO(), format=format, everything=True)
    file.seek(0)
    return file


def sum_of(cells):
    return sum(Decimal(str(cell)) for cell in cells if cell)


def test_the_sum_of_an_exported_column_subtracts_credits_and_leaves_out_what_is_no_bill(add, store):
    for name, invoice in {"bill": BILL, "credit": CREDIT, "receipt": Invoice(3), "unclear": Invoice(4)}.items():
        add(f"{name}.pdf", invoice)
    review(store, "unclear.pdf", corrections={"document_type": {"status": "ambiguous"}}, decision="keep_in_review")
    book = load_workbook(exported(store, "records", "xlsx"))

    def in_csv(what, column):
        return sum_of(
            row[column] for row in csv.DictReader(io.TextIOWrapper(exported(store, what, "csv"), "utf-8-sig"))
        )

    def in_sheet(name, column):
        header, *rows = book[name].values
        return sum_of(row[header.index(column)] for row in rows)

    in_parquet = sum_of(pq.read_table(exported(store, "records", "parquet"))["total"].to_pylist())
    assert in_csv("records", "total") == in_sheet("records", "total") == in_parquet == BILL.total - CREDIT.total
    assert in_csv("line-items", "line_total") == in_sheet("line_items", "line_total") == BILL.subtotal - CREDIT.subtotal
    assert in_csv("records", "tax") == in_sheet("taxes", "amount") == BILL.tax - CREDIT.tax


def test_a_credit_has_its_sign_in_a_post_and_none_in_its_record(add, store, receiver):
    add("credit.pdf", CREDIT)
    Store(store).post(receiver.url)
    (body,) = receiver.bodies

    assert body["amount_to_book"] == body["amount_to_pay"] == {"amount": f"-{CREDIT.total}", "currency": "EUR"}
    assert (body["direction"], body["fields"]["total"]["value"]["amount"]) == ("credit", str(CREDIT.total))


def test_a_refund_is_booked_at_its_total_and_is_negative_to_pay(add):
    record = add("refund.pdf", BILL)
    balance = record.fields["total"].model_copy(update={"value": {"amount": "-40.00", "currency": "GBP"}})
    refund = record.model_copy(update={"fields": record.fields | {"amount_due": balance}})
    signed = signed_values(refund)

    assert direction_of(refund) == "refund"
    assert (signed["total"]["amount"], signed["amount_due"]["amount"]) == (str(BILL.total), "-40.00")


def test_a_credit_shows_as_one_in_the_queue_in_search_and_on_the_command_line(add, store, command):
    add("credit.pdf", CREDIT, settings=lenient(policy={"review_above": "1"}))
    (waiting,) = Store(store).review_queue().items

    assert (waiting.amount, waiting.direction) == (-float(CREDIT.total), "credit")
    assert [hit.direction for hit in Store(store).search("Lindner")] == ["credit"]
    assert f"-{CREDIT.total} EUR" in command("show", "credit.pdf", "--store", store).stdout
    assert f"-{CREDIT.total} EUR" in command("review", "queue", "--store", store).stdout
