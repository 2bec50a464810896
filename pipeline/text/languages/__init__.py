"""What belongs to a language is data: one TOML file each, beside this module or in a folder of the user's."""

import os
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from pagemill.pipeline.text.languages.model import Language
from pagemill.pipeline.types.errors import UsageError

FOLDER_VARIABLE = "PAGEMILL_LANGUAGE_FOLDER"
DEFAULT_LANGUAGE = "en"
BUILT_IN_FOLDER = Path(__file__).parent


@cache
def user_language_files() -> tuple[Path, ...]:
    folder = os.environ.get(FOLDER_VARIABLE)
    if not folder:
        return ()
    paths = sorted(Path(folder).expanduser().glob("*.toml"))
    if not paths:
        raise UsageError("bad_file", f"{FOLDER_VARIABLE} is {folder}, which is no folder with a .toml file in it.")
    return tuple(paths)


@cache
def built_in_languages() -> dict[str, Language]:
    return {path.stem: Language(**_read(path)) for path in sorted(BUILT_IN_FOLDER.glob("??.toml"))}


@cache
def languages() -> dict[str, Language]:
    """By code. A user's file replaces the built-in one of the same name."""
    built_in = built_in_languages()
    if not user_language_files():
        return built_in
    from pagemill.pipeline.text.languages.validation import read_checked  # slow to import

    return built_in | {path.stem: read_checked(path, built_in.values()) for path in user_language_files()}


@cache
def common(name: str = "common") -> dict[str, Any]:
    """Facts that belong to no one language."""
    return _read(BUILT_IN_FOLDER / f"{name}.toml")


def in_any_language(key: str) -> list[str]:
    """The phrases that the language files list under `key`, in order and each once."""
    return list(dict.fromkeys(phrase for language in languages().values() for phrase in getattr(language, key)))


def any_of(key: str) -> str:
    """A pattern for any language's phrases under `key`, longest first."""
    longest_first = sorted(in_any_language(key), key=lambda phrase: (-len(phrase), phrase))
    return "|".join(map(re.escape, longest_first))


def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))
