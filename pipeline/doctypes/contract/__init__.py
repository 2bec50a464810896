"""The built-in reader of contracts. Start at `reader`, which calls the rest.

The type:            document_type, schema, checks, derived
Terms in force:      family, from amendments, phases and stages
Dates, sums, terms:  values/
Parties:             parties/
Title, cap, signing: wording/
Lists:               clauses/, duties/
Confidence:          signs
Training recipes:    training/
"""
