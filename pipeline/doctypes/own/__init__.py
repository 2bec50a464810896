"""Users' own fields and rules, from a YAML file."""
