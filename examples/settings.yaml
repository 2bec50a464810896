# pagemill ingest examples/contracts --store store --settings examples/settings.yaml
limits:
  page_seconds: 60
policy:
  max_error: 0.02
  required: [parties, governing_law]
  audit_share: 0.05
