"""The values that every stage shares: documents, pages, records, errors and settings."""
