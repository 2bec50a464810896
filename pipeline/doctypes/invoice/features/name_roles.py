"""A name in its place on the sheet, and the roles that the labels and headings there give it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.address_blocks import (
    is_first_under_heading,
    label_left_of,
    role_heading_over,
    roles_named,
)
from pagemill.pipeline.doctypes.invoice.weighing import name_of
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import Hit, fold

HEADED_LINES = 2  # under a heading, that have its role whatever else they say
_UNITS = ("kg", "Kg")  # and no legal form, as "KG" is
_WORD = re.compile(r"\w+")
_TOKEN = re.compile(r"\w+|\S")
_BEFORE_A_NAME = frozenset({"name", "salutation"})


class Name(NamedTuple):
    mention: Mention
    text: str
    key: str
    legal_forms: list[Hit]
    cell: Cell
    rest: range  # the words after it in its cell
    is_on_two_lines: bool

    @classmethod
    def of(cls, sheet: Sheet, mention: Mention) -> "Name":
        text = str(mention.value)
        cell = sheet.cell_at(mention.first)
        is_on_two_lines = text != sheet.prose.printed(mention.first, mention.stop)
        legal_forms = []
        if is_on_two_lines or sheet.has_legal_form(range(mention.first, mention.stop)):
            legal_forms = list(sheet.prose.lexicon.legal_forms.longest(_TOKEN.findall(fold(text))))
        rest = range(mention.stop, cell.words.stop)
        return cls(mention, text, name_of(mention), legal_forms, cell, rest, is_on_two_lines)

    @property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)

    @property
    def is_firm(self) -> bool:
        """Its legal form follows a word, or leads in capitals: "SARL Dupont"."""
        if not self.legal_forms:
            return False
        words = self.words
        leads = len(words) > 1 and len(words[0]) > 2 and words[0].isupper()
        return words[-1] not in _UNITS and (self.legal_forms[-1].first > 0 or leads)

    @property
    def ends_in_form(self) -> bool:
        return bool(self.legal_forms) and self.legal_forms[-1].stop >= len(_TOKEN.findall(self.text.rstrip(".")))


class Roles:
    """A name is announced by a label right before it or a heading right over it. Others near it only suggest a role."""

    def __init__(self, sheet: Sheet, labels: Labels, names: Sequence[Name]) -> None:
        self._sheet = sheet
        self._labels = labels
        self.suggested: dict[str, set[str]] = defaultdict(set)  # by a name's key
        self._announced_at: dict[int, set[str]] = {}  # by a name's first word
        self._cells_by_role: dict[str, set[Cell]] = defaultdict(set)
        for name in names:
            self.suggested[name.key] |= self._suggested_for(name)
            self._announced_at[name.mention.first] = announced = self._announced_for(name)
            for role in announced:
                self._cells_by_role[role].add(name.cell)
        self._all_suggested = set[str]().union(*self.suggested.values()) & {"buyer", "seller"}

    def announced(self, name: Name) -> set[str]:
        return self._announced_at[name.mention.first]

    def features(self, name: Name) -> list[str]:
        roles = self.suggested[name.key]
        announced = self.announced(name)
        beside = roles_named(self._sheet, self._labels.beside(name.mention).words[-3:])
        features = [
            f"says {sorted(beside)} {name.mention.first > name.cell.words.start}",
            f"said to be {sorted(roles)}",
            f"others said to be {sorted(self._all_suggested - roles)} {bool(roles)}",
        ]
        for role in roles:
            features.append(f"elsewhere {role}")
        for role in announced:
            features += [f"announced {role}", f"announced {role} {len(self._cells_by_role[role]) == 1} {not name.rest}"]
        for role in ("buyer", "seller"):
            if self._cells_by_role[role] - {name.cell}:
                features.append(f"another is announced {role} {sorted(announced)} {role in roles}")
        return features

    def _suggested_for(self, name: Name) -> set[str]:
        sheet = self._sheet
        roles = roles_named(sheet, self._labels.beside(name.mention).words[-4:])
        heading = role_heading_over(sheet, name.cell)
        if heading.distance and (heading.distance <= HEADED_LINES or is_first_under_heading(sheet, name.cell)):
            return roles.union(heading.roles)
        return roles

    def _announced_for(self, name: Name) -> set[str]:
        """What is said to be "to" is the buyer."""
        sheet = self._sheet
        label = self._labels.beside(name.mention)
        roles = set() if label.values_between else self._said_by_label(name, label.words)
        if not roles and is_first_under_heading(sheet, name.cell):
            opens_line = name.mention.first == name.cell.words.start or sheet.cues(label.words) & _BEFORE_A_NAME
            roles = set(role_heading_over(sheet, name.cell).roles) if opens_line else set()
        return {"buyer" if role == "to" else role for role in roles}

    def _said_by_label(self, name: Name, label: range) -> set[str]:
        sheet, prose = self._sheet, self._sheet.prose
        if not (label and (label.start in name.cell.words or label_left_of(sheet, name.cell))):
            return set()
        is_in_a_sentence = len(label) > 2 and prose.gap_before(label.stop) == " " and prose.word(label.stop) != ":"
        return roles_named(sheet, label[-2:] if is_in_a_sentence else label[-4:])
