"""Nothing that was typed is lost: by leaving, by an outage, by another tab or by another reviewer."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from pagemill.pipeline.store.tokens import create_token
from tests.page.browsing import assert_accessible
from tests.page.reviewing import (
    OFFLINE,
    Screen,
    address_of,
    another_tab,
    doubtful,
    misprinted,
    once_it_is,
    opened,
    stored,
    value_of,
)


def hear_news(screen):
    screen.tab.evaluate("dispatchEvent(new Event('focus'))")


def test_a_draft_outlasts_a_reload_leaving_and_another_browser(visit, user):
    doubtful(user)
    screen = Screen(visit()).look_at("1.pdf")
    screen.type_into("Buyer name", "Quay")
    screen.tab.reload()
    expect(screen.line("Buyer name")).to_contain_text("Quay")

    screen.type_into("Total", "12,3,")
    screen.tab.get_by_role("link", name="Dashboard").click()
    screen.tab.go_back()
    expect(screen.line("Total")).to_contain_text("12,3,")
    expect(Screen(visit()).line("Total")).to_contain_text("12,3,")
    assert screen.tab.evaluate("localStorage.length") == 0


def test_a_decision_and_a_value_made_offline_outlast_a_closed_tab(api, visit, user, watcher):
    watcher.allow(*OFFLINE)
    first, _, _ = (misprinted(user, seed) for seed in range(3))
    screen = Screen(visit("dashboard"))
    context = screen.tab.context
    with screen.tab.expect_response(lambda one: "/image" in one.url and first["document_id"] not in one.url):
        screen.tab.get_by_role("link", name="Review").click()
    screen.look_at("0.pdf")
    context.set_offline(True)
    screen.type_into("Buyer name", "Quay")
    screen.click("Accept")
    screen.look_at("1.pdf").type_into("Buyer name", "Wharf")
    screen.says("This browser keeps 1 decision to send")
    screen.tab.close()

    context.set_offline(False)
    screen = another_tab(context, api.url, user, watcher).look_at("1.pdf")
    expect(screen.line("Buyer name")).to_contain_text("Wharf")
    assert value_of(once_it_is(user, first, "accepted"), "buyer_name") == "Quay"


def test_a_decision_whose_answer_is_lost_is_made_once(visit, user, watcher):
    watcher.allow("ERR_FAILED")
    record = doubtful(user)
    screen = Screen(visit()).look_at("1.pdf")

    def lose_the_answer(route):
        if route.request.method == "POST":
            route.fetch()
            route.abort()
        else:
            route.continue_()

    screen.tab.route("**/review?*", lose_the_answer)
    screen.press("a")
    screen.says("1 decision to send")
    screen.tab.unroute_all(behavior="wait")
    screen.tab.reload()

    screen.says("Nothing left to review")
    assert stored(user, record)["revision"] == 2


def test_a_decision_that_is_refused_comes_back_with_its_edits_also_after_a_reload(visit, user, colleague, watcher):
    watcher.allow("status of 409")
    first, _ = (misprinted(user, seed) for seed in range(2))
    screen, held = Screen(visit()).look_at("0.pdf"), []
    screen.tab.route("**/review?*", lambda route: held.append(route), times=1)
    screen.type_into("Buyer name", "Quay")
    screen.click("Accept")
    screen.look_at("1.pdf")
    colleague().review(first, corrections={"buyer_name": "Wharf"})
    held[0].continue_()

    screen.says("0.pdf came back")
    expect(screen.button("Undo")).to_have_count(0)
    screen.tab.reload()
    screen.click("Open it", "Keep mine")
    screen.look_at("0.pdf").click("Accept")
    screen.look_at("1.pdf")
    assert value_of(stored(user, first), "buyer_name") == "Quay"


def test_one_person_in_two_browsers_loses_nothing(visit, user):
    record = doubtful(user)
    one, other = (Screen(visit(address_of(record))).look_at("1.pdf") for _ in range(2))
    one.type_into("Buyer name", "Quay")
    one.says("Draft saved")
    other.type_into("Vendor name", "Thornbury")
    expect(other.line("Buyer name")).to_contain_text("Quay")
    other.tab.close()

    one.click("Accept")
    expect(one.line("Vendor name")).to_have_text("Vendor nameThornburyEdited")
    one.look_at("1.pdf").click("Accept")
    accepted = once_it_is(user, record, "accepted")
    assert [value_of(accepted, name) for name in ("buyer_name", "vendor_name")] == ["Quay", "Thornbury"]


def test_two_people_with_unnamed_tokens_get_different_records_and_are_told_of_each_other(api, visit, user):
    first, _ = (misprinted(user, seed) for seed in range(2))
    tokens = [create_token(api.storage, user.tenant, "reviewer") for _ in range(2)]
    people = [SimpleNamespace(headers={"Authorization": token}) for token in tokens]
    names = [token.split("_")[1] for token in tokens]
    one = Screen(visit(who=people[0])).look_at("0.pdf")
    other = Screen(visit(who=people[1])).look_at("1.pdf")

    one.type_into("Buyer name", "Quay")
    other.tab.get_by_role("link", name="0.pdf").click()
    other.says(f"{names[0]} is reviewing this record")
    other.type_into("Vendor name", "Thornbury")
    other.says("Draft saved")
    hear_news(one)
    one.says(f"Also being edited by {names[1]}")
    other.click("Take over")
    other.says(f"Also being edited by {names[0]}")
    hear_news(one)
    one.says(f"{names[1]} is reviewing this record")
    assert_accessible(one.tab)

    other.click("Accept")
    once_it_is(user, first, "accepted")
    hear_news(one)
    one.says(f"Accepted by {names[1]}")
    other.look_at("1.pdf")
    one.look_at("0.pdf").click("Accept")
    one.says("Other reviewers have 1")
    assert [value_of(stored(user, first), name) for name in ("buyer_name", "vendor_name")] == ["Quay", "Thornbury"]


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "Quay Ltd"), ("Take theirs", "Wharf")])
def test_a_conflict_shows_both_values_and_takes_no_key_from_the_box(visit, user, colleague, choice, kept):
    record = doubtful(user)
    screen = Screen(visit()).look_at("1.pdf")
    screen.type_into("Vendor name", "Thornbury")
    screen.type_into("Buyer name", "Quay")
    colleague().review(record, corrections={"buyer_name": "Wharf"}, decision="keep_in_review")
    hear_news(screen)
    conflict = screen.tab.get_by_role("group", name="Conflict: Buyer name")
    expect(conflict).to_contain_text("Wharf")
    screen.press(*" Ltd", "Control+Enter")
    expect(conflict).to_contain_text("Quay Ltd")
    assert_accessible(screen.tab)

    screen.button(choice).press("Enter")
    expect(conflict).to_have_count(0)
    screen.look_at("1.pdf").press("a")
    accepted = once_it_is(user, record, "accepted")
    assert [value_of(accepted, name) for name in ("buyer_name", "vendor_name")] == [kept, "Thornbury"]


def test_a_record_that_a_colleague_decided_after_it_was_loaded_ahead_is_passed_over(visit, user, colleague):
    _, second, _ = (misprinted(user, seed) for seed in range(3))
    screen = Screen(visit()).look_at("0.pdf")
    colleague().review(second, decision="reject")
    screen.press("a")
    screen.look_at("2.pdf")

    screen.tab.get_by_role("link", name="Dashboard").click()
    screen.says("Reviews")
    assert opened(user, second)["record"]["revision"] == 2
