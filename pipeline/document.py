"""A document as intake knows it, and as it is once its pages are read."""

import hashlib
from typing import NamedTuple

from pagemill.pipeline.pages import Page


class Document(NamedTuple):
    """`sha256` is None for a file whose bytes could not be taken in, and `format` for any that was rejected."""

    document_id: str
    name: str
    sha256: str | None = None
    format: str | None = None
    page_count: int = 0
    version: int = 1


class ReadDocument(NamedTuple):
    document: Document
    pages: list[Page]


def document_id(tenant: str, identity: str) -> str:
    """The same bytes are the same document within a tenant, whichever job or machine sees them."""
    return hashlib.sha256(f"{tenant}\0{identity}".encode()).hexdigest()[:24]
