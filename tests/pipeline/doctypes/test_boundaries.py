"""Where a file is cut into invoices, and which of them are held."""

from dataclasses import replace

import pymupdf
import pytest

from examples.billing import Invoice
from pagemill.models.fields.ranker import INVOICES
from pagemill.pipeline.doctypes.registry import named_type
from pagemill.pipeline.doctypes.stacks.page_summary import summary_of
from pagemill.pipeline.extraction.document_type import Context
from pagemill.pipeline.extraction.source import Source
from tests.documents import from_text, joined, page_with, read_document, write

LANGUAGES = ["en", "de", "fr", "es"]
TERMS = {
    "en": ("Terms and Conditions of Sale", "Title to the goods stays with the seller until they are paid for in full."),
    "de": ("Allgemeine Geschäftsbedingungen", "Die Ware bleibt bis zur vollständigen Bezahlung unser Eigentum."),
    "fr": ("Conditions générales de vente", "Les marchandises restent notre propriété jusqu'au paiement intégral."),
    "es": ("Condiciones generales de venta", "La mercancía sigue siendo de nuestra propiedad hasta su pago total."),
}


def pages_of(invoice, *indexes):
    document = invoice.pdf()
    document.select(indexes)
    return document


def terms(language):
    heading, sentence = TERMS[language]
    return from_text("\n\n".join([heading, *(f"{number}. {sentence} {sentence}" for number in range(1, 9))]))


def blank():
    return pymupdf.open().new_page().parent


def without(document, *texts):
    for page in document:
        for place in (place for text in texts for place in page.search_for(text)):
            page.add_redact_annot(place)
        page.apply_redactions()
    return document


def held(document, cuts=()):
    """For the pages of each part, whether it is held."""
    parts = named_type("invoice").split(Source(read_document(document)), Context(cuts=cuts))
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


def test_invoices_of_one_vendor_are_cut_apart_without_page_numbers():
    invoices = [Invoice(seed, line_count=count).pdf() for seed, count in enumerate([3, 30, 3])]

    assert list(held(without(joined(*invoices), "Page 1/1", "Page 1/2", "Page 2/2"))) == [(1,), (2, 3), (4,)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_terms_on_the_back_of_each_sheet_stay_with_their_invoice(language):
    long = Invoice(1, language, line_count=30)
    fronts = pages_of(long, 0), pages_of(long, 1), Invoice(2, language).pdf()
    stack = joined(*(side for front in fronts for side in (front, terms(language))))

    assert held(stack) == {(1, 2, 3, 4): False, (5, 6): False}


def test_blank_backs_stay_with_their_fronts_and_hold_nothing():
    long = Invoice(1, line_count=30)
    stack = joined(pages_of(long, 0), blank(), pages_of(long, 1), blank(), Invoice(2, "de").pdf(), blank())

    assert held(stack) == {(1, 2, 3, 4): False, (5, 6): False}


def test_a_timesheet_stays_with_the_invoice_before_it():
    days = [f"{day} March 2026      Stocktaking      7 hours" for day in range(2, 7)]
    timesheet = page_with(["Thornbury Office Supplies Ltd", "Timesheet", *days, "Approved by J. Ortega"]).parent

    assert list(held(joined(Invoice(1).pdf(), timesheet, Invoice(2).pdf()))) == [(1, 2), (3,)]


def test_a_covering_letter_goes_with_the_invoice_after_it():
    lines = ["Thornbury Office Supplies Ltd", "14 Mill Street", "Dear Ms Ortega,", "Please find our bill enclosed."]

    assert list(held(joined(page_with(lines).parent, Invoice(1).pdf(), Invoice(2).pdf()))) == [(1, 2), (3,)]


def test_a_copy_that_is_marked_as_one_stays_with_its_original():
    copy = Invoice(1, "es").pdf()
    copy[0].insert_text((360, 40), "DUPLICADO")

    assert list(held(joined(Invoice(1, "es").pdf(), copy, Invoice(2, "es").pdf()))) == [(1, 2), (3,)]


def test_a_page_that_was_not_read_holds_the_invoices_on_both_sides():
    read = read_document(joined(Invoice(1).pdf(), blank(), Invoice(2).pdf()))
    read.pages[1] = replace(read.pages[1], status="failed", reason="timeout")

    assert [bool(part.issues) for part in named_type("invoice").split(Source(read), Context())] == [True, True]


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_credit_note_that_bears_its_invoices_number_is_cut_from_it(language):
    stack = joined(Invoice(1, language).pdf(), Invoice(1, language, is_credit=True).pdf())

    assert list(held(stack)) == [(1,), (2,)]


def test_the_same_invoice_in_another_language_is_cut_off_and_both_are_held():
    def bill(title, number, date, total, thanks):
        return page_with(
            [title, "Valmont SA", f"{number}: 2026-7731", f"{date}: 2026-03-04", f"{total}: 480,00 EUR", thanks]
        ).parent

    german = bill("Rechnung", "Rechnungsnummer", "Rechnungsdatum", "Gesamtbetrag", "Vielen Dank für Ihren Auftrag")
    french = bill("Facture", "Numéro de facture", "Date de facture", "Total à payer", "Merci de votre commande")

    assert held(joined(german, french)) == {(1,): True, (2,): True}


def test_a_label_for_a_delivery_notes_number_does_not_make_a_bill_an_attachment():
    page = page_with(["Beleg-Nr", "Beleg-Datum", "Lieferschein-Nr", "Kunden-Nr", "Gesamtbetrag"])
    write(page, [": RK-20457", ": 16.09.2026", ": L-88120", ": 009420", "118,40 EUR"], left=260)
    read = read_document(page)

    assert not summary_of(read, read.pages[0], INVOICES).is_attached
