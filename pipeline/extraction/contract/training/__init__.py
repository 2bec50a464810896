"""The steps of the rankers' recipe that need the pipeline. models/contracts/MODEL_CARD.md gives the commands."""
