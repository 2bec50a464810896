"""A worker that can also be asked for one page or one text, with nothing stored."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pagemill.pipeline.doctypes.registry import document_types, named_schema
from pagemill.pipeline.export.rows import page_row
from pagemill.pipeline.extraction.document_type import Context
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.layout.linking import linked
from pagemill.pipeline.reading.reader import Reader
from pagemill.pipeline.types.document import Document, ReadDocument
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.record import Record

WARMING_TEXT = (
    "Invoice No. 1 of 2 May 2026\n\nThis Agreement is between A Inc. and B Ltd. for two years.\n\nTotal $10.00"
)


class ModelWorker(Worker):
    def words(self, content: bytes, number: int, tenant: str) -> dict[str, Any] | UnreadableError:
        """Errors are returned, since Serve would log one that was raised."""
        self._tenant = tenant
        with TemporaryDirectory() as folder:
            path = Path(folder) / "page"
            path.write_bytes(content)
            try:
                _, count = self.reader.call(Reader.inspect, path)
            except UnreadableError as error:
                return error
            page = self.page(path, number, ocr=True) if number <= count else None
        if page is None:
            return UnreadableError("no_page", f"The file has no page {number}.")
        return page_row(Document("", ""), page)

    def fields(self, text: str, schema: Schema) -> Record | UnreadableError:
        """The evidence points into the text as it was set on A4 pages."""
        with TemporaryDirectory() as folder:
            try:
                path = Path(folder) / "text"
                path.write_bytes(self.reader.call(Reader.typeset, text))
                _, count = self.reader.call(Reader.inspect, path)
            except UnreadableError as error:
                return error
            pages = [self.page(path, number, ocr=False) for number in range(1, count + 1)]
        if None in pages:
            return UnreadableError("unsupported_text", "The text has too many characters that cannot be typeset.")
        read = ReadDocument(Document("text", "text", page_count=count), linked([page for page in pages if page]))
        whole, *parts = self.extractor.records(read, schema, Context())
        return parts[0].record if parts else whole.record

    def warm_up(self, reads_scans: bool) -> None:
        """So that the first upload does not wait for the models to load."""
        if reads_scans:
            self.reader.call(Reader.batches_pages)
        if not self.config.settings.language_model.enabled:
            for name in document_types():
                self.fields(WARMING_TEXT, named_schema(name))
