"""Which files have pages in which pieces (Parquet files, each of one batch), so that a deletion finds them all."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, select

from pagemill.pipeline.store.sql import as_table, insert_all, is_among
from pagemill.pipeline.store.tables import piece_contents


class Pieces:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def add(self, contents: Collection[tuple[str, str]]) -> None:
        """Pairs of a file key and a piece. All of one piece's must come in one transaction."""
        rows = [{"file_key": file_key, "piece": piece} for file_key, piece in contents]
        insert_all(self._connection, piece_contents, rows)

    def remove(self, file_keys: Collection[str]) -> set[str]:
        """Returns the pieces that have their pages."""
        removing = piece_contents.delete().where(is_among(self._connection, piece_contents.c.file_key, file_keys))
        return set(self._connection.scalars(removing.returning(piece_contents.c.piece)))

    def unknown(self, pieces: Sequence[str]) -> set[str]:
        """Those whose worker died, or has yet to report. They may hold any of its tenant's pages."""
        listed = as_table(self._connection, piece_contents.c.piece, pieces)
        is_known = select(piece_contents.c.piece).where(piece_contents.c.piece == listed.c.value).exists()
        return set(self._connection.scalars(select(listed.c.value).where(~is_known)))
