"""The arithmetic of deadlines, against a count that only ever steps from one day to the next."""

import random
from dataclasses import dataclass
from datetime import date, timedelta

import holidays
import pytest

from pagemill.pipeline.doctypes.contract.document_type import Contract
from pagemill.pipeline.text.deadlines.outlook import outlook_on
from pagemill.pipeline.text.deadlines.working_days import Calendar
from pagemill.pipeline.text.languages import common
from pagemill.pipeline.types.terms import Family, LinkedRecord
from tests.agreements import RENEWING, agreement, terms_of
from tests.documents import record_of

DAY = timedelta(1)
PLACES = {"New York": ("US", "NY"), "Bavaria": ("DE", "BY"), "France": ("FR", None), "Scotland": ("GB", "SCT")}
HOLIDAYS = {place: holidays.country_holidays(*codes) for place, codes in PLACES.items()}
LENGTHS = ["P1M", "P3M", "P6M", "P1Y", "P18M", "P2Y", "P45D", "P6W"]
NOTICES = ["P14D", "P90D", "P4W", "P1M", "P3M", "P6M", "5 working days", "30 working days"]


def is_month_end(day):
    return (day + DAY).day == 1


def walked(day, duration, day_of_month):
    """The day so long after, and the day of the month that it stands for."""
    count, unit = int(duration[1:-1]), duration[-1]
    if unit in "DW":
        for _ in range(count * {"D": 1, "W": 7}[unit]):
            day += DAY
        return day, day.day
    months = count * {"M": 1, "Y": 12}[unit]
    while months or not (day.day == day_of_month or is_month_end(day)):
        day += DAY
        months -= day.day == 1
    return day, day_of_month


def latest_notice(end, notice, place):
    day, working_days = end, 0
    while True:
        is_working = day.weekday() < 5 and day not in HOLIDAYS[place]
        if notice.endswith("working days"):
            if is_working and working_days >= int(notice.split()[0]):
                return day
        elif walked(day, notice, day.day)[0] <= end:
            return day
        working_days += is_working
        day -= DAY


@dataclass
class Diary:
    """A contract as a clerk would keep it, looking at it every morning."""

    end: date
    day_of_month: int
    terms: dict

    def amend(self, change):
        self.terms.update(change)
        if "expiration_date" in change:
            self.end = date.fromisoformat(change["expiration_date"])
            self.day_of_month = 31 if is_month_end(self.end) else self.end.day
        if "extension" in change:
            self.extend(change["extension"])

    def extend(self, duration):
        self.end, self.day_of_month = walked(self.end, duration, self.day_of_month)

    def next_deadline(self, day):
        while (deadline := latest_notice(self.end, self.terms["renewal_notice"], self.terms["governing_law"])) < day:
            self.extend(self.terms["renewal_term"])
        return deadline, self.end


def some_day(chance, first, days):
    """Often among the last of a month, where the traps are."""
    day = first + chance.randrange(days) * DAY
    if chance.random() < 0.6:
        day = (day.replace(day=28) + 4 * DAY).replace(day=1) - chance.choice([1, 1, 2, 3]) * DAY
    return day


def some_change(chance, day):
    changes = {
        "extension": chance.choice(LENGTHS),
        "expiration_date": str(some_day(chance, day + 5 * DAY, 500)),
        "renewal_term": chance.choice(LENGTHS),
        "renewal_notice": chance.choice(NOTICES),
        "governing_law": chance.choice(list(PLACES)),
    }
    return dict([chance.choice(list(changes.items()))])


@pytest.mark.parametrize("seed", range(6))
def test_deadlines_agree_with_a_count_day_by_day_through_renewals_and_amendments(seed):
    chance = random.Random(seed)
    for _ in range(50):
        start = some_day(chance, date(2019, 6, 1), 1800)
        terms = {"renewal_term": chance.choice(LENGTHS), "renewal_notice": chance.choice(NOTICES)}
        terms.update(governing_law=chance.choice(list(PLACES)), auto_renews=True, effective_date=str(start))
        diary = Diary(start, start.day, terms)
        if chance.random() < 0.5:
            diary.extend(terms.setdefault("term", chance.choice(LENGTHS)))
        else:
            diary.amend({"expiration_date": str(some_day(chance, start + 30 * DAY, 700))})
        base = agreement(**terms | {"expiration_date": str(diary.end)})
        days = [some_day(chance, start + 5 * DAY, 2000) for _ in range(chance.randrange(4))]
        changes = {day: some_change(chance, day) for day in days}
        amendments = [agreement(f"{day}.pdf", effective_date=str(day), **changes[day]) for day in changes]
        as_of = some_day(chance, start + 5 * DAY, 2600)

        for number in range((as_of - start).days + 1):
            today = start + number * DAY
            diary.amend(changes.get(today, {}))
            while diary.end < today:
                diary.extend(diary.terms["renewal_term"])
        found = terms_of(base, as_of, *amendments)

        assert found.terms["expiration_date"].value == str(diary.end)
        assert (found.deadline.notice_deadline, found.deadline.term_end) == diary.next_deadline(as_of)
        assert found.terms["notice_deadline"].value == str(found.deadline.notice_deadline)
        assert found.deadline.safe_date <= found.deadline.notice_deadline
        schedule = Contract().schedule(base, Family([LinkedRecord(one, "amends", "") for one in amendments]))
        outlook = outlook_on(schedule, as_of)
        assert outlook_on(schedule, outlook.until) == outlook == outlook_on(schedule, max(start, outlook.since))


def dates_on(day, **values):
    line = terms_of(agreement(**RENEWING | values), date.fromisoformat(day)).deadline
    return str(line.notice_deadline), str(line.term_end)


NO_TERM = {"expiration_date": None, "auto_renews": None, "renewal_term": None}
FROM_31ST = {"effective_date": "2020-01-31", "term": "P1M", "expiration_date": "2020-02-29", "renewal_term": "P1M"}
FROM_29TH = {"effective_date": "2024-02-29", "term": "P1Y", "expiration_date": "2025-02-28"}


@pytest.mark.parametrize(
    ("day", "values", "wanted"),
    [
        ("2027-09-30", {}, ("2027-09-30", "2027-12-31")),
        ("2027-10-01", {}, ("2028-09-30", "2028-12-31")),
        ("2027-01-01", {"expiration_date": "2020-06-30"}, ("2027-03-31", "2027-06-30")),
        ("2047-03-01", FROM_31ST | {"renewal_notice": "P10D"}, ("2047-03-21", "2047-03-31")),
        ("2027-06-01", FROM_29TH, ("2027-11-30", "2028-02-29")),
        ("2027-01-01", {"renewal_notice": ("P3M", "P6M")}, ("2027-06-30", "2027-12-31")),
        ("2027-04-01", NO_TERM | {"notice_anchor": "quarter_end"}, ("2027-06-30", "2027-09-30")),
        ("2027-04-01", NO_TERM | {"notice_anchor": "month_end"}, ("2027-04-30", "2027-07-31")),
        ("2027-10-01", {"renewal_term": None, "notice_anchor": "year_end"}, ("2028-09-30", "2028-12-31")),
        ("2027-01-01", {"expiration_date": "2021-03-31", "notice_anchor": "year_end"}, ("2027-09-30", "2028-03-31")),
    ],
)
def test_month_ends_and_notice_to_a_quarters_end_count_as_a_lawyer_would(day, values, wanted):
    assert dates_on(day, **values) == wanted


@pytest.mark.parametrize(
    ("place", "deadline"), [("Bayern", "2027-05-20"), ("Germany", "2027-05-21"), ("France", "2027-05-21")]
)
def test_working_days_leave_out_the_holidays_of_the_governing_place(place, deadline):
    values = {"expiration_date": "2027-05-30", "renewal_notice": ("5 working days",), "governing_law": place}

    assert dates_on("2027-01-01", **values) == (deadline, "2027-05-30")


def test_each_state_or_province_that_the_reader_knows_has_holidays():
    places = [*common()["us_states"], *common()["jurisdictions"], *common("calendars")["other_names"]]

    assert [place for place in [*places, "England and Wales"] if not Calendar(place).is_known] == []
    assert not any(Calendar(place).is_working_day(date(2027, 1, 1)) for place in common("calendars")["other_names"])


@pytest.mark.parametrize(
    ("values", "state", "words"),
    [
        ({"renewal_notice": None}, "notice_unknown", "its period of notice is not known"),
        ({"renewal_term": None}, "notice_unknown", "the length of a renewal is not known"),
        ({"renewal_term": "P0D"}, "notice_unknown", "the length of a renewal is not known"),
        ({"expiration_date": "9999-12-31"}, "notice_unknown", "the end of its term is not known"),
        ({"auto_renews": False, "renewal_notice": None}, "ended", "It has ended"),
        (NO_TERM | {"renewal_notice": None, "term": "P2Y", "effective_date": None}, "end_unknown", "began"),
        (NO_TERM | {"renewal_notice": None}, "open_ended", "No end"),
    ],
)
def test_a_contract_without_a_deadline_says_why(values, state, words):
    line = terms_of(agreement(**RENEWING | values), date(2027, 1, 1)).deadline

    assert (line.state, line.notice_deadline) == (state, None)
    assert words in line.reason


@pytest.mark.parametrize(
    ("values", "amendment", "words"),
    [
        ({"status": "needs_review"}, None, "held for review"),
        ({"renewal_term": ("P1Y", "P2Y")}, None, "renewal term may be 1 year or 2 years"),
        ({"renewal_notice": ("9 working days",)}, None, "holidays of its place are not known"),
        ({}, {"status": "needs_review", "effective_date": "2022-01-01", "extension": "P1Y"}, "a.pdf is not accepted"),
        ({}, {"extension": "P1Y"}, "not known when a.pdf takes effect"),
        ({}, {"effective_date": "2027-03-01", "renewal_notice": "P6M"}, "moves it to 2027-06-30"),
    ],
)
def test_a_deadline_that_rests_on_a_doubtful_value_says_so(values, amendment, words):
    amendments = [agreement("a.pdf", **amendment)] if amendment else []
    line = terms_of(agreement(**RENEWING | values), date(2027, 1, 1), *amendments).deadline

    assert (line.state, line.doubtful) == ("notice_due", True)
    assert words in " ".join(line.doubts)


def test_an_unclear_start_gives_the_earlier_of_its_deadlines():
    unclear = {"effective_date": ("2026-03-04", "2026-04-03"), "term": "P1Y", "expiration_date": ()}

    assert dates_on("2026-06-01", **unclear) == ("2026-12-04", "2027-03-04")
    assert dates_on("2026-12-05", **unclear) == ("2027-01-03", "2027-04-03")


@pytest.mark.parametrize(
    "text",
    [
        "WARTUNGSVERTRAG\n\nDer Vertrag beginnt am 1. Januar 2025 und läuft auf unbestimmte Zeit. Er kann von jeder"
        " Partei mit einer Frist von drei Monaten zum Quartalsende gekündigt werden.",
        "WARTUNGSVERTRAG\n\nDer Vertrag beginnt am 1. Januar 2025 und läuft auf unbestimmte Zeit. Er kann von jeder"
        " Partei zum Ende eines Kalendervierteljahres mit einer Frist von drei Monaten gekündigt werden.",
        "SERVICES AGREEMENT\n\nThis Agreement takes effect on January 1, 2025. Either party may terminate this"
        " Agreement without cause by giving three months' written notice to the end of a calendar quarter.",
        "CONTRAT DE SERVICES\n\nLe contrat prend effet le 1er janvier 2025 pour une durée indéterminée. Chacune des"
        " parties peut le résilier à tout moment moyennant un préavis de trois mois pour la fin d'un trimestre civil.",
        "CONTRATO DE SERVICIOS\n\nEl contrato entra en vigor el 1 de enero de 2025 por tiempo indefinido. Cualquiera de"
        " las partes podrá resolverlo sin causa con un preaviso de tres meses, con efecto al final de cada trimestre.",
    ],
    ids=["de", "de, fronted", "en", "fr", "es"],
)
def test_notice_to_the_end_of_a_quarter_is_read_in_each_language(text):
    record = record_of(text)
    line = terms_of(record, date(2027, 4, 1)).deadline

    assert record.value("notice_anchor") == "quarter_end"
    assert (line.notice_deadline, line.term_end) == (date(2027, 6, 30), date(2027, 9, 30))
