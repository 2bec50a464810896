"""Stretches of words that could be a party's name. Most are not; a ranker picks among them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pagemill.pipeline.doctypes.invoice.cells import Cell
from pagemill.pipeline.doctypes.invoice.cues import covered_by, spaced_cues
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit

LONGEST_NAME = 16  # words
LONGEST_FIRST_LINE = 6  # words, of a name that is set on two lines
LONGEST_SECOND_LINE = 8
MOST_ENDINGS = 4  # that are tried for each start
_SEPARATORS = frozenset("•·|●∙*:;■▪◦»©")
_CUES_BEFORE_A_NAME = frozenset({"buyer", "seller", "payee", "to", "invoice", "closing", "made_with"})
_CUES_AFTER_A_NAME = frozenset({"invoice", "registry", "contact"})
_ONE_WORD_HEADINGS = frozenset({"buyer", "seller", "invoice", "item", "date"})
_WEB_ADDRESS = re.compile(r"@|www\.|://")


def names_on(sheet: Sheet) -> list[Mention]:
    names: list[Mention] = []
    for cell in sheet.cells:
        names += _names_in(sheet, cell)
        if two_lines := _name_on_two_lines(sheet, cell):
            names.append(two_lines)
    return names


def _names_in(sheet: Sheet, cell: Cell) -> Iterator[Mention]:
    trimmed = (sheet.trimmed(span, kept_at_end=".)") for span in _spans_in(sheet, cell))
    for words in dict.fromkeys(trimmed):
        if 0 < len(words) <= LONGEST_NAME and not _is_heading(sheet, words):
            text = sheet.prose.printed(words.start, words.stop)
            if _may_be_name(text):
                yield Mention(words.start, words.stop, (text,))


def _name_on_two_lines(sheet: Sheet, cell: Cell) -> Mention | None:
    """It is known by its first line, since other cells may lie between the two."""
    if len(cell.words) > LONGEST_FIRST_LINE or not _may_be_name(cell.text):
        return None
    under = sheet.below(cell)
    if under and _is_continued(cell, under) and _may_be_name(under.text) and not _is_heading(sheet, cell.words):
        return Mention(cell.words.start, cell.words.stop, (f"{cell.text} {under.text}",))
    return None


def _is_continued(cell: Cell, under: Cell) -> bool:
    is_close = under.top - cell.bottom < 0.7 * cell.size
    is_same_type = cell.bold == under.bold and 0.8 < under.size / cell.size < 1.25
    return is_close and is_same_type and len(under.words) <= LONGEST_SECOND_LINE and not cell.text.endswith(":")


def _may_be_name(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    digits = sum(map(str.isdigit, text))
    return letters > max(1, 2 * digits) and not (_WEB_ADDRESS.search(text) or spaced_cues(text))


def _is_heading(sheet: Sheet, words: range) -> bool:
    """Such as "Payment terms and conditions": it has no word but those that headings and labels are made of."""
    headings = sheet.worded("heading", words)
    if not headings:
        return len(words) == 1 and bool(sheet.cues(words) & _ONE_WORD_HEADINGS)
    lexicon = sheet.prose.lexicon
    if any(lexicon.legal_forms.find(sheet.prose.words, words.start + 1, words.stop)):
        return False
    known = covered_by([*headings, *sheet.hits(words)])
    others = (sheet.prose.words[index] for index in words if index not in known)
    return all(word in lexicon.function_words or word in lexicon.name_joiners or not word.isalpha() for word in others)


def _spans_in(sheet: Sheet, cell: Cell) -> Iterator[range]:
    prose, words = sheet.prose, cell.words
    legal_forms = list(prose.lexicon.legal_forms.longest(prose.words, words.start, words.stop))
    separators = [index for index in words if prose.words[index] in _SEPARATORS]
    lead_ins = [hit.stop for hit in sheet.hits(words) if hit.meaning in _CUES_BEFORE_A_NAME]
    for before, after in pairwise([words.start - 1, *separators, words.stop]):
        stretch = range(before + 1, after)
        own_forms = [form for form in legal_forms if form.first in stretch]
        own_lead_ins = [index for index in lead_ins if index in stretch]
        yield from _spans_between_separators(sheet, stretch, own_forms, own_lead_ins)


def _spans_between_separators(
    sheet: Sheet, stretch: range, legal_forms: Sequence[Hit], lead_ins: Sequence[int]
) -> Iterator[range]:
    """`lead_ins` are the words that follow a cue such as "Bill to"."""
    prose = sheet.prose
    pauses = [index for index in stretch if _is_a_pause(prose, index)]
    after_pauses = [index + 1 for index in pauses] if legal_forms or len(pauses) < 2 else []
    starts = {stretch.start, *after_pauses}
    starts |= {index for index in lead_ins if prose.gap_before(index) and prose.is_capitalised(index)}
    starts |= {_capitalised_from(prose, form.first, stretch.start) for form in legal_forms}

    stops = {stretch.stop, *pauses}
    for form in legal_forms:
        with_full_stop = form.stop + 1 if prose.word(form.stop) == "." else form.stop
        stops.add(min(stretch.stop, with_full_stop))
    stops |= {hit.first for hit in sheet.hits(stretch[1:]) if hit.meaning in _CUES_AFTER_A_NAME}

    for start in starts:
        for stop in sorted(stop for stop in stops if stop > start)[:MOST_ENDINGS]:
            yield range(start, stop)


def _is_a_pause(prose: Prose, index: int) -> bool:
    """A mark that may end a name, or be part of it."""
    word = prose.words[index]
    return word in ",(" or (word in "-/" and bool(prose.gap_before(index)))


def _capitalised_from(prose: Prose, index: int, limit: int) -> int:
    """Where the capitalised words before a legal form begin."""
    while index > limit and (prose.is_capitalised(index - 1) or prose.words[index - 1] in "&-,.'"):
        index -= 1
    return index
