"""Names and values as they are written for people."""

from pagemill.pipeline.text.durations import is_duration, span_of


def spaced(name: str) -> str:
    """Of a field, or of one of its codes."""
    return name.replace("_", " ")


def in_words(value: str) -> str:
    """An ISO duration is spelt out. Any other text stays."""
    if not is_duration(value):
        return value
    span = span_of(value)
    counts = {"year": span.years, "month": span.months, "day": span.days}
    words = [f"{count} {unit}" if count == 1 else f"{count} {unit}s" for unit, count in counts.items() if count]
    return " ".join(words) or "0 days"


def readings_in_words(readings: str | None) -> str | None:
    """Of durations with "or" between them, as a deadline has them."""
    return readings and " or ".join(map(in_words, readings.split(" or ")))
