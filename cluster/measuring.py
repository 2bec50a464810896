"""Measure the stages' rates by running a sample of the user's own files as a real job."""

from collections.abc import Callable, Sequence
from random import Random

from pagemill.cluster.capacity import MAX_LOCAL_WORKERS, Machines, Mix
from pagemill.cluster.progress import Summary
from pagemill.cluster.survey import survey
from pagemill.pipeline.reading.processes import isolated_reader
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.settings import Rates, Settings

SAMPLE_SECONDS = 20  # of work for each core
SURVEY_FILES = 1000
SURVEY_SECONDS = 20


def measure(
    uris: Sequence[str], settings: Settings, has_fields: bool, run: Callable[[list[str]], Summary]
) -> tuple[Mix, Rates]:
    """The mix of all the files, and this machine's rates on some of them."""
    shuffled = Random(0).sample(uris, len(uris))
    reader = isolated_reader(settings)
    try:
        mix = survey(shuffled[:SURVEY_FILES], len(uris), reader, SURVEY_SECONDS)._replace(has_fields=has_fields)
    finally:
        reader.close()
    cores = min(Machines.here().cores, MAX_LOCAL_WORKERS)
    share = SAMPLE_SECONDS * cores / max(sum(mix.work(settings.rates).values()), 1e-9)
    summary = run(shuffled[: max(4, round(share * len(uris)))])
    if not summary.pages.total():
        raise UsageError("bad_sample", "No page of the sample could be read.")
    return mix, rates_of(summary, settings.rates, has_fields)


def rates_of(summary: Summary, usual: Rates, has_fields: bool) -> Rates:
    """Each core has one worker, so the workers' own clocks give the rates, with all that competes for their cores.

    The rest of the job's time is its start, and its end when some workers have nothing left to do.
    """
    pages = summary.pages.total()
    mix = Mix(summary.files, pages, summary.scans / pages, has_fields)
    units = mix.work(Rates(**dict.fromkeys(Rates.model_fields, 1)))
    del units["driver"]
    measured = {stage: summary.stage_seconds[stage] / count for stage, count in units.items() if count}
    driver_scale = summary.stage_seconds["driver"] / mix.work(usual)["driver"]
    measured.update(driver=usual.driver * driver_scale, publishing=usual.publishing * driver_scale)
    rates = usual.model_copy(update={name: float(f"{rate:.3g}") for name, rate in measured.items()})
    start = max(0, summary.seconds - sum(mix.work(rates).values()) / summary.cores)
    return rates.model_copy(update={"start": round(start, 1)})
