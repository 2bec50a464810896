"""Whole jobs, run in this process by the same driver and workers as on Ray."""

import errno
import gc
import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pymupdf
import pytest

from examples import make
from examples.billing import Invoice
from pagemill import OutageError, Settings, Store, UsageError, ingest, reextract
from pagemill.cluster import driver, job, task_queue, watching
from pagemill.cluster.capacity import Host, Machines
from pagemill.cluster.in_process import InProcess
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.blobs import Folder
from pagemill.pipeline.store.entries import RecordEntry
from pagemill.pipeline.types.settings import Limits, Policy
from tests.documents import EXAMPLES, LAW, PREAMBLE, codes, from_text, joined, page_with, saved, write
from tests.faults import use_faulty_reader
from tests.stores import records
from tests.word_files import paragraph, word_file

SUPPLY = EXAMPLES / "contracts" / "supply-agreement.pdf"


def with_pages(*texts):
    document = pymupdf.open()
    for text in texts:
        write(document.new_page(), [text])
    return document


def test_the_same_bytes_twice_are_one_document_with_two_sources(tmp_path, store):
    copy = tmp_path / "copy.pdf"
    copy.write_bytes(SUPPLY.read_bytes())
    summary = ingest([SUPPLY, copy], store, metadata={"matter": 7})

    (record,) = records(store)
    assert [(source.uri, source.metadata) for source in record.sources] == [
        (path.as_uri(), {"matter": 7}) for path in (SUPPLY, copy)
    ]
    assert record.sha256 == hashlib.sha256(SUPPLY.read_bytes()).hexdigest()
    assert (summary.files, summary.known, summary.pages.total()) == (2, 1, 2)
    assert [path.read_bytes() for path in store.glob("originals/*/*")] == [SUPPLY.read_bytes()]


def test_two_files_with_one_name_are_two_documents(tmp_path, store):
    ingest([saved(with_pages(folder), tmp_path / folder / "a.pdf") for folder in ("one", "two")], store, schema="none")

    first, second = records(store)
    assert (first.name, second.name) == ("a.pdf", "a.pdf")
    assert Store(store).record(first.document_id[:8]) == first
    with pytest.raises(UsageError, match=second.document_id):
        Store(store).record("a.pdf")


def test_a_second_run_reads_no_page_again_and_adds_no_record(store):
    ingest(SUPPLY, store)
    (before,), pieces = records(store), set(store.glob("pages/*/*"))
    summary = ingest(SUPPLY, store)

    (after,) = records(store)
    assert (summary.pages.total(), summary.known, set(store.glob("pages/*/*"))) == (0, 1, pieces)
    assert after.model_copy(update={"sources": before.sources}) == before


def test_a_new_schema_reuses_the_pages_and_none_takes_no_fields_away(store):
    read = [ingest(SUPPLY, store, schema=schema).pages.total() for schema in ("none", "contract", "none")]

    (record,) = records(store)
    assert (read, record.revision, record.schema_name) == ([2, 0, 0], 2, "contract")


def test_each_bad_file_is_rejected_with_its_cause_and_the_job_goes_on(tmp_path, store):
    contents = {
        "empty_file": b"",
        "unsupported_format": b"plain text",
        "damaged_file": b"%PDF-1.7\n",
        "too_large": bytes(300_001),
    }
    for code, content in contents.items():
        (tmp_path / code).write_bytes(content)
    with_pages("secret").save(
        tmp_path / "password_needed", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open", owner_pw="o"
    )
    with_pages(*"abcd").save(tmp_path / "too_many_pages")
    os.mkfifo(tmp_path / "unreadable_file")
    bad = sorted(tmp_path.iterdir())
    summary = ingest([*bad, SUPPLY], store, settings=Settings(limits=Limits(file_bytes=300_000, pages=3)))

    assert {record.name: codes(record) for record in records(store) if record.status == "rejected"} == {
        path.name: [path.name] for path in bad
    }
    assert (summary.ok, summary.statuses["accepted"], len(summary.problems)) == (False, 1, len(bad))


def test_a_password_opens_a_file_that_was_rejected_and_is_not_stored(tmp_path, store):
    path = tmp_path / "locked.pdf"
    with_pages("inside").save(path, encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="sesame42", owner_pw="o")
    for passwords in ([], ["wrong", "sesame42"], []):
        ingest(path, store, schema="none", settings=Settings().with_passwords(passwords))

    assert [(record.status, record.revision) for record in records(store)] == [("accepted", 2)]
    assert [page["text"] for page in Store(store).pages()] == ["inside"]
    assert not any(b"sesame42" in file.read_bytes() for file in store.rglob("*") if file.is_file())


def test_an_owner_password_alone_is_no_obstacle(tmp_path, store):
    with_pages("inside").save(tmp_path / "a.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="o", permissions=0)

    assert ingest(tmp_path / "a.pdf", store, schema="none").pages == {"native": 1}


def test_a_docx_file_is_kept_as_a_pdf_so_that_evidence_has_a_page(tmp_path, store):
    word_file(tmp_path / "a.docx", "".join(map(paragraph, (PREAMBLE + LAW).split("\n\n"))))
    ingest(tmp_path / "a.docx", store)

    (evidence, *_), (rendition,) = records(store)[0].fields["governing_law"].evidence, store.glob("renditions/*/*.pdf")
    assert "York" in pymupdf.open(rendition)[evidence.page - 1].get_textbox(evidence.bbox)


def test_a_page_that_hangs_or_crashes_its_parser_costs_that_page_only_and_is_tried_again(tmp_path, store, monkeypatch):
    path = saved(with_pages("one", "hang", "two", "crash", "raise", "three"), tmp_path / "a.pdf")
    with monkeypatch.context() as patch:
        use_faulty_reader(patch)
        ingest(path, store, schema="none", settings=Settings(limits=Limits(page_seconds=3)))

    (record,) = records(store)
    assert [line.reason for line in record.coverage.pages] == [
        "text_layer",
        "timeout",
        "text_layer",
        "crashed",
        "read_error",
        "text_layer",
    ]
    assert (record.status, codes(record)) == ("needs_review", ["page_failed"] * 3)
    assert [page["text"] for page in Store(store).pages()] == ["one", None, "two", None, None, "three"]

    assert ingest(path, store, schema="none").pages == {"native": 3}
    assert records(store)[0].status == "accepted"


def test_a_document_with_no_readable_page_has_failed(tmp_path, store, monkeypatch):
    use_faulty_reader(monkeypatch)
    summary = ingest(saved(with_pages("raise"), tmp_path / "a.pdf"), store)

    assert (summary.ok, records(store)[0].status) == (False, "failed")


def test_a_stopped_job_publishes_nothing_partial_and_goes_on_where_it_was(tmp_path, store, monkeypatch):
    monkeypatch.setattr(task_queue, "MAX_TASKS", 1)
    monkeypatch.setattr(driver, "NATIVE_PAGES", 10)
    path = saved(with_pages(*map(str, range(100))), tmp_path / "long.pdf")

    stopped = threading.Event()

    def stop(summary):
        if summary.pages:
            stopped.set()
            raise KeyboardInterrupt

    def first_half_only(read):
        return lambda worker, path, task: (task.pages[0] < 50 or stopped.wait(60)) and read(worker, path, task)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Worker, "_pages", first_half_only(Worker._pages))
        ingest(path, store, schema="none", on_progress=stop)
    status = Store(store).status()
    assert (records(store), status.unfinished) == ([], 1)

    assert 0 < ingest(path, store, schema="none").pages.total() == 100 - status.pages["read"]
    assert [page["text"] for page in Store(store).pages()] == list(map(str, range(100)))
    assert len(records(store)[0].sources) == 1


def test_two_jobs_can_share_a_store(store):
    with ThreadPoolExecutor() as threads:
        summaries = list(threads.map(lambda _: ingest(SUPPLY, store), range(2)))

    assert all(summary.ok for summary in summaries)
    assert [record.revision for record in records(store)] == [1]


def test_tenants_see_nothing_of_each_other(tmp_path, store):
    ingest(SUPPLY, store, tenant="a")
    ingest([SUPPLY, saved(from_text(PREAMBLE), tmp_path / "b.pdf")], store, tenant="b")

    (own,) = records(store, tenant="a")
    assert len(own.sources) == 1
    assert (len(records(store, tenant="b")), records(store)) == (2, [])
    with pytest.raises(UsageError):
        Store(store, tenant="b").record(own.document_id)


def test_a_file_name_that_is_not_utf8_is_no_obstacle(tmp_path, store):
    path = tmp_path / os.fsdecode(b"caf\xe9.pdf")
    path.write_bytes(page_with().parent.tobytes())
    ingest(path, store, schema="none")

    assert [(record.name, record.status) for record in records(store)] == [("caf\ufffd.pdf", "accepted")]


@pytest.mark.parametrize("kind", ["native", "scanned"])
def test_a_file_that_was_cut_short_is_never_accepted(tmp_path, store, kind):
    document = make.typeset(make.SUPPLY)
    whole = (make.scanned(document) if kind == "scanned" else document).tobytes(garbage=4, deflate=True)
    (tmp_path / "half.pdf").write_bytes(whole[: len(whole) // 2])
    ingest(tmp_path / "half.pdf", store, schema="none")

    (record,) = records(store)
    assert record.status != "accepted"
    assert "blank" not in [line.status for line in record.coverage.pages]


def test_a_job_on_the_torch_runtime_gives_the_same_text_and_values(tmp_path):
    scans = sorted((EXAMPLES / "contracts").glob("*-scanned.pdf"))
    for runtime in ("onnx", "torch"):
        ingest(scans, tmp_path / runtime, settings=Settings(ocr_runtime=runtime))

    for one, other in zip(records(tmp_path / "onnx"), records(tmp_path / "torch"), strict=True):
        assert (one.status, one.value("agreement_date"), one.value("term")) == (
            other.status,
            other.value("agreement_date"),
            other.value("term"),
        )
    words = [
        {word for page in Store(tmp_path / runtime).pages() for word in page["text"].split()}
        for runtime in ("onnx", "torch")
    ]
    assert len(words[0] ^ words[1]) < 0.02 * len(words[0])


def test_reextraction_reads_no_page_and_revises_only_what_a_new_schema_changes(store):
    ingest(SUPPLY, store)
    unchanged, changed = reextract(store), reextract(store, schema=EXAMPLES / "vendor-review.yaml", kind="contract")

    (record,) = records(store)
    assert (unchanged.known, changed.known, changed.pages.total()) == (1, 0, 0)
    assert (record.revision, len(record.sources), bool(record.rules)) == (2, 1, True)


def test_reextraction_of_one_kind_reaches_a_file_that_holds_other_kinds_too(tmp_path, store):
    ingest(saved(joined(make.typeset(make.SUPPLY), Invoice(1).pdf()), tmp_path / "both.pdf"), store)
    other_policy = Settings(policy=Policy(audit_share=0.5))

    assert reextract(store, kind="receipt", settings=other_policy).files == 0
    refused = reextract(store, kind="contract", schema=EXAMPLES / "vendor-review.yaml")
    assert (refused.files, [name for name, _ in refused.problems]) == (0, ["both.pdf"])
    reextract(store, kind="contract", schema="contract", settings=other_policy)
    assert [(record.schema_name, record.revision) for record in records(store)] == [("contract", 2), ("invoice", 2)]


def test_an_original_that_a_power_cut_left_short_is_kept_anew(tmp_path, store):
    ingest(SUPPLY, tmp_path / "other", schema="none")
    (kept,) = (tmp_path / "other").glob("originals/*/*")
    damaged = store / kept.relative_to(tmp_path / "other")
    damaged.parent.mkdir(parents=True)
    damaged.write_bytes(bytes(kept.stat().st_size))

    assert ingest(SUPPLY, store, schema="none").statuses == {"accepted": 1}
    assert damaged.read_bytes() == SUPPLY.read_bytes()


def test_the_catalog_names_no_original_that_could_not_be_synced(store, monkeypatch):
    def fail(folder, name):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    monkeypatch.setattr(Folder, "sync", fail)
    with pytest.raises(OutageError, match=os.strerror(errno.EIO)):
        ingest(SUPPLY, store, schema="none")

    assert Store(store).status().unfinished == len(records(store)) == 0


def test_a_job_that_is_taken_up_again_does_not_overwrite_a_later_one(store):
    ingest(SUPPLY, store, schema="none")

    def stop(summary):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(SUPPLY, store, schema="contract", on_progress=stop)
    ingest(SUPPLY, store, schema=EXAMPLES / "vendor-review.yaml")
    (later,) = records(store)

    assert ingest(SUPPLY, store, schema="contract").known == 1
    assert [record.model_copy(update={"sources": later.sources}) for record in records(store)] == [later]


def test_a_watched_folder_takes_each_file_once_it_has_stopped_changing(tmp_path, store, monkeypatch):
    monkeypatch.setattr(watching, "POLL_SECONDS", 0)
    monkeypatch.setattr(job, "start_workers", lambda mix, worker, *_: (InProcess(worker), Machines(1), Host.THREADS))
    monkeypatch.setattr(driver, "PULSE_SECONDS", 0.05)
    (drop := tmp_path / "drop").mkdir()
    content = SUPPLY.read_bytes()
    sizes = iter([100, 2000, len(content)])

    def write_slowly(summary):
        if size := next(sizes, None):
            (drop / "a.pdf").write_bytes(content[:size])
        if summary.statuses:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(drop, store, watch=True, on_progress=write_slowly)

    assert [(record.name, record.status) for record in records(store)] == [("a.pdf", "accepted")]


def test_deleting_leaves_no_trace_in_any_file_of_the_store(tmp_path, store):
    secret = saved(from_text(PREAMBLE.replace("Harbourline", "Zyzzyvaquux") + LAW), tmp_path / "zyzzyvaquux.pdf")
    ingest([secret, SUPPLY], store)
    assert Store(store).search("zyzzyvaquux")

    assert Store(store).delete(secret.name) == 1
    assert [record.name for record in records(store)] == [SUPPLY.name]
    assert (len(list(store.glob("originals/*/*"))), len(list(store.glob("pages/*/*")))) == (1, 1)
    assert not [file for file in store.rglob("*") if file.is_file() and b"yzzyvaquux" in file.read_bytes()]


def test_retention_deletes_only_what_is_older(store):
    ingest(SUPPLY, store)
    ingest(SUPPLY, store, tenant="other")

    assert (Store(store).expire(1), Store(store).expire(0)) == (0, 1)
    assert (records(store), len(records(store, tenant="other"))) == ([], 1)


def test_published_records_leave_memory_without_waiting_for_the_garbage_collector(tmp_path, store):
    """The command line collects seldom, so a reference cycle would keep the text of every page of a job."""
    path = saved(Invoice(1).pdf(), tmp_path / "passing-through.pdf")
    gc.disable()
    try:
        ingest(path, store)
        names = [held.document.name for held in gc.get_objects() if type(held) is RecordEntry]
    finally:
        gc.enable()

    assert path.name not in names
