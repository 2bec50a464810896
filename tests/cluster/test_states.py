import pytest

from pagemill.pipeline.jobs.publishing import entry_for, publish
from pagemill.pipeline.jobs.states import MOVES, Event, IllegalMoveError, State, next_state
from tests.documents import EXAMPLES
from tests.stores import catalog_of, ingest


def test_every_event_has_a_move_and_every_state_but_the_first_can_be_reached():
    reached = {state for move in MOVES.values() for state in move.targets}

    assert MOVES.keys() == set(Event)
    assert set(State) - reached == {State.PROCESSING}


def test_a_document_is_not_extracted_before_it_is_read():
    assert next_state(State.READING, Event.EXTRACT) is State.EXTRACTING
    with pytest.raises(IllegalMoveError, match="from queued to extracting"):
        next_state(State.QUEUED, Event.EXTRACT)


def test_an_impossible_move_leaves_the_record_as_it_was(store):
    ingest(EXAMPLES / "invoices" / "thornbury.pdf", store)
    catalog = catalog_of(store)
    document = catalog.find("thornbury.pdf")
    record = catalog.record(document)
    failed = entry_for(document, record.model_copy(update={"status": "failed"}))

    with pytest.raises(IllegalMoveError), catalog.transaction() as tx:
        publish(tx, Event.GIVE_UP, failed, tx.documents.get(document).record)
    assert catalog.record(document) == record
