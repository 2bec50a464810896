"""The command line. Each command imports what it needs, so that none waits for the others' libraries."""

import os
import sys
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer
from typer import Argument, Option

import pagemill
from pagemill.pipeline.errors import PagemillError, UsageError

if TYPE_CHECKING:
    from pagemill.pipeline.settings import Settings

app = typer.Typer(
    help="Turn contracts, native or scanned, into typed records in which every value points at its evidence.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so documents' text
)

StorePath = Annotated[Path, Option("--store", envvar="PAGEMILL_STORE", help="The store's folder.")]
Tenant = Annotated[str, Option(help="Whose documents. Tenants share a store and see nothing of each other.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Passwords = Annotated[list[str] | None, Option("--password", help="For encrypted PDFs. May be given several times.")]


class What(StrEnum):
    records = "records"
    pages = "pages"


class Format(StrEnum):
    jsonl = "jsonl"
    parquet = "parquet"


def _settings(path: Path | None, passwords: list[str] | None) -> "Settings":
    return pagemill.Settings.load(path).with_passwords(passwords or ())


def _opened_for_export(path: Path | None) -> AbstractContextManager[BinaryIO]:
    from pagemill.pipeline.store.files import whole_or_absent

    if path is None:
        return nullcontext(sys.stdout.buffer)
    return (
        path.open("wb") if path.exists() and not path.is_file() else whole_or_absent(path.resolve())
    )  # a pipe or device


@app.command()
def ingest(
    inputs: Annotated[list[str], Argument(metavar="INPUT...", help="Files, folders and globs.")],
    store: StorePath,
    schema: Annotated[str, Option(help="auto, contract, none, or a YAML file of your own fields and rules.")] = "auto",
    tenant: Tenant = "default",
    address: Annotated[str | None, Option(help="Join this Ray cluster instead of starting one.")] = None,
    amends: Annotated[str | None, Option(help="The agreement that the inputs amend: a document or a file.")] = None,
    attached_to: Annotated[str | None, Option(help="The agreement that the inputs are exhibits of.")] = None,
    password: Passwords = None,
    settings: Annotated[Path | None, Option(help="A YAML file of limits, models and policy.")] = None,
) -> None:
    """Read documents into a store. Exits 1 if any failed or was rejected."""
    from pagemill import console

    with console.progress_bar() as on_progress:
        summary = pagemill.ingest(
            inputs,
            store,
            schema=schema,
            tenant=tenant,
            address=address,
            amends=amends,
            attached_to=attached_to,
            settings=_settings(settings, password),
            on_progress=on_progress,
        )
    console.print_summary(summary)
    raise typer.Exit(0 if summary.ok else 1)


@app.command()
def export(
    what: What,
    store: StorePath,
    everything: Annotated[bool, Option("--all", help="Every record, not only the accepted ones.")] = False,
    format: Annotated[Format, Option(case_sensitive=False)] = Format.jsonl,
    output: Annotated[Path | None, Option("--output", "-o", dir_okay=False, help="Instead of standard output.")] = None,
    tenant: Tenant = "default",
) -> None:
    """Write records or pages."""
    opened = pagemill.Store(store, tenant)
    if format is Format.parquet and output is None and sys.stdout.isatty():
        raise UsageError("bad_export", "Parquet is not text. Give a file with -o.")
    with _opened_for_export(output) as file:
        count = opened.export(what.value, file, format=format.value, everything=everything)
    held = (
        0
        if everything or what is What.pages
        else sum(n for state, n in opened.status().documents.items() if state != "accepted")
    )
    typer.echo(f"Exported {count:,} {what}." + (f" {held:,} not accepted: --all adds them." if held else ""), err=True)


@app.command()
def status(store: StorePath, as_json: AsJson = False, tenant: Tenant = "default") -> None:
    """Count the store's documents and pages."""
    from pagemill import console

    counts = pagemill.Store(store, tenant).status()
    console.print_json(counts._asdict()) if as_json else console.print_status(counts)


@app.command()
def show(
    document: Annotated[str, Argument(help="An id, the start of one, or a file name.")],
    store: StorePath,
    as_json: AsJson = False,
    markdown: Annotated[bool, Option("--markdown", help="Print the document's text as Markdown.")] = False,
    picture: Annotated[Path | None, Option(help="Draw a page, with its blocks and evidence, to this PNG file.")] = None,
    page: Annotated[int | None, Option(min=1, help="The page for --picture or --markdown.")] = None,
    as_of: Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="The terms in force on this day.")] = None,
    password: Passwords = None,
    tenant: Tenant = "default",
) -> None:
    """Show one document: its record, its text, a page of it, or its terms on a day."""
    from pagemill import console

    opened = pagemill.Store(store, tenant)
    if picture:
        opened.picture(document, page or 1, _settings(None, password)).save(picture, "PNG")
    elif markdown or page:
        typer.echo(opened.markdown(document, page), nl=False)
    elif as_of:
        terms = opened.terms(document, as_of.date())
        console.print_json(terms) if as_json else console.print_terms(terms)
    else:
        record = opened.record(document)
        console.print_json(record) if as_json else console.print_record(record)
        if not (as_json or record.fields):
            typer.echo(opened.markdown(document), nl=False)


@app.command()
def evaluate(
    labels: Annotated[Path, Argument(help="True values, as JSON lines or CSV.")],
    store: StorePath,
    as_json: AsJson = False,
    plot: Annotated[Path | None, Option(help="Draw error against share accepted to this PNG, SVG or PDF file.")] = None,
    tenant: Tenant = "default",
) -> None:
    """Score the store's records against your own labels."""
    from pagemill import console
    from pagemill.pipeline import evaluation

    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError("bad_plot", f"{plot} must end in .png, .svg or .pdf.")
    result = pagemill.Store(store, tenant).evaluate(labels)
    console.print_json(result) if as_json else console.print_evaluation(result)
    if plot:
        evaluation.plot(result, plot)


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores are for the workers
    try:
        app(prog_name="pagemill")
    except (PagemillError, OSError) as error:
        typer.echo(f"pagemill: {error}", err=True)
        sys.exit(2 if isinstance(error, UsageError | FileNotFoundError) else 1)
