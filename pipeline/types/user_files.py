"""Read the YAML files that users write, with errors that name the file, the key and the cause."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError

from pagemill.pipeline.types.errors import UsageError

Model = TypeVar("Model", bound=BaseModel)
Item = TypeVar("Item")
_YAML_NULLS = ("", "null", "~")


def _as_list(value: object) -> object:
    return value if isinstance(value, list | tuple) else [str(value)]


# A list, or one item that is written without brackets.
Listed = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]


class Strict(BaseModel):
    """A misspelt key is an error, so it cannot silently leave a default in force."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True)


def keyword(text: str) -> str:
    """However a person writes a key or a column's name: "Due date" and "due-date" are `due_date`."""
    return "_".join(text.lower().replace("-", " ").split())


class _Keyed(dict[str, Any]):
    """A mapping by `keyword`, without nulls. `as_written` has the keys unchanged, for where they are data."""

    as_written: dict[str, Any]


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as text for pydantic to type: YAML itself would turn `no` and `1.10` into other things."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key = keyword(str(key_node.value))
            if key in mapping:
                raise yaml.MarkedYAMLError(problem=f"`{key}` is given twice", problem_mark=key_node.start_mark)
            mapping[key] = self.construct_object(value_node, deep=True)
        keyed = _Keyed({key: value for key, value in mapping.items() if value not in _YAML_NULLS})
        keyed.as_written = {str(key.value): keyed.get(keyword(str(key.value))) for key, _ in node.value}
        return keyed


def load_yaml(path: Path, model: type[Model]) -> Model:
    try:
        content = yaml.load(path.read_bytes(), _TextLoader)
    except (OSError, yaml.YAMLError) as error:
        raise UsageError("bad_file", f"{path} cannot be read: {error}") from error
    if not isinstance(content, dict):
        raise UsageError("bad_file", f"{path} is empty, or does not hold keys and values, such as `name: value`.")
    return validated(model, content, str(path))


def validated(model: type[Model], content: dict[str, Any], where: str) -> Model:
    try:
        return model(**content)
    except ValidationError as error:
        problems = "; ".join(map(_describe, error.errors()))
        raise UsageError("bad_file", f"{where}: {problems}") from error


def _describe(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    return f"{key}: {problem['msg']}" if key else problem["msg"]
