"""Posting to a receiver that books whatever it is sent, however often."""

import json
import shutil
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from examples.billing import Invoice
from pagemill import Store, ingest
from tests.documents import EXAMPLES, saved

NUMBERS = ["2026-4101", "2026-4102", "2026-4103"]


@pytest.fixture(scope="module")
def inbox(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inbox")
    invoices = [Invoice(1), Invoice(2), Invoice(3), Invoice(4, misprints={"total": "1.00"})]
    paths = [saved(invoice.pdf(), folder / f"{invoice.seed}.pdf") for invoice in invoices]
    ingest([*paths, EXAMPLES / "contracts" / "supply-agreement.pdf"], folder / "store")
    return folder / "store"


@pytest.fixture
def store(inbox, tmp_path):
    return shutil.copytree(inbox, tmp_path / "store")


@pytest.fixture
def receiver():
    """`trouble` is called with `book` for each post, and returns the status."""
    state = SimpleNamespace(booked=[], trouble=None, can_look_up=True)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            record = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            entry = self.headers["Idempotency-Key"], record["fields"]["invoice_number"]["value"]
            trouble, state.trouble = state.trouble, None
            self.reply(trouble(lambda: state.booked.append(entry)) if trouble else state.booked.append(entry) or 201)

        def do_GET(self):
            self.reply(405 if not state.can_look_up else 200 if self.path.split("/")[-1] in dict(state.booked) else 404)

        def reply(self, status):
            self.send_response(status or 200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # the sender is gone, as intended
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        state.url = f"http://127.0.0.1:{server.server_port}/invoices"
        state.numbers = lambda: sorted(number for _, number in state.booked)
        yield state
        server.shutdown()


def test_only_accepted_invoices_are_posted_and_never_twice(store, receiver):
    assert [Store(store).post(receiver.url) for _ in range(2)] == [{"booked": 3}] * 2
    assert receiver.numbers() == NUMBERS


@pytest.mark.parametrize("moment", ["before", "during", "after"])
def test_each_is_booked_once_whenever_the_sender_is_killed(store, receiver, moment):
    def kill(book):
        if moment == "after":
            book()
        sender.kill()
        if moment == "during":
            time.sleep(0.5)
            book()

    receiver.trouble = kill
    sender = subprocess.Popen([sys.executable, "-m", "pagemill", "post", "--store", store, "--webhook", receiver.url])
    assert sender.wait(60) == -9

    assert Store(store).post(receiver.url, settle=2) == {"booked": 3}
    assert receiver.numbers() == NUMBERS


@pytest.mark.parametrize(
    "trouble", [lambda book: (time.sleep(1), book())[1], lambda book: time.sleep(1), lambda book: book() or 500]
)
def test_each_is_booked_once_when_the_receiver_times_out_or_fails(store, receiver, trouble):
    receiver.trouble = trouble

    assert Store(store).post(receiver.url, seconds=0.5, settle=2.5) == {"booked": 3}
    assert receiver.numbers() == NUMBERS


def test_an_outcome_that_cannot_be_reconciled_is_never_sent_again(store, receiver, command):
    receiver.trouble, receiver.can_look_up = lambda book: book() or 503, False
    done = command("post", "--store", store, "--webhook", receiver.url, "--settle", 0, "--json")

    assert (done.returncode, json.loads(done.stdout), receiver.numbers()) == (1, {"unknown": 1, "booked": 2}, NUMBERS)


def test_a_refusal_is_reported_and_tried_again_by_the_next_run(store, receiver):
    receiver.trouble = lambda book: 422

    assert [Store(store).post(receiver.url) for _ in range(2)] == [{"refused": 1, "booked": 2}, {"booked": 3}]


def test_an_invoice_that_was_booked_and_deleted_is_not_booked_again_from_another_copy(store, receiver, tmp_path):
    Store(store).post(receiver.url)
    Store(store).delete("1.pdf")
    ingest(saved(Invoice(1).pdf(), tmp_path / "again.pdf"), store)

    assert Store(store).post(receiver.url) == {"booked": 3, "already_booked": 1}
    assert receiver.numbers() == NUMBERS
