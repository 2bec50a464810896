"""Tables of records, their downloads, and search. All take the same filters."""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import date
from tempfile import TemporaryFile
from typing import IO, Annotated, Any, Literal, get_args

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse

from pagemill.pipeline.export import register, writing
from pagemill.pipeline.store import search
from pagemill.serve.access import Reader
from pagemill.serve.routes.parameters import MEDIA_TYPES, Asked, Limit, Offset, as_attachment

router = APIRouter(tags=["register"])
DownloadFormat = Literal["xlsx", "csv", "parquet"]
CHUNK_BYTES = 1024**2
_FILE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {MEDIA_TYPES[format]: {} for format in get_args(DownloadFormat)}}},
}


class AskedView(Asked):
    columns: list[str] = []
    sort: str = register.NEWEST_FIRST

    @property
    def view(self) -> register.View:
        return register.View(self, self.columns, self.sort)


class AskedTable(AskedView):
    limit: Limit = 50
    offset: Offset = 0


class AskedDownload(AskedView):
    format: DownloadFormat = "xlsx"


class AskedSearch(Asked):
    q: str = ""
    limit: Limit = 20
    offset: Offset = 0


@router.get("/records/kinds")
def list_kinds(caller: Reader) -> list[register.Kind]:
    """All kinds together and then each kind, with its count, the columns on offer and the default ones."""
    return register.kinds(caller)


@router.get("/records")
def get_table(caller: Reader, asked: Annotated[AskedTable, Query()]) -> register.Table:
    """A page of the table, with the count and the totals of all the records that meet the filters."""
    return register.table(caller, asked.view, asked.limit, asked.offset)


@router.get("/records/export", **_FILE)
def download_table(caller: Reader, asked: Annotated[AskedDownload, Query()]) -> Response:
    """Every row of that table as a file. It is whole before its first byte is sent, so a failure is an error."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        writing.write(caller, "records", asked.format, True, file, asked.view)
        on_failure.pop_all()
    headers = as_attachment(f"records-{date.today()}.{asked.format}")
    headers["Content-Length"] = str(file.seek(0, io.SEEK_END))
    return StreamingResponse(_chunks(file), headers=headers, media_type=MEDIA_TYPES[asked.format])


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk


@router.get("/search")
def find(caller: Reader, asked: Annotated[AskedSearch, Query()], response: Response) -> list[search.Hit]:
    """Search page text and fields. `X-Total-Count` counts the hits, and there are more unless `X-Total-Exact`."""
    hits = search.search(caller, asked.q, register.checked(caller, asked), asked.limit, asked.offset)
    response.headers["X-Total-Count"] = str(hits.total)
    response.headers["X-Total-Exact"] = str(hits.is_exact).lower()
    return hits
