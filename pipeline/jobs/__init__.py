"""Tasks, the worker that does them, and a document's states from arrival to record."""
