"""Read a table as people save it: CSV with any usual separator, or xlsx, perhaps with a title above the header."""

import csv
import io
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.user_files import keyword

Grid = list[list[str]]
HEADER_SEARCH_ROWS = 50


class _Header(NamedTuple):
    grid: Grid
    row_number: int  # from 1
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(1 for cell in self.cells if cell)


def is_workbook(path: Path) -> bool:
    return zipfile.is_zipfile(path)


def text_of(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise UsageError("bad_file", f"{path} cannot be read as UTF-8 text or as xlsx: {error}") from error


def table_rows(
    path: Path, keys: Collection[str], fewest_columns: int = 1, key_of: Callable[[str], str] = keyword
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's number and its filled cells, by column. The header is the widest row that names one of `keys`."""
    header = _find_header(_sheets(path) if is_workbook(path) else _csv_readings(path), keys, key_of)
    if header is None or header.width < fewest_columns:
        raise UsageError("bad_file", f"{path} has no header row with a `{next(iter(keys))}` column.")
    if len({keyword(cell) for cell in header.cells if cell}) < header.width:
        raise UsageError("bad_file", f"{path}, row {header.row_number}: two columns have the same name.")
    for number, row in enumerate(header.grid[header.row_number :], start=header.row_number + 1):
        if any(row[len(header.cells) :]):
            raise UsageError("bad_file", f"{path}, row {number}: it has more cells than the header.")
        if any(row) and row != header.cells:
            yield number, {name: cell for name, cell in zip(header.cells, row, strict=False) if name and cell}


def _find_header(grids: Iterable[Grid], keys: Collection[str], key_of: Callable[[str], str]) -> _Header | None:
    candidates = []
    for grid in grids:
        for number, row in enumerate(grid[:HEADER_SEARCH_ROWS], start=1):
            if any(key_of(cell) in keys for cell in row):
                candidates.append(_Header(grid, number, row))
    return max(candidates, key=lambda header: (header.width, -header.row_number), default=None)


def _csv_readings(path: Path) -> Iterator[Grid]:
    """The file cut by each usual separator. The cut that gives the widest header is the right one."""
    text = text_of(path)
    for separator in ",;\t|":
        try:
            rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
            yield [[cell.strip() for cell in row] for row in rows]
        except csv.Error as error:
            raise UsageError("bad_file", f"{path} cannot be read as CSV: {error}") from error


def _sheets(path: Path) -> list[Grid]:
    from openpyxl import load_workbook

    try:
        sheets = load_workbook(io.BytesIO(path.read_bytes()), data_only=True).worksheets
    except (KeyError, OSError, ValueError, zipfile.BadZipFile) as error:
        raise UsageError("bad_file", f"{path} cannot be read as xlsx: {error}") from error
    return [[list(map(_cell_text, row)) for row in sheet.values] for sheet in sheets]


def _cell_text(cell: object) -> str:
    if cell is None:
        return ""
    if isinstance(cell, datetime):
        return cell.date().isoformat()
    return str(cell).strip()
