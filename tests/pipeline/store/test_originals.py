"""An original is whole and on the disk before the catalog is told of it."""

import errno
import io
import os
import subprocess
import sys
import time

import pytest

from pagemill.pipeline.store.files import Files
from pagemill.pipeline.store.scratch import ScratchFiles

CONTENT = b"a contract"
AFTER_THE_MAIN_THREAD = """
import io, sys, threading
from pagemill.pipeline.store.files import Files

def keep():
    threading.main_thread().join()
    files = Files(sys.argv[1])
    with files.syncing_meanwhile():
        kept = files.keep_original("default", "a.pdf", lambda: io.BytesIO(b"a contract"), 100)
    print(files.original(kept.document).read_text())

threading.Thread(target=keep).start()
"""


def keep(files):
    return files.keep_original("default", "a.pdf", lambda: io.BytesIO(CONTENT), max_bytes=100)


@pytest.fixture
def files(tmp_path):
    return Files(str(tmp_path))


@pytest.fixture
def synced(monkeypatch):
    """The inode of each file that a slow disk has synced."""
    inodes = []

    def fsync(descriptor):
        time.sleep(0.02)
        inodes.append(os.fstat(descriptor).st_ino)

    monkeypatch.setattr(os, "fsync", fsync)
    return inodes


def break_the_disk(monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", fsync)


def test_an_original_is_synced_by_the_end_of_its_batch(files, synced):
    with files.syncing_meanwhile():
        document = keep(files).document

    assert synced == [files.original(document).stat().st_ino]


def test_an_original_that_a_power_cut_has_damaged_is_written_again(files):
    original = files.original(keep(files).document)
    original.write_bytes(bytes(len(CONTENT)))

    assert not keep(files).was_stored
    assert original.read_bytes() == CONTENT


def test_a_new_original_whose_sync_has_failed_is_written_again(files, monkeypatch):
    break_the_disk(monkeypatch)
    with pytest.raises(OSError, match="Input/output"), files.syncing_meanwhile():
        keep(files)
    monkeypatch.undo()

    assert not keep(files).was_stored


def test_a_failed_sync_does_not_cost_the_store_an_original_that_it_had(files, monkeypatch):
    document = keep(files).document
    break_the_disk(monkeypatch)
    with pytest.raises(OSError, match="Input/output"), files.syncing_meanwhile():
        keep(files)

    assert files.has_original(document)


def test_a_thread_keeps_originals_after_the_main_thread_has_ended(tmp_path):
    ended = subprocess.run([sys.executable, "-c", AFTER_THE_MAIN_THREAD, tmp_path], capture_output=True, check=True)

    assert (ended.stdout.strip(), ended.stderr) == (CONTENT, b"")


def test_a_call_without_a_store_waits_for_no_disk(tmp_path, synced):
    files = ScratchFiles(str(tmp_path))
    with files.syncing_meanwhile():
        keep(files)
    keep(files)

    assert synced == []
