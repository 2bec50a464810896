"""Open a store's catalog, and bring it up to this release's format."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from sqlalchemy import URL, Connection, Engine, NullPool, Table, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DatabaseError

from pagemill.pipeline.intake import s3
from pagemill.pipeline.store.blobs import Blobs, blobs_at
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.store.tables import FORMAT
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.settings import Settings

CATALOG = "catalog.sqlite"
POINTER = "catalog.url"  # where a store's PostgreSQL catalog is, without its password
LOCK_SECONDS = 120
_WRITE_LOCK = int.from_bytes(b"pagemil")


class Storage(NamedTuple):
    engine: Engine
    files: Files


def location_of(store: str | Path) -> str:
    return str(store).rstrip("/") if s3.is_uri(store) else str(Path(store).expanduser().resolve())


def open_storage(store: str | Path, settings: Settings, create: bool, pooled: bool = True) -> Storage:
    """Unless it is `pooled`, it holds no connection between questions and so needs no closing."""
    location = location_of(store)
    failures: tuple[type[Exception], ...] = (
        OSError,
        DatabaseError,
        *(s3.setup_errors() if s3.is_uri(location) else ()),
    )
    try:
        engine = _open(location, settings.catalog.get_secret_value() if settings.catalog else None, create, pooled)
    except failures as error:
        cause = str(getattr(error, "orig", error)).strip()
        raise UsageError("bad_store", f"{location} cannot be used as a store: {cause}") from error
    return Storage(engine, Files(location, settings.limits.outage_seconds))


def _open(location: str, given: str | None, create: bool, pooled: bool) -> Engine:
    blobs, is_remote = blobs_at(location), s3.is_uri(location)
    is_pointed, is_sqlite = blobs.exists(POINTER), not is_remote and blobs.exists(CATALOG)
    if not (create or is_pointed or is_sqlite):
        raise UsageError("no_store", f"{location} is not a pagemill store. `pagemill ingest` makes one.")
    if given and is_sqlite:
        raise UsageError("bad_catalog", f"{location} already has its own SQLite catalog, so it takes no other.")
    if is_remote and not (given or is_pointed):
        raise UsageError("bad_catalog", "A store on S3 needs a PostgreSQL catalog: give --catalog postgresql://…")
    if not is_remote:
        Path(location).mkdir(mode=0o700, parents=True, exist_ok=True)  # it will hold confidential documents
    pool = None if pooled else NullPool
    if given or is_pointed:
        engine = create_engine(_postgres_url(given or blobs.read(POINTER).decode()), poolclass=pool, pool_pre_ping=True)
    else:
        options = {"timeout": LOCK_SECONDS, "isolation_level": None}
        engine = create_engine(
            URL.create("sqlite", database=f"{location}/{CATALOG}"), connect_args=options, poolclass=pool
        )
    event.listen(engine, "begin", _begin)
    with nullcontext() if is_postgres(engine) else FileLock(f"{location}/{CATALOG}.lock"):
        with engine.connect() as connection:
            stored = _format_of(connection)
        if stored and is_postgres(engine) and not blobs.exists(POINTER):
            raise UsageError("bad_catalog", f"That database is the catalog of another store than {location}.")
        if stored != FORMAT:
            _migrate(engine, blobs, location, stored)
    return engine


def _postgres_url(given: str) -> URL:
    try:
        url = make_url(given.strip())
    except ArgumentError:
        url = None
    if url is None or not url.drivername.startswith("postgres"):
        raise UsageError("bad_catalog", "The catalog must be a URL like postgresql://user@host/database.")
    if not find_spec("psycopg"):
        raise UsageError("missing_extra", "A PostgreSQL catalog needs pagemill's `postgres` extra.")
    return url.set(drivername="postgresql+psycopg")


def is_postgres(bound: Engine | Connection) -> bool:
    return bound.dialect.name == "postgresql"


@contextmanager
def writing(engine: Engine) -> Iterator[Connection]:
    """A transaction that holds the write lock from its start, so what it reads is still true when it writes."""
    with engine.connect() as connection, connection.execution_options(writes=True).begin():
        yield connection


def insert_new(connection: Connection, table: Table) -> Any:
    """An insert that passes over rows which are already there."""
    if not is_postgres(connection):
        return table.insert().prefix_with("OR IGNORE")
    from sqlalchemy.dialects.postgresql import insert

    return insert(table).on_conflict_do_nothing()


def _begin(connection: Connection) -> None:
    writes = connection.get_execution_options().get("writes")
    if not is_postgres(connection):
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
    elif writes:
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")


def _format_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


def _migrate(engine: Engine, blobs: Blobs, location: str, stored: str | None) -> None:
    if stored is not None and stored > FORMAT:
        raise UsageError(
            "newer_store", f"{location} was written by a newer pagemill (format {stored}). Upgrade to open it."
        )
    from alembic import command  # slow to import, and seldom needed
    from alembic.config import Config

    if is_postgres(engine):
        blobs.write(
            POINTER,
            engine.url._replace(password=None).difference_update_query(["password"]).render_as_string().encode(),
        )
    else:
        with engine.connect() as connection:
            connection.connection.cursor().execute("PRAGMA journal_mode=WAL")  # readers do not wait for a running job
    with writing(engine) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        command.upgrade(config, "head")
