"""What the one who uploads is told: of a repeat, of a broken new version, and of a file that will never be read."""

import io

import pytest

from examples.billing import Invoice
from pagemill.pipeline.doctypes.contract.document_type import Contract
from tests.documents import LAW, PREAMBLE, from_text, joined, zipped
from tests.servers import until


def settled(user):
    def listed():
        rows = user.get("/documents")
        return all("processing" not in (row["status"], row["newest_status"]) for row in rows) and rows

    return until(listed, 30)


def test_every_kind_of_upload_comes_to_an_end_and_so_does_its_repeat(user):
    bill = Invoice(1).pdf().tobytes()
    uploads = {
        "stack.pdf": (joined(Invoice(2).pdf(), Invoice(3, "de").pdf()).tobytes(), "split"),
        "some.zip": (zipped({"bill.pdf": bill, "broken.pdf": b"%PDF-1.7 no", "empty.pdf": b""}), "split"),
        "same.zip": (zipped({"again.pdf": bill, "nested.pdf": zipped({"bill.pdf": bill})}), "split"),
        "empty.zip": (zipped({}), "rejected"),
        "cut.zip": (zipped({"bill.pdf": bill})[:-30], "rejected"),
        "empty.pdf": (b"", "rejected"),
    }
    for name, (content, status) in uploads.items():
        answers = [user.send(content, name=name).json() for _ in range(2)]
        assert [user.finished(answer)["status"] for answer in answers] == [status, status], name
        assert settled(user)


def test_a_document_whose_job_is_gone_has_failed_until_it_is_uploaded_again(api, user):
    content = from_text(PREAMBLE).tobytes()
    left = api.storage.files.keep_original(user.tenant, "left.pdf", lambda: io.BytesIO(content), 10**6).document
    with api.storage.transaction() as tx:
        tx.documents.add(left, user.tenant)
    record = user.get(f"/documents/{left.document_id}")

    assert (record["status"], record["issues"][0]["code"]) == ("failed", "job_stopped")
    assert [row["status"] for row in user.get("/documents")] == ["failed"]
    assert user.upload(content)["coverage"]["page_count"] == 1


def test_a_repeated_upload_says_so_and_names_the_first(user):
    content = from_text(PREAMBLE).tobytes()
    first, second = (user.send(content, name=name).json() for name in ("first.pdf", "second.pdf"))

    assert [(answer["name"], answer["is_repeat"]) for answer in (first, second)] == [
        ("first.pdf", False),
        ("first.pdf", True),
    ]


def test_going_back_to_an_earlier_versions_bytes_is_no_repeat(user):
    first, second = (from_text(text).tobytes() for text in ("one", "two"))
    path = f"/documents/{user.upload(first)['document_id']}/versions"
    user.upload(second, path)

    assert [user.send(first, path).json()["is_repeat"] for _ in range(2)] == [False, True]


@pytest.mark.parametrize("fault", ["rejected", "failed"])
def test_a_broken_new_version_does_not_hide_the_good_one(user, fault, monkeypatch):
    good = user.upload(from_text(PREAMBLE + LAW))
    path = f"/documents/{good['document_id']}"
    with monkeypatch.context() as patch:
        patch.setattr(Contract, "read", lambda *_: 1 / 0)
        broken = user.upload(
            b"%PDF-1.7 no" if fault == "rejected" else from_text(PREAMBLE),
            f"{path}/versions",
            document_family="contract",
        )
    (listed,) = user.get("/documents")

    assert (broken["version"], broken["status"]) == (2, fault)
    assert (listed["version"], listed["newest_version"], listed["newest_status"]) == (1, 2, fault)
    assert user.get(path) == good
    assert [hit["version"] for hit in user.get("/search", q="york")] == [1]
    assert [row["version"] for row in user.get("/records")["rows"]] == [1]
    assert user.upload(from_text(PREAMBLE + "Mended." + LAW), f"{path}/versions") == user.get(path)
