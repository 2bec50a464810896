"""Time and score whole contract records, and check every manifest and quotation.

python -m benchmarks.contracts SET... --scorer PATH
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pymupdf

import pagemill
from benchmarks.running import arguments, score, timed_ingest


def _evidence_in(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and "quotation" in value:
        yield value
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _evidence_in(inner)


def _audit(store: pagemill.Store, paths: dict[str, Path]) -> Counter[str]:
    counts = Counter[str]()
    for record in store.records(everything=True):
        texts = [page["text"] for page in store.pages(record.document_id)]
        counts["pages"] += (true_count := pymupdf.open(paths[record.name]).page_count)
        counts["pages in no manifest"] += true_count - len(record.coverage.pages)
        for piece in _evidence_in(record.model_dump()):
            counts["quotations"] += 1
            counts["quotations not on their page"] += piece["quotation"] not in texts[piece["page"] - 1]
    return counts


def main() -> None:
    options = arguments(__doc__)
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        seconds = timed_ingest(options.sets, work / "store", "contract")
        store = pagemill.Store(work / "store")
        counts = _audit(store, {path.name: path for folder in options.sets for path in (folder / "files").iterdir()})
        print(f"{seconds:.1f} s, {counts['pages'] / seconds:.1f} pages/s", dict(counts))
        with (work / "records.jsonl").open("wb") as file:
            store.export("records", file, everything=True)
        for folder in options.sets:
            print(folder.name, score(options.scorer, folder, work / "records.jsonl"))


if __name__ == "__main__":
    main()
