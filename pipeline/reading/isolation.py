"""Run the reader in a child process with a deadline, so a page that hangs or crashes it costs that page only."""

import gc
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection, Pipe
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from pagemill.pipeline.types.errors import PagemillError, UnreadableError

Host = TypeVar("Host")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

STARTING_SECONDS = 120
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# glibc would otherwise hand each page's buffers back to the system and fault them in again for the next.
KEEP_BUFFERS = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}


class Isolated(Generic[Host]):
    """Holds one `make()` in a child, which starts at once and is replaced if it dies."""

    def __init__(self, make: Callable[[], Host], seconds: float) -> None:
        self._make, self.seconds = make, seconds
        self._start()

    def call(
        self, method: Callable[Concatenate[Host, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Raises `UnreadableError`, whatever went wrong with the call."""
        if self._child.poll() is not None:
            self._start()
        if not self._ready:
            self._await_start()
        try:
            self._connection.send((method, args, kwargs, self.seconds))
            if not self._connection.poll(self.seconds):
                self.close()
                raise UnreadableError("timeout", f"Reading took more than {self.seconds:g} seconds.")
            answer = self._connection.recv()
        except (EOFError, ConnectionError) as error:
            self.close()
            raise UnreadableError("crashed", f"The reader crashed (exit status {self._child.returncode}).") from error
        if isinstance(answer, UnreadableError):
            raise answer
        return answer

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Another deadline for each call in this block."""
        usual, self.seconds = self.seconds, seconds
        try:
            yield
        finally:
            self.seconds = usual

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._connection.close()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        # Not multiprocessing's own child, which would import the user's script again.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=KEEP_BUFFERS | os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        theirs.close()
        self._connection.send(self._make)
        self._ready = False

    def _await_start(self) -> None:
        """A reader that cannot start is a broken installation, not a bad page, so this stops the job."""
        try:
            self._ready = self._connection.poll(STARTING_SECONDS) and self._connection.recv()
        except (EOFError, ConnectionError):
            self._ready = False
        if not self._ready:
            self.close()
            raise PagemillError("no_reader", "The page reader did not start. Its error is above, or in Ray's logs.")


def collect_seldom() -> None:
    """For a process of our own. The collector would otherwise keep walking every library and every word of a page."""
    gc.freeze()
    gc.set_threshold(50_000)


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    host = connection.recv()()
    collect_seldom()
    connection.send(True)
    while True:
        method, args, kwargs, seconds = connection.recv()
        signal.alarm(int(2 * seconds) + 10)  # ends a hung child whose parent was killed
        answer: Any
        try:
            answer = method(host, *args, **kwargs)
        except UnreadableError as error:
            answer = error
        except Exception as error:  # noqa: BLE001 - it becomes the page's cause of failure
            answer = UnreadableError("read_error", f"{type(error).__name__}: {error}")
        signal.alarm(0)
        connection.send_bytes(pickle.dumps(answer, pickle.HIGHEST_PROTOCOL))


if __name__ == "__main__":
    try:
        _serve(Connection(int(sys.argv[1])))
    except (EOFError, ConnectionError):
        sys.exit(0)
