"""The odds of two fields that are chosen together, such as the vendor and the buyer."""

from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import TypeVar

from pagemill.pipeline.extraction.choosing import Weighed
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention

# Factors on the odds of a vendor and a buyer.
ONE_FOR_BOTH = 0.002
ONE_WITHIN_THE_OTHER = 0.05
Key = TypeVar("Key")


def name_of(mention: Mention) -> str:
    """Equal for two spellings of one name."""
    return name_key(str(mention.value))


def likeliest_first(weighed: Iterable[Weighed]) -> list[Weighed]:
    return sorted(weighed, key=itemgetter(0), reverse=True)


def reweighed(
    values: list[Weighed], others: list[Weighed], key: Callable[[Mention], Key], fit: Callable[[Key, Key], float]
) -> list[Weighed]:
    """By how well each fits what another field could be. That it is not printed has odds of 1, and fits any."""
    keyed = [(odds, key(other)) for odds, other in others]
    all_odds = sum(odds for odds, _ in others) + 1
    weighed = []
    for odds, mention in values:
        own = key(mention)
        fitting_odds = sum([other_odds * fit(own, other) for other_odds, other in keyed]) + 1
        weighed.append((odds * fitting_odds / all_odds, mention))
    return likeliest_first(weighed)


def fit_as_two_parties(one: str, other: str) -> float:
    if one == other:
        return ONE_FOR_BOTH
    return ONE_WITHIN_THE_OTHER if one in other or other in one else 1
