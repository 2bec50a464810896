"""Train the invoice rankers. models/invoices/MODEL_CARD.md gives the recipe."""
