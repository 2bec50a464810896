"""What calibration may know of each field beside the reader's own chance: whether anything independent agrees."""

import re
from collections.abc import Mapping
from typing import Any

from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.checks import invoice_issues
from pagemill.pipeline.doctypes.invoice.origin import home_currency
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.choosing import true_signs
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold, words_of
from pagemill.pipeline.types.record import Field

DOMAIN_LETTERS = 6  # that a web address must share with a name
_AMOUNTS = ("subtotal", "tax", "total", "amount_due")
_SUM_FAILURES = {"totals_mismatch", "total_unconfirmed"}
_LINE_FAILURES = {"line_mismatch", "lines_mismatch"}
_DOMAIN = re.compile(r"(?:@|www\.|://)([a-z0-9-]{4,})\.")


def calibration_signs(candidates: Candidates, fields: Mapping[str, Field]) -> dict[str, list[str]]:
    sheet = candidates.sheet
    failures = {issue.code for issue in invoice_issues(dict(fields))}
    is_scanned = any(page.route != "native" for page in sheet.pages)
    of_the_invoice = {
        "scanned": is_scanned,
        "sums fail": failures & _SUM_FAILURES,
        "lines fail": failures & _LINE_FAILURES,
        "lacks a required field": not all(fields[name].value for name in ("invoice_number", "invoice_date", "total")),
    }
    signs = {name: true_signs(of_the_invoice) for name in fields}
    for name in _AMOUNTS:
        signs[name] += _of_amounts(fields)
    for name, own in _of_parties(sheet, fields).items():
        signs[name] += own
    for name in ("discount", "shipping"):
        signs[name] += true_signs({"several figures": len(fields[name].evidence) > 1})
    signs["currency"] += _of_currency(candidates, is_scanned)
    signs["line_items"] += _of_lines(fields)
    return signs


def _of_amounts(fields: Mapping[str, Field]) -> list[str]:
    is_printed = all(fields[name].value and not fields[name].derived_from for name in ("subtotal", "tax", "total"))
    return true_signs({"all printed": is_printed, "rate fits": fields["taxes"].value})


def _of_parties(sheet: Sheet, fields: Mapping[str, Field]) -> dict[str, list[str]]:
    text = fold(sheet.prose.text)
    text_key = name_key(text)
    domain_starts = [domain.replace("-", "")[:DOMAIN_LETTERS] for domain in _DOMAIN.findall(text)]
    signs = {}
    for name in ("vendor_name", "buyer_name"):
        if fields[name].value is None:
            continue
        party = str(fields[name].value)
        key = name_key(party)
        legal_forms = sheet.prose.lexicon.legal_forms.find(words_of(party))
        signs[name] = true_signs(
            {
                "has a legal form": any(form.first > 0 for form in legal_forms),
                "repeated": text_key.count(key) > 1,
                "in a web address": any(start in key for start in domain_starts),
            }
        )
    return signs


def _of_currency(candidates: Candidates, is_scanned: bool) -> list[str]:
    """OCR may take one currency's sign for another's."""
    at_home = {home_currency(country) for country in candidates.countries}
    is_foreign = bool(at_home) and candidates.currency.code not in at_home
    return true_signs({"foreign": is_foreign, "foreign on a scan": is_foreign and is_scanned})


def _of_lines(fields: Mapping[str, Field]) -> list[str]:
    lines: Any = fields["line_items"].value or []
    return true_signs(
        {
            "one line": len(lines) == 1,
            "all are products": lines and all(line["quantity"] and line["unit_price"] for line in lines),
            "some are not positive": any(float(line["line_total"]["amount"]) <= 0 for line in lines),
            "shifted": any(fields[name].value for name in ("discount", "shipping", "charges")),
        }
    )
