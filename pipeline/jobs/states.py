"""A document's states, and every move between them.

A job takes a document from QUEUED to DONE, and on the way gives it a record. The record's state outlasts the job:
it moves again when a person reviews it, or when a later job (`reextract`, `retry`) queues the document anew.

The driver makes the first kind of move, and `publishing.py` the second. Both go through `check_move`.
"""

from collections.abc import Set
from enum import StrEnum, auto
from typing import NamedTuple


class State(StrEnum):
    # In a job. The catalog keeps the first four as `waiting`, so a stopped job takes them up as QUEUED.
    QUEUED = auto()
    ADMITTING = auto()
    READING = auto()
    EXTRACTING = auto()
    DONE = auto()
    SET_ASIDE = auto()

    # Of its record. These are the record's `status`.
    PROCESSING = auto()  # it has no record yet
    ACCEPTED = auto()
    NEEDS_REVIEW = auto()
    FAILED = auto()
    REJECTED = auto()
    SPLIT = auto()


class Event(StrEnum):
    ADMIT = auto()  # a worker keeps the original and counts its pages; again, if a deletion took the original
    WAIT = auto()  # another input of the job has the same bytes, and goes first
    READ = auto()
    EXTRACT = auto()
    RESTART = auto()  # a reviewer or another job changed the record or its attachments meanwhile
    FINISH = auto()
    SET_ASIDE = auto()  # a task kept failing

    REJECT = auto()  # the file cannot be opened
    UNPACK = auto()  # it is a message or an archive
    GIVE_UP = auto()  # it was set aside, and no input is left without a record
    PUBLISH = auto()  # extraction, or re-extraction
    AMEND = auto()  # an amendment came, which may contradict another
    RECHECK = auto()  # a record that it names came, changed or went
    REVIEW = auto()
    REDO = auto()  # a reviewer cut its file anew, or gave it its kind


class Move(NamedTuple):
    sources: Set[State]
    targets: Set[State]


_RUNNING = {State.ADMITTING, State.READING, State.EXTRACTING}
_UNREAD = {State.PROCESSING, State.FAILED, State.REJECTED}
_READ = {State.ACCEPTED, State.NEEDS_REVIEW}
_ANY_RECORD = _UNREAD | _READ | {State.SPLIT}

MOVES = {
    Event.ADMIT: Move({State.QUEUED, State.ADMITTING}, {State.ADMITTING}),
    Event.WAIT: Move({State.QUEUED, State.ADMITTING}, {State.QUEUED}),
    Event.READ: Move({State.QUEUED, State.ADMITTING}, {State.READING}),
    Event.EXTRACT: Move({State.READING}, {State.EXTRACTING}),
    Event.RESTART: Move({State.EXTRACTING}, {State.QUEUED}),
    Event.FINISH: Move({State.QUEUED, *_RUNNING}, {State.DONE}),
    Event.SET_ASIDE: Move(_RUNNING, {State.SET_ASIDE}),
    Event.REJECT: Move(_UNREAD, {State.REJECTED}),
    Event.UNPACK: Move(_ANY_RECORD, {State.SPLIT}),
    Event.GIVE_UP: Move({State.PROCESSING}, {State.FAILED}),
    Event.PUBLISH: Move(_ANY_RECORD, _READ | {State.FAILED, State.SPLIT}),
    Event.AMEND: Move(_READ, _READ),
    Event.RECHECK: Move(_READ, _READ),
    Event.REVIEW: Move(_READ | {State.REJECTED}, _READ | {State.REJECTED}),
    Event.REDO: Move(_ANY_RECORD, {State.NEEDS_REVIEW, State.FAILED, State.REJECTED}),
}


class IllegalMoveError(RuntimeError):
    """A fault in pagemill, never in a document."""


def record_state(status: str | None) -> State:
    return State(status) if status else State.PROCESSING


def allows(state: State, event: Event) -> bool:
    return state in MOVES[event].sources


def check_move(state: State, event: Event, target: State) -> None:
    if not allows(state, event) or target not in MOVES[event].targets:
        raise IllegalMoveError(f"{event} cannot take a document from {state} to {target}")


def next_state(state: State, event: Event) -> State:
    """For an event that has only one outcome."""
    (target,) = MOVES[event].targets
    check_move(state, event, target)
    return target
