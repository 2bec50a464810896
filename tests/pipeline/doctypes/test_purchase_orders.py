import pytest

from examples.billing import BUYER, COUNTRIES, VENDORS
from tests.documents import record_of, values
from tests.ordering import PAPER, TONER, Form, order

STREET = ("5 Elm Street", "Dayton, OH 45402")
ALDER = "Alder Packaging LLC"


@pytest.mark.parametrize("layout", ["labelled", "letter", "delivered"])
@pytest.mark.parametrize("language", ["en", "de", "fr", "es"])
def test_an_orders_letterhead_is_the_buyers_and_its_addressee_the_vendor(language, layout):
    record = record_of(order(language=language, layout=layout), "auto")
    read = values(record)

    assert record.schema_name == "purchase_order"
    assert (read["vendor_name"], read["buyer_name"]) == (VENDORS[language].name, BUYER[0])
    assert (read["po_number"], read["order_date"]) == ("PO-004711", "2026-03-02")
    assert read["subtotal"] == {"amount": "1000.00", "currency": COUNTRIES[language].currency}
    assert [item["quantity"] for item in read["line_items"]] == ["10", "4"]


@pytest.mark.parametrize(
    ("top", "below", "buyer"),
    [
        (["From:", BUYER[0]], ["To:", ALDER], BUYER[0]),
        ([BUYER[0]], ["Vendor", "Attn: Jane Miller", ALDER], BUYER[0]),
        ([BUYER[0]], [f"Supplier: {ALDER}"], BUYER[0]),
        ([BUYER[0]], ["Recipient:", ALDER], BUYER[0]),
        (["University of Marlow"], [ALDER], "University of Marlow"),
        ([ALDER], ["Customer:", BUYER[0]], BUYER[0]),
    ],
)
def test_headings_say_which_party_is_which(top, below, buyer):
    form = Form("en")
    form.block(60, 70, [*top, *BUYER[1:]], size=13)
    form.head("Purchase Order", {"P.O. #": "77120", "Quote No.": "Q-551"})
    form.block(60, 170, [*below, *STREET])
    read = values(record_of(form.prices([PAPER, TONER]), "auto"))

    assert (read["po_number"], read["vendor_name"], read["buyer_name"]) == ("77120", ALDER, buyer)


def test_an_order_is_held_since_no_confidence_in_its_parties_was_measured():
    record = record_of(order(), "purchase_order")

    assert record.status == "needs_review"
    assert {"vendor_name", "buyer_name"} <= {issue.field for issue in record.issues}
