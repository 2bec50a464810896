"""Collect training text and the word list: `python -m pagemill.models.ocr.training.corpus DATA WORK`."""

import gzip
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import pymupdf

from pagemill.models.fields.training.holdout import is_held_out
from pagemill.models.ocr.alphabet import can_spell
from pagemill.models.ocr.spelling import WORD_LIST
from pagemill.models.ocr.training.phrases import LANGUAGE_SHARES

PAGES_A_DOCUMENT = 14  # so that a few long contracts do not crowd out the rest
LONGEST_WORD = 31
FEWEST_USES = 3
# Short strings are common by accident, as abbreviations, so they must be far commoner to count as words.
FEWEST_USES_BY_LENGTH = {1: 3000, 2: 200, 3: 25}
_MARKDOWN_SIGNS = str.maketrans("", "", "*#\\")


def _english(data: Path) -> Iterator[str]:
    for path in sorted([*data.glob("nda/files/*"), *data.glob("cuad/files/*")]):
        if not is_held_out(path.name):
            with pymupdf.open(path) as document:
                yield from (page.get_text() for page in document.pages(0, min(len(document), PAGES_A_DOCUMENT)))


def _other(data: Path, language: str) -> Iterator[str]:
    for path in sorted(data.glob(f"text/{language}-*/*")):
        if not is_held_out(path.name):
            yield path.read_text(encoding="utf-8").translate(_MARKDOWN_SIGNS)


def _is_printable(word: str) -> bool:
    is_rule = not word.strip("-=_.|")
    return len(word) <= LONGEST_WORD and can_spell(word) and not is_rule


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    counts = Counter[str]()
    for language in LANGUAGE_SHARES:
        texts = _english(data) if language == "english" else _other(data, language)
        corpus = " ".join(word for text in texts for word in text.split() if _is_printable(word))
        (work / f"{language}.txt").write_text(corpus, encoding="utf-8")
        counts.update(re.findall(r"[^\W\d_]+", corpus.lower()))
    known = (
        f"{word} {count}"
        for word, count in sorted(counts.items())
        if count >= FEWEST_USES_BY_LENGTH.get(len(word), FEWEST_USES)
    )
    WORD_LIST.write_bytes(gzip.compress("\n".join(known).encode(), mtime=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
