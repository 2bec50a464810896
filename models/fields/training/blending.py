"""Fit a blend to what the readers made of documents that they had not learnt from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from pagemill.models.fields.blend import Blend, Inputs
from pagemill.models.fields.training.training_set import TrainingSet

PRIOR = {"ranker": 0.6, "encoder": 0.4, "ranker alone": 1}
STIFFNESS = 20  # of those three, which are logits; the other inputs are chances
OTHER_STIFFNESS = 0.5


class BlendQuestion(NamedTuple):
    source: str
    output: str
    candidates: list[Inputs]
    right: list[bool]


def fit_blend(questions: Iterable[BlendQuestion]) -> Blend:
    by_output = defaultdict(list)
    for question in questions:
        by_output[question.output].append(question)
    return Blend({output: _weights(own) for output, own in by_output.items()})


def _weights(questions: Sequence[BlendQuestion]) -> dict[str, float]:
    """Held near an even blend where there are few questions to go by."""
    candidates = [candidate for question in questions for candidate in question.candidates]
    names = sorted({name for candidate in candidates for name in candidate})
    rows = sparse.csr_array([[candidate.get(name, 0) for name in names] for candidate in candidates])
    right = np.array([[is_right] for question in questions for is_right in question.right], float)
    sizes = np.array([len(question.candidates) for question in questions])
    examples = TrainingSet(rows, right, sizes, labelled=np.ones((len(questions), 1)))
    prior = np.array([PRIOR.get(name, 0) for name in names])
    stiffness = np.array([STIFFNESS if name in PRIOR else OTHER_STIFFNESS for name in names])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        (fit,), by_score = examples.loss(rows @ weights[:, None])
        drift = weights - prior
        return fit + stiffness @ drift**2, rows.T @ by_score[:, 0] + 2 * stiffness * drift

    weights = optimize.minimize(loss, prior, jac=True).x
    return dict(zip(names, weights.round(3).tolist(), strict=True))
