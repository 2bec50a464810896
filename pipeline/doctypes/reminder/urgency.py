"""How far the dunning has gone, and by when the reminder wants its money."""

from collections.abc import Container

from pagemill.pipeline.doctypes.forms.paper import Paper
from pagemill.pipeline.doctypes.invoice.unpayable import signs_on
from pagemill.pipeline.extraction.source import not_found
from pagemill.pipeline.text.dates import dates_without_year
from pagemill.pipeline.text.prose import Mention
from pagemill.pipeline.types.record import Field

STATED = 0.95  # docs/inbox.md has the counts behind it
LEVELS = ("1", "2", "3", "4", "5")
LEAD_WORDS = 5


def level_of(paper: Paper) -> Field:
    """Only where it is counted, as in "2. Mahnung" and "Dunning level: 2". Firms name their steps differently."""
    level = _level_in_title(paper) or _labelled_level(paper)
    return paper.sheet.field(level, STATED) if level else not_found()


def _level_in_title(paper: Paper) -> Mention | None:
    prose = paper.sheet.prose
    other = signs_on(paper.sheet).other_kind
    title = other.title.cell.words if other and other.title else range(0)
    for index in title:
        level = prose.lexicon.ordinals.get(prose.words[index])
        is_ordinal = prose.word(index + 1) in {".", *prose.lexicon.ordinal_suffixes}
        is_counted = is_ordinal or index - title.start <= 2 or "level" in paper.meanings(range(title.start, index))
        if level is None and prose.words[index] in LEVELS and is_counted:
            level = int(prose.words[index])
        is_a_day = any(day.first <= index < day.stop for day in paper.dates)
        if level and level <= len(LEVELS) and not is_a_day:
            return Mention(index, index + 1, (level,))
    return None


def _labelled_level(paper: Paper) -> Mention | None:
    for code in paper.codes:
        if code.value in LEVELS and "level" in paper.meanings(paper.lead(code)[-LEAD_WORDS:]):
            return code._replace(readings=(int(str(code.value)),))
    return None


def deadline_of(paper: Paper, issued: Field, listed_rows: Container[int]) -> Field:
    """The new deadline. The invoices' own due dates have passed."""
    if issued.status != "found":
        return not_found()
    year = int(str(issued.value)[:4])
    for day in [*paper.dates, *dates_without_year(paper.sheet.prose, paper.dates, year)]:
        lead = paper.lead(day)[-LEAD_WORDS:]
        is_a_deadline = "pay_by" in paper.meanings(lead) or "due" in paper.cues(lead)
        is_ahead = all(str(reading) > str(issued.value) for reading in day.readings)
        if is_a_deadline and is_ahead and paper.sheet.cell_at(day.first).row not in listed_rows:
            return paper.sheet.field(day, STATED)
    return not_found()
