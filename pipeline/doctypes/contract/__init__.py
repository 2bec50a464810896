"""The built-in reader of contracts. Start at `reader`, which calls the rest.

The type:          document_type, schema, checks, derived, family
Single values:     ranking, features; pointed (set out elsewhere), amending (changed by an amendment)
Parties:           parties, shortlist, name_features, name_kinds, roles, introductions
Other fields:      title, front (what it amends), signing, cap, clauses, duties/
Completeness:      omissions (values that may have been missed), signatories (parties that may have been)
Confidence:        signs
Training recipes:  training/
"""
