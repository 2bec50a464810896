"""The date, duration and amount parsers: named cases, and seeded round trips through Babel's own spellings."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest
from babel.dates import format_date
from babel.numbers import format_currency
from babel.units import format_unit

from pagemill.pipeline.text.amounts import amounts_in
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.durations import days_in, durations_in, shifted
from pagemill.pipeline.text.lexicon import languages_of, lexicon_for, mixed_lexicon
from pagemill.pipeline.text.party_names import names_in
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.typed import FINDERS, typed_value

LOCALES = ["en_US", "en_GB", "de_DE", "de_CH", "de_AT", "fr_FR", "fr_CA", "es_ES", "es_MX", "es_AR"]


def readings(finder, text, language="en"):
    return [list(mention.readings) for mention in finder(Prose(text, lexicon_for((language,))))]


def sums(text, language="en"):
    return [[f"{one['amount']} {one['currency']}" for one in found] for found in readings(amounts_in, text, language)]


@pytest.mark.parametrize("locale", LOCALES)
def test_any_date_in_a_locales_spelling_reads_back(locale):
    random = Random(locale)
    for _ in range(100):
        day = date(1975, 1, 1) + timedelta(random.randrange(30_000))
        for style in ("medium", "long", "full"):
            text = f"x {format_date(day, style, locale)} y"
            assert readings(dates_in, text, locale[:2]) == [[day.isoformat()]], text


@pytest.mark.parametrize("locale", LOCALES)
def test_any_amount_in_a_locales_spelling_reads_back(locale):
    random = Random(locale)
    for _ in range(200):
        amount = Decimal(random.randrange(1, 10 ** random.randint(3, 12))).scaleb(-2)
        pattern = random.choice(["¤#,##0.00", "#,##0.00 ¤", "¤¤ #,##0.00", "0.00¤"])
        text = " ".join(f"x {format_currency(amount, 'EUR', pattern, locale)} y".split())
        if locale == "de_CH":  # Babel takes its apostrophe for a quotation mark, and drops all but one
            text = f"x {format_currency(amount, 'EUR', pattern, 'en_US').replace(',', '’')} y".replace("\xa0", " ")
        assert sums(text, locale[:2]) == [[f"{amount} EUR"]], text


@pytest.mark.parametrize("locale", ["en_US", "de_DE", "fr_FR", "es_ES"])
@pytest.mark.parametrize(("currency", "decimals"), [("KWD", 3), ("TND", 3), ("BHD", 3), ("JPY", 0), ("ISK", 0)])
def test_any_amount_reads_back_with_its_currencys_own_decimals(locale, currency, decimals):
    random = Random(locale + currency)
    for _ in range(50):
        amount = Decimal(random.randrange(1, 10 ** random.randint(3, 11))).scaleb(-decimals)
        pattern = random.choice(["¤¤ #,##0.00", "#,##0.00 ¤¤"])
        text = " ".join(f"x {format_currency(amount, currency, pattern, locale)} y".split())
        assert sums(text, locale[:2]) == [[f"{amount} {currency}"]], text


@pytest.mark.parametrize("locale", LOCALES)
def test_any_duration_in_a_locales_spelling_reads_back(locale):
    random = Random(locale)
    for _ in range(100):
        count, unit = random.randint(1, 99), random.choice(["year", "month", "week", "day"])
        text = f"x {format_unit(count, f'duration-{unit}', locale=locale)} y"
        assert readings(durations_in, text, locale[:2]) == [[f"P{count}{unit[0].upper()}"]], text


@pytest.mark.parametrize("language", ["en", "de", "fr", "es"])
def test_no_jumble_of_telling_words_breaks_a_parser(language):
    random, lexicon = Random(language), lexicon_for((language,))
    pieces = [
        *lexicon.months,
        *lexicon.cardinals,
        *sorted(lexicon.date_fillers),
        *"$€().,-/'%_\n",
        "²",
        "٣",
        "Inc",
        "GmbH",
    ]
    pieces += [
        "0",
        "31",
        "2024",
        "1.200",
        "1,5",
        "99999999999999999999",
        "03/04/05",
        "days",
        "Jahre",
        "mois",
        "años",
    ] * 8
    for _ in range(400):
        prose = Prose(random.choice([" ", ""]).join(random.choices(pieces, k=random.randint(0, 9))), lexicon)
        for mention in (mention for finder in (*FINDERS.values(), names_in) for mention in finder(prose)):
            assert 0 <= mention.first < mention.stop <= len(prose.words), prose.text
            assert mention.readings


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "this 8th day of May, 2014", "2014-05-08"),
        ("en", "the twenty-first day of June 1999", "1999-06-21"),
        ("en", "first (1st) day of January, 1996", "1996-01-01"),
        ("en", "December 11,2014", "2014-12-11"),
        ("en", "on 04-Mar-21", "2021-03-04"),
        ("en", "on 2026-04-03", "2026-04-03"),
        ("en", "on 25/04/2026", "2026-04-25"),
        ("de", "am 03.04.2026", "2026-04-03"),
        ("de", "am ersten Jänner zweitausendacht", "2008-01-01"),
        ("fr", "le 8 septernbre 2021", "2021-09-08"),
        ("fr", "le 1er février 2026", "2026-02-01"),
        ("fr", "L'an mil neuf cent quatre-vingt-dix-huit, le trois mars", "1998-03-03"),
        ("es", "a los treinta (30) días del mes de junio del año dos mil ocho (2008)", "2008-06-30"),
        ("es", "a veintiún días de mayo de 2.019", "2019-05-21"),
    ],
)
def test_dates_as_contracts_write_them(language, text, wanted):
    assert readings(dates_in, text, language) == [[wanted]]


@pytest.mark.parametrize(
    "text", ["February 30, 2020", "May 2020", "Section 1.2.10", "you may 2 or 3 times", "___ day of May, 2014"]
)
def test_what_is_no_date_gives_none(text):
    assert readings(dates_in, text) == []


def test_a_numeric_date_has_two_readings_unless_the_document_settles_it():
    assert readings(dates_in, "03/04/2026") == [["2026-04-03", "2026-03-04"]]
    assert readings(dates_in, "03/04/2026 and 12/31/2026")[0] == ["2026-03-04"]
    assert readings(dates_in, "03/04/2026 and 31/12/2026")[0] == ["2026-04-03"]
    assert readings(dates_in, "03/04/2026, that is 3 April 2026")[0] == ["2026-04-03"]
    assert len(readings(dates_in, "03/04/2026, 31/12/2026 and 12/30/2026")[0]) == 2
    assert readings(dates_in, "le 03/04/2026", "fr") == [["2026-04-03"]]


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "thirty-six (36) calendar months", ["P36M"]),
        ("en", "one hundred and eighty days", ["P180D"]),
        ("en", "a three-year term", ["P3Y"]),
        ("en", "the second anniversary", ["P2Y"]),
        ("en", "two years and six months", ["P2Y6M"]),
        ("en", "1.5 years", ["P18M"]),
        ("en", "three (2) years", ["P2Y", "P3Y"]),
        ("de", "vierundzwanzig Monate", ["P24M"]),
        ("de", "mit dreimonatiger Frist", ["P3M"]),
        ("fr", "quatre-vingt-dix (90) jours", ["P90D"]),
        ("fr", "vingt-et-un jours", ["P21D"]),
        ("en", "one-hundred-and-twenty days", ["P120D"]),
        ("es", "dieciocho (18) meses", ["P18M"]),
    ],
)
def test_durations_as_contracts_write_them(language, text, wanted):
    assert readings(durations_in, text, language) == [wanted]


def test_a_mixed_lexicon_has_its_main_language_first():
    assert mixed_lexicon("fr").codes == ("fr", "de", "en", "es")


def test_the_day_of_a_date_is_no_duration():
    assert (
        readings(durations_in, "the first day of May") == readings(durations_in, "30 días del mes de junio", "es") == []
    )


def test_an_end_date_is_the_anniversary():
    assert shifted("2025-04-01", "P3Y") == "2028-04-01"
    assert shifted("2024-02-29", "P1Y") == "2025-02-28"
    assert days_in("P2M") == (59, 62)


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        ("en", "$1,200", ["1200.00 USD"]),
        ("en", "$2.5 million", ["2500000.00 USD"]),
        ("en", "ten thousand dollars ($10,000)", ["10000.00 USD"]),
        ("en", "ten thousand dollars ($100,000)", ["100000.00 USD", "10000.00 USD"]),
        ("en", "$500 CAD", ["500.00 CAD"]),
        ("en", "in 2019 $500", ["500.00 USD"]),
        ("en", "EUR 1.200", ["1200.00 EUR", "1.20 EUR"]),
        ("de", "1.200 EUR", ["1200.00 EUR"]),
        ("de", "500,- €", ["500.00 EUR"]),
        ("de", "1,5 Mio. Euro", ["1500000.00 EUR"]),
        ("fr", "1 200 000,50 euros", ["1200000.50 EUR"]),
        ("es", "en Argentina, PESOS SESENTA Y DOS MIL CUATROCIENTOS ($ 62.400)", ["62400.00 ARS"]),
        ("en", "KWD 25,000", ["25000.000 KWD"]),
        ("fr", "10.500 TND", ["10500.000 TND", "10.500 TND"]),
        ("en", "JPY 1.200", ["1200 JPY"]),
        ("en", "in Norway, for kr 5,000", ["5000.00 NOK"]),
        ("de", "5.000 kr", ["5000.00 SEK", "5000.00 NOK", "5000.00 DKK", "5000 ISK"]),
        ("es", "$1'250,000.00 M.N.", ["1250000.00 MXN"]),
    ],
)
def test_amounts_as_contracts_write_them(language, text, wanted):
    assert sums(text, language) == [wanted]


def test_other_figures_settle_what_a_lone_separator_means():
    assert sums("EUR 1.200 and EUR 3.400,50")[0] == ["1200.00 EUR"]
    assert sums("EUR 1.200 and EUR 3,400.50")[0] == ["1.20 EUR"]


@pytest.mark.parametrize(
    ("text", "currency", "wanted"),
    [
        ("495.040 TND", None, {"amount": "495.040", "currency": "TND"}),
        ("183.125", "KWD", {"amount": "183.125", "currency": "KWD"}),
        ("1,200", "JPY", {"amount": "1200", "currency": "JPY"}),
        ("-186.36 EUR", None, {"amount": "-186.36", "currency": "EUR"}),
        ("-1 186,36", None, {"amount": "-1186.36", "currency": None}),
    ],
)
def test_a_typed_amount_keeps_its_sign_and_its_currencys_decimals(text, currency, wanted):
    assert typed_value(text, "money", currency) == wanted


def test_a_typed_value_must_read_in_one_way():
    assert typed_value("60 Tage", "duration") == typed_value("p60d", "duration") == "P60D"
    with pytest.raises(ValueError, match="several ways"):
        typed_value("03/04/2026", "date")
    with pytest.raises(ValueError, match="is no duration"):
        typed_value("60", "duration")


@pytest.mark.parametrize(
    "text",
    [
        "Il presente contratto è regolato dalla legge italiana e le parti sono tenute alla riservatezza che ne deriva.",
        "O presente contrato é celebrado entre as partes e não pode ser cedido sem o consentimento do cliente.",
        "Deze overeenkomst wordt aangegaan voor een periode van twee jaar en kan niet worden overgedragen.",
        "Настоящий договор заключен между сторонами и регулируется законодательством страны.",
    ],
)
def test_other_languages_are_known_to_be_other(text):
    assert languages_of([text]) == ("other",)
