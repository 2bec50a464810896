"""Typed clauses: by a ranker over sentences in English, and by their headings in any language."""

from collections.abc import Iterator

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

Clause = tuple[float, str, range]


def clauses_of(source: Source) -> list[Clause]:
    """Best first."""
    ranked = list(_ranked(source)) if "en" in source.languages else []
    learned = set(CONTRACTS["clauses"].outputs) if source.languages == ("en",) else set()
    headed = {
        kind: (HEADING_CHANCE, kind, words) for kind, words in reversed(list(_headed(source))) if kind not in learned
    }
    return sorted([*ranked, *headed.values()], key=lambda clause: (-clause[0], clause[1]))


def _ranked(source: Source) -> Iterator[Clause]:
    sentences = source.prose.sentences
    for kind, odds in CONTRACTS["clauses"].odds(sentence_features(source)).items():
        total = 1 + odds.sum()
        if 1 - 1 / total >= PRESENT:
            for place, index in enumerate(np.argsort(-odds)[:MOST_OF_A_TYPE].tolist()):
                if not place or odds[index] / total >= RUNNER_UP:
                    yield float(odds[index] / total), kind, sentences[index]


def _headed(source: Source) -> Iterator[tuple[str, range]]:
    prose, paragraphs = source.prose, source.flow.paragraphs
    for number, paragraph in enumerate(paragraphs):
        words = prose.paragraph(number)
        if not (paragraph.kind == "heading" or paragraph.number) or not number:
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
                yield hit.meaning, body


def clause_types() -> list[str]:
    headed = {kind for language in languages().values() for kind in language["clause_headings"]}
    return sorted(headed.union(CONTRACTS["clauses"].outputs))
