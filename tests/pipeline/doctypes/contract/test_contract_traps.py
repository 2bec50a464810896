"""Wordings that once gave a wrong value with no warning, in each language."""

import pytest

from pagemill.pipeline.review.revising import flagged
from pagemill.pipeline.text.typed import typed_value
from tests.documents import LAW, PREAMBLE, record_of, values

HEADS = {
    "en": PREAMBLE,
    "de": "Wartungsvertrag\n\nzwischen der Lindqvist Aufzüge GmbH, Bremen (nachfolgend „Auftragnehmer“), und der"
    " Wohnbau Süderfeld AG, Oldenburg (nachfolgend „Auftraggeber“).\n\nDer Auftragnehmer wartet die Aufzüge des"
    " Auftraggebers und ist für die Ersatzteile zuständig.\n\n",
    "fr": "CONTRAT DE SERVICES\n\nEntre la société Verrerie Montclair SAS, dont le siège est à Lyon, ci-après « le"
    " Client », et la société Atelier Brissac SARL, dont le siège est à Nantes, ci-après « le Prestataire ».\n\n",
    "es": "CONTRATO DE SUMINISTRO\n\nEn Madrid, a 14 de mayo de 2024, de una parte Aceites Valdemora S.L., en adelante"
    " «el Proveedor», y de otra parte Hostelería Brezo S.A., en adelante «el Cliente».\n\n",
}
TERMS = {
    "en": "This Agreement has an initial term of two (2) years. ",
    "de": "Dieser Vertrag hat eine Laufzeit von zwei Jahren. ",
    "fr": "Le présent contrat est conclu pour une durée de deux ans. ",
    "es": "El presente contrato tendrá una duración de dos (2) años. ",
}


def names(record):
    return [party["name"] for party in values(record)["parties"]]


@pytest.mark.parametrize(
    ("language", "renewal"),
    [
        ("en", "It renews for one year unless a party gives notice at least thirty (30) working days before its end."),
        ("en", "It renews for one year unless either party gives at least 30 Business Days' notice before its end."),
        ("de", "Er verlängert sich um ein Jahr, wenn er nicht spätestens 30 Werktage vor Ablauf gekündigt wird."),
        ("fr", "Il est reconduit tacitement pour un an, sauf dénonciation avec un préavis de trente jours ouvrés."),
        ("es", "Se prorrogará automáticamente por un año, salvo preaviso de treinta (30) días hábiles de antelación."),
    ],
)
def test_working_days_never_become_calendar_days_or_a_deadline(language, renewal):
    record = record_of(HEADS[language] + TERMS[language] + renewal)
    notice = record.fields["renewal_notice"]

    assert (notice.status, [one.value for one in notice.candidates]) == ("ambiguous", ["30 working days"])
    assert record.fields["notice_deadline"].value is None
    assert "renewal_notice" in flagged(record, [])


def test_working_days_that_a_person_types_stay_working_days():
    assert typed_value("20 Arbeitstage", "duration") == typed_value("20 business days", "duration") == "20 working days"


@pytest.mark.parametrize(
    ("language", "renewal"),
    [
        ("en", "It then renews for periods of the same length unless either party gives ninety (90) days' notice."),
        ("en", "It shall automatically be extended for successive like periods unless a party objects."),
        ("de", "Er verlängert sich jeweils um den gleichen Zeitraum, wenn er nicht drei Monate vorher gekündigt wird."),
        ("fr", "Il se renouvelle par tacite reconduction pour une même durée, sauf préavis de trois mois."),
        ("es", "Se prorrogará automáticamente por periodos iguales, salvo preaviso de sesenta días."),
    ],
)
def test_a_renewal_for_the_same_period_is_as_long_as_the_term(language, renewal):
    found = values(record_of(HEADS[language] + TERMS[language] + renewal))

    assert (found["term"], found["renewal_term"]) == ("P2Y", "P2Y")


@pytest.mark.parametrize(
    ("language", "law", "place"),
    [
        ("en", "This Agreement is governed by the laws of the United States and the State of Oregon.", "Oregon"),
        ("en", "The federal laws of Canada and the laws of the Province of Ontario govern this Agreement.", "Ontario"),
        ("de", "Es gilt das Recht der Vereinigten Staaten und des Bundesstaates Delaware.", "Delaware"),
        ("fr", "Le présent contrat est régi par le droit des États-Unis et de l'État de Californie.", "California"),
        ("es", "Este contrato se regirá por las leyes de los Estados Unidos y del Estado de Nueva York.", "New York"),
    ],
)
def test_a_state_outranks_its_country(language, law, place):
    assert values(record_of(HEADS[language] + law))["governing_law"] == place


@pytest.mark.parametrize(
    ("language", "legal_name", "trade_name"),
    [
        ("en", "Alder Packaging LLC", " d/b/a Sparkle Brothers Cleaning"),
        ("en", "Alder Packaging LLC", " trading as Boxes Direct"),
        ("de", "Wohnbau Süderfeld AG", ", handelnd unter Nordlicht Wohnen"),
        ("fr", "Atelier Brissac SARL", ", exerçant sous l'enseigne Four Express"),
        ("es", "Hostelería Brezo S.A.", ", con nombre comercial Casa Brezo"),
    ],
)
def test_a_trade_name_is_no_party_and_no_part_of_one(language, legal_name, trade_name):
    plain = HEADS[language] + TERMS[language]

    assert names(record_of(plain.replace(legal_name, legal_name + trade_name))) == names(record_of(plain))
    assert legal_name in names(record_of(plain))


@pytest.mark.parametrize(
    ("typed", "day"),
    [
        ("am dreißigsten Juni 2028", "2028-06-30"),
        ("einunddreißigster Dezember 2027", "2027-12-31"),
        ("zum siebten März 2026", "2026-03-07"),
        ("the twenty-third day of May, 2026", "2026-05-23"),
        ("le premier avril 2026", "2026-04-01"),
        ("el trigésimo primero de enero de 2027", "2027-01-31"),
    ],
)
def test_a_day_may_be_an_ordinal_word(typed, day):
    assert typed_value(typed, "date") == day


@pytest.mark.parametrize(
    ("name", "language", "passage"),
    [
        ("term", "en", "This Agreement shall remain in force for [***] years."),
        ("term", "de", "Dieser Vertrag hat eine Laufzeit von ____ Jahren."),
        ("expiration_date", "fr", "Le présent contrat est conclu pour une durée de [***] ans."),
        ("renewal_term", "en", "This Agreement renews automatically each spring unless a party objects."),
        ("renewal_notice", "es", "El contrato se prorrogará automáticamente, salvo que una parte lo notifique."),
        ("governing_law", "en", "This Agreement is governed by the laws of the Supplier's home state."),
    ],
)
def test_a_field_that_some_passage_speaks_of_is_unclear_and_not_absent(name, language, passage):
    record = record_of(HEADS[language] + passage)
    field = record.fields[name]

    assert field.status == "ambiguous"
    assert " ".join(field.evidence[0].quotation.split()) in passage
    assert name in flagged(record, [])


def test_a_field_that_no_passage_speaks_of_is_not_found():
    fields = record_of(PREAMBLE + LAW).fields

    assert {fields[name].status for name in ("term", "expiration_date", "renewal_term", "renewal_notice")} == {
        "not_found"
    }


def test_a_firm_that_only_signs_is_a_party_or_an_issue():
    signatures = "\n\nAcknowledged:\n\nBrightwater Capital L.P.\n\nBy: /s/ Dana Whitlock\n\nTitle: President"
    record = record_of(PREAMBLE + LAW + signatures)
    issues = [issue.message for issue in record.issues if issue.code == "parties_incomplete"]

    assert "Brightwater" in str(names(record) + issues)


def test_one_party_alone_is_no_whole_list():
    record = record_of(PREAMBLE.replace("Alder Packaging LLC, an Ohio limited liability company", "________") + LAW)

    assert names(record) == ["Harbourline Foods, Inc."]
    assert ("parties_incomplete", "parties") in [(issue.code, issue.field) for issue in record.issues]


@pytest.mark.parametrize(
    ("head", "title"),
    [
        ("Exhibit 10.4 SERVICES AGREEMENT", "SERVICES AGREEMENT"),
        ("Re: Services Agreement", "Services Agreement"),
        ("CLEANING, CATERING AND\n\nSERVICES AGREEMENT", "CLEANING, CATERING AND SERVICES AGREEMENT"),
    ],
)
def test_a_title_is_whole_and_has_no_label(head, title):
    assert values(record_of(PREAMBLE.replace("SERVICES AGREEMENT", head) + LAW))["title"] == title
