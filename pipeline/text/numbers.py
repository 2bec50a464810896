"""Whole numbers, in figures, in words or in both: "30", "thirty", "thirty (30)", "vierundzwanzig"."""

from typing import NamedTuple

from pagemill.pipeline.text.lexicon import Lexicon
from pagemill.pipeline.text.prose import Prose

MOST_WORDS = 24


class Number(NamedTuple):
    """It has two `values` when its words and its figures disagree."""

    first: int
    stop: int
    values: tuple[int, ...]


def parts_of(word: str, lexicon: Lexicon) -> list[int] | None:
    """The numbers that make up one word. German and Spanish write several as one."""
    if (value := lexicon.cardinals.get(word) or lexicon.ordinals.get(word)) is not None:
        return [value]
    parts = lexicon.number_part.findall(word)
    if len(parts) < 2 or "".join(parts) != word or parts[0] in lexicon.number_joiners:
        return None
    return [lexicon.cardinals[part] for part in parts if part in lexicon.cardinals]


def value_of(parts: list[int]) -> int:
    total = group = 0
    for part in parts:
        if part >= 1000:
            below = total % part  # "dos mil millones"
            total, group = total - below + (below + group or 1) * part, 0
        else:
            group = (group or 1) * 100 if part == 100 else group + part
    return total + group


def spelt(prose: Prose, index: int, step: int) -> Number | None:
    """The number in words that starts (`step` 1) or ends (`step` -1) at a word."""
    lexicon, position = prose.lexicon, index
    found: list[tuple[int, list[int]]] = []
    while len(found) < MOST_WORDS:
        if parts := parts_of(prose.word(position), lexicon):
            is_eighty = parts == [20] and prose.word(position - 1 - (prose.word(position - 1) == "-")) == "quatre"
            found.append((position, [76] if is_eighty else parts))
        elif (
            not found or abs(position - found[-1][0]) > 1 or prose.word(position) not in {"-", *lexicon.number_joiners}
        ):
            break
        position += step
    if not found:
        return None
    found.sort()
    return Number(found[0][0], found[-1][0] + 1, (value_of([part for _, parts in found for part in parts]),))


def _plain(prose: Prose, index: int, step: int) -> Number | None:
    word = prose.word(index)
    if word.isdecimal() and len(word) < 7:
        return Number(index, index + 1, (int(word),))
    if len(word) == 5 and word[1] in ".," and (digits := word[0] + word[2:]).isdecimal():  # the year "2.008"
        return Number(index, index + 1, (int(digits),))
    return spelt(prose, index, step)


def _bracketed(prose: Prose, index: int, step: int) -> Number | None:
    opening, closing = ("(", ")")[::step]
    if prose.word(index) != opening:
        return None
    suffixes = prose.lexicon.date_fillers  # "(1st)"
    inner = _plain(prose, index + step * (1 + (step < 0 and prose.word(index - 1) in suffixes)), step)
    if inner is None:
        return None
    beyond = inner.stop + (prose.word(inner.stop) in suffixes) if step > 0 else inner.first - 1
    beyond += step > 0 and prose.word(beyond) == "."
    return Number(min(index, beyond), max(index, beyond) + 1, inner.values) if prose.word(beyond) == closing else None


def number_at(prose: Prose, index: int, step: int) -> Number | None:
    """The number that starts (`step` 1) or ends (`step` -1) at a word, with its repetition in brackets."""
    near = _plain(prose, index, step) or _bracketed(prose, index, step)
    if near is None:
        return None
    if step > 0:
        far = _bracketed(prose, near.stop, step)
    else:
        far = _plain(prose, near.first - 1, step) if prose.word(index) == ")" else None
    if far is None:
        return near
    return Number(min(near.first, far.first), max(near.stop, far.stop), tuple(dict.fromkeys(near.values + far.values)))
