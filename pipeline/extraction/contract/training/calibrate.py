"""Calibrate each decision: `python -m pagemill.pipeline.extraction.contract.training.calibrate SETS STORE WORK`.

Each training document is read by the rankers of the fold that left it out.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pagemill.models.contracts import ranker
from pagemill.models.contracts.training.fit import FOLDS, calibration_of, fold_of
from pagemill.pipeline.extraction.contract.parties import parties_of
from pagemill.pipeline.extraction.contract.ranking import KINDS, Rankers, Ranking
from pagemill.pipeline.extraction.contract.training.labelled import Labels, labelled_documents
from pagemill.pipeline.record import Field
from pagemill.pipeline.text.names import name_key


def _decisions(labels: Labels, rankers: Rankers) -> Iterator[tuple[str, Field, bool]]:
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
    folds: list[dict[str, ranker.Ranker]] = [
        {kind: ranker.load(work / f"{kind}-{fold}.npz") for kind in {*KINDS.values(), "names"}} for fold in range(FOLDS)
    ]
    outcomes = defaultdict(list)
    for labels in labelled_documents(sets, store):
        for name, field, is_right in _decisions(labels, folds[fold_of(labels.filer)].__getitem__):
            if field.confidence is not None:
                outcomes[f"{name} {field.status}"].append((field.confidence, is_right))
    lines = {decision: calibration_of(*zip(*pairs, strict=True)) for decision, pairs in sorted(outcomes.items())}
    ranker.CALIBRATION.write_text(json.dumps(lines) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
