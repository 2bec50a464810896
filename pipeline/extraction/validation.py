"""Everything that follows from a record's fields alone. It runs after extraction, and again after a correction."""

from typing import NamedTuple

from pagemill.pipeline.extraction import gate
from pagemill.pipeline.extraction.contract.checks import contract_issues
from pagemill.pipeline.extraction.invoice.checks import invoice_issues
from pagemill.pipeline.extraction.invoice.vendors import Vendors, vendor_issues
from pagemill.pipeline.extraction.rules import verdict_of
from pagemill.pipeline.extraction.schemas import Schema
from pagemill.pipeline.record import Field, Issue, Verdict
from pagemill.pipeline.settings import Policy


class Findings(NamedTuple):
    rules: dict[str, Verdict]
    issues: list[Issue]
    error_estimate: float


class Validator(NamedTuple):
    schema: Schema
    policy: Policy
    vendors: Vendors | None = None

    def findings(self, fields: dict[str, Field], judged: dict[str, Verdict], all_read: bool) -> Findings:
        """`judged` holds the answers to the rules that are questions for a language model."""
        schema, policy, issues = self.schema, self.policy, list[Issue]()
        if schema.base == "contract":
            issues += contract_issues(fields)
        elif schema.base == "invoice":
            issues += invoice_issues(fields, policy.review_above)
            issues += vendor_issues(fields, self.vendors) if self.vendors else ()
        rules = {
            name: judged[name] if rule.question else verdict_of(rule, fields, schema, all_read)
            for name, rule in schema.rules.items()
        }
        issues += gate.policy_issues(fields, rules, schema, policy)
        return Findings(rules, issues, gate.error_estimate(fields, schema.critical(policy)))
