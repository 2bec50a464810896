"""The invoice reader: candidates from geometry and wording, rankers to weigh them, arithmetic to choose."""
