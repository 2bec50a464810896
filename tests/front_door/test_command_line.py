import io
import json
import os
import subprocess
import sys

import jsonschema
import pyarrow.parquet as pq
import pytest
from PIL import Image

from pagemill import Record, Store, UsageError, ingest
from tests.documents import EXAMPLES, from_text, saved

SUPPLY = "supply-agreement.pdf"


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled")
    odd = saved(from_text("A note that is no contract."), folder / "[red]note\x1b[31m.pdf")
    ingest([*sorted((EXAMPLES / "contracts").iterdir()), odd], folder / "store")
    return folder / "store"


def lines(done):
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_export_gives_accepted_records_unless_asked_for_all(command, filled):
    accepted, everything = (lines(command("export", "records", "--store", filled, *more)) for more in ([], ["--all"]))

    assert len(everything) == 5
    assert accepted == [record for record in everything if record["status"] == "accepted"] != everything
    assert [Record.model_validate(record) for record in everything] == list(Store(filled).records(everything=True))
    assert {"document_id", "version", "revision", "sha256", "sources", "schema", "languages", "coverage"} < set(
        accepted[0]
    )


def test_exported_pages_have_text_blocks_tables_and_word_boxes(command, filled):
    page = [page for page in lines(command("export", "pages", "--store", filled)) if page["name"] == SUPPLY][1]

    assert [word["text"] for word in page["words"]] == page["text"].split()
    assert page["tables"][0]["rows"][-1] == ["Total", "", "", "$240,000.00"]
    assert (page["page"], page["status"], page["route"], page["blocks"][0]["kind"]) == (2, "read", "native", "heading")


@pytest.mark.parametrize("what", ["records", "pages"])
def test_parquet_has_the_rows_and_columns_of_json(command, filled, tmp_path, what):
    command("export", what, "--store", filled, "--all", "--format", "parquet", "-o", tmp_path / "out.parquet")
    table, rows = pq.read_table(tmp_path / "out.parquet"), lines(command("export", what, "--store", filled, "--all"))

    signed = {"direction", "currency", "subtotal", "tax", "total", "amount_due"} if what == "records" else set()
    assert set(table.column_names) >= set(rows[0]) | signed
    assert table["document_id"].to_pylist() == [row["document_id"] for row in rows]


def test_parquet_has_the_words_of_json(filled):
    file = io.BytesIO()
    Store(filled).export("pages", file, format="parquet")

    assert pq.read_table(file)["words"].to_pylist() == [page["words"] for page in Store(filled).pages()]


def test_a_search_loads_no_document_type(command, filled):
    done = command("search", "supply", "--store", filled, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})

    assert SUPPLY in done.stdout
    assert "pagemill.pipeline.store.search" in done.stderr
    assert "pagemill.pipeline.doctypes" not in done.stderr


def test_status_counts_documents_and_pages(command, filled):
    status = json.loads(command("status", "--store", filled, "--json").stdout)

    assert (sum(status["documents"].values()), status["routes"]) == (5, {"native": 4, "ocr": 2})
    assert "6 read" in command("status", "--store", filled).stdout


def test_show_prints_the_record_the_text_or_a_picture(command, filled, tmp_path):
    assert "New York" in command("show", SUPPLY, "--store", filled).stdout
    assert (
        "| Moulded trays | 150,000 | $0.40 | $60,000.00 |"
        in command("show", SUPPLY, "--store", filled, "--markdown").stdout
    )

    command("show", SUPPLY, "--store", filled, "--picture", tmp_path / "page.png")
    picture = Image.open(tmp_path / "page.png")
    left, top, right, bottom = (
        side * picture.width / 595 for side in Store(filled).record(SUPPLY).fields["title"].evidence[0].bbox
    )
    red, _, blue = picture.getpixel((right - 2, bottom - 1))
    assert red > blue + 40  # highlighted
    assert left < right and top < bottom


def test_a_name_is_printed_as_text(command, filled):
    assert "[red]note [31m.pdf" in command("show", "[red]note\x1b[31m.pdf", "--store", filled).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest", "absent.pdf"], "matches no file"),
        (["ingest", EXAMPLES, "--schema", "lease"], "not auto, contract, invoice, purchase_order"),
        (["show", "absent.pdf"], "no document"),
        (["show", SUPPLY, "--page", "9"], "no page 9"),
        (["export", "words"], "words"),
    ],
)
def test_a_wrong_call_exits_2_and_names_the_cause(command, filled, arguments, cause):
    done = command(*arguments, "--store", filled)

    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_review_is_no_error(command, filled):
    assert command("ingest", next(filled.parent.glob("*.pdf")), "--store", filled).returncode == 0


def test_help_and_import_load_no_heavy_library():
    check = "import sys, pagemill.cli; assert not {'numpy', 'pydantic', 'ray'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_evaluate_scores_the_examples_by_field_language_and_route(command, filled, tmp_path):
    done = command("evaluate", EXAMPLES / "labels.csv", "--store", filled, "--json", "--plot", tmp_path / "plot.png")
    result = json.loads(done.stdout)

    assert (result["overall"]["f1"], result["whole_record"]) == (100, 100)
    assert (set(result["by_language"]), set(result["by_route"])) == ({"en", "de", "fr"}, {"native", "ocr"})
    assert Image.open(tmp_path / "plot.png").width > 500


def test_wrong_extra_and_missing_values_each_count(filled, tmp_path):
    labels = [
        {"file": SUPPLY, "fields": {"term": ["36 months"], "renewal_term": [], "contract_value": ["240,000 EUR"]}},
        {"file": "absent.pdf", "fields": {"term": ["P1Y"]}},
    ]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
    result = Store(filled).evaluate(tmp_path)

    assert (result.overall.right, result.overall.given, result.overall.wanted) == (1, 3, 3)
    assert (result.missing, result.whole_record) == (["absent.pdf"], 0)
    assert [(point.accepted, point.wrong) for point in result.curve] == [(50, 100)]


def test_labels_as_a_spreadsheet_saves_them_give_the_same_result(filled, tmp_path):
    saved_by_hand = (
        f"\ufeffMy labels;;\r\n;;\r\nFile;Agreement Date;Contract value\r\n {SUPPLY} ;3. März 2025;240000,00\r\n;;\r\n"
    )
    (tmp_path / "labels.csv").write_text(saved_by_hand)

    assert Store(filled).evaluate(tmp_path / "labels.csv").overall.right == 2


@pytest.mark.parametrize(
    ("row", "cause"), [("agreement_date\na.pdf,03/04/2025", "row 2.*several ways"), ("trem\na.pdf,x", "trem")]
)
def test_unclear_labels_are_refused_with_the_row_and_the_cause(filled, tmp_path, row, cause):
    (tmp_path / "labels.csv").write_text(f"file,{row}")

    with pytest.raises(UsageError, match=cause):
        Store(filled).evaluate(tmp_path / "labels.csv")


def test_the_published_json_schema_is_current_and_fits_every_record(command, filled):
    published = json.loads((EXAMPLES.parent / "docs" / "record.schema.json").read_text())

    assert published == Record.model_json_schema(mode="serialization")
    for record in lines(command("export", "records", "--store", filled, "--all")):
        jsonschema.validate(record, published)


def test_search_finds_a_document_that_is_in_triage(command, filled):
    (hit,) = json.loads(command("search", "no", "contract", "note", "--store", filled, "--json").stdout)

    assert (hit["status"], hit["page"], hit["passage"]) == ("needs_review", 1, "A note that is no contract.")


def test_a_job_that_reads_no_page_gives_no_rate_of_pages(store, command):
    ingest(EXAMPLES / "contracts" / SUPPLY, store, schema="none")
    done = command("reextract", "--store", store, "--schema", "contract")

    assert "Pages read: none. The job took" in done.stderr
    assert "pages/s" not in done.stderr
