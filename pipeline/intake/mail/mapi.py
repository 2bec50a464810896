"""Outlook's model of a mail, which .msg files and winmail.dat both hold: numbered properties ([MS-OXCMSG])."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from pagemill.pipeline.intake.mail import ole, rtf
from pagemill.pipeline.intake.mail.charsets import charset_of, decoded
from pagemill.pipeline.intake.mail.message import (
    Attachment,
    Body,
    File,
    Forwarded,
    Message,
    damaged,
    file_name,
    linked,
)
from pagemill.pipeline.types.outages import raise_if_outage

WESTERN = 1252
_BY_REFERENCE = (2, 3, 4, 7)  # values of ATTACH_METHOD: on a file server, or in the cloud
_RENDERED_IN_BODY = 4  # one of ATTACH_FLAGS
# The code page that Windows uses for the alphabet of an Internet charset.
_WINDOWS_CODE_PAGES = {20866: 1251, 21866: 1251, 28592: 1250, 28595: 1251, 28597: 1253, 28605: 1252, 50220: 932}


class Id(IntEnum):
    BODY = 0x1000
    RTF_COMPRESSED = 0x1009
    HTML = 0x1013
    DISPLAY_NAME = 0x3001
    ATTACH_DATA = 0x3701
    ATTACH_FILENAME = 0x3704
    ATTACH_METHOD = 0x3705
    ATTACH_LONG_FILENAME = 0x3707
    ATTACH_MIME_TAG = 0x370E
    ATTACH_CONTENT_ID = 0x3712
    ATTACH_FLAGS = 0x3714
    INTERNET_CODE_PAGE = 0x3FDE
    MESSAGE_CODE_PAGE = 0x3FFD


class Type(IntEnum):
    INTEGER = 0x0003
    OBJECT = 0x000D
    STRING_8 = 0x001E
    STRING = 0x001F
    BINARY = 0x0102


class Value(NamedTuple):
    type: int
    content: bytes


class Properties(dict[int, Value]):
    """Those of a message, or of one attachment. One that is missing reads as empty."""

    def binary(self, property_id: Id) -> bytes:
        return self[property_id].content if property_id in self else b""

    def number(self, property_id: Id) -> int:
        return int.from_bytes(self.binary(property_id)[:4], "little")

    def text(self, property_id: Id, code_page: int) -> str:
        content = self.binary(property_id)
        if content and self[property_id].type == Type.STRING:
            return content.decode("utf-16-le", "replace").rstrip("\0")
        return decoded(content, charset_of(code_page)).rstrip("\0")

    def code_page(self, default: int) -> int:
        """Of a message's 8-bit strings. Outlook often names only the charset that the mail travelled in."""
        internet = self.number(Id.INTERNET_CODE_PAGE)
        return self.number(Id.MESSAGE_CODE_PAGE) or _WINDOWS_CODE_PAGES.get(internet, internet) or default


class Attached(NamedTuple):
    """In place of bytes among its properties, an attachment may hold a message or an OLE object."""

    properties: Properties
    read_message: Callable[[], Message] | None = None
    open_object: Callable[[], ole.Storage] | None = None


def message(properties: Properties, attached: Iterable[Attached], code_page: int) -> Message:
    return Message([_attachment(one, code_page) for one in attached], partial(_body, properties, code_page))


def _attachment(attached: Attached, code_page: int) -> Attachment:
    properties = attached.properties
    text = partial(properties.text, code_page=code_page)
    if attached.read_message:
        subject = text(Id.DISPLAY_NAME).replace("/", "_").strip()
        return Forwarded(f"{subject or 'forwarded'}.msg", attached.read_message)
    media_type = text(Id.ATTACH_MIME_TAG).lower()
    name = file_name(text(Id.ATTACH_LONG_FILENAME) or text(Id.ATTACH_FILENAME) or text(Id.DISPLAY_NAME), media_type)
    if attached.open_object:
        try:
            return ole.embedded_file(attached.open_object(), name, charset_of(code_page))
        except (OSError, ValueError) as error:
            raise_if_outage(error)
            return damaged(name, error)
    content = properties.binary(Id.ATTACH_DATA)
    if not content and properties.number(Id.ATTACH_METHOD) in _BY_REFERENCE:
        return linked(name)
    # A content id alone proves nothing, since Exchange and Gmail give one to ordinary attachments.
    is_inline = bool(properties.number(Id.ATTACH_FLAGS) & _RENDERED_IN_BODY)
    return File(name, content, media_type, is_inline, text(Id.ATTACH_CONTENT_ID))


def _body(properties: Properties, code_page: int) -> Body | None:
    """The plain text comes last, because it has lost the tables."""
    if html := properties.text(Id.HTML, properties.number(Id.INTERNET_CODE_PAGE) or code_page):
        return Body(html, is_html=True)
    if html := rtf.as_html(properties.binary(Id.RTF_COMPRESSED)):
        return Body(html, is_html=True)
    if text := properties.text(Id.BODY, code_page):
        return Body(text, is_html=False)
    return None
