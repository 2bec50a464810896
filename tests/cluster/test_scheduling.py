"""The capacity model and the driver's use of its pools."""

import asyncio
import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from examples import make
from pagemill import Settings, Store, ingest, retry
from pagemill.cluster import capacity, dedicated
from pagemill.cluster.capacity import Host, Machines, Mix, size_pools
from pagemill.cluster.rows import receipt_rows, receipts_in, task_rows, tasks_in
from pagemill.cluster.survey import survey
from pagemill.cluster.task_queue import ALL_LANES, Appetite, Lane, Queued, TaskQueue
from pagemill.pipeline.doctypes.own.schema_files import load_schema
from pagemill.pipeline.extraction.lessons import Lesson, Spot
from pagemill.pipeline.jobs.tasks import Admit, Brief, Extract, Failed, Read, Receipt, StoredPages, WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.processes import isolated_reader
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.logs import LogLine
from pagemill.pipeline.types.record import Field
from pagemill.pipeline.types.settings import Policy, Rates
from pagemill.serve.turns import Turns
from tests.documents import EXAMPLES, SENTENCES, codes, from_text, saved

RATES = Rates(intake=0, native=0.005, ocr=0.2, careful=0, extraction=0.005)
DOCUMENT = Document("id", "a.pdf", page_count=3)


def test_without_gpus_one_pool_has_every_core_and_a_small_job_starts_few_of_its_actors():
    large, small = (size_pools(Machines(64), Mix(3, pages, 0.5), RATES) for pages in (100_000, 30))

    assert (large.cpu.workers, large.cpu.initial, large.gpu.workers) == (64, 64, 0)
    assert (small.cpu.workers, small.cpu.initial) == (64, 2)


@pytest.mark.parametrize(
    ("machines", "actors"),
    [(Machines(16, 1), 12), (Machines(12, 4), 8), (Machines(64, 1), 16), (Machines(64, 1, 4), 4), (Machines(1, 2), 2)],
)
def test_actors_share_the_gpus_and_the_cpu_pool_has_the_other_cores(machines, actors):
    cpu, gpu = size_pools(machines, Mix(1000, 100_000, 1), RATES)

    assert (cpu.gpus, cpu.workers, gpu.workers) == (0, max(1, machines.cores - actors), actors)
    assert 0.98 * machines.gpus < gpu.workers * gpu.gpus <= machines.gpus


@pytest.mark.parametrize(
    ("mix", "machines", "host"),
    [
        (Mix(7, 8, 0.4), Machines(8), Host.THREADS),
        (Mix(100, 1000, 0), Machines(8), Host.PROCESSES),  # threads would extract on one core
        (Mix(100, 1000, 1), Machines(2), Host.PROCESSES),
        (Mix(100, 1000, 1), Machines(64), Host.RAY),
        (Mix(1000, 10_000, 1), Machines(2), Host.RAY),
        (Mix(100, 1000, 1), Machines(2, gpus=1), Host.RAY),
    ],
)
def test_a_job_runs_where_it_is_quickest_unless_it_is_long(mix, machines, host):
    assert mix.host(RATES, machines) is host


@pytest.mark.parametrize(
    ("files", "is_limited"),
    [
        ({"cpu.max": "50000 100000"}, True),
        ({"cpu.max": "max 100000"}, False),
        ({"cpu/cpu.cfs_quota_us": "100000", "cpu/cpu.cfs_period_us": "100000"}, True),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_a_container_has_only_the_cores_of_its_quota(tmp_path, monkeypatch, files, is_limited):
    (tmp_path / "cpu").mkdir()
    for name, content in files.items():
        (tmp_path / name).write_text(f"{content}\n")
    monkeypatch.setattr(capacity, "CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)

    assert Machines.here().cores == (1 if is_limited else 64)


def test_a_small_folder_is_read_without_ray_and_shows_only_the_summary(store):
    program = "import sys, pagemill.cli\ntry: pagemill.cli.main()\nfinally: print('ray' in sys.modules)"
    line = [sys.executable, "-c", program, "ingest", EXAMPLES / "ordered", "--store", store]
    done = subprocess.run(line, capture_output=True, text=True)

    assert done.stdout == "False\n"
    assert [line.partition(":")[0] for line in done.stderr.splitlines()] == ["Records", "Pages read", "Report"]


def batches_of(queue, count, lanes=ALL_LANES):
    return [[one.task for one in queue.take(Appetite(lanes, 1, 2), threading.Event())] for _ in range(count)]


def test_tenants_take_turns_however_much_one_of_them_has_waiting():
    queue = TaskQueue()
    queue.put(Queued(Admit(number, "", "flooding"), 1) for number in range(800))
    queue.put(Queued(Admit(number, "", tenant), 1) for number, tenant in enumerate(["second", "third"]))

    turns = [{task.tenant for task in batch} for batch in batches_of(queue, 4)]
    assert turns == [{"flooding"}, {"second"}, {"third"}, {"flooding"}]


def test_native_work_goes_ahead_of_scans_which_are_all_that_a_gpu_takes():
    scans = [Read(DOCUMENT, (number,), True, "a") for number in range(20)]
    admit = Admit(1, "", "a")
    queue = TaskQueue()
    queue.put([*(Queued(scan, 1) for scan in scans), Queued(admit, 1)])

    assert batches_of(queue, 1, [Lane.SCAN]) == [scans[:2]]
    assert batches_of(queue, 1) == [[admit, scans[2]]]


def test_a_task_that_failed_gets_a_batch_to_itself():
    queue = TaskQueue()
    queue.put(Queued(Admit(number, "", "a"), 0.01, is_alone=number == 2) for number in range(5))

    assert [[task.input_id for task in batch] for batch in batches_of(queue, 3)] == [[0, 1], [2], [3, 4]]


def test_a_batch_that_keeps_killing_its_actors_comes_back_as_failed_tasks(store, monkeypatch):
    from pagemill.cluster import actors

    for process_wide in ("hide_unclaimed_gpus", "keep_blocks_whole"):
        monkeypatch.setattr(actors, process_wide, lambda: None)
    monkeypatch.setattr(actors, "DedicatedWorker", lambda *_: SimpleNamespace(run=sys.exit))
    kept = {}
    ray_store = SimpleNamespace(_internal_kv_get=kept.get, _internal_kv_put=kept.__setitem__, _internal_kv_del=kept.pop)
    monkeypatch.setattr(actors, "internal_kv", ray_store)
    store.mkdir()
    actor = actors.PoolActor(WorkerConfig(str(store), Settings()), "pool", shares_scans=False)
    batch = task_rows(1, [Admit(1, "", "a"), Admit(2, "", "a")])

    with monkeypatch.context() as patch:
        patch.setattr(ray_store, "_internal_kv_del", lambda key: None)  # an actor that is killed clears nothing up
        for _ in range(dedicated.MAX_DEATHS):
            with pytest.raises(SystemExit):
                actor(batch)
    _, receipts = receipts_in(actor(batch))

    assert ([receipt.result for receipt in receipts], kept) == ([Failed("Its worker keeps dying.")] * 2, {})


def test_a_replica_takes_tenants_in_turn_and_bulk_work_last():
    order = []

    async def arrive():
        turns, thread = Turns(), asyncio.Lock()

        async def batch(tenant):
            async with turns.of(tenant, is_bulk=tenant == "bulk"), thread:
                order.append(tenant)
                await asyncio.sleep(0)

        await asyncio.gather(*map(batch, ["a", "bulk", "a", "a", "b"]))

    asyncio.run(arrive())
    assert order == ["a", "b", "a", "a", "bulk"]


def test_a_short_document_takes_one_task_and_tasks_and_receipts_survive_as_arrow_rows(tmp_path, store):
    brief = Brief(
        load_schema(EXAMPLES / "vendor-review.yaml", Policy()), [Lesson("total", "1", "v", Spot("x", 0.1, 0))]
    )
    long = saved(from_text("\n\n".join(SENTENCES * 900)), tmp_path / "long.pdf")
    paths = [EXAMPLES / "contracts" / "supply-agreement.pdf", long, tmp_path / "absent.pdf"]
    tasks = [Admit(number, path.as_uri(), "default", brief=brief) for number, path in enumerate(paths)]
    store.mkdir()
    worker = Worker(WorkerConfig(str(store), Settings()))
    receipts = [*worker.run(tasks), Receipt(Failed("why"), logs=[LogLine("pagemill", 10, "line")])]
    worker.readers.close()
    short, long, absent, _ = (receipt.result for receipt in receipts)
    assert (short.extracted.record.schema, long.read, absent.rejection.code) == (
        "vendor_review",
        None,
        "unreadable_file",
    )

    stored = StoredPages.of(short.document, short.read.pages)
    tasks += [
        Read(DOCUMENT, (1, 2), True, "a"),
        Extract(stored, "a", brief, (stored,), {"a": Field(status="not_found")}),
    ]
    rows = task_rows(7, tasks)
    assert (rows.num_rows, tasks_in(rows)) == (5, (7, tasks))
    assert as_lists(receipts_in(receipt_rows(7, receipts))) == as_lists((7, receipts))
    assert tasks_in(task_rows(0, [])) == receipts_in(receipt_rows(0, [])) == (0, [])


def as_lists(value):
    return list(map(as_lists, value)) if isinstance(value, tuple | list) else value


def test_the_survey_counts_pages_and_the_share_of_scans(tmp_path):
    mixed = from_text("native")
    mixed.insert_pdf(make.scanned(from_text("scanned")))
    paths = [saved(mixed, tmp_path / "mixed.pdf"), saved(from_text("text"), tmp_path / "native.pdf")]
    reader = isolated_reader(Settings())

    assert survey([path.as_uri() for path in paths], 2, reader)[:3] == pytest.approx((2, 3, 1 / 3))
    reader.close()


@pytest.mark.parametrize("stage", ["_read", "_extract"])
def test_what_keeps_failing_is_set_aside_with_its_cause_and_can_be_retried(tmp_path, store, monkeypatch, stage):
    paths, real = (
        [saved(from_text(name), tmp_path / f"{name}.pdf") for name in ("good", "once", "bad")],
        getattr(Worker, stage),
    )
    failures = {"once.pdf": 2, "bad.pdf": 99}

    def flaky(self, task):
        name = (task.document if stage == "_read" else task.stored.document).name
        if failures.get(name):
            failures[name] -= 1
            raise MemoryError("no room")
        return real(self, task)

    with monkeypatch.context() as patch:
        patch.setattr(Worker, stage, flaky)
        patch.setattr("pagemill.pipeline.jobs.worker.was_short", lambda result: False)  # a group has no `_read`
        summary = ingest(paths, store, schema="none")

    bad = Store(store).record("bad.pdf")
    assert (summary.statuses, failures["bad.pdf"], Store(store).status().set_aside) == (
        {"accepted": 2, "failed": 1},
        95,  # once in its admission, and three times by itself
        1,
    )
    assert (codes(bad), [line.status for line in bad.coverage.pages]) == (["set_aside"], ["failed"])
    assert "MemoryError: no room" in Store(store).report()

    assert retry(store).statuses == {"accepted": 1}
    assert Store(store).status()[::5] == ({"accepted": 3}, 0)
    assert len(Store(store).record("bad.pdf").sources) == 1
