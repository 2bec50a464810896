"""Fit a calibration to the outcomes of cross-validation."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from pagemill.models.fields.calibration import PRECISION, Calibration, Curve, logit

WRITTEN = "written"  # marks made-up documents: they are easier, and the sign keeps that out of the rest of a curve


class Outcome(NamedTuple):
    decision: str
    chance: float
    signs: Sequence[str]
    is_right: bool


class Stiffness(NamedTuple):
    """How firmly each part of a curve is held at its prior."""

    slope: float
    intercept: float
    sign: float


LOOSE = Stiffness(slope=4, intercept=0.3, sign=0.6)
FIRM = Stiffness(slope=20, intercept=1, sign=2)
UNCHANGED = Curve()  # the reader's own chance


def fit_curve(outcomes: Sequence[Outcome], prior: Curve = UNCHANGED, held: Stiffness = LOOSE) -> Curve:
    """Held near the prior where there are few outcomes to go by."""
    names = sorted({sign for outcome in outcomes for sign in outcome.signs})
    inputs = np.array([[logit(one.chance), 1, *(name in one.signs for name in names)] for one in outcomes])
    targets = np.array([1 if one.is_right else -1 for one in outcomes])
    start = np.array([prior.slope, prior.intercept, *(prior.signs.get(name, 0) for name in names)])
    stiffness = np.array([held.slope, held.intercept, *(0.1 if name == WRITTEN else held.sign for name in names)])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = targets * (inputs @ weights)
        drift = weights - start
        gradient = 2 * stiffness * drift - inputs.T @ (targets * special.expit(-margins))
        return np.logaddexp(0, -margins).sum() + stiffness @ drift**2, gradient

    slope, intercept, *weights = optimize.minimize(loss, start, jac=True).x.round(3).tolist()
    return Curve(slope, intercept, dict(zip(names, weights, strict=True)))


def floor_of(curve: Curve, outcomes: Sequence[Outcome]) -> float:
    """The least confidence above which real documents' values were right nine times in ten. 1 if there is none."""
    real = [one for one in outcomes if WRITTEN not in one.signs]
    confidences = np.array([curve.at(one.chance, one.signs) for one in real])
    right = np.array([one.is_right for one in real])
    floors = [least for least in confidences.tolist() if right[confidences >= least].mean() >= PRECISION]
    # What is seen in a few documents may be luck, so a value that is likelier wrong than right is never given.
    return max(0.5, min(floors, default=1))


def calibrate(outcomes: Iterable[Outcome], unguarded: Collection[str], pooled: bool = False) -> Calibration:
    """The decisions in `unguarded` give a value that no review will check, so each gets a floor.

    If `pooled`, each curve is held near one that is fitted to all decisions, so that a rare sign is learnt from all.
    """
    grouped = defaultdict(list)
    for outcome in outcomes:
        grouped[outcome.decision].append(outcome)
    if pooled:
        shared = fit_curve([outcome for own in grouped.values() for outcome in own])
        curves = {decision: fit_curve(own, shared, FIRM) for decision, own in grouped.items()}
    else:
        curves = {decision: fit_curve(own) for decision, own in grouped.items()}
    floors = {decision: floor_of(curves[decision], own) for decision, own in grouped.items() if decision in unguarded}
    return Calibration(curves, floors)
