"""Open a store's catalog, and bring it up to this release's format."""

import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, NullPool, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DatabaseError

from pagemill.pipeline.intake import s3
from pagemill.pipeline.store.blobs import Blobs, blobs_at
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.store.mounts import check_is_local
from pagemill.pipeline.store.sql import is_postgres, on_begin, writing
from pagemill.pipeline.store.tables import FORMAT
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.errors import OutageError, UsageError
from pagemill.pipeline.types.settings import Settings

CATALOG = "catalog.sqlite"
POINTER = "catalog.url"  # where a store's PostgreSQL catalog is, without its password
LOCK_SECONDS = 120
MIGRATIONS = Path(__file__).with_name("migrations")
NEW_CATALOG = MIGRATIONS / "new_catalog.sql"


class Storage(NamedTuple):
    engine: Engine
    files: Files

    @contextmanager
    def transaction(self, tenant: str | None = None, keys: Collection[str] | None = None) -> Iterator[Transaction]:
        """It locks the store, a tenant or some of its keys at its start, so what it reads is true when it writes."""
        with writing(self.engine, tenant, keys) as connection:
            yield Transaction(connection)

    def queueing(self) -> AbstractContextManager[Transaction]:
        """For a job's own rows, which need no tenant's lock."""
        return self.transaction(tenant="", keys=())

    @contextmanager
    def reading(self) -> Iterator[Transaction]:
        """For questions only. It takes no lock."""
        with self.engine.connect() as connection:
            yield Transaction(connection)

    def close(self) -> None:
        self.engine.dispose()


def location_of(store: str | Path) -> str:
    return str(store).rstrip("/") if s3.is_uri(store) else os.path.realpath(os.path.expanduser(store))


def open_storage(store: str | Path, settings: Settings, create: bool, pooled: bool = True) -> Storage:
    """Unless it is `pooled`, it holds no connection between questions and so needs no closing."""
    location = location_of(store)
    url = settings.catalog.get_secret_value() if settings.catalog else None
    failures: tuple[type[Exception], ...] = (OSError, DatabaseError, OutageError)
    if s3.is_uri(location):
        failures += tuple(s3.setup_errors())
    try:
        engine = _open(location, url, create, pooled)
    except failures as error:
        cause = str(getattr(error, "orig", error)).strip()
        raise UsageError("bad_store", f"{location} cannot be used as a store: {cause}") from error
    return Storage(engine, Files(location, settings.limits.outage_seconds))


def _open(location: str, url: str | None, create: bool, pooled: bool) -> Engine:
    blobs = blobs_at(location)
    has_pointer = blobs.exists(POINTER)
    is_remote = s3.is_uri(location)
    is_sqlite = not is_remote and blobs.exists(CATALOG)
    if not (create or has_pointer or is_sqlite):
        raise UsageError("no_store", f"{location} is not a pagemill store. `pagemill ingest` makes one.")
    if url and is_sqlite:
        raise UsageError("bad_catalog", f"{location} already has its own SQLite catalog, so it takes no other.")
    if has_pointer and not url:
        url = blobs.read(POINTER).decode()
    if url is None and is_remote:
        raise UsageError("bad_catalog", "A store on S3 needs a PostgreSQL catalog: give --catalog postgresql://…")
    if url is None:
        check_is_local(f"{location}/{CATALOG}")  # each time, since a store can be moved or mounted elsewhere
    if not is_remote:
        Path(location).mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold confidential documents
    engine = _engine(location, url, pooled)
    with nullcontext() if is_postgres(engine) else FileLock(f"{location}/{CATALOG}.lock"):
        with engine.connect() as connection:
            stored = _format_of(connection)
        if stored and is_postgres(engine) and not blobs.exists(POINTER):
            raise UsageError("bad_catalog", f"That database is the catalog of another store than {location}.")
        if stored != FORMAT:
            _migrate(engine, blobs, location, stored)
    return engine


def _engine(location: str, url: str | None, pooled: bool) -> Engine:
    pool = None if pooled else NullPool
    if url is None:
        options = {"timeout": LOCK_SECONDS, "isolation_level": None}
        sqlite_url = URL.create("sqlite", database=f"{location}/{CATALOG}")
        engine = create_engine(sqlite_url, connect_args=options, poolclass=pool)
    else:
        engine = create_engine(_postgres_url(url), poolclass=pool, pool_pre_ping=True)
    event.listen(engine, "begin", on_begin)
    return engine


def _postgres_url(written: str) -> URL:
    try:
        url = make_url(written.strip())
    except ArgumentError:
        url = None
    if url is None or not url.drivername.startswith("postgres"):
        raise UsageError("bad_catalog", "The catalog must be a URL like postgresql://user@host/database.")
    if not find_spec("psycopg"):
        raise UsageError("missing_extra", "A PostgreSQL catalog needs pagemill's `postgres` extra.")
    return url.set(drivername="postgresql+psycopg")


def _format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _migrate(engine: Engine, blobs: Blobs, location: str, stored: str | None) -> None:
    if stored is not None and stored > FORMAT:
        raise UsageError(
            "newer_store", f"{location} was written by a newer pagemill (format {stored}). Upgrade to open it."
        )
    if is_postgres(engine):
        without_password = engine.url._replace(password=None).difference_update_query(["password"])
        blobs.write(POINTER, without_password.render_as_string().encode())
    else:
        with engine.connect() as connection:
            connection.connection.cursor().execute("PRAGMA journal_mode=WAL")  # readers do not wait for a running job
    with writing(engine) as connection:
        if stored or is_postgres(engine):
            upgrade(connection)
        else:
            for statement in NEW_CATALOG.read_text(encoding="utf-8").split(";"):
                connection.exec_driver_sql(statement)


def upgrade(connection: Connection, revision: str = "head") -> None:
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)
