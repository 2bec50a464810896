"""The documents in a mail: its attachments, or else its own text."""

import email
import email.policy
import mimetypes
from collections.abc import Iterator
from email.message import EmailMessage
from pathlib import Path
from typing import NamedTuple, cast

from pagemill.pipeline.intake.typesetting import typeset

LARGEST_LOGO = 40_000  # bytes of a picture that a mail's text shows, below which it is decoration
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


class MailFile(NamedTuple):
    name: str
    content: bytes


def files_in_eml(path: Path) -> list[MailFile]:
    with path.open("rb") as file:
        message = email.message_from_binary_file(file, policy=email.policy.default)
    if attachments := list(_attachments(message)):
        return attachments
    body = message.get_body(("html", "plain"))
    text = "" if body is None else str(body.get_content())
    is_html = body is not None and body.get_content_subtype() == "html"
    return [body_as_pdf(text, is_html)]


def _attachments(part: EmailMessage) -> Iterator[MailFile]:
    media_type = part.get_content_type()
    name = (part.get_filename() or "").replace("\\", "/").rpartition("/")[2]
    is_body = not name and media_type.startswith("text/")
    if media_type == "message/rfc822":
        yield MailFile(name or "forwarded.eml", part.get_content().as_bytes())
    elif part.is_multipart():
        for inner in part.iter_parts():
            yield from _attachments(cast(EmailMessage, inner))
    elif not is_body and media_type not in _SIGNATURES:
        content = part.get_payload(decode=True)
        is_inline = bool(part["Content-ID"]) and not part.is_attachment()
        if isinstance(content, bytes) and not is_logo(media_type, is_inline, content):
            extension = mimetypes.guess_extension(media_type) or ""
            yield MailFile(name or f"attachment{extension}", content)


def is_logo(media_type: str, is_inline: bool, content: bytes) -> bool:
    return is_inline and media_type.startswith("image/") and len(content) < LARGEST_LOGO


def body_as_pdf(body: str, is_html: bool) -> MailFile:
    """A mail with no attachment may itself be the invoice."""
    if not body.strip():
        raise ValueError("it has neither attachments nor text")
    return MailFile("message.pdf", typeset(body, is_html))
