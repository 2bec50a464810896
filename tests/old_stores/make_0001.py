"""How 0001.tar.xz was made: a store in format 0001, written by commit dc11122 from its own invented examples.

Run it in a checkout of that commit: `PYTHONPATH=. python make_0001.py 0001.tar.xz`.
"""

import shutil
import sys
import tarfile
import threading
import zipfile
from pathlib import Path

import uvicorn

from examples import book
from examples.billing import Invoice
from pagemill import Settings, Store, ingest
from pagemill.pipeline.review.request import ReviewRequest
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.reviewing import review

FOLDER = Path("/tmp/example")  # the store records where each file came from
INBOX, STORE = FOLDER / "inbox", FOLDER / "store"
EXAMPLES = ["invoices/thornbury.pdf", "invoices/valmont-misprinted.pdf", "contracts/supply-agreement.pdf"]
OFFICE = "http://schemas.openxmlformats.org"
WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"


def write_docx(path, paragraphs):
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{OFFICE}/package/2006/content-types">'
            '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/word/document.xml" ContentType="{WORD_TYPE}"/></Types>',
        )
        file.writestr(
            "_rels/.rels",
            f'<Relationships xmlns="{OFFICE}/package/2006/relationships"><Relationship Id="r1" '
            f'Type="{OFFICE}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
            "</Relationships>",
        )
        file.writestr("word/_rels/document.xml.rels", f'<Relationships xmlns="{OFFICE}/package/2006/relationships"/>')
        file.writestr(
            "word/document.xml",
            f'<w:document xmlns:w="{OFFICE}/wordprocessingml/2006/main"><w:body>{body}</w:body></w:document>',
        )


def write_invoices(path, *invoices):
    document, *others = (invoice.pdf() for invoice in invoices)
    for other in others:
        document.insert_pdf(other)
    document.subset_fonts()
    document.save(path, garbage=4, deflate=True)


def decide(document, **request):
    review(catalog, document, ReviewRequest(expected_revision=1, **request), "ada", None)


INBOX.mkdir(parents=True)
for name in EXAMPLES:
    shutil.copy(Path("examples") / name, INBOX)
write_invoices(INBOX / "credit.pdf", Invoice(21, "de", is_credit=True))
write_invoices(INBOX / "unnumbered.pdf", Invoice(22, "es"))
write_invoices(INBOX / "stack.pdf", Invoice(23), Invoice(24))
preamble = "This Services Agreement is made on March 3, 2025 between Harbourline Foods, Inc. and Alder Packaging LLC."
clauses = [f"{n}. The Supplier shall deliver the goods within thirty days of each order." for n in range(1, 90)]
write_docx(INBOX / "services.docx", ["SERVICES AGREEMENT", preamble, *clauses])
ingest(sorted(INBOX.iterdir()), STORE)

storage = open_storage(STORE, Settings(), create=False)
catalog = Catalog(storage, "default")
decide(catalog.find("supply-agreement.pdf"), confirmed=["parties"], corrections={"title": "Supply Agreement"})
decide(catalog.find("unnumbered.pdf"), corrections={"invoice_number": None})
decide(catalog.find(catalog.record(catalog.find("stack.pdf")).parts[0]), confirmed=["total"])
storage.engine.dispose()

receiver = uvicorn.Server(uvicorn.Config(book.app, port=0, log_level="error"))
listener = receiver.config.bind_socket()
listener.listen()
threading.Thread(target=receiver.run, args=[[listener]], daemon=True).start()
print(Store(STORE).post(f"http://127.0.0.1:{listener.getsockname()[1]}/invoices"))

with tarfile.open(sys.argv[1], "w:xz") as archive:
    archive.add(STORE, "store")
shutil.rmtree(FOLDER)
