"""Tasks and receipts as Arrow rows. The columns follow from their annotations, so a new field needs no change here."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import pyarrow as pa
from pydantic import TypeAdapter

from pagemill.pipeline.jobs.tasks import Brief, Receipt, Result, Task, brief_from_json
from pagemill.pipeline.types.record import Fields

_SCALARS = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_RECEIPT = get_type_hints(Receipt)


class _Json(NamedTuple):
    """For a value of no fixed shape. Rows that share one hold it once."""

    write: Callable[[Any], str | bytes]
    read: Callable[[str], Any]


_FIELDS = TypeAdapter(Fields)
_AS_JSON = {Brief: _Json(Brief.to_json, brief_from_json), Fields: _Json(_FIELDS.dump_json, _FIELDS.validate_json)}


def task_rows(batch_id: int, tasks: Sequence[Task]) -> pa.Table:
    """A column for each kind of task. An empty batch is one row of nulls, since Ray drops a block without rows."""
    rows: Sequence[Task | None] = tasks or [None]
    return pa.table({"batch": [batch_id] * len(rows), **_columns_by_kind(rows, Task)})


def tasks_in(rows: pa.Table) -> tuple[int, list[Task]]:
    return rows["batch"][0].as_py(), _values_of_any_kind(rows, Task)


def receipt_rows(batch_id: int, receipts: Sequence[Receipt]) -> pa.Table:
    rows: Sequence[tuple[Any, ...]] = receipts or [(None, {}, ())]
    results, seconds, logs = zip(*rows, strict=True)
    columns = {"seconds": _encoded(seconds, _RECEIPT["seconds"]), "logs": _encoded(logs, _RECEIPT["logs"])}
    return pa.table({"batch": [batch_id] * len(results), **_columns_by_kind(results, Result), **columns})


def receipts_in(rows: pa.Table) -> tuple[int, list[Receipt]]:
    seconds, logs = (_values_in(rows[name], _RECEIPT[name]) for name in ("seconds", "logs"))
    return rows["batch"][0].as_py(), list(map(Receipt, _values_of_any_kind(rows, Result), seconds, logs))


def _columns_by_kind(values: Sequence[Any], kinds: Any) -> dict[str, pa.Array]:
    """Most batches have only one kind."""
    present = set(map(type, values))
    return {
        kind.__name__: _column_of(values, kind) if kind in present else pa.nulls(len(values), _column_type(kind))
        for kind in get_args(kinds)
    }


def _column_of(values: Sequence[Any], kind: Any) -> pa.Array:
    own = [value if isinstance(value, kind) else None for value in values]
    hints = _fields_of(kind)
    children = [_encoded([value and getattr(value, name) for value in own], hints[name]) for name in hints]
    is_null = pa.array([value is None for value in own], pa.bool_())
    return pa.StructArray.from_arrays(children, list(hints), mask=is_null)


@cache
def _column_type(kind: Any) -> pa.DataType:
    return _column_of([], kind).type


def _values_of_any_kind(rows: pa.Table, kinds: Any) -> list[Any]:
    columns = [_values_in(rows[kind.__name__], kind) for kind in get_args(kinds)]
    return [value for row in zip(*columns, strict=True) for value in row if value is not None]


def _values_in(column: pa.ChunkedArray, hint: Any) -> list[Any]:
    return [value for chunk in column.chunks for value in _decoded(chunk, hint)]


def _encoded(values: Sequence[Any], hint: Any) -> pa.Array:
    if hint not in _AS_JSON:
        return pa.array(values, _arrow_type(hint))
    distinct = {id(value): value for value in values if value is not None}
    places = {identity: place for place, identity in enumerate(distinct)}
    texts = pa.array(map(_AS_JSON[hint].write, distinct.values()), pa.string())
    return pa.DictionaryArray.from_arrays(pa.array([places.get(id(value)) for value in values], pa.int32()), texts)


def _decoded(array: pa.Array, hint: Any) -> list[Any]:
    """A column at a time, which is several times as quick as a row at a time."""
    if array.null_count == len(array):
        return [None] * len(array)
    if hint in _AS_JSON:
        distinct = list(map(_AS_JSON[hint].read, array.dictionary.to_pylist()))
        return [None if place is None else distinct[place] for place in array.indices.to_pylist()]
    if not pa.types.is_nested(array.type):
        return array.to_pylist()
    values = _decoded_nested(array, hint)
    if not array.null_count:
        return values
    return [value if is_valid else None for value, is_valid in zip(values, array.is_valid().to_pylist(), strict=True)]


def _decoded_nested(array: pa.Array, hint: Any) -> list[Any]:
    """Nulls too, as empty values: dropping them first would copy all the others."""
    if pa.types.is_struct(array.type):
        columns = map(_decoded, array.flatten(), _fields_of(hint).values())
        return list(map(hint._make, zip(*columns, strict=True)))
    spans = pairwise(array.offsets.to_pylist())
    if pa.types.is_map(array.type):
        keys, values = map(_decoded, (array.keys, array.items), get_args(hint))
        return [dict(zip(keys[start:end], values[start:end], strict=True)) for start, end in spans]
    items = _decoded(array.values, get_args(hint)[0])
    return [tuple(items[start:end]) for start, end in spans]


@cache
def _arrow_type(hint: Any) -> pa.DataType:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is None:
        return _SCALARS.get(hint) or pa.struct({name: _arrow_type(own) for name, own in _fields_of(hint).items()})
    if origin is Literal:
        return pa.string()
    if issubclass(origin, Mapping):
        return pa.map_(*map(_arrow_type, arguments))
    assert issubclass(origin, Collection)
    return pa.list_(_arrow_type(arguments[0]))


@cache
def _fields_of(named_tuple: Any) -> dict[str, Any]:
    """Their annotations, without `| None`: any Arrow value may be null."""
    return {name: _without_none(hint) for name, hint in get_type_hints(named_tuple).items()}


def _without_none(hint: Any) -> Any:
    if get_origin(hint) not in (Union, UnionType):
        return hint
    (other,) = (argument for argument in get_args(hint) if argument is not NoneType)
    return other
