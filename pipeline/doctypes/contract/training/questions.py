"""Write the rankers' training questions.

`python -m pagemill.pipeline.doctypes.contract.training.questions SETS STORE WORK`
"""

import gc
import pickle
import sys
from collections import defaultdict
from pathlib import Path

from pagemill.pipeline.doctypes.contract.parties.name_features import name_features
from pagemill.pipeline.doctypes.contract.training.clause_questions import labelled_questions, written_questions
from pagemill.pipeline.doctypes.contract.training.labelled import labelled_contracts
from pagemill.pipeline.doctypes.contract.values.candidates import RANKER_OF
from pagemill.pipeline.doctypes.contract.values.features import features_of


def main(sets: Path, store: Path, work: Path) -> None:
    gc.disable()  # it would walk millions of feature lists again and again
    questions: dict[str, list[object]] = defaultdict(list)
    for labels in labelled_contracts(sets, store):
        source = labels.source
        right = labels.values()
        for kind in sorted(set(RANKER_OF.values())):
            own = {name: right[name] for name in right if RANKER_OF[name] == kind}
            questions[kind].append((labels.filer, features_of(source, kind), own))
        if "parties" in labels.row["fields"]:
            features = name_features(source)
            questions["names"] += [
                (labels.filer, [features[index] for index in own], answer) for own, answer in labels.parties()
            ]
        if "clauses" in labels.row:
            questions["clauses"] += labelled_questions(labels.filer, source.prose, labels.row["clauses"])
    questions["clauses"] += written_questions()
    work.mkdir(parents=True, exist_ok=True)
    for name, asked in questions.items():
        (work / f"{name}.questions").write_bytes(pickle.dumps(asked))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
