"""Read every field of the contract schema."""

from collections.abc import Iterable

from pagemill.models.fields.ranker import CONTRACTS, Rankers
from pagemill.pipeline.doctypes.contract import derived
from pagemill.pipeline.doctypes.contract.clauses.choosing import clauses_of
from pagemill.pipeline.doctypes.contract.duties import Duties
from pagemill.pipeline.doctypes.contract.parties.choosing import parties_of
from pagemill.pipeline.doctypes.contract.parties.signatories import party_issues, party_signs
from pagemill.pipeline.doctypes.contract.signs import signs_of
from pagemill.pipeline.doctypes.contract.values import amending
from pagemill.pipeline.doctypes.contract.values.candidates import KINDS
from pagemill.pipeline.doctypes.contract.values.omissions import with_omissions_marked
from pagemill.pipeline.doctypes.contract.values.pointed import TOPICS, pointed_to
from pagemill.pipeline.doctypes.contract.values.ranking import Ranking
from pagemill.pipeline.doctypes.contract.values.readings import Readings
from pagemill.pipeline.doctypes.contract.values.renewal import ENDS, stated_renewal, unstated_renewal
from pagemill.pipeline.doctypes.contract.wording import front, signing
from pagemill.pipeline.doctypes.contract.wording.cap import cap_of
from pagemill.pipeline.doctypes.contract.wording.notice import anchor_of
from pagemill.pipeline.doctypes.contract.wording.title import title_of
from pagemill.pipeline.extraction.choosing import Decision, calibrated
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import listed, not_found
from pagemill.pipeline.types.record import Field, Fields, Issue

DERIVED_END = "expiration_date derived"  # the decision that no end is printed, and that start and term give it


class ContractReader:
    def __init__(self, dossier: Dossier, rankers: Rankers = CONTRACTS, readings: Readings | None = None) -> None:
        """Training has the `readings` already."""
        source = dossier.main
        self._dossier = dossier
        self._source = source
        self._rankers = rankers
        self._readings = readings or Readings(source, rankers)
        self._ranking = Ranking(self._readings, rankers.blend)
        self._choices = {name: self._ranking.choose(name) for name in KINDS}
        self._clauses = clauses_of(source, rankers)
        self.issues: list[Issue] = []
        fields = self._uncalibrated()
        signs = signs_of(self._readings, self._ranking, fields, self._choices, self.issues)
        signs["parties"] += party_signs(source, _of_parties(fields["parties"], "name"))
        self.decisions = {name: Decision(field, signs[name]) for name, field in fields.items()}

    def stated(self) -> Fields:
        """The values that stand in the text."""
        source = self._source
        fields = {
            name: calibrated(self._rankers, name, decision.field, decision.signs)
            for name, decision in self.decisions.items()
        }
        duties = Duties(source, _of_parties(fields["parties"], "name") + _of_parties(fields["parties"], "role"))
        own_dates = {fields["agreement_date"].value, fields["effective_date"].value}
        fields["signed"] = signing.signed_of(source)
        fields["belongs_to"] = front.belongs_to(source, own_dates)
        fields["notice_anchor"] = anchor_of(source, fields)
        fields["termination"] = duties.termination()
        fields["obligations"] = duties.obligations()
        fields["clauses"] = listed([({"type": clause.kind}, source.evidence(clause.words)) for clause in self._clauses])
        return fields

    def completed(self, stated: Fields) -> Fields:
        """Runs last, so that nothing is worked out from a value that a later check has put in doubt."""
        source = self._source
        fields = dict(stated)
        same_period = derived.same_period_sentence(source)
        if same_period and not fields["renewal_term"].reviewed:
            # The ranker, which expects a length there, may have taken the notice for it.
            fields["renewal_term"] = derived.renewal_as_long_as(fields["term"], source.evidence(same_period))
        if fields["expiration_date"].status == "not_found" and not fields["expiration_date"].reviewed:
            fields["expiration_date"] = self._derived_end(fields) or fields["expiration_date"]
        fields = with_omissions_marked(source, fields)
        if fields["auto_renews"].status == "not_found" and not fields["auto_renews"].reviewed:
            fields["auto_renews"] = unstated_renewal(fields, fields["auto_renews"].confidence or 1)
        fields["notice_deadline"] = derived.notice_deadline(fields)
        return fields

    def _uncalibrated(self) -> Fields:
        source = self._source
        fields = {name: choice.field for name, choice in self._choices.items()}
        fields["title"] = title_of(source)
        fields["liability_cap"] = cap_of(source, self._choices["liability_cap"])
        fields["parties"] = parties_of(source, self._readings.parties(self._rankers.blend), self._rankers)
        fields["agreement_date"] = signing.agreement_date(source, fields["agreement_date"])
        if fields["parties"].value:
            self.issues += party_issues(source, _of_parties(fields["parties"], "name"))
        for name in _not_found_among(TOPICS, fields):
            if elsewhere := pointed_to(self._dossier, name):
                fields[name], issues = elsewhere
                self.issues += issues
        fields["extension"] = not_found()
        if front.is_amendment(source):
            fields.update(self._amended(fields))
        fields["auto_renews"] = stated_renewal(source, self._ranking, fields)
        if all(fields[name].status == "not_found" for name in ENDS):
            fields["expiration_date"] = self._without_an_end(fields["expiration_date"])
        return fields

    def _without_an_end(self, unprinted: Field) -> Field:
        """The end may be given in other words, such as "at the close of the season"."""
        has_none = 1 - self._ranking.statement("fixed_term").chance
        return not_found(min(has_none, unprinted.confidence or 1))

    def _amended(self, fields: Fields) -> Fields:
        changed = {}
        for name in _not_found_among(amending.TOPICS, fields):
            if field := amending.changed_value(self._source, name):
                changed[name] = field
        if extension := amending.extension_of(self._source):
            for name in ("term", "renewal_term"):
                if self._choices[name].mention == extension:  # the ranker mistook it
                    changed[name] = not_found(amending.CHANCE)
            changed["extension"] = self._source.field(extension)
        return changed

    def _derived_end(self, fields: Fields) -> Field | None:
        end = derived.end_of_term(fields)
        if not derived.counts_from_start(self._source, self._choices["term"]):
            return fields["expiration_date"].model_copy(update={"reason": derived.NOT_FROM_START})
        if end.status == "not_found":
            return None
        unprinted, signs = self.decisions["expiration_date"]
        if end.confidence is None or unprinted.confidence is None:
            return end
        follows = self._rankers.calibration.confidence(DERIVED_END, unprinted.confidence, signs)
        return end.model_copy(update={"confidence": round(end.confidence * follows, 4)})


def _not_found_among(names: Iterable[str], fields: Fields) -> list[str]:
    return [name for name in names if fields[name].status == "not_found"]


def _of_parties(parties: Field, key: str) -> list[str]:
    entries = parties.value if isinstance(parties.value, list) else []
    return [str(party[key]) for party in entries if isinstance(party, dict) and party[key]]
