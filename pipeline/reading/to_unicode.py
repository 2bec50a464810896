"""Parse a font's ToUnicode map."""

import re
import sys
from collections.abc import Iterator

_LARGEST_CODE = 2**32 - 1
_LONGEST_RANGE = 256  # codes. One that is longer, as the standard forbids, may span billions.
_UNIT = 4  # hexadecimal digits of UTF-16
_HEX = rb"<([0-9A-Fa-f]+)>\s*"
_SECTION = re.compile(rb"beginbf(char|range)([^n]*)")  # the next "n" is that of "endbfchar" or "endbfrange"
_PAIR = re.compile(_HEX * 2)
_RANGE = re.compile(rb"%b%b(?:%b|\[([^][]*)\])" % (_HEX, _HEX, _HEX))


def mapped_codes(to_unicode: bytes) -> dict[int, str]:
    """The text that the map takes each code for."""
    texts: dict[int, str] = {}
    for kind, body in _SECTION.findall(to_unicode):
        if kind == b"char":
            texts.update((int(code, 16), _text(target)) for code, target in _PAIR.findall(body))
        else:
            for entry in _RANGE.findall(body):
                texts.update(_pairs_in_range(*entry))
    return {code: text for code, text in texts.items() if code <= _LARGEST_CODE}


def _text(target: bytes) -> str:
    """A target is UTF-16, though some programs leave out its leading zeros."""
    if len(target) <= _UNIT:
        return chr(int(target, 16))
    whole_units = target.zfill(len(target) + -len(target) % _UNIT)
    return bytes.fromhex(whole_units.decode()).decode("utf-16-be", "replace")


def _pairs_in_range(
    first_code: bytes, last_code: bytes, first_target: bytes, target_list: bytes
) -> Iterator[tuple[int, str]]:
    """A range has either its first target, which the others follow, or a list of them all."""
    lowest = int(first_code, 16)
    if not first_target:
        return enumerate(map(_text, re.findall(_HEX, target_list)), lowest)
    first = _text(first_target)
    start = ord(first[-1])
    count = min(int(last_code, 16) - lowest + 1, _LONGEST_RANGE, sys.maxunicode - start)
    stem = first[:-1]
    return enumerate([stem + chr(code) for code in range(start, start + count)], lowest)
