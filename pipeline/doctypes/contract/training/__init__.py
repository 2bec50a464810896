"""The steps of the rankers' recipe that need the pipeline. models/fields/CONTRACT_MODEL_CARD.md gives the commands."""
