"""The number that goes with a cue: "Seats: 25", "25 seats", "the number of seats is twenty-five"."""

from collections.abc import Iterator, Sequence
from functools import partial

from pagemill.pipeline.extraction.cued.form import AFTER_LABEL, Cued, Form, Label, distance
from pagemill.pipeline.text.prose import Mention, starts_line
from pagemill.pipeline.text.quantities import numbers_in
from pagemill.pipeline.text.typed import FINDERS
from pagemill.pipeline.text.words import Hit

REACH = 15  # words


def cued_numbers(form: Form, cues: Sequence[Hit]) -> Iterator[Cued]:
    prose = form.prose
    numbers = [number for number in numbers_in(prose) if not _numbers_a_section(form, number)]
    measures = [mention for kind in ("money", "percent", "duration") for mention in FINDERS[kind](prose)]
    for cue in cues:
        label = form.label_at(cue)
        if label and (labelled := _labelled(form, cue, label, numbers)):
            yield from labelled
            continue
        near = [number for number in numbers if _may_go_with(form, cue, number, measures)]
        counted = [number for number in near if number.stop == cue.first and not starts_line(prose, cue.first)]
        if label and not counted:
            yield Cued(form, cue, None)
            continue
        number = min(counted or near, key=partial(distance, cue), default=None)
        follows = number and number.first >= cue.stop and set(prose.words[cue.stop : number.first]) <= AFTER_LABEL
        yield Cued(form, cue, number, bool(follows) and starts_line(prose, cue.first))


def _labelled(form: Form, cue: Hit, label: Label, numbers: Sequence[Mention]) -> list[Cued]:
    """Both ends of a range such as "10 to 12" are given, so that neither is taken for the value."""
    for cell in (label.beside, label.below):
        inside = [number for number in numbers if number.first in cell]
        if not inside or (cell is label.below and inside[0].first != cell.start):
            continue
        first, *others = inside
        rivals = [number for number in others if number.first == first.stop + 1 and form.prose.words[first.stop] != "("]
        is_labelled = label.is_plain and first.first == cell.start
        return [Cued(form, cue, number, is_labelled) for number in (first, *rivals)]
    return []


def _may_go_with(form: Form, cue: Hit, number: Mention, measures: Sequence[Mention]) -> bool:
    """A sum, a percentage or a length of time counts only where the cue is its unit."""
    if number.first not in form.prose.sentence_at(cue.first) or cue.first <= number.first < cue.stop:
        return False
    if abs(number.first - cue.first) > REACH:
        return False
    around = [measure for measure in measures if measure.first <= number.first < measure.stop]
    follows_cue = number.first >= cue.stop and set(form.prose.words[cue.stop : number.first]) <= AFTER_LABEL
    return follows_cue or all(measure.first <= cue.first < measure.stop for measure in around)


def _numbers_a_section(form: Form, number: Mention) -> bool:
    prose = form.prose
    if prose.word(prose.past(number.first - 1, (".",), step=-1)) in prose.lexicon.section_words:
        return True
    paragraph = form.paragraph_at(number.first)
    return paragraph.number is not None and prose.starts[number.first] - paragraph.start < len(paragraph.number)
