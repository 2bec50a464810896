"""`pagemill.ingest`."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from pydantic import JsonValue

from pagemill.cluster.driver import Delivery
from pagemill.cluster.job import run_job
from pagemill.cluster.progress import Summary
from pagemill.pipeline.document import Document
from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.extraction.schemas import load_schema
from pagemill.pipeline.inputs import files_in
from pagemill.pipeline.intake import identify
from pagemill.pipeline.record import Link, Relation
from pagemill.pipeline.settings import Settings
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_catalog
from pagemill.pipeline.store.families import check_precedence
from pagemill.pipeline.tasks import Job


def ingest(
    inputs: str | Path | Iterable[str | Path],
    store: str | Path,
    *,
    schema: str | Path = "auto",
    tenant: str = "default",
    address: str | None = None,
    amends: str | Path | None = None,
    attached_to: str | Path | None = None,
    metadata: Mapping[str, JsonValue] | None = None,
    settings: Settings | None = None,
    on_progress: Callable[[Summary], None] = lambda summary: None,
) -> Summary:
    """Read files, folders and globs into a store, which is made if need be. Each file ends as a record.

    `amends` and `attached_to` name an agreement that all the inputs belong to: a stored document, or a file.
    Raises `UsageError` for a wrong call. A bad file raises nothing: see `Summary.ok`.
    """
    given = [inputs] if isinstance(inputs, str | Path) else list(inputs)
    settings, root = settings or Settings.load(), Path(store).expanduser().resolve()
    settings.check_installed()
    job = Job(root, tenant, load_schema(schema, settings.policy), settings)
    paths = files_in(given, root)
    with ExitStack() as stack:
        engine = open_catalog(root, create=True)
        stack.callback(engine.dispose)
        catalog = Catalog(engine, tenant)

        def run(delivery: Delivery, bulk: bool = False) -> Summary:
            return run_job(job, delivery, engine, on_progress, address, bulk)

        def agreement(wanted: str | Path) -> Document:
            if Path(wanted).is_file():
                path = Path(wanted).absolute()
                wanted = identify(path, tenant, settings.limits).document_id
                if not catalog.has_record(wanted):
                    run(Delivery([path], metadata or {}))
            document = catalog.find(str(wanted))
            if not document.page_count:
                raise UsageError("no_document", f"{document.name} was rejected, so nothing can belong to it.")
            return document

        wanted: dict[Relation, str | Path | None] = {"amends": amends, "attached_to": attached_to}
        targets = {relation: agreement(name) for relation, name in wanted.items() if name}
        links = [Link(relation=relation, document_id=target.document_id) for relation, target in targets.items()]
        summary = run(
            Delivery(paths, metadata or {}, links),
            bulk=len(paths) > len(given) or any(map(Path.is_dir, map(Path, given))),
        )
        if "attached_to" in targets and job.schema.has_fields:  # its values may stand in the new attachments
            run(Delivery([], {}, stored=[targets["attached_to"]]))
        check_precedence(catalog, engine)
    return summary
