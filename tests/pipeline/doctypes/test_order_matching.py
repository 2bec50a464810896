"""Which numbers, vendors and goods count as the same."""

from decimal import Decimal

import pytest

from pagemill.pipeline.doctypes.forms.same_vendor import is_same_vendor
from pagemill.pipeline.doctypes.purchase_order.lines import goods_billed, goods_of
from pagemill.pipeline.text.document_numbers import likeness, likest, number_key
from pagemill.pipeline.types.orders import OrderLine


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("PO-004711", "4711"),
        ("PO-004711", "p.o. 4711"),
        ("PO-4711", "P0-4711"),
        ("PO-4711", "Nr. 4711"),
        ("BC-4711", "N° 4711"),
        ("PO B-4711", "B4711"),
        ("4500012345", "4500 012 345"),
        ("2026-0047", "2026/47"),
        ("2026-0047", "20260047"),
        ("OFFICE-A", "office a"),
    ],
)
def test_a_number_is_found_however_it_is_spelled(one, other):
    assert likeness(one, other) and likeness(other, one)
    assert number_key("order", one) == number_key("order", other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("4711", "47110"),
        ("4711", "14711"),
        ("4711", "40711"),
        ("PO-4711", "WO-4711"),
        ("4711-A", "4711-B"),
        ("4711-A", "4711"),
        ("4711-1", "47111"),
        ("12-3", "1-23"),
        ("2025-0047", "2026-0047"),
        ("2026-0047", "47"),
        ("-", "/"),
    ],
)
def test_a_number_is_never_another(one, other):
    assert not likeness(one, other)


def test_the_closest_spelling_wins_and_a_tie_stays_open():
    assert likest("47", ["047", "47", "PO-47"], str) == ["47"]
    assert likest("47", ["PO-47", "WO-47"], str) == ["PO-47", "WO-47"]


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("Thornbury Office Supplies Ltd", "THORNBURY OFFICE SUPPLIES LIMITED", True),
        ("Thornbury Office Supplies Ltd", "Thornbury", True),
        ("Thornbury Office Supplies Ltd", "Thornbury Office Suppl", True),
        ("Müller Werkzeuge GmbH", "Mueller Werkzeuge", True),
        ("Suministros Arganda S.L.", "Suministros Arganda SL", True),
        ("Meier GmbH", "Maier GmbH", False),
        ("Meier", "Meierhofer GmbH", False),
        ("Lindner GmbH", "Lindner AG", False),
        ("Lindner GmbH", "Lindner Logistik GmbH", False),
        ("Lindner Werkzeuge", "Lindner Logistik", False),
    ],
)
def test_two_names_are_one_vendor_only_if_nothing_in_them_differs(one, other, is_same):
    assert is_same_vendor(one, other) == is_same_vendor(other, one) == is_same


@pytest.mark.parametrize(
    ("row", "wanted"),
    [
        ("Black toner cartridges", "Toner cartridge black"),
        ("Toner cartridge cyan", None),
        ("Schraube M8 verzinkt", "Schraube M8"),
        ("Schraube M10", None),
        ("AB 100 Ramette", "Copier paper"),
        ("AB-1000 Ramette", None),
        ("Copier paper, recycled", "Copier paper recycled"),
    ],
)
def test_a_line_is_matched_by_article_or_by_description(row, wanted):
    names = ["Toner cartridge black", "Schraube M8", "Copier paper recycled"]
    lines = [OrderLine(article="AB-100", description="Copier paper"), *(OrderLine(description=name) for name in names)]
    goods = goods_billed(row, row, None, goods_of(lines))

    assert (goods and goods.name) == wanted


def test_deliveries_of_one_article_add_up():
    (goods,) = goods_of([OrderLine(description="Paper", quantity=count, unit_price="2.50") for count in (4, 6)])

    assert (goods.quantity, goods.price) == (10, Decimal("2.50"))
