"""All that an agreement's deadlines follow from. The catalog keeps it, so that no record is opened to find them."""

from datetime import date

from pydantic import JsonValue

from pagemill.pipeline.text.deadlines.counting import End
from pagemill.pipeline.types.record import Frozen


class Stage(Frozen):
    """The terms from one amendment to the next. A value that reads in several ways has each of its readings."""

    since: date = date.min
    has_term: bool = False  # it speaks of one, whether or not its end is known
    ends: list[End] = []  # of the term that runs when the stage begins
    is_anniversary: bool = False
    auto_renews: bool | None = None
    may_renew: bool = False
    renewals: list[str] = []
    notices: list[str] = []
    anchor: str | None = None
    reviewed_deadline: date | None = None  # for the first end, in place of the one that would be worked out
    law: str | None = None
    parties: list[str] = []
    value: JsonValue = None
    amount: float | None = None  # this and `currency` are its facets
    currency: str | None = None
    doubts: list[str] = []

    @property
    def is_indefinite(self) -> bool:
        """It goes on, at once or after a first term, until notice is given for the end of a month or the like."""
        goes_on = self.may_renew or not self.ends
        return goes_on and not self.renewals and bool(self.anchor and self.notices)


class Schedule(Frozen):
    """`dated` are the dates by which an amendment may name the agreement. The first stage is the agreement's own."""

    title: str | None = None
    start: date | None = None
    dated: list[str] = []
    is_unread: bool = False
    stages: list[Stage]
    doubts: list[str] = []

    def stage_on(self, day: date) -> Stage:
        return next(stage for stage in reversed(self.stages) if stage.since <= day)

    def stages_after(self, day: date) -> list[Stage]:
        return [stage for stage in self.stages if stage.since > day]
