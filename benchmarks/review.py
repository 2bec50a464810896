"""The review page in Chromium, on a running `pagemill serve`: from a decision to the next record."""

from collections.abc import Iterator
from statistics import median
from typing import TYPE_CHECKING

from benchmarks.clients import Client, signed_in_tab
from benchmarks.corpus import Corpus
from benchmarks.running import Figure, p95
from benchmarks.service import running_service
from examples.billing import Invoice
from examples.make import scanned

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
        client.wait_for_record((scanned(document) if is_scanned else document).tobytes())


def _accept_all(tab: "Page", client: Client) -> list[float]:
    tab.goto(client.url)
    tab.wait_for_selector(".viewer-mark")
    seconds = []
    for _ in range(DECISIONS):
        tab.wait_for_timeout(LOOK_MS)
        tab.evaluate(_TIME_NEXT_KEY)
        tab.keyboard.press("a")
        seconds.append(tab.evaluate("seconds"))
    return seconds


def review(corpus: Corpus) -> Iterator[Figure]:
    with running_service(corpus) as (url, store):
        for kind in ("native", "scanned"):
            client = Client(url, store, tenant=kind)
            _queue_up(client, is_scanned=kind == "scanned")
            with signed_in_tab(client) as tab:
                seconds = _accept_all(tab, client)
            note = f"median {median(seconds):.3f} s, slowest {max(seconds):.3f} s"
            yield Figure(f"page: decision to next {kind} record, p95", 1, p95(seconds), note=note)
