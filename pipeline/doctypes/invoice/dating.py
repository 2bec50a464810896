"""Whether an invoice's 03/04/2026 is in March or in April."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date

from pagemill.pipeline.doctypes.invoice.features import Labels
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.text.dates import dates_without_year
from pagemill.pipeline.text.durations import durations_in
from pagemill.pipeline.text.prose import Mention

_NET_DAYS = re.compile(r"(?i)\b(?:net|netto|neto|n/) ?(\d{1,3})\b(?![.,]\d)")
_MAY_PUT_MONTH_FIRST = frozenset({"US", "CA"})
LEAP_YEAR = 2000  # stands in where a page has no year at all


def month_first_by_terms(sheet: Sheet, labels: Labels, dates: Sequence[Mention]) -> bool | None:
    """The one order, if there is one, in which the due date lies the agreed number of days after another."""
    days = {int(count) for count in _NET_DAYS.findall(sheet.prose.text)}
    spans = (re.fullmatch(r"P(\d+)D", str(duration.value)) for duration in durations_in(sheet.prose))
    days |= {int(span[1]) for span in spans if span}
    dues = [due for due in dates if "due" in labels.cues(due)]

    def fits(month_first: bool) -> bool:
        def day(mention: Mention) -> date:
            return date.fromisoformat(str(mention.readings[-1 if month_first else 0]))

        return any((day(due) - day(other)).days in days - {0} for due in dues for other in dates)

    return fits(True) if fits(True) != fits(False) else None


def month_first_by_country(
    sheet: Sheet, votes: Counter[str], currency: str | None, vendor_countries: Callable[[], Counter[str]]
) -> bool | None:
    """None if it may be either. The vendor's countries are asked for only where the page's leave it open."""
    is_english = sheet.languages == ("en",)
    if not _MAY_PUT_MONTH_FIRST & votes.keys():
        if not is_english or currency not in ("USD", "CAD", None):
            return False
        if votes:
            return None if currency == "USD" and len(votes) > 1 else False
        return True if currency == "USD" else None
    own = votes if len(votes) == 1 and currency == "USD" else vendor_countries()
    if own["US"] and own["US"] == max(own.values()):
        return True if is_english else None
    if is_english and (own["CA"] or currency in ("USD", "CAD") or not own):
        return None  # Canada writes both ways, and others may write as their American customer does
    return False


def yearless_dates(sheet: Sheet, labels: Labels, dates: Sequence[Mention]) -> list[Mention]:
    """Those under a date's label. Left out, they would leave their field to some other date on the page."""
    years = Counter(int(str(mention.value)[:4]) for mention in dates)
    year = next((year for year, _ in years.most_common(1)), LEAP_YEAR)
    return [
        mention
        for mention in dates_without_year(sheet.prose, dates, year)
        if sheet.is_one_cell(mention.first, mention.stop)
        and mention.stop >= sheet.cell_at(mention.first).words.stop - 1
        and labels.cues(mention) & {"date", "due"}
    ]
