"""Take the content out of a signed file (CMS, RFC 5652), in DER, BER or PEM. The signature is not verified."""

import re
from typing import NamedTuple

from asn1crypto import cms, core, parser, pem

from pagemill.pipeline.intake.mail import mime
from pagemill.pipeline.intake.mail.message import File, Message, encrypted, file_name
from pagemill.pipeline.intake.mail.recognition import is_mime_entity
from pagemill.pipeline.types.errors import UnreadableError

_ENCRYPTED = ("enveloped_data", "authenticated_enveloped_data", "signed_and_enveloped_data", "encrypted_data")
_SUFFIX = re.compile(r"(?i)\.p7[ms]$")


class _Element(NamedTuple):
    tag_class: int
    is_constructed: int
    tag: int
    header: bytes
    contents: bytes
    trailer: bytes


class _Chunks(core.SequenceOf):
    _child_spec = core.OctetString


def read(content: bytes, name: str) -> Message:
    """What was signed is a mail's text and attachments, or else one file, as in `invoice.pdf.p7m`."""
    encapsulated = _encapsulated(content)
    if not encapsulated:
        raise UnreadableError("empty_file", "It holds a signature or a certificate, and no document.")
    signed = _octets(encapsulated)
    if is_mime_entity(signed):
        return mime.read(signed)
    return Message([File(file_name(_SUFFIX.sub("", name)), signed)])


def is_detached(content: bytes) -> bool:
    """True for a signature that lies beside what it signs."""
    return not _encapsulated(content)


def _encapsulated(content: bytes) -> bytes:
    """The encoded element that holds what was signed."""
    if content.startswith(b"-----"):
        _, _, content = pem.unarmor(content)
    info = cms.ContentInfo.load(content)
    kind = info["content_type"].native
    if kind in _ENCRYPTED:
        raise encrypted("S/MIME")
    if kind != "signed_data":
        raise UnreadableError("unsupported_format", f"It is S/MIME of a kind that cannot be read: {kind}.")
    fields = info["content"]["encap_content_info"].contents
    after_type = fields[parser.peek(fields) :]
    return _Element(*parser.parse(after_type)).contents if after_type else b""


def _octets(encoded: bytes) -> bytes:
    """BER may cut them into chunks. asn1crypto joins only some forms of that, and takes quadratic time."""
    element = _Element(*parser.parse(encoded))
    return b"".join(map(bytes, _Chunks(contents=element.contents))) if element.is_constructed else element.contents
