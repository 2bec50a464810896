"""Roles, obligations and rights to terminate, in contracts that the tests write."""

import pytest

from benchmarks.duties import Scores
from pagemill.pipeline.doctypes.contract.duties import Duties
from pagemill.pipeline.doctypes.contract.parties.roles import role_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import words_of
from tests.documents import from_text, read_document

# Enough of each language for it to be known.
CLOSING = {
    "en": "This is the whole of the agreement, and it is binding on the successors of any signatory.",
    "de": "Das ist die ganze Abrede, und sie gilt auch für die Nachfolger mit der Unterschrift und nicht zuvor.",
    "fr": "Ceci est la totalité des stipulations et des annexes qui sont dans les mains du greffe pour une année.",
    "es": "Esta es la totalidad de las estipulaciones y los anexos que se firman por el titular con las copias.",
}


def source_of(text, language="en"):
    source = Source(read_document(from_text(f"{text}\n\n{CLOSING[language]}\n\n{CLOSING[language]}")))
    assert source.languages == (language,)
    return source


def obligations(text, language="en", names=("Alder Packaging LLC",)):
    return Duties(source_of(text, language), names).obligations().value or []


def rights(text, language="en"):
    found = Duties(source_of(text, language), ["Alder Packaging LLC"]).termination().value or []
    return [(right["who"], right["grounds"], right["notice"]) for right in found]


def role(text, name, language="en"):
    """Of the name's last mention."""
    prose, wanted = source_of(text, language).prose, words_of(name)
    first = max(index for index in range(len(prose.words)) if prose.words[index : index + len(wanted)] == wanted)
    return role_of(prose, Mention(first, first + len(wanted), (name,)), len(prose.words))


@pytest.mark.parametrize(
    ("language", "text", "who", "what"),
    [
        ("en", "The Supplier shall not disclose the prices.", "Supplier", "shall not disclose"),
        ("en", "Neither party shall assign its rights.", "Neither party", "Neither party shall assign"),
        ("en", "No Party may assign its rights.", "No Party", "No Party may assign"),
        ("en", "Neither Buyer nor Seller will solicit staff.", "Neither Buyer nor Seller", "Neither Buyer nor"),
        ("en", "In no event shall Alder resell the goods.", "Alder", "In no event shall Alder"),
        ("en", "At no time, the Buyer shall resell the goods.", "Buyer", "At no time"),
        ("en", "Buyer shall, under no circumstances, resell the goods.", "Buyer", "shall, under no"),
        ("en", "Buyer agrees that it will not resell the goods.", "Buyer", "will not resell"),
        ("en", "Buyer shall during the Term not resell the goods.", "Buyer", "shall during"),
        ("es", "El Cliente se obliga durante la vigencia a no ceder sus derechos.", "Cliente", "se obliga"),
        ("en", "Buyer agrees not to resell the goods.", "Buyer", "agrees not to"),
        ("en", "Buyer shall refrain from reselling the goods.", "Buyer", "shall refrain"),
        ("de", "Der Kunde darf die Software, die er erhält, nicht weitergeben.", "Kunde", "darf die Software"),
        ("de", "Unterlizenzen darf der Kunde nicht vergeben.", "Kunde", "Unterlizenzen darf"),
        ("de", "Der Kunde verpflichtet sich, Daten und Pläne nicht weiterzugeben.", "Kunde", "verpflichtet sich"),
        ("de", "Der Kunde ist nicht berechtigt, die Ware zu verpfänden.", "Kunde", "ist nicht berechtigt"),
        ("de", "Keine Partei darf ihre Rechte abtreten.", "Keine Partei", "Keine Partei darf"),
        ("fr", "Le Client ne pourra céder ses droits.", "Client", "ne pourra céder"),
        ("fr", "Le Client s'engage à ne pas céder ses droits.", "Client", "s'engage à ne pas"),
        ("fr", "Le Client s'interdit de céder ses droits.", "Client", "s'interdit"),
        ("es", "El Cliente no podrá ceder sus derechos.", "Cliente", "no podrá ceder"),
        ("es", "Ninguna de las partes podrá ceder sus derechos.", "Ninguna de las partes", "Ninguna de las"),
        ("es", "En ningún caso podrá el Cliente ceder sus derechos.", "Cliente", "En ningún caso podrá"),
    ],
)
def test_a_prohibition_is_marked_and_keeps_its_negation(language, text, who, what):
    (found,) = obligations(text, language)
    assert (found["who"], found["prohibited"]) == (who, True)
    assert found["what"].startswith(what)


@pytest.mark.parametrize(
    ("language", "text", "who", "by_when"),
    [
        ("en", "Supplier, at its own cost, shall repair the goods within ten (10) days.", "Supplier", "P10D"),
        ("en", "Within 30 days of delivery, the Buyer shall pay the price.", "Buyer", "P30D"),
        ("en", "Buyer shall, not later than 1 May 2027, pay the price.", "Buyer", "2027-05-01"),
        ("en", "Buyer and Seller shall meet at least 5 days before each launch.", "Buyer and Seller", "P5D"),
        ("en", "The Recipient and its Representatives shall keep records for two years.", "Recipient", None),
        ("en", "Buyer shall pay for goods that arrive within ten days.", "Buyer", None),
        ("en", "Kestrel agrees to the terms. Kestrel will store the goods.", "Kestrel", None),
        ("de", "Die Ware hat der Käufer innerhalb von 14 Tagen zu prüfen.", "Käufer", "P14D"),
        ("de", "Der Kunde ist verpflichtet, die Daten zu sichern und sie nicht zu ändern.", "Kunde", None),
        ("fr", "Le Client doit payer le prix dans un délai de trente jours.", "Client", "P30D"),
        ("fr", "Le Client s'engage à ne créer qu'un compte.", "Client", None),
        ("es", "El Proveedor entregará los bienes dentro de los diez días.", "Proveedor", "P10D"),
    ],
)
def test_a_duty_has_its_own_party_and_deadline(language, text, who, by_when):
    (found,) = obligations(text, language)
    assert (found["who"], found["prohibited"], found["by_when"]) == (who, False, by_when)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Buyer shall be deemed to have accepted the goods."),
        ("en", '"Supplier" shall mean the seller of the goods.'),
        ("en", "Supplier shall not be liable for any delay."),
        ("en", "In no event shall either party be liable for lost profits."),
        ("en", "Buyer shall have the right to inspect the goods."),
        ("en", "Buyer shall not be required to order any goods."),
        ("en", "Any notice to the Supplier shall state the reason."),
        ("en", "Any dispute between Buyer and Seller shall go to court."),
        ("en", "If the Buyer shall sell the goods, the warranty ends."),
        ("en", "The price covers such tests as the Buyer shall request."),
        ("de", "Der Kunde muss die Ware nicht abnehmen."),
        ("de", "Der Kunde hat das Recht, die Ware zu prüfen."),
        ("de", "Der Kunde muss vorher informiert werden."),
        ("de", "Die Rechnung des Kunden muss die Steuer nennen."),
        ("fr", "Le Vendeur ne pourra être tenu responsable."),
        ("fr", "Le Vendeur peut ne pas livrer."),
        ("fr", "Le Client ne peut utiliser que le site."),
        ("es", "El Cliente no está obligado a comprar."),
    ],
)
def test_what_binds_no_party_is_no_obligation(language, text):
    assert obligations(text, language) == []


def test_each_clause_of_a_sentence_keeps_its_own_condition_and_deadline():
    first, second = obligations(
        "If the goods are faulty, Buyer shall return them to the works; and Supplier shall pay the freight "
        "within ten days unless Buyer caused the fault."
    )
    assert (first["who"], first["what"]) == ("Buyer", "shall return them to the works")
    assert (first["by_when"], first["condition"]) == (None, "If the goods are faulty")
    assert (second["by_when"], second["condition"]) == ("P10D", "unless Buyer caused the fault")


@pytest.mark.parametrize(
    "text",
    [
        "If the goods do not arrive within ten days, Supplier shall refund the price.",
        "Supplier shall refund the price if the goods do not arrive within ten days.",
    ],
)
def test_a_time_in_the_condition_is_no_deadline(text):
    (found,) = obligations(text)
    assert found["by_when"] is None
    assert found["condition"].lower() == "if the goods do not arrive within ten days"


def test_a_concession_is_no_condition():
    (found,) = obligations("Buyer shall pay the price even if the goods are late.")
    assert found["condition"] is None


def test_a_duty_and_a_prohibition_in_one_sentence_are_two_items():
    found = obligations("Recipient shall keep the data in a safe and shall not copy it.")
    assert [(one["who"], one["what"], one["prohibited"]) for one in found] == [
        ("Recipient", "shall keep the data in a safe", False),
        ("Recipient", "shall not copy it.", True),
    ]


def test_a_lead_in_takes_in_its_list_and_stops_at_the_next_clause():
    (found,) = obligations("Buyer shall not:\n\n(a) resell the goods; or\n\n(b) copy them.\n\n(1) Prices are fixed.")
    assert found["what"] == "shall not: (a) resell the goods; or (b) copy them."


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        (
            "en",
            "Buyer shall have the right to terminate this Agreement on sixty (60) days' prior written notice.",
            [("Buyer", ["convenience"], "P60D")],
        ),
        (
            "en",
            "Either party may terminate this Agreement at any time if a breach is not cured within 30 days of notice.",
            [("Either party", ["breach"], None)],
        ),
        (
            "en",
            "If the works close for any reason, Alder may terminate this Agreement on 10 days' notice.",
            [("Alder", [], "P10D")],
        ),
        (
            "en",
            "Buyer may terminate this Agreement if:\n\n(a) Supplier breaches it; or\n\n(b) Supplier becomes insolvent."
            "\n\nA change of control has no effect.",
            [("Buyer", ["breach", "insolvency"], None)],
        ),
        (
            "en",
            "This Agreement may be terminated:\n\n(a) by mutual consent;\n\n(b) by Buyer without cause on 90 days' "
            "notice; or\n\n(c) by either party if the other is bankrupt.",
            [("Buyer", ["convenience"], "P90D"), ("either party", ["insolvency"], None)],
        ),
        (
            "en",
            "Buyer may terminate this Agreement without cause on 30 days' notice, or at once for a breach.",
            [("Buyer", ["breach", "convenience"], None)],
        ),
        (
            "de",
            "Der Vertrag kann von jeder Partei mit einer Frist von drei Monaten gekündigt werden.",
            [("jeder Partei", ["convenience"], "P3M")],
        ),
        (
            "de",
            "Bei Zahlungsverzug ist der Vermieter berechtigt, den Vertrag fristlos zu kündigen.",
            [("Vermieter", ["breach"], None)],
        ),
        (
            "fr",
            "Chacune des parties pourra résilier le présent contrat moyennant un préavis de deux mois.",
            [("Chacune des parties", ["convenience"], "P2M")],
        ),
        (
            "fr",
            "En cas de manquement, le contrat pourra être résilié par le Bailleur.",
            [("Bailleur", ["breach"], None)],
        ),
        (
            "es",
            "Cualquiera de las partes podrá dar por terminado este contrato con treinta días de antelación.",
            [("Cualquiera de las partes", ["convenience"], "P30D")],
        ),
    ],
)
def test_a_right_to_terminate_has_its_party_grounds_and_notice(language, text, wanted):
    assert rights(text, language) == wanted


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "Buyer may not terminate this Agreement in the first year."),
        ("en", "Neither party may terminate this Agreement for convenience."),
        ("en", "Buyer shall not have the right to terminate this Agreement."),
        ("en", "This Agreement may not be terminated by Buyer."),
        ("en", "This Agreement may be terminated by mutual agreement of the parties."),
        ("en", "Buyer may cancel any order under this Agreement."),
        ("en", "Any order under this Agreement may be cancelled by Buyer."),
        ("en", "If Buyer is entitled to terminate this Agreement, the fee is refunded."),
        ("de", "Der Mieter kann den Vertrag im ersten Jahr nicht kündigen."),
        ("de", "Der Vertrag kann nicht ordentlich gekündigt werden."),
        ("fr", "Le Client ne pourra résilier le contrat avant son terme."),
        ("es", "El Cliente no podrá rescindir el contrato."),
    ],
)
def test_a_denied_right_or_the_end_of_something_else_is_no_right_to_terminate(language, text):
    assert rights(text, language) == []


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", 'Alder LLC, an Ohio company d/b/a "Boxes Now" (the "Supplier"), sells boxes.', "Supplier"),
        ("en", 'Alder LLC (NYSE: BOX), an Ohio company (together with its affiliates, "Packer").', "Packer"),
        ("en", 'Alder LLC ("you" or the "Supplier") sells boxes.', "Supplier"),
        ("en", 'It is between ALDER, L.L.C. (the "Supplier") and a buyer.\n\nSigned for Alder LLC', "Supplier"),
        ("en", "Supplier: Alder LLC, of Dayton", "Supplier"),
        ("en", 'It is between Birch Inc. and Alder LLC (each a "Party").', None),
        ("en", 'It is between Alder LLC, an Ohio company, and ________ (the "Buyer").', None),
        ("en", 'It is made with Alder LLC on 1 May 2026 (the "Effective Date").', None),
        ("de", "Alder LLC, Dayton, als Verkäuferin", "Verkäuferin"),
        ("de", "Alder LLC, Dayton, nachfolgend Lieferant genannt", "Lieferant"),
        ("fr", "Alder LLC, dont le siège est à Dayton, ci-après dénommée « le Fournisseur »", "Fournisseur"),
        ("es", "Alder LLC, representada por el señor Ruiz, en adelante LA PROVEEDORA, por una parte", "PROVEEDORA"),
    ],
)
def test_a_role_is_the_term_that_is_defined_for_that_party_alone(language, text, wanted):
    assert role(text, "Alder LLC", language) == wanted


def test_the_scorer_counts_a_dropped_negation_as_wrong():
    label = {"who": ["Buyer"], "prohibited": True, "by_when": None, "conditions": []}
    row = {"file": "a.pdf", "language": "en", "quotation": "The Buyer shall not", "obligations": [label]}
    (item,) = obligations("The Buyer shall not resell the goods.")
    scores = Scores()
    for given in (item, item | {"prohibited": False}):
        scores.add_obligations(row, {"fields": {"obligations": {"value": [given]}}})
    assert scores.counts["obligations"] == {"given": 2, "right": 1, "labelled": 2, "found": 1}
