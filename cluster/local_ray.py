"""A Ray for one command, which cannot outlive it.

`ray.init("local")` can leave processes behind. `ray.shutdown` gives the raylet a second and then kills it, the raylet
stops only the workers that have registered with it, and a worker that is still starting goes on calling a GCS that
has gone. Ray also ties its servers' lives to the thread that started them.

So this file is run as a program, the keeper, and all of Ray stays in the keeper's process group. One signal ends
them all: from the command when it is done, or from the keeper when the command has died.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from typing import Any

OBJECT_STORE_BYTES = 256 * 1024**2  # only tasks and results pass through it
_PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # on any system, this keeps Ray on the loopback interface
_SYSTEM_CONFIG: dict[str, Any] = {
    "process_group_cleanup_enabled": False,  # it would give each worker a group of its own
    "automatic_object_spilling_enabled": False,  # what does not fit then goes to files that no kill can leave behind
    "enable_metrics_collection": False,
    "event_stats": False,
    "task_events_report_interval_ms": 0,
}
_IDLE_PROGRAM = [sys.executable, "-S", "-c", "import signal; signal.pause()"]


class LocalRay:
    """Starts at once, and in the background."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._keeper = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**environment, **_PRIVATE},
            start_new_session=True,
        )

    def address(self) -> str:
        """Waits until Ray is up. Raises `OSError` if it fails, or is stopped first."""
        assert self._keeper.stdout
        with self._keeper.stdout as output:
            answer = json.loads(output.readline() or "{}")
        if "address" not in answer:
            raise OSError(answer.get("error", "It was stopped."))
        return answer["address"]

    def stop(self) -> None:
        assert self._keeper.stdin
        with suppress(ProcessLookupError, PermissionError):  # the second is macOS's word for a group that has ended
            os.killpg(self._keeper.pid, signal.SIGKILL)
        self._keeper.wait()
        self._keeper.stdin.close()


@contextmanager
def on_loopback() -> Iterator[None]:
    """For `ray.init`, which would otherwise take 127.0.0.1 to mean this machine's outward address."""
    from ray._private import ray_constants

    usual = ray_constants.ENABLE_RAY_CLUSTER
    ray_constants.ENABLE_RAY_CLUSTER = False
    try:
        yield
    finally:
        ray_constants.ENABLE_RAY_CLUSTER = usual


def _keep() -> None:
    """The keeper's input ends when the command does, however that ends."""

    def end_with_command() -> None:
        sys.stdin.read()
        os.killpg(0, signal.SIGKILL)

    watcher = threading.Thread(target=end_with_command)
    watcher.start()
    with os.fdopen(os.dup(1), "w") as to_command:
        os.dup2(2, 1)  # whatever Ray prints is no answer
        try:
            answer = {"address": _start_head().gcs_address}
        except Exception as error:  # noqa: BLE001 - the command reports it
            answer = {"error": str(error)}
        print(json.dumps(answer), file=to_command)
    watcher.join()


def _start_head() -> Any:
    """A head without the dashboard, its agent, the autoscaler and the log monitor.

    Ray has no public switch for them, and they take most of its time to start. pyproject.toml pins its version.
    """
    from ray._private import ray_constants, services
    from ray._private.authentication.authentication_token_setup import ensure_token_if_auth_enabled
    from ray._private.node import Node
    from ray._private.parameter import RayParams
    from ray._raylet import (  # type: ignore[attr-defined]
        DASHBOARD_AGENT_LISTEN_PORT_NAME,
        METRICS_AGENT_PORT_NAME,
        METRICS_EXPORT_PORT_NAME,
        persist_port,
    )

    python_command = services._build_python_executable_command_memory_profileable

    def command_for(component: str, *arguments: Any, **options: Any) -> list[str]:
        """The raylet insists on a dashboard agent that stays alive."""
        if component == ray_constants.PROCESS_TYPE_DASHBOARD_AGENT:
            return _IDLE_PROGRAM
        return python_command(component, *arguments, **options)

    class Head(Node):
        def start_api_server(self, **options: Any) -> None:
            """In its place, tell the raylet what Ray's minimal agent would: that the agent's ports are not in use."""
            for name in (METRICS_AGENT_PORT_NAME, METRICS_EXPORT_PORT_NAME, DASHBOARD_AGENT_LISTEN_PORT_NAME):
                persist_port(self.get_session_dir_path(), self.node_id, name, -1)

    services._build_python_executable_command_memory_profileable = command_for
    ensure_token_if_auth_enabled()
    parameters = RayParams(
        num_cpus=_pinned_cores(),
        num_gpus=None if find_spec("torch") else 0,
        object_store_memory=OBJECT_STORE_BYTES,
        no_monitor=True,
        include_log_monitor=False,  # type: ignore[arg-type]
        _system_config=_SYSTEM_CONFIG,
    )
    return Head(parameters, head=True, shutdown_at_exit=False, spawn_reaper=False)


def _pinned_cores() -> int | None:
    """Ray heeds a container's quota, but not `taskset`."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    return allowed if allowed != os.cpu_count() else None


if __name__ == "__main__":
    _keep()
