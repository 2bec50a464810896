"""`pagemill serve` itself, on Ray Serve."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests

from examples import make
from pagemill import Store
from pagemill.models.language.endpoint import Endpoint
from tests.documents import PREAMBLE, from_text, page_with
from tests.servers import RunningService, kill_tree, until

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    running = RunningService(folder / "store", folder / "log", "-vv").start()
    running.store = folder / "store"
    yield running
    running.stop()


@pytest.fixture
def token(service, command, request):
    return command(
        "token", "create", "--role", "admin", "--tenant", request.node.name, "--store", service.store
    ).stdout.strip()


def test_the_first_start_says_how_to_sign_in_and_is_never_open(service):
    assert "pagemill token create" in service.log.read_text()
    assert requests.get(f"{service.url}/documents").status_code == 401


def test_no_name_text_or_query_reaches_the_log(service, token):
    headers = {"Authorization": f"Bearer {token}"}
    file = ("zyzzyva.pdf", from_text("Zyzzyva").tobytes())
    requests.post(f"{service.url}/documents", headers=headers, files={"file": file})
    until(lambda: requests.get(f"{service.url}/search?q=zyzzyva", headers=headers).json())

    log = service.log.read_text()
    assert "zyzzyva" not in log.lower()
    assert "upload answered 202" in log
    assert "pipeline.jobs.worker: Starting the extraction of document" in log


def test_the_deployments_answer_by_themselves(service, token):
    headers, scan = {"Authorization": f"Bearer {token}"}, make.scanned(from_text("Due in thirty days.")).tobytes()

    assert (
        requests.post(f"{service.url}/models/ocr", headers=headers, files={"file": scan}).json()["text"]
        == "Due in thirty days."
    )
    assert (
        requests.post(f"{service.url}/models/extraction", headers=headers, json={"text": PREAMBLE}).json()["schema"]
        == "contract"
    )


def test_every_upload_of_a_burst_that_got_a_202_ends_as_one_record_though_the_service_is_killed(
    service, token, request
):
    contents, accepted = [page_with([f"Note number {number}"]).parent.tobytes() for number in range(400)], {}

    def send(number):
        with suppress(requests.RequestException):
            headers, data = {"Authorization": f"Bearer {token}"}, {"request_id": number + 1, "document_family": "none"}
            response = requests.post(
                f"{service.url}/documents",
                headers=headers,
                data=data,
                files={"file": (f"{number}.pdf", contents[number])},
            )
            assert response.status_code == 202
            accepted[number] = response.json()["document_id"]

    store = Store(service.store, request.node.name)
    with ThreadPoolExecutor(16) as threads:
        sent = threads.map(send, range(400))
        until(lambda: len(accepted) >= 200)
        kill_tree(service.process)
        list(sent)
    before = dict(accepted)
    assert store.status().unfinished
    service.start()
    until(lambda: not store.status().unfinished)
    assert set(before.values()) <= {record.document_id for record in store.records()}

    with ThreadPoolExecutor(16) as threads:
        list(threads.map(send, range(400)))
    until(lambda: not store.status().unfinished)
    assert before.items() <= accepted.items()
    assert sorted((one.document_id, one.revision, len(one.sources)) for one in store.records()) == sorted(
        (one, 1, 1) for one in accepted.values()
    )


def test_the_service_hosts_a_language_model_for_its_own_uploads_and_for_other_jobs(service, command, tmp_path):
    service.stop()  # two at once would be slow on two cores
    (tmp_path / "own.yaml").write_text(
        "extends: none\nfields: {cover: {type: money, description: the insurance cover}}"
    )
    settings = f"language_model: {{enabled: true, model: {SMALL_MODEL}, answer_tokens: 60, retries: 0}}"
    (tmp_path / "settings.yaml").write_text(f"{settings}\nservice: {{schemas: {tmp_path / 'own.yaml'}}}")
    token = command("token", "create", "--role", "admin", "--store", tmp_path / "store").stdout.strip()
    hosting = RunningService(tmp_path / "store", tmp_path / "log", "--settings", tmp_path / "settings.yaml").start()
    try:
        endpoint = Endpoint(f"{hosting.url}/models", "any", token, 20, 120)
        assert endpoint.complete([{"role": "user", "content": "Hello"}], {"enum": ["yes"]}) == '"yes"'
        asked = {"text": "The insurance cover is $5,000.00.", "document_family": "own"}
        record = requests.post(
            f"{hosting.url}/models/extraction", headers={"Authorization": f"Bearer {token}"}, json=asked
        ).json()
    finally:
        hosting.stop()

    assert record["provenance"]["models"]["language_model"] == SMALL_MODEL
    assert record["status"] != "failed" and "none is configured" not in str(record)
