"""Stop an extraction that takes too long.

It runs in the worker's own process, since a child would cost every document a copy of its pages and its records.
"""

import ctypes
import faulthandler
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

SOONEST = 0.001  # a timer that is set to 0 is switched off
GRACE_SECONDS = 30
_STDERR = 2
_may_end_process = threading.Event()


class Overdue(BaseException):
    """Not an `Exception`, so that no document type catches it by accident."""


def end_process_when_stuck() -> None:
    """For a worker that Ray restarts. Only the main thread can be stopped inside one long call, such as a regex."""
    _may_end_process.set()


class Deadline:
    """For one block at a time."""

    def __init__(self) -> None:
        self._alarms = ExitStack()
        self._due = 0.0

    @contextmanager
    def of(self, seconds: float) -> Iterator[None]:
        """Raises `Overdue` inside the block."""
        with self._alarms:
            self._start(seconds)
            yield

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For a wait that has a deadline of its own."""
        self._alarms.close()
        seconds_left = self._due - time.monotonic()
        try:
            yield
        finally:
            self._start(max(seconds_left, SOONEST))

    def _start(self, seconds: float) -> None:
        self._due = time.monotonic() + seconds
        if _may_end_process.is_set():
            faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True, file=_STDERR)
            self._alarms.callback(faulthandler.cancel_dump_traceback_later)
        alarm = _signal if threading.current_thread() is threading.main_thread() else _timer
        self._alarms.enter_context(alarm(seconds))


@contextmanager
def _signal(seconds: float) -> Iterator[None]:
    """The program's own alarm, if it has set one, waits meanwhile."""
    own_handler = signal.signal(signal.SIGALRM, _raise_overdue)
    own_timer = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *own_timer)
        signal.signal(signal.SIGALRM, own_handler or signal.SIG_DFL)


def _raise_overdue(*_: object) -> NoReturn:
    raise Overdue


@contextmanager
def _timer(seconds: float) -> Iterator[None]:
    thread = ctypes.c_ulong(threading.get_ident())
    timer = threading.Timer(seconds, ctypes.pythonapi.PyThreadState_SetAsyncExc, [thread, ctypes.py_object(Overdue)])
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()  # so that it cannot go off after the block
