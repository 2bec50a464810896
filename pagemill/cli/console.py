"""What the command line prints for people. `records` and `scores` print those."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json
from rich import box, progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

if TYPE_CHECKING:
    from pagemill.cluster.progress import Summary
    from pagemill.pipeline.store.catalog import Status
    from pagemill.pipeline.store.search import Hit

# Documents' text and names are never read as Rich's markup.
_out = Console(markup=False, emoji=False, highlight=False)
_err = Console(markup=False, emoji=False, highlight=False, stderr=True)
LOG_SECONDS = 10
MAX_ITEMS = 8
NO_BILL: dict[str | None, str] = {
    "credit": "A credit: the vendor owes these amounts.",
    "refund": "Its balance is a refund: the vendor owes the amount due.",
    "not_payable": "Not payable: these amounts are no debt.",
    "unsettled": "It is not settled whether this is a bill or a credit.",
}


def _plain(text: object) -> str:
    """A document must not be able to send escape codes to the terminal."""
    return "".join(character if character.isprintable() else " " for character in str(text))


def tally(counts: Mapping[Any, int]) -> str:
    largest_first = sorted(counts, key=counts.__getitem__, reverse=True)
    return ", ".join(f"{counts[name]:,} {name}" for name in largest_first if counts[name]) or "none"


def print_line(text: str, style: str | None = None) -> None:
    _out.print(_plain(text), style=style, soft_wrap=True)


def print_table(columns: list[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(*(Column(title, overflow="fold") for title in columns), box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        table.add_row(*map(_plain, row))
    _out.print(table)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(to_json(value, indent=2) + b"\n")


@contextmanager
def progress_bar() -> Iterator[Callable[["Summary"], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    columns = progress.BarColumn(), progress.TextColumn("{task.description}")
    with progress.Progress(
        *columns, console=_err, transient=True, refresh_per_second=4, disable=not _err.is_terminal
    ) as bar:
        task = bar.add_task("starting", total=None)
        logged = time.monotonic()

        def update(summary: "Summary") -> None:
            nonlocal logged
            done, total, unit = _progress_of(summary)
            rate = done / (time.monotonic() - summary.started)  # Rich forgets its own whenever the total changes
            left = f", {(total - done) / rate:,.0f} s left" if rate else ""
            description = f"{done:,}/{total:,} {unit}, {rate:,.1f} {unit}/s{left}"
            bar.update(task, completed=done, total=total, description=description)
            if not _err.is_terminal and rate and time.monotonic() - logged > LOG_SECONDS:
                logged = time.monotonic()
                _err.print(description)

        yield update


def _progress_of(summary: "Summary") -> tuple[int, int, str]:
    """What is done, of how much, and in which unit. A job that extracts from stored pages reads none."""
    if summary.pages_expected:
        return summary.pages.total(), summary.pages_projected, "pages"
    files = max(summary.files, 1)
    return min(summary.statuses.total(), files), files, "files"


def print_summary(summary: "Summary") -> None:
    known = f" ({summary.known:,} already known)" if summary.known else ""
    lines = [f"Records: {tally(summary.statuses)}{known}."]
    if pages := summary.pages.total():
        rate = pages / max(summary.seconds, 1e-9)
        lines.append(f"Pages read: {tally(summary.pages)}, in {summary.seconds:.1f} s ({rate:,.1f} pages/s).")
    else:
        lines.append(f"Pages read: none. The job took {summary.seconds:.1f} s.")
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


def print_hits(hits: list["Hit"]) -> None:
    for hit in hits:
        place = f"page {hit.page}" if hit.page else "fields"
        _out.print(_plain(f"{hit.name}  {place}  {hit.document_id}"), style="bold")
        if warning := NO_BILL.get(hit.direction):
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
        if isinstance(value, int):
            return f"{value:,}"
        return "never" if value is None else str(value)

    figures = {name: value for name, value in plan.items() if not isinstance(value, dict)}
    for title, group in plan.items():
        if isinstance(group, dict):
            figures.update((f"{title}: {name}", value) for name, value in group.items())
    print_table(["Figure", "Value"], [[name.replace("_", " "), shown(value)] for name, value in figures.items()])


def first_few(names: Sequence[str], between: str = ", ") -> str:
    more = f" and {len(names) - MAX_ITEMS:,} more" if len(names) > MAX_ITEMS else ""
    return between.join(names[:MAX_ITEMS]) + more
