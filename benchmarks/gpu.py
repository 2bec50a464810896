"""Pages a second from compressed image to words with boxes: `python -m benchmarks.gpu FOLDER [--runtime torch]`.

It needs only models/, numpy, OpenCV and one runtime. FOLDER holds JPEG or PNG pages, and beside any of them a .txt
file with its true text. One process a core shares the GPU, as the OCR pool's actors do.
"""

import argparse
import multiprocessing
import os
import time
from collections import Counter
from functools import cache, partial
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from pagemill.models.ocr.fast import FastOcr

PAGES_A_BATCH = 8


@cache
def _ocr(runtime: str) -> FastOcr:
    cv2.setNumThreads(1)
    return FastOcr(runtime)


def _read(runtime: str, images: list[bytes]) -> list[list[str]]:
    pictures = [np.asarray(cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE)) for image in images]
    boxed = [
        [(word.text, line.part(word.start, word.end)) for line, words in page for word in words]
        for page in _ocr(runtime).read_many(pictures)
    ]
    return [[text for text, _ in page] for page in boxed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--runtime", choices=["auto", "onnx", "torch"], default="auto")
    parser.add_argument("--pages", type=int, default=4000)
    options, cores = parser.parse_args(), len(os.sched_getaffinity(0))
    paths = list(
        islice(cycle(sorted(path for path in options.folder.iterdir() if path.suffix != ".txt")), options.pages)
    )
    batches = [
        [path.read_bytes() for path in paths[start : start + PAGES_A_BATCH]]
        for start in range(0, len(paths), PAGES_A_BATCH)
    ]
    os.environ["OMP_NUM_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool(cores, _read, [options.runtime, batches[0][:2]]) as pool:
        pool.map(time.sleep, [3] * cores, 1)  # until each has warmed up
        started = time.perf_counter()
        pages = [page for batch in pool.imap(partial(_read, options.runtime), batches) for page in batch]
        seconds = time.perf_counter() - started
    pairs = [
        (Counter(page), Counter(truth.read_text().split()))
        for page, path in zip(pages, paths, strict=True)
        if (truth := path.with_suffix(".txt")).exists()
    ]
    f1 = (
        200
        * sum((got & wanted).total() for got, wanted in pairs)
        / max(1, sum(got.total() + wanted.total() for got, wanted in pairs))
    )
    print(f"{len(pages) / seconds:.1f} pages/s on {cores} cores; word F1 {f1:.2f} on {len(pairs)} pages")


if __name__ == "__main__":
    main()
