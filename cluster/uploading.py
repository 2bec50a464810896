"""Workers on other machines cannot open the driver's files, so the driver puts those in the store for them."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from pagemill.pipeline.intake.inputs import local_path
from pagemill.pipeline.jobs.admission import with_original_kept
from pagemill.pipeline.jobs.tasks import Admit, Task, WorkerConfig
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.settings import Limits

THREADS = 8


def uploaded(config: WorkerConfig, batch: list[Task]) -> list[Task]:
    limits = config.settings.limits
    files = Files(config.store, limits.outage_seconds)
    with ThreadPoolExecutor(THREADS) as threads:
        return list(threads.map(partial(_uploaded, limits, files), batch))


def _uploaded(limits: Limits, files: Files, task: Task) -> Task:
    if not isinstance(task, Admit) or local_path(task.uri) is None:
        return task
    return with_original_kept(task, limits, files)
