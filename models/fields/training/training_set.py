"""A ranker's training questions, as arrays, and the loss on them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse


class Question(NamedTuple):
    """`right` gives each labelled output's right candidates: none for "no such value", None if it was not proposed."""

    source: str
    candidates: list[list[str]]
    right: dict[str, list[int] | None]


class TrainingSet(NamedTuple):
    """`rows` and `right` have a row for each candidate; `sizes` and `labelled` have one for each question."""

    rows: sparse.csr_array
    right: np.ndarray
    sizes: np.ndarray
    labelled: np.ndarray

    @classmethod
    def of(cls, questions: Sequence[Question], features: Sequence[str], outputs: Sequence[str]) -> "TrainingSet":
        column = {feature: index for index, feature in enumerate(features)}
        candidates = [candidate for question in questions for candidate in question.candidates]
        found = [sorted({column[name] for name in candidate if name in column}) for candidate in candidates]
        indexes = np.fromiter((index for row in found for index in row), np.int32)
        pointers = np.cumsum([0, *map(len, found)])
        rows = sparse.csr_array((np.ones(len(indexes), np.float32), indexes, pointers), (len(found), len(features)))
        sizes = np.array([len(question.candidates) for question in questions])
        right = np.zeros((len(candidates), len(outputs)), np.float32)
        labelled = np.zeros((len(questions), len(outputs)), np.float32)
        for number, (question, first) in enumerate(zip(questions, np.cumsum(sizes) - sizes, strict=True)):
            for output, places in question.right.items():
                if places is not None:
                    labelled[number, outputs.index(output)] = 1
                    right[first + np.array(places, int), outputs.index(output)] = 1
        return cls(rows, right, sizes, labelled)

    def where(self, questions: np.ndarray) -> "TrainingSet":
        own = np.repeat(questions, self.sizes)
        return TrainingSet(self.rows[own], self.right[own], self.sizes[questions], self.labelled[questions])

    def loss(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of a softmax over each question's candidates and "none", for each output; and its gradient by score."""
        firsts = np.cumsum(self.sizes) - self.sizes
        odds = np.exp(scores.clip(-30, 30))
        total = np.add.reduceat(odds, firsts) + 1
        none_is_right = np.add.reduceat(self.right, firsts) == 0
        right = np.where(none_is_right, 1, np.add.reduceat(odds * self.right, firsts))
        away = np.repeat(self.labelled / total, self.sizes, axis=0)
        towards = np.repeat(self.labelled / right, self.sizes, axis=0)
        loss = (self.labelled * np.log(total / right)).sum(axis=0, dtype=float)
        return loss, odds * (away - self.right * towards)
