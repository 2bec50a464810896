"""Stretches of words that could be a code or a name. Most are not; a ranker picks among them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pagemill.pipeline.doctypes.invoice.cues import is_spaced_label
from pagemill.pipeline.doctypes.invoice.sheet import Cell, Sheet
from pagemill.pipeline.text.prose import Mention, Prose

LONGEST_CODE, LONGEST_NAME = 6, 16  # words
_SEPARATORS = frozenset("•·|●∙*:;■▪◦»©")
_EDGE_MARKS = frozenset(".,:;#()[]<>-°º\"'*|")
_LABEL_ENDS = frozenset(":#°º")
_NAME_LEADS = frozenset({"buyer", "seller", "payee", "to", "invoice", "closing", "made_with"})
_SUM_OF_MONEY = re.compile(r"\d{1,3}([., ]\d{3})*[.,]\d\d")
_WEB_ADDRESS = re.compile(r"@|www\.|://")


def _trimmed(prose: Prose, first: int, stop: int, keep: str = "") -> tuple[int, int]:
    while first < stop and not prose.words[first][0].isalnum():
        first += 1
    while stop > first and not prose.words[stop - 1][0].isalnum() and prose.words[stop - 1] not in keep:
        stop -= 1
    return first, stop


def _pieces(sheet: Sheet, cell: Cell) -> list[tuple[int, int]]:
    """The cell's printed words, with any label that is glued to one cut off."""
    prose, labels = sheet.prose, {hit.stop for hit in sheet.hits(cell.words) if hit.meaning == "number"}
    starts = [
        index
        for index in cell.words
        if prose.gap_before(index)
        or prose.words[index - 1] in _LABEL_ENDS
        or prose.words[index - 1] in ("nº", "(")
        or (prose.words[index - 1] == "." and index - 1 in labels)
    ]
    return list(pairwise([*starts, cell.words.stop]))


def codes_on(sheet: Sheet) -> list[Mention]:
    prose, found = sheet.prose, {}
    for cell in sheet.cells:
        pieces = _pieces(sheet, cell)
        texts = [prose.printed(*piece) for piece in pieces]
        has_digit = [any(map(str.isdigit, text)) for text in texts]
        may_join = [
            digit or text in "-/" or (len(text) <= 4 and text.isupper() and text.isalpha())
            for digit, text in zip(has_digit, texts, strict=True)
        ]
        for start, (first, _) in enumerate(pieces):
            is_labelled = start == len(pieces) - 1 and sheet.cues(range(first - 3, first)) & {"number", "reference"}
            for end in range(start, min(start + LONGEST_CODE, len(pieces))):
                if not (may_join[end] or (is_labelled and start)):
                    break
                span = _trimmed(prose, first, pieces[end][1])
                if span[0] < span[1] and (is_labelled or any(has_digit[start : end + 1])):
                    found[span] = Mention(*span, (prose.printed(*span),))
                if texts[end][-1] in ",;:":
                    break
    return [code for code in found.values() if _may_be_code(sheet, code)]


def _may_be_code(sheet: Sheet, code: Mention) -> bool:
    text = str(code.value)
    is_label = text.isalpha() and bool(sheet.cues(range(code.first, code.stop)))
    return len(text) <= 40 and not (is_label or _SUM_OF_MONEY.fullmatch(text))


def names_on(sheet: Sheet) -> list[Mention]:
    prose, found = sheet.prose, {}
    for cell in sheet.cells:
        for first, stop in _name_spans(sheet, cell):
            first, stop = _trimmed(prose, first, stop, keep=".)")
            if not 0 < stop - first <= LONGEST_NAME or _is_heading(sheet, range(first, stop)):
                continue
            if _may_be_name(text := prose.printed(first, stop)):
                found[first, stop] = Mention(first, stop, (text,))
        # A name that is set on two lines. It is known by its start, since other cells may lie between the two.
        under = sheet.below(cell) if len(cell.words) < 7 and _may_be_name(cell.text) else None
        if under and is_continued(cell, under) and _may_be_name(under.text) and not _is_heading(sheet, cell.words):
            found[cell.words.start, -1] = Mention(cell.words.start, cell.words.stop, (f"{cell.text} {under.text}",))
    return list(found.values())


def _is_heading(sheet: Sheet, words: range) -> bool:
    """Such as "Payment terms and conditions": it has no word but those that headings and labels are made of."""
    if not (headings := sheet.worded("heading", words)):
        return len(words) == 1 and bool(sheet.cues(words) & {"buyer", "seller", "invoice", "item", "date"})
    lexicon = sheet.prose.lexicon
    known = {index for hit in (*headings, *sheet.hits(words)) for index in range(hit.first, hit.stop)}
    others = (sheet.prose.words[index] for index in words if index not in known)
    if any(lexicon.legal_forms.find(sheet.prose.words, words.start + 1, words.stop)):
        return False
    return all(word in lexicon.function_words or word in lexicon.name_joiners or not word.isalpha() for word in others)


def is_continued(cell: Cell, under: Cell) -> bool:
    return (
        len(under.words) < 9
        and under.top - cell.bottom < 0.7 * cell.size
        and cell.bold == under.bold
        and 0.8 < under.size / cell.size < 1.25
        and not cell.text.endswith(":")
    )


def _may_be_name(text: str) -> bool:
    letters = sum(map(str.isalpha, text))
    return (
        letters > 1
        and letters > 2 * sum(map(str.isdigit, text))
        and not (_WEB_ADDRESS.search(text) or is_spaced_label(text))
    )


def _name_spans(sheet: Sheet, cell: Cell) -> Iterator[tuple[int, int]]:
    prose, words = sheet.prose, cell.words
    forms = list(prose.lexicon.legal_forms.longest(prose.words, words.start, words.stop))
    hard = [index for index in words if prose.words[index] in _SEPARATORS]
    leads = [hit.stop for hit in sheet.hits(words) if hit.meaning in _NAME_LEADS and hit.stop < words.stop]
    for left, right in pairwise([words.start - 1, *hard, words.stop]):
        soft = [
            index
            for index in range(left + 1, right)
            if prose.words[index] in ",(" or (prose.words[index] in "-/" and prose.gap_before(index))
        ]
        own_forms = [form for form in forms if left < form.first < right]
        starts = {left + 1, *(index + 1 for index in soft if own_forms or len(soft) < 2)}
        starts |= {lead for lead in leads if left < lead < right and _opens_a_name(prose, lead)}
        starts |= {_capitalised_from(prose, form.first, left + 1) for form in own_forms}
        stops = {right, *soft, *(min(right, form.stop + (prose.word(form.stop) == ".")) for form in own_forms)}
        stops |= {
            hit.first for hit in sheet.hits(range(left + 2, right)) if hit.meaning in ("invoice", "registry", "contact")
        }
        for start in starts:
            yield from ((start, stop) for stop in sorted(stop for stop in stops if stop > start)[:4])


def _opens_a_name(prose: Prose, index: int) -> bool:
    return bool(prose.gap_before(index)) and prose.is_capitalised(index)


def _capitalised_from(prose: Prose, index: int, limit: int) -> int:
    """Where the capitalised words before a legal form begin."""
    while index > limit and (prose.is_capitalised(index - 1) or prose.words[index - 1] in "&-,.'"):
        index -= 1
    return index
