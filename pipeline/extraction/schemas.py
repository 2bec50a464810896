"""Which fields a job extracts, and which of them decide a record's acceptance."""

from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BeforeValidator, StringConstraints, model_validator

from pagemill.pipeline.errors import UsageError
from pagemill.pipeline.settings import Policy
from pagemill.pipeline.text.typed import ValueType, typed_value
from pagemill.pipeline.user_files import Strict, load_yaml


def _keyword(text: Any) -> Any:
    return "_".join(text.lower().replace("-", " ").split()) if isinstance(text, str) else text


_AS_KEYWORD = BeforeValidator(_keyword)
Name = Annotated[str, _AS_KEYWORD, StringConstraints(pattern=r"^\w+$")]
Phrases = Annotated[
    tuple[Annotated[str, StringConstraints(pattern=r"\w")], ...],
    BeforeValidator(lambda one: [one] if isinstance(one, str) else one),
]


class FieldSpec(Strict):
    """`near` lets the built-in reader find the value; `description` lets a language model."""

    type: Annotated[ValueType, _AS_KEYWORD]
    description: str = ""
    near: Phrases = ()
    required: bool = False
    critical: bool = False

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if not (self.near or self.description):
            raise ValueError("give `near`, `description` or both")
        return self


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
    extends: Annotated[Literal["contract", "none"], _AS_KEYWORD] = "contract"
    fields: dict[Name, FieldSpec] = {}
    rules: dict[Name, Rule] = {}


def _built_in(kind: ValueType, description: str, required: bool = False, critical: bool = False) -> FieldSpec:
    return FieldSpec(type=kind, description=description, required=required, critical=critical)


CONTRACT_FIELDS = {
    "title": _built_in("text", "the title of the agreement"),
    "parties": _built_in("other", "the parties to the agreement", required=True),
    "agreement_date": _built_in("date", "the date on which the agreement was made or signed", critical=True),
    "effective_date": _built_in("date", "the date on which the agreement takes effect", critical=True),
    "expiration_date": _built_in("date", "the date on which the initial term expires", critical=True),
    "term": _built_in("duration", "the length of the agreement's initial term", critical=True),
    "renewal_term": _built_in("duration", "the length of each renewal"),
    "renewal_notice": _built_in("duration", "the notice needed to stop a renewal", critical=True),
    "notice_deadline": _built_in("date", "the last day to give notice against a renewal"),
    "signed": _built_in("other", "whether it is signed or a draft"),
    "liability_cap": _built_in("money", "the sum to which liability is limited"),
    "governing_law": _built_in("place", "the place whose law governs the agreement", critical=True),
    "contract_value": _built_in("money", "the total price of the contract", critical=True),
    "payment_terms": _built_in("duration", "the time allowed to pay an invoice"),
    "belongs_to": _built_in("other", "the agreement that this amends or is attached to"),
    "extension": _built_in("duration", "the time that an amendment adds to the term"),
    "termination": _built_in("other", "the rights to terminate"),
    "obligations": _built_in("other", "who must do what"),
    "clauses": _built_in("other", "clauses by type"),
}


class Schema(NamedTuple):
    """`own` are the user's fields. An `auto` schema first asks whether the document is a contract at all."""

    name: str
    is_contract: bool = False
    own: dict[str, FieldSpec] = {}
    rules: dict[str, Rule] = {}

    @property
    def fields(self) -> dict[str, FieldSpec]:
        return (CONTRACT_FIELDS if self.is_contract else {}) | self.own

    @property
    def has_fields(self) -> bool:
        return bool(self.is_contract or self.own or self.rules)

    def required(self, policy: Policy) -> list[str]:
        return [
            name
            for name, spec in self.fields.items()
            if (spec.required if policy.required is None else name in policy.required)
        ]

    def critical(self, policy: Policy) -> list[str]:
        """The required fields too."""
        named = (
            {name for name, spec in self.fields.items() if spec.critical}
            if policy.critical is None
            else set(policy.critical)
        )
        return [name for name in self.fields if name in named or name in self.required(policy)]


def load_schema(wanted: str | Path, policy: Policy) -> Schema:
    name = str(wanted).lower()
    if name == "invoice":
        raise UsageError("unknown_schema", "Invoices are not extracted yet. `--schema none` reads their pages.")
    if name in ("auto", "contract", "none"):
        schema = Schema(name, is_contract=name != "none")
    elif Path(wanted).is_file():
        schema = _from_file(Path(wanted))
    else:
        raise UsageError("unknown_schema", f"{wanted} is not auto, contract, none or a YAML file.")
    if schema.has_fields and (unknown := {*(policy.required or ()), *(policy.critical or ())} - set(schema.fields)):
        raise UsageError("bad_policy", f"The policy names fields that the schema lacks: {', '.join(sorted(unknown))}.")
    return schema


def _from_file(path: Path) -> Schema:
    from pagemill.pipeline.extraction.contract.clauses import clause_types

    written = load_yaml(path, SchemaFile)
    schema = Schema(written.name or path.stem, written.extends == "contract", written.fields, written.rules)
    if schema.name in ("auto", "contract", "invoice", "none"):
        raise UsageError("bad_file", f"{path}: {schema.name!r} is a built-in schema's name. Give another `name`.")
    if not (written.fields or written.rules):
        raise UsageError("bad_file", f"{path} has no `fields` and no `rules`.")
    if schema.is_contract and (taken := sorted(set(written.fields) & set(CONTRACT_FIELDS))):
        raise UsageError("bad_file", f"{path}: fields.{taken[0]} is already a contract field. Choose another name.")
    for name, rule in written.rules.items():
        problem = None
        if rule.clause and (not schema.is_contract or rule.clause not in clause_types()):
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
