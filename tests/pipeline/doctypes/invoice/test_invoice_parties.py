"""Who is the vendor and who the buyer, and whose tax number is whose."""

import pytest

from tests.pipeline.doctypes.sketched_invoices import head_at, read

REFERENCES = "#{title}\n{number}\n{date}\n\n"


def parties(record):
    return record.value("vendor_name"), record.value("buyer_name")


@pytest.mark.parametrize(
    ("language", "buyer_heading", "vendor_heading"),
    [("en", "To", "From"), ("de", "An", "Von"), ("fr", "Pour", "De"), ("es", "Cliente", "Emisor")],
)
def test_headings_say_who_is_who_though_the_buyer_comes_first(language, buyer_heading, vendor_heading):
    head = f"""{REFERENCES}{buyer_heading}|{vendor_heading}
        Calloway Foods Ltd|Ines Norvik
        21 Market Street|7 Harbour Road
        Ely CB7 4DL|Stroud GL5 2QT"""

    assert parties(read(language, head)) == ("Ines Norvik", "Calloway Foods Ltd")


def test_a_heading_reaches_the_values_of_a_form_past_their_labels():
    head = f"""{REFERENCES}Käufer
        Nummer:|40817
        Name:|Kanzlei Vogt GmbH
        Anschrift:|Ringstraße 9
        USt.-Id.-Nr.:|DE136695976

        Verkäufer
        Name:|Rabenau Gartenbau GmbH
        Anschrift:|Lindenallee 4
        USt.-Id.-Nr.:|DE811907980

        Steuervertreter des Verkäufers
        Name:|Fiskus Treuhand AG
        USt.-Id.-Nr.:|DE129273398"""
    record = read("de", head)

    assert parties(record) == ("Rabenau Gartenbau GmbH", "Kanzlei Vogt GmbH")
    assert (record.value("vendor_tax_id"), record.value("buyer_tax_id")) == ("DE811907980", "DE136695976")


@pytest.mark.parametrize(
    ("language", "lines", "buyer"),
    [
        ("en", "Bill to:\nAccounts Payable\nCalloway Foods Ltd", "Calloway Foods Ltd"),
        ("en", "Bill to:\nCalloway Foods Ltd\nAttn: Rhoda Finch", "Calloway Foods Ltd"),
        ("en", "Bill to:\nMrs Rhoda Finch", "Rhoda Finch"),
        ("de", "Herrn\nGerd Vogt", "Gerd Vogt"),
        ("fr", "Madame Odile Carrel", "Odile Carrel"),
        ("fr", "Client :\nSARL Belrive\nService comptabilité", "SARL Belrive"),
        ("es", "Cliente: Bodegas del Alto Arnedo\nS.A.", "Bodegas del Alto Arnedo S.A."),
    ],
)
def test_the_buyer_is_its_whole_name_without_a_title_or_a_contact(language, lines, buyer):
    letterhead = "#Norvik Trading Ltd\n7 Harbour Road\nStroud GL5 2QT"
    head = f"{letterhead}\n\n\n{lines}\n21 Market Street\nEly CB7 4DL\n\n{REFERENCES}"

    assert parties(read(language, head)) == ("Norvik Trading Ltd", buyer)


@pytest.mark.parametrize(
    ("language", "vendor_town", "buyer_town", "closing", "wanted"),
    [
        ("en", "Stroud GL5 2QT", "Ely CB7 4DL", "Customer VAT number: GB980780684", (None, "GB980780684")),
        ("en", "Stroud GL5 2QT\nVAT no. GB980780684", "Ely CB7 4DL", "", ("GB980780684", None)),
        ("de", "35037 Marburg", "35390 Gießen", "Ihre USt-IdNr.: DE136695976", (None, "DE136695976")),
        ("fr", "69003 Lyon", "Gand\nTVA BE0403019261", "---\nTVA FR40303265045", ("FR40303265045", "BE0403019261")),
        ("es", "31001 Pamplona\nCIF: B58378431", "26580 Arnedo\nCIF: A58818501", "", ("B58378431", "A58818501")),
    ],
)
def test_each_party_gets_its_own_tax_id(language, vendor_town, buyer_town, closing, wanted):
    record = read(language, head_at(language, vendor_town, buyer_town), closing=closing)

    assert (record.value("vendor_tax_id"), record.value("buyer_tax_id")) == wanted


@pytest.mark.parametrize(
    ("language", "small_print"),
    [
        ("en", "Contact us\nBy post: Norvik Telecom Customer Service\nwww.norviktelecom.com"),
        ("de", "So erreichen Sie uns\nPer Post: Norvik Telecom Kundenservice\nwww.norviktelecom.de"),
        ("fr", "Nous contacter\nPar courrier : Norvik Telecom Service Clients\nnorviktelecom.fr\n\nappels ou SMS ou"),
        ("es", "Contáctenos\nPor correo: Norvik Telecom Atención al cliente\nwww.norviktelecom.es"),
    ],
)
def test_a_vendor_without_a_letterhead_is_known_by_its_web_site(language, small_print):
    head = f"{REFERENCES}\n\n|Mme Odile Carrel\n|21 Market Street\n|69002 Lyon"

    assert read(language, head, closing=small_print).value("vendor_name") == "Norvik Telecom"


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "Collected from account {}"),
        ("de", "Wird von Konto {} abgebucht"),
        ("fr", "Sera prélevé sur le compte {}"),
        ("es", "Se cargará en la cuenta {}"),
    ],
)
def test_an_account_that_the_money_is_drawn_from_is_not_the_one_to_pay_into(language, sentence):
    record = read(language, closing=sentence.format("DE89370400440532013000"))

    assert record.fields["iban"].status == "not_found"
