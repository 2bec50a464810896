import io
import json
from datetime import date, timedelta

import pymupdf
import pytest
from PIL import Image

from examples import make
from examples.billing import Invoice
from pagemill.serve import dispatcher
from tests.documents import LAW, PREAMBLE, SENTENCES, from_text, page_with, saved
from tests.e_invoices import ubl
from tests.servers import until

ROLES = ["reader", "submitter", "reviewer", "admin"]


def test_every_route_refuses_no_token_a_low_role_and_another_tenant(api, user, new_user):
    record = user.upload(
        Invoice(1, misprints={"total": "1.00", "vendor_name": "Zyzzyva Ltd"}).pdf(), name="zyzzyva.pdf"
    )
    user.review(record, confirmed=["vendor_name"], decision="keep_in_review")
    places = {"document_id": record["document_id"], "version": 1, "page": 1, "token_id": user.get("/me")["token_id"]}
    stranger, lower = new_user(), {role: new_user(user.tenant, role) for role in ROLES}
    routes = [
        (method, path, route)
        for path, methods in api.client.get("/openapi.json").json()["paths"].items()
        for method, route in methods.items()
    ]
    assert len(routes) > 20

    for method, path, route in routes:
        if path == "/health":
            continue
        (role,), url = route["security"][0]["HTTPBearer"], path.format(**places)
        request = (
            {"params": {"q": "zyzzyva", "bbox": "1,1,99,99"}}
            if method != "post"
            else {"json": {"expected_revision": 2}}
        )
        for headers in ({}, {"Authorization": "Bearer pm_wrong"}):
            assert api.client.request(method, url, headers=headers, **request).status_code == 401, path
        for low in ROLES[: ROLES.index(role)]:
            assert lower[low].call(method, url, **request).status_code == 403, path
        foreign = stranger.call(method, url, **request)
        assert foreign.status_code == 404 or "{" not in path, path
        assert not any(
            secret in foreign.text.lower() for secret in ("zyzzyva", record["document_id"], places["token_id"])
        ), path
        if method == "get":
            assert lower[role].call(method, url, **request).status_code == 200, path
    assert stranger.send(from_text("exhibit"), amends=record["document_id"]).status_code == 404
    assert "/documents/{document_id}/history" in api.client.get("/docs").text


def test_a_token_is_stored_hashed_and_stops_working_when_revoked(api, user):
    made = user.call("POST", "/tokens", json={"role": "reader"}).json()
    secret = made["token"]
    assert api.client.get("/me", headers={"Authorization": f"Bearer {secret}"}).json()["role"] == "reader"
    user.call("DELETE", f"/tokens/{made['token_id']}")

    assert api.client.get("/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    with api.storage.engine.connect() as connection:
        assert secret[-64:] not in str(connection.exec_driver_sql("SELECT * FROM tokens").all())


def test_a_repeated_request_id_gets_the_first_answer(user):
    first, second = (
        user.send(from_text(text), request_id="r-1", metadata='{"matter": 7}').json() for text in ("one", "two")
    )

    assert first == second
    assert [source["metadata"] for source in user.finished(first)["sources"]] == [{"matter": 7}]
    assert len(user.get("/documents")) == 1


def test_a_full_queue_answers_429_and_loses_nothing_that_it_accepted(api, user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(dispatcher.Driver, "_waiting", lambda *_: [])
        responses = [user.send(from_text(f"text {number}"), document_family="none") for number in range(6)]
        assert (
            user.get("/documents/{document_id}/extractions/1".format(**responses[0].json()))["status"] == "processing"
        )
        assert user.call("DELETE", f"/documents/{responses[0].json()['document_id']}").status_code == 409

    assert ([one.status_code for one in responses], responses[-1].headers["Retry-After"]) == ([202] * 5 + [429], "10")
    assert [user.finished(one.json())["status"] for one in responses[:5]] == ["accepted"] * 5


@pytest.mark.parametrize(
    ("content", "data", "status"),
    [
        (bytes(1_000_001), {}, 413),
        (b"x", {"document_family": "/etc/hostname"}, 422),
        (b"x", {"metadata": "[1"}, 422),
        (b"x", {"famly": "none"}, 422),
    ],
    ids=["large", "family", "metadata", "misspelt"],
)
def test_a_bad_upload_is_refused_with_the_cause(user, content, data, status):
    response = user.send(content, **data)

    assert (response.status_code, set(response.json()), user.get("/documents")) == (status, {"code", "message"}, [])


def test_a_file_that_is_no_document_becomes_a_rejected_record(user):
    assert [issue["code"] for issue in user.upload(b"plain text")["issues"]] == ["unsupported_format"]


def test_a_scan_is_given_back_as_a_searchable_pdf_to_its_tenant_only(user, new_user):
    record = user.upload(make.scanned(page_with().parent))
    path = f"/documents/{record['document_id']}/pdf"

    assert pymupdf.open(stream=user.call("GET", path).content)[0].search_for(SENTENCES[0])
    assert new_user().call("GET", path).status_code == 404


def test_an_e_invoice_is_read_and_its_page_is_shown(user):
    record = user.upload(ubl())
    picture = user.call("GET", f"/documents/{record['document_id']}/pages/1/image")

    assert (record["status"], record["fields"]["total"]["value"]["amount"]) == ("accepted", "476.00")
    assert picture.headers["content-type"] == "image/jpeg"


def test_a_reference_reaches_only_the_places_allowed_for_the_tenant(api, user, new_user, tmp_path):
    inside, outside = (
        saved(from_text("in"), api.folder / "drop" / "in.pdf"),
        saved(from_text("out"), tmp_path / "out.pdf"),
    )
    (api.folder / "drop" / "link.pdf").symlink_to(outside)
    referring = new_user("referring")

    def refer(who, reference):
        return who.call("POST", "/documents", json={"upload_reference": str(reference)})

    assert referring.finished(refer(referring, inside).json())["sources"][0]["uri"] == inside.as_uri()
    forbidden = [
        outside,
        outside.as_uri(),
        api.folder / "drop" / "link.pdf",
        f"{api.folder}/../x",
        f"{api.folder}-twin/a.pdf",
        "s3://bucket/a.pdf",
    ]
    assert {
        refer(referring, one).status_code for one in (*forbidden, next(api.folder.glob("store/originals/*/*")))
    } == {403}
    assert refer(user, inside).status_code == 403


def test_a_new_version_leaves_the_old_record_and_takes_its_place_in_search(user):
    first = user.upload(from_text(PREAMBLE + LAW))
    path = f"/documents/{first['document_id']}"
    second = user.upload(from_text(PREAMBLE + LAW.replace("New York", "Texas")), f"{path}/versions")

    assert (second["document_id"], second["version"]) == (first["document_id"], 2)
    assert [one["fields"]["governing_law"]["value"] for one in user.get(f"{path}/history")["revisions"]] == [
        "New York",
        "Texas",
    ]
    assert user.get(f"{path}/extractions/1") == first
    assert [len(user.get("/search", q=word)) for word in ("york", "texas")] == [0, 1]
    assert user.call("DELETE", path).status_code == 204
    assert (user.get("/documents"), user.get("/search", q="texas")) == ([], [])


def test_an_attachment_gives_its_agreement_a_new_revision_that_keeps_corrections(user):
    agreement = user.upload(from_text(PREAMBLE + "The fees for the Services are set out in Exhibit A." + LAW))
    path = f"/documents/{agreement['document_id']}"
    asked = user.review(
        agreement, corrections={"title": "Master Deal"}, decision="request_attachment", note="Exhibit A"
    ).json()
    assert (asked["status"], user.get("/review/queue")["items"][0]["band"]) == ("needs_review", "parked")
    user.upload(from_text("EXHIBIT A\n\nThe total price is $48,000.00."), f"{path}/attachments", document_family="none")

    revised = until(lambda: (record := user.get(path))["revision"] == 3 and record)
    assert (revised["fields"]["contract_value"]["value"]["amount"], revised["fields"]["title"]["value"]) == (
        "48000.00",
        "Master Deal",
    )
    assert len(user.get(f"{path}/attachments")) == 1


def test_pages_images_and_crops(user):
    record = user.upload(Invoice(1).pdf())
    path, (evidence,) = f"/documents/{record['document_id']}/pages", record["fields"]["total"]["evidence"]
    whole, crop = (
        Image.open(
            io.BytesIO(
                user.call("GET", f"{path}/1/{what}", params={"bbox": ",".join(map(str, evidence["bbox"]))}).content
            )
        )
        for what in ("image", "crop")
    )

    assert evidence["quotation"] in user.get(f"{path}/1")["text"]
    assert crop.height < whole.height / 5 and crop.width < whole.width
    assert [user.call("GET", f"{path}/2{rest}").status_code for rest in ("", "/image")] == [404, 404]


def test_search_finds_words_phrases_and_values_and_filters_them(user):
    end = date.today() + timedelta(100)
    renewing = f"The term of this Agreement expires on {end:%B %d, %Y}. It shall automatically renew for"
    renewing += " successive one year terms unless either party gives notice of non-renewal"
    renewing += " at least 60 days before the end of the term."
    user.upload(from_text(PREAMBLE + renewing + LAW), name="contract.pdf")
    user.upload(Invoice(1, "fr").pdf(), name="facture.pdf")

    def names(q="", **filters):
        return [hit["name"] for hit in user.get("/search", q=q, **filters)]

    (hit,) = user.get("/search", q="ECHEANCE")
    assert (hit["page"], [hit["passage"][start:end] for start, end in hit["highlights"]]) == (1, ["Échéance"])
    assert [names('"new york"'), names('"york new"'), names("2026-4101"), names("facture.pdf")] == [
        ["contract.pdf"],
        [],
        ["facture.pdf"],
        ["facture.pdf"],
    ]
    assert [
        names("harbourline", party="Valmont"),
        names(governing_law="new york"),
        names("harbourline", kind="contract"),
    ] == [["facture.pdf"], ["contract.pdf"], ["contract.pdf"]]
    assert [names(notice_within=90), names(notice_within=30)] == [["contract.pdf"], []]
    assert names("york\" OR NEAR( * '; --") == []


def test_each_model_can_be_called_by_itself_and_stores_nothing(user):
    words = user.send(make.scanned(from_text("Payment is due in thirty days.")), "/models/ocr").json()["words"]
    record = user.call("POST", "/models/extraction", json={"text": PREAMBLE + LAW}).json()

    assert [word["text"] for word in words] == "Payment is due in thirty days.".split()
    assert (record["fields"]["governing_law"]["value"], user.get("/documents")) == ("New York", [])
    assert user.send(b"no picture", "/models/ocr").status_code == 422


def test_an_admins_metrics_count_only_that_tenant(user, new_user):
    user.upload(b"no document")
    before = user.call("GET", "/metrics").text
    new_user().upload(from_text(PREAMBLE))

    assert 'pagemill_stored_records{status="rejected"} 1.0' in before
    assert user.call("GET", "/metrics").text == before


def test_an_operator_is_made_by_no_admin_and_reads_no_tenants_things(user, new_user):
    operator = new_user(user.tenant, "operator")

    assert user.call("POST", "/tokens", json={"role": "operator"}).status_code == 422
    assert [token["role"] for token in user.get("/tokens")] == ["admin"]
    assert {operator.call("GET", path).status_code for path in ("/documents", "/records", "/tokens")} == {403}


def test_an_operators_metrics_count_each_stage_and_name_no_document(user, new_user):
    user.upload(from_text(PREAMBLE), name="zyzzyva.pdf")
    text = new_user(role="operator").call("GET", "/metrics").text

    assert all(
        f'pagemill_stage_seconds_total{{stage="{stage}"}}' in text
        for stage in ("intake", "native", "ocr", "extraction", "driver")
    )
    assert 'pagemill_request_seconds_count{route="upload"}' in text
    assert "zyzzyva" not in text and user.tenant not in json.dumps(text)
