"""From words on the grid back to their places in the pages' text."""

from collections.abc import Iterable

from pagemill.pipeline.doctypes.forms.cells import PrintedWord
from pagemill.pipeline.extraction.flow import evidence_at
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Evidence


def evidence_of(document: Document, words: Iterable[PrintedWord]) -> list[Evidence]:
    pieces = []
    for run in _consecutive_runs(words):
        page = run[0].page
        start = page.words.spans.item(run[0].position, 0)
        end = page.words.spans.item(run[-1].position, 1)
        pieces.append(evidence_at(document, page, start, end))
    return pieces


def _consecutive_runs(words: Iterable[PrintedWord]) -> list[list[PrintedWord]]:
    """Neighbours on the grid need not be neighbours in the page's text."""
    runs: list[list[PrintedWord]] = []
    previous = None
    for word in words:
        if previous and word.page is previous.page and word.position == previous.position + 1:
            runs[-1].append(word)
        else:
            runs.append([word])
        previous = word
    return runs
