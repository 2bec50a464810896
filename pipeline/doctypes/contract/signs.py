"""What calibration may know of each field beside the reader's own chance: the document, and the other fields."""

import re
from collections.abc import Mapping, Sequence

from pagemill.pipeline.doctypes.contract.values.passages import is_english
from pagemill.pipeline.doctypes.contract.values.ranking import Ranking
from pagemill.pipeline.doctypes.contract.values.readings import Readings
from pagemill.pipeline.doctypes.contract.wording import front
from pagemill.pipeline.doctypes.contract.wording.cap import cap_signs
from pagemill.pipeline.doctypes.contract.wording.title import title_signs
from pagemill.pipeline.extraction.choosing import Choice, true_signs
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.types.record import Fields, Issue

LONG = 9000  # words
SHORT = 1200
LABEL_REACH = 12
_REDACTION = re.compile(r"\[\W{0,3}\*|\*\*\*\]|XXXXX")
# The field whose outcome says most about each of these.
_COMPANIONS = {
    "agreement_date": "effective_date",
    "effective_date": "agreement_date",
    "expiration_date": "term",
    "term": "expiration_date",
    "renewal_term": "renewal_notice",
    "renewal_notice": "renewal_term",
}


def signs_of(
    readings: Readings, ranking: Ranking, fields: Fields, choices: Mapping[str, Choice], issues: Sequence[Issue]
) -> dict[str, list[str]]:
    source = readings.source
    common = true_signs(
        {
            "not English": not is_english(source),
            "long": len(source.prose.words) > LONG,
            "short": len(source.prose.words) < SHORT,
            "redacted": _REDACTION.search(source.prose.text),
            "amendment": front.is_amendment(source),
        }
    )
    signs = {name: common + [issue.code for issue in issues if issue.field == name] for name in fields}
    for name, choice in choices.items():
        if fields[name] is not choice.field:
            signs[name].append("by wording")
        if ranking.has_rival(name, choice):
            signs[name].append("has a rival")
        if companion := _COMPANIONS.get(name):
            signs[name].append(f"{companion} {fields[companion].status}")
    of_the_end = _of_the_end(source, choices["expiration_date"], choices["term"])
    for name in ("term", "expiration_date"):
        signs[name] += of_the_end
    if _counts_from_an_undated_day(readings, choices["term"]):
        signs["expiration_date"].append("from an undated day")
    signs["liability_cap"] += cap_signs(source)
    signs["title"] += title_signs(source)
    return signs


def _of_the_end(source: Source, end: Choice, term: Choice) -> set[str]:
    mention = end.mention or term.mention
    if mention is None:
        return set()
    return source.sentence_concepts(mention.first) & {"whichever", "secret"}


def _counts_from_an_undated_day(readings: Readings, term: Choice) -> bool:
    """As in "two years from the Commencement Date", where no date stands beside those words anywhere."""
    if term.mention is None:
        return False
    prose = readings.source.prose
    end = min(term.mention.stop + LABEL_REACH, prose.sentence_at(term.mention.first).stop)
    labels = [hit for hit in prose.hits(term.mention.stop, end) if hit.meaning == "start_label"]
    if not labels:
        return False
    uses = [
        hit.first
        for hit in readings.source.hits_of("start_label")
        if prose.words[hit.first] == prose.words[labels[0].first]
    ]
    dates = readings.candidates("effective_date")
    likely = [dates[number] for number in readings.contenders["effective_date"]]
    return not any(date.first - LABEL_REACH < use < date.stop + LABEL_REACH for use in uses for date in likely)
