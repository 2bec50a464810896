"""One Chromium, and one service in this process, for all tests of the page. Each test has a tenant of its own.

The fixtures last for this package only, since Playwright keeps an event loop running in the tests' thread.
"""

import shutil
import threading
import uuid
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright
from starlette.applications import Starlette
from starlette.routing import Mount

from pagemill import Settings
from pagemill.cluster.pools import InProcess
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import open_storage
from pagemill.serve.api import create_app
from pagemill.serve.hosting import ModelWorker
from pagemill.serve.service import Service
from tests.page.browsing import DESKTOP, Watcher, token_of
from tests.serve.conftest import User
from tests.servers import free_port, until

PREFIX = "/behind/a/proxy"
PATIENCE_MS = 15_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def api(tmp_path_factory):
    """It is served under a path prefix, so every test shows that the page works there."""
    store = tmp_path_factory.mktemp("page") / "store"
    settings = Settings(limits={"file_bytes": 5 * 10**6}, policy={"audit_share": 0, "max_error": 1})
    config, storage = WorkerConfig.of(str(store), settings), open_storage(store, settings, create=True)
    worker = ModelWorker(config)
    service = Service(config, storage, lambda: InProcess(worker), ask=None)
    app = create_app(service)
    proxy = Starlette(routes=[Mount(PREFIX, app)], lifespan=lambda _: app.router.lifespan_context(app))
    server = uvicorn.Server(uvicorn.Config(proxy, port=free_port(), log_config=None, ws="none"))
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    until(lambda: server.started)
    url = f"http://127.0.0.1:{server.config.port}{PREFIX}/"
    with httpx.Client(base_url=url, timeout=60) as client:
        yield SimpleNamespace(url=url, client=client, storage=storage, store=store, service=service)
    server.should_exit = True
    thread.join()
    worker.readers.close()


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))


@pytest.fixture
def user(api):
    """An admin. `user.upload(pdf, name=…)` gives its finished record."""
    return User(api, uuid.uuid4().hex)


@pytest.fixture
def colleague(api, user):
    """Makes another user of the same tenant."""
    return lambda role="reviewer": User(api, user.tenant, role)


@pytest.fixture
def watcher(api):
    """Fails the test on a console error, an alert or an outside request, but for those that it is told to `allow`."""
    watcher = Watcher(api.url)
    yield watcher
    assert watcher.troubles() == []


@pytest.fixture
def visit(api, browser, user, watcher):
    """Opens an address in a new browser profile, signed in as `who` unless that is None. Options are Playwright's."""
    contexts = []

    def open_tab(address="", who=user, **options):
        context = browser.new_context(**DESKTOP | options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        tab = context.new_page()
        watcher.watch(tab)
        if who:  # once only, or the tab could never sign out
            tab.add_init_script(f"if (!window.name) sessionStorage.token = '{token_of(who)}'; window.name = 'used'")
        tab.goto(f"{api.url}#{address}")
        return tab

    yield open_tab
    for context in contexts:
        context.close()
