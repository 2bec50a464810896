"""Start a local Ray, or join one."""

import ctypes
import logging
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress

from pagemill.cluster.capacity import Machines
from pagemill.cluster.local_ray import LocalRay, on_loopback
from pagemill.pipeline.reading.isolation import ONE_THREAD
from pagemill.pipeline.types.errors import PagemillError, UsageError

CONNECT_SECONDS = 10
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal", "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1"}
_FATAL = 3  # in Ray's C++ log levels


class Connection:
    """Making one takes no time: without an address, a local Ray begins to start in the background.

    One thread calls `join`, and any may call `close` at any moment. A Ray that the caller has already started is
    used, and left running.
    """

    def __init__(self, address: str | None) -> None:
        self._address = address
        self._added = {name: value for name, value in _QUIET.items() if name not in os.environ}
        os.environ.update(self._added)
        self._is_callers = "ray" in sys.modules and sys.modules["ray"].is_initialized()
        self._local = None if address or self._is_callers else LocalRay({**ONE_THREAD, **os.environ})
        self._lock = threading.Lock()
        self._has_joined = False
        self._is_closed = False

    def join(self) -> Machines:
        """Waits for Ray, and returns what the cluster has. Raises `PagemillError` if it is closed meanwhile."""
        import ray

        if self._is_callers:
            return _machines()
        _silence_ray_data()
        _silence_ray_core()
        try:
            address = self._local.address() if self._local else _answering(self._address or "")
            with self._lock, on_loopback() if self._local else nullcontext():
                if self._is_closed:
                    raise PagemillError("no_ray", "Ray was stopped while it started.")
                self._has_joined = True
                ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
                return _machines()
        except (OSError, OverflowError, ValueError) as error:
            if self._local:
                raise PagemillError("no_ray", f"Ray did not start: {error}") from error
            raise UsageError("no_cluster", f"No Ray cluster answers at {self._address}: {error}") from error

    def close(self) -> None:
        with self._lock:
            if self._is_closed:
                return
            self._is_closed = True
        try:
            if self._has_joined:
                sys.modules["ray"].shutdown()  # first, since Ray ends a driver whose servers have gone
        finally:
            if self._local:
                self._local.stop()
            for name in self._added:
                os.environ.pop(name, None)


@contextmanager
def connected(address: str | None) -> Iterator[Machines]:
    """Yields what the cluster has."""
    with closing(Connection(address)) as connection:
        yield connection.join()


@contextmanager
def requested(machines: Machines) -> Iterator[None]:
    """Ask the autoscaler for these machines, until the job is over."""
    from ray.autoscaler.sdk import request_resources

    request_resources(num_cpus=int(machines.cores), bundles=[{"GPU": 1}] * int(machines.gpus))
    try:
        yield
    finally:
        request_resources(num_cpus=0)


def _machines() -> Machines:
    import ray

    resources = ray.cluster_resources()
    return Machines(resources.get("CPU", 1), resources.get("GPU", 0))


def _answering(address: str) -> str:
    """Ray itself would keep trying for many minutes."""
    host, _, port = address.rpartition(":")
    if port.isdecimal() and "://" not in host:
        socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
    return address


def _silence_ray_data() -> None:
    """It goes on writing to Ray's log folder. What stops a job reaches the user as an error of ours."""
    import ray.data  # noqa: F401 - sets up the handlers

    for handler in logging.getLogger("ray.data").handlers:
        if handler.name == "console":
            handler.setLevel(logging.CRITICAL)


def _silence_ray_core() -> None:
    """Ray's C++ announces RAY_BACKEND_LOG_LEVEL on the screen just before it obeys it, unless it is quiet already."""
    from ray import _raylet

    with suppress(ValueError):  # a build that does not export it costs only that line
        ctypes.c_int.in_dll(ctypes.CDLL(_raylet.__file__), "_ZN3ray6RayLog19severity_threshold_E").value = _FATAL
