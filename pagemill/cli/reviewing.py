"""Commands for teams that review elsewhere than on the page."""

import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import pagemill
from pagemill.cli.options import AsJson, SettingsFile, StorePath, Tenant, Verbose, settings_from
from pagemill.pipeline.types.errors import UsageError

if TYPE_CHECKING:
    from pagemill.pipeline.review.checking import Check
    from pagemill.pipeline.review.opening import UnderReview
    from pagemill.pipeline.types.record import Record

app = typer.Typer()
review_app = typer.Typer(help="Correct, accept or reject records, and take that back.", no_args_is_help=True)
app.add_typer(review_app, name="review")

Name = Annotated[str, Argument(metavar="DOCUMENT", help="An id, the start of one, or a file name.")]
By = Annotated[str | None, Option(envvar="PAGEMILL_REVIEWER", help="The reviewer's name. By default, your login.")]
Revision = Annotated[int | None, Option(help="The revision that you looked at. By default, the current one.")]
Values = Annotated[
    list[str] | None,
    Option("--set", metavar="FIELD=VALUE", help="No value means absent. A cell is LIST.ROW.COLUMN, from row 1."),
]
Confirmed = Annotated[list[str] | None, Option("--confirm", metavar="FIELD", help="It is right as it stands.")]
Waived = Annotated[
    list[str] | None, Option("--waive", metavar="FIELD=REASON", help="It is required, and the paper lacks it.")
]
EditsFile = Annotated[
    Path | None, Option("--edits", exists=True, dir_okay=False, help="A JSON file of edits, as HTTP takes them.")
]
DECISIONS = {
    "accept": ("accept", "Accept a record. Exits 1 if it still needs review."),
    "reject": ("reject", "Reject a record."),
    "later": ("keep_in_review", "Save corrections, and leave the record in review."),
    "ask": ("request_attachment", "Leave a record in review until the attachment that --note names has come."),
    "reopen": ("reopen", "Put an accepted or rejected record back in review."),
}


@review_app.command()
def queue(
    store: StorePath,
    limit: Annotated[int, Option(min=1)] = 50,
    offset: Annotated[int, Option(min=0)] = 0,
    by: By = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """List what waits for review, the most pressing first."""
    from pagemill.cli import console
    from pagemill.pipeline.text.amounts import money

    waiting = _open(store, tenant, settings, by).review_queue(limit=limit, offset=offset)
    if as_json:
        return console.print_json(waiting)
    rows: list[list[object]] = []
    for item in waiting.items:
        amount = console.brief(money(Decimal(str(item.amount)), item.currency)) if item.amount else ""
        rows.append([item.document_id[:8], item.name, item.kind, item.band, amount, item.claimed_by or ""])
    console.print_table(["Document", "Name", "Kind", "Band", "Amount", "Claimed by"], rows)
    return typer.echo(f"To review: {waiting.count:,}; {waiting.late:,} late, {waiting.claimed:,} claimed by others.")


@review_app.command("next")
def claim_next(
    store: StorePath,
    skip: Annotated[list[str] | None, Option(metavar="DOCUMENT", help="Pass this one over.")] = None,
    by: By = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Claim and show the first record that nobody else has. Exits 1 if there is none."""
    opened = _open(store, tenant, settings, by)
    under_review = opened.next_review(skipped=skip or ())
    if under_review is None:
        count = opened.review_queue(limit=1).count
        typer.echo(f"Each of the {count:,} that wait is claimed or skipped." if count else "Nothing is left.", err=True)
        raise typer.Exit(1)
    _print_opened(opened, under_review, as_json)


@review_app.command()
def show(
    document: Name,
    store: StorePath,
    by: By = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Show a record with the fields to look at, and what stands in the way of accepting it."""
    opened = _open(store, tenant, settings, by)
    _print_opened(opened, opened.open_review(document), as_json)


@review_app.command()
def check(
    document: Name,
    store: StorePath,
    values: Values = None,
    confirmed: Confirmed = None,
    waived: Waived = None,
    edits: EditsFile = None,
    revision: Revision = None,
    by: By = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Show what accepting would do, and change nothing. Exits 1 if it would not be accepted."""
    from pagemill.cli import console

    opened = _open(store, tenant, settings, by)
    checked = opened.check_review(
        document, **_edits(opened.record(document), values, confirmed, waived, edits, revision)
    )
    if as_json:
        console.print_json(checked)
    else:
        console.print_record(checked.record, opened.record)
        _print_verdict(checked)
    raise typer.Exit(0 if checked.can_accept else 1)


def _deciding(decision: str) -> Callable[..., None]:
    def decide(
        document: Name,
        store: StorePath,
        values: Values = None,
        confirmed: Confirmed = None,
        waived: Waived = None,
        edits: EditsFile = None,
        note: Annotated[str | None, Option(help="Why, for whoever looks at it next.")] = None,
        revision: Revision = None,
        by: By = None,
        settings: SettingsFile = None,
        as_json: AsJson = False,
        tenant: Tenant = "default",
        verbose: Verbose = 0,
    ) -> None:
        opened = _open(store, tenant, settings, by)
        sent = _edits(opened.record(document), values, confirmed, waived, edits, revision) | {"decision": decision}
        if note:
            sent["note"] = note
        record = opened.review(document, **sent)
        _print_record(opened, record, as_json)
        raise typer.Exit(1 if decision == "accept" and record.status != "accepted" else 0)

    return decide


for command, (decision, description) in DECISIONS.items():
    review_app.command(command, help=description)(_deciding(decision))


@review_app.command()
def undo(
    document: Name,
    store: StorePath,
    revision: Revision = None,
    by: By = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Undo a record's last decision, with its corrections."""
    opened = _open(store, tenant, settings, by)
    _print_record(opened, opened.undo_review(document, expected_revision=revision), as_json)


@review_app.command()
def split(
    document: Name,
    starts: Annotated[list[int], Argument(metavar="PAGE...", help="Where each document begins. 1 alone joins all.")],
    store: StorePath,
    by: By = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Cut a file anew, or join its parts. Parts whose pages stay keep their reviews."""
    from pagemill.cli import console

    records = _open(store, tenant, settings, by).split(document, starts)
    if as_json:
        return console.print_json(records)
    rows: list[list[object]] = [
        [record.document_id, record.coverage.pages[0].page, record.schema_name, record.status] for record in records
    ]
    return console.print_table(["Document", "First page", "Kind", "Status"], rows)


@review_app.command()
def kind(
    document: Name,
    schema: Annotated[str, Argument(metavar="KIND", help="A type such as invoice, none, or your own schema.")],
    store: StorePath,
    revision: Revision = None,
    by: By = None,
    settings: SettingsFile = None,
    as_json: AsJson = False,
    tenant: Tenant = "default",
    verbose: Verbose = 0,
) -> None:
    """Give a document its kind, and extract it as that."""
    opened = _open(store, tenant, settings, by)
    _print_record(opened, opened.give_kind(document, schema, expected_revision=revision), as_json)


def _open(store: str, tenant: str, settings: Path | None, by: str | None) -> "pagemill.Store":
    return pagemill.Store(store, tenant, settings_from(settings), reviewer=by)


def _edits(
    record: "Record",
    values: Sequence[str] | None,
    confirmed: Sequence[str] | None,
    waived: Sequence[str] | None,
    file: Path | None,
    revision: int | None,
) -> dict[str, Any]:
    """The options, over what the file says."""
    edits = {"expected_revision": record.revision, "corrections": {}, "confirmed": [], "waived": {}}
    sent: dict[str, Any] = edits | (_read_edits(file) if file else {})
    if revision is not None:
        sent["expected_revision"] = revision
    for path, value in map(_assignment, values or ()):
        if "." in path:
            _set_cell(sent["corrections"], record, path, value)
        else:
            sent["corrections"][path] = value or None
    sent["confirmed"] += confirmed or []
    sent["waived"].update(map(_assignment, waived or ()))
    return sent


def _read_edits(file: Path) -> dict[str, Any]:
    from pagemill.pipeline.review.request import Edits
    from pagemill.pipeline.types.user_files import validated

    try:
        content = json.loads(file.read_bytes())
    except ValueError as error:
        raise UsageError("bad_file", f"{file} is not JSON: {error}") from error
    if not isinstance(content, dict):
        raise UsageError("bad_file", f'{file} must hold an object, such as {{"corrections": {{"total": "12.50"}}}}.')
    validated(Edits, {"expected_revision": 0} | content, str(file))
    return content


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise UsageError("bad_correction", f"Write {text!r} as FIELD=VALUE.")
    return name.strip(), value


def _set_cell(corrections: dict[str, Any], record: "Record", path: str, value: str) -> None:
    """The row after the last is a new one."""
    from pagemill.pipeline.review.correcting import ROW, rows_of

    name, _, cell = path.partition(".")
    row, _, column = cell.partition(".")
    present = rows_of(record.fields[name]) if name in record.fields else []
    items = corrections.setdefault(name, [{ROW: index} for index in range(len(present))])
    if not (isinstance(items, list) and column and row.isdecimal() and 0 < int(row) <= len(items) + 1):
        raise UsageError("bad_correction", f"{path} is no cell. Write LIST.ROW.COLUMN, such as line_items.1.quantity.")
    if int(row) > len(items):
        items.append({ROW: None})
    items[int(row) - 1][column] = value


def _print_record(store: "pagemill.Store", record: "Record", as_json: bool) -> None:
    from pagemill.cli import console

    if as_json:
        console.print_json(record)
    else:
        console.print_record(record, store.record)


def _print_opened(store: "pagemill.Store", opened: "UnderReview", as_json: bool) -> None:
    from pagemill.cli import console

    if as_json:
        return console.print_json(opened)
    console.print_record(opened.record, store.record)
    if opened.flagged:
        typer.echo(f"Look at: {', '.join(opened.flagged)}")
    if opened.claim and not opened.claim.is_yours:
        console.print_table(["Claimed by", "Until"], [[opened.claim.by, f"{opened.claim.expires_at:%H:%M} UTC"]])
    if opened.posting:
        typer.echo("It has been posted.")
    return _print_verdict(opened.check) if opened.check else None


def _print_verdict(checked: "Check") -> None:
    from pagemill.cli import console

    rows: list[list[object]] = [[error, "correct"] for error in checked.errors]
    rows += [[obstacle.message, obstacle.remedy] for obstacle in checked.obstacles]
    if checked.conflict:
        rows.append([checked.conflict.message, "look again"])
    if rows:
        console.print_table(["It cannot be accepted yet", "Remedy"], rows)
    else:
        typer.echo("It can be accepted.")
