"""One reviewer's draft of a record, which several tabs may write and which may outlast the revision it was made on."""

from collections.abc import Collection, Iterator
from typing import Any

from pagemill.pipeline.doctypes.registry import schema_of
from pagemill.pipeline.review.correcting import ROW, rows_of
from pagemill.pipeline.review.describing import columns_of
from pagemill.pipeline.review.request import NOTE, Draft, ReviewRequest
from pagemill.pipeline.store.transaction import Transaction
from pagemill.pipeline.types.document import DocumentKey


class KeptDraft:
    """That of the reviewer `by` in the catalog."""

    def __init__(self, tx: Transaction, document: DocumentKey, by: str) -> None:
        self._reviews = tx.reviews
        self._document = document
        self._by = by

    def find(self) -> Draft | None:
        body = self._reviews.drafts.find(self._document, self._by)
        return Draft(**body) if body else None

    def put(self, draft: Draft) -> None:
        """One in which nothing was ever changed is not kept."""
        if draft.times:
            self._reviews.drafts.put(self._document, self._by, draft.model_dump(mode="json"))
        else:
            self._reviews.drafts.discard(self._document, self._by)

    def merged_with(self, sent: Draft) -> Draft:
        """For each field the later change stands, so the order in which drafts arrive does not matter."""
        kept = self.find()
        if kept is None:
            return sent
        older, newer = sorted([kept, sent], key=lambda draft: draft.expected_revision)
        later = {name: time for name, time in older.times.items() if time > newer.times.get(name, -1)}
        if not later:
            return newer
        # On the older revision, so that whatever has happened since is still a conflict.
        rest = self.moved(newer.only(set(newer.names) - set(later)), older.expected_revision)
        taken = older.only(later)
        merged = {
            "corrections": rest.corrections | taken.corrections,
            "confirmed": rest.confirmed + taken.confirmed,
            "waived": rest.waived | taken.waived,
            "note": older.note if NOTE in later else newer.note,
            "changed_at": newer.changed_at | later,
        }
        return rest.model_copy(update=merged)

    def hand_back(self, edits: Draft) -> None:
        """Those of a decision that was undone, beside what has been typed since."""
        if kept := self.find():
            self.put(self.moved(kept, edits.expected_revision))
        self.put(self.merged_with(edits))

    def settle(self, request: ReviewRequest, revision: int) -> None:
        """After a decision on this revision. A change that it did not deal with stays, such as a half-typed value."""
        kept = self.find()
        if kept is None:
            return
        left = {name: kept.changed_at[name] for name in kept.names if name in kept.changed_at.keys() - request.names}
        rest = kept.only(left).model_copy(update={"note": "", "changed_at": left})
        self.put(self.moved(rest, revision + 1) if rest.expected_revision == revision else rest)

    def moved(self, draft: Draft, revision: int) -> Draft:
        """The same edits, as if made on another revision, whose lists may have other rows."""
        before = self._reviews.revision(self._document, draft.expected_revision)
        after = self._reviews.revision(self._document, revision)
        if before is None or after is None:
            return draft
        corrections = dict(draft.corrections)
        for name in corrections.keys() & before.record.fields.keys() & after.record.fields.keys():
            items = corrections[name].value
            old_rows, new_rows = rows_of(before.record.fields[name]), rows_of(after.record.fields[name])
            if isinstance(items, list) and old_rows != new_rows:
                columns = columns_of(schema_of(after.record), name)
                value = list(_renumbered(items, old_rows, new_rows, columns))
                corrections[name] = corrections[name].model_copy(update={"value": value})
        return draft.model_copy(update={"expected_revision": revision, "corrections": corrections})


def _renumbered(items: list[Any], old_rows: list[Any], new_rows: list[Any], columns: Collection[str]) -> Iterator[Any]:
    """A row is known again by its evidence. Its item gets the cells in which it has changed, as they were."""
    free = dict(enumerate(new_rows))
    for item in items:
        if not isinstance(item, dict) or item.get(ROW) not in range(len(old_rows)):
            yield item
            continue
        old = old_rows[int(item[ROW])]
        same = [index for index, row in free.items() if row == old]
        alike = [index for index, row in free.items() if row["evidence"] == old["evidence"]]
        index = next(iter(same + alike), None)
        new = {} if index is None else free.pop(index)
        cells = {key: old.get(key) for key in [*columns, "evidence"] if old.get(key) != new.get(key)}
        yield cells | item | {ROW: index}
