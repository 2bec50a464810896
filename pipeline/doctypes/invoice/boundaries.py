"""Cut a file into its invoices, and hold each one whose first and last page are not proven."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pagemill.models.fields.ranker import INVOICES, Rankers
from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.splitting import MONEY, Signs, chances_of_new, signs_of
from pagemill.pipeline.extraction.document_type import Part
from pagemill.pipeline.text.languages import any_of
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.page import FURNITURE, Page
from pagemill.pipeline.types.record import Issue

SURE_CUT, SURE_SEQUEL = 0.9, 0.3  # chances that a page begins another invoice
LOOKS_FIRST = 0.5  # the chance, by its look alone, that a page is an invoice's first
LONGEST_CARRIED_LABEL = 4  # words; a longer row is an item that has the word in it
_COUNT = rf"(?P<place>\d{{1,3}}) ?(?:/|{any_of('page_of')}) ?(?P<count>\d{{1,3}})(?![\d/]|[.,]\d)"
_NAMED_COUNT = re.compile(rf"\b(?:{any_of('page_words')})\.? ?:?\s?{_COUNT}", re.IGNORECASE)
_BARE_COUNT = re.compile(_COUNT, re.IGNORECASE)


class PageCount(NamedTuple):
    """As in "page 2 of 3"."""

    place: int
    pages: int


def parts_of(read: ReadDocument, cuts: Sequence[int] = (), rankers: Rankers = INVOICES) -> list[Part]:
    """Every page lies in exactly one part. Those before the first invoice, such as a cover sheet, lie in its.

    `cuts` are the pages on which the parts must begin, where that is already settled.
    """
    if len(read.pages) < 2:
        sheet = Sheet(read)
        return [Part(sheet, _issues([*_missing_pages(sheet.pages), *_open_sums(sheet)]))]

    numbers = read.document.page_numbers
    signs = {page.number: signs_of(read, page, rankers) for page in read.pages}
    chances = dict(chances_of_new(signs))
    starts = cuts or [numbers.start, *(number for number, chance in chances.items() if chance > 0.5)]
    stretches = [range(start, stop) for start, stop in pairwise([*starts, numbers.stop])]
    sheets = [Sheet(_part(read, stretch)) for stretch in stretches]
    # A billing run may number its pages from first to last, which then says nothing of any one invoice.
    is_one_run = len(stretches) > 1 and all(_count_of(page) == (page.number, len(numbers)) for page in read.pages)

    flaws = []
    for stretch, sheet in zip(stretches, sheets, strict=True):
        own = [*_strangers(stretch, signs, chances, is_one_run), *_open_sums(sheet)]
        if not is_one_run:
            own += _missing_pages(sheet.pages)
        if len(stretches) > 1 and not any(signs[number].has_total for number in stretch):
            own.append(f"No total stands on {_named(stretch)}.")
        flaws.append(own)

    doubts = [list(own) for own in flaws]
    for left, (before, after) in enumerate(pairwise(stretches)):
        if not _is_proven_cut(before, after, signs, chances):
            for side in (left, left + 1):
                doubts[side].append(f"Page {after.start} may begin another invoice, or go on with the one before.")
            continue
        for side, other in ((left, left + 1), (left + 1, left)):
            if flaws[other]:
                doubts[side].append(f"Its neighbour on {_named(stretches[other])} may be wrongly cut.")
    return [Part(sheet, _issues(own)) for sheet, own in zip(sheets, doubts, strict=True)]


def _part(read: ReadDocument, stretch: range) -> ReadDocument:
    if len(stretch) == len(read.pages):
        return read
    return ReadDocument(read.document.part(stretch), read.pages[stretch.start - 1 : stretch.stop - 1])


def _issues(doubts: list[str]) -> list[Issue]:
    return [Issue(code="split_unsure", message=doubt) for doubt in dict.fromkeys(doubts)]


def _named(stretch: range) -> str:
    return f"page {stretch.start}" if len(stretch) == 1 else f"pages {stretch.start} to {stretch[-1]}"


def _number_of(stretch: range, signs: dict[int, Signs]) -> str | None:
    return next(filter(None, (signs[number].number for number in stretch)), None)


def _is_proven_cut(before: range, after: range, signs: dict[int, Signs], chances: dict[int, float]) -> bool:
    """The splitter is sure, and the pages agree: by another invoice number, or by counting from 1 again."""
    ended, begun = _number_of(before, signs), _number_of(after, signs)
    if chances.get(after.start, 0) < SURE_CUT or (ended and ended == begun):
        return False
    first = signs[after.start]
    return bool(ended and first.number) or first.counted == 1


def _strangers(stretch: range, signs: dict[int, Signs], chances: dict[int, float], is_one_run: bool) -> Iterator[str]:
    """Pages that may belong to another invoice than those before them."""
    earlier: list[Signs] = []
    for number in stretch:
        page = signs[number]
        is_counted_on = not is_one_run and bool(earlier) and _follows(earlier, page)
        if earlier and page.words and (sign := _sign_of_another(earlier, page, chances.get(number, 0), is_counted_on)):
            yield f"Page {number} may begin another invoice: {sign}."
        if page.words:
            earlier.append(page)


def _follows(earlier: list[Signs], page: Signs) -> bool:
    """A first page often has no count."""
    return page.counted == (earlier[-1].counted or len(earlier)) + 1


def _sign_of_another(earlier: list[Signs], page: Signs, chance: float, is_counted_on: bool) -> str | None:
    head = next((one for one in earlier if one.number), None)
    looks_first = page.opening > LOOKS_FIRST
    repeats_number = bool(head and head.number in page.codes)
    if head and page.number and not repeats_number and (looks_first or not is_counted_on):
        return "it has another invoice number"
    if is_counted_on:
        return None
    if looks_first and page.counted == 1:
        return "it says that it is page 1"
    if head and looks_first and page.is_credit != head.is_credit:
        return "only one of the two is a credit note"
    totals = [one.total for one in earlier if one.has_total]
    if page.has_total and totals and page.total not in totals and (looks_first or not repeats_number):
        return "it has a total of its own"
    if chance > SURE_SEQUEL or (looks_first and not repeats_number):
        return "it looks like a first page"
    return None


def _count_of(page: Page) -> PageCount | None:
    margins = (page.text[block.start : block.end] for block in page.blocks if block.kind in FURNITURE)
    match = _NAMED_COUNT.search(page.text) or next(filter(None, map(_BARE_COUNT.fullmatch, margins)), None)
    if match is None or not 0 < int(match["place"]) <= int(match["count"]):
        return None
    return PageCount(int(match["place"]), int(match["count"]))


def _missing_pages(pages: Sequence[Page]) -> Iterator[str]:
    """The pages that a page's count speaks of must all be there, in order."""
    counts = [_count_of(page) for page in pages]
    for index, (page, count) in enumerate(zip(pages, counts, strict=True)):
        if count is None:
            continue
        first = index + 1 - count.place
        own = counts[max(first, 0) : first + count.pages]
        in_order = all(other in (None, (place, count.pages)) for place, other in enumerate(own, 1))
        if len(own) < count.pages or not in_order:
            yield f"Page {page.number} says that it is {count.place} of {count.pages}, but the others are not with it."
            return


def _open_sums(sheet: Sheet) -> Iterator[str]:
    """A sum that is carried forward must arrive, and one that is brought forward must come from somewhere."""

    def has_money(row: int) -> bool:
        words = sheet.row_words(row)
        return bool(MONEY.search(sheet.prose.printed(words.start, words.stop)))

    def is_carried(row: int) -> bool:
        words = sheet.row_words(row)
        label = [index for index in words if sheet.prose.words[index].isalpha()]
        figures = [cell for cell in sheet.rows[row] if MONEY.search(cell.text)]
        return "carried" in sheet.cues(words) and len(label) <= LONGEST_CARRIED_LABEL and len(figures) == 1

    rows = range(len(sheet.rows))
    first, last = (next(filter(has_money, order), None) for order in (rows, reversed(rows)))
    if last is not None and is_carried(last):
        yield f"Page {sheet.rows[last][0].page.number} carries a sum forward that does not arrive."
    elif first is not None and is_carried(first):
        yield f"Page {sheet.rows[first][0].page.number} brings a sum forward from a page that is not with it."
