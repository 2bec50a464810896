"""A record names what made it, and what another reader made is read again."""

import shutil
from dataclasses import replace

import grimp
import pymupdf
import pytest

from examples.billing import Invoice
from pagemill import Settings, Store, reextract, retry
from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.types.page import Page
from tests.documents import EXAMPLES, PREAMBLE, from_text
from tests.stores import catalog_of, ingest, lenient, misquoted, review

NATIVE, SCAN = (EXAMPLES / "invoices" / name for name in ("thornbury.pdf", "lindner-scanned.pdf"))


@pytest.fixture
def change(tmp_path, monkeypatch):
    """Add a byte to an installed file, in a copy of the installation that only the fingerprints see."""
    root = tmp_path / "installed"
    for folder in ("models", "pipeline"):
        shutil.copytree(
            fingerprints.ROOT / folder, root / folder, ignore=shutil.ignore_patterns("training", "__pycache__")
        )
    monkeypatch.setattr(fingerprints, "ROOT", root)

    def forget():
        fingerprints._installed.cache_clear()
        fingerprints.scan_reader.cache_clear()

    def run(name):
        (root / name).write_bytes((root / name).read_bytes() + b"\n")
        forget()

    yield run
    forget()


def test_each_change_shows_in_provenance_and_reads_again_just_what_it_bears_on(store, change):
    ingest([NATIVE, SCAN], store)
    for name, routes in {
        "models/ocr/weights/words.txt.gz": {"ocr": 1},
        "models/ocr/weights/recogniser.pt": {"ocr": 1},
        "pipeline/text/languages/de.toml": {"ocr": 1, "native": 1},
        "pipeline/layout/rows.py": {"ocr": 1, "native": 1},
        "models/fields/weights/invoice/calibration.json": {},
        "pipeline/doctypes/invoice/totals.py": {},
    }.items():
        before = Store(store).record(SCAN.name)
        change(name)
        summary = reextract(store, settings=lenient())
        after = Store(store).record(SCAN.name)

        assert (dict(summary.pages), after.revision) == (routes, before.revision + 1), name
        assert after.provenance != before.provenance
    assert ingest([NATIVE, SCAN], store).known == 2

    change("models/ocr/weights/line_finder.onnx")
    assert ingest([NATIVE, SCAN], store).pages == {"ocr": 1}


def test_careful_weights_count_by_their_content(tmp_path):
    for folder, content in {"a": b"1", "b": b"1", "c": b"2"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "rec.onnx").write_bytes(content)
    one, same, other = (fingerprints.careful_ocr(str(tmp_path / folder)) for folder in "abc")

    assert one == same != other


@pytest.mark.parametrize("entry", ["reading.reader", "extraction.extractor", "doctypes.registry"])
def test_the_fingerprints_cover_every_module_that_a_reader_uses(entry):
    patterns = fingerprints.PAGE_CODE + fingerprints.OCR_CODE
    patterns += fingerprints.FIELD_CODE if entry != "reading.reader" else ()
    paths = [path.relative_to(fingerprints.ROOT) for pattern in patterns for path in fingerprints.ROOT.glob(pattern)]
    covered = {".".join(path.with_suffix("").parts).removesuffix(".__init__") for path in paths}
    used = grimp.build_graph("pagemill", cache_dir=None).find_upstream_modules(f"pagemill.pipeline.{entry}")

    assert {name.removeprefix("pagemill.") for name in used} <= covered


def test_a_review_that_arrives_while_pages_are_read_again_keeps_the_pages_that_it_cites(store, change, monkeypatch):
    ingest(NATIVE, store)
    change("pipeline/layout/rows.py")
    pages, extract = Worker._pages, Worker._extract

    def shifted(*arguments):
        return {number: replace(page, text=f" {page.text}") for number, page in pages(*arguments).items()}

    def after_a_review(*arguments):
        review(store, NATIVE.name, confirmed=["total"])
        return extract(*arguments)

    monkeypatch.setattr(Worker, "_pages", shifted)
    monkeypatch.setattr(Worker, "_extract", after_a_review)
    reextract(store)

    assert (Store(store).record(NATIVE.name).review.by, misquoted(store)) == ("ada", [])


def test_a_new_reader_leaves_a_reviewed_agreement_and_its_exhibit_alone(store, change):
    agreement = EXAMPLES / "contracts" / "supply-agreement.pdf"
    ingest(EXAMPLES / "amendments" / "amendment-1.pdf", store, schema="none", attached_to=agreement)
    ingest(agreement, store, schema="contract")
    reviewed = review(store, agreement.name, confirmed=["parties"])
    change("pipeline/layout/rows.py")

    assert reextract(store).pages == {}
    assert Store(store).record(agreement.name) == reviewed


def test_a_docx_file_may_have_fewer_pages_in_its_new_rendition(old_store, monkeypatch):
    assert Store(old_store).record("services.docx").coverage.page_count > 1
    answers = {Reader.inspect: ("docx", 1), Reader.as_pdf: Invoice(9).pdf().tobytes()}
    original = catalog_of(old_store).storage.files.original(catalog_of(old_store).find("services.docx"))
    call = Isolated.call

    def converting_anew(reader, method, *arguments):
        return answers[method] if arguments == (original,) else call(reader, method, *arguments)

    monkeypatch.setattr(Isolated, "call", converting_anew)
    reextract(old_store, kind="contract")

    assert [page["page"] for page in Store(old_store).pages("services.docx") if "Thornbury" in page["text"]] == [1]
    assert Store(old_store).record("services.docx").coverage.page_count == 1
    assert "services.docx" not in [hit.name for hit in Store(old_store).search("deliver the goods")]
    assert sum(Store(old_store).status().pages.values()) == len(list(Store(old_store).pages()))


def encrypted(pdf, path):
    pdf.save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    return path


def test_stale_pages_are_kept_when_their_file_no_longer_opens(store, change, tmp_path):
    locked = encrypted(from_text(PREAMBLE), tmp_path / "locked.pdf")
    ingest(locked, store, settings=Settings(passwords=["secret"]))
    before = Store(store).record(locked.name)
    change("pipeline/layout/rows.py")
    reextract(store)
    after = Store(store).record(locked.name)

    assert (after.fields, after.provenance["page_readers"]) == (before.fields, before.provenance["page_readers"])
    assert reextract(store, settings=Settings(passwords=["secret"])).pages == {"native": 1}


@pytest.mark.parametrize(
    "name", ["invoices/thornbury.pdf", "invoices/lindner-scanned.pdf", "contracts/nda-scanned.pdf"]
)
def test_a_record_that_cannot_be_made_again_without_its_password_stays_until_it_is_retried(store, tmp_path, name):
    locked = encrypted(pymupdf.open(EXAMPLES / name), tmp_path / "locked.pdf")
    ingest(locked, store, settings=Settings(passwords=["secret"]))
    before = Store(store).record(locked.name)

    summary = reextract(store, settings=Settings(policy={"max_error": 0.5}))

    ((failed, cause),) = summary.problems
    assert (summary.ok, failed) == (False, locked.name)
    assert cause.startswith("It keeps its earlier record.") and "--password" in cause
    assert Store(store).record(locked.name) == before

    assert retry(store, settings=Settings(policy={"max_error": 0.5}, passwords=["secret"])).ok
    assert Store(store).record(locked.name).provenance["policy"]["max_error"] == 0.5


def test_a_page_that_fails_when_it_is_read_again_keeps_its_text(store, change, monkeypatch):
    ingest(NATIVE, store)
    before = Store(store).record(NATIVE.name), list(Store(store).pages(NATIVE.name))
    change("pipeline/layout/rows.py")
    monkeypatch.setattr(Worker, "page", lambda _, path, number, ocr: Page(number, "failed", "native", "timeout"))

    summary = reextract(store)

    assert summary.problems == [(NATIVE.name, "It keeps its earlier record. Page 1 could not be read again.")]
    assert (Store(store).record(NATIVE.name), list(Store(store).pages(NATIVE.name))) == before
