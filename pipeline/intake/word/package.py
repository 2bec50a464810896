"""A Word file's parts, and the links between them."""

import io
import posixpath
import zipfile
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from pagemill.pipeline.intake.zip_members import chunks_of
from pagemill.pipeline.types.errors import UnreadableError

Element: TypeAlias = etree._Element
NAMESPACE = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_STRICT_NAMESPACE = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)


class Package:
    """Changes to the trees that `xml` gives are in what `zipped` returns."""

    def __init__(self, path: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            self._parts = {item.filename: b"".join(chunks_of(archive, item)) for item in archive.infolist()}
        self._trees: dict[str, Element] = {}

    def xml(self, name: str) -> Element:
        if name not in self._trees:
            root = etree.fromstring(self._parts[name].replace(_STRICT_NAMESPACE, NAMESPACE.encode()), _PARSER)
            if root.getroottree().docinfo.doctype:
                raise UnreadableError("damaged_file", f"The DOCX file's {name} has a DTD, which Word does not allow.")
            self._trees[name] = root
        return self._trees[name]

    def content(self, name: str) -> bytes:
        return self._parts[name]

    def linked(self, source: str, *kinds: str) -> dict[str, str]:
        """Names of the parts of these kinds that `source` links to, by link id. The package itself is ""."""
        folder = posixpath.dirname(source)
        found = {}
        for link in self._links(source):
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
            kind = link.get("Type", "").rpartition("/")[2]
            if kind in kinds and target in self._parts:
                found[link.get("Id", "")] = target
        return found

    def relink(self, source: str, link_id: str, name: str, content: bytes) -> None:
        """Adds a part, and points one of `source`'s links at it."""
        self._parts[name] = content
        for link in self._links(source):
            if link.get("Id") == link_id:
                link.set("Target", posixpath.relpath(f"/{name}", posixpath.dirname(f"/{source}")))

    def _links(self, source: str) -> list[Element]:
        folder, name = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return list(self.xml(listing)) if listing in self._parts else []

    def zipped(self) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name, part in self._parts.items():
                archive.writestr(name, etree.tostring(self._trees[name]) if name in self._trees else part)
        return content.getvalue()
