"""Parse a font's ToUnicode map, as far as it concerns the characters whose shapes we know."""

import re
from collections.abc import Iterator

from pagemill.pipeline.reading.glyphs import CHARACTERS

CHARACTER_AT = {ord(character): character for character in CHARACTERS}
_LARGEST_CODE = 2**32 - 1
_HEX = rb"<([0-9A-Fa-f]+)>\s*"
_SECTION = re.compile(rb"beginbf(char|range)([^n]*)")  # the next "n" is that of "endbfchar" or "endbfrange"
_PAIR = re.compile(_HEX * 2)
_RANGE = re.compile(rb"%b%b(?:%b|\[([^][]*)\])" % (_HEX, _HEX, _HEX))


def mapped_codes(to_unicode: bytes) -> Iterator[tuple[int, str]]:
    """Each code that the map takes for one of CHARACTERS, with that character."""
    for kind, body in _SECTION.findall(to_unicode):
        if kind == b"char":
            pairs = [(int(code, 16), int(target, 16)) for code, target in _PAIR.findall(body)]
        else:
            pairs = [pair for entry in _RANGE.findall(body) for pair in _pairs_in_range(*entry)]
        for code, target in pairs:
            if target in CHARACTER_AT and code <= _LARGEST_CODE:
                yield code, CHARACTER_AT[target]


def _pairs_in_range(
    first_code: bytes, last_code: bytes, first_target: bytes, target_list: bytes
) -> list[tuple[int, int]]:
    """A range has either its first target, which the others follow, or a list of them all."""
    lowest = int(first_code, 16)
    highest = int(last_code, 16)
    if not first_target:
        targets = [int(target, 16) for target in re.findall(_HEX, target_list)]
        return list(enumerate(targets, lowest))
    shift = int(first_target, 16) - lowest
    if highest - lowest < len(CHARACTERS):
        return [(code, code + shift) for code in range(lowest, highest + 1)]
    # A range may span billions of codes.
    return [(target - shift, target) for target in CHARACTER_AT if lowest <= target - shift <= highest]
