"""Uploads that stall, or that the machine cannot take, over a real connection."""

import errno
import json
import os
import select
import socket
import tempfile
import threading
from types import SimpleNamespace

import pytest
import requests
import uvicorn

from pagemill import Settings
from pagemill.cluster.pools import InProcess
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.tokens import create_token
from pagemill.serve.api import create_app
from pagemill.serve.service import Service
from tests.servers import answers, free_port, until


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uploads")
    (folder / "drop").mkdir()
    tenants = [{"name": "default", "upload_from": str(folder / "drop")}]
    settings = Settings(service={"stall_seconds": 0.3}, tenants=tenants)
    storage = open_storage(folder / "store", settings, create=True)
    config = WorkerConfig.of(str(folder / "store"), settings)
    worker = Worker(config)
    app = create_app(Service(config, storage, lambda: InProcess(worker), None))
    port = free_port()
    running = uvicorn.Server(uvicorn.Config(app, port=port, log_config=None))
    thread = threading.Thread(target=running.run)
    thread.start()
    until(lambda: answers(f"http://127.0.0.1:{port}/health"))
    yield SimpleNamespace(port=port, drop=folder / "drop", token=create_token(storage, "default", "admin", "admin"))
    running.should_exit = True
    thread.join()
    worker.readers.close()


def post(server, **content):
    headers = {"Authorization": f"Bearer {server.token}"}
    return requests.post(f"http://127.0.0.1:{server.port}/documents", headers=headers, timeout=60, **content)


@pytest.mark.parametrize("trickle", [b"", b"x"])
def test_an_upload_that_stalls_or_trickles_is_answered_and_closed(server, trickle):
    start = (
        f"POST /documents HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {server.token}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 100000\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="file"; filename="a.pdf"\r\n\r\n%PDF-'
    )
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(start.encode())
        until(lambda: select.select([connection], [], [], 0)[0] or connection.sendall(trickle), 60)
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")

    assert head.startswith(b"HTTP/1.1 408")
    assert json.loads(body)["code"] == "stalled"


def test_a_full_temp_folder_asks_for_the_upload_again(server, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    response = post(server, files={"file": ("a.pdf", b"%PDF-")})

    assert (response.status_code, response.headers["Retry-After"]) == (503, "10")
    assert "No space left" in response.json()["message"]


def test_a_reference_to_a_loop_of_links_is_refused_and_leads_nowhere_else(server):
    (server.drop / "loop").symlink_to("loop")
    (server.drop / "out").symlink_to("../store/catalog.sqlite")

    assert post(server, json={"upload_reference": f"{server.drop}/loop"}).json()["code"] == "unreadable_file"
    assert post(server, json={"upload_reference": f"{server.drop}/loop/../out"}).status_code == 403
