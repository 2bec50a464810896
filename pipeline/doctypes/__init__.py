"""One folder for each type of document. docs/extending.md says how to add one."""
