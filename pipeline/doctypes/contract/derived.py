"""Values that are worked out from others. Each says so, and cites all of them."""

from collections.abc import Callable, Collection, Mapping
from datetime import date

from pagemill.pipeline.doctypes.contract.values.renewal import unstated_renewal
from pagemill.pipeline.extraction.choosing import Choice
from pagemill.pipeline.extraction.source import Source, ambiguous, not_found
from pagemill.pipeline.text.deadlines.counting import ANCHORS, last_day_for_notice
from pagemill.pipeline.text.deadlines.working_days import Calendar
from pagemill.pipeline.text.durations import counts_working_days, shifted
from pagemill.pipeline.types.record import Evidence, Field, Fields

SAME_PERIOD_REACH = 14  # words from "renews"
SAME_PERIOD_CHANCE = 0.9  # too few labelled contracts say it this way to measure one, so a person looks
AS_LONG_AS_TERM = "It is as long as the term, which is not settled."
NOT_FROM_START = "The term is not counted from the start of the agreement."


def start_name(fields: Fields) -> str:
    return "agreement_date" if fields["effective_date"].status == "not_found" else "effective_date"


def _shifted_field(fields: Fields, day_name: str, duration_name: str, shift: Callable[[str, str], str]) -> Field:
    day, duration = fields[day_name], fields[duration_name]
    if "not_found" in (day.status, duration.status):
        return not_found()
    unclear = [name for name in (day_name, duration_name) if fields[name].status != "found"]
    if unclear:
        return ambiguous([], f"It follows from {' and '.join(unclear)}, which is not settled.")
    if counts_working_days(duration.value):  # as a reviewer may give it
        return ambiguous([], f"It follows from {duration_name}, which is counted in working days.", duration.evidence)
    return Field(
        status="found",
        value=shift(str(day.value), str(duration.value)),
        evidence=day.evidence + duration.evidence,
        confidence=round((day.confidence or 1) * (duration.confidence or 1), 4),
        derived_from=[*(day.derived_from or [day_name]), duration_name],
    )


def end_of_term(fields: Fields) -> Field:
    return _shifted_field(fields, start_name(fields), "term", shifted)


def anchor_in(fields: Mapping[str, Field]) -> str | None:
    """A record may have been stored before contracts had this field."""
    anchor = str(fields["notice_anchor"].value) if "notice_anchor" in fields else None
    return anchor if anchor in ANCHORS else None


def notice_deadline(fields: Fields) -> Field:
    """For the first term."""
    anchor = anchor_in(fields)

    def before(end: str, notice: str) -> str:
        return last_day_for_notice(date.fromisoformat(end), notice, anchor, Calendar()).isoformat()

    deadline = _shifted_field(fields, "expiration_date", "renewal_notice", before)
    if not (anchor and deadline.value):
        return deadline
    evidence = deadline.evidence + fields["notice_anchor"].evidence
    return deadline.model_copy(update={"evidence": evidence, "derived_from": [*deadline.derived_from, "notice_anchor"]})


def after_correction(stated: Fields, corrected: Collection[str]) -> Fields:
    """A value that was worked out is worked out again, and a missing one is filled. One that is stated stays."""
    fields = dict(stated)
    renewal = fields["renewal_term"]
    if "term" in corrected and not renewal.reviewed and (renewal.derived_from or renewal.reason == AS_LONG_AS_TERM):
        fields["renewal_term"] = renewal_as_long_as(fields["term"], renewal.evidence[:1])
    if not {"agreement_date", "effective_date", "term"}.isdisjoint(corrected):
        fields["expiration_date"] = _corrected_end(fields, has_new_term="term" in corrected)
    has_new_end = "term" in corrected or fields["expiration_date"] != stated["expiration_date"]
    renews = fields.get("auto_renews")
    if renews and renews.derived_from and (has_new_end or "expiration_date" in corrected):
        fields["auto_renews"] = unstated_renewal(fields, renews.confidence or 1)
    if not fields["notice_deadline"].reviewed:
        fields["notice_deadline"] = notice_deadline(fields)
    return fields


def _corrected_end(fields: Fields, has_new_term: bool) -> Field:
    end = fields["expiration_date"]
    is_missing = end.status in ("not_found", "ambiguous") and not end.candidates
    if end.reviewed or not (end.derived_from or is_missing) or (end.reason == NOT_FROM_START and not has_new_term):
        return end
    worked_out = end_of_term(fields)
    is_in_a_passage = is_missing and bool(end.evidence)  # which a person must read, unless there is a value now
    return end if is_in_a_passage and worked_out.status != "found" else worked_out


def counts_from_start(source: Source, term: Choice) -> bool:
    """False for "two years after the first delivery"."""
    if term.mention is None:
        return True
    prose, stop = source.prose, term.mention.stop
    end = min(stop + 14, prose.sentence_at(stop - 1).stop)
    anchored = "after" in prose.concepts(stop, min(stop + 3, end))
    at_start = prose.concepts(stop, end) & {"start", "this_agreement"} or source.mentions("dates", range(stop, end))
    return not anchored or bool(at_start)


def same_period_sentence(source: Source) -> range | None:
    """As in "It then renews for periods of the same length", where no length is printed."""
    prose = source.prose
    for hit in source.hits_of("same_period"):
        sentence = prose.sentence_at(hit.first)
        nearby = range(max(sentence.start, hit.first - SAME_PERIOD_REACH), min(sentence.stop, hit.stop + 3))
        renewals = [one.first for one in prose.hits(nearby.start, nearby.stop) if one.meaning == "renew"]
        if renewals and not source.mentions("durations", range(renewals[0], hit.stop + 2)):
            return sentence
    return None


def renewal_as_long_as(term: Field, evidence: list[Evidence]) -> Field:
    if term.status != "found":
        return ambiguous([], AS_LONG_AS_TERM, evidence)
    return Field(
        status="found",
        value=term.value,
        evidence=evidence + term.evidence,
        confidence=round(SAME_PERIOD_CHANCE * (term.confidence or 1), 4),
        derived_from=["term"],
    )
