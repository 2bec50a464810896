"""Turn the vision tier's regions into a page layout. It gives no word boxes, so each word has its block's."""

import cv2
import numpy as np

from pagemill.models.ocr.lines import turned
from pagemill.models.ocr.vision import VisionOcr
from pagemill.pipeline.layout.blocks import Draft
from pagemill.pipeline.layout.compose import Layout, written
from pagemill.pipeline.layout.patterns import clause_number
from pagemill.pipeline.layout.tokens import NO_TOKENS, transformed
from pagemill.pipeline.reading.pictures import Picture
from pagemill.pipeline.types.page import BlockKind, Mark

_KINDS: dict[str, BlockKind] = {
    "SectionHeader": "heading",
    "PageHeader": "header",
    "PageFooter": "footer",
    "Footnote": "footnote",
}


def vision_layout(model: VisionOcr, picture: Picture, angle: float) -> Layout:
    upright, back = turned(picture.pixels, 90 * round(angle / 90))
    texts: list[str] = []
    drafts, boxes, confidence = [], [], []
    for region in model.read(upright):
        first, columns = len(texts), max(map(len, region.rows))
        lines = []
        for row in region.rows:
            cells = []
            for cell in row + [""] * (columns - len(row)):
                cells.append(list(range(len(texts), len(texts) + len(cell.split()))))
                texts += cell.split()
            lines.append(cells)
        number = clause_number(region.rows[0][0]) if columns == 1 else None
        kind = "table" if columns > 1 else _KINDS.get(region.label, "clause" if number else "paragraph")
        drafts.append(Draft(kind, lines, number, header_rows=int(columns > 1)))
        boxes += [region.box] * (len(texts) - first)
        confidence += [region.confidence] * (len(texts) - first)
    on_page = transformed(np.array(boxes), (cv2.transpose(back) / picture.scale).ravel().tolist())
    marks = np.full(len(texts), Mark.SCANNED, np.uint8)
    return written(drafts, NO_TOKENS._replace(texts=texts, boxes=on_page, confidence=np.array(confidence), marks=marks))
