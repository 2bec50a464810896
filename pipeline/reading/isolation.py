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

from pagemill.pipeline.types.errors import OutageError, PagemillError, UnreadableError
from pagemill.pipeline.types.logs import traceback_of
from pagemill.pipeline.types.outages import is_failed_allocation, memory_shortage, outage_behind, raise_if_outage

log = logging.getLogger(__name__)

Host = TypeVar("Host")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

STARTING_SECONDS = 120
ATTEMPTS = 2  # a child that dies once may have been killed for what other processes, or earlier pages, took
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
    error: PagemillError | None = None
    traceback: str | None = None  # of an unexpected error
    needs_new_child: bool = False


class Isolated(Generic[Host]):
    """Holds one `make()` in a child, which starts at once and is replaced if it dies.

    The call that it died in is made again in the new one, unless calls build on each other and so `repeats` is off.
    """

    def __init__(self, make: Callable[[], Host], seconds: float, repeats: bool = True) -> None:
        self._make = make
        self.seconds = seconds
        self._repeats = repeats
        self._start()

    def call(
        self, method: Callable[Concatenate[Host, Arguments], Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        """Raises `OutageError` for a fault of the machine, and `UnreadableError` for whatever else went wrong."""
        request = _Request(method, args, kwargs, self.seconds)
        for _ in range(ATTEMPTS if self._repeats else 1):
            reply = self._ask(request)
            if not reply.needs_new_child:
                break
            log.info("The reader's process failed in %s, and is replaced", method.__qualname__)
            self.close()
        if reply.traceback:
            log.error("Unexpected error in %s\n%s", method.__qualname__, reply.traceback)
        if reply.error:
            if reply.error.code == "crashed":
                self._check_memory()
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

    def _ask(self, request: _Request) -> _Reply:
        if self._child.poll() is not None:
            self._start()
        if not self._is_ready():
            # That is a broken installation or machine, and no bad page.
            error = OutageError("no_reader", "The page reader did not start. Its error is above, or in Ray's logs.")
            return _Reply(error=error, needs_new_child=True)
        try:
            self._connection.send(request)
            if not self._connection.poll(self.seconds):
                raise UnreadableError("timeout", f"Reading took more than {self.seconds:g} seconds.")
            return self._connection.recv()
        except (EOFError, OSError):
            self.close()
            crash = UnreadableError("crashed", f"The reader crashed (exit status {self._child.returncode}).")
            return _Reply(error=crash, needs_new_child=True)
        except BaseException:
            self.close()  # after a timeout or Ctrl-C, the next call would get the answer to this one
            raise

    def _check_memory(self) -> None:
        """Some libraries abort when they get no memory, so a crash is the page's only if a new child has plenty."""
        if shortage := self._ask(_Request(_memory_shortage, (), {}, self.seconds)).result:
            raise shortage

    def _start(self) -> None:
        self._child, self._connection = start_child(_CHILD_PROGRAM)
        with suppress(ConnectionError):  # it has died already, which `_is_ready` finds
            self._connection.send(self._make)
        self._ready = False

    def _is_ready(self) -> bool:
        if not self._ready:
            with suppress(EOFError, ConnectionError):
                self._ready = self._connection.poll(STARTING_SECONDS) and self._connection.recv()
        return self._ready


def start_child(program: str, stdin: int = subprocess.DEVNULL) -> tuple[subprocess.Popen[bytes], Connection]:
    """The program's argument is the file descriptor of its end of the connection."""
    try:
        connection, child_end = Pipe()
        with child_end:
            # Not multiprocessing's own child, which would import the user's script again.
            child = subprocess.Popen(
                [sys.executable, "-P", "-c", program, str(child_end.fileno())],
                pass_fds=[child_end.fileno()],
                stdin=stdin,
                stdout=subprocess.DEVNULL,
                env=_child_environment(),
            )
    except OSError as error:
        raise_if_outage(error)
        raise
    return child, connection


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
    except Exception as error:  # noqa: BLE001 - the parent raises it
        return _failure(error)


def _failure(error: Exception) -> _Reply:
    """A library that lacked memory or a file may have kept what it half read, so its process is not used again."""
    if outage := outage_behind(error):
        return _Reply(error=outage, needs_new_child=True)
    lacked_memory = is_failed_allocation(error)
    if isinstance(error, UnreadableError):
        return _Reply(error=error, needs_new_child=lacked_memory)
    cause = UnreadableError("read_error", f"{type(error).__name__}: {error}")
    return _Reply(error=cause, traceback=traceback_of(error), needs_new_child=lacked_memory)


def _memory_shortage(host: object) -> OutageError | None:
    return memory_shortage()
