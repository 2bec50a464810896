"""Answers out of a fixed few, as forms give them: a yes or a no, one of a user's choices, and the boxes beside them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from pagemill.pipeline.text.field_wording import wording
from pagemill.pipeline.text.prose import Mention, Prose, starts_line
from pagemill.pipeline.text.words import Phrasebook

Choices = Mapping[str, Sequence[str]]  # from each value to the phrases that stand for it beside its own name
# The private codes are the boxes of Wingdings, as Word writes them into a PDF.
_BOX = re.compile(
    r"(?P<ticked>[☒☑✓✔✗✘⊠⌧■◉●▣🗹🗷\uf0fe\uf0fd\uf078\uf0fc]|\[ ?[xX×✓✔] ?\]|\( ?[X×✓✔] ?\)|\( x \))"
    r"|[☐□❏❑❒◻▢○◯\uf0a8\uf06f\uf071]|\[[ _]{0,3}\]|\([ _]{1,3}\)"
)


class Box(NamedTuple):
    first: int
    stop: int
    is_ticked: bool


def boxes_in(prose: Prose) -> list[Box]:
    return [
        Box(prose.index_at(match.start()), prose.index_at(match.end() - 1) + 1, bool(match["ticked"]))
        for match in _BOX.finditer(prose.text)
    ]


def answers_in(prose: Prose) -> list[Mention]:
    """Each yes or no that stands on its own, or beside a ticked box."""
    return without_unticked(prose, list(answer_words(prose)))


def answer_words(prose: Prose) -> Iterator[Mention]:
    """Not those that open a phrase, as in "no later than" and "No. 12"."""
    for hit in wording("yes", "no").longest(prose.words):
        following = prose.word(hit.stop)
        is_joined = following in ("-", "'", ".") and not (prose.gap_before(hit.stop) or prose.gap_before(hit.stop + 1))
        figure = prose.past(hit.stop, (".",))
        numbers_something = following == ":" or (prose.word(figure)[:1].isdecimal() and not starts_line(prose, figure))
        goes_on = following.isalpha() and not prose.is_capitalised(hit.stop) and following != "x"
        if starts_line(prose, hit.stop) or not (is_joined or numbers_something or goes_on):
            yield Mention(hit.first, hit.stop, (hit.meaning == "yes",))


def choices_in(prose: Prose, choices: Choices) -> list[Mention]:
    """Each phrase for one of the choices, unless the box beside it is empty."""
    return without_unticked(prose, choice_phrases(prose, choices))


def choice_phrases(prose: Prose, choices: Choices) -> list[Mention]:
    entries = [(phrase, value) for value, phrases in choices.items() for phrase in (*spellings(value), *phrases)]
    return [Mention(hit.first, hit.stop, (hit.meaning,)) for hit in Phrasebook(entries).longest(prose.words)]


def spellings(value: str) -> list[str]:
    """A value such as `full_time` is printed as "full time" or "full-time"."""
    words = re.split(r"(?<=\w)[_ -](?=\w)", value)
    return [value, " ".join(words), "-".join(words)]


def without_unticked(prose: Prose, options: Sequence[Mention]) -> list[Mention]:
    boxes = boxes_beside(prose, options)
    return [option for option in options if option not in boxes or boxes[option].is_ticked]


def boxes_beside(prose: Prose, options: Sequence[Mention]) -> dict[Mention, Box]:
    """The box of each option that has one."""
    boxes = boxes_in(prose)
    by_first = {box.first: box for box in boxes}
    by_stop = {box.stop: box for box in boxes}
    beside = {}
    for option in options:
        line_stop = _line_stop(prose, option.stop)
        after = by_first.get(prose.past(option.stop, (":",))) if option.stop < line_stop else None
        before = by_stop.get(option.first) if "\n" not in prose.gap_before(option.first) else None
        if before and after and _boxes_follow(prose, before, boxes, options):
            before = None
        if box := before or after:
            beside[option] = box
    return beside


def _boxes_follow(prose: Prose, box: Box, boxes: Sequence[Box], options: Sequence[Mention]) -> bool:
    """Whether the line is set as "Yes ☐ No ☒", with an option before its first box or nothing after its last."""
    line_stop = _line_stop(prose, box.stop)
    on_line = [other for other in boxes if _line_stop(prose, other.stop) == line_stop]
    return on_line[-1].stop == line_stop or any(option.stop == on_line[0].first for option in options)


def _line_stop(prose: Prose, stop: int) -> int:
    while "\n" not in prose.gap_before(stop):
        stop += 1
    return stop
