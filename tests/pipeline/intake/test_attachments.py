"""PDFs that hold other documents are unpacked like archives."""

import pymupdf
import pytest

from pagemill.pipeline.intake.formats import Allowance
from pagemill.pipeline.reading.reader import Reader, ReaderOptions
from pagemill.pipeline.types.errors import UnreadableError
from tests.documents import page_with, zipped

ALLOWANCE = Allowance(size=1_000_000, files=20, nesting=3)
XML = b"<CrossIndustryInvoice/>"
READER = Reader(ReaderOptions(passwords=("secret",)))


def pdf(text, files=(), is_portfolio=False):
    document = page_with([text]).parent
    for name, content in dict(files).items():
        document.embfile_add(name, content)
    if is_portfolio:
        document.xref_set_key(document.pdf_catalog(), "Collection", "<</View/D>>")
    return document


def portfolio(files, cover="Open this portfolio in Adobe Reader 9 or later."):
    return pdf(cover, files, is_portfolio=True)


@pytest.fixture
def unpacked(tmp_path):
    def unpack(content):
        (path := tmp_path / "original").write_bytes(content)
        assert READER.inspect(path)[0] in ("portfolio", "zip")
        return {"!".join(one.trail): one.path for one in READER.unpack(path, "outer.pdf", tmp_path, ALLOWANCE)}

    return unpack


def texts(members):
    assert all(READER.inspect(path) == ("pdf", 1) for path in members.values())
    return {name: READER.read_native(path, 1).text.strip() for name, path in members.items()}


def test_a_portfolio_gives_its_files_and_not_its_cover(unpacked):
    files = {"a.pdf": pdf("First").tobytes(), "März.pdf": pdf("Second").tobytes()}

    assert texts(unpacked(portfolio(files).tobytes())) == {"a.pdf": "First", "März.pdf": "Second"}


def test_files_are_found_in_a_name_tree_with_branches(unpacked):
    document = portfolio({"a.pdf": pdf("First").tobytes()})
    catalog, branch = document.pdf_catalog(), document.get_new_xref()
    document.update_object(branch, document.xref_get_key(catalog, "Names/EmbeddedFiles")[1])
    document.xref_set_key(catalog, "Names/EmbeddedFiles", f"<</Kids[{branch} 0 R]>>")

    assert texts(unpacked(document.tobytes())) == {"a.pdf": "First"}


@pytest.mark.parametrize("is_portfolio", [False, True])
def test_pages_of_its_own_are_a_document_beside_the_attached_ones(unpacked, is_portfolio):
    document = pdf("Total 120.00", {"terms.pdf": pdf("Terms").tobytes(), "factur-x.xml": XML}, is_portfolio)
    members = unpacked(document.tobytes())

    assert texts(members) == {"terms.pdf": "Terms", "outer.pdf": "Total 120.00"}
    assert READER.embedded_invoice(members["outer.pdf"]) == XML


def test_a_file_pinned_to_a_page_is_found(unpacked):
    document = pdf("Agreement")
    document[0].add_file_annot((500, 700), pdf("Annex").tobytes(), "annex.pdf")
    members = unpacked(document.tobytes())

    found = {name: pymupdf.open(path, filetype="pdf")[0].get_text().strip() for name, path in members.items()}
    assert found == {"annex.pdf": "Annex", "outer.pdf": "Agreement"}


def test_the_pages_of_an_encrypted_pdf_are_the_same_bytes_each_time(unpacked):
    document = pdf("Agreement", {"annex.pdf": pdf("Annex").tobytes()})
    content = document.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret", owner_pw="other")
    first = unpacked(content)["outer.pdf"].read_bytes()

    assert texts(members := unpacked(content)) == {"annex.pdf": "Annex", "outer.pdf": "Agreement"}
    assert members["outer.pdf"].read_bytes() == first


def test_an_e_invoice_is_no_archive(tmp_path):
    pdf("Invoice", {"factur-x.xml": XML}).save(path := tmp_path / "a.pdf")

    assert READER.inspect(path) == ("pdf", 1)
    assert READER.embedded_invoice(path) == XML


def test_a_portfolio_in_an_archive_is_unpacked_with_it(unpacked):
    archive = zipped({"set.pdf": portfolio({"a.pdf": pdf("First").tobytes()}).tobytes()})

    assert texts(unpacked(archive)) == {"set.pdf!a.pdf": "First"}


def nested(depth):
    return portfolio({"a.pdf": nested(depth - 1)}).tobytes() if depth else pdf("Core").tobytes()


@pytest.mark.parametrize(
    ("make", "code"),
    [
        (lambda: nested(4), "too_deep"),
        (lambda: portfolio({"a.pdf": bytes(5_000_000)}).tobytes(deflate=True), "too_large"),
        (lambda: portfolio({f"{number}.pdf": b"x" for number in range(21)}).tobytes(), "too_many_files"),
    ],
)
def test_a_portfolio_past_a_limit_is_refused(unpacked, make, code):
    with pytest.raises(UnreadableError) as raised:
        unpacked(make())
    assert raised.value.code == code
