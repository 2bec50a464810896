import pytest

from examples import make
from pagemill import Settings, UsageError
from pagemill.pipeline.doctypes.own.schema_files import load_schema
from pagemill.pipeline.types.settings import Policy
from tests.documents import EXAMPLES, LAW, LENIENT, PREAMBLE, codes, read_document, record_of, values


@pytest.fixture(scope="module")
def supply():
    return read_document(make.typeset(make.SUPPLY))


def test_the_example_schema_adds_a_field_and_answers_its_rules(supply):
    record = record_of(supply, EXAMPLES / "vendor-review.yaml")

    assert record.schema_name == "vendor_review"
    assert values(record)["insurance_cover"] == {"amount": "2000000.00", "currency": "USD"}
    assert {rule.answer for rule in record.rules.values()} == {"true"}
    assert "ninety (90)" in record.rules["notice_is_at_least_60_days"].evidence[0].quotation


@pytest.mark.parametrize(
    ("rule", "answer"),
    [
        ("field: renewal_notice, at_least: 120 days", "false"),
        ("field: renewal_notice, at_least: 2 months, at_most: P6M", "true"),
        ("field: renewal_notice, at_least: 3 months", "unknown"),
        ("field: term, at_most: 36 months", "true"),
        ("field: liability_cap, at_most: '$400,000'", "false"),
        ("field: liability_cap, at_most: 900000", "true"),
        ("field: liability_cap, at_most: 900000 EUR", "unknown"),
        ("field: effective_date, at_least: 1 January 2025", "true"),
        ("field: governing_law, one_of: [Deutschland, Delaware]", "false"),
        ("field: parties, one_of: ALDER PACKAGING L.L.C.", "true"),
        ("field: belongs_to, present: yes", "false"),
        ("clause: anti_assignment, present: true", "true"),
        ("question: Is the supplier insured", "unknown"),
    ],
)
def test_a_rule_is_true_false_or_unknown_and_only_true_lets_the_record_pass(supply, yaml, rule, answer):
    record = record_of(supply, yaml(f"rules: {{mine: {{{rule}}}}}"))

    assert record.rules["mine"].answer == answer
    assert (f"rule_{answer}" in codes(record)) == (answer != "true")


def test_a_bound_on_a_value_that_is_not_there_is_unknown(yaml):
    schema = yaml("rules: {mine: {field: renewal_notice, at_least: 60 days, review: no}}")
    record = record_of(PREAMBLE + LAW, schema, LENIENT)

    assert (record.rules["mine"].answer, record.status) == ("unknown", "accepted")


def test_own_fields_work_without_the_contract_schema(yaml):
    schema = yaml("""
        extends: none
        Fields:
          Order Number: {type: Text, near: order number, required: yes}
          discount: {type: percent, near: [discount]}
          deposit: {type: money, near: [deposit]}
          mood: {type: text, description: the tone of the letter}
    """)
    text = "Order number: 4471-B\n\nA discount of 7.5% is given.\n\nThe deposit is $100.\n\nThe deposit is $200."
    record = record_of(text, schema)

    assert values(record) == {"order_number": "4471-B", "discount": "7.5"}
    assert (record.fields["deposit"].status, record.fields["mood"].status) == ("ambiguous", "processing_failed")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("fields: {a: {type: cash, near: x}}", "fields.a.type"),
        ("fields: {a: {type: money, naer: x}}", "naer"),
        ("fields: {term: {type: money, near: x}}", "already a field of the contract"),
        ("rules: {r: {field: trem, present: true}}", "no field 'trem'"),
        ("rules: {r: {field: term, at_least: 60}}", "is no duration"),
        ("rules: {r: {field: title, at_least: a}}", "no order"),
        ("rules: {r: {clause: nonsense, present: true}}", "anti_assignment"),
        ("rules:\n  r: {question: a}\n  r: {question: b}", "given twice"),
        ("rules: [unclosed", "cannot be read"),
        ("", "is empty"),
        ("name: mine", "no `fields` and no `rules`"),
    ],
)
def test_a_bad_schema_is_refused_with_its_cause(yaml, text, cause):
    with pytest.raises(UsageError, match=cause):
        load_schema(yaml(text), Policy())


def test_settings_come_from_the_file_then_the_environment(monkeypatch):
    monkeypatch.setenv("PAGEMILL_LIMITS__PAGES", "7")
    monkeypatch.setenv("PAGEMILL_LIMITS__PAGE_SECONDS", "1")
    limits = Settings.load(EXAMPLES / "settings.yaml").limits

    assert (limits.pages, limits.page_seconds) == (7, 60)


def test_a_misspelt_setting_is_refused(yaml):
    with pytest.raises(UsageError, match="max_eror"):
        Settings.load(yaml("policy: {max_eror: 0.1}"))
    with pytest.raises(UsageError, match="trem"):
        load_schema("contract", Policy(required=["trem"]))
