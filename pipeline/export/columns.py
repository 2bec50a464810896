"""The columns that some kinds of record have in a table, a spreadsheet or a flat file, the useful ones first."""

from collections.abc import Callable, Iterator, Sequence
from difflib import get_close_matches
from functools import partial
from typing import Any, Literal, NamedTuple

from pagemill.pipeline.export.shown import Shown
from pagemill.pipeline.extraction.facets import DEADLINES
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.store.filters import listed
from pagemill.pipeline.store.register import Order
from pagemill.pipeline.store.table_keys import PARTIES, rule_key
from pagemill.pipeline.text.typed import OneOf
from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.record import Evidence
from pagemill.pipeline.types.user_files import keyword

ColumnType = Literal[
    "text", "date", "moment", "duration", "money", "number", "integer", "percent", "yes_no", "list", "table", "answer"
]
Group = Literal["record", "field", "rule", "detail"]
_TYPED: tuple[ColumnType, ...] = ("date", "duration", "money", "number", "percent", "yes_no", "table")
_TYPES_OF_CHOICES: dict[type, ColumnType] = {bool: "yes_no", int: "integer"}
_LISTS = frozenset({"list", "table"})
_MAIN = ("schema", "main_date", "main_party", "main_amount", "main_currency")
_OF_AGREEMENTS = ("amended_by", "doubts")
_ACRONYMS = {"iban": "IBAN", "po": "PO", "id": "ID", "vat": "VAT"}


class Column(NamedTuple):
    """`value` is as in a record's JSON. `subject` is the field or rule that it shows. No `order`, no sorting."""

    name: str
    label: str
    type: ColumnType
    group: Group
    value: Callable[[Shown], Any]
    order: Order | None = None
    subject: str = ""

    def is_unclear(self, shown: Shown) -> bool:
        """Its field has no value, though the document may state one."""
        return self.group == "field" and _field_status(self.subject, shown) in ("ambiguous", "processing_failed")


def label_of(name: str) -> str:
    words = " ".join(_ACRONYMS.get(word, word) for word in name.split("_"))
    return words[:1].upper() + words[1:]


def first_page_of(evidence: Sequence[Evidence]) -> int | None:
    return evidence[0].page if evidence else None


def quotation_of(evidence: Sequence[Evidence]) -> str | None:
    return " … ".join(" ".join(piece.quotation.split()) for piece in evidence) or None


def _page_range(shown: Shown) -> str | None:
    lines = shown.record.coverage.pages
    return f"{lines[0].page} to {lines[-1].page}" if lines else None


def _issues(shown: Shown) -> str | None:
    return " ".join(dict.fromkeys(issue.message for issue in shown.record.issues if issue.blocking)) or None


def _amended_by(shown: Shown) -> str | None:
    members = shown.terms.members if shown.terms else []
    return " | ".join(member.name for member in members if member.relation == "amends") or None


def _doubts(shown: Shown) -> str | None:
    doubts = shown.terms.deadline.doubts if shown.terms else []
    return " ".join(doubts) or None


def _received_at(shown: Shown) -> str | None:
    return shown.record.sources[0].received_at.isoformat() if shown.record.sources else None


def _own(name: str, label: str, kind: ColumnType, value: Callable[[Shown], Any], sorts: bool = True) -> Column:
    return Column(name, label, kind, "record", value, Order(column=name) if sorts else None)


_OF_EVERY_RECORD = (
    _own("name", "Name", "text", lambda shown: shown.record.name),
    _own("schema", "Kind", "text", lambda shown: shown.record.schema_name),
    _own("status", "Status", "text", lambda shown: shown.record.status),
    _own("main_date", "Date", "date", lambda shown: shown.main.date),
    _own("main_party", "Party", "text", lambda shown: shown.main.party),
    _own("main_amount", "Amount", "money", lambda shown: shown.main_amount),
    _own("main_currency", "Currency of the amount", "text", lambda shown: shown.main.currency),
    _own("direction", "Direction", "text", lambda shown: shown.direction),
    _own("issues", "Issues", "text", _issues, sorts=False),
    _own("duplicate_of", "Duplicate of", "text", lambda shown: shown.duplicate_of, sorts=False),
    _own("amended_by", "Amended by", "text", _amended_by, sorts=False),
    _own("doubts", "Doubts about its deadline", "text", _doubts, sorts=False),
    _own("pages", "Pages", "text", _page_range, sorts=False),
    _own("received_at", "Received", "moment", _received_at),
    _own("document_id", "Document ID", "text", lambda shown: shown.record.document_id),
)


class Columns:
    """A name that is taken, say by a user's field called `status`, gets `field_` before it."""

    def __init__(self, schemas: Sequence[Schema]) -> None:
        self.schemas = schemas
        self._named = {column.name: column for column in _OF_EVERY_RECORD}
        self._types = _field_types(schemas)
        self.rules = list(dict.fromkeys(name for schema in schemas for name in schema.rules))
        fields = {name: self._add(_field_column(name, kinds)) for name, kinds in self._types.items()}
        rules = [self._add(_rule_column(name)) for name in self.rules]
        currencies = {name: self._add(_currency_column(name)) for name in fields if "money" in self._types[name]}
        details = [self._add(column) for column in self._details()]

        def with_currencies(names: Sequence[str]) -> Iterator[Column]:
            for name in names:
                yield fields[name]
                if name in currencies and not self._has_one_currency(name):
                    yield currencies[name]

        key_fields = list(with_currencies([name for schema in schemas for name in _key_fields(schema)]))
        if len({schema.name for schema in schemas}) == 1 and key_fields:
            self.default = _distinct(self.chosen(["name", "status"]), key_fields, rules)
        else:
            self.default = self.chosen(["name", "status", *_MAIN])
        needless = _MAIN[1:] if "notice_deadline" in fields else (*_MAIN[1:], *_OF_AGREEMENTS)
        others = [column for column in _OF_EVERY_RECORD if column.name not in needless]
        self.useful = _distinct(self.default, key_fields, rules, list(with_currencies(list(fields))), others)
        self.all = _distinct(self.useful, _OF_EVERY_RECORD, list(currencies.values()), details)

    def chosen(self, names: Sequence[str]) -> list[Column]:
        return _distinct([self._find(name) for name in listed(names)])

    def order(self, sort: str) -> Order:
        """A column's name, with a minus before it for the largest first."""
        column = self._find(sort.removeprefix("-"))
        if column.order is None:
            raise UsageError("bad_column", f"The column {column.name} cannot be sorted by.")
        return column.order._replace(descending=sort.startswith("-"))

    def date_fields(self) -> list[str]:
        return [name for name, kinds in self._types.items() if "date" in kinds]

    def _find(self, name: str) -> Column:
        if column := self._named.get(keyword(name)):
            return column
        like = get_close_matches(keyword(name), self._named, n=3)
        hint = f" Did you mean {' or '.join(like)}?" if like else ""
        raise UsageError("bad_column", f"These records have no column {name!r}.{hint}")

    def _add(self, column: Column) -> Column:
        while column.name in self._named:
            column = column._replace(name=f"field_{column.name}")
        self._named[column.name] = column
        return column

    def _has_one_currency(self, name: str) -> bool:
        """The field is in the currency that its record states for all of its amounts."""
        having = [schema for schema in self.schemas if name in schema.fields]
        return all("currency" in schema.type.fields and name not in schema.own for schema in having)

    def _details(self) -> Iterator[Column]:
        """A field's status has a column, since an empty cell alone would not say why it is empty."""
        for name in self._types:
            yield _detail(f"{name}_status", "text", partial(_field_status, name))
        for name, kinds in self._types.items():
            if not kinds & _LISTS:  # each of its items has its own
                yield from _evidence_columns(name, partial(Shown.evidence, name=name))
        for name in self.rules:
            yield _detail(f"rule_{name}_reason", "text", partial(_verdict, name, "reason"))
            yield from _evidence_columns(f"rule_{name}", partial(_verdict, name, "evidence"))


def _distinct(*groups: Sequence[Column]) -> list[Column]:
    return list({column.name: column for group in groups for column in group}.values())


def _field_types(schemas: Sequence[Schema]) -> dict[str, set[ColumnType]]:
    """Two schemas may give one name to fields of different types."""
    types: dict[str, set[ColumnType]] = {}
    for schema in schemas:
        for name in schema.fields:
            types.setdefault(name, set()).add(_type_of(schema, name))
    return types


def _type_of(schema: Schema, name: str) -> ColumnType:
    kind = schema.fields[name].type
    if name in schema.type.lists and name not in schema.own:
        return "list"
    if kind == "other" and isinstance(parser := schema.type.parsers.get(name), OneOf):
        return _TYPES_OF_CHOICES.get(type(next(iter(parser.meanings.values()))), "text")
    return next((typed for typed in _TYPED if typed == kind), "text")


def _key_fields(schema: Schema) -> Iterator[str]:
    """Those that decide a record's acceptance, deadlines, and the user's own. A list is too long, unless required."""
    for name, spec in schema.fields.items():
        is_wanted = spec.critical or name in schema.own or name in DEADLINES
        if spec.required or (is_wanted and _type_of(schema, name) not in _LISTS):
            yield name


def _field_column(name: str, kinds: set[ColumnType]) -> Column:
    kind = min(kinds) if len(kinds) == 1 else "text"
    order = None if kind in _LISTS and name not in PARTIES else Order(key=name)
    return Column(name, label_of(name), kind, "field", lambda shown: shown.values.get(name), order, name)


def _rule_column(name: str) -> Column:
    answer = partial(_verdict, name, "answer")
    return Column(f"rule_{name}", label_of(name), "answer", "rule", answer, Order(key=rule_key(name)), name)


def _currency_column(name: str) -> Column:
    def currency(shown: Shown) -> Any:
        money = shown.record.value(name)
        return money.get("currency") if isinstance(money, dict) else None

    return _detail(f"{name}_currency", "text", currency)


def _evidence_columns(name: str, evidence: Callable[[Shown], Any]) -> Iterator[Column]:
    yield _detail(f"{name}_page", "integer", lambda shown: first_page_of(evidence(shown) or ()))
    yield _detail(f"{name}_quotation", "text", lambda shown: quotation_of(evidence(shown) or ()))


def _detail(name: str, kind: ColumnType, value: Callable[[Shown], Any]) -> Column:
    return Column(name, label_of(name), kind, "detail", value)


def _field_status(name: str, shown: Shown) -> str | None:
    return shown.record.fields[name].status if name in shown.record.fields else None


def _verdict(name: str, part: str, shown: Shown) -> Any:
    return getattr(shown.record.rules[name], part) if name in shown.record.rules else None
