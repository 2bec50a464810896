"""A type of document: all that pagemill does differently for contracts, invoices, or one of your own."""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from enum import IntEnum
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue

from pagemill.pipeline.extraction import fingerprints
from pagemill.pipeline.extraction.cued_fields import read_cued_fields
from pagemill.pipeline.extraction.facets import usual_facets
from pagemill.pipeline.extraction.field_spec import FieldSpec
from pagemill.pipeline.extraction.lessons import Lesson
from pagemill.pipeline.extraction.references import Dossier
from pagemill.pipeline.extraction.source import ReadAgain, Source
from pagemill.pipeline.intake.vendor_list import Vendors
from pagemill.pipeline.text.deadlines.schedule import Schedule
from pagemill.pipeline.text.typed import ValueType
from pagemill.pipeline.types.direction import Direction
from pagemill.pipeline.types.document import ReadDocument
from pagemill.pipeline.types.facets import Facets
from pagemill.pipeline.types.history import CrossCheck, Duplicate, History, Keys, NewRecord, Related
from pagemill.pipeline.types.record import Field, Fields, Issue, Record
from pagemill.pipeline.types.settings import Policy
from pagemill.pipeline.types.terms import Family, TermsInForce


class Likelihood(IntEnum):
    """That a document is of a type. The likeliest type gets it, and none does if two are equally likely."""

    NO = 0
    POSSIBLE = 1
    LIKELY = 2
    CERTAIN = 3


class Context(NamedTuple):
    """What is known beside a document's own pages. `corrected` are the fields that a reviewer has settled."""

    attachments: Sequence[ReadDocument] = ()
    embedded_xml: Callable[[], bytes | None] = lambda: None
    corrected: Mapping[str, Field] = {}
    lessons: Sequence[Lesson] = ()
    vendors: Vendors | None = None
    cuts: Sequence[int] = ()  # the pages on which parts must begin
    read_again: ReadAgain | None = None  # for a reader that weighs second readings of a scan itself


class Part(NamedTuple):
    """One of a file's documents, with any doubts about where it begins and ends. Under `auto` it has its own `type`."""

    source: Source
    issues: Sequence[Issue] = ()
    type: "DocumentType | None" = None


class Reading(NamedTuple):
    """The values that a document states, and the issues that its pages show and its fields do not.

    `derive` adds the values that follow from others. It runs last, so none is worked out from one that failed a check.
    `layout` is kept in the catalog, for the type to compare with later documents.
    `reread` names the fields whose second reading the reader has weighed, so that they need no other.
    """

    fields: Fields
    issues: Sequence[Issue] = ()
    derive: Callable[[Fields], Fields] = dict
    layout: str | None = None
    reread: Collection[str] = ()


class ItemList(NamedTuple):
    """A field whose value is a list. A reviewer may write the `keys` of its items, and must give the first.

    In a spreadsheet each item is a row: the record's fields in `beside`, and then its own `columns`.
    """

    columns: Sequence[str]
    keys: Mapping[str, ValueType] = {}
    beside: Sequence[str] = ()


class DocumentType:
    """Subclass it. A `name`, `fields` with cue phrases, and `recognise` are enough; the rest has defaults."""

    name: str
    fields: Mapping[str, FieldSpec] = {}
    lists: Mapping[str, ItemList] = {}
    # For a field or an item's key: from what a reviewer types to its value. Each raises ValueError with the reason.
    parsers: Mapping[str, Callable[[str], JsonValue]] = {}
    max_error = 0.03
    is_prose = True  # it has sections and clauses, which refer to one another
    is_splittable = False  # one file may hold several
    is_payable = False  # an accepted record is posted, for the amount in its field `total`
    cross_check_codes: Collection[str] = ()  # of the issues that `cross_check` may find, and later take back

    def recognise(self, source: Source, context: Context) -> Likelihood:
        return Likelihood.NO

    def is_declared(self, context: Context) -> bool:
        """Whether data inside the file says so. Asked only when no type is certain, since it opens the file."""
        return False

    def source(self, read: ReadDocument) -> Source:
        """The view of a document's pages in which its values are found."""
        return Source(read)

    def split(self, source: Source, context: Context) -> list[Part]:
        return [Part(source)]

    def read(self, dossier: Dossier, context: Context) -> Reading:
        return Reading(read_cued_fields(dossier, self.fields))

    def check(self, fields: Fields, policy: Policy, vendors: Vendors | None) -> Iterable[Issue]:
        """Runs after extraction, and again after each correction."""
        return ()

    def after_correction(self, fields: Fields, corrected: Collection[str]) -> Fields:
        """With the values that follow from the `corrected` ones brought up to date."""
        return fields

    def lessons(self, source: Callable[[], Source], corrected: Fields) -> Iterable[Lesson]:
        """What a reviewer's corrections teach about the tenant's later documents."""
        return [Lesson(name, field.text or "") for name, field in corrected.items()]

    def clause_types(self) -> Sequence[str]:
        """Those that a user's rule may ask for."""
        return ()

    def facets(self, record: Record) -> Facets:
        """Give a `duplicate_key` here, and a second record with that key is held for review."""
        return usual_facets(record)._replace(direction=self.direction(record))

    def duplicates(self, record: NewRecord, history: History) -> Iterable[Duplicate]:
        """The tenant's other records that this one repeats, earliest first.

        No other writer publishes one with its `amount` or its `duplicate_key` meanwhile.
        """
        if record.facets.duplicate_key is None:
            return ()
        same = history.with_key(self.name, record.facets.duplicate_key)
        return [Duplicate(other.document.document_id, "has the same identifying values") for other in same]

    def check_history(self, record: NewRecord, history: History, vendors: Vendors | None) -> Iterable[Issue]:
        """What else the tenant's other records say against a newly extracted one, as it is published."""
        return ()

    def keys(self, record: Record) -> Keys:
        """Those by which other records name this one, and those by which it names others."""
        return Keys()

    def cross_check(self, own: Related, history: History, policy: Policy) -> CrossCheck:
        """Which records this one names, and what they say against it.

        It runs with its keys locked: when the record is published, and again whenever a record with a key that it
        names arrives, changes or goes.
        """
        return CrossCheck()

    def check_amendments(self, record: Record, family: Family) -> Record:
        """The record, held for review if its amendments contradict each other. Unchanged, it is the same object."""
        return record

    def schedule(self, record: Record, family: Family) -> Schedule | None:
        """What its deadlines follow from. None for a record that has none."""
        return None

    def terms_in_force(self, record: Record, family: Family, day: date) -> TermsInForce | None:
        """None for a record that has no terms to amend."""
        return None

    def debt_identity(self, record: Record) -> Sequence[object]:
        """Of payable records that agree in these values, only one is ever posted."""
        return self.name, self.facets(record).duplicate_key or record.document_id

    def direction(self, record: Record) -> Direction | None:
        """Which way its money goes. None for a type that is no bill."""
        return "bill" if self.is_payable else None

    def signed_values(self, record: Record) -> dict[str, Any]:
        """Each field's value, fit to be summed over records."""
        return {name: field.value for name, field in record.fields.items()}

    def fingerprint(self) -> str | None:
        """It changes when the reader does, so that older records are made again."""
        return fingerprints.file(Path(inspect.getfile(type(self))))


class NoFields(DocumentType):
    """For a job that only reads pages, and for a document that no type recognises."""

    name = "none"

    def fingerprint(self) -> None:
        return None


def classify(source: Source, context: Context, types: Sequence[DocumentType]) -> DocumentType | None:
    """None when it is of no type, or could be of two. The first type that is certain takes it."""
    if source.document.format == "xml":  # the data says what it is, and its pages only show that
        types = [document_type for document_type in types if document_type.is_declared(context)]
    likelihoods = {}
    for document_type in types:
        likelihoods[document_type] = document_type.recognise(source, context)
        if likelihoods[document_type] is Likelihood.CERTAIN:
            return document_type
    declared = next((document_type for document_type in types if document_type.is_declared(context)), None)
    if declared and not context.cuts:  # data inside a whole file outweighs a guess from its pages
        return declared
    best = max(likelihoods.values(), default=Likelihood.NO)
    likeliest = [document_type for document_type, likelihood in likelihoods.items() if likelihood is best]
    if best is not Likelihood.NO and len(likeliest) == 1:
        return likeliest[0]
    return declared
