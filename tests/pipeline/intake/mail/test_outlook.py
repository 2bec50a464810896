"""Outlook's two forms of one model: .msg files and winmail.dat."""

import io
import struct

import compressed_rtf
import pytest
from PIL import Image

from tests import outlook
from tests.outlook import (
    BODY,
    CODE_PAGE,
    CONTENT_ID,
    DATA,
    DISPLAY_NAME,
    FLAGS,
    HTML,
    INTERNET_CODE_PAGE,
    METHOD,
    NAME,
    RTF,
    SHORT_NAME,
    Ansi,
    Mail,
    attached,
)
from tests.pipeline.intake.mail.messages import OTHER_SCAN, SCAN, mail

WITH_SCAN = Mail({BODY: "See attached."}, [attached("a.png", SCAN)])


@pytest.fixture(params=[outlook.msg, outlook.winmail])
def saved(request):
    return request.param


def forwarding(inner, subject="Fwd"):
    return {DISPLAY_NAME: subject, METHOD: 5, DATA: inner}


def test_attachments_keep_their_bytes_and_their_long_names(unpacked, saved):
    name = "Rechnung März – 請求書 Nr. 2026-0001.png"
    attachments = [attached(name, SCAN) | {SHORT_NAME: "RECHNU~1.PNG"}, {SHORT_NAME: "B.PNG", DATA: OTHER_SCAN}]

    assert unpacked(saved(Mail(attachments=attachments))) == {name: SCAN, "B.PNG": OTHER_SCAN}


@pytest.mark.parametrize(
    ("properties", "charset", "name"),
    [
        ({}, "cp1252", "März €.png"),
        ({INTERNET_CODE_PAGE: 65001}, "cp1252", "März €.png"),
        ({INTERNET_CODE_PAGE: 28592}, "cp1250", "Śląsk.png"),
        ({CODE_PAGE: 1251, INTERNET_CODE_PAGE: 65001}, "cp1251", "Счёт.png"),
    ],
)
def test_names_in_an_ansi_store_follow_its_code_page(unpacked, saved, properties, charset, name):
    assert list(unpacked(saved(Mail(properties, [attached(Ansi(name.encode(charset) + b"\0"), SCAN)])))) == [name]


def test_each_embedded_mail_gives_its_attachments_or_else_its_text(unpacked, saved):
    inner = [forwarding(WITH_SCAN, "Invoice 1/2026"), forwarding(Mail({BODY: "Total 12.50"})), forwarding(Mail(), "")]
    members = unpacked(saved(Mail(attachments=inner)))

    assert list(members) == ["Invoice 1_2026.msg!a.png", "Fwd.msg!message.pdf", "forwarded.msg"]
    assert (members["Invoice 1_2026.msg!a.png"], members["forwarded.msg"]) == (SCAN, "empty_file")


def test_the_limits_hold_for_embedded_mail(unpacked, saved):
    deep = WITH_SCAN
    for _ in range(3):
        deep = Mail(attachments=[forwarding(deep)])
    large = Mail(attachments=[attached("a.png", SCAN * 200)])

    assert unpacked(saved(deep)) == "too_deep"
    assert unpacked(saved(Mail(attachments=[forwarding(WITH_SCAN)] * 6))) == "too_many_files"
    assert unpacked(saved(Mail(attachments=[forwarding(large)]))) == "too_large"


def test_only_the_small_pictures_that_the_text_shows_are_passed_over(unpacked, saved):
    attachments = [
        attached("flagged.png", SCAN) | {FLAGS: 4},
        attached("cited.png", SCAN) | {CONTENT_ID: "logo@1"},
        attached("receipt.png", SCAN) | {CONTENT_ID: "f_1"},
    ]

    assert list(unpacked(saved(Mail({HTML: b'<img src="cid:logo@1">'}, attachments)))) == ["receipt.png"]


@pytest.mark.parametrize(("method", "outcome"), [(2, "unreadable_file"), (7, "unreadable_file"), (1, b"")])
def test_an_attachment_without_bytes_does_not_vanish(unpacked, saved, method, outcome):
    assert unpacked(saved(Mail({BODY: "See the link."}, [{NAME: "a.pdf", METHOD: method}]))) == {"a.pdf": outcome}


def test_ole_objects_give_their_files_or_are_rejected(unpacked, saved):
    packaged = b"\2\0M\xe4rz.png\0C:\\a.png\0\0\0\3\0\2\0\0\0t\0" + struct.pack("<I", len(SCAN)) + SCAN + b"more"
    objects = {
        "Package": {"\1Ole10Native": struct.pack("<I", len(packaged)) + packaged},
        "Acrobat Document": {"CONTENTS": OTHER_SCAN},
        "Worksheet": {"Workbook": b"cells"},
    }
    attachments = [{DISPLAY_NAME: name, METHOD: 6, DATA: streams} for name, streams in objects.items()]

    assert unpacked(saved(Mail(attachments=attachments))) == {
        "März.png": SCAN,
        "Acrobat Document": OTHER_SCAN,
        "Worksheet": "unsupported_format",
    }


def test_a_pasted_bitmap_is_a_document_unless_it_is_a_logo(unpacked, saved):
    def pasted(name, picture):
        picture.save(bitmap := io.BytesIO(), "BMP")
        return {DISPLAY_NAME: name, METHOD: 6, DATA: {"CONTENTS": bitmap.getvalue()}}

    pictures = [pasted("logo", Image.new("RGB", (200, 100))), pasted("scan", Image.effect_noise((300, 300), 50))]

    assert {name: data[:4] for name, data in unpacked(saved(Mail({}, pictures))).items()} == {"scan": b"\x89PNG"}


NATIVE_RTF = (
    rb"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset238 Arial;}}{\*\generator Word;}"
    rb"\f0 Geb\'fchr <{\f1\'8c}> {\v 99}{\strike 98}\par"
    rb"\trowd\cellx1\cellx2\pard\intbl Lamp\cell 12,50 \u8364?\cell\row\pard Thanks\par}"
)
HTML_IN_RTF = (
    rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0\fcharset0 Arial;}}{\*\htmltag64 <p>}Geb\'fchr <\u346?>"
    rb"{\*\htmltag72 </p><table><tr><td>}\htmlrtf {\par 99\htmlrtf0 Lamp\htmlrtf }\htmlrtf0"
    rb"{\*\htmltag148 </td><td>&nbsp;}12,50 \'80{\*\htmltag156 </td></tr></table>}Thanks}"
)
TABLE = "<p>Gebühr &lt;Ś&gt;</p><table><tr><td>Lamp</td><td>&nbsp;12,50 €</td></tr></table>Thanks"
BODIES = {
    "plain": {BODY: "Gebühr <Ś>\r\nLamp 12,50 €\r\nThanks"},
    "HTML": {HTML: TABLE.encode("cp1250"), INTERNET_CODE_PAGE: 1250},
    "RTF": {RTF: compressed_rtf.compress(NATIVE_RTF)},
    "HTML in RTF": {RTF: compressed_rtf.compress(HTML_IN_RTF), BODY: "Lamp\r\n\r\n12,50"},
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_the_text_is_read_with_its_tables_in_any_form(rows, saved, body):
    assert rows(saved(Mail(body))) == ["Gebühr <Ś>", "Lamp 12,50 €", "Thanks"]


@pytest.mark.parametrize("missing", [600, 4000])
def test_a_file_that_is_cut_short_never_passes_for_a_smaller_one(unpacked, saved, missing):
    whole = Mail({BODY: "See attached."}, [attached("a.png", SCAN), attached("b.png", SCAN)])

    assert unpacked(saved(whole)[:-missing]) in ("damaged_file", "unsupported_format")


def test_the_older_attributes_of_winmail_dat_are_read(unpacked):
    code_page = outlook.attribute(1, 0x69007, struct.pack("<II", 1251, 0))
    title = outlook.attribute(2, 0x18010, "Счёт.png\0".encode("cp1251"))
    attachment = outlook.attribute(2, 0x69002, bytes(14)) + outlook.attribute(2, 0x6800F, SCAN) + title

    assert unpacked(outlook.winmail(Mail()) + code_page + attachment + b"\r\n") == {"Счёт.png": SCAN}


def test_what_winmail_dat_holds_belongs_to_the_mail_around_it(unpacked, rows):
    def around(inner, files=()):
        return mail("Plain text", {"winmail.dat": outlook.winmail(inner), **dict(files)})

    assert unpacked(around(WITH_SCAN, {"b.png": OTHER_SCAN})) == {"a.png": SCAN, "b.png": OTHER_SCAN}
    assert unpacked(around(Mail({BODY: "Rich text"}), {"b.png": OTHER_SCAN})) == {"b.png": OTHER_SCAN}
    assert rows(around(Mail({BODY: "Rich text"}))) == ["Rich text"]
    assert rows(around(Mail())) == ["Plain text"]


def test_a_damaged_winmail_dat_is_rejected_and_spoils_nothing_beside_it(unpacked):
    files = {"winmail.dat": outlook.winmail(WITH_SCAN)[:-100], "b.png": OTHER_SCAN}

    assert unpacked(mail(files=files)) == {"winmail.dat": "damaged_file", "b.png": OTHER_SCAN}
