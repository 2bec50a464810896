import tomllib

import pytest

from pagemill.models.fields.ranker import CONTRACTS
from pagemill.pipeline.doctypes.contract.clauses.choosing import MOST_OF_A_TYPE, clauses_of
from pagemill.pipeline.doctypes.contract.clauses.features import CUES_FILE, cued_sentences
from pagemill.pipeline.doctypes.contract.training.clause_questions import (
    EXAMPLES_FILE,
    labelled_questions,
    written_questions,
)
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Prose
from tests.documents import PREAMBLE, SENTENCES, read_document

ASSIGNMENT = "Neither party may assign this Agreement without the prior written consent of the other party."


def quoted(*paragraphs):
    """The quotations of each type of clause in a contract of these paragraphs."""
    source = Source(read_document(PREAMBLE + "\n\n".join(paragraphs)))
    found = {}
    for clause in clauses_of(source):
        found.setdefault(clause.kind, []).append(source.prose.printed(clause.words.start, clause.words.stop))
    return found


def english(text):
    return Prose(text, lexicon_for(("en",)))


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("anti_assignment", ASSIGNMENT),
        ("audit_rights", "Buyer may inspect and audit the books and records of Seller during normal business hours."),
        ("change_of_control", "Buyer may terminate this Agreement by notice upon any change in control of Seller."),
        ("insurance", "Seller shall carry general liability insurance of at least $2,000,000 per occurrence."),
        ("joint_ip_ownership", "Inventions that the parties make together shall be jointly owned by the parties."),
        ("liquidated_damages", "For each week of delay Seller shall pay $500 as liquidated damages."),
        ("most_favored_nation", "Seller's prices shall be no less favorable than the prices of any other customer."),
        ("no_solicit_of_employees", "During the term, Buyer shall not solicit or hire any employee of Seller."),
        ("non_disparagement", "Buyer shall not disparage Seller or make derogatory statements about its goods."),
        ("price_restrictions", "Seller may not increase its prices by more than 2% in any year."),
        ("rofr_rofo_rofn", "Seller hereby grants Buyer a right of first refusal to purchase the plant."),
        ("source_code_escrow", "Seller shall place the source code in escrow, for release to Buyer on bankruptcy."),
        ("termination_for_convenience", "Buyer may terminate this Agreement for any reason on 30 days' notice."),
    ],
)
def test_a_clause_is_typed_and_quoted_as_its_sentence(kind, sentence):
    assert quoted("Seller shall deliver the goods to the warehouse of Buyer.", sentence).get(kind) == [sentence]


@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("exclusivity", "Seller hereby grants Buyer a non-exclusive license to use the Marks in the Territory."),
        ("exclusivity", "The courts of Delaware have exclusive jurisdiction during the term of this Agreement."),
        ("source_code_escrow", "Buyer shall deposit the price in escrow, for release to Seller on delivery."),
        ("termination_for_convenience", "Buyer may terminate this Agreement by notice if Seller is in breach."),
        ("third_party_beneficiary", "This Agreement is not intended to create any third party beneficiaries."),
    ],
)
def test_a_sentence_that_only_sounds_like_a_clause_is_not_listed(kind, sentence):
    assert kind not in quoted(sentence)


def test_a_clause_that_leads_into_a_list_is_quoted_once_with_its_items():
    clause = [
        "Seller shall maintain the following insurance during the term of this Agreement:",
        "(a) general liability insurance of at least $2,000,000 per occurrence; and",
        "(b) such workers' compensation insurance as the law requires.",
    ]
    assert quoted(*clause, ASSIGNMENT)["insurance"] == [" ".join(clause)]


def test_only_the_best_few_of_a_type_are_listed():
    holders = ["Buyer", "Seller", "Agent", "Carrier", "Guarantor"]
    sentences = [ASSIGNMENT.replace("Neither party may", f"{holder} may not") for holder in holders]
    assert len(quoted(*sentences)["anti_assignment"]) == MOST_OF_A_TYPE


def test_a_contract_without_a_cue_has_no_clauses():
    assert quoted("The goods are blue, and they come in boxes of twelve.") == {}


def test_a_line_of_a_table_of_contents_is_no_candidate():
    assert cued_sentences(english("12. Insurance 14")) == {}


def test_each_type_has_cues_and_each_cue_names_known_terms():
    stored = tomllib.loads(CUES_FILE.read_text("utf-8"))
    cues = [cue for by_strength in stored["cues"].values() for listed in by_strength.values() for cue in listed]
    assert sorted(stored["cues"]) == CONTRACTS["clauses"].outputs
    assert {term for cue in cues for term in cue.replace("|", " ").split()} <= set(stored["terms"])


def test_each_written_example_of_a_type_has_one_of_its_cues():
    written = tomllib.loads(EXAMPLES_FILE.read_text("utf-8"))
    cued = {
        question.source
        for question in written_questions()
        if all(f"cues: {kind} 1" in question.candidates[0] for kind in question.right)
    }
    assert {text for examples in written.values() for text in examples["right"]} <= cued


def test_a_sentence_that_is_a_small_part_of_a_labelled_clause_is_neither_right_nor_wrong():
    longer = " ".join([ASSIGNMENT, *SENTENCES, PREAMBLE])
    labels = {"anti_assignment": [ASSIGNMENT], "change_of_control": [longer], "insurance": []}
    [question] = labelled_questions("filer", english(ASSIGNMENT), labels)
    assert question.right == {"anti_assignment": [0], "change_of_control": None, "insurance": []}
