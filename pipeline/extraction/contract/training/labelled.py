"""Labelled documents, and which candidates their labels make right.

The public sets label fewer fields than the schema has, so some labels are worked out from theirs here.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz

from pagemill.models.ranker import Shelf
from pagemill.pipeline.extraction.contract.ranking import KINDS
from pagemill.pipeline.extraction.contract.shortlist import Party, party_features, shortlist_of
from pagemill.pipeline.extraction.labelled import labelled_documents
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.matching import comparable
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import fold

Row = dict[str, Any]
Right = dict[str, list[int] | None]


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))


class Labels:
    def __init__(self, source: Source, row: Row, set_name: str) -> None:
        self.source, self._prose, self.row, self.set_name = source, source.prose, row, set_name
        self.filer = row["file"].split("_")[0].lower()
        self._fields, self._quotes = row["fields"], row.get("quotes", {})

    def values(self) -> Right:
        right = {name: self._matching(name, self._fields[name]) for name in KINDS if name in self._fields}
        if (dated := self._fields.get("start_date", self._fields.get("signing_date"))) is not None:
            right |= self._one_date_for_two(dated)
        if self.set_name == "cuad":
            right |= self._from_cuad(right)
        elif self.set_name == "nda":
            right |= {"contract_value": [], "liability_cap": [], "payment_terms": []}
            for name, concept in (("renewal_term", "renew"), ("renewal_notice", "renew"), ("expiration_date", "end")):
                if not self._near(name, {concept}, 25):
                    right[name] = []
        return right

    def _mentions(self, name: str) -> list[Mention]:
        return self.source.mentions(KINDS[name])

    def _matching(self, name: str, values: list[str]) -> list[int] | None:
        wanted = {comparable(name, value) for value in values}
        equal = [
            index
            for index, m in enumerate(self._mentions(name))
            if any(comparable(name, r) in wanted for r in m.readings)
        ]
        quoted = [index for index in equal if index in self._quoted(name, self._quotes.get(name, []))]
        return quoted or equal or (None if values else [])

    def _quoted(self, name: str, quotes: list[str]) -> list[int]:
        """The mentions whose sentence holds one of the quotations, or lies in one."""
        found, wanted = [], [_words(quote) for quote in quotes]
        for index, mention in enumerate(self._mentions(name) if quotes else []):
            sentence = self._prose.sentence_at(mention.first)
            words = _words(self._prose.printed(sentence.start, max(sentence.stop, mention.stop)))
            if any(len(words & quote) >= 0.85 * min(len(quote), max(8, len(words))) for quote in wanted):
                found.append(index)
        return found

    def _near(self, name: str, concepts: set[str], reach: int) -> list[int]:
        return [
            i
            for i, m in enumerate(self._mentions(name))
            if concepts <= self._prose.concepts(m.first - reach, m.stop + reach // 2)
        ]

    def _one_date_for_two(self, dated: list[str]) -> Right:
        """Whether the one labelled date is the effective date, the agreement's, or both, shows in its wording."""
        equal, effective = self._matching("agreement_date", dated), self._near("effective_date", {"effective"}, 8)
        if not equal:
            return {"agreement_date": equal} | (
                {"effective_date": equal} if self.set_name == "nda" or not effective else {}
            )
        own = [index for index in equal if index in effective]
        right: Right = {"effective_date": own} if own or self.set_name == "nda" or not effective else {}
        made = self._near("agreement_date", {"made"}, 10)
        if self.set_name != "nda" or not own or set(made) & set(equal):
            right["agreement_date"] = equal
        return right

    def _from_cuad(self, known: Right) -> Right:
        right: Right = {}
        quotes = self._quotes.get("expiration_date", [])
        if "expiration_date" in self._fields:
            printed = set(known["expiration_date"] or []) & set(self._quoted("expiration_date", quotes))
            right["expiration_date"] = sorted(printed)
        # The sentence that gives the end names the term too, before any renewal or notice.
        others = {
            *(known.get("renewal_notice") or []),
            *self._near("term", {"notice"}, 5),
            *self._near("term", {"renew"}, 9),
        }
        if quotes or self._fields.get("expiration_date") == []:
            right["term"] = [index for index in self._quoted("term", quotes) if index not in others][:1]
        caps = self._quoted("liability_cap", self.row["clauses"].get("cap_on_liability", []))
        right["liability_cap"] = [index for index in caps if index in self._near("liability_cap", {"cap"}, 25)]
        if not self._near("contract_value", {"total"}, 12):
            right["contract_value"] = []
        days = [
            index
            for index in self._near("payment_terms", {"pay", "invoice"}, 18)
            if str(self._mentions("term")[index].value)[-1] == "D"
        ]
        if days or not self._near("payment_terms", {"pay"}, 18):
            right["payment_terms"] = days
        return right

    def parties(self) -> Iterator[tuple[list[int], Right]]:
        """One question for each distinct name: is it a party?"""
        grouped = defaultdict(list)
        for index, mention in enumerate(self.source.mentions("names")):
            grouped[name_key(str(mention.value))].append(index)
        for key, indexes in grouped.items():
            if (is_party := self.is_party(key)) is not None:
                yield indexes, {"parties": list(range(len(indexes))) * is_party}

    def shortlisted(self, rankers: Shelf) -> Iterator[tuple[list[str], Right]]:
        """One question for each name on the shortlist, as if those before it were rightly decided."""
        shortlist, taken = shortlist_of(self.source, rankers), list[Party]()
        for party in shortlist:
            if (is_party := self.is_party(party.key)) is not None and not any(map(party.overlaps, taken)):
                yield party_features(self.source, party, taken, shortlist), {"party": [0] * is_party}
            taken += [party] * (is_party is not False)

    def is_party(self, key: str) -> bool | None:
        """A label that spells a name otherwise than the page says nothing about the page's spelling."""
        wanted, missed = self._party_keys
        return key in wanted or (None if any(fuzz.ratio(key, other) > 70 for other in missed) else False)

    @cached_property
    def _party_keys(self) -> tuple[set[str], set[str]]:
        wanted = set(map(name_key, self._fields["parties"]))
        return wanted, wanted - {name_key(str(mention.value)) for mention in self.source.mentions("names")}

    def clauses(self) -> Right:
        sentences = [_words(self._prose.printed(sentence.start, sentence.stop)) for sentence in self._prose.sentences]
        right: Right = {}
        for kind, spans in self.row["clauses"].items():
            quotes = [_words(span) for span in spans]
            found = sorted(
                {i for q in quotes for i, words in enumerate(sentences) if 3 * len(words & q) >= len(words) + len(q)}
            )
            right[kind] = found or (None if spans else [])
        return right


def labelled_contracts(sets: Path, store: Path) -> Iterator[Labels]:
    folders = [path.parent for path in sorted(sets.glob("*/labels.jsonl"))]
    return (Labels(Source(read), row, name) for read, row, name in labelled_documents(folders, store))
