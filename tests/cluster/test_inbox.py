"""An accounts-payable inbox: mail, archives, batches in one scan, duplicates, and spreadsheets."""

import csv
import io
from email.message import EmailMessage

import cv2
import openpyxl
import pymupdf
import pytest

from examples import make
from examples.billing import Invoice
from pagemill import Settings, Store, ingest
from pagemill.pipeline.types.settings import Limits
from tests.documents import EXAMPLES, codes, saved, zipped
from tests.e_invoices import cii
from tests.outlook import outlook_message


def content(seed, **options):
    document = Invoice(seed, **options).pdf()
    document.subset_fonts()
    return document.tobytes(garbage=3, deflate=True)


def mailed(text="See attached.", **attachments):
    message = EmailMessage()
    message["From"], message["Subject"] = "billing@example.com", "Invoice"
    message.set_content(text)
    for name, attachment in attachments.items():
        message.add_attachment(attachment, "application", "octet-stream", filename=name)
    return message


def ingested(tmp_path, store, name, data, **options):
    (tmp_path / name).write_bytes(data)
    return ingest(tmp_path / name, store, **options), list(Store(store).records(everything=True))


def test_mail_and_archives_are_unpacked_and_each_attachment_names_what_it_came_in(tmp_path, store):
    mail = mailed(**{"März.pdf": content(1), "more.zip": zipped({"../b.pdf": content(2), "__MACOSX/._b.pdf": b"x"})})
    mail.add_attachment(b"logo", "image", "png", cid="<logo>", disposition="inline", filename="logo.png")
    data = zipped({"in.eml": mail.as_bytes(), "out.msg": outlook_message("c.pdf", content(3)), "notes.txt": b"hello"})
    summary, records = ingested(tmp_path, store, "inbox.zip", data)

    assert {record.name: record.sources[0].uri.partition("inbox.zip!/")[2] for record in records} == {
        "März.pdf": "in.eml!/M%C3%A4rz.pdf",
        "b.pdf": "in.eml!/more.zip!/../b.pdf",
        "c.pdf": "out.msg!/c.pdf",
        "notes.txt": "notes.txt",
    }
    assert summary.statuses == {"accepted": 3, "rejected": 1}
    assert set(Store(store).record("inbox.zip").parts) == {record.document_id for record in records}
    assert Store(store).delete("inbox.zip") == 5


def test_a_mail_with_no_attachment_is_itself_the_document(tmp_path, store):
    ingested(tmp_path, store, "a.eml", mailed("Your order of <b>two</b> lamps has shipped.").as_bytes(), schema="none")

    assert [page["text"] for page in Store(store).pages()] == ["Your order of <b>two</b> lamps has shipped."]


@pytest.mark.parametrize(
    ("code", "data"),
    [
        ("too_large", zipped({"a.pdf": bytes(2_000_000)})),
        ("too_many_files", zipped({f"{n}.pdf": b"x" for n in range(6)})),
        ("too_deep", zipped({"a": zipped({"b": zipped({"c": b"x"})})})),
        ("damaged_file", zipped({"a": b"x"})[:-10]),
        ("unsupported_format", zipped({"[Content_Types].xml": b"", "xl/workbook.xml": b""})),
    ],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_an_archive_past_a_limit_is_rejected_whole_with_the_cause(tmp_path, store, code, data):
    limits = Limits(unpacked_bytes=1_000_000, unpacked_files=5, nesting=2)
    _, (record,) = ingested(tmp_path, store, "a.zip", data, settings=Settings(limits=limits))

    assert (record.status, codes(record)) == ("rejected", [code])


def test_thirty_mixed_invoices_in_one_scan_give_thirty_right_records(tmp_path, store):
    invoices = [
        Invoice(n, ("en", "de", "fr", "es")[n // 2 % 4], n // 2 % 4 % 3, 25 if n % 9 == 4 else 3, n % 11 == 5)
        for n in range(30)
    ]
    batch = pymupdf.open()
    for invoice in invoices:
        batch.insert_pdf(invoice.pdf())
    summary, records = ingested(tmp_path, store, "batch.pdf", make.scanned(batch).tobytes())

    assert [
        (
            one.value("invoice_number"),
            one.value("invoice_date"),
            one.value("total")["amount"],
            len(one.value("line_items")),
        )
        for one in records
    ] == [(one.number, str(one.day), str(one.total), one.line_count) for one in invoices]
    assert [line.page for record in records for line in record.coverage.pages] == list(range(1, len(batch) + 1))
    parent = Store(store).record("batch.pdf")
    assert (parent.status, parent.parts) == ("split", [record.document_id for record in records])
    assert (records[4].parent_id, records[4].page_range, summary.statuses.total()) == (parent.document_id, (5, 6), 30)
    assert ingest(tmp_path / "batch.pdf", store).known == 1
    assert len(list(Store(store).pages())) == len(batch)


def test_a_photo_of_an_invoice_is_held_and_linked_to_the_first_even_in_one_job(tmp_path, store):
    first, other = (saved(Invoice(seed).pdf(), tmp_path / f"{seed}.pdf") for seed in (1, 2))
    cv2.imwrite(tmp_path / "photo.jpg", make.scan_of(Invoice(1).pdf()[0], skew=2))
    ingest([first, other, tmp_path / "photo.jpg"], store)
    ingest(first, store, schema="invoice")

    photo = Store(store).record("photo.jpg")
    assert [record.name for record in Store(store).records()] == ["1.pdf", "2.pdf"]
    assert codes(photo) == ["duplicate"]
    assert [(link.relation, link.document_id) for link in photo.links] == [
        ("duplicate_of", Store(store).record("1.pdf").document_id)
    ]


def test_a_known_vendors_invoice_in_a_new_layout_gets_a_review(tmp_path, store):
    paths = [
        saved(Invoice(seed, layout=layout).pdf(), tmp_path / f"{seed}.pdf") for seed, layout in enumerate([0, 0, 1])
    ]
    ingest(paths, store, settings=Settings(vendors=EXAMPLES / "vendors.csv"))

    assert [codes(record) for record in Store(store).records(everything=True)] == [[], [], ["layout_changed"]]


def test_factur_x_is_found_inside_the_pdf(tmp_path, store):
    document = Invoice(1).pdf()
    document.embfile_add("factur-x.xml", cii())

    assert "embedded_differs" in codes(ingested(tmp_path, store, "a.pdf", document.tobytes())[1][0])


def test_spreadsheets_have_both_schemas_and_line_items_and_a_formula_stays_text(tmp_path, store):
    invoice = Invoice(1)
    invoice.lines[0] = ("=SUM(A1:A9) paper", *invoice.lines[0][1:])
    ingest([saved(invoice.pdf(), tmp_path / "=1+1.pdf"), EXAMPLES / "contracts" / "supply-agreement.pdf"], store)

    def exported(what, format):
        Store(store).export(what, file := io.BytesIO(), format=format, everything=True)
        return (
            io.BytesIO(file.getvalue())
            if format == "xlsx"
            else list(csv.DictReader(io.StringIO(file.getvalue().decode("utf-8-sig"))))
        )

    bill, contract = exported("records", "csv")
    assert (bill["name"], bill["total"], bill["po_number_status"]) == ("'=1+1.pdf", str(invoice.total), "not_found")
    assert (contract["governing_law"], contract["contract_value_currency"]) == ("New York", "USD")
    assert [row["description"] for row in exported("line-items", "csv")][:2] == [
        "'=SUM(A1:A9) paper",
        "Toner cartridge",
    ]
    book = openpyxl.load_workbook(exported("records", "xlsx"))
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert [cell.value for cell in book["line_items"][2]][3:5] == ["=SUM(A1:A9) paper", invoice.lines[0][1]]
    assert book["parties"].max_row == 3
