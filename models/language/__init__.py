"""Language models that answer in a given JSON schema."""
