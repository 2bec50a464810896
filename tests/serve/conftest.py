"""The API with its driver and worker in this process, once on each database. test_service.py starts the real thing."""

import uuid
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from pagemill import Settings
from pagemill.cluster.in_process import InProcess
from pagemill.pipeline.jobs.tasks import WorkerConfig
from pagemill.pipeline.store.database import open_storage
from pagemill.pipeline.store.tokens import create_token
from pagemill.serve.api import create_app
from pagemill.serve.hosting import ModelWorker
from pagemill.serve.service import Service
from tests.servers import until


class User:
    def __init__(self, api, tenant, role="admin"):
        self.api, self.tenant = api, tenant
        self.headers = {"Authorization": f"Bearer {create_token(api.storage, tenant, role, role)}"}

    def call(self, method, path, **options):
        return self.api.client.request(method, path, headers=self.headers, **options)

    def get(self, path, **params):
        response = self.call("GET", path, params=params)
        assert response.status_code == 200, response.text
        return response.json()

    def send(self, document, path="/documents", name="a.pdf", **data):
        content = document if isinstance(document, bytes) else document.tobytes()
        return self.call("POST", path, files={"file": (name, content)}, data=data)

    def upload(self, document, path="/documents", **data):
        response = self.send(document, path, **data)
        assert response.status_code == 202, response.text
        return self.finished(response.json())

    def finished(self, accepted):
        path = "/documents/{document_id}/extractions/{version}".format(**accepted)
        return until(lambda: (record := self.get(path))["status"] != "processing" and record)

    def review(self, record, **body):
        path = f"/extractions/{record['document_id']}/review"
        return self.call("POST", path, json={"expected_revision": record["revision"], **body})


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def api(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    catalog = request.getfixturevalue("postgres").new_database() if request.param == "postgres" else None
    tenants = [{"name": "referring", "upload_from": str(folder)}]
    settings = Settings(
        catalog=catalog,
        tenants=tenants,
        limits={"file_bytes": 10**6},
        policy={"audit_share": 0, "max_error": 1},
        service={"queue": 5},
    )
    config, storage = (
        WorkerConfig.of(str(folder / "store"), settings),
        open_storage(folder / "store", settings, create=True),
    )
    worker, host = ModelWorker(config), ModelWorker(config)
    service = Service(
        config, storage, lambda: InProcess(worker), lambda _, method, *arguments: getattr(host, method)(*arguments)
    )
    with TestClient(create_app(service)) as client:
        yield SimpleNamespace(client=client, storage=storage, folder=folder, service=service)
    for one in (worker, host):
        one.readers.close()


@pytest.fixture
def new_user(api):
    return lambda tenant=None, role="admin": User(api, tenant or uuid.uuid4().hex, role)


@pytest.fixture
def user(new_user):
    return new_user()
