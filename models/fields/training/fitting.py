"""Fit rankers.

Each is trained to put its weight on any right candidate. Cross-validation then sets each output's temperature, so
that its chances hold on documents it has not seen.
"""

import zlib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pagemill.models.fields import ranker
from pagemill.models.fields.training.training_set import Question, TrainingSet

FOLDS = 4
BATCHES = 24
FAINTEST = 0.03  # a feature with no larger weight is not shipped
WORD_FEATURE = "w"  # the names of features that quote a word begin with this


class Recipe(NamedTuple):
    """`wordless` is the share of batches that hide their words, so that what English teaches serves other languages."""

    fewest_sources: int = 2
    hidden: int = 24
    epochs: int = 24
    rate: float = 0.02
    decay: float = 0.3
    damping: float = 0.05  # Adam's epsilon: a large one keeps a feature that is seen once from leaping
    dropout: float = 0.4
    wordless: float = 0.2


LINEAR = Recipe(hidden=0, rate=0.1, decay=0.03, damping=0.5, dropout=0)


def _train(examples: TrainingSet, is_word: np.ndarray, recipe: Recipe) -> ranker.Layers:
    """By AdamW, with a random share of the features dropped from each candidate."""
    random, outputs = np.random.default_rng(1), examples.right.shape[1]
    first = np.zeros((len(is_word), outputs + recipe.hidden), np.float32)
    first[~is_word, outputs:] = random.normal(0, 0.02, first[~is_word, outputs:].shape)
    second = random.normal(0, 0.1, (recipe.hidden, outputs)).astype(np.float32)
    layers = ranker.Layers(first, second, np.full(outputs, -4, np.float32))
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
    lots = random.permutation(len(examples.sizes)) % BATCHES
    batches = [examples.where(lots == lot) for lot in np.unique(lots)]
    order = np.concatenate([random.permutation(len(batches)) for _ in range(recipe.epochs)])
    for step, batch in enumerate(map(batches.__getitem__, order), 1):
        rows = batch.rows.copy()
        rows.data *= (random.random(rows.nnz, np.float32) >= recipe.dropout) / np.float32(1 - recipe.dropout)
        if random.random() < recipe.wordless:
            rows.data *= ~is_word[rows.indices]
        rows.eliminate_zeros()
        sums = rows @ first
        slope, hidden = batch.loss(layers.scores(sums))[1], sums[:, outputs:].clip(0)
        gradients = rows.T @ np.hstack([slope, slope @ second.T * (hidden > 0)]), hidden.T @ slope, slope.sum(axis=0)
        rate = recipe.rate * min(1, step / 20) * (1.02 - step / len(order))
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            layer -= rate * (recipe.decay * layer + mean / (np.sqrt(square) + recipe.damping))
    return layers


def fold_of(source: str) -> int:
    return zlib.crc32(source.encode()[::-1]) % FOLDS


def fold_rankers(work: Path, fold: int) -> ranker.Rankers:
    """The rankers that did not learn from this fold."""
    return ranker.Rankers(work / f"fold-{fold}")


def fit(name: str, asked: Iterable[Question], recipe: Recipe, rankers: ranker.Rankers, work: Path) -> None:
    """The ranker goes on the rankers, and each fold's into `work`."""
    questions = [question for question in asked if question.candidates]
    by_source: dict[str, set[str]] = {}
    for question in questions:
        by_source.setdefault(question.source, set()).update(*question.candidates)
    counts = Counter(feature for found in by_source.values() for feature in found)
    features = sorted(feature for feature, count in counts.items() if count >= recipe.fewest_sources)
    outputs = sorted({output for question in questions for output in question.right})
    examples = TrainingSet.of(questions, features, outputs)
    is_word = np.array([feature.startswith(WORD_FEATURE) for feature in features])

    folds = np.array([fold_of(question.source) for question in questions])
    trained = [_train(examples.where(folds != fold), is_word, recipe) for fold in range(FOLDS)]
    unseen = np.zeros_like(examples.right)
    for fold, layers in enumerate(trained):
        own = np.repeat(folds == fold, examples.sizes)
        unseen[own] = layers.scores(examples.rows[own] @ layers.first)
    temperatures = np.linspace(0.5, 1.5, 21, dtype=np.float32)
    losses = np.array([examples.loss(unseen * temperature)[0] for temperature in temperatures])
    best = temperatures[losses.argmin(axis=0)]
    print(f"{name}: loss {losses.min(axis=0).sum():.1f}")

    folders = [*(fold_rankers(work, fold) for fold in range(FOLDS)), rankers]
    for place, (first, second, bias) in zip(folders, [*trained, _train(examples, is_word, recipe)], strict=True):
        first[:, : len(outputs)] *= best
        kept = np.abs(first).max(axis=1) > FAINTEST
        layers = ranker.Layers(first[kept].round(2), second * best, bias * best)
        ranker.save(place.folder / f"{name}.npz", np.array(features)[kept].tolist(), outputs, layers)
