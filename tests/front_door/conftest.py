import json
import tarfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.servers import Handler, stand_in


@pytest.fixture
def old_store(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "old_stores" / "0001.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    return tmp_path / "old" / "store"


@pytest.fixture
def receiver():
    """`trouble` is called with `book` for each post, and returns the status."""
    state = SimpleNamespace(booked=[], bodies=[], keys=[], trouble=None, can_look_up=True)

    class Receiver(Handler):
        def do_POST(self):
            record = json.loads(self.body())
            key = self.headers["Idempotency-Key"]
            state.bodies.append(record)
            state.keys.append(key)

            def book():
                state.booked.append((key.strip('"'), record["fields"]["invoice_number"]["value"]))

            trouble, state.trouble = state.trouble, None
            status = trouble(book) if trouble else book()
            with suppress(ConnectionError):  # the sender may be gone, as the trouble intended
                self.reply(status or 201)

        def do_GET(self):
            is_booked = self.path.rpartition("/")[2] in dict(state.booked)
            status = 200 if is_booked else 404
            self.reply(status if state.can_look_up else 405)

    with stand_in(Receiver) as url:
        state.url = f"{url}/invoices"
        state.numbers = lambda: sorted(number for _, number in state.booked)
        yield state
