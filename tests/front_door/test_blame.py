"""A bad input costs only itself, and a fault of the machine or the store costs no document anything."""

import errno
import os
import re
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from s3fs import S3FileSystem

import pagemill
from examples import make
from examples.billing import Invoice
from pagemill import OutageError, Store
from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.inputs import opened
from pagemill.pipeline.jobs import admission
from pagemill.pipeline.reading import processes
from pagemill.pipeline.store.blobs import Folder
from tests import short_readers
from tests.buckets import refusing_bucket
from tests.documents import EXAMPLES, codes, page_with, saved
from tests.stores import ingest, lenient, records
from tests.word_files import paragraph, word_file

SUPPLY = EXAMPLES / "contracts" / "supply-agreement.pdf"
INVOICE = EXAMPLES / "invoices" / "thornbury.pdf"
IMPATIENT = {"outage_seconds": 0.2}


def outcomes(store):
    return {record.name: (record.status, record.revision) for record in records(store)}


def test_each_input_that_cannot_be_read_is_rejected_and_the_others_go_on(tmp_path, store):
    targets = {"loop": "loop", "dangling": "nowhere", "device": "/dev/zero", "bad-sector": "/proc/self/mem"}
    for name, target in targets.items():
        (tmp_path / name).symlink_to(target)
    bad = [tmp_path / name for name in targets]

    summary = ingest([*bad, SUPPLY], store, schema="none")

    assert outcomes(store) == dict.fromkeys(targets, ("rejected", 1)) | {SUPPLY.name: ("accepted", 1)}
    assert {code for record in records(store) for code in codes(record)} == {"unreadable_file"}
    assert "symbolic links" in Store(store).record("loop").issues[0].message
    assert not summary.ok


@pytest.fixture(scope="module")
def good_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("good")
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.write(SUPPLY, "a.pdf")
    word_file(folder / "a.docx", paragraph("The parties agree."))
    saved(make.scanned(Invoice(3).pdf()), folder / "scan.pdf")
    return folder


@pytest.mark.parametrize(
    ("reader", "name", "cause"),
    [
        (short_readers.without_disk, "a.zip", "File too large"),
        (short_readers.without_disk, "a.docx", "File too large|temporary directory"),
        (short_readers.without_handles, "scan.pdf", "Too many open files"),
        (short_readers.without_memory, "scan.pdf", "memory|failed to map"),
    ],
)
def test_a_reader_short_of_something_stops_the_job_and_blames_nothing(
    good_files, store, monkeypatch, reader, name, cause
):
    with monkeypatch.context() as patch:
        patch.setattr(processes, "Reader", reader)
        with pytest.raises(OutageError, match=cause):
            ingest(good_files / name, store, schema="none")
    assert records(store) == []

    assert ingest(good_files / name, store, schema="none").ok
    assert list(outcomes(store).values()) == [("accepted", 1)]


def fail_with(number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number))

    return fail


@pytest.mark.parametrize(
    ("owner", "method", "number"),
    [(Folder, "adopt", errno.EACCES), (Folder, "write", errno.ENOSPC), (Contract, "read", errno.EMFILE)],
)
def test_a_fault_at_any_stage_stops_a_job_with_its_cause(store, monkeypatch, owner, method, number):
    with monkeypatch.context() as patch:
        patch.setattr(owner, method, fail_with(number))
        with pytest.raises(OutageError, match=os.strerror(number)):
            ingest(SUPPLY, store, settings=lenient(limits=IMPATIENT))
    assert records(store) == []

    ingest(SUPPLY, store)
    assert outcomes(store) == {SUPPLY.name: ("accepted", 1)}


def test_read_raises_for_a_full_temp_folder(monkeypatch):
    monkeypatch.setattr(Folder, "adopt", fail_with(errno.ENOSPC))

    with pytest.raises(OutageError, match=r"temp folder.*No space left"):
        pagemill.read(SUPPLY)


def test_a_store_that_is_gone_is_not_made_anew(tmp_path, store, monkeypatch):
    scratch = Folder.scratch

    def unmount_first(folder):
        if store.exists():
            store.rename(tmp_path / "away")
        return scratch(folder)

    with monkeypatch.context() as patch:
        patch.setattr(Folder, "scratch", unmount_first)
        with pytest.raises(OutageError, match="No such file"):
            ingest(SUPPLY, store, settings=lenient(limits=IMPATIENT))

    assert not store.exists()
    assert records(tmp_path / "away") == []


@pytest.fixture(scope="module")
def bucket_server():
    with refusing_bucket() as server, pytest.MonkeyPatch.context() as patch:
        variables = dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "test")
        for name, value in (variables | {"AWS_ENDPOINT_URL": server.url, "AWS_EC2_METADATA_DISABLED": "true"}).items():
            patch.setenv(name, value)
        patch.setattr(S3FileSystem, "cachable", False)
        s3.filesystem.cache_clear()
        yield server
        s3.filesystem.cache_clear()


@pytest.fixture
def bucket(bucket_server):
    objects = {f"in/{number}.pdf": page_with([f"Page {number}"]).parent.tobytes() for number in range(2)}
    vars(bucket_server).update(objects=objects, denied=set(), failure=None)
    return bucket_server


def test_a_key_that_is_denied_is_rejected_alone(bucket, store):
    bucket.denied.add("in/0.pdf")
    ingest("s3://deals/in/", store, schema="none")

    assert outcomes(store) == {"0.pdf": ("rejected", 1), "1.pdf": ("accepted", 1)}
    assert "S3 refuses it" in Store(store).record("0.pdf").issues[0].message


@pytest.mark.parametrize(
    ("is_store", "status", "code", "cause"),
    [
        (False, 403, "InvalidAccessKeyId", "credentials.*InvalidAccessKeyId"),
        (True, 400, "ExpiredToken", "credentials.*ExpiredToken"),
        (True, 404, "NoSuchBucket", "bucket deals does not exist"),
    ],
)
def test_a_bucket_that_refuses_everything_stops_the_job_and_blames_nothing(
    bucket, store, postgres, monkeypatch, is_store, status, code, cause
):
    inputs = "s3://deals/in/0.pdf"
    settings = lenient(limits=IMPATIENT)
    if is_store:
        inputs, store = SUPPLY, "s3://deals/store"
        settings = lenient(limits=IMPATIENT, catalog=postgres.new_database())

    def expire(*arguments):
        bucket.failure = status, code
        return opened(*arguments)

    monkeypatch.setattr(admission, "opened", expire)
    with pytest.raises(OutageError, match=cause):
        ingest(inputs, store, schema="none", settings=settings)
    monkeypatch.undo()
    bucket.failure = None
    assert records(store) == []

    ingest(inputs, store, schema="none", settings=settings)
    assert list(outcomes(store).values()) == [("accepted", 1)]


def test_a_reader_that_is_killed_in_a_second_reading_changes_no_field(good_files, tmp_path, monkeypatch):
    ingest(good_files / "scan.pdf", tmp_path / "calm")
    monkeypatch.setenv("KILLED_MARK", str(tmp_path / "killed"))
    monkeypatch.setattr(processes, "Reader", short_readers.killed_in_first_second_reading)
    ingest(good_files / "scan.pdf", tmp_path / "stormy")

    assert (tmp_path / "killed").exists()
    assert records(tmp_path / "stormy")[0].fields == records(tmp_path / "calm")[0].fields


def spin(*arguments):
    while True:
        pass


def backtrack(*arguments):
    re.match(r"(a+)+$", "a" * 100 + "!")


@pytest.mark.parametrize(("hang", "is_in_thread"), [(backtrack, False), (spin, True)])
def test_an_extraction_that_hangs_fails_alone_and_is_tried_again(store, monkeypatch, hang, is_in_thread):
    ingest([SUPPLY, INVOICE], store, schema="none")  # only extraction is to meet the short deadline
    ingest(INVOICE, store)

    def run():
        ingest([SUPPLY, INVOICE], store, settings=lenient(limits={"page_seconds": 1}))

    with monkeypatch.context() as patch, ThreadPoolExecutor() as threads:
        patch.setattr(Contract, "read", hang)
        if is_in_thread:
            threads.submit(run).result()
        else:
            run()
    assert [record.status for record in records(store)] == ["failed", "accepted"]
    assert "took more than 1 seconds" in records(store)[0].issues[0].message

    ingest(SUPPLY, store)
    assert records(store)[0].status == "accepted"


def test_a_worker_that_cannot_be_interrupted_ends_itself():
    program = """
import re, threading
from pagemill.pipeline.extraction import deadline
deadline.GRACE_SECONDS = 0.1
deadline.end_process_when_stuck()
def work():
    with deadline.Deadline().of(0.1):
        re.match(r"(a+)+$", "a" * 100 + "!")
threading.Thread(target=work).start()
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)

    assert (ended.returncode, "in work" in ended.stderr) == (1, True)
