"""Plain numbers, as decimal strings: "1.200,5", "-3", "2 million", "twelve (12)", "two and a half"."""

import re
from decimal import Decimal

from pagemill.pipeline.text.amounts import amounts_in
from pagemill.pipeline.text.dates import dates_in
from pagemill.pipeline.text.field_wording import phrase_at, wording
from pagemill.pipeline.text.figures import Convention, ParsedFigure, figure_span, parse_figure, possible_values
from pagemill.pipeline.text.numbers import SMALLEST_SCALE, number_in_words, parts_of
from pagemill.pipeline.text.prose import Mention, Prose, starts_line

_MINUS_SIGNS = ("-", "−")
_INDIAN_GROUPS = re.compile(r"\d{1,2}(?:,\d\d)+,\d{3}(?:\.\d+)?")
_LONG_FRACTION = re.compile(r"\d+[.,]\d{5,6}")


def decimal_string(value: Decimal) -> str:
    """Without zeros at the end of its fraction, so that equal numbers are equal strings."""
    return f"{value.normalize() + 0:f}"  # adding nothing turns -0 into 0


def numbers_in(prose: Prose, convention: Convention | None = None) -> list[Mention]:
    """Not those that are part of a date or a code. `convention` is the document's, if the prose is only a part."""
    convention = convention or convention_of(prose)
    in_dates = {index for date in dates_in(prose) for index in range(date.first, date.stop)}
    mentions: list[Mention] = []
    index = 0
    while index < len(prose.words):
        mention = None if index in in_dates else _number_at(prose, index, convention)
        if mention:
            mentions.append(_with_repetition(prose, mention, convention))
        index = mentions[-1].stop if mention else index + 1
    return mentions


def convention_of(prose: Prose) -> Convention:
    """Outside an amount, "3.1" shows no decimal point: it may be the number of a section."""
    in_amounts = {index for amount in amounts_in(prose) for index in range(amount.first, amount.stop)}
    shown = set()
    for index, word in enumerate(prose.words):
        figure = parse_figure(word) if word[0].isdecimal() else None
        if figure and (figure.group_marks or figure.decimal_mark == "," or index in in_amounts):
            shown.add(figure.shown_thousands_mark)
    return Convention(shown=set(filter(None, shown)), usual=prose.lexicon.thousands_marks)


def _number_at(prose: Prose, index: int, convention: Convention) -> Mention | None:
    if prose.word(index)[:1].isdecimal():
        return _in_figures(prose, index, convention)
    return _in_words(prose, index)


def _in_figures(prose: Prose, index: int, convention: Convention) -> Mention | None:
    words = figure_span(prose, index, 1)
    figure = words and _parsed(" ".join(prose.words[words.start : words.stop]))
    if not (words and figure) or _is_in_a_code(prose, words):
        return None
    scale = prose.lexicon.cardinals.get(prose.word(words.stop), 1)
    is_scaled = scale >= SMALLEST_SCALE and not starts_line(prose, words.stop)
    values = possible_values(figure, None, convention, is_scaled)
    stop = words.stop
    if is_scaled:
        values = [value * scale for value in values]
        stop += 1
    first = index
    if prose.word(index - 1) in _MINUS_SIGNS and not prose.gap_before(index):
        values = [-value for value in values]
        first -= 1
    return Mention(first, stop, tuple(map(decimal_string, values)))


def _parsed(text: str) -> ParsedFigure | None:
    is_unusual = _INDIAN_GROUPS.fullmatch(text) or _LONG_FRACTION.fullmatch(text)
    return parse_figure(text, strict=not is_unusual)


def _is_in_a_code(prose: Prose, words: range) -> bool:
    """As in "A4", "INV-2041" and "3rd". A unit may follow at once: "12kg"."""
    before = words.start - 1
    if prose.word(before) in ("-", "/", ".") and not prose.gap_before(words.start):
        if prose.word(before) == "." and prose.gap_before(before):
            return True  # ".5" is not five
        before -= 1
    if prose.word(before).isalnum() and not prose.gap_before(before + 1):
        return True
    return prose.word(words.stop) in prose.lexicon.ordinal_suffixes and not prose.gap_before(words.stop)


def _in_words(prose: Prose, index: int) -> Mention | None:
    whole = _whole_in_words(prose, index)
    if whole is None:
        return None
    value = Decimal(str(whole.value))
    if half := phrase_at(prose, whole.stop, "and_a_half"):
        return Mention(index, half.stop, (decimal_string(value + Decimal("0.5")),))
    stop = whole.stop
    digits = ""
    if mark := phrase_at(prose, stop, "decimal_mark"):
        following = mark.stop
        while digit := _digits_in_words(prose, following):
            digits += str(digit.value)
            following = stop = digit.stop
    return Mention(index, stop, (decimal_string(Decimal(f"{value}.{digits}")),))


def _whole_in_words(prose: Prose, index: int) -> Mention | None:
    lexicon = prose.lexicon
    if zero := wording("zero", codes=lexicon.codes).at(prose.words, index):
        return Mention(index, zero.stop, ("0",))
    number = number_in_words(prose, index, 1)
    if number is None:
        return None
    last = prose.words[number.stop - 1]
    is_article = number.stop == index + 1 and (last in lexicon.articles or last[:-1] in lexicon.articles)  # "einem"
    leads_to_noun = prose.word(number.stop).isalpha() and not starts_line(prose, number.stop)
    if last in lexicon.ordinals or (is_article and leads_to_noun):
        return None
    return Mention(number.first, number.stop, (str(number.value),))


def _digits_in_words(prose: Prose, index: int) -> Mention | None:
    """After a decimal mark, "two five" is 25, and so is "vingt-cinq"."""
    parts = parts_of(prose.word(index), prose.lexicon)
    if parts and len(parts) == 1 and parts[0] < 10:
        return Mention(index, index + 1, (str(parts[0]),))
    if zero := phrase_at(prose, index, "zero"):
        return Mention(index, zero.stop, ("0",))
    number = number_in_words(prose, index, 1)
    return number and Mention(number.first, number.stop, (str(number.value),))


def _with_repetition(prose: Prose, number: Mention, convention: Convention) -> Mention:
    """As in "twelve (12)". Words settle a figure that reads in two ways, and are a second reading if they differ."""
    inner = _number_at(prose, number.stop + 1, convention) if prose.word(number.stop) == "(" else None
    if inner is None or prose.word(inner.stop) != ")":
        return number
    if prose.words[number.stop - 1].isalpha() == prose.words[inner.stop - 1].isalpha():
        return number
    agreed = [reading for reading in number.readings if reading in inner.readings]
    return Mention(number.first, inner.stop + 1, tuple(agreed or [*number.readings, *inner.readings]))
