"""The candidates for a receipt's date. Tills abbreviate dates and glue times to them, and OCR loses their marks."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pydantic import JsonValue

from pagemill.pipeline.doctypes.forms.cues import covered_by
from pagemill.pipeline.doctypes.invoice.dating import month_first_by_country
from pagemill.pipeline.doctypes.invoice.features.common import label_features, shape, step_from_zero
from pagemill.pipeline.doctypes.receipt.slip import TIME_OF_DAY, Slip
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.lexicon import Lexicon
from pagemill.pipeline.text.prose import Mention, Prose

USUAL_YEARS = range(2000, 2050)
LABEL_WORDS = 6
# Read as a date, 09.20.00 would show that the till puts the month first.
_DOTTED_TIME = re.compile(r"(?<![\d.])[01]\d\.(?:1[3-9]|[23]\d)\.[0-5]\d(?!\d)")
_MARK = r" ?[./,-]{1,2} ?"
_YEAR = r"(?:2[08](?P<year>\d\d)(?=\D|$|\d\d?:))"  # a slashed zero may be read as an 8
_SHORT_YEAR = r"(?P<year>\d\d)(?![\d:]|[./,]\d)"
_OPENING = r"(?<![\d.,/])"
_LOOSE = [
    re.compile(pattern)
    for pattern in (
        rf"{_OPENING}(?P<first>\d\d?){_MARK}(?P<second>\d\d?){_MARK}{_YEAR}",
        rf"{_OPENING}(?P<first>\d\d)[ 17]?(?P<second>\d\d)[/-]{_YEAR}",  # a stroke is lost, or read as a digit
        rf"{_OPENING}(?P<first>\d\d)[/-](?P<second>\d\d)[ 17]?{_YEAR}",
        rf"{_OPENING}(?P<first>\d\d?) ?[./-] ?(?P<second>\d\d?) ?[./-] ?{_SHORT_YEAR}",
        rf"{_OPENING}(?P<first>\d\d) (?P<second>\d\d)[/-]{_SHORT_YEAR}",
        rf"{_OPENING}(?P<first>\d\d)[/-](?P<second>\d\d) {_SHORT_YEAR}",
        rf"{_OPENING}(?P<first>\d\d?)[ /-]*(?P<month>[^\W\d]{{3,9}})[ .,'/-]*(?:20)?{_SHORT_YEAR}",
        rf"(?P<month>\b[^\W\d]{{3,9}})[ .]*(?P<first>\d\d?) ?[,'] ?(?:20)?{_SHORT_YEAR}",
        rf"{_OPENING}20(?P<year>\d\d)(?P<mark>[./-])(?P<number>\d\d)(?P=mark)(?P<first>\d\d)",
    )
]


def dates_on(slip: Slip) -> list[Mention]:
    sheet = slip.sheet
    month_first = is_month_first(slip)
    prose = Prose(_DOTTED_TIME.sub("00.00.00", sheet.prose.text), sheet.prose.lexicon)
    dates = [mention for mention in dates_in(prose, month_first) if sheet.is_one_text(mention.first, mention.stop)]
    taken = covered_by(dates)
    for loose in _loose_dates(prose, month_first):
        if taken.isdisjoint(range(loose.first, loose.stop)):
            dates.append(loose)
            taken.update(range(loose.first, loose.stop))
    return sorted(dates, key=lambda mention: mention.first)


def is_month_first(slip: Slip) -> bool | None:
    """The day comes first unless the country or the currency speaks against it. None if it may be either."""
    currencies = slip.home_currencies or {slip.currency.code or ""}
    if currencies.isdisjoint({"USD", "CAD"}):
        return False
    return month_first_by_country(slip.sheet, slip.countries, slip.currency.code, lambda: slip.countries)


def days_in(text: str, lexicon: Lexicon, month_first: bool | None) -> list[JsonValue]:
    """The dates in a few words that OCR has read again."""
    prose = Prose(text, lexicon)
    mentions = dates_in(prose, month_first) or _loose_dates(prose, month_first)
    return [day for mention in mentions for day in mention.readings]


def _loose_dates(prose: Prose, month_first: bool | None) -> Iterator[Mention]:
    for pattern in _LOOSE:
        for match in pattern.finditer(prose.text):
            for plain in dates_in(Prose(_written_plainly(match), prose.lexicon), month_first):
                yield Mention(prose.index_at(match.start()), prose.index_at(match.end() - 1) + 1, plain.readings)


def _written_plainly(match: re.Match[str]) -> str:
    parts = match.groupdict()
    if "month" in parts:
        return f"{parts['first']} {parts['month']} 20{parts['year']}"
    if "number" in parts:
        return f"20{parts['year']}-{parts['number']}-{parts['first']}"
    return f"{parts['first']}/{parts['second']}/20{parts['year']}"


def date_features(slip: Slip, dates: Sequence[Mention]) -> list[list[str]]:
    sheet = slip.sheet
    counts = Counter(str(mention.value) for mention in dates)
    days = sorted(day for day in counts if int(day[:4]) in USUAL_YEARS)
    described = []
    for order, mention in enumerate(dates):
        day = str(mention.value)
        row = slip.row_of(mention.first)
        label = slip.labels.nearest(mention)[-LABEL_WORDS:]
        near_rows = slip.rows[max(0, row - 1) : row + 2]
        is_glued = not sheet.prose.gap_before(mention.first) and sheet.prose.word(mention.first - 1) != ":"
        features = [
            "bias",
            f"order {step_from_zero(order)} of {min(len(days), 3)}",
            f"latest {days[-1:] == [day]} earliest {days[:1] == [day]} roll {slip.is_roll}",
            f"usual year {day in days}",
            f"repeats {min(counts[day], 3)}",
            f"time {bool(TIME_OF_DAY.search(slip.rows[row]))} {any(map(TIME_OF_DAY.search, near_rows))}",
            f"priced {slip.has_price(row)}",
            f"glued {is_glued}",
            f"shape {shape(slip.text(range(mention.first, mention.stop)))}",
        ]
        features += label_features(sheet, "label", label)
        features += [f"label says {meaning} {slip.is_roll}" for meaning in slip.meanings(label)]
        features += [f"row says {meaning}" for meaning in slip.row_meanings(row)]
        described.append(features)
    return described
