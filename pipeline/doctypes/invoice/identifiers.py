"""The bank accounts on an invoice. A pattern finds them, and their check digits prove them."""

import re

from pagemill.pipeline.doctypes.invoice.sheet import Sheet
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.text.identifiers import compact, iban_length, is_valid_iban
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

SURE, ONE_OF_SEVERAL, OWNER_UNCLEAR, UNREAD = 0.997, 0.9, 0.6, 0.3  # confidences
_IBAN_LIKE = re.compile(r"\b[A-Z]{2}\d\d(?: [A-Z0-9]{4}){3,}")
_IBAN_START = re.compile(r"(?:(?<![A-Za-z0-9])|(?<=IBAN))([A-Z]{2}) ?[\dO]{2}(?=[ \t-]?[A-Z0-9]{3})")
_GROUPS = re.compile(r"[A-Z0-9]+(?:[ \t-][A-Z0-9]+)*")
_WORD_AFTER = re.compile(r"\t(?!\d{1,4}\b)|[ -](?=IBAN|BIC|SWIFT)")


def ibans_on(sheet: Sheet) -> list[Mention]:
    """Those whose check digits are right, and those that are plainly meant as one."""
    prose, found = sheet.prose, []
    for start in _IBAN_START.finditer(prose.text):
        length, groups = iban_length(start[1]), _GROUPS.match(prose.text, start.start())
        if not (length and groups):
            continue
        places = [start.start() + at for at, letter in enumerate(groups[0]) if letter.isalnum()][:length]
        code, first = "".join(prose.text[place] for place in places), prose.index_at(start.start())
        code = next(filter(is_valid_iban, [code, code[:2] + code[2:].replace("O", "0")]), code)
        if not is_valid_iban(code):
            # It must not be made up to its length with the words that follow.
            code = code[: len(compact(_WORD_AFTER.split(groups[0])[0]))]
            if not _is_meant_as_iban(sheet, first, len(code)):
                continue
        found.append(Mention(first, prose.index_at(places[len(code) - 1]) + 1, (code,)))
    return found


def _is_meant_as_iban(sheet: Sheet, first: int, length: int) -> bool:
    if "iban" in sheet.prose.words[max(0, first - 5) : first]:
        return length >= 14
    return length >= 18 and "bank" in sheet.cues(range(first - 6, first + 6))


def iban_of(sheet: Sheet) -> Field:
    """The first account to pay into. One that is to be debited is the buyer's."""
    printed = ibans_on(sheet)
    payable = [mention for mention in printed if not _is_the_buyers(sheet, mention)]
    if not payable:
        if printed:
            return not_found(ONE_OF_SEVERAL)
        return not_found(UNREAD if "iban" in sheet.prose.words or _IBAN_LIKE.search(sheet.prose.text) else SURE)
    first = payable[0]
    debits = [hit for hit in sheet.hits(range(first.first - 12, first.first)) if hit.meaning == "direct_debit"]
    if any(not sheet.worded("yours", range(hit.first, hit.stop)) for hit in debits):  # "your account" says too little
        return sheet.field(first, OWNER_UNCLEAR)
    return sheet.field(first, ONE_OF_SEVERAL if len({mention.value for mention in payable}) > 1 else SURE)


def _is_the_buyers(sheet: Sheet, iban: Mention) -> bool:
    cell = sheet.cell_at(iban.first)
    if len(cell.words) >= 18:
        return "direct_debit" in sheet.cues(range(iban.first - 25, iban.stop + 12))
    return bool(sheet.worded("yours", range(max(cell.words.start, iban.first - 4), iban.first)))
