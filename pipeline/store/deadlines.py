"""Find agreements by their deadlines, without opening a record.

An agreement's row has the facets that are in force from `terms_since` to `terms_until`, and its schedule. Those days
pass for only a few rows at a time, and `roll_forward` then works out their next facets from the schedule.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import Connection, and_, case, func, select, true

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.families import Families
from pagemill.pipeline.store.filters import EVERYTHING, Filters, conditions_of
from pagemill.pipeline.store.sql import writing
from pagemill.pipeline.store.table_keys import amended_keys
from pagemill.pipeline.store.tables import documents, links
from pagemill.pipeline.text.deadlines.counting import LONGEST_DAYS, checked_day
from pagemill.pipeline.text.deadlines.lines import Agreement, deadline_on
from pagemill.pipeline.text.deadlines.outlook import facets_on, outlook_on
from pagemill.pipeline.text.deadlines.schedule import Schedule
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.terms import TERM_STATES, UNKNOWN_STATES, Deadline, TermState, Timeline

BATCH = 500
_UNDATED = "~"  # sorts after any date
_column = documents.c
_IS_AGREEMENT = _column.term_state.is_not(None) & _column.latest
# An order form that is attached to its agreement may have a term of its own. Other exhibits have no line.
_HAS_LINE = (_column.term_state != "open_ended") | _column.document_id.not_in(select(links.c.document_id))
_RANK = case({state: rank for rank, state in enumerate(TERM_STATES)}, value=_column.term_state)


class Wanted(NamedTuple):
    """`within` counts days from `as_of`, and keeps each agreement whose deadline cannot be worked out."""

    as_of: date | None = None
    within: int | None = None
    everything: bool = False
    states: Sequence[TermState] = TERM_STATES
    filters: Filters = EVERYTHING


class _Place(NamedTuple):
    """Lines are in this order."""

    due: str
    rank: int
    document_id: str


class _Group(NamedTuple):
    """Lines are counted by this."""

    state: TermState
    is_accepted: bool
    is_in_window: bool


def roll_forward(catalog: Catalog) -> None:
    """Make the tenant's facets those of today. Call it before a query on them."""
    today = date.today()
    is_outdated = catalog.of_tenant & _IS_AGREEMENT & ~_holds_on(today)
    with catalog.storage.engine.connect() as connection:
        outdated = connection.scalars(select(_column.document_id).where(is_outdated)).all()
    for start in range(0, len(outdated), BATCH):
        with writing(catalog.storage.engine, catalog.tenant) as connection:
            rows = _rows(connection, outdated[start : start + BATCH])
            facets = {DocumentKey(row.document_id, row.version): _columns_on(row, today) for row in rows}
            Families(connection).save_facets(facets)


def _columns_on(row: Any, day: date) -> dict[str, Any]:
    schedule = _schedule(row)
    return facets_on(schedule, day) | amended_keys(row.sort_keys, schedule.stage_on(day))


def timeline(catalog: Catalog, wanted: Wanted, limit: int | None = None, offset: int = 0) -> Timeline:
    """By the day to watch. Those that have none come last, and the unknown first among them."""
    day = checked_day(wanted.as_of)
    if wanted.within is not None and wanted.within < 0:
        raise UsageError("bad_window", f"A window cannot be {wanted.within} days long.")
    roll_forward(catalog)
    stop = None if limit is None else offset + limit
    with catalog.storage.engine.connect() as connection:
        lines = _Lines(connection, catalog, wanted, day)
        worked_out = dict(lines.worked_out())
        groups = lines.stored_groups() + Counter(worked_out.values())
        listed = sorted(place for place, group in worked_out.items() if _is_listed(group, wanted))
        places = list(islice(heapq.merge(lines.stored_places(stop), listed), offset, stop))
        items = list(lines.deadlines([place.document_id for place in places]))
    states = dict.fromkeys(wanted.states, 0)
    held = Counter[bool]()  # by whether they are in the window
    for group, count in groups.items():
        if _is_listed(group, wanted):
            states[group.state] += count
        if group.state in wanted.states and not group.is_accepted:
            held[group.is_in_window] += count
    left_out = 0 if wanted.everything else held[True]
    total = sum(states.values())
    return Timeline(as_of=day, total=total, states=states, left_out=left_out, held_outside=held[False], items=items)


class _Lines:
    """The database sorts and counts the rows that hold on the day. The others, none for today, are worked out."""

    def __init__(self, connection: Connection, catalog: Catalog, wanted: Wanted, day: date) -> None:
        self._connection = connection
        self._tenant = catalog.tenant
        self._wanted = wanted
        self._day = day
        self._last_day = None if wanted.within is None else _last_day(day, wanted.within)
        self._has_line = and_(catalog.of_tenant, _IS_AGREEMENT, _HAS_LINE, *conditions_of(wanted.filters))
        self._is_in_window: Any = true()
        if self._last_day:
            is_due = func.coalesce(_column.deadline <= self._last_day, False)
            self._is_in_window = is_due | _column.term_state.in_(UNKNOWN_STATES)

    def stored_groups(self) -> Counter[_Group]:
        counted = select(_column.term_state, _column.status, func.count(), func.count().filter(self._is_in_window))
        query = counted.where(self._has_line, _holds_on(self._day)).group_by(_column.term_state, _column.status)
        groups = Counter[_Group]()
        for state, status, count, in_window in self._connection.execute(query):
            groups[_Group(state, status == "accepted", True)] += in_window
            groups[_Group(state, status == "accepted", False)] += count - in_window
        return groups

    def stored_places(self, limit: int | None) -> list[_Place]:
        query = select(_column.deadline, _RANK.label("rank"), _column.document_id)
        query = query.where(self._has_line, _holds_on(self._day), self._is_in_window)
        query = query.where(_column.term_state.in_(self._wanted.states))
        if not self._wanted.everything:
            query = query.where(_column.status == "accepted")
        query = query.order_by(_column.deadline.nulls_last(), "rank", _column.document_id).limit(limit)
        return [_Place(row.deadline or _UNDATED, row.rank, row.document_id) for row in self._connection.execute(query)]

    def worked_out(self) -> Iterator[tuple[_Place, _Group]]:
        query = select(_column.document_id).where(self._has_line, ~_holds_on(self._day))
        for rows in self._batches(self._connection.scalars(query).all()):
            for row in rows:
                outlook = outlook_on(_schedule(row), self._day)
                due = str(outlook.due or _UNDATED)
                is_in_window = not self._last_day or due <= self._last_day or outlook.state in UNKNOWN_STATES
                place = _Place(due, TERM_STATES.index(outlook.state), row.document_id)
                yield place, _Group(outlook.state, row.status == "accepted", is_in_window)

    def deadlines(self, document_ids: Sequence[str]) -> Iterator[Deadline]:
        for rows in self._batches(document_ids):
            schedules = {row.document_id: _schedule(row) for row in rows}
            undeclared = Families(self._connection).undeclared(self._tenant, schedules)
            for row in rows:
                names = [claim.name for claim in undeclared[row.document_id]]
                agreement = Agreement(row.document_id, row.name, row.status, schedules[row.document_id], names)
                yield deadline_on(agreement, self._day)

    def _batches(self, document_ids: Sequence[str]) -> Iterator[list[Any]]:
        for start in range(0, len(document_ids), BATCH):
            yield _rows(self._connection, document_ids[start : start + BATCH])


def _is_listed(group: _Group, wanted: Wanted) -> bool:
    return group.is_in_window and group.state in wanted.states and (group.is_accepted or wanted.everything)


def _holds_on(day: date) -> Any:
    return (_column.terms_since <= str(day)) & (_column.terms_until >= str(day))


def _last_day(day: date, days: int) -> str:
    return str(day + timedelta(min(days, LONGEST_DAYS)))


def _rows(connection: Connection, document_ids: Sequence[str]) -> list[Any]:
    """In the order of the ids, less any that is no longer an agreement."""
    query = select(*_column["document_id", "version", "name", "status", "schedule", "sort_keys"])
    query = query.where(_column.document_id.in_(document_ids), _column.latest, _column.schedule.is_not(None))
    rows = {row.document_id: row for row in connection.execute(query)}
    return [rows[document_id] for document_id in document_ids if document_id in rows]


def _schedule(row: Any) -> Schedule:
    return Schedule.model_validate_json(row.schedule)
