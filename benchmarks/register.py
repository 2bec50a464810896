"""Tables and searches of 100,000 records, over HTTP: `python -m benchmarks.register SHARED WORK [--catalog URL]`.

A few documents are read for real. The rest are copies with other names, parties, dates and amounts, written straight
into the catalog, and share their pictures and word boxes. The store stays in WORK for the next run.
"""

import argparse
import statistics
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from itertools import islice, product
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pymupdf
import requests
import uvicorn
from sqlalchemy import Connection, select

import pagemill
from examples.billing import Invoice
from pagemill.cluster.pools import InProcess
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store import tables
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage, open_storage
from pagemill.pipeline.store.index_terms import index_terms
from pagemill.pipeline.store.sql import is_postgres
from pagemill.pipeline.store.tokens import create_token
from pagemill.pipeline.types.document import Document, document_id
from pagemill.pipeline.types.record import Record
from pagemill.serve.api import create_app
from pagemill.serve.hosting import ModelWorker
from pagemill.serve.service import Service
from tests.servers import answers, free_port, until

RECORDS = 100_000
BATCH = 2_000
CONTRACT_SHARE = 0.15
SMALL_TENANT = 200  # further records, of a tenant whose few pages lie among all the others
REPEATS = 5
RULES = Path(__file__).parents[1] / "examples" / "vendor-review.yaml"
SYLLABLES = "al ber cor dun el far gal hol ing jor kes lin mor nor ost pel quin ros sel thorn".split()
TABLES: list[dict[str, Any]] = [
    {},
    {"kind": "invoice"},
    {"kind": "invoice", "sort": "-total"},
    {"kind": "invoice", "sort": "due_date", "offset": 50_000},
    {"kind": "invoice", "status": "accepted", "date_from": "2024", "date_to": "Q2 2026", "min_amount": "1,000"},
    {"kind": "invoice", "date_field": "due_date", "date_from": "2022", "sort": "vendor_name"},
    {"party": "o", "sort": "name"},
    {"party": "alberdun"},
    {"kind": "vendor_review", "rule": "liability_is_capped=false", "sort": "-contract_value"},
    {"kind": "vendor_review", "notice_within": 90},
]
SEARCHES: list[dict[str, Any]] = [
    {"q": "harbourline"},  # on every page
    {"q": "harbourline", "offset": 2_000},
    {"q": "the"},
    {"q": "harbourline foods total"},
    {"q": '"of the"'},
    {"q": '"the of"'},  # both words on most pages of contracts, and the phrase on none
    {"q": "alberdun"},
    {"q": "zyzzyva"},
    {"q": "harbourline", "kind": "vendor_review"},
    {"q": "harbourline", "party": "alber"},
    {"q": "harbourline foods", "date_from": "March 2025", "date_to": "March 2025"},
    {"q": "harbourline", "status": "needs_review"},
    {"q": "harbourline", "tenant": "small"},
    {"q": "the", "kind": "invoice"},
    {"kind": "invoice"},
]


class Template(NamedTuple):
    document: Document
    row: dict[str, Any]
    record: Record
    texts: dict[int, str]


def _read_templates(shared: Path, work: Path, store: Path, settings: pagemill.Settings) -> None:
    shapes = product(("en", "de", "fr", "es"), (2, 5, 12))
    for seed, (language, lines) in enumerate(shapes):
        Invoice(seed, language, seed % 3, lines, is_credit=seed == 4).pdf().save(path := work / f"{seed}.pdf")
        pagemill.ingest([path], store, tenant="templates", settings=settings)
    files = sorted((shared / "data" / "cuad" / "files").glob("*.pdf"))
    for path in islice((path for path in files if 2 <= len(pymupdf.open(path)) <= 4), 8):
        pagemill.ingest([path], store, tenant="templates", schema=RULES, settings=settings)


def _templates(storage: Storage) -> Iterator[Template]:
    catalog = Catalog(storage, "templates")
    for document in list(catalog.documents()):
        with storage.engine.connect() as connection:
            row = connection.execute(select(tables.documents).filter_by(document_id=document.document_id)).one()
        texts = {page.number: page.text for page in catalog.read(document).pages}
        yield Template(document, row._asdict(), catalog.record(document), texts)


def _varied(template: Template, number: int, tenant: str, random: Random) -> Template:
    day = date(2021, 1, 1) + timedelta(random.randrange(2200))
    party = "".join(random.choices(SYLLABLES, k=3)).title() + " Ltd"
    currency = template.record.value("currency") or "USD"
    money = {"amount": f"{Decimal(int(random.lognormvariate(11, 1.5))).scaleb(-2)}", "currency": currency}
    values = {
        "vendor_name": party,
        "parties": [{"name": name, "evidence": []} for name in (party, "Harbourline Foods, Inc.")],
        "invoice_number": f"R-{number}",
        **dict.fromkeys(("invoice_date", "agreement_date", "effective_date"), str(day)),
        "due_date": str(day + timedelta(30)),
        **dict.fromkeys(("total", "amount_due", "contract_value"), money),
    }
    fields = {
        name: field.model_copy(update={"value": values[name]}) if field.value and name in values else field
        for name, field in template.record.fields.items()
    }
    identity: dict[str, Any] = {"document_id": document_id(tenant, str(number)), "name": f"{party} {number}.pdf"}
    (status,) = random.choices(("accepted", "needs_review"), (9, 1))
    record = template.record.model_copy(update={**identity, "fields": fields, "status": status, "issues": []})
    texts = {page: f"{text}\n\n{party} to Harbourline, R-{number}, {day}" for page, text in template.texts.items()}
    row = dict(template.row, tenant=tenant, **identity)
    return Template(template.document._replace(**identity), row, record, texts)


def _fill(storage: Storage) -> None:
    random = Random(1)
    templates = list(_templates(storage))
    contracts = [template for template in templates if template.record.rules]
    invoices = [template for template in templates if not template.record.rules]
    terms_of = cache(index_terms)
    rowid = 10**6
    rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
    total = RECORDS + SMALL_TENANT
    for number in range(total):
        template = random.choice(contracts if random.random() < CONTRACT_SHARE else invoices)
        copy = _varied(template, number, "default" if number % (total // SMALL_TENANT) else "small", random)
        entry = entry_for(copy.document, copy.record)
        key = {"document_id": copy.document.document_id, "version": 1}
        revision = {"revision": 1, "status": entry.status, "reviewed": False, "published_at": copy.row["published_at"]}
        rows[tables.documents].append(copy.row | revision | entry.facets._asdict() | entry.table_keys._asdict())
        rows[tables.records].append(key | revision | {"body": entry.body})
        for page, text in {**entry.passages, **copy.texts}.items():
            rowid += 1
            rows[tables.passages].append(key | {"rowid": rowid, "page": page})
            terms = terms_of(template.texts.get(page, ""))
            rows[tables.passage_text].append({"rowid": rowid, "text": text, "terms": terms})
        if len(rows[tables.documents]) == BATCH or number == total - 1:
            with storage.engine.begin() as connection:
                _write(connection, rows)
            rows.clear()


def _write(connection: Connection, rows: dict[Any, list[dict[str, Any]]]) -> None:
    if is_postgres(connection):
        connection.exec_driver_sql("SET LOCAL gin_pending_list_limit = '64MB'")
    for table, its_rows in rows.items():
        connection.execute(table.insert(), its_rows)


def filled_store(shared: Path, work: Path, settings: pagemill.Settings) -> Path:
    store = work / ("register-postgres" if settings.catalog else "register-sqlite")
    if (store / "filled").exists():
        return store
    work.mkdir(parents=True, exist_ok=True)
    _read_templates(shared, work, store, settings)
    storage = open_storage(store, settings, create=False)
    _fill(storage)
    if settings.catalog:  # as autovacuum would, within a minute
        with storage.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
    storage.close()
    (store / "filled").touch()
    return store


@contextmanager
def serving(store: Path, settings: pagemill.Settings) -> Iterator[tuple[str, Storage]]:
    """The API as `pagemill serve` runs it, without the Ray deployments, which these routes do not use."""
    config = WorkerConfig.of(str(store), settings)
    storage = open_storage(store, settings, create=False)
    service = Service(config, storage, lambda: InProcess(ModelWorker(config)), ask=lambda *_: None)
    port = free_port()
    server = uvicorn.Server(uvicorn.Config(create_app(service), port=port, log_level="warning"))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        until(lambda: answers(f"http://127.0.0.1:{port}/health"))
        yield f"http://127.0.0.1:{port}", storage
    finally:
        server.should_exit = True
        thread.join()


def _line(url: str, path: str, asked: dict[str, Any], token: str) -> str:
    seconds = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        answer = requests.get(url + path, asked, headers={"Authorization": f"Bearer {token}"})
        seconds.append(time.perf_counter() - started)
        answer.raise_for_status()
    count = answer.headers.get("X-Total-Count") or answer.json()["count"]
    query = "&".join(f"{name}={value}" for name, value in asked.items())
    median, slowest = statistics.median(seconds) * 1000, max(seconds) * 1000
    return f"| `{path}?{query}` | {int(count):,} | {median:.0f} | {slowest:.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder with data/")
    parser.add_argument("work", type=Path)
    parser.add_argument("--catalog", help="the URL of a PostgreSQL database, empty the first time; else SQLite")
    options = parser.parse_args()
    settings = pagemill.Settings(catalog=options.catalog)
    store = filled_store(options.shared.resolve(), options.work.resolve(), settings)
    print("| Request | Count | Median ms | Slowest ms |\n|---|--:|--:|--:|")
    with serving(store, settings) as (url, storage):
        for path, cases in (("/records", TABLES), ("/search", SEARCHES)):
            for asked in cases:
                token = create_token(storage, asked.get("tenant", "default"), "reader")
                print(_line(url, path, asked, token), flush=True)


if __name__ == "__main__":
    main()
