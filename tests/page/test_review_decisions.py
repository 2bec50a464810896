"""Deciding, taking it back, and the ways out of a wrong cut or kind."""

import pytest
from playwright.sync_api import expect

from examples.billing import Invoice
from tests.documents import from_text, joined
from tests.page.browsing import DESKTOP, HOSTILE, PHONE, assert_accessible, hold, marks
from tests.page.reviewing import Screen, address_of, doubtful, misprinted, once_it_is, stored, value_of
from tests.servers import until


def test_a_doubled_or_held_key_or_click_decides_one_record(visit, user):
    gestures = [
        lambda: screen.press_twice("a", 0),
        lambda: screen.press_twice("a", 300),
        lambda: screen.click_twice("Accept", 150),
        lambda: (screen.press("j", "j", "j"), screen.press_twice("Enter", 100)),
        lambda: (screen.press("j", "j", "j"), hold(screen.tab, "Enter", 20)),
        lambda: hold(screen.tab, "a", 20),
    ]
    records = [misprinted(user, seed) for seed in range(len(gestures) + 1)]
    screen = Screen(visit()).look_at("0.pdf")
    for number, gesture in enumerate(gestures, 1):
        gesture()
        screen.look_at(f"{number}.pdf")
        expect(screen.tab.get_by_text("Confirmed")).to_have_count(0)

    expect(screen.button("1 waiting")).to_be_visible()
    assert [stored(user, record)["status"] for record in records] == [*["accepted"] * len(gestures), "needs_review"]


def test_a_record_whose_page_has_not_come_takes_no_decision(visit, user):
    record = doubtful(user)
    tab, held = visit("dashboard"), []
    tab.route("**/image*", lambda route: held.append(route))
    tab.get_by_role("link", name="Review").click()
    screen = Screen(tab)
    expect(screen.heading).to_have_text("1.pdf")
    screen.press("a")
    screen.says("before you could see this record")

    held[0].continue_()
    screen.look_at("1.pdf")
    assert stored(user, record)["revision"] == 1


def test_the_notes_take_typing_and_the_count_stays_true(visit, user):
    rejected, incomplete, _ = (misprinted(user, seed) for seed in range(3))
    screen = Screen(visit()).look_at("0.pdf")
    screen.press("r", *"a sales flyer", "Escape", "r")
    assert_accessible(screen.tab)
    screen.press("Enter")
    screen.look_at("1.pdf").click("Attachment")
    screen.tab.keyboard.type("Exhibit A")
    screen.click("Ask for it")
    screen.look_at("2.pdf").press("s")

    screen.says("2 records still waiting")
    expect(screen.button("2 waiting")).to_be_visible()
    assert [stored(user, one)["review"]["note"] for one in (rejected, incomplete)] == ["a sales flyer", "Exhibit A"]


def test_a_record_that_arrives_ends_nothing_left(visit, user):
    screen = Screen(visit())
    screen.says("Nothing left to review")
    assert_accessible(screen.tab)
    doubtful(user)
    expect(screen.heading).to_have_text("1.pdf")


def test_undo_brings_back_a_record_with_what_was_typed(visit, user):
    first, second = (misprinted(user, seed) for seed in range(2))
    screen = Screen(visit()).look_at("0.pdf")
    screen.type_into("Buyer name", "Quay Ltd")
    screen.click("Accept")
    screen.look_at("1.pdf").press("r", "Enter")
    screen.press_twice("z", 50)
    screen.look_at("1.pdf")
    assert [stored(user, one)["status"] for one in (first, second)] == ["accepted", "needs_review"]

    screen.click("Undo")
    screen.look_at("0.pdf")
    expect(screen.line("Buyer name")).to_contain_text("Quay Ltd")
    assert stored(user, first)["status"] == "needs_review"


def test_an_accepted_or_rejected_record_opens_from_its_link_and_is_reopened(visit, user):
    accepted = user.upload(Invoice(5).pdf())
    rejected = user.review(doubtful(user), decision="reject").json()
    screen = Screen(visit(f"record/{accepted['document_id']}"))
    screen.tab.get_by_role("link", name="Review this record").click()
    screen.look_at("a.pdf").click("Reopen")
    screen.says("Reopened by")

    screen.tab.evaluate("address => location.hash = address", address_of(rejected))
    screen.look_at("1.pdf").press("a", "o")
    assert once_it_is(user, rejected, "needs_review")["revision"] == 3


def test_a_file_is_joined_and_split_again_though_its_parts_were_accepted(visit, user):
    file = user.upload(joined(*(Invoice(seed).pdf() for seed in (1, 2, 3))))

    def starts():
        now = user.get(f"/extractions/{file['document_id']}/review")["file"]
        return [part["first_page"] for part in now["parts"]]

    screen = Screen(visit(f"review/{file['parts'][1]}")).look_at("a.pdf")
    screen.click("Split or join", "Join all")
    screen.says("Page 2: this invoice was accepted, and is withdrawn")
    expect(screen.tab.locator(".viewer-thumbnail img")).to_have_count(3)
    assert_accessible(screen.tab)
    screen.click("Make 1 document")
    screen.says("Invoice · 3 pages")
    assert starts() == [1]

    screen.press("b", "Tab", "Space", "Enter")
    screen.says("pages 1 to 2 of 3")
    assert starts() == [1, 3]
    screen.press("z")
    screen.says("Invoice · 3 pages")


def test_a_document_is_given_its_kind_and_keeps_what_was_typed_through_a_wrong_one(visit, user):
    record = user.upload(from_text("Dear Sam, lunch is at noon."))
    screen = Screen(visit()).look_at("a.pdf")
    screen.click("Give it its kind")
    screen.tab.get_by_label("Invoice").check()
    assert_accessible(screen.tab)
    screen.click("Read it as this kind")
    screen.type_into("Invoice number", "77")

    screen.press("Enter", "t", "ArrowUp", "Enter")
    screen.says("Contract · 1 page")
    screen.press("z")
    expect(screen.line("Invoice number")).to_contain_text("77")
    assert stored(user, record)["schema"] == "invoice"


def test_a_duplicate_stands_beside_the_first_and_is_rejected_as_such(visit, user):
    user.upload(Invoice(1).pdf(), name=f"{HOSTILE}.pdf")
    copy = user.upload(Invoice(1, layout=1).pdf(), name="copy.pdf")
    screen = Screen(visit()).look_at("copy.pdf")
    first = screen.tab.get_by_role("region", name="First copy")
    expect(marks(first)).to_be_in_viewport()
    expect(screen.tab.get_by_role("row", name="Invoice number")).to_contain_text("2026-41012026-4101")
    assert_accessible(screen.tab)
    screen.press("d")
    expect(first).to_have_count(0)

    screen.click("Reject as a duplicate")
    assert once_it_is(user, copy, "rejected")["review"]["note"] == f"A duplicate of {HOSTILE}.pdf"


@pytest.mark.parametrize("device", [DESKTOP, PHONE | {"color_scheme": "dark"}], ids=["desktop-light", "phone-dark"])
def test_it_fits_the_window_zooms_and_turns_and_shows_hostile_names_as_text(visit, user, device):
    name = f"{HOSTILE}{'long' * 20}.pdf"
    record = user.upload(Invoice(1, misprints={"total": "9.00", "vendor_name": HOSTILE}).pdf(), name=name)
    screen = Screen(visit(**device)).look_at(name)
    screen.type_into("Buyer name", HOSTILE)
    for part in (screen.box("Buyer name"), screen.button("Accept"), screen.button("Skip")):
        expect(part).to_be_in_viewport(ratio=0.95)
    screen.click("Zoom in", "Rotate")
    expect(screen.tab.locator(".viewer-sheet")).to_have_css("rotate", "90deg")
    expect(screen.tab.locator(".viewer-zoom")).to_have_text("125%")
    assert_accessible(screen.tab)

    screen.click("Later")
    screen.says(f"Saved for later: {name}")
    assert value_of(until(lambda: (now := stored(user, record))["review"] and now, 15), "buyer_name") == HOSTILE
