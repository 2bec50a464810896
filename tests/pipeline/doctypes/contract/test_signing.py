from dataclasses import replace

import numpy as np
import pymupdf
import pytest

from pagemill.pipeline.doctypes.contract.wording.signing import signature_dates, signed_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.document import ReadDocument
from tests.documents import read_document, record_of, write

BODY = {
    "en": "SERVICES AGREEMENT\n\n{}\n\n" + "The Supplier shall clean the offices of the Customer with due care. " * 24,
    "de": "Dienstvertrag\n\n{}\n\n" + "Der Auftragnehmer reinigt die Büros des Kunden und stellt das Gerät. " * 24,
    "fr": "Accord collectif\n\n{}\n\n" + "Les salariés peuvent travailler à leur domicile pour la société. " * 24,
    "es": "Contrato de limpieza\n\n{}\n\n" + "El proveedor limpiará las oficinas del cliente con sus medios. " * 24,
}
START = {
    "en": "This Agreement takes effect on 1 May 2021.",
    "de": "Dieser Vertrag tritt am 1. Mai 2021 in Kraft.",
    "fr": "Le présent accord entre en vigueur le 1er mai 2021.",
    "es": "El presente contrato entrará en vigor el 1 de mayo de 2021.",
}
ANNEX = "\n\nAnnexe 1\n\n" + "Le salarié déclare que son domicile est assuré pour cet usage. " * 18


def contract(language, closing, head=None):
    return read_document(f"{BODY[language].format(head or START[language])}\n\n{closing}")


def as_scan(read):
    return ReadDocument(read.document, [replace(page, route="ocr") for page in read.pages])


def agreement_date(read):
    return record_of(read).fields["agreement_date"]


@pytest.mark.parametrize(
    ("language", "closing"),
    [
        ("en", "Done at Leeds in two originals on 23 March 2021."),
        ("en", "By: /s/ Ann Lee\n\nDate: March 23, 2021"),
        ("de", "Frankfurt am Main, den 23.03.2021"),
        ("de", "Kiel, 23. März 2021\n\nOrt, Datum"),
        ("fr", "Fait à Niort,\n\nEn cinq exemplaires,\n\nLe 23 mars 2021"),
        ("fr", "Fait à Lyon, en 6 exemplaires, 1e 23/03/2021"),
        ("fr", "Fail 4 Lyon, le 23 mars 2021"),
        ("fr", f"Fait à Lyon, le 23 mars 2021{ANNEX}\n\nFait à Paris, le 2 juin 2015"),
        ("es", "En Madrid, a 23 de marzo de 2021"),
        ("es", "En prueba de conformidad lo firman en Lugo a los 23 días del mes de marzo de 2021."),
    ],
)
def test_the_date_in_the_closing_formula_is_a_date_of_signature(language, closing):
    dates = signature_dates(Source(contract(language, closing)))

    assert [date.value for date in dates] == ["2021-03-23"]


def test_a_recital_has_no_date_of_signature():
    recital = "WHEREAS, on March 1, 2011, the Customer asked the Supplier for an offer to clean all of its offices;"

    assert signature_dates(Source(contract("en", "The end.", head=recital))) == []


@pytest.mark.parametrize(
    ("language", "closing"),
    [
        ("en", "By: Ann Lee\n\nDate: 2%/o3"),
        ("en", "IN WITNESS WHEREOF the parties have signed this ____ day of Marih 2O21."),
        ("de", "Kiel, den 2%.o3"),
        ("de", "Ort, Datum\n\nUnterschrift"),
        ("fr", "Fait à Lyon, le IF de (0 , R en 6 exemplaires"),
        ("fr", "A Lyon, le"),
        ("fr", "Fait à Lyon, le\n\nPour la société, en vertu du pouvoir du 4 janvier 2021"),
        ("fr", "Fait à Lyon, le 2%/o3, avec prise d'effet le 1er mai 2021"),
        ("fr", f"Fait à Lyon, le 2%/o3{ANNEX}\n\nFait à Paris, le 2 juin 2015"),
        ("es", "En Madrid, a 2% de marzo de 202"),
        ("es", "Y en prueba de conformidad lo firman en Lugo, el 2% de mao de 202"),
    ],
)
def test_no_other_date_replaces_a_scanned_date_of_signature_that_was_not_read(language, closing):
    field = agreement_date(as_scan(contract(language, closing)))

    assert (field.status, field.candidates) == ("ambiguous", [])
    assert field.evidence[0].quotation in closing


def test_a_date_that_was_read_is_only_a_candidate_while_the_other_signers_was_not():
    field = agreement_date(as_scan(contract("de", "Kiel, den 23.03.2021\n\nUlm, den 2%.o3")))

    assert (field.status, [reading.value for reading in field.candidates]) == ("ambiguous", ["2021-03-23"])


@pytest.mark.parametrize(
    "closing",
    [
        "Fait à Lyon, le 23 mars 2021\n\nPour la société\n\nDate :",
        f"Fait à Lyon, le 23 mars 2021{ANNEX}\n\nFait à ______, le ______",
        "Fait à [lieu], le [date]\n\nFait à Lyon, le 23 mars 2021",
    ],
)
def test_a_blank_form_casts_no_doubt_on_a_formula_that_was_read(closing):
    assert agreement_date(as_scan(contract("fr", closing))).value == "2021-03-23"


def test_a_contract_keeps_the_date_that_its_preamble_gives_it():
    head = "This Agreement is made as of March 8, 2021 between Acme Ltd and Birch Ltd."

    assert agreement_date(as_scan(contract("en", "By: Ann Lee\n\nDate: 2%/o3", head))).value == "2021-03-08"


@pytest.mark.parametrize(
    "head",
    [
        "Le présent avenant modifie l'accord signé le 12 avril 2018.",
        "Le présent accord est conclu à compter du 1er mai 2021.",
        "Date d'effet : 1er mai 2021",
    ],
)
def test_another_date_at_the_head_is_not_the_contracts_own(head):
    assert agreement_date(as_scan(contract("fr", "Fait à Lyon, le 2%/o3", head))).status == "ambiguous"


def test_a_blank_on_a_native_page_is_no_date():
    assert agreement_date(contract("fr", "Fait à Lyon, le __________")).status == "not_found"


def test_the_evidence_for_a_handwritten_date_covers_the_ink():
    paper = pymupdf.open()
    page = paper.new_page()
    write(
        page,
        [
            "Accord collectif",
            "Le présent accord est conclu sans limitation.",
            "Les salariés peuvent travailler dans les locaux de la société.",
        ],
    )
    write(page, ["Fait à Lyon, le"], top=300)
    scribble = [(165 + 4 * step, 294 + 11 * np.sin(step**1.5)) for step in range(30)]
    page.draw_polyline(scribble, color=(0, 0, 0.6))
    scan = pymupdf.open()
    scan.new_page().insert_image(page.rect, pixmap=page.get_pixmap(dpi=200))

    field = agreement_date(read_document(scan))

    assert field.status == "ambiguous"
    assert all(point in pymupdf.Rect(field.evidence[0].bbox) for point in scribble)


@pytest.mark.parametrize(
    ("language", "closing", "signed"),
    [
        ("en", "By:/s/Ann Lee", True),
        ("en", "By: -s- Ann Lee", True),
        ("en", "DocuSigned by: Ann Lee", True),
        ("en", "Signed by: Ann Lee 8F3A2C1B9D4E4A7...", True),
        ("de", "gez. Anna Roth", True),
        ("fr", "Signé électroniquement par Anne Roux", True),
        ("es", "Firmado por: Ana Ruiz", True),
        ("en", "By: ____________", None),
        ("en", "Signed by: Ann Lee", None),
        ("en", "This Agreement may be electronically signed.", None),
        ("en", 'A name after "/s/" counts as a signature.', None),
        ("en", "Loanout Inc. f/s/o Ann Lee", None),
        ("es", "Firmado por: __________", None),
        ("es", "Se entregará el albarán firmado por el mensajero.", None),
    ],
)
def test_only_a_mark_of_signature_makes_a_contract_signed(language, closing, signed):
    assert signed_of(Source(contract(language, closing))).value is signed


@pytest.mark.parametrize(
    ("language", "line", "is_draft"),
    [
        ("en", "Confidential Draft of May 3, 2021", True),
        ("en", "DRAFT FOR DISCUSSION PURPOSES ONLY", True),
        ("de", "Vertragsentwurf, Stand 3.5.2021", True),
        ("fr", "Projet de contrat", True),
        ("es", "BORRADOR v3", True),
        ("en", "Draft Beer Supply", False),
        ("de", "Entwurf und Bauleitung", False),
        ("fr", "Projet Atlas", False),
        ("fr", "Chef de projet", False),
    ],
)
def test_the_word_draft_marks_a_draft_only_where_it_speaks_of_the_document(language, line, is_draft):
    field = signed_of(Source(contract(language, "", head=line)))

    assert (field.value is False) == is_draft
