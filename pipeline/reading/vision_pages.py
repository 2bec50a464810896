"""Turn the vision tier's regions into a page layout. It gives no word boxes, so each word has its block's."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from pagemill.models.ocr.views import turned
from pagemill.models.ocr.vision import Region, VisionOcr
from pagemill.models.ocr.vision_html import Passage, Word
from pagemill.pipeline.layout.blocks import Draft, draft_of_cells
from pagemill.pipeline.layout.boxes import as_boxes, covered_shares, transformed
from pagemill.pipeline.layout.patterns import clause_number
from pagemill.pipeline.layout.tokens import NO_TOKENS
from pagemill.pipeline.layout.writing import Layout, write_layout
from pagemill.pipeline.reading.mixed import LEGIBLE
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.reading.routing import LOGO_WORDS
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.pipeline.types.page import BlockKind, Mark, Page, Span, enclosing

IN_REGION = 0.2  # the share of a word's box
_KINDS: dict[str, BlockKind] = {
    "SectionHeader": "heading",
    "PageHeader": "header",
    "PageFooter": "footer",
    "Footnote": "footnote",
}


def vision_layout(model: VisionOcr, picture: Picture, before: Page) -> Layout:
    """`before` is the page as OCR read it."""
    upright, to_picture = turned(picture.pixels, 90 * round(before.angle / 90))
    to_page = (to_picture.T / picture.scale).ravel().tolist()
    regions = [
        region._replace(box=enclosing(transformed(as_boxes([region.box]), to_page))) for region in model.read(upright)
    ]
    regions += _left_out(before, regions)
    placed = [(word, region) for region in regions for passage in region.passages for word in passage.words]
    tokens = NO_TOKENS._replace(
        texts=[word.text for word, _ in placed],
        boxes=as_boxes([region.box for _, region in placed]),
        confidence=np.array([region.confidence for _, region in placed]),
        marks=np.array([_marks(word) for word, _ in placed], np.uint8),
    )
    numbers = count()
    drafts = [_draft(one.label, passage, numbers, tokens.texts) for one in regions for passage in one.passages]
    return write_layout(drafts, tokens)


def _left_out(before: Page, regions: list[Region]) -> list[Region]:
    """A logo's words, which the model skips as a picture. More than that, and its reading is not the whole page."""
    words = before.words
    in_region = covered_shares(words.boxes, as_boxes([region.box for region in regions])).sum(axis=1) > IN_REGION
    left_out = (words.confidence > LEGIBLE) & ~in_region
    if not left_out.any():
        return []
    if left_out.sum() > LOGO_WORDS:
        raise UnreadableError("read_error", f"It gave no text for a part of the page that has {left_out.sum()} words.")
    are_struck = (words.marks[left_out] & Mark.STRUCK.value).astype(bool).tolist()
    spans = words.spans[left_out].tolist()
    line = [Word(before.text[start:end], struck) for (start, end), struck in zip(spans, are_struck, strict=True)]
    confidence = float(words.confidence[left_out].mean())
    return [Region("Picture", enclosing(words.boxes[left_out]), [Passage([[line]])], confidence)]


def _draft(label: str, passage: Passage, numbers: Iterator[int], texts: list[str]) -> Draft:
    """The passage's words take the next of `numbers`, which index `texts`."""
    lines = [[[next(numbers) for _ in cell] for cell in line] for line in passage.lines]
    if len(lines[0]) > 1:
        spans = tuple(Span(*span) for span in passage.spans)
        return draft_of_cells("table", lines, texts)._replace(header_rows=passage.header_rows, spans=spans)
    number = clause_number(" ".join(word.text for word in passage.words))
    kind: BlockKind = "clause" if number else "paragraph"
    if passage.is_heading:
        kind = "heading"
    return draft_of_cells(_KINDS.get(label, kind), list(filter(any, lines)), texts)._replace(number=number)


def _marks(word: Word) -> int:
    marks = Mark.SCANNED
    if word.struck:
        marks |= Mark.STRUCK
    if word.bold:
        marks |= Mark.BOLD
    return marks.value
