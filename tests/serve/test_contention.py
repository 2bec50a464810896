"""Uploads beside other tenants' uploads, and beside deletions."""

import threading

from pagemill.pipeline.jobs.worker import Worker
from pagemill.pipeline.store.files import Files
from tests.documents import from_text
from tests.servers import until


def test_a_second_tenants_upload_does_not_wait_for_all_of_the_firsts(api, new_user, monkeypatch):
    first, second = new_user(), new_user()
    all_sent = threading.Event()
    tenants = []
    run = Worker.run

    def one_task_at_a_time(worker, batch, should_stop):
        all_sent.wait(60)
        tenants.extend(task.tenant for task in batch[:1])
        return run(worker, batch, lambda: True)

    monkeypatch.setattr(Worker, "run", one_task_at_a_time)
    flood = [first.send(from_text(f"note {number}"), document_family="none").json() for number in range(5)]
    single = second.send(from_text("note"), document_family="none").json()
    until(lambda: any(api.service.dispatcher._pools.queue.seconds(second.tenant).values()))
    all_sent.set()
    second.finished(single)
    for accepted in flood:
        first.finished(accepted)

    assert second.tenant in tenants[:3]


def test_an_upload_keeps_its_bytes_though_they_are_deleted_as_it_arrives(user, monkeypatch):
    content = from_text("the same bytes").tobytes()
    record = user.upload(content, document_family="none")
    keep = Files.keep_original

    def then_deleted(*arguments):
        kept = keep(*arguments)
        monkeypatch.undo()
        assert user.call("DELETE", f"/documents/{record['document_id']}").is_success
        return kept

    monkeypatch.setattr(Files, "keep_original", then_deleted)

    assert user.upload(content, document_family="none")["status"] == "accepted"
