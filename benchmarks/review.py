"""The review page in Chromium, on a running `pagemill serve`: from a decision to the next record."""

import shutil
from collections.abc import Iterator
from statistics import median
from typing import TYPE_CHECKING

from benchmarks.corpus import Corpus
from benchmarks.running import Figure, p95
from benchmarks.service import Client
from examples.billing import Invoice
from examples.make import scanned
from tests.servers import RunningService

if TYPE_CHECKING:
    from playwright.sync_api import Page

DECISIONS = 20
LOOK_MS = 700  # at each record; no person is quicker
# From the key's own time to the frame after the one that has the next record's heading, page and mark.
_TIME_NEXT_KEY = """() => {
    const link = () => document.querySelector('.review-heading a')?.href;
    const picture = () => document.querySelector('.viewer-picture');
    const before = { link: link(), url: picture().src };
    const isThere = () => link() && link() !== before.link && picture()?.complete && picture().src !== before.url
        && document.querySelector('.viewer-mark');
    window.seconds = new Promise(resolve => addEventListener('keydown', async ({ timeStamp }) => {
        do await new Promise(requestAnimationFrame); while (!isThere() && performance.now() - timeStamp < 10_000);
        await new Promise(requestAnimationFrame);
        resolve((performance.now() - timeStamp) / 1000);
    }, { once: true, capture: true }));
}"""


def _queue_up(client: Client, is_scanned: bool) -> None:
    for seed in range(DECISIONS + 1):
        document = Invoice(seed, misprints={"total": f"{9000 + seed}.00"}).pdf()
        client.record_of((scanned(document) if is_scanned else document).tobytes())


def _accept_all(tab: "Page", client: Client) -> list[float]:
    tab.goto(client.url)
    tab.get_by_label("Token").fill(client.token)
    tab.keyboard.press("Enter")
    tab.wait_for_selector(".viewer-mark")
    seconds = []
    for _ in range(DECISIONS):
        tab.wait_for_timeout(LOOK_MS)
        tab.evaluate(_TIME_NEXT_KEY)
        tab.keyboard.press("a")
        seconds.append(tab.evaluate("seconds"))
    return seconds


def review(corpus: Corpus) -> Iterator[Figure]:
    from playwright.sync_api import sync_playwright

    corpus.work.mkdir(parents=True, exist_ok=True)
    store = corpus.new_store()
    running = RunningService(store, corpus.work / "review.log").start()
    try:
        with sync_playwright() as driver:
            browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
            for kind in ("native", "scanned"):
                client = Client(running.url, store, kind)
                _queue_up(client, is_scanned=kind == "scanned")
                with browser.new_page(viewport={"width": 1440, "height": 900}) as tab:
                    seconds = _accept_all(tab, client)
                note = f"median {median(seconds):.3f} s, slowest {max(seconds):.3f} s"
                yield Figure(f"page: decision to next {kind} record, p95", 1, p95(seconds), note=note)
    finally:
        running.stop()
