"""File systems and operating systems that pagemill refuses."""

import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from pagemill import Store, UsageError
from tests.documents import EXAMPLES
from tests.stores import ingest, lenient

SUPPLY = EXAMPLES / "contracts" / "supply-agreement.pdf"


def mount(monkeypatch, kinds):
    mounts = [SimpleNamespace(mountpoint=str(place), fstype=kind) for place, kind in kinds]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "smbfs", "afpfs", "fuse.sshfs", "macfuse"])
def test_a_sqlite_store_is_not_made_on_a_network_folder(tmp_path, monkeypatch, kind):
    mount(monkeypatch, [("/", "ext4"), (tmp_path / "share", "autofs"), (tmp_path / "share", kind)])
    (tmp_path / "link").symlink_to("share")

    with pytest.raises(UsageError, match=rf"network file system \({kind}\).*--catalog postgresql"):
        ingest(SUPPLY, tmp_path / "link" / "store")
    assert not (tmp_path / "share").exists()


def test_a_store_that_was_moved_to_a_network_folder_is_refused_unless_it_has_postgres(tmp_path, monkeypatch, postgres):
    mount(monkeypatch, [("/", "nfs"), (tmp_path / "disk", "ext4")])
    ingest(SUPPLY, tmp_path / "disk", schema="none")
    (tmp_path / "disk").rename(tmp_path / "disk2")

    with pytest.raises(UsageError, match="network file system"):
        Store(tmp_path / "disk2")
    assert ingest(SUPPLY, tmp_path / "shared", schema="none", settings=lenient(catalog=postgres.new_database())).ok


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("runpy.run_module('pagemill', run_name='__main__')", 2),
        ("try: pagemill.read('a.pdf')\nexcept pagemill.UsageError as error: sys.exit(str(error))", 1),
    ],
)
def test_another_operating_system_is_refused_before_any_library_loads(call, status):
    program = f"import runpy, sys\nsys.platform = 'win32'\nimport pagemill\n{call}"
    refused = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60)

    assert (refused.returncode, refused.stderr.count("\n")) == (status, 1)
    assert "runs on Linux and macOS" in refused.stderr
