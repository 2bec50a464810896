import gc
import weakref

from pagemill import Settings
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.jobs.worker import Worker


class Cycle:
    def __init__(self):
        self.itself = self


def test_what_a_batch_leaves_in_cycles_is_freed_at_its_end(tmp_path, monkeypatch):
    left = []

    def receipts(*_):
        left.append(weakref.ref(Cycle()))
        return []

    monkeypatch.setattr(Worker, "_receipts", receipts)
    gc.disable()
    try:
        Worker(WorkerConfig(str(tmp_path), Settings())).run([])
        assert left[0]() is None
    finally:
        gc.enable()
