"""Fit the blend and the second ranker of parties, and calibrate each decision.

`python -m pagemill.pipeline.doctypes.contract.training.calibrate SETS STORE WORK`

For all three, each training document is read by the models of the fold that left it out.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pagemill.models.fields.ranker import CONTRACTS, Rankers
from pagemill.models.fields.training.blending import BlendQuestion, fit_blend
from pagemill.models.fields.training.calibrating import WRITTEN, Outcome, calibrate
from pagemill.models.fields.training.fitting import FOLDS, LINEAR, fit, fold_of, fold_rankers
from pagemill.models.fields.training.training_set import Question
from pagemill.pipeline.doctypes.contract.reader import DERIVED_END, ContractReader
from pagemill.pipeline.doctypes.contract.schema import FIELDS
from pagemill.pipeline.doctypes.contract.training.labelled import Labels, labelled_contracts
from pagemill.pipeline.doctypes.contract.values.passages import is_english
from pagemill.pipeline.doctypes.contract.values.readings import Readings
from pagemill.pipeline.doctypes.registry import named_schema
from pagemill.pipeline.evaluation.gate_curve import Judged, print_gate_curve
from pagemill.pipeline.evaluation.labelled import unguarded_decisions
from pagemill.pipeline.extraction.gate import coverage_issues
from pagemill.pipeline.extraction.references import Dossier

PARTIES = LINEAR._replace(fewest_sources=3, rate=0.03, decay=0.6, wordless=0)


class Contract(NamedTuple):
    labels: Labels
    readings: Readings
    rankers: Rankers  # those of the fold that left it out


def outcomes_of(labels: Labels, reader: ContractReader) -> Iterator[Outcome]:
    fields = reader.completed(reader.stated())
    for name, (stated, signs) in reader.decisions.items():
        field = fields[name]
        decision = f"{name} {stated.status}"
        if field.derived_from:
            parts_are_right = all(labels.judge(part, fields[part]) for part in field.derived_from)
            if name == "renewal_term" or not parts_are_right:
                continue  # the error is the part's
            if name == "expiration_date":
                decision = DERIVED_END
        elif field.status != stated.status:
            continue
        is_right = labels.judge(name, field)
        if is_right is not None and stated.confidence is not None:
            yield Outcome(decision, stated.confidence, [*signs, WRITTEN] if labels.is_written else signs, is_right)


def judged(labels: Labels, reader: ContractReader) -> Judged:
    fields = reader.completed(reader.stated())
    issues = [*coverage_issues(labels.source.read), *reader.issues]
    wrong = {name for name in reader.decisions if labels.judge(name, fields[name]) is False}
    return Judged(fields, issues, wrong)


def blend_questions(labels: Labels, readings: Readings) -> Iterator[BlendQuestion]:
    """A right candidate that was no contender is not the blend's to find."""
    for name, right in labels.values().items():
        numbers = readings.contenders[name]
        if right is None or not numbers or (right and set(right).isdisjoint(numbers)):
            continue
        inputs = [readings.inputs(name, number) for number in numbers]
        yield BlendQuestion(labels.filer, name, inputs, [number in right for number in numbers])
    for party in readings.shortlist if "parties" in labels.row["fields"] else ():
        if (is_party := labels.is_party(party.key)) is not None:
            yield BlendQuestion(labels.filer, "parties", [readings.party_inputs(party)], [is_party])


def fit_blends(contracts: list[Contract], folds: list[Rankers]) -> None:
    real = [contract for contract in contracts if not contract.labels.is_written]
    questions = [question for labels, readings, _ in real for question in blend_questions(labels, readings)]
    fit_blend(questions).save(CONTRACTS.blend_file)
    for number, fold in enumerate(folds):
        fit_blend(question for question in questions if fold_of(question.source) != number).save(fold.blend_file)


def fit_parties(contracts: list[Contract], work: Path) -> None:
    questions = (
        Question(labels.filer, [features], right)
        for labels, readings, rankers in contracts
        if "parties" in labels.row["fields"]
        for features, right in labels.shortlisted(readings.parties(rankers.blend))
    )
    fit("parties", questions, PARTIES, CONTRACTS, work)


def read_unseen(sets: Path, store: Path, folds: list[Rankers]) -> Iterator[Contract]:
    for labels in labelled_contracts(sets, store):
        if not (labels.is_written and is_english(labels.source)):  # every fold's encoder has learnt from those
            rankers = folds[fold_of(labels.filer)]
            yield Contract(labels, Readings(labels.source, rankers), rankers)


def main(sets: Path, store: Path, work: Path) -> None:
    folds = [fold_rankers(work, fold) for fold in range(FOLDS)]
    contracts = list(read_unseen(sets, store, folds))
    fit_blends(contracts, folds)
    fit_parties(contracts, work)
    readers = [
        (labels, ContractReader(Dossier(labels.source), rankers, readings)) for labels, readings, rankers in contracts
    ]
    outcomes = (outcome for labels, reader in readers for outcome in outcomes_of(labels, reader))
    calibration = calibrate(outcomes, unguarded_decisions(FIELDS), pooled=True)
    calibration.save(CONTRACTS.calibration_file)

    for fold in folds:
        fold.calibration = calibration
    real = [judged(labels, reader) for labels, reader in readers if not labels.is_written]
    print_gate_curve("real contracts", named_schema("contract"), real)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
