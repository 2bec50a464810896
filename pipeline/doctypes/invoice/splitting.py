"""Find where each invoice begins in a file that may hold many."""

from pagemill.pipeline.doctypes.invoice.page_summary import PageSummary

LOOKS_FIRST = 0.5  # the chance, by its look alone, that a page is an invoice's first
MAY_BE_FIRST = 0.3  # enough, with a new invoice number, for a page that counts on
MAY_OPEN_THE_FILE = 0.2  # enough for the first invoice
COPY = 0.85  # of two pages' words in common
TOO_LITTLE_TO_CUT = 0.45  # a chance
# Factors on the odds that a page begins another invoice.
NEW_NUMBER = 8
NO_NEW_NUMBER = 0.15
NO_NUMBER_TO_COMPARE = 0.5
COUNTS_FROM_ONE_AGAIN = 4
NO_TOTAL_YET = 0.1
NO_HEAD = 0.05


def chances_of_new(pages: dict[int, PageSummary]) -> dict[int, float]:
    """For each page after the first invoice's first, the chance that it begins another."""
    counted_in = _counted_in(pages)
    chances = {}
    first = previous = None  # the first page of the invoice so far, and the page before this
    for number, page in pages.items():
        if first and previous:
            chances[number] = 0 if number in counted_in else _chance_of_new(first, previous, page)
            if chances[number] > 0.5:
                first = page
            elif page.has_total:
                first = first._replace(has_total=True)
        elif page.opening > MAY_OPEN_THE_FILE or page.invoice_number:
            first = page
        previous = page
    return chances


def _counted_in(pages: dict[int, PageSummary]) -> set[int]:
    """To be "page 3" of an invoice that began two pages ago says that the page between belongs to it too."""
    numbers: set[int] = set()
    for number, page in pages.items():
        start = number + 1 - (page.printed_number or 1)
        if page.invoice_number and start in pages and pages[start].invoice_number == page.invoice_number:
            numbers.update(range(start + 1, number + 1))
    return numbers


def _chance_of_new(first: PageSummary, previous: PageSummary, page: PageSummary) -> float:
    """That a page opens an invoice other than the one which `first` opened."""
    if page.opening > LOOKS_FIRST and len(page.words & first.words) > COPY * len(page.words | first.words):
        return 1  # the same invoice again, which the check for duplicates will hold
    old_number = first.invoice_number
    if old_number and old_number in page.codes and page.invoice_number in (None, old_number):
        return 0
    has_new_number = bool(page.invoice_number) and page.invoice_number not in first.codes
    # Pages that are numbered through a whole batch say nothing against a new invoice number.
    is_plainly_new = has_new_number and old_number and page.opening > MAY_BE_FIRST
    if (page.printed_number or 0) > 1 and not is_plainly_new:
        return 0

    odds = page.opening / (1.01 - page.opening)
    if has_new_number:
        odds *= NEW_NUMBER
    else:
        odds *= NO_NEW_NUMBER if old_number else NO_NUMBER_TO_COMPARE
    if page.printed_number == 1 and previous.printed_number:
        odds *= COUNTS_FROM_ONE_AGAIN
    if not first.has_total:
        odds *= NO_TOTAL_YET
    if not page.has_head:
        odds *= NO_HEAD
    chance = odds / (1 + odds)
    if first.has_total or page.printed_number == 1:
        return chance
    # An invoice that has not come to a total is not cut short, though a person may have to look.
    return min(chance, TOO_LITTLE_TO_CUT)
