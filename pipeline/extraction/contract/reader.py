"""Read every field of the contract schema."""

from pydantic import JsonValue

from pagemill.models.ranker import CONTRACTS
from pagemill.pipeline.extraction.choosing import calibrated
from pagemill.pipeline.extraction.contract import amending, front
from pagemill.pipeline.extraction.contract.clauses import Clause, clauses_of
from pagemill.pipeline.extraction.contract.derived import Fields, counts_from_start, shifted_field, start_name
from pagemill.pipeline.extraction.contract.duties import Duties
from pagemill.pipeline.extraction.contract.parties import parties_of
from pagemill.pipeline.extraction.contract.pointed import TOPICS, pointed_to
from pagemill.pipeline.extraction.contract.ranking import KINDS, Ranking
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source, listed, not_found
from pagemill.pipeline.record import Field, Issue
from pagemill.pipeline.text.durations import counts_working_days


class ContractReader:
    def __init__(self, dossier: Dossier) -> None:
        self._dossier, self._source = dossier, dossier.main
        ranking = Ranking(self._source)
        self._choices = {name: ranking.choose(name) for name in KINDS}
        self.issues: list[Issue] = []

    def stated(self) -> Fields:
        """The values that stand in the text."""
        source = self._source
        fields = {"title": front.title_of(source), "signed": front.signed_of(source)}
        ranked = {"parties": parties_of(source)} | {name: choice.field for name, choice in self._choices.items()}
        fields |= {name: calibrated(CONTRACTS, name, field) for name, field in ranked.items()}
        fields["agreement_date"] = front.illegible_date(source) or fields["agreement_date"]
        for name in TOPICS:
            if fields[name].status == "not_found" and (elsewhere := pointed_to(self._dossier, name)):
                fields[name] = elsewhere[0]
                self.issues += elsewhere[1]
        clauses = clauses_of(source)
        if fields["liability_cap"].status == "not_found":
            fields["liability_cap"] = _cap_formula(source, clauses)
        fields["belongs_to"] = front.belongs_to(
            source, {fields["agreement_date"].value, fields["effective_date"].value}
        )
        if front.is_amendment(source):
            fields |= self._amended(fields)
        duties = Duties(source, _party_names(fields["parties"].value))
        return fields | {
            "extension": fields.get("extension", not_found()),
            "termination": duties.termination(),
            "obligations": duties.obligations(),
            "clauses": listed([({"type": kind}, source.evidence(words)) for _, kind, words in clauses]),
        }

    def _amended(self, fields: Fields) -> Fields:
        open_names = [name for name in amending.TOPICS if fields[name].status == "not_found"]
        changed = {name: field for name in open_names if (field := amending.changed_value(self._source, name))}
        if extension := amending.extension_of(self._source):
            changed |= {
                name: not_found() for name in ("term", "renewal_term") if self._choices[name].mention == extension
            }
            changed["extension"] = self._source.field(extension)
        return changed

    def with_derived(self, fields: Fields) -> Fields:
        """Runs last, so that nothing is worked out from a value that a later check has put in doubt."""
        fields, notice = dict(fields), self._choices["renewal_notice"].mention
        end = shifted_field(fields, start_name(fields), "term")
        follows = end.status != "not_found" and counts_from_start(self._source, self._choices["term"])
        if follows and fields["expiration_date"].status == "not_found":
            fields["expiration_date"] = end
        needs_calendar = notice and counts_working_days(self._source.prose, notice)
        deadline = not_found() if needs_calendar else shifted_field(fields, "expiration_date", "renewal_notice", -1)
        return fields | {"notice_deadline": deadline}


def reads_like_a_contract(source: Source) -> bool:
    prose = source.prose
    concepts = [hit.meaning for hit in prose.hits(0, 3000)]
    binding = sum(concept in ("this_agreement", "must", "any_party") for concept in concepts)
    return "agreement" in concepts and (bool(front.title_words(source)) + binding >= 2 or "between" in concepts[:40])


def _party_names(parties: JsonValue) -> list[str]:
    entries = [party for party in parties if isinstance(party, dict)] if isinstance(parties, list) else []
    return [str(party[key]) for party in entries for key in ("name", "role") if party[key]]


def _cap_formula(source: Source, clauses: list[Clause]) -> Field:
    """A cap that is no sum, such as the fees of the last twelve months."""
    prose = source.prose
    for _, kind, words in clauses:
        hits = prose.hits(words.start, words.stop) if kind == "cap_on_liability" else []
        if (cap := next((hit for hit in hits if hit.meaning == "cap"), None)) and any(
            hit.meaning == "liability" for hit in hits
        ):
            sentence = prose.sentence_at(cap.first)
            text = prose.printed(sentence.start, sentence.stop)
            value: JsonValue = {"amount": None, "currency": None, "formula": text}
            return Field(status="found", value=value, text=text, evidence=source.evidence(sentence))
    return not_found()
