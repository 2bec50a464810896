"""What calibration may know of each field beside the reader's own chance: whether anything independent agrees."""

import re
from collections.abc import Mapping
from typing import Any

from pagemill.pipeline.doctypes.invoice.candidates import Candidates
from pagemill.pipeline.doctypes.invoice.checks import invoice_issues
from pagemill.pipeline.doctypes.invoice.origin import countries
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.choosing import true_signs
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import fold, words_of
from pagemill.pipeline.types.record import Field

_AMOUNTS = ("subtotal", "tax", "total", "amount_due")
_SUM_FAILURES = {"totals_mismatch", "total_unconfirmed"}
_LINE_FAILURES = {"line_mismatch", "lines_mismatch"}
_DOMAIN = re.compile(r"(?:@|www\.|://)([a-z0-9-]{4,})\.")


def signs_of(found: Candidates, fields: Mapping[str, Field]) -> dict[str, list[str]]:
    sheet = found.sheet
    failures = {issue.code for issue in invoice_issues(dict(fields))}
    common = {
        "scanned": any(page.route != "native" for page in sheet.pages),
        "sums fail": failures & _SUM_FAILURES,
        "lines fail": failures & _LINE_FAILURES,
        "lacks a required field": not all(fields[name].value for name in ("invoice_number", "invoice_date", "total")),
    }
    signs = {name: true_signs(common) for name in fields}
    for name in _AMOUNTS:
        signs[name] += _of_amounts(fields)
    for name in ("vendor_name", "buyer_name"):
        signs[name] += _of_name(sheet, fields[name])
    for name in ("discount", "shipping"):
        signs[name] += true_signs({"several figures": len(fields[name].evidence) > 1})
    signs["currency"] += _of_currency(found, is_scanned=bool(common["scanned"]))
    signs["line_items"] += _of_lines(fields)
    return signs


def _of_amounts(fields: Mapping[str, Field]) -> list[str]:
    is_printed = all(fields[name].value and not fields[name].derived_from for name in ("subtotal", "tax", "total"))
    return true_signs({"all printed": is_printed, "rate fits": fields["taxes"].value})


def _of_name(sheet: Sheet, field: Field) -> list[str]:
    if field.value is None:
        return []
    key, words, text = name_key(str(field.value)), words_of(str(field.value)), fold(sheet.prose.text)
    domains = [domain.replace("-", "") for domain in _DOMAIN.findall(text)]
    return true_signs(
        {
            "has a legal form": any(form.first for form in sheet.prose.lexicon.legal_forms.find(words)),
            "repeated": name_key(text).count(key) > 1,
            "in a web address": any(domain[:6] in key for domain in domains),
        }
    )


def _of_currency(found: Candidates, is_scanned: bool) -> list[str]:
    """OCR may take one currency's sign for another's."""
    at_home = {countries()[country]["currency"] for country in found.countries}
    is_foreign = bool(at_home) and found.currency.code not in at_home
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
