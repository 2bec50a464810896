"""Commands that read a store."""

from datetime import date, datetime
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import pagemill
from pagemill.cli.exporting import export, output_file
from pagemill.cli.filters import FilterOptions
from pagemill.cli.option_groups import with_groups
from pagemill.cli.options import AsJson, Document, Output, Passwords, StorePath, Tenant, Verbose, settings_from
from pagemill.pipeline.types.errors import UsageError

app = typer.Typer()
app.command()(export)


@app.command()
def status(store: StorePath, as_json: AsJson = False, tenant: Tenant = "default", verbose: Verbose = 0) -> None:
    """Count the store's documents and pages."""
    from pagemill.cli import console

    counts = pagemill.Store(store, tenant).status()
    if as_json:
        console.print_json(counts._asdict())
    else:
        console.print_status(counts)


@app.command()
def show(
    document: Document,
    store: StorePath,
    as_json: AsJson = False,
    markdown: Annotated[bool, Option("--markdown", help="Print the document's text as Markdown.")] = False,
    picture: Annotated[Path | None, Option(help="Draw a page, with its blocks and evidence, to this PNG file.")] = None,
    page: Annotated[int | None, Option(min=1, help="The page for --picture or --markdown.")] = None,
    as_of: Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="The terms in force on this day.")] = None,
    password: Passwords = None,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Show one document: its record, its text, a page of it, or its terms on a day."""
    opened = pagemill.Store(store, tenant, settings_from(None, password))
    if picture:
        opened.picture(document, page).save(picture, "PNG")
    elif markdown or page:
        typer.echo(opened.markdown(document, page), nl=False)
    elif as_of:
        _show_terms(opened, document, as_of.date(), as_json)
    else:
        _show_record(opened, document, as_json)


def _show_terms(opened: "pagemill.Store", document: str, day: date, as_json: bool) -> None:
    from pagemill.cli import console, records

    terms = opened.terms(document, day)
    if as_json:
        console.print_json(terms)
    else:
        records.print_terms(terms)


def _show_record(opened: "pagemill.Store", document: str, as_json: bool) -> None:
    from pagemill.cli import console

    record = opened.record(document)
    if as_json:
        console.print_json(record)
    else:
        from pagemill.cli import records  # which loads every document type

        records.print_record(opened, record)
        records.print_family(opened, record)
        if not (record.fields or record.parts):
            typer.echo(opened.markdown(document), nl=False)
    newest = opened.versions(record.document_id)[0]
    if newest.version > record.version:
        typer.echo(f"This is version {record.version}. Version {newest.version}: {newest.status}.", err=True)


@app.command()
@with_groups
def search(
    store: StorePath,
    filters: FilterOptions,
    query: Annotated[
        list[str] | None, Argument(help='Words that are all on one page; "in quotes" for a phrase.')
    ] = None,
    limit: Annotated[int, Option(min=1)] = 20,
    offset: Annotated[int, Option(min=0, help="Pass over so many hits.")] = 0,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Search page text and fields."""
    from pagemill.cli import console

    words = " ".join(query or ())
    hits = pagemill.Store(store, tenant).search(words, limit=limit, offset=offset, **filters.given())
    if as_json:
        console.print_json(hits)
    else:
        console.print_hits(hits)
    total = f"{hits.total:,}" if hits.is_exact else f"more than {hits.total:,}"
    seen = offset + len(hits)
    more = f" --offset {seen} gives the next." if seen < hits.total else ""
    typer.echo(f"Hits: {len(hits):,} of {total}.{more}", err=True)


@app.command()
def evaluate(
    labels: Annotated[Path, Argument(help="True values, as JSON lines, CSV or xlsx.")],
    store: StorePath,
    as_json: AsJson = False,
    plot: Annotated[Path | None, Option(help="Draw error against share accepted to this PNG, SVG or PDF file.")] = None,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Score the store's records against your own labels."""
    from pagemill.cli import console, scores
    from pagemill.pipeline.evaluation import scoring

    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError("bad_plot", f"{plot} must end in .png, .svg or .pdf.")
    result = pagemill.Store(store, tenant).evaluate(labels)
    if as_json:
        console.print_json(result)
    else:
        scores.print_evaluation(result)
    if plot:
        scoring.plot(result, plot)


@app.command()
def report(
    store: StorePath,
    job: Annotated[int | None, Argument(help="The job's number. Without it, the last job.")] = None,
    output: Output = None,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Write a job's report, as one HTML file."""
    html = pagemill.Store(store, tenant).report(job)
    with output_file(output) as file:
        file.write(html.encode())
