"""Commands for teams that review elsewhere than on the page."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import pagemill
from pagemill.cli.edits import EditOptions, Revision
from pagemill.cli.option_groups import with_groups
from pagemill.cli.options import AsJson, Document, SettingsFile, StorePath, Tenant, Verbose, settings_from

if TYPE_CHECKING:
    from pagemill.pipeline.review.checking import Check
    from pagemill.pipeline.review.opening import UnderReview
    from pagemill.pipeline.types.record import Record

app = typer.Typer()
review_app = typer.Typer(help="Correct, accept or reject records, and take that back.", no_args_is_help=True)
app.add_typer(review_app, name="review")

By = Annotated[str | None, Option(envvar="PAGEMILL_REVIEWER", help="The reviewer's name. By default, your login.")]
DECISIONS = {
    "accept": ("accept", "Accept a record. Exits 1 if it still needs review."),
    "reject": ("reject", "Reject a record."),
    "later": ("keep_in_review", "Save corrections, and leave the record in review."),
    "ask": ("request_attachment", "Leave a record in review until the attachment that --note names has come."),
    "reopen": ("reopen", "Put an accepted or rejected record back in review."),
}


@dataclass
class ReviewOptions:
    store: StorePath
    by: By = None
    settings: SettingsFile = None
    as_json: AsJson = False
    tenant: Tenant = "default"
    verbose: Verbose = 0

    def open(self) -> "pagemill.Store":
        return pagemill.Store(self.store, self.tenant, settings_from(self.settings), reviewer=self.by)


@review_app.command()
@with_groups
def queue(
    options: ReviewOptions, limit: Annotated[int, Option(min=1)] = 50, offset: Annotated[int, Option(min=0)] = 0
) -> None:
    """List what waits for review, the most pressing first."""
    from pagemill.cli import console, records
    from pagemill.pipeline.text.amounts import money

    waiting = options.open().review_queue(limit=limit, offset=offset)
    if options.as_json:
        console.print_json(waiting)
        return
    rows = []
    for item in waiting.items:
        amount = records.brief(money(Decimal(str(item.amount)), item.currency)) if item.amount else ""
        rows.append([item.document_id[:8], item.name, item.kind, item.band, amount, item.claimed_by or ""])
    console.print_table(["Document", "Name", "Kind", "Band", "Amount", "Claimed by"], rows)
    typer.echo(f"To review: {waiting.count:,}; {waiting.late:,} late, {waiting.claimed:,} claimed by others.")


@review_app.command("next")
@with_groups
def claim_next(
    options: ReviewOptions,
    skip: Annotated[list[str] | None, Option(metavar="DOCUMENT", help="Pass this one over.")] = None,
) -> None:
    """Claim and show the first record that nobody else has. Exits 1 if there is none."""
    store = options.open()
    under_review = store.next_review(skipped=skip or ())
    if under_review is None:
        count = store.review_queue(limit=1).count
        typer.echo(f"Each of the {count:,} that wait is claimed or skipped." if count else "Nothing is left.", err=True)
        raise typer.Exit(1)
    _print_opened(store, under_review, options.as_json)


@review_app.command()
@with_groups
def show(document: Document, options: ReviewOptions) -> None:
    """Show a record with the fields to look at, and what stands in the way of accepting it."""
    store = options.open()
    _print_opened(store, store.open_review(document), options.as_json)


@review_app.command()
@with_groups
def check(document: Document, edits: EditOptions, options: ReviewOptions) -> None:
    """Show what accepting would do, and change nothing. Exits 1 if it would not be accepted."""
    from pagemill.cli import console, records

    store = options.open()
    checked = store.check_review(document, **edits.on(store.record(document)))
    if options.as_json:
        console.print_json(checked)
    else:
        records.print_record(store, checked.record)
        _print_verdict(checked)
    raise typer.Exit(0 if checked.can_accept else 1)


def _deciding(decision: str) -> Callable[..., None]:
    @with_groups
    def decide(
        document: Document,
        edits: EditOptions,
        options: ReviewOptions,
        note: Annotated[str | None, Option(help="Why, for whoever looks at it next.")] = None,
    ) -> None:
        store = options.open()
        sent = edits.on(store.record(document)) | {"decision": decision}
        if note:
            sent["note"] = note
        record = store.review(document, **sent)
        _print_record(store, record, options.as_json)
        raise typer.Exit(1 if decision == "accept" and record.status != "accepted" else 0)

    return decide


for command, (decision, description) in DECISIONS.items():
    review_app.command(command, help=description)(_deciding(decision))


@review_app.command()
@with_groups
def undo(document: Document, options: ReviewOptions, revision: Revision = None) -> None:
    """Undo a record's last decision, with its corrections."""
    store = options.open()
    _print_record(store, store.undo_review(document, expected_revision=revision), options.as_json)


@review_app.command()
@with_groups
def split(
    document: Document,
    starts: Annotated[list[int], Argument(metavar="PAGE...", help="Where each document begins. 1 alone joins all.")],
    options: ReviewOptions,
) -> None:
    """Cut a file anew, or join its parts. Parts whose pages stay keep their reviews."""
    from pagemill.cli import console

    parts = options.open().split(document, starts)
    if options.as_json:
        console.print_json(parts)
    else:
        rows = [[part.document_id, part.coverage.pages[0].page, part.schema_name, part.status] for part in parts]
        console.print_table(["Document", "First page", "Kind", "Status"], rows)


@review_app.command()
@with_groups
def kind(
    document: Document,
    schema: Annotated[str, Argument(metavar="KIND", help="A type such as invoice, none, or your own schema.")],
    options: ReviewOptions,
    revision: Revision = None,
) -> None:
    """Give a document its kind, and extract it as that."""
    store = options.open()
    _print_record(store, store.give_kind(document, schema, expected_revision=revision), options.as_json)


def _print_record(store: "pagemill.Store", record: "Record", as_json: bool) -> None:
    from pagemill.cli import console, records

    if as_json:
        console.print_json(record)
    else:
        records.print_record(store, record)


def _print_opened(store: "pagemill.Store", opened: "UnderReview", as_json: bool) -> None:
    from pagemill.cli import console, records

    if as_json:
        console.print_json(opened)
        return
    records.print_record(store, opened.record)
    if opened.flagged:
        typer.echo(f"Look at: {', '.join(opened.flagged)}")
    if opened.claim and not opened.claim.is_yours:
        console.print_table(["Claimed by", "Until"], [[opened.claim.by, f"{opened.claim.expires_at:%H:%M} UTC"]])
    if opened.posting:
        typer.echo("It has been posted.")
    if opened.check:
        _print_verdict(opened.check)


def _print_verdict(checked: "Check") -> None:
    from pagemill.cli import console

    rows = [[error, "correct"] for error in checked.errors]
    obstacles = dict.fromkeys((obstacle.message, obstacle.remedy) for obstacle in checked.obstacles)
    rows += map(list, obstacles)
    if checked.conflict:
        rows.append([checked.conflict.message, "look again"])
    if rows:
        console.print_table(["It cannot be accepted yet", "Remedy"], rows)
    else:
        typer.echo("It can be accepted.")
