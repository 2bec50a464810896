# pagemill ingest examples/contracts --store store --schema examples/vendor-review.yaml
name: vendor_review
extends: contract

fields:
  insurance_cover:
    type: money
    near: [insurance, versicherung*, assurance]
    description: the least insurance cover that the supplier must hold

rules:
  liability_is_capped:
    field: liability_cap
    present: true
  notice_is_at_least_60_days:
    field: renewal_notice
    at_least: 60 days
  law_is_familiar:
    field: governing_law
    one_of: [New York, Delaware, Germany]
  no_exclusivity:
    clause: exclusivity
    present: false
