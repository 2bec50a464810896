"""Search, and its hits on their pages."""

import pytest
from playwright.sync_api import expect

from examples.billing import Invoice
from examples.make import typeset
from tests.documents import page_with
from tests.page.browsing import enter, marks


def test_an_opened_hit_marks_its_passage_and_back_returns_to_the_search(visit, user):
    filler = "<p>Nothing is said here.</p>" * 28
    user.upload(typeset(f"<p>First</p><hr>{filler}<p>The Zyzzyva clause applies.</p>"), name="long.pdf")
    tab = visit("search")
    tab.get_by_role("searchbox").fill('"zyzzyva clause"')
    tab.get_by_role("button", name="Search").click()
    tab.get_by_role("link", name="long.pdf").click()
    expect(marks(tab)).to_be_in_viewport()

    tab.keyboard.press("[")
    expect(marks(tab)).to_have_count(0)
    tab.go_back()
    expect(tab.get_by_role("searchbox")).to_have_value('"zyzzyva clause"')
    expect(tab.locator(".hit mark")).to_have_text("Zyzzyva clause")


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_phrase_in_any_quotation_marks_is_found_and_marked_across_a_hyphen_at_a_lines_end(visit, user, rotation):
    page = page_with(["The parties agree on a mutual indem-", "nification for all claims that are mutual."])
    page.set_rotation(rotation)
    user.upload(page.parent, document_family="none")
    tab = visit("search")
    for phrase in ("“mutual indemnification”", "„Mutual indemnification“", "« mutual indemnification »"):
        enter(tab.get_by_role("searchbox"), phrase)
        tab.get_by_role("link", name="a.pdf").click()
        expect(marks(tab)).to_have_count(2)
        tab.go_back()


def test_search_counts_its_hits_goes_on_past_twenty_and_takes_filters(visit, user):
    user.upload(typeset("<hr>".join(f"<p>Thornbury {number}</p>" for number in range(22))), document_family="none")
    user.upload(Invoice(1, is_credit=True).pdf(), name="credit.pdf")
    tab = visit("search?q=thornbury")
    expect(tab.get_by_text("23 hits")).to_be_visible()
    tab.get_by_role("button", name="Next").click()
    expect(tab.locator(".hit")).to_have_count(3)

    tab.get_by_label("Kind").select_option("Invoice")
    expect(tab.locator(".hit")).to_have_count(1)
    expect(tab.locator(".hit")).to_contain_text("Credit note")
    tab.go_back()
    expect(tab.get_by_text("Page 2 of 2")).to_be_visible()
