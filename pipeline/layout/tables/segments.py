"""Cut and join a table's segments, so that none holds the text of two cells."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from pagemill.pipeline.layout.patterns import LEADER, LEADING_SIGN, is_figure
from pagemill.pipeline.layout.rows import Segment, merged
from pagemill.pipeline.layout.ruling import Parallels

# In font sizes.
FURTHEST_BULLET = 3  # from its text
RULE_SLACK = 0.3  # a scanned word's ends are not exact


def cell_segments(segments: list[Segment], verticals: Parallels) -> list[Segment]:
    """The segments of one line, parted at rules and after dot leaders, with each sign beside what it belongs to."""
    result: list[Segment] = []
    for whole in segments:
        for segment in _parts(whole, verticals):
            if result and _belong_together(result[-1], segment, verticals):
                result[-1] = merged(result[-1], segment)
            else:
                result.append(segment)
    return [_without_leader(segment) for segment in result]


def _parts(segment: Segment, verticals: Parallels) -> list[Segment]:
    if len(segment.words) == 1:
        return [segment]
    return cut(segment, {*_words_after_rules(segment, verticals), *_words_after_leaders(segment)})


def cut(segment: Segment, before_words: Iterable[int]) -> list[Segment]:
    parts = []
    for word in sorted(before_words, reverse=True):
        if 0 < word < len(segment.words):
            segment, rest = segment.split(word, segment.word_rights[word - 1], segment.word_lefts[word])
            parts.append(rest)
    return [segment, *reversed(parts)]


def spaces_in(segment: Segment) -> list[float]:
    return [right - left for left, right in _gaps(segment)]


def _gaps(segment: Segment) -> Iterator[tuple[float, float]]:
    return zip(segment.word_rights[:-1], segment.word_lefts[1:], strict=True)


def _words_after_rules(segment: Segment, verticals: Parallels) -> Iterator[int]:
    for rule in verticals.crossing(segment.middle, segment.left, segment.right):
        slack = RULE_SLACK * segment.size
        for word, (left, right) in enumerate(_gaps(segment), 1):
            if left - slack < rule.level < right + slack:
                yield word
                break


def _words_after_leaders(segment: Segment) -> Iterator[int]:
    for leader in LEADER.finditer(segment.text):
        yield segment.text.count(" ", 0, leader.end()) + 1


def _belong_together(before: Segment, after: Segment, verticals: Parallels) -> bool:
    sign = LEADING_SIGN.fullmatch(before.text)
    if not (sign or LEADER.fullmatch(after.text)) or verticals.crossing(after.middle, before.left, after.left):
        return False
    if not sign:
        return True
    return is_figure(after.text) if sign["currency"] else after.left - before.right < FURTHEST_BULLET * after.size


def _without_leader(segment: Segment) -> Segment:
    """It keeps the dots as words, but they no longer count in its width."""
    leader = LEADER.search(segment.text)
    if not leader or leader.end() < len(segment.text):
        return segment
    last_word = segment.text[: leader.start()].rstrip().count(" ")
    return replace(segment, right=segment.word_rights[last_word])
