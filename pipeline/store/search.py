"""Search page text and values: rank the pages that match, and say where on each the words stand."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.deadlines import roll_forward
from pagemill.pipeline.store.entries import FIELDS_PAGE
from pagemill.pipeline.store.filters import Filters, conditions_of
from pagemill.pipeline.store.phrases import Finder, Span, Words, phrases_in
from pagemill.pipeline.store.sql import AnyRow
from pagemill.pipeline.store.tables import IS_IN_TABLE, IS_LISTED, documents, passage_text, passages
from pagemill.pipeline.store.text_index import OF_ITS_DOCUMENT, Match, TextIndex
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.page import Box, enclosing
from pagemill.pipeline.types.record import Frozen, RecordStatus

SCORED = 300  # of the pages that the index puts first, so that a word on every page costs little more than a rare one
COUNTED = 4_000
MAX_WORDS = 32


class Hit(Frozen):
    """`page` is None for a match in the record's values.

    `highlights` are offsets into `passage`. `boxes` are those of the same words on the page, as in evidence.
    """

    document_id: str
    version: int
    name: str
    status: RecordStatus
    kind: str
    direction: Direction | None = None
    term_state: str | None = None
    notice_deadline: str | None = None
    page: int | None = None
    passage: str = ""
    highlights: list[tuple[int, int]] = []
    boxes: list[Box] = []


class Hits(list[Hit]):
    """Those that were asked for, of `total`. Unless that `is_exact`, there are more still."""

    def __init__(self, hits: Iterable[Hit], total: int, is_exact: bool) -> None:
        super().__init__(hits)
        self.total = total
        self.is_exact = is_exact


def search(catalog: Catalog, query: str, filters: Filters, limit: int, offset: int = 0) -> Hits:
    """Every word must be on the page. Words in quotation marks, or joined by marks, must follow each other."""
    phrases = phrases_in(query)
    if sum(map(len, phrases)) > MAX_WORDS or not (phrases or conditions_of(filters)):
        raise UsageError("bad_search", f"Give a filter, or from 1 to {MAX_WORDS} words.")
    if limit < 1 or offset < 0:
        raise UsageError("bad_search", "The limit must be 1 or more, and the offset 0 or more.")
    roll_forward(catalog)
    conditions = [catalog.of_tenant, IS_LISTED, *conditions_of(filters)]
    with catalog.storage.engine.connect() as connection:
        if phrases:
            ranked, is_exact = _ranked(connection, phrases, conditions, offset + limit)
            rowids, total = ranked[offset : offset + limit], len(ranked)
        else:
            rowids, total = _by_deadline(connection, conditions, limit, offset)
            is_exact = True
        rows = _described(connection, rowids)
    finder = Finder(phrases)
    return Hits((_hit(catalog, row, finder) for row in rows), total, is_exact)


def _ranked(connection: Connection, phrases: list[Words], conditions: list[Any], wanted: int) -> tuple[list[int], bool]:
    """With whether those are all. The order is the same however many are `wanted`, so that paging skips none."""
    index = TextIndex(connection, phrases, conditions)
    most = max(COUNTED, 2 * wanted + 1)  # at most every second match is dropped for its record's values
    matches = index.matches(most + 1)
    is_exact = len(matches) <= most
    matches[:COUNTED] = sorted(matches[:COUNTED], reverse=True)  # the newest first
    if len(matches) > SCORED:
        matches = list(dict.fromkeys([*index.most_repeating(SCORED), *matches]))
    # A record's values mostly repeat its pages, so they are a hit only when no page of it is.
    on_pages = {match.document_id for match in matches if match.page != FIELDS_PAGE}
    matches = [match for match in matches if match.page != FIELDS_PAGE or match.document_id not in on_pages]
    ranked = [*_best_first(connection, matches[:SCORED], Finder(phrases)), *matches[SCORED:]]
    return [match.rowid for match in ranked], is_exact


def _best_first(connection: Connection, matches: Sequence[Match], finder: Finder) -> list[Match]:
    is_wanted = passage_text.c.rowid.in_([match.rowid for match in matches])
    texts = connection.execute(select(passage_text.c.rowid, passage_text.c.text).where(is_wanted))
    scores = {rowid: finder.score(text) for rowid, text in texts}
    return sorted(matches, key=lambda match: (match.page == FIELDS_PAGE, -scores.get(match.rowid, 0)))


def _by_deadline(connection: Connection, conditions: list[Any], limit: int, offset: int) -> tuple[list[int], int]:
    """For filters without words: each record's values, and how many records there are."""
    conditions = [*conditions, IS_IN_TABLE]
    query = select(documents.c.document_id).where(*conditions)
    query = query.order_by(documents.c.deadline.nulls_last(), func.lower(documents.c.name), documents.c.document_id)
    ids = connection.scalars(query.limit(limit).offset(offset)).all()
    values = select(passages.c.document_id, passages.c.rowid).join(documents, OF_ITS_DOCUMENT)
    values = values.where(passages.c.document_id.in_(ids), passages.c.page == FIELDS_PAGE, documents.c.latest)
    rowids = dict(connection.execute(values).all())
    total = connection.execute(select(func.count()).where(*conditions)).scalar_one()
    return [rowids[document_id] for document_id in ids if document_id in rowids], total


def _described(connection: Connection, rowids: Sequence[int]) -> list[AnyRow]:
    about = documents.c[*Document._fields, "status", "schema", "direction", "term_state", "notice_deadline"]
    joined = passages.join(documents, OF_ITS_DOCUMENT).join(passage_text, passages.c.rowid == passage_text.c.rowid)
    query = select(*about, passages.c.rowid, passages.c.page, passage_text.c.text).select_from(joined)
    rows = {row.rowid: row for row in connection.execute(query.where(passages.c.rowid.in_(rowids)))}
    return [rows[rowid] for rowid in rowids if rowid in rows]


def _hit(catalog: Catalog, row: AnyRow, finder: Finder) -> Hit:
    document = Document._make(row[: len(Document._fields)])
    passage = finder.passage(row.text)
    is_on_page = row.page != FIELDS_PAGE
    return Hit(
        document_id=document.document_id,
        version=document.version,
        name=document.name,
        status=row.status,
        kind=row.schema,
        direction=row.direction,
        term_state=row.term_state,
        notice_deadline=row.notice_deadline,
        page=row.page if is_on_page else None,
        passage=passage.text,
        highlights=passage.highlights,
        boxes=_boxes(catalog, document, row.page, passage.spans) if is_on_page else [],
    )


def _boxes(catalog: Catalog, document: Document, number: int, spans: Sequence[Span]) -> list[Box]:
    """One for each word, since a phrase may run on into the next line."""
    return [
        enclosing(box[None])
        for page in catalog.read(document, [number]).pages
        for span in spans
        for box in page.words.boxes[page.words.touching(*span)]
    ]
