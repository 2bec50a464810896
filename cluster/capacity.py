"""How much work a job is, and how many actors each pool needs for it."""

import math
from typing import NamedTuple


class StageSeconds(NamedTuple):
    """Seconds of one core: a file for intake, a page for the rest. The defaults are rounded from docs/benchmarks.md."""

    intake: float = 0.004
    native: float = 0.005
    ocr: float = 0.2
    extraction: float = 0.005


class Mix(NamedTuple):
    documents: int
    pages: float
    scan_share: float

    def cpu_seconds(self, seconds: StageSeconds) -> float:
        """Every page is routed in the CPU pool, whoever reads it in the end."""
        return self.documents * seconds.intake + self.pages * (seconds.native + seconds.extraction)

    def ocr_seconds(self, seconds: StageSeconds) -> float:
        return self.pages * self.scan_share * seconds.ocr


class PoolSize(NamedTuple):
    """A pool starts with `initial` actors and may grow to `most` if the mix turns out otherwise."""

    initial: int
    most: int


class PoolSizes(NamedTuple):
    cpu: PoolSize
    ocr: PoolSize


# Each core has room for an actor of either pool, so whichever has work keeps it busy.
CPUS_AN_ACTOR = 0.5
STARTING_SECONDS = 2  # an actor that would get less work than this is not worth starting
RAY_SECONDS = 10  # nor is Ray, for a job smaller than this


def size_pools(cores: float, mix: Mix, seconds: StageSeconds) -> PoolSizes:
    """Share the cores in proportion to each pool's work, rounding up so that no core idles."""
    most = max(1, math.floor(cores))
    work = mix.cpu_seconds(seconds), mix.ocr_seconds(seconds)
    wanted = (min(math.ceil(most * own / max(sum(work), 1e-9)), math.ceil(own / STARTING_SECONDS)) for own in work)
    cpu, ocr = (PoolSize(min(count, most), most) for count in wanted)
    return PoolSizes(cpu._replace(initial=max(1, cpu.initial)), ocr)


def is_worth_a_cluster(mix: Mix, seconds: StageSeconds) -> bool:
    return mix.cpu_seconds(seconds) + mix.ocr_seconds(seconds) > RAY_SECONDS
