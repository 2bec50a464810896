"""Ask the database's own full-text index for the pages that match, the most promising first."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, literal_column, select, tuple_

from pagemill.pipeline.store.expressions import is_one_of
from pagemill.pipeline.store.index_terms import LEVELS, repeat_term
from pagemill.pipeline.store.phrases import Words
from pagemill.pipeline.store.sql import is_postgres
from pagemill.pipeline.store.tables import IS_IN_TABLE, documents, passage_text, passages
from pagemill.pipeline.text.words import fold

Choice = Sequence[Words]  # phrases, of which a page must have one
FEW_DOCUMENTS = 8_000
FEW_PAGES = 25_000
OF_ITS_DOCUMENT = (documents.c.document_id == passages.c.document_id) & (documents.c.version == passages.c.version)


class Match(NamedTuple):
    rowid: int
    document_id: str
    page: int


class TextIndex:
    """The pages that have all `phrases`, of the documents that meet `conditions`."""

    def __init__(self, connection: Connection, phrases: Sequence[Words], conditions: Sequence[Any]) -> None:
        self._connection = connection
        self._phrases = phrases
        self._conditions = conditions
        self._few_pages = self._pages_if_few()

    def newest(self, limit: int) -> list[Match]:
        return self._matches([], limit)

    def most_repeating(self, limit: int) -> list[Match]:
        """Those that repeat every word, by how often, and then those that repeat some."""
        found: dict[Match, None] = {}
        for choices in self._tiers():
            found.update(dict.fromkeys(self._matches(choices, limit)))
            if len(found) >= limit:
                break
        return list(found)[:limit]

    def _tiers(self) -> Iterator[list[Choice]]:
        words = list(dict.fromkeys(fold(word) for phrase in self._phrases for word in phrase))
        for least in LEVELS:
            yield [[[repeat_term(word, level)] for level in LEVELS if level >= least] for word in words]
        if len(words) > 1:
            for level in LEVELS:
                yield [[[repeat_term(word, level)] for word in words]]

    def _matches(self, choices: Sequence[Choice], limit: int) -> list[Match]:
        wanted = [*([phrase] for phrase in self._phrases), *choices]
        matches = _postgres_match(wanted) if is_postgres(self._connection) else _sqlite_match(wanted)
        query = select(passage_text.c.rowid).where(matches).order_by(passage_text.c.rowid.desc()).limit(limit)
        if self._few_pages is not None:
            query = query.where(is_one_of(self._connection, passage_text.c.rowid, self._few_pages))
            return [self._few_pages[rowid] for rowid in self._connection.scalars(query)]
        query = query.join_from(passage_text, passages, passages.c.rowid == passage_text.c.rowid)
        query = query.join(documents, OF_ITS_DOCUMENT).where(*self._conditions)
        rows = self._connection.execute(query.add_columns(passages.c.document_id, passages.c.page))
        return list(map(Match._make, rows))

    def _pages_if_few(self) -> dict[int, Match] | None:
        """Looking up each match's document is quick only while a fair share of them meet the conditions."""
        wanted = select(documents.c.document_id, documents.c.version).where(*self._conditions, IS_IN_TABLE)
        counted = select(func.count()).select_from(wanted.limit(FEW_DOCUMENTS + 1).subquery())
        if self._connection.execute(counted).scalar_one() > FEW_DOCUMENTS:
            return None
        is_wanted = tuple_(passages.c.document_id, passages.c.version).in_(wanted)
        rows = self._connection.execute(select(*passages.c[*Match._fields]).where(is_wanted).limit(FEW_PAGES + 1)).all()
        return {row[0]: Match._make(row) for row in rows} if len(rows) <= FEW_PAGES else None


def _sqlite_match(wanted: Sequence[Choice]) -> Any:
    choices = [" OR ".join(f'"{" ".join(words)}"' for words in choice) for choice in wanted]
    return literal_column("passage_text").op("MATCH")(" AND ".join(f"({choice})" for choice in choices))


def _postgres_match(wanted: Sequence[Choice]) -> Any:
    def phrase(words: Words) -> Any:
        return func.phraseto_tsquery(literal_column("'simple'"), func.plain_words(" ".join(words)))

    def joined(operator: str, queries: Iterator[Any]) -> Any:
        return reduce(lambda left, right: left.op(operator)(right), queries)

    every_choice = joined("&&", (joined("||", map(phrase, choice)) for choice in wanted))
    return literal_column("passage_text.words").op("@@")(every_choice)
