"""How much work a job is, how long it takes, and how many actors each pool needs for it."""

import math
import os
from typing import NamedTuple

from pagemill.pipeline.types.settings import Rates

# Each core has room for an actor of either pool, so whichever has work keeps it busy.
CPUS_AN_ACTOR = 0.5
MOST_ACTORS_A_GPU = 16  # assumed, not measured: each holds a CUDA context
STARTING_SECONDS = 2  # an actor that would get less work than this is not worth starting
WITHOUT_FIELDS = 0.15  # of extraction's time, for a record that is only a manifest

# No benchmark stands behind these defaults. pagemill has never run on a GPU or on the vision tier's weights.
ASSUMED_RATES = ("gpu", "gpu_feeding", "vision")


class Machines(NamedTuple):
    cores: float
    gpus: float = 0

    @classmethod
    def here(cls) -> "Machines":
        return cls(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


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

    def pool_work(self, rates: Rates, on_gpu: bool = False) -> tuple[float, float]:
        work = self.work(rates, on_gpu)
        return work["intake"] + work["native"] + work["extraction"], work["ocr"] + work["careful"] + work["vision"]

    def bounds(self, rates: Rates, machines: Machines) -> dict[str, float]:
        """The seconds that each resource alone would need."""
        work = self.work(rates, bool(machines.gpus))
        bounds = {"cores": sum(work.values()) / machines.cores, "driver": work["driver"]}
        return bounds | ({"gpus": self.pages * self.scan_share * rates.gpu / machines.gpus} if machines.gpus else {})

    def seconds(self, rates: Rates, machines: Machines) -> float:
        """For a whole job on Ray."""
        return rates.start + max(self.bounds(rates, machines).values())

    def is_worth_a_cluster(self, rates: Rates, machines: Machines) -> bool:
        return self.seconds(rates, machines) < sum(self.work(rates).values())


class PoolSize(NamedTuple):
    """A pool starts with `initial` actors and may grow to `most` if the mix shifts. Each takes `gpus`."""

    initial: int
    most: int
    gpus: float = 0


class PoolSizes(NamedTuple):
    cpu: PoolSize
    ocr: PoolSize


def size_pools(machines: Machines, mix: Mix, rates: Rates) -> PoolSizes:
    """Share the cores in proportion to each pool's work, rounding up so that no core idles."""
    most, gpus = max(1, math.floor(machines.cores)), math.floor(machines.gpus)
    work = mix.pool_work(rates, bool(gpus))
    cpu, ocr = (
        min(most, math.ceil(most * own / max(sum(work), 1e-9)), math.ceil(own / STARTING_SECONDS)) for own in work
    )
    if not gpus:
        return PoolSizes(PoolSize(max(1, cpu), most), PoolSize(ocr, most))
    # By the assumed rates one core cannot keep a GPU busy, so several actors share each card.
    sharing = min(max(1, most // gpus), MOST_ACTORS_A_GPU)
    share = math.floor(1000 / sharing) / 1000
    return PoolSizes(PoolSize(max(1, cpu), most), PoolSize(min(ocr, sharing * gpus), sharing * gpus, share))
