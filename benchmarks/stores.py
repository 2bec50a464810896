"""Stores of any size, made quickly.

A few documents are read for real. The rest are copies with other names, parties, dates and amounts, written straight
into the catalog, and share their pictures and word boxes.
"""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, partial
from itertools import islice, product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pydantic import SecretStr
from sqlalchemy import Connection, select

import pagemill
from benchmarks.corpus import Corpus, page_count
from examples.billing import Invoice
from pagemill.pipeline.jobs.publishing import entry_for
from pagemill.pipeline.store import tables
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import Storage, open_storage
from pagemill.pipeline.store.index_terms import index_terms
from pagemill.pipeline.store.sql import is_postgres
from pagemill.pipeline.types.document import Document, document_id
from pagemill.pipeline.types.record import Record

TENANT = "default"
BATCH = 2_000
CONTRACT_SHARE = 0.15
RULES = Path(__file__).parents[1] / "examples" / "vendor-review.yaml"
SYLLABLES = "al ber cor dun el far gal hol ing jor kes lin mor nor ost pel quin ros sel thorn".split()


class Template(NamedTuple):
    document: Document
    row: dict[str, Any]
    record: Record
    texts: dict[int, str]


def _read_templates(corpus: Corpus, store: Path, settings: pagemill.Settings) -> None:
    ingest = partial(pagemill.ingest, store=store, tenant="templates", settings=settings)
    with TemporaryDirectory() as folder:
        for seed, (language, lines) in enumerate(product(("en", "de", "fr", "es"), (2, 5, 12))):
            Invoice(seed, language, seed % 3, lines, is_credit=seed == 4).pdf().save(Path(folder, f"{seed}.pdf"))
        ingest(folder)
    contracts = sorted((corpus.data / "cuad" / "files").glob("*.pdf"))
    short = (path for path in contracts if 2 <= page_count(path) <= 4)
    ingest(list(islice(short, 8)), schema=RULES)


def _templates(storage: Storage) -> Iterator[Template]:
    catalog = Catalog(storage, "templates")
    for document in list(catalog.documents()):
        with storage.engine.connect() as connection:
            row = connection.execute(select(tables.documents).filter_by(document_id=document.document_id)).one()
        texts = {page.number: page.text for page in catalog.read(document).pages}
        yield Template(document, row._asdict(), catalog.record(document), texts)


def _varied(template: Template, number: int, random: Random) -> Template:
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
    identity: dict[str, Any] = {"document_id": document_id(TENANT, str(number)), "name": f"{party} {number}.pdf"}
    (status,) = random.choices(("accepted", "needs_review"), (9, 1))
    record = template.record.model_copy(update={**identity, "fields": fields, "status": status, "issues": []})
    texts = {page: f"{text}\n\n{party} to Harbourline, R-{number}, {day}" for page, text in template.texts.items()}
    row = dict(template.row, tenant=TENANT, **identity)
    return Template(template.document._replace(**identity), row, record, texts)


def _fill(storage: Storage, total: int) -> None:
    random = Random(1)
    templates = list(_templates(storage))
    contracts = [template for template in templates if template.record.rules]
    invoices = [template for template in templates if not template.record.rules]
    terms_of = cache(index_terms)
    rowid = 10**6  # beyond the templates' own
    rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
    for number in range(total):
        template = random.choice(contracts if random.random() < CONTRACT_SHARE else invoices)
        copy = _varied(template, number, random)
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


def filled_store(corpus: Corpus, records: int, catalog: str | None = None) -> Path:
    """It stays in the work folder for the next run. `catalog` is the URL of an empty PostgreSQL database."""
    store = corpus.work / f"{records}-records-{'postgres' if catalog else 'sqlite'}"
    if (store / "filled").exists():
        return store
    shutil.rmtree(store, ignore_errors=True)
    settings = pagemill.Settings(catalog=SecretStr(catalog) if catalog else None)
    _read_templates(corpus, store, settings)
    storage = open_storage(store, settings, create=False)
    _fill(storage, records)
    if catalog:  # as autovacuum would, within a minute
        with storage.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
    storage.close()
    (store / "filled").touch()
    return store
