"""Commands that run a job."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import pagemill
from pagemill.cli import options
from pagemill.cli.options import StorePath, Tenant, Verbose, settings_from

if TYPE_CHECKING:
    from pagemill.cluster.progress import Summary

app = typer.Typer()


def _run(job: Callable[..., "Summary"]) -> None:
    from pagemill.cli import console

    with console.progress_bar() as on_progress:
        summary = job(on_progress=on_progress)
    console.print_summary(summary)
    raise typer.Exit(0 if summary.ok else 1)


@app.command()
def ingest(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders, globs and s3:// prefixes.")],
    store: StorePath,
    schema: options.SchemaName = "auto",
    tenant: Tenant = "default",
    address: options.Address = None,
    amends: Annotated[str | None, Option(help="The agreement that the inputs amend: a document or a file.")] = None,
    attached_to: Annotated[str | None, Option(help="The agreement that the inputs are exhibits of.")] = None,
    vendors: options.VendorsFile = None,
    orders: options.OrdersFile = None,
    watch: Annotated[bool, Option("--watch", help="Go on taking in new files, until interrupted.")] = False,
    password: options.Passwords = None,
    settings: options.SettingsFile = None,
    catalog: options.CatalogUrl = None,
    cores: options.Cores = None,
    gpus: options.Gpus = None,
    served: Annotated[bool, Option("--served", help="Use the models of the service that runs at --address.")] = False,
    verbose: Verbose = 0,
) -> None:
    """Read documents into a store. Exits 1 if any failed or was rejected."""
    from pagemill.cluster.placement import Placement

    _run(
        partial(
            pagemill.ingest,
            inputs,
            store,
            schema=schema,
            tenant=tenant,
            address=Placement(address or ("auto" if served else None), cores=cores, gpus=gpus, served=served),
            amends=amends,
            attached_to=attached_to,
            settings=settings_from(settings, password, catalog, vendors, orders),
            watch=watch,
        )
    )


@app.command()
def reextract(
    store: StorePath,
    schema: options.SchemaName = "auto",
    kind: Annotated[str | None, Option(help="Only the records that now have this schema.")] = None,
    tenant: Tenant = "default",
    address: options.Address = None,
    vendors: options.VendorsFile = None,
    orders: options.OrdersFile = None,
    password: options.Passwords = None,
    settings: options.SettingsFile = None,
    verbose: Verbose = 0,
) -> None:
    """Make new revisions of stored documents, with a new schema, reader or policy."""
    loaded = settings_from(settings, password, vendors=vendors, orders=orders)
    _run(partial(pagemill.reextract, store, schema=schema, kind=kind, tenant=tenant, address=address, settings=loaded))


@app.command()
def retry(
    store: StorePath,
    tenant: Tenant = "default",
    address: options.Address = None,
    vendors: options.VendorsFile = None,
    orders: options.OrdersFile = None,
    password: options.Passwords = None,
    settings: options.SettingsFile = None,
    verbose: Verbose = 0,
) -> None:
    """Try again what was set aside, and every failed page."""
    loaded = settings_from(settings, password, vendors=vendors, orders=orders)
    _run(partial(pagemill.retry, store, tenant=tenant, address=address, settings=loaded))
