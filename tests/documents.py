"""Documents for tests, all made here, and short ways to read them without a job."""

import html
import io
import zipfile
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf

from examples.make import typeset
from pagemill.pipeline.doctypes.own.schema_files import load_schema
from pagemill.pipeline.extraction.document_type import Context
from pagemill.pipeline.extraction.extractor import Extractor
from pagemill.pipeline.layout.linking import linked
from pagemill.pipeline.reading.reader import Reader, ReaderOptions
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.settings import Settings

EXAMPLES = Path(__file__).parents[1] / "examples"
SENTENCES = [
    "The Supplier shall deliver the goods within thirty days of each order.",
    "Payment of $10,000.00 is due on March 3, 2025 without any deduction.",
    "Neither party may assign this Agreement without written consent.",
    "Notices must be sent to the registered office of the other party.",
]
PREAMBLE = (
    "SERVICES AGREEMENT\n\nThis Services Agreement is made on March 3, 2025 between Harbourline Foods, Inc., a Delaware"
    ' corporation (the "Client"), and Alder Packaging LLC, an Ohio limited liability company (the "Supplier").\n\n'
)
LAW = "\n\nThis Agreement is governed by the laws of the State of New York."

# For tests of what follows from acceptance: the default gate holds nearly every contract.
LENIENT = Settings(policy={"max_error": 1})


def page_with(lines=SENTENCES, size=11, **options):
    """A new document's one page, with a line of text every 22 points."""
    page = pymupdf.open().new_page()
    write(page, lines, size=size, **options)
    return page


def write(page, lines, left=72, top=100, size=11, pitch=22, **options):
    for number, line in enumerate(lines):
        page.insert_text((left, top + pitch * number), line, fontsize=size, **options)


def from_text(text):
    return typeset("".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in text.split("\n\n")))


def joined(*documents):
    stack = pymupdf.open()
    for document in documents:
        stack.insert_pdf(document)
    return stack


def saved(document, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    document.save(path)
    return path


def zipped(members, method=zipfile.ZIP_DEFLATED):
    """`members` has each file's bytes, by its name."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@cache
def reader():
    return Reader(ReaderOptions())


def read_file(path):
    count = reader().inspect(path)[1]
    return linked([reader().read_native(path, n) or reader().read_scan(path, n)[0] for n in range(1, count + 1)])


def read(document):
    with TemporaryDirectory() as folder:
        return read_file(saved(getattr(document, "parent", document), Path(folder) / "document.pdf"))


def read_document(document, name="contract.pdf"):
    pages = read(from_text(document) if isinstance(document, str) else document)
    return ReadDocument(Document(name, name, "", "pdf", len(pages)), pages)


def record_of(document, schema="contract", settings=None, attachments=(), read_again=None, **context):
    settings = settings or Settings()
    read = document if isinstance(document, ReadDocument) else read_document(document)
    made = Extractor(settings, read_again).records(
        read, load_schema(schema, settings.policy), Context(attachments, **context)
    )
    record = made[0].record
    assert "extraction_failed" not in codes(record), record.issues
    return record


def values(record):
    return {name: field.value for name, field in record.fields.items() if field.status == "found"}


def codes(record):
    return [issue.code for issue in record.issues]


def words(text):
    return " ".join(text.split())


def usd(amount):
    return {"amount": amount, "currency": "USD"}
