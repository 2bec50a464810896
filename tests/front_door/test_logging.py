"""Logs name things by id, keep tracebacks, and hold no document's text."""

import logging
import subprocess
import sys

import pytest
from typer.main import get_command

from pagemill import Store, ingest
from pagemill.cli import app
from pagemill.pipeline.jobs.worker import Worker
from tests.documents import LAW, PREAMBLE, from_text, saved

FAILING_COMMAND = """
import pagemill.store
from pagemill.cli import main

def broken(*arguments):
    raise KeyError("zyzzyva".upper())

pagemill.store.Store.__init__ = broken
main()
"""


@pytest.fixture
def secret(tmp_path):
    return saved(from_text(PREAMBLE.replace("Harbourline", "Zyzzyva") + LAW), tmp_path / "zyzzyva.pdf")


def commands_of(group):
    for command in group.commands.values():
        if hasattr(command, "commands"):
            yield from commands_of(command)
        else:
            yield command


def test_every_command_takes_v():
    commands = list(commands_of(get_command(app)))

    assert len(commands) > 20
    assert [command.name for command in commands if not any("-v" in option.opts for option in command.params)] == []


def test_a_job_is_silent_by_default_and_with_v_logs_by_id(command, secret, store):
    verbose = command("ingest", secret, "--store", store, "-vv")
    quiet = command("ingest", secret, "--store", store)
    document_id = Store(store).record(secret.name).document_id

    assert f"INFO pagemill.cluster.driver: Job 1: document {document_id} is done" in verbose.stderr
    assert "input 1: admitting" in verbose.stderr
    assert "zyzzyva" not in verbose.stderr.lower()
    assert verbose.stdout == ""
    assert "INFO" not in quiet.stderr


def test_a_workers_error_keeps_its_traceback_in_the_log_and_its_cause_in_the_record(secret, store, monkeypatch, caplog):
    def broken_read(self, task):
        raise KeyError("zyzzyva".upper())

    monkeypatch.setattr(Worker, "_read", broken_read)
    caplog.set_level(logging.INFO, "pagemill")
    ingest(secret, store)

    assert "in broken_read" in caplog.text
    assert "retrying the reading of pages 1 to 1" in caplog.text
    assert "ZYZZYVA" not in caplog.text
    assert "KeyError: 'ZYZZYVA'" in Store(store).record(secret.name).issues[0].message


def test_an_error_that_ends_a_command_shows_its_traceback_but_not_its_message(store):
    line = [sys.executable, "-c", FAILING_COMMAND, "status", "--store", store]
    done = subprocess.run(line, capture_output=True, text=True)

    assert done.returncode == 1
    assert "in broken" in done.stderr
    assert done.stderr.endswith("KeyError\n")
    assert "ZYZZYVA" not in done.stderr
