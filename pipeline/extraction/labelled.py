"""Labelled documents, for the training recipes."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pagemill.pipeline.document import ReadDocument
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_storage


def labelled_documents(sets: Iterable[Path], store: Path) -> Iterator[tuple[ReadDocument, dict[str, Any], str]]:
    """Each with its row of labels and its set's name. The sets' files have been ingested into `store`."""
    catalog = Catalog(open_storage(store, Settings(), create=False), "default")
    documents = {document.name: document for document in catalog.documents()}
    for folder in sets:
        for row in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
            if document := documents.get(row["file"]):  # or else it is the same bytes under another name
                yield catalog.read(document), row, folder.name
