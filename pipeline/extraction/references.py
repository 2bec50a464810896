"""Follow references through a document and its declared attachments. Links in the PDF are never followed."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.extraction.outline import Reference, Target
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.words import fold
from pagemill.pipeline.types.record import Evidence, Field, Issue, Sections

MAX_DEPTH = 4
MAX_PASSAGES = 40
MERE_POINTER = 70  # words


class Passage(NamedTuple):
    """`path` is the sentences that led here, and `names` what each of them referred to."""

    source: Source
    words: range
    path: tuple[tuple[Source, range], ...] = ()
    names: tuple[str, ...] = ()

    def contains(self, source: Source, sentence: range) -> bool:
        return source is self.source and sentence.start in self.words

    def trail(self) -> list[Evidence]:
        return [piece for source, words in self.path for piece in source.evidence(words)]


class DeadEnd(NamedTuple):
    """A reference that led nowhere, as an issue's code and message."""

    code: str
    message: str


@dataclass
class Reach:
    """Where following references led."""

    passages: list[Passage] = field(default_factory=list)
    dead_ends: list[DeadEnd] = field(default_factory=list)


class Dossier:
    """A document with its declared attachments."""

    def __init__(self, main: Source, attachments: Sequence[Source] = ()) -> None:
        self.main = main
        self.attachments = attachments
        self.sources = (main, *attachments)

    def resolve(self, target: Target, near: Source) -> tuple[Source, range] | None:
        if target.kind == "exhibit":
            # Attachments go first, because a list of exhibits names them without holding them.
            for source in self.attachments:
                if source.prose.words and _is_exhibit(source, target):
                    return source, source.outline.resolve(target) or range(len(source.prose.words))
        for source in (near, self.main):
            if words := source.outline.resolve(target):
                return source, words
        return None

    def follow(self, source: Source, words: range, concept: str) -> Reach:
        """All that a sentence refers to, and onward from sentences there that speak of `concept` or define a term."""
        reach = Reach()
        queue = deque([Passage(source, words)])
        seen = set()
        while queue and len(reach.passages) < MAX_PASSAGES:
            here = queue.popleft()
            for sentence, reference in _pointers(here, concept):
                target = reference.target
                found = self.resolve(target, here.source)
                if found is None:
                    reach.dead_ends.append(_missing(target))
                    continue
                there = Passage(*found, path=(*here.path, (here.source, sentence)), names=(*here.names, target.name))
                if there.contains(here.source, sentence):
                    continue  # "this Section 4"
                if any(there.contains(*earlier) for earlier in here.path):
                    if len(here.words) <= MERE_POINTER:  # a full section may well refer back to where we came from
                        circle = " → ".join(there.names)
                        reach.dead_ends.append(DeadEnd("reference_cycle", f"References run in a circle: {circle}."))
                elif len(there.path) > MAX_DEPTH:
                    message = f"{target.name} is more than {MAX_DEPTH} references away."
                    reach.dead_ends.append(DeadEnd("reference_too_deep", message))
                elif found not in seen:
                    seen.add(found)
                    queue.append(there)
                    reach.passages.append(there)
        return reach

    def unresolved(self) -> list[Target]:
        references = self.main.outline.references(range(len(self.main.prose.words)))
        targets = {reference.target.identity: reference.target for reference in references}
        return [target for target in targets.values() if self.resolve(target, self.main) is None]

    def section_coverage(self, fields: dict[str, Field]) -> tuple[Sections, list[Issue]]:
        """Which sections the fields rest on, and an issue for each exhibit that is named but absent."""
        cited = [
            piece
            for name, found in fields.items()
            if not isinstance(found.value, list) or name == "parties"
            for piece in found.evidence
        ]
        unresolved = self.unresolved()
        coverage = Sections(unresolved=[target.name for target in unresolved])
        for source in self.sources:
            prefix = "" if source is self.main else f"{source.document.name}: "
            cited_words = [word_at(source, piece) for piece in cited]
            used = {source.outline.section_at(index) for index in cited_words if index is not None}
            failed_pages = [page.number for page in source.pages if page.status == "failed"]
            sections = source.outline.sections
            last_pages = [*(following.page for following in sections[1:]), source.document.page_numbers.stop]
            for section, last_page in zip(sections, last_pages, strict=True):
                name = prefix + section.target.name
                if any(section.page <= number <= last_page for number in failed_pages):
                    coverage.failed.append(name)
                elif section in used:
                    coverage.used.append(name)
                else:
                    coverage.left_out.append(name)
        missing = [_missing(target) for target in unresolved if target.kind == "exhibit"]
        return coverage, [Issue(code=code, message=message, blocking=False) for code, message in missing]


def _missing(target: Target) -> DeadEnd:
    return DeadEnd(f"missing_{target.kind}", f"{target.name} is referred to, but is not there.")


def _pointers(passage: Passage, concept: str) -> Iterator[tuple[range, Reference]]:
    source, prose = passage.source, passage.source.prose
    for reference in source.outline.references(passage.words, with_terms=True):
        sentence = prose.sentence_at(reference.first)
        if reference.target.kind == "term":
            relevant = concept in prose.concepts(reference.first, reference.stop)
        else:
            heading = source.outline.section_at(reference.first).words.start
            topic = prose.concepts(sentence.start, sentence.stop) | prose.concepts(heading, heading + 5)
            lead = prose.concepts(max(sentence.start, reference.first - 8), reference.first)
            relevant = concept in topic and "set_out" in lead
        if relevant:
            yield sentence, reference


def _is_exhibit(source: Source, target: Target) -> bool:
    """By a heading in it or, when it has none, by its file's name."""
    if any(section.target.kind == "exhibit" for section in source.outline.sections):
        return source.outline.resolve(target) is not None
    wanted = "".join(re.findall(r"\w+", fold(target.name)))
    parts = re.findall(r"[a-z]+|\d+", fold(source.document.name))
    return any(part + following == wanted for part, following in pairwise([*parts, ""]))


def word_at(source: Source, evidence: Evidence) -> int | None:
    if evidence.document_id != source.document.document_id:
        return None
    offset = source.flow.offset_of(evidence.page, evidence.offsets[0])
    return None if offset is None else source.prose.index_at(offset)
