"""How each field of a schema is edited, so that a front end need know none by name."""

from collections.abc import Callable, Mapping
from itertools import takewhile

from pydantic import JsonValue

from pagemill.pipeline.extraction.field_spec import ValueSpec
from pagemill.pipeline.extraction.schema import Schema
from pagemill.pipeline.extraction.validation import Validator
from pagemill.pipeline.text.typed import OneOf, ValueType
from pagemill.pipeline.types.record import Frozen

Parser = Callable[[str], JsonValue]


class Column(Frozen):
    """One of the type `other` can be confirmed or marked absent, but not rewritten."""

    type: ValueType
    description: str = ""
    choices: list[JsonValue] = []
    required: bool = False


class FieldForm(Column):
    """A required field that `can_be_waived` may be left empty, for a reason. A `table` has `columns`."""

    critical: bool = False
    can_be_waived: bool = False
    columns: dict[str, Column] = {}


def forms_of(validator: Validator) -> dict[str, FieldForm]:
    schema = validator.schema
    required = schema.required(validator.policy)
    critical = schema.critical(validator.policy)
    forms = {}
    for name, spec in schema.fields.items():
        columns = {
            key: _column(column, parser_of(schema, name, key), required=key == main_key(schema, name))
            for key, column in columns_of(schema, name).items()
        }
        as_one_value = _column(spec, parser_of(schema, name, name), required=name in required)
        forms[name] = FieldForm(
            **as_one_value.model_dump(exclude={"type"}),
            type="table" if columns else as_one_value.type,
            critical=name in critical,
            can_be_waived=name in required and can_be_waived(schema, name),
            columns=columns,
        )
    return forms


def can_be_waived(schema: Schema, name: str) -> bool:
    """A bill may lack its number or its date, but without a total there is nothing to pay."""
    return not (schema.type.is_payable and name == "total")


def columns_of(schema: Schema, name: str) -> Mapping[str, ValueSpec]:
    """For a list that a reviewer may write, the keys of its items in the order in which they are shown."""
    items = None if name in schema.own else schema.type.lists.get(name)
    if items is None:
        return schema.fields[name].columns
    shown = [*takewhile(items.keys.__contains__, items.columns), *items.keys]
    return {key: ValueSpec(type=items.keys[key]) for key in shown}


def main_key(schema: Schema, name: str) -> str | None:
    """That which each item of a built-in list needs. A row of a user's table needs any one cell."""
    items = None if name in schema.own else schema.type.lists.get(name)
    return next(iter(items.keys), None) if items else None


def parser_of(schema: Schema, name: str, key: str) -> Parser | None:
    """The type's parsers are not for a user's field or column that happens to have the same name."""
    return None if name in schema.own else schema.type.parsers.get(key)


def _column(spec: ValueSpec, parser: Parser | None, required: bool) -> Column:
    kind = spec.type
    choices: list[JsonValue] = list(spec.choices)
    if isinstance(parser, OneOf):
        choices = list(dict.fromkeys(parser.meanings.values()))
        kind = "yes_no" if isinstance(choices[0], bool) else "choice"
    elif parser and kind == "other":
        kind = "text"
    if kind == "yes_no":
        choices = [True, False]
    return Column(type=kind, description=spec.description, choices=choices, required=required)
