"""The lines and totals of a quote or an order, which are laid out, read and checked as an invoice's are."""

from collections.abc import Iterator

from pagemill.pipeline.doctypes.invoice import schema
from pagemill.pipeline.doctypes.invoice.checks import invoice_issues
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.text.currency_names import currency_code
from pagemill.pipeline.types.record import Fields, Issue

_NAMES = "currency line_items discount shipping charges subtotal tax taxes adjustment total".split()
FIELDS = {name: schema.FIELDS[name] for name in _NAMES}
LISTS = {"line_items": schema.LINE_ITEMS, "taxes": schema.TAXES}
PARSERS = {"currency": currency_code}


def price_issues(fields: Fields) -> Iterator[Issue]:
    prices = {name: field for name, field in fields.items() if name in FIELDS}
    return invoice_issues(dict.fromkeys(schema.FIELDS, not_found()) | prices)
