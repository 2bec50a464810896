"""Whole jobs on native files, from the command line and from Python, beside the peers."""

import compileall
import io
import json
import os
import statistics
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import chdir
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from unittest.mock import patch

import pagemill
from benchmarks.corpus import Corpus, page_count
from benchmarks.peers import timed_peer
from benchmarks.running import Figure, Run, ingested, timed
from tests.servers import stand_in

BARE = "bare PyMuPDF"
LLM = "PyMuPDF4LLM"
PAGES_ONLY = "native, pages only"
RECORDS = "native, contract records"
ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "dc11122"
REPEATS = 5


def native(corpus: Corpus) -> Iterator[Figure]:
    folder = corpus.native(15_000)
    sample = corpus.native(300)
    pages = page_count(folder)
    store = corpus.new_store()
    yield Figure(BARE, pages, timed_peer(corpus.work, "bare", folder))
    yield Figure(PAGES_ONLY, pages, ingested([folder], store, "none"), BARE)
    on_ray = "--gpus", "0"  # only Ray keeps a job to a number of GPUs
    yield Figure("native, pages only, on Ray", pages, ingested([folder], corpus.new_store(), "none", *on_ray), BARE)
    yield Figure(LLM, page_count(sample), timed_peer(corpus.work, "pymupdf4llm", sample))
    yield Figure(RECORDS, pages, ingested([folder], corpus.new_store(), "contract"), LLM)
    reextract = "reextract", "--store", store, "--schema", "contract"
    yield Figure("re-extraction", pages, timed("-m", "pagemill", *reextract), LLM)
    for what, format in (("records", "jsonl"), ("records", "xlsx"), ("pages", "parquet")):
        export = "export", what, "--all", "--store", store, "--format", format, "-o", corpus.work / "export"
        yield Figure(f"export {what} as {format}", pages, timed("-m", "pagemill", *export))


def shapes(corpus: Corpus) -> Iterator[Figure]:
    inputs = {
        "one 2,000-page file": corpus.one_file(2000),
        "1,000 one-page files": corpus.one_page_files(1000),
        "10,000 one-page files": corpus.one_page_files(10_000),
    }
    for name, path in inputs.items():
        yield Figure(name, page_count(path), ingested([path], corpus.new_store(), "auto"))


def many_files(corpus: Corpus) -> Iterator[Figure]:
    """Files of one page, beside the first release. The real invoices are fewer, since logos need OCR."""
    jobs = (
        ("pages of contracts", corpus.one_page_files(4000), "none"),
        ("made invoices", corpus.varied_invoices(4000), "auto"),
        ("real invoices", corpus.one_page_invoices(1000), "auto"),
    )
    for name, folder, schema in jobs:
        peer = f"{name} at {FIRST_RELEASE}"
        files = page_count(folder)
        yield Figure(peer, files, _ingested_by_first_release(corpus, folder, schema))
        yield Figure(name, files, ingested([folder], corpus.new_store(), schema), peer)


def small(corpus: Corpus) -> Iterator[Figure]:
    yield Figure("--help", 1, _median(timed("-m", "pagemill", "--help") for _ in range(REPEATS)))
    examples = [ROOT / "examples" / name for name in ("contracts", "invoices")]
    runs = (ingested(examples, corpus.new_store(), "auto") for _ in range(REPEATS))
    yield Figure("the example folders, cold command", page_count(*examples), _median(runs))

    def ingest(path: Path) -> object:
        return pagemill.ingest(path, corpus.new_store())

    inputs = {
        "one native page": [corpus.one_file(1)] * 3,
        "one scanned page": [corpus.one_file(1, scanned=True)] * 3,
        "a 10-page contract": corpus.ten_page_contracts()[:7],
    }
    for name, paths in inputs.items():
        pages = page_count(paths[0])
        runs = (ingested([path], corpus.new_store(), "auto") for path in paths)
        yield Figure(f"{name}, cold command", pages, _median(runs))
        yield Figure(f"{name}, pagemill.ingest", pages, _median(_called(ingest, path) for path in paths))
        reads = [_called(pagemill.read, path) for path in paths]
        slowest = max(run.seconds for run in reads[1:])  # the first may have to start a reader
        yield Figure(f"{name}, pagemill.read", pages, _median(reads), note=f"{slowest:.2f} s at the most")


def growth(corpus: Corpus) -> Iterator[Figure]:
    for pages in (5000, 50_000):
        folder = corpus.native(pages)
        yield Figure(f"{pages:,} native pages", page_count(folder), ingested([folder], corpus.new_store(), "none"))


def predictions(corpus: Corpus) -> Iterator[Figure]:
    """`plan` measures on a sample of the files, and predicts the job on all of them."""
    many_scans, few_scans = (folder / "files" for folder in corpus.scans("office"))
    jobs = {"native": [corpus.native(5000)], "scanned": [many_scans], "mixed": [corpus.native(1500), few_scans]}
    for name, inputs in jobs.items():
        line = [sys.executable, "-m", "pagemill", "plan", "--json", *(f"--sample={path}" for path in inputs)]
        plan = json.loads(subprocess.run(line, capture_output=True, check=True).stdout)
        predicted = plan["job"]["seconds"]
        run = ingested(inputs, corpus.new_store(), "auto")
        note = f"predicted {predicted:.0f} s, {predicted / run.seconds - 1:+.0%}"
        yield Figure(f"{name} job", page_count(*inputs), run, note=note)


def _median(runs: Iterable[Run]) -> Run:
    return Run(statistics.median(run.seconds for run in runs))


def _called(function: Callable[[Path], object], path: Path) -> Run:
    started = time.perf_counter()
    function(path)
    return Run(time.perf_counter() - started)


def _ingested_by_first_release(corpus: Corpus, folder: Path, schema: str) -> Run:
    checkout = corpus.work / FIRST_RELEASE
    if not checkout.exists():
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(checkout, filter="tar")
        compileall.compile_dir(checkout, quiet=2)
    # That commit's Ray asks the clouds' metadata services where it is. The stand-in takes those calls.
    with stand_in(BaseHTTPRequestHandler) as proxy, chdir(checkout):
        variables = {"PYTHONPATH": str(checkout), "http_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        with patch.dict(os.environ, variables):
            return ingested([folder], corpus.new_store(), schema)
