"""Drafts, claims and conflicts between reviewers, over HTTP and on both databases."""

from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from sqlalchemy import func, select

from examples.billing import Invoice
from pagemill.pipeline.store.sql import writing
from pagemill.pipeline.store.tables import claims, drafts
from tests.documents import joined
from tests.serve.test_review import misprinted


@pytest.fixture
def other(user, new_user):
    return new_user(user.tenant, "reviewer")


def on(record, action):
    return f"/extractions/{record['document_id']}/{action}"


def next_for(who, **passed):
    answer = who.call("POST", "/review/next", json=passed).json()
    return answer | {"id": answer["opened"] and answer["opened"]["record"]["document_id"]}


def at_once(*calls):
    with ThreadPoolExecutor() as threads:
        return list(threads.map(lambda call: call(), calls))


def test_a_draft_is_its_reviewers_alone_need_not_be_valid_and_goes_with_its_document(api, user, other):
    record = user.upload(misprinted())
    draft = {"expected_revision": 1, "corrections": {"total": "12,3,"}, "view": {"field": "total"}}
    saved = other.call("PUT", on(record, "draft"), json=draft).json()
    opened = other.get(on(record, "review"))

    assert [error["field"] for error in saved["check"]["errors"]] == ["total"]
    assert (opened["draft"]["corrections"]["total"]["value"], opened["draft"]["view"]) == ("12,3,", {"field": "total"})
    assert [user.get(on(record, "review"))[key] for key in ("draft", "also_edited_by")] == [None, ["reviewer"]]

    user.call("DELETE", f"/documents/{record['document_id']}")
    with api.storage.engine.connect() as connection:
        left = [select(func.count()).where(table.c.document_id == record["document_id"]) for table in (drafts, claims)]
        assert list(map(connection.scalar, left)) == [0, 0]


def test_two_reviewers_get_different_records_and_what_is_claimed_or_skipped_is_counted(api, user, other):
    for seed in (1, 2):
        user.upload(misprinted(seed))
    mine, theirs = at_once(lambda: next_for(user), lambda: next_for(other))
    assert None not in (mine["id"], theirs["id"]) and mine["id"] != theirs["id"]
    assert next_for(user)["id"] == mine["id"]

    last = next_for(user, skipped=[mine["id"]])
    assert (last["id"], last["count"], last["claimed"], last["skipped"]) == (None, 2, 1, 1)
    assert next_for(other, loaded=[theirs["id"]])["id"] == mine["id"]
    pages = [user.get("/review/queue", limit=1, offset=offset)["items"] for offset in range(3)]
    assert [[item["claimed_by"] for item in page] for page in pages] == [["reviewer"], ["reviewer"], []]

    with writing(api.storage.engine) as connection:
        connection.execute(claims.update().values(expires_at=datetime.now(UTC)))
    assert next_for(user)["id"] is not None


def test_a_claim_says_who_holds_it_and_can_be_taken_over(user, other):
    record = user.upload(misprinted())
    other.call("PUT", on(record, "claim"))
    refused = user.call("PUT", on(record, "claim")).json()
    user.call("PUT", on(record, "claim"), params={"take_over": True})

    assert (refused["by"], refused["is_yours"]) == ("reviewer", False)
    assert other.get(on(record, "review"))["claim"]["by"] == "admin"


def test_edits_to_different_fields_both_stand(user, other):
    record = user.upload(misprinted())
    answers = at_once(
        lambda: user.review(record, corrections={"po_number": "7"}, merge=True),
        lambda: other.review(record, corrections={"buyer_name": "Quay Ltd"}, merge=True),
    )
    fields = user.get(f"/documents/{record['document_id']}")["fields"]

    assert [answer.status_code for answer in answers] == [200, 200]
    assert (fields["po_number"]["value"], fields["buyer_name"]["value"]) == ("7", "Quay Ltd")


def test_a_conflict_on_one_field_gives_both_values_and_keeps_the_losers_edits(user, other):
    record = user.upload(misprinted())
    user.review(record, corrections={"po_number": "7"}, decision="keep_in_review")
    corrections = {"po_number": "8", "buyer_name": "Quay Ltd"}
    answer = other.review(record, corrections=corrections, merge=True)
    (conflict,) = answer.json()["conflicts"]

    assert (answer.status_code, conflict["yours"]["value"], conflict["theirs"]["value"]) == (409, "8", "7")
    assert list(other.get(on(record, "review"))["draft"]["corrections"]) == list(corrections)
    assert other.review(answer.json()["record"], corrections=corrections).json()["status"] == "accepted"
    assert other.get(on(record, "review"))["draft"] is None


def test_no_merge_turns_anothers_decision_round_or_confirms_a_value_that_has_changed(user, other):
    record = user.upload(misprinted())
    user.review(record, corrections={"total": "5"}, decision="reject")

    assert other.review(record, merge=True).json()["message"] == "admin has rejected it meanwhile."
    assert other.review(record, confirmed=["total"], decision="reject", merge=True).status_code == 409


def test_a_repeated_request_decides_once(user):
    record = user.upload(misprinted())
    answers = at_once(*[lambda: user.review(record, merge=True, request_id="k1")] * 2)
    assert [answer.json()["revision"] for answer in answers] == [2, 2]

    undone = [user.call("POST", on(record, "undo"), json={"expected_revision": 2}).status_code for _ in range(2)]
    assert undone == [200, 409]
    assert user.review(record, merge=True, request_id="k1").json()["status"] == "needs_review"


def test_a_part_that_was_cut_away_meanwhile_takes_no_decision(user, other):
    file = user.upload(joined(*(Invoice(seed).pdf() for seed in (1, 2, 3))))
    part = user.get(f"/documents/{file['parts'][1]}")
    cut = user.call("POST", on(part, "split"), json={"expected_revision": 1, "starts": [3]}).json()
    receipt = user.call("POST", on(cut[0], "kind"), json={"expected_revision": 1, "kind": "receipt"}).json()
    refused = other.review(part, merge=True)

    assert (refused.status_code, refused.json()["code"]) == (409, "withdrawn")
    assert [(one["page_count"], one["kind"]) for one in other.get(on(part, "review"))["file"]["parts"]] == [
        (2, receipt["schema"]),
        (1, "invoice"),
    ]


def patched(who, record, revision=1, at=1, reconciled=None, **corrections):
    draft = {"expected_revision": revision, "corrections": corrections, "changed_at": dict.fromkeys(corrections, at)}
    params = {"reconciled": reconciled} if reconciled else {}
    return who.call("PATCH", on(record, "draft"), json=draft, params=params).json()


def drafted(opened):
    return {name: correction["value"] for name, correction in opened["draft"]["corrections"].items()}


def test_drafts_from_two_tabs_merge_by_field_in_whatever_order_they_arrive(user):
    record = user.upload(misprinted())
    patched(user, record, at=5, po_number="newer")
    assert drafted(patched(user, record, at=4, po_number="older", total="1")) == {"po_number": "newer", "total": "1"}

    user.call("PATCH", on(record, "draft"), json={"expected_revision": 1, "changed_at": {"total": 6}})
    assert drafted(patched(user, record, at=4, total="1")) == {"po_number": "newer"}


def test_the_queue_shows_a_draft_only_until_its_last_edit_is_taken_back(user):
    record = user.upload(misprinted())
    patched(user, record, at=1, total="1")
    assert [item["has_draft"] for item in user.get("/review/queue")["items"]] == [True]

    user.call("PATCH", on(record, "draft"), json={"expected_revision": 1, "changed_at": {"total": 2}})
    assert [item["has_draft"] for item in user.get("/review/queue")["items"]] == [False]


def test_a_draft_follows_the_record_unless_even_a_half_typed_value_is_in_conflict(user, other):
    record = user.upload(misprinted())
    other.review(record, corrections={"total": "5"}, decision="keep_in_review")
    assert patched(user, record, po_number="7")["draft"]["expected_revision"] == 2

    disputed = patched(user, record, total="12,3,")
    assert (disputed["draft"]["expected_revision"], len(disputed["check"]["conflict"]["conflicts"])) == (1, 1)
    assert patched(user, record, reconciled=2)["check"]["conflict"] is None


def test_a_list_that_is_kept_against_anothers_has_the_rows_that_its_reviewer_saw(user, other):
    record = user.upload(misprinted())
    rows = record["fields"]["line_items"]["value"]
    theirs = [{"@row": 1, "quantity": "99"}, {"@row": 2}]
    other.review(record, corrections={"line_items": theirs}, decision="keep_in_review")
    kept = patched(user, record, reconciled=2, line_items=[{"@row": 0}, {"@row": 1, "description": "Ink"}])

    restored, changed = kept["check"]["record"]["fields"]["line_items"]["value"]
    assert (restored, changed) == (rows[0] | {"adjustment": None}, rows[1] | {"description": "Ink"})
