"""What deadlines need of the terms of one phase, and which of those values are in doubt."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from pagemill.pipeline.doctypes.contract.derived import anchor_in, start_name
from pagemill.pipeline.doctypes.contract.values.renewal import ENDS
from pagemill.pipeline.extraction.facets import text_of, usual_facets
from pagemill.pipeline.text.deadlines.counting import End, day_in, is_countable, length_of
from pagemill.pipeline.text.deadlines.schedule import Stage
from pagemill.pipeline.text.durations import counts_working_days
from pagemill.pipeline.text.names import name_key
from pagemill.pipeline.text.wording import in_words, spaced
from pagemill.pipeline.types.record import Field, Record
from pagemill.pipeline.types.terms import Term

RENEWAL = ("auto_renews", "renewal_term", "renewal_notice")


def countable_readings(field: Field) -> list[str]:
    """Its readings that are some time on the calendar."""
    durations = [str(reading) for reading in field.readings if is_countable(reading)]
    return [duration for duration in durations if length_of(duration).most_days]


def notice_name(terms: Mapping[str, Term]) -> str:
    """A notice that can be given only for certain days has deadlines, even where it stops no renewal."""
    if anchor_in(terms) and "convenience_notice" in terms and not terms["renewal_notice"].readings:
        return "convenience_notice"
    return "renewal_notice"


def stage_of(base: Record, in_effect: Sequence[Record], terms: Mapping[str, Term], ends: list[End]) -> Stage:
    amended = base.model_copy(update={"fields": {**base.fields, **terms}})
    facets = usual_facets(amended)
    renews = amended.value("auto_renews")
    may_renew = _may_renew(terms)
    notices = terms[notice_name(terms)].readings
    return Stage(
        has_term=renews is False or any(terms[name].status != "not_found" for name in ENDS),
        ends=ends,
        auto_renews=renews if isinstance(renews, bool) else None,
        may_renew=may_renew,
        renewals=countable_readings(terms["renewal_term"]),
        notices=[str(notice) for notice in notices if is_countable(notice) or counts_working_days(notice)],
        anchor=anchor_in(terms),
        reviewed_deadline=_reviewed_deadline(base, terms, ends),
        law=text_of(amended, "governing_law"),
        parties=_parties([base, *in_effect]),
        value=amended.value("contract_value"),
        amended={name: term.value for name, term in terms.items() if term.since},
        amount=facets.amount,
        currency=facets.currency,
        doubts=list(_doubts(amended, may_renew, notice_name(terms))),
    )


def _may_renew(terms: Mapping[str, Term]) -> bool:
    """Where the terms disagree it may: a missed renewal costs more than a needless reminder."""
    renews = terms.get("auto_renews")
    if renews is None or renews.status == "not_found":
        return any(terms[name].status != "not_found" for name in ("renewal_term", "renewal_notice"))
    if renews.value is False:
        return not renews.reviewed and bool(terms["renewal_notice"].readings)
    return True


def _reviewed_deadline(base: Record, terms: Mapping[str, Term], ends: list[End]) -> date | None:
    """It holds until an amendment or a renewal changes what it was given for."""
    deadline = base.fields["notice_deadline"]
    is_amended = any(terms[name].since for name in ("expiration_date", "renewal_notice"))
    is_first_term = [day_in(base.value("expiration_date"))] == [end.day for end in ends]
    return day_in(deadline.value) if deadline.reviewed and is_first_term and not is_amended else None


def _parties(records: Sequence[Record]) -> list[str]:
    """An amendment may bring in a party. That one leaves cannot be told from its list."""
    names: dict[str, str] = {}
    for record in records:
        parties: Any = record.value("parties")
        for party in parties if isinstance(parties, list) else []:
            if isinstance(party.get("name"), str):
                names.setdefault(name_key(party["name"]), party["name"])
    return list(names.values())


def _doubts(amended: Record, may_renew: bool, notice: str) -> Iterator[str]:
    fields = amended.fields
    used = [*ENDS, *RENEWAL, notice]
    if fields["expiration_date"].status != "found" and fields["term"].readings:
        used.insert(0, start_name(fields))
    used.remove("auto_renews")  # it has a sentence of its own
    for name in dict.fromkeys(used):
        field = fields.get(name)
        if field is None or field.status in ("found", "not_found"):
            continue
        if len(field.readings) > 1:
            readings = " or ".join(in_words(str(reading)) for reading in field.readings)
            yield f"Its {spaced(name)} may be {readings}, and the earliest deadline is given."
        elif not any(map(counts_working_days, field.readings)):
            yield f"Its {spaced(name)} is not settled."
    if may_renew and amended.value("auto_renews") is not True:
        yield "It is not settled whether it renews by itself."
