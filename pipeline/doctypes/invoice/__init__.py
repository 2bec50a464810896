"""The invoice reader: candidates from geometry and wording, rankers to weigh them, arithmetic to choose.

Start at `document_type`, which is what the pipeline calls, and then at `reader`.

- The page as a grid: `forms/`, and grid.
- What kind of paper it is: kinds, titles, till_roll, unpayable.
- Where each invoice of a file begins: `stacks/`.
- What could be a value: contents, from codes, names, figures and minus_signs.
- The odds of each: candidates. Those on the shortlists are described by `features/` to a ranker; exclusions,
  conversion and parties rule some out; weighing and web_addresses adjust the rest.
- Names, numbers and dates: head_fields, dating, terms, due_date, ibans, currency, currency_mentions, origin.
- Amounts: amount_fields, options, totals, rate_rows, taxes, adjustments, balances, remainders, line_amounts,
  line_items, rounding.
- How sure a field is: calibration_signs, doubts.
- Checks on the fields: checks, vat_rates, vendors, embedded, duplicates, layouts.
- After reading: corrections, derived_sums, direction.
- `from_xml/` reads an invoice that came as XML alone.
- `training/` makes the rankers' weights.
"""
