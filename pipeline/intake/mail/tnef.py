"""Read winmail.dat, in which Outlook sends a mail's rich text and attachments ([MS-OXTNEF]).

Not tnefparse 1.4, which takes a stream that is cut short for a whole one, and breaks ZIP and DOCX files by stripping
the zero bytes that end a binary property.
"""

from collections.abc import Iterator
from functools import partial

from pagemill.pipeline.intake.mail import mapi
from pagemill.pipeline.intake.mail.mapi import Attached, Id, Properties, Type, Value
from pagemill.pipeline.intake.mail.message import Message
from pagemill.pipeline.intake.mail.ole import Storage
from pagemill.pipeline.intake.mail.recognition import is_tnef

_HEADER_BYTES = 6
_GUID_BYTES = 16
_ATTACHMENT_LEVEL = 2
_NEW_ATTACHMENT = 0x9002  # attAttachRendData
_PROPERTY_LISTS = (0x9003, 0x9005)  # attMsgProps and attAttachment
# Older attributes, and the properties that they stand for.
_ATTRIBUTES = {
    0x800C: (Id.BODY, Type.STRING_8),
    0x800F: (Id.ATTACH_DATA, Type.BINARY),
    0x8010: (Id.ATTACH_LONG_FILENAME, Type.STRING_8),
    0x9007: (Id.MESSAGE_CODE_PAGE, Type.INTEGER),
}
_FIRST_NAMED_ID = 0x8000
_MULTIPLE = 0x1000
_OF_ANY_SIZE = (Type.OBJECT, Type.STRING_8, Type.STRING, Type.BINARY)
_SIZES = {0x01: 4, 0x02: 2, 0x03: 4, 0x04: 4, 0x05: 8, 0x06: 8, 0x07: 8, 0x0A: 4, 0x0B: 2, 0x14: 8, 0x40: 8, 0x48: 16}
_TRAILING_BYTES = b"\r\n\0"  # that gateways add


class _Cursor:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self.offset = 0

    def take(self, size: int) -> bytes:
        start = self.offset
        self.offset += size
        if self.offset > len(self._content):
            raise ValueError("it is cut short")
        return self._content[start : self.offset]

    def padded(self, size: int) -> bytes:
        content = self.take(size)
        self.offset += -size % 4
        return content

    def number(self, size: int = 4) -> int:
        return int.from_bytes(self.take(size), "little")


def read(content: bytes) -> Message:
    properties = Properties()
    attachments: list[Properties] = []
    cursor = _Cursor(content)
    cursor.take(_HEADER_BYTES)
    end = len(content.rstrip(_TRAILING_BYTES))
    while cursor.offset < end:
        is_of_attachment = cursor.number(1) == _ATTACHMENT_LEVEL
        attribute = cursor.number() & 0xFFFF  # the upper half is its type
        data = cursor.take(cursor.number())
        cursor.offset += 2  # a checksum, which real files get wrong or leave out
        if is_of_attachment and (attribute == _NEW_ATTACHMENT or not attachments):
            attachments.append(Properties())
        _add(attachments[-1] if is_of_attachment else properties, attribute, data)
    return mapi.message(properties, map(_attached, attachments), properties.code_page(mapi.WESTERN))


def _add(properties: Properties, attribute: int, data: bytes) -> None:
    """A property wins over its attribute, which has no Unicode."""
    if attribute in _PROPERTY_LISTS:
        properties.update((property_id, value) for property_id, value in _listed(data) if value.content.strip(b"\0"))
    elif attribute in _ATTRIBUTES:
        property_id, property_type = _ATTRIBUTES[attribute]
        properties.setdefault(property_id, Value(property_type, data))


def _listed(data: bytes) -> Iterator[tuple[int, Value]]:
    cursor = _Cursor(data)
    for _ in range(cursor.number()):
        property_type = cursor.number(2)
        property_id = cursor.number(2)
        if property_id >= _FIRST_NAMED_ID:
            _skip_name(cursor)
        single_type = property_type & ~_MULTIPLE
        is_counted = property_type != single_type or single_type in _OF_ANY_SIZE
        for _ in range(cursor.number() if is_counted else 1):
            yield property_id, _value(cursor, single_type)


def _skip_name(cursor: _Cursor) -> None:
    cursor.take(_GUID_BYTES)
    is_string = cursor.number()
    number_or_size = cursor.number()
    if is_string:
        cursor.padded(number_or_size)


def _value(cursor: _Cursor, property_type: int) -> Value:
    if property_type in _OF_ANY_SIZE:
        return Value(property_type, cursor.padded(cursor.number()))
    if property_type in _SIZES:
        return Value(property_type, cursor.padded(_SIZES[property_type]))
    raise ValueError(f"it has a property of the unknown type {property_type:#06x}")


def _attached(properties: Properties) -> Attached:
    data = properties.get(Id.ATTACH_DATA)
    if data is None or data.type != Type.OBJECT:
        return Attached(properties)
    content = data.content[_GUID_BYTES:]  # after the id of its interface
    if is_tnef(content):
        return Attached(properties, read_message=partial(read, content))
    return Attached(properties, open_object=partial(Storage.root, content))
