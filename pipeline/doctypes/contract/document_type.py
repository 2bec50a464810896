"""The contract as a type of document."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from functools import cached_property

from pydantic import JsonValue

from pagemill.pipeline.doctypes.contract import derived, schema
from pagemill.pipeline.doctypes.contract.amendments import belonging, has_terms, with_precedence_checked
from pagemill.pipeline.doctypes.contract.checks import contract_issues
from pagemill.pipeline.doctypes.contract.clauses.choosing import clause_types
from pagemill.pipeline.doctypes.contract.family import schedule_of, terms_in_force
from pagemill.pipeline.doctypes.contract.reader import ContractReader
from pagemill.pipeline.doctypes.contract.recognition import likelihood_of_contract
from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.document_type import Context, DocumentType, ItemList, Likelihood, Reading
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import Source
from pagemill.pipeline.intake.vendor_list import Vendors
from pagemill.pipeline.text.deadlines.counting import ANCHORS
from pagemill.pipeline.text.deadlines.outlook import facets_on
from pagemill.pipeline.text.deadlines.schedule import Schedule
from pagemill.pipeline.text.typed import OneOf
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.record import Fields, Issue, Record
from pagemill.pipeline.types.settings import Policy
from pagemill.pipeline.types.terms import Family, TermsInForce, is_dismissed

_YES_OR_NO = {"true": True, "yes": True, "false": False, "no": False}


class Contract(DocumentType):
    name = "contract"
    fields = schema.FIELDS
    lists = {
        "parties": ItemList(columns=["party", "role"], keys={"name": "text", "role": "text"}),
        "clauses": ItemList(columns=["type", "quotation"], keys={"type": "text"}),
        "obligations": ItemList(columns=["quotation"]),
        "termination": ItemList(columns=["quotation"]),
    }
    max_error = 0.08  # chosen by its result: see models/fields/CONTRACT_MODEL_CARD.md

    @cached_property
    def parsers(self) -> Mapping[str, Callable[[str], JsonValue]]:  # type: ignore[override]
        return {
            "auto_renews": OneOf(_YES_OR_NO),
            "notice_anchor": OneOf({anchor: anchor for anchor in ANCHORS}),
            "signed": OneOf({**_YES_OR_NO, "signed": True, "draft": False}),
            "type": OneOf({kind: kind for kind in clause_types()}),
        }

    def recognise(self, source: Source, context: Context) -> Likelihood:
        return likelihood_of_contract(source)

    def read(self, dossier: Dossier, context: Context) -> Reading:
        reader = ContractReader(dossier)
        return Reading(reader.stated(), reader.issues, derive=reader.completed)

    def check(self, fields: Fields, policy: Policy, vendors: Vendors | None) -> Iterable[Issue]:
        return contract_issues(fields)

    def after_correction(self, fields: Fields, corrected: Collection[str]) -> Fields:
        return derived.after_correction(fields, corrected)

    def facets(self, record: Record) -> Facets:
        """As of today, and before any amendment. The catalog keeps them true from there."""
        facets = super().facets(record)
        schedule = self.schedule(record, Family())
        if schedule is None:
            return facets
        return facets._replace(**facets_on(schedule, date.today()), belongs_to=belonging(record).get("agreement_date"))

    def check_amendments(self, record: Record, family: Family) -> Record:
        return with_precedence_checked(record, family.amendments) if has_terms(record) else record

    def schedule(self, record: Record, family: Family) -> Schedule | None:
        return None if record.status == "split" or is_dismissed(record) else schedule_of(record, family)

    def terms_in_force(self, record: Record, family: Family, day: date) -> TermsInForce | None:
        return terms_in_force(record, family, day) if has_terms(record) else None

    def clause_types(self) -> Sequence[str]:
        return clause_types()

    def fingerprint(self) -> str:
        return fingerprints.rankers(self.name)
