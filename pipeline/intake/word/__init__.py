"""Word files become PDFs, so that their evidence has a page."""
