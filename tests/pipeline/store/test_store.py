import io
import sqlite3
import stat

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from examples import make
from pagemill import Settings, Store, UsageError
from pagemill.pipeline.intake.inputs import files_in, name_in
from pagemill.pipeline.store import page_files, tables
from pagemill.pipeline.store.database import CATALOG, open_storage, upgrade
from pagemill.pipeline.types.page import Page
from tests.documents import read


@pytest.fixture(scope="module")
def migrated():
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection)
        yield connection


def test_the_migrations_make_the_tables_that_the_code_expects(migrated):
    context = MigrationContext.configure(
        migrated, opts={"include_name": lambda name, *_: not str(name).startswith("passage_text")}
    )

    assert compare_metadata(context, tables.metadata) == []
    assert context.get_current_revision() == tables.FORMAT


def test_a_new_catalog_is_what_the_migrations_would_make(migrated, store):
    """After a new migration, `new_catalog.sql` needs the statements that differ, and its number."""

    def statements(connection):
        made = "SELECT sql FROM sqlite_master WHERE sql NOT NULL AND name NOT GLOB 'passage_text_*'"
        return sorted(" ".join(sql.split()) for sql in connection.exec_driver_sql(made).scalars())

    with open_storage(store, Settings(), create=True, pooled=False).engine.connect() as new:
        assert statements(new) == statements(migrated)
        assert MigrationContext.configure(new).get_current_revision() == tables.FORMAT


def test_a_new_store_is_private(store):
    open_storage(store, Settings(), create=True)

    assert stat.S_IMODE(store.stat().st_mode) == 0o700


def test_what_is_no_store_of_this_release_is_refused_by_name(store):
    with pytest.raises(UsageError, match="not a pagemill store"):
        Store(store)
    assert not store.exists()

    open_storage(store, Settings(), create=True).engine.dispose()
    with sqlite3.connect(store / CATALOG) as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(UsageError, match="newer pagemill"):
        Store(store)


def test_pages_come_back_from_parquet_as_they_were():
    pages = [*read(make.scanned(make.typeset(make.SUPPLY))), Page(3, "failed", "ocr", "timeout", detail="slow")]

    of_three_files = {page_files.PageKey(key, page.number): page for key in "abc" for page in pages}
    file = io.BytesIO(page_files.encode(of_three_files))
    wanted = {page_files.PageKey("b", page.number) for page in pages}
    decoded = page_files.decode(file, wanted, reader=None, text_only=False).values()
    for before, after in zip(pages, decoded, strict=True):
        assert (after.coverage(), after.text, after.blocks, after.angle) == (
            before.coverage(),
            before.text,
            before.blocks,
            before.angle,
        )
        assert all(map(np.array_equal, after.words, before.words))


def test_inputs_are_files_folders_and_globs_but_never_the_store(tmp_path, store):
    for name in ("a.pdf", "b[1].pdf", "deep/c.PDF", "deep/Thumbs.db", "store/catalog.sqlite"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "deep" / "loop").symlink_to(tmp_path)

    def names(*inputs):
        return [name_in(uri) for uri, _ in dict.fromkeys(files_in(inputs, str(store)))]

    assert names(tmp_path, tmp_path / "a.pdf") == ["a.pdf", "b[1].pdf", "c.PDF"]
    assert names(tmp_path / "b[1].pdf", f"{tmp_path}/*/*.PDF") == ["b[1].pdf", "c.PDF"]
    with pytest.raises(UsageError, match="matches no file"):
        names(tmp_path / "a.pdf", tmp_path / "absent.pdf")
