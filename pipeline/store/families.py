"""The links that users make between an agreement and its amendments and exhibits, and its facets that follow."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

from sqlalchemy import Connection, bindparam, select

from pagemill.pipeline.store.sql import insert_missing
from pagemill.pipeline.store.tables import IS_LISTED, documents, links, records
from pagemill.pipeline.text.deadlines.schedule import Schedule
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.record import Record, Relation

IDS_AT_ONCE = 5000
_IDS = bindparam("ids", expanding=True, type_=links.c.document_id.type)
_AMENDING = select(links.c.document_id, links.c.target_id).where(
    links.c.relation == "amends", links.c.document_id.in_(_IDS) | links.c.target_id.in_(_IDS)
)
_CURRENT = select(records.c.body).where(
    *(records.c[name] == documents.c[name] for name in ("document_id", "version", "revision")),
    documents.c.document_id == bindparam("key"),
    IS_LISTED,
)
_SAVE = documents.update().filter_by(document_id=bindparam("key"), version=bindparam("key_version"))


class FamilyLink(NamedTuple):
    document_id: str
    relation: Relation
    target_id: str


class Claim(NamedTuple):
    """A document that says that it belongs to an agreement."""

    document_id: str
    name: str


class Families:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def record(self, document_id: str) -> Record | None:
        """The current one of its latest version, without its `revision`, `sources` and `links`."""
        body = self._connection.scalar(_CURRENT, {"key": document_id})
        return Record.model_validate_json(body) if body else None

    def links_to(self, target_ids: Collection[str]) -> list[FamilyLink]:
        query = select(links).where(links.c.target_id.in_(target_ids)).order_by(*links.primary_key)
        return list(map(FamilyLink._make, self._connection.execute(query)))

    def targets(self, document_ids: Collection[str], relation: Relation) -> list[str]:
        query = select(links.c.target_id).where(links.c.document_id.in_(document_ids), links.c.relation == relation)
        return sorted(set(self._connection.scalars(query)))

    def with_amendments(self, document_ids: Collection[str]) -> set[str]:
        """Those of them that amend or are amended, with all that a chain of amendments joins them to."""
        found: set[str] = set()
        unasked = list(document_ids)
        while unasked:
            asked, unasked = unasked[:IDS_AT_ONCE], unasked[IDS_AT_ONCE:]
            joined = {end for link in self._connection.execute(_AMENDING, {"ids": asked}) for end in link}
            unasked += joined - found - set(asked)
            found |= joined
        return found

    def link(self, link: FamilyLink) -> None:
        insert_missing(self._connection, links, [link._asdict()])

    def unlink(self, link: FamilyLink) -> None:
        self._connection.execute(links.delete().filter_by(**link._asdict()))

    def undeclared(self, tenant: str, schedules: Mapping[str, Schedule]) -> dict[str, list[Claim]]:
        """For each agreement, the unlinked documents that name its date and share a party."""
        dates = {day for schedule in schedules.values() for day in schedule.dated}
        is_linked = select(links).filter_by(document_id=documents.c.document_id).exists()
        query = select(*documents.c["document_id", "name", "belongs_to", "parties"]).where(
            documents.c.belongs_to.in_(dates),
            documents.c.tenant.concat("") == tenant,  # keeps the planner on the index of dates
            IS_LISTED,
            ~is_linked,
        )
        claims: dict[tuple[str, str], list[Claim]] = {}
        for row in self._connection.execute(query):
            for party in (row.parties or "").split():
                claims.setdefault((row.belongs_to, party), []).append(Claim(row.document_id, row.name))
        return {
            own: sorted({one for key in _known_as(schedule) for one in claims.get(key, ()) if one.document_id != own})
            for own, schedule in schedules.items()
        }

    def save_facets(self, facets: Mapping[DocumentKey, Mapping[str, Any]]) -> None:
        """Each must give the same columns."""
        rows = [dict(columns, key=key.document_id, key_version=key.version) for key, columns in facets.items()]
        if rows:
            self._connection.execute(_SAVE, rows)


def _known_as(schedule: Schedule) -> Iterator[tuple[str, str]]:
    return ((day, name_key(party)) for day in schedule.dated for party in schedule.stages[0].parties)
