"""`pagemill serve` as it is deployed: on PostgreSQL and S3, behind the nginx configuration of docs/service.md."""

import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from types import SimpleNamespace
from urllib.parse import urljoin

import boto3
import psutil
import psycopg
import pyarrow.parquet as pq
import pytest
import requests

from examples.billing import Invoice
from tests.documents import EXAMPLES, LAW, PREAMBLE, from_text
from tests.servers import RunningService, aws_variables, free_port, is_alive, nginx, s3_server, until

STORE = "s3://deals/store"
FILE_BYTES = 3_000_000
CERTIFICATE = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out certificate.pem -subj /CN=pagemill"


def documented_server(folder, port, service):
    text = re.search(r"```nginx\n(.*?)```", (EXAMPLES.parent / "docs" / "service.md").read_text(), re.DOTALL)[1]
    text = text.replace("listen 443", f"listen 127.0.0.1:{port}").replace("/etc/ssl/pagemill", str(folder))
    return text.replace("http://127.0.0.1:8000", service.url)


@pytest.fixture(scope="module")
def site(tmp_path_factory, postgres, command):
    folder, port, catalog = tmp_path_factory.mktemp("site"), free_port(), postgres.new_database()
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*CERTIFICATE.split(), *names], cwd=folder, check=True, capture_output=True)
    with s3_server(folder / "outage") as url, pytest.MonkeyPatch.context() as patch:
        for name, value in (aws_variables(url) | {"PAGEMILL_LIMITS__FILE_BYTES": str(FILE_BYTES)}).items():
            patch.setenv(name, value)
        bucket = boto3.Session().resource("s3", "us-east-1").create_bucket(Bucket="deals")
        making = ["token", "create", "--role", "admin", "--store", STORE, "--catalog", catalog, "--tenant"]
        tokens = {tenant: command(*making, tenant).stdout.strip() for tenant in ("default", "other")}
        service = RunningService(STORE, folder / "log").start()
        try:
            with nginx(folder, documented_server(folder, port, service), port):
                yield SimpleNamespace(
                    url=f"https://127.0.0.1:{port}/pagemill/",
                    folder=folder,
                    tokens=tokens,
                    bucket=bucket,
                    catalog=catalog,
                    service=service,
                )
        finally:
            service.stop()


def call(site, method, path, tenant="default", **options):
    headers = {"Authorization": f"Bearer {site.tokens.get(tenant)}"}
    trusted = str(site.folder / "certificate.pem")
    return requests.request(method, urljoin(site.url, path), headers=headers, verify=trusted, timeout=60, **options)


def get(site, path, tenant="default", **params):
    response = call(site, "GET", path, tenant, params=params)
    assert response.status_code == 200, response.text
    return response.json()


def upload(site, content, tenant="default", name="a.pdf"):
    response = call(site, "POST", "documents", tenant, files={"file": (name, content)})
    assert response.status_code == 202, response.text
    path = "documents/{document_id}/extractions/{version}".format(**response.json())
    return until(lambda: (record := get(site, path, tenant))["status"] != "processing" and record)


def contract(sentence):
    return from_text(PREAMBLE + sentence + LAW).tobytes()


def found(site, query, tenant="default", **filters):
    return {hit["document_id"] for hit in get(site, "search", tenant, q=query, **filters)}


def test_the_page_and_the_apis_description_work_under_a_prefix(site):
    page = call(site, "GET", site.url.rstrip("/"))
    linked = re.findall(r'(?:src|href)="(?!data:|#)([^"]+)"', page.text + call(site, "GET", "docs").text)
    (server,) = get(site, "openapi.json")["servers"]

    assert (page.url, "max-age" in page.headers["Strict-Transport-Security"]) == (site.url, True)
    assert {call(site, "GET", link).status_code for link in linked} == {200}
    assert urljoin(f"{site.url}openapi.json", server["url"]) == site.url


@pytest.mark.parametrize("asked", ["documents/?limit=1", "review/queue/", "health/"])
def test_a_redirect_keeps_the_scheme_the_prefix_and_the_token(site, asked):
    response = call(site, "GET", asked)

    assert (response.status_code, response.url) == (200, site.url + re.sub(r"/(?=\?|$)", "", asked))


def test_the_service_and_not_the_proxy_judges_a_large_body(site):
    document = from_text(PREAMBLE)
    padding = document.get_new_xref()
    document.update_object(padding, "<<>>")
    document.update_stream(padding, os.urandom(2 * 1024**2))
    too_large = {"file": ("a.pdf", bytes(10 * FILE_BYTES))}
    refusals = [call(site, "POST", "documents", tenant, files=too_large) for tenant in ("default", "nobody")]

    assert upload(site, document.tobytes())["coverage"]["page_count"] >= 1
    assert [(one.status_code, one.json()["code"]) for one in refusals] == [(413, "too_large"), (401, "no_token")]


def test_search_finds_a_tenants_own_pages_over_http_and_on_the_command_line(site, command):
    content = contract("The Supplier shall deliver Kühlgeräte to the harbour.")
    ours, theirs = (upload(site, content, tenant)["document_id"] for tenant in ("default", "other"))
    upload(site, contract("The harbour is to deliver nothing."))
    printed = command("search", "kuhlgerate", "--store", STORE, "--json")

    assert found(site, "KUHLGERATE harbour") == found(site, '"to the harbour"', governing_law="New York") == {ours}
    assert found(site, "kuhlgerate", "other") == {theirs}
    assert found(site, "kuhlgerate", governing_law="Germany") == set()
    assert ours in printed.stdout and theirs not in printed.stdout
    assert "kuhlgerate" not in "".join(log.read_text() for log in site.folder.glob("*log")).lower()


def test_of_two_reviews_at_once_one_wins_and_its_value_is_exported(site, command):
    record = upload(site, Invoice(1, misprints={"total": "9999.00"}).pdf().tobytes())
    identifier, total = record["document_id"], {"amount": str(Invoice(1).total), "currency": "GBP"}
    review = {"expected_revision": record["revision"], "corrections": {"total": total}}
    path = f"extractions/{identifier}/review"
    assert identifier in str(get(site, "review/queue"))
    assert call(site, "GET", f"documents/{identifier}/pages/1/image").headers["Content-Type"] == "image/jpeg"
    assert call(site, "POST", path, "other", json=review).status_code == 404

    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(lambda _: call(site, "POST", path, json=review).status_code, range(2)))

    exported = map(json.loads, command("export", "records", "--store", STORE).stdout.splitlines())
    assert sorted(answers) == [200, 409]
    assert identifier not in str(get(site, "review/queue"))
    assert [one["fields"]["total"]["value"] for one in exported if one["document_id"] == identifier] == [total]


def rows_holding(site, text):
    with psycopg.connect(site.catalog) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        rows = [row for (table,) in tables for (row,) in connection.execute(f'SELECT t::text FROM "{table}" t')]
    return [row for row in rows if text in row.lower()]


def objects_holding(site, content, word):
    bodies = {entry.key: entry.get()["Body"].read() for entry in site.bucket.objects.all()}
    tables = {key: pq.read_table(BytesIO(body)) for key, body in bodies.items() if key.endswith(".parquet")}
    pages = [key for key, table in tables.items() if word in str(table.to_pylist())]
    return pages + [key for key, body in bodies.items() if body == content]


def test_deletion_leaves_nothing_in_the_bucket_or_the_catalog_and_spares_the_rest(site):
    content = contract("The Supplier shall deliver zeppelins.")
    doomed = upload(site, content, name="zeppelins.pdf")["document_id"]
    spared = upload(site, contract("The Supplier shall deliver gondolas."))["document_id"]
    assert len(objects_holding(site, content, "zeppelins")) >= 2
    assert rows_holding(site, "zeppelins")
    assert call(site, "DELETE", f"documents/{doomed}", "other").status_code == 404

    assert call(site, "DELETE", f"documents/{doomed}").status_code == 204

    assert call(site, "GET", f"documents/{doomed}").status_code == 404
    assert (objects_holding(site, content, "zeppelins"), rows_holding(site, "zeppelins")) == ([], [])
    assert (found(site, "zeppelins"), found(site, "gondolas")) == (set(), {spared})
    assert "gondolas" in get(site, f"documents/{spared}/pages/1")["text"]
    assert upload(site, content)["coverage"]["page_count"] >= 1


def test_sigterm_ends_the_service_with_all_its_processes(site):
    """It is the last, since the others share the service."""
    processes = psutil.Process(site.service.process.pid).children(recursive=True)
    site.service.process.send_signal(signal.SIGTERM)

    assert site.service.process.wait(30) == 0
    assert until(lambda: not any(map(is_alive, processes)), 5)
    assert "Traceback" not in site.service.log.read_text()
