"""Where a file is cut into invoices, and which of them are held."""

import pymupdf
import pytest

from examples.billing import Invoice
from pagemill.pipeline.doctypes.invoice.boundaries import parts_of
from tests.documents import page_with, read_document

LANGUAGES = ["en", "de", "fr", "es"]


def joined(*documents):
    stack = pymupdf.open()
    for document in documents:
        stack.insert_pdf(document)
    return stack


def pages_of(invoice, *indexes):
    document = invoice.pdf()
    document.select(indexes)
    return document


def held(document, cuts=()):
    """For the pages of each part, whether it is held."""
    parts = parts_of(read_document(document), cuts)
    return {tuple(part.source.document.page_numbers): bool(part.issues) for part in parts}


@pytest.mark.parametrize("language", LANGUAGES)
def test_whole_invoices_of_one_vendor_are_cut_apart_and_not_held(language):
    stack = joined(*(Invoice(seed, language, line_count=count).pdf() for seed, count in enumerate([3, 30, 3])))

    assert held(stack) == {(1,): False, (2, 3): False, (4,): False}


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("kept", [(0,), (2,), (0, 2), (1, 2), (0, 2, 1)])
def test_an_invoice_whose_pages_are_missing_or_out_of_order_is_held(language, kept):
    assert all(held(pages_of(Invoice(1, language, line_count=50), *kept)).values())


def test_the_neighbours_of_an_incomplete_part_are_held_and_no_others():
    stack = joined(Invoice(1).pdf(), Invoice(2).pdf(), pages_of(Invoice(3, line_count=30), 0))

    assert held(stack) == {(1,): False, (2,): True, (3,): True}


@pytest.mark.parametrize("cuts", [[1], [1, 2], [1, 2, 3]])
def test_every_wrong_cut_is_held(cuts):
    stack = joined(Invoice(1, line_count=30).pdf(), Invoice(2).pdf())

    assert all(held(stack, cuts).values())


def test_neighbours_with_one_number_are_both_held():
    assert held(joined(Invoice(1).pdf(), Invoice(1).pdf())) == {(1,): True, (2,): True}


@pytest.mark.parametrize("label", ["Carried forward", "Übertrag", "À reporter", "Suma y sigue"])
def test_a_sum_that_is_carried_out_of_the_file_or_into_it_is_held(label):
    item = "Copier paper 120.00"
    carried = f"{label} 120.00"

    assert held(page_with(["Invoice 2026-1", item, carried]).parent) == {(1,): True}
    assert held(page_with([carried, item, "Total 240.00"]).parent) == {(1,): True}
    assert held(page_with(["Invoice 2026-1", item, "Total 120.00"]).parent) == {(1,): False}
