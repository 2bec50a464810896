"""Fit the second ranker of parties, and calibrate each decision.

`python -m pagemill.pipeline.extraction.contract.training.calibrate SETS STORE WORK`

For both, each training document is read by the rankers of the fold that left it out.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pagemill.models.fitting import FOLDS, LINEAR, calibrate, fit, fold_of, fold_shelf
from pagemill.models.ranker import CONTRACTS, Shelf
from pagemill.models.training_set import Question
from pagemill.pipeline.extraction.contract.parties import parties_of
from pagemill.pipeline.extraction.contract.ranking import KINDS, Ranking
from pagemill.pipeline.extraction.contract.training.labelled import Labels, labelled_contracts
from pagemill.pipeline.record import Field
from pagemill.pipeline.text.names import name_key

PARTIES = LINEAR._replace(fewest_sources=3, rate=0.03, decay=1, wordless=0)


def _decisions(labels: Labels, rankers: Shelf) -> Iterator[tuple[str, Field, bool]]:
    source, ranking = labels.source, Ranking(labels.source, rankers)
    for name, right in labels.values().items():
        field, mentions = ranking.choose(name).field, source.mentions(KINDS[name])
        wanted = [reading for index in right or () for reading in mentions[index].readings]
        yield name, field, right is not None and (field.value in wanted if wanted else field.value is None)
    # A label that misspells a name, or names one that is not printed, says nothing about the reader.
    printed, names = name_key(source.prose.text), labels.row["fields"].get("parties")
    if names is not None and all(name_key(name) in printed for name in names):
        field = parties_of(source, rankers)
        parties: Any = field.value or []
        yield "parties", field, {name_key(party["name"]) for party in parties} == set(map(name_key, names))


def main(sets: Path, store: Path, work: Path) -> None:
    folds = [fold_shelf(work, fold) for fold in range(FOLDS)]
    questions = (
        Question(labels.filer, [features], right)
        for labels in labelled_contracts(sets, store)
        if "parties" in labels.row["fields"]
        for features, right in labels.shortlisted(folds[fold_of(labels.filer)])
    )
    fit("parties", questions, PARTIES, CONTRACTS, work)
    outcomes = (
        (f"{name} {field.status}", field.confidence, is_right)
        for labels in labelled_contracts(sets, store)
        for name, field, is_right in _decisions(labels, folds[fold_of(labels.filer)])
        if field.confidence is not None
    )
    calibrate(CONTRACTS, outcomes)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
