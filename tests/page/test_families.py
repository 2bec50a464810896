"""An agreement's terms in force, its amendments and exhibits, and deletion."""

from playwright.sync_api import expect

from examples.billing import Invoice
from tests.documents import EXAMPLES, LAW, PREAMBLE, from_text, joined
from tests.page.browsing import assert_accessible, choose, enter, marks

BASE = (EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes()
FIRST, SECOND = (path.read_bytes() for path in sorted((EXAMPLES / "amendments").iterdir()))


def button(tab, name):
    return tab.get_by_role("button", name=name)


def term(tab, name):
    return tab.locator(".field-line").filter(has=tab.get_by_text(name, exact=True)).first


def test_amendments_are_added_and_unlinked_and_each_term_shows_its_source_and_what_it_replaced(visit, user, colleague):
    base = user.upload(BASE, name="supply.pdf")["document_id"]
    user.upload(SECOND, name="second.pdf")
    tab = visit(f"record/{base}?as_of=2027-06-01")
    value = term(tab, "Contract value")
    expect(value).to_contain_text("240,000.00")
    expect(tab.get_by_role("list", name="Doubts")).to_contain_text("second.pdf seems to belong")

    tab.get_by_role("button", name="Add", exact=True).click()
    choose(tab, "first.pdf", FIRST)
    expect(value).to_contain_text("275,000.00 USDfirst.pdf, since 1 Jan 2026")
    button(tab, "Link second.pdf").press("Enter")
    expect(value).to_contain_text("310,000.00 USDsecond.pdf, since 1 Oct 2026")
    expect(tab.get_by_role("region", name="Next deadline")).to_contain_text("Give notice by 31 Dec 2028")

    value.click()
    expect(tab.locator(".viewer-origin")).to_have_text("From second.pdf")
    expect(tab.locator(".quotation")).to_contain_text("$310,000.00")
    expect(marks(tab).first).to_be_in_viewport()
    assert_accessible(tab)
    button(tab, "Replaces Contract value 275,000.00").press("Enter")
    expect(tab.locator(".viewer-origin")).to_have_text("From first.pdf")
    tab.get_by_label("As of").fill("2025-06-01")
    expect(value).to_contain_text("240,000.00")
    tab.go_back()

    button(tab, "Unlink second.pdf").click()
    tab.get_by_role("dialog").get_by_role("button", name="Unlink").click()
    expect(value).to_contain_text("275,000.00")

    reading = visit(f"record/{base}", who=colleague("reader"))
    expect(reading.get_by_role("region", name="Family")).to_contain_text("first.pdf")
    expect(reading.get_by_role("region", name="Family").get_by_role("button")).to_have_count(0)
    expect(button(reading, "Delete")).to_have_count(0)


def test_a_stored_exhibit_completes_its_agreement_and_its_deletion_takes_its_text_along(visit, user, watcher):
    watcher.allow("status of 422")
    base = user.upload(from_text(PREAMBLE + "1. The price is set out in Exhibit A." + LAW))["document_id"]
    user.upload(from_text("EXHIBIT A\n\nAll zyzzyva services together: $48,613.00"), name="prices.pdf")
    user.upload(Invoice(1).pdf(), name="bill.pdf")
    tab = visit(f"record/{base}")
    tab.get_by_role("button", name="Add", exact=True).press("Enter")
    dialog = tab.get_by_role("dialog")
    button(dialog, "Link bill.pdf").click()
    expect(dialog.get_by_role("alert")).to_contain_text("amends nothing")
    dialog.get_by_role("radio", name="Amendment").press("ArrowRight")
    enter(dialog.get_by_role("textbox"), "zyzzyva")
    expect(dialog.get_by_role("listitem")).to_have_count(1)
    assert_accessible(tab)
    button(dialog, "Link prices.pdf").click()
    expect(term(tab, "Contract value")).to_contain_text("48,613.00")

    tab.get_by_role("link", name="prices.pdf").click()
    expect(tab.get_by_role("heading", level=1)).to_have_text("prices.pdf")
    button(tab, "Delete").click()
    expect(dialog).to_contain_text("loses the values that it took from it")
    tab.keyboard.press("Enter")
    expect(dialog).to_have_count(0)
    button(tab, "Delete").click()
    button(dialog, "Delete for good").click()
    expect(tab.get_by_role("status")).to_contain_text("prices.pdf was deleted.")
    expect(tab.locator("tbody a")).to_have_text(["bill.pdf", "a.pdf"])

    tab.get_by_role("link", name="a.pdf").click()
    expect(term(tab, "Contract value")).to_contain_text("has been removed")
    expect(tab.locator(".side")).not_to_contain_text("48,613")
    expect(tab.get_by_role("link", name="Review this record")).to_have_attribute("href", f"#review/{base}")


def test_an_amendment_that_cannot_be_read_or_is_the_agreement_itself_says_so(visit, user):
    tab = visit(f"record/{user.upload(BASE)['document_id']}")
    tab.get_by_role("button", name="Add", exact=True).click()
    choose(tab, "broken.pdf", b"%PDF-1.7 no")
    expect(tab.get_by_role("alert")).to_contain_text("broken.pdf could not be read.")

    tab.get_by_role("button", name="Add", exact=True).click()
    choose(tab, "same.pdf", BASE)
    expect(tab.get_by_text("same.pdf is the agreement itself.")).to_be_visible()


def test_a_part_is_deleted_with_its_file(visit, user):
    stack = user.upload(joined(Invoice(1).pdf(), Invoice(2, "de").pdf()))
    tab = visit(f"record/{stack['parts'][0]}")
    button(tab, "Delete").click()
    tab.get_by_role("link", name="Open the file").click()
    assert tab.get_by_text("Split", exact=True).bounding_box()["height"] < 30
    button(tab, "Delete").click()
    expect(tab.get_by_role("dialog")).to_contain_text("2 documents")
    button(tab, "Delete for good").click()

    expect(tab.get_by_text("No documents yet")).to_be_visible()
