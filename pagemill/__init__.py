"""pagemill turns contracts and invoices into typed records in which every value points at its evidence."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pagemill.pipeline.types.systems import check_system

if TYPE_CHECKING:
    from pagemill.cluster.progress import Summary
    from pagemill.ingestion import ingest, reextract, retry
    from pagemill.pipeline.export.chunks import Chunk
    from pagemill.pipeline.export.read_record import ReadPage, ReadRecord
    from pagemill.pipeline.types.errors import OutageError, PagemillError, UsageError
    from pagemill.pipeline.types.record import Record
    from pagemill.pipeline.types.settings import Settings
    from pagemill.reading import read
    from pagemill.store import Store

__all__ = [
    "Chunk",
    "OutageError",
    "PagemillError",
    "ReadPage",
    "ReadRecord",
    "Record",
    "Settings",
    "Store",
    "Summary",
    "UsageError",
    "ingest",
    "read",
    "reextract",
    "retry",
]

# These libraries report to their makers unless told not to before they load. Each of our processes starts here.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

# Imported on first use, so that `--help` is quick and `pagemill.models` loads on a host without the rest.
_HOMES = {
    "Chunk": "pipeline.export.chunks",
    "OutageError": "pipeline.types.errors",
    "PagemillError": "pipeline.types.errors",
    "ReadPage": "pipeline.export.read_record",
    "ReadRecord": "pipeline.export.read_record",
    "Record": "pipeline.types.record",
    "Settings": "pipeline.types.settings",
    "Store": "store",
    "Summary": "cluster.progress",
    "UsageError": "pipeline.types.errors",
    "ingest": "ingestion",
    "read": "reading",
    "reextract": "ingestion",
    "retry": "ingestion",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pagemill' has no attribute {name!r}")
    if not name.endswith("Error"):  # a program must be able to catch the refusal
        check_system()
    return getattr(import_module(f"pagemill.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    """So that a notebook can complete the names."""
    return __all__
