"""Each feature, as each interface that offers it is asked for it. `interfaces` times them in this order."""

import io
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import pagemill
from benchmarks.clients import Client
from benchmarks.stores import RULES

DISTANT_DAY = date(2040, 1, 1)
EXPORTED = {"date_from": "2025-03-01", "date_to": "2025-03-07"}  # a week, which is about 1 record in 300


class Bench(NamedTuple):
    """A store, and what to ask it about. In a feature's texts, `{contract}` stands for that field, and so on."""

    path: Path
    store: pagemill.Store
    client: Client
    settings: pagemill.Settings
    contract: str
    other_contract: str
    held: str
    labels: Path
    new_invoice: Path
    output: Path

    def id_of(self, name: str) -> str:
        return self.store.record(name).document_id

    def post(self, document_id: str, action: str, **body: Any) -> None:
        """As a reviewer who has seen its current revision."""
        body["expected_revision"] = self.store.record(document_id).revision
        self.client.call("POST", f"/extractions/{document_id}/{action}", json=body)


class Screen(NamedTuple):
    """It has loaded once an element matches `selector`."""

    address: str
    selector: str


class Feature(NamedTuple):
    """A text for `http` is a path to GET. It `repeats` unless it is slow, changes the store, or its answer is kept."""

    name: str
    command: str | None = None
    python: Callable[[Bench], object] | None = None
    http: str | Callable[[Bench], object] | None = None
    page: Screen | None = None
    repeats: bool = True


def _search(name: str, words: str, kind: str = "") -> Feature:
    query = f"search?q={words}&kind={kind}"
    return Feature(
        f"search: {name}",
        f"search '{words}' --kind '{kind}'" if kind else f"search '{words}'",
        lambda bench: bench.store.search(words, kind=kind),
        f"/{query}",
        Screen(query, ".hit, .empty"),
    )


def _timeline(name: str, day: date) -> Feature:
    query = f"deadlines?as_of={day}&within=90"
    return Feature(
        f"deadlines of 90 days: {name}",
        f"export deadlines --all --as-of {day} --within 90 --format ics",
        lambda bench: bench.store.export_deadlines(io.BytesIO(), format="ics", as_of=day, within=90, everything=True),
        f"/deadlines/export?as_of={day}&within=90",
        Screen(query, ".timeline:not(:has(.loading))"),
        repeats=False,
    )


def _export(what: Any, format: Any) -> Feature:
    options = "--from {date_from} --to {date_to}".format(**EXPORTED)
    query = "date_from={date_from}&date_to={date_to}".format(**EXPORTED)
    is_served = what == "records" and format != "jsonl"
    return Feature(
        f"export a week's {what} as {format}",
        f"export {what} --all --format {format} {options}",
        lambda bench: bench.store.export(what, io.BytesIO(), format=format, everything=True, **EXPORTED),
        f"/records/export?format={format}&{query}" if is_served else None,
        repeats=False,
    )


def _link_and_unlink(bench: Bench) -> None:
    path = f"/documents/{bench.contract}/family/{bench.other_contract}"
    bench.client.call("PUT", path, json={"relation": "amends"})
    bench.client.call("DELETE", path)


FEATURES = [
    Feature("status", "status", lambda bench: bench.store.status()),
    Feature("dashboard", http="/dashboard", page=Screen("dashboard", ".tiles")),
    Feature("list of documents", http="/documents", page=Screen("documents", ".document-name")),
    Feature(
        "a record",
        "show {contract}",
        lambda bench: bench.store.record(bench.contract),
        "/documents/{contract}",
        Screen("record/{contract}", ".viewer-picture"),
    ),
    Feature(
        "terms in force",
        f"show {{contract}} --as-of {DISTANT_DAY}",
        lambda bench: bench.store.terms(bench.contract, DISTANT_DAY),
        f"/documents/{{contract}}/family?as_of={DISTANT_DAY}",
    ),
    Feature(
        "a page's picture",
        "show {contract} --page 2 --picture {output}",
        lambda bench: bench.store.picture(bench.contract, 2),
        "/documents/{contract}/pages/2/image",
        repeats=False,
    ),
    Feature(
        "searchable PDF",
        "export pdf {contract}",
        lambda bench: bench.store.export_pdf(bench.contract, io.BytesIO()),
        "/documents/{contract}/pdf",
    ),
    Feature(
        "a table, filtered and sorted",
        python=lambda bench: bench.store.table(kind="invoice", min_amount="100", sort="due_date"),
        http="/records?kind=invoice&min_amount=100&sort=due_date",
        page=Screen("records?kind=invoice&min_amount=100&sort=due_date", ".record-name"),
    ),
    _search("a word on every page", "harbourline"),
    _search("a phrase, with a filter", '"of the"', kind="vendor_review"),
    _timeline("from today", date.today()),
    _timeline("from a distant day", DISTANT_DAY),
    *(_export("records", format) for format in ("jsonl", "csv", "xlsx", "parquet")),
    _export("line-items", "csv"),
    *(_export("pages", format) for format in ("jsonl", "parquet")),
    Feature("review queue", "review queue", lambda bench: bench.store.review_queue(), "/review/queue"),
    Feature(
        "open a record to review",
        "review show {held}",
        lambda bench: bench.store.open_review(bench.held),
        "/extractions/{held}/review",
        Screen("review/{held}", ".viewer-picture"),
    ),
    Feature(
        "a decision",
        "review reject {held}",
        lambda bench: bench.store.review(bench.held, "reject"),
        lambda bench: bench.post(bench.held, "review", decision="reject"),
        repeats=False,
    ),
    Feature(
        "undo it",
        "review undo {held}",
        lambda bench: bench.store.undo_review(bench.held),
        lambda bench: bench.post(bench.held, "undo"),
        repeats=False,
    ),
    Feature(
        "extract again by one's own schema",
        f"review kind {{other_contract}} '{RULES}'",
        lambda bench: bench.store.give_kind(bench.other_contract, RULES),
        lambda bench: bench.post(bench.other_contract, "kind", kind="vendor_review"),
        repeats=False,
    ),
    Feature("link an amendment, and unlink it", http=_link_and_unlink),
    Feature("evaluate 100 labels", "evaluate {labels}", lambda bench: bench.store.evaluate(bench.labels)),
    Feature("read an invoice, with no store", python=lambda bench: pagemill.read(bench.new_invoice)),
    Feature(
        "an invoice to its record, matched with its order",
        "ingest {new_invoice}",  # the store keeps the orders
        lambda bench: pagemill.ingest(bench.new_invoice, bench.path, settings=bench.settings),
        lambda bench: bench.client.wait_for_record(bench.new_invoice.read_bytes(), bench.new_invoice.name),
        repeats=False,
    ),
    Feature(
        "delete it",
        "delete {new_invoice.name}",
        lambda bench: bench.store.delete(bench.new_invoice.name),
        lambda bench: bench.client.call("DELETE", f"/documents/{bench.id_of(bench.new_invoice.name)}"),
        repeats=False,
    ),
]
