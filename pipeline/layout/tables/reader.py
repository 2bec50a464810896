"""Make blocks of the rows that look like tables."""

import numpy as np

from pagemill.pipeline.layout.blocks import Draft, draft, draft_of_cells
from pagemill.pipeline.layout.patterns import SIGNATURE_CUE
from pagemill.pipeline.layout.rows import Row
from pagemill.pipeline.layout.ruling import Ruling
from pagemill.pipeline.layout.tables.frames import Frames
from pagemill.pipeline.layout.tables.grid import Grid, grid_of
from pagemill.pipeline.layout.tables.lookalikes import is_among_shapes, is_chart, is_stray_pair
from pagemill.pipeline.layout.tokens import Tokens
from pagemill.pipeline.types.page import Mark

MOST_SIGNATURE_ROWS = 11
FEWEST_ROWS_TO_MISFIT = 4
MOST_FRAMED_MISFIT = 0.15  # beyond it, the rules have several different things between them
MOST_STAMPED_WORDS = 12  # a page with more words of its own is no scan, though it may show pictures


class TableReader:
    """Reads the tables of one page."""

    def __init__(self, ruling: Ruling, artwork: np.ndarray, tokens: Tokens) -> None:
        self.ruling = ruling
        self.worst_misfit = 0.0
        self._artwork = artwork
        self._tokens = tokens

    def lift_framed(self, rows: list[Row]) -> tuple[list[Draft], list[Row]]:
        """The tables that rules frame, and the rows that are left without them."""
        tables = []
        frames = Frames(rows, self.ruling)
        for framed in frames:
            if _is_signature(framed):
                continue
            grid = grid_of(framed, self.ruling)
            if grid.misfit <= MOST_FRAMED_MISFIT and self._is_table(grid, framed, is_framed=True):
                tables.append(self._draft(grid))
                frames.take(framed)
        return tables, frames.rows

    def read(self, rows: list[Row]) -> Draft | None:
        """Rows that gutters part. None if they are no table after all."""
        if _is_signature(rows):
            return draft("signature", rows)
        grid = grid_of(rows, self.ruling)
        if is_stray_pair(grid) or not self._is_table(grid, rows, is_framed=False):
            return None
        if grid.row_count >= FEWEST_ROWS_TO_MISFIT:
            self.worst_misfit = max(self.worst_misfit, grid.misfit)
        return self._draft(grid)

    def _is_table(self, grid: Grid, rows: list[Row], is_framed: bool) -> bool:
        if grid.column_count < 2 or grid.row_count < 2:
            return False
        is_scanned = self._tokens.marked(Mark.SCANNED)
        is_in_picture = bool(is_scanned[rows[0].words[0]] and np.count_nonzero(~is_scanned) > MOST_STAMPED_WORDS)
        is_boxed = all(cell.pieces[0].enclosure for cell in grid.cells)
        return not is_chart(grid, is_in_picture or is_among_shapes(rows, self._artwork), is_framed or is_boxed)

    def _draft(self, grid: Grid) -> Draft:
        table = draft_of_cells("table", grid.word_indexes(), self._tokens.texts)
        return table._replace(header_rows=grid.header_rows, spans=grid.spans())


def _is_signature(rows: list[Row]) -> bool:
    if len(rows) > MOST_SIGNATURE_ROWS:
        return False
    cued_rows = sum(bool(SIGNATURE_CUE.match(row.text)) for row in rows)
    return cued_rows * 2 >= len(rows)
