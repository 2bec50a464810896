"""Fit the ranker of cuts: `python -m pagemill.pipeline.doctypes.stacks.training.fit STORE WORK SET...`.

The sets' files have been ingested into STORE, and the invoice recipe has left its folds' rankers in WORK. Each page is
summarised by rankers that did not learn from its layout, as a user's pages are.
"""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from pagemill.models.fields.ranker import INVOICES
from pagemill.models.fields.training.fitting import LINEAR, fit, fold_of, fold_rankers
from pagemill.models.fields.training.training_set import Question
from pagemill.pipeline.doctypes.invoice.training.questions import is_invoice
from pagemill.pipeline.doctypes.stacks.cut_features import LOOKS_FIRST, cut_features
from pagemill.pipeline.doctypes.stacks.open_paper import OpenPaper
from pagemill.pipeline.doctypes.stacks.page_summary import PageSummary, summary_of
from pagemill.pipeline.doctypes.stacks.training.variants import Variants
from pagemill.pipeline.evaluation.labelled import Labelled, labelled_documents
from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.types.page import Page

RECIPE = LINEAR._replace(dropout=0.1, wordless=0)
REAL_COPIES = 3  # real layouts count for more than written ones
LONG_COPIES = 4  # and papers that were printed on several pages for more than those that are broken here
TERMS_COPIES = 4  # and their terms for more than contracts' pages

Pages = list[PageSummary]
_fold_rankers = cache(fold_rankers)


class Example(NamedTuple):
    """A labelled paper, and what was made of it."""

    layout: str
    weight: int
    is_form: bool  # or else a page of a contract, which stands in for terms of sale
    pages: Pages
    overflows: list[Pages] = []
    next_invoice: Pages = []
    other_paper: Pages = []
    attachment: Pages = []


def example_of(document: Labelled, work: Path, random: Random) -> Example:
    layout = document.row.get("layout", document.row["file"])
    rankers = _fold_rankers(work, fold_of(layout))

    def summaries(*pages: Page) -> Pages:
        return list(filter(None, (summary_of(document.read, page, rankers) for page in pages)))

    weight = REAL_COPIES if document.set_name.startswith("real") else 1
    example = Example(layout, weight, "fields" in document.row, summaries(*document.read.pages))
    if not (example.pages and is_invoice(document.row)):
        return example
    first = example.pages[0]
    number = next(iter(document.row["fields"].get("invoice_number", ())), "")
    language = languages().get(first.letterhead.language, languages()["en"])
    variants = Variants(first.page, number, language, random)
    if not variants.is_usable:
        return example
    example = example._replace(next_invoice=summaries(variants.next_invoice()))
    if len(example.pages) > 1:
        return example
    example = example._replace(overflows=[summaries(*variants.overflowing()) for _ in range(weight)])
    if first.title != "invoice" or random.random() < 0.5:
        return example
    return example._replace(other_paper=summaries(variants.other_paper()), attachment=summaries(variants.attachment()))


def stacks_of(example: Example, others: Sequence[Example], terms: Pages, random: Random) -> Iterator[list[Pages]]:
    """Short stacks that end with the example or a variant of it. The `others` are of its fold and language."""

    def before() -> Pages:
        other = random.choice(others)
        if other.layout == example.layout:
            return []
        return random.choice([other.pages, other.pages, *other.overflows[:1]])

    is_long = len(example.pages) > 1
    for _ in range(example.weight * (LONG_COPIES if is_long else 1)):
        yield [before(), example.pages]
    if (earlier := before()) and earlier[0].number and random.random() < 0.15:
        yield [earlier, _numbered(example.pages, earlier[0].number)]  # two senders may hit on one number
    for pages in example.overflows:
        yield [before(), pages]
    for _ in range(example.weight):
        if example.next_invoice:
            earlier = random.choice([example.pages, example.pages, *example.overflows[:1]])
            yield [earlier, example.next_invoice]
        if example.next_invoice and not is_long:
            yield [example.next_invoice, random.choice([example.pages, *example.overflows])]
            if (number := example.pages[0].number) and random.random() < 0.3:
                yield [example.pages, _numbered(example.next_invoice, number)]  # corrected, or issued anew
        if example.other_paper:
            yield [example.pages, example.other_paper]
            yield [[*example.pages, *example.attachment], random.choice([before(), example.next_invoice])]
        if random.random() < 0.15:
            yield [example.pages, example.pages]  # it was scanned twice
        if terms and random.random() < 0.4:
            back = _on_paper_of(example.pages[0], random.choice(terms))
            first, *rest = random.choice([example.pages, example.pages, *example.overflows[:1]])
            pages = random.choice([[first, *rest, back], [first, back, *rest, back]]) if rest else [first, back]
            yield [pages, random.choice([before(), example.next_invoice])]


def _numbered(pages: Pages, number: str) -> Pages:
    first, *rest = pages
    return [first._replace(number=number, codes=first.codes | {number}, characters=first.characters + number), *rest]


def _is_terms(page: PageSummary) -> bool:
    return "sentences above 0.4" in page.beginning and not (page.has_total or page.number)


def _is_headless(page: PageSummary) -> bool:
    """It stands in for details that are designed unlike their bill's first page."""
    return page.opening < LOOKS_FIRST and not (page.number or page.is_carried_in)


def _on_paper_of(first: PageSummary, page: PageSummary) -> PageSummary:
    letterhead = page.letterhead._replace(sides=first.letterhead.sides, currencies=frozenset())
    return page._replace(letterhead=letterhead, place=None, page_count=None)


def _at_times_unnumbered(stack: list[Pages], random: Random) -> list[Pages]:
    """Some papers have no number of their own, or none that is found."""
    if random.random() > 0.1:
        return stack
    return [[page._replace(number=None, codes=frozenset()) for page in pages] for pages in stack]


def _recounted(stack: list[Pages], random: Random) -> list[Pages]:
    """Each paper with its own page numbers, with none, or with new ones. A billing run may number all its pages."""
    if random.random() < 0.02:
        places = iter(range(1, sum(map(len, stack)) + 1))
        return [[page._replace(place=next(places), page_count=None) for page in pages] for pages in stack]
    return [_paper_recounted(pages, random) for pages in stack]


def _paper_recounted(pages: Pages, random: Random) -> Pages:
    draw = random.random()
    is_numbered = any(page.place for page in pages)
    is_misnumbered = any(page.page_count not in (None, len(pages)) for page in pages)
    if draw < 0.25:
        count = random.choice([None, len(pages), len(pages)])
        return [page._replace(place=place, page_count=count) for place, page in enumerate(pages, 1)]
    if is_numbered and draw < (0.9 if is_misnumbered else 0.6):
        return [page._replace(place=None, page_count=None) for page in pages]
    return pages


def questions_about(layout: str, stack: list[Pages]) -> Iterator[Question]:
    """One for each page after the first. It is its question's only candidate."""
    pages = [(page, place == 0) for paper in stack for place, page in enumerate(paper)]
    paper = None
    for index, (page, is_first) in enumerate(pages):
        if paper:
            following = pages[index + 1][0] if index + 1 < len(pages) else None
            yield Question(layout, [cut_features(paper, page, following)], {"cut": [0] if is_first else []})
        paper = paper.with_page(page) if paper and not is_first else OpenPaper.opened_by(page)


def fit_cuts(examples: Sequence[Example], work: Path) -> None:
    random = Random(1)
    groups = defaultdict(list)
    terms: dict[tuple[int, str], Pages] = defaultdict(list)
    for example in examples:
        if not example.pages:
            continue
        key = fold_of(example.layout), example.pages[0].letterhead.language
        if example.is_form:
            groups[key].append(example)
            later = [page for page in example.pages[1:] if _is_terms(page) or _is_headless(page)]
            terms[key] += later * TERMS_COPIES
        else:
            terms[key] += filter(_is_terms, example.pages)
    questions: list[Question] = []
    for key, group in groups.items():
        for example in group:
            for stack in stacks_of(example, group, terms[key], random):
                questions += questions_about(example.layout, _recounted(_at_times_unnumbered(stack, random), random))
    fit("cuts", questions, RECIPE, INVOICES, work)


def main(store: Path, work: Path, *sets: Path) -> None:
    gc.disable()  # it would walk every page's summary again and again
    random = Random(1)
    fit_cuts([example_of(document, work, random) for document in labelled_documents(sets, store)], work)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
