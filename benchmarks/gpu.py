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
WARM_UP_PAGES = 2
WARM_UP_SECONDS = 3


@cache
def _ocr(runtime: str) -> FastOcr:
    cv2.setNumThreads(1)
    return FastOcr(runtime)


def _read(runtime: str, images: list[bytes]) -> list[list[str]]:
    pictures = [np.asarray(cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE)) for image in images]
    pages = []
    for lines in _ocr(runtime).read_many(pictures):
        texts = []
        for line, words in lines:
            for word in words:
                line.part(word.start, word.end)  # placing each word is part of the work that is timed
                texts.append(word.text)
        pages.append(texts)
    return pages


def _timed_reading(paths: list[Path], runtime: str, cores: int) -> tuple[list[list[str]], float]:
    """Each page's words, and the seconds that they took."""
    images = [path.read_bytes() for path in paths]
    batches = [images[start : start + PAGES_A_BATCH] for start in range(0, len(images), PAGES_A_BATCH)]
    read = partial(_read, runtime)
    os.environ["OMP_NUM_THREADS"] = "1"
    with multiprocessing.get_context("spawn").Pool(cores, initializer=read, initargs=[images[:WARM_UP_PAGES]]) as pool:
        pool.map(time.sleep, [WARM_UP_SECONDS] * cores, chunksize=1)  # until each has warmed up
        started = time.perf_counter()
        pages = [page for batch in pool.imap(read, batches) for page in batch]
        return pages, time.perf_counter() - started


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
    parser.add_argument("--pages", type=int, default=4000)
    options = parser.parse_args()
    cores = len(os.sched_getaffinity(0))
    images = sorted(path for path in options.folder.iterdir() if path.suffix != ".txt")
    paths = list(islice(cycle(images), options.pages))
    pages, seconds = _timed_reading(paths, options.runtime, cores)
    f1, scored_pages = _word_f1(pages, paths)
    print(f"{len(pages) / seconds:.1f} pages/s on {cores} cores; word F1 {f1:.2f} on {scored_pages} pages")


if __name__ == "__main__":
    main()
