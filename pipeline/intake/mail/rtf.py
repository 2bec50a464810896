"""A mail's rich text as HTML. Outlook keeps even an HTML mail as RTF, with the tags hidden inside ([MS-OXRTFEX]).

Not RTFDE 0.1, which reads only such hidden HTML, takes 0.3 s for 30 kB, and brings 10 packages.
"""

import html
import re
from dataclasses import dataclass, replace

import compressed_rtf

from pagemill.pipeline.intake.mail.charsets import charset_of, decoded

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})? ?|(?P<hex>(?:\\'[0-9a-fA-F]{2})+)|\\(?P<symbol>[\s\S])"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n\0]+)"
)
_FONT = re.compile(rb"\\f(\d+)[^;{}]{0,40}?\\fcharset(\d+)")
_FONT_CODE_PAGES = {0: 1252, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 204: 1251, 238: 1250}
_NO_TEXT = frozenset("* colortbl fldinst fonttbl info listtable nonesttables objdata pict stylesheet".split())
_HIDING = frozenset({"deleted", "htmlrtf", "strike", "v"})
_CHARACTERS = {
    "\\": "\\",
    "{": "{",
    "}": "}",
    "~": "\xa0",
    "_": "-",
    "bullet": "•",
    "emdash": "—",
    "endash": "–",
    "ldblquote": "“",
    "line": "\n",
    "lquote": "‘",
    "nestcell": "\t",
    "nestrow": "\n",
    "par": "\n",
    "rdblquote": "”",
    "rquote": "’",
    "tab": "\t",
}


def as_html(compressed: bytes) -> str:
    """Empty if it has no text."""
    if not compressed:
        return ""
    try:
        rtf = compressed_rtf.decompress(compressed)
    except Exception as error:  # the library raises nothing narrower
        raise ValueError(f"its rich text cannot be unpacked: {error}") from error
    return _Reader(rtf).html()


@dataclass
class _Group:
    """The formatting that is in force until the closing brace."""

    font: int = 0
    fallback_length: int = 1  # of what follows a Unicode character, for readers that know none
    has_text: bool = True
    is_tag: bool = False
    hidden_by: frozenset[str] = frozenset()


class _Reader:
    def __init__(self, rtf: bytes) -> None:
        self._rtf = rtf
        self._offset = 0
        self._fonts = {int(font): _FONT_CODE_PAGES.get(int(charset)) for font, charset in _FONT.findall(rtf)}
        self._code_page = 1252
        self._groups = [_Group()]
        self._to_skip = 0
        self._holds_html = False
        self._is_in_table = False
        self._run: list[str] = []
        self._cells: list[str] = []
        self._blocks: list[str] = []

    def html(self) -> str:
        while token := _TOKEN.search(self._rtf, self._offset):
            self._offset = token.end()
            self._read(token)
        self._end_row()
        self._end_paragraph()
        page = "".join(self._blocks).replace("</table><table>", "")
        if not re.sub(r"<[^<>]*>", "", page).strip():
            return ""
        return page.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins the halves of an emoji

    def _read(self, token: re.Match[bytes]) -> None:
        if token["brace"]:
            self._to_skip = 0
            if token["brace"] == b"{":
                self._groups.append(replace(self._groups[-1]))
            elif len(self._groups) > 1:
                self._groups.pop()
        elif token["text"]:
            self._write_bytes(token["text"])
        elif token["hex"]:
            self._write_bytes(bytes.fromhex(token["hex"].replace(b"\\'", b"").decode()))
        else:
            word = (token["word"] or token["symbol"]).decode("latin-1")
            self._control_word("par" if word in "\r\n" else word, int(token["number"] or 1))

    def _control_word(self, word: str, number: int) -> None:
        group = self._groups[-1]
        match word:
            case "ansicpg":
                self._code_page = number
            case "fromhtml":
                self._holds_html = True
            case "htmltag":
                self._groups[-1] = _Group(fallback_length=group.fallback_length, is_tag=True)
            case "f" | "deff":
                group.font = number
            case "uc":
                group.fallback_length = max(number, 0)
            case "u":
                self._write(chr(number % 0x10000))
                self._to_skip = group.fallback_length
            case "bin":
                self._offset += max(number, 0)
            case "plain":
                group.hidden_by &= {"htmlrtf"}
            case _ if word in _HIDING:
                group.hidden_by = group.hidden_by | {word} if number else group.hidden_by - {word}
            case _ if word in _NO_TEXT:
                group.has_text = False
            case _ if self._holds_html:
                self._write(_CHARACTERS.get(word, ""))
            case _ if group.has_text:
                self._lay_out(word)

    def _lay_out(self, word: str) -> None:
        """Plain rich text has its own paragraphs and tables."""
        match word:
            case "intbl" | "pard":
                self._is_in_table = word == "intbl"
            case "cell":
                self._cells.append(self._take_run())
            case "row":
                self._end_row()
            case "par" if not self._is_in_table:
                self._end_paragraph()
            case _:
                self._write(_CHARACTERS.get(word, ""))

    def _write_bytes(self, content: bytes) -> None:
        kept = content[self._to_skip :]
        self._to_skip = max(self._to_skip - len(content), 0)
        group = self._groups[-1]
        of_font = None if group.is_tag else self._fonts.get(group.font)
        self._write(decoded(kept, charset_of(of_font or self._code_page)))

    def _write(self, text: str) -> None:
        group = self._groups[-1]
        if group.has_text and not group.hidden_by:
            self._run.append(text if group.is_tag else html.escape(text))

    def _take_run(self) -> str:
        run = "".join(self._run)
        self._run = []
        return run

    def _end_paragraph(self) -> None:
        run = self._take_run()
        self._blocks.append(run if self._holds_html else f'<div style="white-space: pre-wrap">{run or " "}</div>')

    def _end_row(self) -> None:
        if self._cells:
            cells = "".join(
                f'<td style="white-space: pre-wrap; padding-right: 2em">{cell}</td>' for cell in self._cells
            )
            self._blocks.append(f"<table><tr>{cells}</tr></table>")
            self._cells = []
