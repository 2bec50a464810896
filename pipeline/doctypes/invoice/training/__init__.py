"""Train the invoice rankers. models/fields/INVOICE_MODEL_CARD.md gives the recipe."""
