"""What only a whole document shows: running heads that repeat, and tables that go on over a page."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pagemill.pipeline.layout.patterns import PAGE_NUMBER
from pagemill.pipeline.types.page import FURNITURE, Block, Page

LONGEST_RUNNING_HEAD = 200
_DIGITS = re.compile(r"\d+")


def linked(pages: Sequence[Page]) -> list[Page]:
    outer = [_outer_blocks(page) for page in pages]
    repeats = Counter(wording for blocks in outer for wording in set(blocks.values()))
    often = max(2, min(4, 0.5 * len(pages)))
    result: list[Page] = []
    met: set[tuple[str, str]] = set()
    for page, candidates in zip(pages, outer, strict=True):
        blocks = list(page.blocks)
        for index, wording in candidates.items():
            block = blocks[index]
            if block.kind == "heading" and wording not in met:  # a title that later pages repeat
                met.add(wording)
            elif repeats[wording] >= often or (
                wording[0] == "footer" and PAGE_NUMBER.fullmatch(page.text, block.start, block.end)
            ):
                blocks[index] = block._replace(kind="header" if wording[0] == "header" else "footer", number=None)
        page = replace(page, blocks=tuple(blocks))
        result.append(_with_table_continued(result[-1], page) if result else page)
    return result


def _outer_blocks(page: Page) -> dict[int, tuple[str, str]]:
    """The short blocks at the top and bottom, each with its side and its wording."""
    indexes = [index for index, block in enumerate(page.blocks) if block.kind not in ("stamp", "watermark", "margin")]
    found = {}
    for side, some in (("footer", indexes[-2:]), ("header", indexes[:1])):
        for index in some:
            block = page.blocks[index]
            text = page.text[block.start : block.end]
            if len(text) < LONGEST_RUNNING_HEAD and block.kind not in ("table", "signature", "clause"):
                # Only a page number may differ: "Exhibit 1" and "Exhibit 2" are two headings.
                numbered = page.label is not None and block.kind != "heading"
                found[index] = (
                    side,
                    _DIGITS.sub(lambda m: "#" if m[0] == page.label else m[0], text) if numbered else text,
                )
    return found


def body_blocks(page: Page) -> list[Block]:
    return [block for block in page.blocks if block.kind not in FURNITURE and block.kind != "footnote"]


def _with_table_continued(before: Page, page: Page) -> Page:
    ending, opening = body_blocks(before)[-1:], body_blocks(page)[:1]
    if [block.kind for block in ending + opening] != ["table", "table"]:
        return page
    upper, lower = before.cells(ending[0]), page.cells(opening[0])
    repeated = upper[0] == lower[0]
    if len(upper[0]) != len(lower[0]) or (opening[0].header_rows and ending[0].header_rows and not repeated):
        return page
    continued = opening[0]._replace(continues=True, header_rows=max(1, ending[0].header_rows) if repeated else 0)
    return replace(page, blocks=tuple(continued if block is opening[0] else block for block in page.blocks))
