"""Options that several commands take."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import pagemill
from pagemill.pipeline.types.logs import level_for, log_to_stderr

if TYPE_CHECKING:
    from pagemill.pipeline.types.settings import Settings

StorePath = Annotated[
    str, Option("--store", envvar="PAGEMILL_STORE", help="The store: a folder, or s3://bucket/prefix.")
]
Document = Annotated[str, Argument(help="An id, the start of one, or a file name.")]
Tenant = Annotated[str, Option(help="Whose documents. Tenants share a store and see nothing of each other.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Passwords = Annotated[list[str] | None, Option("--password", help="For encrypted PDFs. May be given several times.")]
SchemaName = Annotated[
    str, Option("--schema", help="auto, none, a type such as invoice, your own YAML file, or a folder from `learn`.")
]
SettingsFile = Annotated[Path | None, Option("--settings", help="A YAML file of limits, models and policy.")]
CatalogUrl = Annotated[
    str | None, Option("--catalog", help="A PostgreSQL URL, for a new store that is not to use SQLite.")
]
VendorsFile = Annotated[
    Path | None, Option("--vendors", help="Your vendors, as CSV or xlsx, to check invoices against.")
]
OrdersFile = Annotated[
    Path | None,
    Option("--orders", help="Your orders, as CSV or xlsx, to match invoices with. The store keeps them until `none`."),
]
Address = Annotated[str | None, Option(help="Join this Ray cluster instead of starting one.")]
Cores = Annotated[int | None, Option(min=1, help="Use this many cores, and ask a cluster that scales for them.")]
Gpus = Annotated[int | None, Option(min=0, help="And this many GPUs.")]


def _start_logging(verbosity: int) -> int:
    log_to_stderr(level_for(verbosity))
    return verbosity


Verbose = Annotated[
    int,
    Option(
        "--verbose",
        "-v",
        count=True,
        callback=_start_logging,
        show_default=False,
        metavar="",
        help="Log to standard error. Twice for every step.",
    ),
]
Output = Annotated[Path | None, Option("--output", "-o", dir_okay=False, help="Instead of standard output.")]


def settings_from(
    path: Path | None,
    passwords: list[str] | None = None,
    catalog: str | None = None,
    vendors: Path | None = None,
    orders: Path | None = None,
) -> "Settings":
    from pydantic import SecretStr

    overrides = {"catalog": catalog and SecretStr(catalog), "vendors": vendors, "orders": orders}
    settings = pagemill.Settings.load(path).with_passwords(passwords or ())
    return settings.model_copy(update={name: value for name, value in overrides.items() if value})
