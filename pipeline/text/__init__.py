"""A document as running text, and the dates, durations, amounts, places and names in it."""
