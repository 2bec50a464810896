"""Run the reader in a child process with a deadline, so a page that hangs or crashes it costs that page only.

Not pebble (5.2): unless it forks, which is unsafe among Ray's threads, its workers run the user's script again.
A call also took 0.20 ms there, against 0.07 ms here.
"""

import gc
import logging
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar

from pagemill.pipeline.types.errors import OutageError, UnreadableError
from pagemill.pipeline.types.logs import traceback_of

log = logging.getLogger(__name__)

Host = TypeVar("Host")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

STARTING_SECONDS = 120
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
# glibc would otherwise hand each page's buffers back to the system and fault them in again for the next.
KEEP_BUFFERS = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
_CHILD_PROGRAM = f"from {__name__} import _child_main; _child_main()"


class _Request(NamedTuple):
    method: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    seconds: float


class _Reply(NamedTuple):
    result: Any = None
    error: UnreadableError | None = None
    traceback: str | None = None  # of an unexpected error


class Isolated(Generic[Host]):
    """Holds one `make()` in a child, which starts at once and is replaced if it dies."""

    def __init__(self, make: Callable[[], Host], seconds: float) -> None:
        self._make = make
        self.seconds = seconds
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
            self._connection.send(_Request(method, args, kwargs, self.seconds))
            if not self._connection.poll(self.seconds):
                self.close()
                raise UnreadableError("timeout", f"Reading took more than {self.seconds:g} seconds.")
            reply: _Reply = self._connection.recv()
        except (EOFError, ConnectionError) as error:
            self.close()
            raise UnreadableError("crashed", f"The reader crashed (exit status {self._child.returncode}).") from error
        except BaseException:
            self.close()  # after Ctrl-C, the next call would get the answer to this one
            raise
        if reply.traceback:
            log.error("Unexpected error in %s\n%s", method.__qualname__, reply.traceback)
        if reply.error:
            raise reply.error
        return reply.result

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        """Another deadline for each call in this block."""
        usual = self.seconds
        self.seconds = seconds
        try:
            yield
        finally:
            self.seconds = usual

    def close(self) -> None:
        self._child.kill()
        self._child.wait()
        self._connection.close()

    def _start(self) -> None:
        self._connection, child_end = Pipe()
        # Not multiprocessing's own child, which would import the user's script again.
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD_PROGRAM, str(child_end.fileno())],
            pass_fds=[child_end.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=_child_environment(),
        )
        child_end.close()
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
            raise OutageError("no_reader", "The page reader did not start. Its error is above, or in Ray's logs.")


def collect_seldom() -> None:
    """For a process of our own. The collector would otherwise keep walking every library and every word of a page."""
    gc.freeze()
    gc.set_threshold(50_000)


def _child_environment() -> dict[str, str]:
    environment = dict(KEEP_BUFFERS)  # the user's own values win
    environment.update(os.environ)
    environment.update(ONE_THREAD)
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    return environment


def _child_main() -> None:
    with suppress(EOFError, ConnectionError):  # the parent has gone
        _serve(Connection(int(sys.argv[1])))


def _serve(connection: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    make = connection.recv()
    host = make()
    collect_seldom()
    connection.send(True)
    while True:
        request: _Request = connection.recv()
        signal.alarm(int(2 * request.seconds) + 10)  # ends a hung child whose parent was killed
        reply = _answer(host, request)
        signal.alarm(0)
        connection.send_bytes(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))


def _answer(host: object, request: _Request) -> _Reply:
    try:
        return _Reply(result=request.method(host, *request.args, **request.kwargs))
    except UnreadableError as error:
        return _Reply(error=error)
    except Exception as error:  # noqa: BLE001 - it becomes the page's cause of failure
        cause = UnreadableError("read_error", f"{type(error).__name__}: {error}")
        return _Reply(error=cause, traceback=traceback_of(error))
