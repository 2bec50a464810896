"""Reviewing through `Store` and the command line. One store is filled once, and each test has a copy."""

import io
import json
import shutil
from copy import deepcopy

import pytest
from typer.testing import CliRunner

from examples.billing import Invoice
from pagemill import Store, UsageError, reextract
from pagemill.cli import app
from pagemill.pipeline.review.dashboard import dashboard
from pagemill.pipeline.store.sql import writing
from pagemill.pipeline.store.tables import records
from tests import ordering
from tests.documents import EXAMPLES, LAW, PREAMBLE, SENTENCES, codes, from_text, joined, page_with, saved
from tests.pipeline.doctypes.test_stacks import ITEMS, form
from tests.stores import catalog_of, ingest, lenient, misquoted

BILL = Invoice(1)
TERM = "This Agreement shall remain in force for a term of two (2) years"


def papers():
    copy = BILL.pdf()
    copy[0].insert_text((60, 700), "Thank you.")
    with_code = Invoice(5).pdf()
    with_code[0].insert_text((60, 260), "Lagerzeichen QX57731")
    head = "Invoice No: 8841", "Date: 5 March 2026"
    return {
        **{f"{code}.pdf": Invoice(10, code).pdf() for code in ("de", "fr", "es")},
        "en.pdf": BILL.pdf(),
        "z-copy.pdf": copy,
        "code.pdf": with_code,
        "implied.pdf": form("Invoice", *head, "Total £120.00", "Includes VAT 20% £20.00"),
        "quote.pdf": form("Quotation", "Quote no: Q-881", "Date: 2 March 2026", *ITEMS, "Total £45.00"),
        "silent.pdf": from_text(PREAMBLE + " ".join(SENTENCES) + LAW),
        "termed.pdf": from_text(f"{PREAMBLE}{TERM}.{LAW}"),
        "anchored.pdf": from_text(f"{PREAMBLE}{TERM} after the first delivery.{LAW}"),
        "stated.pdf": from_text(f"{PREAMBLE}This Agreement shall expire on March 3, 2027.{LAW}"),
        "supply.pdf": EXAMPLES / "contracts" / "supply-agreement.pdf",
        "unknown.pdf": page_with(["Dear Sam,", "the garden looks lovely at this time of the year."]).parent,
        "stack.pdf": joined(*(Invoice(seed).pdf() for seed in (21, 22, 23))),
        "order.pdf": ordering.order(),
        "ordered.pdf": ordering.invoice("A-1"),
    }


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reviewing")
    paths = [
        shutil.copy(pdf, folder / name) if name == "supply.pdf" else saved(pdf, folder / name)
        for name, pdf in papers().items()
    ]
    copy = folder / "z-copy.pdf"
    ingest(
        [path for path in paths if path != copy],
        folder / "store",
        settings=lenient(policy={"max_error": 1, "audit_share": 0}),
    )
    ingest(copy, folder / "store")
    return folder


@pytest.fixture
def store(filled, tmp_path):
    return shutil.copytree(filled / "store", tmp_path / "store")


@pytest.fixture
def ada(store):
    return Store(store, reviewer="ada")


def checked(ada, name, **corrections):
    check = ada.check_review(name, corrections=corrections)
    assert check.errors == []
    return check.record


def exported(ada, what):
    ada.export(what, file := io.BytesIO())
    return [json.loads(line) for line in file.getvalue().splitlines()]


def lessons(store):
    with catalog_of(store).reading() as tx:
        return [lesson[:2] for lesson in tx.reviews.newest_lessons("default", 10)]


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


@pytest.mark.parametrize(
    ("name", "field", "typed", "value"),
    [
        ("de.pdf", "total", "1.000", euros("1000.00")),
        ("de.pdf", "total", "1.234,5 €", euros("1234.50")),
        ("de.pdf", "total", "500,- EUR", euros("500.00")),
        ("de.pdf", "total", "1,5 Mio. €", euros("1500000.00")),
        ("de.pdf", "amount_due", "12,00-", euros("-12.00")),
        ("de.pdf", "invoice_date", "03.04.2026", "2026-04-03"),
        ("de.pdf", "invoice_date", "3 April 2026", "2026-04-03"),
        ("fr.pdf", "total", "1\u202f234,50", euros("1234.50")),
        ("fr.pdf", "invoice_date", "1er août 2026", "2026-08-01"),
        ("es.pdf", "invoice_date", "03/04/2026", "2026-04-03"),
        ("es.pdf", "currency", "€", "EUR"),
        ("en.pdf", "total", "1,000", {"amount": "1000.00", "currency": "GBP"}),
        ("en.pdf", "total", "12.50 ron", {"amount": "12.50", "currency": "RON"}),
        ("termed.pdf", "contract_value", "$50,000", {"amount": "50000.00", "currency": "USD"}),
        ("termed.pdf", "term", "drei Jahre", "P3Y"),
        ("termed.pdf", "auto_renews", True, True),
    ],
)
def test_a_value_is_read_as_people_write_it_in_the_documents_language(ada, name, field, typed, value):
    assert checked(ada, name, **{field: typed}).value(field) == value


@pytest.mark.parametrize(
    ("field", "typed", "cause"),
    [
        ("total", "1.000", "write 1000 or 1.0000"),
        ("total", "12.00 EUO", "is no money"),
        ("total", {"amount": "12.00", "currency": "EUO"}, "is no currency"),
        ("currency", "EUO", "is no currency"),
        ("currency", "kr", "several currencies"),
        ("invoice_date", "03/04/2026", "write 2026-04-03 or 2026-03-04"),
        ("invoice_date", "2026-02-30", "is no date"),
        ("line_items", [{"@row": 0, "quantity": "1.000"}], "two ways"),
        ("line_items", [{"@row": 7}], "has no @row"),
    ],
)
def test_a_value_that_is_wrong_or_ambiguous_is_refused_with_the_cause(ada, field, typed, cause):
    check = ada.check_review("en.pdf", corrections={field: typed, "po_number": "7"})

    assert [(error.field, cause in error.message) for error in check.errors] == [(field, True)]
    assert (check.can_accept, check.record.value("po_number"), ada.record("en.pdf").revision) == (False, "7", 1)


def test_words_taken_from_the_page_may_have_their_label(ada):
    total = ada.record("de.pdf").fields["total"]
    taken = checked(ada, "de.pdf", shipping={"evidence": total.evidence[0].model_dump()})

    assert taken.value("shipping") == total.value


def test_editing_a_line_changes_only_the_cells_that_were_touched(ada):
    before = ada.record("de.pdf").value("line_items")
    sent = [{"@row": 2}, {"@row": 0, "quantity": "1.000", "unit_price": "0,1234"}, {"line_total": "5"}]
    after = checked(ada, "de.pdf", line_items=sent).value("line_items")

    assert after[:2] == [before[2], before[0] | {"quantity": "1000", "unit_price": euros("0.1234")}]
    assert after[2]["line_total"] == euros("5.00")


def test_a_list_that_is_sent_back_keeps_its_roles_and_evidence(ada):
    before = ada.record("supply.pdf")
    parties = deepcopy(before.value("parties"))
    parties[0]["name"] = "Renamed Ltd"
    names = [party["name"] for party in before.value("parties")]
    after = checked(ada, "supply.pdf", parties=parties, clauses=before.value("clauses")[1:])

    assert (after.value("parties"), after.value("clauses")) == (parties, before.value("clauses")[1:])
    assert checked(ada, "supply.pdf", parties=names).value("parties") == before.value("parties")


def test_each_field_and_column_says_how_it_is_edited(ada):
    invoice, contract = (ada.open_review(name).forms for name in ("en.pdf", "supply.pdf"))

    assert (invoice["document_type"].type, invoice["document_type"].choices) == ("choice", ["invoice", "credit_note"])
    assert [column.type for column in invoice["line_items"].columns.values()] == ["text", "number", *["money"] * 3]
    assert (invoice["total"].can_be_waived, invoice["invoice_number"].can_be_waived) == (False, True)
    assert (contract["signed"].type, contract["obligations"].type) == ("yes_no", "other")
    assert "governing_law" in contract["clauses"].columns["type"].choices


def test_a_missing_end_and_deadline_are_filled_from_corrections(ada):
    record = checked(ada, "silent.pdf", effective_date="2025-04-01", term="2 years", renewal_notice="1 month")

    assert (record.value("expiration_date"), record.value("notice_deadline")) == ("2027-04-01", "2027-03-01")


def test_an_end_that_was_only_confirmed_follows_its_start_and_one_that_was_typed_does_not(ada):
    ada.review("termed.pdf", "keep_in_review", confirmed=["expiration_date"])
    assert checked(ada, "termed.pdf", effective_date="2025-06-01").value("expiration_date") == "2027-06-01"

    ada.review("termed.pdf", "keep_in_review", corrections={"expiration_date": "2027-03-31"})
    assert checked(ada, "termed.pdf", term="5 years").value("expiration_date") == "2027-03-31"


def test_no_end_is_worked_out_over_a_stated_one_or_from_a_term_that_starts_later(ada):
    assert checked(ada, "stated.pdf", term="5 years").value("expiration_date") == "2027-03-03"
    assert checked(ada, "anchored.pdf", effective_date="2025-06-01").value("expiration_date") is None


def test_the_derived_values_of_other_kinds_follow_too(ada):
    assert checked(ada, "implied.pdf", total="240", tax="40").value("subtotal")["amount"] == "200.00"
    assert checked(ada, "en.pdf", total="999").value("subtotal")["amount"] == str(BILL.subtotal)
    assert checked(ada, "quote.pdf", valid_for="30 days").value("valid_until") == "2026-04-01"


@pytest.mark.parametrize("total", [None, {"status": "ambiguous"}])
def test_an_invoice_with_no_total_is_never_accepted(ada, total):
    assert ada.review("en.pdf", corrections={"total": total}).status == "needs_review"
    check = ada.check_review("en.pdf", waived={"total": "It has none."})

    assert [(obstacle.field, obstacle.remedy) for obstacle in check.obstacles] == [("total", "correct")]
    assert ada.review("en.pdf", waived={"total": "It has none."}).status == "needs_review"


def test_another_required_field_can_be_waived_for_a_reason(ada):
    assert ada.review("de.pdf", corrections={"invoice_number": None}).status == "needs_review"
    assert ada.review("de.pdf").status == "needs_review"
    record = ada.review("de.pdf", waived={"invoice_number": "A market stall's bill."})

    assert (record.status, "market stall" in record.fields["invoice_number"].reason) == ("accepted", True)


def test_a_stored_currency_that_does_not_exist_cannot_be_accepted(ada, store):
    catalog = catalog_of(store)
    body = ada.record("de.pdf").model_dump_json().replace('"EUR"', '"EUO"')
    with writing(catalog.storage.engine) as connection:
        connection.execute(records.update().filter_by(document_id=catalog.find("de.pdf").document_id).values(body=body))

    assert [ada.review("de.pdf").status for _ in range(2)] == ["needs_review"] * 2
    assert ada.review("de.pdf", corrections={"currency": "eur"}).status == "accepted"


@pytest.mark.parametrize(("name", "corrections"), [("de.pdf", {"total": "9"}), ("ordered.pdf", {"currency": "EUR"})])
def test_an_issue_that_a_check_shows_stops_accepting_unless_it_is_overruled(ada, name, corrections):
    check = ada.check_review(name, corrections=corrections)

    assert (check.can_accept, {obstacle.remedy for obstacle in check.obstacles}) == (False, {"overrule"})
    assert ada.check_review(name, corrections=corrections, overruled=check.obstacles).can_accept
    assert ada.review(name, corrections=corrections, overruled=check.obstacles).status == "accepted"


def test_a_duplicate_comes_with_the_first_and_is_one_again_when_reopened(ada):
    assert ada.open_review("z-copy.pdf").first_copy == ada.record("en.pdf")
    ada.review("z-copy.pdf")
    reopened = ada.review("z-copy.pdf", "reopen")

    assert [issue.code for issue in reopened.issues if issue.blocking][-2:] == ["duplicate", "reopened"]
    assert {item.name: item.band for item in ada.review_queue().items}["z-copy.pdf"] != "parked"


def test_undoing_a_rejection_holds_the_record_if_its_copy_has_been_accepted_since(ada):
    ada.review("en.pdf", "reject")
    ada.review("z-copy.pdf")
    restored = ada.undo_review("en.pdf")

    assert (restored.status, codes(restored)[-1]) == ("needs_review", "duplicate")


def test_undo_takes_back_all_that_a_decision_did_and_returns_what_was_typed(ada, store):
    before = ada.record("code.pdf")
    ada.review("code.pdf", corrections={"po_number": "QX57731"}, seconds=9)
    assert (lessons(store), len(exported(ada, "labels"))) == ([["po_number", "QX57731"]], 1)
    restored = ada.undo_review("code.pdf")

    assert restored == before.model_copy(update={"revision": 3})
    assert (lessons(store), exported(ada, "labels")) == ([], [])
    assert [(row["decision"], row["undone"]) for row in exported(ada, "decisions")] == [
        ("accept", True),
        ("undo", False),
    ]
    assert dashboard(catalog_of(store), lenient().prices, lenient().rates).reviews == 0
    assert ada.open_review("code.pdf").check.record.value("po_number") == "QX57731"
    with pytest.raises(UsageError, match="no decision that can be undone"):
        ada.undo_review("code.pdf")


def test_the_same_review_twice_is_one_decision(ada):
    twice = [ada.review("de.pdf", expected_revision=1, corrections={"po_number": "7"}) for _ in range(2)]

    assert ([record.revision for record in twice], len(exported(ada, "decisions"))) == ([2, 2], 1)


def test_a_value_that_is_corrected_again_leaves_no_lesson_of_the_mistake(ada, store):
    ada.review("code.pdf", corrections={"po_number": "Lagerzeichen"})
    ada.review("code.pdf", "reopen")
    ada.review("code.pdf", corrections={"po_number": "QX57731"})

    assert lessons(store) == [["po_number", "QX57731"]]


def test_a_reopened_record_is_not_posted_and_a_posted_one_says_so(ada, receiver):
    ada.review("de.pdf", "reopen")
    ada.post(receiver.url)
    posted = [body["name"] for body in receiver.bodies]
    reopened = ada.review("fr.pdf", "reopen")
    ada.review("fr.pdf")
    ada.post(receiver.url)

    assert ("de.pdf" in posted, "fr.pdf" in posted, len(receiver.bodies)) == (False, True, len(posted))
    assert ("already_posted" in codes(reopened), ada.open_review("fr.pdf").posting.is_confirmed) == (True, True)


def test_a_reviewed_record_that_is_held_again_is_not_parked(ada):
    ada.review("ordered.pdf")
    ada.review("order.pdf", "keep_in_review", corrections={"currency": "EUR"})
    bands = {item.name: item.band for item in ada.review_queue().items}

    assert (bands["order.pdf"], bands["ordered.pdf"]) == ("parked", "normal")


def revisions(*listed):
    return [(record.document_id, record.revision) for record in listed]


def parts(ada):
    return [record for record in ada.records(everything=True) if record.name == "stack.pdf"]


def test_a_new_cut_withdraws_wrong_parts_keeps_the_others_and_lasts(ada, store, filled, receiver):
    first, second, _ = parts(ada)
    kept = ada.review(first.document_id, corrections={"po_number": "77"})
    ada.review(second.document_id)
    cut = ada.split(second.document_id, [2])
    ada.post(receiver.url)

    assert (cut[0], cut[1].page_range, cut[1].status) == (kept, (2, 3), "needs_review")
    assert [body["document_id"] for body in receiver.bodies if body["name"] == "stack.pdf"] == [first.document_id]
    assert codes(catalog_of(store).record(catalog_of(store).version(second.document_id)))[-1] == "withdrawn"

    ingest(filled / "stack.pdf", store, settings=lenient(policy={"max_error": 0.4}))
    assert (revisions(*parts(ada)), misquoted(store)) == (revisions(*cut), [])


def test_a_joined_file_stays_whole_and_its_parts_come_back_with_their_corrections(ada, store, filled, receiver):
    ada.review(parts(ada)[0].document_id, corrections={"po_number": "77"})
    ada.post(receiver.url)
    (whole,) = ada.split("stack.pdf", [])
    assert (whole.parent_id, codes(whole).count("pages_posted")) == (None, 3)

    assert ingest(filled / "stack.pdf", store, schema="quote").ok
    assert [record.page_range for record in parts(ada)] == [None]
    ingest(filled / "stack.pdf", store, schema="invoice")
    assert [record.value("po_number") for record in ada.split("stack.pdf", [2, 3])] == ["77", None, None]
    assert len(ada.search("2026-4122")) == 1


def test_a_given_kind_lasts_and_keeps_the_corrections_that_fit_it(ada, store, filled):
    ada.review("quote.pdf", corrections={"vendor_name": "Wexley Ltd"})
    order = ada.give_kind("quote.pdf", "purchase_order")
    contract = ada.give_kind("unknown.pdf", "contract")
    part = ada.give_kind(parts(ada)[1].document_id, "receipt")
    ingest([filled / "quote.pdf", filled / "unknown.pdf"], store, schema="invoice")
    reextract(store, kind="invoice", settings=lenient(policy={"max_error": 0.4}))

    assert (order.schema_name, order.status, order.value("vendor_name")) == (
        "purchase_order",
        "needs_review",
        "Wexley Ltd",
    )
    now = ada.record("quote.pdf"), ada.record("unknown.pdf"), parts(ada)[1]
    assert revisions(*now) == revisions(order, contract, part)
    assert (part.schema_name, "parties" in contract.fields) == ("receipt", True)


def test_a_cut_outside_the_file_or_of_a_stale_revision_is_refused(ada):
    with pytest.raises(UsageError, match="no page 4"):
        ada.split("stack.pdf", [4])
    with pytest.raises(UsageError, match="has changed"):
        ada.split("stack.pdf", [2], expected_revision=5)


def test_the_command_line_checks_decides_and_undoes(ada, store):
    def run(*arguments):
        return CliRunner().invoke(
            app, ["review", *arguments, "--store", str(store), "--by", "bo"], catch_exceptions=False
        )

    refused = run("check", "de.pdf", "--set", "total=")
    assert (refused.exit_code, "total is required" in refused.stdout) == (1, True)
    assert run("accept", "de.pdf", "--set", "line_items.2.description=Feile", "--confirm", "total").exit_code == 0
    assert (ada.record("de.pdf").value("line_items")[1]["description"], ada.record("de.pdf").review.by) == (
        "Feile",
        "bo",
    )
    assert json.loads(run("undo", "de.pdf", "--json").stdout)["review"] is None
    assert run("next").exit_code == 0
    assert "bo" in [item.claimed_by for item in ada.review_queue().items]
