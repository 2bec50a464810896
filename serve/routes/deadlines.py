"""The deadlines of a tenant's agreements, for a timeline and as downloads."""

import io
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field, NonNegativeInt

from pagemill.pipeline.export.deadlines import DeadlineFormat, write_deadlines
from pagemill.pipeline.export.register import checked
from pagemill.pipeline.store.deadlines import Wanted, timeline
from pagemill.pipeline.types.terms import TERM_STATES, TermState, Timeline
from pagemill.serve.access import Caller, Reader
from pagemill.serve.routes.parameters import MEDIA_TYPES, Asked, Limit, Offset, as_attachment

router = APIRouter(tags=["deadlines"])


class AskedWindow(Asked):
    as_of: date | None = None
    within: NonNegativeInt | None = Field(None, description="Days from `as_of`. Unknown deadlines stay.")
    all: bool = Field(True, description="False leaves out what is not accepted.")
    state: list[TermState] = []

    def wanted(self, caller: Caller) -> Wanted:
        return Wanted(self.as_of, self.within, self.all, self.state or TERM_STATES, checked(caller, self))


class AskedLines(AskedWindow):
    limit: Limit = 100
    offset: Offset = 0


class AskedFile(AskedWindow):
    format: DeadlineFormat = "ics"


@router.get("/deadlines")
def list_deadlines(caller: Reader, asked: Annotated[AskedLines, Query()]) -> Timeline:
    """Each agreement's next deadline, the earliest first, and then those that have no date."""
    return timeline(caller, asked.wanted(caller), asked.limit, asked.offset)


@router.get("/deadlines/export", response_class=Response)
def export_deadlines(caller: Reader, asked: Annotated[AskedFile, Query()]) -> Response:
    """The whole list, as a calendar, a spreadsheet or JSON lines."""
    content = io.BytesIO()
    write_deadlines(timeline(caller, asked.wanted(caller)), asked.format, content)
    headers = as_attachment(f"deadlines.{asked.format}")
    return Response(content.getbuffer(), media_type=MEDIA_TYPES[asked.format], headers=headers)
