"""Jobs whose workers are children of the driver."""

import os
import signal
import subprocess
import sys
from contextlib import closing, suppress

import psutil
import pytest

from examples.billing import Invoice
from pagemill import OutageError, Settings, Store, ingest
from pagemill.cluster import processes
from pagemill.cluster.capacity import Host
from pagemill.cluster.placement import Placement
from pagemill.cluster.task_queue import Queued
from pagemill.pipeline.jobs.tasks import Admit, Failed, WorkerConfig
from pagemill.pipeline.types.settings import Limits
from tests.documents import saved
from tests.servers import is_alive, until

IN_PROCESSES = Placement(host=Host.PROCESSES, cores=1)
STUCK_JOB = """
import signal, sys, pagemill
from pagemill.cluster import processes
from pagemill.cluster.capacity import Host
from pagemill.cluster.placement import Placement

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job inherits it as ignored
processes._CHILD_PROGRAM = '''
import os, time
from pagemill.pipeline.jobs.worker import Worker
Worker.run = lambda *_: (os.write(2, b"at work\\\\n"), time.sleep(600))
''' + processes._CHILD_PROGRAM
try:
    pagemill.ingest(sys.argv[1], sys.argv[2], address=Placement(host=Host.PROCESSES))
except KeyboardInterrupt:
    pass
"""


@pytest.fixture
def bills(tmp_path):
    """The last is a copy of the first."""
    seeds = [1, 2, 3, 1]
    return [saved(Invoice(seed).pdf(), tmp_path / "in" / f"{number}.pdf") for number, seed in enumerate(seeds)]


def children_now():
    return psutil.Process().children(recursive=True)


def comparable(store):
    return [record.model_dump(exclude={"sources"}) for record in Store(store).records(everything=True)]


def test_a_worker_that_is_killed_is_replaced_and_the_records_are_those_of_a_small_job(bills, tmp_path, monkeypatch):
    before = set(children_now())
    ask = processes._Child._ask

    def killing(child, batch):
        monkeypatch.setattr(processes._Child, "_ask", ask)
        ask(child, [])
        child._process.kill()
        return ask(child, batch)

    monkeypatch.setattr(processes._Child, "_ask", killing)
    summary = ingest(bills, tmp_path / "processes", address=IN_PROCESSES)
    assert set(children_now()) <= before
    ingest(bills, tmp_path / "threads")

    assert (summary.statuses, summary.retries) == ({"accepted": 3, "needs_review": 1}, 0)
    assert comparable(tmp_path / "processes") == comparable(tmp_path / "threads")


def answers_from(store, settings=None):
    with closing(processes.WorkerProcesses(WorkerConfig(str(store), settings or Settings()), workers=1)) as pools:
        pools.queue.put([Queued(Admit(1, f"file://{__file__}", "default"), seconds=1)])
        return pools.take(60)


def test_a_batch_that_keeps_killing_its_workers_comes_back_as_failed(store, monkeypatch):
    ready_and_dead = "import sys, multiprocessing.connection as m\nend = m.Connection(int(sys.argv[1]))\n"
    ready_and_dead += "end.recv_bytes(), end.send(True), end.recv_bytes()"
    monkeypatch.setattr(processes, "_CHILD_PROGRAM", ready_and_dead)

    assert [answer.receipt.result for answer in answers_from(store)] == [Failed("Its worker keeps dying.")]


def test_a_worker_that_cannot_start_stops_the_job_and_no_file_is_blamed(store, monkeypatch):
    monkeypatch.setattr(processes, "_CHILD_PROGRAM", "pass")

    with pytest.raises(OutageError, match="A worker did not start"):
        answers_from(store)


def test_a_fault_that_a_worker_meets_stops_the_job_with_its_cause(store):
    with pytest.raises(OutageError, match="No such file"):
        answers_from(store, Settings(limits=Limits(outage_seconds=0.01)))


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_its_driver_and_none_says_a_word(bills, store, ending):
    line = [sys.executable, "-c", STUCK_JOB, bills[0], store]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, start_new_session=True) as driver:
        try:
            assert driver.stderr.readline() == "at work\n"
            family = psutil.Process(driver.pid).children(recursive=True)
            (os.killpg if ending is signal.SIGINT else os.kill)(driver.pid, ending)  # a terminal's Ctrl-C goes to all

            assert until(lambda: not any(map(is_alive, family)), 10)
            assert driver.stderr.read() == ""
        finally:
            with suppress(ProcessLookupError):
                os.killpg(driver.pid, signal.SIGKILL)
