"""The invoice rankers' weights, and the invoices that were written to train them."""
