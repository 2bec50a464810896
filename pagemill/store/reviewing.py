"""What a reviewer does with a `pagemill.Store`."""

import getpass
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pagemill.pipeline.store.catalog import Catalog
from pagemill.pipeline.types.document import Document
from pagemill.pipeline.types.record import Record
from pagemill.pipeline.types.settings import Settings
from pagemill.pipeline.types.user_files import validated

if TYPE_CHECKING:
    from pagemill.pipeline.review.checking import Check
    from pagemill.pipeline.review.desk import Desk
    from pagemill.pipeline.review.opening import UnderReview
    from pagemill.pipeline.review.queue import Claim, ReviewQueue


class ReviewMethods:
    def __init__(self, catalog: Catalog, settings: Settings, reviewer: str | None) -> None:
        self._catalog = catalog
        self._settings = settings
        self._reviewer = reviewer

    def review_queue(self, *, limit: int = 50, offset: int = 0) -> "ReviewQueue":
        """What waits for review, the most pressing first."""
        from pagemill.pipeline.review.queue import review_queue

        return review_queue(self._desk, limit, offset)

    def next_review(self, *, skipped: Sequence[str] = ()) -> "UnderReview | None":
        """Claim and open the first record that nobody else has."""
        from pagemill.pipeline.review import opening, queue

        ids = [self._catalog.find(document).document_id for document in skipped]
        document = queue.claim_next(self._desk, ids).document
        return opening.open_record(self._desk, document) if document else None

    def open_review(self, document: str) -> "UnderReview":
        """A record with the fields to look at, how each is edited, and the reviewer's draft."""
        from pagemill.pipeline.review.opening import open_record

        return open_record(self._desk, self._catalog.find(document))

    def claim(self, document: str, *, take_over: bool = False) -> "Claim":
        """Take or renew the claim on a record. If another reviewer holds it, theirs is returned."""
        from pagemill.pipeline.review.queue import claim

        return claim(self._desk, self._catalog.find(document), take_over)

    def release(self, document: str) -> None:
        from pagemill.pipeline.review.queue import release

        release(self._desk, self._catalog.find(document))

    def save_draft(self, document: str, **edits: Any) -> None:
        from pagemill.pipeline.review.opening import save_draft
        from pagemill.pipeline.review.request import Draft

        found = self._catalog.find(document)
        save_draft(self._desk, found, validated(Draft, self._at_revision(found, edits), "The draft"))

    def check_review(self, document: str, **edits: Any) -> "Check":
        """What accepting with these edits would do. It changes nothing."""
        from pagemill.pipeline.review.checking import check
        from pagemill.pipeline.review.request import Edits

        found = self._catalog.find(document)
        return check(self._desk, found, validated(Edits, self._at_revision(found, edits), "The review"))

    def review(self, document: str, decision: str = "accept", **edits: Any) -> Record:
        """Correct and decide, with the keys that HTTP takes. Returns the new revision, which may still need review."""
        from pagemill.pipeline.review.request import ReviewRequest
        from pagemill.pipeline.review.reviewing import review

        found = self._catalog.find(document)
        request = {"decision": decision, "merge": True, **self._at_revision(found, edits)}
        return review(self._desk, found, validated(ReviewRequest, request, "The review"))

    def undo_review(self, document: str, *, expected_revision: int | None = None) -> Record:
        """Undo the last decision, with its corrections."""
        from pagemill.pipeline.review.reviewing import undo

        found = self._catalog.find(document)
        return undo(self._desk, found, self._revision(found, expected_revision))

    def split(self, document: str, starts: Sequence[int], *, expected_revision: int | None = None) -> list[Record]:
        """Cut its file so that a document begins on each of these pages. With none, the file is one document."""
        from pagemill.pipeline.review.redoing import file_of, split

        file = file_of(self._desk, self._catalog.find(document))
        return split(self._desk, file, starts, self._revision(file, expected_revision))

    def give_kind(self, document: str, kind: str | Path, *, expected_revision: int | None = None) -> Record:
        """Extract it again as this kind, which is what `schema=` takes."""
        from pagemill.pipeline.doctypes.own.schema_files import load_schema
        from pagemill.pipeline.review.redoing import give_kind

        found = self._catalog.find(document)
        schema = load_schema(kind, self._settings.policy)
        return give_kind(self._desk, found, schema, self._revision(found, expected_revision))

    @cached_property
    def _desk(self) -> "Desk":
        from pagemill.pipeline.intake.vendor_list import read_vendors
        from pagemill.pipeline.review.desk import Desk

        path = self._settings.tenant(self._catalog.tenant).vendors
        vendors = read_vendors(path) if path else None
        return Desk(self._catalog, self._reviewer or getpass.getuser(), self._settings, vendors)

    def _revision(self, document: Document, expected: int | None) -> int:
        """The current one, unless the caller names that which they saw."""
        return self._catalog.record(document).revision if expected is None else expected

    def _at_revision(self, document: Document, edits: dict[str, Any]) -> dict[str, Any]:
        return edits | {"expected_revision": self._revision(document, edits.get("expected_revision"))}
