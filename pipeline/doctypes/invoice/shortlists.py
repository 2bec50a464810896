"""The candidates that are worth describing to a ranker. Describing them is most of a reader's work.

Each rule passes over a kind of candidate that is next to never a value. Such a one keeps small odds, so a reviewer's
lesson or embedded XML can still choose it.
"""

from collections.abc import Sequence

from pagemill.pipeline.doctypes.forms.cues import covered_by
from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.address_blocks import ROLE_CUES
from pagemill.pipeline.doctypes.invoice.features.amounts import SUMMING_CUES
from pagemill.pipeline.doctypes.invoice.features.name_roles import Name
from pagemill.pipeline.doctypes.invoice.features.names import NameFeatures
from pagemill.pipeline.doctypes.invoice.features.neighbourhoods import Neighbourhoods
from pagemill.pipeline.doctypes.invoice.figures import Figure
from pagemill.pipeline.doctypes.invoice.grid import Grid, looks_like_money
from pagemill.pipeline.doctypes.invoice.ibans import ibans_on
from pagemill.pipeline.doctypes.invoice.titles import is_large
from pagemill.pipeline.text.identifiers import is_valid_iban
from pagemill.pipeline.text.prose import Mention

PASSED_OVER = 0.0001  # odds: about what the rankers give such a candidate, on average
LONGEST_COUNT = 3  # digits
LETTERHEAD_ROWS = 2
_CODE_CUES = frozenset("number reference invoice order credit document tax_id tax registry".split())
_AMOUNT_CUES = SUMMING_CUES | {"amount", "charge"}


def shortlisted_names(sheet: Sheet, described: NameFeatures) -> list[int]:
    """A name that is worth describing in one place is so in all, since each place speaks for the others."""
    cue_words = covered_by(sheet.hits(sheet.all_words))
    keys = {
        name.key
        for name in described.names
        if name.is_firm
        or described.roles.announced(name)
        or not _is_a_label_or_an_item(sheet, name, cue_words, described.neighbourhoods)
    }
    return [index for index, name in enumerate(described.names) if name.key in keys]


def _is_a_label_or_an_item(sheet: Sheet, name: Name, cue_words: set[int], neighbourhoods: Neighbourhoods) -> bool:
    """A label ends in a colon or has only cues, and an item stands beside an amount. Neither opens an address.

    In a letterhead, the vendor's name may do any of that: "Wexley Hire    Amount due £480.00".
    """
    if name.cell.row < LETTERHEAD_ROWS or is_large(sheet, name.cell):
        return False
    if name.rest and sheet.prose.words[name.rest.start] == ":":
        return True
    words = range(name.mention.first, name.mention.stop)
    is_an_item = name.cell.row in neighbourhoods.amount_rows
    has_only_cues = all(index in cue_words or not sheet.prose.words[index].isalpha() for index in words)
    is_a_label = has_only_cues and ROLE_CUES.isdisjoint(sheet.cues(words))
    return (is_an_item or is_a_label) and not neighbourhoods.lines_to_address(name.cell)


def shortlisted_codes(sheet: Sheet, labels: Labels, codes: Sequence[Mention], dates: Sequence[Mention]) -> list[int]:
    """Not a part of an IBAN, nor a rate. Without a label, not a date, a count or a part of a telephone number."""
    iban_words = covered_by(iban for iban in ibans_on(sheet) if is_valid_iban(str(iban.value)))
    date_words = covered_by(dates)
    shortlist = []
    for index, code in enumerate(codes):
        if code.first in iban_words or sheet.prose.word(code.stop) == "%":
            continue
        needs_a_label = code.first in date_words or _is_a_count_or_a_part(sheet, code)
        if not needs_a_label or _has_label_of_a_code(sheet, labels, code):
            shortlist.append(index)
    return shortlist


def _is_a_count_or_a_part(sheet: Sheet, code: Mention) -> bool:
    digits = str(code.value).replace(" ", "")
    if not digits.isdecimal():
        return False
    cell = sheet.cell_at(code.first).words
    neighbours = [sheet.prose.words[index] for index in (code.first - 1, code.stop) if index in cell]
    return len(digits) <= LONGEST_COUNT or any(map(str.isdecimal, neighbours))


def _has_label_of_a_code(sheet: Sheet, labels: Labels, code: Mention) -> bool:
    if sheet.cues(labels.beside(code).words) & _CODE_CUES:
        return True
    over = range(0) if labels.is_inline(code) else labels.over(code).words
    return bool(over and sheet.cues(sheet.cell_at(over.start).words) & _CODE_CUES)


def shortlisted_amounts(sheet: Sheet, labels: Labels, grid: Grid, amounts: Sequence[Figure]) -> list[int]:
    """Where a sum has cents, a bare whole number is an amount only if its label, its row or its place says so."""
    if not any(figure.has_cents and sheet.row_cues(figure.cell.row) & SUMMING_CUES for figure in amounts):
        return list(range(len(amounts)))

    def may_be_one(figure: Figure) -> bool:
        is_bare = not (figure.has_currency or figure.decimals) and sheet.prose.words[figure.first].isdecimal()
        if not (grid.has_cents and is_bare and figure.value):
            return True
        if figure is grid.amounts_in(figure.cell.row)[-1] and looks_like_money(figure):
            return True
        if grid.factors(figure) or figure in grid.summed:
            return True
        return bool(sheet.cues(labels.beside_or_over(figure.mention)) & _AMOUNT_CUES)

    return [index for index, figure in enumerate(amounts) if may_be_one(figure)]
