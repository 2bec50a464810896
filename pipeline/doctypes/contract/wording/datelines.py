"""Where a contract says when it was signed: "Fait à Lyon, le ...", "Kiel, den ...", or "Date:" at a signature."""

from collections.abc import Iterator
from enum import IntEnum
from itertools import chain
from typing import NamedTuple

from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.prose import Mention, Prose, starts_line
from pagemill.pipeline.text.words import Hit
from pagemill.pipeline.types.page import Mark

# In words.
OPENING = 200
LONGEST_FORMULA = 50
SHORT_LINE = 14
LONGEST_PLACE = 8
SIGNATURE_REACH = 40
WITHIN_SIGNATURES = 150  # from one signer's dateline to the next

LEGIBLE = 0.8  # the OCR's confidence in a word; print is well above it
_AT_SIGNATURES = frozenset({"signs_for", "signed", "attests", "dated_at"})


class Kind(IntEnum):
    """The higher, the better it speaks for the whole contract."""

    BARE = 0  # a formula that shows no place for a date: "Done in two originals."
    LABEL = 1
    FORMULA = 2


class Dateline(NamedTuple):
    words: range
    kind: Kind
    date: Mention | None


@cached_per_source
def datelines_of(source: Source) -> list[Dateline]:
    """Those at the head and at the contract's own signatures. Later ones belong to annexes."""
    found = chain(_formulas(source), _dated_places(source), _undated_places(source), _labels(source))
    own: list[Dateline] = []
    for line in sorted(found, key=lambda line: line.words.start):
        if _is_template(source.prose, line) or (own and _repeats(line, own[-1])):
            continue
        if own and _closes(own[-1]) and line.words.start - own[-1].words.stop > WITHIN_SIGNATURES:
            break
        own.append(line)
    return own


def _closes(line: Dateline) -> bool:
    return line.words.start > OPENING and line.kind != Kind.BARE


def _repeats(line: Dateline, earlier: Dateline) -> bool:
    if line.date:
        return line.date == earlier.date
    return line.words.start in earlier.words


def _is_template(prose: Prose, line: Dateline) -> bool:
    """As in "Fait à [lieu], le XX/XX/XXXX". OCR makes stray brackets of handwriting, but seldom a pair."""
    words = set(prose.words[line.words.start : line.words.stop])
    return line.date is None and ({"[", "]"} <= words or "xxxx" in words)


# "Done at Geneva in two originals, on ..."


def _formulas(source: Source) -> Iterator[Dateline]:
    prose = source.prose
    for cue in source.hits_of("dated_at"):
        opens = prose.is_capitalised(cue.first) and _opens_phrase(prose, cue.first)
        around = source.sentence_concepts(cue.first)
        is_formula = opens or "attests" in around
        is_preamble = cue.first < OPENING and "this_agreement" in around  # "is made this ... day of ..."
        if not (is_formula or is_preamble):
            continue
        words = _formula_from(source, cue)
        if date := _first_date(source, words):
            if is_formula:  # a preamble's may be that of an agreement which it cites
                yield Dateline(range(cue.first, date.stop), Kind.FORMULA, date)
        elif _gaps(source, words):
            yield Dateline(words, Kind.FORMULA, None)
        elif opens:
            yield Dateline(words, Kind.BARE, None)


def _formula_from(source: Source, cue: Hit) -> range:
    """To the end of its sentence, and over the short lines below that go on with it."""
    prose = source.prose
    limit = min(cue.first + LONGEST_FORMULA, len(prose.words))
    stop = prose.sentence_at(cue.first).stop
    for hit in prose.hits(cue.stop, stop):
        if hit.meaning == "signs_for" and starts_line(prose, hit.first):
            return range(cue.first, min(hit.first, limit))
    while stop < limit and _goes_on(source, stop):
        stop = _line_stop(prose, stop)
    return range(cue.first, min(stop, limit))


def _goes_on(source: Source, first: int) -> bool:
    prose = source.prose
    line = range(first, _line_stop(prose, first))
    if len(line) > SHORT_LINE:
        return False
    if "attests" in prose.concepts(line.start, line.stop):
        return True
    opening = line[:2] if prose.is_capitalised(first) else line
    return bool(source.mentions("dates", opening)) or any(lead.first in opening for lead in _gaps(source, line))


def _first_date(source: Source, words: range) -> Mention | None:
    """Not the day on which it takes effect, as in "signed on ..., with effect from 1 May 2020"."""
    for date in source.mentions("dates", words):
        if "effective" not in source.prose.concepts(max(words.start, date.first - 5), date.first):
            return date
    return None


def _gaps(source: Source, words: range) -> list[Hit]:
    """Each "on" that is followed by nothing, or by what may be left of a date."""
    leads = [hit for hit in source.prose.hits(words.start, words.stop) if hit.meaning == "as_of"]
    return [lead for lead in leads if lead.stop >= words.stop or _may_be_of_date(source, lead.stop)]


def _may_be_of_date(source: Source, index: int) -> bool:
    word = source.prose.words[index]
    if word[0].isdigit() or word[0] in "_.…/" or word in source.prose.lexicon.months:
        return True
    evidence, *_ = source.evidence(range(index, index + 1))
    words = source.page(evidence.page).words
    is_illegible = words.confidence[words.touching(*evidence.offsets)].min() < LEGIBLE
    return bool(is_illegible) or is_handwritten(source, range(index, index + 1))


def is_handwritten(source: Source, words: range) -> bool:
    """True if any of them is."""
    for piece in source.evidence(words):
        on_page = source.page(piece.page).words
        if (on_page.marks[on_page.touching(*piece.offsets)] & Mark.HANDWRITTEN.value).any():
            return True
    return False


# "Kiel, den ..." and "En Madrid, a ..."


def _dated_places(source: Source) -> Iterator[Dateline]:
    prose = source.prose
    for date in source.mentions("dates"):
        leads = [hit.first for hit in prose.hits(date.first - 2, date.first) if hit.meaning == "as_of"]
        first = _place_before(source, min(leads, default=date.first))
        if first is None:
            continue
        stands_alone = _line_stop(prose, date.first) - date.stop <= SHORT_LINE
        has_preposition = len(prose.words[first]) <= 2  # "En Madrid, a ..." goes on as a sentence
        is_at_either_end = first < OPENING or len(prose.words) - first < WITHIN_SIGNATURES
        if (stands_alone or has_preposition) and (leads or is_at_either_end or _is_at_signature(source, first)):
            yield Dateline(range(first, date.stop), Kind.FORMULA, date)


def _undated_places(source: Source) -> Iterator[Dateline]:
    prose = source.prose
    for lead in source.hits_of("as_of"):
        first = _place_before(source, lead.first)
        if first is None:
            continue
        rest = range(lead.stop, _line_stop(prose, lead.stop - 1))
        if len(rest) > SHORT_LINE or source.mentions("dates", range(lead.stop, rest.stop + 1)):
            continue
        telling = [index for index in rest if len(prose.words[index]) > 4]
        if all(_may_be_of_date(source, index) for index in telling):
            yield Dateline(range(first, rest.stop), Kind.FORMULA, None)


def _place_before(source: Source, index: int) -> int | None:
    """Where a place's name starts, if it opens a line and a comma joins it to the word at `index`."""
    prose = source.prose
    if prose.word(index - 1) != "," or starts_line(prose, index):
        return None
    for first in range(index - 2, max(index - 2 - LONGEST_PLACE, -1), -1):
        word = prose.words[first]
        if prose.is_capitalised(first):
            follows_date = _date_before(source, first)  # two signers side by side
            if starts_line(prose, first) or follows_date:
                return first
        elif len(word) > 3 or word in ".:;()" or word[1:].isdecimal():
            break  # only small words join the parts of a name: "Frankfurt am Main"
    return None


# "Date: ..." and "Ort, Datum"


def _labels(source: Source) -> Iterator[Dateline]:
    prose = source.prose
    for label in source.hits_of("date_label"):
        first = prose.past(label.stop, {":"})
        is_label = starts_line(prose, label.first) and (first > label.stop or starts_line(prose, first))
        speaks_for_itself = label.stop - label.first > 1  # "Date signed", "Ort, Datum"
        if not is_label or not (speaks_for_itself or _is_at_signature(source, label.first)):
            continue
        words = range(label.first, _line_stop(prose, first - 1))
        beside = _first_date(source, range(first, min(words.stop + 1, first + LONGEST_PLACE)))
        yield Dateline(words[:SHORT_LINE], Kind.LABEL, beside or _date_before(source, label.first))


def _is_at_signature(source: Source, index: int) -> bool:
    prose = source.prose
    if source.paragraph_at(index).kind == "signature":
        return True
    near = prose.hits(index - SIGNATURE_REACH, index + SIGNATURE_REACH)
    return any(hit.meaning in _AT_SIGNATURES and not prose.text[prose.starts[hit.first]].islower() for hit in near)


def _date_before(source: Source, index: int) -> Mention | None:
    return _dates_by_stop(source).get(index)


@cached_per_source
def _dates_by_stop(source: Source) -> dict[int, Mention]:
    return {date.stop: date for date in reversed(source.mentions("dates"))}


def _opens_phrase(prose: Prose, index: int) -> bool:
    """OCR often puts a speck or an initial from the margin before a line."""
    is_after_speck = len(prose.word(index - 1)) <= 2 and starts_line(prose, index - 1)
    return starts_line(prose, index) or prose.word(index - 1) == "." or is_after_speck


def _line_stop(prose: Prose, index: int) -> int:
    stop = index + 1
    while not starts_line(prose, stop):
        stop += 1
    return stop
