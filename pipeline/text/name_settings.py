"""Where a document may name a party, and whether capitalised words there are set like a name.

A contract has hundreds of capitalised phrases. Few of them are introduced, described or given a line of their own.
"""

from pagemill.pipeline.text.name_cues import (
    AROUND_SIGNATURE,
    HEAD,
    OPENING,
    announces_parties,
    concepts_leading_to,
    follows_initial,
    is_described,
    marks_of_signing,
)
from pagemill.pipeline.text.prose import Prose, starts_line
from pagemill.pipeline.text.words import Hit

# In words:
CLOSING = 150
LIST_REACH = 150
LONGEST_LIST = 3000
ITEM = 80
BEFORE_LEGAL_FORM = 9

MOST_LISTS = 8
MOST_FIRMS = 25
BRAND_USES = 5
_LEADS = frozenset(
    "between other_side operator means person firm on_behalf signs_for signed signer salutation individual".split()
)


class NameSettings:
    def __init__(self, prose: Prose) -> None:
        self._prose = prose
        self.legal_forms = list(filter(self._may_be_legal_form, prose.find(prose.lexicon.legal_forms)))
        self._in_lists = {index for words in self._lists() for index in words}
        self._at_signatures = {index for words in self._signatures() for index in words}
        self._is_one_sided = not self._at_signatures or "standard_terms" in prose.concepts(0, HEAD)
        self._seen: set[tuple[str, ...]] = set()
        self._repeated_to: set[int] = set()

    def searched(self) -> list[int]:
        """Parties stand at the start, after a "between", at the signatures and before legal forms."""
        count = len(self._prose.words)
        found = {*range(OPENING), *range(count - CLOSING, count), *self._in_lists, *self._at_signatures}
        for form in [*self._new_firms()[:MOST_FIRMS], *self._prose.hits_of("organised")[:MOST_LISTS]]:
            found.update(range(form.first - BEFORE_LEGAL_FORM, form.first + 1))
        if self._is_one_sided:
            found.update(index for words in self._introductions() for index in words)
        return sorted(index for index in found if 0 <= index < count)

    def stands_out(self, first: int, stop: int, is_firm: bool) -> bool:
        """Names are asked about in order: in the body, one that is repeated adds nothing."""
        is_prominent = first < HEAD or first in self._in_lists or first in self._at_signatures
        words = tuple(self._prose.words[first:stop])
        if not is_prominent and (words in self._seen or stop in self._repeated_to):
            self._repeated_to.add(stop)
            return False
        if not (is_firm or self._is_set_like_a_name(first, stop)):
            return False
        if self._holds_postcode_or_date(first, stop) or self._is_kind_of_firm(first):
            return False
        self._seen.add(words)
        return True

    def _may_be_legal_form(self, hit: Hit) -> bool:
        """In small letters, "sa" and "se" are ordinary words, and "the Company" is no firm's name."""
        prose = self._prose
        word = prose.words[hit.first]
        if prose.word(hit.first - 1) in prose.lexicon.articles and len(word) > 6:
            return False
        is_state = len(word) == 2 and len(prose.word(hit.stop)) >= 5 and prose.word(hit.stop)[0].isdigit()  # "NV 89101"
        if (len(word) == 1 and follows_initial(prose, hit.first)) or (is_state and prose.word(hit.first - 1) == ","):
            return False
        return prose.is_capitalised(hit.first) or hit.stop - hit.first > 1 or len(word) > 2

    def _new_firms(self) -> list[Hit]:
        """The legal forms that follow a capitalised word, each the first time that it does.

        In a sentence in capitals, "SE" and "LIMITED" are likelier to be ordinary words.
        """
        prose = self._prose
        firms: dict[tuple[str, ...], Hit] = {}
        for form in self.legal_forms:
            last = max(0, prose.past(form.first - 1, (",",), step=-1))
            is_amid_capitals = prose.gap_before(form.stop) == " " and prose.printed(last, form.stop + 1).isupper()
            if (prose.is_capitalised(form.first) or prose.is_capitalised(last)) and not is_amid_capitals:
                firms.setdefault(tuple(prose.words[max(0, last - 1) : form.stop]), form)
        return list(firms.values())

    def _lists(self) -> list[range]:
        cues = [cue for cue in self._prose.hits_of("between") if announces_parties(self._prose, cue)]
        return [range(cue.first, self._end_of_list(cue.first)) for cue in cues[:MOST_LISTS]]

    def _end_of_list(self, start: int) -> int:
        """It goes on to the recitals, as long as one firm follows another."""
        limit = min([start + LONGEST_LIST, *(hit.first for hit in self._prose.hits_of("recital") if hit.first > start)])
        stop = start
        for form in self.legal_forms:
            if stop <= form.first < min(stop + ITEM, limit):
                stop = form.stop
        return max(min(stop + ITEM, limit), min(self._prose.sentence_at(start).stop, start + LIST_REACH), start + ITEM)

    def _introductions(self) -> list[range]:
        """Standard terms may name their issuer anywhere: "operated by", "la société"."""
        cues = [*self._prose.hits_of("operator")[:MOST_LISTS], *self._prose.hits_of("firm")[:MOST_LISTS]]
        return [range(cue.stop, cue.stop + BEFORE_LEGAL_FORM) for cue in cues]

    def _signatures(self) -> list[range]:
        marks = marks_of_signing(self._prose)
        closings = [hit for hit in self._prose.hits_of("closing") if self._prose.is_capitalised(hit.first)]
        return [
            *(range(mark.first - AROUND_SIGNATURE, mark.stop + AROUND_SIGNATURE) for mark in marks),
            *(range(hit.first, hit.first + 2 * AROUND_SIGNATURE) for hit in closings[:3]),
        ]

    def _holds_postcode_or_date(self, first: int, stop: int) -> bool:
        """A numbered company, such as "1234567 Ontario Inc.", starts with its number."""
        words = self._prose.words
        if words[first][0].isdigit() and not self._prose.is_capitalised(min(first + 1, stop - 1)):
            return len(words[first]) > 3
        return any(word[0].isdigit() and len(word) > 4 for word in words[first + 1 : stop])

    def _is_kind_of_firm(self, first: int) -> bool:
        """As in "a Delaware corporation"."""
        prose = self._prose
        if not prose.lexicon.main.title_case_names:
            return False
        indefinite = prose.lexicon.articles - prose.lexicon.function_words
        if prose.word(first - 1) in indefinite and not prose.is_capitalised(first - 1):
            return True
        after = prose.past(first, indefinite)
        is_led = after > first or prose.word(first - 1) in indefinite
        return is_led and any(prose.lexicon.places.find(prose.words, after, after + 1))

    def _is_set_like_a_name(self, first: int, stop: int) -> bool:
        prose = self._prose
        words = prose.words[first:stop]
        if prose.word(first - 1) == '"' and prose.lexicon.main.title_case_names:
            return False  # a defined term
        if prose.word(first - 1).isdigit() and prose.gap_before(first) == " " and len(prose.word(first - 1)) > 2:
            return is_described(prose, stop) and prose.word(stop + 1) in prose.lexicon.articles  # a street or a town
        inside = prose.concepts(first, stop)
        if len(words) == 1 and not inside.isdisjoint(("firm", "individual", "between", "person")):
            return False
        if not inside.isdisjoint(("agreement", "office", "capacity", "signer", "recital")):
            return "body" in inside and "agreement" not in inside and len(words) > 1
        leads = concepts_leading_to(prose, first)
        if prose.word(first - 1).isalpha():
            leads.discard("signer")
        if is_described(prose, stop) or "between" in leads or "signed" in leads:
            return True
        if first < HEAD and not prose.lexicon.main.title_case_names and not words[0][0].isdigit():
            return True  # here capitals are rare, or else no sign of a defined term
        if "body" in inside:
            return len(words) > 1 or "also" in leads
        if all(prose.is_ordinary(word) or not word.isalpha() for word in words):
            return "also" in leads and first in self._in_lists and len(words) > 1
        if not leads.isdisjoint(_LEADS) or self._is_brand(first, stop):
            return True
        if words[0][0].isdigit():
            return False
        return self._has_own_line(first, stop) or self._is_in_a_row(first, stop, leads)

    def _has_own_line(self, first: int, stop: int) -> bool:
        """In a letterhead or a signature block. It may share the line with a label, or with the next column."""
        prose = self._prose
        if first >= HEAD and first not in self._at_signatures and first < len(prose.words) - CLOSING:
            return False
        opens = starts_line(prose, first) or prose.word(first - 1) in (":", ".", "*", "-")
        return opens and (starts_line(prose, stop) or prose.word(stop) in (",", ":", "/", "(", "by"))

    def _is_in_a_row(self, first: int, stop: int, leads: set[str]) -> bool:
        """In a list of parties: "A, B and C"."""
        prose = self._prose
        if first not in self._in_lists and first >= HEAD:
            return False
        if "also" in leads:
            return True
        if prose.word(first - 1) == ")" and prose.word(first - 3) == "(" and len(prose.word(first - 2)) <= 2:
            return True  # a numbered item
        is_parted = prose.word(first - 1) in (",", ";", ")") and stop - first > 1
        return is_parted and (prose.word(stop) in (",", ";", "(") or "also" in prose.concepts(stop, stop + 1))

    def _is_brand(self, first: int, stop: int) -> bool:
        """Standard terms may name their issuer by one word, and often."""
        words = tuple(self._prose.words[first:stop])
        if not self._is_one_sided or first >= OPENING or words in self._seen or len(words) > 3:
            return False
        return not self._prose.is_ordinary(words[0]) and self._prose.count(words[0]) >= BRAND_USES
