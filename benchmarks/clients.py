"""The service as a program and as a browser use it."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import requests

from pagemill import Settings
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.tokens import create_token

if TYPE_CHECKING:
    from playwright.sync_api import Page


class Client:
    """An admin of the tenant. A refusal is an error, so that none is timed for an answer."""

    def __init__(self, url: str, store: Path, tenant: str = "default") -> None:
        self.url = url
        self.token = create_token(open_storage(store, Settings(), create=False, pooled=False), tenant, "admin")
        self._session = requests.Session()
        self._session.headers["Authorization"] = f"Bearer {self.token}"

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        answer = self._session.request(method, self.url + path, **options)
        answer.raise_for_status()
        return answer

    def upload(self, content: bytes, name: str = "upload.pdf") -> str:
        """Returns the path of its record."""
        accepted = self.call("POST", "/documents", files={"file": (name, content)}).json()
        return "/documents/{document_id}/extractions/{version}".format(**accepted)

    def is_processing(self, path: str) -> bool:
        return self.call("GET", path).json()["status"] == "processing"

    def wait_for_record(self, content: bytes, name: str = "upload.pdf") -> None:
        path = self.upload(content, name)
        started = time.perf_counter()
        while self.is_processing(path):
            time.sleep(0.02 + (time.perf_counter() - started) / 50)


@contextmanager
def signed_in_tab(client: Client) -> Iterator["Page"]:
    """In Chromium. It has not loaded the page yet."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1440, "height": 900})
        tab.add_init_script(f"sessionStorage.token = '{client.token}'")
        yield tab
