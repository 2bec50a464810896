"""The words that introduce a party after its name, and the terms that are defined among them."""

from collections.abc import Iterator
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit

LONGEST_TERM = 8  # words and marks
OPENING_WORDS = 3000  # in which a party that was found on the cover or at the signatures is looked for again
MOST_MENTIONS = 6
DOUBLE_QUOTE = '"'
DESCRIBING = frozenset({"organised", "seat", "represented", "affiliate", "called", "trade_name", "individual", "firm"})
_MOVING_ON = frozenset({"salutation", "other_side", "means", "signed"})


class Term(NamedTuple):
    words: range
    is_marked: bool  # as a definition: by "hereinafter", or by both brackets and quotation marks


def other_mentions(prose: Prose, name: range) -> Iterator[range]:
    """However they are spelt. One that is the start of a longer name is none."""
    key = name_key(prose.printed(name.start, name.stop))
    opening, first_word = prose.words[:OPENING_WORDS], prose.words[name.start]
    first = -1
    for _ in range(min(MOST_MENTIONS, opening.count(first_word))):
        first = opening.index(first_word, first + 1)
        if first == name.start:
            continue
        for stop in range(first + 1, min(len(prose.words), first + len(name) + 6)):
            so_far = name_key(prose.printed(first, stop))
            if so_far == key and not (len(name) == 1 and prose.is_capitalised(stop)):
                yield range(first, prose.past(stop, {"."}))
            if so_far == key or not key.startswith(so_far):
                break


def end_of_description(prose: Prose, name: range, stop: int) -> int:
    """Where the text goes on to another party, or to another sentence."""
    words, wording = prose.words, wording_of(prose)
    depth = 0
    is_represented = False
    for index in range(name.stop, stop):
        word = words[index]
        depth = _depth_after(word, depth)
        if depth or word == ")":
            continue
        concepts = prose.concepts(index, index + 1)
        is_represented |= "represented" in concepts
        if word in wording.between or (concepts & _MOVING_ON and "called" not in concepts):
            return index
        if wording.verbs.at(words, index) or (word == "." and _ends_introduction(prose, index)):
            return index
        if word in wording.joiners and _opens_name(prose, index + 1):
            is_after_mark = words[index - 1] in ",;)"
            may_be_inside = is_represented or (index > name.stop and prose.is_capitalised(index - 1))
            if is_after_mark or not may_be_inside:  # not "Trinidad and Tobago", nor a second signatory
                return index
        if _is_another_firm(prose, index, name):
            return index
    return stop


def _depth_after(word: str, depth: int) -> int:
    """In brackets."""
    if word == "(":
        return depth + 1
    return max(0, depth - 1) if word == ")" else depth


def _ends_introduction(prose: Prose, period: int) -> bool:
    following = period + 1
    if following >= len(prose.words) or prose.sentence_at(following).start != following:
        return False
    goes_on = not prose.words[following].isalpha() or prose.concepts(following, following + 3) & DESCRIBING
    return not goes_on and len(prose.words[period - 1]) > 4


def _opens_name(prose: Prose, index: int) -> bool:
    """A blank counts, and so does a bracket that follows one."""
    if prose.word(index) in wording_of(prose).possessives or "called" in prose.concepts(index, index + 2):
        return False
    index = prose.past(prose.past(index, {",", ":"}), prose.lexicon.articles)
    return index < len(prose.words) and (prose.is_capitalised(index) or prose.words[index][0] in "_([")


def _is_another_firm(prose: Prose, index: int, name: range) -> bool:
    """Not "a Delaware Corporation", and not a former or trade name."""
    if index - name.stop < 2 or not prose.is_capitalised(index) or not prose.gap_before(index):
        return False
    form = prose.lexicon.legal_forms.at(prose.words, index)
    if form is None:
        return False
    lead = range(max(name.stop, index - 7), index)
    before = prose.words[lead.start : index]
    is_state = form.stop - form.first == 1 and len(prose.words[index]) == 2  # "Denver, CO"
    if is_state or "/" in before or before[-1] == DOUBLE_QUOTE or not wording_of(prose).indefinite.isdisjoint(before):
        return False
    return not prose.concepts(lead.start, index) & (DESCRIBING - {"firm", "organised"})


def terms_in(prose: Prose, description: range) -> Iterator[Term]:
    """Each term that may be defined there."""
    words, wording = prose.words, wording_of(prose)
    called = [hit for hit in prose.hits(description.start, description.stop) if hit.meaning == "called"]
    depth = 0
    resume = description.start
    for index in description:
        word = words[index]
        depth = _depth_after(word, depth)
        if index < resume:
            continue
        is_called = bool(called) and any(0 <= index - hit.stop < 8 for hit in called)
        following = words[index + 1 : index + LONGEST_TERM + 4]
        if (word == DOUBLE_QUOTE or (word == "'" and prose.gap_before(index))) and word in following:
            resume = index + 2 + following.index(word)
            if "trade_name" not in prose.concepts(index - 6, index) or depth:
                yield Term(range(index + 1, resume - 1), is_marked=bool(depth) or is_called)
        elif word == "(" and DOUBLE_QUOTE not in following and ")" in following:
            closing = index + 1 + following.index(")")
            if "called" not in prose.concepts(index, closing):
                stop = next((at for at in range(index, closing) if words[at] == ";"), closing)
                yield Term(range(index + 1, stop), is_marked=False)
        elif cue := wording.acting_as.at(words, index):
            term = _capitalised_run(prose, prose.past(cue.stop, prose.lexicon.articles))
            if term and is_known_role(prose, term) and DOUBLE_QUOTE not in words[index : description.stop]:
                yield Term(term, is_marked=False)
        elif is_called and prose.is_capitalised(index) and _opens_called_term(prose, index, called):
            term = _capitalised_run(prose, index)
            resume = term.stop
            if DOUBLE_QUOTE not in following:
                yield Term(term, is_marked=True)


def _opens_called_term(prose: Prose, index: int, called: list[Hit]) -> bool:
    """It is the first word of weight after "hereinafter"."""
    cue = [hit for hit in called if hit.first <= index][-1]
    fillers = wording_of(prose).naming_fillers
    weighty = [at for at in range(cue.stop, index + 1) if len(prose.words[at]) > 2 and prose.words[at] not in fillers]
    return [at for at in weighty if prose.words[at] not in prose.lexicon.articles] == [index]


def _capitalised_run(prose: Prose, first: int) -> range:
    stop = first
    joiners = wording_of(prose).joiners
    while stop < len(prose.words):
        gap = prose.gap_before(stop)
        is_hyphen = prose.words[stop] == "-" and not gap
        is_parted = stop > first and ("\n" in gap or prose.words[stop] in joiners)
        if is_parted or not (is_hyphen or prose.is_capitalised(stop)):
            break
        stop += 1
    return range(first, stop)


def is_known_role(prose: Prose, term: range) -> bool:
    known = wording_of(prose).parties.at(prose.words, term.stop)
    return known is not None and known.meaning in ("roles", "party_phrases") and known.first == term.start
