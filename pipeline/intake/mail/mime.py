"""Read Internet mail: an .eml file, a mailbox of several, or what S/MIME has signed."""

import base64
import binascii
import email
import email.policy
import quopri
import re
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.message import EmailMessage
from functools import partial
from typing import cast

from pagemill.pipeline.intake.mail.charsets import decoded
from pagemill.pipeline.intake.mail.message import (
    Attachment,
    Body,
    File,
    Message,
    Unreadable,
    damaged,
    encrypted,
    file_name,
    linked,
)
from pagemill.pipeline.intake.mail.recognition import FIELD_NAME, MBOX_LINE, from_first_line, header_of
from pagemill.pipeline.types.errors import UnreadableError

_POLICY = email.policy.default.clone(refold_source="none")  # a forwarded mail's header is copied, not parsed
_FIRST_MBOX_LINE = re.compile(MBOX_LINE)
_NEXT_MBOX_LINE = re.compile(rb"\nFrom \S+ +\w{3},? [^\n]*\d:\d\d[^\n]*\n(?=%b)" % FIELD_NAME)
_UP_TO_CONTENT_TYPE = re.compile(rb"(?is).*?(?=\ncontent-type:)")
_BEFORE_STRAY_LINE = re.compile(rb"\n(?![ \t]|%b)" % FIELD_NAME)
_UUENCODED = re.compile(rb"(?m)^begin [0-7]{3,4} ([^\r\n]+)\r?\n((?:[ -`]*\r?\n)+?)end\b")
_TRANSFER_DECODERS = {"base64": base64.decodebytes, "quoted-printable": quopri.decodestring}
_FORWARDED = ("message/rfc822", "message/global")
_DATA_AS_TEXT = ("text/xml", "text/csv")


def read(content: bytes) -> Message:
    content = from_first_line(content)
    if mbox_line := _FIRST_MBOX_LINE.match(content):
        content = content[mbox_line.end() :]
        mails = _NEXT_MBOX_LINE.split(content)
        if len(mails) > 1:
            return Message([File(f"{number}.eml", mail) for number, mail in enumerate(mails, 1)])
    root = email.message_from_bytes(_with_stray_lines_folded(content), policy=_POLICY)
    if root.get_content_type() == "multipart/encrypted":
        raise encrypted("OpenPGP")
    attachments = list(_attachments(root))
    if any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in root.defects):
        problem = UnreadableError("damaged_file", "The mail is cut short, so attachments may be missing.")
        attachments.append(Unreadable("rest of the mail", problem))
    return Message(attachments, partial(_body, root))


def _with_stray_lines_folded(content: bytes) -> bytes:
    """Some servers break a long field without indenting the rest. The parser would take all that follows for text."""
    fields = _UP_TO_CONTENT_TYPE.match(header_of(content))
    if not fields:
        return content
    return _BEFORE_STRAY_LINE.sub(b"\n ", fields[0]) + content[fields.end() :]


def _attachments(part: EmailMessage) -> Iterator[Attachment]:
    media_type = part.get_content_type()
    given_name = part.get_filename() or ""
    name = file_name(given_name, media_type)
    if media_type == "message/external-body":
        yield linked(name)
    elif media_type in _FORWARDED or (given_name and media_type.startswith("message/")):
        yield _forwarded(part, file_name(given_name or "forwarded.eml"))
    elif media_type == "multipart/encrypted":
        yield Unreadable(name, encrypted("OpenPGP"))
    elif part.is_multipart():
        for inner in part.iter_parts():
            yield from _attachments(cast(EmailMessage, inner))
    elif given_name or part.is_attachment() or not media_type.startswith("text/") or media_type in _DATA_AS_TEXT:
        content_id = str(part.get("Content-ID", "")).strip("<> ")
        is_inline = bool(content_id) and not part.is_attachment()
        yield File(name, _payload(part), media_type, is_inline, content_id)
    elif media_type == "text/plain":
        yield from _uuencoded(_payload(part))


def _forwarded(part: EmailMessage, name: str) -> Attachment:
    """The standard forbids encoding such a part, so the parser does not expect it. Mail programs do it all the same."""
    content = b"".join(inner.as_bytes() for inner in part.iter_parts())
    decode = _TRANSFER_DECODERS.get(str(part.get("Content-Transfer-Encoding")).strip().lower())
    try:
        return File(name, decode(content) if decode else content)
    except binascii.Error as error:
        return damaged(name, error)


def _uuencoded(text: bytes) -> Iterator[Attachment]:
    """Files in the text itself, as batch jobs and old Exchange servers send them."""
    for found in _UUENCODED.finditer(text):
        name = file_name(decoded(found[1], "utf-8"))
        try:
            yield File(name, b"".join(binascii.a2b_uu(line) for line in found[2].splitlines() if line))
        except binascii.Error as error:
            yield damaged(name, error)


def _body(root: EmailMessage) -> Body | None:
    part = root.get_body(("html", "plain"))
    if part is None:
        return None
    text = decoded(_payload(part), part.get_content_charset("utf-8"))
    return Body(text, is_html=part.get_content_subtype() == "html")


def _payload(part: email.message.Message) -> bytes:
    return cast(bytes, part.get_payload(decode=True))
