"""Learn a reader from labelled documents: locate their values, train, calibrate, and try it on what it has not seen."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from typing import NamedTuple

from pagemill.models.fields import ranker
from pagemill.models.fields.training.calibrating import calibrate
from pagemill.pipeline.doctypes.own.learnt.choosing import Target
from pagemill.pipeline.doctypes.own.learnt.reader import FORMAT, Knowledge, LearntField, Measured, Reader
from pagemill.pipeline.evaluation.labels import Label
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.learning.examples import Example, examples_of
from pagemill.pipeline.learning.forecast import Forecast, forecast_of, record_of
from pagemill.pipeline.learning.training import FEWEST_LOCATED, FOLDS, TrainedField, is_right, train_field
from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Fields
from pagemill.pipeline.types.settings import Policy

SPARE_WORDS = 3  # that a text may have beyond the longest labelled one
LONGEST_TEXT = 60  # words
OnStep = Callable[[str], None]


class Learnt(NamedTuple):
    schema: Schema
    reader: Reader
    forecast: Forecast


class _Training(NamedTuple):
    """`notes` say why each of the schema's other fields is not among those `kept`."""

    kept: dict[str, TrainedField]
    notes: dict[str, str]
    not_located: dict[str, list[str]]


class _TrialReader(Reader):
    """It reads the examples from what training has worked out about them, and does not describe them again."""

    def __init__(self, reader: Reader, examples: Sequence[Example]) -> None:
        super().__init__(reader.knowledge, reader.weights)
        self._papers = {example.paper.sheet.document: example.paper for example in examples}

    def fields(self, read: ReadDocument, schema: Schema, earlier: Fields) -> Fields:
        paper = copy(self._papers[read.document])
        paper.earlier = earlier
        return self.fields_on(paper, schema)


def learn(labels: Sequence[Label], catalog: Catalog, schema: Schema, policy: Policy, on_step: OnStep) -> Learnt:
    on_step(f"Reading {len(labels):,} labelled documents")
    examples = examples_of(labels, catalog, schema)
    schema = examples.schema
    folds = _folds(examples.found)

    kept, notes, not_located = _train(schema, examples.found, folds, on_step)
    _check_all_can_be_found(schema, kept, notes)
    knowledge = _knowledge(kept, schema, examples.month_first)

    on_step("Trying the reader on documents that it has not seen")
    fold_readers = [_TrialReader(_reader(knowledge, kept, fold), examples.found) for fold in range(FOLDS)]
    fold_schemas = [schema._replace(learnt=reader) for reader in fold_readers]
    tried = [
        (label, record_of(paper.sheet.read, fold_schemas[folds[label.document]], policy))
        for label, paper in examples.found
    ]
    forecast = forecast_of(tried, schema, policy, notes, not_located, examples.missing)

    reader = _reader(knowledge.model_copy(update={"max_error": forecast.max_error}), kept)
    return Learnt(schema, reader, forecast)


def _train(schema: Schema, examples: Sequence[Example], folds: Mapping[str, int], on_step: OnStep) -> _Training:
    training = _Training({}, {}, {})
    for name in schema.fields:
        labelled = [example for example in examples if name in example.label.fields]
        if note := _why_not_learnable(name, schema, labelled):
            training.notes[name] = note
            continue
        on_step(f"Learning {name}")
        trained = train_field(_target(name, schema, labelled), labelled, folds)
        training.not_located[name] = trained.not_located
        if note := _why_not_kept(trained, labelled):
            training.notes[name] = note
        else:
            training.kept[name] = trained
    return training


def _folds(examples: Sequence[Example]) -> dict[str, int]:
    """Of even size, and the same in whatever order the labels come."""
    ordered = sorted(examples, key=lambda example: (example.paper.sheet.document.sha256, example.label.document))
    return {example.label.document: number % FOLDS for number, example in enumerate(ordered)}


def _why_not_learnable(name: str, schema: Schema, labelled: Sequence[Example]) -> str | None:
    if not labelled:
        return "there are no labels"
    if schema.fields[name].columns:
        return "only a table's headings can be"
    if name in schema.type.lists or name in schema.type.parsers or schema.fields[name].type == "other":
        return "only single values that stand on the page can be"
    return None


def _target(name: str, schema: Schema, labelled: Sequence[Example]) -> Target:
    target = Target.of(name, schema)
    if not target.is_text:
        return target
    lengths = [len(words_of(str(value))) for example in labelled for value in example.label.fields[name]]
    return target._replace(longest=min(LONGEST_TEXT, max(lengths, default=0) + SPARE_WORDS))


def _why_not_kept(trained: TrainedField, labelled: Sequence[Example]) -> str | None:
    if not trained.fits:
        return f"fewer than {FEWEST_LOCATED} labels give a value that stands on the page"
    name = trained.target.name
    right_before = sum(is_right(trained.target, paper.earlier[name], label) for label, paper in labelled)
    right_after = sum(outcome.is_right for outcome in trained.outcomes)
    return "the present reader does better" if right_after < right_before else None


def _check_all_can_be_found(schema: Schema, kept: Collection[str], notes: Mapping[str, str]) -> None:
    for name, spec in schema.own.items():
        if name not in kept and not (spec.has_cues or spec.description):
            raise UsageError(
                "bad_labels", f"{name} cannot be learnt, since {notes[name]}. Label more, or give it `near`."
            )


def _knowledge(kept: Mapping[str, TrainedField], schema: Schema, month_first: bool | None) -> Knowledge:
    outcomes = [outcome for field in kept.values() for outcome in field.outcomes if outcome.chance]
    curves = calibrate(outcomes, unguarded=(), pooled=True).curves if outcomes else {}
    counts = Counter(outcome.decision for outcome in outcomes)
    measured = {decision: Measured(curve=curve, answers=counts[decision]) for decision, curve in curves.items()}
    fields = {
        name: LearntField(
            type=field.target.spec.type,
            longest=field.target.longest,
            found=measured.get(f"{name} found", Measured()),
            not_found=measured.get(f"{name} not_found", Measured()),
        )
        for name, field in kept.items()
    }
    return Knowledge(
        format=FORMAT, extends=schema.type.name, max_error=schema.type.max_error, month_first=month_first, fields=fields
    )


def _reader(knowledge: Knowledge, kept: Mapping[str, TrainedField], fold: int | None = None) -> Reader:
    """With the rankers that left out a `fold`, or else those that learnt from every document."""
    fits = {name: fit for field in kept.values() for name, fit in field.fits.items()}
    chosen = {name: fit.whole if fold is None else fit.folds[fold] for name, fit in fits.items()}
    return Reader(knowledge, {name: ranker.encode(*trained) for name, trained in chosen.items()})
