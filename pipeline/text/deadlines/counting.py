"""Count terms forward and notices back, as a lawyer would."""

from calendar import monthrange
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from pagemill.pipeline.text.deadlines.working_days import Calendar
from pagemill.pipeline.text.durations import counts_working_days, is_duration, span_of
from pagemill.pipeline.types.errors import UsageError

DAY = timedelta(1)
LAST = 31  # as a day of the month, it is each month's last
# Within these bounds no sum leaves the range of dates.
FIRST_DAY = date(1900, 1, 1)
LAST_DAY = date(2999, 12, 31)
LONGEST_DAYS = 200 * 366
# The days for which alone notice may be given, with the months between them.
ANCHORS = {"month_end": 1, "quarter_end": 3, "half_year_end": 6, "year_end": 12}


class Length(NamedTuple):
    months: int
    days: int

    @property
    def most_days(self) -> int:
        return LAST * self.months + self.days


@lru_cache(4096)
def length_of(duration: str) -> Length:
    span = span_of(duration)
    return Length(12 * span.years + span.months, span.days)


def is_countable(duration: object) -> bool:
    return isinstance(duration, str) and is_duration(duration) and length_of(duration).most_days <= LONGEST_DAYS


def day_in(value: object) -> date | None:
    """None unless the value is a date that can be counted from."""
    try:
        day = date.fromisoformat(str(value))
    except ValueError:
        return None
    return day if FIRST_DAY <= day <= LAST_DAY else None


def checked_day(day: date | None) -> date:
    """The day that a user asks about, or else today."""
    if day and not FIRST_DAY <= day <= LAST_DAY:
        raise UsageError("bad_date", f"{day} is not between {FIRST_DAY} and {LAST_DAY}.")
    return day or date.today()


class End(NamedTuple):
    """It remembers the day of the month that it stands for, so that a short month does not move the later ends."""

    day: date
    day_of_month: int

    @classmethod
    def printed(cls, day: date) -> "End":
        """A term that ends with a month is followed by whole months."""
        _, last = monthrange(day.year, day.month)
        return cls(day, LAST if day.day == last else day.day)

    @classmethod
    def anniversary(cls, start: date, term: str) -> "End":
        return cls(start, start.day).plus(length_of(term))

    @classmethod
    def at_anchor(cls, earliest: date, anchor: str) -> "End":
        months_left = -earliest.month % ANCHORS[anchor]
        return cls(earliest + relativedelta(months=months_left, day=LAST), LAST)

    def plus(self, length: Length, times: int = 1) -> "End":
        # `relativedelta` would be half the time of a timeline for a distant day.
        year, month = divmod(12 * self.day.year + self.day.month - 1 + length.months * times, 12)
        _, last = monthrange(year, month + 1)
        day = date(year, month + 1, min(self.day_of_month, last))
        if not length.days * times:
            return End(day, self.day_of_month)
        day += timedelta(length.days * times)
        return End(day, day.day)


def last_day_for_notice(end: date, notice: str, anchor: str | None, calendar: Calendar) -> date:
    """The last day from which the whole notice has run by the end. The day of receipt is not counted."""
    if anchor:
        end = anchor_day_by(end, anchor)
    if counts_working_days(notice):
        return calendar.working_day_before(end, int(notice.split()[0]))
    length = length_of(notice)
    return End.printed(end - timedelta(length.days)).plus(Length(-length.months, 0)).day


def anchor_day_by(day: date, anchor: str) -> date:
    """The last one that is not after the day."""
    following = End.at_anchor(day, anchor)
    return day if following.day == day else following.plus(Length(-ANCHORS[anchor], 0)).day
