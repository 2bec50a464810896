"""A critical amount, date or duration from a scan counts only when a second reader sees the same value."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from pydantic import JsonValue

from pagemill.pipeline.extraction.provenance import SECOND_READING_FAILED
from pagemill.pipeline.extraction.source import ReadAgain, Source, ambiguous, as_candidate
from pagemill.pipeline.layout.boxes import centres, level_points
from pagemill.pipeline.layout.tokens import level_sizes
from pagemill.pipeline.text.identifiers import compact, is_valid_iban
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.typed import FINDERS, ValueType
from pagemill.pipeline.text.words import fold
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import Mark, Page
from pagemill.pipeline.types.record import Candidate, Evidence, Field

REREAD_TYPES = ("date", "duration", "money", "percent", "number")
DISPUTED = 0.5  # factor on the confidence of a code or a sign that two readers spell differently


class WordSpan(NamedTuple):
    source: Source
    page: Page
    words: slice


class SecondReading(NamedTuple):
    """It is by the tier that did not read the words first, so it `is_careful` unless the page's text is."""

    text: str
    source: Source
    is_careful: bool

    def spells(self, first: str) -> bool:
        """A bare figure, as invoices print them, is the same if its digits and its decimals are."""
        if re.fullmatch(r"[\d.,' /-]+", first):
            return any(_digits(figure) == _digits(first) for figure in [self.text, *self.text.split()])
        return _bare(self.text) == _bare(first)

    def holds_date(self, first: str) -> bool:
        """The careful tier drops spaces, and so joins a date to the time or the number beside it."""
        date = re.escape(fold(first).replace(" ", ""))
        return bool(re.search(rf"(?<!\d){date}(?!\d)", fold(self.text).replace(" ", "")))


def scanned_spans(sources: Sequence[Source], field: Field, texts: Sequence[str]) -> Iterator[WordSpan]:
    """The scanned words that spell each of `texts` in the field's evidence, a line at a time."""
    if not any(source.has_scans for source in sources):
        return
    by_id = {source.document.document_id: source for source in sources}
    for text in texts:
        for piece, start, end in _places_of(text, field.evidence):
            source = by_id[piece.document_id]
            page = source.page(piece.page)
            offset, _ = piece.offsets
            words = page.words.touching(offset + start, offset + end)
            if (page.words.marks[words] & Mark.SCANNED.value).any():
                yield from (WordSpan(source, page, line) for line in _lines(page, words))


def _places_of(text: str, evidence: list[Evidence]) -> list[tuple[Evidence, int, int]]:
    """The quotation that spells the text, with the text's offsets in it."""
    pattern = re.compile(r"[-\s]*".join(map(re.escape, text.replace(" ", ""))))
    for piece in evidence:
        if match := pattern.search(piece.quotation):
            return [(piece, match.start(), match.end())]
    # A value that crosses a page is whole in neither quotation, so both are taken.
    return [(piece, 0, len(piece.quotation)) for piece in evidence[:2]]


def _lines(page: Page, words: slice) -> Iterator[slice]:
    """Split where the next word does not stand right beside the last, as in a wrapped line or table cell."""
    if page.route == "vlm":  # its words have only their block's box
        return iter([words])
    boxes = page.words.boxes[words]
    lengths, heights = level_sizes(boxes, page.angle).T
    along, across = np.diff(level_points(centres(boxes), page.angle), axis=0).T
    gaps = np.abs(along) - (lengths[:-1] + lengths[1:]) / 2
    is_apart = (gaps > 2 * heights.max()) | (np.abs(across) > heights.max() / 2)
    ends_line = np.array([page.text[end] == "\n" for end in page.words.spans[words][:-1, 1].tolist()], bool)
    line_starts = words.start + np.flatnonzero(is_apart | ends_line) + 1
    edges = [words.start, *line_starts.tolist(), words.stop]
    return map(slice, edges, edges[1:])


def _with_figures_beside(span: WordSpan) -> WordSpan:
    """OCR may have read $10,000 as "$10," and "000", and the first part alone would read the same again."""
    page, words = span.page, span.words
    around = slice(max(0, words.start - 1), words.stop + 1)
    line = next(line for line in _lines(page, around) if line.start <= words.start < line.stop)
    start, _ = page.words.spans[words.start]
    _, end = page.words.spans[words.stop - 1]
    first = line.start if re.search(r"\d[.,]? $", page.text[max(0, start - 3) : start]) else words.start
    stop = line.stop if re.match(r" [.,]?\d", page.text[end : end + 3]) else words.stop
    return span._replace(words=slice(first, min(max(stop, words.stop), len(page.words.spans))))


def second_reading(field: Field, sources: Sequence[Source], read_again: ReadAgain) -> SecondReading | None:
    """None for a value that is not spelt on a scan. Raises UnreadableError."""
    texts = [field.text] if field.text else []  # a derived value has none, and rests on fields that are read again
    spans = list(map(_with_figures_beside, scanned_spans(sources, field, texts)))
    if not spans:
        return None
    text = " ".join(read_again(source.document, page, words) for source, page, words in spans)
    was_read_carefully = any((page.words.marks[words] & Mark.CAREFUL.value).any() for _, page, words in spans)
    return SecondReading(text, spans[0].source, is_careful=not was_read_carefully)


def confirmed(field: Field, kind: ValueType, sources: Sequence[Source], read_again: ReadAgain) -> Field:
    try:
        second = second_reading(field, sources, read_again)
    except UnreadableError as error:
        return not_read_again(field, error)
    if second is None or (kind == "date" and second.holds_date(field.text or "")):
        return field
    prose = Prose(second.text.replace("- ", ""), second.source.prose.lexicon)
    readings = [reading for mention in FINDERS[kind](prose) for reading in mention.readings]
    if second.spells(field.text or "") or any(_same(reading, field.value) for reading in readings):
        return field
    return disputed(field, second, readings[0] if readings else None)


def disputed(field: Field, second: SecondReading, value: JsonValue) -> Field:
    other = Candidate(value=value, text=second.text, evidence=field.evidence)
    return ambiguous([as_candidate(field), other], "Two readings of the scan disagree.")


def not_read_again(field: Field, error: UnreadableError) -> Field:
    return Field(status="processing_failed", evidence=field.evidence, reason=f"{SECOND_READING_FAILED}: {error}")


def _digits(figure: str) -> tuple[str, bool]:
    return re.sub(r"\D", "", figure), bool(re.search(r"\d ?[.,] ?\d\d?\D*$", figure))


def _same(reading: object, value: object) -> bool:
    """Alone, a few words cannot say which dollar "$" is."""
    if isinstance(reading, dict) and isinstance(value, dict):
        return reading["amount"] == value["amount"] and reading["currency"] in (value["currency"], None, "USD")
    return reading == value


def _bare(text: str) -> str:
    """Without spaces, and without marks other than those inside a figure: readers differ on those harmlessly."""
    return re.sub(r"(?<!\d)[^\w$€£¥]|[^\w$€£¥](?!\d)", "", fold(text)).replace(" ", "")


def legibility(field: Field, sources: Sequence[Source]) -> float:
    """The OCR's confidence in a value that gets no second reading. Check digits that fit are as good as one."""
    if isinstance(field.value, str) and is_valid_iban(field.value):
        return 1
    spans = scanned_spans(sources, field, spellings(field))
    return prod(float(page.words.confidence[words].min()) for _, page, words in spans)


def spellings(field: Field) -> list[str]:
    """Its text, or the names in its list."""
    items = field.value if isinstance(field.value, list) else []
    names = [str(item["name"]) for item in items if isinstance(item, dict) and "name" in item]
    return [field.text] if field.text else names


def agreement(field: Field, sources: Sequence[Source], read_again: ReadAgain) -> float:
    """A factor on the confidence of a code or a currency sign. OCR can be sure of a 1 for a T, or of a € for a ₹."""
    first = field.text or ""
    is_a_sign = len(first) == 1 and not first.isdigit()
    if not (first and (is_a_sign or _is_an_unchecked_code(first))):
        return 1
    spans = list(scanned_spans(sources, field, [first]))
    if not spans:
        return 1
    second = " ".join(read_again(source.document, page, words) for source, page, words in spans)
    agrees = _currency_signs(second) <= {first} if is_a_sign else compact(first) in compact(second)
    return 1 if agrees else DISPUTED


def _currency_signs(text: str) -> set[str]:
    return {character for character in text if unicodedata.category(character) == "Sc"}


def _is_an_unchecked_code(text: str) -> bool:
    return 2 * sum(map(str.isdigit, text)) >= len(compact(text)) and not is_valid_iban(text)
