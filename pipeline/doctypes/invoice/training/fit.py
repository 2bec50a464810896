"""Fit and calibrate the rankers: `python -m pagemill.pipeline.doctypes.invoice.training.fit STORE WORK SET...`.

The sets' files have been ingested into STORE. Labels give values, so any mention of the value counts as right.
"""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, groupby
from pathlib import Path
from typing import Any

from pagemill.models.fields.ranker import INVOICES
from pagemill.models.fields.training.calibrating import WRITTEN, Outcome, calibrate
from pagemill.models.fields.training.fitting import FOLDS, Recipe, fit, fold_of, fold_rankers
from pagemill.models.fields.training.training_set import Question
from pagemill.pipeline.doctypes.invoice.candidates import KINDS, Candidates
from pagemill.pipeline.doctypes.invoice.doubts import DOUBTFUL
from pagemill.pipeline.doctypes.invoice.head_features import page_features
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.doctypes.invoice.schema import FIELDS
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.evaluation.gate_curve import Judged, print_gate_curve
from pagemill.pipeline.evaluation.labelled import Labelled, labelled_documents, unguarded_decisions
from pagemill.pipeline.extraction.gate import coverage_issues
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.record import Fields

Row = dict[str, Any]
REAL_WEIGHT = 3  # real layouts count for more than written ones, which are laid out to be hard
RECIPES = {
    "names": Recipe(dropout=0.5, epochs=40),
    **dict.fromkeys(["codes", "dates", "amounts", "lines", "pages"], Recipe(dropout=0.3)),
}


def _key(name: str, value: Any) -> str:
    return comparable(name, value).lstrip("-") if KINDS.get(name) != "codes" else comparable(name, f"#{value}")


def _right(found: Candidates, name: str, row: Row) -> list[int] | None:
    if name not in row["fields"]:
        return None
    wanted, mentions = {_key(name, value) for value in row["fields"][name]}, found.mentions[KINDS[name]]
    printed = [f"{Decimal(str(m.value)):f}" for m in mentions] if KINDS[name] == "amounts" else None

    def matching(keys: set[str]) -> list[int]:
        readings = [(text,) for text in printed] if printed is not None else [m.readings for m in mentions]
        return [index for index, own in enumerate(readings) if any(_key(name, value) in keys for value in own)]

    if (right := matching(wanted)) or not wanted:
        return right
    if name == "subtotal" and row.get("line_totals"):  # the sum before discount and shipping stands in
        return matching({_key(name, str(sum(map(Decimal, row["line_totals"]))))})
    return _tax_parts(found, Decimal(wanted.pop())) if name == "tax" else None


def _tax_parts(found: Candidates, tax: Decimal) -> list[int] | None:
    sides = found.labels.beside, found.labels.over
    taxed = [
        (index, figure.value)
        for index, figure in enumerate(found.amounts)
        if 0 < figure.value < tax and any("tax" in found.sheet.cues(side(figure.mention)[0]) for side in sides)
    ]
    subsets = (some for count in (2, 3) for some in combinations(taxed[::-1][:12], count))
    return next(([index for index, _ in some] for some in subsets if sum(value for _, value in some) == tax), None)


def _line_amounts(found: Candidates, row: Row) -> set[int] | None:
    """Each labelled amount's last place in the first row that has it, unless some are not on the page."""
    if not row.get("line_totals"):  # only a count: the rows with a product are the lines, if there are that many
        products = set(found.grid.products)
        is_all = row["fields"].get("line_count") == [len(products)]
        return {index for index, figure in enumerate(found.amounts) if figure in products} if is_all else None
    by_row = [list(own) for _, own in groupby(enumerate(found.amounts), lambda pair: pair[1].cell.row)]
    first_header = min(found.grid.headers, default=0)
    for start in (first_header, 0):
        rows, right = (own for own in by_row if own[0][1].cell.row >= start), set()
        for amount in (abs(Decimal(text)) for text in row["line_totals"]):
            places = ([index for index, figure in own if figure.value == amount] for own in rows)
            right |= set(next(filter(None, places), [])[-1:])
        if len(right) == len(row["line_totals"]):
            return right
    return None


def questions_about(read: ReadDocument, row: Row) -> Iterator[tuple[str, Question]]:
    source, is_invoice = str(row.get("layout", row["file"])), "total" in row.get("fields", {})
    for page in read.pages[: 4 if is_invoice else 1]:
        if (alone := Sheet(read._replace(pages=[page]))).cells:
            is_first = is_invoice and page is read.pages[0]
            answers: dict[str, list[int] | None] = {"opening": [0] * is_first}
            if is_first and (kind := row["fields"].get("document_type")):
                answers["credit"] = [0] * (kind == ["credit_note"])
            yield "pages", Question(source, [page_features(alone)], answers)
    if not is_invoice:
        return
    found = Candidates(Sheet(read), INVOICES)
    for kind in set(KINDS.values()):
        right = {name: _right(found, name, row) for name in KINDS if KINDS[name] == kind}
        yield kind, Question(source, found.features(kind), right)
    if lines := _line_amounts(found, row):
        features = found.features("lines")
        for _, own in groupby(range(len(features)), lambda index: found.amounts[index].cell.row):
            indexes = list(own)
            answer = [place for place, index in enumerate(indexes) if index in lines]
            yield "lines", Question(source, [features[index] for index in indexes], {"line_total": answer})


def is_right(name: str, fields: Fields, row: Row) -> bool | None:
    """None if the field has no label. Lines are judged by their number."""
    given, wanted = fields[name], row["fields"].get("line_count" if name == "line_items" else name)
    if wanted is None:
        return None
    if name == "line_items":
        return wanted == ([len(given.value)] if isinstance(given.value, list) else [])
    if name == "amount_due":  # where there is none, the total is what is to be paid
        given = fields["total"] if given.status == "not_found" else given
        wanted = wanted or row["fields"]["total"]
    return ([] if given.value is None else [_key(name, given.value)]) == [_key(name, value) for value in wanted]


def outcomes_of(reader: InvoiceReader, row: Row, is_real: bool) -> Iterator[Outcome]:
    fields = reader.stated()
    for name, (field, signs) in reader.decisions.items():
        right = is_right(name, fields, row)
        is_doubted = fields[name].confidence == DOUBTFUL  # which overrules calibration
        if right is not None and field.confidence is not None and not is_doubted:
            yield Outcome(f"{name} {field.status}", field.confidence, signs if is_real else [*signs, WRITTEN], right)


def fit_rankers(labelled: Sequence[Labelled], work: Path) -> None:
    questions: dict[str, list[Question]] = defaultdict(list)
    for read, row, set_name in labelled:
        for kind, question in questions_about(read, row):
            questions[kind] += [question] * (REAL_WEIGHT if set_name.startswith("real") else 1)
    for kind, recipe in RECIPES.items():
        fit(kind, questions[kind], recipe, INVOICES, work)


def fit_calibration(labelled: Sequence[Labelled], work: Path) -> None:
    """Each invoice is read by the rankers of the fold that left it out."""
    folds = [fold_rankers(work, fold) for fold in range(FOLDS)]
    invoices = [one for one in labelled if "total" in one.row.get("fields", {})]
    readers = [InvoiceReader(Sheet(one.read), folds[fold_of(one.row["layout"])]) for one in invoices]
    outcomes: list[Outcome] = []
    for one, reader in zip(invoices, readers, strict=True):
        outcomes += outcomes_of(reader, one.row, one.set_name.startswith("real"))
    calibration = calibrate(outcomes, unguarded_decisions(FIELDS))
    calibration.save(INVOICES.calibration_file)

    for fold in folds:
        fold.calibration = calibration
    by_set = defaultdict(list)
    for one, reader in zip(invoices, readers, strict=True):
        fields = reader.stated()
        wrong = {name for name in fields if is_right(name, fields, one.row) is False}
        by_set[one.set_name].append(Judged(fields, [*coverage_issues(one.read), *reader.issues], wrong))
    for set_name, judged in by_set.items():
        print_gate_curve(set_name, named_schema("invoice"), judged)


def main(store: Path, work: Path, *sets: Path) -> None:
    gc.disable()  # it would walk millions of feature lists again and again
    labelled = list(labelled_documents(sets, store))
    fit_rankers(labelled, work)
    fit_calibration(labelled, work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
