"""Whole jobs from the command line and from Python, beside the peers."""

import compileall
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import time
from collections.abc import Iterator
from contextlib import chdir
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from unittest.mock import patch

import pagemill
from benchmarks.corpus import Corpus, page_count
from benchmarks.running import Figure, Run, ingested, score, timed
from benchmarks.sets import Row, rows_of, write_rows
from tests.servers import stand_in

BARE, LLM = "bare PyMuPDF", "PyMuPDF4LLM"
ROOT = Path(__file__).parents[1]
EARLIER = "dc11122"  # the last commit whose driver saw each document three times


def _peer(corpus: Corpus, name: str, *inputs: Path) -> Run:
    return timed("-m", "benchmarks.peers", name, corpus.work / f"{name}.jsonl", *inputs)


def native(corpus: Corpus) -> Iterator[Figure]:
    folder, sample, store = corpus.native(15_000), corpus.native(300), corpus.new_store()
    pages = page_count(folder)
    yield Figure(BARE, pages, _peer(corpus, "bare", folder))
    yield Figure(LLM, page_count(sample), _peer(corpus, "pymupdf4llm", sample))
    yield Figure("native, pages only", pages, ingested([folder], store, "none"), BARE)
    yield Figure("native, contract records", pages, ingested([folder], corpus.new_store(), "contract"), LLM)
    yield Figure(
        "re-extraction", pages, timed("-m", "pagemill", "reextract", "--store", store, "--schema", "contract"), LLM
    )
    for what, format in (("records", "jsonl"), ("records", "xlsx"), ("pages", "parquet")):
        line = "export", what, "--all", "--store", store, "--format", format, "-o", corpus.work / "export"
        yield Figure(f"export {what} as {format}", pages, timed("-m", "pagemill", *line))


def shapes(corpus: Corpus) -> Iterator[Figure]:
    inputs = {
        "one 2,000-page file": corpus.one_file(2000),
        "1,000 one-page files": corpus.one_page_files(1000),
        "10,000 one-page files": corpus.one_page_files(10_000),
        "1,000 invoices": corpus.invoices(1000),
    }
    for name, path in inputs.items():
        yield Figure(name, page_count(path), ingested([path], corpus.new_store(), "auto"))


def many_files(corpus: Corpus) -> Iterator[Figure]:
    """Beside an earlier commit of this repository."""
    folder, earlier, peer = corpus.one_page_files(4000), corpus.work / EARLIER, f"4,000 one-page files at {EARLIER}"
    if not earlier.exists():
        archive = subprocess.run(["git", "archive", EARLIER], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(earlier, filter="tar")
        compileall.compile_dir(earlier, quiet=2)
    # That commit's Ray asks the clouds' metadata services where it is. The stand-in takes those calls.
    with stand_in(BaseHTTPRequestHandler) as proxy, chdir(earlier):
        variables = {"PYTHONPATH": str(earlier), "http_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        with patch.dict(os.environ, variables):
            before = ingested([folder], corpus.new_store(), "none")
    yield Figure(peer, 4000, before)
    yield Figure("4,000 one-page files, pages only", 4000, ingested([folder], corpus.new_store(), "none"), peer)


def small(corpus: Corpus) -> Iterator[Figure]:
    def median(runs: Iterator[Run]) -> Run:
        return Run(statistics.median(run.seconds for run in runs))

    def in_python(path: Path) -> Run:
        started = time.perf_counter()
        pagemill.ingest(path, corpus.new_store())
        return Run(time.perf_counter() - started)

    yield Figure("--help", 1, median(timed("-m", "pagemill", "--help") for _ in range(5)))
    examples = [ROOT / "examples" / name for name in ("contracts", "invoices")]
    runs = (ingested(examples, corpus.new_store(), "auto") for _ in range(5))
    yield Figure("the example folders, cold command", page_count(*examples), median(runs))
    one_page = [corpus.one_file(1)] * 3, [corpus.one_file(1, scanned=True)] * 3
    for name, paths in zip(
        ("one native page", "one scanned page", "a 10-page contract"),
        (*one_page, corpus.ten_page_contracts()[:7]),
        strict=True,
    ):
        yield Figure(
            f"{name}, cold command",
            page_count(paths[0]),
            median(ingested([path], corpus.new_store(), "auto") for path in paths),
        )
        yield Figure(f"{name}, Python", page_count(paths[0]), median(map(in_python, paths)))


def growth(corpus: Corpus) -> Iterator[Figure]:
    for pages in (10_000, 100_000):
        folder = corpus.native(pages)
        yield Figure(f"{pages:,} native pages", page_count(folder), ingested([folder], corpus.new_store(), "none"))


def _read_scans(corpus: Corpus, name: str, sets: list[Path]) -> Iterator[Figure]:
    folders, store, peer = [folder / "files" for folder in sets], corpus.new_store(), f"Tesseract, {name}"
    pages, export = page_count(*folders), corpus.work / "pages.jsonl"

    def scores(export: Path) -> str:
        transcribed = [one for one in sets if "pages" in rows_of(one / "labels.jsonl")[0]]
        return "; ".join(
            f"{one.name} " + " / ".join(map(str, score(corpus.scorer, one, export).values())) for one in transcribed
        )

    yield Figure(peer, pages, _peer(corpus, "tesseract", *folders), note=scores(corpus.work / "tesseract.jsonl"))
    run = ingested(folders, store, "none")
    read: list[Row] = [page | {"words": None} for page in pagemill.Store(store).pages()]
    write_rows(export, read)
    lines, escalated = ([page["signals"].get(key, 0) for page in read] for key in ("lines", "escalated_lines"))
    note = f"escalated {sum(escalated) / sum(lines):.1%} of lines, on {sum(map(bool, escalated)) / pages:.0%} of pages"
    poor = sum(page["quality"] == "poor" for page in read) / pages
    yield Figure(f"{name} scans, pages only", pages, run, peer, f"{scores(export)}; {note}; {poor:.0%} poor")


def office(corpus: Corpus) -> Iterator[Figure]:
    sets, store = corpus.scans("office"), corpus.new_store()
    folders = [folder / "files" for folder in sets]
    yield from _read_scans(corpus, "office", sets)
    run = ingested(folders, store, "contract")
    with (export := corpus.work / "records.jsonl").open("wb") as file:
        pagemill.Store(store).export("records", file, everything=True)
    yield Figure(
        "office scans, contract records",
        page_count(*folders),
        run,
        "Tesseract, office",
        str(score(corpus.scorer, sets[0], export)),
    )
    few = sorted((row for row in rows_of(sets[0] / "labels.jsonl") if len(row["pages"]) == 3), key=str)[:2]
    paths = [folders[0] / row["file"] for row in few]
    yield Figure("stock RapidOCR, office", page_count(*paths), _peer(corpus, "rapidocr", *paths), "Tesseract, office")


def worn(corpus: Corpus) -> Iterator[Figure]:
    for name, sets in (
        ("bilevel", corpus.scans("bilevel")),
        ("poor", corpus.scans("poor")),
        ("faxed", [corpus.forms()]),
    ):
        yield from _read_scans(corpus, name, sets)


def paper(corpus: Corpus) -> Iterator[Figure]:
    """Real scans, as one job. The French agreements have no true text, so they are only timed."""
    sets = [corpus.held_out_receipts(), corpus.held_out_typescripts(), corpus.held_out("french")]
    yield from _read_scans(corpus, "real", sets)


def predictions(corpus: Corpus) -> Iterator[Figure]:
    """`plan` measures on a sample of the files, and predicts the job on all of them."""
    many_scans, few_scans = (folder / "files" for folder in corpus.scans("office"))
    for name, inputs in (
        ("native", [corpus.native(5000)]),
        ("scanned", [many_scans]),
        ("mixed", [corpus.native(1500), few_scans]),
    ):
        line = [sys.executable, "-m", "pagemill", "plan", "--json", *(f"--sample={path}" for path in inputs)]
        predicted = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)["job"]["seconds"]
        run = ingested(inputs, corpus.new_store(), "auto")
        yield Figure(
            f"{name} job",
            page_count(*inputs),
            run,
            note=f"predicted {predicted:.0f} s, {predicted / run.seconds - 1:+.0%}",
        )
