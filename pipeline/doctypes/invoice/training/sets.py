"""Lay out the invoice sets: `python -m pagemill.pipeline.doctypes.invoice.training.sets DATA OUT [CONTRACTS]`.

Each is `files/` and `labels.jsonl`. Real layouts are parted into OUT/train and OUT/test, with the checked labels
laid over the public ones. The model-written and the drawn invoices are printed by Chromium. The real and the
written ones, but for the everyday set, are also worn into scans. CONTRACTS holds labelled sets whose first pages
show what is no invoice.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
import pymupdf

from pagemill.models.fields.ranker import WEIGHTS
from pagemill.models.fields.training.holdout import is_held_out
from pagemill.pipeline.doctypes.invoice.training.drawn.pages import HtmlInvoice, drawn_invoices
from pagemill.pipeline.doctypes.invoice.training.questions import LabelRow

CONTRACTS_PER_SET = 25
WRITTEN = WEIGHTS.with_name("training") / "invoices" / "written"
CHECKED = WRITTEN.with_name("checked.jsonl")
_HEADER = re.compile(r"^<!-- (\{.*\}) -->$", re.MULTILINE)


class Sample(NamedTuple):
    row: LabelRow
    content: bytes


def _written() -> Iterator[HtmlInvoice]:
    """A file holds several invoices, each after a comment with its labels. A style before the first serves them all."""
    for path in sorted(WRITTEN.glob("*.html")):
        style, *parts = _HEADER.split(path.read_text(encoding="utf-8"))
        headers, pages = parts[::2], parts[1::2]
        for number, (header, html) in enumerate(zip(headers, pages, strict=True)):
            yield HtmlInvoice(f"{path.stem}-{number}", json.loads(header), style + html)


def _printed(invoices: Iterable[HtmlInvoice]) -> Iterator[Sample]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        tab = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        for invoice in invoices:
            tab.set_content(f"<!doctype html><style>@page {{size: A4; margin: 12mm}}</style>{invoice.html}")
            yield Sample(_label_row(invoice), tab.pdf(prefer_css_page_size=True, print_background=True))


def _label_row(invoice: HtmlInvoice) -> LabelRow:
    """As the public sets have it, with a list of values for each field."""
    fields = {name: [] if value is None else [value] for name, value in invoice.labels.get("fields", {}).items()}
    if invoice.labels.get("line_totals"):
        fields["line_count"] = [len(invoice.labels["line_totals"])]
    return {**invoice.labels, "file": f"{invoice.name}.pdf", "layout": invoice.name, "fields": fields}


def _rows_in(path: Path) -> list[LabelRow]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _real(data: Path) -> Iterator[Sample]:
    checked = {row["file"]: row for row in _rows_in(CHECKED)}
    for folder in (data / "invoices", data / "e-invoices"):
        for public in _rows_in(folder / "labels.jsonl"):
            row = public | checked[public["file"]]
            row["fields"] = public["fields"] | row["fields"]
            if row.get("lines"):
                row["line_totals"] = [line["line_total"] for line in row["lines"]]
            yield Sample(row, (folder / "files" / row["file"]).read_bytes())


def _first_pages(contracts: Path) -> Iterator[Sample]:
    for folder in sorted(contracts.iterdir()):
        for path in sorted((folder / "files").glob("*.pdf"))[:CONTRACTS_PER_SET]:
            with pymupdf.open(path) as document:
                document.select([0])
                yield Sample({"file": path.name}, document.tobytes(garbage=3))


def scanned(pdf: bytes, random: Random) -> bytes:
    dpi = random.choice([100, 120, 150, 200])
    quality = random.randint(40, 85)
    with pymupdf.open(stream=pdf) as native, pymupdf.open() as scan:
        for page in native:
            pixmap = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
            pixels = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
            _, jpeg = cv2.imencode(".jpg", _worn(pixels, random), [cv2.IMWRITE_JPEG_QUALITY, quality])
            scanned_page = scan.new_page(width=page.rect.width, height=page.rect.height)
            scanned_page.insert_image(page.rect, stream=jpeg.tobytes())
        return scan.tobytes()


def _worn(pixels: np.ndarray, random: Random) -> np.ndarray:
    """A little askew, faded and noisy."""
    height, width = pixels.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle=random.uniform(-1.5, 1.5), scale=0.97)
    askew = cv2.warpAffine(pixels, turn, (width, height), flags=cv2.INTER_CUBIC, borderValue=255)
    faded = askew * 0.9 + 15
    noise = np.random.default_rng(random.getrandbits(32)).normal(0, 4, pixels.shape)
    return (faded + noise).clip(0, 255).astype(np.uint8)


def _add(folder: Path, sample: Sample) -> None:
    (folder / "files").mkdir(parents=True, exist_ok=True)
    (folder / "files" / sample.row["file"]).write_bytes(sample.content)
    with (folder / "labels.jsonl").open("a", encoding="utf-8") as labels:
        labels.write(json.dumps(sample.row, ensure_ascii=False) + "\n")


def _add_with_scan(folder: Path, sample: Sample, random: Random) -> None:
    _add(folder, sample)
    if sample.content.startswith(b"%PDF") and "scan" not in sample.row["file"]:
        row = {**sample.row, "file": f"scanned-{sample.row['file']}"}
        _add(folder.with_name(f"{folder.name}-scanned"), Sample(row, scanned(sample.content, random)))


def main(data: Path, out: Path, contracts: Path | None = None) -> None:
    out.mkdir()
    random = Random(1)
    if contracts:
        for sample in _first_pages(contracts):
            _add(out / "train" / "contracts", sample)
    for sample in _real(data):
        side = "test" if is_held_out(sample.row["layout"]) else "train"
        _add_with_scan(out / side / "real", sample, random)
    for sample in _printed(_written()):
        if sample.row["layout"].startswith("everyday"):
            _add(out / "train" / "everyday", sample)
        else:
            _add_with_scan(out / "train" / "written", sample, random)
    for sample in _printed(drawn_invoices()):
        _add(out / "train" / "drawn", sample)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
