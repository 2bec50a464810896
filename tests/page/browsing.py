"""What the tests of the page do with a tab."""

from functools import cache

from axe_playwright_python.sync_playwright import Axe

DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
HOSTILE = "<img src=x onerror=alert(1)>"


class Watcher:
    def __init__(self, url):
        self._url = url
        self._seen = []
        self._allowed = []

    def watch(self, tab):
        tab.on("console", lambda message: message.type == "error" and self._seen.append(message.text))
        tab.on("pageerror", lambda error: self._seen.append(f"Uncaught: {error}"))
        tab.on("dialog", self._on_dialog)
        tab.on("request", self._on_request)

    def allow(self, *texts):
        """Chromium logs each refused request, as in "status of 409"."""
        self._allowed += texts

    def troubles(self):
        return [trouble for trouble in self._seen if not any(text in trouble for text in self._allowed)]

    def _on_dialog(self, dialog):
        self._seen.append(f"Dialog: {dialog.type} {dialog.message}")
        dialog.accept()

    def _on_request(self, request):
        if not request.url.startswith((self._url, "blob:", "data:")):
            self._seen.append(f"Outside request: {request.url}")


def token_of(user):
    return user.headers["Authorization"].removeprefix("Bearer ")


@cache
def _axe():
    return Axe()


def assert_accessible(tab):
    """By axe-core, as the tab stands. Nothing may stick out sideways either."""
    # To preload, axe would copy the stylesheets into the page, which the Content-Security-Policy forbids.
    results = _axe().run(tab, options={"resultTypes": ["violations"], "preload": False})
    assert results.violations_count == 0, results.generate_report()
    assert tab.evaluate(
        "[document.body, document.querySelector('main')].every(one => one.scrollWidth <= one.clientWidth)"
    )


def hold(tab, key, repeats=3):
    for _ in range(1 + repeats):
        tab.keyboard.down(key)
    tab.keyboard.up(key)


def word(tab, text):
    """In a viewer from which words can be taken."""
    return tab.locator(f'[data-word="{text}"]').first


def cell(tab, text):
    return tab.locator(f'[data-cell="{text}"]').first


def marks(tab, kind="strong"):
    return tab.locator(f'.viewer-mark[data-kind="{kind}"]')


def mount(tab, script, argument=None):
    """Puts a component of the test's own in the page's place. The script returns it, and can `load` any module."""
    tab.get_by_role("navigation").wait_for()
    tab.evaluate(
        """async argument => {
            const load = path => import(new URL(`page/${path}`, location.href));
            const { html, render, useState } = await load("core/ui.js");
            const Component = await (async () => { SCRIPT })();
            render(html`<main><${Component} /></main>`, document.getElementById("app"));
        }""".replace("SCRIPT", script),
        argument,
    )
