"""Know mail and its envelopes by their bytes. Every file passes through here, so this imports no parser."""

import re
from pathlib import Path
from typing import Literal

from pagemill.pipeline.types.errors import UnreadableError

MOST_HEADER_BYTES = 1024**2
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how a .msg file starts, and an old Office file too
MSG_PROPERTIES = "__properties_version1.0"  # a stream that only the former has
FIELD_NAME = rb"[A-Za-z0-9][!-9;-~]*:"
MBOX_LINE = rb">?From [^\n]*\n"
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=%b|%b)" % (MBOX_LINE, FIELD_NAME))
_BLANK_LINE = re.compile(rb"\n\r?\n")
_MAIL_FIELD = re.compile(
    rb"(?im)^(?:from|received|return-path|delivered-to|mime-version|message-id|subject):|^content-type:\s*multipart/"
)
_CONTENT_TYPE = re.compile(rb"(?im)^content-type:")
_TNEF = b"\x78\x9f\x3e\x22"
# A sequence, of any length or of none, that opens with a content type of PKCS #7 or of S/MIME. Or the same as text.
_CMS = re.compile(
    rb"(?s)\x30.{1,5}\x06[\x09\x0b]\x2a\x86\x48\x86\xf7\x0d\x01(?:\x07|\x09\x10\x01)|-----BEGIN (?:PKCS7|CMS)-----"
)


def mail_format(path: Path, head: bytes) -> Literal["eml", "msg", "tnef", "p7m"] | None:
    if head.startswith(COMPOUND_FILE):
        return "msg" if _is_msg(path) else None
    if is_tnef(head):
        return "tnef"
    if is_cms(head):
        return "p7m"
    if not _START.match(head):
        return None
    with path.open("rb") as file:
        header = header_of(from_first_line(file.read(MOST_HEADER_BYTES)))
    return "eml" if _MAIL_FIELD.search(header) else None


def _is_msg(path: Path) -> bool:
    import olefile

    try:
        with olefile.OleFileIO(str(path)) as tree:
            return tree.exists(MSG_PROPERTIES)
    except OSError as error:
        raise UnreadableError("damaged_file", f"The Outlook or Office file is damaged: {error}") from error


def is_tnef(content: bytes) -> bool:
    return content.startswith(_TNEF)


def is_cms(content: bytes) -> bool:
    return bool(_CMS.match(content))


def is_mime_entity(content: bytes) -> bool:
    """What S/MIME signs has a type, but no sender or subject."""
    return bool(_START.match(content) and _CONTENT_TYPE.search(header_of(content)))


def from_first_line(content: bytes) -> bytes:
    """Without a byte order mark or blank lines before the header."""
    start = _START.match(content)
    return content[start.end() :] if start else content


def header_of(content: bytes) -> bytes:
    end = _BLANK_LINE.search(content)
    return content[: end.start()] if end else content
