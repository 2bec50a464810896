"""Read a table as people save it: CSV with any usual separator, or xlsx, perhaps with a title above the header."""

import csv
import io
import zipfile
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.user_files import keyword

Grid = list[list[str]]


def is_workbook(path: Path) -> bool:
    return zipfile.is_zipfile(path)


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError("bad_file", f"{path} cannot be read as UTF-8 text or as xlsx: {error}") from error


def table_rows(path: Path, keys: Collection[str], fewest_columns: int = 1) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number and its filled cells, by column. The header is the widest row that names one of `keys`."""
    headed = [
        (sum(map(bool, row)), -top, grid)
        for grid in (_sheets(path) if is_workbook(path) else _partings(path))
        for top, row in enumerate(grid[:50])
        if any(keyword(cell) in keys for cell in row)
    ]
    width, top, grid = max(headed, key=lambda found: found[:2], default=(0, 0, []))
    if width < fewest_columns:
        raise UsageError("bad_file", f"{path} has no header row with a `{next(iter(keys))}` column.")
    header = grid[-top]
    if len(set(map(keyword, filter(None, header)))) < width:
        raise UsageError("bad_file", f"{path}, row {1 - top}: two columns have the same name.")
    for number, row in enumerate(grid[1 - top :], 2 - top):
        if any(row[len(header) :]):
            raise UsageError("bad_file", f"{path}, row {number}: it has more cells than the header.")
        if any(row) and row != header:
            yield number, {name: cell for name, cell in zip(header, row, strict=False) if name and cell}


def _partings(path: Path) -> Iterator[Grid]:
    text = text_of(path)
    for separator in ",;\t|":
        try:
            rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            yield [[cell.strip() for cell in row] for row in rows]
        except csv.Error as error:
            raise UsageError("bad_file", f"{path} cannot be read as CSV: {error}") from error


def _sheets(path: Path) -> list[Grid]:
    from openpyxl import load_workbook

    def text(cell: object) -> str:
        return "" if cell is None else str(cell.date() if isinstance(cell, datetime) else cell).strip()

    try:
        sheets = load_workbook(io.BytesIO(path.read_bytes()), data_only=True).worksheets
    except (KeyError, OSError, ValueError, zipfile.BadZipFile) as error:
        raise UsageError("bad_file", f"{path} cannot be read as xlsx: {error}") from error
    return [[list(map(text, row)) for row in sheet.values] for sheet in sheets]
