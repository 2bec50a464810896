"""Lay out labelled sets for training and for testing: `python -m benchmarks.sets DATA OUT`.

Each set is `files/` and `labels.jsonl`. Those under OUT/test hold documents that no model has learnt from.
German, French and Spanish come as plain text, and are typeset here.
"""

import json
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import pymupdf
from markdown_it import MarkdownIt

from pagemill.models.fields.training.holdout import is_held_out
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.evaluation.scoring import EITHER
from pagemill.pipeline.types.settings import Policy

TEST_LABELS = Path(__file__).with_name("labels")
TRAINING = Path(__file__).parents[1] / "models" / "fields" / "training" / "contracts"
INVOICE_TEXTS = ["vendor_tax_id", "buyer_name", "buyer_tax_id", "po_number", "payment_reference"]
CORE_TERMS = (
    "parties agreement_date effective_date expiration_date term renewal_term renewal_notice governing_law"
    " contract_value"
).split()
BUSINESS_TERMS = "title contract_value liability_cap payment_terms auto_renews convenience_notice cure_period".split()
Row = dict[str, Any]


def rows_of(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def write_rows(path: Path, rows: list[Row]) -> None:
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def typeset(text: str, is_markdown: bool) -> bytes:
    if is_markdown:
        parser = MarkdownIt("commonmark", {"breaks": True, "html": False}).disable(["code", "image", "list"])
    else:
        parser = MarkdownIt("zero", {"breaks": True}).enable("newline")
    html = "<style>@page {margin: 55pt} a {color: black}</style>" + parser.render(text)
    with pymupdf.open(stream=html.encode(), filetype="html", rect=pymupdf.paper_rect("a4"), fontsize=10) as laid_out:
        return laid_out.convert_to_pdf()


def _write_set(folder: Path, rows: list[Row], source: Path) -> None:
    (folder / "files").mkdir(parents=True, exist_ok=True)
    for number, row in enumerate(rows):
        if row.get("file", "").endswith(".pdf"):
            (folder / "files" / row["file"]).unlink(missing_ok=True)
            (folder / "files" / row["file"]).symlink_to((source / row["file"]).resolve())
            continue
        text = row.pop("text", None) or (source / row["file"]).read_text(encoding="utf-8")
        is_markdown = row.get("file", "").endswith(".md")
        row["file"] = row.get("file", f"{folder.name}-{number}").replace("/", "-") + ".pdf"
        (folder / "files" / row["file"]).write_bytes(typeset(text, is_markdown))
    write_rows(folder / "labels.jsonl", rows)


def _checked(public: list[Row], corrections: Path) -> list[Row]:
    """Each row with the fields that were checked against its pages. `public` keeps the set's own."""
    checked = {row["file"]: row for row in rows_of(corrections)} if corrections.exists() else {}
    return [row | checked.get(row["file"], {}) | {"public": row["fields"]} for row in public]


def _with_public_fields(row: Row) -> Row:
    """Just the fields that the public set labels, with their checked values."""
    fields = dict(row["fields"])
    for name, (first, second) in EITHER.items():
        if first in fields and (fields[first] or second in fields):
            fields[name] = fields[first] or fields[second]
    return row | {"fields": {name: fields[name] for name in row["public"] if name in fields}}


def write_views(folder: Path, views: dict[str, list[Row]]) -> None:
    """Other labels for the files of a set."""
    for name, rows in views.items():
        (folder / "views" / name).mkdir(parents=True, exist_ok=True)
        write_rows(folder / "views" / name / "labels.jsonl", rows)


def _only(row: Row, names: Collection[str]) -> Row:
    return {"file": row["file"], "fields": {name: value for name, value in row["fields"].items() if name in names}}


def _contract_views(rows: list[Row]) -> dict[str, list[Row]]:
    critical = named_schema("contract").critical(Policy())
    return {
        "unchecked": [row | {"fields": row["public"]} for row in rows],
        "critical": [_only(row, critical) for row in rows],
        "business": [_only(row, BUSINESS_TERMS) for row in rows],
    }


def invoice_views(data: Path, rows: list[Row]) -> dict[str, list[Row]]:
    """Each public set's own fields, with their checked values. Then every critical field, and the other texts."""
    views = {}
    for name in ("invoices", "e-invoices"):
        public = {row["file"]: row["fields"] for row in rows_of(data / name / "labels.jsonl")}
        own = [(row, public.get(row["file"].removeprefix("scanned-"))) for row in rows]
        views[name] = [_only(row, fields) for row, fields in own if fields]
    views["critical"] = [_only(row, [*named_schema("invoice").critical(Policy()), "line_count"]) for row in rows]
    views["other"] = [_only(row, INVOICE_TEXTS) for row in rows]
    return views


def main(data: Path, out: Path) -> None:
    for name in ("nda", "cuad", "french"):
        rows = _checked(rows_of(data / name / "labels.jsonl"), TRAINING / "checked" / f"{name}.jsonl")
        for side in ("train", "test"):
            own = [row for row in rows if is_held_out(row["file"]) == (side == "test")]
            if side == "test":
                write_views(out / side / name, _contract_views(own))
                own = list(map(_with_public_fields, own))
            _write_set(out / side / name, own, data / name / "files")
    for side, labels, prefix in (
        ("test", TEST_LABELS, ""),
        ("train", TRAINING / "labels", ""),
        ("train", TRAINING / "written", "written-"),
    ):
        for path in sorted(labels.glob("*.jsonl")):
            folder = out / side / f"{prefix}{path.stem}"
            rows = rows_of(path)
            _write_set(folder, rows, data / "text")
            if side == "test":
                write_views(folder, {"business": [_only(row, BUSINESS_TERMS) for row in rows]})
                write_rows(folder / "labels.jsonl", [_only(row, CORE_TERMS) for row in rows])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
