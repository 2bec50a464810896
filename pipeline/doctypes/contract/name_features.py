"""Describe each possible name to the ranker of parties."""

from bisect import bisect_left
from collections import Counter, defaultdict

from pagemill.models.ocr.spelling import is_known
from pagemill.pipeline.doctypes.contract.features import neighbours_of, place_of
from pagemill.pipeline.doctypes.contract.name_kinds import kind_of_name, shape_of
from pagemill.pipeline.doctypes.contract.signatories import at_signatures, in_preamble, is_standard_terms
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention, Prose


def name_features(source: Source) -> list[list[str]]:
    names = _Names(source)
    return [list(dict.fromkeys(names.describe(index))) for index in range(len(source.mentions("names")))]


@cached_per_source
def genre_of(source: Source) -> list[str]:
    """Signs of how many sides a document has, and of what kind."""
    prose = source.prose
    opening = Counter(hit.meaning for hit in prose.hits(0, 800))
    signs = {
        "standard": is_standard_terms(prose),
        "staff": _is_about_staff(prose),
        "letter": "salutation" in prose.concepts(0, 250),
        "between": "between" in prose.concepts(0, 120),
        "represented": opening["represented"] > 1,
        "offer": opening["standard_terms"] > 2,
    }
    return [f"{sign} {is_seen}" for sign, is_seen in signs.items()]


def _is_about_staff(prose: Prose) -> bool:
    return sum(hit.meaning == "individual" for hit in prose.hits(0, 800)) > 4


class _Names:
    """What a document's candidates say about each other."""

    def __init__(self, source: Source) -> None:
        prose = source.prose
        mentions = source.mentions("names")
        self._source = source
        self._prose = prose
        self._mentions = mentions
        self._keys = [name_key(str(mention.value)) for mention in mentions]
        self._legal_forms = [
            list(prose.lexicon.legal_forms.find(prose.words, mention.first + 1, mention.stop)) for mention in mentions
        ]

        self._indexes_by_key: dict[str, list[int]] = defaultdict(list)
        self._first_seen: dict[str, Mention] = {}
        self._in_second_half: set[str] = set()
        self._firm_ranks: dict[str, int] = {}
        opening_firm_ends = set()
        for index, (mention, key) in enumerate(zip(mentions, self._keys, strict=True)):
            self._indexes_by_key[key].append(index)
            self._first_seen.setdefault(key, mention)
            if mention.first > len(prose.words) / 2:
                self._in_second_half.add(key)
            if self._legal_forms[index]:
                self._firm_ranks.setdefault(key, len(self._firm_ranks))
                if mention.first < 250:
                    opening_firm_ends.add(mention.stop)
        self._opening_firms = len(opening_firm_ends)

        self._key_counts = Counter(self._keys)
        self._word_counts = Counter(prose.words)
        self._longest_from = {mention.first: mention.stop for mention in mentions}
        self._earliest_to = {mention.stop: mention.first for mention in reversed(mentions)}
        self._betweens = [hit.first for hit in source.hits_of("between")]
        self._in_preamble = {name_key(str(name.value)) for name in in_preamble(source)}
        self._at_signatures = {name_key(str(name.value)) for name in at_signatures(source)}
        self._is_standard = is_standard_terms(prose)
        self._is_about_staff = _is_about_staff(prose)
        # A word that the document also writes in small letters is an ordinary word, not a name.
        self._ordinary = set(prose.text.replace(",", " ").replace(".", " ").split())

    def describe(self, index: int) -> list[str]:
        prose = self._prose
        mention = self._mentions[index]
        key = self._keys[index]
        forms = self._legal_forms[index]
        first, stop = mention.first, mention.stop
        words = [word for word in prose.words[first:stop] if word.isalnum()]
        is_firm = any(hit.stop >= stop - 1 for hit in forms)
        paragraph = prose.paragraph(prose.paragraph_of(first))
        following = prose.words[stop : min(stop + 40, paragraph.stop)]
        bracket = following.index("(") if "(" in following else None
        in_bracket = [] if bracket is None else following[bracket + 1 : bracket + 5]
        prominence = [
            *self._prominence(mention, key, words),
            f"bracket {bracket and step(bracket + 1) // 2}",
            f"listed {key in self._in_preamble} signs {key in self._at_signatures}",
        ]
        kind = "firm" if is_firm else kind_of_name(prose, mention)
        ahead, behind = self._nearest_concepts(mention)
        brand = max(0 if word in self._ordinary else self._word_counts[word] for word in words[:2])
        share = step(5000 * self._word_counts[words[0]] // len(prose.words)) // 2
        return [
            *place_of(self._source, mention),
            *neighbours_of(prose, mention),
            *prominence,
            *(f"{feature} {is_firm}" for feature in prominence),
            *(f"{feature} {kind} {self._is_standard}" for feature in prominence),
            *(f"led by {concept} {kind}" for concept in ahead or ["nothing"]),
            *(f"followed by {concept} {kind}" for concept in behind or ["nothing"]),
            *(f"amid {one} {other}" for one in ahead for other in behind),
            f"mention {min(self._indexes_by_key[key].index(index), 3)} of {step(self._key_counts[key])} {kind}",
            *self._appearance(mention, words, is_firm),
            *self._surroundings(mention),
            f"form {is_firm} {any(hit.stop < stop - 2 for hit in forms)}",
            f"form rank {step(self._firm_ranks.get(key, 99) + 1)}",
            f"brand {step(brand) // 2} {is_firm}",
            f"brand share {share} {words[0] in self._ordinary} {is_firm}",
            *(f"w after {plain(word)}" for word in following[:8]),
            *(f"w called {word}" for word in in_bracket),
        ]

    def _nearest_concepts(self, mention: Mention) -> tuple[list[str], list[str]]:
        """Those that end last before the name, and those that begin first after it."""
        before = [hit for hit in self._prose.hits(mention.first - 9, mention.first) if hit.stop <= mention.first]
        after = self._prose.hits(mention.stop, mention.stop + 6)
        last = max((hit.stop for hit in before), default=0)
        return (
            [hit.meaning for hit in before if hit.stop == last],
            [hit.meaning for hit in after if hit.first == after[0].first],
        )

    def _prominence(self, mention: Mention, key: str, words: list[str]) -> list[str]:
        """These mean different things for firms and for people, so each is also paired with which it is."""
        first = mention.first
        is_early = self._first_seen[key].first < 400
        common = sum(word in self._ordinary and len(word) > 2 for word in words)
        number = bisect_left(self._betweens, first)
        since = f"{min(number, 3)} {step(first - self._betweens[number - 1]) // 2}" if number else "none"
        return [
            f"since between {since}",
            f"first time {self._first_seen[key] is mention}",
            f"repeats {step(self._key_counts[key])}",
            f"both ends {key in self._in_second_half} {is_early}",
            f"length {min(len(words), 8)}",
            f"ordinary {min(common, 3)} {min(len(words) - common, 3)}",
            f"early {step(first + 1) // 3}",
            f"firms {min(self._opening_firms, 3)} {is_early}",
            f"staff {self._is_about_staff} {is_early} {first > len(self._prose.words) / 2}",
            f"term {' '.join(words) in self._source.outline.definitions}",
            f"longest {self._longest_from[first] == mention.stop} {self._earliest_to[mention.stop] == first}",
        ]

    def _appearance(self, mention: Mention, words: list[str], is_firm: bool) -> list[str]:
        prose = self._prose
        lexicon = prose.lexicon
        first, stop = mention.first, mention.stop
        small = sum(not prose.is_capitalised(index) and len(prose.words[index]) > 3 for index in range(first, stop))
        place = next(lexicon.places.find(prose.words, first, first + 1), None)
        return [
            f"shape {shape_of(prose, first, stop)}",
            f"named in header {words[-1] in prose.words[: min(first, 40)]}",
            f"small letters {small} {is_firm}",
            f"capitals {str(mention.value).isupper()}",
            f"lines {len(prose.text[slice(*prose.offsets(first, stop))].splitlines())}",
            f"place {place and place.stop - place.first >= len(words)}",
            f"month {any(word in lexicon.months for word in words)}",
            f"dictionary {''.join('w' if is_known(word) else '-' for word in words[:4])} {is_firm}",
            f"w first {words[0]}",
            f"w last {words[-1]}",
            *(f"w in {word}" for word in words),
            *(f"in {concept}" for concept in prose.concepts(first, stop)),
            *(f"inside {concept}" for concept in prose.concepts(first + 1, stop)),
            *(f"opens {concept}" for concept in prose.concepts(first, first + 1)),
            *(f"holds {mark} {is_firm}" for mark in {",", "(", "-", "."}.intersection(prose.words[first : stop - 3])),
        ]

    def _surroundings(self, mention: Mention) -> list[str]:
        prose = self._prose
        lexicon = prose.lexicon
        first, stop = mention.first, mention.stop
        sentence = prose.sentence_at(first)
        before = prose.word(first - 1)
        signs = "signed" in prose.concepts(first - 4, first)
        has_office = "office" in prose.concepts(stop, stop + 12)
        return [
            f"form follows {any(lexicon.legal_forms.find(prose.words, stop, stop + 2))}",
            f"shape< {shape_of(prose, first - 2, first)} {prose.gap_before(first)[:1]!r}",
            f"shape> {prose.gap_before(stop)[:1]!r} {shape_of(prose, stop, stop + 2)}",
            f"signer {self._is_about_staff} {signs} {has_office}",
            f"article< {before in lexicon.articles} {before in lexicon.name_joiners}",
            f"honorific< {not lexicon.honorifics.isdisjoint(prose.words[max(0, first - 2) : first])}",
            *(f"before {concept}" for concept in prose.concepts(max(sentence.start, first - 60), first)),
            *(f"after {concept}" for concept in prose.concepts(stop, min(sentence.stop, stop + 40))),
            *(f"w before {plain(word)}" for word in prose.words[max(0, first - 5) : first]),
        ]
