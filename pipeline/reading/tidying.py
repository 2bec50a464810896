"""Make a text layer's words what a person reads: as printed, once each, and whole."""

import re
import unicodedata

import numpy as np

from pagemill.pipeline.layout.boxes import BOTTOM, LEFT, RIGHT, TOP
from pagemill.pipeline.layout.tokens import LENGTH, Tokens
from pagemill.pipeline.types.page import Mark

# In font sizes.
DOUBLE_OFFSET = 0.12
TOUCHING_GAP = 0.05
TOUCHING_OVERLAP = 0.35
SAME_BASELINE = 0.1

# Eight letters make up two thirds of these languages' text. A wrong font map shuffles them away.
COMMONEST_LETTERS = b"eaionrst"
SHUFFLED_SHARE = 0.66  # of the letters, that are not among those
FEWEST_LETTERS_TO_JUDGE = 121

_ZERO_WIDTH = "\u200b\u200c\u200d\u2060\ufeff"
_HYPHENS = "\xad\u2010\u2011"
_ACCENTS = "\u0300-\u036f"
_LIGATURES = "\ufb00-\ufb06"
_NO_CHARACTER = "\ufffd\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ud800-\udfff"
_AS_PRINTED = str.maketrans(_HYPHENS, "-" * len(_HYPHENS), _ZERO_WIDTH)
_UNMAPPED = re.compile(f"[{_NO_CHARACTER}]")
_UNTIDY = re.compile(rf"[{_ZERO_WIDTH}{_HYPHENS}{_ACCENTS}{_LIGATURES}{_NO_CHARACTER}\s]")
_SYMBOL_FONT_CODE = re.compile("[\uf000-\uf0ff]")
_PLAIN_ASCII = bytes(range(ord("!"), ord("~") + 1))
_NOT_LETTERS = bytes(set(range(256)) - set(b"abcdefghijklmnopqrstuvwxyz"))


def tidied(tokens: Tokens) -> tuple[list[str], np.ndarray]:
    """Texts as they are printed, and the words whose font does not say which letters it shows."""
    whole = "".join(tokens.texts).encode(errors="surrogatepass")
    garbled = np.full(len(tokens.texts), _is_shuffled(whole))
    if not _UNTIDY.search(_without_plain_ascii(whole)):
        return tokens.texts, garbled
    texts = list(tokens.texts)
    for index, text in enumerate(texts):
        if _UNTIDY.search(text):
            opens_line = index == 0 or tokens.runs[index] != tokens.runs[index - 1]
            texts[index] = _as_printed(text, opens_line)
            if _UNMAPPED.search(texts[index]):
                garbled[index] = True
    return texts, in_same_runs(tokens, garbled)


def in_same_runs(tokens: Tokens, chosen: np.ndarray) -> np.ndarray:
    """All the words of each line that has a chosen one. OCR reads a whole line better than a word."""
    return np.isin(tokens.runs, tokens.runs[chosen]) if chosen.any() else chosen


def _without_plain_ascii(text: bytes) -> str:
    """Dropping these as bytes is many times faster than searching through them."""
    return text.translate(None, _PLAIN_ASCII).decode(errors="surrogatepass")


def _is_shuffled(text: bytes) -> bool:
    letters = text.lower().translate(None, _NOT_LETTERS)
    rarer_letters = letters.translate(None, COMMONEST_LETTERS)
    return len(letters) >= FEWEST_LETTERS_TO_JUDGE and len(rarer_letters) > SHUFFLED_SHARE * len(letters)


def _as_printed(text: str, opens_line: bool) -> str:
    text = unicodedata.normalize("NFC", text).translate(_AS_PRINTED)
    text = "".join(text.split())
    may_be_symbol = opens_line or _SYMBOL_FONT_CODE.match(text)
    if may_be_symbol and _UNMAPPED.match(text) and not _UNMAPPED.search(text, 1):
        return "•" + text[1:]  # symbol fonts have no letters to map their bullets and boxes to
    return text


def doubles(tokens: Tokens, visible: np.ndarray) -> np.ndarray:
    """Second copies of words that are drawn again a hair away, to look bold."""
    found = np.zeros(len(tokens.texts), bool)
    if _are_all_apart(tokens):
        return found
    left = tokens.boxes[:, LEFT]
    top = tokens.boxes[:, TOP]
    hashes = np.fromiter(map(hash, tokens.texts), np.int64, len(found))
    # Sorted like this, a word's copies follow it, whichever way they are shifted.
    order = np.lexsort((left + 4 * top, hashes))
    order = order[visible[order]]
    first = order[:-1]
    second = order[1:]
    offset = np.maximum(np.abs(left[first] - left[second]), np.abs(top[first] - top[second]))
    is_copy = (hashes[first] == hashes[second]) & (offset < DOUBLE_OFFSET * tokens.font_sizes[first])
    found[second[is_copy]] = True
    return found


def _are_all_apart(tokens: Tokens) -> bool:
    """True if, from the top, each word is well below the last or well to its right. Most pages are like that."""
    near = DOUBLE_OFFSET * tokens.font_sizes.max()
    order = tokens.boxes[:, TOP].argsort(kind="stable")
    lefts = tokens.boxes[:, LEFT][order]
    tops = tokens.boxes[:, TOP][order]
    steps = np.maximum(lefts[1:] - lefts[:-1], tops[1:] - tops[:-1])
    return bool((steps >= near).all())


def rejoined(tokens: Tokens) -> Tokens:
    """Parts of a word that touch become one. A change of font or a step back can cut a word anywhere."""
    touches_next = _touches_next(tokens)
    if not touches_next.any():
        return tokens
    texts = list(tokens.texts)
    boxes = tokens.boxes.copy()
    sizes = tokens.sizes.copy()
    for index in reversed(np.flatnonzero(touches_next).tolist()):
        texts[index] += texts[index + 1]
        boxes[index, RIGHT] = boxes[index + 1, RIGHT]
        sizes[index, LENGTH] = boxes[index, RIGHT] - boxes[index, LEFT]
    opens_word = np.concatenate([[True], ~touches_next])
    return tokens._replace(texts=texts, boxes=boxes, sizes=sizes).where(opens_word)


def _touches_next(tokens: Tokens) -> np.ndarray:
    before = tokens.boxes[:-1]
    after = tokens.boxes[1:]
    sizes = tokens.font_sizes[1:]
    gaps = after[:, LEFT] - before[:, RIGHT]
    touches = (gaps < TOUCHING_GAP * sizes) & (gaps > -TOUCHING_OVERLAP * sizes)
    touches &= tokens.runs[1:] != tokens.runs[:-1]  # within a run, only a true space parts words
    if touches.any():
        struck = tokens.marked(Mark.STRUCK)
        touches &= np.abs(after[:, BOTTOM] - before[:, BOTTOM]) < SAME_BASELINE * sizes
        touches &= (tokens.angles[1:] == 0) & (struck[1:] == struck[:-1])
    return touches
