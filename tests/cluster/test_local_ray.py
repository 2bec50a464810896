"""The Ray that a command starts for itself: silent, private, and gone when the command is."""

import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tests.servers import free_port, is_alive, until

WITH_WORKERS_STARTING = """
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pagemill.cluster.connection import Connection

with closing(Connection(None)) as connection:
    with ThreadPoolExecutor() as thread:
        thread.submit(connection.join).result()
    import ray

    class Actor: ...

    assert ray.get(ray.remote(lambda: 1).remote()) == 1
    actors = [ray.remote(Actor).remote() for _ in range(4)]
    print("up", flush=True)
    sys.stdin.read()
"""
ABANDONED = """
import sys
from concurrent.futures import ThreadPoolExecutor
from pagemill.cluster.connection import Connection

connection = Connection(None)
joining = ThreadPoolExecutor().submit(connection.join)
sys.stdin.read()
connection.close()
print(joining.exception().code)
"""


@pytest.fixture
def its_processes():
    """Lists what the test has started and is still alive, even if it has lost its parent since the last call."""
    seen = set()

    def alive():
        with suppress(psutil.NoSuchProcess):
            seen.update(psutil.Process().children(recursive=True))
        return [process for process in seen - before if is_alive(process)]

    before = set(psutil.Process().children(recursive=True))
    yield alive
    for process in alive():
        process.kill()


def named(processes, name):
    return [process for process in processes if name in " ".join(process.as_dict(["cmdline"], [])["cmdline"][:3])]


def started(program):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", program], text=True, **pipes)


@pytest.mark.parametrize("ending", [None, signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_command_even_while_workers_are_starting(ending, its_processes):
    command = started(WITH_WORKERS_STARTING)
    assert command.stdout.readline() == "up\n", command.stderr.read()
    until(lambda: named(its_processes(), "default_worker.py"))
    listening = [one for process in named(its_processes(), "/ray/core/") for one in process.net_connections()]
    assert {one.laddr.ip.removeprefix("::ffff:") for one in listening} == {"127.0.0.1"}

    if ending:
        command.send_signal(ending)
    output, errors = command.communicate(timeout=30)

    assert until(lambda: not its_processes(), 5)
    assert ending == signal.SIGINT or (output, errors) == ("", "")


@pytest.mark.parametrize("stage", ["local_ray.py", "raylet/raylet"])
def test_a_ray_that_is_abandoned_while_it_starts_says_nothing_and_leaves_nothing(stage, its_processes):
    command = started(ABANDONED)
    until(lambda: named(its_processes(), stage))

    assert command.communicate(timeout=30) == ("no_ray\n", "")
    assert until(lambda: not its_processes(), 5)


def test_a_ray_that_cannot_start_is_an_error_that_names_the_cause(command, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RAY_TMPDIR", str(tmp_path / "file"))
    done = command("serve", "--store", tmp_path / "store", "--port", free_port())

    assert done.returncode == 1
    assert "pagemill: Ray did not start" in done.stderr
    assert "Not a directory" in done.stderr
