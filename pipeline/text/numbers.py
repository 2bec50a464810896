"""Whole numbers, in figures, in words or in both: "30", "thirty", "thirty (30)", "vierundzwanzig"."""

from typing import NamedTuple

from pagemill.pipeline.text.lexicon import Lexicon
from pagemill.pipeline.text.prose import Prose

MOST_WORDS = 24
MOST_DIGITS = 6
SMALLEST_SCALE = 1000  # of the words that multiply a figure: "2 million"


class Number(NamedTuple):
    """It has two `values` when its words and its figures disagree."""

    first: int
    stop: int
    values: tuple[int, ...]

    @property
    def value(self) -> int:
        return self.values[0]


def number_at(prose: Prose, index: int, step: int) -> Number | None:
    """The number that starts (`step` 1) or ends (`step` -1) at a word, with its repetition in brackets."""
    near = _plain(prose, index, step) or _bracketed(prose, index, step)
    if near is None:
        return None
    far = None
    if step > 0:
        far = _bracketed(prose, near.stop, step)
    elif prose.word(index) == ")":
        far = _plain(prose, near.first - 1, step)
    if far is None:
        return near
    values = tuple(dict.fromkeys(near.values + far.values))
    return Number(min(near.first, far.first), max(near.stop, far.stop), values)


# text2num read 390 of 401 numbers that contracts repeat in digits, and this 393. It refuses inflected forms
# ("einem", "zweier"), and its languages are compiled in, so no file could add one.
def number_in_words(prose: Prose, index: int, step: int) -> Number | None:
    """The one that starts (`step` 1) or ends (`step` -1) at a word."""
    parts_by_position: dict[int, list[int]] = {}
    position = index
    while len(parts_by_position) < MOST_WORDS:
        parts = _parts_at(prose, position)
        if not parts:
            break
        parts_by_position[position] = parts
        position = _past_joiner(prose, position + step, step)
    if not parts_by_position:
        return None
    positions = sorted(parts_by_position)
    value = value_of([part for position in positions for part in parts_by_position[position]])
    return Number(positions[0], positions[-1] + 1, (value,))


def parts_of(word: str, lexicon: Lexicon) -> list[int] | None:
    """The numbers that make up one word. Some languages write several as one."""
    value = lexicon.cardinals.get(word) or lexicon.ordinals.get(word)
    if value is not None:
        return [value]
    parts = lexicon.number_part.findall(word)
    if len(parts) < 2 or "".join(parts) != word or parts[0] in lexicon.number_joiners:
        return None
    return [lexicon.cardinals[part] for part in parts if part in lexicon.cardinals]


def value_of(parts: list[int]) -> int:
    total = 0
    group = 0  # below a thousand
    for part in parts:
        if part >= SMALLEST_SCALE:
            smaller = total % part  # the two thousand of "dos mil millones"
            multiplier = (smaller + group) or 1
            total += multiplier * part - smaller
            group = 0
        elif part == 100:
            group = (group or 1) * 100
        else:
            group += part
    return total + group


def _parts_at(prose: Prose, index: int) -> list[int] | None:
    """The second word of a pair such as "quatre-vingt" is worth what the first leaves to it."""
    lexicon = prose.lexicon
    word = prose.word(index)
    parts = parts_of(word, lexicon)
    if parts and lexicon.number_pairs:
        before = prose.word(prose.past(index - 1, ("-",), step=-1))
        if pair := lexicon.number_pairs.get(f"{before} {word}"):
            return [pair - lexicon.cardinals[before]]
    return parts


def _past_joiner(prose: Prose, index: int, step: int) -> int:
    """A hyphen, a word such as "and", or that word between hyphens: "vingt-et-un"."""
    joiners = prose.lexicon.number_joiners
    if prose.word(index) != "-":
        return prose.past(index, joiners, step)
    if prose.word(index + step) in joiners and prose.word(index + 2 * step) == "-":
        return index + 3 * step
    return index + step


def _plain(prose: Prose, index: int, step: int) -> Number | None:
    word = prose.word(index)
    if len(word) == 5 and word[1] in ".,":  # the year "2.008"
        word = word[0] + word[2:]
    if word.isdecimal() and len(word) <= MOST_DIGITS:
        return Number(index, index + 1, (int(word),))
    return number_in_words(prose, index, step)


def _bracketed(prose: Prose, index: int, step: int) -> Number | None:
    return _after_opening_bracket(prose, index) if step > 0 else _before_closing_bracket(prose, index)


def _after_opening_bracket(prose: Prose, opening: int) -> Number | None:
    if prose.word(opening) != "(":
        return None
    inner = _plain(prose, opening + 1, 1)
    if inner is None:
        return None
    closing = prose.past(inner.stop, prose.lexicon.date_fillers)  # "(1st)"
    closing = prose.past(closing, (".",))
    return Number(opening, closing + 1, inner.values) if prose.word(closing) == ")" else None


def _before_closing_bracket(prose: Prose, closing: int) -> Number | None:
    if prose.word(closing) != ")":
        return None
    last = prose.past(closing - 1, prose.lexicon.date_fillers, step=-1)  # "(1st)"
    inner = _plain(prose, last, -1)
    if inner is None or prose.word(inner.first - 1) != "(":
        return None
    return Number(inner.first - 1, closing + 1, inner.values)
