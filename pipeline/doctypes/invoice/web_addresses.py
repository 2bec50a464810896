"""An invoice advertises its vendor's web address, which often spells the vendor's name."""

import re
from collections.abc import Iterator, Sequence

from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.weighing import name_of
from pagemill.pipeline.extraction.choosing import Weighed
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import fold

IN_A_DOMAIN = 4  # factor on a name's odds
NAMES_THE_SITE = 4  # odds of a name that nothing else speaks for
LIKELY = 0.5  # odds
_MAY_HAVE_DOMAIN = re.compile(r"\.[^\W\d]{2}")
_DOMAIN = re.compile(r"(?:(?P<at>@)|(?<![\w.-]))(?:www\.)?(?P<name>[a-z\d-]{3,63})\.[a-z]{2,3}\b(?![\w.-]{0,63}@)")


def with_web_addresses(sheet: Sheet, names: Sequence[Weighed]) -> Iterator[Weighed]:
    """The odds that each name is the vendor's. Rankers favour a name over an address, and some vendors print none."""
    matches = list(_domains_on(sheet))
    if not matches:
        yield from names
        return
    domains = {name_key(match["name"]) for match in matches}
    likely_brands = {_brand_of(name) for odds, name in names if odds >= LIKELY}
    unexplained_sites = {name_key(match["name"]) for match in matches if match["at"] is None} - likely_brands
    for odds, name in names:
        key, brand = name_of(name), _brand_of(name)
        factor = IN_A_DOMAIN if domains & {key, brand} else 1
        is_unexplained = key in unexplained_sites and brand not in likely_brands
        yield odds * factor + (NAMES_THE_SITE if is_unexplained else 0), name


def _brand_of(name: Mention) -> str:
    return name_key(str(name.value).split()[0])


def _domains_on(sheet: Sheet) -> Iterator[re.Match[str]]:
    """But for that of the software that made the invoice, and an e-mail address at the head: it may be the buyer's."""
    for cell in sheet.cells:
        if _MAY_HAVE_DOMAIN.search(cell.text) and "made_with" not in sheet.cues(cell.words):
            matches = _DOMAIN.finditer(fold(cell.text))
            yield from (match for match in matches if match["at"] is None or not cell.is_in_upper_half)
