"""Fit the contract rankers: `python -m pagemill.models.fields.training.fit_contracts WORK [RANKER...]`."""

import gc
import pickle
import sys
from pathlib import Path

from pagemill.models.fields.ranker import CONTRACTS
from pagemill.models.fields.training.fitting import LINEAR, Recipe, fit
from pagemill.models.fields.training.training_set import Question

RECIPES = {
    "dates": Recipe(),
    "durations": Recipe(dropout=0.5),
    "statements": Recipe(dropout=0.5),
    "amounts": Recipe(epochs=48, dropout=0.55),
    "places": Recipe(),
    "names": Recipe(fewest_sources=4, hidden=32, dropout=0.45),
    # Labelled in English only.
    "clauses": LINEAR._replace(fewest_sources=5, epochs=16, rate=0.03, decay=0.003, damping=1, dropout=0.3, wordless=0),
}


if __name__ == "__main__":
    gc.disable()  # it would walk millions of feature lists again and again
    work = Path(sys.argv[1])
    for name in sys.argv[2:] or RECIPES:
        asked = map(Question._make, pickle.loads((work / f"{name}.questions").read_bytes()))
        fit(name, asked, RECIPES[name], CONTRACTS, work)
