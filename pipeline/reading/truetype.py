"""Know a TrueType glyph by its outline, which is the same in every subset of its typeface.

fontTools could list the outlines, but takes longer to load a font than MuPDF does to draw it.
"""

import hashlib
import struct
from collections.abc import Iterator, Sequence

import numpy as np

NO_OUTLINE = b""  # the digest of a space

_VERSIONS = (b"\x00\x01\x00\x00", b"true")
_HEADER = struct.Struct(">4sH6x")  # the version and the number of tables
_TABLE_RECORD = struct.Struct(">4s4xII")  # a table's tag, offset and length
_HEAD = struct.Struct(">18xH30xh")  # the units in an em, and whether `loca` has long offsets
_GLYPH_HEADER = struct.Struct(">h8x")  # the number of contours, which is negative for a glyph made of others
_COMPONENT = struct.Struct(">HH")  # its flags and its glyph
_HAS_MORE_COMPONENTS = 0x20
_OFFSET_BYTES = 2
_FURTHER_BYTES_BY_FLAG = {0x01: 2, 0x08: 2, 0x40: 4, 0x80: 8}  # for long offsets, and three kinds of scaling


def outline_digests(program: memoryview, glyphs: Sequence[int]) -> Sequence[bytes | None]:
    """None for each glyph of a font that is of another kind, or is not as the standard says."""
    try:
        outlines = _Outlines(program)
        return [outlines.digest(glyph) for glyph in glyphs]
    except (struct.error, LookupError, ValueError):
        return [None] * len(glyphs)


class _Outlines:
    def __init__(self, program: memoryview) -> None:
        tables = _tables(program)
        self._units_per_em, has_long_offsets = _HEAD.unpack_from(tables[b"head"])
        self._glyphs = tables[b"glyf"]
        if has_long_offsets:
            self._offsets = np.frombuffer(tables[b"loca"], ">u4").astype(int)
        else:
            self._offsets = np.frombuffer(tables[b"loca"], ">u2").astype(int) * 2

    def digest(self, glyph: int) -> bytes:
        outline = self._outline(glyph)
        if not outline:
            return NO_OUTLINE
        digest = hashlib.sha256(self._units_per_em.to_bytes(2))
        (contours,) = _GLYPH_HEADER.unpack_from(outline)
        for part in self._components(outline) if contours < 0 else [outline]:
            digest.update(part)
        return digest.digest()

    def _outline(self, glyph: int) -> memoryview:
        start, end = self._offsets[glyph : glyph + 2].tolist()
        if not start <= end <= len(self._glyphs):
            raise ValueError("The glyph lies outside its table.")
        return self._glyphs[start:end]

    def _components(self, composite: memoryview) -> Iterator[bytes | memoryview]:
        """The outline and the placing of each. Their numbers are left out, since subsets change them."""
        start = _GLYPH_HEADER.size
        flags = _HAS_MORE_COMPONENTS
        while flags & _HAS_MORE_COMPONENTS:
            flags, glyph = _COMPONENT.unpack_from(composite, start)
            outline = self._outline(glyph)
            if outline and _GLYPH_HEADER.unpack_from(outline)[0] < 0:
                raise ValueError("A component has components of its own.")
            start += _COMPONENT.size
            end = start + _OFFSET_BYTES + sum(size for flag, size in _FURTHER_BYTES_BY_FLAG.items() if flags & flag)
            yield from (flags.to_bytes(2), composite[start:end], outline)
            start = end


def _tables(program: memoryview) -> dict[bytes, memoryview]:
    version, count = _HEADER.unpack_from(program)
    if version not in _VERSIONS:
        raise ValueError("It is no TrueType font.")
    records = _TABLE_RECORD.iter_unpack(program[_HEADER.size :][: count * _TABLE_RECORD.size])
    tables = {tag: program[offset : offset + length] for tag, offset, length in records}
    if len(tables) < count or b"CFF " in tables:
        raise ValueError("MuPDF may draw from other tables than these.")
    return tables
