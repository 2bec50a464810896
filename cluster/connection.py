"""Start a local Ray, or join one."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from pagemill.cluster.capacity import Machines
from pagemill.pipeline.reading.isolation import ONE_THREAD
from pagemill.pipeline.types.errors import UsageError

CONNECT_SECONDS = 10
OBJECT_STORE_BYTES = 256 * 1024**2  # only tasks and results pass through it
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}
_PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # on any system, this keeps a local Ray on the loopback interface


@contextmanager
def connected(address: str | None) -> Iterator[Machines]:
    """Yields what the cluster has. A Ray that the caller has already started is used, and left running."""
    wanted = dict(_QUIET)
    if address is None:
        wanted.update(_PRIVATE)
        wanted.update(ONE_THREAD)
    added = {name: value for name, value in wanted.items() if name not in os.environ}
    os.environ.update(added)
    import ray

    starts_ray = not ray.is_initialized()
    try:
        if starts_ray:
            _start(address)
            _silence_ray_data()
        resources = ray.cluster_resources()
        yield Machines(resources.get("CPU", 1), resources.get("GPU", 0))
    finally:
        if starts_ray:
            ray.shutdown()
        for name in added:
            del os.environ[name]


@contextmanager
def requested(machines: Machines) -> Iterator[None]:
    """Ask the autoscaler for these machines, until the job is over."""
    from ray.autoscaler.sdk import request_resources

    request_resources(num_cpus=int(machines.cores), bundles=[{"GPU": 1}] * int(machines.gpus))
    try:
        yield
    finally:
        request_resources(num_cpus=0)


def _start(address: str | None) -> None:
    import ray

    if address is None:
        ray.init(
            "local",
            num_cpus=_pinned_cores(),
            num_gpus=None if find_spec("torch") else 0,
            include_dashboard=False,
            object_store_memory=OBJECT_STORE_BYTES,
            log_to_driver=False,
            logging_level=logging.ERROR,
        )
        return
    try:
        host, _, port = address.rpartition(":")
        if port.isdecimal() and "://" not in host:  # Ray itself would keep trying for many minutes
            socket.create_connection((host.strip("[]"), int(port)), CONNECT_SECONDS).close()
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, OverflowError, ValueError) as error:
        raise UsageError("no_cluster", f"No Ray cluster answers at {address}: {error}") from error


def _pinned_cores() -> int | None:
    """Ray heeds a container's quota, but not `taskset`."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    return allowed if allowed != os.cpu_count() else None


def _silence_ray_data() -> None:
    """It goes on writing to Ray's log folder. What stops a job reaches the user as an error of ours."""
    import ray.data  # noqa: F401 - sets up the handlers

    for handler in logging.getLogger("ray.data").handlers:
        if handler.name == "console":
            handler.setLevel(logging.CRITICAL)
