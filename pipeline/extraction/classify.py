"""Tell contracts from invoices from everything else."""

import re
from typing import Literal

from pagemill.models.ranker import INVOICES
from pagemill.pipeline.document import ReadDocument
from pagemill.pipeline.extraction.contract.reader import reads_like_a_contract
from pagemill.pipeline.extraction.invoice.kinds import kind_of
from pagemill.pipeline.extraction.invoice.sheet import Sheet
from pagemill.pipeline.extraction.source import Source

FIRST_PAGES = 2  # an invoice may follow a cover sheet
LIKELY, CERTAIN = 0.4, 0.9
_AMOUNT = re.compile(r"\d[.,]\d\d|[$€£] ?\d|\d ?[$€£]|\d{3}")


def kind_of_document(source: Source) -> Literal["contract", "invoice"] | None:
    """None when it is neither, or could be both."""
    pages = [page for page in source.pages if page.text][:FIRST_PAGES]
    openings = [
        kind_of(Sheet(ReadDocument(source.document, [page])), INVOICES).opening if _AMOUNT.search(page.text) else 0
        for page in pages
    ]
    first, best = max(openings[:1], default=0), max(openings, default=0)
    if first > CERTAIN:
        return "invoice"  # whatever terms are attached to it
    if reads_like_a_contract(source):
        return "contract" if first < LIKELY else None
    return "invoice" if best > LIKELY else None
