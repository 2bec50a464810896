"""Making and revoking tokens."""

from playwright.sync_api import expect

from tests.page.browsing import HOSTILE, assert_accessible, enter


def test_a_token_is_shown_once_can_be_copied_and_stops_working_when_revoked(api, visit):
    tab = visit("tokens", permissions=["clipboard-read"])
    tab.get_by_label("Role").select_option("submitter")
    enter(tab.get_by_label("Name"), HOSTILE)
    expect(tab.get_by_role("button", name="Copy")).to_be_focused()
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("Copied.")).to_be_visible()
    assert_accessible(tab)
    token = tab.evaluate("navigator.clipboard.readText()")
    headers = {"Authorization": f"Bearer {token}"}
    assert api.client.get("/me", headers=headers).json()["role"] == "submitter"

    tab.get_by_role("button", name="Done").click()
    tab.get_by_role("button", name=f"Revoke {HOSTILE}").click()
    assert token not in tab.content()
    tab.get_by_role("dialog").get_by_role("button", name="Revoke").click()
    expect(tab.get_by_role("row", name=HOSTILE)).to_contain_text("Revoked")
    assert api.client.get("/me", headers=headers).status_code == 401

    tab.get_by_role("button", name="Revoke admin").press("Enter")
    expect(tab.get_by_role("dialog")).to_contain_text("You are signed in with this token")
