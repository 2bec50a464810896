"""What a reviewer needs beside a flagged field: its clause, and the definitions and sections that it refers to."""

from pagemill.pipeline.extraction.references import Dossier, word_at
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.record import Evidence, Field, Frozen

LONGEST = 900  # characters
MAX_REFERENCES = 4


class Definition(Frozen):
    name: str
    text: str


class Surroundings(Frozen):
    clause: str | None = None
    definitions: list[Definition] = []


def evidence_of(field: Field) -> list[Evidence]:
    """With that of its candidates."""
    return field.evidence + [piece for candidate in field.candidates for piece in candidate.evidence]


def surroundings(source: Source, field: Field) -> Surroundings:
    indexes = (word_at(source, piece) for piece in evidence_of(field))
    index = next((index for index in indexes if index is not None), None)
    if index is None:
        return Surroundings()
    prose = source.prose
    sentence = prose.sentence_at(index)
    paragraph = source.paragraph_at(index)
    clause = prose.text[paragraph.start : paragraph.end]
    definitions = {}
    for reference in source.outline.references(sentence, with_terms=True):
        found = Dossier(source).resolve(reference.target, source)
        if found is None:
            continue
        _, words = found
        if words and index not in words:
            definitions[reference.target.name] = prose.printed(words.start, words.stop)[:LONGEST]
    return Surroundings(
        clause=clause if len(clause) <= LONGEST else prose.printed(sentence.start, sentence.stop)[:LONGEST],
        definitions=[Definition(name=name, text=text) for name, text in definitions.items()][:MAX_REFERENCES],
    )
