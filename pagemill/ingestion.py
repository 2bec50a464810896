"""`pagemill.ingest`, `reextract` and `retry`: the three ways to start a job."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import JsonValue

from pagemill.cluster.capacity import Host, Mix
from pagemill.cluster.launch import JobLauncher
from pagemill.cluster.placement import Placement
from pagemill.cluster.progress import Summary
from pagemill.cluster.watching import Watch
from pagemill.pipeline.doctypes.own.schema_files import load_schema
from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.inputs import Listed, files_in
from pagemill.pipeline.jobs.order_lists import keep_order_lists
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.database import location_of, open_storage
from pagemill.pipeline.types.record import Link, Relation
from pagemill.pipeline.types.settings import Rates, Settings

OnProgress = Callable[[Summary], None]


def _ignore(summary: Summary) -> None:
    pass


@contextmanager
def _launch(
    store: str | Path, tenant: str, settings: Settings, on_progress: OnProgress, create: bool
) -> Iterator[JobLauncher]:
    settings.check_installed()
    with ExitStack() as stack:
        config = WorkerConfig.of(location_of(store), settings.for_tenant(tenant), tenant)
        worker = Worker(config)  # its reader starts while the store opens
        stack.callback(worker.readers.close)
        storage = open_storage(store, settings, create)
        stack.callback(storage.close)
        keep_order_lists(storage, config)
        yield JobLauncher(worker, storage, tenant, on_progress)


def ingest(
    inputs: str | Path | Iterable[str | Path],
    store: str | Path,
    *,
    schema: str | Path = "auto",
    tenant: str = "default",
    address: str | Placement | None = None,
    amends: str | Path | None = None,
    attached_to: str | Path | None = None,
    metadata: Mapping[str, JsonValue] | None = None,
    settings: Settings | None = None,
    watch: bool = False,
    on_progress: OnProgress = _ignore,
) -> Summary:
    """Read files, folders, globs and s3:// prefixes into a store, which is made if need be. Each file ends as a record.

    `amends` and `attached_to` name an agreement that all the inputs belong to: a stored document, or a file.
    With `watch`, it takes new files in until it is interrupted. The same call goes on with a job that was stopped.
    Raises `UsageError` for a wrong call. A bad file raises nothing: see `Summary.ok`.
    """
    paths = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    settings = settings or Settings.load()
    wanted = load_schema(schema, settings.policy)
    listing = partial(files_in, paths, location_of(store), watch)
    listed = listing()
    placement = _placement(address)
    local = [path for path in paths if not s3.is_uri(path)]
    is_bulk = watch or any(os.path.isdir(path) or not os.path.lexists(path) for path in local)  # folders and patterns
    with _launch(store, tenant, settings, on_progress, create=True) as launch:
        named: dict[Relation, str | Path | None] = {"amends": amends, "attached_to": attached_to}
        links = [
            Link(relation=relation, document_id=launch.agreement(name, wanted, metadata or {}, placement).document_id)
            for relation, name in named.items()
            if name
        ]
        call = [*(location_of(path) for path in paths), watch]
        placement = placement._replace(bulk=placement.bulk or is_bulk)
        return launch.ingest(call, Watch(listing) if watch else listed, wanted, metadata or {}, links, placement)


def reextract(
    store: str | Path,
    *,
    schema: str | Path = "auto",
    kind: str | None = None,
    tenant: str = "default",
    address: str | Placement | None = None,
    settings: Settings | None = None,
    on_progress: OnProgress = _ignore,
) -> Summary:
    """Make records anew where the schema, the reader or the settings have changed. It needs no input file.

    `kind` limits it to the records that now have that schema. With `auto`, each document keeps its schema.
    """
    settings = settings or Settings.load()
    wanted = load_schema(schema, settings.policy)
    with _launch(store, tenant, settings, on_progress, create=False) as launch:
        return launch.reextract(wanted, kind, _placement(address))


def retry(
    store: str | Path,
    *,
    tenant: str = "default",
    address: str | Placement | None = None,
    settings: Settings | None = None,
    on_progress: OnProgress = _ignore,
) -> Summary:
    """Try again what was set aside, and the documents with a failed page or a failed model call."""
    with _launch(store, tenant, settings or Settings.load(), on_progress, create=False) as launch:
        return launch.retry(_placement(address))


def _placement(address: str | Placement | None) -> Placement:
    return address if isinstance(address, Placement) else Placement(address)


def measure(
    inputs: Iterable[str | Path], schema: str | Path, settings: Settings, on_progress: OnProgress
) -> tuple[Mix, Rates]:
    """For `pagemill plan`: the mix of these files, and this machine's rates on a sample of them."""
    from pagemill.cluster import measuring

    wanted = load_schema(schema, settings.policy)
    with (
        TemporaryDirectory() as store,
        _launch(store, "default", settings.model_copy(update={"catalog": None}), on_progress, True) as launch,
    ):

        def run(uris: list[str]) -> Summary:
            return launch.ingest(
                None, [Listed(uri, "") for uri in uris], wanted, {}, [], Placement(host=Host.PROCESSES)
            )

        return measuring.measure([listed.uri for listed in files_in(inputs, store)], settings, wanted.has_fields, run)
