"""The recipe for the fast tier's two networks. ../MODEL_CARD.md gives the commands."""
