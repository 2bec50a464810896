"""Which statements grant a right to end this contract, and not an order, a licence or an account."""

from collections.abc import Iterator
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.duties.statements import Force, Sentence, Statement
from pagemill.pipeline.doctypes.contract.duties.subjects import Subjects
from pagemill.pipeline.doctypes.contract.duties.times import Times
from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit

VERB_REACH = 90  # words from "may" to "terminate"
LONGEST_ASIDE = 20  # between "terminate" and its object
LONGEST_TITLE = 5  # "this Master Supply Agreement"


class Grant(NamedTuple):
    statement: Statement
    verb: Hit  # its "terminate"


class Grants:
    def __init__(self, prose: Prose, subjects: Subjects, times: Times) -> None:
        self._prose = prose
        self._words = prose.words
        self._wording = wording_of(prose)
        self._subjects = subjects
        self._times = times

    def in_sentence(self, sentence: Sentence) -> Iterator[Grant]:
        for place, statement in enumerate(sentence.statements):
            later = [other.verb.first for other in sentence.statements[place + 1 :] if other.subject]
            reach = range(statement.verb.stop, min([statement.act + VERB_REACH, *later]))
            verbs = (verb for verb in sentence.ending_verbs if verb.first in reach)
            if verb := next((verb for verb in verbs if self._grants(sentence.words, statement, verb)), None):
                yield Grant(statement, verb)

    def _grants(self, sentence: range, statement: Statement, verb: Hit) -> bool:
        if verb.meaning == "terminated":
            is_allowed = statement.verb.meaning in ("may", "entitled") and not statement.is_negated
            return is_allowed and self._is_passive_of_contract(sentence, statement, verb)
        if statement.force is not Force.RIGHT:
            return False
        return self._is_done_by_subject(sentence, statement, verb) and self._has_contract_as_object(statement, verb)

    def _is_done_by_subject(self, sentence: range, statement: Statement, verb: Hit) -> bool:
        """Not in "if Buyer may terminate", "neither of them may terminate" or "may ask Seller to terminate"."""
        if statement.subject is None:
            lead = self._subjects.phrase_before(statement.verb.first, sentence)
            if self._is_subordinate(lead) or self._subjects.is_negative(lead):
                return False
        between = range(statement.act, verb.first)
        if self._is_verb_second(statement):
            return ";" not in self._words[between.start : between.stop]
        phrase = self._subjects.phrase_before(verb.first, between)
        is_joined = self._words[verb.first - 1] in self._wording.joiners
        is_asked_of_another = len(phrase) > 2 and not is_joined and self._subjects.ending_at(verb.first - 1)
        return not (self._is_subordinate(phrase) or (is_asked_of_another and len(phrase) < 6))

    def _has_contract_as_object(self, statement: Statement, verb: Hit) -> bool:
        """A party that terminates with no object, as in "may terminate on notice", ends the contract too."""
        words, wording = self._words, self._wording
        if verb.meaning == "terminate_it":
            return True
        if self._is_verb_second(statement):
            clause = range(min(statement.first, statement.opening), verb.first)
            return bool(wording.contract.among(words, clause)) or self._closes_without_object(statement, verb)
        index = verb.stop
        if self._prose.word(index) == "," and "," in words[index + 1 : index + LONGEST_ASIDE]:
            index = words.index(",", index + 1) + 1
        return self._names_contract(index) or bool(statement.subject and wording.no_object.at(words, verb.stop))

    def _closes_without_object(self, statement: Statement, verb: Hit) -> bool:
        clause = range(statement.first, verb.first)
        has_object = not self._wording.object_marks.isdisjoint(self._words[statement.act : verb.first])
        if statement.subject is None or has_object:
            return False
        return bool(self._wording.grounds.among(self._words, clause) or self._times.notices(clause))

    def _is_passive_of_contract(self, sentence: range, statement: Statement, verb: Hit) -> bool:
        words, wording = self._words, self._wording
        lead = self._subjects.phrase_before(statement.opening, sentence)
        if len(lead) < 2 or words[lead.stop - 1] in wording.joiners:  # "... runs for a year, and may be terminated"
            lead = range(sentence.start, statement.opening)
        elif self._is_subordinate(lead) and not wording.clause_openers.at(words, lead.start + 1):
            return False
        named = [index for index in lead if words[index].isalpha()]
        pronoun = self._subjects.ending_at(lead.stop) if len(named) == 1 else None
        if pronoun and (pronoun.is_pronoun or words[pronoun.first] in wording.addressee):
            return True
        if self._is_verb_second(statement):
            return bool(wording.contract.among(words, range(lead.start, verb.first)))
        if verb.first - statement.act > 3 or self._subjects.is_negative(lead):
            return False
        return any(self._names_contract(index) for index in lead if self._may_open_subject(index, lead))

    def _may_open_subject(self, index: int, lead: range) -> bool:
        before = self._prose.word(index - 1)
        if index == lead.start or not before.isalpha() or before in self._wording.joiners:
            return True
        return self._wording.clause_openers.at(self._words, index) is not None

    def _names_contract(self, index: int) -> bool:
        """As in "the Agreement" and "this Supply Agreement"."""
        words, wording = self._words, self._wording
        start = wording.before_contract.past(words, index)
        reach = LONGEST_TITLE if "this" in self._prose.concepts(index, start) else 1
        return bool(wording.contract.among(words, range(start, start + reach)))

    def _is_subordinate(self, phrase: range) -> bool:
        has_subordinator = not self._wording.clause_ends.isdisjoint(self._words[phrase.start : phrase.stop])
        return has_subordinator or self._wording.has_condition(self._words, phrase)

    def _is_verb_second(self, statement: Statement) -> bool:
        return self._wording.is_verb_second(self._words[statement.verb.first])
