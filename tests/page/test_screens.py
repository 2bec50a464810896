"""The documents, a record, and the look of every screen."""

import pytest
from playwright.sync_api import expect

from examples.billing import Invoice
from tests.documents import EXAMPLES, from_text, joined
from tests.page.browsing import DESKTOP, HOSTILE, PHONE, assert_accessible, choose, downloaded, marks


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
    expect(tab.get_by_text(f"again.pdf is already here, as {HOSTILE}.pdf")).to_be_visible()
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
    assert downloaded(tab, "PDF").startswith(b"%PDF")


def test_a_contracts_lists_are_whole_and_in_words_and_a_typed_value_marks_nothing(visit, user):
    record = user.upload((EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes())
    user.review(record, decision="accept", corrections={"governing_law": "Bavaria"})
    tab = visit(f"record/{record['document_id']}")
    expect(tab.get_by_role("button", name="of Clauses on")).to_have_count(len(record["fields"]["clauses"]["value"]))
    expect(tab.get_by_label("Termination", exact=True)).to_contain_text("Breach")

    tab.get_by_role("button", name="Renewal notice").click()
    expect(marks(tab).first).to_be_visible()
    tab.get_by_role("button", name="Governing law").click()
    expect(marks(tab)).to_have_count(0)


def test_an_uploaded_stack_ends_as_split_and_leads_to_its_parts(visit):
    tab = visit("documents")
    choose(tab, "stack.pdf", joined(Invoice(1).pdf(), Invoice(2, "de").pdf()).tobytes())
    tab.get_by_role("row", name="Split").get_by_role("link").click()
    tab.locator(".related").get_by_role("link", name="stack.pdf").nth(1).click()

    expect(tab.get_by_label("Page number")).to_have_value("2")


def test_a_document_that_is_deleted_while_it_is_processing_is_asked_for_no_more(visit, user, watcher):
    watcher.allow("status of 404")
    record = user.upload(from_text("Zyzzyva"))
    path = f"/documents/{record['document_id']}"
    tab = visit("dashboard")
    tab.clock.install()
    tab.route(f"**{path}", lambda route: route.fulfill(json=record | {"status": "processing", "revision": 0}))
    tab.evaluate(f"location.hash = 'record/{record['document_id']}'")
    expect(tab.get_by_text("Processing")).to_be_visible()
    user.call("DELETE", path)
    expect(tab.get_by_role("alert")).to_contain_text("no such document")

    tab.evaluate("() => { window.asked = 0; window.fetch = () => new Promise(() => asked++); }")
    tab.clock.run_for(60_000)
    assert (tab.evaluate("asked"), tab.get_by_text("Processing").count()) == (0, 0)


def test_a_broken_new_version_is_named_beside_the_good_one(visit, user):
    good = user.upload(Invoice(3).pdf())["document_id"]
    user.upload(b"not a document", f"/documents/{good}/versions")
    tab = visit("documents")
    expect(tab.locator("tbody .badge")).to_have_text(["Accepted", "Version 2: rejected"])
    tab.get_by_role("link", name="a.pdf").click()
    expect(tab.get_by_role("button", name="Invoice number 2026-4103")).to_be_visible()

    tab.get_by_role("link", name="version 2").click()
    expect(tab.get_by_text("The one that counts is version 1.")).to_be_visible()


@pytest.mark.parametrize("device", [DESKTOP, PHONE | {"color_scheme": "dark"}], ids=["desktop-light", "phone-dark"])
def test_every_screen_is_accessible_and_fits_the_window(visit, user, device):
    user.upload(Invoice(1, is_credit=True, misprints={"total": "9999.00"}).pdf())
    contract = user.upload((EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes(), name="long" * 30)
    tab = visit(**device)
    for address, sign in [
        ("documents", "tbody a"),
        (f"record/{contract['document_id']}?field=term", ".viewer-mark"),
        ("records", ".total"),
        ("deadlines?within=all", ".deadline"),
        ("tokens", "tbody tr"),
        ("search?q=supplier", ".hit"),
        ("dashboard", ".tile"),
    ]:
        tab.evaluate("address => location.hash = address", address)
        expect(tab.locator(sign).first).to_be_visible()
        assert_accessible(tab)
