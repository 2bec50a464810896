"""The text and the bitmaps in Windows metafiles. Record layouts are those of [MS-EMF] and [MS-WMF]."""

import io
import struct
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from PIL import Image

from pagemill.pipeline.types.outages import raise_if_outage

_EMF_SIGNATURE = b" EMF"
_EMF_COMMENT = 70
_EMF_STRETCHED_BITMAP = 81
_EMF_TEXT_ENCODINGS = {83: "cp1252", 84: "utf-16-le"}
_EMF_OTHER_TEXT = (96, 97, 108)
# The header, the end, and the records that set coordinates, clipping, colours and objects.
_EMF_PAINTS_NOTHING = frozenset([1, *range(9, 15), *range(16, 41), *range(48, 53), 58, 67, 70, 75, 82, 95, 98, 115])
_EMF_PLUS_HEADER = b"EMF+\x01\x40"
_GLYPH_INDEXES = 0x10

_WMF_PLACEABLE_KEY = b"\xd7\xcd\xc6\x9a"
_WMF_HEADERS = (b"\x01\x00\x09\x00", b"\x02\x00\x09\x00")
_WMF_TEXT = 0x0521
_WMF_EXTENDED_TEXT = 0x0A32
_WMF_HAS_RECTANGLE = 0x06


class _Text(NamedTuple):
    x: int
    y: int
    text: str


@dataclass
class Metafile:
    texts: list[_Text] = field(default_factory=list)
    bitmaps: list[bytes] = field(default_factory=list)
    has_shapes: bool = False
    may_hide_text: bool = False

    def rows(self) -> list[list[str]]:
        """The texts that share a baseline, from left to right."""
        by_baseline = defaultdict(list)
        for text in self.texts:
            by_baseline[text.y].append(text)
        return [[text.text for text in sorted(row)] for row in by_baseline.values()]

    def as_png(self) -> bytes | None:
        """None unless one bitmap is all that it paints."""
        if len(self.bitmaps) != 1 or self.texts or self.has_shapes or self.may_hide_text:
            return None
        png = io.BytesIO()
        try:
            Image.open(io.BytesIO(self.bitmaps[0]), formats=["DIB"]).save(png, "PNG", compress_level=1)
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise_if_outage(error)
            return None
        return png.getvalue()


def read_metafile(content: bytes) -> Metafile:
    """Empty for a file in another format."""
    metafile = Metafile()
    try:
        if content[40:44] == _EMF_SIGNATURE:
            _read_emf(content, metafile)
        elif content.startswith((_WMF_PLACEABLE_KEY, *_WMF_HEADERS)):
            _read_wmf(content, metafile)
    except struct.error:
        metafile.may_hide_text = True
    return metafile


def _records(content: bytes, start: int, size_offset: int, unit: int) -> Iterator[bytes]:
    """Each record states its own size, in units of so many bytes."""
    while start < len(content):
        size = unit * struct.unpack_from("<I", content, start + size_offset)[0]
        if size == 0:
            return  # padding after the last record
        yield content[start : start + size]
        start += size


def _read_emf(content: bytes, metafile: Metafile) -> None:
    for record in _records(content, start=0, size_offset=4, unit=1):
        (kind,) = struct.unpack_from("<I", record)
        if kind in _EMF_TEXT_ENCODINGS:
            _read_emf_text(record, _EMF_TEXT_ENCODINGS[kind], metafile)
        elif kind == _EMF_STRETCHED_BITMAP:
            header_start, header_size, pixels_start, pixels_size = struct.unpack_from("<4I", record, 48)
            header = record[header_start : header_start + header_size]
            metafile.bitmaps.append(header + record[pixels_start : pixels_start + pixels_size])
        elif kind in _EMF_OTHER_TEXT or (kind == _EMF_COMMENT and _is_emf_plus_only(record)):
            metafile.may_hide_text = True
        elif kind not in _EMF_PAINTS_NOTHING:
            metafile.has_shapes = True


def _read_emf_text(record: bytes, encoding: str, metafile: Metafile) -> None:
    x, y, length, start, options = struct.unpack_from("<2i3I", record, 36)
    if options & _GLYPH_INDEXES:
        metafile.may_hide_text = True
    elif length:
        metafile.texts.append(_Text(x, y, record[start:].decode(encoding, "replace")[:length]))


def _is_emf_plus_only(comment: bytes) -> bool:
    """EMF+ draws inside comments. A flag in its header says that plain records draw the same."""
    return comment[12:18] == _EMF_PLUS_HEADER and not struct.unpack_from("<H", comment, 18)[0] & 1


def _read_wmf(content: bytes, metafile: Metafile) -> None:
    first_record = 40 if content.startswith(_WMF_PLACEABLE_KEY) else 18
    for record in _records(content, first_record, size_offset=0, unit=2):
        (kind,) = struct.unpack_from("<H", record, 4)
        if kind == _WMF_TEXT:
            (length,) = struct.unpack_from("<H", record, 6)
            start = 8
            y, x = struct.unpack_from("<2h", record, start + length + length % 2)
        elif kind == _WMF_EXTENDED_TEXT:
            y, x, length, options = struct.unpack_from("<2h2H", record, 6)
            start = 22 if options & _WMF_HAS_RECTANGLE else 14
        else:
            continue
        metafile.texts.append(_Text(x, y, record[start : start + length].decode("cp1252", "replace")))
