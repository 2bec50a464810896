"""Search page text and values through the database's own full-text index."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from functools import reduce
from typing import Any

from pydantic import NonNegativeInt
from sqlalchemy import func, literal_column, select

from pagemill.pipeline.store.catalog import LISTED, Catalog
from pagemill.pipeline.store.database import is_postgres
from pagemill.pipeline.store.entries import FIELDS_PAGE
from pagemill.pipeline.store.tables import documents, passage_text, passages
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.typed import typed_value
from pagemill.pipeline.text.words import fold
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Frozen, RecordStatus

RANKED = 300  # of the newest matching pages, so that a word on every page costs no more than a rare one
MOST_WORDS = 32
REACH = 110  # characters on each side of a match
_WORD = re.compile(r"[^\W_]+")


class Filters(Frozen):
    """`party` is part of any party's, vendor's or buyer's name. The last two count days from today."""

    party: str | None = None
    governing_law: str | None = None
    kind: str | None = None
    status: RecordStatus | None = None
    notice_within: NonNegativeInt | None = None
    expires_within: NonNegativeInt | None = None

    def conditions(self) -> list[Any]:
        column, today = documents.c, date.today()
        found = [column.parties.contains(name_key(self.party))] if self.party else []
        if self.governing_law:
            found.append(column.governing_law == comparable("governing_law", typed_value(self.governing_law, "place")))
        found += [
            own == wanted.lower()
            for own, wanted in ((column.schema, self.kind), (column.status, self.status))
            if wanted
        ]
        for own, days in ((column.notice_deadline, self.notice_within), (column.expiration_date, self.expires_within)):
            found += [] if days is None else [own.between(str(today), str(today + timedelta(min(days, 100_000))))]
        return found


class Hit(Frozen):
    """`page` is None for a match in the record's values. `highlights` are offsets into `passage`."""

    document_id: str
    version: int
    name: str
    status: RecordStatus
    direction: Direction | None = None
    page: int | None = None
    passage: str = ""
    highlights: list[tuple[int, int]] = []


def search(catalog: Catalog, query: str, filters: Filters, most: int) -> list[Hit]:
    """Every word must be on the page. Words in quotation marks, or joined by marks, must follow each other."""
    phrases = [
        words for quoted, bare in re.findall(r'"([^"]*)"|(\S+)', query) if (words := _WORD.findall(quoted or bare))
    ]
    conditions = filters.conditions()
    if sum(map(len, phrases)) > MOST_WORDS or not (phrases or conditions):
        raise UsageError("bad_search", f"Give a filter, or from 1 to {MOST_WORDS} words.")
    described = documents.c["document_id", "version", "name", "status", "direction"]
    shown = select(*described, passages.c.page, passage_text.c.text)
    joined = passage_text.join(passages, passages.c.rowid == passage_text.c.rowid).join(
        documents, (documents.c.document_id == passages.c.document_id) & (documents.c.version == passages.c.version)
    )
    shown = shown.select_from(joined).where(catalog.mine, LISTED, *conditions)
    if phrases:
        shown = shown.where(_matches(phrases, is_postgres(catalog.engine))).order_by(passage_text.c.rowid.desc())
    else:
        shown = shown.where(passages.c.page == FIELDS_PAGE).order_by(
            documents.c.deadline.nulls_last(), documents.c.name
        )
    with catalog.engine.connect() as connection:
        rows = connection.execute(shown.limit(max(RANKED, most) if phrases else most)).all()
    firsts = [words[0].lower() for words in phrases]

    def weight(row: Any) -> tuple[bool, float]:
        text = row.text.lower()
        return row.page == FIELDS_PAGE, -sum(
            (count := text.count(word)) / (count + 0.5 + len(text) / 4000) for word in firsts
        )

    # A record's values mostly repeat its pages, so they are a hit only when no page of it is.
    on_pages = {row.document_id for row in rows if row.page != FIELDS_PAGE}
    rows = sorted((row for row in rows if row.page != FIELDS_PAGE or row.document_id not in on_pages), key=weight)
    return [
        Hit.model_validate(row._asdict() | {"page": row.page or None} | _passage(row.text, phrases))
        for row in rows[:most]
    ]


def _matches(phrases: Sequence[list[str]], on_postgres: bool) -> Any:
    texts = [" ".join(words) for words in phrases]
    if not on_postgres:
        return passage_text.c.text.op("MATCH")(" ".join(f'"{text}"' for text in texts))
    queries: list[Any] = [func.phraseto_tsquery(literal_column("'simple'"), func.plain_words(text)) for text in texts]
    return literal_column("passage_text.words").op("@@")(reduce(lambda one, other: one.op("&&")(other), queries))


def _passage(text: str, phrases: Sequence[list[str]]) -> dict[str, Any]:
    text = " ".join(text.split())
    plain = fold(text) if len(fold(text)) == len(text) else text.lower()
    wanted = "|".join(r"[\W_]+".join(re.escape(fold(word)) for word in words) for words in phrases)
    spans = [match.span() for match in re.finditer(rf"(?<![^\W_])(?:{wanted})(?![^\W_])", plain)] if phrases else []
    first, last = max(
        spans[:50], key=lambda own: len({plain[a:b] for a, b in spans[:50] if abs(a - own[0]) < REACH}), default=(0, 0)
    )
    start = text.rfind(" ", 0, max(0, first - REACH)) + 1
    end = text.find(" ", last + REACH) % (len(text) + 1)
    return {
        "passage": text[start:end],
        "highlights": [(a - start, b - start) for a, b in spans if start <= a and b <= end],
    }
