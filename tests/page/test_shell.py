"""Signing in, the address, shortcuts, dialogs, toasts and failures."""

from playwright.sync_api import expect

from pagemill.pipeline.store.tokens import revoke_token
from tests.documents import from_text
from tests.page.browsing import assert_accessible, hold, mount, token_of
from tests.serve.conftest import User


def paste_token(tab, text):
    tab.get_by_label("Token").fill(text)
    tab.keyboard.press("Enter")


def test_a_malformed_token_is_explained_and_one_mangled_by_mail_signs_in(visit, user, watcher):
    watcher.allow("status of 401")
    tab, token = visit("dashboard", who=None), token_of(user)
    for text in ("“pm_ab cd”", "токен 令牌", " "):
        paste_token(tab, text)
        expect(tab.get_by_role("alert")).to_contain_text("starts with pm_")
    paste_token(tab, f"pm_{'0' * 8}_{'0' * 64}")
    expect(tab.get_by_role("alert")).to_contain_text("unknown here")
    assert_accessible(tab)

    paste_token(tab, f" Bearer “{token[:30]}\u200b {token[30:]}” ")
    expect(tab.get_by_role("heading", name="Dashboard")).to_be_visible()
    tab.get_by_role("button", name="Sign out").click()
    expect(tab.get_by_label("Token")).to_be_visible()
    assert tab.evaluate("sessionStorage.token") is None


def test_a_revoked_token_loses_nothing_and_no_other_tenant_gets_the_request(api, visit, user, colleague, watcher):
    watcher.allow("status of 401")
    user.upload(from_text("Zyzzyva"))
    tab = visit("search")
    tab.get_by_role("searchbox").fill("zyzzyva")
    revoke_token(api.storage, token_of(user))
    tab.keyboard.press("Enter")

    expect(tab.get_by_role("dialog", name="Sign in again")).to_be_visible()
    tab.keyboard.press("Escape")
    tab.keyboard.press("Escape")
    paste_token(tab, token_of(User(api, "strangers")))
    expect(tab.get_by_role("alert")).to_contain_text("Sign out to use it")
    paste_token(tab, token_of(colleague()))
    expect(tab.locator(".hit mark")).to_have_text("Zyzzyva")
    expect(tab.get_by_role("searchbox")).to_have_value("zyzzyva")


def test_a_wrong_address_a_missing_role_and_a_failure_each_say_what_is_wrong(visit, colleague, watcher):
    watcher.allow("status of 404", "ERR_FAILED", "TypeError")
    tab = visit("review", who=colleague("reader"))
    expect(tab.get_by_text("This needs the reviewer role")).to_be_visible()
    expect(tab.get_by_role("navigation").get_by_role("link", name="Review")).to_have_count(0)
    tab.evaluate("location.hash = '%E0/x?%'")
    expect(tab.get_by_text("There is nothing at this address")).to_be_visible()
    tab.evaluate("location.hash = 'record/gone'")
    expect(tab.get_by_role("alert")).to_contain_text("document")

    tab.route("**/dashboard", lambda route: route.abort(), times=1)
    tab.get_by_role("link", name="Dashboard").click()
    expect(tab.get_by_role("alert")).to_contain_text("cannot be reached")
    tab.route("**/dashboard", lambda route: route.fulfill(json={}), times=1)
    tab.get_by_role("button", name="Try again").click()
    expect(tab.get_by_role("alert")).to_contain_text("could not be shown")
    tab.get_by_role("button", name="Try again").click()
    expect(tab.get_by_text("No records yet")).to_be_visible()


def test_the_help_sheet_opens_by_key_or_click_and_gives_the_focus_back(visit):
    tab = visit("dashboard")
    button = tab.get_by_role("button", name="Keyboard shortcuts")
    button.click()
    expect(tab.get_by_role("dialog")).to_contain_text("Search")
    assert_accessible(tab)
    tab.keyboard.press("Escape")
    expect(button).to_be_focused()

    tab.keyboard.press("?")
    tab.get_by_role("button", name="Close").click()
    tab.keyboard.press("/")
    expect(tab.get_by_role("searchbox")).to_be_focused()
    expect(tab.get_by_role("searchbox")).to_have_value("")


COUNTER = """
    const { useShortcuts } = await load("core/shortcuts.js");
    const { Dialog } = await load("components/dialog.js");
    const { toast, Toasts } = await load("components/toasts.js");
    return () => {
        const [count, setCount] = useState(0);
        const [isOpen, setOpen] = useState(false);
        const add = () => setCount(before => before + 1);
        const reset = () => toast("Done", { action: { label: "Undo", run: () => setCount(0) } });
        useShortcuts("Test", [
            { keys: ["a", "Enter"], run: add },
            { keys: ["Mod+Enter"], whileTyping: true, run: add },
            { keys: ["d"], run: () => setOpen(true) },
            { keys: ["t"], run: reset },
        ]);
        return html`<h1>${count}</h1><input /><button onClick=${add}>Add</button><${Toasts} />
            ${isOpen && html`<${Dialog} title="Wait" onClose=${() => setOpen(false)} />`}`;
    };
"""


def test_a_shortcut_ignores_a_held_key_typing_and_dialogs_and_a_toast_can_undo(visit):
    tab = visit("dashboard")
    mount(tab, COUNTER)
    hold(tab, "a")
    tab.keyboard.press("Control+a")
    expect(tab.locator("h1")).to_have_text("1")

    tab.get_by_role("textbox").press_sequentially("a dat\n")
    tab.keyboard.press("Control+Enter")
    expect(tab.get_by_role("textbox")).to_have_value("a dat")
    tab.keyboard.press("Tab")
    hold(tab, "Enter")
    for key in ("d", "a", "Escape", "t"):
        tab.keyboard.press(key)
    expect(tab.get_by_role("status")).to_contain_text("Done")
    expect(tab.locator("h1")).to_have_text("3")

    tab.get_by_role("button", name="Undo").click()
    expect(tab.locator("h1")).to_have_text("0")
    expect(tab.get_by_role("status")).to_be_empty()


def test_each_kind_of_value_is_written_for_people(visit):
    cases = [
        ({"who": "Buyer", "grounds": ["breach", "change_of_control"]}, "Buyer · Breach, Change of control"),
        ({"amount": "90071992547409931.10", "currency": "EUR"}, "90,071,992,547,409,931.10\xa0EUR"),
        ({"amount": "1.0000", "currency": None}, "1.0000"),
        ({"amount": None, "formula": "the fees of a year"}, "the fees of a year"),
        ({"what": "resell", "prohibited": True, "by_when": None, "evidence": [{}]}, "resell · Prohibited"),
        ({"rate": "7.7"}, "7.7%"),
        ("P1Y6M", "1 year 6 months"),
        ("2026-04-03", "3 Apr 2026"),
        ("snake_case_name", "snake_case_name"),
        (False, "No"),
        (0, "0"),
    ]
    script = """async values => {
        const { formatField, formatValue } = await import(new URL("page/core/format.js", location.href));
        return [...values.map(value => formatValue(value)), formatField({ value: "P30D", text: "P30D" })];
    }"""
    tab = visit(who=None, timezone_id="America/Los_Angeles")

    assert tab.evaluate(script, [value for value, _ in cases]) == [*(text for _, text in cases), "P30D"]
