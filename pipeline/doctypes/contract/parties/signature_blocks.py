"""Who signs, and for whom.

A block has a head, such as a firm's name or "EMPLOYEE", and under it a signer. Blocks that stand side by side may be
read across, as two heads and then two signers, who then pair off in order.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pagemill.pipeline.doctypes.contract.parties.name_kinds import names_of
from pagemill.pipeline.doctypes.contract.parties.signature_setting import (
    BESIDE,
    BLOCK,
    NEAR,
    OF_SIGNERS,
    TITLES,
    SignatureSetting,
)
from pagemill.pipeline.extraction.source import Source, cached_per_source
from pagemill.pipeline.text.name_cues import AROUND_SIGNATURE, concepts_leading_to
from pagemill.pipeline.text.prose import Mention, is_on_one_line, starts_line

# A label is "EMPLOYEE" or the like; a role is any other defined term that is no firm's short name.
HeadKind = Literal["a name", "a label", "a role", "witness", "nothing"]


class Head(NamedTuple):
    first: int
    kind: HeadKind
    name: Mention | None = None


@dataclass
class Signer:
    mentions: list[Mention]  # as signed, and as printed
    head: Head
    has_title: bool = False

    @property
    def signs_for_self(self) -> bool:
        return self.head.kind == "a label" or (self.head.kind in ("nothing", "a role") and not self.has_title)


@dataclass
class Signatures:
    heads: list[Mention] = field(default_factory=list)
    agents: list[Mention] = field(default_factory=list)  # "By: Acme GP LLC, its general partner"
    signers: list[Signer] = field(default_factory=list)

    @property
    def signatories(self) -> list[Mention]:
        """Those whom the signatures bind."""
        return [*self.heads, *(signer.mentions[-1] for signer in self.signers if signer.signs_for_self)]


@cached_per_source
def signatures_of(source: Source) -> Signatures:
    return _BlockParser(source).signatures()


class _BlockParser:
    def __init__(self, source: Source) -> None:
        self._prose = source.prose
        self._names = names_of(source)
        self._setting = SignatureSetting(source)
        self._found = Signatures()
        self._open_heads: list[Head] = []  # those that have no signer yet

    def signatures(self) -> Signatures:
        reached = 0
        for name in self._setting.whole_names():
            self._open_heads += self._labels(max(reached, name.first - AROUND_SIGNATURE), name.first)
            self._place(name, follows_name=name.first == reached)
            reached = name.stop
        self._read_captions()
        return self._found

    def _labels(self, first: int, stop: int) -> Iterator[Head]:
        prose = self._prose
        for hit in prose.hits(first, stop):
            if hit.meaning == "witness" and "closing" not in prose.concepts(hit.first - 1, hit.first):
                yield Head(hit.first, "witness")
            elif hit.meaning == "individual" and TITLES.isdisjoint(prose.concepts(hit.first - 1, hit.stop + 2)):
                is_set_apart = starts_line(prose, hit.first) or ":" in prose.words[hit.stop : hit.stop + 2]
                if prose.printed(hit.first, hit.stop).isupper() or (is_set_apart and prose.is_capitalised(hit.first)):
                    yield Head(hit.first, "a label")

    def _place(self, name: Mention, follows_name: bool) -> None:
        leads = concepts_leading_to(self._prose, name.first)
        if self._setting.from_last_mark(name.first) > BESIDE:
            leads -= OF_SIGNERS
        kind = self._names.kinds[name]
        if kind == "firm" or (kind == "body" and name.stop - name.first > 1):
            self._place_organisation(name, leads, follows_name)
        else:
            self._place_other(name, leads, follows_name)

    def _place_organisation(self, name: Mention, leads: set[str], follows_name: bool) -> None:
        prose = self._prose
        follows_by = "signs_for" in leads and prose.word(name.first - 1) == ":"
        if (follows_by and "\n" not in prose.gap_before(name.first)) or self._setting.acts_for_another(name):
            self._found.agents.append(name)
        elif "on_behalf" in leads or leads & OF_SIGNERS:
            self._add_head(name)
        elif self._setting.stands_apart(name, follows_name):
            reach = AROUND_SIGNATURE if self._names.kinds[name] == "firm" else NEAR
            if self._setting.to_next_mark(name.first) <= reach:
                self._add_head(name)
            else:
                self._add_below_signer(name)

    def _place_other(self, name: Mention, leads: set[str], follows_name: bool) -> None:
        is_person = self._names.kinds[name] == "person" and name.stop - name.first > 1
        if self._setting.is_label(name) and not leads & OF_SIGNERS:
            self._open_heads.append(Head(name.first, "a name" if self._setting.stands_for_firm(name) else "a role"))
        elif "on_behalf" in leads:
            if self._prose.is_capitalised(name.first - 2):  # "Für das Saarland"
                self._add_head(name)
        elif signer := self._signer_named(name):
            signer.mentions.append(name)
        elif leads & OF_SIGNERS:
            if is_person:
                self._add_signer(name)
        elif self._setting.stands_apart(name, follows_name):
            if self._setting.stands_over_line(name):
                self._add_head(name)
            elif is_person and ("individual" in leads or self._is_under_blank_line(name)):
                self._add_signer(name)

    def _is_under_blank_line(self, name: Mention) -> bool:
        signers = self._found.signers
        is_taken = bool(signers) and self._setting.distance(signers[-1].mentions[-1].stop, name.first) < NEAR
        return self._setting.from_last_mark(name.first) < NEAR and not is_taken

    def _add_head(self, name: Mention) -> None:
        self._found.heads.append(name)
        self._open_heads.append(Head(name.first, "a name", name))

    def _add_below_signer(self, name: Mention) -> None:
        """A letter gives the firm last, under its signer's name and title."""
        for signer in self._found.signers[-1:]:
            is_below = self._setting.distance(signer.mentions[-1].stop, name.first) < NEAR
            if is_below and starts_line(self._prose, name.first) and signer.head.kind == "nothing":
                self._found.heads.append(name)
                signer.head = Head(name.first, "a name", name)

    def _signer_named(self, name: Mention) -> Signer | None:
        """The one whose block this name belongs to: a block has a name both as signed and as printed."""
        for signer in reversed(self._found.signers[-2:]):
            last = signer.mentions[-1]
            signs_again = self._is_signed(name) and any(map(self._is_signed, signer.mentions))
            is_near = self._setting.distance(last.stop, name.first) < BLOCK
            if is_near and self._long_words(name) & self._long_words(last) and not signs_again:
                return signer
        return None

    def _is_signed(self, name: Mention) -> bool:
        return "signed" in concepts_leading_to(self._prose, name.first)

    def _long_words(self, name: Mention) -> set[str]:
        return {word for word in self._prose.words[name.first : name.stop] if len(word) > 2}

    def _add_signer(self, name: Mention) -> None:
        self._open_heads = [head for head in self._open_heads if self._setting.distance(head.first, name.first) < BLOCK]
        head = self._take_head(name)
        if head.name and self._long_words(head.name) == self._long_words(name):  # a person's own name is the head
            self._found.heads.remove(head.name)
            self._found.signers.append(Signer([head.name, name], Head(head.first, "a label")))
        else:
            self._found.signers.append(Signer([name], head))

    def _take_head(self, signer: Mention) -> Head:
        heads = self._open_heads
        if not heads:
            return Head(signer.first, "nothing")
        if self._has_signer_beside(signer):
            return heads.pop(0)
        self._open_heads = []
        if heads[-1].name is None and is_on_one_line(self._prose, heads[-1].first, signer.stop):
            return heads[-1]
        if len(heads) > 1 and self._are_side_by_side(heads[-2], heads[-1]):
            self._open_heads = heads[-1:]
            return heads[-2]
        return heads[-1]

    def _has_signer_beside(self, signer: Mention) -> bool:
        distance = self._setting.to_next_mark(signer.stop)
        return distance <= BESIDE and self._share_a_row(signer.stop - 1, signer.stop + int(distance))

    def _are_side_by_side(self, one: Head, other: Head) -> bool:
        """As "EMPLOYEE  ACME, INC." are, but not "COMPANY: ACME, INC."."""
        is_its_label = one.name is None and other.name is not None and self._prose.word(other.first - 1) == ":"
        return self._share_a_row(one.first, other.first) and not is_its_label

    def _share_a_row(self, one: int, other: int) -> bool:
        return not any("\n" in self._prose.gap_before(index) for index in range(one + 1, other + 1))

    def _read_captions(self) -> None:
        """A title, or "(Employee)", belongs to the name that stands last before it."""
        prose = self._prose
        mentions = [(mention, signer) for signer in self._found.signers for mention in signer.mentions]
        starts = sorted(mention.first for mention in [*self._found.heads, *(mention for mention, _ in mentions)])
        for mention, signer in mentions:
            following = starts[bisect_left(starts, mention.stop) :][:1]
            for hit in prose.hits(mention.stop, min([mention.stop + 4 * BLOCK, *following])):
                if self._setting.distance(mention.stop, hit.first) > 2 * NEAR:
                    break
                is_caption = "(" in prose.words[hit.first - 3 : hit.first]
                if hit.meaning in TITLES:
                    signer.has_title = True
                elif hit.meaning == "personally" or (hit.meaning == "individual" and is_caption):
                    signer.head = Head(hit.first, "a label")
                elif hit.meaning == "witness" and is_caption:
                    signer.head = Head(hit.first, "witness")
