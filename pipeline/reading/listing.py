"""Have MuPDF interpret a page, once, and list its lines of text, shapes, words and pictures."""

from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

FEW_WORDS = 30
_FLAGS = pymupdf.TEXT_CLIP | pymupdf.TEXT_COLLECT_VECTORS | pymupdf.TEXT_PRESERVE_IMAGES

# This is more than half of the time to list words, and our boxes get their height from the font size anyway.
pymupdf.TOOLS.unset_quad_corrections(True)


class Listing(NamedTuple):
    """All are as PyMuPDF describes them. A block is a paragraph's lines, or a shape."""

    blocks: list[dict[str, Any]]
    words: list[tuple[Any, ...]]
    pictures: list[dict[str, Any]]


def listing_of(page: pymupdf.Page) -> Listing:
    text_page = page.get_textpage(flags=_FLAGS)
    pictures = _take_pictures(text_page)
    words = text_page.extractWORDS()
    if pictures and _are_only_gradients(pictures, page, len(words)):
        pictures = []
    return Listing(text_page.extractDICT()["blocks"], words, pictures)


def _take_pictures(text_page: pymupdf.TextPage) -> list[dict[str, Any]]:
    """PyMuPDF's own list of them fails on a text page that holds shapes."""
    pictures = []
    block = text_page.this.m_internal.first_block
    while block:
        if block.type == mupdf.FZ_STEXT_BLOCK_IMAGE:
            pictures.append(_picture(mupdf.FzStextBlock(block)))
            # `extractDICT` would encode the picture, but skips one that is larger than the page.
            block.bbox = mupdf.fz_infinite_rect
        block = block.next
    return pictures


def _picture(block: mupdf.FzStextBlock) -> dict[str, Any]:
    image = block.i_image()
    return {
        "bbox": pymupdf.JM_py_from_rect(block.m_internal.bbox),
        "transform": pymupdf.JM_py_from_matrix(block.i_transform()),
        "width": image.w(),
        "height": image.h(),
        "colorspace": mupdf.ll_fz_colorspace_n(image.m_internal.colorspace),
        "has-mask": bool(image.m_internal.mask),
        "is-encoded": bool(mupdf.ll_fz_compressed_image_buffer(image.m_internal)),
    }


def _are_only_gradients(pictures: list[dict[str, Any]], page: pymupdf.Page, word_count: int) -> bool:
    """MuPDF takes a colour gradient for a picture too, which on a page of text it is not."""
    if word_count < FEW_WORDS or any(picture["is-encoded"] for picture in pictures):
        return False
    return page.parent.is_pdf and not page.first_annot and not page.get_images()
