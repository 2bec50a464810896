"""A type of document that another package brings goes the whole way, with no change to pagemill."""

import csv
import io
import shutil
import subprocess
import sys

import pytest

from pagemill import Store, UsageError, ingest
from pagemill.pipeline.doctypes.registry import document_types
from tests.documents import EXAMPLES, codes, from_text, saved, values
from tests.stores import review

NOTE = (
    "DELIVERY NOTE\n\nNote number: {number}\n\nSupplier: Alder Packaging LLC\n\n"
    "Shipped: 3 March 2026\n\nReceived: {received}\n\nForty pallets of corrugated cartons."
)


@pytest.fixture(scope="module")
def site_packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLES / "delivery_notes", folder / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", "--target", folder / "site", source], check=True)
    return folder / "site"


@pytest.fixture
def notes(site_packages, store, tmp_path, monkeypatch):
    """A store with a sound note, an impossible one and an invoice."""
    monkeypatch.syspath_prepend(site_packages)
    monkeypatch.delenv("PAGEMILL_POLICY__MAX_ERROR")
    document_types.cache_clear()
    sound = saved(from_text(NOTE.format(number="DN-4471", received="5 March 2026")), tmp_path / "sound.pdf")
    early = saved(from_text(NOTE.format(number="DN-4472", received="1 March 2026")), tmp_path / "early.pdf")
    ingest([sound, early, EXAMPLES / "invoices" / "thornbury.pdf"], store)
    yield Store(store)
    document_types.cache_clear()


def exported(store, format):
    store.export("records", file := io.BytesIO(), format=format, everything=True)
    return file.getvalue()


def test_it_is_classified_read_checked_and_stored(notes):
    sound, early = notes.record("sound.pdf"), notes.record("early.pdf")

    assert [record.schema_name for record in notes.records(everything=True)] == ["delivery_note"] * 2 + ["invoice"]
    assert values(sound) == {
        "note_number": "DN-4471",
        "vendor_name": "Alder Packaging LLC",
        "shipped_on": "2026-03-03",
        "received_on": "2026-03-05",
    }
    assert (sound.status, early.status, codes(early)[0]) == ("accepted", "needs_review", "received_before_shipped")
    assert "delivery_note_reader" in sound.provenance["models"]


def test_a_correction_to_it_is_checked_again(notes, store):
    still_early = review(store, "early.pdf", corrections={"shipped_on": "2 March 2026"}, decision="keep_in_review")
    mended = review(store, "early.pdf", corrections={"received_on": "4 March 2026"})

    assert "received_before_shipped" in codes(still_early)
    assert "received_before_shipped" not in codes(mended)
    assert (mended.status, mended.value("received_on")) == ("accepted", "2026-03-04")


def test_it_is_searched_and_exported(notes):
    hits = notes.search("pallets", kind="delivery_note", party="alder packaging")
    rows = csv.DictReader(io.StringIO(exported(notes, "csv").decode("utf-8-sig")))

    assert sorted(hit.name for hit in hits) == ["early.pdf", "sound.pdf"]
    assert [row["note_number"] for row in rows] == ["DN-4472", "DN-4471", ""]
    assert exported(notes, "parquet").startswith(b"PAR1")


def test_a_schema_file_may_extend_it(notes, store, tmp_path):
    (tmp_path / "own.yaml").write_text(
        "extends: delivery_note\nrules: {new: {field: shipped_on, at_least: 2027-01-01}}"
    )
    ingest(tmp_path / "sound.pdf", store, schema=tmp_path / "own.yaml")

    assert notes.record("sound.pdf").rules["new"].answer == "false"


def test_its_records_stay_readable_once_it_is_uninstalled(notes, site_packages):
    sys.path.remove(str(site_packages))
    document_types.cache_clear()

    assert b"DN-4471" in exported(notes, "jsonl")
    with pytest.raises(UsageError, match="delivery_note"):
        exported(notes, "csv")
