"""Who must do what, and who may end the contract. Both are found by their wording, sentence by sentence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter

from pydantic import JsonValue

from pagemill.pipeline.extraction.source import Source, listed
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, Phrasebook
from pagemill.pipeline.types.record import Field

_GROUNDS = {"breach": "breach", "insolvency": "insolvency", "freely": "convenience"}


class Duties:
    def __init__(self, source: Source, party_names: Sequence[str]) -> None:
        self._source = source
        self._prose = source.prose
        self._parties = Phrasebook((name, name) for name in party_names if "*" not in name)
        self._times_by_sentence: dict[range, list[Mention]] = defaultdict(list)
        for mention in sorted(source.mentions("durations") + source.mentions("dates"), key=attrgetter("first")):
            if len(mention.readings) == 1:
                self._times_by_sentence[self._prose.sentence_at(mention.first)].append(mention)

    def obligations(self) -> Field:
        items = []
        for sentence, verb in self._sentences_with("must"):
            who = self._subject(sentence, verb)
            if not who:
                continue
            obligation = {
                "who": who,
                "what": self._prose.printed(verb.first, sentence.stop),
                "by_when": self._time(sentence, {"within", "at_least", "before"}),
                "condition": _condition(self._prose, sentence),
            }
            items.append((obligation, self._source.evidence(sentence)))
        return listed(items)

    def termination(self) -> Field:
        items = []
        for sentence, verb in self._sentences_with("may"):
            concepts = self._prose.concepts(sentence.start, sentence.stop)
            if "terminate" in concepts and concepts & {"this_agreement", "agreement"}:
                grounds: JsonValue = [name for concept, name in _GROUNDS.items() if concept in concepts]
                notice = self._time(sentence, {"notice"}) if "notice" in concepts else None
                right = {"who": self._subject(sentence, verb), "grounds": grounds, "notice": notice}
                items.append((right, self._source.evidence(sentence)))
        return listed(items)

    def _sentences_with(self, concept: str) -> Iterator[tuple[range, Hit]]:
        done = 0
        for hit in self._source.hits_of(concept):
            if hit.first >= done:
                sentence = self._prose.sentence_at(hit.first)
                done = sentence.stop
                yield sentence, hit

    def _subject(self, sentence: range, verb: Hit) -> JsonValue:
        """The party that stands right before the verb."""
        prose, first = self._prose, max(sentence.start, verb.first - 12)
        general = [hit for hit in prose.hits(first, verb.first) if hit.meaning == "any_party"]
        for hit in [*self._parties.longest(prose.words, first, verb.first), *general]:
            before = hit.first - 1
            if prose.word(before) in prose.lexicon.articles:
                before -= 1
            is_object = prose.word(before) in prose.lexicon.name_joiners
            if 0 <= verb.first - hit.stop <= 1 and not is_object:
                return prose.printed(hit.first, hit.stop)
        return None

    def _time(self, sentence: range, cues: set[str]) -> JsonValue:
        reach_after = 10 if "notice" in cues else 0  # "thirty days' written notice"
        for time in self._times_by_sentence[sentence]:
            if cues & self._prose.concepts(time.first - 6, time.first + reach_after):
                return time.value
        return None


def _condition(prose: Prose, sentence: range) -> str | None:
    for hit in prose.hits(sentence.start, sentence.stop):
        if hit.meaning == "condition":
            ends = (index for index in range(hit.stop + 2, sentence.stop) if prose.words[index] in ",;.")
            return prose.printed(hit.first, next(ends, sentence.stop))
    return None
