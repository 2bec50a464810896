"""Signed and encrypted mail, made by `cryptography`."""

import base64
from datetime import datetime

import pytest
from asn1crypto import core, parser, pem
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

from tests.outlook import DATA, MEDIA_TYPE, Mail, attached, msg, winmail
from tests.pipeline.intake.mail.messages import OTHER_SCAN, SCAN, entity, mail

KEY = rsa.generate_private_key(65537, 2048)
NAME = x509.Name.from_rfc4514_string("CN=Billing")
CERTIFICATE = x509.CertificateBuilder(NAME, NAME, KEY.public_key(), 1, datetime(2026, 1, 1), datetime(2036, 1, 1)).sign(
    KEY, hashes.SHA256()
)
ENTITY = entity(files={"a.png": SCAN}).as_bytes()
BINARY, DETACHED = pkcs7.PKCS7Options.Binary, pkcs7.PKCS7Options.DetachedSignature


def signed(content, encoding=Encoding.DER, option=BINARY):
    builder = pkcs7.PKCS7SignatureBuilder().set_data(content).add_signer(CERTIFICATE, KEY, hashes.SHA256())
    return builder.sign(encoding, [option])


def clear_signed(content):
    return signed(content, Encoding.SMIME, DETACHED)


def enciphered(content):
    return pkcs7.PKCS7EnvelopeBuilder().set_data(content).add_recipient(CERTIFICATE).encrypt(Encoding.DER, [BINARY])


def in_chunks(content, has_lengths):
    """Signed data in BER, as programs write it that sign a stream. It has no signer, since none is looked at."""

    def constructed(first_byte, *children):
        inner = b"".join(children)
        if has_lengths:
            return bytes([first_byte, 0x84]) + len(inner).to_bytes(4) + inner
        return bytes([first_byte, 0x80]) + inner + b"\0\0"

    def typed(number, value):
        return constructed(0x30, core.ObjectIdentifier(f"1.2.840.113549.1.7.{number}").dump(), constructed(0xA0, value))

    chunks = [parser.emit(0, 0, 4, content[at : at + 1000]) for at in range(0, len(content), 1000)]
    return typed(2, constructed(0x30, b"\2\1\1", b"\x31\0", typed(1, constructed(0x24, *chunks)), b"\x31\0"))


def opaque(cms):
    header = b"From: a@example.com\nContent-Type: application/pkcs7-mime; name=smime.p7m\n"
    return header + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(cms)


def as_outlook_keeps(content, media_type):
    return Mail(attachments=[{DATA: content, MEDIA_TYPE: media_type}])


FORMS = {
    "clear": clear_signed,
    "opaque": lambda content: opaque(signed(content)),
    "BER": lambda content: opaque(in_chunks(content, has_lengths=False)),
    "BER with lengths": lambda content: opaque(in_chunks(content, has_lengths=True)),
    "twice": lambda content: opaque(signed(clear_signed(content))),
    "smime.p7m alone": signed,
    "clear in msg": lambda content: msg(as_outlook_keeps(clear_signed(content), "multipart/signed")),
    "opaque in msg": lambda content: msg(as_outlook_keeps(signed(content), "application/pkcs7-mime")),
    "clear in winmail": lambda content: winmail(as_outlook_keeps(clear_signed(content), "multipart/signed")),
}


@pytest.mark.parametrize("sign", FORMS.values(), ids=FORMS)
def test_a_signed_mail_gives_its_attachments_or_else_its_text(unpacked, rows, sign):
    assert unpacked(sign(ENTITY)) == {"a.png": SCAN}
    assert rows(sign(entity("Gebühr 12,50 €").as_bytes())) == ["Gebühr 12,50 €"]


def test_a_signed_file_gives_the_file_inside(unpacked):
    assert unpacked(signed(SCAN), "a.png.p7m") == {"a.png": SCAN}
    assert unpacked(pem.armor("PKCS7", signed(SCAN)), "a.png.P7M") == {"a.png": SCAN}
    assert unpacked(mail(files={"a.png.p7m": signed(SCAN)})) == {"a.png": SCAN}
    assert unpacked(mail(files={"a.png.p7m": signed(SCAN), "b.png": OTHER_SCAN})) == {
        "a.png.p7m!a.png": SCAN,
        "b.png": OTHER_SCAN,
    }


def test_a_signature_is_known_by_its_bytes_and_not_by_its_label(unpacked):
    message = entity(files={"smime.p7s": signed(SCAN, option=DETACHED)})
    message.add_attachment(signed(SCAN), "application", "pkcs7-signature", filename="a.png.p7s")

    assert unpacked(message.as_bytes()) == {"a.png": SCAN}
    assert unpacked(signed(SCAN, option=DETACHED)) == "empty_file"


ENCRYPTED = {
    "S/MIME": opaque(enciphered(ENTITY)),
    "signed outside": opaque(signed(opaque(enciphered(ENTITY)))),
    "in msg": msg(as_outlook_keeps(enciphered(ENTITY), "application/pkcs7-mime")),
    "PGP/MIME": b"From: a@example.com\nContent-Type: multipart/encrypted; boundary=b\n\n--b\n\nVersion: 1\n--b--\n",
    "PGP in the text": mail("-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----"),
    "Purview": msg(Mail(attachments=[attached("message_v4.rpmsg", b"v\xe8\4`")])),
}


@pytest.mark.parametrize("content", ENCRYPTED.values(), ids=ENCRYPTED)
def test_encrypted_mail_is_rejected_as_such_and_spoils_none_beside_it(unpacked, content):
    assert unpacked(content) == "encrypted"
    assert unpacked(mail(files={"secret": content, "b.png": SCAN})) == {"secret": "encrypted", "b.png": SCAN}


def test_signed_data_that_is_cut_short_is_damaged(unpacked):
    assert unpacked(opaque(signed(ENTITY)[:3000])) == "damaged_file"
    assert unpacked(in_chunks(ENTITY, has_lengths=False)[:3000]) == "damaged_file"


def test_signatures_without_end_are_refused(unpacked):
    content = SCAN
    for _ in range(12):
        content = in_chunks(content, has_lengths=True)

    assert unpacked(content) == "too_deep"
