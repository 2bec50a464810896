"""Commands that read a store."""

import sys
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, BinaryIO, Literal

import typer
from typer import Argument, Context, Option

import pagemill
from pagemill.cli import deadlines, filters
from pagemill.cli.options import AsJson, Output, Passwords, StorePath, Tenant, Verbose, settings_from
from pagemill.pipeline.types.errors import UsageError

app = typer.Typer()


def _opened_for_export(path: Path | None) -> AbstractContextManager[BinaryIO]:
    from pagemill.pipeline.export.whole_files import whole_or_absent

    if path is None:
        return nullcontext(sys.stdout.buffer)
    if path.is_dir():
        raise UsageError("bad_output", f"{path} is a folder. Give a file with -o.")
    is_pipe_or_device = path.exists() and not path.is_file()
    return path.open("wb") if is_pipe_or_device else whole_or_absent(path.resolve())


@app.command()
def export(
    context: Context,
    what: Literal["records", "pages", "chunks", "line-items", "labels", "decisions", "deadlines", "pdf"],
    store: StorePath,
    document: Annotated[
        str | None, Argument(help="For pdf: an id, the start of one, or a file name. Without it, every document.")
    ] = None,
    everything: Annotated[bool, Option("--all", help="Every record, not only the accepted ones.")] = False,
    format: Annotated[Literal["jsonl", "parquet", "csv", "xlsx", "ics"], Option(case_sensitive=False)] = "jsonl",
    output: Annotated[
        Path | None, Option("--output", "-o", help="Instead of standard output. For every document's pdf, a folder.")
    ] = None,
    columns: Annotated[list[str] | None, Option(help="Only these columns, with commas between them.")] = None,
    sort: Annotated[str | None, Option(help="A column, with a minus before it for the largest first.")] = None,
    kind: filters.Kind = None,
    status: filters.Status = None,
    party: filters.Party = None,
    date_from: filters.DateFrom = None,
    date_to: filters.DateTo = None,
    date_field: filters.DateField = None,
    min_amount: filters.MinAmount = None,
    max_amount: filters.MaxAmount = None,
    currency: filters.Currency = None,
    rule: filters.Rule = None,
    governing_law: filters.GoverningLaw = None,
    notice_within: filters.NoticeWithin = None,
    expires_within: filters.ExpiresWithin = None,
    as_of: deadlines.AsOf = None,
    within: deadlines.Within = None,
    password: Passwords = None,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Write records, pages, chunks or line items, reviewers' labels and decisions, deadlines, or searchable PDFs."""
    opened = pagemill.Store(store, tenant, settings_from(None, password))
    given = filters.given(context)
    if (what == "pdf" and given) or (what in ("pdf", "deadlines") and (columns or sort)):
        raise UsageError("bad_export", "pdf takes no filters, and neither it nor deadlines takes columns or an order.")
    if what == "pdf":
        _export_pdfs(opened, document, output)
        return
    if document:
        raise UsageError("bad_export", f"Only pdf is exported for one document, not {what}.")
    if format in ("parquet", "xlsx") and output is None and sys.stdout.isatty():
        raise UsageError("bad_export", f"{format} is not text. Give a file with -o.")
    if what == "deadlines":
        deadlines.export(opened, _opened_for_export(output), format, as_of, within, everything, given)
        return
    if format == "ics" or as_of or within is not None:
        raise UsageError("bad_export", f"ics, --as-of and --within are for deadlines, not {what}.")
    with _opened_for_export(output) as file:
        count = opened.export(
            what, file, format=format, everything=everything, columns=columns or (), sort=sort, **given
        )
    message = f"Exported {count:,} {what}."
    if what in ("records", "line-items") and not (everything or status) and (held := _not_accepted(opened, given)):
        message += f" {held:,} not accepted: --all adds them."
    typer.echo(message, err=True)


def _not_accepted(opened: "pagemill.Store", given: dict[str, Any]) -> int:
    return opened.table(limit=1, **given).count - opened.table(limit=1, status="accepted", **given).count


def _export_pdfs(opened: "pagemill.Store", document: str | None, output: Path | None) -> None:
    if document:
        if output is None and sys.stdout.isatty():
            raise UsageError("bad_export", "pdf is not text. Give a file with -o.")
        with _opened_for_export(output) as file:
            notes = opened.export_pdf(document, file)
        for note in notes:
            typer.echo(note, err=True)
        return
    if output is None or output.is_file() or output.suffix.lower() == ".pdf":
        raise UsageError("bad_export", "Name a document, or give a folder with -o to export them all.")
    written = refused = 0
    for exported in opened.export_pdfs(output):
        if exported.path:
            written += 1
        else:
            refused += 1
        for note in exported.notes:
            typer.echo(f"{exported.name}: {note}", err=True)
    typer.echo(f"Exported {written:,} of {written + refused:,} documents to {output}.", err=True)
    if refused:
        raise typer.Exit(1)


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
    document: Annotated[str, Argument(help="An id, the start of one, or a file name.")],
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
    from pagemill.cli import console
    from pagemill.cli.terms import print_family, print_terms

    opened = pagemill.Store(store, tenant, settings_from(None, password))
    if picture:
        opened.picture(document, page).save(picture, "PNG")
    elif markdown or page:
        typer.echo(opened.markdown(document, page), nl=False)
    elif as_of:
        terms = opened.terms(document, as_of.date())
        if as_json:
            console.print_json(terms)
        else:
            print_terms(terms)
    else:
        record = opened.record(document)
        if as_json:
            console.print_json(record)
        else:
            console.print_record(record, opened.record)
            print_family(opened, record)
        if not (as_json or record.fields or record.parts):
            typer.echo(opened.markdown(document), nl=False)
        newest = opened.versions(record.document_id)[0]
        if newest.version > record.version:
            typer.echo(f"This is version {record.version}. Version {newest.version}: {newest.status}.", err=True)


@app.command()
def search(
    context: Context,
    store: StorePath,
    query: Annotated[
        list[str] | None, Argument(help='Words that are all on one page; "in quotes" for a phrase.')
    ] = None,
    kind: filters.Kind = None,
    status: filters.Status = None,
    party: filters.Party = None,
    date_from: filters.DateFrom = None,
    date_to: filters.DateTo = None,
    date_field: filters.DateField = None,
    min_amount: filters.MinAmount = None,
    max_amount: filters.MaxAmount = None,
    currency: filters.Currency = None,
    rule: filters.Rule = None,
    governing_law: filters.GoverningLaw = None,
    notice_within: filters.NoticeWithin = None,
    expires_within: filters.ExpiresWithin = None,
    limit: Annotated[int, Option(min=1)] = 20,
    offset: Annotated[int, Option(min=0, help="Pass over so many hits.")] = 0,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Search page text and fields."""
    from pagemill.cli import console

    words = " ".join(query or ())
    hits = pagemill.Store(store, tenant).search(words, limit=limit, offset=offset, **filters.given(context))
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
    from pagemill.cli import console
    from pagemill.pipeline.evaluation import scoring as evaluation

    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError("bad_plot", f"{plot} must end in .png, .svg or .pdf.")
    result = pagemill.Store(store, tenant).evaluate(labels)
    if as_json:
        console.print_json(result)
    else:
        console.print_evaluation(result)
    if plot:
        evaluation.plot(result, plot)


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
    with _opened_for_export(output) as file:
        file.write(html.encode())
