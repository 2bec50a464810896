"""Open a store's catalog, and bring it up to this release's format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, inspect, text
from sqlalchemy.exc import DatabaseError

from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.store.tables import FORMAT

CATALOG = "catalog.sqlite"
LOCK_SECONDS = 120


def open_catalog(root: Path, create: bool) -> Engine:
    if not create and not (root / CATALOG).is_file():
        raise UsageError("no_store", f"{root} is not a pagemill store. `pagemill ingest` makes one.")
    engine = create_engine(
        URL.create("sqlite", database=str(root / CATALOG)),
        connect_args={"timeout": LOCK_SECONDS, "isolation_level": None},
        poolclass=None if create else NullPool,
    )
    event.listen(engine, "begin", _begin)
    try:
        root.mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold confidential documents
        with FileLock(root / f"{CATALOG}.lock"):
            if (stored := _format_of(engine)) != FORMAT:
                _migrate(engine, root, stored)
    except (OSError, DatabaseError) as error:
        raise UsageError("bad_store", f"{root} cannot be used as a store: {getattr(error, 'orig', error)}") from error
    return engine


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that holds the write lock from its start, so what it reads is still true when it writes."""
    with engine.execution_options(writes=True).begin() as connection:
        yield connection


def _begin(connection: Any) -> None:
    connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writes") else "BEGIN")


def _format_of(engine: Engine) -> str | None:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _migrate(engine: Engine, root: Path, stored: str | None) -> None:
    if stored is not None and stored > FORMAT:
        raise UsageError(
            "newer_store", f"{root} was written by a newer pagemill (format {stored}). Upgrade to open it."
        )
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    with engine.connect() as connection:
        connection.connection.cursor().execute("PRAGMA journal_mode=WAL")  # readers do not wait for a running job
    with writing(engine) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        command.upgrade(config, "head")
