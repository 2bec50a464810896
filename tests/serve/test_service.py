"""`pagemill serve` itself, on Ray Serve, and its page in headless Chromium."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from examples import make
from examples.billing import Invoice
from pagemill import Store
from pagemill.models.language.endpoint import Endpoint
from tests.documents import PREAMBLE, from_text, page_with, saved
from tests.servers import RunningService, kill_tree, until

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HOSTILE = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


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


@pytest.fixture
def tab(service, token):
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))
        tab, trouble = browser.new_page(), []
        tab.on("dialog", trouble.append)
        tab.on(
            "request",
            lambda request: request.url.removeprefix("blob:").startswith(service.url) or trouble.append(request.url),
        )
        tab.goto(service.url)
        tab.get_by_label("Token").fill("wrong")
        tab.keyboard.press("Enter")
        expect(tab.get_by_role("status")).to_have_text("That token is not valid.")
        tab.get_by_label("Token").fill(token)
        tab.keyboard.press("Enter")
        expect(tab.get_by_text("Nothing left to review")).to_be_visible()
        yield tab
        assert trouble == []


def upload(tab, *paths):
    tab.get_by_role("link", name="Documents").click()
    tab.get_by_label("Upload").set_input_files(paths)
    expect(tab.locator("tbody .badge:not(.processing)")).to_have_count(len(paths))


def test_the_first_start_says_how_to_sign_in_and_is_never_open(service):
    assert "pagemill token create" in service.log.read_text()
    assert requests.get(f"{service.url}/documents").status_code == 401


def test_a_reviewer_uploads_corrects_by_keyboard_alone_and_finds_it_by_search(service, tab, tmp_path, request):
    invoice = Invoice(1, misprints={"total": "9999.00"})
    upload(
        tab,
        saved(make.scanned(invoice.pdf()), tmp_path / "scan.pdf"),
        saved(Invoice(2, "de", misprints={"total": "9000.00"}).pdf(), tmp_path / "b.pdf"),
    )
    tab.get_by_role("link", name="Review").click()
    expect(tab.locator(".field h3")).to_contain_text(["Subtotal", "Tax", "Total"])
    until(lambda: tab.locator(".field img").first.evaluate("image => image.naturalWidth"))

    for key in ("Enter", "Enter", "e"):
        tab.keyboard.press(key)
    tab.keyboard.type(f"{invoice.total}\n")
    tab.keyboard.press("Enter")
    expect(tab.locator(".heading h1")).to_have_text("b.pdf")

    # The subtotal is taken from the page: from its evidence, down to the tax's line.
    tab.keyboard.press("p")
    expect(tab.locator(".word.selected")).to_have_count(1)
    for key in ("ArrowDown", "Enter", "Enter", "x", "u", "l"):
        tab.keyboard.press(key)
    expect(tab.get_by_text("Nothing left to review")).to_be_visible()

    first, second = (Store(service.store, request.node.name).record(name) for name in ("scan.pdf", "b.pdf"))
    assert (first.status, first.value("total")["amount"], first.fields["tax"].reviewed) == (
        "accepted",
        str(invoice.total),
        True,
    )
    assert [second.fields[name].status for name in ("subtotal", "tax", "total")] == ["found", "not_found", "ambiguous"]
    assert (second.status, second.value("subtotal")["amount"]) == ("needs_review", str(Invoice(2, "de").tax))

    tab.get_by_role("link", name="Search").click()
    tab.get_by_role("searchbox").fill("thornbury")
    tab.keyboard.press("Enter")
    expect(tab.locator(".hit mark").first).to_have_text("Thornbury")
    tab.get_by_role("link", name="scan.pdf").click()
    expect(tab.locator(".sheet .mark").first).to_be_visible()
    tab.get_by_role("link", name="Dashboard").click()
    expect(tab.locator(".tile").first).to_contain_text("2reviews")


def test_html_in_a_name_or_a_text_shows_as_text_and_none_reaches_the_log(service, tab, tmp_path):
    upload(tab, saved(from_text(f"Zyzzyva {HOSTILE}"), tmp_path / f"{HOSTILE}.pdf"))
    expect(tab.locator("tbody a")).to_have_text(f"{HOSTILE}.pdf")
    tab.get_by_role("link", name="Review").click()
    expect(tab.locator(".heading h1")).to_have_text(f"{HOSTILE}.pdf")
    tab.get_by_role("link", name="Search").click()
    tab.get_by_role("searchbox").fill("zyzzyva")
    tab.keyboard.press("Enter")

    expect(tab.locator(".hit p")).to_have_text(f"Zyzzyva {HOSTILE}")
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
