"""Time a whole `pagemill ingest`, and score an export."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sets", type=Path, nargs="+", help="folders with files/ and labels.jsonl")
    parser.add_argument("--scorer", type=Path, required=True, help="the path of score.py")
    return parser.parse_args()


def timed_ingest(sets: Sequence[Path], store: Path, schema: str) -> float:
    """Seconds for the whole command, start-up included."""
    started = time.perf_counter()
    inputs = [str(folder / "files") for folder in sets]
    done = subprocess.run([sys.executable, "-m", "pagemill", "ingest", *inputs, "--store", store, "--schema", schema])
    if not (store.exists() and done.returncode in (0, 1)):
        raise SystemExit("pagemill ingest failed")
    return time.perf_counter() - started


def score(scorer: Path, folder: Path, export: Path) -> dict[str, Any]:
    done = subprocess.run([sys.executable, scorer, folder, export], capture_output=True, text=True, check=True)
    *by_field, figures = done.stdout.splitlines()
    return json.loads(figures) | {line.split()[0]: float(line.split()[2]) for line in by_field}
