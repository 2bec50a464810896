"""Which fields a job extracts, and which of them decide a record's acceptance."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self, get_args

from pydantic import model_validator

from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.extraction.contract import schema as contract
from pagemill.pipeline.extraction.field_spec import AS_KEYWORD, FieldSpec, Name, Phrases
from pagemill.pipeline.extraction.invoice import schema as invoice
from pagemill.pipeline.settings import Policy
from pagemill.pipeline.text.typed import ValueType, typed_value
from pagemill.pipeline.user_files import Strict, load_yaml

Base = Literal["auto", "contract", "invoice", "none"]
BUILT_IN = {"contract": contract.FIELDS, "invoice": invoice.FIELDS}
MAX_ERROR = {"contract": contract.MAX_ERROR, "invoice": invoice.MAX_ERROR}


class Rule(Strict):
    """About one of `field`, `clause` or `question`. With `review`, any answer but true holds the record."""

    field: Name | None = None
    clause: Name | None = None
    question: str | None = None
    present: bool | None = None
    at_least: str | None = None
    at_most: str | None = None
    one_of: Phrases = ()
    review: bool = True

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        compares = bool(self.at_least or self.at_most or self.one_of)
        if sum(map(bool, (self.field, self.clause, self.question))) != 1:
            raise ValueError("give exactly one of `field`, `clause` and `question`")
        if self.field and compares == (self.present is not None):
            raise ValueError("a rule on a field needs either `present`, or `at_least`, `at_most` or `one_of`")
        if not self.field and (compares or bool(self.clause) == (self.present is None)):
            raise ValueError("a rule on a clause takes only `present`, and a question takes no test")
        return self


class SchemaFile(Strict):
    name: str = ""
    extends: Annotated[Literal["contract", "invoice", "none"], AS_KEYWORD] = "contract"
    fields: dict[Name, FieldSpec] = {}
    rules: dict[Name, Rule] = {}


class Schema(NamedTuple):
    """`own` are the user's fields, beside those of the built-in `base`. `auto` chooses a base for each document."""

    name: str
    base: Base = "none"
    own: dict[str, FieldSpec] = {}
    rules: dict[str, Rule] = {}

    @classmethod
    def from_definition(cls, definition: dict[str, Any]) -> "Schema":
        if "extends" not in definition:
            return cls(definition["name"], definition["name"])
        written = SchemaFile(**definition)
        return cls(written.name, written.extends, written.fields, written.rules)

    @property
    def definition(self) -> dict[str, Any]:
        """As JSON, for the store to keep."""
        if self.name == self.base:
            return {"name": self.name}
        written = SchemaFile(name=self.name, fields=self.own, rules=self.rules)
        return {"extends": self.base} | written.model_dump(mode="json", exclude_defaults=True)

    @property
    def fields(self) -> dict[str, FieldSpec]:
        return BUILT_IN.get(self.base, {}) | self.own

    @property
    def has_fields(self) -> bool:
        return bool(self.base != "none" or self.own or self.rules)

    def required(self, policy: Policy) -> list[str]:
        return self._listed(policy.required) or [
            name for name, spec in self.fields.items() if spec.required and policy.required != ()
        ]

    def critical(self, policy: Policy) -> list[str]:
        """The required fields too."""
        named = self._listed(policy.critical) or [
            name for name, spec in self.fields.items() if spec.critical and policy.critical != ()
        ]
        return self._listed([*named, *self.required(policy)])

    def max_error(self, policy: Policy) -> float:
        return MAX_ERROR.get(self.base, MAX_ERROR["contract"]) if policy.max_error is None else policy.max_error

    def _listed(self, names: Sequence[str] | None) -> list[str]:
        """A policy that names only an invoice's fields leaves a contract's lists as they are."""
        return [name for name in self.fields if name in names] if names else []


def load_schema(wanted: str | Path, policy: Policy) -> Schema:
    name = str(wanted).lower()
    if name in get_args(Base):
        schema = Schema.from_definition({"name": name})
    elif Path(wanted).is_file():
        schema = _from_file(Path(wanted))
    else:
        raise UsageError("unknown_schema", f"{wanted} is not auto, contract, invoice, none or a YAML file.")
    known = {*schema.own, *(name for fields in BUILT_IN.values() for name in fields)}
    if schema.has_fields and (unknown := {*(policy.required or ()), *(policy.critical or ())} - known):
        raise UsageError("bad_policy", f"The policy names fields that the schema lacks: {', '.join(sorted(unknown))}.")
    return schema


def _from_file(path: Path) -> Schema:
    from pagemill.pipeline.extraction.contract.clauses import clause_types

    written = load_yaml(path, SchemaFile)
    schema = Schema(written.name or path.stem, written.extends, written.fields, written.rules)
    if schema.name in get_args(Base):
        raise UsageError("bad_file", f"{path}: {schema.name!r} is a built-in schema's name. Give another `name`.")
    if not (written.fields or written.rules):
        raise UsageError("bad_file", f"{path} has no `fields` and no `rules`.")
    if taken := sorted(set(written.fields) & set(BUILT_IN.get(schema.base, ()))):
        raise UsageError(
            "bad_file",
            f"{path}: fields.{taken[0]} is already a field of the {schema.base} schema. Choose another name.",
        )
    for name, rule in written.rules.items():
        problem = None
        if rule.clause and (schema.base != "contract" or rule.clause not in clause_types()):
            problem = f"a contract's clause types are {', '.join(clause_types())}"
        elif rule.field and rule.field not in schema.fields:
            problem = f"there is no field {rule.field!r}"
        elif rule.field:
            problem = _bad_bound(rule, schema.fields[rule.field].type)
        if problem:
            raise UsageError("bad_file", f"{path}: rules.{name}: {problem}.")
    return schema


def _bad_bound(rule: Rule, kind: ValueType) -> str | None:
    if (rule.at_least or rule.at_most) and kind in ("text", "place", "other"):
        return f"{rule.field} has no order, so it takes no `at_least` or `at_most`"
    for bound in filter(None, (rule.at_least, rule.at_most, *rule.one_of)):
        try:
            typed_value(bound, kind)
        except ValueError as error:
            return str(error)
    return None
