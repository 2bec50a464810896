"""Evidence for a reviewer's value: where they pointed, or else where the value stands in the text."""

import re
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from pagemill.pipeline.extraction.field_spec import ValueSpec
from pagemill.pipeline.extraction.flow import evidence_at
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.review.request import Pointer
from pagemill.pipeline.text.matching import comparable_as
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import Phrasebook
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Evidence


def located(source: Source, spec: ValueSpec, value: Any, typed: str) -> list[Evidence]:
    """Handwriting, say, is in no page's text. Its evidence is then the first page, with no quotation."""
    kind = spec.type
    if kind == "yes_no":  # any other "yes" would do as well, so its cue is the better evidence
        cues = Phrasebook((cue, cue) for cue in spec.near).longest(source.prose.words)
        cue = next(cues, None)
        return source.quoted(Mention(cue.first, cue.stop, ())) if cue else [_nowhere(source)]
    wanted = comparable_as(kind, value)
    for mention in _mentions(source, spec):
        if any(comparable_as(kind, reading) == wanted for reading in mention.readings):
            return source.evidence(range(mention.first, mention.stop))
    pattern = _spaced(typed)
    if kind == "money":
        figure = r"[.,' ]?".join(value["amount"].replace(".", "").lstrip("-"))
        pattern = rf"(?<![\d.,]){figure}(?!\d)"
    return [_first_match(source, pattern, source.pages) or _nowhere(source)]


def pointed(source: Source, pointer: Pointer) -> Evidence:
    """Raises ValueError unless it stands there."""
    span = re.fullmatch(r"(?P<page>\d+):(?P<start>\d+)-(?P<end>\d+)", pointer.span_id or "")
    number = pointer.page or (int(span["page"]) if span else None)
    pages = [page for page in source.pages if number in (None, page.number)]
    if not pages:
        raise ValueError(f"the document has no page {number}")
    page = pages[0]
    start = int(span["start"]) if span else 0
    text = page.text[start : int(span["end"])] if span else ""
    found = None
    if text.strip() and pointer.quotation in (None, text):
        found = evidence_at(source.document, page, start, start + len(text))
    elif pointer.quotation and pointer.quotation.strip():
        found = _first_match(source, _spaced(pointer.quotation), pages)
    elif pointer.bbox and number:
        centres = (page.words.boxes[:, :2] + page.words.boxes[:, 2:]) / 2
        spans = page.words.spans[np.all((centres >= pointer.bbox[:2]) & (centres <= pointer.bbox[2:]), axis=1)]
        found = evidence_at(source.document, page, int(spans.min()), int(spans.max())) if len(spans) else None
    if found is None:
        raise ValueError("its evidence does not stand on that page")
    return found


def _mentions(source: Source, spec: ValueSpec) -> list[Mention]:
    """They are found once for a document, since each key that is typed asks for them."""
    found = _mentions_by_type(source)
    key = spec.type, *spec.choices.items()
    if key not in found:
        found[key] = spec.mentions(source.prose)
    return found[key]


@cached_per_source
def _mentions_by_type(source: Source) -> dict[Hashable, list[Mention]]:
    return {}


def _nowhere(source: Source) -> Evidence:
    page = source.pages[0]
    return Evidence(
        document_id=source.document.document_id,
        version=source.document.version,
        page=page.number,
        span_id=f"{page.number}:0-0",
        quotation="",
        bbox=(0, 0, page.width, page.height),
    )


def _first_match(source: Source, pattern: str, pages: Sequence[Page]) -> Evidence | None:
    for page in pages:
        if match := re.search(pattern, page.text, re.IGNORECASE):
            return evidence_at(source.document, page, *match.span())
    return None


def _spaced(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))
