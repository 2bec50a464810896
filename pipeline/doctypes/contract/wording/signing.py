"""Whether a contract is signed, and when."""

import re

import numpy as np
from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract.wording.datelines import OPENING, Dateline, Kind, datelines_of, is_handwritten
from pagemill.pipeline.extraction.flow import evidence_at
from pagemill.pipeline.extraction.source import EVEN, Source, ambiguous, not_found
from pagemill.pipeline.layout.boxes import cos_and_sin
from pagemill.pipeline.text.prose import Mention, Prose
from pagemill.pipeline.text.words import Hit
from pagemill.pipeline.types.page import FURNITURE, Mark, Page, enclosing
from pagemill.pipeline.types.record import Evidence, Field

UNREAD = "The date of signature is blank, or could not be read."
# In points: the room that handwriting takes after a line's last printed word, and around the line.
INK_LENGTH = 200
INK_MARGIN = 24
SIGNATURE_MARGIN = 60
TITLE_WORDS = 12
LONGEST_DRAFT_MARK = 80  # characters
_LINE_OR_CELL_END = re.compile(r"[\n\t]")
_DOCUSIGN_ID = re.compile(r":.{0,60}\b[0-9A-F]{15}\.\.\.", re.DOTALL)


def signature_dates(source: Source) -> list[Mention]:
    """The dates that were read in the closing formula and at the signatures."""
    return [line.date for line in datelines_of(source) if line.date]


def agreement_date(source: Source, likeliest: Field) -> Field:
    """No other date takes the place of a scanned date of signature that is handwritten, or was not read."""
    if all(page.route == "native" for page in source.pages):
        return likeliest
    if likeliest.value in _own_dates(source):
        return likeliest
    dates = signature_dates(source)
    if unread := _unread(source):
        return ambiguous([reading for date in dates for reading in source.candidates(date)], UNREAD, unread)
    written = _handwritten_dates(source)
    if written and likeliest.value not in [date.value for date in dates]:
        return source.field(written[-1], EVEN)
    return likeliest


def _handwritten_dates(source: Source) -> list[Mention]:
    dates = [line.date for line in datelines_of(source) if line.date and line.kind == Kind.FORMULA]
    return [date for date in dates if is_handwritten(source, range(date.first, date.stop))]


def _unread(source: Source) -> list[Evidence]:
    """An empty "Date:" does not matter under a formula that has its date."""
    lines = datelines_of(source)
    best_read = max((line.kind for line in lines if line.date), default=0)
    undated = [line for line in lines if not line.date and line.kind >= best_read]
    pieces = [piece for line in undated for piece in source.evidence(line.words)]
    scanned = [piece for piece in pieces if source.page(piece.page).route != "native"]
    return [_widened(piece, source.page(piece.page), INK_MARGIN, INK_LENGTH) for piece in scanned]


def _widened(evidence: Evidence, page: Page, margin: float, length: float = 0) -> Evidence:
    """OCR may have made no word of the handwriting, so the words' own box can miss it. `length` is added at its end."""
    printed = np.array(evidence.bbox) + np.array([-1, -1, 1, 1]) * margin
    further = printed + np.tile(cos_and_sin(page.angle), 2) * length
    on_page = np.array([printed, further]).clip(0, [page.width, page.height] * 2)
    return evidence.model_copy(update={"bbox": enclosing(on_page)})


def _own_dates(source: Source) -> list[JsonValue]:
    """Those that a contract gives itself at its head, whenever it was signed."""
    lines = [line for line in datelines_of(source) if _is_at_head(source.prose, line)]
    stated = [date for date in source.mentions("dates", range(OPENING)) if _dates_itself(source.prose, date)]
    return [date.value for date in stated] + [line.date.value for line in lines if line.date]


def _is_at_head(prose: Prose, line: Dateline) -> bool:
    return line.words.start < min(OPENING, len(prose.words) / 2)


def _dates_itself(prose: Prose, date: Mention) -> bool:
    """True for "This Agreement is made as of", a cover's "Dated", a letter's date and "Accord du"."""
    sentence = prose.sentence_at(date.first)
    before = prose.hits(sentence.start, date.first)
    meanings = [hit.meaning for hit in before]
    if date.first < TITLE_WORDS and meanings == ["agreement", "as_of"]:
        return True
    made = [hit for hit in before if hit.meaning == "made"]
    if not made:
        return date.first == sentence.start and date.stop == sentence.stop
    between = prose.concepts(made[0].first, date.first)
    if between & {"effective", "until"} and "also" not in between:
        return False  # "is concluded with effect from ...", unlike "is made and effective as of ..."
    documents = [hit for hit in before if hit.meaning in ("agreement", "amendment")]
    if documents and documents[0].first < documents[-1].first and documents[-1].stop >= made[-1].first:
        return False  # another one's: "This Order is made under the Agreement dated ..."
    return made[0].first == sentence.start or ("this" in meanings and "as_of" in meanings)


def signed_of(source: Source) -> Field:
    """False for a marked draft, true for a printed signature mark, or for a signature in ink on a scan."""
    return _draft_mark(source) or _signature_mark(source) or _signature_in_ink(source) or not_found()


def _draft_mark(source: Source) -> Field | None:
    seen = set()
    for page in source.pages:
        for block in page.blocks:
            may_be_mark = block.kind in FURNITURE or (page is source.pages[0] and not block.number)
            text = page.text[block.start : block.end]
            if not may_be_mark or len(text) > LONGEST_DRAFT_MARK or text in seen:
                continue
            seen.add(text)
            prose = Prose(text, source.prose.lexicon)
            if any(hit.meaning == "draft" and _marks_a_draft(prose, hit) for hit in prose.hits(0, 4)):
                evidence = evidence_at(source.document, page, block.start, block.end)
                return Field(status="found", value=False, text=text, evidence=[evidence])
    return None


def _marks_a_draft(prose: Prose, hit: Hit) -> bool:
    """As in "Draft of 3 May" and "Projet de contrat", but not "Draft Beer Supply" or "Chef de projet"."""
    small_words = prose.lexicon.function_words | prose.lexicon.name_joiners
    if prose.word(hit.first - 1) in small_words or prose.word(hit.stop) == ":":
        return False
    after = prose.past(hit.stop, small_words)
    word = prose.word(after)
    is_plain_word = word.isalpha() and len(word) > 1 and word not in prose.lexicon.months
    if is_plain_word and "\n" not in prose.gap_before(after):
        return bool(prose.concepts(after, after + 1) & {"agreement", "version"})
    return True


def _signature_mark(source: Source) -> Field | None:
    prose = source.prose
    marks = [hit for hit in source.hits_of("signed") if _is_mark(prose, hit)]
    marks += [hit for hit in source.hits_of("signs_for") if _has_docusign_id(prose, hit)]
    if not marks:
        return None
    mark = marks[0]
    paragraph = prose.paragraph_around(mark.first)
    evidence = source.evidence(range(mark.first, min(mark.stop + 4, paragraph.stop)))
    return Field(status="found", value=True, text=prose.printed(mark.first, mark.stop), evidence=evidence)


def _signature_in_ink(source: Source) -> Field | None:
    """It quotes the line of print at which the first signature stands."""
    for page in source.pages:
        for start, end in page.words.spans[(page.words.marks & Mark.AT_SIGNATURE.value) > 0].tolist():
            *_, before = _LINE_OR_CELL_END.split(page.text[:start])
            after, *_ = _LINE_OR_CELL_END.split(page.text[end:])
            evidence = evidence_at(source.document, page, start - len(before), end + len(after))
            return Field(status="found", value=True, evidence=[_widened(evidence, page, SIGNATURE_MARGIN)])
    return None


def _is_mark(prose: Prose, hit: Hit) -> bool:
    """Not a clause that speaks of signing, a line left blank, or the letters in "f/s/o"."""
    before = prose.word(hit.first - 1)
    after = prose.word(prose.past(hit.stop, {":"}))
    if before == after == '"' or after.startswith("_"):
        return False
    if all(word.isalpha() for word in prose.words[hit.first : hit.stop]):
        return prose.is_capitalised(hit.first) or "\n" in prose.gap_before(hit.first)
    is_inside_word = not prose.gap_before(hit.first) and before.isalnum()
    return not (is_inside_word and prose.printed(hit.first - 1, hit.first).islower())


def _has_docusign_id(prose: Prose, hit: Hit) -> bool:
    """DocuSign's newer stamp says only "Signed by:", above the signature's id."""
    _, end = prose.offsets(hit.first, hit.stop)
    return bool(_DOCUSIGN_ID.match(prose.text, end))
