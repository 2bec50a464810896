import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func

from examples.billing import Invoice
from pagemill import Settings, Store, reextract
from pagemill.pipeline.review.dashboard import has_jumped
from pagemill.pipeline.store.sql import writing
from pagemill.pipeline.store.statistics import VendorCounts
from pagemill.pipeline.store.tables import documents, records
from tests.documents import EXAMPLES, LAW, PREAMBLE, from_text


def blocking(record):
    return [issue["code"] for issue in record["issues"] if issue["blocking"]]


def misprinted(seed=1, total="9999.00"):
    return Invoice(seed, misprints={"total": total}).pdf()


def test_a_correction_is_validated_again_and_makes_a_new_revision(user):
    record = user.upload(misprinted())
    assert user.get(f"/extractions/{record['document_id']}/review")["flagged"] == ["subtotal", "tax", "total"]

    still_wrong = user.review(record, corrections={"total": "1.234,50"}).json()
    assert (still_wrong["revision"], blocking(still_wrong)) == (2, ["totals_mismatch"] * 3)
    assert still_wrong["fields"]["total"]["value"] == {"amount": "1234.50", "currency": "GBP"}

    right = user.review(still_wrong, corrections={"total": {"amount": str(Invoice(1).total), "currency": "GBP"}}).json()
    assert (right["revision"], right["status"], right["review"]["by"], user.get("/review/queue")["count"]) == (
        3,
        "accepted",
        "admin",
        0,
    )


def test_a_reviewer_can_overrule_a_check_that_they_were_shown(user):
    revised = user.review(user.upload(misprinted()), decision="accept").json()

    assert (revised["status"], [issue["code"] for issue in revised["issues"]][:1]) == ("accepted", ["totals_mismatch"])


def test_an_unclear_field_holds_the_record_until_the_reviewer_has_dealt_with_it(user):
    record = user.upload(
        from_text("SERVICES AGREEMENT\n\nThis Agreement is made on 03/04/2026 between Alder Ltd and Birch Ltd.")
    )
    assert record["fields"]["agreement_date"]["status"] == "ambiguous"
    assert (
        "03/04/2026"
        in user.get(f"/extractions/{record['document_id']}/review")["surroundings"]["agreement_date"]["clause"]
    )

    ignored = user.review(record).json()
    chosen = user.review(ignored, corrections={"agreement_date": "3 April 2026"}).json()
    assert (ignored["status"], chosen["status"]) == ("needs_review", "accepted")
    assert "03/04/2026" in chosen["fields"]["agreement_date"]["evidence"][0]["quotation"]


def test_what_is_worked_out_from_a_field_follows_its_correction(user):
    record = user.upload((EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes())
    revised = user.review(record, corrections={"renewal_notice": "1 day"}).json()["fields"]

    assert datetime.fromisoformat(revised["expiration_date"]["value"]) - datetime.fromisoformat(
        revised["notice_deadline"]["value"]
    ) == timedelta(1)


@pytest.mark.parametrize(
    "body",
    [
        {"corrections": {"totl": "1"}},
        {"corrections": {"total": "a lot"}},
        {"corrections": {"total": "1.234"}},
        {"corrections": {"invoice_date": "03/04/2026"}},
        {"corrections": {"line_items": [{"description": "no amount"}]}},
        {"corrections": {"total": "5.00"}, "evidence": {"total": [{"page": 1, "quotation": "never printed"}]}},
        {"decision": "maybe"},
    ],
)
def test_a_bad_correction_is_refused_and_changes_nothing(user, body):
    record = user.upload(misprinted())

    assert user.review(record, **body).status_code == 422
    assert user.get(f"/documents/{record['document_id']}") == record


def test_two_reviewers_never_overwrite_each_other(user, new_user):
    record, other = user.upload(misprinted()), new_user(user.tenant, "reviewer")
    with ThreadPoolExecutor() as threads:
        answers = list(
            threads.map(
                lambda who: who.review(record, corrections={"po_number": who.headers["Authorization"][-6:]}),
                [user, other],
            )
        )

    assert sorted(answer.status_code for answer in answers) == [200, 409]
    assert len(user.get(f"/documents/{record['document_id']}/history")["decisions"]) == 1


def test_no_job_overwrites_a_correction_and_labels_score_the_record_from_before_it(api, user, tmp_path):
    record, store = user.upload(from_text(PREAMBLE + LAW)), api.folder / "store"
    user.review(record, corrections={"governing_law": "Ohio", "term": None}, confirmed=["parties"])
    reextract(store, tenant=user.tenant, settings=Settings(policy={"max_error": 0.01}))
    assert user.get(f"/documents/{record['document_id']}")["revision"] == 2
    reextract(store, tenant=user.tenant, schema=EXAMPLES / "vendor-review.yaml")

    opened = Store(store, user.tenant)
    assert (opened.record("a.pdf").revision, opened.record("a.pdf").value("governing_law")) == (3, "Ohio")
    with (tmp_path / "labels.jsonl").open("wb") as file:
        opened.export("labels", file)
    assert set(json.loads((tmp_path / "labels.jsonl").read_text())["fields"]) == {"governing_law", "term", "parties"}
    scores = opened.evaluate(tmp_path / "labels.jsonl").by_field
    assert (scores["governing_law"].f1, scores["parties"].f1) == (0, 100)


def test_a_correction_teaches_where_a_vendor_puts_a_field_to_that_tenant_alone(user, new_user):
    def with_booking_code(seed):
        document = Invoice(seed).pdf()
        document[0].insert_text((60, 260), f"Lagerzeichen QX{seed}7731")
        return document

    first = user.upload(with_booking_code(1))
    assert first["fields"]["po_number"]["status"] == "not_found"
    user.review(first, corrections={"po_number": {"evidence": {"page": 1, "quotation": "QX17731"}}})

    assert [who.upload(with_booking_code(2))["fields"]["po_number"]["value"] for who in (user, new_user())] == [
        "QX27731",
        None,
    ]


def test_a_correction_that_makes_a_duplicate_is_caught(user):
    first, second = user.upload(Invoice(1).pdf()), user.upload(misprinted())
    revised = user.review(second, corrections={"total": str(Invoice(1).total)}).json()

    assert (blocking(revised), revised["links"]) == (
        ["duplicate"],
        [{"relation": "duplicate_of", "document_id": first["document_id"]}],
    )
    assert user.review(revised, decision="reject").json()["status"] == "rejected"


def test_no_job_takes_back_a_reviewers_rejection(api, user):
    record = user.review(user.upload(from_text(PREAMBLE + LAW)), decision="reject").json()
    reextract(api.folder / "store", tenant=user.tenant, schema="invoice")

    assert user.get(f"/documents/{record['document_id']}") == record


def test_the_queue_goes_by_money_and_its_top_band_shows_when_it_is_late(api, user):
    for seed, total in enumerate(["5000.00", "90000.00", "7000.00"]):
        user.upload(misprinted(seed, total), name=total)
    queue = user.get("/review/queue")
    assert [(item["name"], item["band"], item["is_late"]) for item in queue["items"]] == [
        ("90000.00", "urgent", False),
        ("7000.00", "normal", False),
        ("5000.00", "normal", False),
    ]

    with writing(api.storage.engine) as connection:
        connection.execute(
            documents.update().filter_by(tenant=user.tenant).values(published_at=datetime.now(UTC) - timedelta(hours=5))
        )
    assert (user.get("/review/queue")["late"], user.get("/review/queue")["items"][0]["is_late"]) == (1, True)


def test_the_dashboard_counts_reviews_and_errors_that_the_audit_found(api, user):
    audited, held = user.upload(Invoice(2).pdf()), user.upload(misprinted())
    with writing(api.storage.engine) as connection:
        sampled = func.replace(records.c.body, '"audit":false', '"audit":true')
        connection.execute(records.update().filter_by(document_id=audited["document_id"]).values(body=sampled))
    user.review(audited, corrections={"due_date": None}, seconds=20)
    user.review(held, seconds=40)

    figures = user.get("/dashboard")
    assert figures["kinds"] == [{"kind": "invoice", "documents": 2, "sent_to_review": 1, "accepted": 2}]
    assert (figures["median_review_seconds"], figures["audited"], figures["escaped_errors"]) == (30, 1, 1)
    assert figures["cost_per_accepted_record"] == pytest.approx(40 / 60 / 2, rel=0.01)


def test_a_vendors_correction_rate_warns_only_when_it_has_plainly_jumped():
    assert [
        has_jumped(VendorCounts("", *counts))
        for counts in [(6, 10, 2, 100), (1, 10, 2, 100), (3, 10, 25, 100), (5, 5, 0, 0)]
    ] == [
        True,
        False,
        False,
        False,
    ]
