"""The documents in an Outlook .msg file, in which each property is a stream that is named by its number ([MS-OXMSG]).

Two libraries were tried on a forwarded message with one PDF. python-oxmsg 0.0.2 did not find the PDF. extract-msg 0.60
did, in 1.5 ms against 0.5 ms here, but takes 0.18 s to import and adds 13 packages, among them a GUI toolkit.
"""

import mimetypes
from collections.abc import Iterator
from pathlib import Path

from olefile import OleFileIO

from pagemill.pipeline.intake.mail import MailFile, body_as_pdf, is_logo

_STREAM_PREFIX = "__substg1.0_"
_ATTACHMENT_DATA = f"{_STREAM_PREFIX}37010102"
_BODY = "1000"
_SHORT_NAME = "3704"
_LONG_NAME = "3707"
_CONTENT_ID = "3712"
_ENCODING_BY_TYPE = {"001F": "utf-16-le", "001E": "cp1252"}


def files_in_msg(path: Path) -> list[MailFile]:
    with OleFileIO(str(path)) as message:
        return list(_attachments(message)) or [body_as_pdf(_text(message, [], _BODY), is_html=False)]


def _attachments(message: "OleFileIO[str]") -> Iterator[MailFile]:
    """Those of forwarded messages too, which lie deeper in the same tree."""
    for *storage, stream in message.listdir():
        if stream != _ATTACHMENT_DATA:
            continue
        name = _text(message, storage, _LONG_NAME) or _text(message, storage, _SHORT_NAME)
        content = message.openstream([*storage, stream]).read()
        media_type, _ = mimetypes.guess_type(name)
        is_inline = bool(_text(message, storage, _CONTENT_ID))
        if not is_logo(media_type or "", is_inline, content):
            yield MailFile(name or "attachment", content)


def _text(message: "OleFileIO[str]", storage: list[str], property_id: str) -> str:
    for property_type, encoding in _ENCODING_BY_TYPE.items():
        stream = [*storage, f"{_STREAM_PREFIX}{property_id}{property_type}"]
        if message.exists(stream):
            return message.openstream(stream).read().decode(encoding, "replace").rstrip("\0")
    return ""
