"""A worker that can also be asked for one page or one text, with nothing stored."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pagemill.pipeline.document import Document, ReadDocument
from pagemill.pipeline.errors import UnreadableError
from pagemill.pipeline.export import page_row
from pagemill.pipeline.extraction.extractor import Context
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.layout.linking import linked
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.record import Record
from pagemill.pipeline.worker import Worker

WARMING_TEXT = (
    "Invoice No. 1 of 2 May 2026\n\nThis Agreement is between A Inc. and B Ltd. for two years.\n\nTotal $10.00"
)


class Host(Worker):
    def words(self, content: bytes, number: int, tenant: str) -> dict[str, Any] | UnreadableError:
        """Errors are returned, since Serve would log one that was raised."""
        self._tenant = tenant
        with TemporaryDirectory() as folder:
            (path := Path(folder) / "page").write_bytes(content)
            try:
                count = self.reader.call(Reader.inspect, path)[1]
            except UnreadableError as error:
                return error
            page = self.page(path, number, ocr=True) if number <= count else None
        return (
            page_row(Document("", ""), page) if page else UnreadableError("no_page", f"The file has no page {number}.")
        )

    def fields(self, text: str, schema: Schema) -> Record | UnreadableError:
        """The evidence points into the text as it was set on A4 pages."""
        with TemporaryDirectory() as folder:
            try:
                (path := Path(folder) / "text").write_bytes(self.reader.call(Reader.typeset, text))
                count = self.reader.call(Reader.inspect, path)[1]
            except UnreadableError as error:
                return error
            pages = [self.page(path, number, ocr=False) for number in range(1, count + 1)]
        if None in pages:
            return UnreadableError("unsupported_text", "The text has too many characters that cannot be typeset.")
        read = ReadDocument(Document("text", "text", page_count=count), linked([page for page in pages if page]))
        made = self.extractor.records(read, schema, Context())
        return made[len(made) > 1].record

    def warm_up(self, reads_scans: bool) -> None:
        """So that the first upload does not wait for the models to load."""
        if reads_scans:
            self.reader.call(Reader.batches_pages)
        for base in () if self.site.settings.language_model.enabled else ("contract", "invoice"):
            self.fields(WARMING_TEXT, Schema.from_definition({"name": base}))
