"""The bank accounts on an invoice. A pattern finds them, and their check digits prove them."""

import re

from pagemill.pipeline.doctypes.forms.sheet import Sheet
from pagemill.pipeline.extraction.source import cached_per_source, not_found
from pagemill.pipeline.text.identifiers import compact, iban_length, is_valid_iban
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

# Confidences.
SURE = 0.997
ONE_OF_SEVERAL = 0.9
OWNER_UNCLEAR = 0.6
UNREAD = 0.3

SHORTEST_LABELLED = 14  # characters of an IBAN with wrong check digits, after the word "IBAN"
SHORTEST_UNLABELLED = 18  # and near a word such as "bank"
SHORTEST_SENTENCE = 18  # words in a cell
_IBAN_LIKE = re.compile(r"\b[A-Z]{2}\d\d(?: [A-Z0-9]{4}){3,}")
_IBAN_START = re.compile(r"([A-Z]{2})(?:(?<![A-Za-z0-9]..)|(?<=IBAN..)) ?[\dO]{2}(?=[ \t-]?[A-Z0-9]{3})")
_GROUPS = re.compile(r"[A-Z0-9]+(?:[ \t-][A-Z0-9]+)*")
_WORD_AFTER = re.compile(r"\t(?!\d{1,4}\b)|[ -](?=IBAN|BIC|SWIFT)")


def iban_of(sheet: Sheet) -> Field:
    """The first account to pay into. One that is to be debited is the buyer's."""
    printed = ibans_on(sheet)
    if not printed:
        seems_to_have_one = "iban" in sheet.prose.words or _IBAN_LIKE.search(sheet.prose.text)
        return not_found(UNREAD if seems_to_have_one else SURE)
    payable = [mention for mention in printed if not _is_the_buyers(sheet, mention)]
    if not payable:
        return not_found(ONE_OF_SEVERAL)
    payable = _without_vat_numbers(sheet, payable)
    first = payable[0]
    if _is_near_talk_of_a_debit(sheet, first):
        return sheet.field(first, OWNER_UNCLEAR)
    accounts = {mention.value for mention in payable}
    return sheet.field(first, ONE_OF_SEVERAL if len(accounts) > 1 else SURE)


@cached_per_source
def ibans_on(sheet: Sheet) -> list[Mention]:
    """Those whose check digits are right, and those that are plainly meant as one."""
    starts = _IBAN_START.finditer(sheet.prose.text)
    mentions = (_iban_at(sheet, start.start(), country=start[1]) for start in starts)
    return [mention for mention in mentions if mention]


def _iban_at(sheet: Sheet, offset: int, country: str) -> Mention | None:
    prose = sheet.prose
    length = iban_length(country)
    groups = _GROUPS.match(prose.text, offset)
    if not (length and groups):
        return None
    offsets = [offset + index for index, character in enumerate(groups[0]) if character.isalnum()][:length]
    first = prose.index_at(offset)
    printed = "".join(prose.text[index] for index in offsets)
    with_zeros = country + printed[2:].replace("O", "0")  # which OCR may take for letters
    iban = next(filter(is_valid_iban, [printed, with_zeros]), None)
    if iban is None:
        # It must not be made up to its length with the words that follow.
        own_groups = _WORD_AFTER.split(groups[0])[0]
        iban = printed[: len(compact(own_groups))]
        if not _is_meant_as_iban(sheet, first, len(iban)):
            return None
    last = prose.index_at(offsets[len(iban) - 1])
    return Mention(first, last + 1, (iban,))


def _is_meant_as_iban(sheet: Sheet, first: int, length: int) -> bool:
    if "iban" in sheet.prose.words[max(0, first - 5) : first]:
        return length >= SHORTEST_LABELLED
    return length >= SHORTEST_UNLABELLED and "bank" in sheet.cues(range(first - 6, first + 6))


def _without_vat_numbers(sheet: Sheet, mentions: list[Mention]) -> list[Mention]:
    """Beside a valid account, a VAT number that the next cell's digits make as long as an IBAN is none."""
    if not any(is_valid_iban(str(mention.value)) for mention in mentions):
        return mentions
    return [one for one in mentions if is_valid_iban(str(one.value)) or sheet.is_one_cell(one.first, one.stop)]


def _is_near_talk_of_a_debit(sheet: Sheet, iban: Mention) -> bool:
    """The words "your account" alone say too little."""
    near = range(iban.first - 12, min(iban.stop + 4, sheet.cell_at(iban.stop - 1).words.stop))
    debits = [hit for hit in sheet.hits(near) if hit.meaning == "direct_debit"]
    return any(not sheet.worded("yours", range(hit.first, hit.stop)) for hit in debits)


def _is_the_buyers(sheet: Sheet, iban: Mention) -> bool:
    cell = sheet.cell_at(iban.first)
    if len(cell.words) >= SHORTEST_SENTENCE:
        return "direct_debit" in sheet.cues(range(iban.first - 25, iban.stop + 12))
    label = range(cell.words.start, iban.first)[-4:]
    lead_in = range(cell.words.start, iban.first)[-8:]
    return bool(sheet.worded("yours", label) or sheet.worded("drawn_from", lead_in))
