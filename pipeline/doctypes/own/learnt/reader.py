"""A learnt reader: its rankers and what it knows beside them."""

import base64
import hashlib
import json
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any, Final, Literal

from pagemill.models.fields import ranker
from pagemill.models.fields.calibration import PRECISION, Curve
from pagemill.pipeline.doctypes.own.learnt.choosing import Paper, Target
from pagemill.pipeline.doctypes.own.learnt.wrapping import WrappingSheet
from pagemill.pipeline.extraction.choosing import unconfirmed
from pagemill.pipeline.extraction.fingerprints import LENGTH
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.record import Field, Fields, Frozen

FORMAT: Final = 1  # rises when a change to the proposals or features would make older rankers read worse


class Measured(Frozen):
    """The calibration of one kind of answer, and how many such answers it rests on."""

    curve: Curve = Curve()
    answers: int = 0

    def confidence(self, chance: float, signs: list[str]) -> float:
        """However well they went, n answers cannot show an error rarer than about one in n."""
        return round(self.curve.at(chance, signs) * (self.answers + 1) / (self.answers + 2), 4)


class LearntField(Frozen):
    type: str
    longest: int
    found: Measured
    not_found: Measured


class Knowledge(Frozen):
    """All that was learnt but the rankers' weights."""

    format: Literal[1]
    extends: str
    max_error: float
    month_first: bool | None
    fields: dict[str, LearntField]


def ranker_names(name: str, field: LearntField) -> list[str]:
    """A text has a second ranker, of cells."""
    return [name, cell_ranker_name(name)] if field.longest else [name]


def cell_ranker_name(name: str) -> str:
    return f"{name}.cells"


class Reader:
    """It implements `extraction.schema.LearntReader`. `weights` has each ranker's file."""

    def __init__(self, knowledge: Knowledge, weights: Mapping[str, bytes]) -> None:
        self.knowledge = knowledge
        self.weights = weights
        self.max_error = knowledge.max_error
        self._rankers = {name: ranker.decode(data) for name, data in weights.items()}

    def fields(self, read: ReadDocument, schema: Schema, earlier: Fields) -> Fields:
        return self.fields_on(Paper(WrappingSheet(read), earlier, self.knowledge.month_first), schema)

    def fields_on(self, paper: Paper, schema: Schema) -> Fields:
        return {
            name: self._field(paper, Target.of(name, schema, field.longest))
            for name, field in self.knowledge.fields.items()
        }

    def _field(self, paper: Paper, target: Target) -> Field:
        name = target.name
        cells = []
        if target.is_text:
            cells = paper.shortlist(target, self._rankers[cell_ranker_name(name)], paper.describer.cells(target.hints))
        field, signs = paper.decision(target, paper.described(target, cells), self._rankers[name])
        earlier = paper.earlier[name]
        if field is earlier or field.confidence is None:
            return field
        learnt = self.knowledge.fields[name]
        measured = learnt.found if field.status == "found" else learnt.not_found
        confidence = measured.confidence(field.confidence, signs)
        agrees = field.status == earlier.status and target.key(field.value) == target.key(earlier.value)
        if agrees and not target.is_own:
            return earlier.model_copy(update={"confidence": max(confidence, earlier.confidence or 0)})
        field = field.model_copy(update={"confidence": confidence})
        is_guarded = target.spec.critical or target.spec.required
        return unconfirmed(field) if field.status == "found" and confidence < PRECISION and not is_guarded else field

    @cached_property
    def packed(self) -> str:
        weights = {name: base64.b64encode(data).decode() for name, data in sorted(self.weights.items())}
        return json.dumps({"knowledge": self.knowledge.model_dump(mode="json"), "weights": weights})

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.packed.encode()).hexdigest()[:LENGTH]

    def __reduce__(self) -> tuple[Any, ...]:
        """It travels with each task, and a worker unpacks it once."""
        return unpacked, (self.packed,)


@lru_cache(16)
def unpacked(packed: str) -> Reader:
    content = json.loads(packed)
    weights = {name: base64.b64decode(text) for name, text in content["weights"].items()}
    return Reader(Knowledge(**content["knowledge"]), weights)
