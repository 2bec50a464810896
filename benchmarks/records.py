"""Score whole records on documents that were kept out of training, and check every manifest and quotation."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pagemill
from benchmarks.corpus import Corpus, page_count
from benchmarks.running import Figure, ingested, score


def _evidence_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "quotation" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _evidence_in(inner)


def _audit(store: pagemill.Store, folder: Path) -> Counter[str]:
    counts = Counter({"pages in no manifest": page_count(folder)})
    for record in store.records(everything=True):
        texts = {page["page"]: page["text"] for page in store.pages(record.document_id)}
        counts["pages"] += len(record.coverage.pages)
        counts["pages in no manifest"] -= len(record.coverage.pages) * len(record.sources)
        for piece in _evidence_in(record.model_dump()):
            counts["quotations"] += 1
            counts["quotations not on their page"] += piece["quotation"] not in texts[piece["page"]]
    return counts


def scored(corpus: Corpus, folder: Path, schema: str) -> Figure:
    store = corpus.new_store()
    run = ingested([folder / "files"], store, schema)
    export = corpus.work / "records.jsonl"
    with export.open("wb") as file:
        pagemill.Store(store).export("records", file, everything=True)
    counts = _audit(pagemill.Store(store), folder / "files")
    labels = [folder, *sorted(folder.glob("views/*"))]
    scores = " ".join(f"{own.name}: {score(corpus.scorer, own, export)}" for own in labels)
    return Figure(f"records: {folder.name}", counts["pages"], run, note=f"{scores} {dict(counts)}")


def contracts(corpus: Corpus) -> Iterator[Figure]:
    return (scored(corpus, corpus.held_out(name), "contract") for name in ("nda", "cuad", "de", "fr", "es", "french"))


def invoices(corpus: Corpus) -> Iterator[Figure]:
    folders = corpus.held_out_invoices("real"), corpus.held_out_invoices("real-scanned"), corpus.data / "cases"
    return (scored(corpus, folder, "auto") for folder in folders)
