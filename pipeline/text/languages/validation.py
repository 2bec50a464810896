"""Check a user's language file, with errors that name the file, the key and the cause."""

import re
import tomllib
from collections.abc import Collection, Iterator
from pathlib import Path

from babel import localedata
from pydantic import TypeAdapter, ValidationError

from pagemill.pipeline.text.languages.model import Language
from pagemill.pipeline.types.errors import UsageError

_FIXED_TABLES = (  # code goes by their keys
    "concepts",
    "order_columns",
    "duties",
    "title_wording",
    "cap_wording",
    "value_wording",
    "notice_anchors",
    "field_wording",
    "e_invoice",
    "receipt_wording",
    "stack_wording",
    "invoice",
    "invoice_wording",
    "other_titles",
    "other_wording",
    "till_wording",
    "paper_labels",
    "contract_topics",
)
_PERIOD = re.compile(r"P\d+[YMWD]")


def read_checked(path: Path, built_in: Collection[Language]) -> Language:
    if not (re.fullmatch("[a-z]{2,3}", path.stem) and localedata.exists(path.stem)):
        raise UsageError("bad_file", f"{path}: a language file is named by its ISO 639 code, such as it.toml.")
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError, tomllib.TOMLDecodeError) as error:
        raise UsageError("bad_file", f"{path} cannot be read: {error}") from error
    try:
        language = TypeAdapter(Language).validate_python(content)
    except ValidationError as error:
        raise UsageError("bad_file", f"{path}: {'; '.join(_type_errors(error))}") from error
    mistakes = [*_empty_phrases(content), *_wrong_values(language), *_unknown_keys(language, built_in)]
    if mistakes:
        raise UsageError("bad_file", f"{path}: {'; '.join(mistakes)}")
    return language


def _type_errors(error: ValidationError) -> Iterator[str]:
    plainer = {"unexpected_keyword_argument": "there is no such key", "sequence_str": 'write a list, as in ["a", "b"]'}
    for problem in error.errors():
        key = ".".join(map(str, problem["loc"]))
        yield f"{key}: {plainer.get(problem['type'], problem['msg'])}"


def _empty_phrases(table: dict[str, object], prefix: str = "") -> Iterator[str]:
    """An empty phrase, or a bare `*`, would match everywhere."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _empty_phrases(value, f"{prefix}{key}.")
        elif isinstance(value, list) and any(not str(phrase).strip("* ") for phrase in value):
            yield f"{prefix}{key}: a phrase is empty"


def _wrong_values(language: Language) -> Iterator[str]:
    if not language.function_words:
        yield "function_words: the language is known by them, so list some"
    if len(language.months) != 12:
        yield f"months: there are 12, not {len(language.months)}"
    if len(language.date_letters) != 3:
        yield 'date_letters: give three letters, for year, month and day, as in "ymd"'
    for period in language.periods:
        if not _PERIOD.fullmatch(period):
            yield f"periods.{period}: the key is a duration, such as P6M"
    for pair in language.number_pairs:
        words = pair.split()
        if len(words) != 2 or words[0] not in language.numbers:
            yield f"number_pairs.{pair}: the key is two words, and the first is among the numbers"


def _unknown_keys(language: Language, built_in: Collection[Language]) -> Iterator[str]:
    for table in _FIXED_TABLES:
        known = {key for other in built_in for key in getattr(other, table)}
        for key in getattr(language, table):
            if key not in known:
                yield f"{table}.{key}: there is no such key"
