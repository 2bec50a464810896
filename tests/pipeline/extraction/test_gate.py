import pytest

from pagemill.models.fields.training.calibrating import Outcome, calibrate
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.types.record import Evidence, Field, Issue
from pagemill.pipeline.types.settings import Policy
from tests.documents import codes, record_of

EVIDENCE = [Evidence(document_id="a", version=1, page=1, span_id="1:0-1", quotation="x", bbox=(0, 0, 1, 1))]
CRITICAL = {
    "contract": "parties agreement_date effective_date expiration_date term auto_renews renewal_term renewal_notice"
    " governing_law contract_value",
    "invoice": "vendor_name invoice_number invoice_date total document_type currency due_date iban subtotal tax"
    " amount_due line_items",
}


def findings(kind="contract", earlier=(), **doubted):
    """Of a record in which nothing was found or is required, and every field but those given is sure."""
    fields = dict.fromkeys(named_schema(kind).fields, Field(status="not_found", confidence=1))
    for name, given in doubted.items():
        fields[name] = given if isinstance(given, Field) else Field(status="not_found", confidence=given)
    policy = Policy(required=(), critical=named_schema(kind).critical(Policy()), max_error=0.02)
    return Validator(named_schema(kind), policy).findings(fields, {}, earlier)


def shown(found):
    return [issue.field for issue in found.issues]


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in CRITICAL for name in CRITICAL[kind].split()])
def test_every_critical_field_counts_in_the_estimate(kind, name):
    found = findings(kind, **{name: 0.9})

    assert (found.error_estimate, shown(found)) == (0.1, [name])


def test_a_critical_field_that_comes_with_no_confidence_is_not_taken_on_trust():
    assert shown(findings(term=None)) == ["term"]


def test_enough_fields_are_shown_that_the_rest_are_as_safe_as_an_accepted_record():
    found = findings(parties=0.7, term=0.985, governing_law=0.99, renewal_term=0.993)

    assert shown(found) == ["parties", "term", "governing_law"]
    assert shown(findings(term=0.99, governing_law=0.995)) == []


def test_an_unclear_field_does_not_hide_the_doubtful_ones():
    found = findings(term=Field(status="ambiguous", reason="Two values."), governing_law=0.9)

    assert shown(found) == ["term", "governing_law"]


def test_a_derived_field_adds_only_its_own_doubt():
    def with_end(confidence):
        end = Field(status="found", value="2030-01-01", evidence=EVIDENCE, confidence=confidence, derived_from=["term"])
        return findings(term=0.9, expiration_date=end)

    assert (with_end(0.9).error_estimate, shown(with_end(0.9))) == (0.1, ["term"])
    assert shown(with_end(0.45)) == ["expiration_date", "term"]


@pytest.mark.parametrize("code", ["page_poor", "page_failed", "unsupported_language"])
def test_after_a_bad_reading_every_critical_field_is_shown(code):
    found = findings(earlier=[Issue(code=code, message="")])

    assert set(shown(found)) == set(CRITICAL["contract"].split())


def own_record(tmp_path, text, options=""):
    (tmp_path / "own.yaml").write_text(f"extends: none\nfields: {{deposit: {{type: money, near: deposit{options}}}}}")
    return record_of(text, tmp_path / "own.yaml")


@pytest.mark.parametrize("text", ["Deposit: $100.00", "A deposit is due, and rent is $100.00.", "Rent is due in May."])
def test_a_users_own_field_counts_however_it_was_found(tmp_path, text):
    record = own_record(tmp_path, text)

    assert record.error_estimate == pytest.approx(1 - record.fields["deposit"].confidence)
    assert (record.status, codes(record)) == ("needs_review", ["low_confidence"])


def test_a_cue_without_a_value_is_unclear_and_not_absent(tmp_path):
    assert own_record(tmp_path, "The deposit is one month's rent.").fields["deposit"].status == "ambiguous"


@pytest.mark.parametrize(
    ("text", "status"), [("Deposit: $100.00", "found"), ("A deposit is due, and rent is $100.00.", "ambiguous")]
)
def test_a_field_that_is_not_critical_is_found_only_where_that_is_mostly_right(tmp_path, text, status):
    record = own_record(tmp_path, text, ", critical: false")

    assert (record.fields["deposit"].status, record.status) == (status, "accepted")


def test_calibration_learns_how_often_a_decision_is_right_and_where_it_falls_under_nine_in_ten():
    plain = [Outcome("title found", 0.9, [], number % 25 > 0) for number in range(200)]
    scanned = [Outcome("title found", 0.9, ["scanned"], number % 10 < 6) for number in range(200)]
    calibration = calibrate(plain + scanned, ["title found"])
    sure, unsure = (calibration.confidence("title found", 0.9, signs) for signs in ([], ["scanned"]))

    assert (sure, unsure) == pytest.approx((0.96, 0.6), abs=0.02)
    assert unsure < calibration.floors["title found"] <= sure
