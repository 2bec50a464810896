"""Jobs on real Ray clusters."""

import os
import shutil
import socket
import sys
from contextlib import suppress

import psutil
import pymupdf
import pytest
import ray

from examples import make
from pagemill import Store, ingest
from pagemill.cluster.capacity import Host
from pagemill.cluster.placement import Placement
from pagemill.cluster.task_queue import Lane, TaskQueue
from tests.documents import EXAMPLES, SENTENCES, from_text, saved, values
from tests.servers import until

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
    yield ray.init("local", num_cpus=2, num_gpus=1, include_dashboard=False)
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
    done = command(
        "ingest", folder, "--store", store, "--gpus", 0, preexec_fn=lambda: os.sched_setaffinity(0, one_core)
    )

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
    return [process for process in psutil.Process().children(recursive=True) if "ray::MapWorker" in title_of(process)]


def title_of(process):
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline())
    return ""


def test_killing_every_actor_in_mid_job_loses_nothing(cluster, folder, store):
    killed = []

    def kill_once(summary):
        if summary.pages and not killed:
            killed.extend(pool_actors())
            for actor in killed:
                actor.kill()

    ingest(folder, store, address=Placement(bulk=True, gpus=0), on_progress=kill_once)

    assert killed
    assert ray.is_initialized()
    check_complete(store)


def test_cpu_and_gpu_actors_take_scans_from_one_job_and_only_the_latter_see_the_gpu(
    cluster, tmp_path, store, monkeypatch
):
    """The GPU is only one of Ray's numbers, so ONNX Runtime reads for both."""
    path = saved(make.scanned(from_text(SENTENCES[0])), tmp_path / "one.pdf")
    scans = pymupdf.open()
    for _ in range(42):
        scans.insert_pdf(pymupdf.open(path))
    batches = {"cpu": [], "gpu": []}
    devices = set()
    take = TaskQueue.take

    def taking_in_turns(queue, appetite, stop):
        """Neither may be through with all the scans before the other has started."""
        own, other = ("gpu", "cpu") if appetite.lanes == [Lane.SCAN] else ("cpu", "gpu")
        until(lambda: batches[other] or not batches[own])
        batch = take(queue, appetite, stop)
        if scanned := sum(len(one.task.pages) for one in batch if one.lane is Lane.SCAN):
            batches[own].append(scanned)
            readers = [child for actor in pool_actors() for child in actor.children()]
            devices.update(reader.environ().get("CUDA_VISIBLE_DEVICES") for reader in readers)
        return batch

    monkeypatch.setattr(TaskQueue, "take", taking_in_turns)
    summary = ingest(saved(scans, tmp_path / "scans.pdf"), store, schema="none", address=Placement(host=Host.RAY))

    assert summary.pages == {"ocr": 42}
    assert batches["cpu"]
    assert batches["gpu"][0] > 20
    assert devices == {"", "0"}
