"""Write the encoder's training questions.

`python -m pagemill.pipeline.doctypes.contract.training.passage_questions SETS STORE WORK`

The passages are those that the rankers of the fold that left the document out would retrieve, and any that they miss.
"""

import pickle
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pagemill.models.fields.ranker import Rankers
from pagemill.models.fields.training.fitting import FOLDS, fold_of, fold_rankers
from pagemill.models.fields.training.span_questions import Document, SpanQuestion
from pagemill.pipeline.doctypes.contract.parties.shortlist import shortlist_of
from pagemill.pipeline.doctypes.contract.training.labelled import Labels, labelled_contracts
from pagemill.pipeline.doctypes.contract.values.candidates import RANKER_OF, candidates_of
from pagemill.pipeline.doctypes.contract.values.contenders import contenders_of, first_odds, mentions_to_read
from pagemill.pipeline.doctypes.contract.values.passages import (
    Stretch,
    is_english,
    passage_of,
    span_of,
    stretches_around,
)
from pagemill.pipeline.text.names import name_key


def document_of(labels: Labels, rankers: Rankers) -> Document:
    source = labels.source
    right = {name: numbers for name, numbers in labels.values().items() if numbers is not None}
    odds = first_odds(source, rankers)
    contenders = {name: numbers for name, numbers in contenders_of(source, odds).items() if name in right}
    for name, numbers in contenders.items():
        if right[name] and set(numbers).isdisjoint(right[name]):
            numbers.append(max(right[name], key=odds[name].__getitem__))
    has_parties = "parties" in labels.row["fields"]
    shortlist = shortlist_of(source, rankers) if has_parties else []
    stretches = stretches_around(source.prose, mentions_to_read(source, contenders, shortlist))

    questions = []
    for name, wanted in right.items():
        candidates = candidates_of(source)[RANKER_OF[name]]
        spans = {number: span for number, one in enumerate(candidates) if (span := span_of(one, stretches))}
        questions.append(SpanQuestion(name, list(spans.values()), [number in wanted for number in spans]))
    if has_parties:
        questions += _party_questions(labels, stretches)
    passages = [passage_of(source.prose, stretch.words) for stretch in stretches]
    return Document(labels.filer, labels.is_written, passages, [question for question in questions if question.spans])


def _party_questions(labels: Labels, stretches: list[Stretch]) -> Iterator[SpanQuestion]:
    """One for each distinct name in the passages."""
    spans = defaultdict(list)
    for mention in labels.source.mentions("names"):
        if span := span_of(mention, stretches):
            spans[name_key(str(mention.value))].append(span)
    for key, own in spans.items():
        is_party = labels.is_party(key)
        if is_party is not None:
            yield SpanQuestion("parties", own, [is_party] * len(own))


def main(sets: Path, store: Path, work: Path) -> None:
    folds = [fold_rankers(work, fold) for fold in range(FOLDS)]
    english = (labels for labels in labelled_contracts(sets, store) if is_english(labels.source))
    documents = [document_of(labels, folds[fold_of(labels.filer)]) for labels in english]
    (work / "encoder.questions").write_bytes(pickle.dumps([document for document in documents if document.questions]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
