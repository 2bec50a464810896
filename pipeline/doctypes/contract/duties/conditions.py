"""The condition of a statement. One that may belong to another clause of the sentence is left out."""

from collections.abc import Sequence
from itertools import pairwise

from pagemill.pipeline.doctypes.contract.duties.statements import Statement
from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit

_BEFORE_CONDITION = frozenset(",;:.)-*•")


def leading_condition(
    prose: Prose, sentence: range, statement: Statement, earlier: Sequence[Statement]
) -> range | None:
    """As in "If the goods are late, Supplier shall"."""
    words, wording = prose.words, wording_of(prose)
    stop = statement.opening
    if statement.shares_subject or stop - sentence.start < 2:
        return None
    if (opener := wording.clause_openers.at(words, stop)) and words[opener.first - 1] == ",":
        stop = opener.first
    if words[stop - 1] != ",":
        return None
    start = max([sentence.start, *(other.act for other in earlier if other.subject)])
    start = next((index + 1 for index in range(stop - 1, start, -1) if words[index] == ";"), start)
    for hit in wording.conditions.among(words, range(start, stop)):
        if hit.meaning != "no_condition" and _opens_a_phrase(prose, hit, sentence):
            comma = words.index(",", hit.first)
            has_main_clause = any(other.verb.first > comma and other.verb.meaning == "must" for other in earlier)
            return None if has_main_clause else range(hit.first, stop - 1)
    return None


def inner_condition(prose: Prose, statement: Statement) -> range | None:
    """As in "Supplier shall, if asked, deliver"."""
    words = prose.words
    commas = [index for index in range(statement.opening, statement.act) if words[index] == ","]
    for opening, closing in pairwise(commas):
        hit = wording_of(prose).conditions.at(words, opening + 1)
        if hit and hit.meaning != "no_condition":
            return range(hit.first, closing)
    return None


def trailing_condition(prose: Prose, act: range, end: int) -> range | None:
    """As in "shall repair the goods if they fail". `act` ends before any subordinate clause."""
    hit = wording_of(prose).conditions.at(prose.words, act.stop)
    words = prose.words
    if hit is None or hit.meaning != "condition":
        return None
    if any(other.meaning == "no_condition" for other in wording_of(prose).conditions.among(words, act[-3:])):
        return None  # "even if"
    inside = words[act.start : act.stop]
    if inside.count("(") > inside.count(")"):
        return None
    joiners = wording_of(prose).joiners
    opens_another_clause = words[prose.past(hit.first - 1, {","}, -1)] in joiners or words[hit.first - 1] == "."
    if opens_another_clause or any(mark == "," and word in joiners for mark, word in pairwise(inside)):
        return None
    stop = next((index for index in range(hit.stop, end) if words[index] == ";"), end)
    return range(hit.first, prose.past(stop - 1, ".:,", -1) + 1)


def main_part(prose: Prose, clause: range) -> range:
    """Up to the first subordinate clause, condition or semicolon."""
    words, wording = prose.words, wording_of(prose)
    ends = wording.clause_ends.intersection(words[clause.start : clause.stop])
    stop = min((words.index(end, clause.start) for end in ends), default=clause.stop)
    hits = wording.conditions.among(words, range(clause.start, min(stop + 1, clause.stop)))
    return range(clause.start, next((hit.first for hit in hits if hit.meaning == "condition"), stop))


def _opens_a_phrase(prose: Prose, hit: Hit, sentence: range) -> bool:
    before = prose.word(hit.first - 1)
    if hit.first == sentence.start or before in _BEFORE_CONDITION or before[0].isdigit():
        return hit.meaning == "condition" or before != "," or not prose.lexicon.main.verb_second
    return bool(wording_of(prose).clause_openers.at(prose.words, hit.first))
