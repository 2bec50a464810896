"""Other readers, each as a whole command on every core: `python -m benchmarks.peers PEER OUT FILE...`."""

import json
import os
import subprocess
import sys
from functools import cache
from multiprocessing import Pool
from pathlib import Path
from typing import Any

import pymupdf

pymupdf.TOOLS.mupdf_display_errors(False)


def bare(path: Path) -> list[str]:
    for page in pymupdf.open(path):
        page.get_text("words")
    return []


def pymupdf4llm(path: Path) -> list[str]:
    import pymupdf4llm

    return [pymupdf4llm.to_markdown(str(path), use_ocr=False)]


def _pictures(path: Path) -> list[tuple[bytes, int | None]]:
    """Each page's scan as it is stored, with its resolution."""
    if path.suffix != ".pdf":
        return [(path.read_bytes(), None)]
    document = pymupdf.open(path)
    scans = [(document.extract_image(page.get_images()[0][0]), page.rect.width) for page in document]
    return [(scan["image"], round(72 * scan["width"] / width)) for scan, width in scans]


def tesseract(path: Path) -> list[str]:
    def read(image: bytes, dpi: int | None) -> str:
        command, one_thread = (
            ["tesseract", "stdin", "stdout", *(["--dpi", str(dpi)] if dpi else [])],
            {"OMP_THREAD_LIMIT": "1"},
        )
        return subprocess.run(
            command, input=image, env=os.environ | one_thread, capture_output=True, check=True
        ).stdout.decode()

    return [read(*picture) for picture in _pictures(path)]


@cache
def _stock() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})


def rapidocr(path: Path) -> list[str]:
    return ["\n".join(_stock()(image).txts or ()) for image, _ in _pictures(path)]


def main(peer: str, out: str, *given: str) -> None:
    paths = [path for one in map(Path, given) for path in (one.iterdir() if one.is_dir() else [one])]
    paths.sort(key=lambda path: -path.stat().st_size)  # so that the cores finish together
    with Pool(len(os.sched_getaffinity(0))) as cores, open(out, "w") as file:
        for path, texts in zip(paths, cores.imap(globals()[peer], paths), strict=True):
            for number, text in enumerate(texts, 1):
                print(json.dumps({"name": path.name, "page": number, "status": "read", "text": text}), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
