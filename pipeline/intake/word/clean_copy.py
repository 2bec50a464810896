"""Reduce a part of a Word file to the text that stands: changes accepted, and struck and hidden text taken out."""

from lxml import etree

from pagemill.pipeline.intake.word.markup import W, remove, select, text_element, text_run, value_of
from pagemill.pipeline.intake.word.package import Element
from pagemill.pipeline.intake.word.styles import Styles

_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_WRAPPERS = ("ins", "moveTo", "sdt", "sdtContent", "smartTag", "customXml", "hyperlink", "dir", "bdo")
_WRAPPER_PROPERTIES = ("sdtPr", "sdtEndPr", "smartTagPr", "customXmlPr")
_EARLIER_PROPERTIES = ("rPrChange", "pPrChange", "sectPrChange", "tblPrChange", "trPrChange", "tcPrChange")


def clean(root: Element, styles: Styles) -> None:
    etree.strip_elements(root, *(W + name for name in _WRAPPER_PROPERTIES + _EARLIER_PROPERTIES))
    etree.strip_tags(root, *(W + name for name in _WRAPPERS))
    _remove_deleted(root)
    _freeze_fields(root)
    for paragraph in list(root.iter(W + "p")):
        _remove_void(paragraph, styles)
    _set_apart(root)


def _remove_deleted(root: Element) -> None:
    for path in (
        ".//w:tr[w:trPr/w:del] | .//w:tc[w:tcPr/w:cellDel]",
        ".//w:tbl[not(w:tr)]",
        ".//w:del[not(parent::w:rPr)] | .//w:moveFrom[not(parent::w:rPr)]",
        ".//w:drawing[*/*[local-name()='docPr'][@hidden='1' or @hidden='true']]",
    ):
        for element in select(root, path):
            remove(element)


def _freeze_fields(root: Element) -> None:
    """Leave each field's stored result as plain text. Worked out anew, a DATE field would give today's date."""
    for simple in root.iter(W + "fldSimple"):
        if not _counts_pages(simple.get(W + "instr", "")):
            simple.tag = "frozen"
    etree.strip_tags(root, "frozen")

    open_fields: list[_Field] = []
    for element in select(root, ".//w:r/*[not(self::w:rPr)]"):
        step = element.get(W + "fldCharType")
        if step == "begin":
            open_fields.append(_Field(element))
        elif step == "end" and open_fields:
            ended = open_fields.pop()
            ended.code.append(element)
            ended.freeze(is_shown=all(outer.has_result for outer in open_fields))
        elif step == "separate" and open_fields:
            open_fields[-1].code.append(element)
            open_fields[-1].has_result = True
        elif unfinished := [field for field in open_fields if not field.has_result]:
            unfinished[-1].code.append(element)


class _Field:
    """`code` is all but its result: its marks, its instruction, and the results of fields within that."""

    def __init__(self, begin: Element) -> None:
        self.code = [begin]
        self.has_result = False

    def freeze(self, is_shown: bool) -> None:
        instruction = "".join(element.text or "" for element in self.code if element.tag == W + "instrText")
        if is_shown and _counts_pages(instruction):
            return
        if is_shown and not self.has_result and (choice := _form_choice(self.code[0])):
            self.code[0].addprevious(text_element(choice))
        for element in self.code:
            remove(element)


def _counts_pages(instruction: str) -> bool:
    return instruction.strip().partition(" ")[0].upper() in _PAGE_FIELDS


def _form_choice(begin: Element) -> str | None:
    """Drop-down lists and check boxes store no result."""
    for listed in select(begin, "w:ffData/w:ddList"):
        entries = {str(index): entry for index, entry in enumerate(listed.findall(W + "listEntry"))}
        chosen = entries.get(value_of(listed, "w:result") or value_of(listed, "w:default") or "0")
        return None if chosen is None else chosen.get(W + "val")
    for box in select(begin, "w:ffData/w:checkBox"):
        states = select(box, "w:checked") or select(box, "w:default")
        return "[x]" if states and states[0].get(W + "val") not in ("0", "false", "off") else "[ ]"
    return None


def _remove_void(paragraph: Element, styles: Styles) -> None:
    around = styles.around(paragraph)
    for run in select(paragraph, "w:r | w:fldSimple/w:r"):
        if styles.is_void(run.find(W + "rPr"), around):
            remove(run)

    # Without its mark, a paragraph runs on into the next one and takes no clause number of its own.
    mark, following = paragraph.find(f"{W}pPr/{W}rPr"), next(paragraph.itersiblings(W + "p", W + "tbl"), None)
    has_mark = not select(paragraph, "w:pPr/w:rPr/w:del | w:pPr/w:rPr/w:moveFrom")
    if following is None or following.tag != W + "p" or select(paragraph, "w:pPr/w:sectPr"):
        return
    is_empty = paragraph.find(W + "r") is None
    if not has_mark or (is_empty and styles.is_on("vanish", mark, around)):
        start = len(following.findall(W + "pPr"))
        following[start:start] = select(paragraph, "*[not(self::w:pPr)]")
        remove(paragraph)


def _set_apart(root: Element) -> None:
    """A footnote's number would otherwise become the last digit of the amount before it."""
    for run in select(root, ".//w:r[w:footnoteReference or w:endnoteReference or w:pict//w:txbxContent]"):
        run.addprevious(text_run(" "))
