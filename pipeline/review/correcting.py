"""Turn a correction into a field: its value typed like any other, and its evidence found on the page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from pagemill.pipeline.extraction.document_type import DocumentType
from pagemill.pipeline.extraction.flow import evidence_at
from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.review.request import Correction, Pointer
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.typed import FINDERS, ValueType, typed_value
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.page import Page
from pagemill.pipeline.types.record import Candidate, Evidence, Field, Record


class Corrector:
    def __init__(self, source: Source, record: Record, document_type: DocumentType) -> None:
        self._source = source
        self._record = record
        self._type = document_type

    def field(self, name: str, kind: ValueType, correction: Correction, pointers: Sequence[Pointer]) -> Field:
        before = self._record.fields[name]
        if correction.status == "ambiguous":
            reason = "A reviewer found it unclear."
            return Field(status="ambiguous", candidates=before.candidates, reason=reason, reviewed=True)
        if correction.status == "not_found":
            return Field(status="not_found", reviewed=True)
        try:
            field = self._found(name, kind, correction.value, [self._pointed(pointer) for pointer in pointers])
        except (ValueError, InvalidOperation) as error:
            raise UsageError(
                "bad_correction", f"{name}: {error if isinstance(error, ValueError) else 'it is no number'}."
            ) from error
        return field.model_copy(update={"confidence": 1.0, "reviewed": True})

    def _found(self, name: str, kind: ValueType, given: Any, evidence: list[Evidence]) -> Field:
        item_keys = self._type.lists[name].keys if name in self._type.lists else {}
        if kind == "other" and name in self._type.fields and not (item_keys or name in self._type.parsers):
            raise ValueError("it can be confirmed or marked absent, but not rewritten")
        text = " ".join(" ".join(piece.quotation for piece in evidence).split())
        if given in (None, "") and not text:
            raise ValueError("give a value, or evidence to take it from")
        given = text if given in (None, "") else given
        if item_keys:
            items = given if isinstance(given, list) else re.split(r"[|\n]", str(given))
            return listed([self._item(item_keys, item, evidence) for item in items if item])
        value = self._typed(name, kind, given)
        before = self._record.fields[name]
        known: list[Field | Candidate] = [before, *before.candidates]
        for reading in known:
            if not evidence and reading.value == value and reading.evidence:
                return Field(status="found", value=value, text=reading.text, evidence=reading.evidence)
        evidence = evidence or self._located(kind, value, str(given))
        printed = " ".join(piece.quotation for piece in evidence)
        reason = None if printed else "A reviewer gave it, and it was not found in the text."
        return Field(status="found", value=value, text=printed or None, evidence=evidence, reason=reason)

    def _item(
        self, keys: Mapping[str, ValueType], given: Any, evidence: list[Evidence]
    ) -> tuple[dict[str, Any], list[Evidence]]:
        main = next(iter(keys))
        given = given if isinstance(given, dict) else {main: given}
        if given.get(main) in (None, ""):
            raise ValueError(f"each item needs its `{main}`")
        item = {
            key: None if given.get(key) in (None, "") else self._typed(key, kind, given[key])
            for key, kind in keys.items()
        }
        own = [self._pointed(Pointer.model_validate(piece)) for piece in given.get("evidence") or ()]
        return item, own or evidence or self._located(keys[main], item[main], str(given[main]))

    def _typed(self, name: str, kind: ValueType, given: Any) -> Any:
        if kind == "money" and isinstance(given, dict):
            given = f"{Decimal(str(given.get('amount'))):f} {given.get('currency') or ''}"
        if isinstance(given, dict | list):
            raise ValueError("it takes one plain value")
        text = " ".join(str(given).replace("\0", " ").split())
        if name in self._type.parsers:
            return self._type.parsers[name](text)
        value = self._read(text, kind)
        if kind == "money":
            before = self._record.value(name)
            currency = value["currency"] if re.search(r"[^\d\s.,'$-]", text) else None
            usual = self._record.value("currency") or (before.get("currency") if isinstance(before, dict) else None)
            return value | {"currency": currency or usual or value["currency"]}
        return value

    def _read(self, text: str, kind: ValueType) -> Any:
        """Words that were selected on the page are in the document's language."""
        try:
            return typed_value(text, kind, self._record.value("currency"))
        except ValueError:
            readings = [
                one for mention in FINDERS[kind](Prose(text, self._source.prose.lexicon)) for one in mention.readings
            ]
            if len(readings) != 1:
                raise
            return readings[0]

    def _located(self, kind: ValueType, value: Any, typed: str) -> list[Evidence]:
        """Handwriting, say, is in no page's text. Its evidence is then the first page, with no quotation."""
        source = self._source
        wanted = comparable(kind, value)
        for mention in FINDERS[kind](source.prose) if kind in FINDERS else ():
            if any(comparable(kind, reading) == wanted for reading in mention.readings):
                return source.evidence(range(mention.first, mention.stop))
        figure = r"[.,' ]?".join(value["amount"].replace(".", "").lstrip("-")) if kind == "money" else None
        for piece in self._matches(rf"(?<![\d.,]){figure}(?!\d)" if figure else _spaced(typed), source.pages):
            return [piece]
        page = source.pages[0]
        return [
            Evidence(
                document_id=source.document.document_id,
                version=source.document.version,
                page=page.number,
                span_id=f"{page.number}:0-0",
                quotation="",
                bbox=(0, 0, page.width, page.height),
            )
        ]

    def _pointed(self, pointer: Pointer) -> Evidence:
        span = re.fullmatch(r"(?P<page>\d+):(?P<start>\d+)-(?P<end>\d+)", pointer.span_id or "")
        number = pointer.page or (int(span["page"]) if span else None)
        pages = [page for page in self._source.pages if number in (None, page.number)]
        if not pages:
            raise ValueError(f"the document has no page {number}")
        page = pages[0]
        start = int(span["start"]) if span else 0
        text = page.text[start : int(span["end"])] if span else ""
        found = None
        if text.strip() and pointer.quotation in (None, text):
            found = evidence_at(self._source.document, page, start, start + len(text))
        elif pointer.quotation and pointer.quotation.strip():
            found = next(self._matches(_spaced(pointer.quotation), pages), None)
        elif pointer.bbox and number:
            centres = (page.words.boxes[:, :2] + page.words.boxes[:, 2:]) / 2
            spans = page.words.spans[np.all((centres >= pointer.bbox[:2]) & (centres <= pointer.bbox[2:]), axis=1)]
            found = evidence_at(self._source.document, page, int(spans.min()), int(spans.max())) if len(spans) else None
        if found is None:
            raise ValueError("its evidence does not stand on that page")
        return found

    def _matches(self, pattern: str, pages: Sequence[Page]) -> Iterator[Evidence]:
        for page in pages:
            if match := re.search(pattern, page.text, re.IGNORECASE):
                yield evidence_at(self._source.document, page, *match.span())


def _spaced(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split()))
