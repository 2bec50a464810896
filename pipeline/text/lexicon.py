"""The language files, made ready for look-ups, and which of them a document needs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from itertools import chain

from babel import Locale

from pagemill.pipeline.text.languages import DEFAULT_LANGUAGE, built_in_languages, common, in_any_language, languages
from pagemill.pipeline.text.words import Phrasebook, fold, words_of

OTHER = "other"
SMALLEST_SHARE = 0.12  # of a document's text, for a language to count as one of its own
_PASSAGE_WORDS = 80
_WORDS_PER_FUNCTION_WORD = 16  # at most, in a passage that shows its language
_LETTERS_PER_WORD = 6  # for scripts that are written without spaces
_LAST_LATIN = "\u036f"
_NO_COUNTRIES = ("EU", "EZ", "UN", "ZZ", "HK", "MO")  # the last two are among the jurisdictions


class Lexicon:
    """Only a document's own languages are in it: "once" is eleven in Spanish alone. `main` is the first of them."""

    def __init__(self, codes: tuple[str, ...]) -> None:
        self.codes = codes
        self._languages = [languages()[code] for code in codes]
        self.main = self._languages[0]

        self.function_words = self._words("function_words")
        self.articles = self._words("articles")
        self.abbreviations = self._words("abbreviations")
        self.section_words = {word.rstrip(".") for word in self._words("section_words")} | {"§"}
        self.exhibit_words = self._words("exhibit_words")
        self.concepts = Phrasebook(self._entries("concepts"))
        self.clause_headings = Phrasebook(self._entries("clause_headings"))
        self.title_wording = Phrasebook(self._entries("title_wording"))
        self.cap_wording = Phrasebook(self._entries("cap_wording"))
        self.value_wording = Phrasebook(self._entries("value_wording"))
        self.notice_anchors = Phrasebook(self._entries("notice_anchors"))
        self.contract_topics = Phrasebook(self._entries("contract_topics"))

        # A party may come from any country.
        self.legal_forms = Phrasebook((form, "") for form in in_any_language("legal_forms"))
        self.name_joiners = self._words("name_joiners")
        self.honorifics = self._words("honorifics")

        self.cardinals = self._numbers("numbers")
        self.ordinals = self._numbers("ordinals")
        self.ordinal_suffixes = self._words("ordinal_suffixes")
        self.number_pairs = self._numbers("number_pairs")
        self.number_joiners = self._words("number_joiners")
        number_parts = sorted({*self.cardinals, *self.number_joiners}, key=len, reverse=True)
        self.number_part = re.compile("|".join(map(re.escape, number_parts)))
        self.thousands_marks = {language.thousands for language in self._languages}

        self.months = self._months()
        self.date_fillers = self._words("date_fillers")
        self.year_leads = [words_of(lead) for language in self._languages for lead in language.year_leads]
        self.may_put_month_first = any(language.month_first for language in self._languages)

        self.units = Phrasebook(self._entries("units"))
        self.unit_suffixes = {fold(suffix): unit for suffix, unit in self._entries("unit_suffixes")}
        self.suffixed_units = Phrasebook((f"*{suffix}*", suffix) for suffix in self.unit_suffixes)
        self.periods = Phrasebook(self._entries("periods"))
        self.duration_fillers = self._words("duration_fillers")
        self.anniversary_words = self._words("anniversary_words")
        self.working_days = Phrasebook((phrase, "") for language in self._languages for phrase in language.working_days)

        self.currencies = Phrasebook([*self._entries("currencies"), *_currency_signs()])
        self.leading_currency_signs = self._words("leading_currency_signs")
        self.currencies_before_words = self._words("currencies_before_words")
        self.dollar = self.main.dollar

    @cached_property
    def places(self) -> Phrasebook:
        return Phrasebook([*self._entries("places"), *_place_names(self.codes)])

    def _words(self, key: str) -> frozenset[str]:
        return frozenset(fold(word) for language in self._languages for word in getattr(language, key))

    def _numbers(self, key: str) -> dict[str, int]:
        return {fold(word): value for language in self._languages for word, value in getattr(language, key).items()}

    def _entries(self, key: str) -> list[tuple[str, str]]:
        return [entry for language in self._languages for entry in _entries_of(getattr(language, key))]

    def _months(self) -> dict[str, int]:
        months = {}
        for language in self._languages:
            for number, names in enumerate(language.months, 1):
                months.update({fold(name): number for name in names})
        return months


def _entries_of(table: Mapping[str, Iterable[str]]) -> list[tuple[str, str]]:
    """Each phrase, with its meaning."""
    return [(phrase, meaning) for meaning, listed in table.items() for phrase in listed]


def _currency_signs() -> list[tuple[str, str]]:
    codes = [(code, code) for code in common()["currency_codes"]]
    return _entries_of(common()["currency_signs"]) + codes


def _place_names(codes: Sequence[str]) -> list[tuple[str, str]]:
    """Each name, with the English one that records use."""
    english = {str(country): name for country, name in Locale("en").territories.items()}
    countries = [country for country in english if country.isalpha() and country not in _NO_COUNTRIES]
    names = [(name, name) for name in [*common()["us_states"], *common()["jurisdictions"]]]
    for code in codes:
        local = Locale(code).territories
        names += [(local[country], english[country]) for country in countries if country in local]
    return names


@cache
def lexicon_for(codes: tuple[str, ...]) -> Lexicon:
    known = tuple(code for code in codes if code != OTHER)
    return Lexicon(known or (DEFAULT_LANGUAGE,))


def mixed_lexicon(main: str) -> Lexicon:
    """For invoices, which mix languages. An added one counts only as the main one: "due" is two in Italian."""
    return lexicon_for(tuple(dict.fromkeys([main, *built_in_languages()])))


@cache
def words_in_any_language(key: str) -> frozenset[str]:
    """For words that documents borrow, whatever their own language."""
    return frozenset(map(fold, in_any_language(key)))


def languages_of(texts: Sequence[str]) -> tuple[str, ...]:
    """The document's languages, the main one first. Each passage votes by its commonest words."""
    # On 211 pages, py3langid got one more right than this (210), but took 0.95 ms a page against 0.08, and half a
    # second to load in each process. lingua took 8.8 ms, and is 96 MB.
    votes = Counter[str]()
    for text in texts:
        words = text.lower().split()
        for start in range(0, len(words), _PASSAGE_WORDS):
            votes.update(_vote_of(words[start : start + _PASSAGE_WORDS]))
    return tuple(code for code, count in votes.most_common() if count >= SMALLEST_SHARE * votes.total())


def _vote_of(passage: list[str]) -> dict[str, int]:
    """Its language, if it shows one, with its length in words."""
    function_words = list(filter(None, map(_languages_by_word().get, passage)))
    if len(function_words) >= max(2, len(passage) / _WORDS_PER_FUNCTION_WORD):
        code, _ = Counter(chain.from_iterable(function_words)).most_common(1)[0]
        return {code: len(passage)}
    letters = "".join(passage)
    not_latin = sum(letter > _LAST_LATIN for letter in letters)
    if not_latin > len(letters) / 2:
        return {OTHER: max(len(passage), len(letters) // _LETTERS_PER_WORD)}
    return {}


@cache
def _languages_by_word() -> dict[str, list[str]]:
    """A word that languages share counts for each, so a new language takes nothing from the others."""
    by_word = defaultdict(list)
    for code, language in languages().items():
        for word in language.function_words:
            by_word[word.lower()].append(code)
    foreign = {word for code, words in common()["foreign_words"].items() if code not in languages() for word in words}
    for word in foreign:
        by_word[word].append(OTHER)
    return dict(by_word)
