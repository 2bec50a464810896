"""Find, make and remove WordprocessingML elements."""

from lxml import etree

from pagemill.pipeline.intake.word.package import NAMESPACE, Element

W = f"{{{NAMESPACE}}}"


def value_of(element: Element, path: str) -> str | None:
    found = element.find(path, {"w": NAMESPACE})
    return None if found is None else found.get(W + "val")


def switch(properties: Element | None, name: str) -> bool | None:
    """None where the properties leave it to a style."""
    found = None if properties is None else properties.find(W + name)
    return None if found is None else is_switched_on(found)


def is_switched_on(element: Element) -> bool:
    return element.get(W + "val") not in ("0", "false", "off")


def select(element: Element, path: str) -> list[Element]:
    return element.xpath(path, namespaces={"w": NAMESPACE})


def remove(element: Element) -> None:
    parent = element.getparent()
    if parent is not None:
        parent.remove(element)


def add_bookmark(paragraph: Element, name: str) -> None:
    """dxpdf makes it a named destination in the PDF."""
    etree.SubElement(paragraph, W + "bookmarkStart", {W + "id": "0", W + "name": name})
    etree.SubElement(paragraph, W + "bookmarkEnd", {W + "id": "0"})


def text_element(text: str) -> Element:
    element = etree.Element(W + "t", {"{http://www.w3.org/XML/1998/namespace}space": "preserve"})
    element.text = text
    return element


def text_run(text: str) -> Element:
    run = etree.Element(W + "r")
    run.append(text_element(text))
    return run
