"""Choose one field's value on one document."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import JsonValue

from pagemill.models.fields.scorer import Features, Scorer
from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.own.learnt.features import Describer
from pagemill.pipeline.doctypes.own.learnt.proposals import FREE_TEXT, Proposals
from pagemill.pipeline.doctypes.own.learnt.surroundings import STEM
from pagemill.pipeline.doctypes.own.learnt.wrapping import WrappingSheet
from pagemill.pipeline.extraction.choosing import Decision, chosen, pooled, true_signs
from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.text.matching import comparable_as
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Field, Fields

SHORTLIST = 8  # cells in which a text may begin
SURE = 0.9  # the confidence above which the earlier reader counts as sure
NO_RIVAL = 1.01  # the likeliest value is given even in a tie, and the gate sees the doubt


class Target(NamedTuple):
    """A field to learn. `longest` is the most words that a text may have."""

    name: str
    spec: FieldSpec
    is_own: bool
    longest: int

    @classmethod
    def of(cls, name: str, schema: Schema, longest: int = 0) -> "Target":
        return cls(name, schema.fields[name], name in schema.own, longest)

    @property
    def is_text(self) -> bool:
        return self.spec.type in FREE_TEXT

    @property
    def hints(self) -> frozenset[str]:
        """The stems of the words by which the schema calls it. Its label may well have some of them."""
        words = words_of(" ".join([self.name.replace("_", " "), *self.spec.near]))
        return frozenset(word[:STEM] for word in words if len(word) > 2)

    def key(self, value: JsonValue) -> str:
        """Equal for two spellings of one value."""
        return comparable_as(self.spec.type, value)


class Described(NamedTuple):
    mentions: list[Mention]
    features: list[list[str]]


class Paper:
    """A document as a learnt reader sees it. `earlier` is what the built-in reader and the cues made of it."""

    def __init__(self, sheet: WrappingSheet, earlier: Fields, month_first: bool | None) -> None:
        self.sheet = sheet
        self.earlier = earlier
        self.proposals = Proposals(sheet, month_first)
        self.describer = Describer(self.sheet)

    def shortlist(self, target: Target, ranker: Scorer, described: Sequence[Features]) -> list[Cell]:
        """Any stretch of words may be a text, and that is too many to weigh. So its cell is looked for first."""
        odds = ranker.odds(described)[target.name]
        return [self.sheet.cells[index] for index in np.argsort(-odds, kind="stable")[:SHORTLIST]]

    def described(self, target: Target, cells: Iterable[Cell] = ()) -> Described:
        """A text's mentions are those that start in the `cells`."""
        if target.is_text:
            mentions = [span for cell in dict.fromkeys(cells) for span in self.proposals.spans(cell, target.longest)]
        else:
            mentions = self.proposals.typed(target.spec, is_signed=target.is_own)
        keys = [target.key(mention.value) for mention in mentions]
        features = self.describer.mentions(mentions, keys, target.spec.type, target.hints)
        opinions = _opinions(target, self.earlier[target.name])
        for key, own in zip(keys, features, strict=True):
            own += opinions.get(key, ())
        return Described(mentions, features)

    def decision(self, target: Target, described: Described, ranker: Scorer) -> Decision:
        earlier = self.earlier[target.name]
        if not target.is_own and (self.sheet.document.format == "xml" or _is_beyond_the_page(earlier)):
            return Decision(earlier, [])
        odds = ranker.odds(described.features)[target.name].tolist()
        ranked = pooled(zip(odds, described.mentions, strict=True), lambda mention: target.key(mention.value))
        field, mention = chosen(self.sheet, ranked, rival=NO_RIVAL)
        if mention is None:
            return Decision(field, [])
        opinions = _opinions(target, earlier)
        signs = {"scanned": self.sheet.cell_at(mention.first).page.route != "native"}
        return Decision(field, [*true_signs(signs), *opinions.get(target.key(mention.value), ())])


def _is_beyond_the_page(field: Field) -> bool:
    """It comes from XML inside the file, or was worked out from other values."""
    return field.status == "found" and (field.confidence == 1 or bool(field.derived_from))


def _opinions(target: Target, earlier: Field) -> dict[str, Sequence[str]]:
    """Features for the values that the earlier reader thought of."""
    if earlier.status == "found":
        is_sure = (earlier.confidence or 0) > SURE
        return {target.key(earlier.value): ["earlier choice", f"earlier was sure {is_sure}"]}
    return {target.key(candidate.value): ["earlier candidate"] for candidate in earlier.candidates}
