"""Posting to a receiver that books whatever it is sent, however often."""

import json
import shutil
import subprocess
import sys
import time

import pytest

from examples.billing import Invoice
from pagemill import Store
from tests.documents import EXAMPLES, saved
from tests.stores import ingest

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
