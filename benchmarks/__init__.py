"""Speed and quality runs beside peers. docs/benchmarks.md has the commands and the results."""
