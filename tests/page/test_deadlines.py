"""The timeline of deadlines."""

import io

import openpyxl
import vobject
from playwright.sync_api import expect

from pagemill.pipeline.store.catalog import Catalog
from tests.agreements import RENEWING, agreement, publish
from tests.page.browsing import HOSTILE, assert_accessible, downloaded, enter


def group(tab, title):
    return tab.get_by_role("region", name=title).locator(".deadline")


def test_the_next_90_days_show_what_has_renewed_was_amended_is_in_doubt_or_is_unknown(api, visit, user):
    catalog = Catalog(api.storage, user.tenant)
    amended = agreement("amended.pdf", **RENEWING | {"renewal_notice": "P1M"})
    publish(
        catalog,
        amended,
        agreement(HOSTILE, party="Birch Ltd", **RENEWING),
        agreement("doubtful.pdf", **RENEWING | {"renewal_notice": ("P1M", "P120D")}),
        agreement("unknown.pdf", **RENEWING | {"renewal_notice": None}),
        agreement("later.pdf", "needs_review", **RENEWING | {"renewal_notice": "P1M"}),
    )
    publish(catalog, agreement("longer.pdf", effective_date="2025-01-01", renewal_notice="P5M"), amending=amended)
    tab = visit("deadlines", timezone_id="America/Los_Angeles")
    tab.get_by_label("As of").fill("2030-07-15")

    expect(tab.locator(".verdict")).to_have_text(
        "3 contracts have a deadline for notice by 13 Oct 2030. For 1 that may renew, it is not known."
    )
    due = group(tab, "Notice due")
    expect(due.locator("a")).to_have_text(["amended.pdf", "doubtful.pdf", HOSTILE])
    expect(due.first).to_contain_text("31 Jul 203016 days left")
    expect(due.filter(has=tab.get_by_text("Doubtful", exact=True))).to_contain_text("may be 1 month or 120 days")
    tab.get_by_role("button", name="Deadline cannot be worked out").press("Enter")
    expect(group(tab, "Deadline cannot be worked out")).to_contain_text("its period of notice is not known")
    assert_accessible(tab)

    events = vobject.readOne(downloaded(tab, "Calendar").decode()).vevent_list
    assert (len(events), str(events[0].dtstart.value)) == (4, "2030-07-31")
    tab.get_by_role("link", name="Show all").click()
    expect(due.last).to_contain_text("later.pdf")
    enter(tab.get_by_label("Party"), "birch")
    expect(due.locator("a")).to_have_text([HOSTILE])
    header, line = openpyxl.load_workbook(io.BytesIO(downloaded(tab, "Spreadsheet"))).active.values
    assert (line[0], line[header.index("notice")]) == (HOSTILE, "3 months")

    due.get_by_role("link").click()
    expect(tab.get_by_role("region", name="Next deadline")).to_contain_text("Give notice by 30 Sept 2030")


def test_a_long_group_has_pages_and_back_returns_to_the_same_one(api, visit, user):
    publish(Catalog(api.storage, user.tenant), *(agreement(f"due-{number}.pdf", **RENEWING) for number in range(26)))
    tab = visit("deadlines?as_of=2030-07-15")
    tab.get_by_role("button", name="Next").click()
    expect(group(tab, "Notice due")).to_have_count(1)
    group(tab, "Notice due").get_by_role("link").click()
    tab.go_back()

    expect(tab.get_by_text("Page 2 of 2")).to_be_visible()
