"""A contract's title, its limit of liability and its value."""

import pytest

from pagemill.pipeline.text.amounts import amounts_in
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Prose
from tests.documents import LAW, PREAMBLE, record_of, values
from tests.pipeline.doctypes.contract.test_contract_traps import HEADS

PARTIES = (
    "\n\nNorwood Castings, Inc. and Ellery Freight LLC agree that each of them shall do what is set down for it in the"
    " clauses that follow, and that this is the whole of the bargain.\n\n"
)


def amount_of(record, name):
    return values(record)[name]["amount"]


@pytest.mark.parametrize(
    ("head", "title"),
    [
        ("$90,000,000\nCREDIT AGREEMENT\ndated as of May 2, 2024\namong\nNORWOOD CASTINGS, INC.", "CREDIT AGREEMENT"),
        ("NORWOOD CASTINGS, INC.\nTOLLING AGREEMENT", "TOLLING AGREEMENT"),
        ("NORWOOD CASTINGS, INC. TOLLING AGREEMENT", "TOLLING AGREEMENT"),
        ("NORWOOD PARTNERS LLC\n\nLIMITED LIABILITY COMPANY AGREEMENT", "LIMITED LIABILITY COMPANY AGREEMENT"),
        ("PORTIONS OF THIS AGREEMENT HAVE BEEN OMITTED\n\nExhibit 10.7\n\nHAULAGE AGREEMENT", "HAULAGE AGREEMENT"),
        ("FOURTH AMENDMENT\n\nTO\n\nHAULAGE AGREEMENT", "FOURTH AMENDMENT TO HAULAGE AGREEMENT"),
        ("AMENDMENT NO. 4\nTO LEASE", "AMENDMENT NO. 4 TO LEASE"),
        ("AMENDED AND RESTATED\nHAULAGE AGREEMENT", "AMENDED AND RESTATED HAULAGE AGREEMENT"),
        ("Contract No. 88/41-B\n\nHaulage Agreement", "Haulage Agreement"),
        ("SECURED PROMISSORY NOTE", "SECURED PROMISSORY NOTE"),
        ("Re: Commitment Letter\n\nLadies and Gentlemen:", "Commitment Letter"),
        ("This Haulage Agreement is made today.", "Haulage Agreement"),
    ],
)
def test_a_title_is_told_from_what_stands_around_it(head, title):
    assert values(record_of(head + PARTIES + LAW))["title"] == title


def test_a_section_of_an_untitled_letter_is_no_title():
    letter = "Dear Ms. Ellery:" + PARTIES + "1. Standstill Agreement\n\nYou shall buy none of our shares." + LAW

    assert record_of(letter).fields["title"].status == "not_found"


@pytest.mark.parametrize(
    ("language", "cap"),
    [
        ("en", "In no event shall either party's liability exceed the fees paid in the last twelve months."),
        ("en", "Our total liability is limited to the greater of $50,000 and the charges paid."),
        ("en", "Neither party's aggregate liability will exceed twelve months' fees."),
        ("en", "Neither party shall be liable for more than 125% of the price."),
        ("en", "The Supplier's maximum liability for all claims is the price of the goods."),
        ("de", "Die Haftung des Auftragnehmers ist insgesamt auf die jährliche Vergütung begrenzt."),
        ("fr", "La responsabilité totale du Prestataire ne pourra excéder le montant des sommes versées."),
        ("es", "La responsabilidad total del Proveedor se limita al importe facturado en el último año."),
    ],
)
def test_a_cap_that_is_worked_out_is_a_formula(language, cap):
    field = record_of(HEADS[language] + cap).fields["liability_cap"]

    assert field.value == {"amount": None, "currency": None, "formula": cap}


@pytest.mark.parametrize(
    ("language", "cap"),
    [
        ("en", "Seller is not liable until losses exceed $9,000. Its total liability shall not exceed $80,000."),
        ("de", "Die Haftung des Auftragnehmers ist insgesamt auf 80.000 Euro begrenzt."),
        ("fr", "La responsabilité totale du Prestataire est limitée à 80 000 euros."),
        ("es", "La responsabilidad total del Proveedor no excederá de 80.000 euros."),
    ],
)
def test_a_cap_that_is_a_sum_is_money(language, cap):
    assert amount_of(record_of(HEADS[language] + cap), "liability_cap") == "80000.00"


def test_a_redacted_cap_is_ambiguous():
    field = record_of(PREAMBLE + "Neither party's aggregate liability shall exceed $[***].").fields["liability_cap"]

    assert (field.status, "[***]" in field.evidence[0].quotation) == ("ambiguous", True)


@pytest.mark.parametrize(
    "sentence",
    [
        "Neither party is liable for indirect damages, including but not limited to lost fees.",
        "The Supplier shall carry liability insurance with a deductible that does not exceed $10,000.",
        "The Supplier's liability for a defect is limited to repair or replacement.",
        "The Seller shall not be liable unless the claim exceeds $5,000.",
        "The Company has no liabilities in excess of $100,000.",
    ],
)
def test_an_exclusion_a_floor_or_insurance_is_no_cap(sentence):
    assert record_of(PREAMBLE + sentence + LAW).fields["liability_cap"].status == "not_found"


@pytest.mark.parametrize(
    ("head", "body"),
    [
        (
            "$640,000\n\nCREDIT AGREEMENT",
            'An "Approved Bank" has capital of at least $900,000,000. Each drawing is a multiple of $20,000.',
        ),
        (
            "PROMISSORY NOTE",
            "The Maker promises to pay the principal sum of Six Hundred Forty Thousand and No/100 Dollars"
            " ($640,000.00), in monthly installments of $8,000.",
        ),
        (
            "ASSET PURCHASE AGREEMENT",
            'The Buyer shall pay $640,000 (the "Purchase Price"), of which $40,000 is held in escrow. No contract'
            " of the Seller is worth more than $900,000.",
        ),
        (
            "SETTLEMENT AGREEMENT",
            'Norwood sued for $2,000,000. Ellery shall pay Norwood $640,000 (the "Settlement Amount").',
        ),
    ],
    ids=["cover", "note", "sale", "settlement"],
)
def test_the_value_is_the_sum_of_the_whole_deal(head, body):
    assert amount_of(record_of(head + PARTIES + body + LAW), "contract_value") == "640000.00"


@pytest.mark.parametrize(
    "body",
    [
        "The Licensee shall pay an upfront fee of $50,000 and a royalty of four percent of Net Sales.",
        "Each royalty is due quarterly. Royalties and commissions bear interest. The fees are set out in Exhibit B.",
    ],
)
def test_a_deal_of_running_payments_has_no_value(body):
    assert record_of("LICENSE AGREEMENT" + PARTIES + body + LAW).fields["contract_value"].status == "not_found"


def test_a_redacted_price_is_ambiguous():
    record = record_of(PREAMBLE + "The Customer shall pay a total fee of $[***]." + LAW)

    assert record.fields["contract_value"].status == "ambiguous"


@pytest.mark.parametrize(
    ("language", "text", "sums"),
    [
        ("en", "a $500 fee, and Buyer's $70 share", ["500.00 USD", "70.00 USD"]),
        ("en", "A$500", ["500.00 AUD"]),
        ("en", "$20MM, £1.5m and $50K", ["20000000.00 USD", "1500000.00 GBP", "50000.00 USD"]),
        ("en", "Six Thousand and No/100 Dollars", ["6000.00 USD"]),
        ("en", "Six Thousand and 50/100 Dollars ($6,000.50)", ["6000.50 USD"]),
        ("en", "six million US dollars.\n5. Law", ["6000000.00 USD"]),
        ("es", "dos millones de euros.\n6. Ley", ["2000000.00 EUR"]),
    ],
)
def test_a_sum_is_read_whole_and_takes_in_nothing_beside_it(language, text, sums):
    mentions = amounts_in(Prose(text, lexicon_for((language,))))

    assert [f"{mention.value['amount']} {mention.value['currency']}" for mention in mentions] == sums
