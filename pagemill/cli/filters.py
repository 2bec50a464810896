"""The options that filter records. `pipeline.store.filters.Filters` reads and checks them."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import Annotated, Any

from typer import Option

_Filter = partial(Option, rich_help_panel="Filters")


@dataclass
class FilterOptions:
    kind: Annotated[str | None, _Filter(help="The record's schema, such as invoice.")] = None
    status: Annotated[str | None, _Filter(help="accepted, needs_review, failed or rejected.")] = None
    party: Annotated[str | None, _Filter(help="Part of a party's, vendor's or buyer's name.")] = None
    date_from: Annotated[
        str | None, _Filter("--date-from", "--from", help="Dated from this day, month, quarter or year.")
    ] = None
    date_to: Annotated[str | None, _Filter("--date-to", "--to", help="Dated up to the end of this one.")] = None
    date_field: Annotated[str | None, _Filter(help="Take those dates from this field, such as due_date.")] = None
    min_amount: Annotated[str | None, _Filter(help="Such as 1000 or '1.000,50 EUR'. A credit note's is negative.")] = (
        None
    )
    max_amount: Annotated[str | None, _Filter(help="The same, for the most.")] = None
    currency: Annotated[str | None, _Filter(help="Such as EUR.")] = None
    rule: Annotated[
        list[str] | None, _Filter(help="NAME=true, NAME=false or NAME=unknown. May be given several times.")
    ] = None
    governing_law: Annotated[str | None, _Filter(help="A place, such as Germany.")] = None
    notice_within: Annotated[int | None, _Filter(min=0, help="Notice must be given in the next so many days.")] = None
    expires_within: Annotated[int | None, _Filter(min=0, help="It expires in the next so many days.")] = None

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, [])}
