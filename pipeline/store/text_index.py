"""Ask the database's own full-text index for the pages that match, the most promising first."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, and_, func, literal_column, select, true

from pagemill.pipeline.store.expressions import as_rows
from pagemill.pipeline.store.index_terms import LEVELS, repeat_term
from pagemill.pipeline.store.phrases import Words
from pagemill.pipeline.store.sql import is_postgres
from pagemill.pipeline.store.tables import IS_IN_TABLE, documents, passage_text, passages
from pagemill.pipeline.text.words import fold

Choice = Sequence[Words]  # phrases, of which a page must have one
FEW_DOCUMENTS = 8_000
FEW_PAGES = 25_000
# PostgreSQL's planner does not know that testing a page's words costs ten times as much as finding it in the index.
_KEEP_TO_THE_INDEX = (
    "SELECT set_config('enable_seqscan', 'off', true), set_config('work_mem', '64MB', true),"
    " set_config('max_parallel_workers_per_gather', '0', true),"
    " set_config('jit', 'off', true)"
)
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
        self._choices = [[phrase] for phrase in phrases]
        self._conditions = conditions
        self._few_pages = self._pages_if_few()
        if is_postgres(connection):
            connection.exec_driver_sql(_KEEP_TO_THE_INDEX)

    def matches(self, limit: int) -> list[Match]:
        """In the index's own order: SQLite has the newest first, and PostgreSQL the oldest."""
        if self._few_pages is None or not is_postgres(self._connection):
            return self._matches([], limit)
        # For a word on every page it is quicker to test these few, and the planner knows which words those are.
        is_few = passage_text.c.rowid.in_(as_rows(self._connection, self._few_pages))
        found = select(passage_text.c.rowid).where(_postgres_match(self._choices), is_few)
        return [self._few_pages[rowid] for rowid in sorted(self._connection.scalars(found))[:limit]]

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
        wanted = [*self._choices, *choices]
        found = select(passage_text.c.rowid).limit(limit)
        if is_postgres(self._connection):
            found = found.where(_postgres_match(wanted))
        else:
            found = found.where(_sqlite_match(wanted)).order_by(passage_text.c.rowid.desc())
        if self._few_pages is not None:
            # Put so, it only tests what the index finds. Neither database then looks up each of the few.
            is_few = (passage_text.c.rowid + 0).in_(as_rows(self._connection, self._few_pages)).is_(True)
            found = found.where(is_few)
            return [self._few_pages[rowid] for rowid in self._connection.scalars(found)]
        return list(map(Match._make, self._connection.execute(self._with_documents(found))))

    def _with_documents(self, found: Select[Any]) -> Select[Any]:
        """Each match is looked up as it comes, so that the query ends at its limit."""
        place = passages.c["document_id", "page"]
        pages = passages.join(documents, OF_ITS_DOCUMENT)
        is_wanted = and_(passages.c.rowid == passage_text.c.rowid, *self._conditions)
        if not is_postgres(self._connection):
            return found.add_columns(*place).select_from(pages).where(is_wanted)
        looked_up = select(*place).select_from(pages).where(is_wanted).limit(1).lateral()
        return found.join(looked_up, true()).add_columns(*looked_up.c)

    def _pages_if_few(self) -> dict[int, Match] | None:
        """Looking up each match's document is quick only while a fair share of them meet the conditions."""
        wanted = select(documents.c.document_id, documents.c.version).where(*self._conditions, IS_IN_TABLE)
        versions = dict(self._connection.execute(wanted.limit(FEW_DOCUMENTS + 1)).all())
        if len(versions) > FEW_DOCUMENTS:
            return None
        query = select(*passages.c[*Match._fields], passages.c.version).where(passages.c.document_id.in_(versions))
        rows = self._connection.execute(query.limit(FEW_PAGES + 1)).all()
        if len(rows) > FEW_PAGES:
            return None
        current = (row for row in rows if row.version == versions[row.document_id])
        return {row.rowid: Match(row.rowid, row.document_id, row.page) for row in current}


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
