"""Lay out the invoice sets: `python -m pagemill.pipeline.doctypes.invoice.training.sets DATA OUT [CONTRACTS]`.

Each is `files/` and `labels.jsonl`. Real layouts are parted into OUT/train and OUT/test, with the checked labels
laid over the public ones. The model-written invoices and the traps are printed by Chromium. Every native invoice but
the traps is also worn into a scan. CONTRACTS holds labelled sets whose first pages show what is no invoice.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

import cv2
import numpy as np
import pymupdf

from pagemill.models.fields.ranker import WEIGHTS
from pagemill.models.fields.training.holdout import is_held_out
from pagemill.pipeline.doctypes.invoice.training.traps import trap_invoices

Row = dict[str, Any]
WRITTEN = WEIGHTS.with_name("training") / "invoices" / "written"
CHECKED = WRITTEN.with_name("checked.jsonl")
_HEADER = re.compile(r"^<!-- (\{.*\}) -->$", re.MULTILINE)


def _written() -> Iterator[tuple[str, Row, str]]:
    for path in sorted(WRITTEN.glob("*.html")):
        parts = _HEADER.split(path.read_text(encoding="utf-8"))
        for number, (header, html) in enumerate(zip(parts[1::2], parts[2::2], strict=True)):
            yield f"{path.stem}-{number}", json.loads(header), html


def _printed(documents: Iterable[tuple[str, Row, str]]) -> Iterator[tuple[Row, bytes]]:
    """Each document is a name, its labels and its HTML."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        for name, row, html in documents:
            fields = {key: [] if value is None else [value] for key, value in row.get("fields", {}).items()}
            fields |= {"line_count": [len(row["line_totals"])]} if row.get("line_totals") else {}
            tab.set_content(f"<!doctype html><style>@page {{size: A4; margin: 12mm}}</style>{html}")
            pdf = tab.pdf(prefer_css_page_size=True, print_background=True)
            yield row | {"file": f"{name}.pdf", "layout": name, "fields": fields}, pdf


def _real(data: Path) -> Iterator[tuple[Row, bytes]]:
    checked = {row["file"]: row["fields"] for row in map(json.loads, CHECKED.read_bytes().splitlines())}
    for folder in (data / "invoices", data / "e-invoices"):
        for row in map(json.loads, (folder / "labels.jsonl").read_bytes().splitlines()):
            fields = row["fields"] | checked.get(row["file"], {})
            yield row | {"fields": fields}, (folder / "files" / row["file"]).read_bytes()


def scanned(pdf: bytes, random: Random) -> bytes:
    with pymupdf.open(stream=pdf) as native, pymupdf.open() as scan:
        dpi, quality = random.choice([100, 120, 150, 200]), random.randint(40, 85)
        for page in native:
            pixmap = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
            pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
            turn = cv2.getRotationMatrix2D((pixmap.width / 2, pixmap.height / 2), random.uniform(-1.5, 1.5), 0.97)
            level = cv2.warpAffine(pixels, turn, pixels.shape[::-1], flags=cv2.INTER_CUBIC, borderValue=255)
            noise = np.random.default_rng(random.getrandbits(32)).normal(0, 4, pixels.shape)
            worn = (level * 0.9 + 15 + noise).clip(0, 255).astype(np.uint8)
            jpeg = cv2.imencode(".jpg", worn, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
            scan.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=jpeg)
        return scan.tobytes()


def _add(folder: Path, row: Row, content: bytes) -> None:
    (folder / "files").mkdir(parents=True, exist_ok=True)
    (folder / "files" / row["file"]).write_bytes(content)
    with (folder / "labels.jsonl").open("a", encoding="utf-8") as labels:
        labels.write(json.dumps(row, ensure_ascii=False) + "\n")


def main(data: Path, out: Path, contracts: Path | None = None) -> None:
    out.mkdir()
    for folder in sorted(contracts.iterdir()) if contracts else ():
        for path in sorted((folder / "files").glob("*.pdf"))[:25]:
            (document := pymupdf.open(path)).select([0])
            _add(out / "train" / "contracts", {"file": path.name}, document.tobytes(garbage=3))
    random = Random(1)
    for name, documents in (("real", _real(data)), ("written", _printed(_written()))):
        for row, content in documents:
            side = out / ("test" if name == "real" and is_held_out(row["layout"]) else "train")
            _add(side / name, row, content)
            if content.startswith(b"%PDF") and "scan" not in row["file"]:
                _add(side / f"{name}-scanned", row | {"file": f"scanned-{row['file']}"}, scanned(content, random))
    for row, content in _printed(trap_invoices()):
        _add(out / "train" / "traps", row, content)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
