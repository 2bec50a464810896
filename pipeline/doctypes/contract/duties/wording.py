"""The `[duties]` table of a document's languages, made ready for look-ups."""

from collections.abc import Iterable, Sequence
from functools import cache

from pagemill.pipeline.text.languages import languages
from pagemill.pipeline.text.lexicon import lexicon_for
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit, Phrasebook, fold, words_of

GROUNDS = ("breach", "insolvency", "change_of_control", "force_majeure", "convenience")
ENDING_VERBS = ("terminate", "terminate_it", "terminated")
_VERBS = ("must", "bound", "promises", "forbidden", "may", "entitled", "affirms", "is", "has")
_NEGATIONS = ("negation", "leading_negation", "never", "no_negation")
_COMPLEMENTS = ("then_bound", "then_may", "then_entitled", "then_forbidden", "no_act")
Entry = tuple[str, str]  # a phrase and its meaning


class Endings:
    """Phrases that are looked up by where they end, since a subject is found by going back from its verb."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._by_last_word: dict[str, list[tuple[list[str], str]]] = {}
        split = [(words_of(phrase), meaning) for phrase, meaning in entries]
        for phrase, meaning in sorted(split, key=lambda entry: -len(entry[0])):
            if phrase:
                self._by_last_word.setdefault(phrase[-1], []).append((phrase, meaning))

    def at(self, words: list[str], stop: int) -> Hit | None:
        """The longest phrase whose last word stands before `stop`."""
        if not 0 < stop <= len(words):
            return None
        for phrase, meaning in self._by_last_word.get(words[stop - 1], ()):
            if words[stop - len(phrase) : stop] == phrase:
                return Hit(stop - len(phrase), stop, meaning)
        return None


class Wording:
    def __init__(self, codes: tuple[str, ...]) -> None:
        self._tables = [languages()[code].duties for code in codes]
        self._verb_second = {
            words_of(phrase)[0]
            for code in codes
            if languages()[code].verb_second
            for key in _VERBS
            for phrase in languages()[code].duties.get(key, ())
        }

        self.verbs = self._cues(*_VERBS, *ENDING_VERBS)
        self.after_verb = self._cues("adverbs", *_NEGATIONS, *_COMPLEMENTS)
        self.before_verb = self._endings("adverbs", "negation", "leading_negation", "never")
        self.negations = self._cues(*_NEGATIONS, "restriction")
        self.never = self._endings("never")
        self.verb_parts = self._cues(*_NEGATIONS, *_COMPLEMENTS, "infinitive")
        self.verb_endings = self._cues("verb_endings")

        self.parties = self._endings("party_words", "party_phrases", "roles", "pronouns")
        self.party_kinds = self._cues("party_kinds")
        self.articles = self._endings("subject_articles")
        self.quantifiers = self._endings("quantifiers", "none")
        self.clause_openers = self._endings("clause_openers")
        self.addressee = self._words("addressee")
        self.between = self._words("between")
        self.joiners = self._words("joiners")
        self.possessives = self._words("possessives")
        self.prepositions = self._words("prepositions")
        self.subordinators = self._words("subordinators")
        # German's relative pronouns are its articles too.
        self.clause_ends = (self.subordinators - lexicon_for(codes).articles) | {";"}

        self.conditions = self._cues("condition", "leading_condition", "no_condition")
        self.referring = self._cues("referring")
        self.time_cues = self._cues("deadline", "least", "ahead", "notice")
        self.time_fillers = self._cues("time_fillers")
        self.waiting = self._cues("waiting")

        self.agents = self._cues("agent")
        self.mutually = self._cues("mutually")
        self.contract = self._cues("contract")
        self.before_contract = self._cues("before_contract")
        self.no_object = self._cues("no_object")
        self.object_marks = self._words("object_marks")
        self.provisos = self._words("proviso")
        self.at_once = self._cues("at_once")
        self.grounds = self._cues(*GROUNDS, "freely", "no_ground")

        self.no_role = self._cues("no_role")
        self.naming_fillers = self._words("naming_fillers")
        self.indefinite = self._words("indefinite")
        self.acting_as = self._cues("acting_as")

    def is_verb_second(self, verb: str) -> bool:
        """By the verb, since a document may hold two languages."""
        return verb in self._verb_second

    def has_condition(self, words: Sequence[str], span: range) -> bool:
        return any(hit.meaning == "condition" for hit in self.conditions.among(words, span))

    def _entries(self, keys: Sequence[str]) -> list[Entry]:
        return [(phrase, key) for table in self._tables for key in keys for phrase in table.get(key, ())]

    def _cues(self, *keys: str) -> Phrasebook:
        return Phrasebook(self._entries(keys))

    def _endings(self, *keys: str) -> Endings:
        return Endings(self._entries(keys))

    def _words(self, key: str) -> frozenset[str]:
        return frozenset(fold(phrase) for phrase, _ in self._entries([key]))


_wording_for = cache(Wording)


def wording_of(prose: Prose) -> Wording:
    return _wording_for(prose.lexicon.codes)
