"""Spreadsheets and Parquet of a store with several kinds, a user's own schema among them."""

import csv
import io
from datetime import date, datetime
from decimal import Decimal

import duckdb
import pytest
from openpyxl import load_workbook

from examples.billing import Invoice
from pagemill import Settings, Store, UsageError
from pagemill.pipeline.export import spreadsheets
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.store.database import open_storage
from tests.agreements import RENEWING, agreement, publish
from tests.documents import EXAMPLES, page_with, saved
from tests.stores import ingest, review

BILL, CREDIT = Invoice(1, "de"), Invoice(9, "de", is_credit=True)
LEASE = """name: lease
extends: none
fields:
  landlord: {type: name, near: landlord}
  start: {type: date, near: start}
  größe: {type: number, near: area}
  rent: {type: money, near: rent}
  status: {type: text, near: status}
  version: {type: number, near: version}
rules:
  is_cheap: {field: rent, at_most: 1000 EUR}
"""


def lease(landlord, area, rent):
    lines = [f"Landlord: {landlord}", "Start: 1 May 2026", f"Area: {area}", f"Rent: EUR {rent}"]
    return page_with([*lines, "Status: =HYPERLINK(A1)", "Version: 4"]).parent


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    (folder / "lease.yaml").write_text(LEASE, encoding="utf-8")
    bills = [saved(BILL.pdf(), folder / "bill.pdf"), saved(CREDIT.pdf(), folder / "credit.pdf")]
    leases = [
        saved(lease("Alder Homes Ltd", 9, "900.00"), folder / "small.pdf"),
        saved(lease("Birch Estates Ltd", 120, "2,400.00"), folder / "large.pdf"),
    ]
    ingest([*bills, EXAMPLES / "contracts" / "supply-agreement.pdf"], folder / "store")
    ingest(leases, folder / "store", schema=folder / "lease.yaml")
    review(folder / "store", "credit.pdf", corrections={"due_date": {"status": "ambiguous"}}, decision="keep_in_review")
    return folder


@pytest.fixture(scope="module")
def opened(folder):
    return Store(folder / "store")


def workbook(opened, **asked):
    opened.export("records", file := io.BytesIO(), format="xlsx", everything=True, **asked)
    return load_workbook(file)


def rows_of(sheet):
    header, *rows = sheet.values
    return [dict(zip(header, row, strict=True)) for row in rows]


def test_a_sheet_has_the_useful_columns_first_typed_formatted_and_ready_to_filter(opened):
    sheet = workbook(opened, kind="invoice")["records"]
    bill, credit = ({heading.value: cell for heading, cell in zip(sheet[1], row, strict=True)} for row in sheet[2:3])

    assert list(bill)[:6] == ["name", "status", "document_type", "vendor_name", "invoice_number", "invoice_date"]
    assert (bill["invoice_date"].value, bill["invoice_date"].number_format) == (datetime(2026, 3, 14), "yyyy-mm-dd")
    assert (credit["total"].value, '0.00 "EUR"' in credit["total"].number_format) == (-float(CREDIT.total), True)
    assert [row["due_date"].fill.patternType for row in (bill, credit)] == [None, "solid"]
    assert (bill["line_items"].value, credit["due_date_status"].value) == ("3 items", "ambiguous")
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
    assert sheet.column_dimensions["D"].width > len(BILL.vendor)


def test_each_value_and_rule_has_its_page_and_quotation(opened):
    book = workbook(opened, kind="lease", sort="rent")
    cited = {row["field"]: row for row in rows_of(book["evidence"]) if row["name"] == "small.pdf"}

    assert [row["rule_is_cheap"] for row in rows_of(book["records"])] == ["true", "false"]
    assert (cited["rent"]["value"], cited["rent"]["page"], "900.00" in cited["rent"]["quotation"]) == (900, 1, True)
    assert (cited["rule_is_cheap"]["value"], cited["rule_is_cheap"]["page"]) == ("true", 1)


def test_a_users_field_neither_hides_the_records_own_nor_becomes_a_formula(opened):
    book = workbook(opened)
    row = next(row for row in rows_of(book["records"]) if row["name"] == "small.pdf")

    assert (row["status"], row["field_status"]) == ("accepted", "=HYPERLINK(A1)")
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]


def test_chosen_columns_are_all_that_a_workbook_shows_and_its_totals_are_of_its_rows(opened):
    book = workbook(opened, columns=["name", "Total"], party="lindner")

    assert next(book["records"].values) == ("name", "total")
    assert book.sheetnames == ["records", "totals", "evidence"]
    assert [row["total"] for row in rows_of(book["totals"])] == [float(BILL.total - CREDIT.total)]


def test_rows_beyond_a_sheets_limit_go_on_in_another(monkeypatch):
    monkeypatch.setattr(spreadsheets, "MAX_ROWS", 3)
    count = spreadsheets.write_xlsx((("a", {"n": n}) for n in range(3)), {"a": ["n"]}, file := io.BytesIO())

    assert (count, [[row["n"] for row in rows_of(sheet)] for sheet in load_workbook(file)]) == (3, [[0, 1], [2]])


def test_duckdb_reads_parquet_as_flat_typed_columns(opened, tmp_path):
    with (tmp_path / "records.parquet").open("wb") as file:
        opened.export("records", file, format="parquet", everything=True)
    records = duckdb.read_parquet(str(tmp_path / "records.parquet"))

    def one(columns, name):
        return records.filter(f"name = '{name}'").select(columns).fetchall()[0]

    assert records.sum("total").fetchall() == [(BILL.total - CREDIT.total,)]
    assert one("invoice_date, total_page, vendor_name", "bill.pdf") == (BILL.day, 1, BILL.vendor)
    assert one("auto_renews, contract_value, term", "supply-agreement.pdf") == (True, Decimal(240000), "P3Y")
    assert one("start, größe, rule_is_cheap", "small.pdf") == (date(2026, 5, 1), 9.0, "true")
    assert one("version, field_version, fields['rent'].status", "small.pdf") == (1, 4.0, "found")


def test_a_users_own_kind_is_sorted_filtered_and_summed(opened):
    def names(**asked):
        return [row.name for row in opened.table(kind="lease", **asked).rows]

    (total,) = opened.table(kind="lease").totals.sums
    assert (total.amount, total.currency, total.is_payable) == (Decimal("3300.00"), "EUR", False)
    assert names(sort="-größe") == ["large.pdf", "small.pdf"]
    assert names(rule="Is cheap: no") == names(party="birch") == names(min_amount=1000) == ["large.pdf"]
    assert [len(names(date_to=month)) for month in ("April 2026", "May 2026")] == [0, 2]


def test_the_command_takes_filters_columns_and_an_order(folder, command):
    asked = "--kind invoice --from 2026-03 --columns name,total_quotation --sort -total --format csv".split()
    done = command("export", "records", "--store", folder / "store", *asked)
    (row,) = csv.DictReader(io.StringIO(done.stdout.removeprefix("\ufeff")))

    assert (row["name"], str(BILL.total)[-6:].replace(".", ",") in row["total_quotation"]) == ("bill.pdf", True)
    assert "1 not accepted" in done.stderr


def test_a_status_filter_needs_no_all_and_pages_are_filtered_too(opened):
    assert opened.export("records", io.BytesIO(), status="needs_review", kind="invoice") == 1
    assert opened.export("pages", io.BytesIO(), kind="lease") == 2
    with pytest.raises(UsageError, match="cannot be filtered"):
        opened.export("labels", io.BytesIO(), kind="lease")


def test_an_agreement_is_shown_sorted_and_summed_by_its_terms_in_force(store):
    def euros(amount):
        return {"amount": amount, "currency": "EUR"}

    catalog = Catalog(open_storage(store, Settings(), create=True, pooled=False), "default")
    base = agreement(**RENEWING, contract_value=euros("100.00"))
    publish(catalog, base, agreement("other.pdf", contract_value=euros("300.00"), expiration_date="2021-06-30"))
    publish(catalog, agreement("raise.pdf", effective_date="2021-01-01", contract_value=euros("500.00")), amending=base)
    opened = Store(store)
    table = opened.table(kind="contract", sort="-expiration_date")
    (row,) = rows_of(workbook(opened, min_amount=400, date_to=2020)["records"])

    assert table.rows[0].cells["expiration_date"] == f"{date.today().year}-12-31"
    assert ([total.amount for total in table.totals.sums], table.totals.left_out) == ([800], {"amendment": 1})
    assert (row["contract_value"], row["amended_by"], row["renewal_notice"]) == (500, "raise.pdf", "3 months")
    assert [line.name for line in opened.deadlines(min_amount=400).items] == ["base.pdf"]
