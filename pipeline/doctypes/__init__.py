"""One folder for each type of document. docs/architecture.md says how to add one."""
