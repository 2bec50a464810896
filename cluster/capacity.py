"""How much work a job is, how long it takes, and how many actors each pool needs for it."""

import math
import os
from typing import NamedTuple

from pagemill.pipeline.jobs.tasks import Admit, Admitted, Extract, Read, Receipt, Task
from pagemill.pipeline.types.settings import Rates

MAX_ACTORS_PER_GPU = 16  # assumed, not measured: each holds a CUDA context
MAX_THREADS = 8  # of a job that runs in its caller's process
STARTING_SECONDS = 2  # an actor that would get less work than this is not worth starting
THREAD_SECONDS = 0.5  # nor is a thread's reader
LONG_JOB_SECONDS = 30  # from here on, Ray's start is a small price for workers that can die alone
WITHOUT_FIELDS = 0.15  # of extraction's time, for a record that is only a manifest

# No benchmark stands behind these defaults. pagemill has never run on a GPU or on the vision tier's weights.
ASSUMED_RATES = ("gpu", "gpu_feeding", "vision")


class Machines(NamedTuple):
    cores: float
    gpus: float = 0
    cores_beside_gpus: float | None = None  # on the same nodes; all of them, if it is not known

    @classmethod
    def here(cls) -> "Machines":
        if hasattr(os, "sched_getaffinity"):
            return cls(len(os.sched_getaffinity(0)))
        return cls(os.cpu_count() or 1)


class PoolWork(NamedTuple):
    """Seconds of a core."""

    cpu: float
    ocr: float


class Mix(NamedTuple):
    documents: float
    pages: float
    scan_share: float
    has_fields: bool = True

    def work(self, rates: Rates, on_gpu: bool = False) -> dict[str, float]:
        """Seconds of a core in each stage. Every page is routed by the native reader, whoever reads it in the end."""
        scans = self.pages * self.scan_share
        return {
            "intake": self.documents * rates.intake,
            "native": self.pages * rates.native,
            "ocr": scans * (rates.gpu_feeding if on_gpu else rates.ocr),
            "careful": scans * rates.careful,
            "vision": scans * rates.vision,
            "extraction": self.pages * rates.extraction * (1 if self.has_fields else WITHOUT_FIELDS),
            "driver": self.documents * rates.publishing + self.pages * rates.driver,
        }

    def pool_work(self, rates: Rates, on_gpu: bool = False) -> PoolWork:
        work = self.work(rates, on_gpu)
        return PoolWork(
            cpu=work["intake"] + work["native"] + work["extraction"],
            ocr=work["ocr"] + work["careful"] + work["vision"],
        )

    def bounds(self, rates: Rates, machines: Machines) -> dict[str, float]:
        """The seconds that each resource alone would need."""
        work = self.work(rates, bool(machines.gpus))
        bounds = {
            "cores": sum(work.values()) / machines.cores,
            "driver": work["driver"] + self.pages * rates.catalog,  # it waits while the catalog indexes its batch
        }
        if machines.gpus:
            bounds["gpus"] = self.pages * self.scan_share * rates.gpu / machines.gpus
        return bounds

    def seconds(self, rates: Rates, machines: Machines) -> float:
        """For a whole job on Ray."""
        return rates.start + max(self.bounds(rates, machines).values())

    def threads(self, rates: Rates, machines: Machines) -> int:
        """For a job in its caller's process."""
        work = self.work(rates)
        worth_starting = math.ceil(sum(work.values()) / THREAD_SECONDS)
        spare = 1 if work["intake"] > STARTING_SECONDS else 0  # it has the core while another waits for the disk
        return max(1, min(math.floor(machines.cores) + spare, MAX_THREADS, worth_starting))

    def seconds_in_process(self, rates: Rates, machines: Machines) -> float:
        """Its readers have a core each, but the rest shares one."""
        work = self.work(rates)
        in_one_core = work["intake"] + work["extraction"] + work["driver"]
        return max(sum(work.values()) / min(machines.cores, self.threads(rates, machines)), in_one_core)

    def is_worth_ray(self, rates: Rates, machines: Machines) -> bool:
        """On one machine."""
        return self.seconds_in_process(rates, machines) > min(self.seconds(rates, machines), LONG_JOB_SECONDS)


ONE_SCAN = Mix(documents=0, pages=1, scan_share=1)


class PoolSize(NamedTuple):
    """There is room for `workers` actors, each with `gpus`. Ray starts `initial`, and keeps to the two limits."""

    workers: int
    initial: int
    minimum: int = 1
    maximum: int | None = None
    gpus: float = 0


class PoolSizes(NamedTuple):
    cpu: PoolSize
    gpu: PoolSize


def size_pools(machines: Machines, mix: Mix, rates: Rates) -> PoolSizes:
    """An actor for each core. Those that feed GPUs get cores in proportion to their work, and the CPU pool the rest."""
    cores = max(1, math.floor(machines.cores))
    gpus = math.floor(machines.gpus)
    work = mix.pool_work(rates, on_gpu=bool(gpus))

    def worth_starting(seconds: float, most: int) -> int:
        return min(most, math.ceil(seconds / STARTING_SECONDS))

    if not gpus:
        return PoolSizes(cpu=PoolSize(cores, max(1, worth_starting(sum(work), cores))), gpu=PoolSize(0, 0))
    # By the assumed rates one core cannot keep a GPU busy, so several actors share each card.
    near_cores = min(cores, machines.cores_beside_gpus or cores)
    in_proportion = cores * work.ocr / max(sum(work), 1e-9)
    actors_per_gpu = min(max(1, math.floor(min(near_cores, in_proportion) / gpus)), MAX_ACTORS_PER_GPU)
    feeders = actors_per_gpu * gpus
    share = math.floor(1000 / actors_per_gpu) / 1000
    gpu = PoolSize(feeders, worth_starting(work.ocr, feeders), maximum=feeders, gpus=share)
    rest = max(1, cores - gpu.initial)
    return PoolSizes(PoolSize(rest, max(1, worth_starting(sum(mix.pool_work(rates)), rest)), maximum=rest), gpu)


class Pace:
    """How long a task is expected to take. What an input holds is not known before, so that follows the job."""

    MEMORY = 30  # inputs

    def __init__(self, rates: Rates, mix: Mix) -> None:
        self._rates = rates
        self._first_guess = max(sum(mix.pool_work(rates)) / max(mix.documents, 1), rates.native)
        self._input_seconds: dict[str, float] = {}  # by tenant

    def input_seconds(self, tenant: str) -> float:
        return self._input_seconds.get(tenant, self._first_guess)

    def seconds(self, task: Task) -> float:
        rates = self._rates
        match task:
            case Admit():
                return self.input_seconds(task.tenant)
            case Read():
                return len(task.pages) * (rates.ocr if task.ocr else rates.native)
            case Extract():
                share = 1 if task.brief.schema.has_fields else WITHOUT_FIELDS
                return rates.intake + task.document.page_count * rates.extraction * share

    def learn(self, task: Task, receipt: Receipt) -> None:
        """A long file counts with the pages that it brings, so that admission runs only a little ahead of reading."""
        if isinstance(result := receipt.result, Admitted):
            unread = 0 if result.read else result.document.page_count
            seconds = max(sum(receipt.seconds.values()) + unread * self._rates.native, 1e-3)
            usual = self.input_seconds(task.tenant)
            self._input_seconds[task.tenant] = usual + (seconds - usual) / self.MEMORY
