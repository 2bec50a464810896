"""Time a whole command, note its peak memory, and score an export."""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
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


def timed(*line: object) -> Run:
    """`line` are Python's arguments."""
    started, peaks, families = time.perf_counter(), dict[int, float](), dict[int, list[int]]()
    process = psutil.Popen([sys.executable, *map(str, line)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not _has_ended(process):
        with suppress(psutil.Error, OSError):
            for member in [process, *process.children(recursive=True)]:
                status = Path(f"/proc/{member.pid}/status").read_text()
                megabytes = int(status.partition("VmHWM:")[2].split("kB")[0] or 0) / 1024  # none once it is ending
                peaks[member.pid] = max(megabytes, peaks.get(member.pid, 0))
                if "reading.isolation" in " ".join(member.cmdline()):
                    families[member.pid] = [member.pid, member.ppid()]
    if process.returncode not in (0, 1):
        raise SystemExit(f"This failed: {line}")
    workers = [sum(peaks.get(pid, 0) for pid in family) for family in families.values()]
    return Run(time.perf_counter() - started, peaks.get(process.pid, 0), max(workers, default=0))


def _has_ended(process: psutil.Popen) -> bool:
    with suppress(psutil.TimeoutExpired):
        process.wait(LOOK_SECONDS)
        return True
    return False


def ingested(inputs: Sequence[Path], store: Path, schema: str) -> Run:
    return timed("-m", "pagemill", "ingest", *inputs, "--store", store, "--schema", schema)


def p95(seconds: Sequence[float]) -> Run:
    return Run(sorted(seconds)[int(0.95 * (len(seconds) - 1) + 0.5)])


def score(scorer: Path, folder: Path, export: Path) -> dict[str, Any]:
    done = subprocess.run([sys.executable, scorer, folder, export], capture_output=True, text=True, check=True)
    *by_field, figures = done.stdout.splitlines()
    return json.loads(figures) | {line.split()[0]: float(line.split()[2]) for line in by_field}
