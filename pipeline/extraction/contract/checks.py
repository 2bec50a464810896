"""Checks across a contract's fields. They flag, and never change a value."""

from collections.abc import Iterator
from datetime import date

from pagemill.pipeline.extraction.contract.derived import Fields, start_name
from pagemill.pipeline.record import Issue
from pagemill.pipeline.text.durations import days_in, shifted

LEEWAY_DAYS = 31  # terms often run to the end of a month


def contract_issues(fields: Fields) -> Iterator[Issue]:
    value = {name: str(field.value) for name, field in fields.items() if field.status == "found"}
    start, end, term = value.get(start_name(fields)), value.get("expiration_date"), value.get("term")
    if start and end and end <= start:
        yield Issue(
            code="ends_before_start", field="expiration_date", message=f"It ends on {end}, but starts on {start}."
        )
    elif start and end and term:
        expected = shifted(start, term)
        if abs((date.fromisoformat(end) - date.fromisoformat(expected)).days) > LEEWAY_DAYS:
            message = f"A term of {term} from {start} ends on {expected}, not on {end}."
            yield Issue(code="term_mismatch", field="expiration_date", message=message)
    notice, period = value.get("renewal_notice"), value.get("renewal_term")
    if notice and period and days_in(notice)[0] > days_in(period)[1]:
        message = f"The notice, {notice}, is longer than a renewal, {period}."
        yield Issue(code="notice_exceeds_renewal", field="renewal_notice", message=message)
    if fields["signed"].value is False:
        yield Issue(code="draft", field="signed", message="The document is marked as a draft.")
