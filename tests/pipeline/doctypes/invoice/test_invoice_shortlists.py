"""The reader spares itself work, and gives the same values for it."""

import gc
import weakref

import pytest

from pagemill.models.fields.ranker import INVOICES
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.doctypes.invoice.shortlists import PASSED_OVER
from tests.documents import read_document
from tests.pipeline.doctypes.sketched_invoices import HEADS, LINES, TOTALS, USUAL, amount, read, typeset


def usual_sheet(more=""):
    head = HEADS["en"].format(**USUAL["en"], more=more)
    return Sheet(read_document(typeset("\n\n".join([head, LINES["en"], TOTALS["en"]]))))


@pytest.mark.parametrize(
    ("language", "number", "wanted"),
    [
        ("en", "Invoice number: 7", "7"),
        ("de", "Rechnung Nr. 88 104", "88 104"),
        ("fr", "Facture n° 2026-05-19", "2026-05-19"),
        ("es", "Número: 42", "42"),
    ],
)
def test_a_label_makes_a_number_of_what_looks_like_a_count_or_a_date(language, number, wanted):
    assert read(language, number=number).value("invoice_number") == wanted


@pytest.mark.parametrize(
    "totals", ["|Neto 40.000\n|IVA 19 % 7.600\n|Total 47.600", "Neto 40.000|IVA 19 % 7.600|Total 47.600"]
)
def test_whole_amounts_are_read_though_the_quantities_have_decimals(totals):
    lines = "Concepto|Cantidad|Precio|Importe\nBarrica|2,00|15000|30000\nTapones|4,00|2500|10000"
    record = read("es", lines=lines, totals=f"{totals}\n\nMoneda: CLP")

    assert [amount(record, name) for name in ("subtotal", "tax", "total")] == ["40000", "7600", "47600"]


@pytest.mark.parametrize(
    "lines",
    [
        "Item|Qty|Price|Amount\nDigger hire|2|1500|3000\nFuel|4|250|1000",
        "Item|Qty|Price|Net|VAT\nDigger hire|2|1500|3000|600.00\nFuel|4|250|1000|200.00",
    ],
)
def test_whole_lines_are_read_though_the_sums_have_cents(lines):
    record = read(lines=lines, totals="|Net|£4,000.00\n|VAT 20%|£800.00\n|Total|£4,800.00")

    assert [item["line_total"]["amount"] for item in record.value("line_items")] == ["3000.00", "1000.00"]


def test_a_whole_total_is_read_though_another_figure_follows_it():
    assert amount(read(totals="|Net|400.00\n|VAT 20%|80.00\nTotal 480|Terms 30 days"), "total") == "480.00"


@pytest.mark.parametrize(
    ("letterhead", "vendor"),
    [
        ("#Wexley Hire|Amount due £480.00", "Wexley Hire"),
        ("Wexley Hire: 12 Kiln Lane, Stroud GL5 2QT", "Wexley Hire"),
        ("Total Service\nhello@totalservice.co.uk", "Total Service"),
    ],
)
def test_a_name_in_the_letterhead_may_look_like_an_item_or_a_label(letterhead, vendor):
    head = letterhead + "\n\n#{title}\n\n{number}\n{date}\n\nBill to\nPadgett Homes Ltd\n3 Abbey Road\nEly CB7 4DL"

    assert read(head=head).value("vendor_name") == vendor


def test_a_lesson_can_choose_a_candidate_that_was_passed_over():
    candidates = Candidates(usual_sheet(more="Depot 41"), INVOICES)
    [(odds, depot)] = [(odds, code) for odds, code in candidates.ranked("po_number") if code.value == "41"]
    candidates.favour("po_number", candidates.spot(depot), word_count=1)

    _, likeliest = candidates.ranked("po_number")[0]
    assert (odds, likeliest) == (PASSED_OVER, depot)


def test_a_sheet_that_has_been_read_is_freed_without_the_garbage_collector():
    sheet = usual_sheet()
    gc.disable()
    try:
        reader = InvoiceReader(sheet)
        assert reader.stated()["total"].value and not reader.issues
        freed = weakref.ref(sheet)
        del sheet, reader
        assert freed() is None
    finally:
        gc.enable()
