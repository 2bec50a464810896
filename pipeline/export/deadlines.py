"""Write a list of deadlines as JSON lines, a spreadsheet or a calendar."""

from typing import Any, BinaryIO, Literal

from pagemill.pipeline.export import spreadsheets
from pagemill.pipeline.export.calendars import write_calendar
from pagemill.pipeline.export.rows import write_jsonl
from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.wording import readings_in_words
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.terms import Deadline, Timeline

DeadlineFormat = Literal["ics", "jsonl", "csv", "xlsx"]
COLUMNS = [
    "name",
    "notice_deadline",
    "safe_date",
    "term_end",
    "state",
    "auto_renews",
    "parties",
    "title",
    "reason",
    "doubtful",
    "doubts",
    "notice",
    "notice_anchor",
    "renewal_term",
    "governing_law",
    "contract_value",
    "contract_value_currency",
    "status",
    "due",
    "document_id",
]


def write_deadlines(timeline: Timeline, format: DeadlineFormat, file: BinaryIO) -> None:
    match format:
        case "ics":
            write_calendar(timeline, file)
        case "jsonl":
            write_jsonl((line.model_dump() for line in timeline.items), file)
        case "csv":
            spreadsheets.write_csv(map(_row, timeline.items), COLUMNS, file)
        case "xlsx":
            rows = (("deadlines", _readable_row(line)) for line in timeline.items)
            spreadsheets.write_xlsx(rows, {"deadlines": COLUMNS}, file)
        case _:
            raise UsageError("bad_export", f"deadlines cannot be exported as {format}.")


def _row(line: Deadline) -> dict[str, Any]:
    row = dict(line, parties=" | ".join(line.parties), doubts=" ".join(line.doubts))
    if isinstance(money := line.contract_value, dict):
        row.update(contract_value=decimal_of(money), contract_value_currency=money["currency"])
    return row


def _readable_row(line: Deadline) -> dict[str, Any]:
    lengths = {"notice": readings_in_words(line.notice), "renewal_term": readings_in_words(line.renewal_term)}
    return _row(line) | lengths
