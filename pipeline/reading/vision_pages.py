"""Turn the vision tier's regions into a page layout. It gives no word boxes, so each word has its block's."""

import numpy as np

from pagemill.models.ocr.views import turned
from pagemill.models.ocr.vision import Region, VisionOcr
from pagemill.pipeline.layout.blocks import Draft
from pagemill.pipeline.layout.boxes import as_boxes, transformed
from pagemill.pipeline.layout.patterns import clause_number
from pagemill.pipeline.layout.tokens import NO_TOKENS
from pagemill.pipeline.layout.writing import Layout, write_layout
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.types.page import BlockKind, Mark

_KINDS: dict[str, BlockKind] = {
    "SectionHeader": "heading",
    "PageHeader": "header",
    "PageFooter": "footer",
    "Footnote": "footnote",
}


def vision_layout(model: VisionOcr, picture: Picture, angle: float) -> Layout:
    upright, to_picture = turned(picture.pixels, 90 * round(angle / 90))
    regions = model.read(upright)
    texts: list[str] = []
    drafts = []
    word_counts = []
    for region in regions:
        draft, words = _draft(region, first_word=len(texts))
        drafts.append(draft)
        texts += words
        word_counts.append(len(words))
    to_page = (to_picture.T / picture.scale).ravel().tolist()
    region_boxes = transformed(as_boxes([region.box for region in regions]), to_page)
    tokens = NO_TOKENS._replace(
        texts=texts,
        boxes=np.repeat(region_boxes, word_counts, axis=0),
        confidence=np.repeat([region.confidence for region in regions], word_counts),
        marks=np.full(len(texts), Mark.SCANNED, np.uint8),
    )
    return write_layout(drafts, tokens)


def _draft(region: Region, first_word: int) -> tuple[Draft, list[str]]:
    """The region as a block, and its words, which the block numbers from `first_word`."""
    column_count = max(map(len, region.rows))
    words: list[str] = []
    lines = []
    for row in region.rows:
        cells: list[list[int]] = [[] for _ in range(column_count)]
        for cell, text in zip(cells, row, strict=False):
            for word in text.split():
                cell.append(first_word + len(words))
                words.append(word)
        lines.append(cells)
    if column_count > 1:
        return Draft("table", lines, header_rows=1), words
    number = clause_number(region.rows[0][0])
    kind = _KINDS.get(region.label, "clause" if number else "paragraph")
    return Draft(kind, lines, number), words
