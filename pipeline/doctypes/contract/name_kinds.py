"""Whether a name is a firm's, a person's or a public body's, by its look."""

import re

from pagemill.models.ocr.spelling import is_known
from pagemill.pipeline.text.prose import Mention, Prose

_PERSON = re.compile(r"(I\.?|X){1,3}X(,X\.?)?")  # the shape of "John A. Smith, Jr."


def kind_of_name(prose: Prose, mention: Mention) -> str:
    first, stop = mention.first, mention.stop
    if any(hit.stop >= stop - 1 for hit in prose.lexicon.legal_forms.find(prose.words, first + 1, stop)):
        return "firm"
    lead = prose.concepts(first - 2, first + 1)
    for kind in ("person", "body", "firm"):
        if kind in lead:
            return kind
    if _PERSON.fullmatch(shape_of(prose, first, stop)) and not is_known(prose.words[stop - 1]):
        return "person"
    return "other"


def shape_of(prose: Prose, first: int, stop: int) -> str:
    """X is a capitalised word, I an initial, x any other word and 0 a number."""
    indexes = range(max(0, first), min(stop, first + 8, len(prose.words)))
    return "".join([_word_shape(prose, index) for index in indexes])


def _word_shape(prose: Prose, index: int) -> str:
    word = prose.words[index]
    if not word.isalpha():
        return "0" if word[0].isdigit() else word
    if not prose.is_capitalised(index):
        return "x"
    return "I" if len(word) == 1 else "X"
