"""Families and deadlines over HTTP."""

from tests.documents import EXAMPLES, LAW, PREAMBLE, from_text
from tests.servers import until

BASE = (EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes()
_, SECOND = (path.read_bytes() for path in sorted((EXAMPLES / "amendments").iterdir()))


def link(user, agreement, member, relation="amends"):
    return user.call("PUT", f"/documents/{agreement}/family/{member}", json={"relation": relation}).status_code


def test_a_linked_amendment_changes_the_terms_and_the_timeline_until_it_is_unlinked(user, new_user):
    base, amendment = (user.upload(content)["document_id"] for content in (BASE, SECOND))

    def line():
        return next(one for one in user.get("/deadlines", as_of="2027-06-01")["items"] if one["document_id"] == base)

    assert "was not declared" in line()["doubts"][0]
    assert [link(new_user(user.tenant, "reader"), base, amendment), link(new_user(), base, amendment)] == [403, 404]
    assert [link(user, base, amendment), link(user, base, amendment)] == [204, 204]
    assert [link(user, amendment, base), link(user, base, base), link(user, base, amendment, "names")] == [422] * 3
    family = user.get(f"/documents/{amendment}/family", as_of="2027-06-01")
    value = family["terms"]["contract_value"]

    assert (family["document_id"], family["deadline"], line()["notice_deadline"]) == (base, line(), "2028-12-31")
    assert (value["evidence"][0]["document_id"], value["replaced"][0]["value"]["amount"]) == (amendment, "240000.00")
    assert user.get("/deadlines")["total"] == 1
    assert f"UID:{base}@pagemill" in user.call("GET", "/deadlines/export?format=ics").text
    assert user.call("GET", "/deadlines?as_of=9999-12-31").status_code == 422

    path = f"/documents/{base}/family/{amendment}"
    assert [user.call("DELETE", path).status_code for _ in range(2)] == [204, 404]
    assert (line()["notice_deadline"], user.get("/deadlines")["total"]) == ("2028-01-02", 2)


def test_a_linked_exhibit_completes_its_agreement_and_leaves_nothing_when_it_is_unlinked(user):
    base = user.upload(from_text(PREAMBLE + "1. The price is set out in Exhibit A." + LAW))["document_id"]
    exhibit = user.upload(from_text("EXHIBIT A\n\nAll zyzzyva services together: $48,613.00"))["document_id"]

    assert link(user, base, exhibit, "attached_to") == 204
    reviewed = until(lambda: (record := user.get(f"/documents/{base}"))["revision"] == 2 and record)
    assert user.review(reviewed, decision="keep_in_review", confirmed=["contract_value"]).status_code == 200
    assert "48613" in str(user.get(f"/documents/{base}/history")["decisions"])

    assert user.call("DELETE", f"/documents/{base}/family/{exhibit}").status_code == 204
    history = str(user.get(f"/documents/{base}/history"))
    assert ("zyzzyva" in history, "48613" in history) == (False, False)
    assert user.get(f"/documents/{base}/family")["members"] == []
