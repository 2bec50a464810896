"""Which XML is taken in, and the pages that are made of it."""

import codecs
from xml.sax.saxutils import escape

import pytest

from pagemill.pipeline.intake import formats
from pagemill.pipeline.intake.e_invoice import layout, parsing
from pagemill.pipeline.intake.e_invoice.drawing import drawn
from pagemill.pipeline.text.languages import built_in_languages
from pagemill.pipeline.types.errors import UnreadableError
from tests.e_invoices import UBL, cii, enveloped, pages_of, read, ubl


def declared(encoding, vendor):
    return f'<?xml version="1.0" encoding="{encoding}"?>\n' + ubl(vendor=vendor).decode().replace("Grün", "Gruen")


def refusal(xml):
    with pytest.raises(UnreadableError) as raised:
        pages_of(xml)
    return raised.value


@pytest.mark.parametrize(
    ("start", "name", "codec", "vendor"),
    [
        (codecs.BOM_UTF8, "UTF-8", "utf-8", "Müller Ltd"),
        (b"\r\n  ", "UTF-8", "utf-8", "Müller Ltd"),
        (codecs.BOM_UTF16_LE, "UTF-16", "utf-16-le", "Müller Ltd"),
        (codecs.BOM_UTF16_BE, "UTF-16", "utf-16-be", "Müller Ltd"),
        (b"", "utf-16", "utf-8", "Müller Ltd"),
        (b"", "UTF-16LE", "utf-16-le", "Müller Ltd"),
        (b"", "UTF-16BE", "utf-16-be", "Müller Ltd"),
        (codecs.BOM_UTF32_LE, "UTF-32", "utf-32-le", "Müller Ltd"),
        (b"", "ISO-8859-1", "latin-1", "Müller Ltd"),
        (b"", "ISO-8859-15", "iso8859-15", "Cœur € SA"),
        (b"", "windows-1250", "cp1250", "Łódź Sp. z o.o."),
        (b"", "Shift_JIS", "shift_jis", "山田商事"),
    ],
)
def test_any_declared_encoding_is_read(start, name, codec, vendor):
    assert read(start + declared(name, vendor).encode(codec)).value("vendor_name") == vendor


@pytest.mark.parametrize(
    ("xml", "code", "cause"),
    [
        (ubl()[:900], "damaged_file", "malformed"),
        (b"<?xml version='1.0'?>", "damaged_file", "malformed"),
        (declared("UTF-8", "Müller").encode("latin-1"), "damaged_file", "malformed"),
        (declared("no-such", "Acme").encode(), "damaged_file", "no-such"),
        (ubl(total="476,00"), "damaged_file", "TaxInclusiveAmount is “476,00”"),
        (ubl(price="NaN"), "damaged_file", "not a number"),
        (ubl(price="1e999999"), "damaged_file", "not a number"),
        (cii().replace(b"20260519", b"20260231"), "damaged_file", "not a date"),
        (ubl().replace(b'PayableAmount currencyID="EUR"', b'PayableAmount currencyID="USD"'), "damaged_file", "USD"),
        (b"<catalog><book/></catalog>", "unsupported_format", "<catalog>"),
        (b'<Invoice xmlns="urn:example:house"><ID>1</ID></Invoice>', "unsupported_format", "no e-invoice"),
        (f'<Order xmlns="{UBL}:Order-2"/>'.encode(), "unsupported_format", "<Order>"),
        (enveloped(ubl(), ubl()), "unsupported_format", "2 documents"),
        (b"<!DOCTYPE html><html><p>Invoice", "unsupported_format", "not a PDF"),
    ],
    ids=range(14),
)
def test_what_is_no_sound_e_invoice_is_refused_with_the_cause(xml, code, cause):
    error = refusal(xml)

    assert error.code == code
    assert cause in error.message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entities_are_neither_expanded_nor_fetched(tmp_path, encoding):
    (tmp_path / "private.txt").write_text("private")
    nested = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    for entities in (f'<!ENTITY e0 "ha">{nested}', f'<!ENTITY e9 SYSTEM "{(tmp_path / "private.txt").as_uri()}">'):
        xml = f"<!DOCTYPE Invoice [{entities}]>{ubl(vendor='&e9;').decode()}"

        assert "has a DTD" in refusal(xml.encode(encoding)).message


@pytest.mark.parametrize(
    ("module", "limit", "code"),
    [
        (formats, "LARGEST_E_INVOICE", "too_large"),
        (parsing, "MOST_TAGS", "too_large"),
        (parsing, "MOST_CHARACTERS", "too_large"),
        (layout, "MOST_PAGES", "too_many_pages"),
    ],
)
def test_xml_past_a_limit_is_refused(monkeypatch, module, limit, code):
    monkeypatch.setattr(module, limit, 1)

    assert refusal(ubl(line_count=80)).code == code


def test_a_date_that_gives_no_field_is_shown_as_it_is_written():
    period = "<a:InvoicePeriod><b:StartDate>April 2026</b:StartDate></a:InvoicePeriod>"

    assert "April 2026" in pages_of(ubl(in_head=period))[0].text


@pytest.mark.parametrize(
    ("change", "language", "total"),
    [
        ({}, "de", "Gesamtbetrag\t4.760,00 EUR"),
        ({"vendor_country": "FR"}, "fr", "Total TTC\t4 760,00 EUR"),
        ({"vendor_country": "ES"}, "es", "Total\t4.760,00 EUR"),
        ({"vendor_country": "SE"}, "en", "Total\t4,760.00 EUR"),
        ({"note": "Thank you for the order of the goods."}, "en", "Total\t4,760.00 EUR"),
    ],
)
def test_the_page_is_in_the_language_of_the_invoices_sentences_or_of_its_seller(change, language, total):
    record = read(ubl(net="4000.00", quantity="40", **change))

    assert (record.languages, record.fields["total"].evidence[0].quotation) == ([language], total)


def test_each_language_has_every_label():
    assert len({tuple(language.e_invoice) for language in built_in_languages().values()}) == 1


@pytest.mark.parametrize(
    "text",
    [
        "Ελλάδα Москва Łódź Việt",
        "株式会社山田商事" * 12,
        "شركة النور للتجارة",
        "חברת אור <b>בע״מ</b>",
        "नमस्ते किताब कंपनी",
        '<img src="x"> &amp; {{ 1 + 1 }} (Tj) \\',
        "X" * 300,
    ],
    ids=range(7),
)
def test_a_senders_text_stays_as_it_is_in_any_script(text):
    record = read(ubl(vendor=escape(text), item=escape(text), note=escape(text)))
    vendor = record.fields["vendor_name"]

    assert (vendor.value, vendor.evidence[0].quotation, record.status) == (text, text, "accepted")


def test_each_word_is_drawn_in_its_box():
    sheets = layout.lay_out(parsing.parse(ubl(item="Heckenschnitt an der Südseite " * 6, terms="30 Tage netto")))
    page = sheets[0].page
    seen = drawn(sheets)[0].get_text("words")

    assert len(seen) == len(page.words.spans)
    for (start, end), box in zip(page.words.spans.tolist(), page.words.boxes.tolist(), strict=True):
        left, top, right, _ = box
        there = [word for word in seen if abs(word[0] - left) + abs(word[2] - right) < 1 and word[1] < top < word[3]]

        assert page.text[start:end] in [word[4] for word in there]


def test_many_lines_go_on_over_pages_under_the_same_header():
    xml = ubl(line_count=160, quantity="1", price="2.50")
    record, pages = read(xml), pages_of(xml)
    evidence = [item["evidence"][0] for item in record.value("line_items")]

    assert (record.status, len(pages)) == ("accepted", 4)
    assert [piece["quotation"].split("\t")[0] for piece in evidence] == [str(number) for number in range(1, 161)]
    assert all("Pos.\tBezeichnung" in pages[piece["page"] - 1].text for piece in evidence)


def test_a_line_that_is_longer_than_a_page_loses_nothing():
    text = " ".join(f"Wort{number}" for number in range(1500))
    xml = ubl(item=text)
    quoted = " ".join(piece.quotation for piece in read(xml).fields["line_items"].evidence)

    assert text in " ".join(quoted.split())
    assert all(
        page.words.boxes[:, 2].max() < page.width and page.words.boxes.max() < page.height for page in pages_of(xml)
    )
