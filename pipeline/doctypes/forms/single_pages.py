"""The pages that a document is recognised by, each laid out once for all the types that ask."""

from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.page import Page


def sheet_of_page(source: Source, page: Page) -> Sheet:
    if isinstance(source, Sheet) and len(source.pages) == 1:
        return source
    sheets = _sheets(source)
    if page.number not in sheets:
        sheets[page.number] = Sheet(ReadDocument(source.document, [page]))
    return sheets[page.number]


@cached_per_source
def _sheets(source: Source) -> dict[int, Sheet]:
    return {}
