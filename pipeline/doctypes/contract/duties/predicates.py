"""What follows a verb, and may turn its sense: "shall not", "shall have the right", "ist ... nicht berechtigt"."""

from collections.abc import Iterator
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.duties.wording import wording_of
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit

LONGEST_ASIDE = 30  # words
NEGATION_REACH = 14  # from "ne" to "pas" or "que", and past an adverbial
_MODALS = ("must", "may", "entitled")  # a "not" after one denies it; after any other verb, it denies the act
_DENIALS = ("negation", "never")


class Predicate(NamedTuple):
    mood: str  # the key that a language file lists such a verb under
    act: int  # the first word that says what is done
    denies_verb: bool = False  # "is not obliged to"
    denies_act: bool = False  # "is obliged not to"


class Predicates:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self._words = prose.words
        self._wording = wording_of(prose)

    def following(self, mood: str, rest: range) -> Predicate:
        """Reads on past adverbs, asides and negations."""
        words, wording = self._words, self._wording
        index = rest.start
        is_modal = mood in _MODALS
        is_denied = False
        while index < rest.stop:
            if aside := self._aside(index, rest):
                is_denied |= any(hit.meaning == "never" for hit in wording.negations.among(words, aside))
                index = aside.stop
                continue
            hit = wording.after_verb.at(words, index)
            if hit is None and words[index] in wording.prepositions:
                hit = self._negation_after_adverbial(range(index, rest.stop))
            if hit is None or hit.meaning == "no_negation":
                break
            if hit.meaning == "no_act":
                return Predicate(hit.meaning, index, denies_verb=is_denied)
            if hit.meaning.startswith("then_"):
                inner = wording.negations.at(words, hit.stop)
                denies_act = inner is not None and inner.meaning in _DENIALS
                return Predicate(hit.meaning.removeprefix("then_"), hit.stop, is_denied, denies_act)
            if hit.meaning == "leading_negation":  # "peut ne pas"
                return Predicate(mood, hit.stop, denies_act=not self.is_restriction(hit.first, rest))
            is_denied |= hit.meaning in _DENIALS
            index = hit.stop
        return Predicate(mood, index, denies_verb=is_denied and is_modal, denies_act=is_denied and not is_modal)

    def closing(self, mood: str, rest: range) -> Predicate:
        """For German, whose negation and further verbs may stand anywhere up to the end of the clause."""
        if mood == "promises":
            return Predicate(mood, rest.start, denies_act=self._denies_act(rest))
        is_denied = False
        for hit in self._parts_of_verb(rest):
            if hit.meaning == "no_act":
                return Predicate(hit.meaning, rest.start, is_denied)
            if hit.meaning == "then_forbidden":
                return Predicate("forbidden", rest.start, is_denied)
            if hit.meaning.startswith("then_") and mood in ("is", "has"):
                denies_act = hit.meaning == "then_bound" and self._denies_act(range(hit.stop, rest.stop))
                return Predicate(hit.meaning.removeprefix("then_"), rest.start, is_denied, denies_act)
            if hit.meaning == "infinitive" and mood == "has":
                mood = "bound"
            is_denied |= hit.meaning in _DENIALS
        return Predicate(mood, rest.start, is_denied)

    def is_restriction(self, negation: int, sentence: range) -> bool:
        """French "ne ... que" means "only"."""
        reach = range(negation, min(sentence.stop, negation + NEGATION_REACH))
        hits = self._wording.negations.among(self._words, reach)
        return [hit.meaning for hit in hits[:2]] == ["leading_negation", "restriction"]

    def _negation_after_adverbial(self, rest: range) -> Hit | None:
        """As in "shall during the Term not"."""
        for index in rest[:NEGATION_REACH]:
            word = self._words[index]
            if word == "," or word in self._wording.clause_ends or word in self._wording.joiners:
                break
            if hit := self._wording.negations.at(self._words, index):
                return hit
        return None

    def _aside(self, index: int, rest: range) -> range | None:
        closing = {",": ",", "(": ")"}.get(self._words[index])
        if closing is None:
            return None
        following = self._words[index + 1 : min(rest.stop, index + LONGEST_ASIDE)]
        return range(index, index + 2 + following.index(closing)) if closing in following else None

    def _denies_act(self, rest: range) -> bool:
        act = range(self._prose.past(rest.start, {","}), rest.stop)
        return any(hit.meaning in (*_DENIALS, "then_forbidden") for hit in self._parts_of_verb(act))

    def _parts_of_verb(self, rest: range) -> Iterator[Hit]:
        """Up to the verb that closes the clause, passing over the subordinate clauses inside it."""
        for phrase in self._phrases(rest):
            if phrase.start > rest.start and self._prose.word(phrase.start) in self._wording.subordinators:
                continue
            for hit in self._wording.verb_parts.among(self._words, phrase):
                is_verb = hit.meaning == "infinitive" or (hit.meaning == "no_act" and hit.stop - hit.first == 1)
                if hit.stop == phrase.stop or not is_verb:  # "sein" is a verb only at the end
                    yield hit
            if self._follows_verb(phrase.stop):
                return

    def _phrases(self, rest: range) -> Iterator[range]:
        """Parted by commas, and by an "und" after a verb. They end at a colon or semicolon."""
        start = rest.start
        for index in rest:
            word = self._words[index]
            is_last = word in ";:" or (word == "." and index == rest.stop - 1)
            may_part = word == "." or word in self._wording.joiners
            if is_last or word == "," or (may_part and self._follows_verb(index)):
                yield range(start, index)
                start = index + 1
            if is_last:
                return
        yield range(start, rest.stop)

    def _follows_verb(self, index: int) -> bool:
        has_ending = self._wording.verb_endings.at(self._words, index - 1) is not None
        return has_ending and not self._prose.is_capitalised(index - 1)
