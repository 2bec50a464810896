"""Read an Outlook .msg file, in which each property is a stream that is named by its number ([MS-OXMSG]).

No library does this lightly: python-oxmsg 0.0.2 misses the attachments of a forwarded message, and extract-msg 0.60
brings 13 packages, among them a GUI toolkit.
"""

import re
import struct
from functools import partial

from pagemill.pipeline.intake.mail import mapi
from pagemill.pipeline.intake.mail.mapi import Attached, Id, Properties, Type, Value
from pagemill.pipeline.intake.mail.message import Message
from pagemill.pipeline.intake.mail.ole import Storage
from pagemill.pipeline.intake.mail.recognition import MSG_PROPERTIES

_PROPERTY_STREAM = re.compile(r"__substg1\.0_([0-9a-f]{4})([0-9a-f]{4})")
_FIXED_PROPERTY = struct.Struct("<HH4x8s")  # type, id, flags, value
_ATTACHMENT = "__attach_version1.0_#"
_ATTACHED_OBJECT = "__substg1.0_3701000d"
_WANTED = frozenset(Id)
# The bytes before the first of the fixed properties.
_TOP_HEADER = 32
_EMBEDDED_HEADER = 24
_ATTACHMENT_HEADER = 8
_ATTACHMENT_COUNT = slice(20, 24)


def read(content: bytes) -> Message:
    return _message(Storage.root(content), _TOP_HEADER, mapi.WESTERN)


def _message(storage: Storage, header_bytes: int, outer_code_page: int) -> Message:
    properties = _properties(storage, header_bytes)
    code_page = properties.code_page(outer_code_page)
    names = sorted(name for name in storage.names if name.startswith(_ATTACHMENT))
    expected = int.from_bytes(storage.read(MSG_PROPERTIES)[_ATTACHMENT_COUNT], "little")
    if len(names) < expected:
        raise ValueError(f"only {len(names)} of its {expected} attachments are there")
    return mapi.message(properties, (_attached(storage / name, code_page) for name in names), code_page)


def _attached(storage: Storage, code_page: int) -> Attached:
    properties = _properties(storage, _ATTACHMENT_HEADER)
    if _ATTACHED_OBJECT not in storage.names:
        return Attached(properties)
    inner = storage / _ATTACHED_OBJECT
    if any(name == MSG_PROPERTIES or _PROPERTY_STREAM.match(name) for name in inner.names):
        return Attached(properties, read_message=partial(_message, inner, _EMBEDDED_HEADER, code_page))
    return Attached(properties, open_object=lambda: inner)


def _properties(storage: Storage, header_bytes: int) -> Properties:
    properties = Properties()
    table = storage.read(MSG_PROPERTIES)
    for offset in range(header_bytes, len(table) - _FIXED_PROPERTY.size + 1, _FIXED_PROPERTY.size):
        property_type, property_id, content = _FIXED_PROPERTY.unpack_from(table, offset)
        if property_type == Type.INTEGER:
            properties[property_id] = Value(property_type, content)
    for stream in filter(None, map(_PROPERTY_STREAM.fullmatch, storage.names)):
        property_id, property_type = int(stream[1], 16), int(stream[2], 16)
        if property_id in _WANTED and property_type != Type.OBJECT:
            properties[property_id] = Value(property_type, storage.read(stream[0]))
    return properties
