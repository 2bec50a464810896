"""Stretches of words that could be the name of a party. Most are not; a ranker picks among them."""

import re
from collections.abc import Iterator

from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit, fold

PREAMBLE_WORDS, OPENING_WORDS, CLOSING_WORDS = 250, 650, 350
LONGEST_NAME = 18
MOST_LEGAL_FORMS = 40
_INNER_MARKS = frozenset("&-'/+!¢")
_ABBREVIATED = frozenset(["inc", "corp", "co", "ltd", "ltda", "pty", "jr", "sr"])  # their full stop is part of the name
_SEQUELS = frozenset({"called", "represented", "other_side", "trade_name"})  # these follow a name, and are never in one
_SAME_FORM = {"incorporated": "inc", "corporation": "corp", "limited": "ltd", "company": "co", "and": "", "the": ""}


def name_key(name: str) -> str:
    """Equal for two spellings of one name: "ACME Corp." and "Acme Corporation"."""
    return "".join(_SAME_FORM.get(word, word) for word in re.findall(r"[^\W_]+", fold(name)))


def names_in(prose: Prose) -> list[Mention]:
    return list(_NameFinder(prose).names())


class _NameFinder:
    def __init__(self, prose: Prose) -> None:
        self._prose, self._words, self._lexicon = prose, prose.words, prose.lexicon
        lexicon = prose.lexicon
        # Words that may end one thing and start another, even in capitals.
        self._glue = lexicon.name_joiners | lexicon.articles | lexicon.function_words | lexicon.honorifics
        forms = [
            hit
            for hit in lexicon.legal_forms.find(prose.words)
            if prose.is_capitalised(hit.first) or hit.stop - hit.first > 1 or len(prose.words[hit.first]) > 2
        ]
        self._form_starts, self._form_stops = {hit.first for hit in forms}, {hit.stop for hit in forms}
        self._sequels = {hit.first for hit in prose.hits(0, len(prose.words)) if hit.meaning in _SEQUELS}
        self._trade_names = {index for hit in prose.hits(0, len(prose.words)) for index in self._trade_name_after(hit)}
        self._in_form = {index for hit in forms for index in range(hit.first, hit.stop)}

    def names(self) -> Iterator[Mention]:
        for first in filter(self._may_open, sorted(self._searched())):
            for stop in self._stops(first):
                last = self._words[stop - 1]
                end = stop + (self._prose.word(stop) == "." and (last in _ABBREVIATED or len(last) == 1))
                if any(map(str.isalpha, self._words[first:end])):
                    yield Mention(first, end, (self._prose.printed(first, end),))

    def _trade_name_after(self, cue: Hit) -> range:
        """The words of "d/b/a Sparkle Brothers", which names no further party."""
        if cue.meaning != "trade_name":
            return range(0)
        stop = cue.stop
        while self._prose.word(stop) in ('"', ".", ":"):
            stop += 1
        while self._is_name_word(stop) and self._words[stop] not in self._glue:
            stop += 1
            if "\n" in self._prose.gap_before(stop):
                break
        is_firm = stop in self._form_stops or stop + 1 in self._form_starts
        return range(0) if is_firm else range(cue.first, stop)

    def _searched(self) -> set[int]:
        """Parties stand at the start, after a "between", at the signatures and before legal forms."""
        prose, count = self._prose, len(self._words)
        stretches = [range(OPENING_WORDS), range(count - CLOSING_WORDS, count)]
        stretches += [range(form - 9, form + 1) for form in sorted(self._form_starts)[:MOST_LEGAL_FORMS]]
        for concept, reach, most in (("between", 120, 5), ("closing", 130, 3), ("signed", 20, 8)):
            starts = [hit.first for hit in prose.hits(0, count) if hit.meaning == concept]
            starts = [start for start in starts if concept != "closing" or prose.is_capitalised(start)]
            stretches += [range(start, start + reach) for start in starts[:most]]
        return {index for stretch in stretches for index in stretch if 0 <= index < count}

    def _is_name_word(self, index: int) -> bool:
        word = self._prose.word(index)
        if not word.isalpha():
            return word[:1].isdigit() and "." not in word
        start = self._prose.starts[index]
        return not self._prose.text[start : start + len(word)].islower()

    def _leads_to_form(self, index: int, reach: int) -> bool:
        return any(start in self._form_starts for start in range(index + 1, index + reach + 1))

    def _may_open(self, index: int) -> bool:
        prose, word, gap = self._prose, self._words[index], self._prose.gap_before(index)
        if index in self._trade_names:
            return False
        if not gap and prose.word(index - 1)[0] not in "\"'([:_/":
            return False
        if not self._is_name_word(index):  # but "salesforce.com, inc." and "idealo internet GmbH"
            is_cue = any(hit.stop > index for hit in prose.hits(index - 3, index + 1))
            is_word = word.isalpha() and (
                len(word) > 2 or prose.word(index + 1) == "-" or prose.word(index + 1).isdigit()
            )
            return (
                is_word
                and word not in self._glue
                and not is_cue
                and not self._is_name_word(index - 1)
                and self._leads_to_form(index, 4)
            )
        if word[0].isdigit():
            if len(word) == 1 and prose.word(index + 1) in (".", ")"):
                return False  # the number of an item
            return self._is_name_word(index + 1) or self._leads_to_form(index, 4)
        is_little = index in self._in_form or (word in self._glue and len(word) > 1)
        if is_little and not self._opens_like_a_firm(index):
            return len(word) <= 2 and index in self._form_starts and not self._is_name_word(index - 1)
        if gap != " " or not self._is_name_word(index - 1) or index in self._form_stops:
            return True
        before = self._words[index - 1]
        return (
            before in self._glue
            or before[0].isdigit()
            or any(hit.stop == index for hit in prose.hits(index - 4, index))
        )

    def _opens_like_a_firm(self, index: int) -> bool:
        """ "SCI des Remparts", "LA REDOUTE" and "Empresa Nacional" open with words that no English name does."""
        word, lexicon = self._words[index], self._lexicon
        opens = (index in self._form_starts and len(word) < 5) or word in lexicon.articles
        following = index + 1 + (self._prose.word(index + 1) in lexicon.name_joiners)
        return (
            lexicon.codes[0] != "en"
            and (opens or "firm" in self._prose.concepts(index, index + 1))
            and (self._is_name_word(index + 1) or self._is_name_word(following))
        )

    def _stops(self, first: int) -> Iterator[int]:
        prose = self._prose
        small_words = 2 if first < PREAMBLE_WORDS and self._lexicon.codes[0] != "en" else 0  # "Communauté de communes"
        for index in range(first, min(first + LONGEST_NAME, prose.paragraph(prose.paragraph_of(first)).stop)):
            word = self._words[index]
            if index > first and index in self._sequels:
                return
            attached = word.isalnum() and not prose.gap_before(index)  # "Amazon.com"
            if (
                index == first
                or index in self._in_form
                or attached
                or (self._is_name_word(index) and word not in self._glue)
            ):
                if self._may_end(index) and (index > first or self._may_stand_alone(index)):
                    yield index + 1
            elif word.isalpha() and word not in self._glue and (small_words or self._leads_to_form(index, 3)):
                small_words = max(0, small_words - 1)
            elif not self._may_join(first, index):
                return
            if "\t" in prose.gap_before(index + 1):
                return

    def _may_stand_alone(self, index: int) -> bool:
        word = self._words[index]
        return word.isalpha() and len(word) > 2 - self._prose.printed(index, index + 1).isupper()

    def _may_end(self, index: int) -> bool:
        prose, after = self._prose, index + 1
        gap, following = prose.gap_before(after), prose.word(after)
        if not gap:
            return not (
                following.isalnum()
                or (following in ".-" and not prose.gap_before(after + 1) and prose.word(after + 1).isalpha())
            )
        if gap != " " or not self._is_name_word(after) or following in self._glue or following[0].isdigit():
            return True
        return after in self._form_stops or (after not in self._form_starts and bool(prose.hits(after, after + 1)))

    def _may_join(self, first: int, index: int) -> bool:
        """Whether a name may go on past this mark or little word."""
        prose, word = self._prose, self._words[index]
        if word == ",":
            if index + 1 in self._form_starts or prose.word(index + 1) in ("jr", "sr", "ii", "iii"):
                return True
            return index not in self._form_stops and (self._leads_to_form(index, 5) or self._lexicon.codes[0] != "en")
        if word == ".":
            return not prose.gap_before(index + 1) or len(self._words[index - 1]) <= 4
        if word == "(":
            return ")" in self._words[index : index + 6] and '"' not in self._words[index : index + 4]
        if word == ")":
            return "(" in self._words[first:index]
        if word in self._glue and prose.is_capitalised(index) and self._lexicon.codes[0] != "en":
            return True  # "Association Les Tilleuls"
        return (
            word in _INNER_MARKS
            or word in self._lexicon.name_joiners
            or (len(word) == 1 and prose.is_capitalised(index))
        )
