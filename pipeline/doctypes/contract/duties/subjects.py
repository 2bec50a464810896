"""Which words name a party, and whether they are the subject of a clause."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.duties.wording import Endings, wording_of
from pagemill.pipeline.text.prose import Prose
from pagemill.pipeline.text.words import Hit, words_of

LONGEST_TERM = 4  # words
LONGEST_PARTY = 12
LONGEST_TAIL = 7  # "and its directors, officers and agents"
QUOTES = frozenset("\"'")
_BINDING_MARKS = frozenset("(/'&")  # any other mark, and a number, may stand before a clause
_OF_PERSONS = ("promises", "affirms")  # verbs whose subject can only be a party


class Party(NamedTuple):
    """It is printed from `first` to `stop`. From `opening` to `closing` it has its article and quotation marks too."""

    opening: int
    first: int
    stop: int
    closing: int
    is_negative: bool = False  # "neither party"
    is_pronoun: bool = False


class Subjects:
    def __init__(self, prose: Prose, party_names: Sequence[str], verbs: Sequence[Hit]) -> None:
        self._prose = prose
        self._words = prose.words
        self._wording = wording_of(prose)
        self._small_names = {word for name in party_names if name[:1].islower() for word in words_of(name)[:1]}
        own = {*self._short_forms(party_names), *self._terms_before(verbs)}
        self._own = Endings((name, "name") for name in own)

    def printed(self, party: Party) -> str:
        text = self._prose.printed(party.first, party.stop)
        if QUOTES.isdisjoint(self._words[party.first : party.stop]) or party.closing == party.stop:
            return text
        return self._prose.printed(party.opening, party.closing)  # or a quotation mark would lack its pair

    def ending_at(self, closing: int) -> Party | None:
        words, wording = self._words, self._wording
        stop = closing - 1 if self._prose.word(closing - 1) in QUOTES else closing
        head = self._head(stop)
        if head is None:
            return None
        if head.meaning == "pronouns":
            return Party(head.first, head.first, stop, closing, is_pronoun=True)
        first = head.first
        if head.meaning == "party_words":
            while head.first - first < LONGEST_TERM and wording.party_kinds.at(words, first - 1):
                first -= 1
        opening = self._before_article(first, is_quoted=stop < closing)
        if quantifier := wording.quantifiers.at(words, opening):
            return Party(quantifier.first, quantifier.first, stop, closing, quantifier.meaning == "none")
        return Party(opening, first, stop, closing)

    def starting_at(self, index: int) -> Party | None:
        """Its article may be one that no subject has, as in "von dem Kunden"."""
        starts = (index, self._prose.past(index, self._prose.lexicon.articles))
        for closing in range(min(index + LONGEST_PARTY, len(self._words)), index, -1):
            party = self.ending_at(closing)
            if party and (party := self._with_those_joined(party, starts)).opening in starts:
                return party
        return None

    def before(self, index: int, sentence: range, follows_a_clause: bool) -> Party | None:
        """The party that ends at `index`, if it is the subject of a main clause."""
        party = self.ending_at(index) or self._before_tail(index, sentence)
        if party is None:
            return None
        whole = self._with_those_joined(party)
        if whole is not party:
            if self.opens_clause(whole.opening, sentence, follows_a_clause):
                return whole
            if self._words[whole.opening - 1] in self._wording.between:
                return None
        return party if self.opens_clause(party.opening, sentence, follows_a_clause) else None

    def opens_clause(self, index: int, sentence: range, follows_a_clause: bool) -> bool:
        """False after a preposition, and in a subordinate clause."""
        words, wording = self._words, self._wording
        if words[index - 3 : index : 2] == ["(", ")"]:  # a list's "(a)"
            index -= 3
        if index <= sentence.start:
            return True
        before = words[index - 1]
        if not before.isalpha() and before not in _BINDING_MARKS:
            return True
        if wording.clause_openers.at(words, index):
            return True
        if before in wording.prepositions:
            return False
        lead = self.phrase_before(index, sentence)
        if before in wording.joiners:
            is_joined = follows_a_clause or words[index - 2] in ",;" or index - 1 == sentence.start
            return is_joined and not wording.has_condition(words, lead)
        if not wording.subordinators.isdisjoint(words[lead.start : index]):
            return False
        is_adverbial = words[lead.start] in wording.prepositions  # "During the Term"
        return is_adverbial and not (wording.has_condition(words, lead) or self.is_negative(lead))

    def is_negative(self, phrase: range) -> bool:
        quantifiers = (self._wording.quantifiers.at(self._words, index + 1) for index in phrase)
        return any(hit and hit.meaning == "none" for hit in quantifiers)

    def phrase_before(self, index: int, sentence: range) -> range:
        """Back to the last comma, colon or semicolon."""
        first = index
        while first > sentence.start and self._words[first - 1] not in ",;:":
            first -= 1
        return range(first, index)

    def _head(self, stop: int) -> Hit | None:
        general = self._wording.parties.at(self._words, stop)
        own = self._own.at(self._words, stop)
        if own is None or (general and general.first <= own.first):
            return general
        if self._prose.is_capitalised(own.first) or self._words[own.first] in self._small_names:
            return own
        return general if self._prose.printed(own.first, own.stop).islower() else own

    def _before_article(self, first: int, is_quoted: bool) -> int:
        """The quotation mark may stand on either side of the article."""
        words = self._words
        if is_quoted and words[first - 1] in QUOTES:
            first -= 1
        if article := self._wording.articles.at(words, first):
            first = article.first
        if is_quoted and words[first - 1] in QUOTES:
            first -= 1
        return first

    def _with_those_joined(self, party: Party, starts: Sequence[int] = ()) -> Party:
        """As in "Buyer and Seller" and "neither A, B nor C"."""
        if party.opening in starts:
            return party
        words = self._words
        joiners = self._wording.joiners
        joiner = party.opening if words[party.opening] in joiners else party.opening - 1  # "ni" is a quantifier too
        if self._prose.word(joiner) not in joiners:
            return party
        other = self.ending_at(joiner - 2 if words[joiner - 1] == "/" else joiner)  # "and/or"
        if other is None:
            return party
        while words[other.opening - 1] == "," and (earlier := self.ending_at(other.opening - 1)):
            if words[earlier.opening - 1] in self._wording.prepositions:
                break
            other = earlier
        return other._replace(stop=party.stop, closing=party.closing)

    def _before_tail(self, index: int, sentence: range) -> Party | None:
        """As in "the Recipient and its Representatives", where the duty is the party's."""
        words, wording = self._words, self._wording
        first = max(sentence.start, index - LONGEST_TAIL)
        if wording.possessives.isdisjoint(words[first:index]):
            return None
        joiner = next(at for at in range(first, index) if words[at] in wording.possessives)
        if quantifier := wording.quantifiers.at(words, joiner):
            joiner = quantifier.first
        return self.ending_at(joiner - 1) if self._prose.word(joiner - 1) in wording.joiners else None

    def _short_forms(self, names: Sequence[str]) -> Iterator[str]:
        """Each name, and each start of it: "Alder Packaging LLC" goes by "Alder" too."""
        lexicon = self._prose.lexicon
        for name in names:
            words = words_of(name)
            yield name
            for count, last in enumerate(words, 1):
                if len(last) > 1 and last not in lexicon.function_words and last not in lexicon.articles:
                    yield " ".join(words[:count])

    def _terms_before(self, verbs: Sequence[Hit]) -> Iterator[str]:
        """Whoever "agrees" or "may terminate" is a party, though the preamble may leave its name blank."""
        prose, wording = self._prose, self._wording
        seen = set()
        for verb, following in zip_longest(verbs, verbs[1:]):
            terminates = following is not None and following.meaning == "terminate" and following.first == verb.stop
            lead = tuple(self._words[verb.first - 2 : verb.first])
            if not (verb.meaning in _OF_PERSONS or terminates) or lead in seen:
                continue
            stop = verb.first
            while adverb := wording.before_verb.at(self._words, stop):
                stop = adverb.first
            stop = prose.past(stop - 1, QUOTES, -1) + 1
            first = stop
            while first > 0 and self._may_be_in_term(first - 1):
                first -= 1
                if first == prose.sentence_at(first).start:
                    break
            if 0 < stop - first <= LONGEST_TERM and not wording.no_role.at(self._words, stop - 1):
                opening = self._before_article(first, is_quoted=True)
                if self.opens_clause(opening, prose.sentence_at(first), follows_a_clause=False):
                    seen.add(lead)
                    yield " ".join(self._words[first:stop])

    def _may_be_in_term(self, index: int) -> bool:
        word, wording = self._words[index], self._wording
        if word == "-":
            return not self._prose.gap_before(index)
        if not self._prose.is_capitalised(index) or word in self._prose.lexicon.function_words:
            return False
        is_determiner = wording.articles.at(self._words, index + 1) or wording.quantifiers.at(self._words, index + 1)
        return not (is_determiner or word in wording.prepositions or word in wording.subordinators)
