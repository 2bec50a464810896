"""Turn a correction into a field: its value typed like any other, and its evidence found on the page."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation
from typing import Any

from pydantic import TypeAdapter, ValidationError

from pagemill.pipeline.extraction.field_spec import ValueSpec
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.review.describing import columns_of, main_key, parser_of
from pagemill.pipeline.review.locating import located, pointed
from pagemill.pipeline.review.parsing import Typed, exact_money, parsed
from pagemill.pipeline.review.request import Correction, Pointer, Pointers
from pagemill.pipeline.text.quantities import decimal_string
from pagemill.pipeline.types.record import Candidate, Evidence, Field, Frozen, Record

ROW = "@row"  # in an item, the index of the one that it changes
LONGEST_VALUE = 2000  # characters
Item = dict[str, Any]
_EMPTY = (None, "")
_POINTERS = TypeAdapter[list[Pointer]](Pointers)


class Problem(Frozen):
    """Why a correction cannot be taken. In a list, `row` counts the items that were sent, from 0."""

    field: str
    message: str
    row: int | None = None
    column: str | None = None

    def __str__(self) -> str:
        row = "" if self.row is None else f"row {self.row + 1}"
        return f"{', '.join(filter(None, [self.field, row, self.column]))}: {self.message}."


class CorrectionError(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Corrector:
    """For one field of the `record` that the reviewer was shown."""

    def __init__(self, source: Source, record: Record, schema: Schema, name: str) -> None:
        self._source = source
        self._record = record
        self._schema = schema
        self._name = name
        self._before = record.fields[name]
        self._readings: list[Field | Candidate] = [self._before, *self._before.candidates]
        self._columns = columns_of(schema, name)
        self._rows = rows_of(self._before)
        pieces = [piece for reading in self._readings for piece in reading.evidence]
        pieces += [Evidence(**piece) for row in self._rows for piece in row.get("evidence", ())]
        self._known = {(piece.span_id, piece.quotation): piece for piece in pieces}

    def field(self, correction: Correction, pointers: Sequence[Pointer]) -> Field:
        """Raises `CorrectionError`."""
        if correction.status == "ambiguous":
            reason = "A reviewer found it unclear."
            return Field(status="ambiguous", candidates=self._before.candidates, reason=reason, reviewed=True)
        if correction.status == "not_found":
            return Field(status="not_found", reviewed=True)
        with self._blaming():
            field = self._found(correction.value, self._evidence(pointers))
        return field.model_copy(update={"confidence": 1.0, "reviewed": True})

    def _found(self, given: Any, evidence: list[Evidence]) -> Field:
        printed = _quoted(evidence)
        given = printed if given in _EMPTY else given
        if given == "":
            raise ValueError("give a value, or evidence to take it from")
        if self._columns:
            return self._list(given if isinstance(given, list) else re.split(r"[|\n]", str(given)), evidence)
        spec = self._schema.fields[self._name]
        is_a_reading = any(reading.value == given for reading in self._readings)
        value = given if is_a_reading else self._typed(self._name, spec, given, printed)
        for reading in self._readings:
            if not evidence and reading.value == value and reading.evidence:
                return Field(status="found", value=value, text=reading.text, evidence=reading.evidence)
        evidence = evidence or located(self._source, spec, value, str(given))
        text = " ".join(piece.quotation for piece in evidence)
        reason = None if text else "A reviewer gave it, and it was not found in the text."
        return Field(status="found", value=value, text=text or None, evidence=evidence, reason=reason)

    def _list(self, given: list[Any], evidence: list[Evidence]) -> Field:
        first_key = main_key(self._schema, self._name) or next(iter(self._columns))
        items = []
        for number, sent in enumerate(given):
            if sent:
                with self._blaming(number):
                    item = sent if isinstance(sent, dict) else {first_key: str(sent).strip()}
                    items.append(self._item(number, item, self._original(item, first_key), evidence))
        return listed(items)

    def _original(self, sent: Item, first_key: str) -> Item:
        """The item that it changes: by its index, or else its evidence, or else its main value. Empty for a new one."""
        if ROW in sent:
            if sent[ROW] is not None and sent[ROW] not in range(len(self._rows)):
                raise ValueError(f"the list has no {ROW} {sent[ROW]!r}")
            return {} if sent[ROW] is None else self._rows[int(sent[ROW])]
        for keys in (["evidence", first_key], ["evidence"], [first_key]):
            alike = [row for row in self._rows if all(sent.get(key) and row.get(key) == sent[key] for key in keys)]
            if len(alike) == 1:
                return alike[0]
        return {}

    def _item(self, number: int, sent: Item, original: Item, evidence: list[Evidence]) -> tuple[Item, list[Evidence]]:
        """Whatever is not sent, or is sent as it was, stays exactly as it was."""
        main = main_key(self._schema, self._name)
        if unknown := sent.keys() - {*self._columns, *original, "evidence", ROW}:
            raise ValueError(f"it has no column {min(unknown)!r}")
        own = self._evidence(_pointers(sent.get("evidence") or original.get("evidence") or []))
        item = dict(original) or dict.fromkeys(self._columns)
        for key, spec in self._columns.items():
            with self._blaming(number, key):
                if key in sent and sent[key] != original.get(key):
                    printed = next((str(sent[key]) for piece in own if _quoted([piece]) == sent[key]), "")
                    item[key] = None if sent[key] in _EMPTY else self._typed(key, spec, sent[key], printed)
                elif self._before.status != "found" and isinstance(item.get(key), str):
                    item[key] = spec.typed(str(item[key]))  # a cell that could not be read has its printed text
        needed = [main] if main else list(self._columns)
        filled = next((key for key in needed if item.get(key) is not None), None)
        if filled is None:
            raise ValueError(f"each item needs its `{'` or `'.join(needed)}`")
        return item, own or evidence or located(self._source, self._columns[filled], item[filled], str(item[filled]))

    def _typed(self, key: str, spec: ValueSpec, given: Any, printed: str) -> Any:
        parser = parser_of(self._schema, self._name, key)
        if spec.type == "other" and not (parser or self._columns or self._name in self._schema.own):
            raise ValueError("it can be confirmed or marked absent, but not rewritten")
        if type(given) in (int, float) and spec.type == "number":
            return decimal_string(Decimal(str(given)))
        if type(given) in (int, float) and spec.type == "money":
            given = {"amount": given}
        if isinstance(given, dict) and spec.type == "money":
            return exact_money(given, self._currency())
        if isinstance(given, dict | list):
            raise ValueError("it takes one plain value")
        text = " ".join(str(given).replace("\0", " ").split())
        if not 0 < len(text) <= LONGEST_VALUE:
            raise ValueError(f"a value has 1 to {LONGEST_VALUE:,} characters")
        if parser:
            return parser(text)
        typed = Typed(text, is_printed=text == printed, is_cell=bool(self._columns))
        return parsed(typed, spec, self._source, self._currency())

    def _currency(self) -> str | None:
        """The record's, or else that which the field's amounts have."""
        values: list[Any] = [*self._before.readings, *(cell for row in self._rows for cell in row.values())]
        own = (str(value["currency"]) for value in values if isinstance(value, dict) and value.get("currency"))
        return self._record.value("currency") or next(own, None)

    def _evidence(self, pointers: Sequence[Pointer]) -> list[Evidence]:
        """The field's own pieces are kept as they are. They may stand in an attachment."""
        known = (self._known.get((pointer.span_id or "", pointer.quotation or "")) for pointer in pointers)
        return [piece or pointed(self._source, pointer) for piece, pointer in zip(known, pointers, strict=True)]

    @contextmanager
    def _blaming(self, row: int | None = None, column: str | None = None) -> Iterator[None]:
        try:
            yield
        except (ValueError, InvalidOperation) as error:
            message = str(error) if isinstance(error, ValueError) else "it is no number"
            raise CorrectionError(Problem(field=self._name, message=message, row=row, column=column)) from error


def rows_of(field: Field) -> list[Any]:
    """The items that a reviewer starts from: the list's own, or else those of its first candidate."""
    return next((reading for reading in field.readings if isinstance(reading, list)), [])


def _pointers(sent: Any) -> list[Pointer]:
    try:
        return _POINTERS.validate_python(sent)
    except ValidationError as error:
        raise ValueError("each piece of evidence is an object with a `quotation`, `span_id` or `bbox`") from error


def _quoted(evidence: Sequence[Evidence]) -> str:
    return " ".join(word for piece in evidence for word in piece.quotation.split())
