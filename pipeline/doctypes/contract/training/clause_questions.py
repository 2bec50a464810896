"""The clause ranker's training questions: one for each cued sentence, since a type may have many clauses."""

import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path

from pagemill.models.fields import training
from pagemill.models.fields.training.training_set import Question
from pagemill.pipeline.doctypes.contract.clauses.features import cued_sentences
from pagemill.pipeline.doctypes.contract.training.labelled import distinct_words
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Prose

EXAMPLES_FILE = Path(training.__file__).parent / "contracts" / "written" / "clauses.toml"
EXAMPLE_WEIGHT = 2
SAME = 2 / 3  # the least Dice coefficient of a sentence's words and those of a quotation
PART = 0.85  # the least share of the shorter one's words that the longer has


def labelled_questions(filer: str, prose: Prose, quotations: Mapping[str, Sequence[str]]) -> Iterator[Question]:
    """`quotations` has the clauses of each type in one contract."""
    quoted = {kind: list(map(distinct_words, texts)) for kind, texts in quotations.items()}
    for sentence, features in cued_sentences(prose).items():
        words = distinct_words(prose.printed(sentence.start, sentence.stop))
        yield Question(filer, [features], {kind: _answer(words, clauses) for kind, clauses in quoted.items()})


def written_questions() -> Iterator[Question]:
    for kind, examples in tomllib.loads(EXAMPLES_FILE.read_text("utf-8")).items():
        for text in examples["right"]:
            yield from _about_example(text, {kind: [0]})
        for text in examples.get("wrong", ()):
            yield from _about_example(text, {kind: []})


def _about_example(text: str, right: dict[str, list[int] | None]) -> Iterator[Question]:
    for features in cued_sentences(Prose(text, lexicon_for(("en",)))).values():
        yield from repeat(Question(text, [features], right), EXAMPLE_WEIGHT)


def _answer(sentence: set[str], clauses: Sequence[set[str]]) -> list[int] | None:
    """A sentence that is a small part of a clause, or has one as a small part, is neither right nor wrong."""
    if any(2 * len(sentence & clause) >= SAME * (len(sentence) + len(clause)) for clause in clauses):
        return [0]
    if any(len(sentence & clause) >= PART * min(len(sentence), len(clause)) for clause in clauses):
        return None
    return []
