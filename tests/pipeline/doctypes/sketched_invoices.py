"""A small invoice in each language, sketched as text, of which a test can change any part."""

import textwrap

import pymupdf

from tests.documents import record_of

LEFT_EDGES = {  # by the number of cells in a row
    1: [50],
    2: [50, 400],
    3: [50, 300, 430],
    4: [50, 290, 370, 470],
    5: [50, 130, 330, 410, 490],
}
TOP = 50
FOOTER_TOP = 750
HEADS = {
    "en": """#Wexley Tool Hire Ltd|#{title}
        12 Kiln Lane
        Stroud GL5 2QT

        Customer:|{number}
        Padgett Homes Ltd|{date}
        3 Abbey Road|{more}
        Ely CB7 4DL""",
    "de": """#Rabenau Gartenbau GmbH
        Lindenallee 4, 35037 Marburg

        Kanzlei Vogt GmbH
        Ringstraße 9
        35390 Gießen

        #{title}
        {number}|{date}
        {more}""",
    "fr": """#Menuiserie Carrel SARL
        5 rue des Lilas|Hôtel Belrive SAS
        69003 Lyon|18 quai Perrache
        |69002 Lyon

        #{title}
        {number}
        {date}
        {more}""",
    "es": """#{title}|{number}
        |{date}
        Suministros Olarte S.L.|{more}
        Calle Mayor, 14
        31001 Pamplona

        Cliente:
        Bodegas Arnedo S.A.
        Avenida del Ebro, 2""",
}
USUAL = {
    "en": {"title": "Invoice", "number": "Invoice number: 7731", "date": "Date: 19 May 2026"},
    "de": {"title": "Rechnung", "number": "Rechnungsnummer: 7731", "date": "Datum: 19.05.2026"},
    "fr": {"title": "Facture", "number": "Facture n° 7731", "date": "Date : 19/05/2026"},
    "es": {"title": "Factura", "number": "Número: 7731", "date": "Fecha: 19/05/2026"},
}
LINES = {
    "en": "Item|Qty|Price|Amount\nDigger hire|2|150.00|300.00\nFuel|4|25.00|100.00",
    "de": "Leistung|Menge|Preis|Betrag\nBaumschnitt|2|150,00|300,00\nAbfuhr|4|25,00|100,00",
    "fr": "Désignation|Qté|Prix|Montant\nPorte|2|150,00|300,00\nPose|4|25,00|100,00",
    "es": "Concepto|Cantidad|Precio|Importe\nBarrica|2|150,00|300,00\nTapones|4|25,00|100,00",
}
TOTALS = {
    "en": "|Net|£400.00\n|VAT 20%|£80.00\n|Total|£480.00",
    "de": "|Netto|400,00 €\n|MwSt. 19 %|76,00 €\n|Rechnungsbetrag|476,00 €",
    "fr": "|Total HT|400,00 €\n|TVA 20 %|80,00 €\n|Total TTC|480,00 €",
    "es": "|Base imponible|400,00 €\n|IVA 21 %|84,00 €\n|Total|484,00 €",
}
TOTAL = {"en": "480.00", "de": "476.00", "fr": "480.00", "es": "484.00"}


def typeset(text):
    """A row to a line, with "|" between cells. "#" sets a cell large, "---" begins the footer and "===" a page."""
    document = pymupdf.open()
    for page_text in text.split("==="):
        _write_rows(document.new_page(), page_text)
    return document


def _write_rows(page, text):
    font = pymupdf.Font("helv")
    writer = pymupdf.TextWriter(page.rect)
    top = TOP
    for line in map(str.strip, text.splitlines()):
        if line == "---":
            top = FOOTER_TOP
            continue
        cells = line.split("|")
        has_large_cell = any(cell.startswith("#") for cell in cells)
        top += 22 if has_large_cell else 13
        for left, cell in zip(LEFT_EDGES[len(cells)], cells, strict=True):
            size = 16 if cell.startswith("#") else 9.5
            writer.append((left, top), cell.removeprefix("#"), font, size)
    writer.write_text(page)


def read(language="en", head=None, lines=None, totals=None, closing="", schema="invoice", **in_head):
    """The record of the language's usual invoice, with the given parts in place of its own.

    `in_head` fills the head's `title`, `number`, `date` and `more`.
    """
    in_head = {**USUAL[language], "more": "", **in_head}
    head = (head or HEADS[language]).format(**in_head)
    text = "\n\n".join([head, lines or LINES[language], totals or TOTALS[language], textwrap.dedent(closing)])
    return record_of(typeset(text), schema)


def column_headings(language):
    return LINES[language].splitlines()[0]


def amount(record, name):
    return (record.value(name) or {}).get("amount")


def head_at(language, vendor_town, buyer_town):
    """With a vendor and a buyer in the given places."""
    buyer = {"en": "Bill to", "de": "Kunde:", "fr": "Client :", "es": "Cliente:"}[language]
    return f"""#Norvik Trading Ltd|#{{title}}
        7 Harbour Road
        {vendor_town}

        {buyer}|{{number}}
        Calloway Foods Ltd|{{date}}
        21 Market Street|{{more}}
        {buyer_town}"""
