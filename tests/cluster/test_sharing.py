"""What documents and drivers share: files of pages, transactions and a job's queue. Each runs on both databases."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pyarrow.parquet as pq
import pytest
from sqlalchemy import Engine, event

from benchmarks.driver import driven
from examples.billing import Invoice
from pagemill import Store, UsageError
from pagemill.cluster import leasing, task_queue
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.provenance import bare_record
from pagemill.pipeline.jobs import worker
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.recording import Recorder
from pagemill.pipeline.jobs.tasks import Admitted, Extracted, PagesRead
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store import leases
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.entries import Input
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.document import DocumentKey, ReadDocument, new_document
from pagemill.pipeline.types.history import Keys
from pagemill.pipeline.types.page import Page
from tests import stores
from tests.documents import LAW, PREAMBLE, codes, from_text, saved
from tests.servers import until


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request):
    catalog = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    return stores.lenient(catalog=catalog)


@pytest.fixture
def ingest(store, settings):
    return lambda inputs, **options: stores.ingest(inputs, store, **{"settings": settings, "schema": "none"} | options)


def notes(folder, count):
    return [saved(from_text(f"Note number{number}x"), folder / f"{number}.pdf") for number in range(count)]


def texts_by_piece(store):
    return [pq.read_table(piece)["text"].to_pylist() for piece in store.glob("pages/*/*")]


def stored_texts(store):
    return [text for texts in texts_by_piece(store) for text in texts]


def names(store):
    return [(record.name, record.status) for record in Store(store).records(everything=True)]


def test_documents_share_a_file_of_pages_but_tenants_do_not_and_a_deletion_takes_its_own_out(ingest, store, tmp_path):
    paths = notes(tmp_path / "in", 20)
    ingest(paths)
    ingest(paths[7], tenant="other")
    assert len(texts_by_piece(store)) < 5
    assert ["Note number7x"] in texts_by_piece(store)

    Store(store).delete("7.pdf")
    Store(store, "other").delete("7.pdf")
    others = [f"Note number{number}x" for number in range(20) if number != 7]
    assert sorted(stored_texts(store)) == sorted(others)
    assert sorted(page["text"] for page in Store(store).pages()) == sorted(others)


def test_a_deletion_also_finds_the_pages_of_a_worker_that_never_reported(ingest, store, tmp_path, monkeypatch):
    paths = notes(tmp_path / "in", 2)
    write = Files.write_piece

    def dying(*arguments):
        write(*arguments)
        monkeypatch.undo()
        raise RuntimeError

    monkeypatch.setattr(Files, "write_piece", dying)
    ingest(paths)
    assert stored_texts(store).count("Note number0x") == 2

    Store(store).delete("0.pdf")
    assert set(stored_texts(store)) == {"Note number1x"}


def test_bytes_that_are_deleted_while_a_job_takes_them_in_again_are_kept_anew(ingest, store, tmp_path, monkeypatch):
    (path,) = notes(tmp_path / "in", 1)
    ingest(path)
    run = Worker.run

    def then_deleted(*arguments):
        receipts = run(*arguments)
        monkeypatch.undo()
        Store(store).delete(path.name)
        return receipts

    monkeypatch.setattr(Worker, "run", then_deleted)
    ingest(path)

    assert [page["text"] for page in Store(store).pages()] == ["Note number0x"]
    assert [original.read_bytes() for original in store.glob("originals/*/*")] == [path.read_bytes()]


def test_a_file_that_was_rejected_and_is_read_later_has_one_record(ingest, settings, store, tmp_path):
    large, empty, still_empty = notes(tmp_path / "in", 3)
    content = empty.read_bytes()
    for path in (empty, still_empty):
        path.write_bytes(b"")
    small = settings.model_copy(update={"limits": settings.limits.model_copy(update={"file_bytes": 10})})
    assert ingest(tmp_path / "in", settings=small).statuses == {"rejected": 3}

    empty.write_bytes(content)
    ingest([large, empty])

    assert names(store) == [("0.pdf", "accepted"), ("1.pdf", "accepted"), ("2.pdf", "rejected")]
    assert [len(Store(store).record(path.name).sources) for path in (large, empty, still_empty)] == [1, 1, 1]


def test_copies_are_held_whether_they_come_in_one_batch_or_in_a_later_one(ingest, store, tmp_path):
    for number, seed in enumerate([1, 2, 1, 2]):
        (tmp_path / f"{number}.pdf").write_bytes(Invoice(seed).pdf().tobytes() + b"\n%%%d" % number)
    ingest([tmp_path / f"{number}.pdf" for number in range(3)], schema="invoice")
    ingest(tmp_path / "3.pdf", schema="invoice")

    is_held = ["duplicate" in codes(record) for record in Store(store).records(everything=True)]
    assert is_held == [False, False, True, True]


def test_two_drivers_share_a_job_and_no_file_is_read_twice(ingest, store, tmp_path, monkeypatch):
    notes(tmp_path / "in", 24)
    monkeypatch.setattr(leasing, "MAX_TAKEN", 2)
    both_at_work = threading.Barrier(2, timeout=60)
    take = leasing.Lease.take
    admitted = Counter()

    def taking_once_together(lease, *arguments, **options):
        taken = take(lease, *arguments, **options)
        admitted.update(job_input.uri for job_input in taken)
        if not hasattr(lease, "has_met"):
            lease.has_met = both_at_work.wait()
        return taken

    monkeypatch.setattr(leasing.Lease, "take", taking_once_together)
    monkeypatch.setattr(leases, "LEASE", timedelta(minutes=5))
    with ThreadPoolExecutor() as threads:
        one, other = threads.map(lambda _: ingest(tmp_path / "in"), range(2))

    assert one.job_id == other.job_id
    assert (one.pages.total() + other.pages.total(), set(admitted.values())) == (24, {1})
    assert one.pages and other.pages
    assert [len(record.sources) for record in Store(store).records()] == [1] * 24


def test_the_inputs_of_a_driver_that_was_killed_are_taken_up_when_its_lease_ends(ingest, store, tmp_path, monkeypatch):
    paths = notes(tmp_path / "in", 3)

    def kill(summary):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(leasing.Lease, "close", lambda lease: None)
        patch.setattr(task_queue.TaskQueue, "put", lambda *arguments, **options: None)
        ingest(paths, on_progress=kill)
    with pytest.raises(UsageError):
        Store(store).record("0.pdf")

    monkeypatch.setattr(leases, "LEASE", timedelta(seconds=1))
    assert ingest(paths).statuses == {"accepted": 3}


@pytest.fixture
def while_stalled(monkeypatch):
    """Calls `meanwhile` when the first driver holds receipts of a kind, and has lost its lease."""
    monkeypatch.setattr(leases, "LEASE", timedelta(0))
    record = Recorder.record

    def stall(kind, meanwhile):
        def stalling(recorder, tenant, steps):
            if any(isinstance(step.result, kind) for step in steps):
                monkeypatch.setattr(Recorder, "record", record)
                meanwhile()
            return record(recorder, tenant, steps)

        monkeypatch.setattr(Recorder, "record", stalling)

    return stall


@pytest.fixture
def assembled(monkeypatch):
    monkeypatch.setattr(worker, "NATIVE_PAGES", 0)


@pytest.mark.parametrize("kind", [Admitted, PagesRead, Extracted])
def test_a_driver_that_comes_back_from_a_stall_does_not_bring_back_what_was_deleted(
    ingest, store, tmp_path, while_stalled, request, kind
):
    if kind is not Admitted:
        request.getfixturevalue("assembled")
    paths = notes(tmp_path / "in", 2)
    while_stalled(kind, lambda: (ingest(paths), Store(store).delete("0.pdf")))

    assert ingest(paths).ok
    (record,) = Store(store).records(everything=True)
    assert (record.name, record.revision, len(record.sources)) == ("1.pdf", 1, 1)
    assert (set(stored_texts(store)), len(list(store.glob("originals/*/*")))) == ({"Note number1x"}, 1)


def test_the_catalog_has_the_pages_that_the_record_was_made_from(
    ingest, store, tmp_path, while_stalled, assembled, monkeypatch
):
    (path,) = notes(tmp_path / "in", 1)
    failed = Page(1, "failed", "native", "timeout")

    def stop(summary):
        if summary.pages:
            raise KeyboardInterrupt

    def read_badly():
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Worker, "_pages", lambda *arguments: {1: failed})
            ingest(path, on_progress=stop)

    while_stalled(PagesRead, read_badly)
    ingest(path)

    assert (names(store), [page["text"] for page in Store(store).pages()]) == (
        [("0.pdf", "accepted")],
        ["Note number0x"],
    )


def test_an_agreement_gets_an_exhibit_that_another_job_brings_while_it_is_extracted(
    ingest, store, tmp_path, while_stalled, assembled
):
    main = saved(from_text(PREAMBLE + "1. The price is set out in Exhibit A." + LAW), tmp_path / "main.pdf")
    exhibit = saved(from_text("EXHIBIT A\n\nAll services together: $48,613.00"), tmp_path / "exhibit.pdf")
    while_stalled(Extracted, lambda: ingest(exhibit, attached_to="main.pdf"))

    ingest(main, schema="contract")

    assert Store(store).record("main.pdf").value("contract_value")["amount"] == "48613.00"


def test_long_documents_share_their_statements(settings, tmp_path):
    document = new_document("default", "a.pdf", "a")._replace(page_count=1)
    record = bare_record(ReadDocument(document, []), named_schema("none"), "accepted")
    samples = [Extracted(entry_for(document, record, {1: "Some words"}), stands_alone=True)]
    statements = []

    def count(*arguments):
        statements.append(arguments)

    event.listen(Engine, "before_cursor_execute", count)
    try:
        driven(tmp_path / "store", settings, samples, documents=200, length=65)
    finally:
        event.remove(Engine, "before_cursor_execute", count)

    assert Store(tmp_path / "store").status().documents == {"accepted": 200}
    assert len(statements) < 4 * 200


def test_odd_characters_pass_through_the_statements_for_many_rows(settings, store):
    odd = ['a "b", {c}', "back\\slash", "NULL", "", "é\n%s"]
    storage = open_storage(store, settings, create=True)
    with storage.transaction("a", odd) as tx:
        job_id = tx.queue.start_job("a", "")
        tx.keys.add("a", [(DocumentKey("id", 1), Keys(own=odd))])
        tx.queue.add((Input(job_id, uri, "a", "none", metadata={"note": "\0"}), "") for uri in odd)
        taken = tx.leases.take("driver", job_id, "a", 10, is_idle=True)
        assert tx.keys.in_use("a", odd).own == set(odd)
    storage.close()

    assert [(one.uri, one.metadata) for one in taken] == [(uri, {"note": "\0"}) for uri in odd]


def test_on_postgresql_writers_wait_only_for_what_they_share(postgres, store):
    storage = open_storage(store, stores.lenient(catalog=postgres.new_database()), create=True)

    def write(tenant, keys):
        with storage.transaction(tenant, keys):
            return is_held

    with ThreadPoolExecutor() as threads:
        with storage.transaction("a", ["amount 1", "file 1"]):
            is_held = True
            assert threads.submit(write, "a", ["amount 2"]).result(60)
            assert threads.submit(write, "b", ["amount 1"]).result(60)
            assert threads.submit(write, "b", None).result(60)
            waiting = [threads.submit(write, "a", keys) for keys in (["file 2", "amount 1"], None)]
            until(lambda: waiting_locks(storage) == 2)
            is_held = False
        assert [one.result(60) for one in waiting] == [False, False]
    storage.close()


def waiting_locks(storage):
    with storage.engine.connect() as connection:
        return connection.exec_driver_sql("SELECT count(*) FROM pg_locks WHERE NOT granted").scalar()
