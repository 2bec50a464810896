"""Other readers, each as a whole command on every core: `python -m benchmarks.peers PEER OUT FILE...`."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import pymupdf

from benchmarks.running import Run, timed

DRAWN_DPI = 200
pymupdf.TOOLS.mupdf_display_errors(False)


def bare(path: Path) -> list[str]:
    for page in pymupdf.open(path):
        page.get_text("words")
    return []


def pymupdf4llm(path: Path) -> list[str]:
    import pymupdf4llm

    return [pymupdf4llm.to_markdown(str(path), use_ocr=False)]


def _pictures(path: Path) -> list[tuple[bytes, int | None]]:
    """Each page's scan, with its resolution."""
    if path.suffix != ".pdf":
        return [(path.read_bytes(), None)]
    return [_scan_of(page) for page in pymupdf.open(path)]


def _scan_of(page: pymupdf.Page) -> tuple[bytes, int]:
    """As it is stored, unless the scanner turned it or cut it into layers, of which the first has no text."""
    images = page.get_images()
    if len(images) != 1 or page.rotation:
        return page.get_pixmap(dpi=DRAWN_DPI, colorspace=pymupdf.csGRAY).tobytes("pgm"), DRAWN_DPI
    scan = page.parent.extract_image(images[0][0])
    return scan["image"], round(72 * scan["width"] / page.rect.width)


def tesseract(path: Path) -> list[str]:
    def read(image: bytes, dpi: int | None) -> str:
        command = ["tesseract", "stdin", "stdout"]
        if dpi:
            command += ["--dpi", str(dpi)]
        on_one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        return subprocess.run(command, input=image, env=on_one_thread, capture_output=True, check=True).stdout.decode()

    return [read(*picture) for picture in _pictures(path)]


@cache
def _stock() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})


def rapidocr(path: Path) -> list[str]:
    return ["\n".join(_stock()(image).txts or ()) for image, _ in _pictures(path)]


PEERS = {peer.__name__: peer for peer in (bare, pymupdf4llm, tesseract, rapidocr)}


def files_in(inputs: Iterable[Path]) -> list[Path]:
    return [path for given in inputs for path in (given.iterdir() if given.is_dir() else [given])]


def timed_peer(work: Path, peer: str, *inputs: Path) -> Run:
    """What it reads is left in `work`, in a file of its name."""
    return timed("-m", "benchmarks.peers", peer, work / f"{peer}.jsonl", *inputs)


def main(peer: str, out: str, *given: str) -> None:
    paths = files_in(map(Path, given))
    paths.sort(key=lambda path: -path.stat().st_size)  # so that the cores finish together
    with Pool(len(os.sched_getaffinity(0))) as cores, open(out, "w") as file:
        for path, texts in zip(paths, cores.imap(PEERS[peer], paths), strict=True):
            for number, text in enumerate(texts, 1):
                print(json.dumps({"name": path.name, "page": number, "status": "read", "text": text}), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
