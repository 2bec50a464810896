"""`pagemill export deadlines`."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import typer
from typer import Option

import pagemill

if TYPE_CHECKING:
    from pagemill.pipeline.types.terms import Timeline

AsOf = Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="For deadlines: from this day, not from today.")]
Within = Annotated[
    int | None, Option(min=0, help="For deadlines: those in the next so many days, and any that is unknown.")
]
_STATES = {
    "notice_due": "with a deadline for notice",
    "notice_unknown": "whose deadline cannot be worked out",
    "ends": "ending without notice",
    "end_unknown": "whose end cannot be worked out",
    "open_ended": "with no end",
    "ended": "ended",
}


def export(
    store: "pagemill.Store",
    output: AbstractContextManager[BinaryIO],
    format: Any,
    as_of: datetime | None,
    within: int | None,
    everything: bool,
    filters: dict[str, Any],
) -> None:
    day = as_of.date() if as_of else None
    with output as file:
        timeline = store.export_deadlines(
            file, format=format, as_of=day, within=within, everything=everything, **filters
        )
    typer.echo("\n".join(_summary(timeline)), err=True)


def _summary(timeline: "Timeline") -> Iterator[str]:
    counts = ", ".join(f"{count:,} {_STATES[state]}" for state, count in timeline.states.items() if count)
    yield f"Contracts as of {timeline.as_of}: {counts or 'none'}."
    if doubtful := sum(line.doubtful for line in timeline.items):
        yield f"{doubtful:,} of them rest on a doubtful value, and say which."
    if timeline.left_out:
        yield f"{timeline.left_out:,} more left out, since they are not accepted: --all adds them."
    if timeline.held_outside:
        yield f"{timeline.held_outside:,} outside the window as they were read, but not accepted, so that may be wrong."
