"""How a date stands among the contract's other dates."""

from collections.abc import Iterator, Sequence

from pagemill.pipeline.doctypes.contract.values.candidates import OWN_DATE, candidates_of
from pagemill.pipeline.doctypes.contract.wording.signing import signature_dates
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.prose import Mention, Prose, starting_in

SIGNATURE_REACH = 45  # words
SAME_BLOCK = 250  # words between two signatures of one document
_AT_SIGNATURES = frozenset({"signed", "signs_for", "closing", "dated_at"})


def date_features(source: Source) -> Iterator[list[str]]:
    """For each candidate of the ranker of dates."""
    prose = source.prose
    dates = source.mentions("dates")
    ranks = {date.first: rank for rank, date in enumerate(dates)}
    latest = max((str(date.value) for date in dates), default="")
    distinct = len({date.value for date in dates})
    in_formulas = set(signature_dates(source))
    last_in_formulas = max((str(date.value) for date in in_formulas), default=None)
    signed = [date for date in dates if date in in_formulas or _is_at_a_signature(prose, date)]
    head = _head_of(prose, dates)
    for mention in candidates_of(source)["dates"]:
        if mention.value == OWN_DATE:
            phrases = prose.concepts(mention.first, mention.first + 1) & {"own_date", "signing_day"}
            yield ["own date", *(f"own date {phrase} {head}" for phrase in phrases)]
            continue
        features = _among_dates(prose, dates, ranks[mention.first], latest, distinct)
        if mention in in_formulas:
            is_last = mention.value == last_in_formulas
            features.append(f"dateline {is_last} {head}")
            features.append(f"dateline {is_last} {prose.lexicon.codes[0] == 'en'}")
        signed_nearby = starting_in(range(mention.first - SAME_BLOCK + 1, mention.first + SAME_BLOCK), signed)
        if mention in signed_nearby:
            block = [str(other.value) for other in signed_nearby]
            is_last = mention.value == max(block)
            features.append(f"signature {is_last} {head}")
            features.append(f"signature {is_last} {len(set(block)) > 1}")
            features.append(f"signature block {mention.first - signed[0].first < SAME_BLOCK}")
        elif ranks[mention.first] < 3:
            features.append(f"head {head} signed {bool(signed)}")
        yield features


def is_only_effective(prose: Prose, date: Mention) -> bool:
    """True for "is effective as of", and false for "is made and effective as of"."""
    start = max(prose.sentence_at(date.first).start, date.first - 25)
    leads = prose.concepts(start, date.first)
    return "effective" in prose.concepts(date.first - 7, date.first) and leads.isdisjoint({"made", "closing"})


def _is_at_a_signature(prose: Prose, date: Mention) -> bool:
    hits = prose.hits(date.first - SIGNATURE_REACH, date.stop + 12)
    marks = [hit for hit in hits if hit.meaning in _AT_SIGNATURES]
    return any(not prose.text[prose.starts[hit.first]].islower() for hit in marks)


def _head_of(prose: Prose, dates: Sequence[Mention]) -> str:
    """What the first dates are said to be. Signatures date only a contract whose head does not."""
    said = set()
    for date in dates[:3]:
        if date.first < 400:
            leads = prose.concepts(date.first - 9, date.first) & {"made", "effective"}
            said |= leads or {"bare"}
    return " ".join(sorted(said))


def _among_dates(prose: Prose, dates: Sequence[Mention], rank: int, latest: str, distinct: int) -> list[str]:
    date = dates[rank]
    is_first = rank == 0
    around = [other.value for other in dates[max(0, rank - 8) : rank + 9] if abs(other.first - date.first) < 150]
    alone = len(prose.paragraph_around(date.first)) < 14
    years = min(int(latest[:4]) - int(str(date.value)[:4]), 4)
    is_amendment = "amendment" in prose.concepts(0, 40)
    # "the Supply Agreement dated ..." dates another document; "this Agreement, dated ..." dates this one.
    cited = "agreement" in prose.concepts(date.first - 7, date.first)
    own = "this" in prose.concepts(date.first - 16, date.first)
    return [
        f"rank {step(rank + 1)}",
        f"rank from end {step(len(dates) - rank)}",
        f"latest {date.value == latest}",
        f"latest around {date.value == max(around, key=str)} {len(around) > 1} {alone}",
        f"years before latest {years}",
        f"letter {rank < 3 and 'salutation' in prose.concepts(0, 250)} {alone} {is_first}",
        f"count {step(distinct)} {is_first} {alone}",
        f"cited {cited} {own} amendment {is_amendment}",
        f"cited {cited} {own} first {is_first}",
        f"amendment {is_amendment} {years > 0}",
        f"as first {date.value == dates[0].value}",
        f"figures {date.stop - date.first == 1}",
    ]
