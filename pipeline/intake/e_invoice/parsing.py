"""The one way from XML to an e-invoice, whether it came alone or inside a PDF."""

import re
from collections.abc import Mapping
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder

from lxml import etree

from pagemill.pipeline.intake.e_invoice.cii import cii_invoice
from pagemill.pipeline.intake.e_invoice.elements import QUOTED_LENGTH
from pagemill.pipeline.intake.e_invoice.model import EInvoice
from pagemill.pipeline.intake.e_invoice.ubl import ubl_invoice
from pagemill.pipeline.types.errors import UnreadableError

MOST_TAGS = 2_000_000
MOST_CHARACTERS = 3_000_000  # of text, without embedded files
_ENVELOPE = "StandardBusinessDocument"
_ENVELOPE_HEADER = "StandardBusinessDocumentHeader"
_CII_ROOTS = ("CrossIndustryInvoice", "CrossIndustryDocument")  # the second is ZUGFeRD 1's
# Many other formats call their root "Invoice" too.
_UBL_ROOT = re.compile(r"\{urn:oasis:names:specification:ubl:schema:xsd:(Invoice|CreditNote)-2\}\1")
# .NET programs declare UTF-16 and write UTF-8. A declaration that can be read as ASCII is not in UTF-16.
_CALLED_UTF_16 = re.compile(rb"(?i)(?:\xef\xbb\xbf)?<\?xml[^>]{,80}utf-16")


def parse(xml: bytes) -> EInvoice:
    root = _tree(xml)
    _check_length(root)
    if root.tag == _ENVELOPE:
        root = _enclosed(root)
    if root.tag in _CII_ROOTS:
        return cii_invoice(root)
    if ubl := _UBL_ROOT.fullmatch(root.tag):
        return ubl_invoice(root, kind=ubl[1])
    message = f"The XML is no e-invoice in UBL or CII: its root is another format's <{root.tag[:QUOTED_LENGTH]}>."
    raise UnreadableError("unsupported_format", message)


class _Builder:
    """Drops namespaces, which differ between versions. It stops at a DTD, before any entity is declared."""

    def __init__(self) -> None:
        self._tree = TreeBuilder()
        self.data = self._tree.data
        self.end = self._tree.end
        self.close = self._tree.close

    def doctype(self, *_: str | None) -> NoReturn:
        raise UnreadableError("unsupported_format", "The XML has a DTD, which no e-invoice has. It was not read.")

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = tag if _UBL_ROOT.fullmatch(tag) else tag.rpartition("}")[2]
        self._tree.start(name, dict(attributes))


def _tree(xml: bytes) -> Element:
    if xml.count(b"<") > MOST_TAGS:
        raise UnreadableError("too_large", f"The XML has more than {MOST_TAGS:,} tags.")
    encoding = "utf-8" if _CALLED_UTF_16.match(xml) else None
    parser = etree.XMLParser(target=_Builder(), encoding=encoding, huge_tree=True)  # an attachment is one long text
    try:
        return etree.fromstring(xml.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UnreadableError("damaged_file", f"The XML is malformed: {error.msg}") from error


def _check_length(root: Element) -> None:
    texts = (element.text or "" for element in root.iter() if not element.tag.endswith("BinaryObject"))
    if sum(len(text.strip()) for text in texts) > MOST_CHARACTERS:
        raise UnreadableError("too_large", f"The XML has more than {MOST_CHARACTERS:,} characters of text.")


def _enclosed(envelope: Element) -> Element:
    documents = [element for element in envelope if element.tag != _ENVELOPE_HEADER]
    if len(documents) != 1:
        raise UnreadableError("unsupported_format", f"The XML envelope holds {len(documents)} documents, and not one.")
    return documents[0]
