"""Internet mail, as servers and mail programs leave it."""

import base64
import binascii

import pytest

from pagemill.pipeline.intake.formats import format_of
from tests.pipeline.intake.mail.messages import OTHER_SCAN, SCAN, entity, mail

MAIL = mail(files={"a.png": SCAN})
MBOX_LINE = b"From billing@example.com Mon Mar  2 09:00:00 2026\n"
STARTS = {
    "one long field": b"X-Microsoft-Antispam-Message-Info: " + b"A" * 90_000 + b"\n",
    "folded fields": (b"ARC-Seal: i=1;\n" + b"\tb=AbCd\n" * 200) * 50,
    "field that was not indented": b"X-Report: a\nb c d\nDKIM-Signature: v=1\n",
    "byte order mark": b"\xef\xbb\xbf",
    "blank line": b"\n",
    "mbox line": MBOX_LINE,
    "byte order mark and mbox line": b"\xef\xbb\xbf" + MBOX_LINE,
    "signature of a PDF": b"X-Scanned: %PDF-1.7\n" + b"X-Filler: a\n" * 200,
}


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_a_mail_is_read_whatever_stands_before_its_sender(unpacked, start, line_end):
    assert unpacked((start + MAIL).replace(b"\n", line_end)) == {"a.png": SCAN}


def test_other_text_with_colons_is_no_mail(unpacked):
    assert unpacked(b"Total: 12\nVAT: 2\n\nFrom: me\n") == "unsupported_format"


def test_markup_with_colons_is_no_mail(tmp_path):
    (path := tmp_path / "markup").write_bytes(b"<a:b\n c='d'>\nSubject: e\n</a:b>")

    assert format_of(path) == "xml"


def test_each_mail_in_a_mailbox_is_read(unpacked):
    second = mail("From now on, we bill monthly.", {"b.png": OTHER_SCAN})

    assert unpacked(MBOX_LINE + MAIL + b"\n" + MBOX_LINE + second) == {"1.eml!a.png": SCAN, "2.eml!b.png": OTHER_SCAN}


@pytest.mark.parametrize("media_type", [b"message/rfc822", b"message/global"])
@pytest.mark.parametrize(("encoding", "encode"), [(b"8bit", bytes), (b"base64", base64.encodebytes)])
def test_a_forwarded_mail_with_a_long_header_is_read_in_any_encoding(unpacked, media_type, encoding, encode):
    header = b"From: a@example.com\nContent-Type: %b\nContent-Transfer-Encoding: %b\n\n" % (media_type, encoding)

    assert unpacked(header + encode(STARTS["one long field"] + MAIL)) == {"forwarded.eml!a.png": SCAN}


def test_a_file_that_is_uuencoded_in_the_text_is_an_attachment(unpacked):
    lines = b"".join(binascii.b2a_uu(SCAN[at : at + 45], backtick=True) for at in range(0, len(SCAN), 45))

    assert unpacked(b"From: batch@example.com\n\nHello\nbegin 644 a.png\n" + lines + b"`\nend\n") == {"a.png": SCAN}


def test_an_attachment_needs_no_name(unpacked):
    message = entity()
    message.add_attachment("<Invoice/>", "xml", disposition="inline")

    assert list(unpacked(message.as_bytes())) == ["attachment.xml"]


@pytest.mark.parametrize(
    ("text", "names"), [("Total 12.50", ["banner.png", "message.pdf"]), ("Sent on 02.03.2026", ["banner.png"])]
)
def test_a_large_picture_in_the_text_does_not_hide_an_amount(unpacked, text, names):
    message = entity(f'<img src="cid:banner">{text}', subtype="html")
    message.add_related(SCAN * 10, "image", "png", cid="<banner>", disposition="inline", filename="banner.png")

    assert list(unpacked(message.as_bytes())) == names


@pytest.mark.parametrize(
    ("declared", "used"),
    [("windows-1252", "cp1252"), ("iso-8859-1", "cp1252"), ("unknown-8bit", "cp1252"), ("us-ascii", "utf-8")],
)
def test_the_text_is_decoded_once_even_if_its_charset_is_wrong(rows, declared, used):
    html = f'<meta http-equiv="Content-Type" content="text/html; charset={declared}">Gebühr 12,50 €'
    content = f"From: a@example.com\nContent-Type: text/html; charset={declared}\n\n{html}".encode(used)

    assert rows(content) == ["Gebühr 12,50 €"]


@pytest.mark.parametrize("width", [600, 900])
def test_a_table_that_is_wider_than_paper_keeps_its_amounts(rows, width):
    html = f'<table><tr><td width="{width - 100}">Lamp</td><td width="100" align="right">1.234,50</td></tr></table>'

    assert rows(mail(html, subtype="html")) == ["Lamp 1.234,50"]


def test_a_mail_that_is_cut_short_says_that_attachments_may_be_missing(unpacked):
    content = mail("Total 12.50, see attached.", {"a.png": SCAN})
    members = unpacked(content[: content.index(b"see attached")])

    assert (list(members), members["rest of the mail"]) == (["rest of the mail", "message.pdf"], "damaged_file")


def test_an_empty_mail_is_rejected_and_spoils_none_beside_it(unpacked):
    assert unpacked(mail("")) == "empty_file"
    assert unpacked(mail(files={"a.eml": mail(""), "b.png": SCAN})) == {"a.eml": "empty_file", "b.png": SCAN}
