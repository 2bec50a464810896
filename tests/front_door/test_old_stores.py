"""A store that an earlier release wrote. tests/old_stores/make_0001.py says what is in it."""

import hashlib
import io
import json
from datetime import date

import pytest

from examples.billing import Invoice
from pagemill import Settings, Store, reextract
from tests.documents import EXAMPLES, codes, saved
from tests.stores import catalog_of, ingest, lenient, misquoted, records, review

NAMES = ["credit.pdf", "services.docx", "stack.pdf", "stack.pdf", "supply-agreement.pdf", "thornbury.pdf"]
NAMES += ["unnumbered.pdf", "valmont-misprinted.pdf"]


@pytest.fixture
def store(old_store):
    return old_store


def test_it_opens_whole(store):
    opened, catalog = Store(store), catalog_of(store)
    opened.export("decisions", decisions := io.BytesIO())

    assert [record.name for record in records(store)] == NAMES
    assert misquoted(store) == []
    assert len(list(opened.pages())) == sum(record.coverage.page_count for record in records(store))
    for document in catalog.documents():
        assert hashlib.sha256(catalog.storage.files.original(document).read_bytes()).hexdigest() == document.sha256
    assert opened.picture("services.docx").width > 0
    assert [(hit.name, hit.direction) for hit in opened.search("Gutschrift")] == [("credit.pdf", "credit")]
    assert [json.loads(line)["by"] for line in decisions.getvalue().splitlines()] == ["ada"] * 3


def test_only_the_invoice_that_was_passed_over_is_posted(store, receiver):
    assert Store(store).post(receiver.url) == {"booked": 5}
    reextract(store, settings=lenient())

    assert Store(store).post(receiver.url)["booked"] == 5
    assert [body["name"] for body in receiver.bodies] == ["unnumbered.pdf"]


def test_a_copy_of_an_old_invoice_is_its_duplicate_and_is_not_booked_after_its_deletion(store, tmp_path, receiver):
    credit = Invoice(21, "de", is_credit=True)
    ingest(saved(credit.pdf(), tmp_path / "copy.pdf"), store)
    assert "duplicate" in codes(Store(store).record("copy.pdf"))

    Store(store).delete("credit.pdf")
    Store(store).delete("copy.pdf")
    ingest(tmp_path / "copy.pdf", store)
    assert Store(store).post(receiver.url)["already_booked"] == 1


def test_reextract_reads_and_judges_anew_all_that_no_reviewer_has_settled(store):
    before = records(store)
    assert reextract(store, settings=Settings(policy={"max_error": 0})).ok

    for old, new in zip(before, records(store), strict=True):
        if old.review:
            assert new == old
        else:
            assert (new.revision, new.status) == (old.revision + 1, "needs_review")
            # The other part of that file is reviewed, so their pages stay.
            assert ("unknown" in new.provenance["page_readers"]) == (old.name == "stack.pdf")
    assert misquoted(store) == []
    assert len(list((store / "renditions").glob("*/*.pdf"))) == 2
    assert Store(store).picture("services.docx").width > 0
    assert reextract(store, settings=Settings(policy={"max_error": 0})).known == 7


def test_a_new_schema_keeps_a_reviewers_corrections_and_the_pages_that_they_cite(store):
    reextract(store, schema=EXAMPLES / "vendor-review.yaml", kind="contract")
    record = Store(store).record("supply-agreement.pdf")

    assert (record.schema_name, record.value("title")) == ("vendor_review", "Supply Agreement")
    assert (list(record.provenance["page_readers"]), misquoted(store)) == (["unknown"], [])


def test_an_old_record_can_be_reviewed(store):
    assert review(store, "valmont-misprinted.pdf", decision="reject").status == "rejected"


def test_a_contract_from_before_its_newer_fields_can_be_corrected_exported_and_shown_as_of_a_day(store):
    corrected = review(store, "services.docx", decision="keep_in_review", corrections={"term": {"value": "3 years"}})
    Store(store).export("records", table := io.BytesIO(), format="csv", everything=True)

    assert (corrected.value("term"), "auto_renews" in corrected.fields) == ("P3Y", False)
    assert b"services.docx" in table.getvalue()
    assert "auto_renews" not in Store(store).terms("supply-agreement.pdf", date(2026, 1, 1)).terms
