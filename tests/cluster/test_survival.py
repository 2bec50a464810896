"""A Ray cluster of several nodes on this machine, with S3 and PostgreSQL, while each of them fails."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest
import ray
import requests
from ray.cluster_utils import Cluster

from examples import make
from examples.billing import Invoice
from pagemill import Settings, Store, UsageError, ingest
from pagemill.pipeline.intake import s3
from pagemill.pipeline.intake.inputs import files_in
from pagemill.pipeline.store import page_files
from pagemill.pipeline.store.blobs import Bucket
from pagemill.pipeline.store.files import Files
from pagemill.pipeline.store.page_files import PageKey
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.page import Page
from tests.documents import EXAMPLES, LAW, PREAMBLE, SENTENCES, from_text
from tests.servers import answers, free_port, kill_tree, s3_server, until

CONTRACTS, SCANS = 120, 24


@pytest.fixture(scope="module")
def bucket(tmp_path_factory):
    flag = tmp_path_factory.mktemp("s3") / "outage"
    with s3_server(flag) as url, pytest.MonkeyPatch.context() as patch:
        credentials = dict.fromkeys(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"], "test")
        for name, value in (credentials | {"AWS_ENDPOINT_URL": url, "AWS_EC2_METADATA_DISABLED": "true"}).items():
            patch.setenv(name, value)
        s3.filesystem().mkdir("deals")
        for number in range(CONTRACTS):
            text = PREAMBLE + "\n\n".join([f"Reference {number}.", *SENTENCES * 25]) + LAW
            s3.filesystem().pipe_file(f"deals/in/{number % 7}/{number:03}.pdf", from_text(text).tobytes(deflate=True))
        for number in range(SCANS):
            s3.filesystem().pipe_file(
                f"deals/in/{number % 7}/scan {number}.pdf", make.scanned(Invoice(number).pdf()).tobytes()
            )
        s3.filesystem().pipe_file("deals/in/empty.pdf", b"")
        s3.filesystem().pipe_file("deals/inbox.pdf", b"not under the prefix")
        yield flag


@pytest.fixture(scope="module")
def nodes(bucket):
    """The head has no cores, and one worker declares a GPU that is not there."""
    port = free_port()
    head = {"num_cpus": 0, "include_dashboard": True, "dashboard_host": "127.0.0.1", "dashboard_port": port}
    head["dashboard_agent_listen_port"] = free_port()  # another test's Ray may hold the usual one
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
        cluster = Cluster(initialize_head=True, head_node_args=head | {"object_store_memory": 10**8})
        doomed, _ = (cluster.add_node(num_cpus=1, num_gpus=gpus, object_store_memory=10**8) for gpus in (0, 1))
        yield SimpleNamespace(
            cluster=cluster, doomed=doomed, address=cluster.address, dashboard=f"http://127.0.0.1:{port}"
        )
        ray.shutdown()
        cluster.shutdown()


def comparable(store):
    return [
        record.model_dump(exclude={"sources": {"__all__": {"received_at"}}})
        for record in Store(store).records(everything=True)
    ]


def pages_read(store):
    time.sleep(0.5)  # opening the store is costly, and would take the job's cores
    try:
        return sum(Store(store).status().pages.values())
    except UsageError:
        return 0


def test_listings_come_in_pages_and_take_prefixes_and_patterns(bucket, monkeypatch):
    call = s3.filesystem().call_s3
    monkeypatch.setattr(
        s3.filesystem(), "call_s3", lambda *arguments, **request: call(*arguments, MaxKeys=50, **request)
    )

    def count(prefix):
        return len(list(files_in([prefix], "s3://deals/store")))

    assert [count("s3://deals/in"), count("s3://deals/in/*/scan*"), count("s3://deals/inbox.pdf")] == [
        CONTRACTS + SCANS + 1,
        SCANS,
        1,
    ]
    with pytest.raises(UsageError, match="cannot be listed"):
        count("s3://no-such-bucket/")


def test_a_store_on_s3_remembers_its_catalog_but_not_the_password(bucket, postgres):
    with pytest.raises(UsageError, match="needs a PostgreSQL catalog"):
        ingest("s3://deals/in/0/000.pdf", "s3://deals/small")
    settings = Settings(catalog=postgres.new_database())
    ingest("s3://deals/in/0/000.pdf", "s3://deals/small", settings=settings)

    opened = Store("s3://deals/small")
    assert opened.record("000.pdf").sources[0].uri == "s3://deals/in/0/000.pdf"
    assert opened.picture("000.pdf").width > 500
    assert b"hunter2" not in s3.filesystem().cat_file("deals/small/catalog.url")
    with pytest.raises(UsageError, match="another store"):
        ingest("s3://deals/in/0/000.pdf", "s3://deals/other", settings=settings)
    assert opened.delete("000.pdf") == 1
    assert s3.filesystem().find("deals/small") == ["deals/small/catalog.url"]


def test_an_original_is_fetched_once_by_all_the_workers_of_a_node(bucket, monkeypatch):
    downloads = []
    download = s3.download
    monkeypatch.setattr(s3, "download", lambda *arguments: downloads.append(download(*arguments)))
    workers = [Bucket("s3://deals/in") for _ in range(4)]
    with ThreadPoolExecutor() as threads:
        copies = list(threads.map(lambda worker: worker.local("0/000.pdf"), workers))

    assert len(downloads) == 1
    assert {copy.read_bytes() for copy in copies} == {s3.filesystem().cat_file("deals/in/0/000.pdf")}


def test_a_reader_gets_its_pages_from_a_piece_that_a_deletion_rewrites_meanwhile(bucket, monkeypatch):
    files = Files("s3://deals/rewritten")
    pages = {PageKey(key, 1): Page(1, "read", "native", "text_layer", text=key * 999) for key in "ab"}
    files.write_piece("piece_reader.parquet", pages)
    may_hold = page_files._may_hold

    def after_the_footer(*arguments):
        monkeypatch.undo()
        Files(files.location).erase_pages(["a"], ["piece_reader.parquet"])
        return may_hold(*arguments)

    monkeypatch.setattr(page_files, "_may_hold", after_the_footer)
    read = files.read_pages(Document("b", "b.pdf", file_key="b"), {1: "piece_reader.parquet"}, text_only=True)

    assert [page.text for page in read.pages] == ["b" * 999]


def test_local_files_reach_remote_workers(nodes, postgres):
    settings = Settings(catalog=postgres.new_database())
    summary = ingest(EXAMPLES / "contracts", "s3://deals/gpu", address=nodes.address, settings=settings, schema="none")

    assert (summary.statuses.total(), summary.ok, summary.scans) == (4, True, 2)


def test_after_every_kind_of_failure_the_records_equal_those_of_an_undisturbed_run(nodes, bucket, postgres, command):
    options = ["s3://deals/in/", "--cores", "2", "--gpus", "0", "--catalog"]
    calm = command(
        "submit", *options, postgres.new_database(), "--store", "s3://deals/calm", "--address", nodes.dashboard
    )
    assert (calm.returncode, "empty.pdf: The file is empty" in calm.stderr) == (1, True), calm.stderr
    assert command("job", "status", calm.stdout.strip(), "--address", nodes.dashboard).stdout == "FAILED\n"
    assert "Pages read" in command("job", "logs", calm.stdout.strip(), "--address", nodes.dashboard).stdout

    store, total = "s3://deals/stormy", pages_read("s3://deals/calm")
    line = [
        sys.executable,
        "-m",
        "pagemill",
        "ingest",
        *options,
        postgres.new_database(),
        "--store",
        store,
        "--address",
        nodes.address,
    ]
    driver = subprocess.Popen(line)
    try:
        until(lambda: pages_read(store) > 0.05 * total)
        next(
            one for one in psutil.Process().children(recursive=True) if "ray::MapWorker" in " ".join(one.cmdline())
        ).kill()
        nodes.cluster.remove_node(nodes.doomed, allow_graceful=False)
        until(lambda: pages_read(store) > 0.2 * total)
        bucket.touch()
        postgres.stop()
        time.sleep(4)
        bucket.unlink()
        postgres.start()
        before = pages_read(store)
        until(lambda: pages_read(store) > before)
        assert driver.poll() is None
    finally:
        kill_tree(driver)
    assert sum(Store(store).status().documents.values()) < CONTRACTS + SCANS

    assert subprocess.run(line, timeout=300).returncode == 1
    assert len(comparable(store)) == CONTRACTS + SCANS + 1
    assert comparable(store) == comparable("s3://deals/calm")


def test_serve_deploy_takes_the_shipped_config_and_a_bulk_job_can_use_its_models(nodes, command, tmp_path):
    port, store = free_port(), tmp_path / "store"
    config = (
        (EXAMPLES.parent / "serve.yaml")
        .read_text()
        .replace("8000", str(port))
        .replace("s3://YOUR-BUCKET/store", str(store))
    )
    (tmp_path / "serve.yaml").write_text(config.replace("# gpus: 1", "gpus: 0").replace("# cores: 64", "cores: 1"))
    token = command("token", "create", "--role", "admin", "--store", store).stdout.strip()
    serve = os.path.join(os.path.dirname(sys.executable), "serve")
    subprocess.run(
        [serve, "deploy", tmp_path / "serve.yaml", "--address", nodes.dashboard], check=True, capture_output=True
    )
    until(lambda: answers(f"http://127.0.0.1:{port}/health"), 180)

    done = command("ingest", EXAMPLES / "invoices", "--store", store, "--address", nodes.address, "--served")
    assert done.returncode == 0, done.stderr
    listed = requests.get(f"http://127.0.0.1:{port}/documents", headers={"Authorization": f"Bearer {token}"}).json()
    assert sorted(one["status"] for one in listed) == ["accepted", "accepted", "needs_review"]
