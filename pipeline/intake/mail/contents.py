"""The documents in a mail: its attachments, or else its own text."""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from pagemill.pipeline.intake.formats import Format
from pagemill.pipeline.intake.mail import mime, outlook, smime, tnef
from pagemill.pipeline.intake.mail.message import Attachment, Body, File, Message, Unreadable, damaged, encrypted
from pagemill.pipeline.intake.mail.recognition import is_cms, is_tnef
from pagemill.pipeline.intake.typesetting import typeset
from pagemill.pipeline.types.errors import UnreadableError

LARGEST_LOGO = 40_000  # bytes; a smaller picture within a mail's text is decoration
MOST_ENVELOPES = 8
_PICTURE_NAME = re.compile(r"(?i)\.(?:bmp|[ew]m[fz]|gif|jpe?g|png|svg|webp)$")
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")
_MAC_METADATA = "application/applefile"
_MARKUP = re.compile(r"(?is)<style.*?</style>|<[^<>]*>")
_AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)")
_CHARSET_DECLARATION = re.compile(r"(?i)<meta[^<>]*charset[^<>]*>|<\?xml[^<>]*>")


def read_message(path: Path, kind: Format, name: str) -> Message:
    content = path.read_bytes()
    if kind == "p7m":
        return smime.read(content, name)
    readers = {"eml": mime.read, "msg": outlook.read, "tnef": tnef.read}
    return readers[kind](content)


def documents_in(message: Message) -> list[Attachment]:
    message = _without_envelopes(message)
    body = cache(message.body)
    documents = [attachment for attachment in message.attachments if not _is_logo(attachment, body)]
    if not documents:
        return [_as_pdf(body())]
    # A large banner must not hide a bill in the text, and a pasted photograph needs no record for its greeting.
    readable = [document for document in documents if not isinstance(document, Unreadable)]
    if all(_is_shown_picture(document, body) for document in readable) and _has_amount(body()):
        return [*documents, _as_pdf(body())]
    return documents


def _without_envelopes(message: Message, depth: int = 0) -> Message:
    """What a signed envelope or a winmail.dat holds belongs to the mail itself."""
    if depth > MOST_ENVELOPES:
        raise UnreadableError("too_deep", f"It is signed or wrapped more than {MOST_ENVELOPES} times over.")
    given = [attachment for attachment in message.attachments if not _is_metadata(attachment)]
    attachments: list[Attachment] = []
    bodies = [message.body]
    for attachment in given:
        if inner := _opened(attachment, is_alone=len(given) == 1):
            inner = _without_envelopes(inner, depth + 1)
            attachments += inner.attachments
            bodies.insert(0, inner.body)
        else:
            attachments.append(attachment)

    def innermost_body() -> Body | None:
        return next(filter(None, (body() for body in bodies)), None)

    return Message(attachments, innermost_body)


def _opened(attachment: Attachment, is_alone: bool) -> Message | None:
    """None if it is no envelope. A signed file among other attachments is unpacked later, like an archive."""
    if not isinstance(attachment, File):
        return None
    if is_tnef(attachment.content):
        try:
            return tnef.read(attachment.content)
        except ValueError as error:
            return Message([damaged(attachment.name, error)])
    if attachment.media_type == "multipart/signed":  # as Outlook keeps it ([MS-OXOSMIME])
        return mime.read(attachment.content)
    if is_alone and is_cms(attachment.content):
        return smime.read(attachment.content, attachment.name)
    if is_alone and attachment.name.lower().endswith(".rpmsg"):
        raise encrypted("Microsoft Purview")
    return None


def _is_metadata(attachment: Attachment) -> bool:
    """Gateways mislabel signatures, and some files that are labelled as one hold the signed document."""
    if not isinstance(attachment, File):
        return False
    if not is_cms(attachment.content):
        return attachment.media_type in (*_SIGNATURES, _MAC_METADATA)
    try:
        return smime.is_detached(attachment.content)
    except (UnreadableError, ValueError):
        return attachment.name.lower() == "smime.p7s"


def _is_logo(attachment: Attachment, body: Callable[[], Body | None]) -> bool:
    is_small = isinstance(attachment, File) and len(attachment.content) < LARGEST_LOGO
    return is_small and _is_shown_picture(attachment, body)


def _is_shown_picture(attachment: Attachment, body: Callable[[], Body | None]) -> bool:
    if not isinstance(attachment, File) or attachment.media_type == "image/tiff":  # a fax is small, and no logo
        return False
    if not attachment.media_type.startswith("image/") and not _PICTURE_NAME.search(attachment.name):
        return False
    if attachment.is_inline or not attachment.content_id:
        return attachment.is_inline
    shown = body()
    return shown is not None and f"cid:{attachment.content_id}" in shown.text


def _has_amount(body: Body | None) -> bool:
    return body is not None and bool(_AMOUNT.search(_MARKUP.sub(" ", body.text)))


def _as_pdf(body: Body | None) -> File:
    if body is None or not body.text.strip():
        raise UnreadableError("empty_file", "The mail has neither attachments nor text.")
    if "-----BEGIN PGP MESSAGE-----" in body.text:
        raise encrypted("OpenPGP")
    # The text is already decoded, and would be decoded again by the charset that it names.
    text = _CHARSET_DECLARATION.sub("", body.text) if body.is_html else body.text
    return File("message.pdf", typeset(text, body.is_html))
