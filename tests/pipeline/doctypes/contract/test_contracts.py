import gc

import pymupdf
import pytest

from examples import make
from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.doctypes.own.schema_files import load_schema
from pagemill.pipeline.extraction import extractor, gate
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.settings import Policy, Settings
from tests.documents import (
    LAW,
    PREAMBLE,
    SENTENCES,
    codes,
    from_text,
    read_document,
    record_of,
    usd,
    values,
    words,
    write,
)


@pytest.fixture(scope="module")
def supply():
    read = read_document(make.typeset(make.SUPPLY))
    return read, record_of(read)


def test_a_contract_gives_each_field_typed(supply):
    found = values(supply[1])
    wanted = {
        "title": "SUPPLY AGREEMENT",
        "agreement_date": "2025-03-03",
        "effective_date": "2025-04-01",
        "expiration_date": "2028-04-01",
        "term": "P3Y",
        "renewal_term": "P1Y",
        "renewal_notice": "P90D",
        "notice_deadline": "2028-01-02",
        "signed": True,
        "liability_cap": usd("500000.00"),
        "governing_law": "New York",
        "contract_value": usd("240000.00"),
        "payment_terms": "P30D",
    }
    assert {name: found.get(name) for name in wanted} == wanted
    assert [(party["name"], party["role"]) for party in found["parties"]] == [
        ("Harbourline Foods, Inc.", "Buyer"),
        ("Alder Packaging LLC", "Supplier"),
    ]
    assert [(one["who"], one["grounds"], one["notice"]) for one in found["termination"]] == [
        ("Either party", ["breach"], "P30D")
    ]
    assert (found["obligations"][0]["who"], found["obligations"][0]["by_when"]) == ("Supplier", "P10D")
    assert "anti_assignment" in [clause["type"] for clause in found["clauses"]]
    assert list(supply[1].fields) == list(Contract.fields)
    assert set(codes(supply[1])) <= {"low_confidence"}


def test_every_quotation_stands_on_its_page_and_holds_the_original_string(supply):
    read, record = supply
    for field in record.fields.values():
        assert all(piece.quotation in read.pages[piece.page - 1].text for piece in field.evidence)
        assert not field.text or field.text in words(" ".join(piece.quotation for piece in field.evidence))
    assert record.fields["term"].text == "three (3) years"


def test_a_derived_value_says_so_and_cites_all_its_parts(supply):
    fields = supply[1].fields
    deadline = fields["notice_deadline"]

    assert deadline.derived_from == ["effective_date", "term", "renewal_notice"]
    assert deadline.evidence == [piece for name in deadline.derived_from for piece in fields[name].evidence]


def test_a_price_that_stands_only_in_an_exhibit_is_found_there(supply):
    record = supply[1]

    assert record.fields["contract_value"].evidence[0].page == 2
    assert {"preamble", "2", "Exhibit A"} <= set(record.sections.used)
    assert "6" in record.sections.left_out


SPANISH = """CONTRATO DE SUMINISTRO

En Madrid, a 14 de mayo de 2024, de una parte Aceites Valdemora S.L., en adelante «el Proveedor», y de otra parte
Hostelería Brezo S.A., en adelante «el Cliente».

PRIMERA. El presente contrato tendrá una duración de dos (2) años.

SEGUNDA. El precio total del contrato asciende a 72.500,00 euros.

TERCERA. El presente contrato se regirá por la legislación española."""


@pytest.mark.parametrize(
    ("language", "document", "parties", "wanted"),
    [
        (
            "de",
            make.GERMAN,
            ["Lindqvist Aufzüge GmbH", "Wohnbau Süderfeld AG"],
            ["2026-03-20", "P2Y", "Germany", "48600.00"],
        ),
        (
            "fr",
            make.FRENCH,
            ["Verrerie Montclair SAS", "Atelier Brissac SARL"],
            ["2026-01-12", "P18M", "France", "86400.00"],
        ),
        (
            "es",
            SPANISH,
            ["Aceites Valdemora S.L.", "Hostelería Brezo S.A."],
            ["2024-05-14", "P2Y", "Spain", "72500.00"],
        ),
    ],
    ids=["de", "fr", "es"],
)
def test_contracts_in_the_other_languages(language, document, parties, wanted):
    record = record_of(make.typeset(document) if document.startswith("<") else document)
    found = values(record)

    assert record.languages == [language]
    assert [party["name"] for party in found["parties"]] == parties
    assert [found["agreement_date"], found["term"], found["governing_law"], found["contract_value"]["amount"]] == wanted


def test_a_document_in_two_languages_is_read_in_both():
    german = "Dieser Vertrag tritt am 3. April 2026 in Kraft und hat eine Laufzeit von zwei Jahren. " + 4 * (
        "Die Parteien werden sich bei der Durchführung von den Grundsätzen der Zusammenarbeit leiten lassen. "
    )
    record = record_of(PREAMBLE + " ".join(SENTENCES[2:] * 2) + LAW + "\n\n" + german)

    assert set(record.languages) == {"en", "de"}
    assert (values(record)["term"], values(record)["governing_law"]) == ("P2Y", "New York")


def test_any_other_language_goes_to_review_with_that_reason():
    record = record_of(
        "Il presente contratto è regolato dalla legge italiana e le parti sono tenute alla riservatezza."
    )

    assert record.status == "needs_review"
    assert "unsupported_language" in codes(record)


def test_there_may_be_any_number_of_parties():
    three = PREAMBLE.replace("between", 'by and among Brightwater Capital L.P., a Texas partnership (the "Lender"),')

    assert len(values(record_of(three + LAW))["parties"]) == 3


def test_a_date_that_reads_two_ways_is_ambiguous_and_holds_the_record():
    record = record_of(
        PREAMBLE.replace("March 3, 2025", "03/04/2026") + LAW.replace("the State of New York", "Ontario")
    )
    field = record.fields["agreement_date"]

    assert (field.status, field.value, record.status) == ("ambiguous", None, "needs_review")
    assert {candidate.value for candidate in field.candidates} == {"2026-03-04", "2026-04-03"}


def test_struck_out_text_never_gives_a_value():
    document = from_text(PREAMBLE + "This Agreement is governed by the laws of the State of Texas Nevada.")
    document[0].add_strikeout_annot(document[0].search_for("Texas"))
    field = record_of(document).fields["governing_law"]

    assert field.value == "Nevada"
    assert not any("Texas" in piece.quotation for piece in field.evidence)


def test_a_quotation_that_crosses_pages_is_two_pieces_without_the_page_number():
    document = from_text(PREAMBLE)
    write(
        document[0],
        ["The parties further agree that this Agreement shall be governed by the laws of the State of New"],
        top=770,
        size=10,
    )
    write(document[0], ["1"], left=295, top=815)
    write(document.new_page(), ["York, without regard to its rules on conflicts."], size=10)
    field = record_of(document).fields["governing_law"]

    assert field.value == "New York"
    assert [(piece.page, piece.quotation.split()[-1 if piece.page == 1 else 0]) for piece in field.evidence] == [
        (1, "New"),
        (2, "York,"),
    ]


def test_checks_flag_and_never_rewrite():
    text = "The term of this Agreement is three (3) years. This Agreement shall expire on March 3, 2026."
    record = record_of(PREAMBLE + text + LAW)

    assert (values(record)["term"], values(record)["expiration_date"]) == ("P3Y", "2026-03-03")
    assert "term_mismatch" in codes(record)
    assert record.status == "needs_review"


def test_no_end_date_is_worked_out_from_a_term_that_starts_with_some_event():
    found = values(
        record_of(PREAMBLE + "The term of this Agreement is two (2) years from the first delivery of goods." + LAW)
    )

    assert found["term"] == "P2Y"
    assert "expiration_date" not in found


def test_a_draft_is_not_signed_and_is_held():
    document = from_text(PREAMBLE + LAW)
    document[0].insert_text(
        (150, 500), "DRAFT", fontsize=70, color=(0.8,) * 3, morph=(pymupdf.Point(150, 500), pymupdf.Matrix(35))
    )
    record = record_of(document)

    assert (values(record)["signed"], record.status) == (False, "needs_review")


@pytest.mark.parametrize("flaw", [{"status": "failed"}, {"status": "read", "quality": "poor"}])
def test_after_a_bad_page_nothing_is_not_found_and_nothing_is_accepted(flaw):
    document, pages = read_document(PREAMBLE + LAW)
    record = record_of(
        ReadDocument(document._replace(page_count=2), [*pages, Page(2, route="ocr", reason="scan", **flaw)])
    )

    assert record.status == "needs_review"
    assert record.fields["governing_law"].status == "found"
    assert record.fields["term"].status == "processing_failed"
    assert "not_found" not in {field.status for field in record.fields.values()}


def test_a_document_without_text_has_a_record_too():
    document = pymupdf.open()
    document.new_page()

    assert "required_field_missing" in codes(record_of(document))


def test_a_fault_in_extraction_costs_one_record_and_is_logged_without_the_documents_text(monkeypatch, caplog):
    def failing(self, dossier, context):
        raise KeyError(dossier.main.prose.text[:18])

    monkeypatch.setattr(Contract, "read", failing)
    given = read_document(PREAMBLE), load_schema("contract", Policy()), extractor.Context()
    ((_, record, _),) = extractor.Extractor(Settings(), None).records(*given)

    assert (record.status, codes(record), record.coverage.page_count) == ("failed", ["extraction_failed"], 1)
    assert record.issues[0].message == "Extraction failed: KeyError: 'SERVICES AGREEMENT'"
    assert ("in failing" in caplog.text, "KeyError" in caplog.text, "SERVICES" in caplog.text) == (True, True, False)


def test_a_french_notice_of_termination_is_not_taken_for_the_contract_that_it_ends():
    text = (
        "Résiliation du contrat de maintenance\n\nNous mettons fin au contrat de maintenance des ascenseurs de notre "
        "immeuble au 30 juin 2026. Merci de nous confirmer la bonne réception de ce courrier, de reprendre votre "
        "matériel avant cette date et de nous rendre les clés du local technique ainsi que le carnet d'entretien."
    )

    assert record_of(from_text(text), "auto").schema_name == "none"


def test_auto_extracts_nothing_from_what_is_no_contract():
    record = record_of(
        "Minutes of the garden club\n\nThe roses by the gate are to be pruned in the spring.", schema="auto"
    )

    assert (record.schema_name, record.fields, codes(record)) == ("none", {}, ["unknown_document_type"])


def test_the_policy_can_be_changed():
    read = read_document(PREAMBLE + LAW)

    def under(**policy):
        return record_of(read, settings=Settings(policy={"max_error": 1} | policy))

    assert under().status == "accepted"
    assert set(codes(under(max_error=0.001))) == {"low_confidence"}
    assert codes(under(required=["term"])) == ["required_field_missing"]
    assert under(audit_share=1).audit


def test_the_audit_sample_is_a_stable_two_in_a_hundred():
    usual, larger = (
        {n for n in range(20_000) if gate.is_audited(str(n), policy)} for policy in (Policy(), Policy(audit_share=0.1))
    )

    assert len(usual) == pytest.approx(400, abs=60)
    assert usual < larger


def test_nothing_keeps_a_contract_in_memory_once_it_is_read():
    def sources():
        gc.collect()
        return sum(type(one) is Source for one in gc.get_objects())

    before = sources()
    record_of(PREAMBLE + LAW)

    assert sources() <= before
