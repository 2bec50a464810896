"""Whether a stored record is what a job would make, or has to be made again."""

from collections.abc import Sequence

from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.provenance import RETRY, provenance_of, recipe_of
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.jobs.tasks import Site
from pagemill.pipeline.store.entries import Current, Input, Receipt, Standing
from pagemill.pipeline.store.files import reader_of
from pagemill.pipeline.store.queue import Queue


class Recipes:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._schemas: dict[str, Schema] = {}
        self._recipes: dict[tuple[str, str], str] = {}

    def schema(self, queue: Queue, key: str) -> Schema:
        return self._schemas.get(key) or self._schemas.setdefault(key, queue.schema(key))

    def recipe(self, key: str, schema: Schema, tenant: str, attachments: Sequence[Standing]) -> str:
        if (key, tenant) not in self._recipes:
            vendors = self._site.vendors(tenant) if any(one.is_payable for one in schema.types) else None
            settings = self._site.settings
            made_by = provenance_of(schema, settings), fingerprints.scan_reader(settings.careful_weights)
            self._recipes[key, tenant] = recipe_of(key, made_by, vendors)
        read = [[other.document, sorted(other.receipts)] for other in attachments]
        return recipe_of(self._recipes[key, tenant], read) if read else self._recipes[key, tenant]

    def is_stale(self, receipt: Receipt) -> bool:
        """The page was read by another reader than the installed one. New OCR weights leave a native page fresh."""
        installed = fingerprints.text_reader(), fingerprints.scan_reader(self._site.settings.careful_weights)
        return reader_of(receipt.piece) not in installed

    def holds(self, receipt: Receipt) -> bool:
        """The same reader reads a page again only if it failed, or if it is poor and there is now a vision tier."""
        awaits_vision = receipt.poor and receipt.route == "ocr" and self._site.settings.vision.enabled
        return receipt.status != "failed" and not awaits_vision


def schema_key_for(given: Input, current: Current) -> str:
    """A job that names no schema never takes fields away."""
    names_none = given.schema_key == "none" or (given.schema_key == "auto" and current.schema_key != "none")
    return current.schema_key if names_none and current.schema_key else given.schema_key


def is_overtaken(given: Input, current: Current) -> bool:
    """A later job has made the record. One that only read the pages does not count."""
    return (current.input_id or 0) > given.id and current.schema_key != "none"


def is_served(given: Input, standing: Standing, key: str, recipe: str) -> bool:
    """`standing` has only the receipts that hold."""
    current = standing.current
    if is_overtaken(given, current) or (current.reviewed and current.status == "rejected"):
        return True
    if current.reviewed and not given.again and key in (current.schema_key, current.schema):
        return len(standing.receipts) == standing.document.page_count
    if current.recipe in (None, RETRY) or len(standing.receipts) < standing.document.page_count:
        return False
    return current.recipe == recipe or (key != given.schema_key and not given.again)
