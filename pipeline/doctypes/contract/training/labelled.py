"""Labelled documents, and which candidates their labels make right."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from pagemill.pipeline.doctypes.contract.parties.shortlist import Party, party_features
from pagemill.pipeline.doctypes.contract.values.candidates import KINDS, OWN_DATE, RANKER_OF, candidates_of
from pagemill.pipeline.evaluation.labelled import labelled_documents
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.text.durations import is_duration
from pagemill.pipeline.text.matching import comparable
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import fold
from pagemill.pipeline.types.record import Field

Row = dict[str, Any]
Right = dict[str, list[int] | None]
FORMULA = "formula"


def distinct_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))


class Labels:
    def __init__(self, source: Source, row: Row, set_name: str) -> None:
        self.source = source
        self.row = row
        self._prose = source.prose
        self.is_written = set_name.startswith("written")
        self.filer = row["file"].split("_")[0].lower()
        self._fields = row["fields"]
        self._quotes = row.get("quotes", {})

    def values(self) -> Right:
        """The right candidates for each labelled output of a ranker."""
        right = {name: self._matching(name, self._printed(name)) for name in KINDS if name in self._fields}
        if "signing_date" in self._fields:  # all that the French scans have
            right["agreement_date"] = self._matching("agreement_date", self._fields["signing_date"])
        for name in self.row.get("unclear", ()):
            if KINDS.get(name) == "durations":
                right[name] = self._without_a_length(name) or None
        if right.get("effective_date") and self._fields["effective_date"] == self._fields.get("agreement_date"):
            own = [index for index, date in enumerate(self._mentions("effective_date")) if date.value == OWN_DATE]
            right["effective_date"] = [*(right["effective_date"] or []), *own]
        if "auto_renews" in self._fields:
            right |= self._statements(right)
        return right

    def _printed(self, name: str) -> list[str]:
        """An end date that is worked out, or a cap that is a formula, is no candidate of a ranker."""
        if name in self.row.get("derived", ()):
            return []
        return [value for value in self._fields[name] if value != FORMULA]

    def _without_a_length(self, name: str) -> list[int]:
        """A duration that is labelled as unclear is most often redacted, or counted in working days."""
        mentions = enumerate(self._mentions(name))
        return [index for index, mention in mentions if not is_duration(str(mention.value))]

    def _statements(self, right: Right) -> Right:
        """Labels do not say which sentence is meant, but it is mostly the one that holds the term or the renewal."""
        renews = self._fields["auto_renews"]
        statements = self._mentions("auto_renews")
        fixing = self._holding(right, "term", "expiration_date") or list(range(len(statements)))
        cued = [
            index
            for index, cue in enumerate(statements)
            if self.source.sentence_concepts(cue.first) & {"renew", "by_itself", "automatic", "non_renewal"}
        ]
        renewing = sorted(set(cued).intersection(self._holding(right, "renewal_term"))) or cued
        return {
            "fixed_term": (fixing or None) if renews else [],
            "auto_renews": (renewing or None) if renews == [True] else [],
        }

    def _holding(self, right: Right, *names: str) -> list[int]:
        """The statements that hold a right candidate of one of these fields."""
        sentence_at = self._prose.sentence_at
        wanted = {sentence_at(self._mentions(name)[index].first) for name in names for index in right.get(name) or ()}
        return [index for index, cue in enumerate(self._mentions("auto_renews")) if sentence_at(cue.first) in wanted]

    def judge(self, name: str, field: Field) -> bool | None:
        """Whether the field is right; None if it has no label. Where no one value can be given, any answer is wrong."""
        if name in self.row.get("unclear", ()):
            return False
        wanted = self._fields.get(name)
        if name == "agreement_date" and name not in self._fields:
            wanted = self._fields.get("signing_date")
        if wanted is None or (field.derived_from and not wanted and "public" not in self.row):
            return None  # only the checked public sets label what is worked out
        values: list[Any] = field.value if isinstance(field.value, list) else [field.value]
        given = [
            FORMULA if isinstance(value, dict) and FORMULA in value else value for value in values if value is not None
        ]
        return {comparable(name, value) for value in given} == {comparable(name, value) for value in wanted}

    def _mentions(self, name: str) -> list[Mention]:
        return candidates_of(self.source)[RANKER_OF[name]]

    def _matching(self, name: str, values: list[str]) -> list[int] | None:
        wanted = {comparable(name, value) for value in values}
        equal = [
            index
            for index, mention in enumerate(self._mentions(name))
            if any(comparable(name, reading) in wanted for reading in mention.readings)
        ]
        if values and not equal:
            return None  # the right value is no candidate
        quotes = self._quotes.get(name, [])
        if name == "term" and not quotes:
            # CUAD's quotation for the end date is the sentence that gives the term.
            quotes = self._quotes.get("expiration_date", [])
        quoted = sorted(set(equal).intersection(self._quoted(name, quotes)))
        return quoted or equal

    def _quoted(self, name: str, quotes: list[str]) -> list[int]:
        """The mentions whose sentence holds one of the quotations, or lies in one."""
        if not quotes:
            return []
        wanted = [distinct_words(quote) for quote in quotes]
        found = []
        for index, mention in enumerate(self._mentions(name)):
            sentence = self._prose.sentence_at(mention.first)
            words = distinct_words(self._prose.printed(sentence.start, max(sentence.stop, mention.stop)))
            if any(len(words & quote) >= 0.85 * min(len(quote), max(8, len(words))) for quote in wanted):
                found.append(index)
        return found

    def parties(self) -> Iterator[tuple[list[int], Right]]:
        """One question for each distinct name: is it a party?"""
        grouped = defaultdict(list)
        for index, mention in enumerate(self.source.mentions("names")):
            grouped[name_key(str(mention.value))].append(index)
        for key, indexes in grouped.items():
            is_party = self.is_party(key)
            if is_party is not None:
                yield indexes, {"parties": list(range(len(indexes))) if is_party else []}

    def shortlisted(self, shortlist: list[Party]) -> Iterator[tuple[list[str], Right]]:
        """One question for each name on the shortlist, as if those before it were rightly decided."""
        taken: list[Party] = []
        for party in shortlist:
            is_party = self.is_party(party.key)
            if is_party is not None and not any(map(party.overlaps, taken)):
                yield party_features(self.source, party, taken, shortlist), {"party": [0] if is_party else []}
            if is_party is not False:
                taken.append(party)

    def is_party(self, key: str) -> bool | None:
        """A label that spells a name otherwise than the page says nothing about the page's spelling."""
        wanted, missed = self._party_keys
        if key in wanted:
            return True
        return None if any(fuzz.ratio(key, other) > 70 for other in missed) else False

    @cached_property
    def _party_keys(self) -> tuple[set[str], set[str]]:
        wanted = set(map(name_key, self._fields["parties"]))
        return wanted, wanted - {name_key(str(mention.value)) for mention in self.source.mentions("names")}


def labelled_contracts(sets: Path, store: Path) -> Iterator[Labels]:
    folders = [path.parent for path in sorted(sets.glob("*/labels.jsonl"))]
    return (Labels(Source(read), row, name) for read, row, name in labelled_documents(folders, store))
