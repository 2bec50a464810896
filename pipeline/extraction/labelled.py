"""Labelled documents, for the training recipes."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pagemill.pipeline.document import ReadDocument
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_catalog
from pagemill.pipeline.store.files import Files


def labelled_documents(sets: Iterable[Path], store: Path) -> Iterator[tuple[ReadDocument, dict[str, Any], str]]:
    """Each with its row of labels and its set's name. The sets' files have been ingested into `store`."""
    catalog, files = Catalog(open_catalog(store, create=False), "default"), Files(store)
    documents = {document.name: document for document in catalog.documents()}
    for folder in sets:
        for row in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
            if document := documents.get(row["file"]):  # or else it is the same bytes under another name
                yield files.read_pages(document, catalog.pieces(document)), row, folder.name
