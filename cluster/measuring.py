"""Measure the stages' rates by running a sample of the user's own files as a real job."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from pagemill.cluster.capacity import ONE_SCAN, Machines, Mix
from pagemill.cluster.progress import Summary
from pagemill.cluster.survey import survey
from pagemill.pipeline.reading.processes import isolated_reader
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.settings import Rates, Settings

SAMPLE_SECONDS = 30  # of work for each core
SURVEY_FILES = 1000
SURVEY_SECONDS = 20


def measure(
    uris: Sequence[str], settings: Settings, has_fields: bool, run: Callable[[list[str]], Summary]
) -> tuple[Mix, Rates]:
    """The mix of all the files, and this machine's rates on some of them."""
    shuffled = Random(0).sample(uris, len(uris))
    machines = Machines.here()
    reader = isolated_reader(settings)
    try:
        mix = survey(shuffled[:SURVEY_FILES], len(uris), reader, SURVEY_SECONDS)._replace(has_fields=has_fields)
    finally:
        reader.close()
    share = SAMPLE_SECONDS * machines.cores / max(sum(mix.work(settings.rates).values()), 1e-9)
    summary = run(shuffled[: max(4, round(share * len(uris)))])
    if not summary.pages.total():
        raise UsageError("bad_sample", "No page of the sample could be read.")
    return mix, rates_of(summary, machines, settings.rates, has_fields)


def rates_of(summary: Summary, machines: Machines, usual: Rates, has_fields: bool) -> Rates:
    """Workers' own clocks give the stages' proportions, and the job's steady middle gives their scale."""
    pages = summary.pages.total()
    mix = Mix(summary.files, pages, summary.scans / pages, has_fields)
    units = mix.work(Rates(**dict.fromkeys(Rates.model_fields, 1)))
    timed = {stage: summary.stage_seconds[stage] / count for stage, count in units.items() if count}
    rates = usual.model_copy(update=timed)
    work = sum(mix.work(rates).values())
    seconds, native, scans = np.array(summary.timeline, float).T
    per_scan = ONE_SCAN.pool_work(rates).ocr
    done = (native + scans) * (work - summary.scans * per_scan) / pages + scans * per_scan
    steady = (done > 0.2 * work) & (done < 0.95 * work)
    scale = 1.0
    if steady.sum() > 4:
        slope, _ = np.polyfit(done[steady], seconds[steady], 1)
        scale = machines.cores * slope
    measured = {stage: float(f"{rate * scale:.3g}") for stage, rate in timed.items()}
    start = max(0, summary.seconds - scale * work / machines.cores)
    measured["start"] = round(float(start), 1)
    return usual.model_copy(update=measured)
