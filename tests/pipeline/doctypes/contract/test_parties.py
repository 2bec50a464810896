"""Who the parties are: first what the parsers make of a contract, then what the record says."""

import pytest

from pagemill.pipeline.doctypes.contract.parties.preamble import preamble_of
from pagemill.pipeline.doctypes.contract.parties.signatories import party_issues, party_signs
from pagemill.pipeline.doctypes.contract.parties.signature_blocks import signatures_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.name_cues import OPENING
from pagemill.pipeline.text.names import name_key
from tests.documents import LAW, PREAMBLE, codes, read_document, record_of, values

BODY = f"\n\n1. Services. The Supplier shall deliver the goods on the days that the parties agree.\n\n{LAW}\n\n"
CLOSING = "IN WITNESS WHEREOF, the parties have executed this Agreement.\n\n"
STAFF = (
    "CONFIDENTIALITY AGREEMENT\n\nAs a condition of my employment with Harbourline Foods, Inc., a Delaware corporation"
    ' (the "Company"), I, the undersigned Employee, agree to the following.\n\n1. Secrets. The Employee shall keep the'
    " secrets of the Company. The Employee shall not solicit an employee of the Company, and the Employee shall return"
    f" its papers.\n\n{LAW}\n\n"
)


def block(head, signer="Dana Whitlock"):
    return f"{head}\n\nBy: /s/ {signer}\n\nName: {signer}\n\nTitle: Vice President\n\n"


CONTENTS = "".join(
    f"Section {number}.01 Relations among the Lenders and Notices to Parties {number}\n\n" for number in range(1, 90)
)
CREDIT = (
    "CREDIT AGREEMENT\n\ndated as of May 4, 2021\n\namong\n\nHARBOURLINE FOODS, INC.,\n\nas Borrower,\n\nTHE LENDERS"
    " PARTY HERETO\n\nand\n\nFIRST MERIDIAN BANK, N.A.,\n\nas Administrative Agent\n\nQUILLON SECURITIES LLC,\n\nas"
    f" Lead Arranger\n\nTABLE OF CONTENTS\n\n{CONTENTS}CREDIT AGREEMENT dated as of May 4, 2021, among HARBOURLINE"
    ' FOODS, INC., a Delaware corporation (the "Borrower"), the LENDERS party hereto, and FIRST MERIDIAN BANK, N.A., as'
    f" Administrative Agent.\n\nThe parties hereto agree as follows:{BODY}{CLOSING}"
    + block("HARBOURLINE FOODS, INC.")
    + block("FIRST MERIDIAN BANK, N.A., as Administrative Agent and a Lender", "Oren Vasquez")
)
TRADES = "Bakeries Dairies Mills Farms Freight Storage Fisheries Orchards Breweries Canneries".split()
FUNDS = [f"Tern {kind} Fund, L.P." for kind in ("Growth", "Income", "Europe", "Credit", "Value", "Harbor", "Pacific")]
JOINT_FILING = (
    "JOINT FILING AGREEMENT\n\nThe undersigned agree that the statement on Schedule 13G is filed on behalf of each of"
    f" them, and that each shall be responsible for the information in it.\n\n{CLOSING}"
    + "".join(block(f"{fund}\n\nBy: Tern Partners GP LLC, its general partner") for fund in FUNDS)
)

PREAMBLES = {
    "addresses": (
        "SUPPLY AGREEMENT\n\nThis Agreement is made between Harbourline Foods, Inc., with offices at 12 Quay Street,"
        " Las Vegas, NV 89101 and Alder Packaging LLC, of 90 High Street, Dayton, Ohio 45402, U.S.A."
        f' ("Alder"). Harbourline and Alder are the "Parties".{BODY}',
        ["Harbourline Foods, Inc.", "Alder Packaging LLC"],
    ),
    "numbered": (
        "SHAREHOLDERS AGREEMENT\n\nThis Agreement is made on 4 May 2021 between:\n\n(1) Brightwater Holdings Limited, a"
        ' company registered in England (the "Company");\n\n(2) Marta Okonedo of 4 Mill Lane, Leeds (the "Founder");'
        '\n\n(3) Tern Ventures LLP, whose office is at 9 Dock Road, Hull ("Tern"); and\n\n(4) Quillon Capital plc, a'
        f' company registered in Scotland ("Quillon").\n\nBACKGROUND\n\nThe Company owns Alder Packaging Ltd.{BODY}',
        ["Brightwater Holdings Limited", "Marta Okonedo", "Tern Ventures LLP", "Quillon Capital plc"],
    ),
    "recitals": (
        f'{PREAMBLE}WHEREAS, Brightwater Holdings Corp., a Texas corporation ("Parent"), owns the Supplier;{BODY}',
        ["Harbourline Foods, Inc.", "Alder Packaging LLC"],
    ),
    "subsidiaries": (
        "SERVICES AGREEMENT\n\nThis Agreement is made between Harbourline Foods, Inc. and its subsidiaries, including"
        ' Quay Bakeries LLC and Tern Dairies, Inc. (together the "Customer"), and Alder Packaging LLC, an Ohio limited'
        f' liability company (the "Supplier").{BODY}',
        ["Harbourline Foods, Inc.", "Alder Packaging LLC"],
    ),
    "odd names": (
        "CONSULTING AGREEMENT\n\nThis Agreement is made by and among i4 Creative Solutions, LLC, a Virginia limited"
        ' liability company ("i4"), Stroud, Keel & Marsh, Inc., a Nevada corporation ("Stroud"), and Owen T. Pryce,'
        f' Jr., an individual (the "Consultant").{BODY}',
        ["i4 Creative Solutions, LLC", "Stroud, Keel & Marsh, Inc.", "Owen T. Pryce, Jr."],
    ),
    "credit": (CREDIT, ["HARBOURLINE FOODS, INC.", "FIRST MERIDIAN BANK, N.A."]),
    "de": (
        "Konsortialvertrag\n\nzwischen\n\n(1) der Lindqvist Aufzüge GmbH & Co. KG, Hafenstraße 4, 28195 Bremen,"
        " vertreten durch die Lindqvist Verwaltungs GmbH, nachfolgend „Lindqvist“,\n\n(2) der Wohnbau Süderfeld AG,"
        " Oldenburg, vertreten durch Herrn Jens Ahlers, nachfolgend „Wohnbau“, und\n\n(3) der Stadt Verden, vertreten"
        " durch den Bürgermeister, nachfolgend „Stadt“.\n\nPräambel\n\nDie Parteien wollen die Aufzüge in den Häusern"
        " der Stadt erneuern, und die Kosten werden nicht von den Mietern getragen.",
        ["Lindqvist Aufzüge GmbH & Co. KG", "Wohnbau Süderfeld AG", "Stadt Verden"],
    ),
    "fr": (
        "CONTRAT DE CONSORTIUM\n\nEntre les soussignées :\n\nLa société Verrerie Montclair, SAS au capital de 50 000"
        " euros, dont le siège est à Lyon, représentée par Madame Anne Roche, ci-après « Montclair »,\n\nLa société"
        " Atelier Brissac SARL, dont le siège est à Nantes, représentée par Monsieur Paul Garnier, ci-après"
        " « Brissac »,\n\nEt la Ville de Saumur, représentée par son maire, ci-après « la Ville ».\n\nIl est convenu"
        " ce qui suit :\n\nLes parties sont tenues de livrer les vitraux dans les délais qui sont fixés par la Ville.",
        ["Verrerie Montclair", "Atelier Brissac SARL", "Ville de Saumur"],
    ),
    "es": (
        "CONTRATO DE SUMINISTRO\n\nEn Madrid, a 14 de mayo de 2024.\n\nREUNIDOS\n\nDe una parte, D. Luis Ortega Gil,"
        " mayor de edad, en nombre y representación de Aceites Valdemora, S.L., con domicilio en Jaén.\n\nY de otra"
        " parte, Dña. Ana Ruiz Soto, mayor de edad, en nombre y representación de Hostelería Brezo, S.A., con domicilio"
        " en Soria.\n\nEXPONEN\n\nQue las partes están interesadas en el suministro del aceite para los hoteles.",
        ["Aceites Valdemora, S.L.", "Hostelería Brezo, S.A."],
    ),
}
SIGNATURES = {
    "general partners": (JOINT_FILING, FUNDS),
    "side by side": (
        f"{STAFF}EMPLOYEE HARBOURLINE FOODS, INC.\n\n/s/ Marta Okonedo By: /s/ Dana Whitlock\n\nTitle: President",
        ["Harbourline Foods, Inc.", "Marta Okonedo"],
    ),
    "witness": (
        f"{STAFF}{block('HARBOURLINE FOODS, INC.')}EMPLOYEE:\n\n/s/ Marta Okonedo\n\nMarta Okonedo\n\nWitness:\n\n"
        "/s/ Oren Vasquez",
        ["Harbourline Foods, Inc.", "Marta Okonedo"],
    ),
    "letter": (
        "Harbourline Foods, Inc.\n\nMay 4, 2021\n\nTern Capital Partners LLC\n\n9 Dock Road\n\nAttention: Oren Vasquez"
        '\n\nLadies and Gentlemen:\n\nYou have asked for information about Harbourline Foods, Inc. (the "Company"),'
        f" and you shall keep it confidential.\n\n{LAW}\n\nVery truly yours,\n\n{block('HARBOURLINE FOODS, INC.')}"
        f"Accepted and agreed:\n\n{block('TERN CAPITAL PARTNERS LLC', 'Oren Vasquez')}",
        ["Harbourline Foods, Inc.", "Tern Capital Partners LLC"],
    ),
}


def source_of(text):
    return Source(read_document(text))


def keys(names):
    return sorted(name_key(str(name)) for name in names)


def parties(text):
    return [party["name"] for party in values(record_of(text))["parties"]]


@pytest.mark.parametrize(("text", "wanted"), PREAMBLES.values(), ids=PREAMBLES)
def test_a_preamble_is_parsed_into_its_parties_and_no_other_names(text, wanted):
    assert [item.name.value for item in preamble_of(source_of(text))] == wanted


@pytest.mark.parametrize(("text", "wanted"), SIGNATURES.values(), ids=SIGNATURES)
def test_signatures_bind_the_firm_above_them_or_else_the_signer(text, wanted):
    assert keys(name.value for name in signatures_of(source_of(text)).signatories) == keys(wanted)


READ_WHOLE = {name: case for name, case in (PREAMBLES | SIGNATURES).items() if name != "side by side"}


@pytest.mark.parametrize(("text", "wanted"), READ_WHOLE.values(), ids=READ_WHOLE)
def test_a_record_lists_each_party_and_nobody_else(text, wanted):
    assert keys(parties(text)) == keys(wanted)


def test_a_signer_whose_block_runs_into_the_firms_is_a_party_or_holds_the_record():
    text, wanted = SIGNATURES["side by side"]

    assert keys(parties(text)) == keys(wanted) or "parties_incomplete" in codes(record_of(text))


def test_a_party_is_listed_once_in_its_fullest_spelling():
    signatures = block("HARBOURLINE FOODS, INC.") + block("ALDER PACKAGING LLC", "Oren Vasquez")
    text = PREAMBLE.replace("Harbourline Foods, Inc.", "Harbourline Foods") + BODY + CLOSING + signatures

    assert parties(text) == ["HARBOURLINE FOODS, INC.", "Alder Packaging LLC"]


def test_a_preamble_of_thirty_parties_is_read_to_its_end():
    firms = [f"{brand} {trade} LLC" for brand in ("Tern", "Quay", "Alder") for trade in TRADES]
    items = "".join(f"{firm}, a Delaware limited liability company with offices in Dover, " for firm in firms)
    text = f"GUARANTY AGREEMENT\n\nThis Agreement is made among {items}and First Meridian Bank, N.A.{BODY}"

    assert parties(text) == [*firms, "First Meridian Bank, N.A."]


def test_parties_that_are_left_to_a_schedule_are_an_issue():
    text = PREAMBLE.replace("between", "among each of the funds listed on Schedule A,") + BODY

    assert ["schedule" in issue.message for issue in record_of(text).issues if issue.code == "parties_incomplete"] == [
        True
    ]


def test_defined_terms_in_the_body_are_no_candidates():
    body = "The Supplier shall give the Annual Forecast and the Product Schedule to the Steering Committee.\n\n" * 60
    source = source_of(PREAMBLE + body)

    assert source.mentions("names", range(OPENING, len(source.prose.words))) == []


def test_leaving_out_a_firm_that_signs_is_an_issue():
    issues = party_issues(source_of(CREDIT), ["Harbourline Foods, Inc.", "Quillon Securities LLC"])

    assert ["FIRST MERIDIAN BANK" in issue.message for issue in issues] == [True]


def test_the_signs_say_whether_the_preamble_and_the_signatures_bear_a_list_out():
    source = source_of(CREDIT)

    assert "the preamble agrees and all sign" in party_signs(source, PREAMBLES["credit"][1])
    assert "the preamble has more" in party_signs(source, ["Harbourline Foods, Inc."])
