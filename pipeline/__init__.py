"""What happens to a page and to a document, as plain functions and types."""
