"""Typed clauses: by a ranker over sentences in English, and by their headings in any language."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pagemill.models.fields.ranker import CONTRACTS
from pagemill.pipeline.doctypes.contract.features import sentence_features
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.languages import languages

PRESENT = 0.35  # the least chance that the document has a clause of a type at all
RUNNER_UP = 0.04
MOST_OF_A_TYPE = 3
HEADING_WORDS = 7
HEADING_CHANCE = 0.7  # stands in for a chance when ordering; headings were not measured


class Clause(NamedTuple):
    chance: float
    kind: str
    words: range


def clauses_of(source: Source) -> list[Clause]:
    """Best first."""
    ranked = list(_ranked(source)) if "en" in source.languages else []
    learned = set(CONTRACTS["clauses"].outputs) if source.languages == ("en",) else set()
    first_headed: dict[str, Clause] = {}
    for clause in _headed(source):
        if clause.kind not in learned:
            first_headed.setdefault(clause.kind, clause)
    return sorted([*ranked, *first_headed.values()], key=lambda clause: (-clause.chance, clause.kind))


def _ranked(source: Source) -> Iterator[Clause]:
    sentences = source.prose.sentences
    for kind, odds in CONTRACTS["clauses"].odds(sentence_features(source)).items():
        total = 1 + odds.sum()
        if 1 - 1 / total < PRESENT:
            continue
        for rank, index in enumerate(np.argsort(-odds)[:MOST_OF_A_TYPE].tolist()):
            chance = float(odds[index] / total)
            if rank == 0 or chance >= RUNNER_UP:
                yield Clause(chance, kind, sentences[index])


def _headed(source: Source) -> Iterator[Clause]:
    prose, paragraphs = source.prose, source.flow.paragraphs
    for number, paragraph in enumerate(paragraphs):
        words = prose.paragraph(number)
        if number == 0 or not (paragraph.kind == "heading" or paragraph.number):
            continue
        stops = [
            index
            for index in words[2 : HEADING_WORDS + 2]
            if prose.words[index] in ".:" and prose.word(index - 1)[1:].isalpha()
        ]
        if len(words) <= HEADING_WORDS + 3 and number + 1 < len(paragraphs):
            title, body = words, prose.paragraph(number + 1)
        elif stops:
            title, body = range(words.start, stops[0]), words
        else:
            continue
        if len(body) > HEADING_WORDS + 3:  # not an entry in a table of contents
            for hit in prose.lexicon.clause_headings.longest(prose.words, title.start, title.stop):
                yield Clause(HEADING_CHANCE, hit.meaning, body)


def clause_types() -> list[str]:
    headed = {kind for language in languages().values() for kind in language.clause_headings}
    return sorted(headed.union(CONTRACTS["clauses"].outputs))
