"""Each verb of duty or right, with its subject, and with what a negation makes of it."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.duties.predicates import LONGEST_ASIDE, Predicate, Predicates
from pagemill.pipeline.doctypes.contract.duties.subjects import Party, Subjects
from pagemill.pipeline.doctypes.contract.duties.wording import ENDING_VERBS, wording_of
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit


class Force(Enum):
    DUTY = auto()
    PROHIBITION = auto()
    RIGHT = auto()
    NONE = auto()  # a definition, a state, or freedom from a duty


class Statement(NamedTuple):
    verb: Hit
    force: Force
    subject: Party | None
    opening: int  # of its clause
    first: int  # of the words that say what is done, with any negation
    act: int  # the first word after the verb and its adverbs
    is_negated: bool = False
    shares_subject: bool = False  # "... and shall pay"


class Sentence(NamedTuple):
    words: range
    statements: list[Statement]
    ending_verbs: list[Hit]  # "terminate"


class _Head(NamedTuple):
    """The subject and the finite verb, in either order."""

    subject: Party | None
    opening: int
    first: int
    stop: int
    negation: int | None
    is_shared: bool = False


# What each mood comes to: as it stands, with the verb denied, and with the act denied.
_FORCES = {
    "must": (Force.DUTY, Force.PROHIBITION, Force.PROHIBITION),
    "bound": (Force.DUTY, Force.NONE, Force.PROHIBITION),
    "promises": (Force.DUTY, Force.NONE, Force.PROHIBITION),
    "forbidden": (Force.PROHIBITION, Force.NONE, Force.NONE),
    "may": (Force.RIGHT, Force.PROHIBITION, Force.NONE),
    "entitled": (Force.RIGHT, Force.NONE, Force.NONE),
}


def statements_of(prose: Prose, subjects: Subjects, verbs: Sequence[Hit]) -> list[Sentence]:
    parser = _Parser(prose, subjects)
    by_sentence = groupby(verbs, key=lambda verb: prose.sentence_at(verb.first))
    return [parser.sentence(words, list(own)) for words, own in by_sentence]


def _force(predicate: Predicate, is_negated: bool) -> Force:
    if predicate.mood not in _FORCES:
        return Force.NONE
    plain, verb_denied, act_denied = _FORCES[predicate.mood]
    if is_negated:
        return Force.NONE if predicate.denies_act else verb_denied
    return act_denied if predicate.denies_act else plain


class _Parser:
    def __init__(self, prose: Prose, subjects: Subjects) -> None:
        self._prose = prose
        self._words = prose.words
        self._subjects = subjects
        self._predicates = Predicates(prose)
        self._wording = wording_of(prose)

    def sentence(self, words: range, verbs: Sequence[Hit]) -> Sentence:
        sentence = Sentence(words, [], [verb for verb in verbs if verb.meaning in ENDING_VERBS])
        found = sentence.statements
        for verb in verbs:
            is_in_last = bool(found) and verb.first < found[-1].act  # in its aside, or a part of its verb
            if not is_in_last and verb.meaning not in ENDING_VERBS:
                found.append(self._statement(verb, sentence))
        return sentence

    def _statement(self, verb: Hit, sentence: Sentence) -> Statement:
        head = self._head(verb, sentence.words, sentence.statements)
        if head.subject is None and not sentence.ending_verbs:  # most verbs, so they are spared the rest
            return Statement(verb, Force.NONE, None, head.opening, head.first, verb.stop)
        is_verb_second = self._wording.is_verb_second(self._words[verb.first])
        read = self._predicates.closing if is_verb_second else self._predicates.following
        predicate = read(verb.meaning, range(head.stop, sentence.words.stop))
        is_negated = head.negation is not None or predicate.denies_verb
        force = _force(predicate, is_negated)
        if head.negation is not None and self._predicates.is_restriction(head.negation, sentence.words):
            force = Force.NONE
        return Statement(verb, force, head.subject, head.opening, head.first, predicate.act, is_negated, head.is_shared)

    def _head(self, verb: Hit, sentence: range, earlier: Sequence[Statement]) -> _Head:
        lead, negation = self._lead(verb, sentence)
        first = verb.first if negation is None else negation
        if subject := self._subject_before(lead, sentence, earlier):
            opening = subject.opening
            if never := self._never_before(opening):
                negation = first = never.first
            elif subject.is_negative:
                negation = first = opening
            return _Head(self._resolved(subject, verb, sentence, earlier), opening, first, verb.stop, negation)
        is_verb_second = self._wording.is_verb_second(self._words[verb.first])
        if (negation is not None or is_verb_second) and (subject := self._subject_after(verb, sentence)):
            if is_verb_second:  # its object may stand before the verb
                first = self._start_of_part(verb.first, sentence)
            if subject.is_negative:
                negation = subject.opening
            return _Head(self._resolved(subject, verb, sentence, earlier), lead, first, subject.closing, negation)
        if earlier and self._is_joined(lead):
            return _Head(self._shared_subject(earlier[-1], lead), lead, first, verb.stop, negation, is_shared=True)
        return _Head(None, lead, first, verb.stop, negation)

    def _resolved(self, subject: Party, verb: Hit, sentence: range, earlier: Sequence[Statement]) -> Party | None:
        if subject.is_pronoun:
            return self._antecedent(sentence, earlier)
        if self._words[subject.first] not in self._wording.addressee:
            return subject
        # German "Sie" is "you" only with a capital and a plural verb.
        is_plural = self._wording.verb_endings.at(self._words, verb.first)
        return subject if is_plural and self._prose.is_capitalised(subject.first) else None

    def _lead(self, verb: Hit, sentence: range) -> tuple[int, int | None]:
        """Where the adverbs before the verb start, and the negation among them."""
        lead, negation = verb.first, None
        while lead > sentence.start and (hit := self._wording.before_verb.at(self._words, lead)):
            if hit.first < sentence.start or self._subjects.ending_at(lead):  # "Parte A"
                break
            lead = hit.first
            if hit.meaning != "adverbs":
                negation = lead
        return lead, negation

    def _subject_before(self, index: int, sentence: range, earlier: Sequence[Statement]) -> Party | None:
        if index <= sentence.start:
            return None
        last = self._words[index - 1]
        if last not in ",)":
            return self._subjects.before(index, sentence, bool(earlier))
        if subject := self._subject_before_aside(index, sentence, earlier):
            return subject
        named = self._subjects.before(index - 1, sentence, follows_a_clause=False) if last == "," else None
        is_stray_comma = named is not None and self._words[named.opening - 1] not in {",", *self._wording.joiners}
        return named if is_stray_comma else None

    def _subject_before_aside(self, index: int, sentence: range, earlier: Sequence[Statement]) -> Party | None:
        """As in "Supplier, at its own cost, shall"."""
        mark = "," if self._words[index - 1] == "," else "("
        reach = max(sentence.start, index - LONGEST_ASIDE, earlier[-1].act if earlier else 0)
        for start in range(index - 3, reach, -1):
            if self._words[start] == mark:
                subject = self._subjects.before(start, sentence, bool(earlier))
                is_in_list = mark == "," and self._words[start + 1] in self._wording.joiners
                return None if is_in_list else subject
        return None

    def _subject_after(self, verb: Hit, sentence: range) -> Party | None:
        """As in "In no event shall Supplier" and "Die Kosten trägt der Kunde"."""
        if self._is_joined(verb.first) and not self._wording.never.at(self._words, verb.first):
            return None
        lead = self._words[sentence.start : verb.first]
        if not any(len(word) > 1 and word.isalpha() for word in lead):
            return None  # a verb that opens its sentence opens a condition
        party = self._subjects.starting_at(verb.stop)
        if party is None or party.opening != verb.stop or party.closing >= sentence.stop:
            return None
        return None if self._words[party.closing] in "-'" else party

    def _is_joined(self, lead: int) -> bool:
        words = self._words
        if words[lead - 3 : lead : 2] == ["(", ")"]:
            lead -= 3
        return words[lead - 1] in self._wording.joiners

    def _shared_subject(self, last: Statement, lead: int) -> Party | None:
        """That of the verb before, unless a clause with another subject may stand between the two."""
        if last.subject is None or last.subject.is_negative:
            return None
        between = self._words[last.act : lead]
        if last.verb.meaning == "affirms" and not self._wording.subordinators.isdisjoint(between):
            return None
        return last.subject

    def _antecedent(self, sentence: range, earlier: Sequence[Statement]) -> Party | None:
        """As in "Buyer agrees that it will" and "If Buyer is late, it shall"."""
        if earlier and (last := earlier[-1].subject):
            return None if last.is_negative else last
        for hit in self._wording.conditions.among(self._words, sentence[:5]):
            party = self._subjects.starting_at(self._prose.past(hit.stop, self._wording.subordinators))
            if party and not (party.is_pronoun or party.is_negative) and self._prose.word(party.closing) != "'":
                return party
        return None

    def _never_before(self, opening: int) -> Hit | None:
        return self._wording.never.at(self._words, self._prose.past(opening - 1, {","}, -1) + 1)

    def _start_of_part(self, index: int, sentence: range) -> int:
        """The first proper word of the sentence, or after its last semicolon."""
        words = self._words
        first = next((at + 1 for at in range(index - 1, sentence.start, -1) if words[at] == ";"), sentence.start)
        return next((at for at in range(first, index) if words[at].isalpha() and words[at + 1] != ")"), index)
