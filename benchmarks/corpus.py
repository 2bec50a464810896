"""The benchmarks' inputs, each made once in the work folder."""

import runpy
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import chain, count, cycle, islice
from pathlib import Path

import numpy as np
import pymupdf

from benchmarks import sets
from examples.billing import Invoice
from pagemill.models.fields.training.holdout import is_held_out

SCANS = {"office": ((71, 40), (30, 12)), "bilevel": ((12, 8), (12, 8)), "poor": ((12, 8), (12, 8))}  # documents, pages

pymupdf.TOOLS.mupdf_display_errors(False)


def page_count(*folders: Path) -> int:
    return sum(
        len(pymupdf.open(path)) for folder in folders for path in (folder.iterdir() if folder.is_dir() else [folder])
    )


class Corpus:
    """`shared` has `data` and `tools`."""

    def __init__(self, shared: Path, work: Path) -> None:
        self.data, self.scorer, self.work = shared / "data", shared / "tools" / "score.py", work
        self._stores = count()

    def new_store(self) -> Path:
        shutil.rmtree(store := self.work / "stores" / str(next(self._stores)), ignore_errors=True)
        return store

    def held_out(self, name: str) -> Path:
        return self._made("sets", lambda folder: sets.main(self.data, folder)) / "test" / name

    def held_out_invoices(self, name: str) -> Path:
        from pagemill.pipeline.doctypes.invoice.training.sets import main

        folder = self._made("invoices", lambda folder: main(self.data, folder)) / "test" / name
        sets.write_views(folder, sets.invoice_views(self.data, sets.rows_of(folder / "labels.jsonl")))
        return folder

    def held_out_receipts(self) -> Path:
        rows = sets.rows_of(self.data / "receipts" / "labels.jsonl")
        return self.part_of("receipts", "held-out-receipts", [row for row in rows if is_held_out(row["layout"])])

    def held_out_typescripts(self) -> Path:
        rows = sets.rows_of(self.data / "typewritten" / "labels.jsonl")
        return self.part_of("typewritten", "held-out-typescripts", [row for row in rows if is_held_out(row["file"])])

    def part_of(self, source: str, name: str, rows: list[sets.Row]) -> Path:
        """A set of some of a shared set's files."""

        def make(folder: Path) -> None:
            (folder / "files").mkdir(parents=True)
            for row in rows:
                shutil.copy(self.data / source / "files" / row["file"], folder / "files")
            sets.write_rows(folder / "labels.jsonl", rows)

        return self._made(name, make)

    def scanned_stack(self, paths: list[Path]) -> Path:
        """All their pages as office scans, in one file."""

        def make(path: Path) -> None:
            tool = runpy.run_path(str(self.scorer.with_name("make_scans.py")))
            random = np.random.default_rng(1)
            stack = pymupdf.open()
            for page in chain.from_iterable(map(pymupdf.open, paths)):
                stack.insert_pdf(pymupdf.open(stream=tool["scan"](page, tool["PROFILES"]["office"], random)))
            stack.save(path)

        return self._made("stack.pdf", make)

    def scans(self, profile: str) -> list[Path]:
        def make(name: str, documents: int, pages: int) -> Path:
            options = [f"--profile={profile}", f"--documents={documents}", f"--max-pages={pages}"]
            tool = [sys.executable, self.scorer.with_name("make_scans.py"), self.held_out(name)]
            return self._made(
                f"{name}-{profile}", lambda folder: subprocess.run([*map(str, [*tool, folder]), *options], check=True)
            )

        return [make(name, *size) for name, size in zip(("nda", "cuad"), SCANS[profile], strict=True)]

    def forms(self) -> Path:
        line = [sys.executable, "-m", "benchmarks.forms", str(self.held_out("nda") / "files")]
        return self._made("forms", lambda folder: subprocess.run([*line, str(folder)], check=True))

    def native(self, pages: int) -> Path:
        """Real contracts, over and over. A comment at the end of each copy makes it another document."""

        def make(folder: Path) -> None:
            folder.mkdir()
            remaining = pages
            for number, (path, length) in enumerate(cycle(self._native_files)):
                if remaining <= 0:
                    return
                (folder / f"{number}.pdf").write_bytes(path.read_bytes() + f"\n%{number}\n".encode())
                remaining -= length

        return self._made(f"native-{pages}", make)

    def one_page_files(self, files: int) -> Path:
        def make(folder: Path) -> None:
            folder.mkdir()
            for number, (source, index) in enumerate(islice(self._native_pages(), files)):
                (single := pymupdf.open()).insert_pdf(source, from_page=index, to_page=index, links=False)
                single.save(folder / f"{number}.pdf")

        return self._made(f"single-{files}", make)

    def one_file(self, pages: int, scanned: bool = False) -> Path:
        def make(path: Path) -> None:
            whole = pymupdf.open()
            paths = (
                sorted((self.scans("office")[0] / "files").iterdir())
                if scanned
                else [path for path, _ in self._native_files]
            )
            for source in cycle(paths):
                if len(whole) >= pages:
                    break
                whole.insert_pdf(pymupdf.open(source), links=False)
            whole.select(range(pages))
            whole.save(path, garbage=1)

        return self._made(f"{'scan' if scanned else 'file'}-{pages}.pdf", make)

    def ten_page_contracts(self) -> list[Path]:
        return [path for path, length in self._native_files if length == 10]

    def invoices(self, files: int) -> Path:
        """The real native invoices, over and over."""

        def make(folder: Path) -> None:
            folder.mkdir()
            native = [
                path for path in sorted((self.data / "invoices" / "files").glob("*.pdf")) if "scan" not in path.name
            ]
            for number, path in enumerate(islice(cycle(native), files)):
                (folder / f"{number}.pdf").write_bytes(path.read_bytes() + f"\n%{number}\n".encode())

        return self._made(f"bills-{files}", make)

    def made_invoices(self, files: int) -> list[Path]:
        def make(folder: Path) -> None:
            folder.mkdir()
            for number in range(files):
                Invoice(number).pdf().save(folder / f"{number}.pdf")

        return sorted(self._made(f"made-bills-{files}", make).iterdir())

    @cached_property
    def _native_files(self) -> list[tuple[Path, int]]:
        """Those with no picture, in an order that mixes the two sets."""
        paths = sorted(
            (path for name in ("nda", "cuad") for path in (self.data / name / "files").iterdir()),
            key=lambda path: path.name[::-1],
        )
        documents = ((path, pymupdf.open(path)) for path in paths)
        return [
            (path, len(document)) for path, document in documents if not any(page.get_images() for page in document)
        ]

    def _native_pages(self) -> Iterator[tuple[pymupdf.Document, int]]:
        for path, length in cycle(self._native_files):
            source = pymupdf.open(path)
            yield from ((source, index) for index in range(length))

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        if not (path := self.work / name).exists():
            self.work.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(partial := path.with_name(f"partial-{name}"), ignore_errors=True)
            make(partial)
            partial.rename(path)
        return path
