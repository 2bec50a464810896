"""Short native PDFs are read by the group, which no result may show."""

from contextlib import closing

import pymupdf
import pytest

from examples.billing import Invoice
from pagemill import Settings
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.jobs import short_files
from pagemill.pipeline.jobs.tasks import Admit, Brief, StoredPages, WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.settings import Limits
from tests.documents import from_text, joined, saved
from tests.e_invoices import cii
from tests.faults import FaultyReader, use_faulty_reader


def tasks_for(folder, documents, tenant="default", schema="none"):
    brief = Brief(named_schema(schema))
    tasks = []
    for number, document in enumerate(documents):
        path = folder / f"{tenant}-{number}.pdf"
        if isinstance(document, bytes):
            path.write_bytes(document)
        else:
            saved(document, path)
        tasks.append(Admit(number, path.as_uri(), tenant, brief=brief))
    return tasks


def letters(count):
    return [from_text(f"This is letter {number}.") for number in range(count)]


def outcomes(store, batches, settings=None, **options):
    """For each task that got a receipt: its rejection, or its record and its pages, as far as the worker went."""
    store.mkdir()
    worker = Worker(WorkerConfig(str(store), settings or Settings()))
    with closing(worker.readers):
        results = [receipt.result for batch in batches for receipt in worker.run(batch, **options)]
    return [(result.document, result.rejection, *stored(store, result)) for result in results]


def stored(store, admitted):
    if not admitted.extracted:
        return None, None
    pages = Files(str(store)).read_pages(*StoredPages.of(admitted.document, admitted.read.pages)).pages
    return admitted.extracted.record.body, [(page.status, page.text, page.words.boxes.tolist()) for page in pages]


@pytest.fixture
def trips(monkeypatch):
    names = []
    call = Isolated.call

    def counted(self, method, *arguments):
        names.append(method.__name__)
        return call(self, method, *arguments)

    monkeypatch.setattr(Isolated, "call", counted)
    return names


def test_files_of_every_kind_end_the_same_in_a_group_as_alone(tmp_path):
    first, second, third, carrier = letters(4)
    carrier.embfile_add("inner.pdf", third.tobytes())
    locked = third.tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret")
    copy = second.tobytes()
    others = [b"", b"%PDF-1.7 and no more", b"PK broken", locked, carrier, joined(*letters(3)), joined(*letters(6))]
    tasks = tasks_for(tmp_path, [first, copy, copy, *others, third])
    tasks.append(tasks[0]._replace(uri=(tmp_path / "absent.pdf").as_uri()))
    tasks += tasks_for(tmp_path, letters(2), tenant="other")

    alone = outcomes(tmp_path / "alone", [[task] for task in tasks])
    assert outcomes(tmp_path / "together", [tasks]) == alone


def test_a_group_takes_one_trip_to_the_reader(tmp_path, trips):
    outcomes(tmp_path / "store", [tasks_for(tmp_path, letters(1 + 2 * short_files.GROUP_FILES))])
    assert trips == ["inspect", "read_native", "read_short_pdfs", "read_short_pdfs"]


def test_invoices_end_the_same_in_a_group_which_brings_their_embedded_data_along(tmp_path, trips):
    first, second, third = (Invoice(seed).pdf() for seed in range(3))
    second.embfile_add("factur-x.xml", cii())
    tasks = tasks_for(tmp_path, [first, second, third], schema="invoice")

    together = outcomes(tmp_path / "together", [tasks])
    assert trips[trips.index("read_short_pdfs") :] == ["read_short_pdfs"]
    assert together == outcomes(tmp_path / "alone", [[task] for task in tasks])


def test_the_limit_on_pages_holds_in_a_group(tmp_path):
    tasks = tasks_for(tmp_path, [*letters(1), joined(*letters(3))])
    _, (_, rejection, *_) = outcomes(tmp_path / "store", [tasks], Settings(limits=Limits(pages=2)))
    assert rejection.code == "too_many_pages"


def test_a_file_that_crashes_the_reader_costs_its_group_nothing(tmp_path, monkeypatch):
    use_faulty_reader(monkeypatch)
    monkeypatch.setattr(short_files, "Reader", FaultyReader)
    first, second, third = letters(3)
    results = outcomes(tmp_path / "store", [tasks_for(tmp_path, [first, second, from_text("crash"), third])])
    assert [pages[0][0] for *_, pages in results] == ["read", "read", "failed", "read"]


def test_a_worker_that_is_told_to_stop_answers_for_the_files_that_it_has_read(tmp_path, trips):
    tasks = tasks_for(tmp_path, letters(2 * short_files.GROUP_FILES))
    results = outcomes(tmp_path / "store", [tasks], should_stop=lambda: "read_short_pdfs" in trips)
    assert len(results) == 1 + short_files.GROUP_FILES
