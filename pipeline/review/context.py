"""What a reviewer needs beside a flagged field: its clause, and the definitions and sections that it refers to."""

from pagemill.pipeline.extraction.references import Dossier, word_at
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.record import Field, Frozen

LONGEST = 900  # characters
MOST_REFERENCES = 4


class Definition(Frozen):
    name: str
    text: str


class Surroundings(Frozen):
    clause: str | None = None
    definitions: list[Definition] = []


def surroundings(source: Source, field: Field) -> Surroundings:
    pieces = field.evidence + [piece for candidate in field.candidates for piece in candidate.evidence]
    index = next((index for piece in pieces if (index := word_at(source, piece)) is not None), None)
    if index is None:
        return Surroundings()
    sentence, paragraph, prose = source.prose.sentence_at(index), source.paragraph_at(index), source.prose
    clause = prose.text[paragraph.start : paragraph.end]
    definitions = {}
    for reference in source.outline.references(sentence, with_terms=True):
        if (found := Dossier(source).resolve(reference.target, source)) and index not in found[1] and found[1]:
            definitions[reference.target.name] = prose.printed(found[1].start, found[1].stop)[:LONGEST]
    return Surroundings(
        clause=clause if len(clause) <= LONGEST else prose.printed(sentence.start, sentence.stop)[:LONGEST],
        definitions=[Definition(name=name, text=text) for name, text in definitions.items()][:MOST_REFERENCES],
    )
