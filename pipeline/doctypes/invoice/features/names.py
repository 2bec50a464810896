"""Features of the names on an invoice, for which is the vendor's and which the buyer's."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from pagemill.models.ocr.spelling import is_common
from pagemill.pipeline.doctypes.forms.cells import Cell
from pagemill.pipeline.doctypes.forms.labels import Labels
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.address_blocks import (
    ADDRESS_LINES,
    POSTCODE,
    ROLE_CUES,
    kind_of_line,
    roles_named,
)
from pagemill.pipeline.doctypes.invoice.features.common import context_features, shape, size_step, step_from_zero
from pagemill.pipeline.doctypes.invoice.features.name_roles import Name, Roles
from pagemill.pipeline.doctypes.invoice.features.neighbourhoods import Neighbourhoods
from pagemill.pipeline.doctypes.invoice.features.pages import TITLE_CUES
from pagemill.pipeline.extraction.steps import plain, step
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.text.words import fold

HEAD_CELLS = 60
MOST_RIVALS = 6
_DOMAIN = re.compile(r"(?:@|www\.|://)([a-z0-9.-]+)\.[a-z]{2,}")
_LABEL_CUES = TITLE_CUES | ROLE_CUES | {"date", "number"}
# The features that hold of a party, and not only of one place where it is named.
_OF_THE_PARTY = re.compile(
    r"(domain|headline|foot|contact near|tax number near|account near|registry near|imprint) True|"
    r"(sender line|in the window|address in the foot|address in a sender line) True|announced \w+$|"
    r"(first line|largest) 0$|elsewhere .*|over street$"
)


_is_common = lru_cache(20_000)(is_common)


def name_features(sheet: Sheet, labels: Labels, mentions: Sequence[Mention]) -> list[list[str]]:
    return NameFeatures(sheet, labels, mentions).of(range(len(mentions)))


class NameFeatures:
    """Holds what is known of the whole sheet. A firm is the key of a name with a legal form."""

    def __init__(self, sheet: Sheet, labels: Labels, mentions: Sequence[Mention]) -> None:
        self._sheet = sheet
        self._labels = labels
        self.names = [Name.of(sheet, mention) for mention in mentions]
        self.roles = Roles(sheet, labels, self.names)
        with_form = [name for name in self.names if name.is_firm]
        self._firms = list(dict.fromkeys(name.key for name in with_form))
        self.neighbourhoods = Neighbourhoods(sheet, (name.cell for name in with_form))
        self._domains = [name_key(domain) for domain in set(_DOMAIN.findall(sheet.folded_text))]

        head = [cell for cell in sheet.cells[:HEAD_CELLS] if len(cell.text) > 2]
        unlabelled = [cell for cell in head if _LABEL_CUES.isdisjoint(sheet.cues(cell.words))]
        by_size = sorted(unlabelled, key=lambda cell: -cell.size)
        self._order_steps = {cell: step_from_zero(rank) for rank, cell in enumerate(unlabelled)}
        self._size_steps = {cell: step_from_zero(rank) for rank, cell in enumerate(by_size)}
        self._headline = name_key(by_size[0].text) if by_size else ""
        self._foot_top = 0.8 * max((cell.top for cell in sheet.cells[-3:]), default=0)

        self._longest_in_cell: dict[Cell, int] = defaultdict(int)
        for name in self.names:
            if not name.is_on_two_lines:
                self._longest_in_cell[name.cell] = max(self._longest_in_cell[name.cell], len(name.text))

    def of(self, indexes: Sequence[int]) -> list[list[str]]:
        """A name's features draw on its other places and on all firms, which must be among these too."""
        names = [self.names[index] for index in indexes]
        described = list(map(self._own_features, names))
        _add_kin_and_rivals(described, names, self._firms)
        return described

    def _own_features(self, name: Name) -> list[str]:
        sheet = self._sheet
        is_firm = name.key in self._firms
        next_line = sheet.below(name.cell)
        if next_line and name.is_on_two_lines:
            next_line = sheet.below(next_line)
        setting = self._prominence(name) + self._surroundings(name, next_line)
        as_a_firm = f" {is_firm}"
        return [
            *context_features(sheet, self._labels, name.mention, with_far_labels=False),
            *setting,
            *[feature + as_a_firm for feature in setting],
            *self._as_a_firm(name, is_firm),
            *self._spelling(name, is_firm),
            *self._neighbours(name, next_line),
            *self.roles.features(name),
            *self.neighbourhoods.features(name.cell),
        ]

    def _prominence(self, name: Name) -> list[str]:
        cell = name.cell
        brand = name_key(max(name.words[:2], key=len))
        has_brand = len(brand) > 2
        repeats = step(self._sheet.text_key.count(name.key))
        return [
            f"first line {self._order_steps.get(cell)}",
            f"largest {self._size_steps.get(cell)}",
            f"domain {has_brand and any(brand in domain for domain in self._domains)}",
            f"headline {has_brand and brand in self._headline} {name.key == self._headline}",
            f"whole domain {len(name.key) > 4 and any(domain.startswith(name.key[:10]) for domain in self._domains)}",
            f"repeats {repeats if len(name.key) > 4 else None}",
            f"size {size_step(self._sheet, cell)}",
            f"starts cell {name.mention.first == cell.words.start} ends {not name.rest}",
            f"foot {cell.top > self._foot_top} {repeats}",
        ]

    def _surroundings(self, name: Name, next_line: Cell | None) -> list[str]:
        around = self.neighbourhoods.around(name.cell)
        next_kind = kind_of_line(self._sheet, next_line)
        address_follows = self._is_address(name.rest)
        is_addressed = address_follows or next_kind in ADDRESS_LINES
        has_firm_details = bool(around.cues & {"bank", "registry", "contact", "tax"})
        return [
            *around.features,
            f"over {next_kind}",
            f"imprint {is_addressed and around.is_after_amounts} {'bank' in around.cues}",
            f"addressed {is_addressed} {around.is_before_amounts} {has_firm_details}",
            f"address follows {address_follows}",
        ]

    def _as_a_firm(self, name: Name, is_firm: bool) -> list[str]:
        order = step_from_zero(self._firms.index(name.key)) if is_firm else None
        others = [firm for firm in self._firms if firm != name.key]
        has_form = bool(name.legal_forms)
        form_goes_on = has_form and self._sheet.has_legal_form(name.rest[:2])
        second_line = self._second_line(name)
        return [
            f"firm {order} of {min(len(self._firms), 3)}",
            f"form {has_form} {name.ends_in_form}",
            f"part of a firm {any(name.key in firm for firm in others)} {any(firm in name.key for firm in others)}",
            f"two lines {name.is_on_two_lines} {is_firm}",
            f"two lines {name.is_on_two_lines} {second_line}",
            f"form goes on {form_goes_on}",
        ]

    def _second_line(self, name: Name) -> str:
        """What speaks for or against its going on in the line below."""
        sheet = self._sheet
        under = sheet.below(name.cell)
        if under is None or name.rest:
            return ""
        has_form = sheet.has_legal_form(range(name.mention.first + 1, name.mention.stop))
        last_word = sheet.prose.word(name.mention.stop - 1)
        is_left_open = last_word in ("&", "-") or last_word in sheet.prose.lexicon.name_joiners
        return f"{has_form} {is_left_open or sheet.has_legal_form(under.words[:1])} {min(len(under.words), 2)}"

    def _spelling(self, name: Name, is_firm: bool) -> list[str]:
        sheet, words = self._sheet, name.words
        indexes = range(name.mention.first, name.mention.stop)
        in_dictionary = "".join("w" if _is_common(word) else "-" for word in words[:3])
        capitalised = sum(word[0].isupper() for word in words)
        features = [
            f"words {step(len(words))}",
            f"dictionary {in_dictionary} {is_firm}",
            f"letters {step(len(name.key))}",
            f"all cues {all(sheet.cues(range(index, index + 1)) for index in indexes)}",
            f"capitals {round(3 * capitalised / len(words))} {name.text.isupper()}",
            f"digits {any(map(str.isdigit, name.text))}",
            f"commas {min(name.text.count(','), 2)} {name.ends_in_form}",
            f"honorific {sheet.prose.words[indexes.start] in sheet.prose.lexicon.honorifics}",
        ]
        features += [f"holds {cue} {is_firm}" for cue in sheet.cues(indexes)]
        features += [f"opens with {cue}" for cue in sheet.cues(indexes[:1])]
        features += [f"w name {plain(fold(word))}" for word in words]
        return features

    def _neighbours(self, name: Name, next_line: Cell | None) -> list[str]:
        sheet, mention = self._sheet, name.mention
        next_word = shape(sheet.prose.word(mention.stop)) if name.rest else ""
        line_after_next = sheet.below(next_line) if next_line else None
        features = [
            f"bank {'bank' in sheet.cues(range(mention.first - 3, mention.stop + 3))}",
            f"cut at {next_word}",
            f"row {step(len(sheet.rows[name.cell.row]))}",
            f"is a label {sheet.prose.word(mention.stop) == ':'}",
            f"is a heading {bool(roles_named(sheet, range(mention.first, mention.stop)))} {bool(name.legal_forms)}",
            f"block {kind_of_line(sheet, next_line)} {kind_of_line(sheet, line_after_next)}",
            f"longest in its cell {len(name.text) >= self._longest_in_cell[name.cell]}",
        ]
        return features + [f"rest {cue}" for cue in sheet.cues(name.rest)]

    def _is_address(self, words: range) -> bool:
        if not words:
            return False
        text = self._sheet.prose.printed(words.start, words.stop)
        return "address" in self._sheet.cues(words) or bool(POSTCODE.search(text))


@lru_cache(20_000)
def _telling_part(feature: str) -> str | None:
    match = _OF_THE_PARTY.match(feature)
    return match[0] if match else None


def _add_kin_and_rivals(described: list[list[str]], names: Sequence[Name], firms: Sequence[str]) -> None:
    """Each name also gets what is telling about its other places on the sheet, and about the other firms."""
    telling: dict[str, set[str]] = defaultdict(set)
    for features, name in zip(described, names, strict=True):
        telling[name.key].update(filter(None, map(_telling_part, features)))
    for features, name in zip(described, names, strict=True):
        kin = [firm for firm in firms if len(name.key) > 3 and (firm in name.key or name.key in firm)]
        rivals = [firm for firm in firms[:MOST_RIVALS] if firm not in kin]
        is_firm = str(name.key in firms)
        features += {f"kin {feature}" for key in (name.key, *kin) for feature in telling[key]}
        features += {f"rival {feature} {is_firm}" for key in rivals for feature in telling[key]}
