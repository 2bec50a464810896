"""How a contract starts, renews and may be ended."""

import pytest

from pagemill.pipeline.doctypes.contract.derived import after_correction
from tests.documents import LAW, PREAMBLE, record_of, values
from tests.pipeline.doctypes.contract.test_contract_traps import HEADS, TERMS


@pytest.mark.parametrize(
    ("language", "renewal", "renews"),
    [
        ("en", "It renews automatically for one year unless a party gives sixty (60) days' notice.", True),
        ("en", "Thereafter this Agreement shall continue from year to year until terminated by either party.", True),
        ("en", "The parties may renew this Agreement for one further year by mutual written agreement.", False),
        ("en", "", False),
        ("de", "Er verlängert sich um jeweils ein Jahr, wenn er nicht drei Monate vor Ablauf gekündigt wird.", True),
        ("de", "Er endet, ohne dass es einer Kündigung bedarf.", False),
        ("fr", "Il se renouvelle par tacite reconduction pour un an, sauf dénonciation trois mois avant.", True),
        ("fr", "Il pourra être renouvelé par avenant, d'un commun accord.", False),
        ("es", "Se prorrogará automáticamente por un año, salvo preaviso de sesenta días.", True),
        ("es", "Podrá prorrogarse por un año de mutuo acuerdo, mediante adenda.", False),
    ],
)
def test_a_fixed_term_renews_by_itself_or_does_not(language, renewal, renews):
    field = record_of(HEADS[language] + TERMS[language] + renewal).fields["auto_renews"]

    assert (field.status, field.value) == ("found", renews)
    assert field.evidence[0].quotation


def test_without_a_fixed_term_there_is_no_renewal_to_speak_of():
    term = "This Agreement shall continue until terminated by either party on thirty (30) days' written notice."
    fields = record_of(PREAMBLE + term + LAW).fields

    assert [fields[name].status for name in ("auto_renews", "term", "renewal_notice")] == ["not_found"] * 3
    assert fields["convenience_notice"].value == "P30D"


def test_the_notice_to_take_up_an_option_stops_no_renewal():
    option = "Client has the option to extend the term for one (1) year by notice ninety (90) days before it ends."
    fields = record_of(PREAMBLE + TERMS["en"] + option + LAW).fields

    assert (fields["auto_renews"].value, fields["renewal_notice"].value) == (False, None)


@pytest.mark.parametrize(
    ("language", "ending"),
    [
        (
            "en",
            "Either party may terminate this Agreement without cause upon ninety (90) days' written notice.\n\n"
            "Either party may terminate this Agreement if the other commits a material breach and fails to cure it"
            " within twenty (20) days after notice.",
        ),
        (
            "de",
            "Der Auftraggeber kann den Vertrag jederzeit ohne Angabe von Gründen mit einer Frist von 90 Tagen kündigen."
            "\n\nJede Partei kann kündigen, wenn die andere eine wesentliche Pflicht verletzt und den Verstoß nicht"
            " innerhalb von 20 Tagen nach Abmahnung behebt.",
        ),
        (
            "fr",
            "Le Client peut résilier le contrat à tout moment, sans motif, moyennant un préavis de 90 jours.\n\n"
            "En cas de manquement grave, le contrat pourra être résilié 20 jours après une mise en demeure restée sans"
            " effet.",
        ),
        (
            "es",
            "El Cliente podrá rescindir el contrato en cualquier momento, sin expresión de causa, con un preaviso de 90"
            " días.\n\nCualquiera de las partes podrá resolver el contrato si la otra incumple gravemente y no subsana"
            " el incumplimiento en el plazo de 20 días desde el requerimiento.",
        ),
    ],
)
def test_the_notice_without_cause_is_told_from_the_time_to_cure(language, ending):
    found = values(record_of(f"{HEADS[language]}{TERMS[language]}\n\n{ending}"))

    assert (found["convenience_notice"], found["cure_period"]) == ("P90D", "P20D")


def test_a_redacted_cure_period_is_unclear():
    breach = "Either party may terminate this Agreement for a material breach that is not cured within [***] days."
    field = record_of(PREAMBLE + breach + LAW).fields["cure_period"]

    assert (field.status, field.candidates) == ("ambiguous", [])
    assert "[***]" in field.evidence[0].quotation


def test_a_term_that_commences_on_the_date_hereof_takes_the_agreements_date_and_cites_both():
    term = "The term of this Agreement shall commence on the date hereof and continue for three (3) years."
    field = record_of(PREAMBLE + term + LAW).fields["effective_date"]
    quoted = " ".join(piece.quotation for piece in field.evidence)

    assert field.value == "2025-03-03"
    assert "March 3, 2025" in quoted and "date hereof" in " ".join(quoted.split())


@pytest.mark.parametrize(("seat", "day"), [("an Ohio", "2025-04-03"), ("a United Kingdom", None)])
def test_a_date_in_digits_has_its_month_first_only_where_all_is_american(seat, day):
    preamble = PREAMBLE.replace("March 3, 2025", "04/03/2025").replace("an Ohio", seat)

    assert record_of(preamble + LAW).fields["agreement_date"].value == day


def test_a_corrected_term_settles_whether_a_silent_contract_renews():
    fields = record_of(PREAMBLE + LAW).fields
    term = record_of(PREAMBLE + TERMS["en"]).fields["term"]
    corrected = after_correction(fields | {"term": term}, ["term"])

    assert fields["auto_renews"].status == "not_found"
    assert (corrected["auto_renews"].value, corrected["auto_renews"].derived_from) == (False, ["term"])
