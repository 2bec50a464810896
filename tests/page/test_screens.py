"""The documents, a record, search and the dashboard."""

import pytest
from playwright.sync_api import expect

from examples.billing import Invoice
from examples.make import typeset
from tests.documents import EXAMPLES, from_text, joined
from tests.page.browsing import DESKTOP, HOSTILE, PHONE, assert_accessible, marks


def choose(tab, name, content):
    tab.get_by_label("Upload", exact=True).set_input_files({"name": name, "mimeType": "", "buffer": content})


def test_an_upload_says_whether_it_was_taken_repeated_or_refused_and_ends_as_a_record(visit, watcher):
    watcher.allow("ERR_FAILED")
    tab, content = visit("documents"), from_text(f"Zyzzyva {HOSTILE}").tobytes()
    tab.route("**/documents", lambda route: route.abort(), times=1)
    choose(tab, f"{HOSTILE}.pdf", content)
    expect(tab.get_by_role("alert")).to_contain_text(f"{HOSTILE}.pdf was not uploaded. The service cannot be reached.")
    tab.get_by_role("button", name="Try again").click()
    expect(tab.get_by_text("Uploaded 1 file.")).to_be_visible()
    expect(tab.locator("tbody .badge")).to_have_text("Needs review")
    expect(tab.locator("tbody a")).to_have_text(f"{HOSTILE}.pdf")

    choose(tab, "again.pdf", content)
    expect(tab.get_by_text("again.pdf is already here")).to_be_visible()
    tab.get_by_role("link", name="Search").click()
    tab.keyboard.type("zyzzyva\n")
    expect(tab.locator(".hit p")).to_have_text(f"Zyzzyva {HOSTILE}")


def test_a_credit_note_shows_as_one_with_every_line_and_keeps_its_place_over_a_reload(visit, user):
    invoice = Invoice(1, line_count=25, is_credit=True)
    tab = visit(f"record/{user.upload(invoice.pdf())['document_id']}")
    expect(tab.locator(".record-heading .badge").last).to_have_text("Credit note")
    expect(tab.get_by_role("group", name="Line items").locator("tbody tr")).to_have_count(25)

    tab.get_by_role("button", name=f"Total -{invoice.total:,}").press("Enter")
    expect(marks(tab).first).to_be_in_viewport()
    tab.reload()
    expect(tab.get_by_label("Page number")).to_have_value("2")
    expect(marks(tab).first).to_be_in_viewport()
    with tab.expect_download() as saved:
        tab.get_by_role("button", name="PDF").click()
    assert saved.value.path().read_bytes().startswith(b"%PDF")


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


def test_search_goes_on_past_twenty_hits(visit, user):
    user.upload(typeset("<hr>".join(f"<p>Zyzzyva {number}</p>" for number in range(23))), document_family="none")
    tab = visit("search?q=zyzzyva")
    tab.get_by_role("button", name="Show more").click()

    expect(tab.locator(".hit")).to_have_count(23)


def test_a_split_file_leads_to_its_parts_and_a_broken_version_to_the_good_one(visit, user):
    stack = user.upload(joined(Invoice(1).pdf(), Invoice(2, "de").pdf()))
    tab = visit(f"record/{stack['document_id']}")
    assert tab.get_by_text("Split", exact=True).bounding_box()["height"] < 30
    tab.get_by_role("link", name="a.pdf").nth(1).click()
    expect(tab.get_by_label("Page number")).to_have_value("2")

    good = user.upload(Invoice(3).pdf())["document_id"]
    user.upload(b"not a document", f"/documents/{good}/versions")
    tab.evaluate(f"location.hash = 'record/{good}'")
    tab.get_by_role("link", name="version 1").click()
    expect(tab.get_by_role("button", name="Invoice number 2026-4103")).to_be_visible()


@pytest.mark.parametrize("device", [DESKTOP, PHONE | {"color_scheme": "dark"}], ids=["desktop-light", "phone-dark"])
def test_every_screen_is_accessible_and_fits_the_window(visit, user, device):
    user.upload(Invoice(1, is_credit=True, misprints={"total": "9999.00"}).pdf())
    contract = user.upload((EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes(), name="long" * 30)
    tab = visit(**device)
    for address, sign in [
        ("documents", ".drop-zone ~ .table"),
        (f"record/{contract['document_id']}?field=term", ".viewer-mark"),
        ("search?q=supplier", ".hit"),
        ("dashboard", ".tile"),
    ]:
        tab.evaluate("address => location.hash = address", address)
        expect(tab.locator(sign).first).to_be_visible()
        assert_accessible(tab)
