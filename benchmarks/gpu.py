"""Pages a second from compressed image to words with boxes: `python -m benchmarks.gpu FOLDER [--runtime torch]`.

It then counts the host's work on a page, and the cores that 1,000 pages a second would need. FOLDER holds JPEG or PNG
pages, and beside any of them a .txt file with its true text: these need only models/, numpy, OpenCV and one runtime.
Or it holds scanned PDFs, and the pipeline's own work on their pages is counted too.
One process a core shares the GPU, as the OCR pool's actors do.
"""

import argparse
import multiprocessing
import os
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks import host_work
from benchmarks.meter import Meter
from pagemill.models.ocr.ctc import ReadLine
from pagemill.models.ocr.fast import FastOcr
from pagemill.models.ocr.jpeg import Image, Jpeg

PAGES_A_BATCH = 16
COUNTED_PAGES = 48
WARM_UP_PAGES = 2
WARM_UP_SECONDS = 3
# With no GPU, handing each large tensor's memory back to the system would count as the host's work.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(4 << 30)}


class _Page(NamedTuple):
    path: Path
    number: int
    image: bytes


def _pages_in(folder: Path) -> Iterator[_Page]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".pdf":
            yield from _scans_in(path)
        elif path.suffix.lower() in (".jpg", ".jpeg", ".png"):
            yield _Page(path, 1, path.read_bytes())


def _scans_in(path: Path) -> Iterator[_Page]:
    import pymupdf

    document = pymupdf.open(path)
    for page in document:
        if len(images := page.get_images()) == 1:
            xref, *_ = images[0]
            yield _Page(path, page.number + 1, document.extract_image(xref)["image"])


@cache
def _ocr(runtime: str) -> FastOcr:
    cv2.setNumThreads(1)
    return FastOcr(runtime)


def _image(encoded: bytes) -> Image:
    return Jpeg.of(encoded) or np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_GRAYSCALE))


def _placed_words(lines: list[ReadLine]) -> list[str]:
    texts = []
    for line, words in lines:
        for word in words:
            line.part(word.start, word.end)  # placing each word is part of the work that is timed
            texts.append(word.text)
    return texts


def _read(runtime: str, pages: Sequence[_Page]) -> list[list[str]]:
    return list(map(_placed_words, _ocr(runtime).read_many([_image(page.image) for page in pages])))


def _batches(pages: list[_Page]) -> list[list[_Page]]:
    return [pages[start : start + PAGES_A_BATCH] for start in range(0, len(pages), PAGES_A_BATCH)]


def _timed_reading(pages: list[_Page], runtime: str, cores: int) -> tuple[list[list[str]], float]:
    """Each page's words, and the seconds that they took."""
    read = partial(_read, runtime)
    with multiprocessing.get_context("spawn").Pool(cores, initializer=read, initargs=[pages[:WARM_UP_PAGES]]) as pool:
        pool.map(time.sleep, [WARM_UP_SECONDS] * cores, chunksize=1)  # until each has warmed up
        started = time.perf_counter()
        words = [page for batch in pool.imap(read, _batches(pages)) for page in batch]
        return words, time.perf_counter() - started


def _model_work(pages: list[_Page], runtime: str) -> Meter:
    _read(runtime, pages[:WARM_UP_PAGES])
    with Meter() as meter:
        host_work.watch_model(meter, _ocr(runtime))
        for batch in _batches(pages):
            with meter.stage(host_work.DECODING):
                read = _ocr(runtime).read_many([_image(page.image) for page in batch])
            with meter.stage(host_work.WORD_BOXES):
                list(map(_placed_words, read))
    return meter


def _pipeline_work(pages: list[_Page], runtime: str) -> Meter:
    """As an actor of the OCR pool has its reader do it."""
    from pagemill.pipeline.reading.isolation import collect_seldom
    from pagemill.pipeline.reading.reader import Reader, ReaderOptions

    reader = Reader(ReaderOptions(runtime=runtime))

    def read(batch: list[_Page]) -> None:
        if reader.batches_pages():
            reader.read_ahead([(page.path, page.number) for page in batch])
        for page in batch:
            reader.read_scan(page.path, page.number)

    read(pages[:WARM_UP_PAGES])
    collect_seldom()
    with Meter() as meter:
        host_work.watch_model(meter, reader._scans.fast)
        host_work.watch_pipeline(meter)
        for batch in _batches(pages):
            read(batch)
    return meter


def _host_report(pages: list[_Page], runtime: str) -> str:
    work = _pipeline_work if all(page.path.suffix == ".pdf" for page in pages) else _model_work
    return host_work.report(work(pages, runtime), len(pages))


def _word_f1(pages: list[list[str]], paths: list[Path]) -> tuple[float, int]:
    """In per cent, and the number of pages that have a true text."""
    right = total = scored_pages = 0
    for words, path in zip(pages, paths, strict=True):
        truth = path.with_suffix(".txt")
        if truth.exists():
            true_words = truth.read_text().split()
            right += (Counter(words) & Counter(true_words)).total()
            total += len(words) + len(true_words)
            scored_pages += 1
    return 100 * 2 * right / max(1, total), scored_pages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runtime", choices=["auto", "onnx", "torch"], default="auto")
    parser.add_argument("--pages", type=int, default=4000, help="to time; 0 only counts the host's work")
    parser.add_argument("--counted", type=int, default=COUNTED_PAGES, help="pages to count the host's work on")
    options = parser.parse_args()
    found = list(_pages_in(options.folder))
    if not found:
        parser.error(f"{options.folder} holds no JPEG, PNG or scanned PDF")
    os.environ["OMP_NUM_THREADS"] = "1"
    if options.pages:
        cores = len(os.sched_getaffinity(0))
        pages = list(islice(cycle(found), options.pages))
        words, seconds = _timed_reading(pages, options.runtime, cores)
        f1, scored_pages = _word_f1(words, [page.path for page in pages])
        print(f"{len(pages) / seconds:.1f} pages/s on {cores} cores; word F1 {f1:.2f} on {scored_pages} pages")
    sample = found[:: max(1, len(found) // options.counted)][: options.counted]
    os.environ.update(KEEP_MEMORY)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(pool.apply(_host_report, [sample, options.runtime]))


if __name__ == "__main__":
    main()
