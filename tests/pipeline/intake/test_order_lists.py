from decimal import Decimal

import pytest
from openpyxl import Workbook

from pagemill import UsageError
from pagemill.pipeline.intake.order_list import read_orders
from pagemill.pipeline.types.orders import ORDERS


@pytest.fixture
def listed(tmp_path):
    def read(text=None):
        path = tmp_path / "orders"
        if text:
            path.write_text(text, encoding="utf-8")
        return {order.number: order for body in read_orders(path).values() for order in ORDERS.validate_json(body)}

    return read


@pytest.mark.parametrize(
    "text",
    [
        'Orders\n\nP.O. #,Vendor No.,Vendor,Net (EUR),Gross\n4711,70001,Acme,"1,200.50",1428.60\nTotal,,,1200.50,\n',
        "Bestell-Nr.;Lieferant;Währung;Netto;Brutto\n4711;Acme;EUR;1.200,50;1.428,60\n",
        "N° de commande;Fournisseur;Montant HT;Montant TTC\n4711;Acme;1\u202f200,50 €;1 428,60 €\n",
        "Nº pedido\tProveedor\tMoneda\tBase imponible\tTotal con IVA\n4711\tAcme\teuros\t1200,5\t1428,6\n",
        "PONumber,SupplierName,currency,Total (net),gross_amount\n4711,Acme,EUR,1200.50,1428.60\n",
    ],
)
def test_a_row_for_each_order_is_read_in_each_language(listed, text):
    (order,) = listed(text).values()

    assert (order.number, order.vendor, order.currencies) == ("4711", "Acme", ("EUR",))
    assert (order.net, order.gross) == (Decimal("1200.50"), Decimal("1428.60"))


@pytest.mark.parametrize(
    "rows",
    [
        "1,Acme,Paper,10,20,200\n1,Acme,Toner,4,200,800",
        "1,Acme,Paper,10,20,1000\n1,Acme,Toner,4,200,1000",
        "1,Acme,Paper,10,20,1000\n,,Toner,4,200,",
        "1,Acme,Paper,10,2E+01,200\n1,Acme,Toner,4,200,800\nTotal,,,14,220,1000",
        "1,Acme,Paper,25,20,500\n1,Acme,Toner,5,100,500\n,,Total,30,,1000",
        "1,Acme,Paper,10,20,\n2,Other,Lamp,1,5,\n1,Acme,Toner,4,200,",
    ],
)
def test_lines_make_one_order_whether_their_amounts_are_their_own_or_repeat_the_orders(listed, rows):
    order = listed(f"Order,Vendor,Description,Qty,Unit price,Net\n{rows}\n")["1"]

    assert (order.net, [line.description for line in order.lines]) == (1000, ["Paper", "Toner"])


def test_a_workbooks_own_numbers_are_exact(listed, tmp_path):
    workbook = Workbook()
    for row in (
        ["PO", "Item", "Quantity", "Price", "Total"],
        [4711, "Screw", 1000, 0.125, 0.1 + 0.2],
        [4712, "Nut", 1, 1.234],
    ):
        workbook.active.append(row)
    workbook.save(tmp_path / "orders")
    orders = listed()

    assert (orders["4711"].amount, orders["4712"].lines[0].unit_price) == (Decimal("0.3"), Decimal("1.234"))


def test_a_cancelled_order_is_not_listed(listed):
    assert list(listed("Bestellung;Netto;Status\n1;10;offen\n2;10;Storniert\n")) == ["1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Vendor,Net\nAcme,10\n", "no header row with a `po_number` column"),
        ("PO,Net\n", "lists no orders"),
        ("PO;Net\n1;1.200\n", "row 2, Net: '1.200' can be read in two ways"),
        ("PO,Net\n1,lots\n", "row 2, Net: 'lots' is no number"),
        ("PO,Net\n1,#DIV/0!\n", "'#DIV/0!' is no number"),
        ("PO,Net\n1,10\n1,20\n", "row 3: the order 1 is listed twice"),
        ("PO,Vendor,Net\n1,Acme,10\n,Other,20\n", "row 3: it has no order number"),
        ("PO,Net\n4.50001E+09,10\n", "a spreadsheet has cut the order number"),
        ("PO,Committed\n1,10.00\n", "If 'Committed' is one"),
        ("PO,Item,Net,Currency\n1,a,1,EUR\n1,b,2,USD\n", "different currencies"),
    ],
)
def test_a_list_that_could_be_misread_is_refused_with_the_cause(listed, text, cause):
    with pytest.raises(UsageError, match=cause):
        listed(text)
