"""Who may end the contract, on what grounds, and with how much notice."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.duties.conditions import main_part
from pagemill.pipeline.doctypes.contract.duties.grants import Grants
from pagemill.pipeline.doctypes.contract.duties.lists import end_of_list
from pagemill.pipeline.doctypes.contract.duties.statements import Sentence, Statement
from pagemill.pipeline.doctypes.contract.duties.subjects import Party, Subjects
from pagemill.pipeline.doctypes.contract.duties.times import Times
from pagemill.pipeline.doctypes.contract.duties.wording import GROUNDS, wording_of
from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit, Phrasebook
from pagemill.pipeline.types.record import Field

AGENT_REACH = 20  # words from "terminated" to "by"


class _Agent(NamedTuple):
    first: int
    party: Party | None  # none for mutual consent


class _Right(NamedTuple):
    who: Party | None
    passages: list[range]  # what speaks of this right and of no other


def termination_of(source: Source, subjects: Subjects, times: Times, sentences: Sequence[Sentence]) -> Field:
    reader = _Reader(source.prose, subjects, times)
    items = []
    for sentence in sentences:
        if not sentence.ending_verbs:
            continue
        for right in reader.rights(sentence):
            quoted = range(sentence.words.start, max(sentence.words.stop, right.passages[-1].stop))
            items.append((reader.described(right), source.evidence(quoted)))
    return listed(items)


class _Reader:
    def __init__(self, prose: Prose, subjects: Subjects, times: Times) -> None:
        self._prose = prose
        self._words = prose.words
        self._wording = wording_of(prose)
        self._subjects = subjects
        self._times = times
        self._grants = Grants(prose, subjects, times)

    def rights(self, sentence: Sentence) -> Iterator[_Right]:
        grants = list(self._grants.in_sentence(sentence))
        if not grants:
            return
        starts = [self._start(sentence, grant.statement) for grant in grants]
        ends = [*starts[1:], end_of_list(self._prose, sentence.words)]
        for (statement, verb), start, end in zip(grants, starts, ends, strict=True):
            if end < verb.stop:  # two rights in one clause
                end = ends[-1]
            scope = range(start, self._before_proviso(verb, end))
            if verb.meaning == "terminated":
                yield from self._passive_rights(statement, verb, scope)
            elif not self._is_mutual(statement, scope):
                yield _Right(statement.subject, [scope])

    def described(self, right: _Right) -> dict[str, JsonValue]:
        notices = [time.value for passage in right.passages for time in self._times.notices(passage)]
        grounds = self._grounds(right, has_notice=bool(notices))
        # A notice may hold for only one of the ways out.
        is_mixed = (len(grounds) > 1 and "convenience" in grounds) or self._found(self._wording.at_once, right)
        is_plain = bool(notices) and all(notice == notices[0] for notice in notices) and not is_mixed
        return {
            "who": self._subjects.printed(right.who) if right.who else None,
            "grounds": list(grounds),
            "notice": notices[0] if is_plain else None,
        }

    def _grounds(self, right: _Right, has_notice: bool) -> list[str]:
        """A right at any time, or on notice, is for convenience when nothing else is asked."""
        wording = self._wording
        named = self._found(wording.grounds, right)
        grounds = [ground for ground in GROUNDS if ground in named]
        if grounds or not (has_notice or "freely" in named):
            return grounds
        opens_with_condition = wording.conditions.among(self._words, right.passages[0][:4])
        has_condition = "condition" in self._found(wording.conditions, right) or self._found(wording.referring, right)
        return [] if opens_with_condition or has_condition else ["convenience"]

    def _found(self, cues: Phrasebook, right: _Right) -> set[str]:
        return {hit.meaning for passage in right.passages for hit in cues.among(self._words, passage)}

    def _is_mutual(self, statement: Statement, scope: range) -> bool:
        """Ending it by consent is nobody's right."""
        clause = main_part(self._prose, range(statement.verb.stop, scope.stop))
        leads_into_list = ":" in self._words[clause.start : clause.stop]
        return not leads_into_list and bool(self._wording.mutually.among(self._words, clause))

    def _passive_rights(self, statement: Statement, verb: Hit, scope: range) -> Iterator[_Right]:
        """One for each "by": "may be terminated (a) by Buyer on notice, or (b) by either party for breach"."""
        agents = list(self._agents(statement, verb, scope))
        if not agents:
            if not self._is_mutual(statement, scope):
                yield _Right(None, [scope])
            return
        starts = [agent.first for agent in agents]
        lead_in = range(scope.start, starts[0])
        for agent, (start, stop) in zip(agents, pairwise([*starts, scope.stop]), strict=True):
            if agent.party:
                yield _Right(agent.party, [lead_in, range(start, stop)])

    def _agents(self, statement: Statement, verb: Hit, scope: range) -> Iterator[_Agent]:
        words, wording = self._words, self._wording
        is_first = True
        for hit in wording.agents.among(words, range(statement.verb.stop, scope.stop)):
            lead = range(verb.stop, hit.first)
            opens_item = words[hit.first - 1] in ":;)." or words[hit.first - 1] in wording.joiners
            is_in_main_clause = is_first and len(lead) < AGENT_REACH and not wording.has_condition(words, lead)
            if not (opens_item or is_in_main_clause):
                continue
            party = self._subjects.starting_at(hit.stop)
            if party or wording.mutually.among(words, range(hit.stop, hit.stop + 3)):
                is_first = False
                yield _Agent(hit.first, party)

    def _start(self, sentence: Sentence, statement: Statement) -> int:
        """After the main clause before it, if there is one."""
        words, wording = self._words, self._wording
        first_verb = sentence.statements[0].verb.first
        if first_verb == statement.verb.first:
            return sentence.words.start
        for index in range(statement.opening - 1, first_verb, -1):
            ends_clause = words[index] == ";" and ":" not in words[sentence.words.start : index]
            if ends_clause or words[index] in wording.provisos:
                return index
        is_joined = words[statement.opening - 1] in wording.joiners
        shares_condition = wording.conditions.among(words, range(sentence.words.start, first_verb))
        return statement.opening if is_joined and not shares_condition else sentence.words.start

    def _before_proviso(self, verb: Hit, end: int) -> int:
        """A proviso in a list belongs to its item."""
        for index in range(verb.stop, end - 1):
            if self._words[index] == ":":
                break
            if self._words[index] == ";" and self._words[index + 1] in self._wording.provisos:
                return index
        return end
