"""Describe a sum of money to the ranker: is it the price of the whole deal, or one of the many other sums?

In `[value_wording]`, `whole` and `principal` name the sum that is wanted, `loan` is what is lent, and a `promise`,
`sum` or `ceiling` leads up to it. A `part`, `sublimit`, `threshold`, `rate`, `covenant` or `side_cost` is another sum,
and `elsewhere` gives it to another deal. `running` payments show that a deal has no one price. The keys that end in
`_deal` are what a title says of its kind.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import accumulate
from typing import Literal

from pagemill.pipeline.doctypes.contract.wording.cap_statements import cap_statements
from pagemill.pipeline.doctypes.contract.wording.title import title_words
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.amounts import decimal_of
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit

Role = Literal["whole", "cited", "summed", "promised", "plain", "other"]
BEFORE = 30  # words
AFTER = 14
CLOSE = 7
NEAR = 12
COVER_WORDS = 60  # from the title
NEIGHBOURS = 8  # sums
OPENING_WORDS = 6000
RUNNING_WORDS = 1000  # a deal with running payments speaks of them once in so many
NOMINAL = 200  # as in "ten dollars and other consideration"
_THE_WHOLE = frozenset({"whole", "principal"})
_OTHER_SUMS = frozenset({"threshold", "part", "sublimit", "covenant", "side_cost", "rate"})


def amount_features(source: Source) -> list[list[str]]:
    """For each amount. None tells a long contract from a short one, since most examples with a price are short."""
    mentions = source.mentions("amounts")
    if not mentions:
        return []
    sizes = [_size(mention) for mention in mentions]
    wordings = [set(_wording_around(source, mention)) for mention in mentions]
    roles = [role_of(source, mention) for mention in mentions]
    sizes_by_role: dict[Role, set[Decimal]] = defaultdict(set)
    for size, role in zip(sizes, roles, strict=True):
        sizes_by_role[role].add(size)
    largest = {role: max(own) for role, own in sizes_by_role.items()}
    greatest = max((size for role, size in largest.items() if role != "other"), default=None)
    counts = Counter(sizes)
    caps = {statement.amount.first for statement in cap_statements(source) if statement.amount}
    deals = _deals(source)
    is_running = running_payments(source) > 0
    described = []
    for rank, (mention, size, role) in enumerate(zip(mentions, sizes, roles, strict=True)):
        standing = [
            f"role {role}",
            f"role {role} greatest {size == greatest}",
            f"role {role} alone {len(sizes_by_role[role]) == 1}",
            *[fact for fact in wordings[rank] if fact.startswith(("close<", "name", "cover"))],
        ]
        features = [
            "bias",
            *wordings[rank],
            *standing,
            *[f"{fact} in {deal}" for fact in standing for deal in deals],
            *[f"deal {deal}" for deal in deals],
            *_arithmetic(sizes, rank),
            f"role {role} greatest {size == greatest} running {is_running} in {deals}",
            f"role {role} greatest {size == greatest} running {is_running}",
            f"running {is_running}",
            f"first sum {size == sizes[0]}",
            f"recurs {min(counts[size], 3)}",
            f"named anywhere {size in sizes_by_role['whole']}",
            f"a larger is named {largest.get('whole', size) > size}",
            f"stated cap {mention.first in caps}",
            f"digits {min(len(str(int(size))), 6)}",
        ]
        described.append(sorted(set(features)))
    return described


def role_of(source: Source, mention: Mention) -> Role:
    """By the name that the sum is given, or else by the nearest cue."""
    prose = source.prose
    name = {hit.meaning for hit in _cues(prose, _defined_name(prose, mention))}
    before = _cues_before(prose, mention)
    is_rate = any(hit.meaning == "rate" for hit in _cues(prose, range(mention.stop, mention.stop + 2)))
    if is_rate or name & _OTHER_SUMS or _size(mention) < NOMINAL:
        return "other"
    if name & _THE_WHOLE or _is_on_cover(source, mention):
        return "whole"
    far = {hit.meaning for hit in before}
    near = [
        hit.meaning for hit in before if mention.first - hit.stop < NEAR and hit.meaning in _THE_WHOLE | _OTHER_SUMS
    ]
    if "covenant" in far or (near and near[-1] in _OTHER_SUMS):
        return "other"
    if near:
        return "cited" if "elsewhere" in far else "whole"
    if "total" in prose.concepts(mention.first - 2, mention.first):
        return "summed"
    return "promised" if "promise" in far or "loan" in far | name else "plain"


def _size(mention: Mention) -> Decimal:
    return decimal_of(mention.value) if isinstance(mention.value, dict) else Decimal(0)


def _hits(prose: Prose, words: range) -> list[Hit]:
    return list(prose.lexicon.value_wording.find(prose.words, words.start, words.stop))


def _deals(source: Source) -> list[str]:
    meanings = {hit.meaning for hit in _hits(source.prose, title_words(source))}
    return sorted(meaning for meaning in meanings if meaning.endswith("_deal")) or ["other"]


@cached_per_source
def running_payments(source: Source) -> int:
    """How often it speaks of royalties, orders and the like. 0 if it does so only in passing."""
    words = range(min(len(source.prose.words), OPENING_WORDS))
    count = sum(hit.meaning == "running" for hit in _hits(source.prose, words))
    return count if RUNNING_WORDS * count > len(words) else 0


def _wording_around(source: Source, mention: Mention) -> Iterator[str]:
    prose = source.prose
    sentence = prose.sentence_at(mention.first)
    before = _cues_before(prose, mention)
    after = _cues(prose, range(mention.stop, min(sentence.stop, mention.stop + AFTER)))
    close = sorted({hit.meaning for hit in before if mention.first - hit.stop < CLOSE})
    yield from (f"far< {hit.meaning}" for hit in before)
    yield from (f"far> {hit.meaning}" for hit in after)
    yield from (f"close< {meaning}" for meaning in close)
    yield from (f"close> {hit.meaning}" for hit in after if hit.first - mention.stop < 4)
    yield from (f"next to {hit.meaning}" for hit in before if mention.first - hit.stop < 2)
    yield f"cues {close}"
    yield from (f"name {hit.meaning}" for hit in _cues(prose, _defined_name(prose, mention)))
    opening = prose.paragraph_around(mention.first).start
    section = source.outline.section_at(mention.first).words.start
    for start in {opening, section}:
        yield from (f"heading {hit.meaning}" for hit in _cues(prose, range(start, min(start + 8, mention.first))))
    if _is_on_cover(source, mention):
        yield "cover"


def _cues_before(prose: Prose, mention: Mention) -> list[Hit]:
    first = max(prose.sentence_at(mention.first).start, mention.first - BEFORE)
    cues = _cues(prose, range(first, mention.first))
    # The concepts say "total fee" in any order, and in a language that a user has added without this table.
    lead = max(first, mention.first - CLOSE)
    if {"total", "price"} <= prose.concepts(lead, mention.first):
        cues += [hit._replace(meaning="whole") for hit in prose.hits(lead, mention.first) if hit.meaning == "total"]
    return sorted(cues)


def _cues(prose: Prose, words: range) -> list[Hit]:
    return [hit for hit in _hits(prose, words) if not hit.meaning.endswith("_deal")]


def _defined_name(prose: Prose, mention: Mention) -> range:
    """The term in `$5,000 (the "Price")`, or in `"Price" means $5,000`."""
    sentence = prose.sentence_at(mention.first)
    following = range(mention.stop, min(mention.stop + AFTER, sentence.stop))
    quotes = [index for index in following if prose.words[index] == '"']
    if quotes and "(" in prose.words[mention.stop : quotes[0]] and "$" not in prose.words[mention.stop : quotes[0]]:
        return range(quotes[0], quotes[1] if len(quotes) > 1 else following.stop)
    opening = prose.paragraph_around(mention.first).start
    for start in (sentence.start, opening):
        means = [hit.first for hit in prose.hits(start, min(start + 10, mention.first)) if hit.meaning == "means"]
        if means:
            return range(start, means[0])
    return range(0)


def _is_on_cover(source: Source, mention: Mention) -> bool:
    """A loan's amount stands by the title, in no sentence."""
    prose = source.prose
    title = title_words(source)
    opens_line = "\n" in prose.gap_before(mention.first) or mention.stop == title.start or mention.first == title.stop
    is_in_sentence = "\n" not in prose.gap_before(mention.stop) and not prose.is_capitalised(mention.stop)
    return bool(title) and abs(mention.first - title.start) < COVER_WORDS and opens_line and not is_in_sentence


def _arithmetic(sizes: Sequence[Decimal], rank: int) -> Iterator[str]:
    """A price is often printed beside its instalments."""
    size = sizes[rank]
    later = sizes[rank + 1 : rank + 1 + NEIGHBOURS]
    earlier = sizes[max(0, rank - NEIGHBOURS) : rank][::-1]
    # In a table, every other sum is a unit price.
    if _adds_up(later, size) or _adds_up(earlier, size) or _adds_up(earlier[::2], size):
        yield "adds up"
    for other in range(max(0, rank - NEIGHBOURS), rank):
        parts = sizes[other + 1 : other + 1 + NEIGHBOURS]
        if sizes[other] > size and _adds_up(parts, sizes[other]) and sum(parts[: rank - other]) <= sizes[other]:
            yield "adds to another"
    if later and 0 < later[0] < size and size % later[0] == 0:
        yield "multiple of the next"
    if earlier:
        yield f"below the last {size < earlier[0]}"


def _adds_up(parts: Sequence[Decimal], total: Decimal) -> bool:
    return total in list(accumulate(parts))[1:]
