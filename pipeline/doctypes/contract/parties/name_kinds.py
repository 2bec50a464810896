"""Whether a name is a firm's, a person's or a public body's, by its look; and which cut of it looks whole."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from pagemill.models.ocr.spelling import is_common
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.name_cues import follows_initial, is_described
from pagemill.pipeline.text.name_ends import ends_firm
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose, is_on_one_line, starts_line
from pagemill.pipeline.text.words import Hit

ROOT = 4  # letters that "Land" and "Landes" share
_PERSON = re.compile(r"(I\.?|X){1,4}X(,X\.?)?")  # the shape of "John A. Smith, Jr."
_NOT_IN_NAMES = frozenset(
    "office capacity between agreement individual signer signed signs_for made closing recital called".split()
)


class Names:
    """A document's candidates for names, each with its kind."""

    def __init__(self, prose: Prose, mentions: Sequence[Mention]) -> None:
        self._prose = prose
        self.kinds: dict[Mention, str] = {}
        self.keys: dict[Mention, str] = {}
        self.stems: dict[Mention, str] = {}  # equal for "Acme" and "ACME, Inc."
        self.cuts: dict[int, list[Mention]] = defaultdict(list)  # by their first word, the shortest first
        self.cuts_to: dict[int, list[Mention]] = defaultdict(list)  # by where they stop, the longest first
        self.with_form: set[Mention] = set()
        for mention in mentions:
            form = _legal_form_start(prose, mention)
            self.kinds[mention] = "firm" if form else _kind_without_form(prose, mention)
            self.keys[mention] = name_key(str(mention.value))
            self.stems[mention] = _stem(prose, mention, form, self.kinds[mention])
            if form:
                self.with_form.add(mention)
            self.cuts[mention.first].append(mention)
            self.cuts_to[mention.stop].append(mention)
        self._clean_starts = Counter(self.keys[cuts[0]] for cuts in self.cuts_to.values())

    def whole(self, first: int, stop: int | None = None) -> Mention:
        """Of the cuts from `first`, the one that ends with its legal form, or else the longest without a comma."""
        cuts = [cut for cut in self.cuts[first] if stop is None or cut.stop <= stop] or self.cuts[first][:1]
        whole = cuts[0]
        for cut in cuts[1:]:
            if self.takes_in_more(cut):
                continue
            if whole in self.with_form:
                is_longer = self._continues(whole, cut)
            else:
                is_longer = cut in self.with_form or self._is_one_name(whole, cut)
            if is_longer:
                whole = cut
        return whole

    def _is_one_name(self, shorter: Mention, cut: Mention) -> bool:
        """Without a legal form to show its end, a name stops at a comma, a bracket or an ordinary word."""
        prose = self._prose
        added = range(shorter.stop, cut.stop)
        words = prose.words[added.start : added.stop]
        if "(" in words or (is_described(prose, shorter.stop) and words[0] != ","):
            return False
        if "," in words:  # but "Secretaría de Niñez, Adolescencia y Familia, representada"
            is_series = "also" in prose.concepts(added.start, added.start + 3) and self.kinds[cut] == "body"
            return is_series and is_described(prose, cut.stop)
        is_ordinary = any(len(prose.words[index]) > 2 and _is_small(prose, index) for index in added)
        return not is_ordinary or shorter.stop - shorter.first == 1 or is_described(prose, cut.stop)

    def takes_in_more(self, cut: Mention) -> bool:
        """It holds an office, a label or "and the"; or its end is a firm's name that stands by itself elsewhere."""
        prose = self._prose
        for hit in prose.hits(cut.first, cut.stop):
            if hit.meaning in _NOT_IN_NAMES and not self._is_part_of_name(cut, hit):
                return True
            if hit.meaning == "also" and self._starts_another(cut, hit.stop):
                return True
        if self.kinds[cut] != "firm":
            return False
        if self._starts_in_address(cut):
            return True
        uses = self._clean_starts[self.keys[cut]]
        inner = [other for other in self.cuts_to[cut.stop] if other.first > cut.first and self.kinds[other] == "firm"]
        return any(self._clean_starts[self.keys[other]] >= max(1, uses) for other in inner)

    def _starts_in_address(self, firm: Mention) -> bool:
        """As in "with offices in Dover, Acme LLC" and "Ohio, Acme LLC"."""
        prose = self._prose
        others = [other for other in self.cuts_to[firm.stop] if other.first > firm.first and other in self.with_form]
        if not any(prose.words[other.first - 1] == "," for other in others):
            return False
        is_place = any(prose.lexicon.places.find(prose.words, firm.first, firm.first + 1))
        return is_place or "seat" in prose.concepts(firm.first - 5, firm.first)

    def _starts_another(self, cut: Mention, index: int) -> bool:
        """After the "and" of "the Ministry and the City of Leeds", but not in "Institute of Water and the Woods"."""
        prose = self._prose
        if prose.word(index) not in prose.lexicon.articles:
            return prose.word(index - 2) == "-" or prose.word(index - 4).isdigit()  # after an aside or an address
        if self.kinds[cut] != "body" or any(prose.lexicon.places.find(prose.words, index, cut.stop)):
            return True
        return bool(prose.concepts(index, cut.stop) & {"body", "firm", "person"})

    def _is_part_of_name(self, cut: Mention, hit: Hit) -> bool:
        """As in "Executive Jet Management, Inc.": a firm's name on one line, which no little word follows."""
        prose = self._prose
        if self.kinds[cut] != "firm" or hit.meaning in ("between", "recital", "called"):
            return False
        is_parted = prose.word(hit.stop) in (",", ")") and cut.stop - hit.stop > 3
        following = prose.words[hit.stop : min(hit.stop + 3, cut.stop)]
        is_joined = not prose.lexicon.name_joiners.isdisjoint(following)
        return is_on_one_line(prose, cut.first, cut.stop) and not (is_parted or is_joined)

    def _continues(self, firm: Mention, longer: Mention) -> bool:
        """As in "Co., Ltd.", "L.P. II", "& Company Holdings LP" and "Corporation of America"."""
        prose = self._prose
        added = [word for word in prose.words[firm.stop : longer.stop] if word.isalnum()]
        if self.stems[firm] == self.stems[longer] or all(len(word) < 4 for word in added):
            return longer in self.with_form
        if prose.word(firm.stop - 2) == "&" or "also" in prose.concepts(firm.stop - 2, firm.stop - 1):
            return self.kinds[longer] == "firm" and not starts_line(prose, firm.stop)
        place = next(prose.lexicon.places.find(prose.words, firm.stop + 1, firm.stop + 2), None)
        is_of_place = len(added) == 2 or (place is not None and place.stop == longer.stop)
        ends_in_long_form = len(prose.word(firm.stop - 1)) > 6
        return ends_in_long_form and prose.word(firm.stop) in prose.lexicon.name_joiners and is_of_place


@cached_per_source
def names_of(source: Source) -> Names:
    return Names(source.prose, source.mentions("names"))


def _stem(prose: Prose, mention: Mention, form: int | None, kind: str) -> str:
    """The name without what varies: its legal form, a person's initials, and the endings of a body's words."""
    if form:
        return name_key(prose.printed(mention.first, form))
    words = [word for word in prose.words[mention.first : mention.stop] if word.isalnum()]
    if kind == "person":
        return "".join(word for word in words if len(word) > 1)
    if kind == "body" and not prose.lexicon.main.title_case_names:
        return "".join(word[:ROOT] for word in words)
    return name_key(str(mention.value))


def _is_small(prose: Prose, index: int) -> bool:
    word = prose.words[index]
    return word.isalpha() and not prose.is_capitalised(index) and word not in prose.lexicon.name_joiners


def _legal_form_start(prose: Prose, mention: Mention) -> int | None:
    """Where the legal forms that end the name begin: at "Co." in "Acme Co., Ltd."."""
    start = None
    reached = mention.stop - 1 if ends_firm(prose.words[mention.stop - 1]) else mention.stop
    for form in reversed(list(prose.lexicon.legal_forms.find(prose.words, mention.first + 1, mention.stop))):
        if form.stop >= reached and not follows_initial(prose, form.first):
            start = form.first
            reached = form.first - 2
            while reached < form.first and prose.words[reached].isalnum():
                reached += 1
    return start


def _kind_without_form(prose: Prose, mention: Mention) -> str:
    first, stop = mention.first, mention.stop
    lead = prose.concepts(first - 2, first + 1)
    if "firm" in lead and "body" not in lead and not prose.lexicon.main.title_case_names:
        return "firm"
    if "person" in lead and "body" not in prose.concepts(first, first + 1):
        return "person"
    if "body" in lead or "body" in prose.concepts(first, stop):
        return "body"
    shape = shape_of(prose, first, stop)
    if not _PERSON.fullmatch(shape):
        return "other"
    is_called_so = not prose.concepts(stop, stop + 5).isdisjoint(("individual", "personally", "person"))
    is_signed = "signed" in prose.concepts(first - 3, first)
    is_unusual = "I" in shape or not all(map(is_common, prose.words[first:stop]))
    return "person" if is_called_so or is_signed or is_unusual else "other"


def shape_of(prose: Prose, first: int, stop: int) -> str:
    """X is a capitalised word, I an initial, x any other word and 0 a number."""
    indexes = range(max(0, first), min(stop, first + 8, len(prose.words)))
    return "".join([_word_shape(prose, index) for index in indexes])


def _word_shape(prose: Prose, index: int) -> str:
    word = prose.words[index]
    if not word.isalpha():
        return "0" if word[0].isdigit() else word
    if not prose.is_capitalised(index):
        return "x"
    return "I" if len(word) == 1 else "X"
