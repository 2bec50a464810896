"""What a store gains when it is brought up to the format that has tables, on both databases."""

from decimal import Decimal
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine

from pagemill import Store
from pagemill.pipeline.store import database


def migrated(engine, revision):
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(database.__file__).with_name("migrations")))
        command.upgrade(config, revision)


def moved_to_postgres(store, url):
    """The same rows, in the first format."""
    source, target = create_engine(f"sqlite:///{store}/{database.CATALOG}"), create_engine(url)
    migrated(target, "0001")
    old, new = MetaData(), MetaData()
    new.reflect(target)
    old.reflect(source, only=list(new.tables))
    with source.connect() as reading, target.begin() as writing:
        for name in set(new.tables) - {"alembic_version", "passage_text"}:
            if rows := reading.execute(old.tables[name].select()).mappings().all():
                writing.execute(new.tables[name].insert(), rows)
        texts = reading.exec_driver_sql("SELECT rowid, text FROM passage_text").mappings().all()
        writing.execute(new.tables["passage_text"].insert(), texts)
    source.dispose()
    (store / database.CATALOG).unlink()
    (store / database.POINTER).write_text(url)
    return target


@pytest.fixture(params=["sqlite", "postgres"])
def upgraded(request, old_store):
    """Before the upgrade, a page gets a broken word, and a rejected version hides thornbury.pdf."""
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database().replace("postgresql", "postgresql+psycopg")
        engine = moved_to_postgres(old_store, url)
    else:
        engine = create_engine(f"sqlite:///{old_store}/{database.CATALOG}")
    (tables := MetaData()).reflect(engine, only=["documents"])
    documents = tables.tables["documents"]
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "UPDATE passage_text SET text = text || ' a “zyz-\nzyva” weevil' WHERE rowid ="
            " (SELECT rowid FROM passages JOIN documents USING (document_id) WHERE name = 'credit.pdf' AND page = 1)"
        )
        good = connection.execute(documents.select().filter_by(name="thornbury.pdf")).mappings().one()
        connection.execute(documents.update().filter_by(name="thornbury.pdf").values(latest=False))
        connection.execute(documents.insert(), dict(good, version=2, status="rejected", reviewed=False))
    engine.dispose()
    return Store(old_store)


def test_an_old_store_has_tables_finds_broken_words_and_shows_its_hidden_versions(upgraded):
    bills = upgraded.table(kind="invoice", status="accepted", sort="main_amount")
    amounts = [Decimal(row.cells["total"]["amount"]) for row in bills.rows]

    assert (bills.rows[0].name, amounts) == ("credit.pdf", sorted(amounts))
    assert sum(total.amount for total in bills.totals.sums) == sum(amounts)
    assert [hit.name for hit in upgraded.search("«a zyzzyva weevil»")] == ["credit.pdf"]
    assert (upgraded.record("thornbury.pdf").version, "thornbury.pdf" in [row.name for row in bills.rows]) == (1, True)
