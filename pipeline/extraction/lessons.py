"""What a tenant's reviewers have corrected, kept so that its later documents are read better."""

from collections.abc import Sequence
from typing import NamedTuple

MOST_EXAMPLES = 3


class Spot(NamedTuple):
    """Where a value stands: the last words of its label, and its place in shares of the page."""

    label: str
    across: float
    down: float

    def matches(self, other: "Spot") -> bool:
        """Totals move down the page with the number of lines, so a label counts for more than a height."""
        is_level = abs(self.down - other.down) < 0.02
        return abs(self.across - other.across) < 0.15 and (
            self.label == other.label != "" or (is_level and not self.label)
        )


class Lesson(NamedTuple):
    """`text` is the right value as it was printed. Only an invoice's lesson has a `vendor` and a `spot`."""

    field: str
    text: str
    vendor: str = ""
    spot: Spot | None = None


def examples_for(field: str, lessons: Sequence[Lesson]) -> list[str]:
    """`lessons` come oldest first."""
    return [lesson.text for lesson in lessons if lesson.field == field][-MOST_EXAMPLES:]
