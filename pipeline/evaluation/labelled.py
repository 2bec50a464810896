"""Labelled documents, for the training recipes."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.settings import Settings


class Labelled(NamedTuple):
    read: ReadDocument
    row: dict[str, Any]
    set_name: str


def unguarded_decisions(fields: Mapping[str, FieldSpec]) -> list[str]:
    """Those that give a value which the gate does not weigh."""
    return [f"{name} found" for name, spec in fields.items() if not (spec.required or spec.critical)]


def labelled_documents(sets: Iterable[Path], store: Path) -> Iterator[Labelled]:
    """The sets' files have been ingested into `store`."""
    catalog = Catalog(open_storage(store, Settings(), create=False), "default")
    documents = {document.name: document for document in catalog.documents()}
    for folder in sets:
        for line in (folder / "labels.jsonl").read_bytes().splitlines():
            row = json.loads(line)
            if row["file"] in documents:  # or else it is the same bytes under another name
                yield Labelled(catalog.read(documents[row["file"]]), row, folder.name)
