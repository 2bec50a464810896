"""The yes or no, or the choice, that goes with a cue: after its label, by a ticked box, or in its sentence."""

from collections.abc import Iterator, Sequence

from pagemill.pipeline.extraction.cued.form import Cued, Form, Label
from pagemill.pipeline.extraction.cued.statements import is_affirmed, is_negated
from pagemill.pipeline.text.field_wording import phrase_at
from pagemill.pipeline.text.options import Box, Choices, answer_words, boxes_beside, boxes_in, choice_phrases
from pagemill.pipeline.text.prose import Mention, starts_line
from pagemill.pipeline.text.words import Hit

LONGEST_OPTION = 8  # words from one box to the next
SHORTEST_STATEMENT = 2  # words beside the cue; with fewer it is a heading


class _Options:
    """A document's printed options, with their boxes."""

    def __init__(self, form: Form, options: Sequence[Mention]) -> None:
        self.all = options
        self.boxes = boxes_in(form.prose)
        self._form = form
        self._box_of = boxes_beside(form.prose, options)

    def boxed_from(self, first: int) -> list[Mention]:
        """The options of the run of boxes that starts at a word, up to the next label or to an option's repetition."""
        prose = self._form.prose
        boxed = {box: option for option, box in self._box_of.items()}
        run: list[Mention] = []
        reached = first
        for box in (box for box in self.boxes if box.first >= first):
            option = boxed.get(box)
            start = min(box.first, option.first) if option else box.first
            between = prose.words[reached:start]
            is_apart = len(between) > LONGEST_OPTION or (reached == first and any(map(str.isalnum, between)))
            if is_apart or "?" in between or ":" in between or (option and option.value in [one.value for one in run]):
                break
            if option:
                run.append(option)
            reached = max(box.stop, option.stop) if option else box.stop
        return run

    def ticked(self, cue: Hit, run: Sequence[Mention]) -> list[Cued]:
        ticked = [Cued(self._form, cue, option, True) for option in run if self._box_of[option].is_ticked]
        return ticked or [Cued(self._form, cue, None, True)]

    def named_in(self, words: range) -> list[Mention]:
        """But for those that are negated, or have an empty box."""
        inside = [option for option in self.all if option.first in words]
        standing = [option for option in inside if option not in self._box_of or self._box_of[option].is_ticked]
        return [option for option in standing if not is_negated(self._form.prose, option.first)]


def cued_choices(form: Form, cues: Sequence[Hit], choices: Choices) -> Iterator[Cued]:
    options = _Options(form, choice_phrases(form.prose, choices))
    for cue in cues:
        label = form.label_at(cue)
        if run := options.boxed_from(label.stop if label else cue.stop):
            yield from options.ticked(cue, run)
            continue
        cells = (label.beside, label.below) if label else (form.prose.sentence_at(cue.first),)
        named = next(filter(None, map(options.named_in, cells)), [])
        for option in named:
            opens_cell = option.first in (cell.start for cell in cells)
            yield Cued(form, cue, option, label is not None and label.is_plain and opens_cell)
        if not named:
            yield Cued(form, cue, None)


def uncued_choices(form: Form, choices: Choices) -> Iterator[Cued]:
    """For a field that has no cue but the phrases of its choices."""
    options = _Options(form, choice_phrases(form.prose, choices))
    named = options.named_in(range(len(form.prose.words)))
    for option in options.all:
        yield Cued(form, Hit(option.first, option.stop, ""), option if option in named else None)


def cued_answers(form: Form, cues: Sequence[Hit]) -> Iterator[Cued]:
    options = _Options(form, list(answer_words(form.prose)))
    for cue in cues:
        yield from _answers(form, cue, options)


def _answers(form: Form, cue: Hit, options: _Options) -> list[Cued]:
    prose = form.prose
    label = form.label_at(cue)
    stop = label.stop if label else cue.stop
    asks_plainly = is_affirmed(prose, range(form.cell_at(cue.first).start, stop), cue)
    if given := _given(form, cue, stop, label, options):
        return given if asks_plainly else [Cued(form, cue, None, True)]  # "No claims: Yes" could mean either
    if box := _box_of_cue(form, cue, options.boxes):
        return [Cued(form, cue, _boxed_statement(form, cue, box), True)]
    if label:
        return [Cued(form, cue, _said_in_words(form, cue, label))]
    sentence = prose.sentence_at(cue.first)
    other_words = sum(prose.words[index].isalpha() for index in sentence if not cue.first <= index < cue.stop)
    is_heading = form.paragraph_at(cue.first).kind == "heading" or other_words < SHORTEST_STATEMENT
    answer = is_affirmed(prose, sentence, cue)
    if answer is None or (answer and is_heading) or prose.words[sentence[-1]] == "?":
        return [Cued(form, cue, None)]
    return [Cued(form, cue, Mention(sentence.start, sentence.stop, (answer,)))]


def _given(form: Form, cue: Hit, stop: int, label: Label | None, options: _Options) -> list[Cued]:
    """The yes or no that follows a label. Where both are printed and nothing is ticked, both are given."""
    if run := options.boxed_from(stop):
        return options.ticked(cue, run)
    if label and (marked := _marked_under_heading(form, label, options)):
        return [Cued(form, cue, option, True) for option in marked]
    following = form.prose.past(stop, ("-",))
    cells = [label.beside, label.below] if label else [range(following, form.cell_at(cue.stop - 1).stop)]
    for cell in cells:
        inside = [option for option in options.all if option.first in cell]
        if inside and inside[0].first <= form.prose.past(cell.start, ("(", "x")):
            line = form.line_at(cell.start) if cell is cells[0] else cell
            both = [option for option in options.all if option.first in line and 0 <= option.first - cell.start < 4]
            return [Cued(form, cue, option, starts_line(form.prose, cue.first) or bool(label)) for option in both]
    return []


def _marked_under_heading(form: Form, label: Label, options: _Options) -> list[Mention]:
    """In a table with a column for yes and one for no."""
    prose = form.prose
    table = prose.paragraph_around(label.stop - 1)
    line = form.line_at(label.stop - 1)
    headings = {
        form.column_of(option.first): option.readings
        for option in options.all
        if table.start <= option.first < line.start and form.cell_at(option.first) == range(option.first, option.stop)
    }
    marks = [range(box.first, box.stop) for box in options.boxes if box.is_ticked and box.first in line]
    marks += [range(index, index + 1) for index in line if prose.words[index] == "x" and len(form.cell_at(index)) == 1]
    if len(set(headings.values())) < 2:
        return []
    under = [mark for mark in marks if form.column_of(mark.start) in headings]
    return [Mention(mark.start, mark.stop, headings[form.column_of(mark.start)]) for mark in under]


def _box_of_cue(form: Form, cue: Hit, boxes: Sequence[Box]) -> Box | None:
    """The next box if the line's boxes follow their words, and otherwise the last one before the cue."""
    line = form.line_at(cue.first)
    before = [box for box in boxes if line.start <= box.first < cue.first]
    after = [box for box in boxes if cue.stop <= box.first < line.stop]
    if not after or after[-1].stop < line.stop or (before and before[0].first == line.start):
        return before[-1] if before else None
    has_twin = len(after) > 1 and after[1].first == after[0].stop
    return None if has_twin else after[0]


def _boxed_statement(form: Form, cue: Hit, box: Box) -> Mention | None:
    """An empty box beside a denial affirms nothing."""
    cell = form.cell_at(cue.first)
    statement = range(max(box.stop, cell.start), cell.stop) if box.first < cue.first else range(cell.start, box.first)
    is_positive = is_affirmed(form.prose, statement, cue)
    if is_positive is None or not (is_positive or box.is_ticked):
        return None
    return Mention(min(box.first, cue.first), max(box.stop, cue.stop), (is_positive and box.is_ticked,))


def _said_in_words(form: Form, cue: Hit, label: Label) -> Mention | None:
    """As in "Insurance: not required"."""
    prose = form.prose
    cell = label.beside
    if not cell or phrase_at(prose, cell.start, "no_answer"):
        return None
    if not phrase_at(prose, cell.start, "granted", "denied", "negation", "without"):
        return None
    answer = is_affirmed(prose, cell, Hit(cell.stop, cell.stop, cue.meaning))
    return None if answer is None else Mention(cell.start, cell.stop, (answer,))
