"""Training invoices that are drawn at random from the wording in models/fields/training/invoices/wording/.

They have the usual arrangements of parties, references, lines and totals, and what misleads in them: a vendor that is
named only in the footer, a logo's brand, other firms and people, other dates, deposits and earlier balances.
Start at `pages`.
"""
