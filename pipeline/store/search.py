"""Search page text and values through the database's own full-text index."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import reduce
from typing import Any

from pydantic import NonNegativeInt
from sqlalchemy import func, literal_column, select

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.deadlines import needs_notice_within, roll_forward
from pagemill.pipeline.store.entries import FIELDS_PAGE
from pagemill.pipeline.store.sql import is_postgres
from pagemill.pipeline.store.tables import IS_LISTED, documents, passage_text, passages
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.typed import typed_value
from pagemill.pipeline.text.words import fold
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Frozen, RecordStatus

RANKED = 300  # of the newest matching pages, so that a word on every page costs no more than a rare one
MAX_WORDS = 32
REACH = 110  # characters on each side of a match
MAX_DAYS = 100_000
COMPARED_MATCHES = 50  # on a page, for the one to show
_PHRASE = re.compile(r'"([^"]*)"|(\S+)')
_WORD = re.compile(r"[^\W_]+")


class Filters(Frozen):
    """`party` is part of any party's, vendor's or buyer's name. The last two count days from today."""

    party: str | None = None
    governing_law: str | None = None
    kind: str | None = None
    status: RecordStatus | None = None
    notice_within: NonNegativeInt | None = None
    expires_within: NonNegativeInt | None = None


class Hit(Frozen):
    """`page` is None for a match in the record's values. `highlights` are offsets into `passage`."""

    document_id: str
    version: int
    name: str
    status: RecordStatus
    direction: Direction | None = None
    term_state: str | None = None
    notice_deadline: str | None = None
    page: int | None = None
    passage: str = ""
    highlights: list[tuple[int, int]] = []


def search(catalog: Catalog, query: str, filters: Filters, limit: int) -> list[Hit]:
    """Every word must be on the page. Words in quotation marks, or joined by marks, must follow each other."""
    phrases = _phrases(query)
    conditions = _conditions(filters)
    if sum(map(len, phrases)) > MAX_WORDS or not (phrases or conditions):
        raise UsageError("bad_search", f"Give a filter, or from 1 to {MAX_WORDS} words.")
    roll_forward(catalog)
    rows = _matching_pages(catalog, phrases, conditions, limit)

    # A record's values mostly repeat its pages, so they are a hit only when no page of it is.
    on_pages = {row.document_id for row in rows if row.page != FIELDS_PAGE}
    rows = [row for row in rows if row.page != FIELDS_PAGE or row.document_id not in on_pages]
    first_words = [words[0].lower() for words in phrases]
    rows.sort(key=lambda row: (row.page == FIELDS_PAGE, -_score(row.text, first_words)))
    return [_hit(row, phrases) for row in rows[:limit]]


def _phrases(query: str) -> list[list[str]]:
    phrases = [_WORD.findall(quoted or bare) for quoted, bare in _PHRASE.findall(query)]
    return [words for words in phrases if words]


def _conditions(filters: Filters) -> list[Any]:
    conditions: list[Any] = []
    if filters.party:
        conditions.append(documents.c.parties.contains(name_key(filters.party)))
    if filters.governing_law:
        place = typed_value(filters.governing_law, "place")
        conditions.append(documents.c.governing_law == comparable("governing_law", place))
    if filters.kind:
        conditions.append(documents.c.schema == filters.kind.lower())
    if filters.status:
        conditions.append(documents.c.status == filters.status)
    if filters.notice_within is not None:
        conditions.append(needs_notice_within(filters.notice_within))
    if filters.expires_within is not None:
        conditions.append(_is_within(documents.c.expiration_date, filters.expires_within))
    return conditions


def _is_within(column: Any, days: int) -> Any:
    today = date.today()
    return column.between(str(today), str(today + timedelta(min(days, MAX_DAYS))))


def _matching_pages(catalog: Catalog, phrases: Sequence[list[str]], conditions: list[Any], limit: int) -> list[Any]:
    is_its_document = (documents.c.document_id == passages.c.document_id) & (documents.c.version == passages.c.version)
    joined = passage_text.join(passages, passages.c.rowid == passage_text.c.rowid).join(documents, is_its_document)
    described = documents.c["document_id", "version", "name", "status", "direction", "term_state", "notice_deadline"]
    query = select(*described, passages.c.page, passage_text.c.text).select_from(joined)
    query = query.where(catalog.of_tenant, IS_LISTED, *conditions)
    if phrases:
        query = query.where(_matches(phrases, is_postgres(catalog.storage.engine)))
        query = query.order_by(passage_text.c.rowid.desc()).limit(max(RANKED, limit))
    else:
        query = query.where(passages.c.page == FIELDS_PAGE)
        query = query.order_by(documents.c.deadline.nulls_last(), documents.c.name).limit(limit)
    with catalog.storage.engine.connect() as connection:
        return list(connection.execute(query))


def _matches(phrases: Sequence[list[str]], on_postgres: bool) -> Any:
    texts = [" ".join(words) for words in phrases]
    if not on_postgres:
        return passage_text.c.text.op("MATCH")(" ".join(f'"{text}"' for text in texts))
    queries: list[Any] = [func.phraseto_tsquery(literal_column("'simple'"), func.plain_words(text)) for text in texts]
    every_phrase = reduce(lambda left, right: left.op("&&")(right), queries)
    return literal_column("passage_text.words").op("@@")(every_phrase)


def _score(text: str, words: Sequence[str]) -> float:
    """As in BM25, each repeat of a word adds less, and a long page needs more of them."""
    text = text.lower()
    counts = [text.count(word) for word in words]
    return sum(count / (count + 0.5 + len(text) / 4000) for count in counts)


def _hit(row: Any, phrases: Sequence[list[str]]) -> Hit:
    text = " ".join(row.text.split())
    matches = _find_phrases(text, phrases)
    match_start, match_end = _best_span(matches[:COMPARED_MATCHES])
    start = text.rfind(" ", 0, max(0, match_start - REACH)) + 1
    end = text.find(" ", match_end + REACH)
    if end < 0:
        end = len(text)
    shown = [match for match in matches if start <= match.start() and match.end() <= end]
    return Hit(
        document_id=row.document_id,
        version=row.version,
        name=row.name,
        status=row.status,
        direction=row.direction,
        term_state=row.term_state,
        notice_deadline=row.notice_deadline,
        page=None if row.page == FIELDS_PAGE else row.page,
        passage=text[start:end],
        highlights=[(match.start() - start, match.end() - start) for match in shown],
    )


def _find_phrases(text: str, phrases: Sequence[list[str]]) -> list[re.Match[str]]:
    if not phrases:
        return []
    folded = fold(text)
    if len(folded) != len(text):  # its offsets would not fit
        folded = text.lower()
    any_phrase = "|".join(r"[\W_]+".join(re.escape(fold(word)) for word in words) for words in phrases)
    return list(re.finditer(rf"(?<![^\W_])(?:{any_phrase})(?![^\W_])", folded))


def _best_span(matches: Sequence[re.Match[str]]) -> tuple[int, int]:
    """Of the match that has the most different matches near it."""

    def neighbours(match: re.Match[str]) -> int:
        return len({other[0] for other in matches if abs(other.start() - match.start()) < REACH})

    return max(matches, key=neighbours).span() if matches else (0, 0)
