"""What a schema says of one field."""

from typing import Annotated, Self

from pydantic import BeforeValidator, StringConstraints, model_validator

from pagemill.pipeline.text.typed import ValueType
from pagemill.pipeline.types.user_files import Listed, Strict, keyword

AS_KEYWORD = BeforeValidator(lambda text: keyword(text) if isinstance(text, str) else text)
Name = Annotated[str, AS_KEYWORD, StringConstraints(pattern=r"^\w+$")]
Phrases = Listed[Annotated[str, StringConstraints(pattern=r"\w")]]


class FieldSpec(Strict):
    """`near` lets the built-in reader find the value; `description` lets a language model."""

    type: Annotated[ValueType, AS_KEYWORD]
    description: str = ""
    near: Phrases = ()
    required: bool = False
    critical: bool = True

    @model_validator(mode="after")
    def _can_be_found(self) -> Self:
        if not (self.near or self.description):
            raise ValueError("give `near`, `description` or both")
        return self


def built_in(kind: ValueType, description: str, required: bool = False, critical: bool = False) -> FieldSpec:
    return FieldSpec(type=kind, description=description, required=required, critical=critical)
