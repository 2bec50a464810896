"""What the encoder is asked in training."""

from typing import NamedTuple

from pagemill.models.fields.encoder import Passage, Span


class SpanQuestion(NamedTuple):
    """Which of these spans gives the output's value? Any that is marked right will do, and there may be none."""

    output: str
    spans: list[Span]
    right: list[bool]


class Document(NamedTuple):
    source: str
    is_written: bool
    passages: list[Passage]
    questions: list[SpanQuestion]
