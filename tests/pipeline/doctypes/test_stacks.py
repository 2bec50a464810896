"""A file with papers of several kinds, under `auto`."""

import pytest

from examples.billing import Invoice
from examples.delivery_notes.delivery_notes import DeliveryNote
from pagemill import Store, ingest
from pagemill.ingestion import reextract
from pagemill.pipeline.doctypes.registry import document_types, named_schema, named_type
from pagemill.pipeline.doctypes.stacks.document_types import Unsorted
from pagemill.pipeline.extraction.document_type import Context, DocumentType, Likelihood, Part
from pagemill.pipeline.extraction.extractor import Extractor
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.settings import Settings
from tests.documents import LAW, PREAMBLE, SENTENCES, from_text, joined, page_with, read_document, saved, write
from tests.stores import review

SENDER = ["Thornbury Office Supplies Ltd", "14 Mill Street", "Bristol BS1 4DJ", "Harbourline Foods, Inc."]
ITEMS = ["Description        Qty      Unit price      Amount", "Copier paper        10      £4.50      £45.00"]


def form(title, *lines):
    page = page_with(SENDER)
    write(page, [title], top=220, size=18, fontname="hebo")
    write(page, lines, top=260)
    return page.parent


def contract():
    return from_text(PREAMBLE + "\n\n".join(" ".join(SENTENCES) for _ in range(4)) + LAW)


def delivery_note(number):
    lines = ["Delivery note", f"Note number: DN-{number}", "Supplier: Alder Packaging LLC", "Shipped: 3 May 2026"]
    return page_with(lines).parent


PAPERS = {
    "invoice": lambda: Invoice(1).pdf(),
    "reminder": lambda: form(
        "Payment Reminder",
        "Date: 4 May 2026",
        "Our invoice 2026-4101 of 14 March 2026 is still unpaid.",
        "Amount due: £540.00",
    ),
    "quote": lambda: form("Quotation", "Quote no: Q-881", "Date: 2 March 2026", *ITEMS, "Total £45.00"),
    "purchase_order": lambda: form("Purchase Order", "PO no: 4500017", "Date: 5 March 2026", *ITEMS, "Total £45.00"),
    "contract": contract,
}


def sorted_parts(document, *added, **context):
    parts = Unsorted([*added, *document_types().values()]).split(Source(read_document(document)), Context(**context))
    return [(part.type and part.type.name, *part.source.document.page_numbers) for part in parts]


@pytest.mark.parametrize("turn", range(len(PAPERS)))
def test_each_paper_gets_its_own_type_whichever_comes_first(turn):
    names = [*PAPERS][turn:] + [*PAPERS][:turn]

    parts = sorted_parts(joined(*(PAPERS[name]() for name in names)))

    assert parts == [(name, number) for number, name in enumerate(names, 1)]


def test_an_added_type_is_cut_from_its_neighbours_and_from_its_like():
    stack = joined(delivery_note(71), delivery_note(72), Invoice(1).pdf(), delivery_note(73), contract())

    names = [name for name, _ in sorted_parts(stack, DeliveryNote())]

    assert names == ["delivery_note", "delivery_note", "invoice", "delivery_note", "contract"]


def test_an_added_type_may_split_its_files_in_its_own_way():
    class Ticket(DocumentType):
        name = "ticket"
        is_splittable = True

        def recognise(self, source, context):
            return Likelihood.CERTAIN

        def split(self, source, context):
            document = source.document
            ranges = (range(1, 3), range(3, 4))
            return [Part(Source(ReadDocument(document.part(r), source.pages[r[0] - 1 : r[-1]]))) for r in ranges]

    stack = joined(*(Invoice(seed).pdf() for seed in range(3)))

    assert sorted_parts(stack, Ticket()) == [("ticket", 1, 2), ("ticket", 3)]


def test_a_form_that_is_headed_as_an_exhibit_stays_in_its_contract():
    specimen = Invoice(1).pdf()
    specimen[0].insert_text((60, 35), "Exhibit B - Form of Invoice")

    assert sorted_parts(joined(contract(), specimen)) == [("contract", 1, 2)]


@pytest.mark.parametrize("divider", ["EXHIBIT B", "Anlage 2: Muster der Rechnung", "Annexe 3", "Anexo II"])
def test_a_form_that_a_divider_announces_stays_in_its_contract(divider):
    stack = joined(contract(), page_with([divider]).parent, PAPERS["purchase_order"]())

    assert sorted_parts(stack) == [("contract", 1, 2, 3)]


def test_a_form_that_is_not_filled_in_stays_in_its_contract():
    unfilled = form("Invoice", "Invoice no: ________", "Date: ________", ITEMS[0], "Total $0.00")

    assert sorted_parts(joined(contract(), unfilled)) == [("contract", 1, 2)]


def test_a_file_that_declares_itself_one_invoice_is_not_cut():
    stack = joined(Invoice(1).pdf(), contract())

    assert sorted_parts(stack, embedded_xml=lambda: b"<Invoice/>") == [("invoice", 1, 2)]


def test_a_part_that_cannot_be_read_fails_alone(monkeypatch):
    monkeypatch.setattr(named_type("contract"), "read", lambda *_: 1 / 0)
    read = read_document(joined(Invoice(1).pdf(), contract()))

    _, first, second = Extractor(Settings(), None).records(read, named_schema("auto"), Context())

    assert first.record.value("invoice_number") == "2026-4101"
    assert [issue.code for issue in second.record.issues] == ["extraction_failed"]


def test_parts_keep_their_types_through_a_review_a_rerun_and_reextraction(tmp_path):
    def parts():
        records = Store(store).records(everything=True)
        return sorted((record.page_range, record.schema_name, record.document_id) for record in records)

    store = tmp_path / "store"
    path = saved(joined(PAPERS["quote"](), Invoice(1).pdf(), contract()), tmp_path / "post.pdf")
    ingest(path, store)
    before = parts()
    review(store, before[1][2], corrections={"po_number": "4500017"})

    assert ingest(path, store).known == 1
    reextract(store, settings=Settings(policy={"max_error": 0.5}))

    assert [part[:2] for part in before] == [((1, 1), "quote"), ((2, 2), "invoice"), ((3, 3), "contract")]
    assert parts() == before
    parent = Store(store).record("post.pdf")
    assert (parent.schema_name, parent.parts) == ("auto", [document_id for *_, document_id in before])
    assert [Store(store).record(document_id).revision for *_, document_id in before] == [2, 2, 2]
    assert Store(store).record(before[1][2]).value("po_number") == "4500017"
