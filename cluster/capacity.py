"""How much work a job is, how long it takes, and how many actors each pool needs for it."""

import math
import os
from typing import NamedTuple

from pagemill.pipeline.types.settings import Rates

# Each core has room for an actor of either pool, so whichever has work keeps it busy.
CPUS_PER_ACTOR = 0.5
MAX_ACTORS_PER_GPU = 16  # assumed, not measured: each holds a CUDA context
STARTING_SECONDS = 2  # an actor that would get less work than this is not worth starting
WITHOUT_FIELDS = 0.15  # of extraction's time, for a record that is only a manifest

# No benchmark stands behind these defaults. pagemill has never run on a GPU or on the vision tier's weights.
ASSUMED_RATES = ("gpu", "gpu_feeding", "vision")


class Machines(NamedTuple):
    cores: float
    gpus: float = 0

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
            "driver": self.pages * rates.driver,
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
        bounds = {"cores": sum(work.values()) / machines.cores, "driver": work["driver"]}
        if machines.gpus:
            bounds["gpus"] = self.pages * self.scan_share * rates.gpu / machines.gpus
        return bounds

    def seconds(self, rates: Rates, machines: Machines) -> float:
        """For a whole job on Ray."""
        return rates.start + max(self.bounds(rates, machines).values())

    def is_worth_a_cluster(self, rates: Rates, machines: Machines) -> bool:
        return self.seconds(rates, machines) < sum(self.work(rates).values())


ONE_SCAN = Mix(documents=0, pages=1, scan_share=1)


class PoolSize(NamedTuple):
    """A pool starts with `initial` actors and may grow to `maximum` if the mix shifts. Each takes `gpus`."""

    initial: int
    maximum: int
    gpus: float = 0


class PoolSizes(NamedTuple):
    cpu: PoolSize
    ocr: PoolSize


def size_pools(machines: Machines, mix: Mix, rates: Rates) -> PoolSizes:
    """Share the cores in proportion to each pool's work, rounding up so that no core idles."""
    cores = max(1, math.floor(machines.cores))
    gpus = math.floor(machines.gpus)
    work = mix.pool_work(rates, on_gpu=bool(gpus))

    def actors_for(seconds: float) -> int:
        in_proportion = math.ceil(cores * seconds / max(work.cpu + work.ocr, 1e-9))
        worth_starting = math.ceil(seconds / STARTING_SECONDS)
        return min(cores, in_proportion, worth_starting)

    cpu = PoolSize(initial=max(1, actors_for(work.cpu)), maximum=cores)
    if not gpus:
        return PoolSizes(cpu, ocr=PoolSize(initial=actors_for(work.ocr), maximum=cores))
    # By the assumed rates one core cannot keep a GPU busy, so several actors share each card.
    actors_per_gpu = min(max(1, cores // gpus), MAX_ACTORS_PER_GPU)
    gpu_share = math.floor(1000 / actors_per_gpu) / 1000
    maximum = actors_per_gpu * gpus
    return PoolSizes(cpu, ocr=PoolSize(min(actors_for(work.ocr), maximum), maximum, gpu_share))
