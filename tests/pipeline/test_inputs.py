"""Local inputs are opened whatever their names, and retried calls end with a cause."""

import os

import pytest

from pagemill.pipeline.intake.inputs import files_in, opened
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.types.errors import PagemillError, UnreadableError


@pytest.mark.parametrize("name", ["a [1] *.pdf", "a%20b.pdf", "a::b.gz", "back\\slash ", os.fsdecode(b"M\xe4rz.pdf")])
def test_a_file_is_read_as_it_is_whatever_its_name(tmp_path, name):
    (tmp_path / name).write_bytes(b"content")
    (listed,) = files_in([tmp_path], store="elsewhere")

    with opened(listed.uri, most_bytes=7) as file:
        assert file.read() == b"content"


def test_a_link_is_followed_to_a_file_but_not_to_a_pipe(tmp_path):
    (tmp_path / "file").write_bytes(b"content")
    os.mkfifo(tmp_path / "pipe")
    for name in ("file", "pipe", "nothing"):
        (tmp_path / f"to-{name}").symlink_to(name)

    with pytest.raises(UnreadableError, match="at least 7 bytes"):
        opened((tmp_path / "to-file").as_uri(), most_bytes=6)
    with pytest.raises(UnreadableError, match="not a regular file"):
        opened((tmp_path / "to-pipe").as_uri(), most_bytes=6)
    with pytest.raises(UnreadableError, match="No such file"):
        opened((tmp_path / "to-nothing").as_uri(), most_bytes=6)


def failing(*errors):
    remaining = list(errors)

    def call():
        if remaining:
            raise remaining.pop(0)
        return "done"

    return call


def test_only_transient_errors_are_retried():
    assert with_retries(failing(ConnectionError(), TimeoutError()), seconds=60) == "done"
    with pytest.raises(PermissionError):
        with_retries(failing(PermissionError()), seconds=60)


def test_an_outage_that_lasts_stops_with_its_cause():
    with pytest.raises(PagemillError, match="seconds: refused") as raised:
        with_retries(failing(*[ConnectionError("refused")] * 9), seconds=0.1)
    assert raised.value.code == "store_down"
