"""Local inputs are opened whatever their names, and retried calls end with a cause."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from pagemill.pipeline.intake.inputs import files_in, name_in, opened
from pagemill.pipeline.intake.retry import with_retries
from pagemill.pipeline.types.errors import OutageError, UnreadableError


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


def names(*inputs):
    return [name_in(listed.uri) for listed in files_in(inputs, store="elsewhere")]


@pytest.mark.parametrize("pattern", ["", "**", "**/*.pdf"])
def test_loops_of_links_give_each_file_once(tmp_path, pattern):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "a.pdf").touch()
    (tmp_path / "itself.pdf").symlink_to("itself.pdf")
    for name in ("up", "up-too", "up-again"):
        (tmp_path / "deep" / name).symlink_to(tmp_path)

    assert names(tmp_path / pattern) == ["a.pdf", "itself.pdf"]


def test_a_pattern_takes_hidden_files_only_if_it_asks_for_them(tmp_path):
    for name in ("a.pdf", ".b.pdf", ".old/c.pdf", "new/d.pdf", "new/e.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    assert names(tmp_path / "**/*.pdf") == ["a.pdf", "d.pdf"]
    assert names(tmp_path / ".*.pdf", tmp_path / "*/e.txt") == [".b.pdf", "e.txt"]


@pytest.fixture
def unprivileged_folder():
    """No permission stops root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        with TemporaryDirectory() as folder:
            yield Path(folder)
    finally:
        os.seteuid(user)


@pytest.mark.parametrize("pattern", ["", "**/*.pdf", "*/*.pdf"])
def test_what_may_not_be_looked_into_is_listed_and_rejected_with_that_cause(unprivileged_folder, pattern):
    for name, mode in {"closed": 0o000, "names-only": 0o400, "open": 0o700}.items():
        (unprivileged_folder / name).mkdir()
        (unprivileged_folder / name / f"in-{name}.pdf").touch(0o000)
        (unprivileged_folder / name).chmod(mode)

    assert names(unprivileged_folder / pattern) == ["closed", "in-names-only.pdf", "in-open.pdf"]
    for listed in files_in([unprivileged_folder / pattern, unprivileged_folder / "closed/in-closed.pdf"], "elsewhere"):
        with pytest.raises(UnreadableError, match="Permission denied"):
            opened(listed.uri, most_bytes=7)


def test_a_file_that_changes_while_it_is_read_is_not_taken_in_half(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(b"first")
    with opened(path.as_uri(), most_bytes=100) as file:
        file.read(2)
        path.write_bytes(b"the second")
        with pytest.raises(UnreadableError, match="changed while"):
            file.read(100)


def failing(*errors):
    remaining = list(errors)

    def call():
        if remaining:
            raise remaining.pop(0)
        return "done"

    return call


def test_only_transient_errors_are_retried():
    assert with_retries(failing(ConnectionError(), TimeoutError()), seconds=60) == "done"
    with pytest.raises(OutageError, match="refused"):
        with_retries(failing(PermissionError()), seconds=60)


def test_an_outage_that_lasts_stops_with_its_cause():
    with pytest.raises(OutageError, match="seconds: refused") as raised:
        with_retries(failing(*[ConnectionError("refused")] * 9), seconds=0.1)
    assert raised.value.code == "store_down"
