"""The deadlines of a tenant's agreements, for a timeline and as downloads."""

import io
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response

from pagemill.pipeline.export.deadlines import DeadlineFormat, write_deadlines
from pagemill.pipeline.store.deadlines import Wanted, timeline
from pagemill.pipeline.types.terms import TERM_STATES, TermState, Timeline
from pagemill.serve.access import Reader

router = APIRouter(tags=["deadlines"])
_MEDIA_TYPES = {
    "ics": "text/calendar",
    "jsonl": "application/x-ndjson",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


async def _wanted(
    as_of: date | None = None,
    within: Annotated[int | None, Query(ge=0, description="Days from `as_of`. Unknown deadlines stay.")] = None,
    everything: Annotated[bool, Query(alias="all", description="False leaves out what is not accepted.")] = True,
    state: Annotated[list[TermState] | None, Query()] = None,
) -> Wanted:
    return Wanted(as_of, within, everything, state or TERM_STATES)


@router.get("/deadlines")
def list_deadlines(
    caller: Reader,
    wanted: Annotated[Wanted, Depends(_wanted)],
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Timeline:
    """Each agreement's next deadline, the earliest first, and then those that have no date."""
    return timeline(caller, wanted, limit, offset)


@router.get("/deadlines/export", response_class=Response)
def export_deadlines(
    caller: Reader, wanted: Annotated[Wanted, Depends(_wanted)], format: DeadlineFormat = "ics"
) -> Response:
    """The whole list, as a calendar, a spreadsheet or JSON lines."""
    content = io.BytesIO()
    write_deadlines(timeline(caller, wanted), format, content)
    headers = {"Content-Disposition": f'attachment; filename="deadlines.{format}"'}
    return Response(content.getbuffer(), media_type=_MEDIA_TYPES[format], headers=headers)
