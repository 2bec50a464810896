import io
import json
from datetime import datetime

import openpyxl
import pymupdf
import pytest

from examples.make import typeset
from pagemill import Settings, Store, UsageError
from pagemill.pipeline.doctypes.own.schema_files import load_schema, parse_schema_file
from pagemill.pipeline.doctypes.registry import schema_from
from pagemill.pipeline.evaluation.labels import read_labels
from pagemill.pipeline.evaluation.scoring import field_types
from pagemill.pipeline.types.settings import LanguageModel, Policy
from tests.documents import LENIENT, codes, record_of, saved, values, write
from tests.stores import ingest, review

PARTS = """extends: none
fields:
  parts:
    type: table
    description: the parts
    columns: {name: {near: [item, artikel]}, count: {type: number, near: [qty, menge]}, price: money}
"""
HEADER = ["Item", "Qty", "Price (EUR)"]


def form(text):
    return typeset("".join(f"<p>{line}</p>" for line in text.split("\n")))


def table(*pages):
    document = pymupdf.open()
    for rows in pages:
        page = document.new_page()
        for left, column in zip((72, 280, 400), zip(*rows, strict=True), strict=True):
            write(page, column, left=left)
    return document


def cells(rows):
    return [(row["name"], row["count"], row["price"] and row["price"]["amount"]) for row in rows]


NUMBER = "type: number, near: [seats, plätze, places, plazas]"
NAME = "type: name, near: [carrier, spediteur, transporteur]"
YES_NO = "type: Yes/No, near: [insured, versichert, assuré*, asegurad*, subcontract*, sous-trait*]"
CHOICE = "type: choice, near: [shipping, versand], options: {By Air: [air, luft*], sea: [ship, see], road: }"


@pytest.mark.parametrize(
    ("spec", "text", "wanted"),
    [
        (NUMBER, "Number of seats: 1,200", "1200"),
        (NUMBER, "Die Zahl der Plätze ist auf 1.200 für die Dauer von 3 Jahren begrenzt.", "1200"),
        (NUMBER, "The hall is for the use of the Client.\nSeats: 1.200", None),
        (NUMBER, "The fee for the hall is 1.500,50 EUR.\nSeats: 1.200", "1200"),
        (NUMBER, "The licence covers twenty-five (25) seats for 3 years.", "25"),
        (NUMBER, "Le nombre de places est de 1 200,5 pour les deux salles.", "1200.5"),
        (NUMBER, "El número de plazas es de doscientos cincuenta.", "250"),
        (NUMBER, "Seats:\nFloor: 3", None),
        (NUMBER, "Seats: 10 to 12", None),
        (NAME, "Carrier: Birch Freight Ltd, 4 Mill Lane, Leeds", "Birch Freight Ltd"),
        (NAME, "Spediteur: Herr Dr. Hans von Berg\nTelefon: 030 1234", "Hans von Berg"),
        (NAME, 'It is made with Alder LLC, an Ohio company (the "Carrier").\nThe Carrier delivers.', "Alder LLC"),
        (NAME, "Le transporteur est la société Ateliers de l'Ouest SARL pour les envois.", "Ateliers de l'Ouest SARL"),
        (NAME, "Carrier: to be confirmed", None),
        (YES_NO, "Insured: Yes\nBonded: No", True),
        (YES_NO, "Versichert: Nein", False),
        (YES_NO, "Asegurado: Sí", True),
        (YES_NO, "Is the load insured against theft? ☐ Yes ☒ No", False),
        (YES_NO, "Assuré : Oui ☒ Non ☐", True),
        (YES_NO, "Insured: [ ] Yes [ ] No", None),
        (YES_NO, "Insured: Yes / No", None),
        (YES_NO, "[x] The goods are insured\n[ ] The goods are fragile", True),
        (YES_NO, "☒ Fragile ☐ Insured", False),
        (YES_NO, "Insured: not required", False),
        (YES_NO, "The Supplier may subcontract the work without notice.", True),
        (YES_NO, "The Supplier shall not subcontract the work.", False),
        (YES_NO, "Die Ware ist auf dem Weg nicht versichert.", False),
        (YES_NO, "La sous-traitance est interdite pour le prestataire.", False),
        (YES_NO, "If the goods are insured, the Client pays for it.", None),
        (CHOICE, "Shipping: air", "By Air"),
        (CHOICE, "Versand: ☐ Luftfracht ☒ See ☐ Road", "sea"),
        (CHOICE, "Shipping:\n[ ] Air\n[ ] Sea\n[x] Road", "road"),
        (CHOICE, "Shipping: ☒ Air ☒ Sea", None),
        (CHOICE, "Shipping is by road, and not by air.", "road"),
    ],
)
def test_a_field_has_the_value_that_the_document_settles_and_is_otherwise_ambiguous(yaml, spec, text, wanted):
    field = record_of(form(text), yaml(f"extends: none\nfields:\n  mine: {{{spec}}}")).fields["mine"]

    assert (field.status, field.value) == ("ambiguous" if wanted is None else "found", wanted)


def test_a_table_runs_over_pages_and_leaves_out_its_totals(yaml):
    first = [HEADER, ["Bolt", "2", "1,200.00"], ["Tax advice", "1", "80.00"], ["Carried forward", "", "1,280.00"]]
    second = [HEADER, ["Nut", "10", "-5.00"], ["Washer", "", "3.00"], ["Total net", "", "1,278.00"]]
    rows = values(record_of(table(first, second), yaml(PARTS)))["parts"]

    assert cells(rows) == [
        ("Bolt", "2", "1200.00"),
        ("Tax advice", "1", "80.00"),
        ("Nut", "10", "-5.00"),
        ("Washer", None, "3.00"),
    ]
    assert [row["evidence"][0]["page"] for row in rows] == [1, 1, 2, 2]


def test_a_lone_row_on_the_next_page_needs_no_header(yaml):
    document = table([HEADER, ["Bolt", "2", "4.00"], ["Nut", "3", "5.00"]], [["Pin", "7", "6.00"]])

    assert cells(values(record_of(document, yaml(PARTS)))["parts"])[-1] == ("Pin", "7", "6.00")


def test_a_language_model_quotes_headings_and_code_reads_the_rows(yaml, chat_server):
    quotations = {"name": "Part", "count": "Pieces", "price": "Cost"}
    chat_server.answer = lambda request: json.dumps(
        {"quotation": next(text for name, text in quotations.items() if f"gives {name}" in str(request))}
    )
    settings = Settings(language_model=LanguageModel(enabled=True, url=chat_server.url))
    document = table([["Part", "Pieces", "Cost"], ["Bolt", "2", "4.00"], ["Nut", "3", "5.00"]])
    field = record_of(document, yaml(PARTS), settings).fields["parts"]

    assert cells(field.candidates[0].value) == [("Bolt", "2", "4.00"), ("Nut", "3", "5.00")]


def test_an_unread_cell_is_corrected_and_then_exported_and_scored(yaml, store, tmp_path):
    path = saved(table([HEADER, ["Bolt", "2", "4.00"], ["Nut", "some", "5.00"]]), tmp_path / "parts.pdf")
    ingest([path], store, schema=yaml(PARTS))
    opened = Store(store)
    field = opened.record("parts.pdf").fields["parts"]
    assert (field.status, field.reason) == ("ambiguous", "Row 2, count: “some” is no number.")

    rows = field.candidates[0].value
    with pytest.raises(UsageError, match="'some' is no number"):
        review(store, "parts.pdf", corrections={"parts": rows})
    assert review(store, "parts.pdf", corrections={"parts": [rows[0], rows[1] | {"count": "3"}]}).status == "accepted"

    book = io.BytesIO()
    opened.export("records", book, format="xlsx")
    sheet = [row[1:6] for row in openpyxl.load_workbook(book)["parts"].values]
    assert sheet[::2] == [("row_name", "count", "price", "price_currency", "page"), ("Nut", 3, 5, "EUR", 1)]
    with (tmp_path / "labels.jsonl").open("wb") as file:
        opened.export("labels", file)
    assert json.loads((tmp_path / "labels.jsonl").read_text())["file"] == "parts.pdf"
    assert opened.evaluate(tmp_path / "labels.jsonl").by_field["parts"].wanted == 2


LEASE = """extends: none
fields:
  start: {type: date, near: start}
  end: {type: date, near: end}
  seats: {type: number, near: seats}
  insured: {type: boolean, near: insured}
  plan: {type: choice, near: plan, choices: [A+, A-]}
  deposit: {type: money, near: deposit}
"""
LEASE_TEXT = "Start: 1 May 2026\nEnd: 1 May 2027\nSeats: -4\nInsured: No\nPlan: A+"


def test_new_types_are_typed_cells_in_a_spreadsheet_and_match_their_labels(yaml, store, tmp_path):
    ingest([saved(form(LEASE_TEXT), tmp_path / "a.pdf")], store, schema=yaml(LEASE))
    book = io.BytesIO()
    Store(store).export("records", book, format="xlsx", everything=True)
    row = dict(zip(*openpyxl.load_workbook(book)["records"].values, strict=True))
    assert (row["start"], row["seats"], row["insured"]) == (datetime(2026, 5, 1), -4, False)

    (tmp_path / "labels.csv").write_text("file,seats,insured,plan\na.pdf,4,nein,a+\n")
    scores = Store(store).evaluate(tmp_path / "labels.csv").by_field
    assert {name: score.right for name, score in scores.items()} == {"seats": 0, "insured": 1, "plan": 1}


@pytest.mark.parametrize(
    ("rule", "answer"),
    [
        ("field: end, more_than: {field: start}", "true"),
        ("field: end, equals: {field: start}", "false"),
        ("field: seats, less_than: -4", "false"),
        ("field: seats, one_of: [4, 5]", "false"),
        ("field: insured, equals: no", "true"),
        ("field: plan, not_equals: A-", "true"),
        ("field: seats, at_least: 1, when: {field: insured, equals: yes}", "true"),
        ("question: Is it fair, when: {field: insured, equals: yes}", "true"),
        ("field: seats, at_least: 1, when: [{field: insured, is: false}, {field: end, after: 2027-01-01}]", "false"),
        ("field: seats, at_least: 1, when: {field: deposit, at_least: 100}", "unknown"),
        ("field: seats, at_most: 1, when: {field: deposit, at_least: 100}", "true"),
    ],
)
def test_a_rule_holds_the_record_only_where_it_may_apply_and_is_not_true(yaml, rule, answer):
    path = yaml(f"{LEASE}rules: {{mine: {{{rule}}}}}")
    record = record_of(form(LEASE_TEXT), path, LENIENT)

    assert record.rules["mine"].answer == answer
    assert any(code.startswith("rule_") for code in codes(record)) == (answer != "true")
    assert schema_from(record.provenance["schema"]).rules == load_schema(path, Policy()).rules


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("  a: {type: choice, near: x}", "two or more `choices`"),
        ("  a: {type: table, near: x}", "needs `columns`"),
        ("  a: {type: number}", "give `near`"),
        ("rules: {r: {field: end, at_least: {field: seats}}}", "cannot be compared"),
        ("rules: {r: {field: end, at_least: start}}", "write {field: start}"),
        ("rules: {r: {field: plan, equals: B}}", "is none of"),
        ("rules: {r: {field: seats, at_most: 1.200}}", "several ways"),
        ("rules: {r: {field: seats, present: yes, when: {field: insured, equals: perhaps}}}", "r.when: 'perhaps'"),
    ],
)
def test_a_bad_field_or_rule_is_refused_with_its_cause(yaml, more, cause):
    with pytest.raises(UsageError, match=cause):
        load_schema(yaml(LEASE + more), Policy())


def test_a_file_can_be_parsed_though_its_fields_have_no_cues(yaml):
    assert parse_schema_file(yaml("fields: {a: {type: number}}")).own["a"].type == "number"


def test_a_stored_definition_is_written_again_as_it_was():
    fields = {"a": {"type": "money", "description": "d", "near": ["x"], "required": True, "critical": False}}
    rules = {"r": {"field": "a", "at_least": "1", "at_most": "2", "one_of": ["1"], "review": False}}
    stored = {"extends": "none", "name": "mine", "fields": fields, "rules": rules}

    assert json.dumps(schema_from(stored).definition) == json.dumps(stored)


def test_a_label_may_be_a_value_that_no_record_holds(tmp_path):
    (tmp_path / "labels.csv").write_text("file,term,total,currency\na.pdf,55.5 months,183.125,KWD\n")
    [label] = read_labels(tmp_path / "labels.csv", field_types([]))

    assert (label.fields["term"], label.fields["total"]) == (["P55.5M"], [{"amount": "183.125", "currency": "KWD"}])
