"""What the parent learns of a call that fails in the child."""

import pytest

from pagemill.pipeline.reading.isolation import Isolated
from pagemill.pipeline.types.errors import UnreadableError
from tests.faults_in_child import refuse, stumble


@pytest.fixture
def child():
    isolated = Isolated(list, seconds=60)
    yield isolated
    isolated.close()


def test_an_unexpected_error_is_logged_with_its_frames_and_without_its_message(child, caplog):
    child.call(list.append, "state")
    with pytest.raises(UnreadableError) as raised:
        child.call(stumble, "Whitlow Catering")

    assert (raised.value.code, raised.value.message) == ("read_error", "ValueError: Whitlow Catering")
    assert "in stumble" in caplog.text
    assert "ValueError" in caplog.text
    assert "Whitlow" not in caplog.text
    assert child.call(list.copy) == ["state"]


def test_a_file_that_is_merely_bad_leaves_no_traceback(child, caplog):
    with pytest.raises(UnreadableError, match="damaged"):
        child.call(refuse)

    assert not caplog.records
