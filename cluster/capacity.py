"""How much work a job is, how long it takes, and how many actors each pool needs for it."""

import math
import os
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from pagemill.pipeline.jobs.tasks import Admit, Admitted, Extract, Read, Receipt, Task
from pagemill.pipeline.types.settings import Rates

MAX_ACTORS_PER_GPU = 16  # assumed, not measured: each holds a CUDA context
MAX_LOCAL_WORKERS = 8  # without Ray, nothing watches the machine's memory
STARTING_SECONDS = 2  # a worker's process that would get less work than this is not worth starting
THREAD_SECONDS = 0.5  # nor is a thread's reader
RAY_SECONDS = 8  # that Ray adds to a job's start
SHORT_JOB_SECONDS = 5  # a longer job gets workers that can die alone
LONG_JOB_SECONDS = 600  # and from here on, Ray's start is a small price for its care of them
WITHOUT_FIELDS = 0.15  # of extraction's time, for a record that is only a manifest

# No benchmark stands behind these defaults. pagemill has never run on a GPU or on the vision tier's weights.
ASSUMED_RATES = ("gpu", "gpu_feeding", "vision")
_CPU_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # of cgroups 2 and 1
CGROUP = Path("/sys/fs/cgroup")


class Host(StrEnum):
    """Where a job's workers run. The later ones take longer to start, and scale further."""

    THREADS = "in this process"
    PROCESSES = "in worker processes"
    RAY = "on Ray"


class Machines(NamedTuple):
    cores: float
    gpus: float = 0
    cores_beside_gpus: float | None = None  # on the same nodes; all of them, if it is not known

    @classmethod
    def here(cls) -> "Machines":
        allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return cls(min(allowed or 1, _container_cores()))


def _container_cores() -> float:
    """A container sees all the machine's cores, whatever its quota."""
    for names in _CPU_QUOTA_FILES:
        with suppress(OSError):
            quota, period = " ".join((CGROUP / name).read_text() for name in names).split()
            if quota.isdecimal():
                return math.ceil(int(quota) / int(period))
    return math.inf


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

    def host(self, rates: Rates, machines: Machines) -> Host:
        """On one machine, with no Ray running."""
        seconds = {host: self.seconds(rates, machines, host) for host in Host}
        if seconds[Host.THREADS] > SHORT_JOB_SECONDS:
            del seconds[Host.THREADS]
        if machines.gpus or min(seconds.values()) > LONG_JOB_SECONDS:
            return Host.RAY
        return min(seconds, key=seconds.__getitem__)

    def seconds(self, rates: Rates, machines: Machines, host: Host = Host.RAY) -> float:
        """For a whole job."""
        if host is Host.RAY:
            return rates.start + RAY_SECONDS + max(self.bounds(rates, machines).values())
        work = self.work(rates)
        on_all_cores = sum(work.values()) / self.local_workers(rates, machines, host)
        if host is Host.PROCESSES:
            return rates.start + max(on_all_cores, work["driver"])
        in_one_thread = work["intake"] + work["extraction"] + work["driver"]  # only the readers have cores of their own
        return max(on_all_cores, in_one_thread)

    def local_workers(self, rates: Rates, machines: Machines, host: Host) -> int:
        """How many threads or processes."""
        least_seconds = THREAD_SECONDS if host is Host.THREADS else STARTING_SECONDS
        worth_starting = math.ceil(sum(self.work(rates).values()) / least_seconds)
        return max(1, min(math.floor(machines.cores), MAX_LOCAL_WORKERS, worth_starting))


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
