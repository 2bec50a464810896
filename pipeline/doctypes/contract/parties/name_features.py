"""Describe each possible name to the ranker of parties."""

from bisect import bisect_left
from collections import Counter, defaultdict

from pagemill.models.ocr.spelling import is_common
from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of, shape_of
from pagemill.pipeline.doctypes.contract.parties.preamble import preamble_of
from pagemill.pipeline.doctypes.contract.parties.signatories import is_standard_terms
from pagemill.pipeline.doctypes.contract.parties.signature_blocks import signatures_of
from pagemill.pipeline.doctypes.contract.parties.standing import HEAD, LISTED, SIGNS_FOR_SELF, standing_of
from pagemill.pipeline.doctypes.contract.values.features import neighbours_of, place_of, word_after, word_before
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.extraction.steps import step
from pagemill.pipeline.text.name_cues import is_described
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


def setting_of(source: Source) -> str:
    """The parsers err more where capitals say less about names, so the rankers learn apart how far to trust them."""
    return "title case" if source.prose.lexicon.main.title_case_names else "other case"


def _is_about_staff(prose: Prose) -> bool:
    return sum(hit.meaning == "individual" for hit in prose.hits(0, 800)) > 4


def _order(one: int, other: int) -> str:
    if one == other:
        return "same"
    return "earlier" if one < other else "later"


class _Names:
    """What a document's candidates say about each other."""

    def __init__(self, source: Source) -> None:
        prose = source.prose
        mentions = source.mentions("names")
        self._source = source
        self._prose = prose
        self._mentions = mentions
        self._names = names_of(source)
        self._standing = standing_of(source)
        self._keys = [self._names.keys[mention] for mention in mentions]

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
            if self._names.kinds[mention] == "firm":
                self._firm_ranks.setdefault(key, len(self._firm_ranks))
                if mention.first < 250:
                    opening_firm_ends.add(mention.stop)
        self._opening_firms = len(opening_firm_ends)

        self._key_counts = Counter(self._keys)
        # Standard terms name their issuer all through, where it is no candidate.
        counted = self._first_seen if not signatures_of(source).heads else {}
        self._uses = {key: step(prose.text.count(str(name.value))) for key, name in counted.items()}
        self._longest_from = {mention.first: mention.stop for mention in mentions}
        self._earliest_to = {mention.stop: mention.first for mention in reversed(mentions)}
        self._betweens = [hit.first for hit in source.hits_of("between")]
        self._preamble = preamble_of(source)
        self._sides = f"{min(len(self._preamble), 2)} {min(len(signatures_of(source).signatories), 2)}"
        self._with_form = {self._names.stems[name] for name in mentions if self._names.kinds[name] == "firm"}
        self._chosen_at = {index: name for name in self._standing.places for index in range(name.first, name.stop)}
        self._is_standard = is_standard_terms(prose)
        self._setting = setting_of(source)
        self._heads = step(len({self._names.keys[head] for head in signatures_of(source).heads})) // 2
        self._is_about_staff = _is_about_staff(prose)

    def describe(self, index: int) -> list[str]:
        prose = self._prose
        mention = self._mentions[index]
        key = self._keys[index]
        kind = self._names.kinds[mention]
        first, stop = mention.first, mention.stop
        words = [word for word in prose.words[first:stop] if word.isalnum()]
        is_firm = mention in self._names.with_form
        paragraph = prose.paragraph_around(first)
        following = prose.words[stop : min(stop + 40, paragraph.stop)]
        bracket = following.index("(") if "(" in following else None
        in_bracket = [] if bracket is None else following[bracket + 1 : bracket + 5]
        prominence = [
            *self._prominence(mention, key, words),
            f"bracket {bracket and step(bracket + 1) // 2}",
            f"described {is_described(prose, stop)}",
        ]
        ahead, behind = self._nearest_concepts(mention)
        brand = max(0 if prose.is_ordinary(word) else prose.count(word) for word in words[:2])
        share = step(5000 * prose.count(words[0]) // len(prose.words)) // 2
        return [
            *place_of(self._source, mention),
            *neighbours_of(prose, mention),
            *prominence,
            *[f"{feature} {kind} {is_firm} {self._is_standard}" for feature in prominence],
            *[f"{feature} {self._setting}" for feature in self._structure(mention, kind)],
            *[f"led by {concept} {kind}" for concept in ahead or ["nothing"]],
            *[f"followed by {concept} {kind}" for concept in behind or ["nothing"]],
            *[f"amid {one} {other}" for one in ahead for other in behind],
            f"mention {min(self._indexes_by_key[key].index(index), 3)} of {step(self._key_counts[key])} {kind}",
            *self._appearance(mention, words, is_firm),
            *self._surroundings(mention),
            *self._sentence(mention),
            f"kind {kind} {is_firm}",
            f"form rank {step(self._firm_ranks.get(key, 99) + 1)}",
            f"brand {step(brand) // 2} {is_firm}",
            f"brand share {share} {prose.is_ordinary(words[0])} {is_firm}",
            *map(word_after, following[:6]),
            *[f"w called {word}" for word in in_bracket],
        ]

    def _structure(self, mention: Mention, kind: str) -> list[str]:
        """What the parsers of the preamble and of the signature blocks made of it."""
        names = self._names
        own = self._standing.places.get(mention, ())
        spelt = self._standing.of_spelling(mention)
        named = self._standing.of_name(mention)
        summary = f"{LISTED in named} {HEAD in named or SIGNS_FOR_SELF in named}"
        item = next((item for item in self._preamble if mention.first in item.words), None)
        features = [
            *[f"here {place}" for place in own],
            *[f"spelt {place}" for place in spelt],
            *[f"named {place} {kind}" for place in named or ["nowhere"]],
            *[f"named {place} sides {self._sides}" for place in named or ["nowhere"]],
            *[f"named {place} staff {self._is_about_staff} {kind == 'firm'}" for place in named],
            f"stands {summary} {self._is_standard}",
            f"stands {summary} among {self._heads}",
            f"for self {SIGNS_FOR_SELF in named} {len(self._preamble) > 1} {self._is_about_staff} {kind}",
            f"stands {summary} {kind}",
            f"stands {summary} sides {self._sides} {kind}",
            f"sides {self._sides}",
            f"in an item {item and item.name == mention} {kind}",
            f"whole {names.whole(mention.first) == mention} {kind}",
            f"takes in more {names.takes_in_more(mention)}",
            f"has a form elsewhere {kind != 'firm' and names.stems[mention] in self._with_form} {summary}",
            f"past preamble {len(self._preamble) > 1 and mention.first > self._preamble[-1].words.stop} {summary}",
        ]
        chosen = self._chosen_at.get(mention.stop - 1) or self._chosen_at.get(mention.first)
        if chosen and not own:
            starts = _order(mention.first, chosen.first)
            features.append(f"other cut {starts} {_order(mention.stop, chosen.stop)} {kind} {bool(spelt)}")
        return features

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
        common = sum(len(word) > 2 and self._prose.is_ordinary(word) for word in words)
        number = bisect_left(self._betweens, first)
        since = f"{min(number, 3)} {step(first - self._betweens[number - 1]) // 2}" if number else "none"
        return [
            f"since between {since}",
            f"first time {self._first_seen[key] is mention}",
            f"repeats {step(self._key_counts[key])}",
            f"uses {self._uses.get(key)}",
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
        place = lexicon.places.at(prose.words, first)
        return [
            f"shape {shape_of(prose, first, stop)}",
            f"named in header {words[-1] in prose.words[: min(first, 40)]}",
            f"small letters {small} {is_firm}",
            f"capitals {str(mention.value).isupper()}",
            f"lines {len(prose.text[slice(*prose.offsets(first, stop))].splitlines())}",
            f"place {place and place.stop - place.first >= len(words)}",
            f"month {not lexicon.months.keys().isdisjoint(words)}",
            f"dictionary {''.join('w' if is_common(word) else '-' for word in words[:4])} {is_firm}",
            f"w first {words[0]}",
            f"w last {words[-1]}",
            *[f"w in {word}" for word in words],
            *[f"in {concept}" for concept in prose.concepts(first, stop)],
            *[f"inside {concept}" for concept in prose.concepts(first + 1, stop)],
            *[f"opens {concept}" for concept in prose.concepts(first, first + 1)],
            *[f"holds {mark} {is_firm}" for mark in {",", "(", "-", "."}.intersection(prose.words[first : stop - 3])],
        ]

    def _surroundings(self, mention: Mention) -> list[str]:
        prose = self._prose
        lexicon = prose.lexicon
        first, stop = mention.first, mention.stop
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
            *map(word_before, prose.words[max(0, first - 5) : first]),
        ]

    def _sentence(self, mention: Mention) -> list[str]:
        """In English these add nothing to what the parsers say."""
        prose = self._prose
        if prose.lexicon.main.title_case_names:
            return []
        sentence = prose.sentence_at(mention.first)
        before = prose.concepts(max(sentence.start, mention.first - 60), mention.first)
        after = prose.concepts(mention.stop, min(sentence.stop, mention.stop + 40))
        return [*[f"before {concept}" for concept in before], *[f"after {concept}" for concept in after]]
