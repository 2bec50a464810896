"""What a tenant's reviewers have corrected, kept so that its later documents are read better."""

from collections.abc import Sequence
from typing import Any, NamedTuple

MAX_EXAMPLES = 3
SAME_COLUMN = 0.15  # of the page's width
SAME_ROW = 0.02  # of its height


class Spot(NamedTuple):
    """Where a value stands: the last words of its label, and its place in shares of the page."""

    label: str
    across: float
    down: float

    def matches(self, other: "Spot") -> bool:
        """Totals move down the page with the number of lines, so a label counts for more than a height."""
        if abs(self.across - other.across) >= SAME_COLUMN:
            return False
        if self.label:
            return self.label == other.label
        return abs(self.down - other.down) < SAME_ROW


class Lesson(NamedTuple):
    """`text` is the right value as it was printed. Only an invoice's lesson has a `vendor` and a `spot`."""

    field: str
    text: str
    vendor: str = ""
    spot: Spot | None = None

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Lesson":
        field, text, vendor, spot = stored
        return cls(field, text, vendor, Spot(*spot) if spot else None)


def examples_for(field: str, lessons: Sequence[Lesson]) -> list[str]:
    """`lessons` come oldest first."""
    return [lesson.text for lesson in lessons if lesson.field == field][-MAX_EXAMPLES:]
