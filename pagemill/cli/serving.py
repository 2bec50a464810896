"""Commands for the service and its tokens."""

from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from pagemill.cli import options
from pagemill.cli.options import AsJson, StorePath, Tenant, Verbose, settings_from

if TYPE_CHECKING:
    from pagemill.pipeline.store.database import Storage

app = typer.Typer()
token_app = typer.Typer(help="Make, list and revoke the service's tokens.", no_args_is_help=True)
app.add_typer(token_app, name="token")


@app.command()
def serve(
    store: StorePath,
    host: str = "127.0.0.1",
    port: Annotated[int, Option(min=1, max=65535)] = 8000,
    address: options.Address = None,
    vendors: options.VendorsFile = None,
    orders: options.OrdersFile = None,
    password: options.Passwords = None,
    settings: options.SettingsFile = None,
    catalog: options.CatalogUrl = None,
    verbose: Verbose = 0,
) -> None:
    """Start the HTTP API, the review page and the models behind them."""
    from pagemill.serve.running import run

    chosen = settings_from(settings, password, catalog, vendors, orders)
    run(store, chosen, host, port, address, say=partial(typer.echo, err=True))


def _storage(store: str, catalog: str | None = None, create: bool = False) -> "Storage":
    from pagemill.pipeline.store.database import open_storage

    return open_storage(store, settings_from(None, catalog=catalog), create, pooled=False)


@token_app.command()
def create(
    store: StorePath,
    role: Annotated[Literal["reader", "submitter", "reviewer", "admin", "operator"], Option(case_sensitive=False)],
    tenant: Tenant = "default",
    name: Annotated[str, Option(help="Whose it is, for the log of decisions.")] = "",
    catalog: options.CatalogUrl = None,
    verbose: Verbose = 0,
) -> None:
    """Print a new token. It cannot be shown again."""
    from pagemill.pipeline.store.tokens import create_token

    typer.echo(create_token(_storage(store, catalog, create=True), tenant, role, name))


@token_app.command("list")
def list_all(store: StorePath, as_json: AsJson = False, verbose: Verbose = 0) -> None:
    """List every tenant's tokens."""
    from pagemill.cli import console
    from pagemill.pipeline.store.tokens import list_tokens

    tokens = list_tokens(_storage(store))
    if as_json:
        console.print_json(tokens)
    else:
        rows = [[one.token_id, one.tenant, one.role, one.name, "revoked" if one.revoked_at else ""] for one in tokens]
        console.print_table(["Id", "Tenant", "Role", "Name", ""], rows)


@token_app.command()
def revoke(
    token: Annotated[str, Argument(help="The token, or its id.")], store: StorePath, verbose: Verbose = 0
) -> None:
    """Stop a token from working, at once."""
    from pagemill.pipeline.store.tokens import revoke_token

    revoke_token(_storage(store), token)
