"""A document type gets duplicates by giving a key."""

from pagemill import Store
from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.doctypes.invoice.document_type import Invoice
from pagemill.pipeline.extraction.facets import usual_facets
from tests.documents import EXAMPLES, LAW, PREAMBLE, codes, from_text, saved
from tests.stores import ingest


def test_a_record_is_held_if_an_earlier_one_of_its_type_has_its_key(tmp_path, store, monkeypatch):
    for document_type in (Contract, Invoice):
        monkeypatch.setattr(document_type, "facets", lambda _, record: usual_facets(record)._replace(duplicate_key="k"))
    ingest(EXAMPLES / "invoices" / "thornbury.pdf", store)
    ingest(saved(from_text(PREAMBLE + LAW), tmp_path / "a.pdf"), store, schema=EXAMPLES / "vendor-review.yaml")
    ingest(saved(from_text(PREAMBLE + LAW + " Copy."), tmp_path / "b.pdf"), store, schema="contract")
    first = Store(store).record("a.pdf")
    second = Store(store).record("b.pdf")

    assert "duplicate" not in codes(first)
    assert "duplicate" in codes(second)
    assert [(link.relation, link.document_id) for link in second.links] == [("duplicate_of", first.document_id)]
