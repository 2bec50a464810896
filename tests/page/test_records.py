"""The table of records."""

import csv
import io

import openpyxl
from playwright.sync_api import expect

from examples.billing import Invoice
from pagemill.pipeline.store.catalog import Catalog
from tests.agreements import RENEWING, agreement, publish
from tests.documents import EXAMPLES, PREAMBLE, from_text
from tests.page.browsing import HOSTILE, assert_accessible, downloaded, enter


def names(tab):
    return tab.locator(".record-name a")


def test_a_controller_filters_sorts_and_sums_invoices_and_downloads_just_that_view(visit, user, watcher):
    watcher.allow("status of 422")
    bill, credit = Invoice(1), Invoice(2, line_count=1, is_credit=True)
    user.upload(bill.pdf(), name=f"{HOSTILE}.pdf")
    user.upload(credit.pdf(), name="credit.pdf")
    user.upload(Invoice(3, "de").pdf(), name="german.pdf")
    tab = visit("records")
    tab.get_by_role("link", name="Invoice 3").click()
    expect(tab.get_by_role("list", name="Totals").locator("li")).to_have_count(2)
    expect(tab.get_by_role("row", name="credit.pdf Credit note")).to_contain_text(f"-{credit.total:,}")

    enter(tab.get_by_label("From", exact=True), "03/04/2026")
    expect(tab.get_by_role("alert")).to_contain_text("03/04/2026")
    enter(tab.get_by_label("From", exact=True), "Q1 2026")
    enter(tab.get_by_label("Party or vendor"), "thornbury")
    expect(tab.locator(".total b")).to_have_text([f"{bill.total - credit.total:,} GBP"])

    total = tab.get_by_role("button", name="Total", exact=True)
    total.click()
    expect(names(tab)).to_have_text([f"{HOSTILE}.pdf", "credit.pdf"])
    tab.keyboard.press("Enter")
    expect(names(tab)).to_have_text(["credit.pdf", f"{HOSTILE}.pdf"])
    names(tab).first.click()
    tab.go_back()
    expect(tab.get_by_label("Party or vendor")).to_have_value("thornbury")

    sheet = openpyxl.load_workbook(io.BytesIO(downloaded(tab, "Spreadsheet")))["records"]
    assert [row[0] for row in sheet.values] == ["name", "credit.pdf", f"{HOSTILE}.pdf"]
    assert sheet.max_column == tab.get_by_role("columnheader").count()

    enter(tab.get_by_label("Amount to"), "-1")
    expect(names(tab)).to_have_text(["credit.pdf"])
    tab.get_by_label("Status").select_option("Failed")
    expect(tab.get_by_text("No record meets these filters")).to_be_visible()
    tab.get_by_role("button", name="Clear filters").click()
    expect(names(tab)).to_have_count(3)


def test_chosen_columns_are_remembered_and_a_long_table_has_pages(api, visit, user):
    records = [agreement(f"paged-{number:02}.pdf", title=f"No. {number}", **RENEWING) for number in range(52)]
    publish(Catalog(api.storage, user.tenant), *records, agreement("paged-held.pdf", "needs_review", **RENEWING))
    tab = visit("records?kind=contract&sort=name")
    expect(tab.get_by_text("Left out of the totals: 53 with no clear amount.")).to_be_visible()
    tab.get_by_role("button", name="Next").press("Enter")
    expect(names(tab)).to_have_text(["paged-50.pdf", "paged-51.pdf", "paged-held.pdf"])
    expect(tab.get_by_role("button", name="Next")).to_be_focused()
    expect(tab.get_by_role("row").filter(has_text="Doubtful")).to_contain_text("paged-held.pdf")

    tab.get_by_role("button", name="Columns").click()
    tab.get_by_role("checkbox", name="Title", exact=True).click()
    tab.get_by_role("checkbox", name="Parties", exact=True).press("Space")
    assert_accessible(tab)
    tab.keyboard.press("Escape")
    tab.get_by_role("link", name="All").click()
    tab.reload()
    tab.get_by_role("link", name="Contract 53").click()
    expect(tab.get_by_role("columnheader").last).to_have_text("Title")
    rows = list(csv.DictReader(io.StringIO(downloaded(tab, "CSV").decode("utf-8-sig"))))
    assert (len(rows), "title" in rows[0], "parties" in rows[0], "title" in tab.url) == (53, True, False, True)

    tab.get_by_role("button", name="Columns").click()
    tab.get_by_role("button", name="Back to the usual ones").click()
    expect(tab.get_by_role("checkbox", name="Parties", exact=True)).to_be_checked()


def test_records_are_filtered_by_a_rule(visit, user):
    supply = (EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes()
    user.upload(supply, name="capped.pdf", document_family="vendor_review")
    user.upload(from_text(PREAMBLE), name="uncapped.pdf", document_family="vendor_review")
    tab = visit("records?kind=vendor_review")
    tab.get_by_role("button", name="More filters").click()
    tab.get_by_label("Liability is capped").select_option("Met")
    tab.reload()

    expect(names(tab)).to_have_text(["capped.pdf"])
    expect(tab.get_by_label("Liability is capped")).to_have_value("true")
