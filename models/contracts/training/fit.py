"""Fit the contract rankers: `python -m pagemill.models.contracts.training.fit WORK [RANKER...]`."""

import gc
import pickle
import sys
from pathlib import Path

from pagemill.models.fitting import Question, Recipe, fit
from pagemill.models.ranker import CONTRACTS

RECIPES = {
    "dates": Recipe(3, 0.8, 2, steps=80),
    "durations": Recipe(1.8, 0.6, 2, steps=80),
    "amounts": Recipe(1.2, 1, 2),
    "places": Recipe(0.5, 0.5, 2),
    "names": Recipe(2.5, 1, 3, steps=80),
    "clauses": Recipe(0.3, 0.3, 6, steps=50, folds=2, wordless=0),  # labelled in English only
}


if __name__ == "__main__":
    gc.disable()  # it would walk millions of feature lists again and again
    work = Path(sys.argv[1])
    for name in sys.argv[2:] or RECIPES:
        asked = map(Question._make, pickle.loads((work / f"{name}.questions").read_bytes()))
        fit(name, asked, RECIPES[name], CONTRACTS, work)
