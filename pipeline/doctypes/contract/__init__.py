"""The built-in reader of contracts."""
