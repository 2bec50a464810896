"""Reduce a part of a Word file to the text that stands: changes accepted, and struck and hidden text taken out."""

from lxml import etree

from pagemill.pipeline.intake.word.markup import W, is_switched_on, remove, select, text_element, text_run, value_of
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
        _remove_void_runs(paragraph, styles)
        _merge_if_unmarked(paragraph, styles)
    _space_out_notes_and_boxes(root)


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
        mark_type = element.get(W + "fldCharType")
        if mark_type == "begin":
            open_fields.append(_Field(element))
        elif mark_type == "end" and open_fields:
            ended = open_fields.pop()
            ended.code.append(element)
            ended.freeze(is_shown=all(outer.has_result for outer in open_fields))
        elif mark_type == "separate" and open_fields:
            open_fields[-1].code.append(element)
            open_fields[-1].has_result = True
        else:
            unfinished = [field for field in open_fields if not field.has_result]
            if unfinished:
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
        begin = self.code[0]
        choice = _form_choice(begin) if is_shown and not self.has_result else None
        if choice:
            begin.addprevious(text_element(choice))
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
        return "[x]" if states and is_switched_on(states[0]) else "[ ]"
    return None


def _remove_void_runs(paragraph: Element, styles: Styles) -> None:
    outer_styles = styles.of_paragraph(paragraph)
    for run in select(paragraph, "w:r | w:fldSimple/w:r"):
        if styles.is_void(run.find(W + "rPr"), outer_styles):
            remove(run)


def _merge_if_unmarked(paragraph: Element, styles: Styles) -> None:
    """Without its mark, a paragraph runs on into the next one and takes no clause number of its own."""
    following = next(paragraph.itersiblings(W + "p", W + "tbl"), None)
    if following is None or following.tag != W + "p" or select(paragraph, "w:pPr/w:sectPr"):
        return
    is_mark_deleted = bool(select(paragraph, "w:pPr/w:rPr/w:del | w:pPr/w:rPr/w:moveFrom"))
    if is_mark_deleted or _is_empty_and_hidden(paragraph, styles):
        after_properties = len(following.findall(W + "pPr"))
        following[after_properties:after_properties] = select(paragraph, "*[not(self::w:pPr)]")
        remove(paragraph)


def _is_empty_and_hidden(paragraph: Element, styles: Styles) -> bool:
    if paragraph.find(W + "r") is not None:
        return False
    mark_properties = paragraph.find(f"{W}pPr/{W}rPr")
    return styles.is_on("vanish", mark_properties, styles.of_paragraph(paragraph))


def _space_out_notes_and_boxes(root: Element) -> None:
    """A footnote's number would otherwise become the last digit of the amount before it."""
    for run in select(root, ".//w:r[w:footnoteReference or w:endnoteReference or w:pict//w:txbxContent]"):
        run.addprevious(text_run(" "))
