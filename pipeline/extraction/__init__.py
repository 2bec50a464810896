"""From a document's pages to its record."""
