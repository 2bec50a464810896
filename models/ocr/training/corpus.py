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

PAGES_A_DOCUMENT = 14  # so that a few long contracts do not crowd out the rest


def _english(data: Path) -> Iterator[str]:
    for path in sorted([*data.glob("nda/files/*"), *data.glob("cuad/files/*")]):
        if not is_held_out(path.name):
            with pymupdf.open(path) as document:
                yield from (page.get_text() for page in document.pages(0, min(len(document), PAGES_A_DOCUMENT)))


def _other(data: Path, language: str) -> Iterator[str]:
    for path in sorted(data.glob(f"text/{language}-*/*")):
        if not is_held_out(path.name):
            yield path.read_text(encoding="utf-8").replace("*", "").replace("#", "").replace("\\", "")


def main(data: Path, work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    sources = {"english": _english(data)} | {name: _other(data, name) for name in ("german", "french", "spanish")}
    counts = Counter[str]()
    for language, texts in sources.items():
        words = (word for text in texts for word in text.split())
        printable = (word for word in words if len(word) < 32 and can_spell(word) and word.strip("-=_.|") != "")
        text = " ".join(printable)
        (work / f"{language}.txt").write_text(text, encoding="utf-8")
        counts.update(re.findall(r"[^\W\d_]+", text.lower()))
    # Short strings are common by accident, as abbreviations, so they must be far commoner to count as words.
    known = (
        f"{word} {count}"
        for word, count in sorted(counts.items())
        if count >= {1: 3000, 2: 200, 3: 25}.get(len(word), 3)
    )
    WORD_LIST.write_bytes(gzip.compress("\n".join(known).encode(), mtime=0))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
