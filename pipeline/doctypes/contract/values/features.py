"""Describe a candidate to a ranker. Names that start with "w" quote a word; the rest hold in any language."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from pagemill.pipeline.doctypes.contract.values.amount_features import amount_features
from pagemill.pipeline.doctypes.contract.values.candidates import RankerName, candidates_of
from pagemill.pipeline.doctypes.contract.values.date_features import date_features
from pagemill.pipeline.doctypes.contract.values.syntax import syntax_features
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.extraction.steps import plain, step, word_feature
from pagemill.pipeline.text.durations import counts_working_days, days_in, is_duration
from pagemill.pipeline.text.places import is_federation
from pagemill.pipeline.text.prose import Mention, Prose

# Concepts whose meeting in one sentence says more than each alone.
_TELLING = frozenset(
    "this_agreement term end renew automatic unless notice effective remain survive restraint secret law governed"
    " courts organised total price pay invoice liability cap between made closing terminate before breach"
    " version by_itself option non_renewal end_of_term no_cause freely cure material late lasts indefinite".split()
)
_SENTENCE_REACH = 45
word_before = word_feature("w before")
word_after = word_feature("w after")
_word_in_title = word_feature("w title")
_word_around = word_feature("w")


def features_of(source: Source, ranker: RankerName) -> list[list[str]]:
    """For each of the ranker's candidates."""
    prose = source.prose
    mentions = candidates_of(source)[ranker]
    counts = Counter(str(mention.value) for mention in mentions)
    described = []
    for rank, (mention, own) in enumerate(zip(mentions, _OWN_FEATURES[ranker](source), strict=True)):
        sentence = prose.sentence_at(mention.first)
        features = [*own, *neighbours_of(prose, mention), *_context(source, mention, sentence)]
        if ranker != "amounts":  # most examples with a price are short, so a sum's place would mislead
            earlier = sum(other.first in sentence for other in mentions[max(0, rank - 3) : rank])
            later = sum(other.first in sentence for other in mentions[rank + 1 : rank + 4])
            features += [*place_of(source, mention), *syntax_features(prose, mention)]
            features += [f"earlier {earlier}", f"later {later}", f"repeats {step(counts[str(mention.value)])}"]
        described.append(list(dict.fromkeys(features)))
    return described


def _duration_features(source: Source) -> Iterator[list[str]]:
    for mention in candidates_of(source)["durations"]:
        value = str(mention.value)
        features = [f"w own {source.prose.words[mention.stop - 1]}", f"words {min(mention.stop - mention.first, 3)}"]
        if is_duration(value):
            features += [f"value {value}", f"unit {value[-1]}", f"days {step(days_in(value)[0])}"]
        else:
            features.append("unit D" if counts_working_days(value) else "blank")
        yield features


def _place_features(source: Source) -> Iterator[list[str]]:
    for mention in source.mentions("places"):
        has_company = len(source.mentions("places", source.prose.sentence_at(mention.first))) > 1
        yield [f"federation {is_federation(mention.value)} {has_company}"]


def _statement_features(source: Source) -> Iterator[list[str]]:
    """Which lengths of time and dates the sentence holds, and on which side of its cue."""
    prose = source.prose
    candidates = candidates_of(source)
    times = defaultdict(list)
    for date in candidates["dates"]:
        times[prose.sentence_at(date.first)].append((date.first, "date"))
    for duration in candidates["durations"]:
        times[prose.sentence_at(duration.first)].append((duration.first, str(duration.value)[-1]))
    for cue in candidates["statements"]:
        features = [f"w own {plain(prose.words[cue.first])}"]
        own = prose.concepts(cue.first, cue.first + 1)
        features += [f"own {concept}" for concept in own]
        for first, kind in times[prose.sentence_at(cue.first)] or [(cue.first, "nothing")]:
            features.append(f"holds {kind}")
            features.append(f"holds {kind} {first > cue.first} {abs(first - cue.first) < 14}")
            features += [f"holds {kind} after {concept}" for concept in prose.concepts(first - 4, first)]
            features += [f"holds {kind} with {concept}" for concept in own]
        yield features


_OWN_FEATURES: dict[RankerName, Callable[[Source], Iterable[list[str]]]] = {
    "dates": date_features,
    "durations": _duration_features,
    "places": _place_features,
    "amounts": amount_features,
    "statements": _statement_features,
}


def place_of(source: Source, mention: Mention) -> list[str]:
    prose = source.prose
    paragraph = source.paragraph_at(mention.first)
    words = prose.paragraph_around(mention.first)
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
        *[f"before {concept}" for concept in before],
        *[f"after {concept}" for concept in after],
        *[f"both {one} {other}" for one, other in combinations(sorted((before | after) & _TELLING), 2)],
        *[f"near {one} {other}" for one, other in combinations(near, 2)],
        *[f"title {concept}" for words in titles for concept in prose.concepts(words.start, words.stop)],
        *[f"opens {concept}" for concept in prose.concepts(sentence.start, sentence.start + 4)],
        *[f"above {concept}" for concept in prose.concepts(start - 30, start) & _TELLING],
        *[_word_in_title(word) for words in titles for word in prose.words[words.start : words.stop]],
        *map(word_before, prose.words[max(start, mention.first - 10) : mention.first]),
        *map(word_after, prose.words[mention.stop : min(end, mention.stop + 10)]),
        *[_word_around(word) for word in prose.words[start:end] if len(word) > 2],
    ]
