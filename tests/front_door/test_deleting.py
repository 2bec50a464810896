"""What becomes of the documents that depended on a deleted one."""

import os
import zipfile
from datetime import date

import pytest

from examples.billing import Invoice
from pagemill import Settings, Store
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_storage
from tests.agreements import RENEWING, agreement, publish
from tests.documents import LAW, PREAMBLE, codes, from_text, saved, zipped
from tests.ordering import PAPER, invoice, order
from tests.stores import catalog_of, ingest, review


def files_with(store, *texts):
    files = [file for file in store.rglob("*") if file.is_file()]
    return [(file.name, text) for file in files for text in texts if text.encode() in file.read_bytes()]


def test_a_deleted_exhibits_text_is_nowhere_in_the_store(tmp_path, store):
    main = saved(from_text(PREAMBLE + "1. The price is set out in Exhibit A." + LAW), tmp_path / "main.pdf")
    exhibit = saved(from_text("EXHIBIT A\n\nAll zyzzyva services together: $48,613.00"), tmp_path / "quokka.pdf")
    ingest(exhibit, store, attached_to=main)
    review(store, "main.pdf", decision="accept", confirmed=["contract_value"])
    assert Store(store).record("main.pdf").value("contract_value")["amount"] == "48613.00"

    Store(store).delete("quokka.pdf")
    record = Store(store).record("main.pdf")

    assert files_with(store, "zyzzyva", "48,613", "48613", "quokka") == []
    assert (record.status, record.fields["contract_value"].status) == ("needs_review", "ambiguous")
    assert ("missing_exhibit" in codes(record), record.value("governing_law")) == (True, "New York")

    ingest(exhibit, store, attached_to="main.pdf")
    assert Store(store).record("main.pdf").value("contract_value")["amount"] == "48613.00"


def test_a_copy_that_a_killed_worker_left_goes_too_but_not_one_that_is_being_written(tmp_path, store):
    ingest(saved(from_text(PREAMBLE), tmp_path / "main.pdf"), store)
    left, growing = store / "incoming" / "left", store / "incoming" / "growing"
    left.write_text("zyzzyva")
    growing.write_text("quokka")
    os.utime(left, (0, 0))

    Store(store).delete("main.pdf")

    assert files_with(store, "zyzzyva", "quokka") == [("growing", "quokka")]


def test_the_lessons_and_drafts_that_quote_a_deleted_document_go_with_it(tmp_path, store):
    main = from_text(PREAMBLE + "1. The price of Project Quokka is set out in Exhibit A." + LAW)
    exhibit = from_text("EXHIBIT A\n\nAll services together: $48,613.00")
    ingest(saved(exhibit, tmp_path / "exhibit.pdf"), store, attached_to=saved(main, tmp_path / "main.pdf"))
    opened = Store(store, reviewer="ada")
    lessons = [Lesson("contract_value", "$48,613.00"), Lesson("title", "Project Quokka")]
    with catalog_of(store).transaction() as tx:
        tx.reviews.replace_lessons("default", opened.record("main.pdf").document_id, lessons)
    opened.save_draft("main.pdf", note="The zyzzyva of the exhibit")

    def learnt():
        with catalog_of(store).reading() as tx:
            return list(map(Lesson.from_json, tx.reviews.newest_lessons("default", 10)))

    opened.delete("exhibit.pdf")
    assert (files_with(store, "zyzzyva", "48,613"), learnt()) == ([], lessons[1:])

    opened.save_draft("main.pdf", note="A zyzzyva of its own")
    opened.delete("main.pdf")
    assert (files_with(store, "zyzzyva", "Quokka"), learnt()) == ([], [])


def test_a_deleted_orders_figures_leave_every_revision_of_its_invoices(tmp_path, store):
    ingest(saved(order(lines=[("Copier paper", 10, "17.31")]), tmp_path / "order.pdf"), store)
    names = ["held", "accepted", "rejected", "corrected"]
    invoices = [invoice(f"A-10{number}", [PAPER]) for number in range(len(names))]
    ingest([saved(one, tmp_path / f"{name}.pdf") for one, name in zip(invoices, names, strict=True)], store)
    assert all("17.31" in str(Store(store).record(f"{name}.pdf").issues) for name in names)
    review(store, "accepted.pdf", decision="accept")
    review(store, "rejected.pdf", decision="reject")
    review(store, "corrected.pdf", corrections={"po_number": "PO-009999"})
    review(store, "order.pdf", corrections={"po_number": "PO-005555"})

    Store(store).delete("order.pdf")

    assert files_with(store, "has 17.31", "173.10") == []
    assert [Store(store).record(f"{name}.pdf").status for name in names[:3]] == ["accepted", "accepted", "rejected"]


def test_a_deleted_invoices_amount_leaves_the_later_invoices_on_its_order(tmp_path, store):
    ingest(saved(order(lines=[PAPER]), tmp_path / "order.pdf"), store)
    ingest(saved(invoice("A-101", [("Copier paper", 9, "19.37")]), tmp_path / "first.pdf"), store)
    ingest(saved(invoice("A-102", [PAPER]), tmp_path / "second.pdf"), store)
    assert "174.33" in str(Store(store).record("second.pdf").issues)

    Store(store).delete("first.pdf")

    assert (files_with(store, "174.33"), Store(store).record("second.pdf").status) == ([], "accepted")


def test_an_agreement_forgets_a_deleted_amendment_and_keeps_the_rest_of_its_chain(store):
    catalog = Catalog(open_storage(store, Settings(), create=True, pooled=False), "default")
    base = agreement(**RENEWING)
    rival = agreement("quokka.pdf", effective_date="2022-01-01", renewal_notice="P77D", party="Zyzzyva Ltd")
    publish(catalog, base)
    publish(catalog, rival, agreement("kept.pdf", effective_date="2022-01-01", renewal_notice="P6M"), amending=base)
    publish(catalog, agreement("last.pdf", effective_date="2023-01-01", extension="P1M"), amending=rival)
    opened = Store(store)
    assert codes(opened.record("base.pdf")) == ["unclear_precedence"]

    opened.delete("quokka.pdf")
    (line,) = opened.deadlines(date(2027, 2, 1)).items

    assert (line.notice_deadline, line.term_end, line.doubts) == (date(2027, 7, 31), date(2028, 1, 31), [])
    assert files_with(store, "quokka", "P77D", "yzzyva") == []

    opened.delete("base.pdf")
    assert {line.name for line in opened.deadlines().items} == {"kept.pdf", "last.pdf"}


@pytest.fixture
def copies(tmp_path, store):
    ingest([saved(Invoice(1).pdf(), tmp_path / f"{number}.pdf") for number in range(3)], store)
    records = sorted(Store(store).records(everything=True), key=lambda record: record.status)
    assert [record.status for record in records] == ["accepted", "needs_review", "needs_review"]
    return records


def test_one_copy_takes_the_place_of_a_deleted_invoice(copies, store):
    Store(store).delete(copies[0].name)
    first, second = sorted(Store(store).records(everything=True), key=lambda record: record.status)

    assert (first.status, first.links, codes(second)) == ("accepted", [], ["duplicate"])
    assert [link.document_id for link in second.links] == [first.document_id]


def test_the_copies_of_a_posted_invoice_stay_held_after_its_deletion(copies, store, receiver):
    Store(store).post(receiver.url)
    Store(store).delete(copies[0].name)

    assert list(Store(store).records()) == []


def test_archives_within_archives_keep_no_copy_and_no_part_of_what_is_deleted(tmp_path, store):
    secret, other = (from_text(PREAMBLE + text).tobytes() for text in ("Zyzzyva", "Other"))
    inner = zipped({"secret.pdf": secret, "other.pdf": other}, zipfile.ZIP_STORED)
    (tmp_path / "outer.zip").write_bytes(zipped({"inner.zip": inner}, zipfile.ZIP_STORED))
    ingest(tmp_path / "outer.zip", store, schema="none")
    opened = Store(store)
    secret_id = opened.record("secret.pdf").document_id

    opened.delete("secret.pdf")
    assert [file for file in store.glob("originals/*/*") if secret in file.read_bytes()] == []
    assert secret_id not in opened.record("outer.zip").parts

    opened.delete("outer.zip")
    assert list(opened.records(everything=True)) == []
