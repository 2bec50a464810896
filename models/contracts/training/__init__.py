"""The recipe for the rankers. ../MODEL_CARD.md gives the commands."""
