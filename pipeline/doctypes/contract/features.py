"""Describe a candidate to a ranker. Names that start with "w" quote a word; the rest hold in any language."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from pagemill.pipeline.extraction.source import Kind, Source
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.text.places import is_federation
from pagemill.pipeline.text.prose import Mention, Prose

# Concepts whose meeting in one sentence says more than each alone.
_TELLING = frozenset(
    "this_agreement term end renew automatic unless notice effective remain survive restraint secret law governed"
    " courts organised total price pay invoice liability cap between made closing terminate before breach"
    " version".split()
)
_SENTENCE_REACH = 45


def features_of(source: Source, kind: Kind) -> list[list[str]]:
    """For each date, duration, amount or place."""
    prose = source.prose
    mentions = source.mentions(kind)
    counts = Counter(str(mention.value) for mention in mentions)
    latest = max(counts, default="")
    starts = _ways_of_starting(source) if kind == "dates" else set()
    described = []
    for rank, mention in enumerate(mentions):
        sentence = prose.sentence_at(mention.first)
        earlier = sum(other.first in sentence for other in mentions[max(0, rank - 3) : rank])
        later = sum(other.first in sentence for other in mentions[rank + 1 : rank + 4])
        features = [
            *place_of(source, mention),
            *neighbours_of(prose, mention),
            *_context(source, mention, sentence),
            f"earlier {earlier}",
            f"later {later}",
            f"repeats {step(counts[str(mention.value)])}",
        ]
        if kind == "dates":
            features += _among_dates(prose, mentions, rank, latest, len(counts))
            features += [f"starts {start} {mention.value == mentions[0].value}" for start in starts]
        elif kind == "durations":
            features += [f"value {mention.value}", f"unit {str(mention.value)[-1]}"]
            features.append(f"w own {prose.words[mention.stop - 1]}")
        elif kind == "places":
            features.append(f"federation {is_federation(mention.value)} {earlier + later > 0}")
        else:
            size = _size(mention)
            larger = sum(_size(other) > size for other in mentions[max(0, rank - 30) : rank + 30])
            features += [f"larger {step(larger + 1)}", f"digits {len(str(int(size)))}"]
        described.append(list(dict.fromkeys(features)))
    return described


def _ways_of_starting(source: Source) -> set[str]:
    """Even from far away, "the term commences on the date hereof" makes the date at the head an effective date."""
    prose = source.prose
    ways = set()
    for hit in source.hits_of("effective"):
        if prose.concepts(hit.first - 14, hit.first) & {"this_agreement", "term"}:
            ways |= prose.concepts(hit.stop, hit.stop + 7) & {"start", "own_date"}
    return ways or {"unsaid"}


def _among_dates(prose: Prose, dates: Sequence[Mention], rank: int, latest: str, distinct: int) -> list[str]:
    date = dates[rank]
    is_first = rank == 0
    around = [other.value for other in dates[max(0, rank - 8) : rank + 9] if abs(other.first - date.first) < 150]
    alone = len(prose.paragraph(prose.paragraph_of(date.first))) < 14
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


def _size(mention: Mention) -> float:
    return float(str(mention.value["amount"])) if isinstance(mention.value, dict) else 0


def place_of(source: Source, mention: Mention) -> list[str]:
    prose = source.prose
    paragraph = source.paragraph_at(mention.first)
    words = prose.paragraph(prose.paragraph_of(mention.first))
    section = source.outline.section_at(mention.first)
    line_start = "\n" in prose.gap_before(mention.first)
    line_end = "\n" in prose.gap_before(mention.stop)
    from_start = step(mention.first + 1)
    from_end = step(len(prose.words) - mention.first)
    return [
        "bias",
        f"language {prose.lexicon.codes[0]}",
        f"from start {from_start}",
        f"early {from_start // 3}",
        f"from end {from_end // 2}",
        f"quarter {4 * mention.first // len(prose.words)}",
        f"block {paragraph.kind}",
        f"block length {step(len(words) - mention.stop + mention.first) // 2}",
        f"line {line_start} {line_end}",
        f"line {line_start} {line_end} {from_start // 4}",
        f"section {section.target.kind} {section.words.start == 0}",
    ]


def neighbours_of(prose: Prose, mention: Mention) -> list[str]:
    """The words and concepts right beside the candidate."""
    first, stop = mention.first, mention.stop
    left = [plain(prose.word(first - distance)) for distance in (1, 2, 3)]
    right = [plain(prose.word(stop + distance)) for distance in (0, 1, 2)]
    before = [hit for hit in prose.hits(first - 12, first) if hit.stop <= first]
    after = prose.hits(stop, stop + 12)
    return [
        *[f"w< {' '.join(left[:count])}" for count in (1, 2, 3)],
        *[f"w> {' '.join(right[:count])}" for count in (1, 2, 3)],
        "word<" if left[0].isalpha() else f"mark< {left[0]}",
        "word>" if right[0].isalpha() else f"mark> {right[0]}",
        *[f"<{_distance_bucket(first - hit.stop)} {hit.meaning}" for hit in before],
        *[f">{_distance_bucket(hit.first - stop)} {hit.meaning}" for hit in after],
        *[f"< {hit.meaning}" for hit in before],
        *[f"> {hit.meaning}" for hit in after],
    ]


def _distance_bucket(words_between: int) -> int:
    if words_between == 0:
        return 0
    return 1 if words_between < 4 else 2


def _context(source: Source, mention: Mention, sentence: range) -> list[str]:
    prose = source.prose
    start = max(sentence.start, mention.first - _SENTENCE_REACH)
    end = min(sentence.stop, mention.stop + _SENTENCE_REACH)
    before = prose.concepts(start, mention.first)
    after = prose.concepts(mention.stop, end)
    paragraph = prose.paragraph_of(mention.first)
    heading = source.outline.section_at(mention.first).words.start
    opening = prose.paragraph_starts[paragraph]
    titles = [range(heading, heading + 6), range(opening, opening + 5)]
    if paragraph > 0:
        above = prose.paragraph(paragraph - 1)
        if len(above) < 12:
            titles.append(above)
    near = sorted(prose.concepts(max(start, mention.first - 10), min(end, mention.stop + 8)))
    return [
        *(f"before {concept}" for concept in before),
        *(f"after {concept}" for concept in after),
        *(f"both {one} {other}" for one, other in combinations(sorted((before | after) & _TELLING), 2)),
        *(f"near {one} {other}" for one, other in combinations(near, 2)),
        *(f"title {concept}" for words in titles for concept in prose.concepts(words.start, words.stop)),
        *(f"opens {concept}" for concept in prose.concepts(sentence.start, sentence.start + 4)),
        *(f"above {concept}" for concept in prose.concepts(start - 30, start) & _TELLING),
        *(f"w title {plain(word)}" for words in titles for word in prose.words[words.start : words.stop]),
        *(f"w before {plain(word)}" for word in prose.words[max(start, mention.first - 10) : mention.first]),
        *(f"w after {plain(word)}" for word in prose.words[mention.stop : min(end, mention.stop + 10)]),
        *(f"w {plain(word)}" for word in prose.words[start:end] if len(word) > 2),
    ]
