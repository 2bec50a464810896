"""Fit rankers.

Each is trained to put its weight on any right candidate. Cross-validation then sets each output's temperature, so
that its chances hold on documents it has not seen.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pagemill.models.fields import ranker
from pagemill.models.fields.training.training_set import Question, TrainingSet

FOLDS = 4
BATCHES = 24
ROWS_IN_CACHE = 2048  # a step passes over its arrays a dozen times, which is quicker a few rows at a time
MIN_WEIGHT = 0.03  # a feature with no larger weight is not shipped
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


def _initial_layers(outputs: int, hidden: int, is_word: np.ndarray, random: np.random.Generator) -> ranker.Layers:
    first = np.zeros((len(is_word), outputs + hidden), np.float32)
    first[~is_word, outputs:] = random.normal(0, 0.02, first[~is_word, outputs:].shape)
    second = random.normal(0, 0.1, (hidden, outputs)).astype(np.float32)
    return ranker.Layers(first, second, bias=np.full(outputs, -4, np.float32))


def _with_dropout(batch: TrainingSet, is_word: np.ndarray, recipe: Recipe, random: np.random.Generator) -> TrainingSet:
    if not (recipe.dropout or recipe.wordless):
        return batch
    rows = batch.rows.copy()
    is_kept = random.random(rows.nnz, np.float32) >= recipe.dropout
    rows.data *= is_kept / np.float32(1 - recipe.dropout)
    if random.random() < recipe.wordless:
        rows.data[is_word[rows.indices]] = 0
    rows.eliminate_zeros()
    return batch._replace(rows=rows)


def _gradients(layers: ranker.Layers, batch: TrainingSet) -> ranker.Layers:
    sums = batch.rows @ layers.first
    hidden = sums[:, len(layers.bias) :].clip(0)
    _, by_score = batch.loss(layers.scores(sums))
    by_hidden = (by_score @ layers.second.T) * (hidden > 0)
    return ranker.Layers(
        first=batch.rows.T @ np.hstack([by_score, by_hidden]),
        second=hidden.T @ by_score,
        bias=by_score.sum(axis=0),
    )


def _adam_step(
    weights: np.ndarray, gradient: np.ndarray, mean: np.ndarray, square: np.ndarray, rate: float, recipe: Recipe
) -> None:
    mean += 0.1 * (gradient - mean)
    square += 0.01 * (gradient**2 - square)
    weights -= rate * (recipe.decay * weights + mean / (np.sqrt(square) + recipe.damping))


def _train(examples: TrainingSet, is_word: np.ndarray, recipe: Recipe) -> ranker.Layers:
    """By AdamW, with a random share of the features dropped from each candidate."""
    random = np.random.default_rng(1)
    layers = _initial_layers(examples.right.shape[1], recipe.hidden, is_word, random)
    moments = [(np.zeros_like(layer), np.zeros_like(layer)) for layer in layers]
    batch_numbers = random.permutation(len(examples.sizes)) % BATCHES
    batches = [examples.where(batch_numbers == number) for number in np.unique(batch_numbers)]
    order = np.concatenate([random.permutation(len(batches)) for _ in range(recipe.epochs)])
    for step, number in enumerate(order, 1):
        gradients = _gradients(layers, _with_dropout(batches[number], is_word, recipe, random))
        warm_up = min(1, step / 20)
        rate = recipe.rate * warm_up * (1.02 - step / len(order))
        for layer, gradient, (mean, square) in zip(layers, gradients, moments, strict=True):
            for start in range(0, len(layer), ROWS_IN_CACHE):
                rows = slice(start, start + ROWS_IN_CACHE)
                _adam_step(layer[rows], gradient[rows], mean[rows], square[rows], rate, recipe)
    return layers


def fold_of(source: str) -> int:
    return zlib.crc32(source.encode()[::-1]) % FOLDS


def fold_rankers(work: Path, fold: int) -> ranker.Rankers:
    """The rankers that did not learn from this fold."""
    return ranker.Rankers(work / f"fold-{fold}")


class Trained(NamedTuple):
    features: list[str]
    outputs: list[str]
    layers: ranker.Layers


class CrossFit(NamedTuple):
    """`whole` learnt from every question, and each of `folds` from all but its own. `loss` is on those left out."""

    whole: Trained
    folds: list[Trained]
    loss: float


def fit(name: str, asked: Iterable[Question], recipe: Recipe, rankers: ranker.Rankers, work: Path) -> None:
    """The ranker is saved in the folder of `rankers`, and each fold's under `work`."""
    fitted = cross_fit(asked, recipe, fold_of, FOLDS)
    print(f"{name}: loss {fitted.loss:.1f}")
    for fold, trained in enumerate(fitted.folds):
        ranker.save(fold_rankers(work, fold).folder / f"{name}.npz", *trained)
    ranker.save(rankers.folder / f"{name}.npz", *fitted.whole)


def cross_fit(asked: Iterable[Question], recipe: Recipe, fold_of: Callable[[str], int], fold_count: int) -> CrossFit:
    """`fold_of` is given each question's source."""
    questions = [question for question in asked if question.candidates]
    features = _common_features(questions, recipe.fewest_sources)
    outputs = sorted({output for question in questions for output in question.right})
    examples = TrainingSet.of(questions, features, outputs)
    is_word = np.array([feature.startswith(WORD_FEATURE) for feature in features], bool)

    folds = np.array([fold_of(question.source) for question in questions])
    trained = [_train(examples.where(folds != fold), is_word, recipe) for fold in range(fold_count)]
    held_out_scores = np.zeros_like(examples.right)
    for fold, layers in enumerate(trained):
        in_fold = np.repeat(folds == fold, examples.sizes)
        held_out_scores[in_fold] = layers.scores(examples.rows[in_fold] @ layers.first)
    temperatures, loss = _best_temperatures(examples, held_out_scores)

    whole = _pruned(features, outputs, _train(examples, is_word, recipe), temperatures)
    return CrossFit(whole, [_pruned(features, outputs, layers, temperatures) for layers in trained], loss)


def _common_features(questions: list[Question], fewest_sources: int) -> list[str]:
    by_source: dict[str, set[str]] = {}
    for question in questions:
        by_source.setdefault(question.source, set()).update(*question.candidates)
    counts = Counter(feature for found in by_source.values() for feature in found)
    return sorted(feature for feature, count in counts.items() if count >= fewest_sources)


def _best_temperatures(examples: TrainingSet, scores: np.ndarray) -> tuple[np.ndarray, float]:
    """One for each output, and the loss with them."""
    temperatures = np.linspace(0.5, 1.5, 21, dtype=np.float32)
    losses = np.array([examples.loss(scores * temperature)[0] for temperature in temperatures])
    return temperatures[losses.argmin(axis=0)], losses.min(axis=0).sum()


def _pruned(features: list[str], outputs: list[str], layers: ranker.Layers, temperatures: np.ndarray) -> Trained:
    first = layers.first.copy()
    first[:, : len(outputs)] *= temperatures
    kept = np.abs(first).max(axis=1) > MIN_WEIGHT
    pruned = ranker.Layers(first[kept].round(2), layers.second * temperatures, layers.bias * temperatures)
    return Trained(list(compress(features, kept)), outputs, pruned)
