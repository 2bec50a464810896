"""What a new record asks of the others costs the same in a large store, on both databases."""

from types import SimpleNamespace

import pytest
from sqlalchemy import event, text

from pagemill import Settings
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.sql import is_postgres
from pagemill.pipeline.types.document import DocumentKey

ROWS = 100_000
NUMBERS = f"WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {ROWS})"
# All are one vendor's accepted invoices, and half are for one amount. A reviewer has seen number 5,000.
FILLING = [
    "INSERT INTO documents (document_id, version, tenant, name, file_key, page_count, first_page, revision, latest,"
    " received_at, status, schema, vendor, duplicate_key, layout, direction, looks_unpayable, amount, reviewed)"
    " {numbers} SELECT 'd' || n, 1, 'default', 'a.pdf', 'f' || n, 1, 1, 1, true, {moment}, 'accepted', 'invoice',"
    " 'acme', 'key ' || n, 'layout ' || n, 'payable', false, CASE n % 2 WHEN 0 THEN 9.99 ELSE n END, n = 5000"
    " FROM numbers",
    "INSERT INTO records SELECT document_id, 1, 1, status, false, received_at, '' FROM documents",
    "INSERT INTO record_keys SELECT document_id, 1, true, duplicate_key, tenant FROM documents",
    "INSERT INTO listed_orders SELECT tenant, duplicate_key, '[]' FROM documents",
    "INSERT INTO passages (rowid, document_id, version, page) {numbers} SELECT n, 'd' || n, 1, 1 FROM numbers",
    "INSERT INTO passage_text (rowid, text) SELECT rowid, 'text' FROM passages",
]
QUESTIONS = {
    "layouts": lambda history: list(history.accepted_layouts("acme")),
    "duplicate key": lambda history: history.with_key("invoice", "key 7"),
    "bills by key": lambda history: history.bills(9.99, ["key 8", "key 10"]),
    "bills by amount": lambda history: history.bills(7),
    "bills by day": lambda history: history.bills_of_day(7, None),
    "bills of a batch": lambda history: history.payable_bills(["key 8", "key 10", "key 11"]),
    "known as": lambda history: history.known_as("key 0"),
    "naming": lambda history: list(history.naming(["key 7", "key 8"])),
    "orders": lambda history: history.listed_orders("key 7"),
    "texts": lambda history: history.page_texts(DocumentKey("d7", 1)),
    "place": lambda history: history.placed(SimpleNamespace(version=1)),
}


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def storage(request, tmp_path_factory):
    catalog = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    storage = open_storage(tmp_path_factory.mktemp("large"), Settings(catalog=catalog), create=True)
    moment = "to_timestamp(n)" if catalog else "datetime(n, 'unixepoch')"
    with storage.engine.begin() as connection:
        for statement in FILLING:
            connection.execute(text(statement.format(numbers=NUMBERS, moment=moment)))
        if catalog:
            connection.execute(text("ANALYZE"))  # as autovacuum would
    yield storage
    storage.close()


def rows_visited(connection, statement, parameters):
    """As the database counts them. SQLite counts steps instead, and takes at least four for a row."""
    if is_postgres(connection):
        (plan,) = connection.exec_driver_sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", parameters).scalar()
        return rows_in(plan["Plan"])
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 4)
    connection.exec_driver_sql(statement, parameters).all()
    connection.connection.set_progress_handler(None, 0)
    return len(steps)


def rows_in(node):
    own = (node["Actual Rows"] + node.get("Rows Removed by Filter", 0)) * node["Actual Loops"]
    return own + sum(map(rows_in, node.get("Plans", [])))


@pytest.mark.parametrize("question", QUESTIONS)
def test_no_question_reads_through_the_store(storage, question):
    asked = []

    def note(connection, cursor, statement, parameters, *_):
        if statement.startswith("SELECT"):
            asked.append((statement, parameters))

    event.listen(storage.engine, "before_cursor_execute", note)
    with storage.reading() as tx:
        QUESTIONS[question](tx.history("default", "d1"))
    event.remove(storage.engine, "before_cursor_execute", note)

    with storage.engine.connect() as connection:
        assert len(asked) > 0
        assert sum(rows_visited(connection, *query) for query in asked) < 2_000


def test_the_layouts_are_the_first_the_newest_and_those_that_a_reviewer_accepted(storage):
    with storage.reading() as tx:
        layouts = set(tx.history("default", "new").accepted_layouts("acme"))

    assert {"layout 1", "layout 5000", f"layout {ROWS}"} <= layouts
