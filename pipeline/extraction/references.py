"""Follow references through a document and its declared attachments. Links in the PDF are never followed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pagemill.pipeline.extraction.outline import Reference, Target
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.words import fold
from pagemill.pipeline.types.record import Evidence, Field, Issue, Sections

DEEPEST = 4
MOST_PASSAGES = 40
MERE_POINTER = 70  # words


class Passage(NamedTuple):
    """`path` is the sentences that led here, and `names` what each of them referred to."""

    source: Source
    words: range
    path: tuple[tuple[Source, range], ...] = ()
    names: tuple[str, ...] = ()

    def trail(self) -> list[Evidence]:
        return [piece for source, words in self.path for piece in source.evidence(words)]


@dataclass
class Reach:
    """Where following led, and a code and message for each reference that led nowhere."""

    passages: list[Passage] = field(default_factory=list)
    dead_ends: list[tuple[str, str]] = field(default_factory=list)


class Dossier:
    """A document with its declared attachments."""

    def __init__(self, main: Source, attachments: Sequence[Source] = ()) -> None:
        self.main, self.attachments = main, attachments

    def resolve(self, target: Target, near: Source) -> tuple[Source, range] | None:
        # Attachments go first, because a list of exhibits names them without holding them.
        for source in self.attachments if target.kind == "exhibit" else ():
            if source.prose.words and _is_exhibit(source, target):
                return source, source.outline.resolve(target) or range(len(source.prose.words))
        return next(
            ((source, words) for source in (near, self.main) if (words := source.outline.resolve(target))), None
        )

    def follow(self, source: Source, words: range, concept: str) -> Reach:
        """All that a sentence refers to, and onward from sentences there that speak of `concept` or define a term."""
        reach, queue, seen = Reach(), [Passage(source, words)], set()
        while queue and len(reach.passages) < MOST_PASSAGES:
            here = queue.pop(0)
            for sentence, reference in _pointers(here, concept):
                name, found = reference.target.name, self.resolve(reference.target, here.source)
                path = (*here.path, (here.source, sentence))
                if found is None:
                    reach.dead_ends.append(
                        (f"missing_{reference.target.kind}", f"{name} is referred to, but is not there.")
                    )
                elif found[0] is here.source and sentence.start in found[1]:
                    continue  # "this Section 4"
                elif any(earlier is found[0] and said.start in found[1] for earlier, said in path):
                    if len(here.words) <= MERE_POINTER:  # a full section may well refer back to where we came from
                        circle = " → ".join([*here.names, name])
                        reach.dead_ends.append(("reference_cycle", f"References run in a circle: {circle}."))
                elif len(path) > DEEPEST:
                    reach.dead_ends.append(("reference_too_deep", f"{name} is more than {DEEPEST} references away."))
                elif found not in seen:
                    seen.add(found)
                    queue.append(Passage(*found, path, (*here.names, name)))
                    reach.passages.append(queue[-1])
        return reach

    def unresolved(self) -> list[Target]:
        outline = self.main.outline
        targets = {ref.target[:2]: ref.target for ref in outline.references(range(len(self.main.prose.words)))}
        return [target for target in targets.values() if self.resolve(target, self.main) is None]

    def account(self, fields: dict[str, Field]) -> tuple[Sections, list[Issue]]:
        """Which sections the fields rest on, and an issue for each exhibit that is named but absent."""
        listed = Sections()
        cited = [
            piece
            for name, found in fields.items()
            if not isinstance(found.value, list) or name == "parties"
            for piece in found.evidence
        ]
        for source in (self.main, *self.attachments):
            prefix = "" if source is self.main else f"{source.document.name}: "
            own = {source.outline.section_at(index) for piece in cited if (index := word_at(source, piece)) is not None}
            lost = [page.number for page in source.pages if page.status == "failed"]
            sections = source.outline.sections
            for section, last in zip(
                sections, [*(after.page for after in sections[1:]), source.document.page_numbers.stop], strict=True
            ):
                broken = any(section.page <= number <= last for number in lost)
                names = listed.failed if broken else listed.used if section in own else listed.left_out
                names.append(prefix + section.target.name)
        unresolved = self.unresolved()
        issues = [
            Issue(code="missing_exhibit", message=f"{target.name} is referred to, but is not there.", blocking=False)
            for target in unresolved
            if target.kind == "exhibit"
        ]
        return listed.model_copy(update={"unresolved": [target.name for target in unresolved]}), issues


def _pointers(passage: Passage, concept: str) -> Iterator[tuple[range, Reference]]:
    source, prose = passage.source, passage.source.prose
    for reference in source.outline.references(passage.words, with_terms=True):
        sentence = prose.sentence_at(reference.first)
        if reference.target.kind == "term":
            relevant = concept in prose.concepts(reference.first, reference.stop)
        else:
            heading = source.outline.section_at(reference.first).words.start
            topic = prose.concepts(sentence.start, sentence.stop) | prose.concepts(heading, heading + 5)
            relevant = concept in topic and "set_out" in prose.concepts(
                max(sentence.start, reference.first - 8), reference.first
            )
        if relevant:
            yield sentence, reference


def _is_exhibit(source: Source, target: Target) -> bool:
    """By a heading in it or, when it has none, by its file's name."""
    if any(section.target.kind == "exhibit" for section in source.outline.sections):
        return source.outline.resolve(target) is not None
    return "".join(re.findall(r"\w+", fold(target.name))) in (
        "".join(parts[index : index + 2])
        for parts in [re.findall(r"[a-z]+|\d+", fold(source.document.name))]
        for index in range(len(parts))
    )


def word_at(source: Source, evidence: Evidence) -> int | None:
    if evidence.document_id != source.document.document_id:
        return None
    offset = source.flow.offset_of(evidence.page, evidence.offsets[0])
    return None if offset is None else source.prose.index_at(offset)
