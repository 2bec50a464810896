"""The working days of the place whose law governs, by the `holidays` library."""

from datetime import date, timedelta
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from babel import Locale

from pagemill.pipeline.text.languages import common
from pagemill.pipeline.text.matching import comparable

if TYPE_CHECKING:
    from holidays import HolidayBase

SATURDAY = 5


class Region(NamedTuple):
    """By ISO 3166 codes."""

    country: str
    subdivision: str | None = None


class Calendar(NamedTuple):
    """With `anywhere`, a country's holidays are those of any of its states. An unknown place has only weekends."""

    place: str | None = None
    anywhere: bool = False

    @property
    def is_known(self) -> bool:
        return bool(_regions(self))

    def is_working_day(self, day: date) -> bool:
        """Never a Saturday or Sunday, even where the law has it so: that gives the earlier deadline."""
        if day.weekday() >= SATURDAY:
            return False
        return all(_holidays(region, day.year).is_working_day(day) for region in _regions(self))

    def working_day_before(self, day: date, count: int = 0) -> date:
        """The last one that leaves so many more of them up to the day."""
        while not self.is_working_day(day) or count:
            if self.is_working_day(day):
                count -= 1
            day -= timedelta(1)
        return day


@lru_cache(1024)
def _regions(calendar: Calendar) -> tuple[Region, ...]:
    region = _regions_by_name().get(_key(calendar.place)) if calendar.place else None
    if region is None:
        return ()
    if region.subdivision or not calendar.anywhere:
        return (region,)
    return region, *(Region(region.country, code) for code in _holidays(region).subdivisions)


@cache
def _regions_by_name() -> dict[str, Region]:
    """A later name wins, so Georgia is the state, as it is to the reader."""
    from holidays.registry import EntityLoader

    supported = set(EntityLoader.get_country_codes())
    named = {name: Region(code) for code, name in Locale("en").territories.items() if code in supported}
    places = common("calendars")
    for country in places["by_subdivision"]:
        aliases = _holidays(Region(country)).subdivisions_aliases
        named.update((name, Region(country, code)) for name, code in aliases.items())
    named.update((name, Region(*code.split("-"))) for name, code in places["other_names"].items())
    return {_key(name): region for name, region in named.items()}


def _key(place: str) -> str:
    return comparable("governing_law", place)


@lru_cache(4096)
def _holidays(region: Region, year: int | None = None) -> "HolidayBase":
    """One for each year, since one that fills itself on demand could not be shared by threads."""
    from holidays import country_holidays  # slow to import, and no job needs it for calendar days

    return country_holidays(region.country, region.subdivision, years=year)
