"""An order's parties. They stand the other way round than on an invoice: the letterhead is the buyer's."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from pagemill.pipeline.doctypes.forms.cues import wording_of
from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.forms.same_vendor import is_same_vendor
from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.doctypes.invoice.features.address_blocks import kind_of_line, label_left_of, roles_named
from pagemill.pipeline.doctypes.invoice.head_fields import field_at
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.intake.vendor_list import split_name
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field, Fields

Role = Literal["vendor", "buyer", "delivery"]
LEAST_ODDS = 0.02  # of a name that has neither a heading nor a legal form
HEADED_LINES = 2  # under a heading; a contact may come first
LONGEST_HEADING = 5  # words


class _Party(NamedTuple):
    """`odds` are the invoice ranker's, that it is the vendor or the buyer."""

    name: Mention
    role: Role | None
    is_firm: bool
    odds: float


def parties_of(paper: Paper) -> Fields:
    """Neither has a confidence, since none was measured on real orders. So the gate shows both to a reviewer."""
    sheet = paper.sheet
    parties = sorted(_parties(paper), key=lambda party: (not party.is_firm, -party.odds))

    def called(role: Role | None) -> list[_Party]:
        return [party for party in parties if party.role == role]

    vendors = called("vendor")[:1]
    letterhead = _topmost(sheet, _other_than(vendors, called(None)))
    if not vendors:
        vendors = _other_than([*letterhead, *called("buyer"), *called("delivery")], called(None))[:1]
    if not vendors and called("buyer"):  # a vendor's own order form
        vendors = _other_than(called("buyer"), letterhead)
    buyers = sorted([*called("buyer"), *letterhead, *called("delivery")], key=lambda party: not party.is_firm)
    return {"vendor_name": _field(sheet, vendors), "buyer_name": _field(sheet, _other_than(vendors, buyers))}


def _parties(paper: Paper) -> Iterator[_Party]:
    sheet, candidates = paper.sheet, paper.candidates
    both_odds = zip(candidates.odds("vendor_name"), candidates.odds("buyer_name"), strict=True)
    for name, odds in zip(candidates.mentions["names"], map(sum, both_odds), strict=True):
        words, legal_form = split_name(str(name.value))
        cell = sheet.cell_at(name.first)
        is_title = any(wording_of("other_titles").find(sheet.prose.words, name.first, name.stop))
        role = _role_of(paper, name)
        has_own_label = role is not None and name.first > cell.words.start
        line_kind = kind_of_line(sheet, cell)
        is_plain_line = line_kind == "text" or (line_kind == "heading" and has_own_label)
        if not words or not (legal_form or (is_plain_line and not is_title)):
            continue
        if role or odds >= LEAST_ODDS or (legal_form and cell.is_in_upper_half):
            yield _Party(name, role, bool(legal_form), odds)


def _role_of(paper: Paper, name: Mention) -> Role | None:
    """By the label before it, or else by the heading over it."""
    sheet = paper.sheet
    cell = sheet.cell_at(name.first)
    if sheet.prose.word(name.first - 1) == ":" and name.first > cell.words.start:
        return _role_in(paper, range(cell.words.start, name.first))
    labels = filter(None, [label_left_of(sheet, cell), *sheet.block_over(cell, HEADED_LINES)])
    roles = (_role_in(paper, label.words) for label in labels if len(label.words) <= LONGEST_HEADING)
    return next(filter(None, roles), None)


def _role_in(paper: Paper, label: range) -> Role | None:
    """An order is from its buyer, and its addressee is the vendor."""
    sheet = paper.sheet
    if any(sheet.prose.lexicon.legal_forms.find(sheet.prose.words, label.start, label.stop)):
        return None  # "Office Supplies Ltd"
    if ":" in sheet.words_in(label)[:-1]:
        return None  # it has a value of its own: "Attn: Jo Lee"
    roles = roles_named(sheet, label)
    if "delivery" in roles:
        return "delivery"
    if "addressee" in paper.meanings(label):
        return "vendor"
    if "buyer" in roles or (roles and sheet.worded("sender", label) and len(sheet.trimmed(label)) == 1):
        return "buyer"
    return "vendor" if roles & {"seller", "to"} else None


def _topmost(sheet: Sheet, parties: Sequence[_Party]) -> list[_Party]:
    """In its fullest form, since a logo may give only its first word. Empty if there is none."""
    top = min(parties, key=lambda party: sheet.cell_at(party.name.first).row, default=None)
    return [party for party in parties if top and _are_one(party.name, top.name)][:1]


def _other_than(taken: Sequence[_Party], parties: Sequence[_Party]) -> list[_Party]:
    return [party for party in parties if not any(_are_one(party.name, other.name) for other in taken)]


def _are_one(one: Mention, other: Mention) -> bool:
    overlap = one.first < other.stop and other.first < one.stop
    return overlap or is_same_vendor(str(one.value), str(other.value))


def _field(sheet: Sheet, parties: Sequence[_Party]) -> Field:
    return field_at(sheet, parties[0].name, confidence=None) if parties else not_found()
