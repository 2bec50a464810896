"""What belongs to a language is data: one TOML file each, beside this module."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any


@cache
def languages() -> dict[str, dict[str, Any]]:
    paths = sorted(Path(__file__).parent.glob("??.toml"))
    return {path.stem: tomllib.loads(path.read_text(encoding="utf-8")) for path in paths}


@cache
def common(name: str = "common") -> dict[str, Any]:
    """Facts that belong to no one language."""
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def phrases(listed: str) -> list[str]:
    return [phrase.strip() for phrase in listed.split("|") if phrase.strip()]


def any_of(key: str) -> str:
    """A pattern for any language's phrases under `key`, longest first."""
    found = {phrase for language in languages().values() for phrase in phrases(language[key])}
    return "|".join(map(re.escape, sorted(found, key=lambda phrase: (-len(phrase), phrase))))
