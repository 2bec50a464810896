"""The capacity model and the driver's use of its pools."""

import pytest

from examples import make
from pagemill import Settings
from pagemill.cluster.capacity import Mix, StageSeconds, is_worth_a_cluster, size_pools
from pagemill.cluster.driver import Delivery, Driver
from pagemill.cluster.pools import InProcess, Pool
from pagemill.cluster.survey import survey
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.store.database import open_catalog
from pagemill.pipeline.tasks import Job, Read
from pagemill.pipeline.worker import Worker
from tests.documents import from_text, saved

SECONDS = StageSeconds(intake=0, native=0.005, ocr=0.2, extraction=0.005)


@pytest.mark.parametrize(
    ("cores", "scan_share", "cpu", "ocr"),
    [(16, 0, 16, 0), (16, 1, 1, 16), (16, 0.05, 8, 8), (2, 0.4, 1, 2), (1, 0.4, 1, 1)],
)
def test_pools_start_in_proportion_to_their_work_and_either_may_take_every_core(cores, scan_share, cpu, ocr):
    assert size_pools(cores, Mix(1000, 100_000, scan_share), SECONDS) == ((cpu, cores), (ocr, cores))


def test_a_small_job_starts_few_actors_or_no_cluster():
    assert size_pools(64, Mix(3, 30, 0.5), SECONDS) == ((1, 64), (2, 64))
    assert not is_worth_a_cluster(Mix(1, 10, 1), SECONDS)
    assert is_worth_a_cluster(Mix(1, 2000, 0), SECONDS)


class SlowScans(InProcess):
    """OCR batches finish only when nothing else is left."""

    def __init__(self, worker):
        super().__init__(worker)
        self.ocr_tasks = []

    def submit(self, pool, batch):
        self.ocr_tasks += batch if pool is Pool.OCR else []
        super().submit(pool, batch)
        self._batches = type(self._batches)(sorted(self._batches, key=lambda entry: entry[0] is Pool.OCR))


def test_the_ocr_pool_sees_only_scans_and_native_documents_do_not_wait_for_it(tmp_path, store):
    mixed = from_text("native")
    mixed.insert_pdf(make.scanned(from_text("scanned")))
    paths = [
        saved(mixed, tmp_path / "mixed.pdf"),
        *(saved(from_text(f"text {n}"), tmp_path / f"{n}.pdf") for n in range(30)),
    ]
    job, seen = Job(store, "default", Schema("none"), Settings()), []
    engine, worker = open_catalog(store, create=True), Worker(job)
    pools = SlowScans(worker)
    Driver(job, Delivery(paths, {}), engine, pools, SECONDS).run(
        lambda now: seen.append((now.statuses.total(), now.pages["ocr"]))
    )

    assert [(type(task), task.pages) for task in pools.ocr_tasks] == [(Read, (2,))]
    assert (30, 0) in seen
    assert seen[-1] == (31, 1)
    assert survey(paths[:2], worker.reader) == pytest.approx((2, 3, 1 / 3))
    worker.reader.close()
