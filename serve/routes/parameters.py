"""What several routes take, and how they name a file that they give."""

from typing import Annotated

from fastapi import Query
from pydantic import ConfigDict

from pagemill.pipeline.store.filters import Filters

Limit = Annotated[int, Query(ge=1, le=1000)]
Offset = Annotated[int, Query(ge=0, le=10**9)]
MEDIA_TYPES = {
    "csv": "text/csv",
    "ics": "text/calendar",
    "jsonl": "application/x-ndjson",
    "parquet": "application/vnd.apache.parquet",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class Asked(Filters):
    """A page may send one query string to several routes."""

    model_config = ConfigDict(extra="ignore")


def as_attachment(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}
