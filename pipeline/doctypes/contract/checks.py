"""Checks across a contract's fields. They flag, and never change a value."""

from collections.abc import Iterator
from datetime import date

from pagemill.pipeline.doctypes.contract.derived import start_name
from pagemill.pipeline.text.durations import counts_working_days, days_in, shifted
from pagemill.pipeline.types.record import Fields, Issue, issues_for

LEEWAY_DAYS = 31  # terms often run to the end of a month


def contract_issues(fields: Fields) -> Iterator[Issue]:
    """Any of the fields that a failed check compares may be the wrong one, so each gets an issue."""
    values = {
        name: field.value
        for name, field in fields.items()
        if isinstance(field.value, str) and not counts_working_days(field.value)
    }
    start_field = start_name(fields)
    start = values.get(start_field)
    end = values.get("expiration_date")
    term = values.get("term")
    if start and end and end <= start:
        message = f"It ends on {end}, but starts on {start}."
        yield from issues_for(["expiration_date", start_field], "ends_before_start", message)
    elif start and end and term:
        expected = shifted(start, term)
        if abs((date.fromisoformat(end) - date.fromisoformat(expected)).days) > LEEWAY_DAYS:
            message = f"A term of {term} from {start} ends on {expected}, not on {end}."
            yield from issues_for(["expiration_date", start_field, "term"], "term_mismatch", message)
    notice = values.get("renewal_notice")
    period = values.get("renewal_term")
    if notice and period and min(days_in(notice)) > max(days_in(period)):
        message = f"The notice, {notice}, is longer than a renewal, {period}."
        yield from issues_for(["renewal_notice", "renewal_term"], "notice_exceeds_renewal", message)
    if fields["signed"].value is False:
        yield Issue(code="draft", field="signed", message="The document is marked as a draft.")
