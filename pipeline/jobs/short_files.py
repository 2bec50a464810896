"""Take short native PDFs in by the group. One by one, the trips to the reader would be a tenth of their cost."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pagemill.pipeline.jobs.tasks import NATIVE_PAGES, Admit, Admitted, Brief, Result, Task
from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import PagemillError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.settings import Limits

MOST_PAGES = 4
GROUP_FILES = NATIVE_PAGES // MOST_PAGES  # they share a deadline, as the pages of one task do


class ShortFile(NamedTuple):
    """A new PDF that is kept, and whose pages are all read."""

    document: Document
    pages: list[Page]
    brief: Brief


def was_short(result: Result) -> bool:
    """A job's files tend to be alike, so the next ones are then tried as a group."""
    if not (isinstance(result, Admitted) and result.read and result.extracted):
        return False
    is_native = all(page.route == "native" for page in result.read.pages)
    return is_native and result.document.format == "pdf" and result.document.page_count <= MOST_PAGES


def group_in(tasks: Sequence[Task]) -> list[Admit]:
    """The first few, if they are of one tenant. A type that has fields would have each file opened again."""
    group = []
    for task in tasks[:GROUP_FILES]:
        if not isinstance(task, Admit) or task.tenant != tasks[0].tenant:
            break
        if not task.brief or task.brief.schema.has_fields:
            break
        group.append(task)
    return group


def read_together(
    tasks: Sequence[Admit], limits: Limits, files: Files, reader: Isolated[Reader]
) -> list[ShortFile | Admit]:
    """A task stays as it is if its file is of any other kind, or anything goes wrong. Alone, it fails alone."""
    outcomes: list[ShortFile | Admit] = list(tasks)
    with suppress(PagemillError, OSError):
        new = {index: (task.kept, task.brief) for index, task in enumerate(tasks) if task.kept and task.brief}
        paths = [files.original(document) for document, _ in new.values()]
        read = reader.call(Reader.read_short_pdfs, paths, min(MOST_PAGES, limits.pages))
        for (index, (document, brief)), pdf in zip(new.items(), read, strict=True):
            if pdf:
                pages = pdf.pages
                outcomes[index] = ShortFile(document._replace(format="pdf", page_count=len(pages)), pages, brief)
    return outcomes
