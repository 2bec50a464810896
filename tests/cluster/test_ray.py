"""Jobs on real Ray clusters."""

import os
import shutil
import socket
import sys

import psutil
import pytest
import ray

from examples import make
from pagemill import Store, ingest
from tests.documents import EXAMPLES, SENTENCES, from_text, saved, values

ANNEX = "\n\n".join(SENTENCES * 900)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The examples, a file long enough for several page ranges, one with both kinds of page, and a bad one."""
    folder = shutil.copytree(EXAMPLES / "contracts", tmp_path_factory.mktemp("input") / "contracts")
    saved(from_text(ANNEX), folder / "deep" / "long.pdf")
    mixed = make.typeset(make.SUPPLY)
    mixed.insert_pdf(make.scanned(from_text(SENTENCES[2])), start_at=1)
    saved(mixed, folder / "mixed.pdf")
    (folder / "notes.txt").write_text("not a document")
    (folder / ".DS_Store").write_text("junk")
    return folder


@pytest.fixture(scope="module")
def cluster():
    yield ray.init("local", num_cpus=2, include_dashboard=False)
    ray.shutdown()


def check_complete(store):
    records = {record.name: record for record in Store(store).records(everything=True)}
    pages = list(Store(store).pages("long.pdf"))

    assert len(records) == 7
    assert records["notes.txt"].status == "rejected"
    assert [line.route for line in records["mixed.pdf"].coverage.pages] == ["native", "ocr", "native"]
    assert len(pages) > 64
    assert " ".join(page["text"] for page in pages).split() == ANNEX.split()
    assert values(records["nda-scanned.pdf"])["agreement_date"] == "2026-09-15"
    assert values(records["prestation-scanned.pdf"])["contract_value"] == {"amount": "86400.00", "currency": "EUR"}


@pytest.mark.skipif(sys.platform != "linux", reason="pins the command to one core")
def test_the_command_starts_its_own_ray_and_needs_only_one_core(command, folder, store):
    one_core = {min(os.sched_getaffinity(0))}
    done = command("ingest", folder, "--store", store, preexec_fn=lambda: os.sched_setaffinity(0, one_core))

    assert (done.returncode, done.stdout) == (1, "")
    assert "notes.txt: The file is not a PDF" in done.stderr
    check_complete(store)


def test_the_command_joins_a_running_cluster_and_shows_its_workers_log(cluster, command, store):
    inputs = EXAMPLES / "contracts" / "supply-*.pdf"
    done = command("ingest", inputs, "--store", store, "--address", cluster["gcs_address"], "-vv")

    assert done.returncode == 0, done.stderr
    assert Store(store).status().documents == {"accepted": 1}
    assert "pipeline.jobs.worker: Starting the extraction of document" in done.stderr


def test_an_address_where_nothing_listens_is_refused_at_once(command, store):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        done = command(
            "ingest", EXAMPLES / "contracts", "--store", store, "--address", f"127.0.0.1:{unused.getsockname()[1]}"
        )

    assert done.returncode == 2
    assert "No Ray cluster answers" in done.stderr


def pool_actors():
    return [
        process
        for process in psutil.Process().children(recursive=True)
        if "ray::MapWorker" in " ".join(process.cmdline())
    ]


def test_killing_every_actor_in_mid_job_loses_nothing(cluster, folder, store):
    killed = []

    def kill_once(summary):
        if summary.pages and not killed:
            killed.extend(pool_actors())
            for actor in killed:
                actor.kill()

    ingest(folder, store, on_progress=kill_once)

    assert killed
    assert ray.is_initialized()
    check_complete(store)
