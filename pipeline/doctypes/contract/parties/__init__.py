"""Who the parties are. Start at `choosing`.

Two parsers, preamble (with list_leads and list_items) and signature_blocks (with signature_setting), give each name
its `standing`. A ranker weighs the names by their name_features and name_kinds, and a second one goes down the
shortlist. `signatories` checks the list against the parsers, and roles (with introductions) finds what each party is
called.
"""
