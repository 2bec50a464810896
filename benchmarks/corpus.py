"""The benchmarks' inputs, each made once in the work folder."""

import runpy
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, count, cycle, islice
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import pymupdf

from benchmarks import sets
from benchmarks.peers import files_in
from examples.billing import COUNTRIES, Invoice
from pagemill.models.fields.training.holdout import is_held_out

SCANS = {"office": ((71, 40), (30, 12)), "bilevel": ((12, 8), (12, 8)), "poor": ((12, 8), (12, 8))}  # documents, pages

pymupdf.TOOLS.mupdf_display_errors(False)


class _File(NamedTuple):
    path: Path
    pages: int


def page_count(*inputs: Path) -> int:
    return sum(len(pymupdf.open(path)) for path in files_in(inputs))


def _mixed(paths: Iterable[Path]) -> list[Path]:
    """In an order that is always the same, and mixes their sets."""
    return sorted(paths, key=lambda path: path.name[::-1])


class Corpus:
    """`shared` has `data` and `tools`."""

    def __init__(self, shared: Path, work: Path) -> None:
        self.data = shared / "data"
        self.scorer = shared / "tools" / "score.py"
        self.work = work
        self._stores = count()
        work.mkdir(parents=True, exist_ok=True)

    def new_store(self) -> Path:
        store = self.work / "stores" / str(next(self._stores))
        shutil.rmtree(store, ignore_errors=True)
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
            tool = sys.executable, self.scorer.with_name("make_scans.py")
            source = self.held_out(name)
            return self._made(
                f"{name}-{profile}", lambda out: subprocess.run([*tool, source, out, *options], check=True)
            )

        return [make(name, *size) for name, size in zip(("nda", "cuad"), SCANS[profile], strict=True)]

    def forms(self) -> Path:
        line = [sys.executable, "-m", "benchmarks.forms", str(self.held_out("nda") / "files")]
        return self._made("forms", lambda folder: subprocess.run([*line, str(folder)], check=True))

    def native(self, pages: int) -> Path:
        """Real contracts."""
        return self._repeated(f"native-{pages}", self._native_files, pages)

    def office_scans(self, pages: int) -> Path:
        paths = _mixed(path for folder in self.scans("office") for path in (folder / "files").iterdir())
        return self._repeated(f"office-{pages}", [_File(path, page_count(path)) for path in paths], pages)

    def one_page_files(self, files: int) -> Path:
        def make(folder: Path) -> None:
            folder.mkdir()
            for number, (source, index) in enumerate(islice(self._native_pages(), files)):
                single = pymupdf.open()
                single.insert_pdf(source, from_page=index, to_page=index, links=False)
                single.save(folder / f"{number}.pdf")

        return self._made(f"single-{files}", make)

    def one_file(self, pages: int, scanned: bool = False) -> Path:
        def make(path: Path) -> None:
            whole = pymupdf.open()
            paths = [file.path for file in self._native_files]
            if scanned:
                paths = sorted((self.scans("office")[0] / "files").iterdir())
            for source in cycle(paths):
                if len(whole) >= pages:
                    break
                whole.insert_pdf(pymupdf.open(source), links=False)
            whole.select(range(pages))
            whole.save(path, garbage=1)

        return self._made(f"{'scan' if scanned else 'file'}-{pages}.pdf", make)

    def ten_page_contracts(self) -> list[Path]:
        return [path for path, length in self._native_files if length == 10]

    def one_page_invoices(self, files: int) -> Path:
        """The real ones that are native."""
        paths = sorted((self.data / "invoices" / "files").glob("*.pdf"))
        one_page = [path for path in paths if page_count(path) == 1 and "scan" not in path.name]
        native = [_File(path, 1) for path in one_page if pymupdf.open(path)[0].get_text()]
        return self._repeated(f"bills-{files}", native, files)

    def varied_invoices(self, files: int) -> Path:
        """Made ones, in each language and layout, of one to twelve lines."""

        def make(folder: Path) -> None:
            folder.mkdir()
            random = Random(1)
            for number in range(files):
                language = random.choice(list(COUNTRIES))
                invoice = Invoice(number, language, layout=random.randrange(3), line_count=random.randint(1, 12))
                invoice.pdf().save(folder / f"{number}.pdf")

        return self._made(f"varied-bills-{files}", make)

    def made_invoices(self, files: int) -> list[Path]:
        def make(folder: Path) -> None:
            folder.mkdir()
            for number in range(files):
                Invoice(number).pdf().save(folder / f"{number}.pdf")

        return sorted(self._made(f"made-bills-{files}", make).iterdir())

    @cached_property
    def _native_files(self) -> list[_File]:
        """The contracts that have no picture."""
        files = []
        for path in _mixed(path for name in ("nda", "cuad") for path in (self.data / name / "files").iterdir()):
            document = pymupdf.open(path)
            if not any(page.get_images() for page in document):
                files.append(_File(path, len(document)))
        return files

    def _repeated(self, name: str, files: list[_File], pages: int) -> Path:
        """The files over and over. A comment at the end of each copy makes it another document."""

        def make(folder: Path) -> None:
            folder.mkdir()
            remaining = pages
            for number, (path, length) in enumerate(cycle(files)):
                if remaining <= 0:
                    return
                (folder / f"{number}.pdf").write_bytes(path.read_bytes() + f"\n%{number}\n".encode())
                remaining -= length

        return self._made(name, make)

    def _native_pages(self) -> Iterator[tuple[pymupdf.Document, int]]:
        for path, length in cycle(self._native_files):
            source = pymupdf.open(path)
            yield from ((source, index) for index in range(length))

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.work / name
        if not path.exists():
            partial = path.with_name(f"partial-{name}")
            shutil.rmtree(partial, ignore_errors=True)
            make(partial)
            partial.rename(path)
        return path
