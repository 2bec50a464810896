"""What the command line prints for people."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json
from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from pagemill.pipeline.doctypes.registry import type_of
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.record import Field, Issue, Link, Record

if TYPE_CHECKING:
    from pagemill.cluster.progress import Summary
    from pagemill.pipeline.evaluation.scoring import Evaluation
    from pagemill.pipeline.learning.forecast import Forecast
    from pagemill.pipeline.store.catalog import Status
    from pagemill.pipeline.store.search import Hit

# Documents' text and names are never read as Rich's markup.
_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)
LOG_SECONDS = 10
MAX_ITEMS = 8
_NO_BILL: dict[str | None, str] = {
    "credit": "A credit: the vendor owes these amounts.",
    "refund": "Its balance is a refund: the vendor owes the amount due.",
    "not_payable": "Not payable: these amounts are no debt.",
    "unsettled": "It is not settled whether this is a bill or a credit.",
}


def _plain(text: object) -> str:
    """A document must not be able to send escape codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def tally(counts: Mapping[Any, int]) -> str:
    return (
        ", ".join(f"{count:,} {name}" for name, count in sorted(counts.items(), key=lambda item: -item[1]) if count)
        or "none"
    )


def print_line(text: str, style: str | None = None) -> None:
    _out.print(_plain(text), style=style, soft_wrap=True)


def print_table(columns: list[str], rows: list[list[object]]) -> None:
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*map(_plain, row))
    _out.print(table)


def print_issues(issues: list[Issue]) -> None:
    for issue in issues:
        _out.print(_plain(f"{'!' if issue.blocking else '·'} {issue.code}: {issue.message}"), soft_wrap=True)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(to_json(value, indent=2) + b"\n")


@contextmanager
def progress_bar() -> Iterator[Callable[["Summary"], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    columns = progress.BarColumn(), progress.TextColumn("{task.description}"), progress.TimeRemainingColumn()
    with progress.Progress(
        *columns, console=_err, transient=True, refresh_per_second=4, disable=not _err.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=None)
        logged = time.monotonic()

        def update(summary: "Summary") -> None:
            nonlocal logged
            done = summary.pages.total()
            total = max(summary.pages_projected, 1)
            rate = bar.tasks[0].speed or 0
            bar.update(task, completed=done, total=total, description=f"{done:,}/{total:,} pages, {rate:,.1f} pages/s")
            if not _err.is_terminal and rate and time.monotonic() - logged > LOG_SECONDS:
                logged = time.monotonic()
                _err.print(f"{bar.tasks[0].description}, {(total - done) / rate:,.0f} s left")

        yield update


def print_summary(summary: "Summary") -> None:
    known = f" ({summary.known:,} already known)" if summary.known else ""
    rate = summary.pages.total() / max(summary.seconds, 1e-9)
    lines = [
        f"Records: {tally(summary.statuses)}{known}.",
        f"Pages read: {tally(summary.pages)}, in {summary.seconds:.1f} s ({rate:,.1f} pages/s).",
    ]
    if summary.files > 1:
        lines.append(f"Report: {summary.report}")
    lines += [f"  {name}: {cause}" for name, cause in summary.problems]
    more = summary.statuses["failed"] + summary.statuses["rejected"] - len(summary.problems)
    if more > 0:
        lines.append(f"  and {more:,} more: `pagemill export records --all` gives each cause.")
    for line in lines:
        _err.print(_plain(line), soft_wrap=True)


def print_status(status: "Status") -> None:
    counts = dict(status.documents, unfinished=status.unfinished)
    line = f"Documents: {tally(counts)}; {status.audit:,} up for audit"
    if status.set_aside:
        line += f"; {status.set_aside:,} set aside, for `pagemill retry`"
    _out.print(line)
    _out.print(f"Pages: {tally(status.pages)}\nRoutes: {tally(status.routes)}")


def brief(value: Any) -> str:
    if isinstance(value, list):
        names = list(dict.fromkeys(str(item.get("name") or item.get("type") or "") for item in value))
        more = f" and {len(names) - MAX_ITEMS} more" if len(names) > MAX_ITEMS else ""
        return "; ".join(names[:MAX_ITEMS]) + more if all(names) else f"{len(value)} listed"
    if isinstance(value, dict):
        return " ".join(str(part) for part in value.values() if part is not None)[:160]
    return str(value)


def field_row(name: str, field: Field) -> list[object]:
    if field.status != "found":
        return [name, field.status, " or ".join(brief(candidate.value) for candidate in field.candidates), ""]
    pages = ", ".join(map(str, sorted({piece.page for piece in field.evidence})))
    return [name, "derived" if field.derived_from else "found", brief(field.value), pages]


def _as_shown(record: Record) -> dict[str, Field]:
    """A credit's amounts have their minus."""
    signed = type_of(record).signed_values(record)
    return {
        name: field.model_copy(update={"value": signed[name] or field.value}) for name, field in record.fields.items()
    }


def _link_row(link: Link, linked: Callable[[str], Record]) -> list[object]:
    row: list[object] = [link.relation.replace("_", " "), link.document_id]
    with suppress(NotFoundError):  # it has no record yet, or was the first copy and is deleted
        other = linked(link.document_id)
        row += [other.name, other.schema_name, other.status]
    return row


def print_record(record: Record, linked: Callable[[str], Record]) -> None:
    """`linked` gives the record of a document that it links to."""
    _out.print(_plain(f"{record.name}  {record.document_id}  revision {record.revision}"), style="bold")
    _out.print(
        _plain(
            f"{record.status}; schema {record.schema_name}; {record.coverage.page_count} pages; "
            + " ".join(record.languages)
        )
    )
    if warning := _NO_BILL.get(type_of(record).direction(record)):
        _out.print(warning, style="bold")
    if record.fields:
        print_table(["Field", "Status", "Value", "Page"], [field_row(*entry) for entry in _as_shown(record).items()])
    if record.rules:
        print_table(
            ["Rule", "Answer", "Reason"], [[name, rule.answer, rule.reason] for name, rule in record.rules.items()]
        )
    if record.parts:
        _out.print(f"Parts: {' '.join(record.parts)}")
    if record.links:
        print_table(
            ["Link", "Document", "Name", "Schema", "Status"], [_link_row(link, linked) for link in record.links]
        )
    print_issues(record.issues)


def print_hits(hits: list["Hit"]) -> None:
    for hit in hits:
        place = f"page {hit.page}" if hit.page else "fields"
        _out.print(_plain(f"{hit.name}  {place}  {hit.document_id}"), style="bold")
        if warning := _NO_BILL.get(hit.direction):
            _out.print(warning)
        if hit.term_state == "notice_unknown":
            _out.print("Its deadline for notice cannot be worked out: `export deadlines` says why.")
        elif hit.notice_deadline:
            _out.print(f"Notice by {hit.notice_deadline}{'' if hit.status == 'accepted' else ', but held for review'}.")
        passage = Text(_plain(hit.passage))
        for start, end in hit.highlights:
            passage.stylize("reverse", start, end)
        _out.print(passage, end="\n\n")


def print_plan(plan: Mapping[str, Any]) -> None:
    def shown(value: Any) -> str:
        if isinstance(value, float):
            return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        return "never" if value is None else str(value)

    figures = {name: value for name, value in plan.items() if not isinstance(value, dict)}
    for title, group in plan.items():
        if isinstance(group, dict):
            figures.update((f"{title}: {name}", value) for name, value in group.items())
    print_table(["Figure", "Value"], [[name.replace("_", " "), shown(value)] for name, value in figures.items()])


def print_evaluation(result: "Evaluation") -> None:
    groups = {"": result.by_field, "language ": result.by_language, "route ": result.by_route}
    scores = [(prefix + name, score) for prefix, group in groups.items() for name, score in group.items()]
    scores += [("all", result.overall), ("all, accepted records", result.accepted_score)]
    print_table(
        ["", "Precision", "Recall", "F1", "Labels"],
        [
            [name, f"{score.precision:.1f}", f"{score.recall:.1f}", f"{score.f1:.1f}", score.wanted]
            for name, score in scores
        ],
    )
    _out.print(
        f"{result.documents:,} documents: {result.whole_record:.1f}% wholly right, {result.accepted:.1f}% accepted."
    )
    if result.unscored_keys:
        _out.print(_plain(f"No record has these fields, so they were not scored: {', '.join(result.unscored_keys)}"))
    if result.missing:
        _out.print(
            _plain(
                f"{len(result.missing):,} have no record, and count as misses: {', '.join(result.missing[:MAX_ITEMS])}"
            )
        )


def print_forecast(forecast: "Forecast") -> None:
    rows = [
        [name, field.labels, len(field.not_located), f"{field.score.f1:.1f}" if field.score else ""]
        for name, field in forecast.fields.items()
    ]
    print_table(["", "Labels", "Not on the page", "F1"], [*rows, ["all", "", "", f"{forecast.overall.f1:.1f}"]])
    lines = [
        f"By cross-validation on {forecast.documents:,} documents, {forecast.whole_record:.0f}% are wholly right.",
        _gate_in_words(forecast),
    ]
    for note in dict.fromkeys(field.note for field in forecast.fields.values() if field.note):
        names = [name for name, field in forecast.fields.items() if field.note == note]
        lines.append(f"Not learnt, since {note}: {', '.join(names)}")
    for name, field in forecast.fields.items():
        if field.not_located:
            lines.append(f"Check the label of {name} in: {_some(field.not_located)}")
    if forecast.unused_keys:
        lines.append(f"The schema has no such fields, so they were left out: {_some(forecast.unused_keys)}")
    if forecast.missing:
        lines.append(f"The store has no text of these, so they were left out: {_some(forecast.missing)}")
    for line in lines:
        _out.print(_plain(line))


def _gate_in_words(forecast: "Forecast") -> str:
    if not forecast.accepted:
        return "Records will go to review: these labels do not show that at most 2 in 100 accepted would be wrong."
    return (
        f"{forecast.accepted:.0f}% are accepted at the limit {forecast.max_error}, "
        f"and {forecast.wrong:.1f}% of those have a wrong critical field."
    )


def _some(names: Sequence[str]) -> str:
    more = f" and {len(names) - MAX_ITEMS:,} more" if len(names) > MAX_ITEMS else ""
    return ", ".join(names[:MAX_ITEMS]) + more
