"""Correcting a record's fields, by mouse and by keyboard."""

import pytest
from playwright.sync_api import expect

from examples.billing import Invoice
from tests.documents import EXAMPLES, LAW, PREAMBLE, from_text
from tests.page.browsing import assert_accessible, marks, word
from tests.page.reviewing import Screen, address_of, doubtful, misprinted, once_it_is, opened, stored, value_of
from tests.servers import until

RIGHT_IBAN = "GB82WEST12345698765432"


@pytest.fixture
def review(visit):
    return lambda record, **options: Screen(visit(address_of(record), **options)).look_at(record["name"])


def reopened(user, record):
    return user.review(record, decision="reopen").json()


def contract(user):
    return reopened(user, user.upload((EXAMPLES / "contracts" / "supply-agreement.pdf").read_bytes()))


def without(invoice, *texts):
    document = invoice.pdf()
    for text in texts:
        for box in document[0].search_for(text):
            document[0].add_redact_annot(box)
    document[0].apply_redactions()
    return document


def test_one_doubtful_field_that_is_right_takes_two_keys_and_the_dashboard_counts_it(visit, user):
    record = doubtful(user)
    screen = Screen(visit()).look_at("1.pdf")
    expect(marks(screen.tab)).to_be_in_viewport()
    screen.press("Enter", "Enter")
    screen.says("Nothing left to review")

    accepted = stored(user, record)
    assert (accepted["status"], accepted["fields"]["iban"]["reviewed"]) == ("accepted", True)
    screen.tab.get_by_role("link", name="Dashboard").click()
    expect(screen.tab.locator(".tile", has_text="Reviews").locator("dd")).to_have_text("1")


@pytest.mark.parametrize("ending", [["Accept"], ["Confirm", "Accept"], "Enter a", "Control+Enter"], ids=str)
def test_what_is_typed_is_accepted_however_the_box_is_left(review, user, ending):
    record = doubtful(user)
    screen = review(record)
    if isinstance(ending, list):
        screen.type_into("IBAN", RIGHT_IBAN)
        screen.click(*ending)
    else:
        screen.press("e", *RIGHT_IBAN, *ending.split())

    assert value_of(once_it_is(user, record, "accepted"), "iban") == RIGHT_IBAN


def test_a_contracts_end_and_deadline_follow_its_term_and_start_as_they_are_typed(review, user):
    record = contract(user)
    screen = review(record)
    screen.type_into("Term", "5 years")
    expect(screen.line("Expiration date")).to_contain_text("1 Apr 2030")
    expect(screen.tab.locator("blockquote")).to_contain_text("continues for a term of three (3) years")
    assert_accessible(screen.tab)

    screen.press("Enter")
    screen.choose("Effective date")
    screen.press("e", *"1 July 2025")
    expect(screen.line("Notice deadline")).to_contain_text("2 Apr 2030")
    screen.click("Accept")
    assert value_of(once_it_is(user, record, "accepted"), "expiration_date") == "2030-07-01"


def test_an_edited_list_keeps_its_roles_and_evidence(review, user):
    record = contract(user)
    screen = review(record)
    screen.press("e", *"Harbourline Ltd", "Shift+Enter", *"Quay Bank", "Tab", *"Guarantor", "Enter", "a")

    before, after = value_of(record, "parties"), value_of(once_it_is(user, record, "accepted"), "parties")
    assert after[:2] == [before[0] | {"name": "Harbourline Ltd"}, before[1]]
    assert (before[0]["role"], after[2]["name"], after[2]["role"]) == ("Buyer", "Quay Bank", "Guarantor")


def test_a_line_takes_four_decimals_a_german_thousand_and_a_cell_from_the_page(review, user):
    record = doubtful(user, language="de", line_count=4)
    screen = review(record)
    screen.edit("Line items")
    first, second = (screen.tab.get_by_role("group", name=f"Row {number}") for number in (1, 2))
    first.get_by_label("Quantity").fill("1.000")
    first.get_by_label("Unit price").fill("0,1234")
    second.get_by_label("Description").click()
    word(screen.tab, "Wasserwaage").click()
    screen.click("Remove row 3")
    assert_accessible(screen.tab)
    screen.click("Later")

    before = value_of(record, "line_items")
    after = value_of(until(lambda: (now := stored(user, record))["review"] and now, 15), "line_items")
    changed = {"quantity": "1000", "unit_price": {"amount": "0.1234", "currency": "EUR"}}
    assert after == [before[0] | changed, before[1] | {"description": "Wasserwaage"}, before[3]]


@pytest.mark.parametrize("language", ["en", "de", "fr", "es"])
def test_a_box_is_filled_with_text_that_reads_back_as_the_same_value(visit, user, language):
    invoice = user.upload(Invoice(1, language).pdf())
    terms = user.upload(from_text(PREAMBLE + LAW), document_family="contract")
    currency = value_of(invoice, "currency")
    amounts = [{"amount": amount, "currency": currency} for amount in ("1.125", "1234.567", "0.1234", "-1000.00")]
    cases = [
        *((invoice, "unit_price", "money", one) for one in [*amounts, {"amount": "1.250", "currency": "KWD"}]),
        *((invoice, "quantity", "number", one) for one in ("1.125", "1000", "2.5")),
        (invoice, "due_date", "date", "2026-04-03"),
        *((terms, "term", "duration", one) for one in ("P12M", "P1Y6M", "P30D", "P2W")),
    ]
    texts = visit(who=None).evaluate(
        """async ([cases, currency]) => {
            const { typedForm } = await import(new URL("page/screens/review/model/values.js", location.href));
            return cases.map(([type, value]) => typedForm(value, type, currency));
        }""",
        [[[kind, value] for _, _, kind, value in cases], currency],
    )

    for (record, name, _, value), text in zip(cases, texts, strict=True):
        is_cell = name not in record["fields"]
        corrections = {"line_items": [{"@row": 0, name: text}]} if is_cell else {name: text}
        body = {"expected_revision": 1, "corrections": corrections}
        read = user.call("POST", f"/extractions/{record['document_id']}/check", json=body).json()["record"]
        assert (value_of(read, "line_items")[0][name] if is_cell else value_of(read, name)) == value, text


def test_a_bad_currency_or_no_total_is_shown_while_typing_and_cannot_be_accepted(review, user):
    record = doubtful(user)
    screen = review(record)
    screen.type_into("Currency", "EUO")
    expect(screen.box("Currency")).to_have_attribute("aria-invalid", "true")
    screen.click("Accept")
    screen.says("It cannot be accepted yet.")
    screen.press("Enter")
    expect(screen.box("Currency")).to_have_value("EUO")
    screen.press("Escape", "Control+z")
    expect(screen.line("Currency")).to_contain_text("GBP")

    screen.choose("Total")
    screen.press("x", "a", "Shift+a")
    expect(screen.obstacles).to_contain_text("Total is required")
    expect(screen.button("Accept anyway")).to_have_count(0)
    assert_accessible(screen.tab)
    assert stored(user, record)["revision"] == 1


@pytest.mark.parametrize("by_mouse", [True, False], ids=["mouse", "keys"])
def test_a_check_that_a_correction_fails_is_overruled_only_on_purpose(review, user, by_mouse):
    record = doubtful(user)
    screen = review(record)
    screen.type_into("Total", "5")
    screen.press("Enter", "a")
    expect(screen.obstacles).to_contain_text("not to 5.00")
    assert stored(user, record)["revision"] == 1

    if by_mouse:
        screen.click("Accept anyway")
    else:
        screen.press("Shift+a")
    assert value_of(once_it_is(user, record, "accepted"), "total")["amount"] == "5.00"


def test_a_required_field_is_waived_for_a_reason(review, user):
    record = user.upload(without(Invoice(1), "Invoice No.: 2026-4101"), document_family="invoice")
    screen = review(record)
    screen.choose("Invoice number")
    screen.press("a")
    expect(screen.obstacles).to_contain_text("say why")
    screen.press("x", *"a till slip", "Enter", "a")

    assert once_it_is(user, record, "accepted")["fields"]["invoice_number"]["reason"].endswith("a till slip")


def test_words_are_taken_from_a_scan_by_click_and_by_keys_and_a_stray_click_is_taken_back(review, user):
    record = reopened(user, user.upload((EXAMPLES / "invoices" / "lindner-scanned.pdf").read_bytes()))
    screen = review(record)
    screen.type_into("Buyer name", "Quay Ltd")
    word(screen.tab, "Bremen").click()
    expect(screen.box("Buyer name")).to_have_value("Bremen")
    screen.press("Escape")
    expect(screen.line("Buyer name")).to_contain_text("Quay Ltd")

    screen.press("f")
    screen.choose("PO number")
    word(screen.tab, "28217").click()
    screen.click("Confirm")
    screen.choose("Vendor name")
    screen.press("p", "ArrowLeft", "Shift+ArrowLeft", "Enter")
    expect(screen.box("Vendor name")).to_have_value("Lindner Werkzeuge")
    screen.press("Enter", "a")

    fields = once_it_is(user, record, "accepted")["fields"]
    assert [fields[name]["value"] for name in ("buyer_name", "vendor_name")] == ["Quay Ltd", "Lindner Werkzeuge"]
    assert fields["po_number"]["evidence"][0]["quotation"] == "28217"


def test_absent_unclear_a_rival_and_a_half_typed_value_are_saved_for_later(review, user):
    record = misprinted(user)
    screen = review(record)
    screen.press("u")
    screen.click("Absent")
    screen.choose("Document type")
    screen.press("1")
    screen.type_into("Due date", "31.")
    screen.click("Later")
    screen.says("1 record still waiting")

    later = opened(user, record)
    fields = later["record"]["fields"]
    assert [fields[name]["status"] for name in ("subtotal", "tax")] == ["ambiguous", "not_found"]
    assert (fields["document_type"]["value"], list(later["draft"]["corrections"])) == ("credit_note", ["due_date"])
    screen.click("Go through them again")
    expect(screen.line("Due date")).to_contain_text("31.")
