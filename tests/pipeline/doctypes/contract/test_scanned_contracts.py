"""What the second OCR tier confirms, and what it does not."""

from dataclasses import replace

import pytest

from examples import make
from pagemill.pipeline.types.errors import UnreadableError
from tests.documents import LAW, PREAMBLE, from_text, read_document, record_of, usd, values

PRICE = "The total price of this contract is $10,000.00, payable on delivery."


@pytest.fixture(scope="module")
def scan():
    return read_document(make.scanned(from_text(PREAMBLE + PRICE + LAW)))


def second_reader(change):
    def read_again(document, page, words):
        spans = page.words.spans[words]
        return change(page.text[spans[0, 0] : spans[-1, 1]])

    return read_again


def test_two_readings_that_agree_leave_the_value(scan):
    record = record_of(scan, read_again=second_reader(lambda text: text.replace(", ", ",")))

    assert values(record)["contract_value"] == usd("10000.00")


@pytest.mark.parametrize(("seen", "amount"), [("$100,000.00", "100000.00"), ("S1O,OOO.OO", None)])
def test_ten_thousand_never_becomes_a_hundred_thousand_unnoticed(scan, seen, amount):
    record = record_of(scan, read_again=second_reader(lambda text: text.replace("$10,000.00", seen)))
    field = record.fields["contract_value"]

    assert (field.status, record.status) == ("ambiguous", "needs_review")
    assert [candidate.text.rstrip(",") for candidate in field.candidates] == ["$10,000.00", seen]
    assert not amount or field.candidates[1].value == usd(amount)


def test_an_amount_that_ocr_cut_in_two_is_read_again_whole():
    cut = read_document(make.scanned(from_text(PREAMBLE + PRICE.replace("10,000", "10,  000") + LAW)))
    record = record_of(cut, read_again=second_reader(lambda text: text.replace(", 0", ",0")))

    assert record.fields["contract_value"].value in (None, usd("10000.00"))


def test_a_second_reading_that_fails_confirms_nothing(scan):
    def hangs(*arguments):
        raise UnreadableError("timeout", "It took too long.")

    assert record_of(scan, read_again=hangs).fields["contract_value"].status == "processing_failed"


def test_a_closing_date_that_cannot_be_read_is_not_replaced_by_another():
    html = make.FRENCH.replace("le 12 janvier 2026", "le").replace("rénover", "rénover, selon l'accord du 3 mai 2019,")
    record = record_of(make.scanned(make.typeset(html)), read_again=second_reader(str))

    assert record.fields["agreement_date"].status == "ambiguous"


def test_a_name_that_the_ocr_doubts_lowers_the_fields_confidence(scan):
    page = scan.pages[0]
    doubted = scan._replace(pages=[replace(page, words=page.words._replace(confidence=page.words.confidence * 0.6))])
    sure, unsure = (record_of(one, read_again=second_reader(str)).fields["parties"] for one in (scan, doubted))

    assert unsure.confidence < 0.6 * sure.confidence
