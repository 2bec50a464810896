"""Stretches of words that could be a party's name. Most are not; a ranker picks among them."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.cues import covered_by, spaced_cues
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.address_blocks import (
    ADDRESS_LINES,
    ROLE_CUES,
    kind_of_line,
    label_left_of,
)
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, words_of

LONGEST_NAME = 16  # words
LONGEST_FIRST_LINE = 8  # words, of a name that is set on two lines
LONGEST_SECOND_LINE = 8
SHORTEST_SENTENCE = 6
MOST_ENDINGS = 4  # that are tried for each start
_SEPARATORS = frozenset("•·|●∙*:;■▪◦»©›")
_CUES_BEFORE_A_NAME = frozenset({"buyer", "seller", "payee", "to", "invoice", "closing", "made_with", "salutation"})
_CUES_AFTER_A_NAME = frozenset({"invoice", "registry", "contact", "tax_id"})
_CUES_AROUND_A_NAME = _CUES_BEFORE_A_NAME | _CUES_AFTER_A_NAME
_CUES_OF_ANOTHER_LINE = frozenset({"address", "contact", "salutation", "number", "date", "tax_id"})
_ONE_WORD_HEADINGS = frozenset({"buyer", "seller", "invoice", "item", "date"})
_MARKS = _SEPARATORS | frozenset(",(-/")
_TWO_LETTERS = re.compile(r"[^\W\d_].*[^\W\d_]")
_WEB_ADDRESS = re.compile(r"@|www\.|://")


def names_on(sheet: Sheet) -> list[Mention]:
    names: list[Mention] = []
    for cell in sheet.cells:
        if _TWO_LETTERS.search(cell.text) and (in_cell := list(_names_in(sheet, cell))):
            names += in_cell
            names += _names_on_two_lines(sheet, cell, in_cell)
    return names


def _names_in(sheet: Sheet, cell: Cell) -> Iterator[Mention]:
    for words in dict.fromkeys([sheet.trimmed(span, kept_at_end=".)") for span in _spans_in(sheet, cell)]):
        if not 0 < len(words) <= LONGEST_NAME:
            continue
        text = sheet.prose.printed(words.start, words.stop)
        has_form = sheet.has_legal_form(words[1:])
        if not _may_be_name(text, has_form) or _is_heading(sheet, words) or _opens_with_a_lead_in(sheet, words):
            continue
        is_prose = _breaks_off(sheet, words) or (not has_form and _is_a_sentence(text))
        if not is_prose:
            name = _with_misread_form_mended(sheet, text) if sheet.has_scans else text
            yield Mention(words.start, words.stop, (name,))


def _with_misread_form_mended(sheet: Sheet, name: str) -> str:
    """In most type an I looks like an l, and OCR prefers a common word: "El" to a French sole trader's "EI"."""
    start, space, last = name.rpartition(" ")
    in_capitals = last.replace("l", "I")
    if not (start and in_capitals != last and in_capitals.isupper()):
        return name
    legal_forms = sheet.prose.lexicon.legal_forms
    is_misread = legal_forms.at(words_of(in_capitals), 0) and not legal_forms.at(words_of(last), 0)
    return start + space + in_capitals if is_misread else name


def _names_on_two_lines(sheet: Sheet, cell: Cell, in_cell: Sequence[Mention]) -> Iterator[Mention]:
    """Each is known by its first line, since other cells may lie between the two."""
    endings = [name for name in in_cell if name.stop >= cell.words.stop - 1 and not cell.text.endswith(":")]
    endings.sort(key=lambda name: name.first)
    under = sheet.below(cell) if endings else None
    if not (under and _is_continued(cell, under) and _may_end_a_name(sheet, under)):
        return
    for name in endings:
        follows_a_label = sheet.prose.word(name.first - 1) == ":"
        opens_line = name is endings[0] and kind_of_line(sheet, cell) not in ("heading", *ADDRESS_LINES)
        if (opens_line or follows_a_label) and cell.words.stop - name.first <= LONGEST_FIRST_LINE:
            first_line = sheet.prose.printed(name.first, cell.words.stop)
            yield Mention(name.first, cell.words.stop, (f"{first_line} {under.text}",))


def _may_end_a_name(sheet: Sheet, cell: Cell) -> bool:
    if sheet.has_legal_form(cell.words[:1]) and len(cell.words) <= LONGEST_SECOND_LINE:
        return True
    label = label_left_of(sheet, cell)
    has_label = label is not None and label.text.endswith(":") and sheet.cues(label.words) & ROLE_CUES
    is_a_line_of_its_own = has_label or sheet.cues(cell.words) & _CUES_OF_ANOTHER_LINE
    return _may_be_name(cell.text) and not is_a_line_of_its_own and not any(map(str.isdigit, cell.text))


def _is_continued(cell: Cell, under: Cell) -> bool:
    is_close = under.top - cell.bottom < 0.7 * cell.size
    is_same_type = cell.bold == under.bold and 0.8 < under.size / cell.size < 1.25
    return is_close and is_same_type and len(under.words) <= LONGEST_SECOND_LINE and ":" not in under.text


def _opens_with_a_lead_in(sheet: Sheet, words: range) -> bool:
    """Such as "Sold to" or "Mrs". One letter may be an initial, and one cue part of a name: "Customer Ltd"."""
    for hit in sheet.hits(words[:1]):
        if hit.meaning not in ("salutation", "buyer", "seller", "payee"):
            continue
        letters = [word for word in sheet.words_in(range(hit.first, hit.stop)) if word.isalpha()]
        is_long_enough = len("".join(letters)) > 1 if hit.meaning == "salutation" else len(letters) > 1
        if is_long_enough and not sheet.has_legal_form(range(hit.stop, hit.stop + 1)):
            return True
    return False


def _breaks_off(sheet: Sheet, words: range) -> bool:
    """It ends on a little word that is spelt as a legal form is: the French "ou" is no Estonian OÜ."""
    if not sheet.has_legal_form(words[-1:]):
        return False
    last = sheet.prose.printed(words.stop - 1, words.stop)
    return last in sheet.prose.lexicon.function_words and bool(sheet.prose.gap_before(words[-1]))


def _is_a_sentence(text: str) -> bool:
    words = text.split()
    return len(words) >= SHORTEST_SENTENCE and 2 * sum(map(str.islower, words)) > len(words)


def _may_be_name(text: str, has_form: bool = False) -> bool:
    """Some firms are known by a number: "2618840 Ontario Inc."."""
    letters = sum(map(str.isalpha, text))
    digits = 0 if has_form and text[0].isdigit() else sum(map(str.isdigit, text))
    return letters > max(1, 2 * digits) and not (_WEB_ADDRESS.search(text) or spaced_cues(text))


def _is_heading(sheet: Sheet, words: range) -> bool:
    """Such as "Payment terms and conditions": it has no word but those that headings and labels are made of."""
    if len(words) > 1 and any(hit.stop == words.stop and hit.meaning in ROLE_CUES for hit in sheet.hits(words[:1])):
        return True
    headings = sheet.worded("heading", words)
    if not headings:
        return len(words) == 1 and bool(sheet.cues(words) & _ONE_WORD_HEADINGS)
    if sheet.has_legal_form(words[1:]):
        return False
    lexicon = sheet.prose.lexicon
    known = covered_by([*headings, *sheet.hits(words)])
    others = (sheet.prose.words[index] for index in words if index not in known)
    return all(word in lexicon.function_words or word in lexicon.name_joiners or not word.isalpha() for word in others)


def _spans_in(sheet: Sheet, cell: Cell) -> Iterator[range]:
    prose, words = sheet.prose, cell.words
    has_form = sheet.has_legal_form(words)
    has_cue = not sheet.cues(words).isdisjoint(_CUES_AROUND_A_NAME) or sheet.worded("name_end", words)
    if not (has_form or has_cue) and _MARKS.isdisjoint(sheet.words_in(words)):
        yield words  # as most cells, it has nowhere else to start or end
        return
    legal_forms = list(prose.lexicon.legal_forms.longest(prose.words, words.start, words.stop)) if has_form else []
    separators = [index for index in words if prose.words[index] in _SEPARATORS]
    lead_ins = [hit.stop for hit in sheet.hits(words) if hit.meaning in _CUES_BEFORE_A_NAME]
    for before, after in pairwise([words.start - 1, *separators, words.stop]):
        stretch = range(before + 1, after)
        if not any(map(str.isalpha, sheet.words_in(stretch))):
            continue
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
    lead_ins = [prose.past(index, (".",)) for index in lead_ins]
    starts |= {
        index for index in lead_ins if index in stretch and prose.gap_before(index) and prose.is_capitalised(index)
    }
    for form in legal_forms:
        start = _capitalised_from(prose, form.first, stretch.start)
        starts |= {start, _past_joiners(prose, start, stretch.start)}

    stops = {stretch.stop, *pauses}
    for form in legal_forms:
        with_full_stop = form.stop + 1 if prose.word(form.stop) == "." else form.stop
        stops.add(min(stretch.stop, with_full_stop))
    stops |= {hit.first for hit in sheet.hits(stretch[1:]) if hit.meaning in _CUES_AFTER_A_NAME}
    stops |= {hit.first for hit in sheet.worded("name_end", stretch[1:])}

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


def _past_joiners(prose: Prose, index: int, limit: int) -> int:
    """Where a name begins that has little words in it: "Société de la Côte SAS"."""
    little_words = prose.lexicon.name_joiners | prose.lexicon.articles
    while True:
        joiner = index
        while joiner > limit and prose.words[joiner - 1] in little_words:
            joiner -= 1
        start = _capitalised_from(prose, joiner, limit)
        if start == joiner:
            return index
        index = start
