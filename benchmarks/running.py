"""Time a whole command, note its peak memory, and score an export."""

import json
import re
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

LOOK_SECONDS = 1


class Run(NamedTuple):
    """Peak memory is in MB: the command's own process, and the largest worker with its reader."""

    seconds: float
    own_memory: float = 0
    worker_memory: float = 0


class Figure(NamedTuple):
    """One line of the report. `peer` names the figure that its rate is compared with."""

    name: str
    units: float
    run: Run
    peer: str | None = None
    note: str = ""


class _PeakMemory:
    """Of a command's processes, in MB."""

    def __init__(self, command: psutil.Process) -> None:
        self._command = command
        self._peaks: dict[int, float] = defaultdict(float)
        self._parents_of_readers: dict[int, int] = {}

    def look(self) -> None:
        with suppress(psutil.Error, OSError):  # one has just ended
            for member in [self._command, *self._command.children(recursive=True)]:
                self._peaks[member.pid] = max(self._peaks[member.pid], _peak_megabytes(member))
                if "reading.isolation" in " ".join(member.cmdline()):
                    self._parents_of_readers[member.pid] = member.ppid()

    def of_command(self) -> float:
        return self._peaks[self._command.pid]

    def of_largest_worker(self) -> float:
        workers = (self._peaks[reader] + self._peaks[parent] for reader, parent in self._parents_of_readers.items())
        return max(workers, default=0)


def _peak_megabytes(process: psutil.Process) -> float:
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0  # there is none once it is ending


def timed(*line: object) -> Run:
    """`line` are Python's arguments."""
    started = time.perf_counter()
    process = psutil.Popen([sys.executable, *map(str, line)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    memory = _PeakMemory(process)
    while not _has_ended(process):
        memory.look()
    if process.returncode not in (0, 1):
        raise SystemExit(f"This failed: {line}")
    return Run(time.perf_counter() - started, memory.of_command(), memory.of_largest_worker())


def seconds_of(function: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def _has_ended(process: psutil.Popen) -> bool:
    with suppress(psutil.TimeoutExpired):
        process.wait(LOOK_SECONDS)
        return True
    return False


def ingested(inputs: Sequence[Path], store: Path, schema: str, *options: str) -> Run:
    return timed("-m", "pagemill", "ingest", *inputs, "--store", store, "--schema", schema, *options)


def p95(seconds: Sequence[float]) -> Run:
    rank = round(0.95 * (len(seconds) - 1))
    return Run(sorted(seconds)[rank])


def score(scorer: Path, folder: Path, export: Path) -> dict[str, Any]:
    done = subprocess.run([sys.executable, scorer, folder, export], capture_output=True, text=True, check=True)
    *by_field, figures = done.stdout.splitlines()
    f1_by_field = {name: float(f1) for name, _, f1, *_ in map(str.split, by_field)}
    return json.loads(figures) | f1_by_field
