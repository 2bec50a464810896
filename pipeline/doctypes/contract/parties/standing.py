"""What the preamble and the signature blocks say about each name. Two spellings of a name share it."""

from collections import defaultdict

from pagemill.pipeline.doctypes.contract.parties.list_items import Item
from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.doctypes.contract.parties.preamble import name_lists, preamble_of
from pagemill.pipeline.doctypes.contract.parties.signature_blocks import signatures_of
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.name_cues import OPENING
from pagemill.pipeline.text.prose import Mention, Prose, starts_line

LISTED = "listed"
HEAD = "head"
SIGNS_FOR_SELF = "signs for self"
REPRESENTS = "represents"
REPRESENTED = 7  # words from "represented" to the name
ADDRESS = 70  # words above a salutation


class Standing:
    def __init__(self, source: Source) -> None:
        self._names = names_of(source)
        self.places: dict[Mention, set[str]] = defaultdict(set)  # of the mentions that the parsers chose
        self._add_lists(source)
        self._add_signatures(source)
        self._add_addressees(source)
        self._by_key: dict[str, set[str]] = defaultdict(set)
        self._by_stem: dict[str, set[str]] = defaultdict(set)
        for mention, places in self.places.items():
            self._by_key[self._names.keys[mention]] |= places
            self._by_stem[self._names.stems[mention]] |= places

    def of_spelling(self, mention: Mention) -> set[str]:
        return self._by_key.get(self._names.keys[mention], set())

    def of_name(self, mention: Mention) -> set[str]:
        """With its legal form or without, and with its middle initials or without."""
        return self._by_stem.get(self._names.stems[mention], set()) | self.of_spelling(mention)

    def _add_lists(self, source: Source) -> None:
        preamble = preamble_of(source)
        for found in name_lists(source):
            place = "listed too" if found.is_own else "listed in recitals"
            if found.items is preamble:
                place = LISTED
            quality = f"{place} {found.is_announced} {min(found.clear_names, 2)}"
            for item in found.items:
                self.places[item.name] |= {place, quality}
                if item.spokesman:
                    self.places[item.spokesman].add("spokesman")
        for item in preamble:
            self._add_description(source.prose, item)

    def _add_description(self, prose: Prose, item: Item) -> None:
        description = range(item.name.stop, item.words.stop)
        is_called = "called" in prose.concepts(description.start, description.stop)
        if is_called or '"' in prose.words[description.start : description.stop]:
            self.places[item.name].add("listed with a short name")
        for first in description:
            if first in self._names.cuts and "represented" in prose.concepts(first - REPRESENTED, first):
                self.places[self._names.whole(first)].add(REPRESENTS)

    def _add_signatures(self, source: Source) -> None:
        signatures = signatures_of(source)
        for head in signatures.heads:
            self.places[head].add(HEAD)
        for agent in signatures.agents:
            self.places[agent].add("agent")
        free = {self._names.stems[signer.mentions[-1]] for signer in signatures.signers if signer.head.kind != "a name"}
        for signer in signatures.signers:
            if signer.head.name:
                self.places[signer.head.name].add("head with a signer")
            places = {f"signs under {signer.head.kind} {signer.has_title}"}
            if signer.signs_for_self:
                places.add(SIGNS_FOR_SELF)
            if signer.head.kind != "a name" and len(free) == 1:
                places.add("alone in signing for no firm")
            for mention in signer.mentions:
                self.places[mention] |= places

    def _add_addressees(self, source: Source) -> None:
        prose = source.prose
        salutation = next((hit for hit in source.hits_of("salutation") if hit.first < OPENING), None)
        if salutation is None:
            return
        greeted = {word for word in prose.words[salutation.stop : salutation.stop + 3] if len(word) > 2}
        for first in range(salutation.first - ADDRESS, salutation.first):
            if first in self._names.cuts and (starts_line(prose, first) or prose.word(first - 1) in (".", ":")):
                name = self._names.whole(first)
                is_greeted = not greeted.isdisjoint(prose.words[name.first : name.stop])
                self.places[name].add("greeted" if is_greeted else "above salutation")


@cached_per_source
def standing_of(source: Source) -> Standing:
    return Standing(source)
