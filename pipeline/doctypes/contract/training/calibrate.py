"""Fit the second ranker of parties, and calibrate each decision.

`python -m pagemill.pipeline.doctypes.contract.training.calibrate SETS STORE WORK`

For both, each training document is read by the rankers of the fold that left it out.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from pagemill.models.fields.ranker import CONTRACTS
from pagemill.models.fields.training.calibrating import WRITTEN, Outcome, calibrate
from pagemill.models.fields.training.fitting import FOLDS, LINEAR, fit, fold_of, fold_rankers
from pagemill.models.fields.training.training_set import Question
from pagemill.pipeline.doctypes.contract.reader import DERIVED_END, ContractReader
from pagemill.pipeline.doctypes.contract.schema import FIELDS
from pagemill.pipeline.doctypes.contract.training.labelled import Labels, labelled_contracts
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.evaluation.gate_curve import Judged, print_gate_curve
from pagemill.pipeline.evaluation.labelled import unguarded_decisions
from pagemill.pipeline.extraction.gate import coverage_issues
from pagemill.pipeline.extraction.references import Dossier

PARTIES = LINEAR._replace(fewest_sources=3, rate=0.03, decay=1, wordless=0)


def outcomes_of(labels: Labels, reader: ContractReader) -> Iterator[Outcome]:
    fields = reader.completed(reader.stated())
    for name, (stated, signs) in reader.decisions.items():
        field = fields[name]
        decision = f"{name} {stated.status}"
        if name == "expiration_date" and field.derived_from:
            if not all(labels.judge(part, fields[part]) for part in field.derived_from):
                continue  # the error is the part's
            decision = DERIVED_END
        elif field.derived_from or field.status != stated.status:
            continue
        is_right = labels.judge(name, field)
        if is_right is not None and stated.confidence is not None:
            yield Outcome(decision, stated.confidence, [*signs, WRITTEN] if labels.is_written else signs, is_right)


def judged(labels: Labels, reader: ContractReader) -> Judged:
    fields = reader.completed(reader.stated())
    issues = [*coverage_issues(labels.source.read), *reader.issues]
    wrong = {name for name in reader.decisions if labels.judge(name, fields[name]) is False}
    return Judged(fields, issues, wrong)


def main(sets: Path, store: Path, work: Path) -> None:
    folds = [fold_rankers(work, fold) for fold in range(FOLDS)]
    contracts = [(labels, folds[fold_of(labels.filer)]) for labels in labelled_contracts(sets, store)]
    questions = (
        Question(labels.filer, [features], right)
        for labels, rankers in contracts
        if "parties" in labels.row["fields"]
        for features, right in labels.shortlisted(rankers)
    )
    fit("parties", questions, PARTIES, CONTRACTS, work)
    readers = [(labels, ContractReader(Dossier(labels.source), rankers)) for labels, rankers in contracts]
    outcomes = (outcome for labels, reader in readers for outcome in outcomes_of(labels, reader))
    calibration = calibrate(outcomes, unguarded_decisions(FIELDS))
    calibration.save(CONTRACTS.calibration_file)

    for fold in folds:
        fold.calibration = calibration
    real = [judged(labels, reader) for labels, reader in readers if not labels.is_written]
    print_gate_curve("real contracts", named_schema("contract"), real)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
