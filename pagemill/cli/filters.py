"""The options that filter records. `pipeline.store.filters.Filters` reads and checks them."""

from functools import partial
from typing import Annotated, Any

from typer import Context, Option

_Filter = partial(Option, rich_help_panel="Filters")

Kind = Annotated[str | None, _Filter(help="The record's schema, such as invoice.")]
Status = Annotated[str | None, _Filter(help="accepted, needs_review, failed or rejected.")]
Party = Annotated[str | None, _Filter(help="Part of a party's, vendor's or buyer's name.")]
DateFrom = Annotated[str | None, _Filter("--date-from", "--from", help="Dated from this day, month, quarter or year.")]
DateTo = Annotated[str | None, _Filter("--date-to", "--to", help="Dated up to the end of this one.")]
DateField = Annotated[str | None, _Filter(help="Take those dates from this field, such as due_date.")]
MinAmount = Annotated[str | None, _Filter(help="Such as 1000 or '1.000,50 EUR'. A credit note's is negative.")]
MaxAmount = Annotated[str | None, _Filter(help="The same, for the most.")]
Currency = Annotated[str | None, _Filter(help="Such as EUR.")]
Rule = Annotated[list[str] | None, _Filter(help="NAME=true, NAME=false or NAME=unknown. May be given several times.")]
GoverningLaw = Annotated[str | None, _Filter(help="A place, such as Germany.")]
NoticeWithin = Annotated[int | None, _Filter(min=0, help="Notice must be given in the next so many days.")]
ExpiresWithin = Annotated[int | None, _Filter(min=0, help="It expires in the next so many days.")]


def given(context: Context) -> dict[str, Any]:
    """The filters that the command was called with."""
    from pagemill.pipeline.store.filters import Filters

    return {name: context.params[name] for name in Filters.model_fields if context.params[name] not in (None, (), [])}
