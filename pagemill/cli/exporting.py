"""`pagemill export`."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO, Literal

import typer
from typer import Argument, Option

import pagemill
from pagemill.cli.filters import FilterOptions
from pagemill.cli.option_groups import with_groups
from pagemill.cli.options import Passwords, StorePath, Tenant, Verbose, settings_from
from pagemill.pipeline.export.whole_files import whole_or_absent
from pagemill.pipeline.types.errors import UsageError

if TYPE_CHECKING:
    from pagemill.pipeline.types.terms import Timeline

AsOf = Annotated[datetime | None, Option(formats=["%Y-%m-%d"], help="For deadlines: from this day, not from today.")]
Within = Annotated[
    int | None, Option(min=0, help="For deadlines: those in the next so many days, and any that is unknown.")
]
_STATES = {
    "notice_due": "with a deadline for notice",
    "notice_unknown": "whose deadline cannot be worked out",
    "ends": "ending without notice",
    "end_unknown": "whose end cannot be worked out",
    "open_ended": "with no end",
    "ended": "ended",
}


@with_groups
def export(
    what: Literal["records", "pages", "chunks", "line-items", "labels", "decisions", "deadlines", "pdf"],
    store: StorePath,
    filters: FilterOptions,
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
    as_of: AsOf = None,
    within: Within = None,
    password: Passwords = None,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Write records, pages, chunks or line items, reviewers' labels and decisions, deadlines, or searchable PDFs."""
    opened = pagemill.Store(store, tenant, settings_from(None, password))
    given = filters.given()
    if (what == "pdf" and given) or (what in ("pdf", "deadlines") and (columns or sort)):
        raise UsageError("bad_export", "pdf takes no filters, and neither it nor deadlines takes columns or an order.")
    if what == "pdf":
        if document:
            _export_pdf(opened, document, output)
        else:
            _export_pdfs(opened, output)
        return
    if document:
        raise UsageError("bad_export", f"Only pdf is exported for one document, not {what}.")
    if format in ("parquet", "xlsx"):
        _refuse_a_terminal(format, output)
    if what == "deadlines":
        wanted = dict(given, format=format, as_of=as_of and as_of.date(), within=within, everything=everything)
        _export_deadlines(opened, wanted, output)
        return
    if format == "ics" or as_of or within is not None:
        raise UsageError("bad_export", f"ics, --as-of and --within are for deadlines, not {what}.")
    with output_file(output) as file:
        count = opened.export(
            what, file, format=format, everything=everything, columns=columns or (), sort=sort, **given
        )
    message = f"Exported {count:,} {what}."
    is_accepted_only = what in ("records", "line-items") and not (everything or filters.status)
    if is_accepted_only and (held := _not_accepted(opened, given)):
        message += f" {held:,} not accepted: --all adds them."
    typer.echo(message, err=True)


def output_file(path: Path | None) -> AbstractContextManager[BinaryIO]:
    """Without a path, standard output."""
    if path is None:
        return nullcontext(sys.stdout.buffer)
    if path.is_dir():
        raise UsageError("bad_output", f"{path} is a folder. Give a file with -o.")
    is_pipe_or_device = path.exists() and not path.is_file()
    return path.open("wb") if is_pipe_or_device else whole_or_absent(path.resolve())


def _refuse_a_terminal(format: str, output: Path | None) -> None:
    if output is None and sys.stdout.isatty():
        raise UsageError("bad_export", f"{format} is not text. Give a file with -o.")


def _not_accepted(opened: "pagemill.Store", given: dict[str, Any]) -> int:
    return opened.table(limit=1, **given).count - opened.table(limit=1, status="accepted", **given).count


def _export_pdf(opened: "pagemill.Store", document: str, output: Path | None) -> None:
    _refuse_a_terminal("pdf", output)
    with output_file(output) as file:
        notes = opened.export_pdf(document, file)
    for note in notes:
        typer.echo(note, err=True)


def _export_pdfs(opened: "pagemill.Store", folder: Path | None) -> None:
    if folder is None or folder.is_file() or folder.suffix.lower() == ".pdf":
        raise UsageError("bad_export", "Name a document, or give a folder with -o to export them all.")
    documents = opened.export_pdfs(folder)
    for exported in documents:
        for note in exported.notes:
            typer.echo(f"{exported.name}: {note}", err=True)
    written = [exported for exported in documents if exported.path]
    typer.echo(f"Exported {len(written):,} of {len(documents):,} documents to {folder}.", err=True)
    if len(written) < len(documents):
        raise typer.Exit(1)


def _export_deadlines(opened: "pagemill.Store", wanted: dict[str, Any], output: Path | None) -> None:
    with output_file(output) as file:
        timeline = opened.export_deadlines(file, **wanted)
    typer.echo("\n".join(_summary(timeline)), err=True)


def _summary(timeline: "Timeline") -> Iterator[str]:
    counts = ", ".join(f"{count:,} {_STATES[state]}" for state, count in timeline.states.items() if count)
    yield f"Contracts as of {timeline.as_of}: {counts or 'none'}."
    if doubtful := sum(line.doubtful for line in timeline.items):
        yield f"{doubtful:,} of them rest on a doubtful value, and say which."
    if timeline.left_out:
        yield f"{timeline.left_out:,} more left out, since they are not accepted: --all adds them."
    if timeline.held_outside:
        yield f"{timeline.held_outside:,} outside the window as they were read, but not accepted, so that may be wrong."
