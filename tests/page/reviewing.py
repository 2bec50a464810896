"""The review screen as a reviewer works it, and records for them to work on."""

import time

from playwright.sync_api import expect

from examples.billing import Invoice
from tests.page.browsing import token_of
from tests.servers import until

GLANCE_MS = 600  # for which a person looks at a record before deciding
WRONG_IBAN = "GB82 WEST 1234 5698 7654 33"
OFFLINE = "ERR_INTERNET_DISCONNECTED", "ERR_NETWORK_CHANGED"


def doubtful(user, seed=1, **options):
    """An invoice that is held for its IBAN alone."""
    return user.upload(Invoice(seed, misprints={"iban": WRONG_IBAN}, **options).pdf(), name=f"{seed}.pdf")


def misprinted(user, seed=1, **options):
    """One whose total is wrong. Those with lower seeds come first in the queue."""
    return user.upload(Invoice(seed, misprints={"total": f"{9900 - seed}.00"}, **options).pdf(), name=f"{seed}.pdf")


def address_of(record):
    return f"review/{record['document_id']}"


def opened(user, record):
    return user.get(f"/extractions/{record['document_id']}/review")


def stored(user, record):
    return user.get(f"/documents/{record['document_id']}")


def once_it_is(user, record, status):
    return until(lambda: (now := stored(user, record))["status"] == status and now, 15)


def value_of(record, name):
    return record["fields"][name]["value"]


class Screen:
    def __init__(self, tab):
        self.tab = tab
        self.heading = tab.locator(".review-heading h1")
        self.obstacles = tab.get_by_role("list", name="In the way of accepting")

    def look_at(self, name):
        expect(self.heading).to_have_text(name)
        expect(self.tab.locator(".viewer-picture").first).to_be_visible()
        self.tab.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.tab.wait_for_timeout(GLANCE_MS)
        return self

    def says(self, text):
        expect(self.tab.get_by_text(text).first).to_be_visible()

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def button(self, name):
        return self.tab.get_by_role("button", name=name, exact=True)

    def click(self, *names):
        for name in names:
            self.button(name).click()

    def line(self, title):
        return self.tab.locator(f'.review-field[aria-label="{title}"] .review-line')

    def box(self, title):
        return self.tab.get_by_role("textbox", name=title, exact=True)

    def choose(self, title):
        if self.line(title).locator("..").get_attribute("aria-current") is None:
            self.line(title).click()

    def edit(self, title):
        self.choose(title)
        self.line(title).click()

    def type_into(self, title, text):
        """By mouse. The box stays open."""
        self.edit(title)
        expect(self.box(title)).to_be_focused()
        self.tab.keyboard.type(text)

    def press_twice(self, key, gap_ms):
        code = {"key": key, "text": "\r", "windowsVirtualKeyCode": 13} if key == "Enter" else {"key": key, "text": key}
        self._twice("Input.dispatchKeyEvent", ["keyDown", "keyUp"], [code, code], gap_ms)

    def click_twice(self, name, gap_ms):
        box = self.button(name).bounding_box()
        clicks = [{"x": box["x"] + 9, "y": box["y"] + 9, "button": "left", "clickCount": count} for count in (1, 2)]
        self._twice("Input.dispatchMouseEvent", ["mousePressed", "mouseReleased"], clicks, gap_ms)

    def _twice(self, command, kinds, inputs, gap_ms):
        """Each carries the time at which it was made, as a real one does, however late a busy machine delivers it."""
        devices = self.tab.context.new_cdp_session(self.tab)
        started = time.time()
        for number, given in enumerate(inputs):
            self.tab.wait_for_timeout(number * gap_ms)
            for kind in kinds:
                devices.send(command, given | {"type": kind, "timestamp": started + number * gap_ms / 1000})
        devices.detach()


def another_tab(context, url, user, watcher):
    """In the same browser profile."""
    tab = context.new_page()
    watcher.watch(tab)
    tab.add_init_script(f"sessionStorage.token = '{token_of(user)}'")
    tab.goto(url)
    return Screen(tab)
