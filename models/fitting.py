"""Fit rankers.

Each is a softmax over a question's candidates and "none", trained to put its weight on any right candidate.
Cross-validation then sets each output's temperature, so that its chances hold on documents it has not seen.
"""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from pagemill.models import ranker

FOLDS = 4
WORD_FEATURE = "w"  # the names of features that quote a word begin with this


class Question(NamedTuple):
    """`right` gives each labelled output's right candidates: none for "no such value", None if it was not proposed."""

    source: str
    candidates: list[list[str]]
    right: dict[str, list[int] | None]


class Recipe(NamedTuple):
    penalty: float
    word_penalty: float
    fewest_sources: int
    steps: int = 150
    folds: int = FOLDS
    wordless: float = 0.3


class Problem:
    """Questions as arrays: a row for each candidate, a column for each output."""

    def __init__(self, questions: Sequence[Question], features: Sequence[str], outputs: Sequence[str]) -> None:
        column = {feature: index for index, feature in enumerate(features)}
        rows = [
            list({column[f] for f in found if f in column}) for question in questions for found in question.candidates
        ]
        pointers = np.cumsum([0, *map(len, rows)])
        indexes = np.fromiter((index for row in rows for index in row), np.int32)
        self.rows = sparse.csr_array((np.ones(len(indexes), np.float32), indexes, pointers), (len(rows), len(features)))
        self.sizes = np.array([len(question.candidates) for question in questions])
        self.firsts = np.cumsum(self.sizes) - self.sizes
        self.right = np.zeros((len(rows), len(outputs)), np.float32)
        self.labelled = np.zeros((len(questions), len(outputs)), np.float32)
        for number, question in enumerate(questions):
            for output, right in question.right.items():
                if right is not None:
                    self.labelled[number, outputs.index(output)] = 1
                    self.right[self.firsts[number] + np.array(right, int), outputs.index(output)] = 1
        self.none_is_right = np.add.reduceat(self.right, self.firsts) == 0

    def loss(self, scores: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each output, and its gradient with respect to the scores."""
        odds = np.exp(scores.clip(-30, 30))
        total = np.add.reduceat(odds, self.firsts) + 1
        right = np.add.reduceat(odds * self.right, self.firsts) + self.none_is_right
        pull = np.repeat(weight / total, self.sizes, 0) - self.right * np.repeat(weight / right, self.sizes, 0)
        return (weight * np.log(total / right)).sum(axis=0, dtype=float), odds * pull


def _solve(problem: Problem, weight: np.ndarray, is_word: np.ndarray, recipe: Recipe) -> np.ndarray:
    """Each question is also asked without its words, so that what is learnt from English serves other languages."""
    shape = len(is_word), weight.shape[1]
    penalty = np.where(is_word, recipe.word_penalty, recipe.penalty)[:, None]
    # Rare features move as fast as common ones, which saves most of the steps.
    scale = (1 / np.sqrt(1 + np.sqrt(problem.rows.sum(axis=0))))[:, None]
    views = [(problem.rows, 1.0)]
    if recipe.wordless:
        views.append((sparse.csr_array(problem.rows.multiply(~is_word)), recipe.wordless))
        views[1][0].eliminate_zeros()

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(shape) * scale
        total, gradient = float((penalty * weights**2).sum() / 2), penalty * weights
        for rows, share in views:
            loss, slope = problem.loss(rows @ weights.astype(np.float32), weight * share)
            total, gradient = total + loss.sum(), gradient + rows.T @ slope
        return total, (gradient * scale).ravel()

    options = {"maxiter": recipe.steps, "maxcor": 6}
    return (
        optimize.minimize(objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options).x.reshape(
            shape
        )
        * scale
    )


def fold_of(source: str, folds: int = FOLDS) -> int:
    return zlib.crc32(source.encode()[::-1]) % folds


def fold_shelf(work: Path, fold: int) -> ranker.Shelf:
    """The rankers that did not learn from this fold."""
    return ranker.Shelf(work / f"fold-{fold}")


def fit(name: str, asked: Iterable[Question], recipe: Recipe, shelf: ranker.Shelf, work: Path) -> None:
    """The ranker goes on the shelf, and each fold's into `work`."""
    questions = [question for question in asked if question.candidates]
    by_source: dict[str, set[str]] = {}
    for question in questions:
        by_source.setdefault(question.source, set()).update(*question.candidates)
    counts = Counter(feature for found in by_source.values() for feature in found)
    features = sorted(feature for feature, count in counts.items() if count >= recipe.fewest_sources)
    outputs = sorted({output for question in questions for output in question.right})
    problem, is_word = Problem(questions, features, outputs), np.array([f.startswith(WORD_FEATURE) for f in features])

    folds = np.array([fold_of(question.source, recipe.folds) for question in questions])
    unseen, partial = np.zeros_like(problem.right), []
    for fold in range(recipe.folds):
        partial.append(_solve(problem, problem.labelled * (folds != fold)[:, None], is_word, recipe))
        own = np.repeat(folds == fold, problem.sizes)
        unseen[own] = (problem.rows @ partial[-1])[own]
    temperatures = np.linspace(0.6, 1.6, 11, dtype=np.float32)
    losses = np.array([problem.loss(unseen * temperature, problem.labelled)[0] for temperature in temperatures])
    best = temperatures[losses.argmin(axis=0)]
    print(
        name,
        *(f"{output} {loss:.1f}" for output, loss in zip(outputs, losses.min(axis=0), strict=True)),
        sep="\n  loss ",
    )

    for fold, weights in enumerate(partial):
        fold_shelf(work, fold).folder.mkdir(parents=True, exist_ok=True)
        ranker.save(fold_shelf(work, fold).folder / f"{name}.npz", features, outputs, weights * best)
    weights = _solve(problem, problem.labelled, is_word, recipe) * best
    kept = np.abs(weights).max(axis=1) > 0.02
    ranker.save(shelf.folder / f"{name}.npz", np.array(features)[kept].tolist(), outputs, weights[kept].round(2))


def calibration_of(chances: Sequence[float], right: Sequence[bool]) -> list[float]:
    """Platt's slope and intercept, held near (1, 0) where there are few decisions to go by."""
    logits, signs = np.array([ranker.logit(chance) for chance in chances]), np.where(right, 1, -1)

    def loss(line: np.ndarray) -> float:
        return np.logaddexp(0, -signs * (line[0] * logits + line[1])).sum() + 4 * (line[0] - 1) ** 2 + line[1] ** 2

    return optimize.minimize(loss, [1, 0]).x.round(3).tolist()


def calibrate(shelf: ranker.Shelf, outcomes: Iterable[tuple[str, float, bool]]) -> None:
    """Each outcome is a decision, the chance that it was given, and whether it was right."""
    grouped = defaultdict(list)
    for decision, chance, is_right in outcomes:
        grouped[decision].append((chance, is_right))
    lines = {decision: calibration_of(*zip(*pairs, strict=True)) for decision, pairs in sorted(grouped.items())}
    shelf.calibration_file.write_text(json.dumps(lines) + "\n")
