"""Scans, made and real, beside Tesseract."""

from collections.abc import Iterator
from pathlib import Path

import pagemill
from benchmarks.corpus import Corpus, page_count
from benchmarks.peers import timed_peer
from benchmarks.running import Figure, ingested, score
from benchmarks.sets import Row, rows_of, write_rows

TESSERACT = "Tesseract"
PAGES_ONLY = "office scans, pages only"
RECORDS = "office scans, contract records"
RAPIDOCR = "stock RapidOCR"


def many_scans(corpus: Corpus) -> Iterator[Figure]:
    """The peers read only the first of the files: at their rates, all would take hours."""
    folder = corpus.office_scans(2000)
    pages = page_count(folder)
    for_tesseract = corpus.office_scans(250)
    for_rapidocr = [path for path in sorted(for_tesseract.iterdir()) if page_count(path) == 3][:2]  # one a core
    yield Figure(TESSERACT, page_count(for_tesseract), timed_peer(corpus.work, "tesseract", for_tesseract))
    yield Figure(PAGES_ONLY, pages, ingested([folder], corpus.new_store(), "none"), TESSERACT)
    yield Figure(RECORDS, pages, ingested([folder], corpus.new_store(), "contract"), TESSERACT)
    yield Figure(RAPIDOCR, page_count(*for_rapidocr), timed_peer(corpus.work, "rapidocr", *for_rapidocr), TESSERACT)


def office(corpus: Corpus) -> Iterator[Figure]:
    return _beside_tesseract(corpus, "office", corpus.scans("office"))


def worn(corpus: Corpus) -> Iterator[Figure]:
    yield from _beside_tesseract(corpus, "bilevel", corpus.scans("bilevel"))
    yield from _beside_tesseract(corpus, "poor", corpus.scans("poor"))
    yield from _beside_tesseract(corpus, "faxed", [corpus.forms()])


def paper(corpus: Corpus) -> Iterator[Figure]:
    """Real scans, as one job. The French agreements have no true text, so they are only timed."""
    sets = [corpus.held_out_receipts(), corpus.held_out_typescripts(), corpus.held_out("french")]
    return _beside_tesseract(corpus, "real", sets)


def _beside_tesseract(corpus: Corpus, name: str, sets: list[Path]) -> Iterator[Figure]:
    folders = [folder / "files" for folder in sets]
    pages = page_count(*folders)
    peer = f"{TESSERACT}, {name}"
    run = timed_peer(corpus.work, "tesseract", *folders)
    yield Figure(peer, pages, run, note=_scores(corpus, sets, corpus.work / "tesseract.jsonl"))

    store = corpus.new_store()
    run = ingested(folders, store, "none")
    read: list[Row] = [page | {"words": None} for page in pagemill.Store(store).pages()]
    export = corpus.work / "pages.jsonl"
    write_rows(export, read)
    yield Figure(f"{name} scans", pages, run, peer, f"{_scores(corpus, sets, export)}; {_doubts(read)}")


def _scores(corpus: Corpus, sets: list[Path], export: Path) -> str:
    notes = []
    for folder in sets:
        if "pages" in rows_of(folder / "labels.jsonl")[0]:
            figures = score(corpus.scorer, folder, export).values()
            notes.append(f"{folder.name} {' / '.join(map(str, figures))}")
    return "; ".join(notes)


def _doubts(pages: list[Row]) -> str:
    lines = sum(page["signals"].get("lines", 0) for page in pages)
    escalated = sum(page["signals"].get("escalated_lines", 0) for page in pages)
    poor = sum(page["quality"] == "poor" for page in pages)
    return f"{escalated / lines:.1%} of lines escalated; {poor / len(pages):.0%} of pages poor"
