"""Typed clauses: by a ranker over sentences in English, and by their headings in any language."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pagemill.models.fields.ranker import CONTRACTS, Rankers
from pagemill.pipeline.doctypes.contract.clauses.features import cued_sentences
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.prose import Prose

PRESENT = 0.25  # the least chance that one of a type's best sentences is such a clause
RUNNER_UP = 0.08  # the least chance of a further clause of a type that is present
MOST_OF_A_TYPE = 3
LONGEST_LIST = 300  # words
ITEM_NUMBER_WORDS = 4  # the full stop of "1." ends no list
HEADING_WORDS = 7
HEADING_CHANCE = 0.7  # stands in for a chance when ordering; headings were not measured


class Clause(NamedTuple):
    chance: float
    kind: str
    words: range


def clauses_of(source: Source, rankers: Rankers = CONTRACTS) -> list[Clause]:
    """Best first."""
    ranked = list(_ranked(source, rankers)) if "en" in source.languages else []
    learned = set(rankers["clauses"].outputs) if source.languages == ("en",) else set()
    first_headed: dict[str, Clause] = {}
    for clause in _headed(source):
        if clause.kind not in learned:
            first_headed.setdefault(clause.kind, clause)
    return sorted([*ranked, *first_headed.values()], key=lambda clause: (-clause.chance, clause.kind))


def _ranked(source: Source, rankers: Rankers) -> Iterator[Clause]:
    described = cued_sentences(source.prose)
    sentences = list(described)
    for kind, odds in rankers["clauses"].odds(list(described.values())).items():
        best = np.argsort(-odds, kind="stable")[:MOST_OF_A_TYPE]
        if _chance(odds[best].sum()) < PRESENT:
            continue
        likely = [index for index in sorted(best.tolist()) if _chance(odds[index]) >= RUNNER_UP]
        yield from _merged(
            Clause(_chance(odds[index]), kind, _with_items(source.prose, sentences[index])) for index in likely
        )


def _merged(in_order: Iterable[Clause]) -> list[Clause]:
    """An item of a list that is already quoted is not listed again."""
    kept: list[Clause] = []
    for clause in in_order:
        if kept and clause.words.stop <= kept[-1].words.stop:
            kept[-1] = kept[-1]._replace(chance=max(clause.chance, kept[-1].chance))
        else:
            kept.append(clause)
    return kept


def _with_items(prose: Prose, sentence: range) -> range:
    """A sentence that ends in a colon says little without its list, which runs to the next full stop."""
    if prose.words[sentence.stop - 1] != ":":
        return sentence
    stop = sentence.stop
    while stop < len(prose.words):
        item = prose.sentence_at(stop)
        if item.stop - sentence.stop > LONGEST_LIST:
            break
        stop = item.stop
        if prose.words[stop - 1] == "." and len(item) > ITEM_NUMBER_WORDS:
            break
    return range(sentence.start, stop)


def _chance(odds: float) -> float:
    return float(odds / (1 + odds))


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
