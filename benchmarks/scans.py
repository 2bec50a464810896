"""Time whole `ingest` runs beside Tesseract on the same cores, and score both.

python -m benchmarks.scans SET... --scorer PATH
"""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import pymupdf

import pagemill
from benchmarks.running import arguments, score, timed_ingest
from benchmarks.sets import Row, rows_of, write_rows


def _pictures(path: Path) -> list[tuple[bytes, int | None]]:
    """Each page's scan as it is stored, with its resolution. Tesseract is not charged for opening the PDF."""
    if path.suffix != ".pdf":
        return [(path.read_bytes(), None)]
    with pymupdf.open(path) as document:
        scans = [(document.extract_image(page.get_images()[0][0]), page.rect.width) for page in document]
    return [(scan["image"], round(72 * scan["width"] / width)) for scan, width in scans]


def _tesseract(picture: tuple[bytes, int | None]) -> str:
    image, dpi = picture
    command = ["tesseract", "stdin", "stdout", *(["--dpi", str(dpi)] if dpi else [])]
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(command, input=image, env=one_thread, capture_output=True, check=True).stdout.decode()


def timed_tesseract(paths: list[Path]) -> tuple[float, list[Row]]:
    pages = [(path.name, number, picture) for path in paths for number, picture in enumerate(_pictures(path), 1)]
    started = time.perf_counter()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as cores:
        texts = list(cores.map(_tesseract, [picture for _, _, picture in pages]))
    seconds = time.perf_counter() - started
    return seconds, [
        {"name": name, "page": number, "status": "read", "text": text}
        for (name, number, _), text in zip(pages, texts, strict=True)
    ]


def _escalation(pages: list[Row]) -> str:
    lines, escalated = ([page["signals"].get(key, 0) for page in pages] for key in ("lines", "escalated_lines"))
    poor = sum(page["quality"] == "poor" for page in pages)
    return (
        f"escalated {sum(escalated) / sum(lines):.2%} of lines, on {sum(map(bool, escalated)) / len(pages):.1%} of"
        f" {len(pages)} pages; {poor / len(pages):.1%} poor"
    )


def main() -> None:
    options = arguments(__doc__)
    names = {folder: {row["file"] for row in rows_of(folder / "labels.jsonl")} for folder in options.sets}
    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        ours = timed_ingest(options.sets, work / "store", "none")
        theirs, their_pages = timed_tesseract([folder / "files" / name for folder in names for name in names[folder]])
        our_pages = [page | {"words": None} for page in pagemill.Store(work / "store").pages()]
        print(f"{len(our_pages)} pages: pagemill {ours:.1f} s, Tesseract {theirs:.1f} s, {theirs / ours:.2f} times")
        for folder, own in names.items():
            print(folder.name, _escalation([page for page in our_pages if page["name"] in own]))
            for reader, pages in (("pagemill", our_pages), ("Tesseract", their_pages)):
                write_rows(work / "pages.jsonl", pages)
                print(f"  {reader:10}", score(options.scorer, folder, work / "pages.jsonl"))


if __name__ == "__main__":
    main()
