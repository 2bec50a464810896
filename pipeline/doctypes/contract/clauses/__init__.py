"""Clauses by type. Start at `choosing`."""
