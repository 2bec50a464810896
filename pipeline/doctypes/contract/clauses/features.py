"""Pick the sentences of an English contract that may be clauses, and describe them to the ranker."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit, Phrasebook

CUES_FILE = Path(__file__).with_name("cues.toml")
NEGATING_PREFIX = "non"
STEM_LETTERS = 6
FEWEST_WORDS = 7  # fewer are a heading, or a line of a table of contents
TITLE_WORDS = 12  # at most, with its number and punctuation
OPENING_WORDS = 6
PAIRED_TERMS = 2  # a term is paired with so many after it
PAIR_REACH = 12  # words


class Cue(NamedTuple):
    """A sentence has the cue if it has a term from each of `groups`."""

    kind: str
    strength: str
    name: str
    groups: tuple[frozenset[str], ...]


class Cuebook:
    def __init__(self, path: Path) -> None:
        stored = tomllib.loads(path.read_text("utf-8"))
        self._terms = Phrasebook((phrase, term) for term, phrases in stored["terms"].items() for phrase in phrases)
        self._by_first_term: dict[str, list[Cue]] = defaultdict(list)
        for kind, by_strength in stored["cues"].items():
            for strength, names in by_strength.items():
                for name in names:
                    self._add(kind, strength, name)

    def terms_in(self, words: Sequence[str]) -> list[Hit]:
        hits = list(self._terms.find(words))
        if NEGATING_PREFIX not in words:
            return hits
        # "non-exclusive" must not count as "exclusive".
        return [hit for hit in hits if NEGATING_PREFIX not in words[max(0, hit.first - 2) : hit.first]]

    def cues_among(self, terms: set[str]) -> list[Cue]:
        opened = chain.from_iterable(filter(None, map(self._by_first_term.get, terms)))
        return sorted({cue for cue in opened if not any(map(terms.isdisjoint, cue.groups))})

    def _add(self, kind: str, strength: str, name: str) -> None:
        groups = tuple(frozenset(group.split("|")) for group in name.split())
        for term in groups[0]:
            self._by_first_term[term].append(Cue(kind, strength, name, groups))


@cache
def _cuebook() -> Cuebook:
    return Cuebook(CUES_FILE)


def cued_sentences(prose: Prose) -> dict[range, list[str]]:
    """Each sentence that has a cue, with its features. Five in six have none, and cost the ranker nothing."""
    cuebook = _cuebook()
    described = {}
    title: Sequence[str] = ()
    for sentence in prose.sentences:
        words = prose.words[sentence.start : sentence.stop]
        if _is_title(words):
            title = words
        if len(words) < FEWEST_WORDS:
            continue
        hits = cuebook.terms_in(words)
        if cues := cuebook.cues_among({hit.meaning for hit in hits}):
            opening = prose.paragraph_around(sentence.start).start
            features = [
                *_stems(words),
                *[f"title: {stem}" for stem in _stems(title)],
                *[f"opens: {stem}" for stem in _stems(prose.words[opening : opening + OPENING_WORDS])],
                *[f"term: {hit.meaning}" for hit in hits],
                *_term_pairs(hits),
                *_cue_features(cues),
            ]
            described[sentence] = list(dict.fromkeys(features))
    return described


def _is_title(words: Sequence[str]) -> bool:
    return len(words) <= TITLE_WORDS and any(len(word) > 3 and word.isalpha() for word in words)


def _stems(words: Sequence[str]) -> Iterator[str]:
    return filter(None, map(_stem, words))


@lru_cache(50_000)
def _stem(word: str) -> str:
    """Empty for marks, articles and the like. Those of them that matter ("no", "%") are terms."""
    if word[0].isdigit():
        return "0"
    if len(word) < 3 or word in lexicon_for(("en",)).function_words:
        return ""
    return word[:STEM_LETTERS]


def _term_pairs(hits: Sequence[Hit]) -> list[str]:
    """Order and nearness tell "shall not solicit" from "shall solicit, and not"."""
    return [
        f"pair: {hit.meaning} {later.meaning}"
        for distance in range(1, PAIRED_TERMS + 1)
        for hit, later in zip(hits, hits[distance:], strict=False)
        if later.first - hit.first < PAIR_REACH
    ]


def _cue_features(cues: Sequence[Cue]) -> Iterator[str]:
    for cue in cues:
        yield f"cue: {cue.name}"
        yield f"{cue.strength}: {cue.kind}"
    for kind, count in Counter(cue.kind for cue in cues).items():
        yield from (f"cues: {kind} {least}" for least in (1, 2, 3) if count >= least)
