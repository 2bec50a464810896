"""The capacity model and the driver's use of its pools."""

import pytest

from examples import make
from pagemill import Settings, Store, ingest, retry
from pagemill.cluster import job
from pagemill.cluster.capacity import Machines, Mix, size_pools
from pagemill.cluster.pools import InProcess, Pool
from pagemill.cluster.survey import survey
from pagemill.pipeline.jobs.tasks import Read
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.reading.processes import isolated_reader
from pagemill.pipeline.types.settings import Rates
from tests.documents import codes, from_text, saved

RATES = Rates(intake=0, native=0.005, ocr=0.2, careful=0, extraction=0.005)


@pytest.mark.parametrize(
    ("cores", "scan_share", "cpu", "ocr"),
    [(16, 0, 16, 0), (16, 1, 1, 16), (16, 0.05, 8, 8), (2, 0.4, 1, 2), (1, 0.4, 1, 1)],
)
def test_pools_start_in_proportion_to_their_work_and_either_may_take_every_core(cores, scan_share, cpu, ocr):
    assert size_pools(Machines(cores), Mix(1000, 100_000, scan_share), RATES) == ((cpu, cores, 0), (ocr, cores, 0))


@pytest.mark.parametrize(("cores", "gpus", "actors"), [(16, 1, 16), (12, 4, 12), (64, 1, 16), (1, 2, 2)])
def test_ocr_actors_share_the_gpus_and_never_ask_for_more_than_there_are(cores, gpus, actors):
    cpu, ocr = size_pools(Machines(cores, gpus), Mix(1000, 100_000, 1), RATES)

    assert (cpu.gpus, ocr.maximum) == (0, actors)
    assert 0.98 * gpus < ocr.maximum * ocr.gpus <= gpus


def test_a_small_job_starts_few_actors_or_no_cluster():
    assert size_pools(Machines(64), Mix(3, 30, 0.5), RATES) == ((1, 64, 0), (2, 64, 0))
    assert not Mix(1, 10, 1).is_worth_a_cluster(RATES, Machines(8))
    assert Mix(1, 2000, 0).is_worth_a_cluster(RATES, Machines(8))


def test_the_ocr_pool_sees_only_scans_and_native_documents_do_not_wait_for_it(tmp_path, store, monkeypatch):
    ocr_tasks, seen = [], []

    class SlowScans(InProcess):
        """OCR batches finish only when nothing else is left."""

        def submit(self, pool, batch):
            ocr_tasks.extend(batch if pool is Pool.OCR else [])
            super().submit(pool, batch)
            self._batches = type(self._batches)(sorted(self._batches, key=lambda entry: entry[0] is Pool.OCR))

    monkeypatch.setattr(job, "InProcess", SlowScans)
    mixed = from_text("native")
    mixed.insert_pdf(make.scanned(from_text("scanned")))
    paths = [
        saved(mixed, tmp_path / "mixed.pdf"),
        *(saved(from_text(f"text {n}"), tmp_path / f"{n}.pdf") for n in range(30)),
    ]
    ingest(paths, store, schema="none", on_progress=lambda now: seen.append((now.statuses.total(), now.pages["ocr"])))

    assert [(type(task), task.pages) for task in ocr_tasks] == [(Read, (2,))]
    assert (30, 0) in seen
    assert seen[-1] == (31, 1)
    reader = isolated_reader(Settings())
    assert survey([path.as_uri() for path in paths[:2]], 2, reader)[:3] == pytest.approx((2, 3, 1 / 3))
    reader.close()


@pytest.mark.parametrize("stage", ["_read", "_extract"])
def test_what_keeps_failing_is_set_aside_with_its_cause_and_can_be_retried(tmp_path, store, monkeypatch, stage):
    paths, real = (
        [saved(from_text(name), tmp_path / f"{name}.pdf") for name in ("good", "once", "bad")],
        getattr(Worker, stage),
    )
    failures = {"once.pdf": 1, "bad.pdf": 99}

    def flaky(self, task):
        name = (task.document if stage == "_read" else task.stored.document).name
        if failures.get(name):
            failures[name] -= 1
            raise MemoryError("no room")
        return real(self, task)

    with monkeypatch.context() as patch:
        patch.setattr(Worker, stage, flaky)
        summary = ingest(paths, store, schema="none")

    bad = Store(store).record("bad.pdf")
    assert (summary.statuses, failures["bad.pdf"], Store(store).status().set_aside) == (
        {"accepted": 2, "failed": 1},
        96,
        1,
    )
    assert (codes(bad), [line.status for line in bad.coverage.pages]) == (["set_aside"], ["failed"])
    assert "MemoryError: no room" in Store(store).report()

    assert retry(store).statuses == {"accepted": 1}
    assert Store(store).status()[::5] == ({"accepted": 3}, 0)
    assert len(Store(store).record("bad.pdf").sources) == 1
