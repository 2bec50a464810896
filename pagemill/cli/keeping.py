"""Commands that send records on, or remove them."""

from typing import Annotated

import typer
from typer import Option

import pagemill
from pagemill.cli.options import AsJson, Document, StorePath, Tenant, Verbose

app = typer.Typer()


@app.command()
def post(
    store: StorePath,
    webhook: Annotated[str, Option(help="The URL that books invoices.")],
    token: Annotated[str | None, Option(envvar="PAGEMILL_WEBHOOK_TOKEN", help="Sent as a bearer token.")] = None,
    timeout: Annotated[float, Option(min=0.01, help="Seconds to wait for an answer.")] = 30,
    settle: Annotated[
        float | None, Option(min=0, help="Seconds before an unanswered post may be repeated. Twice the timeout.")
    ] = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Post each accepted invoice to a webhook, exactly once. Exits 1 while any that should be booked is not."""
    from pagemill.cli import console
    from pagemill.pipeline.export.posting import UNFINISHED

    headers = {"Authorization": f"Bearer {token}"} if token else {}
    if settle is None:
        settle = 2 * timeout
    states = pagemill.Store(store, tenant).post(webhook, seconds=timeout, settle=settle, headers=headers)
    if as_json:
        console.print_json(states)
    else:
        typer.echo(f"Invoices: {console.tally(states)}.", err=True)
    raise typer.Exit(1 if states.keys() & UNFINISHED else 0)


@app.command()
def delete(
    document: Document,
    store: StorePath,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Delete a document for good: its original, pages, records and search entries."""
    typer.echo(f"Documents deleted: {pagemill.Store(store, tenant).delete(document):,}.", err=True)


@app.command()
def expire(
    store: StorePath,
    days: Annotated[int, Option(min=0, max=100_000, help="Keep what arrived in the last so many days.")],
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Delete for good every document that is older than the retention time."""
    typer.echo(f"Documents deleted: {pagemill.Store(store, tenant).expire(days):,}.", err=True)
