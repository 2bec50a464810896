"""A document as intake knows it, and as it is once its pages are read."""

import hashlib
from typing import NamedTuple

from pagemill.pipeline.types.page import Page


class DocumentKey(NamedTuple):
    document_id: str
    version: int


class Document(NamedTuple):
    """`sha256` is None for a file whose bytes could not be taken in, and `format` until it has been opened.

    `file_key` names its original and its pages in the store. The parts of a split file share their parent's.
    """

    document_id: str
    name: str
    sha256: str | None = None
    format: str | None = None
    page_count: int = 0
    version: int = 1
    file_key: str = ""
    first_page: int = 1
    parent_id: str | None = None

    @property
    def key(self) -> DocumentKey:
        return DocumentKey(self.document_id, self.version)

    @property
    def page_numbers(self) -> range:
        return range(self.first_page, self.first_page + self.page_count)

    def part(self, numbers: range) -> "Document":
        identity = document_id(self.document_id, f"{self.version} {numbers[0]}-{numbers[-1]}")
        return self._replace(
            document_id=identity, version=1, first_page=numbers[0], page_count=len(numbers), parent_id=self.document_id
        )


class ReadDocument(NamedTuple):
    document: Document
    pages: list[Page]


def document_id(tenant: str, identity: str) -> str:
    """The same bytes are the same document within a tenant, whichever job or machine sees them."""
    return hashlib.sha256(f"{tenant}\0{identity}".encode()).hexdigest()[:24]


def new_document(tenant: str, name: str, sha256: str) -> Document:
    key = document_id(tenant, sha256)
    return Document(key, name, sha256, file_key=key)
