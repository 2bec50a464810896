"""Write a page's text from its blocks, and note where each word and block lies in it."""

from typing import NamedTuple

import numpy as np

from pagemill.pipeline.layout.blocks import Draft
from pagemill.pipeline.layout.boxes import BOTTOM_RIGHT, TOP_LEFT
from pagemill.pipeline.layout.patterns import PAGE_NUMBER, PAGE_NUMBER_IN_TEXT
from pagemill.pipeline.layout.tokens import Tokens
from pagemill.pipeline.types.page import Block, Words

BLOCK_SEPARATOR = "\n\n"


class Layout(NamedTuple):
    text: str = ""
    words: Words = Words()
    blocks: tuple[Block, ...] = ()
    label: str | None = None
    table_misfit: float = 0


def write_layout(drafts: list[Draft], tokens: Tokens) -> Layout:
    if not drafts:
        return Layout()
    reading_order: list[int] = []
    first_words = []
    after_further_separators = []
    for draft in drafts:
        first_word = len(reading_order)
        first_words.append(first_word)
        reading_order += draft.words
        for position in draft.empty_cells:
            after_further_separators.append(first_word + position)
        after_further_separators.append(len(reading_order))  # blocks are parted by two characters

    order = np.fromiter(reading_order, np.intp, len(reading_order))
    lengths = np.fromiter(map(len, tokens.texts), np.intp, len(tokens.texts))[order]
    boxes = tokens.boxes.take(order, axis=0)
    words = Words(
        spans=_word_spans(lengths, after_further_separators),
        boxes=boxes.astype(np.float32),
        confidence=tokens.confidence[order].astype(np.float32),
        marks=tokens.marks[order],
    )
    text = BLOCK_SEPARATOR.join([draft.text for draft in drafts])
    return Layout(text, words, _blocks(drafts, _outlines(boxes, first_words)), _printed_label(drafts))


def _word_spans(lengths: np.ndarray, after_further_separators: list[int]) -> np.ndarray:
    """One character parts a word from the one before it, and one more for each time that the list names it."""
    further = np.bincount(after_further_separators)[: len(lengths)]
    ends = (lengths + further + 1).cumsum() - 1
    return np.ascontiguousarray(np.array([ends - lengths, ends]).T, np.int32)


def _outlines(boxes: np.ndarray, first_words: list[int]) -> np.ndarray:
    top_lefts = np.minimum.reduceat(boxes[:, TOP_LEFT], first_words)
    bottom_rights = np.maximum.reduceat(boxes[:, BOTTOM_RIGHT], first_words)
    return np.concatenate([top_lefts, bottom_rights], axis=1).round(1)


def _blocks(drafts: list[Draft], outlines: np.ndarray) -> tuple[Block, ...]:
    blocks = []
    start = 0
    for draft, outline in zip(drafts, outlines.tolist(), strict=True):
        end = start + len(draft.text)
        blocks.append(Block(draft.kind, start, end, tuple(outline), draft.number, draft.header_rows, draft.spans))
        start = end + len(BLOCK_SEPARATOR)
    return tuple(blocks)


def page_label_in(text: str) -> str | None:
    match = PAGE_NUMBER.fullmatch(text) or PAGE_NUMBER_IN_TEXT.search(text)
    return match["label"] if match else None


def _printed_label(drafts: list[Draft]) -> str | None:
    """The page number in a header or footer, or one that stands alone as one of the last two blocks."""
    for from_end, draft in enumerate(reversed(drafts)):
        if draft.kind in ("footer", "header"):
            for line in draft.text.split("\n"):
                if label := page_label_in(line):
                    return label
        elif from_end < 2 and (match := PAGE_NUMBER.fullmatch(draft.text)):
            return match["label"]
    return None
