"""The catalog's tables. A change here needs a migration, and a test checks that the two agree."""

from pagemill.pipeline.store.tables.columns import metadata
from pagemill.pipeline.store.tables.content import (
    IS_ACCEPTED_BILL,
    IS_BROKEN,
    IS_IN_TABLE,
    IS_LISTED,
    arrivals,
    documents,
    pages,
    passage_text,
    passages,
    piece_contents,
    records,
)
from pagemill.pipeline.store.tables.relations import links, listed_orders, name_links, record_keys
from pagemill.pipeline.store.tables.review import claims, decisions, drafts, lessons, outbox
from pagemill.pipeline.store.tables.work import deletions, drivers, inputs, jobs, requests, schemas, tokens

__all__ = [
    "FORMAT",
    "IS_ACCEPTED_BILL",
    "IS_BROKEN",
    "IS_IN_TABLE",
    "IS_LISTED",
    "arrivals",
    "claims",
    "decisions",
    "deletions",
    "documents",
    "drafts",
    "drivers",
    "inputs",
    "jobs",
    "lessons",
    "links",
    "listed_orders",
    "metadata",
    "name_links",
    "outbox",
    "pages",
    "passage_text",
    "passages",
    "piece_contents",
    "record_keys",
    "records",
    "requests",
    "schemas",
    "tokens",
]

FORMAT = "0008"  # the newest migration
