"""Workers in children of the driver, for a job on one machine that would not repay Ray's start.

Not a pool of `multiprocessing`, whose children run the user's script again, and which cannot say what a dead one held.
"""

import logging
import os
import signal
import sys
import threading
from contextlib import closing, suppress
from functools import partial
from multiprocessing.connection import Connection
from subprocess import PIPE, TimeoutExpired

from pagemill.cluster.dedicated import MAX_DEATHS, DedicatedWorker, given_up
from pagemill.cluster.pools import OrderedPools
from pagemill.pipeline.jobs.tasks import Receipt, Task, WorkerConfig
from pagemill.pipeline.reading.isolation import start_child
from pagemill.pipeline.types.errors import OutageError, PagemillError

log = logging.getLogger(__name__)
CLOSING_SECONDS = 2
# Ctrl-C reaches every process of the command, and only the driver is to act on it.
_CHILD_PROGRAM = f"""
import gc, signal
signal.signal(signal.SIGINT, signal.SIG_IGN)
gc.disable()
from {__name__} import _child_main
gc.enable()
_child_main()
"""


class WorkerProcesses(OrderedPools):
    def __init__(self, config: WorkerConfig, workers: int) -> None:
        super().__init__(workers)
        self._children = [_Child(config) for _ in range(workers)]
        for child in self._children:
            self.start_thread(partial(self.feed, child.run))

    def close(self) -> None:
        self.retire()
        for child in self._children:
            child.dismiss()
        for child in self._children:
            child.wait()


class _Child:
    """One thread calls `run`, and another may dismiss it at any moment."""

    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._replacing = threading.Lock()
        self._is_dismissed = False
        self._is_ready = False
        self._has_died = False
        self._process, self._connection = start_child(_CHILD_PROGRAM, stdin=PIPE)

    def run(self, batch: list[Task]) -> list[Receipt]:
        """As on Ray, a batch begins again if its worker dies."""
        for _ in range(MAX_DEATHS):
            if self._has_died:
                self._replace()
            try:
                return self._ask(batch)
            except (EOFError, OSError):
                self._has_died = True
        if not self._is_ready:  # that is a broken installation or machine, and no bad file
            raise OutageError("no_worker", "A worker did not start. Its error is above.")
        return given_up(batch)

    def dismiss(self) -> None:
        with self._replacing:
            self._is_dismissed = True
        self._close_input()

    def wait(self) -> None:
        try:
            self._process.wait(CLOSING_SECONDS)
        except TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _ask(self, batch: list[Task]) -> list[Receipt]:
        if not self._is_ready:
            self._connection.send(self._config)
            self._is_ready = self._connection.recv()
        self._connection.send(batch)
        answer = self._connection.recv()
        if isinstance(answer, PagemillError):
            raise answer
        return answer

    def _replace(self) -> None:
        with self._replacing:
            if self._is_dismissed:
                raise PagemillError("job_stopped", "The job has stopped.")
            self._close_input()
            self.wait()
            self._connection.close()
            log.info("A worker died (exit status %d), and is replaced", self._process.returncode)
            self._process, self._connection = start_child(_CHILD_PROGRAM, stdin=PIPE)
            self._is_ready = False
            self._has_died = False

    def _close_input(self) -> None:
        assert self._process.stdin
        self._process.stdin.close()


def _child_main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that it clears up on its way out
    threading.Thread(target=_end_with_input, daemon=True).start()
    with suppress(EOFError, ConnectionError):  # the driver has gone
        _serve(Connection(int(sys.argv[1])))
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # it is on its way out already


def _end_with_input() -> None:
    """The input ends when the worker is dismissed or its driver dies, however that dies."""
    os.read(sys.stdin.fileno(), 1)
    signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _serve(connection: Connection) -> None:
    with closing(DedicatedWorker(connection.recv())) as worker:
        connection.send(True)
        while True:
            batch = connection.recv()
            try:
                connection.send(worker.run(batch))
            except PagemillError as error:
                connection.send(error)
