"""The language files, made ready for look-ups, and which of them a document needs."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

from babel import Locale

from pagemill.pipeline.text.languages import common, languages, phrases
from pagemill.pipeline.text.words import Phrasebook, fold

OTHER = "other"
SMALLEST_SHARE = 0.12  # of a document's text, for a language to count as one of its own
_PASSAGE = 80  # words


class Lexicon:
    """Only a document's own languages are in it: "once" is eleven in Spanish alone."""

    def __init__(self, codes: tuple[str, ...]) -> None:
        self.codes, self._files = codes, [languages()[code] for code in codes]
        self.concepts, self.clause_headings = self._book("concepts"), self._book("clause_headings")
        self.units, self.periods = self._book("units"), self._book("periods")
        signs = [(sign, code) for code, own in common()["currency_signs"].items() for sign in phrases(own)]
        self.currencies = self._book(
            "currencies", signs + [(code, code) for code in phrases(common()["currency_codes"])]
        )
        self.places = self._book("places", self._place_names())
        self.legal_forms = Phrasebook(
            (form, "") for file in languages().values() for form in phrases(file["legal_forms"])
        )
        self.working_days = Phrasebook((phrase, "") for file in self._files for phrase in phrases(file["working_days"]))
        self.months = {
            fold(name): number
            for file in self._files
            for number, names in enumerate(file["months"], 1)
            for name in phrases(names)
        }
        self.cardinals, self.ordinals = (
            {fold(word): value for file in self._files for words, value in file[key].items() for word in phrases(words)}
            for key in ("numbers", "ordinals")
        )
        self.number_joiners, self.date_fillers = self._set("number_joiners"), self._set("date_fillers")
        self.duration_fillers, self.abbreviations = self._set("duration_fillers"), self._set("abbreviations")
        self.name_joiners, self.articles = self._set("name_joiners"), self._set("articles")
        self.honorifics, self.function_words = self._set("honorifics"), self._set("function_words")
        self.section_words = {word.rstrip(".") for word in self._set("section_words")} | {"§"}
        self.exhibit_words = self._set("exhibit_words")
        self.may_put_month_first = any(file["month_first"] for file in self._files)
        self.thousands_marks = {file["thousands"] for file in self._files}
        self.dollar: str | None = self._files[0].get("dollar")
        parts = sorted({*self.cardinals, *self.number_joiners}, key=lambda part: -len(part))
        self.number_part = re.compile("|".join(parts))

    def _set(self, key: str) -> frozenset[str]:
        return frozenset(fold(phrase) for file in self._files for phrase in phrases(file[key]))

    def _book(self, key: str, more: Iterable[tuple[str, str]] = ()) -> Phrasebook:
        own = [
            (phrase, meaning)
            for file in self._files
            for meaning, listed in file[key].items()
            for phrase in phrases(listed)
        ]
        return Phrasebook([*own, *more])

    def _place_names(self) -> list[tuple[str, str]]:
        english = {str(code): name for code, name in Locale("en").territories.items()}
        countries = [code for code in english if code.isalpha() and code not in ("EU", "EZ", "UN", "ZZ", "HK", "MO")]
        names = [(Locale(code).territories[country], english[country]) for code in self.codes for country in countries]
        return [(name, name) for name in phrases(common()["jurisdictions"])] + names


@cache
def lexicon_for(codes: tuple[str, ...]) -> Lexicon:
    return Lexicon(tuple(code for code in codes if code != OTHER) or ("en",))


@cache
def _telling_words() -> dict[str, str]:
    lists = {OTHER: common()["foreign_words"]} | {code: file["function_words"] for code, file in languages().items()}
    return {word: code for code, listed in lists.items() for word in phrases(listed)}


def languages_of(texts: Sequence[str]) -> tuple[str, ...]:
    """The document's languages, the main one first. Each passage votes by its commonest words."""
    telling, votes = _telling_words(), Counter[str]()
    for text in texts:
        words = text.lower().split()
        for start in range(0, len(words), _PASSAGE):
            passage = words[start : start + _PASSAGE]
            counts = Counter(filter(None, map(telling.get, passage)))
            if counts.total() >= max(2, len(passage) / 16):
                votes[counts.most_common(1)[0][0]] += len(passage)
            elif (letters := "".join(passage)) and sum(map("\u036f".__lt__, letters)) > len(letters) / 2:
                votes[OTHER] += max(len(passage), len(letters) // 6)  # another script
    return tuple(code for code, count in votes.most_common() if count >= SMALLEST_SHARE * votes.total())
