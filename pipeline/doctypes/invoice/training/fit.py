"""Fit and calibrate the rankers: `python -m pagemill.pipeline.doctypes.invoice.training.fit STORE WORK SET...`.

The sets' files have been ingested into STORE.
"""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pagemill.models.fields.ranker import INVOICES
from pagemill.models.fields.training.calibrating import WRITTEN, Outcome, calibrate
from pagemill.models.fields.training.fitting import FOLDS, Recipe, fit, fold_of, fold_rankers
from pagemill.models.fields.training.training_set import Question
from pagemill.pipeline.doctypes.invoice.doubts import DOUBTFUL
from pagemill.pipeline.doctypes.invoice.reader import InvoiceReader
from pagemill.pipeline.doctypes.invoice.schema import FIELDS
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.training.questions import LabelRow, is_invoice, match_key, questions_about
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.evaluation.gate_curve import Judged, print_gate_curve
from pagemill.pipeline.evaluation.labelled import Labelled, labelled_documents, unguarded_decisions
from pagemill.pipeline.extraction.gate import coverage_issues
from pagemill.pipeline.types.record import Fields

REAL_WEIGHT = 3  # real layouts count for more than written ones, which are laid out to be hard
RECIPES = {
    "names": Recipe(dropout=0.5, epochs=40),
    "codes": Recipe(dropout=0.3),
    "dates": Recipe(dropout=0.3),
    "amounts": Recipe(dropout=0.3),
    "lines": Recipe(dropout=0.3),
    "pages": Recipe(dropout=0.3),
}


def is_right(name: str, fields: Fields, row: LabelRow) -> bool | None:
    """None if the field has no label. Lines are judged by their number."""
    given = fields[name]
    wanted = row["fields"].get("line_count" if name == "line_items" else name)
    if wanted is None:
        return None
    if name == "line_items":
        counts = [len(given.value)] if isinstance(given.value, list) else []
        return wanted == counts
    if name == "amount_due":  # where there is none, the total is what is to be paid
        given = fields["total"] if given.status == "not_found" else given
        wanted = wanted or row["fields"]["total"]
    given_keys = [] if given.value is None else [match_key(name, given.value)]
    return given_keys == [match_key(name, value) for value in wanted]


def outcomes_of(reader: InvoiceReader, invoice: Labelled) -> Iterator[Outcome]:
    fields = reader.stated()
    for name, (field, signs) in reader.decisions.items():
        right = is_right(name, fields, invoice.row)
        is_doubted = fields[name].confidence == DOUBTFUL  # which overrules calibration
        if right is not None and field.confidence is not None and not is_doubted:
            all_signs = signs if _is_real(invoice) else [*signs, WRITTEN]
            yield Outcome(f"{name} {field.status}", field.confidence, all_signs, right)


def _is_real(document: Labelled) -> bool:
    return document.set_name.startswith("real")


def fit_rankers(labelled: Sequence[Labelled], work: Path) -> None:
    questions: dict[str, list[Question]] = defaultdict(list)
    for document in labelled:
        copies = REAL_WEIGHT if _is_real(document) else 1
        for ranker, question in questions_about(document.read, document.row):
            questions[ranker] += [question] * copies
    for ranker, recipe in RECIPES.items():
        fit(ranker, questions[ranker], recipe, INVOICES, work)


def fit_calibration(labelled: Sequence[Labelled], work: Path) -> None:
    """Each invoice is read by the rankers of the fold that left it out."""
    folds = [fold_rankers(work, fold) for fold in range(FOLDS)]
    invoices = [document for document in labelled if is_invoice(document.row)]
    readers = [InvoiceReader(Sheet(invoice.read), folds[fold_of(invoice.row["layout"])]) for invoice in invoices]
    outcomes: list[Outcome] = []
    for invoice, reader in zip(invoices, readers, strict=True):
        outcomes += outcomes_of(reader, invoice)
    calibration = calibrate(outcomes, unguarded_decisions(FIELDS))
    calibration.save(INVOICES.calibration_file)
    for fold in folds:
        fold.calibration = calibration
    _print_gate_curves(invoices, readers)


def _print_gate_curves(invoices: Sequence[Labelled], readers: Sequence[InvoiceReader]) -> None:
    by_set = defaultdict(list)
    for invoice, reader in zip(invoices, readers, strict=True):
        fields = reader.stated()
        issues = [*coverage_issues(invoice.read), *reader.issues]
        wrong = {name for name in fields if is_right(name, fields, invoice.row) is False}
        by_set[invoice.set_name].append(Judged(fields, issues, wrong))
    for set_name, judged in by_set.items():
        print_gate_curve(set_name, named_schema("invoice"), judged)


def main(store: Path, work: Path, *sets: Path) -> None:
    gc.disable()  # it would walk millions of feature lists again and again
    labelled = list(labelled_documents(sets, store))
    fit_rankers(labelled, work)
    fit_calibration(labelled, work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
