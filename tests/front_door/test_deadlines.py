import csv
import io
import json
from datetime import date, timedelta
from importlib import import_module
from types import SimpleNamespace

import openpyxl
import pytest
import vobject
from alembic.migration import MigrationContext
from alembic.operations import Operations

from pagemill import Settings, Store, UsageError
from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.store import deadlines
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.deadlines import Wanted, timeline
from pagemill.pipeline.store.migrations.filling import fill_terms
from pagemill.pipeline.text.deadlines.outlook import facets_on
from pagemill.pipeline.types.document import DocumentKey
from pagemill.pipeline.types.record import Verdict
from pagemill.pipeline.types.terms import Family
from tests.agreements import RENEWING, agreement, publish

TODAY = date.today()
HOSTILE = "=cmd|a;b,c\r\nEND:VEVENT\x07 Müller.pdf"


def renewing(name, notice_in, **values):
    """It has renewed ten times, and its next deadline is so many days away."""
    first_end = TODAY + timedelta(notice_in + 30 - 10 * 364)
    terms = {"expiration_date": str(first_end), "renewal_term": "P52W", "renewal_notice": "P30D"}
    return agreement(name, **RENEWING | {"effective_date": "2010-01-01"} | terms | values)


@pytest.fixture(params=["sqlite", "postgres"])
def catalog(request, store):
    url = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    catalog = Catalog(open_storage(store, Settings(catalog=url), create=True, pooled=False), "default")
    amended = renewing("amended.pdf", 120, governing_law="Ohio")
    fixed = agreement("fixed.pdf", expiration_date=str(TODAY + timedelta(50)), auto_renews=False)
    publish(catalog, renewing(HOSTILE, 10), renewing("later.pdf", 200), amended, fixed, agreement("open.pdf"))
    publish(catalog, renewing("held.pdf", 20, status="needs_review"), renewing("unknown.pdf", 300, renewal_notice=None))
    change = {"effective_date": "2020-01-01", "renewal_notice": "P90D", "governing_law": "Texas", "party": "Birch Ltd"}
    publish(catalog, agreement("amendment.pdf", **change), amending=amended)
    return catalog


def names(found):
    return [one.name for one in found]


def test_the_next_90_days_hold_what_has_renewed_was_amended_or_is_unknown(catalog, store):
    found = Store(store).deadlines(within=90)

    assert names(found.items) == [HOSTILE, "fixed.pdf", "amended.pdf", "unknown.pdf"]
    assert (found.items[2].notice_deadline, found.left_out) == (TODAY + timedelta(60), 1)
    assert Store(store, "other").deadlines(everything=True).total == 0


def test_search_filters_go_by_the_terms_in_force(catalog, store):
    search = Store(store).search

    assert names(search(notice_within=90)) == [HOSTILE, "held.pdf", "amended.pdf", "unknown.pdf"]
    assert set(names(search(expires_within=45))) == {HOSTILE}
    assert "amended.pdf" in set(names(search(governing_law="Texas"))) & set(names(search(party="birch")))
    assert search(governing_law="Ohio") == []


def test_dates_that_have_passed_since_a_record_was_stored_are_rolled_forward(catalog, store):
    record = renewing(HOSTILE, 10)
    long_ago = facets_on(Contract().schedule(record, Family()), TODAY - timedelta(1000))
    with catalog.transaction() as tx:
        tx.families.save_facets({DocumentKey(record.document_id, 1): long_ago})

    assert names(Store(store).search(notice_within=10, status="accepted")) == [HOSTILE, "unknown.pdf"]


def worth(amount):
    return {"contract_value": {"amount": amount, "currency": "EUR"}}


def ruled_small(record):
    rules = {"is_small": {"field": "contract_value", "at_most": "500 EUR"}}
    ruled = {"schema_name": "ruled", "rules": {"is_small": Verdict(answer="true", reason="")}}
    ruled["provenance"] = {"schema": {"name": "ruled", "extends": "contract", "rules": rules}}
    return record.model_copy(update=ruled)


def test_tables_sort_filter_and_sum_by_an_amendment_from_the_day_that_it_takes_effect(catalog, store, monkeypatch):
    raised = ruled_small(renewing("raised.pdf", 200, **worth("100.00")))
    change = agreement("raise.pdf", effective_date=str(TODAY + timedelta(5)), **worth("900.00"))
    publish(catalog, raised, renewing("steady.pdf", 200, **worth("300.00")))
    publish(catalog, change, amending=raised)
    opened = Store(store)

    def by_value(**filters):
        return [name for name in names(opened.table(sort="-contract_value", **filters).rows) if name != "raise.pdf"]

    assert (by_value(min_amount=1), by_value(rule="is_small=false")) == (["steady.pdf", "raised.pdf"], [])
    assert opened.terms("raised.pdf", TODAY + timedelta(5)).rules["is_small"].answer == "false"

    monkeypatch.setattr(deadlines, "date", SimpleNamespace(today=lambda: TODAY + timedelta(5)))
    assert by_value(min_amount=1) == ["raised.pdf", "steady.pdf"]
    assert by_value(min_amount=500) == by_value(rule="is_small=false") == ["raised.pdf"]
    assert [total.amount for total in opened.table(kind="ruled").totals.sums] == [900]


def test_a_rule_is_answered_for_the_amended_value_as_soon_as_the_amendment_arrives(catalog, store):
    raised = ruled_small(renewing("raised.pdf", 200, **worth("100.00")))
    publish(catalog, raised)
    publish(catalog, agreement("raise.pdf", effective_date=str(TODAY), **worth("900.00")), amending=raised)

    assert names(Store(store).table(rule="is_small=false").rows) == ["raised.pdf"]


def test_pages_of_the_timeline_agree_with_each_agreements_terms_on_any_day(catalog, store):
    for day in (TODAY + timedelta(days) for days in (0, 15, -400, 3000)):
        pages = [timeline(catalog, Wanted(day, everything=True), 3, offset) for offset in (0, 3, 6)]
        lines = [line for page in pages for line in page.items]
        dues = [line.due or date.max for line in lines]

        assert (len(set(names(lines))), pages[0].total, dues) == (7, 7, sorted(dues))
        assert lines == [Store(store).terms(line.document_id, day).deadline for line in lines]
    with pytest.raises(UsageError, match="not between"):
        Store(store).deadlines(date.max)


def exported(store, format, **wanted):
    Store(store).export_deadlines(file := io.BytesIO(), format=format, **wanted)
    return file.getvalue()


@pytest.mark.parametrize("catalog", ["sqlite"], indirect=True)
def test_the_calendar_parses_in_another_library_with_reminders_and_ids_that_outlast_a_renewal(catalog, store):
    events = vobject.readOne(exported(store, "ics").decode(), validate=True).vevent_list
    next_year = vobject.readOne(exported(store, "ics", as_of=TODAY + timedelta(11)).decode()).vevent_list
    first = events[0]

    assert first.summary.value == "Last day for notice: =cmd|a;b,c  END:VEVENT  Müller.pdf"
    assert (first.dtstart.value, len(events)) == (TODAY + timedelta(10), 5)
    assert [alarm.trigger.value < timedelta() for alarm in first.valarm_list] == [True] * 3
    assert {event.uid.value for event in events} == {event.uid.value for event in next_year}
    assert "its period of notice is not known" in events[-1].description.value


@pytest.mark.parametrize("catalog", ["sqlite"], indirect=True)
def test_spreadsheets_have_real_dates_and_keep_text_as_text(catalog, store):
    sheet = openpyxl.load_workbook(io.BytesIO(exported(store, "xlsx"))).active
    row = next(csv.DictReader(io.StringIO(exported(store, "csv").decode("utf-8-sig"), newline="")))

    assert (sheet["A2"].data_type, sheet["B2"].value.date()) == ("s", TODAY + timedelta(10))
    assert (row["name"], row["notice_deadline"]) == (f"'{HOSTILE}", str(TODAY + timedelta(10)))


@pytest.mark.parametrize("catalog", ["sqlite"], indirect=True)
def test_the_command_says_how_many_held_contracts_it_left_out(catalog, store, command):
    done = command("export", "deadlines", "--store", store, "--within", 30, "--as-of", TODAY)

    assert [json.loads(line)["state"] for line in done.stdout.splitlines()] == ["notice_due", "notice_unknown"]
    assert "1 more left out" in done.stderr


def test_a_store_from_before_deadlines_gets_them_with_its_amendments(catalog, store):
    before = Store(store).deadlines(everything=True)
    with catalog.storage.engine.begin() as connection:
        for index in ("documents_by_agreement", "documents_by_deadline", "documents_in_tables"):
            connection.exec_driver_sql(f"DROP INDEX IF EXISTS {index}")
        for column in ("terms_since", "terms_until", "term_state", "belongs_to", "schedule"):
            connection.exec_driver_sql(f"ALTER TABLE documents DROP COLUMN {column}")
        with Operations.context(MigrationContext.configure(connection)):
            import_module("pagemill.pipeline.store.migrations.versions.0006_terms").upgrade()
        fill_terms(connection)

    assert Store(store).deadlines(everything=True) == before


def test_the_contracts_of_the_first_release_have_deadlines(old_store):
    lines = {line.name: line for line in Store(old_store).deadlines(date(2030, 6, 1), everything=True).items}

    assert (set(lines), lines["supply-agreement.pdf"].term_end) == (
        {"services.docx", "supply-agreement.pdf"},
        date(2031, 4, 1),
    )
