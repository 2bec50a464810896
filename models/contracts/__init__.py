"""Small linear models that rank the candidates for each contract field."""
