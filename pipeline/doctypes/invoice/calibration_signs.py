"""What calibration may know of each field beside the reader's own chance: whether anything independent agrees."""

import re
from collections.abc import Mapping

from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.candidates import OF_OTHER_PARTY, Candidates
from pagemill.pipeline.doctypes.invoice.checks import invoice_issues
from pagemill.pipeline.doctypes.invoice.line_amounts import LineAmounts
from pagemill.pipeline.doctypes.invoice.origin import home_currencies
from pagemill.pipeline.extraction.choosing import true_signs
from pagemill.pipeline.text.identifiers import is_vat_number
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.words import words_of
from pagemill.pipeline.types.record import Field

SURE = 0.95
DOMAIN_LETTERS = 6  # that a web address must share with a name
_AMOUNTS = ("subtotal", "tax", "total", "amount_due")
_ADJUSTMENTS = ("discount", "shipping", "charges")
_SUM_FAILURES = {"totals_mismatch", "total_unconfirmed"}
_LINE_FAILURES = {"line_mismatch", "lines_mismatch"}
_DOMAIN = re.compile(r"(?:@|www\.|://)([a-z0-9-]{4,})\.")


def calibration_signs(candidates: Candidates, fields: Mapping[str, Field], lines: LineAmounts) -> dict[str, list[str]]:
    sheet = candidates.sheet
    failures = {issue.code for issue in invoice_issues(dict(fields))}
    is_incomplete = not all(fields[name].value for name in ("invoice_number", "invoice_date", "total"))
    of_the_invoice = true_signs({"scanned": sheet.is_scanned, "lacks a required field": is_incomplete})
    of_its_sums = true_signs({"sums fail": failures & _SUM_FAILURES, "lines fail": failures & _LINE_FAILURES})
    signs = {name: list(of_the_invoice) for name in fields}
    for name in (*_AMOUNTS, *_ADJUSTMENTS, "line_items", "taxes"):
        signs[name] += of_its_sums
    of_its_amounts = _of_amounts(fields, lines)
    for name in _AMOUNTS:
        signs[name] += of_its_amounts
    for name in _ADJUSTMENTS:
        signs[name] += true_signs({"several figures": len(fields[name].evidence) > 1})
    for name, own in [*party_signs(sheet, fields).items(), *_of_dates(candidates, fields).items()]:
        signs[name] += own
    for name in ("vendor_tax_id", "buyer_tax_id"):
        signs[name] += true_signs({"vat number": is_vat_number(str(fields[name].value))})
    signs["invoice_number"] += true_signs({"no digit": not any(map(str.isdigit, str(fields["invoice_number"].value)))})
    signs["currency"] += currency_signs(candidates)
    signs["line_items"] += _of_lines(candidates, fields, lines)
    return signs


def _of_dates(candidates: Candidates, fields: Mapping[str, Field]) -> dict[str, list[str]]:
    issued, due = fields["invoice_date"].value, fields["due_date"].value
    if not isinstance(issued, str):
        return {}
    others = {str(day) for mention in candidates.mentions["dates"] for day in mention.readings} - {issued, due}
    is_derived = bool(fields["due_date"].derived_from)
    fit_the_terms = not is_derived and any(terms.due_after(issued) == due for terms in candidates.periods)
    of_both = {"fit the terms": fit_the_terms, "no other date": not others}
    of_due_date = {
        "derived": is_derived,
        "a later date": max(others, default="") > issued,
        "an unused period": candidates.periods and not (is_derived or fit_the_terms),
    }
    return {"invoice_date": true_signs(of_both), "due_date": true_signs(of_both | of_due_date)}


def _of_amounts(fields: Mapping[str, Field], lines: LineAmounts) -> list[str]:
    is_printed = all(fields[name].value and not fields[name].derived_from for name in ("subtotal", "tax", "total"))
    return true_signs({"all printed": is_printed, "rate fits": fields["taxes"].value, "lines add up": lines.adds_up})


def party_signs(sheet: Sheet, fields: Mapping[str, Field]) -> dict[str, list[str]]:
    domain_starts = [domain.replace("-", "")[:DOMAIN_LETTERS] for domain in _DOMAIN.findall(sheet.folded_text)]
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
                "repeated": sheet.text_key.count(key) > 1,
                "in a web address": any(start in key for start in domain_starts),
                "the other party is sure": (fields[OF_OTHER_PARTY[name]].confidence or 0) > SURE,
            }
        )
    return signs


def currency_signs(candidates: Candidates) -> list[str]:
    """OCR may take one currency's sign for another's."""
    at_home = home_currencies(candidates.countries)
    is_foreign = bool(at_home) and candidates.currency.code not in at_home
    return true_signs({"foreign": is_foreign, "foreign on a scan": is_foreign and candidates.sheet.is_scanned})


def _of_lines(candidates: Candidates, fields: Mapping[str, Field], lines: LineAmounts) -> list[str]:
    rows = {figure.cell.row for figure in lines.figures}
    products = {figure.cell.row for figure in candidates.grid.products}
    return true_signs(
        {
            "add up": lines.adds_up,
            "one bare amount": len(rows) == 1 and not rows <= products,
            "just the products": rows and rows == products,
            "the last is no product": rows & products and max(rows) not in products,
            "some are not positive": any(figure.signed <= 0 for figure in lines.figures),
            "shifted": any(fields[name].value for name in _ADJUSTMENTS),
        }
    )
