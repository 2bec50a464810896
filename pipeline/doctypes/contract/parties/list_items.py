"""Part a list of names into its items: "A, a Texas corporation (the "Seller"), and B".

An item is a name and its description. A description holds names too, of places, officers and parents, so a new item
starts only where the one before has ended. Throughout, `reached` is where the last item's name stops.
"""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

from pagemill.pipeline.doctypes.contract.parties.list_leads import ASIDES, Lead, lead_of, number_before
from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.name_cues import HEAD, is_described
from pagemill.pipeline.text.prose import Mention, Prose, is_on_one_line, starts_line

# In words:
LONGEST_ITEM = 170
AFFILIATE_REACH = 12
_NO_NAMES = frozenset("office seat agreement between organised called other_side made recital".split())


class Item(NamedTuple):
    name: Mention
    words: range  # the name and its description
    spokesman: Mention | None = None  # in "Ana Ruiz, on behalf of Brezo S.A."


def is_subject_or_object(prose: Prose, name: Mention) -> bool:
    """As both firms are in "Die Kessler AG verkauft der Ederer GmbH"."""
    lexicon = prose.lexicon
    has_article = prose.word(name.first - 1) in lexicon.articles | lexicon.honorifics
    return has_article and name.first < HEAD and not lexicon.main.title_case_names


class ItemParser:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._prose = source.prose
        self._names = names_of(source)
        self._starts = list(self._names.cuts)

    def items_from(self, start: int, has_two_sides: bool) -> list[Item]:
        names = self._names_from(start)
        if len(names) == 1 and has_two_sides:
            names = self._split_at_and(names[0])
        if not names:
            return []
        stops = [name.first for name in names[1:]] + [self._end_of_description(names[-1])]
        return [self._item(name, stop) for name, stop in zip(names, stops, strict=True)]

    def may_be_party(self, name: Mention) -> bool:
        if self._names.takes_in_more(name) or self._starts_with_title(name):
            return False
        return self._names.kinds[name] == "firm" or not (self._is_label(name) or self._is_in_address(name))

    def _starts_with_title(self, name: Mention) -> bool:
        """The name proper starts after "Herrn" or "la société"."""
        prose = self._prose
        word = prose.words[name.first]
        is_own_article = prose.word(name.first - 1).isalpha() and not prose.is_capitalised(name.first - 1)
        is_article = word in prose.lexicon.articles and not is_own_article  # but "la société La Redoute"
        is_title = word in prose.lexicon.honorifics or (is_article and not prose.lexicon.main.title_case_names)
        return is_title and prose.past(name.first + 1, (".", "'")) in self._names.cuts

    def _is_label(self, name: Mention) -> bool:
        """A caption, a defined term, an office or a degree."""
        prose = self._prose
        for hit in prose.hits(name.first, name.first + 1):
            if hit.meaning in _NO_NAMES or (hit.meaning == "person" and hit.stop >= name.stop - 1):
                return True
        is_defined = " ".join(prose.words[name.first : name.stop]) in self._source.outline.definitions
        return prose.word(name.stop) == ":" or (is_defined and not is_described(prose, name.stop))

    def _is_in_address(self, name: Mention) -> bool:
        prose = self._prose
        if any(place.stop >= name.stop for place in prose.lexicon.places.find(prose.words, name.first, name.first + 1)):
            return True
        if prose.words[name.first][0].isdigit():
            return not is_described(prose, name.stop)
        return prose.word(name.stop)[:1].isdigit() and not starts_line(prose, name.stop)

    def _names_from(self, start: int) -> list[Mention]:
        names: list[Mention] = []
        reached = start
        passed = start  # where a firm's name within a description stops
        amid_affiliates = False
        for first in self._starts[bisect_left(self._starts, start) :]:
            if first < reached or (first < passed and not self._prose.word(first - 1).isalpha()):
                continue
            if self._ends_before(first, reached):
                break
            name = self._names.whole(first)
            if not self.may_be_party(name):
                continue
            lead = lead_of(self._source, first, reached)
            amid_affiliates = bool(names) and self._is_affiliate(name, lead, reached, amid_affiliates)
            if not amid_affiliates and self._opens_item(name, lead, reached, is_first=not names):
                names.append(name)
                reached = name.stop
            elif self._names.kinds[name] == "firm" and is_on_one_line(self._prose, first, name.stop):
                passed = name.stop
        return names

    def _ends_before(self, first: int, reached: int) -> bool:
        """A list ends at the recitals, the contents or a section, and where it cites an earlier agreement."""
        if first - reached > LONGEST_ITEM:
            return True
        passed = self._prose.concepts(reached, first + 1)
        if passed & {"recital", "contents", "signed"} or {"earlier", "agreement", "between"} <= passed:
            return True
        return any(map(self._opens_section, range(reached, first + 1))) or self._has_full_stop(first, reached)

    def _opens_section(self, index: int) -> bool:
        prose = self._prose
        is_numbered = prose.words[index] in prose.lexicon.section_words and prose.word(index + 1)[:1].isdigit()
        return is_numbered and index in prose.paragraph_starts

    def _has_full_stop(self, first: int, reached: int) -> bool:
        """One after which nothing takes the list up again."""
        prose = self._prose
        sentence = prose.sentence_at(max(0, reached - 1))
        while sentence.stop <= first:
            is_stopped = sentence.stop > reached and prose.word(sentence.stop - 1) == "."
            sentence = prose.sentence_at(sentence.stop)
            if is_stopped and len(sentence) > 3 and not self._takes_up_list(sentence.start, first):
                return True
        return False

    def _takes_up_list(self, start: int, first: int) -> bool:
        """Whether the sentence at `start` does; `first` is where the next name stands."""
        prose = self._prose
        if not prose.concepts(start, start + 1).isdisjoint(("also", "other_side", "called", "represented")):
            return True
        if prose.word(start) in (",", "-", "(") or number_before(prose, start):
            return True
        if not starts_line(prose, start):
            last = prose.word(start - 2)
            is_abbreviation = last.isalpha() and len(last) <= 4 and prose.is_capitalised(start - 2)
            opens_with_article = prose.word(start) in prose.lexicon.articles
            return last in prose.lexicon.honorifics or (is_abbreviation and not opens_with_article)
        name = self._names.whole(first)
        is_introduced = is_described(prose, name.stop) and self._names.kinds[name] != "other"
        return is_introduced and lead_of(self._source, first, start).first == start

    def _is_affiliate(self, name: Mention, lead: Lead, reached: int, follows_one: bool) -> bool:
        """One of those in "A and its subsidiaries, including B and C"."""
        if follows_one:
            return not (lead.follows_end and lead.is_strong)
        is_announced = "affiliate" in self._prose.concepts(max(reached, name.first - AFFILIATE_REACH), name.first)
        return is_announced and not lead.follows_end and lead.partings <= {","}

    def _opens_item(self, name: Mention, lead: Lead, reached: int, is_first: bool) -> bool:
        """The less a name looks like a party's, the more plainly it must be parted from the item before."""
        prose = self._prose
        kind = self._names.kinds[name]
        described = is_described(prose, name.stop)
        skipped = prose.words[reached : lead.first]
        if skipped.count("(") > skipped.count(")"):
            return False
        if is_first and (not skipped or (len(skipped) < 3 and kind != "other")):
            return True
        if not (lead.partings or lead.follows_end):
            return self._is_object(name)
        if kind == "firm":
            return lead.partings != {"line"} or lead.follows_end or described or len(skipped) < 3
        if not lead.follows_end:
            is_officer = kind == "person" and "represented" in prose.concepts(reached, name.first)
            return lead.is_strong and (described or kind != "other") and not (is_officer and lead.partings == {"also"})
        if lead.is_strong:
            return described or kind != "other" or name.stop - name.first > 1 or not skipped
        if name.first == reached + 1 and prose.word(reached) == "," and kind != "body":  # likelier a town or a street
            has_initial = "." in prose.words[name.first : name.stop]
            return kind == "person" and (has_initial or "also" in prose.concepts(name.stop, name.stop + 2))
        return described or kind == "body" or (kind == "person" and "line" not in lead.partings)

    def _is_object(self, name: Mention) -> bool:
        """As in "A hereby engages B, a Texas corporation"."""
        prose = self._prose
        kind = self._names.kinds[name]
        is_in_name = prose.word(name.first - 1) in prose.lexicon.name_joiners and prose.is_capitalised(name.first - 2)
        if kind == "other" or is_in_name or prose.concepts(name.first - 8, name.first) & ASIDES:
            return False
        return is_described(prose, name.stop) or (kind == "firm" and is_subject_or_object(prose, name))

    def _split_at_and(self, name: Mention) -> list[Mention]:
        """A list has two sides, so "between Acme and Brezo" is not one name."""
        for hit in self._prose.hits(name.first + 1, name.stop):
            if hit.meaning == "also" and hit.stop in self._names.cuts:
                one = self._names.whole(name.first, hit.first)
                if one.stop <= hit.first:
                    return [one, self._names.whole(hit.stop)]
        return [name]

    def _end_of_description(self, name: Mention) -> int:
        """Abbreviations in it end sentences early, so it runs to the end of its paragraph, or of its short name."""
        prose = self._prose
        stop = min(prose.paragraph_around(name.stop - 1).stop, name.stop + LONGEST_ITEM)
        periods = (index for index in range(name.stop, stop) if prose.words[index] == ".")
        return next((index for index in periods if prose.words[index - 1] in ('"', ")")), stop)

    def _item(self, name: Mention, stop: int) -> Item:
        """One who appears for a firm or a body is not the party."""
        prose = self._prose
        words = range(name.first, max(stop, name.stop))
        if self._names.kinds[name] not in ("person", "other") or "personally" in prose.concepts(name.stop, stop):
            return Item(name, words)
        starts = [name.stop, *self._starts[bisect_left(self._starts, name.stop) : bisect_left(self._starts, stop)]]
        for before, first in pairwise(starts):
            if "represented" in prose.concepts(before, first):
                break
            principal = self._names.whole(first)
            speaks_for = prose.concepts(max(name.stop, first - 6), first) & {"on_behalf", "office", "capacity"}
            is_organisation = self._names.kinds[principal] in ("firm", "body") or is_described(prose, principal.stop)
            if speaks_for and is_organisation and self.may_be_party(principal):
                return Item(principal, words, name)
        return Item(name, words)
